"""Viewers' votes: read from a table or a feature file, renamed, and added up per image."""

import difflib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from jaxemo.errors import InputError, unknown
from jaxemo.io import feature_files, names, vote_columns
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.names import fold
from jaxemo.io.tables import TableSource, describe, read_table
from jaxemo.io.vote_rows import VoteRows, table_rows

VoteSource: TypeAlias = TableSource | FeatureSet
# Beside an answer that was given this often, one that was given once is suspect.
COMMON_ANSWER = 20


class Votes(NamedTuple):
    """N images that have votes, over L emotions."""

    files: list[str]
    values: np.ndarray  # [N, L], counts where the source has counts, else shares.
    emotions: list[str]
    source: str = "the votes"  # What to call them in a message.
    # If the table has both an `id` and an image column: the votes of each such pair.
    by_post: Mapping[tuple[str, str], np.ndarray] | None = None


def read_votes(
    source: VoteSource,
    *,
    emotions: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    min_votes: int = 1,
) -> Votes:
    """Read votes, adding up the rows of each image and leaving out images that have too few.

    `emotions` picks and orders the emotions, by their names before or after `rename`.

    >>> answers = pd.DataFrame({"file": ["a.jpg", "a.jpg"], "emotion": ["joy", "Joy; awe"]})
    >>> votes = read_votes(answers)
    >>> votes.emotions, votes.values.tolist()
    (['awe', 'joy'], [[1.0, 2.0]])
    """
    label = "the features" if isinstance(source, FeatureSet) else describe(source)
    if isinstance(emotions, str):
        emotions = [name.strip() for name in emotions.split(",")]
    renamed = {fold(vote_columns.emotion_name(old)): new for old, new in (rename or {}).items()}
    if isinstance(source, str | os.PathLike) and _is_feature_file(source):
        source = feature_files.read_features(source)
    if isinstance(source, FeatureSet):
        rows = _feature_rows(source, label)
    else:
        rows = table_rows(read_table(source), label, emotions, renamed)
    rows = _choose(rows, label, emotions, renamed)
    if rows.is_long and not emotions:
        _refuse_stray_answers(rows, label)
    return _add_up(rows, label, min_votes)


def _is_feature_file(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in feature_files.SUFFIXES


def _feature_rows(features: FeatureSet, label: str) -> VoteRows:
    if features.labels is None or features.emotions is None:
        raise InputError(f"{label} has no labels; give a table of votes with --labels.")
    return VoteRows(features.files, np.asarray(features.labels, float), features.emotions)


def _choose(
    rows: VoteRows, label: str, emotions: Sequence[str] | None, renamed: Mapping[str, str]
) -> VoteRows:
    """Rename the emotions, adding up those that now share a name, and keep the chosen ones."""
    new_names = [renamed.get(fold(name), name) for name in rows.emotions]
    known = set(map(fold, rows.emotions + new_names))
    for old, new in renamed.items():
        if not emotions and old not in known and fold(new) not in known:
            raise InputError(f"{label}: cannot rename: {unknown('emotion', old, rows.emotions)}")
    spellings = {fold(name): name for name in new_names}
    if emotions:
        own = [fold(vote_columns.emotion_name(name)) for name in emotions]
        wanted = [n if n in spellings else fold(renamed.get(n, n)) for n in own]
        unpicked = [name for name in spellings if name not in wanted]
        for typed, name in zip(emotions, wanted, strict=True):
            # In a long table an emotion that nobody chose leaves no trace.
            nobody_chose = rows.is_long and not difflib.get_close_matches(name, unpicked)
            if name not in spellings and not nobody_chose:
                raise InputError(f"{label}: {unknown('emotion', typed, spellings.values())}")
        spellings = {n: spellings.get(n, typed) for typed, n in zip(emotions, wanted, strict=True)}
    if len(spellings) < 2:
        raise InputError(f"{label}: a distribution needs votes over at least two emotions.")
    values = names.summed_by_name(rows.values, new_names, spellings)
    return rows._replace(values=values, emotions=list(spellings.values()))


def _refuse_stray_answers(rows: VoteRows, label: str) -> None:
    """A typing mistake or a free-text answer would otherwise become an emotion of its own."""
    counts = dict(zip(rows.emotions, (rows.values > 0).sum(axis=0), strict=True))
    familiar = vote_columns.headed(vote_columns.FAMILIAR, counts)
    stray = [name for name, count in counts.items() if count == 1 and name not in familiar]
    usual = [name for name in counts if name not in stray]
    if stray and max(counts.values()) >= COMMON_ANSWER:
        raise InputError(
            f"{label}: the answer {stray[0][:40]!r} is given only once. Correct it with --rename, "
            f"or list the emotions to count, such as --emotions {','.join(usual[:30])}"
        )


def _add_up(rows: VoteRows, label: str, min_votes: int) -> Votes:
    totals = rows.values.sum(axis=1)
    are_shares = (rows.values % 1 > 0).any() and not rows.is_long and totals.max() < 1.1
    if min_votes > 1 and are_shares:
        raise InputError(f"{label} holds shares, not counts of votes; leave out --min-votes.")
    voters = totals if rows.voters is None else rows.voters * (totals > 0)
    frame = pd.DataFrame(np.column_stack([voters, rows.values]))

    def sums(*keys: list[str]) -> pd.DataFrame:
        added = frame.groupby([np.array(key, object) for key in keys], sort=False).sum()
        return added[added[0] >= min_votes if min_votes > 1 else added[0] > 0].drop(columns=0)

    spelled = {name: names.canonical(name) for name in set(rows.files)}
    files = [spelled[name] for name in rows.files]
    images = sums(files)
    if images.empty:
        raise InputError(f"{label}: no image has {max(min_votes, 1)} or more votes.")
    by_post = None
    if rows.ids is not None:
        posts = sums(rows.ids, ["" if f == i else f for f, i in zip(files, rows.ids, strict=True)])
        by_post = dict(zip(posts.index, posts.to_numpy(), strict=True))
    return Votes(images.index.tolist(), np.array(images), rows.emotions, label, by_post)
