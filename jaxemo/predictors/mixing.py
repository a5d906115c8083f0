"""Running WMMSSL inside a method: its dictionary as a checkpoint holds it, and its answer."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from jaxemo import devices, wmmssl
from jaxemo.predictors.contract import Estimate, Fitted


def prepare(views: list[np.ndarray], labels: np.ndarray) -> Fitted:
    """`wmmssl.prepare` as plain dicts and lists."""
    return wmmssl.prepare(views, labels)._asdict()


def restore(stored: Fitted) -> wmmssl.Dictionary:
    return wmmssl.Dictionary(**stored)


def solve(
    stored: Fitted,
    queries: list[np.ndarray],
    alpha: Any,
    beta: Any,
    weights: np.ndarray | None = None,
    solver: str = "projected_gradient",
) -> wmmssl.Solution:
    """`wmmssl.solve` on all devices, as NumPy arrays. α and β are numbers or [T], `weights` [M]."""
    count = len(queries[0])
    alpha, beta = (np.broadcast_to(np.float32(value), count) for value in (alpha, beta))
    return devices.map_rows(_solver(solver), (restore(stored), weights), (queries, alpha, beta))


@functools.cache
def _solver(name: str) -> Callable[[Any, Any], wmmssl.Solution]:
    return lambda shared, rows: wmmssl.solve(shared[0], *rows, weights=shared[1], solver=name)


def blend(solution: wmmssl.Solution, carried: Any, rest: np.ndarray) -> Estimate:
    """The mix of examples for the share `carried` of each prediction, and `rest` for the others."""
    found = jax.device_get(solution)
    return Estimate(
        distribution=carried * found.distribution + (1 - carried) * rest,
        weights=found.weights,
        examples=found.indices,
        shares=carried * np.einsum("tm,tmk->tk", found.weights, found.values),
        converged=found.converged,
    )
