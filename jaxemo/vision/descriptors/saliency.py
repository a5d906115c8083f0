"""Colour saliency (Achanta et al., 2009), and a scan path over its peaks."""

import jax.numpy as jnp
from jax import Array, lax

from jaxemo.vision.descriptors.colour import lab
from jaxemo.vision.descriptors.filters import SIDE, blur

_FIXATIONS = 17
_SUPPRESSED_RADIUS = 24
_STEPS_PER_UNIT = 64
_PIXELS = SIDE**2


def saliency(image: Array) -> Array:
    """Each blurred pixel's Lab distance from the mean colour, [256, 256].

    It is rounded to 1/64, so that a flat image has none and a plateau's pixels tie exactly.
    """
    distance = jnp.sqrt(sum(blur(plane - plane.mean(), 2) ** 2 for plane in lab(image)))
    return jnp.round(distance * _STEPS_PER_UNIT) / _STEPS_PER_UNIT


def scan_path(salience: Array) -> Array:
    """(row, column) of 17 successive peaks, each hiding those near it; ties go to the first."""
    position = jnp.arange(SIDE, dtype=jnp.int32)
    rows, columns = position[:, None], position[None]
    # With the place in the low bits, `max` does the job of the much slower `argmax`.
    keys = (salience * _STEPS_PER_UNIT).astype(jnp.int32) * _PIXELS + (
        _PIXELS - 1 - rows * SIDE - columns
    )

    def fixate(keys: Array, _: None) -> tuple[Array, Array]:
        row, column = jnp.divmod(_PIXELS - 1 - keys.max() % _PIXELS, SIDE)
        near = (rows - row) ** 2 + (columns - column) ** 2 <= _SUPPRESSED_RADIUS**2
        return jnp.where(near, -1, keys), jnp.stack([row, column])

    return lax.scan(fixate, keys, length=_FIXATIONS)[1]
