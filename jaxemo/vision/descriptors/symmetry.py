"""Mirror, rotational and radial symmetry of a grey plane [256, 256]."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.numerics import divide, shares
from jaxemo.vision.descriptors.filters import SIDE, gradients, magnitude, product
from jaxemo.vision.descriptors.histograms import count
from jaxemo.vision.descriptors.pointwise import NOISE, ratio

_RADII = np.arange(SIDE // 2, dtype=np.float32) + 0.5
_ANGLES = 768
_AXES = np.arange(12) * np.pi / 12
_TURNS = 2 * np.pi / np.arange(2, 14)
_REACHES = (-16, -8, -4, 4, 8, 16)
_GRID = 6


def mirror_and_rotation(grey: Array) -> Array:
    """Correlations of the inscribed disc with 12 of its reflections and 12 rotations, [24].

    The axes turn clockwise from the horizontal by 15°, so entry 6 is the left-right mirror. The
    rotations are by 1/2 to 1/13 of a turn. On a polar grid both just move the angle, so one
    resampling and one Fourier transform of each ring stand for 24 warps.
    """
    areas = _RADII / _RADII.sum()
    rings = _rings(grey)
    spectra = jnp.fft.rfft(rings - (rings.mean(1) * areas).sum()) / _ANGLES
    real, imaginary = spectra.real, spectra.imag
    order = np.arange(_ANGLES // 2 + 1)
    both_signs = np.where(order % (_ANGLES // 2), 2, 1).astype(np.float32)
    moments = jnp.stack([real * real, imaginary * imaginary, real * imaginary])
    even, odd, mixed = product(areas, moments) * both_signs[None]
    mirror, turn = 2 * np.outer(_AXES, order), np.outer(_TURNS, order)
    mirrored = product(np.cos(mirror), even - odd) - product(np.sin(mirror), 2 * mixed)
    covariances = jnp.concatenate([mirrored, product(np.cos(turn), even + odd)])
    return ratio(covariances, (even + odd).sum(), (10 * NOISE) ** 2)


def _rings(grey: Array) -> Array:
    """Bilinear samples on circles about the centre, [radius, angle]."""
    angles = np.arange(_ANGLES) * 2 * np.pi / _ANGLES
    y, x = (
        jnp.outer(jnp.asarray(_RADII), jnp.asarray(wave(angles), jnp.float32)) + (SIDE - 1) / 2
        for wave in (np.sin, np.cos)
    )
    top, left = (jnp.clip(position.astype(jnp.int32), 0, SIDE - 2) for position in (y, x))

    def row(corner: Array) -> Array:
        first, second = (
            grey.ravel()
            .at[corner + step]
            .get(mode="promise_in_bounds", wrap_negative_indices=False)
            for step in (0, 1)
        )
        return first + (x - left) * (second - first)

    upper, lower = row(top * SIDE + left), row((top + 1) * SIDE + left)
    return upper + (y - top) * (lower - upper)


def radial(grey: Array) -> Array:
    """Where edges point: shares [36] of gradient strength landing in 6×6 cells.

    Each pixel votes at 4, 8 and 16 pixels up and down its gradient. Votes off the image are lost.
    """
    down, across = gradients(grey)
    strength = magnitude(down, across)
    centres = jnp.arange(SIDE, dtype=jnp.float32) + 0.5
    reaches = np.array(_REACHES, np.float32)[:, None, None]

    def cell(start: Array, gradient: Array) -> Array:
        """Counted from 1, in a frame of cells for the lost votes."""
        landing = start[None] + reaches * divide(gradient, strength)[None]
        return (landing * (_GRID / SIDE) + 1).astype(jnp.int32)

    framed = _GRID + 2
    cells = cell(centres[:, None], down) * framed + cell(centres[None], across)
    votes = count(cells, framed**2, jnp.broadcast_to(strength, cells.shape))
    return shares(votes.reshape(framed, framed)[1:-1, 1:-1].ravel())
