"""Tables of predicted distributions, ours or anyone's."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from jaxemo.errors import InputError
from jaxemo.io import cells, vote_columns
from jaxemo.io.names import canonical, fold, summed_by_name
from jaxemo.io.tables import TableSource, describe, find_column, read_table

# Rounding to two decimals moves a row's sum by up to this much per emotion.
ROUNDING = 0.005


class Predictions(NamedTuple):
    files: list[str]
    distribution: np.ndarray  # [T, L], rows sum to 1.
    emotions: list[str]
    runs: list[str] | None  # The `run` column, if there is one.
    source: str  # What to call them in a message.

    def renamed(self, new_names: Mapping[str, str]) -> "Predictions":
        """With new names by folded old name. Emotions that now share a name add up."""
        names = [new_names.get(fold(name), name) for name in self.emotions]
        spellings = {fold(name): name for name in names}
        summed = summed_by_name(self.distribution, names, spellings)
        return self._replace(distribution=summed, emotions=list(spellings.values()))

    def of_run(self, run: str) -> "Predictions":
        rows = [row for row, name in enumerate(self.runs or []) if name == run]
        files = [self.files[row] for row in rows]
        return self._replace(files=files, distribution=self.distribution[rows], runs=None)


def read_predictions(source: TableSource) -> Predictions:
    """Read `file`, a column per emotion, and optionally `run`."""
    table, label = read_table(source), describe(source)
    if table.empty:
        raise InputError(f"{label} has a header but no predictions.")
    run = find_column(table, "run")
    body = table.drop(columns=[run] if run else [])
    name = vote_columns.name_column(body, label)
    emotions = vote_columns.vote_columns(body.drop(columns=name), label)
    if len(emotions) < 2:
        raise InputError(f"{label} needs a 'file' column and a column of numbers per emotion.")

    runs = cells.run_names(table[run]) if run else ""
    keys = pd.DataFrame({"file": table[name].map(canonical), "run": runs})
    if (repeated := keys[keys.duplicated()]).size:
        raise InputError(
            f"{label}, line {repeated.index[0]}: {repeated['file'].iloc[0]!r} is predicted twice; "
            "keep one row."
        )
    values = cells.amounts(table[emotions], label, "probability")
    totals = values.sum(axis=1)
    if (off := np.flatnonzero(np.abs(totals - 1) > max(0.02, ROUNDING * len(emotions)))).size:
        raise InputError(
            f"{label}, line {table.index[off[0]]}: {', '.join(emotions)} sum to "
            f"{totals[off[0]]:.4g}, not 1; divide each row by its sum, and remove columns that are "
            "not emotions."
        )
    return Predictions(
        keys["file"].tolist(),
        values / totals[:, None],
        list(map(vote_columns.emotion_name, emotions)),
        keys["run"].tolist() if run else None,
        label,
    )
