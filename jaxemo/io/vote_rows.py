"""The rows of a wide or long table of votes, as numbers per emotion."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from jaxemo.console import log
from jaxemo.errors import InputError, unknown
from jaxemo.io import cells, vote_columns
from jaxemo.io.names import fold

MAX_EMOTIONS = 1000
ANSWER_SEPARATOR = re.compile(r"[,;|/+&\n]| and ")


class VoteRows(NamedTuple):
    """Votes as the source lists them, perhaps in several rows per image."""

    files: list[str]
    values: np.ndarray
    emotions: list[str]
    ids: list[str] | None = None
    is_long: bool = False
    voters: np.ndarray | None = None  # Per row, where that is not the sum of its values.


def table_rows(
    table: pd.DataFrame, label: str, emotions: Sequence[str] | None, renamed: Mapping[str, str]
) -> VoteRows:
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
) -> VoteRows:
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
    return VoteRows([], cells.amounts(table[picked], label), found)


def _long_rows(table: pd.DataFrame, answer: str, label: str) -> VoteRows:
    codes, typed = pd.factorize(table[answer])
    answers = typed.str.normalize("NFKC")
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
    return VoteRows([], ticks[codes] * voters[:, None], emotions, is_long=True, voters=voters)
