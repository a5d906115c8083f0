"""Plots of images with their emotion distributions."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from jaxemo.errors import InputError
from jaxemo.plots import canvas, palette
from jaxemo.plots.canvas import Picture, Plot, shortened, styled

MAX_IMAGES = 200
_TRUTH: dict[str, Any] = {
    "marker": "D",
    "markersize": 4.5,
    "linestyle": "",
    "color": "white",
    "mec": palette.INK,
}


@styled
def distributions(
    images: Sequence[Picture],
    predicted: ArrayLike,
    emotions: Sequence[str],
    truth: ArrayLike | None = None,
    titles: Sequence[str] | None = None,
) -> Figure:
    """Each image beside its predicted distribution (bars) and the true one (diamonds).

    Args:
        images: T paths, Pillow images or arrays.
        predicted, truth: [T, L], as shares or vote counts.
    """
    _check_count(images)
    shares = _as_shares(predicted, len(images), emotions)
    votes = None if truth is None else _as_shares(truth, len(images), emotions)
    limit = max(np.nanmax(shares), 0 if votes is None else np.nanmax(votes))
    columns = min(len(images), 2)
    rows = math.ceil(len(images) / columns)
    height = max(1.9, 0.2 * len(emotions) + 0.4)
    figure = Plot(figsize=(5.2 * columns, height * rows + 0.3), layout="constrained")
    grid = figure.add_gridspec(rows, 2 * columns)
    for i, image in enumerate(images):
        canvas.show_picture(picture := figure.add_subplot(grid[2 * i]), image)
        if titles is not None:
            picture.set_title(shortened(titles[i], 32))
        bars = figure.add_subplot(grid[2 * i + 1])
        _emotion_bars(bars, shares[i], emotions, limit, None if votes is None else votes[i])
    if votes is not None:
        handles = [Patch(color=palette.MUTED), Line2D([], [], **_TRUTH)]
        figure.legend(handles, ["predicted", "viewers' votes"], loc="outside lower center", ncols=2)
    return figure


@styled
def contact_sheet(
    images: Sequence[Picture],
    shares: ArrayLike,
    emotions: Sequence[str],
    captions: Sequence[str] | None = None,
    title: str = "",
) -> Figure:
    """A grid of images, each over a bar of its distribution. `shares` is [T, L]."""
    _check_count(images)
    values = _as_shares(shares, len(images), emotions)
    columns = min(max(len(images), 3), max(5, math.ceil(math.sqrt(len(images)))))
    rows = math.ceil(len(images) / columns)
    # In inches. Placing axes by hand is several times quicker than a layout engine.
    pitch, row_pitch, side, margin = 2.2, 2.1, 2.0, 0.2
    key_columns = min(max(len(emotions), 1), 2 * columns - 1)
    head, foot = 0.55 if title else margin, 0.22 * math.ceil(len(emotions) / key_columns) + 0.15
    width, height = columns * pitch + margin, head + rows * row_pitch + foot
    figure = Plot(figsize=(width, height))

    def box(x: float, y: float, tall: float) -> Axes:
        return figure.add_axes((x / width, y / height, side / width, tall / height))

    for i, image in enumerate(images):
        x, y = margin + i % columns * pitch, foot + (rows - 1 - i // columns) * row_pitch
        canvas.show_picture(box(x, y + 0.5, 1.55), image, anchor="S")
        canvas.stacked_bar(box(x, y + 0.35, 0.11), values[i], emotions)
        if captions is not None:
            figure.text(x / width, (y + 0.19) / height, shortened(captions[i], 30), size=8)
    figure.text(margin / width, 1 - 0.35 / height, shortened(title, 17 * columns), size=13)
    if len(emotions):
        canvas.emotion_legend(figure, emotions, key_columns)
    return figure


@styled
def explanation(
    image: Picture,
    shares: ArrayLike,
    emotions: Sequence[str],
    weights: Mapping[str, float],
    examples: Sequence[tuple[Picture, float, ArrayLike]],
) -> Figure:
    """One prediction, its view weights, and the training images behind it.

    Args:
        shares: [L], the predicted distribution.
        examples: For each training image: the image, its share in the prediction, its votes [L].
    """
    figure = Plot(figsize=(10, 4.8 if examples else 2.6), layout="constrained")
    heights = [2.4, 1.5, 0.12] if examples else [1]
    grid = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    top = grid[0].subgridspec(1, 3)
    picture, bars, views = (figure.add_subplot(top[i]) for i in range(3))
    canvas.show_picture(picture, image)
    predicted = _as_shares(np.atleast_2d(shares), 1, emotions)[0]
    _emotion_bars(bars, predicted, emotions, predicted.max())
    bars.set_title("Predicted emotions", loc="left")
    _bars(views, list(weights), list(weights.values()), palette.MUTED, 1)
    views.set_title("View weights", loc="left")
    views.set_visible(bool(weights))
    if examples:
        tops, bottoms = (grid[row].subgridspec(1, max(len(examples), 5)) for row in (1, 2))
        for i, (example, share, votes) in enumerate(examples):
            canvas.show_picture(axes := figure.add_subplot(tops[i]), example, anchor="S")
            axes.set_title(f"{share:.0%} of the prediction")
            cast = _as_shares(np.atleast_2d(votes), 1, emotions)[0]
            canvas.stacked_bar(figure.add_subplot(bottoms[i]), cast, emotions)
    return figure


def _emotion_bars(
    axes: Axes,
    shares: np.ndarray,
    emotions: Sequence[str],
    limit: float,
    truth: np.ndarray | None = None,
) -> None:
    places, colours = palette.order(emotions), palette.colours(emotions)
    _bars(axes, [emotions[i] for i in places], shares[places], [colours[i] for i in places], limit)
    if truth is not None:
        axes.plot(truth[places], range(len(places)), clip_on=False, zorder=3, **_TRUTH)


def _bars(
    axes: Axes, names: Sequence[str], values: ArrayLike, colour: str | list[str], limit: float
) -> None:
    axes.barh(range(len(names)), values, color=colour, height=0.72)
    axes.set_yticks(range(len(names)), [shortened(name, 16) for name in names])
    axes.set(xlim=(0, 1.05 * limit), ylim=(max(len(names), 5) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.locator_params(axis="x", nbins=4)


def _check_count(images: Sequence[Picture]) -> None:
    if not 0 < len(images) <= MAX_IMAGES:
        raise InputError(f"a plot holds 1 to {MAX_IMAGES} images, not {len(images)}.")


def _as_shares(values: ArrayLike, count: int, emotions: Sequence[str]) -> np.ndarray:
    array = np.asarray(values, float)
    if array.shape != (count, len(emotions)):
        raise InputError(
            f"the distributions have shape {array.shape}; give one row for each of the {count} "
            f"images and one column for each of the {len(emotions)} emotions."
        )
    return array / np.maximum(array.sum(axis=1, keepdims=True), 1e-12)
