"""Elements of art: the colour and texture features of Machajdik and Hanbury (2010)."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxemo.vision.descriptors import colour
from jaxemo.vision.descriptors.colourfulness import colourfulness
from jaxemo.vision.descriptors.glcm import glcm
from jaxemo.vision.descriptors.pointwise import NOISE, ratio
from jaxemo.vision.descriptors.tamura import tamura

# Saturation, brightness, then Valdez and Mehrabian's (1994) pleasure, arousal and dominance.
_FROM_BRIGHTNESS = np.array([0, 1, 0.69, -0.31, -0.76], np.float32)
_FROM_SATURATION = np.array([1, 0, 0.22, 0.60, 0.32], np.float32)
_WAVELET_LEVELS = 3


def elements(image: Array) -> Array:
    """The 48 elements-of-art features of `image` [256, 256, 3].

    In order: mean saturation and brightness (2); pleasure, arousal and dominance (3); hue (4);
    colourfulness (1); colour names (11); Tamura (3); wavelets (12) and co-occurrence (12), each
    for hue, saturation and brightness.

    >>> red = jnp.zeros((256, 256, 3)).at[..., 0].set(1)
    >>> [round(float(value), 4) for value in jax.jit(elements)(red)[:5]]
    [1.0, 0.2126, 0.3667, 0.5341, 0.1584]
    """
    saturation, brightness = colour.saturation(image), colour.luma(image)
    planes = jnp.stack([colour.hue(image), saturation, brightness])
    return jnp.concatenate(
        [
            _FROM_BRIGHTNESS * brightness.mean() + _FROM_SATURATION * saturation.mean(),
            _hue_statistics(image, saturation),
            colourfulness(image)[None],
            colour.colour_name_shares(image),
            tamura(brightness),
            jax.vmap(_wavelet_detail)(planes).ravel(),
            jax.vmap(glcm)(planes).ravel(),
        ]
    )


def _hue_statistics(image: Array, saturation: Array) -> Array:
    """Circular mean (radians) and spread of the hue, plain and then weighted by saturation."""
    x, y = (
        jnp.stack([part.mean(), ratio((part * saturation).mean(), saturation.mean(), NOISE)])
        for part in colour.hue_vector(image)
    )
    return jnp.stack([jnp.arctan2(y, x), 1 - jnp.sqrt(x * x + y * y)], axis=1).ravel()


def _wavelet_detail(plane: Array) -> Array:
    """Mean absolute Haar detail at each level, finest first, and the sum of those."""
    means = []
    for _ in range(_WAVELET_LEVELS):
        a, b, c, d = (lax.slice(plane, corner, plane.shape, (2, 2)) for corner in np.ndindex(2, 2))
        detail = jnp.abs(a - b + c - d) + jnp.abs(a + b - c - d) + jnp.abs(a - b - c + d)
        means.append(detail.mean() / 6)
        plane = (a + b + c + d) / 2
    return jnp.stack([*means, sum(means)])
