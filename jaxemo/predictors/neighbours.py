"""Nearest rows, in memory that does not grow with the number of rows searched."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo import devices
from jaxemo.numerics import EXACT

BLOCK_ROWS = 32_768


def squared_distances(a: Array | np.ndarray, b: Array | np.ndarray) -> Array:
    """[A, B] for rows [A, d] and [B, d]."""
    lengths = jnp.sum(a * a, axis=1)[:, None] + jnp.sum(b * b, axis=1)[None]
    return jnp.maximum(lengths - 2 * jnp.matmul(a, b.T, precision=EXACT), 0)


def nearest(rows: np.ndarray, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The squared distances and positions [T, count] of each query's nearest rows, in order."""
    distances, positions = [], []
    for start in range(0, len(rows), BLOCK_ROWS):
        block = rows[start : start + BLOCK_ROWS]
        found = devices.map_rows(_searcher(min(count, len(block))), block, queries)
        distances.append(found[0])
        positions.append(found[1] + start)
    distance, position = np.hstack(distances), np.hstack(positions)
    best = np.argsort(distance, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(distance, best, 1), np.take_along_axis(position, best, 1)


@functools.cache
def _searcher(count: int) -> jax.stages.Wrapped:
    @jax.jit
    def search(rows: Array, queries: Array) -> tuple[Array, Array]:
        closeness, positions = jax.lax.top_k(-squared_distances(queries, rows), count)
        return -closeness, positions

    return search
