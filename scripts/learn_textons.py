"""Learn the texton shapes in jaxemo/vision/descriptors/textons.npz from generated images.

    python scripts/learn_textons.py

Dead-leaves images (discs of all sizes that hide one another) have the edges, corners and lines of
photographs, and belong to nobody. Other shapes need a new version of every texton view.
"""

from pathlib import Path

import numpy as np
from scipy import ndimage, signal

from jaxemo.vision.descriptors import textons

SIDE = 128
IMAGES = 24
DIMENSIONS = 16
SHAPES = 32


def dead_leaves(random: np.random.Generator) -> np.ndarray:
    """Drawn at twice the size and reduced, so that edges are antialiased."""
    y, x = np.ogrid[: 2 * SIDE, : 2 * SIDE]
    canvas = np.full((2 * SIDE, 2 * SIDE), 0.5)
    for _ in range(3000):
        radius = 3 / np.sqrt(random.uniform(1e-3, 1))  # A density of 1/r³ has no typical scale.
        row, column = random.uniform(0, 2 * SIDE, 2)
        canvas[(y - row) ** 2 + (x - column) ** 2 < radius**2] = random.uniform()
    return ndimage.gaussian_filter(canvas, random.uniform(0.7, 2))[::2, ::2]


def unit_responses(random: np.random.Generator) -> np.ndarray:
    images = np.stack([dead_leaves(random) for _ in range(IMAGES)])
    flipped = textons.filter_bank()[:, ::-1, ::-1]
    responses = signal.fftconvolve(images[:, None], flipped[None], "full", axes=(2, 3))
    margin = 2 * textons.RADIUS
    responses = np.moveaxis(responses[..., margin:-margin:2, margin:-margin:2], 1, -1)
    responses = responses.reshape(-1, len(flipped))
    lengths = np.linalg.norm(responses, axis=1)
    visible = lengths > textons.STRENGTHS[0]
    return responses[visible] / lengths[visible, None]


def cluster_lines(points: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Spherical k-means in which a point and its negative are the same."""
    shapes = random.choice(points, SHAPES, replace=False)
    for _ in range(100):
        matches = points @ shapes.T
        nearest = np.abs(matches).argmax(1)
        shapes = (matches * (nearest[:, None] == np.arange(SHAPES))).T @ points
        shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    return shapes


def main() -> None:
    random = np.random.default_rng(0)
    points = unit_responses(random)
    _, spread, axes = np.linalg.svd(points, full_matrices=False)
    basis = axes[:DIMENSIONS]
    shapes = cluster_lines(points @ basis.T, random)
    np.savez(Path(textons.__file__).with_suffix(".npz"), basis=basis, shapes=shapes)
    kept = (spread[:DIMENSIONS] ** 2).sum() / (spread**2).sum()
    print(f"{len(points)} responses; {DIMENSIONS} dimensions keep {kept:.1%} of their energy.")


if __name__ == "__main__":
    main()
