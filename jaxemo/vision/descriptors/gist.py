"""GIST (Oliva and Torralba, 2001): Gabor energy on a coarse grid, by the LMgist recipe.

The one departure is for speed. A Gabor response's modulus is smooth, so it is computed at every
second or fourth pixel and interpolated. Those samples are exact: folding a spectrum onto itself
subsamples its inverse transform.
"""

from functools import cache

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.vision.descriptors.colour import channels
from jaxemo.vision.descriptors.filters import CELLS, SIDE, pooling_matrix, separable
from jaxemo.vision.descriptors.pointwise import NOISE, ratio

_ORIENTATIONS = 8
_PREFILTER_MARGIN = 5
_MARGIN = 32
_PADDED = SIDE + 2 * _MARGIN
# Scales, and the side of the spectrum's low-frequency square outside which their gain is < 1e-5.
_BANDS = (((0, 1), _PADDED), ((2, 3), _PADDED // 2))


def gist(image: Array) -> Array:
    """GIST of a square `image` [256, 256, 3], [512].

    Entry 16 (8 scale + orientation) + 4 column + row is one filter's energy in one of 4×4 cells.
    """
    return _energies(image).reshape(-1, 4, 2, 4, 2).mean((2, 4)).mT.ravel()


def gist_local(image: Array) -> Array:
    """The 32 filters' energies in each of 8×8 cells, [64, 32]."""
    return _energies(image).reshape(-1, CELLS**2).T


def _energies(image: Array) -> Array:
    """Mean modulus per filter and cell, [32, 8, 8]."""
    spectrum = jnp.fft.fft2(jnp.pad(_prefilter(image), _MARGIN, "symmetric"))
    energies = []
    for scales, band in _BANDS:
        radial, angular = _gabor_factors(scales, band)
        size = band // 2
        halves = (slice(None, size), slice(-size, None))
        folded = sum(
            (spectrum[y, x][None] * radial[:, y, x])[:, None] * angular[None, :, y, x]
            for y in halves
            for x in halves
        )
        response = jnp.fft.ifft2(jnp.reshape(folded, (-1, size, size)))
        modulus = jnp.sqrt(response.real**2 + response.imag**2)
        energies.append(separable(modulus, _pooling(size)) * (size / _PADDED) ** 2)
    return jnp.concatenate(energies)


def _prefilter(image: Array) -> Array:
    """Log intensity, with slow changes removed and local contrast evened out."""
    red, green, blue = channels(image)
    grey = red + green + blue
    stretched = 255 * ratio(grey - grey.min(), grey.max() - grey.min(), NOISE)
    padded = jnp.pad(jnp.log1p(stretched), _PREFILTER_MARGIN, "symmetric")
    detail = padded - _low_pass(padded)
    evened = detail / (0.2 + jnp.sqrt(jnp.abs(_low_pass(detail**2))))
    return evened[_PREFILTER_MARGIN:-_PREFILTER_MARGIN, _PREFILTER_MARGIN:-_PREFILTER_MARGIN]


def _low_pass(plane: Array) -> Array:
    """Multiply the spectrum by 2^(-(u² + v²) / 16), through the few waves that survive it."""
    size = len(plane)
    cycles = np.arange(-20, 21)[:, None]
    phase = 2 * np.pi * cycles * np.arange(size) / size
    hartley = (np.cos(phase) + np.sin(phase)) / np.sqrt(size)
    return separable(separable(plane, hartley * 2.0 ** (-(cycles**2) / 16)), hartley.T)


@cache
def _gabor_factors(scales: tuple[int, ...], band: int) -> tuple[np.ndarray, np.ndarray]:
    """Gains per scale and per orientation, [..., band, band]. A filter is one of each."""
    frequency = (np.fft.fftfreq(band) * band / _PADDED).astype(np.float32)
    down, across = frequency[:, None], frequency[None]
    radius, angle = np.hypot(down, across), np.arctan2(down, across)
    radial = [np.exp(-3.5 * (radius * 1.85**scale / 0.3 - 1) ** 2) for scale in scales]
    turned = (angle + step * np.pi / _ORIENTATIONS for step in range(_ORIENTATIONS))
    angular = [np.exp(-2 * np.pi * np.minimum(off, 2 * np.pi - off) ** 2) for off in turned]
    return np.stack(radial), np.stack(angular)


def _pooling(samples: int) -> np.ndarray:
    """Cell means of the linear interpolation between samples of the padded side, [8, samples]."""
    position = (np.arange(SIDE)[:, None] + _MARGIN) * samples / _PADDED
    return pooling_matrix() @ np.maximum(1 - np.abs(position - np.arange(samples)), 0)
