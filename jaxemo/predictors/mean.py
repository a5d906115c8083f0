"""The training mean: what any method must beat."""

from dataclasses import dataclass

import numpy as np
from jax import Array

from jaxemo.predictors.contract import Estimate, Fitted, Training


@dataclass(frozen=True)
class Settings:
    pass


def fit(key: Array, training: Training, settings: Settings) -> Fitted:
    return {"mean": training.labels.mean(axis=0)}


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    return Estimate(np.tile(fitted["mean"], (len(views[0]), 1)))
