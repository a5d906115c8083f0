"""WMMSSL with α, β and the scale of each view chosen on the training images.

J gives weight to the view that is easiest to rebuild, which is rarely the one that predicts the
votes. So each view is scaled until its typical residual earns it the weight that held-out votes
say it deserves. The weights still vary from image to image.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from jax import Array

from jaxemo.predictors import mixing, projection, validation, view_choice
from jaxemo.predictors.contract import Estimate, Fitted, Training
from jaxemo.predictors.settings import setting

ALPHAS = (0.003, 0.03, 0.2)
# The scales are set for the first; a larger β evens the weights out.
BETAS = (0.5, 1.0)
# A β at which all views keep the same weight, so that each gives a prediction of its own.
EVEN_BETA = 1e3
HELD_OUT = 700


@dataclass(frozen=True)
class Settings:
    alpha: float | None = setting(None)
    beta: float | None = setting(None, above=True)
    smoothing: float | None = setting(None, 0, 1)  # The share of the training mean.
    dimensions: int = setting(50, 1)


def fit(key: Array, training: Training, settings: Settings) -> Fitted:
    projections, views = view_choice.scale(training, settings.dimensions)
    labels, mean = training.labels, training.labels.mean(axis=0)
    folds = validation.folds(key, len(labels), HELD_OUT)
    truth = np.concatenate([labels[held] for _, held in folds])
    scales, candidates = np.ones(1, np.float32), [(settings.alpha or 0.0, settings.beta or 1.0)]
    if len(views) > 1:
        scales = _view_scales(views, labels, folds, truth)
        alphas, betas = (
            validation.grid(settings.alpha, ALPHAS),
            validation.grid(settings.beta, BETAS),
        )
        candidates = list(itertools.product(alphas, betas))
    views = [scale * view for scale, view in zip(scales, views, strict=True)]

    def predict_fold(kept: np.ndarray, held: np.ndarray) -> np.ndarray:
        dictionary = mixing.prepare([view[kept] for view in views], labels[kept])
        queries = [view[held] for view in views]
        return np.stack([mixing.solve(dictionary, queries, *c).distribution for c in candidates])

    predictions = np.concatenate([predict_fold(*fold) for fold in folds], axis=1)
    best, smoothing = validation.best_candidate(truth, predictions, mean, settings.smoothing)
    alpha, beta = candidates[best]
    return {
        "projections": projections,
        "scales": scales,
        "dictionary": mixing.prepare(views, labels),
        "mean": mean,
        "chosen": {"alpha": alpha, "beta": beta, "smoothing": smoothing},
    }


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    projected, chosen = projection.apply_all(fitted["projections"], views), fitted["chosen"]
    queries = [scale * view for scale, view in zip(fitted["scales"], projected, strict=True)]
    solution = mixing.solve(fitted["dictionary"], queries, chosen["alpha"], chosen["beta"])
    return mixing.blend(solution, np.float32(1 - chosen["smoothing"]), fitted["mean"])


def _view_scales(
    views: list[np.ndarray],
    labels: np.ndarray,
    folds: list[tuple[np.ndarray, np.ndarray]],
    truth: np.ndarray,
) -> np.ndarray:
    predictions, residuals = [], []
    for kept, held in folds:
        dictionary = mixing.prepare([view[kept] for view in views], labels[kept])
        solution = mixing.solve(dictionary, [view[held] for view in views], ALPHAS[0], EVEN_BETA)
        predictions.append(
            np.einsum("tmk,tkl->mtl", solution.values, labels[kept][solution.indices])
        )
        residuals.append(solution.residuals)
    deserved = validation.mixture_weights(truth, np.hstack(predictions), labels.mean(axis=0))
    # The weight step gives w_m = (c − r_m) / 2β, for one c. A view that deserves nothing is put
    # well past c, so that its easy images do not win it weight.
    wanted = 2 * BETAS[0] * (deserved.max() + 0.1 - deserved) * np.where(deserved < 0.02, 3, 1)
    typical = np.maximum(np.median(np.concatenate(residuals), axis=0), 1e-3)
    return np.sqrt(wanted / typical).astype(np.float32)
