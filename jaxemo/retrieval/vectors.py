"""One unit vector per image, for search by example and, if it is SigLIP 2's, by words."""

from collections.abc import Mapping

import numpy as np

EMBEDDING = "siglip2"
WIDTH = 768


def from_views(views: Mapping[str, np.ndarray]) -> np.ndarray:
    """[T, at most WIDTH]: the embedding if it is among `views`, and else a sketch of them all.

    A row depends on its own image alone, so rows made at different times can be compared. A
    missing image (NaN) gives zeros.
    """
    if EMBEDDING in views:
        return unit(np.nan_to_num(views[EMBEDDING]))
    # The root keeps a descriptor's few large entries from drowning the rest.
    parts = [np.nan_to_num(views[name]) for name in sorted(views)]
    joined = np.hstack([unit(np.sign(part) * np.sqrt(np.abs(part))) for part in parts])
    if (width := joined.shape[1]) <= WIDTH:
        return unit(joined)
    # A count sketch keeps inner products on average. NumPy never changes RandomState's stream.
    joined *= np.random.RandomState(0).choice(np.array([-1, 1], np.float32), (1, width))
    padded = np.pad(joined, ((0, 0), (0, -width % WIDTH)))
    return unit(padded.reshape(len(joined), -1, WIDTH).sum(axis=1))


def unit(rows: np.ndarray) -> np.ndarray:
    rows = np.asarray(rows, np.float32)
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)


def centring(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the images have in common [d], and each one's distance [N] from it (0 if no image)."""
    present = np.einsum("nd,nd->n", vectors, vectors) > 0
    # Counting one zero vector too keeps a lone image, or identical ones, off the centre.
    centre = (vectors.sum(axis=0, dtype=np.float64) / (present.sum() + 1)).astype(np.float32)
    squared = 1 - 2 * (vectors @ centre) + centre @ centre
    return centre, present * np.sqrt(np.maximum(squared, 1e-8))
