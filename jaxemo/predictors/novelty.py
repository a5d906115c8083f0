"""How far an image lies from a model's training set."""

import numpy as np

from jaxemo.predictors import neighbours, projection, view_choice
from jaxemo.predictors.contract import Fitted

NEIGHBOURS = 5
MEASURED_ROWS = 512
# An image is far if it is further out than this share of the training images.
FAR_QUANTILE = 0.9


def fit(views: list[np.ndarray], labels: np.ndarray) -> Fitted:
    """Learn how far the training images lie from each other."""
    scalings = view_choice.projections(views, labels, dimensions=None)
    rows = _joined(scalings, views)
    measured = rows[projection.evenly_spaced(len(rows), MEASURED_ROWS)]
    found = neighbours.nearest(rows, measured, NEIGHBOURS + 1)[0]
    distances = np.sqrt(found[:, 1:].mean(axis=1)) if len(rows) > 1 else np.ones(1)
    typical = max(np.median(distances), 1e-2)
    far = max(np.quantile(distances, FAR_QUANTILE) / typical, 1)
    return {"scalings": scalings, "typical": np.float32(typical), "far": np.float32(far)}


def measure(fitted: Fitted, training: list[np.ndarray], views: list[np.ndarray]) -> np.ndarray:
    """[T], the distance to the nearest training images over the training images' own median."""
    rows, queries = (_joined(fitted["scalings"], each) for each in (training, views))
    squared = neighbours.nearest(rows, queries, NEIGHBOURS)[0]
    return np.sqrt(squared.mean(axis=1)) / fitted["typical"]


def _joined(scalings: list[projection.Projection], views: list[np.ndarray]) -> np.ndarray:
    # No PCA and no unit length: what is new about an image lies mostly outside the leading
    # components, and in how far out it is.
    pairs = zip(scalings, views, strict=True)
    return np.hstack([projection.scores(s, view) / view.shape[1] ** 0.5 for s, view in pairs])
