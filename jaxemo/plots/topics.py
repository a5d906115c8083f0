"""Plots of a topic model: each component's words, and how topics meet emotions."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from jaxemo.errors import InputError
from jaxemo.plots import palette
from jaxemo.plots.canvas import Plot, shortened, styled


@styled
def top_words(words: Mapping[str, Mapping[str, float]], emotions: bool = False) -> Figure:
    """A panel of bars for each topic's words; with `emotions`, in each emotion's colour.

    Args:
        words: The name of a topic or emotion -> its top words -> their probabilities.
    """
    if not words:
        raise InputError("there are no words to plot.")
    names, longest = list(words), max(*map(len, words.values()), 1)
    colours = palette.colours(names) if emotions else [palette.MUTED] * len(names)
    columns = min(len(names), 4)
    rows = math.ceil(len(names) / columns)
    figure = Plot(figsize=(2.6 * columns, (0.18 * longest + 0.6) * rows), layout="constrained")
    for panel, i in enumerate(palette.order(names) if emotions else range(len(names)), 1):
        axes, top = figure.add_subplot(rows, columns, panel), words[names[i]]
        axes.barh(range(len(top)), list(top.values()), color=colours[i], height=0.72)
        axes.set_yticks(range(len(top)), [shortened(word, 16) for word in top])
        axes.set_ylim(longest - 0.5, -0.5)
        axes.set_title(shortened(names[i], 24), weight="bold")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.locator_params(axis="x", nbins=3)
    return figure


@styled
def topic_emotion_map(counts: ArrayLike, topics: Sequence[str], emotions: Sequence[str]) -> Figure:
    """How each topic's posts divide among the emotions. `counts` is [topics, emotions]."""
    table = np.asarray(counts, float)
    if table.shape != (len(topics), len(emotions)) or not table.size:
        raise InputError(
            f"the counts have shape {table.shape}; give a row for each of the {len(topics)} "
            f"topics and a column for each of the {len(emotions)} emotions."
        )
    places, colours = palette.order(emotions), palette.colours(emotions)
    table = table[:, places]
    shares = table / np.maximum(table.sum(axis=1, keepdims=True), 1e-12)
    size = (3.6 + 0.7 * len(emotions), 1.3 + 0.3 * len(topics))
    figure = Plot(figsize=size, layout="constrained")
    axes = figure.add_subplot()
    scale = LinearSegmentedColormap.from_list("amount", palette.SCALE)
    cells = axes.pcolormesh(shares, cmap=scale, vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for (row, column), count in np.ndenumerate(table):
        if count:
            ink = "white" if shares[row, column] > 0.62 else palette.INK
            axes.text(column + 0.5, row + 0.5, f"{count:,.0f}", ha="center", va="center", color=ink)
    centres = np.arange(len(emotions)) + 0.5
    axes.barh(-0.2, 0.94, 0.25, centres - 0.47, color=[colours[i] for i in places])
    labels = [shortened(emotions[i], 16) for i in places]
    axes.set_xticks(centres, labels, rotation=30, ha="left", rotation_mode="anchor")
    axes.set_yticks(np.arange(len(topics)) + 0.5, [shortened(topic, 32) for topic in topics])
    axes.set_ylim(len(topics), -0.35)
    axes.tick_params(bottom=False, labelbottom=False, labeltop=True, labelcolor=palette.INK)
    axes.spines[:].set_visible(False)
    figure.colorbar(
        cells, format=PercentFormatter(1), label="share of the topic's posts", aspect=30
    )
    return figure
