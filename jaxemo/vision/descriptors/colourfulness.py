"""Colourfulness: how far an image's colours are from covering the RGB cube evenly."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxemo.numerics import shares
from jaxemo.vision.descriptors.colour import channels
from jaxemo.vision.descriptors.histograms import count
from jaxemo.vision.descriptors.pointwise import quantise, ratio

_LEVELS = 4
_BINS = _LEVELS**3
_CENTRES = np.indices((_LEVELS,) * 3).reshape(3, -1).T / _LEVELS
_COST = np.linalg.norm(_CENTRES[:, None] - _CENTRES, axis=-1).astype(np.float32)
_TEMPERATURE = 0.2
_STEPS = 64
_BALANCINGS = 2


def colourfulness(image: Array) -> Array:
    """Earth mover's distance from the 4×4×4 RGB histogram to the uniform one. Low is colourful."""
    red, green, blue = (quantise(channel, _LEVELS) for channel in channels(image))
    return distance_to_uniform(shares(count((red * _LEVELS + green) * _LEVELS + blue, _BINS)))


def distance_to_uniform(histogram: Array) -> Array:
    """The earth mover's distance of `histogram` [64], within 0.001 of the linear programme's.

    This is the proximal point method for optimal transport: each step sharpens the last plan by
    the Gibbs kernel and rebalances it. Unlike Sinkhorn's plan, it tends to the unsmoothed optimum.
    """
    # The cost is a metric, so mass that is already in place stays there.
    surplus, deficit = jnp.maximum(histogram - 1 / _BINS, 0), jnp.maximum(1 / _BINS - histogram, 0)
    kernel = np.exp(-_COST / _TEMPERATURE)

    def step(_: int, state: tuple[Array, Array]) -> tuple[Array, Array]:
        plan, columns = state
        plan = plan * kernel
        for _ in range(_BALANCINGS):
            rows = ratio(surplus, (plan * columns[None]).sum(1), 1e-30)
            columns = ratio(deficit, (plan * rows[:, None]).sum(0), 1e-30)
        return plan * rows[:, None] * columns[None], columns

    plan, _ = lax.fori_loop(
        0, _STEPS, step, (surplus[:, None] * deficit[None], jnp.ones_like(deficit))
    )
    return (plan * _COST).sum()
