"""Shared sparse learning on each view, the answers averaged with weights from held-out votes."""

from jax import Array

from jaxemo.predictors import ssl, ssl_single, validation, view_choice
from jaxemo.predictors.contract import Fitted, Training

Settings = ssl.Settings
predict = ssl_single.predict


def fit(key: Array, training: Training, settings: Settings) -> Fitted:
    projections, views = view_choice.scale(training, settings.dimensions)
    fitted = ssl.fit(key, views, training.labels, settings, validation.mixture_weights)
    return fitted | {"projections": projections}
