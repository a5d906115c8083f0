"""The result of a solve, and the coefficients behind it."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxemo.numerics import EXACT
from jaxemo.wmmssl.dictionary import Dictionary


class Solution(NamedTuple):
    """The answer for T queries."""

    distribution: Array  # [T, L], PᵀΘw.
    weights: Array  # [T, M], w.
    objective: Array  # [T], J.
    converged: Array  # [T], False where the solve ran out of steps or of room.
    steps: Array  # [T]
    residuals: Array  # [T, M], each view's squared reconstruction error.
    indices: Array  # [T, K], the training images on which Θ is held.
    values: Array  # [T, M, K], Θ on those images; it is zero on all others.


def contributions(solution: Solution) -> Array:
    """[T, K], the share of the prediction that each image of `solution.indices` carries."""
    return jnp.einsum("tm,tmk->tk", solution.weights, solution.values, precision=EXACT)


def coefficients(dictionary: Dictionary, solution: Solution) -> Array:
    """Θ as a dense array [T, N, M]."""
    empty = jnp.zeros((dictionary.size, len(dictionary.means)), solution.values.dtype)
    spread_out = jax.vmap(lambda indices, values: empty.at[indices].set(values.T))
    return spread_out(solution.indices, solution.values)
