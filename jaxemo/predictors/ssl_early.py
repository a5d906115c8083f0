"""Shared sparse learning on the best views, joined into one."""

import numpy as np
from jax import Array

from jaxemo.predictors import ssl, ssl_single, view_choice
from jaxemo.predictors.contract import Estimate, Fitted, Training

Settings = ssl.Settings


def fit(key: Array, training: Training, settings: Settings) -> Fitted:
    choice, rows = view_choice.join_best(training, settings.dimensions)
    return ssl.fit(key, [rows], training.labels, settings, ssl_single.best_alone) | {
        "choice": choice
    }


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    estimate = ssl.predict(fitted, [view_choice.joined(fitted["choice"], views)])
    return estimate._replace(weights=view_choice.weights(fitted["choice"], views))
