"""Local binary patterns (Ojala et al., 2002) and their Fourier form (Ahonen et al., 2009)."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.vision.descriptors.colour import luma
from jaxemo.vision.descriptors.filters import SIDE
from jaxemo.vision.descriptors.histograms import count_cells, interior, per_cell, pyramid
from jaxemo.vision.descriptors.pointwise import NOISE

_BINS = 59
# (down, right) to each neighbour, anticlockwise from the right-hand one.
_NEIGHBOURS = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))


def lbp(image: Array) -> Array:
    """Histograms of 59 patterns in the 21 cells of a pyramid, [1239]."""
    return pyramid(_counts(image)).ravel()


def lbp_local(image: Array) -> Array:
    """A histogram of patterns in each of 8×8 cells, [64, 59]."""
    return per_cell(_counts(image))


def lbp_hf(image: Array) -> Array:
    """38 rotation-invariant features of each histogram of `lbp`, [798]."""
    return _fourier(pyramid(_counts(image))).ravel()


def lbp_hf_local(image: Array) -> Array:
    """The same of each histogram of `lbp_local`, [64, 38]."""
    return _fourier(per_cell(_counts(image)))


def patterns(grey: Array) -> Array:
    """Each pixel's pattern, numbered as by scikit-image's "nri_uniform".

    0 has no neighbour as bright as the centre and 57 has all eight. Between them come the arcs of
    1 to 7 such neighbours, in 8 rotations each. 58 is everything else.
    """
    padded = jnp.pad(grey, 1)

    def step(down: int, right: int) -> Array:
        return padded[1 + down :, 1 + right :][:SIDE, :SIDE] - grey

    code = jnp.zeros(grey.shape, jnp.int32)
    for bit, (down, right) in enumerate(_NEIGHBOURS):
        difference = step(down, right)
        if down and right:  # Bilinear, at distance 1 along the diagonal.
            difference = 0.5 * difference + (0.5**0.5 - 0.5) * (step(down, 0) + step(0, right))
        code += jnp.where(difference >= -NOISE, 1 << bit, 0)
    return jnp.asarray(_pattern_of_code()).at[code].get(mode="promise_in_bounds")


def _pattern_of_code() -> np.ndarray:
    table = np.full(256, _BINS - 1, np.int32)
    table[0], table[255] = 0, _BINS - 2
    for length in range(1, 8):
        for rotation in range(8):
            code = sum(1 << (bit - rotation) % 8 for bit in range(length))
            table[code] = 1 + 8 * (length - 1) + rotation
    return table


def _counts(image: Array) -> Array:
    return count_cells(patterns(luma(image)), _BINS, interior(1))


def _fourier(histograms: Array) -> Array:
    """Turning the image shifts each arc's 8 bins, which leaves their Fourier moduli alone."""
    moduli = jnp.abs(jnp.fft.rfft(histograms[:, 1:-2].reshape(-1, 7, 8))).reshape(-1, 35)
    return jnp.concatenate([moduli, histograms[:, :1], histograms[:, -2:]], axis=1)
