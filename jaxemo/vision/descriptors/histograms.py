"""Histograms of integer labels."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.numerics import shares
from jaxemo.vision.descriptors.filters import CELLS, SIDE, pooling_matrix, product


def count(labels: Array, bins: int, weights: Array | None = None) -> Array:
    """Total weight per label, [bins]."""
    weights = jnp.ones(labels.shape, jnp.float32) if weights is None else weights
    totals = jnp.zeros(bins, jnp.float32)
    return totals.at[labels.ravel()].add(weights.ravel(), mode="promise_in_bounds")


def count_cells(labels: Array, bins: int, weights: Array | None = None) -> Array:
    """`count` in each of 8×8 cells of `labels` [256, 256], [8, 8, bins]."""
    cell = jnp.arange(SIDE, dtype=jnp.int32) // (SIDE // CELLS)
    offsets = (cell[:, None] * CELLS + cell[None]) * bins
    return count(offsets + labels, CELLS**2 * bins, weights).reshape(CELLS, CELLS, bins)


def per_cell(counts: Array) -> Array:
    """From `count_cells` to a histogram per cell, [64, bins]."""
    return shares(counts.reshape(CELLS**2, -1))


def pyramid(counts: Array) -> Array:
    """From `count_cells` to a histogram per cell of 1×1, 2×2 and 4×4 grids, [21, bins]."""
    grids = [
        np.kron(pooling_matrix(cells, CELLS), pooling_matrix(cells, CELLS)) for cells in (1, 2, 4)
    ]
    return shares(product(np.concatenate(grids), counts.reshape(CELLS**2, -1)))


def interior(border: int) -> Array:
    """Weights [256, 256] that are 0 within `border` pixels of the edge and 1 elsewhere."""
    position = jnp.arange(SIDE)
    inside = (position >= border) & (position < SIDE - border)
    return (inside[:, None] & inside[None]).astype(jnp.float32)
