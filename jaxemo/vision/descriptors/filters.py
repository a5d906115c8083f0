"""Linear filtering and pooling, in forms that beat XLA's small convolutions on a CPU."""

from functools import reduce

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from jaxemo.numerics import EXACT
from jaxemo.vision.descriptors.pointwise import NOISE

SIDE = 256
# Local descriptors have a row for each of CELLS × CELLS cells.
CELLS = 8


def product(left: ArrayLike, right: ArrayLike) -> Array:
    """A matrix product in full float32, which accelerators do not give by default."""
    left, right = jnp.asarray(left, jnp.float32), jnp.asarray(right, jnp.float32)
    return jnp.matmul(left, right, precision=EXACT)


def separable(planes: Array, matrix: np.ndarray) -> Array:
    """Apply `matrix` [m, n] along both axes of `planes` [..., n, n], giving [..., m, m]."""
    return product(product(planes, matrix.T).mT, matrix.T).mT


def blur(planes: Array, sigma: float) -> Array:
    """Gaussian blur of `planes` [..., 256, 256], cut at 4 sigma, with symmetric padding."""
    radius = round(4 * sigma)
    taps = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    planes = jnp.pad(planes, [(0, 0)] * (planes.ndim - 2) + [(radius, radius)] * 2, "symmetric")
    for axis in (-2, -1):
        shifted = (lax.slice_in_dim(planes, at, at + SIDE, axis=axis) for at in range(len(taps)))
        planes = reduce(lax.add, map(lax.mul, shifted, (taps / taps.sum()).astype(planes.dtype)))
    return planes


def pooling_matrix(cells: int = CELLS, size: int = SIDE) -> np.ndarray:
    """The matrix [cells, size] that averages over equal cells."""
    return np.repeat(np.eye(cells), size // cells, axis=1) * cells / size


def cell_means(planes: Array) -> Array:
    """Means of `planes` [..., 256, 256] over 8×8 cells."""
    return separable(planes, pooling_matrix())


def gradients(plane: Array) -> tuple[Array, Array]:
    """Central differences down the rows and along them, with symmetric padding."""
    padded = jnp.pad(plane, 1, "symmetric")
    return (padded[2:, 1:-1] - padded[:-2, 1:-1]) / 2, (padded[1:-1, 2:] - padded[1:-1, :-2]) / 2


def magnitude(down: Array, across: Array) -> Array:
    """The length of a gradient; exactly 0 where it is only rounding noise."""
    length = jnp.sqrt(down * down + across * across)
    return jnp.where(length > NOISE, length, 0)
