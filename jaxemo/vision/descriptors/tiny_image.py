"""The tiny image (Torralba, Fergus and Freeman, 2008): the photo at 32×32 pixels."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.vision.descriptors.filters import CELLS, SIDE, product

_SIZE = 32


def tiny_image(image: Array) -> Array:
    """The antialiased bicubic reduction, [3072]; entry 1024 channel + 32 column + row."""
    return _reduce(image).T.ravel()


def tiny_image_local(image: Array) -> Array:
    """The tiny image's 4×4 RGB pixels in each of 8×8 cells, [64, 48]."""
    side = _SIZE // CELLS
    return _reduce(image).reshape(CELLS, side, CELLS, -1).swapaxes(1, 2).reshape(CELLS**2, -1)


def _reduce(image: Array) -> Array:
    distance = np.abs((np.arange(SIDE) + 0.5) * _SIZE / SIDE - (np.arange(_SIZE)[:, None] + 0.5))
    near, far = np.polyval([1.5, -2.5, 0, 1], distance), np.polyval([-0.5, 2.5, -4, 2], distance)
    cubic = np.select([distance < 1, distance < 2], [near, far])
    cubic /= cubic.sum(1, keepdims=True)
    rows = product(cubic, image.reshape(SIDE, -1)).reshape(_SIZE, SIDE, 3)
    return jnp.swapaxes(product(rows.mT, cubic.T), 1, 2)
