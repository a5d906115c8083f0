"""Stand-ins for the SUN toolkit's geometric features.

The originals weight pixels by Hoiem's trained classifier of surfaces. Here a fixed formula of
height, colour and texture takes its place. It knows nothing of depth, and is often wrong indoors.
"""

import jax.numpy as jnp
from jax import Array

from jaxemo.numerics import shares, sqrt
from jaxemo.vision.descriptors.colour import channels, lab, luma
from jaxemo.vision.descriptors.filters import CELLS, SIDE, blur, cell_means, gradients
from jaxemo.vision.descriptors.histograms import count, count_cells, interior, per_cell
from jaxemo.vision.descriptors.pointwise import quantise
from jaxemo.vision.descriptors.textons import TEXTONS, texton_labels

SURFACES = ("ground", "porous", "sky", "vertical")
_BORDER = 4
_CHROMA_BINS = 14
_LIGHTNESS_EDGES = (55, 70, 90)
_COLOURS = (len(_LIGHTNESS_EDGES) + 1) * _CHROMA_BINS**2


def geo_map(image: Array) -> Array:
    """Each surface's mean probability in 8×8 cells, [256]; entry 64 surface + 8 row + column."""
    return cell_means(_without_border(surface_maps(image))).ravel()


def geo_map_local(image: Array) -> Array:
    """The shares of the four surfaces in each of 8×8 cells, [64, 4]."""
    return cell_means(surface_maps(image)).reshape(-1, CELLS**2).T


def geo_colour(image: Array) -> Array:
    """Histograms of 784 Lab colours, weighted by each surface and then unweighted, [3920]."""
    return _by_surface(_colour_labels(image), _COLOURS, surface_maps(image))


def geo_colour_local(image: Array) -> Array:
    """Each cell's shares of surfaces and then of colours, half the weight each, [64, 788]."""
    return _beside_surfaces(_colour_labels(image), _COLOURS, image)


def geo_textons(image: Array) -> Array:
    """Histograms of 512 textons, weighted by each surface and then unweighted, [2560]."""
    return _by_surface(texton_labels(image), TEXTONS, _without_border(surface_maps(image)))


def geo_textons_local(image: Array) -> Array:
    """Each cell's shares of surfaces and then of textons, half the weight each, [64, 516]."""
    return _beside_surfaces(texton_labels(image), TEXTONS, image)


def surface_maps(image: Array) -> Array:
    """Each pixel's probability of each of `SURFACES`, [4, 256, 256]."""
    (red, green, blue), grey = channels(image), luma(image)
    down, across = gradients(grey)
    centred = grey - grey.mean()  # Less is lost when the variance subtracts two squares.
    moments = [centred, centred**2, down**2, across**2, down * across]
    mean, square, yy, xx, xy = blur(jnp.stack(moments), 4)
    texture = jnp.minimum(1, 10 * sqrt(square - mean**2))
    coherence = jnp.sqrt((xx - yy) ** 2 + 4 * xy**2) / (xx + yy + 1e-8)
    lowness = jnp.linspace(0, 1, SIDE, dtype=jnp.float32)[:, None]
    logits = [
        6 * (lowness - 0.6) - texture,
        3 * texture * (1 - coherence) + 2 * (green - blue) - 1,
        4 * (0.5 - lowness) + 2 * (blue - red) + 2 * (grey - 0.5) - 3 * texture,
        0.5 + 2 * texture * coherence,
    ]
    odds = [jnp.exp(logit) for logit in logits]
    total = sum(odds)
    return jnp.stack([each / total for each in odds])


def _colour_labels(image: Array) -> Array:
    """196 L + 14 a + b, where a and b have inner edges at -30, -25, ..., 30."""
    lightness, *chroma = lab(image)
    a, b = (quantise((part + 35) / 70, _CHROMA_BINS) for part in chroma)
    level = sum((lightness >= edge).astype(jnp.int32) for edge in _LIGHTNESS_EDGES)
    return (level * _CHROMA_BINS + a) * _CHROMA_BINS + b


def _without_border(maps: Array) -> Array:
    return maps * interior(_BORDER)[None]


def _by_surface(labels: Array, bins: int, maps: Array) -> Array:
    return shares(jnp.stack([count(labels, bins, weights) for weights in (*maps, None)])).ravel()


def _beside_surfaces(labels: Array, bins: int, image: Array) -> Array:
    return jnp.concatenate([geo_map_local(image), per_cell(count_cells(labels, bins))], axis=1) / 2
