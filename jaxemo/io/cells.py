"""The numbers in a table of text: decimal commas, percent signs and ticks."""

import re

import numpy as np
import pandas as pd

from jaxemo.errors import InputError

NUMBER = re.compile(r"([-+−]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?)\s*%?")
MAYBE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
TICKS = dict.fromkeys(("x", "✓", "✔", "☑", "y", "yes", "true", "checked"), 1.0)
TICKS |= dict.fromkeys(("", "-", "–", "☐", "n", "no", "false", "unchecked"), 0.0)
MISSING = ("", "na", "n/a", "nan", "null", "none", "#n/a")
# Past this a value is a timestamp or an identifier, and sums of such values can overflow.
LARGEST = 1e12


def numbers(column: pd.Series) -> np.ndarray:
    """Each cell's value: 0 if blank, 1 for a tick, and NaN where it is no number."""
    codes, distinct = pd.factorize(column)
    # Survey tools tick a box by repeating the name of its column.
    ticks = {str(column.name).casefold(): 1.0} | TICKS
    return np.array([_number(cell, ticks) for cell in distinct], dtype=float)[codes]


def amounts(table: pd.DataFrame, label: str, what: str = "vote") -> np.ndarray:
    """The non-negative numbers that fill `table`, with percentages as shares.

    A row of nothing but blanks and `NA` comes back as zeros.
    """
    values = np.stack([numbers(table[name]) for name in table], axis=1)
    cells = table.to_numpy()
    for row in np.flatnonzero(np.isnan(values).any(axis=1)):
        if all(cell.casefold() in MISSING for cell in cells[row]):
            values[row] = 0

    def refuse(bad: np.ndarray, fault: str) -> None:
        if bad.any():
            row, column = np.argwhere(bad)[0]
            place = f"{label}, line {table.index[row]}, column {table.columns[column]!r}"
            raise InputError(f"{place}: the {what} {cells[row, column][:40]!r} {fault}.")

    refuse(np.isnan(values), "is not a number; write a number, or leave it blank for none")
    refuse(values < 0, "is negative; write counts, percentages or probabilities")
    refuse(values > LARGEST, "is too large; write counts, percentages or probabilities")

    totals = values.sum(axis=1)
    near_100 = np.abs(totals - 100) <= max(1, values.shape[1] / 2)
    all_percent = near_100[totals > 0].all()
    distinct = pd.unique(cells.ravel())
    marked = [cell for cell in distinct if "," in cell or "." in cell]
    among_counts = any(cell.isdecimal() and cell.strip("0") for cell in distinct)
    if among_counts and not all_percent and all(map(MAYBE_THOUSANDS.fullmatch, marked)):
        refuse(
            table.isin(marked).to_numpy(),
            "may have decimals or a thousands separator; write counts without a separator",
        )
    signed = table.isin([cell for cell in distinct if cell.endswith("%")]).to_numpy()
    has_sign = signed.any(axis=1)
    refuse(
        (has_sign & ~near_100)[:, None] & ~signed & (values > 0),
        "stands among percentages without a percent sign; write the whole row one way",
    )
    return np.where((has_sign | all_percent)[:, None], values / 100, values)


def run_names(column: pd.Series) -> pd.Series:
    """The names of runs, with `3.0` as `3`, for tools that write every number as a float."""
    return column.replace(r"^([0-9]+)[.,]0+$", r"\1", regex=True)


def _number(cell: str, ticks: dict[str, float]) -> float:
    if match := NUMBER.fullmatch(cell):
        return float(match[1].replace(",", ".").replace("−", "-"))
    return ticks.get(cell.casefold(), np.nan)
