"""Scores from 0 to 1 for each part of a query. Arrays in, arrays out.

The parts multiply, so an entry must meet them all: for "dog" and sadness, the product is the
chance that the image shows a dog times the share of viewers whom it saddens.
"""

import numpy as np

# Logistic fits of "shows the same subject" on training photos; benchmarks/search_quality.py prints
# them. Both level off, so among clear dogs it is the emotion that decides.
TEXT_SLOPE, TEXT_MIDPOINT = 0.8, -6.0  # On SigLIP 2's logit.
EXAMPLE_SLOPE, EXAMPLE_MIDPOINT = 12.0, 0.39  # On the centred cosine.


def emotion_match(distribution: np.ndarray, target: np.ndarray) -> np.ndarray:
    """(Σ √(p q))² of distributions [N, L] and a target [L]. For one emotion, that is its share.

    >>> emotion_match(np.array([[0.2, 0.8], [0.5, 0.5]]), np.array([0.0, 1.0])).round(2)
    array([0.8, 0.5])
    """
    named = np.flatnonzero(target)
    overlap = sum(np.sqrt(distribution[:, i] * np.float64(target[i])) for i in named)
    return np.asarray(np.minimum(np.square(overlap), 1))


def text_match(logits: np.ndarray) -> np.ndarray:
    """The chance that each image shows a text, from SigLIP 2's logits."""
    return _logistic(logits, TEXT_SLOPE, TEXT_MIDPOINT)


def example_match(cosines: np.ndarray) -> np.ndarray:
    """The chance that each image has an example's subject, from `centred_cosines`."""
    return _logistic(cosines, EXAMPLE_SLOPE, EXAMPLE_MIDPOINT)


def centred_cosines(
    vectors: np.ndarray, centre: np.ndarray, distances: np.ndarray, example: np.ndarray
) -> np.ndarray:
    """Cosines [N] with an example once `centre` is taken from both, in one pass over `vectors`."""
    direction = (example - centre) / max(np.linalg.norm(example - centre), 1e-12)
    direction = direction.astype(vectors.dtype)
    return (vectors @ direction - centre @ direction) / np.maximum(distances, 1e-4)


def either(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The chance that at least one of two independent matches holds."""
    return first + second - first * second


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """The rows of the `count` highest positive scores, best first; ties keep the index's order.

    >>> best(np.array([0.2, 0.0, 0.9, 0.2, 0.2]), 3)
    array([2, 0, 3])
    """
    rows = np.flatnonzero(scores > 0)
    if count < len(rows):
        rows = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


def _logistic(values: np.ndarray, slope: float, midpoint: float) -> np.ndarray:
    # In float32, good matches would all round to 1 and lose their order.
    return 1 / (1 + np.exp(np.minimum(slope * (midpoint - values.astype(np.float64)), 700)))
