"""Statistics of the grey-level co-occurrence matrix."""

import jax.numpy as jnp
from jax import Array

from jaxemo.numerics import shares
from jaxemo.vision.descriptors.histograms import count
from jaxemo.vision.descriptors.pointwise import quantise, ratio

_LEVELS = 8


def glcm(plane: Array) -> Array:
    """Contrast, correlation, energy and homogeneity of levels and their right neighbours, [4]."""
    levels = quantise(plane, _LEVELS)
    pairs = shares(count(levels[:, :-1] * _LEVELS + levels[:, 1:], _LEVELS**2))
    left, right = jnp.indices((_LEVELS, _LEVELS), jnp.float32).reshape(2, -1)
    left_offset, right_offset = left - (pairs * left).sum(), right - (pairs * right).sum()
    variances = (pairs * left_offset**2).sum(), (pairs * right_offset**2).sum()
    spread = jnp.where(jnp.minimum(*variances) > 1e-9, jnp.sqrt(variances[0] * variances[1]), 0)
    terms = [
        (left - right) ** 2,
        ratio(left_offset * right_offset, spread),
        pairs,
        1 / (1 + jnp.abs(left - right)),
    ]
    return (jnp.stack(terms) * pairs[None]).sum(1)
