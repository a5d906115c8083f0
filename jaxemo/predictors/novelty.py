"""How far an image lies from a model's training set."""

import numpy as np

from jaxemo.predictors import neighbours, projection
from jaxemo.predictors.contract import Fitted

NEIGHBOURS = 5
MEASURED_ROWS = 512
# An image is far if it is further out than this share of the training images.
FAR_QUANTILE = 0.9


def fit(views: list[np.ndarray]) -> Fitted:
    """Learn how far the training images lie from each other."""
    # No PCA: what is new about an image is mostly outside the leading components.
    scalings, scaled = projection.fit_all(views, dimensions=None)
    rows = np.hstack(scaled)
    measured = rows[projection.evenly_spaced(len(rows), MEASURED_ROWS)]
    found = neighbours.nearest(rows, measured, NEIGHBOURS + 1)[0]
    distances = np.sqrt(found[:, 1:].mean(axis=1)) if len(rows) > 1 else np.ones(1)
    typical = max(np.median(distances), 1e-2)
    far = max(np.quantile(distances, FAR_QUANTILE) / typical, 1)
    return {"scalings": scalings, "typical": np.float32(typical), "far": np.float32(far)}


def measure(fitted: Fitted, training: list[np.ndarray], views: list[np.ndarray]) -> np.ndarray:
    """[T], the distance to the nearest training images over the training images' own median."""
    rows, queries = (
        np.hstack(projection.apply_all(fitted["scalings"], each)) for each in (training, views)
    )
    return (
        np.sqrt(neighbours.nearest(rows, queries, NEIGHBOURS)[0].mean(axis=1)) / fitted["typical"]
    )
