"""Viewers' votes: read from a wide or long table or a feature file, and joined to images."""

import difflib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from jaxemo.console import log
from jaxemo.errors import InputError, unknown
from jaxemo.io import cells, feature_files, names, vote_columns
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.tables import TableSource, describe, read_table

VoteSource: TypeAlias = TableSource | FeatureSet
MAX_EMOTIONS = 1000
# Beside an answer that was given this often, one that was given once is suspect.
COMMON_ANSWER = 20
ANSWER_SEPARATOR = re.compile(r"[,;|/+&\n]| and ")


class Votes(NamedTuple):
    """N images that have votes, over L emotions."""

    files: list[str]
    values: np.ndarray  # [N, L], counts where the source has counts, else shares.
    emotions: list[str]
    source: str = "the votes"  # What to call them in a message.
    # If the table has both an `id` and an image column: the votes of each such pair.
    by_post: Mapping[tuple[str, str], np.ndarray] | None = None


class _Rows(NamedTuple):
    """Votes as the source lists them, perhaps in several rows per image."""

    files: list[str]
    values: np.ndarray
    emotions: list[str]
    ids: list[str] | None = None
    is_long: bool = False
    voters: np.ndarray | None = None  # Per row, where that is not the sum of its values.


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
        rows = _table_rows(read_table(source), label, emotions, renamed)
    rows = _choose(rows, label, emotions, renamed)
    if rows.is_long and not emotions:
        _refuse_stray_answers(rows, label)
    return _add_up(rows, label, min_votes)


def attach(
    features: FeatureSet, votes: Votes, other_names: Sequence[str | None] | None = None
) -> FeatureSet:
    """The images that have votes, with those votes as their labels.

    `other_names`, such as posts' images, are tried for the rows whose own name has no votes.
    """
    found = dict(enumerate(names.join(features.files, votes.files, votes.source)))
    labels = {}
    if other_names is not None:
        spare = [names.canonical(name or "") for name in other_names]
        distinct = [name for name in dict.fromkeys(spare) if name]
        by_name = dict(zip(distinct, names.join(distinct, votes.files, votes.source), strict=True))
        found = {row: by_name.get(spare[row]) if at is None else at for row, at in found.items()}
        posts, known = enumerate(zip(features.files, spare, strict=True)), votes.by_post or {}
        labels = {row: known[post] for row, post in posts if post in known}
    if labels:
        unused = len(votes.by_post or {}) - len(labels)
    else:
        labels = {row: votes.values[at] for row, at in found.items() if at is not None}
        unused = len(votes.files) - len(set(found.values()) - {None})
    if not labels:
        raise InputError(
            f"{votes.source}: none of its names is one of the images. It has {votes.files[0]!r} "
            f"where the images have {features.files[0]!r}; spell them the same way."
        )
    log.info(
        f"{len(labels):,} images have votes for {', '.join(votes.emotions)}; "
        f"{len(features.files) - len(labels):,} images have no votes, and "
        f"{unused:,} rows of votes have no image."
    )
    return replace(
        features.rows(list(labels)), labels=np.stack([*labels.values()]), emotions=votes.emotions
    )


def emotion_order(wanted: Sequence[str], found: Sequence[str], label: str) -> list[int]:
    """For each of `wanted`, its position in `found`, which must hold the same emotions."""
    positions = {fold(name): position for position, name in enumerate(found)}
    missing = [name for name in wanted if fold(name) not in positions]
    extra = [name for name in found if fold(name) not in set(map(fold, wanted))]
    if missing or extra:
        faults = [f"lacks {', '.join(missing)}"] if missing else []
        faults += [f"has {', '.join(extra)} in excess"] if extra else []
        raise InputError(
            f"The emotions differ: {label} {' and '.join(faults)}. "
            "Match them with --rename OLD=NEW, or pick some with --emotions."
        )
    return [positions[fold(name)] for name in wanted]


def fold(emotion: str) -> str:
    """The form in which two spellings of an emotion are compared."""
    return unicodedata.normalize("NFC", emotion).casefold()


def _is_feature_file(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in feature_files.SUFFIXES


def _feature_rows(features: FeatureSet, label: str) -> _Rows:
    if features.labels is None or features.emotions is None:
        raise InputError(f"{label} has no labels; give a table of votes with --labels.")
    return _Rows(features.files, np.asarray(features.labels, float), features.emotions)


def _table_rows(
    table: pd.DataFrame, label: str, emotions: Sequence[str] | None, renamed: Mapping[str, str]
) -> _Rows:
    if table.empty:
        raise InputError(f"{label} has a header but no votes.")
    name_column = vote_columns.name_column(table, label)
    files, body = table[name_column], table.drop(columns=name_column)
    ids = next((body[column] for column in vote_columns.headed("(post )?id", body)), None)
    if ids is not None:
        files = files.where(files != "", ids)

    answer = vote_columns.answer_column(body, files.is_unique)
    picked = _picked_columns(body, emotions or [], renamed)
    if answer is not None and not picked:
        rows = _long_rows(body, answer, label)
    else:
        rows = _wide_rows(body, picked, label, emotions, renamed)
    nameless = files.isin(["", "Total", "total", "TOTAL", "Sum", "sum"]).to_numpy()
    for row in np.flatnonzero(nameless & rows.values.any(axis=1)):
        if len(files) > 2 and np.allclose(2 * rows.values[row], rows.values.sum(axis=0)):
            rows.values[row] = 0  # A row of totals.
        elif not files.iloc[row]:
            raise InputError(
                f"{label}, line {table.index[row]}: these votes have no name in column "
                f"{name_column!r}; write the image's name in every row."
            )
    return rows._replace(files=files.tolist(), ids=None if ids is None else ids.tolist())


def _picked_columns(
    table: pd.DataFrame, emotions: Sequence[str], renamed: Mapping[str, str]
) -> list[str]:
    wanted = {fold(vote_columns.emotion_name(name)) for name in emotions}
    own = {column: fold(vote_columns.emotion_name(column)) for column in table}
    return [c for c, name in own.items() if wanted & {name, fold(renamed.get(name, name))}]


def _wide_rows(
    table: pd.DataFrame,
    picked: list[str],
    label: str,
    emotions: Sequence[str] | None,
    renamed: Mapping[str, str],
) -> _Rows:
    if emotions:
        for name in emotions:
            if not _picked_columns(table, [name], renamed):
                known = map(vote_columns.emotion_name, table)
                raise InputError(f"{label}: {unknown('column', name, known)}")
    else:
        picked = vote_columns.vote_columns(table, label)
        if len(picked) < 2:
            raise InputError(
                f"{label} has no votes to be found among its columns ({', '.join(table)}). It "
                "needs a column of numbers per emotion, or a column headed 'emotion'."
            )
        if ignored := [column or "(no heading)" for column in table if column not in picked]:
            log.info(f"{label}: not counted as votes: {', '.join(ignored)}.")
    found = [vote_columns.emotion_name(column) for column in picked]
    if repeated := [name for name, count in Counter(map(fold, found)).items() if count > 1]:
        raise InputError(f"{label} has two columns for {repeated[0]!r}; rename or remove one.")
    return _Rows([], cells.amounts(table[picked], label), found)


def _long_rows(table: pd.DataFrame, answer: str, label: str) -> _Rows:
    codes, answers = pd.factorize(table[answer])
    named = [
        [name for part in ANSWER_SEPARATOR.split(text) if (name := part.strip().rstrip(".!"))]
        if text.casefold() not in set(cells.MISSING) - {"none"}
        else []
        for text in answers
    ]
    # Sorted, so that neither the order nor the spelling of the emotions depends on the rows' order.
    spellings = {fold(part): part for part in sorted(part for parts in named for part in parts)}
    if len(spellings) > MAX_EMOTIONS:
        raise InputError(
            f"{label}: column {answer!r} holds {len(spellings):,} different answers, and the limit "
            f"is {MAX_EMOTIONS:,} emotions; map free text to a list of emotions first."
        )
    positions = {name: position for position, name in enumerate(sorted(spellings))}
    ticks = np.zeros((len(answers), len(positions)))
    for code, parts in enumerate(named):
        ticks[code, [positions[fold(part)] for part in parts]] = 1

    amounts = vote_columns.headed(vote_columns.AMOUNT_HEADING, table.columns.drop(answer))
    if len(amounts) > 1:
        raise InputError(
            f"{label}: either {amounts[0]!r} or {amounts[1]!r} could say how much a row counts; "
            "remove one."
        )
    if amounts:
        log.info(f"{label}: each row counts as much as its {amounts[0]!r}.")
    voters = cells.amounts(table[amounts], label)[:, 0] if amounts else np.ones(len(table))
    emotions = [spellings[name] for name in positions]
    return _Rows([], ticks[codes] * voters[:, None], emotions, is_long=True, voters=voters)


def _choose(
    rows: _Rows, label: str, emotions: Sequence[str] | None, renamed: Mapping[str, str]
) -> _Rows:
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
    merging = np.array([[fold(name) == key for key in spellings] for name in new_names], float)
    values = rows.values @ merging.reshape(len(new_names), len(spellings))
    return rows._replace(values=values, emotions=list(spellings.values()))


def _refuse_stray_answers(rows: _Rows, label: str) -> None:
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


def _add_up(rows: _Rows, label: str, min_votes: int) -> Votes:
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
