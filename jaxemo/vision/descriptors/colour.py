"""Colour spaces and colour names. Images are RGB [..., 3] in [0, 1]."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.numerics import shares
from jaxemo.vision.descriptors.histograms import count
from jaxemo.vision.descriptors.pointwise import NOISE, direction, first_largest, power, ratio

# The CIE Lab (D65) of each name's CSS colour; brown is CSS's saddlebrown.
COLOUR_NAMES = {
    "black": (0.0, 0.0, 0.0),
    "blue": (32.296, 79.186, -107.857),
    "brown": (37.469, 26.443, 40.983),
    "green": (46.228, -51.699, 49.897),
    "grey": (53.585, 0.0, 0.0),
    "orange": (74.935, 23.929, 78.949),
    "pink": (83.586, 24.141, 3.330),
    "purple": (29.784, 58.927, -36.485),
    "red": (53.241, 80.092, 67.203),
    "white": (100.0, 0.0, 0.0),
    "yellow": (97.140, -21.555, 94.478),
}

_PRIMARIES = np.array(
    [
        [0.412453, 0.357580, 0.180423],
        [0.212671, 0.715160, 0.072169],
        [0.019334, 0.119193, 0.950227],
    ]
)
# Linear sRGB to XYZ as shares of white's, so that greys have a = b = 0.
_TO_XYZ = (_PRIMARIES / _PRIMARIES.sum(1, keepdims=True)).tolist()

Planes = tuple[Array, Array, Array]


def channels(image: Array) -> Planes:
    return image[..., 0], image[..., 1], image[..., 2]


def luma(image: Array) -> Array:
    """Brightness Y, with the Rec. 709 weights."""
    red, green, blue = channels(image)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def saturation(image: Array) -> Array:
    """The largest channel less the smallest."""
    red, green, blue = channels(image)
    return jnp.maximum(jnp.maximum(red, green), blue) - jnp.minimum(jnp.minimum(red, green), blue)


def hue_vector(image: Array) -> tuple[Array, Array]:
    """The cosine and sine of the hue. Greys have hue 0."""
    red, green, blue = channels(image)
    x, y = 2 * red - green - blue, 3**0.5 * (green - blue)
    length = jnp.sqrt(x * x + y * y)
    return jnp.where(length > NOISE, ratio(x, length), 1), ratio(y, length, NOISE)


def hue(image: Array) -> Array:
    """Hue in turns: red is 0, green 1/3 and blue 2/3."""
    cosine, sine = hue_vector(image)
    return direction(sine, cosine)


def lab(image: Array) -> Planes:
    """CIE L, a and b under D65."""
    linear = jnp.where(image > 0.04045, power((image + 0.055) / 1.055, 2.4), image / 12.92)
    red, green, blue = channels(linear)
    x, y, z = (_compress(r * red + g * green + b * blue) for r, g, b in _TO_XYZ)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def _compress(value: Array) -> Array:
    knee = 0.008856
    return jnp.where(value > knee, power(jnp.maximum(value, knee), 1 / 3), 7.787 * value + 16 / 116)


def colour_name_shares(image: Array) -> Array:
    """The share of pixels nearest, in Lab, to each of `COLOUR_NAMES`, [11]."""
    lightness, a, b = lab(image)
    nearness = [
        -((lightness - at[0]) ** 2 + (a - at[1]) ** 2 + (b - at[2]) ** 2)
        for at in COLOUR_NAMES.values()
    ]
    return shares(count(first_largest(nearness), len(COLOUR_NAMES)))
