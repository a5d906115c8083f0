"""How to scale each view, and which views to join, judged by leave-one-out ridge regression."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.numerics import EXACT
from jaxemo.predictors import projection
from jaxemo.predictors.contract import Fitted, Training
from jaxemo.predictors.projection import Projection

JUDGED_ROWS = 512
RIDGES = 4.0 ** np.arange(-3, 5)


class Scaled(NamedTuple):
    projections: list[Projection]
    views: list[np.ndarray]


def scale(training: Training, dimensions: int | None) -> Scaled:
    """Each view's projection, and the view projected."""
    chosen = projections(training.views, training.labels, dimensions)
    return Scaled(chosen, projection.apply_all(chosen, training.views))


def projections(
    views: list[np.ndarray], labels: np.ndarray, dimensions: int | None
) -> list[Projection]:
    """Each view's projection, with or without standardised columns.

    Descriptors that mix units need standardising. A network's embedding loses by it, because its
    columns' spreads say which matter.
    """
    rows = projection.evenly_spaced(len(labels), JUDGED_ROWS)
    chosen = []
    for view in views:
        errors = [
            _error(_linear_kernel(projection.fit(view, None, each), view[rows]), labels[rows])
            for each in (True, False)
        ]
        chosen.append(projection.fit(view, dimensions, standardise=errors[0] <= errors[1]))
    return chosen


def join_best(training: Training, dimensions: int | None) -> tuple[Fitted, np.ndarray]:
    """The best k views side by side, for the best k: what `joined` needs, and the rows [N, d]."""
    scalings, views = scale(training, dimensions)
    rows = projection.evenly_spaced(len(training.labels), JUDGED_ROWS)
    kernels = np.stack([view[rows] @ view[rows].T for view in views])
    ranking = np.argsort([_error(kernel, training.labels[rows]) for kernel in kernels])
    sums = np.cumsum(kernels[ranking], axis=0)
    count = 1 + np.argmin([_error(k / n, training.labels[rows]) for n, k in enumerate(sums, 1)])
    choice = {"views": ranking[:count], "projections": [scalings[m] for m in ranking[:count]]}
    return choice, joined(choice, training.views)


def joined(choice: Fitted, views: list[np.ndarray]) -> np.ndarray:
    """[T, d], the chosen views side by side, at about unit length."""
    parts = projection.apply_all(choice["projections"], [views[m] for m in choice["views"]])
    return np.hstack(parts) / np.float32(len(parts) ** 0.5)


def weights(choice: Fitted, views: list[np.ndarray]) -> np.ndarray:
    """[T, M], each view's say in `joined`."""
    chosen = np.isin(np.arange(len(views)), choice["views"])
    return np.tile(chosen / chosen.sum(), (len(views[0]), 1))


def _linear_kernel(scaling: Projection, view: np.ndarray) -> np.ndarray:
    rows = projection.apply(scaling, view)
    return rows @ rows.T


def _error(kernel: np.ndarray, labels: np.ndarray) -> float:
    return float(_least_error(kernel, labels))


@jax.jit
def _least_error(kernel: Array, labels: Array) -> Array:
    targets = jnp.sqrt(labels) - jnp.mean(jnp.sqrt(labels), axis=0, keepdims=True)
    spectrum, vectors = jnp.linalg.eigh(kernel + 1)  # The constant is the intercept.

    def error(ridge: Array) -> Array:
        damped = vectors / (jnp.maximum(spectrum, 0) + ridge)[None]
        duals = jnp.matmul(damped, jnp.matmul(vectors.T, targets, precision=EXACT), precision=EXACT)
        return jnp.mean((duals / jnp.sum(damped * vectors, axis=1, keepdims=True)) ** 2)

    return jnp.min(jax.vmap(error)(jnp.asarray(RIDGES, kernel.dtype)))
