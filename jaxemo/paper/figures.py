"""The paper's Figure 4 (emotions per image) and Figures 5 and 6 (KL against α and β)."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from jaxemo.plots import palette
from jaxemo.plots.canvas import Plot, styled

SYMBOLS = {"alpha": "α", "beta": "β"}


@styled
def emotions_per_image(counts: pd.DataFrame) -> Figure:
    """From rows of `set`, `emotions` and `images`."""
    figure, panels = _panels(counts)
    for axes, rows in panels:
        axes.bar(rows["emotions"], 100 * rows["images"] / rows["images"].sum(), color=palette.MUTED)
        axes.set(xlabel="emotions with a vote", ylabel="% of images", xticks=rows["emotions"])
    return figure


@styled
def sensitivity(curves: pd.DataFrame, penalty: str) -> Figure:
    """From rows of `set`, `penalty`, `value`, `kl` and `kl_std`."""
    figure, panels = _panels(curves[curves["penalty"] == penalty])
    for axes, rows in panels:
        axes.errorbar(rows["value"], rows["kl"], rows["kl_std"], marker="o", color=palette.INK)
        axes.set(xscale="log", xlabel=SYMBOLS[penalty], ylabel="KL")
        axes.xaxis.set_major_formatter("{x:g}")
    return figure


def _panels(rows: pd.DataFrame) -> tuple[Figure, list]:
    groups = list(rows.groupby("set", sort=False))
    figure = Plot(figsize=(3.2 * len(groups), 2.6), layout="constrained")
    panels = np.atleast_1d(figure.subplots(1, len(groups)))
    for axes, (title, _) in zip(panels, groups, strict=True):
        axes.set_title(textwrap.fill(title, 36))
    return figure, [(axes, group) for axes, (_, group) in zip(panels, groups, strict=True)]
