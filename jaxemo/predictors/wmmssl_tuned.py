"""WMMSSL with α, β and each view's standing chosen on the training images.

J gives weight to the view that is easiest to rebuild, which is rarely the one that predicts the
votes. So each view's residual gets a handicap, such that a typical image earns the weights that
held-out votes say the views deserve. β then sets how far an image's own residuals move them.
Scaling a view up would set its typical weight too, but would scale its residual's noise as well.
"""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from jax import Array

from jaxemo import wmmssl
from jaxemo.predictors import mixing, projection, validation, view_choice
from jaxemo.predictors.contract import Estimate, Fitted, Training
from jaxemo.predictors.settings import setting

ALPHAS, BETAS = (0.01, 0.06, 0.3), (1.0, 10.0)
# Only the most deserving views take part; further ones have cost time and gained nothing.
MOST_VIEWS = 3
# Each of them gets at least this weight, since a weak view can still help to pick the images.
LEAST_WEIGHT = 0.02
HELD_OUT = 800

Folds = list[tuple[np.ndarray, np.ndarray]]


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
    standing = _standing(views, labels, folds, truth)
    views = [views[m] for m in standing["views"]]
    alphas, betas = validation.grid(settings.alpha, ALPHAS), validation.grid(settings.beta, BETAS)
    # With one view, neither changes anything.
    candidates = list(itertools.product(alphas, betas))[: None if len(views) > 1 else 1]

    def predict_fold(kept: np.ndarray, held: np.ndarray) -> list[Array]:
        dictionary = _prepare([view[kept] for view in views], labels[kept])
        queries = [view[held] for view in views]
        return [_solve(dictionary, standing, queries, *each).distribution for each in candidates]

    predictions = np.hstack([predict_fold(*fold) for fold in folds])
    best, smoothing = validation.best_candidate(truth, predictions, mean, settings.smoothing)
    alpha, beta = candidates[best]
    return {
        "projections": [projections[m] for m in standing["views"]],
        "standing": standing,
        "dictionary": _prepare(views, labels),
        "mean": mean,
        "chosen": {"alpha": alpha, "beta": beta, "smoothing": smoothing},
    }


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    standing, chosen = fitted["standing"], fitted["chosen"]
    queries = projection.apply_all(fitted["projections"], [views[m] for m in standing["views"]])
    solution = _solve(fitted["dictionary"], standing, queries, chosen["alpha"], chosen["beta"])
    weights = np.zeros((len(views[0]), len(views)), np.float32)
    weights[:, standing["views"]] = solution.weights
    estimate = mixing.blend(solution, np.float32(1 - chosen["smoothing"]), fitted["mean"])
    return estimate._replace(weights=weights)


def _standing(
    views: list[np.ndarray], labels: np.ndarray, folds: Folds, truth: np.ndarray
) -> Fitted:
    """The views that take part, the weights that they deserve, and their typical residuals."""
    if len(views) == 1:
        return {"views": np.array([0]), "weights": np.ones(1), "residuals": np.zeros(1)}
    predictions, residuals = [], []
    for view in views:
        alone = [
            mixing.solve(mixing.prepare([view[kept]], labels[kept]), [view[held]], 0, 1)
            for kept, held in folds
        ]
        predictions.append(np.vstack([solution.distribution for solution in alone]))
        residuals.append(np.mean(np.vstack([solution.residuals for solution in alone])))
    deserved = validation.mixture_weights(truth, np.stack(predictions), labels.mean(axis=0))
    used = np.argsort(-deserved)[:MOST_VIEWS]
    weights = np.maximum(deserved[used], LEAST_WEIGHT)
    return {
        "views": used,
        "weights": weights / weights.sum(),
        "residuals": np.array(residuals)[used],
    }


def _prepare(views: list[np.ndarray], labels: np.ndarray) -> Fitted:
    # A column in which all training images are 0. A query's value there is its handicap's root.
    return mixing.prepare([np.pad(view, ((0, 0), (0, 1))) for view in views], labels)


def _solve(
    dictionary: Fitted, standing: Fitted, queries: list[np.ndarray], alpha: Any, beta: Any
) -> wmmssl.Solution:
    # The weight step gives w_m = (c − r_m) / 2β, for one c.
    betas = np.broadcast_to(beta, len(queries[0]))[:, None]
    handicaps = -2 * betas * standing["weights"] - standing["residuals"]
    roots = np.sqrt(handicaps - handicaps.min(axis=1, keepdims=True), dtype=np.float32)
    handicapped = list(map(np.column_stack, zip(queries, roots.T, strict=True)))
    return mixing.solve(dictionary, handicapped, alpha, beta)
