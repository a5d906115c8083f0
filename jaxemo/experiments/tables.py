"""A table of methods by metrics, as plain text, Markdown or LaTeX."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from jaxemo.metrics import HIGHER_IS_BETTER

HEADINGS = {"ssd": "SSD", "kl": "KL", "bc": "BC", "r2": "R²", "top1": "Top-1"}
LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}"},
    **{"±": r"$\pm$", "²": "$^2$", "↑": r"$\uparrow$", "↓": r"$\downarrow$"},
    **{"α": r"$\alpha$", "β": r"$\beta$"},
}


class Cell(NamedTuple):
    text: str
    best: bool = False


class Table(NamedTuple):
    rows: list[list[Cell]]  # The first holds the headings.
    caption: str = ""

    def text(self) -> str:
        lines = ["  ".join(row).rstrip() for row in self._padded(lambda cell: cell.text)]
        return "\n".join([*lines, "", self.caption]).rstrip() + "\n"

    def markdown(self) -> str:
        header, *body = self._padded(lambda cell: _marked(cell, _markdown, "**{}**"))
        rule = ["-" * len(header[0]), *("-" * (len(cell) - 1) + ":" for cell in header[1:])]
        lines = [f"| {' | '.join(row)} |" for row in (header, rule, *body)]
        return "\n".join([*lines, "", _markdown(self.caption)]).rstrip() + "\n"

    def latex(self) -> str:
        """A `table` environment that needs the booktabs package."""
        rows = self._padded(lambda cell: _marked(cell, _latex, r"\textbf{{{}}}"))
        header, *body = (rf"{' & '.join(row)} \\" for row in rows)
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_latex(self.caption)}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}",
            *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def _padded(self, render: Callable[[Cell], str]) -> list[list[str]]:
        rows = [list(map(render, row)) for row in self.rows]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        return [[name.ljust(first), *map(str.rjust, cells, widths)] for name, *cells in rows]


def score_table(
    means: pd.DataFrame, deviations: pd.DataFrame, remarks: Mapping[str, str], caption: str
) -> Table:
    """Mean ± deviation for methods (rows) by metrics, with `remarks` after the methods' names."""
    rows = [[Cell("Method"), *(Cell(_heading(metric)) for metric in means)]]
    shown = means.round(3)
    # A method with a remark was scored on other splits, so its means do not compete.
    rivals = shown.drop(index=list(remarks))
    best = {m: rivals[m].max() if m in HIGHER_IS_BETTER else rivals[m].min() for m in means}
    for method in means.index:
        row = [Cell(f"{method} ({remarks[method]})" if method in remarks else method)]
        for metric in means:
            mean, deviation = shown.at[method, metric], deviations.at[method, metric]
            spread = "" if pd.isna(deviation) else f" ± {deviation:.3f}"
            wins = len(rivals) > 1 and method in rivals.index and mean == best[metric]
            row.append(Cell(f"{mean:.3f}{spread}", wins))
        rows.append(row)
    return Table(rows, caption)


def plain_table(rows: Sequence[Sequence[object]], caption: str = "") -> Table:
    return Table([[Cell(str(cell)) for cell in row] for row in rows], caption)


def _heading(metric: str) -> str:
    arrow = "↑" if metric in HIGHER_IS_BETTER else "↓"
    return f"{HEADINGS.get(metric, metric.capitalize())} {arrow}"


def _marked(cell: Cell, escape: Callable[[str], str], bold: str) -> str:
    return bold.format(escape(cell.text)) if cell.best else escape(cell.text)


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))


def _latex(text: str) -> str:
    return "".join(LATEX.get(character, character) for character in " ".join(text.split()))
