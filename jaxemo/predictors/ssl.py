"""What the three forms of shared sparse learning have in common: tuning α and a mix of views."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from jax import Array

from jaxemo import devices, wmmssl
from jaxemo.predictors import mixing, validation
from jaxemo.predictors.contract import Estimate, Fitted
from jaxemo.predictors.settings import setting
from jaxemo.wmmssl.single_view import sparsify

ALPHAS = (1e-5, 1e-4, 1e-3)
HELD_OUT = 450
# The truth [T, L], each view's predictions [M, T, L] and the mean [L] give the views' weights [M].
Fusion = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Settings:
    alpha: float | None = setting(None)
    smoothing: float | None = setting(None, 0, 1)  # The share of the training mean.
    dimensions: int = setting(50, 1)


def fit(
    key: Array, views: list[np.ndarray], labels: np.ndarray, settings: Settings, fusion: Fusion
) -> Fitted:
    """A dictionary for each projected view that `fusion` gives weight."""
    alphas, mean = validation.grid(settings.alpha, ALPHAS), labels.mean(axis=0)
    folds = validation.folds(key, len(labels), HELD_OUT)
    truth = np.vstack([labels[held] for _, held in folds])

    def predict_fold(view: np.ndarray, kept: np.ndarray, held: np.ndarray) -> np.ndarray:
        solutions = _solve(mixing.prepare([view[kept]], labels[kept]), view[held], alphas)
        return np.stack([solution.distribution for solution in solutions])

    by_alpha = np.stack([np.hstack([predict_fold(v, *fold) for fold in folds]) for v in views], 1)
    weights = [fusion(truth, predictions, mean) for predictions in by_alpha]
    fused = np.einsum("am,amtl->atl", weights, by_alpha)
    best, smoothing = validation.best_candidate(truth, fused, mean, settings.smoothing)
    return {
        "dictionaries": [mixing.prepare([views[m]], labels) for m in np.flatnonzero(weights[best])],
        "weights": weights[best],
        "mean": mean,
        "chosen": {"alpha": alphas[best], "smoothing": smoothing},
    }


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    """The weighted mean of the projected views' answers."""
    weights, chosen = fitted["weights"], fitted["chosen"]
    used, carried = np.flatnonzero(weights), 1 - chosen["smoothing"]
    solved = [
        (carried * weights[m], _solve(dictionary, views[m], (chosen["alpha"],))[0])
        for m, dictionary in zip(used, fitted["dictionaries"], strict=True)
    ]
    examples = np.hstack([solution.indices for _, solution in solved])
    shares = np.hstack([weight * solution.values[:, 0] for weight, solution in solved])
    return Estimate(
        sum(w * solution.distribution for w, solution in solved) + (1 - carried) * fitted["mean"],
        np.tile(weights, (len(examples), 1)),
        *_merged(examples, shares),
        converged=np.all([solution.converged for _, solution in solved], axis=0),
    )


def _solve(stored: Fitted, queries: np.ndarray, alphas: tuple[Any, ...]) -> list[wmmssl.Solution]:
    return devices.map_rows(
        _solve_batch, (mixing.restore(stored), np.array(alphas, np.float32)), queries
    )


def _solve_batch(shared: tuple[wmmssl.Dictionary, Array], queries: Array) -> list[wmmssl.Solution]:
    dictionary, alphas = shared
    start = wmmssl.solve(dictionary, [queries])
    return [sparsify(dictionary, queries, start, alpha) for alpha in alphas]


def _merged(examples: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each training image once, with its shares from all views."""
    order = np.argsort(examples, axis=1, kind="stable")
    examples, shares = np.take_along_axis(examples, order, 1), np.take_along_axis(shares, order, 1)
    starts = np.flatnonzero(np.diff(examples, axis=1, prepend=-1))
    totals = np.zeros(shares.shape)
    totals.flat[starts] = np.add.reduceat(shares.ravel(), starts)
    return examples, totals
