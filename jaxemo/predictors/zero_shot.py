"""Prediction from the emotions' names alone. `fitting.zero_shot_model` makes what it needs."""

import numpy as np

from jaxemo.predictors.contract import Estimate, Fitted


def logits(fitted: Fitted, embeddings: np.ndarray) -> np.ndarray:
    """[T, L] for rows of the `siglip2` view. A missing row gets the offsets alone."""
    embeddings = np.nan_to_num(embeddings).astype(np.float64)
    unit = embeddings / np.maximum(np.linalg.norm(embeddings, axis=1, keepdims=True), 1e-30)
    return (unit @ fitted["vectors"].T + fitted["offsets"]).astype(np.float32)


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    scores = logits(fitted, views[0])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return Estimate(odds / odds.sum(axis=1, keepdims=True), weights=np.ones((len(scores), 1)))
