"""Support vector regression for each emotion (scikit-learn's), renormalised."""

import itertools
from dataclasses import dataclass

import numpy as np
from jax import Array

from jaxemo.predictors import neighbours, validation, view_choice
from jaxemo.predictors.contract import Estimate, Fitted, Training
from jaxemo.predictors.settings import setting

COSTS, GAMMAS, EPSILONS = (0.1, 0.3, 1.0), (0.3, 1.0), (0.03, 0.08)
# The solver is quadratic in the rows, so larger training sets are sampled.
MOST_ROWS = 4096
HELD_OUT = 450


@dataclass(frozen=True)
class Settings:
    cost: float | None = setting(None, above=True)
    gamma: float | None = setting(None, above=True)  # The kernel is exp(−γ‖a − b‖²).
    epsilon: float | None = setting(None)
    smoothing: float | None = setting(None, 0, 1)  # The share of the training mean.


def fit(key: Array, training: Training, settings: Settings) -> Fitted:
    choice, rows = view_choice.join_best(training, dimensions=None)
    sample = validation.shuffled(key, len(rows))[:MOST_ROWS]
    rows, labels, mean = rows[sample], training.labels[sample], training.labels.mean(axis=0)
    distances = np.asarray(neighbours.squared_distances(rows, rows), np.float64)
    folds = validation.folds(key, len(rows), HELD_OUT)
    candidates = list(
        itertools.product(
            validation.grid(settings.gamma, GAMMAS),
            validation.grid(settings.cost, COSTS),
            validation.grid(settings.epsilon, EPSILONS),
        )
    )

    def predict_fold(kept: np.ndarray, held: np.ndarray, gamma: float, *costs: float) -> np.ndarray:
        kernel = np.exp(-gamma * distances[:, kept])
        return _distribution(kernel[held], *_machines(kernel[kept], labels[kept], *costs))

    predictions = [np.vstack([predict_fold(*fold, *c) for fold in folds]) for c in candidates]
    truth = np.vstack([labels[held] for _, held in folds])
    best, smoothing = validation.best_candidate(
        truth, np.stack(predictions), mean, settings.smoothing
    )
    gamma, cost, epsilon = candidates[best]
    duals, intercepts = _machines(np.exp(-gamma * distances), labels, cost, epsilon)
    return {
        "choice": choice,
        "rows": rows,
        "duals": duals,
        "intercepts": intercepts,
        "mean": mean,
        "chosen": {"cost": cost, "gamma": gamma, "epsilon": epsilon, "smoothing": smoothing},
    }


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    queries, chosen = view_choice.joined(fitted["choice"], views), fitted["chosen"]
    kernel = np.exp(
        -chosen["gamma"] * np.asarray(neighbours.squared_distances(queries, fitted["rows"]))
    )
    regressed = _distribution(kernel, fitted["duals"], fitted["intercepts"])
    smoothed = regressed + chosen["smoothing"] * (fitted["mean"] - regressed)
    return Estimate(smoothed, view_choice.weights(fitted["choice"], views))


def _machines(
    kernel: np.ndarray, labels: np.ndarray, cost: float, epsilon: float
) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.svm import SVR

    duals, intercepts = np.zeros(labels.shape), np.zeros(labels.shape[1])
    for emotion, shares in enumerate(labels.T):
        machine = SVR(kernel="precomputed", C=cost, epsilon=epsilon).fit(kernel, shares)
        duals[machine.support_, emotion] = machine.dual_coef_[0]
        intercepts[emotion] = machine.intercept_[0]
    return duals, intercepts


def _distribution(kernel: np.ndarray, duals: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
    positive = np.maximum(kernel @ duals + intercepts, 1e-6)
    return positive / positive.sum(axis=1, keepdims=True)
