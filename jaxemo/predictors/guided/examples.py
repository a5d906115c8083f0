"""WMMSSL with a guide: a mix of training images that look like the query and agree with the head.

Each view's leading components are joined with the guide, which is a training image's votes and a
query's predicted distribution. The view weights are held at the learned ones.
"""

import numpy as np
from jax import Array

from jaxemo import wmmssl
from jaxemo.predictors import mixing
from jaxemo.predictors.contract import Fitted

MOST_VIEWS, COMPONENTS = 3, 40
ALPHA = 0.2


def plan(view_weights: np.ndarray, mean: np.ndarray, guidance: float) -> Fitted:
    """Which views take part, their weights, and the scale of each emotion in the guide."""
    views = np.sort(np.argsort(-view_weights)[:MOST_VIEWS])
    return {
        "views": views,
        "weights": view_weights[views] / view_weights[views].sum(),
        # Errors relative to an emotion's frequency are what KL counts.
        "guide_scales": (guidance / np.sqrt(len(mean) * mean + 0.1)).astype(np.float32),
    }


def guided_views(
    planned: Fitted, embeddings: list[Fitted], rows: list[Array], guide: np.ndarray
) -> list[np.ndarray]:
    """The planned views of embedded `rows`, each joined with the `guide` [T, L]."""
    scaled = guide * planned["guide_scales"]
    return [
        np.hstack([_leading(np.asarray(rows[m]), embeddings[m]["axes"]), scaled])
        for m in planned["views"]
    ]


def solve(planned: Fitted, dictionary: Fitted, queries: list[np.ndarray]) -> wmmssl.Solution:
    return mixing.solve(dictionary, queries, ALPHA, 1.0, planned["weights"])


def _leading(rows: np.ndarray, axes: np.ndarray) -> np.ndarray:
    leading = rows @ axes[:, :COMPONENTS]
    # One width for all views, so that one compiled solver serves whichever are chosen.
    return np.pad(leading, ((0, 0), (0, COMPONENTS - leading.shape[1])))
