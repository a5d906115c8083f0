"""Shared sparse learning on the one view that predicts held-out votes best."""

import numpy as np
from jax import Array

from jaxemo.predictors import projection, ssl, validation, view_choice
from jaxemo.predictors.contract import Estimate, Fitted, Training

Settings = ssl.Settings


def fit(key: Array, training: Training, settings: Settings) -> Fitted:
    projections, views = view_choice.scale(training, settings.dimensions)
    return ssl.fit(key, views, training.labels, settings, best_alone) | {"projections": projections}


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    return ssl.predict(fitted, projection.apply_all(fitted["projections"], views))


def best_alone(truth: np.ndarray, predictions: np.ndarray, mean: np.ndarray) -> np.ndarray:
    return np.eye(len(predictions))[validation.best_candidate(truth, predictions, mean, None)[0]]
