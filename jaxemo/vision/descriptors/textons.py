"""Textons: histograms of each pixel's nearest centre among responses to 32 oriented filters.

The 512 centres are 32 unit shapes × 2 signs × 8 strengths. The nearest one then has the signed
shape with the largest dot product, and the strength nearest to that product, so an exact search
takes 32 dot products instead of 512. The shapes span only 16 dimensions, so 16 filters do the work
of the 32. scripts/learn_textons.py learned the shapes from generated images.
"""

from functools import cache, reduce
from importlib.resources import files

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.vision.descriptors.colour import luma
from jaxemo.vision.descriptors.filters import SIDE, product
from jaxemo.vision.descriptors.histograms import count_cells, per_cell, pyramid
from jaxemo.vision.descriptors.pointwise import NOISE, first_largest

TEXTONS = 512
# From the noise of an 8-bit photo to a strong edge.
STRENGTHS = 0.004 * 1.9 ** np.arange(8)
RADIUS = 9
_PADDED = 288  # The first quick FFT size with room for the filters.


def textons(image: Array) -> Array:
    """Histograms of 512 textons in the 21 cells of a pyramid, [10752]."""
    return pyramid(count_cells(texton_labels(image), TEXTONS)).ravel()


def textons_local(image: Array) -> Array:
    """A histogram of textons in each of 8×8 cells, [64, 512]."""
    return per_cell(count_cells(texton_labels(image), TEXTONS))


def texton_labels(image: Array) -> Array:
    """Each pixel's nearest row of `centres()`, int32 [256, 256]."""
    grey = luma(image)
    spectrum = jnp.fft.fft2(jnp.pad(grey, (RADIUS, _PADDED - SIDE - RADIUS), "symmetric"))
    # One complex transform applies two real filters.
    paired = jnp.fft.ifft2(spectrum[None] * _paired_spectra())[:, :SIDE, :SIDE]
    responses = jnp.concatenate([paired.real, paired.imag]).reshape(-1, SIDE**2)
    matches = list(product(_learned()["shapes"], responses))
    shape = first_largest([*matches, *(-match for match in matches)], margin=NOISE)
    best = reduce(jnp.maximum, map(jnp.abs, matches))
    midpoints = ((STRENGTHS[1:] + STRENGTHS[:-1]) / 2).tolist()
    strength = sum((best > midpoint).astype(jnp.int32) for midpoint in midpoints)
    return (shape + strength * 2 * len(matches)).reshape(SIDE, SIDE)


def centres() -> np.ndarray:
    """The textons as responses to `filter_bank()`, [512, 32]."""
    shapes = _learned()["shapes"] @ _learned()["basis"]
    return np.kron(STRENGTHS[:, None], np.concatenate([shapes, -shapes]))


def filter_bank() -> np.ndarray:
    """Bar and edge filters at 2 scales and 8 orientations, [32, 19, 19], to correlate with.

    Across its direction a bar is a Gaussian's second derivative, and an edge the Hilbert transform
    of that. Along it, both are a Gaussian twice as wide. Each has mean 0 and L1 norm 1.
    """
    y, x = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1]
    # Both profiles are the integral of w² exp(-w²/2) exp(iwt) over w > 0, here tabulated.
    waves, offsets = np.linspace(0, 8, 65), np.linspace(-14, 14, 1401)
    profile = np.exp(1j * np.outer(offsets, waves)) @ (waves**2 * np.exp(-(waves**2) / 2))
    bank = []
    for sigma in (1.0, 1.4):
        support = np.maximum(np.abs(x), np.abs(y)) <= np.ceil(3 * 2 * sigma)
        for angle in np.arange(8) * np.pi / 8:
            along = (x * np.cos(angle) + y * np.sin(angle)) / (2 * sigma)
            across = (y * np.cos(angle) - x * np.sin(angle)) / sigma
            pair = np.interp(across, offsets, profile) * np.exp(-(along**2) / 2)
            pair = (pair - pair[support].mean()) * support
            bank += [part / np.abs(part).sum() for part in (pair.real, pair.imag)]
    return np.stack(bank)


@cache
def _learned() -> dict[str, np.ndarray]:
    """An orthonormal `basis` [16, 32] of responses, and unit `shapes` [32, 16] in that basis."""
    with (files(__package__) / "textons.npz").open("rb") as file:
        return dict(np.load(file))


@cache
def _paired_spectra() -> np.ndarray:
    real, imaginary = np.split(np.tensordot(_learned()["basis"], filter_bank(), 1), 2)
    size = (_PADDED, _PADDED)
    return np.fft.ifft2(real + 1j * imaginary, size, norm="forward").astype(np.complex64)
