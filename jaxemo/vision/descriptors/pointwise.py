"""Per-pixel arithmetic, in forms that XLA vectorises on a CPU.

Its own `arctan2`, `cbrt`, `power` and `argmax` go one element at a time, 5 to 10 times slower.
"""

from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.numerics import divide

# 8-bit photos put many values exactly on a bin's edge (a gradient at 45°, a pure red). A value
# this close below an edge counts as on it, so that rounding cannot choose the bin.
EDGE_TOLERANCE = 1e-5

# A difference between pixel values below this is rounding noise.
NOISE = 1e-6

# arctan(t) / t as a polynomial in t², highest power first, good to 1e-8 on [0, 1].
_ARCTAN = (
    np.polynomial.Chebyshev.interpolate(lambda s: np.arctan(np.sqrt(s)) / np.sqrt(s), 8, (0, 1))
    .convert(kind=np.polynomial.Polynomial)
    .coef[::-1]
    .tolist()
)


def ratio(top: Array, bottom: Array, floor: float = 0.0) -> Array:
    """`top / bottom`, or 0 where `bottom` is at most `floor`, the size of its rounding noise."""
    return divide(top, jnp.where(bottom > floor, bottom, 0))


def power(base: Array, exponent: float) -> Array:
    """`base ** exponent` for a positive base."""
    return jnp.exp(exponent * jnp.log(base))


def direction(y: Array, x: Array) -> Array:
    """The angle of (x, y) in turns, from 0 (less the edge tolerance) to 1; 0 at the origin."""
    across, up = jnp.abs(x), jnp.abs(y)
    slope = ratio(jnp.minimum(across, up), jnp.maximum(across, up))
    series = _ARCTAN[0]
    for coefficient in _ARCTAN[1:]:
        series = series * slope**2 + coefficient
    turns = series * slope / (2 * np.pi)
    turns = jnp.where(up > across, 0.25 - turns, turns)
    turns = jnp.where(x < 0, 0.5 - turns, turns)
    turns = jnp.where(y < 0, -turns, turns)
    return jnp.where(turns < -EDGE_TOLERANCE, turns + 1, turns)


def quantise(values: Array, levels: int) -> Array:
    """Which of `levels` equal bins of [0, 1] each value is in. The outer bins are unbounded."""
    return jnp.clip((values + EDGE_TOLERANCE) * levels, 0, levels - 1).astype(jnp.int32)


def first_largest(scores: Sequence[Array], margin: float = 0.0) -> Array:
    """Per pixel, the index of the largest score. A later one must lead by more than `margin`."""
    best, index = scores[0], jnp.zeros(scores[0].shape, jnp.int32)
    for position, score in enumerate(scores[1:], 1):
        leads = score > best + margin
        best, index = jnp.where(leads, score, best), jnp.where(leads, position, index)
    return index
