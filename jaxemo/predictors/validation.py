"""Choosing settings on held-out training images."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo import metrics

FOLDS = 5
SMOOTHINGS = np.array([1e-3, 0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1.0])


def shuffled(key: Array, count: int) -> np.ndarray:
    """A permutation. NumPy's needs no compilation for each size."""
    return np.random.default_rng(np.asarray(jax.random.key_data(key))).permutation(count)


def folds(key: Array, count: int, held_limit: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """(kept, held-out) positions, of equal sizes so that one compilation serves all folds.

    Together they hold out at most `held_limit` images, which is enough to rank the settings.
    """
    order = shuffled(key, count)
    if count == 1:
        return [(order, order)]
    size = min(max(count // FOLDS, 1), held_limit)
    starts = range(0, min(count, held_limit, FOLDS * size) - size + 1, size)
    return [(np.delete(order, np.s_[s : s + size]), order[s : s + size]) for s in starts]


def best_candidate(
    truth: np.ndarray, candidates: np.ndarray, mean: np.ndarray, smoothing: float | None
) -> tuple[int, float]:
    """The best of the predictions [C, T, L], and the share of `mean` to mix into it."""
    amounts = SMOOTHINGS if smoothing is None else np.array([smoothing])
    mixed = candidates[:, None] + amounts[:, None, None] * (mean - candidates[:, None])
    rows = mixed.reshape(-1, truth.shape[1]).astype(np.float32)
    losses = np.asarray(metrics.kl(np.resize(truth, rows.shape), rows))
    candidate, amount = divmod(int(losses.reshape(-1, len(truth)).mean(1).argmin()), len(amounts))
    return candidate, float(amounts[amount])


def mixture_weights(truth: np.ndarray, predictions: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """[M], the mix of the predictions [M, T, L] that has the least KL, by EM.

    The mean takes part and is then left out, so that no view is rewarded for mere smoothing.
    """
    experts = np.concatenate([predictions, np.broadcast_to(mean, (1, *truth.shape))]) + 1e-9
    weights = np.full(len(experts), 1 / len(experts))
    for _ in range(200):
        weights *= np.tensordot(experts, truth / np.tensordot(weights, experts, 1), 2) / len(truth)
    return (weights[:-1] + 1e-6) / (weights[:-1] + 1e-6).sum()


def grid(given: float | None, default: tuple[float, ...]) -> tuple[float, ...]:
    """The values to try for a setting."""
    return default if given is None else (given,)


def fold_masks(key: Array, count: int) -> np.ndarray:
    """[FOLDS, N], True where a fold holds an image out. Each image is held out once."""
    return shuffled(key, count) % FOLDS == np.arange(FOLDS)[:, None]


@jax.jit
def mean_logits(labels: Array) -> Array:
    """[L], the log of the mean distribution, as if one more image had even votes."""
    return jnp.log((jnp.sum(labels, axis=0) + 1 / labels.shape[1]) / (jnp.sum(labels) + 1))


def row_weights(votes: np.ndarray) -> np.ndarray:
    """[N] with mean 1. More votes make a row surer, until what the views miss is the main noise."""
    weights = votes / (votes + np.median(votes))
    return weights / weights.mean()
