"""Tamura's three texture measures of a grey plane."""

import jax.numpy as jnp
from jax import Array

from jaxemo.numerics import shares
from jaxemo.vision.descriptors.filters import gradients
from jaxemo.vision.descriptors.histograms import count
from jaxemo.vision.descriptors.pointwise import NOISE, direction, first_largest, quantise, ratio

_WINDOWS = (2, 4, 8, 16, 32)
_DIRECTIONS = 16
_EDGE_STRENGTH = 0.02


def tamura(grey: Array) -> Array:
    """Coarseness, contrast and directionality, [3]."""
    return jnp.stack([coarseness(grey), contrast(grey), directionality(grey)])


def coarseness(grey: Array) -> Array:
    """The mean over pixels of the window side at which two abutting windows differ most."""
    height, width = grey.shape
    margin = _WINDOWS[-1]

    def windows(means: Array, down: int, right: int) -> Array:
        return means[margin + down :, margin + right :][:height, :width]

    # means[y, x] is the mean of the window whose top left corner is there.
    means = jnp.pad(grey, margin, "symmetric")
    differences = []
    for side in _WINDOWS:
        half = side // 2
        top, bottom = means[:-half], means[half:]
        means = (top[:, :-half] + top[:, half:] + (bottom[:, :-half] + bottom[:, half:])) / 4
        across = windows(means, -half, 0) - windows(means, -half, -side)
        down = windows(means, 0, -half) - windows(means, -side, -half)
        differences.append(jnp.maximum(jnp.abs(across), jnp.abs(down)))
    return (_WINDOWS[0] << first_largest(differences, margin=NOISE)).mean(dtype=jnp.float32)


def contrast(grey: Array) -> Array:
    """The standard deviation over the fourth root of the kurtosis."""
    squares = (grey - grey.mean()) ** 2
    return ratio(squares.mean(), (squares**2).mean() ** 0.25)


def directionality(grey: Array) -> Array:
    """1 when all edges are parallel, and less as they spread from the commonest direction."""
    down, across = gradients(grey)
    strong = (down**2 + across**2 > _EDGE_STRENGTH**2).astype(jnp.float32)
    bins = quantise(direction(down, across), 2 * _DIRECTIONS) % _DIRECTIONS
    histogram = shares(count(bins, _DIRECTIONS, strong))
    steps = jnp.abs(jnp.arange(_DIRECTIONS) - histogram.argmax())
    spread = 2 * jnp.minimum(steps, _DIRECTIONS - steps).astype(jnp.float32) / _DIRECTIONS
    return (histogram * (1 - spread**2)).sum()
