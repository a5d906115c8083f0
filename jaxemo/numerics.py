"""Guarded operations whose values and gradients stay finite at zero."""

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

# Accelerators round matrix products to TF32 or bfloat16 unless asked not to.
EXACT = jax.lax.Precision.HIGHEST


def divide(numerator: ArrayLike, denominator: ArrayLike) -> Array:
    """The quotient, or 0 where the denominator is 0."""
    zero = denominator == 0
    return jnp.where(zero, 0, numerator / jnp.where(zero, 1, denominator))


def sqrt(x: ArrayLike) -> Array:
    """The square root, with value and gradient 0 at and below 0."""
    positive = jnp.greater(x, 0)
    return jnp.where(positive, jnp.sqrt(jnp.where(positive, x, 1)), 0)


def norm(x: Array, axis: int = -1, keepdims: bool = False) -> Array:
    """The Euclidean norm along `axis`."""
    return sqrt(jnp.sum(x * x, axis=axis, keepdims=keepdims))


def unit_length(x: Array, axis: int = -1) -> Array:
    """`x` scaled to Euclidean length 1 along `axis`; zero vectors stay zero."""
    return divide(x, norm(x, axis, keepdims=True))


def shares(x: Array, axis: int = -1) -> Array:
    """`x` scaled to sum to 1 along `axis`; zero vectors stay zero."""
    return divide(x, jnp.sum(x, axis=axis, keepdims=True))


def project_simplex(x: Array) -> Array:
    """The nearest point of the probability simplex to a short vector, without a sort.

    The threshold is the largest of (sum of the k largest entries − 1) / k. Comparing all pairs
    finds those sums in O(n²), which beats sorting for the handful of entries that we have.

    >>> project_simplex(jnp.array([1.0, 0.5, -1.0])).tolist()
    [0.75, 0.25, 0.0]
    """
    x = x - jnp.max(x)
    at_least = x[None, :] >= x[:, None]
    sums = jnp.sum(jnp.where(at_least, x[None, :], 0), axis=1)
    threshold = jnp.max((sums - 1) / jnp.maximum(jnp.sum(at_least, axis=1), 1))
    return jnp.maximum(x - threshold, 0)
