"""Principles of art, after Zhao et al. (2014). The six principles are theirs, the recipes ours."""

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.special import entr

from jaxemo.numerics import divide, shares
from jaxemo.vision.descriptors import colour, symmetry
from jaxemo.vision.descriptors.filters import SIDE, blur, cell_means, gradients, magnitude
from jaxemo.vision.descriptors.histograms import count, count_cells
from jaxemo.vision.descriptors.pointwise import NOISE, direction, quantise
from jaxemo.vision.descriptors.saliency import saliency, scan_path

_BINS = 8
_FINE_BINS = 48
_WARMEST_HUE = np.pi / 6


def principles(image: Array) -> Array:
    """The 165 principles-of-art features of `image` [256, 256, 3].

    In order: symmetry (60), emphasis (18), harmony (2), variety (60), gradation (9), movement (16).
    """
    grey, salience = colour.luma(image), saliency(image)
    down, across = gradients(grey)
    edges = count_cells(
        quantise(direction(down, across), _FINE_BINS), _FINE_BINS, magnitude(down, across)
    )
    return jnp.concatenate(
        [
            symmetry.mirror_and_rotation(grey),
            symmetry.radial(grey),
            _contrasts(image),
            _central_shares(salience),
            _harmony(image, edges),
            _variety(image, edges),
            _gradation(down, across),
            _movement(salience),
        ]
    )


def _contrasts(image: Array) -> Array:
    """Mean, deviation and maximum of five contrasts between neighbouring cells' mean colours."""
    cells = jnp.moveaxis(cell_means(jnp.moveaxis(image, -1, 0)), 0, -1)
    sides = [(cells[:-1], cells[:, :-1]), (cells[1:], cells[:, 1:])]
    pairs = jnp.stack([jnp.concatenate([part.reshape(-1, 3) for part in side]) for side in sides])
    saturation, hue = colour.saturation(pairs), 2 * np.pi * colour.hue(pairs)
    values = jnp.stack(
        [colour.luma(pairs), saturation, hue, saturation * jnp.cos(hue - _WARMEST_HUE)]
    )
    light, vivid, turn, warm = jnp.abs(values[:, 0] - values[:, 1])
    complementary = saturation[0] * saturation[1] * jnp.maximum(0, -jnp.cos(turn))
    contrasts = jnp.stack([light, vivid, jnp.minimum(turn, 2 * np.pi - turn), warm, complementary])
    return jnp.stack([contrasts.mean(1), contrasts.std(1), contrasts.max(1)], axis=1).ravel()


def _central_shares(salience: Array) -> Array:
    """The share of saliency in the central squares of 1/4, 1/2 and 3/4 of the side."""
    cells = cell_means(salience)
    inside = [cells[margin:-margin, margin:-margin].sum() for margin in (3, 2, 1)]
    return divide(jnp.stack(inside), cells.sum())


def _harmony(image: Array, edges: Array) -> Array:
    """How concentrated the hues, and the gradient directions, are within a typical cell."""
    saturation = colour.saturation(image)
    vivid = jnp.where(saturation > NOISE, saturation, 0)
    hues = count_cells(quantise(colour.hue(image), _BINS), _BINS, vivid)
    histograms = shares(jnp.stack([hues, edges.reshape(*hues.shape, -1).sum(-1)]))
    return 1 - entr(histograms).sum(-1).mean((1, 2)) / np.log(_BINS).item()


def _variety(image: Array, edges: Array) -> Array:
    names = colour.colour_name_shares(image)
    used = (names > 0.01).sum(keepdims=True, dtype=jnp.float32)
    return jnp.concatenate([names, used, shares(edges.sum((0, 1)))])


def _gradation(down: Array, across: Array) -> Array:
    """Total change, net change and their ratio near each pixel: for x, for y and summed."""
    means = []
    for change in (across, down):
        total, net = blur(jnp.abs(change), 3), jnp.abs(blur(change, 3))
        means.append(jnp.stack([total.mean(), net.mean(), (total / (net + 0.001)).mean()]))
    return jnp.concatenate([*means, means[0] + means[1]])


def _movement(salience: Array) -> Array:
    """Histograms of the directions and the lengths of the scan path's jumps."""
    down, across = jnp.diff(scan_path(salience), axis=0).astype(jnp.float32).T
    fractions = (direction(down, across), magnitude(down, across) / (SIDE * 2**0.5))
    histograms = [shares(count(quantise(fraction, _BINS), _BINS)) for fraction in fractions]
    return jnp.where(salience.max() > 0, jnp.concatenate(histograms), 0)
