"""Linear filtering and pooling as matrix products, which beat small convolutions on a CPU."""

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from jaxemo.numerics import EXACT

SIDE = 256


def product(left: ArrayLike, right: ArrayLike) -> Array:
    """A matrix product in full float32, which accelerators do not give by default."""
    left, right = jnp.asarray(left, jnp.float32), jnp.asarray(right, jnp.float32)
    return jnp.matmul(left, right, precision=EXACT)


def separable(planes: Array, matrix: np.ndarray) -> Array:
    """Apply `matrix` [m, n] along both axes of `planes` [..., n, n], giving [..., m, m]."""
    return product(product(planes, matrix.T).mT, matrix.T).mT


def mirror_matrix(size: int, margin: int) -> np.ndarray:
    """The matrix [size + 2 margin, size] that pads symmetrically."""
    return np.pad(np.eye(size), ((margin, margin), (0, 0)), "symmetric")


def pooling_matrix(cells: int, size: int = SIDE) -> np.ndarray:
    """The matrix [cells, size] that averages over equal cells."""
    return np.repeat(np.eye(cells), size // cells, axis=1) * cells / size


def gradients(plane: Array) -> tuple[Array, Array]:
    """Central differences down the rows and along them, with symmetric padding."""
    padded = jnp.pad(plane, 1, "symmetric")
    return (padded[2:, 1:-1] - padded[:-2, 1:-1]) / 2, (padded[1:-1, 2:] - padded[1:-1, :-2]) / 2
