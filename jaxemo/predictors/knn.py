"""The votes of the nearest training images, weighted by rank."""

from dataclasses import dataclass

import numpy as np
from jax import Array

from jaxemo.predictors import neighbours, projection, validation, view_choice
from jaxemo.predictors.contract import Estimate, Fitted, Training
from jaxemo.predictors.settings import setting

COUNTS = (1, 3, 5, 8, 12, 18, 27, 40, 60, 90, 135)
DIMENSIONS = (16, 50, 256)
HELD_OUT = 2048


@dataclass(frozen=True)
class Settings:
    neighbours: int | None = setting(None, 1)
    dimensions: int | None = setting(None, 1)  # Principal components kept of the joined views.
    smoothing: float | None = setting(None, 0, 1)  # The share of the training mean.


def fit(key: Array, training: Training, settings: Settings) -> Fitted:
    choice, rows = view_choice.join_best(training, dimensions=None)
    labels, mean = training.labels, training.labels.mean(axis=0)
    counts = [int(count) for count in validation.grid(settings.neighbours, COUNTS)]
    widths = [int(width) for width in validation.grid(settings.dimensions, DIMENSIONS)]
    axes = projection.leading_axes(rows, max(widths))
    held = validation.shuffled(key, len(rows))[:HELD_OUT]
    predictions = []
    for width in widths:
        reduced = _reduce(rows, axes[:, :width])
        # An image's nearest row is itself; the rest give its leave-one-out prediction.
        found = neighbours.nearest(reduced, reduced[held], max(counts) + 1)[1]
        others = found[:, 1:] if len(rows) > 1 else found
        predictions += [_vote(labels, others[:, :count])[0] for count in counts]
    best, smoothing = validation.best_candidate(
        labels[held], np.stack(predictions), mean, settings.smoothing
    )
    width, count = widths[best // len(counts)], counts[best % len(counts)]
    return {
        "choice": choice,
        "axes": axes[:, :width],
        "rows": _reduce(rows, axes[:, :width]),
        "labels": labels,
        "chosen": {"neighbours": count, "dimensions": width, "smoothing": smoothing},
    }


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    queries = _reduce(view_choice.joined(fitted["choice"], views), fitted["axes"])
    examples = neighbours.nearest(fitted["rows"], queries, int(fitted["chosen"]["neighbours"]))[1]
    mix, shares = _vote(fitted["labels"], examples)
    carried = 1 - fitted["chosen"]["smoothing"]
    return Estimate(
        distribution=carried * mix + (1 - carried) * fitted["labels"].mean(axis=0),
        weights=view_choice.weights(fitted["choice"], views),
        examples=examples,
        shares=np.tile(carried * shares, (len(examples), 1)),
    )


def _reduce(rows: np.ndarray, axes: np.ndarray) -> np.ndarray:
    reduced = rows @ axes
    # Nearly unit length, or rows near the centre would be everyone's neighbours.
    return reduced / np.sqrt(np.sum(reduced**2, axis=1, keepdims=True) + 1 / axes.shape[1] ** 2)


def _vote(labels: np.ndarray, examples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shares = 1 / np.sqrt(np.arange(1, examples.shape[1] + 1))
    shares /= shares.sum()
    return np.einsum("k,tkl->tl", shares, labels[examples]), shares
