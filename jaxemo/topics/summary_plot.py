"""The plot of `topics summarize`: a small panel for each emotion and leading topic."""

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from jaxemo.plots import canvas, palette

COLUMNS = 4
MOST_PANELS = 12  # Of each kind.
MOST_GROUPS = 16
TOPIC_COLOUR = "#4c5c68"


@canvas.styled
def draw_summary(summary: pd.DataFrame, by: str, over_time: bool) -> Figure:
    """Shares with their intervals. Of many topics or groups, the largest are drawn."""
    title = f"Mean share by {canvas.shortened(by, 40)}, with 95% intervals"
    sizes = summary.groupby("group", sort=False)["posts"].max()
    if not over_time and len(sizes) > MOST_GROUPS:
        title += f" (the {MOST_GROUPS} largest of {len(sizes):,} groups)"
        summary = summary[summary["group"].isin(sizes.nlargest(MOST_GROUPS).index)]
    blocks = [_panels(summary[summary["kind"] == kind], kind) for kind in ("emotion", "topic")]
    rows = [block[at : at + COLUMNS] for block in blocks for at in range(0, len(block), COLUMNS)]
    height = 1.7 if over_time else 0.75 + 0.19 * summary["group"].nunique()
    figure = canvas.Plot(figsize=(12, 0.5 + height * len(rows)), layout="constrained")
    figure.suptitle(title)
    grid = figure.add_gridspec(len(rows), COLUMNS)
    for row, panels in enumerate(rows):
        for column, (heading, colour, values) in enumerate(panels):
            axes = figure.add_subplot(grid[row, column])
            axes.set_title(canvas.shortened(heading, 34), fontsize=10)
            if over_time:
                _draw_line(axes, values, colour)
            else:
                _draw_dots(axes, values, colour, named=column == 0)
    return figure


def _panels(summary: pd.DataFrame, kind: str) -> list[tuple[str, str, pd.DataFrame]]:
    totals = (summary["share"] * summary["posts"]).groupby(summary["number"]).sum()
    tables = [summary[summary["number"] == n] for n in sorted(totals.nlargest(MOST_PANELS).index)]
    names = [table["name"].iloc[0] for table in tables]
    if kind == "emotion":
        return list(zip(names, palette.colours(names), tables, strict=True))
    return [(f"{t['number'].iloc[0]}: {t['name'].iloc[0]}", TOPIC_COLOUR, t) for t in tables]


def _draw_line(axes: Axes, values: pd.DataFrame, colour: str) -> None:
    times = pd.to_datetime(values["group"]).to_numpy()
    axes.fill_between(times, values["low"], values["high"], color=colour, alpha=0.25, linewidth=0)
    axes.plot(times, values["share"], color=colour, marker=".", markersize=4)
    locator = dates.AutoDateLocator(minticks=2, maxticks=6)
    axes.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_ylim(bottom=0)


def _draw_dots(axes: Axes, values: pd.DataFrame, colour: str, named: bool) -> None:
    places = np.arange(len(values))
    axes.hlines(places, values["low"], values["high"], color=colour)
    axes.plot(values["share"], places, "o", color=colour, markersize=4)
    axes.set_yticks(places, [canvas.shortened(name, 22) * named for name in values["group"]])
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(xlim=(0, None), ylim=(len(values) - 0.4, -0.6))
