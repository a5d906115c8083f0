"""Cross-validating the head's prior: how far to trust the views and the zero-shot scores."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.predictors import softmax_regression, validation
from jaxemo.predictors.guided import head, prior
from jaxemo.predictors.softmax_regression import Examples

VARIANCES = (0.02, 0.3, 1.5, 4.0, 9.0, 22.0, 100.0)
# Candidates are averaged by their held-out likelihood, an image counting as this many votes.
# With few images that is steadier than taking the best.
VOTES_PER_IMAGE = 3.0
# The log-odds of zero-shot alone before any votes. They offset the winner's luck in the folds.
ZERO_SHOT_ODDS = 2.0


class Landmarks(NamedTuple):
    """The B training images that the head's kernel is built on."""

    among: head.Kernels
    labels: Array  # [B, L]
    weights: Array  # [B]
    scores: Array  # [B, L], zero-shot logits.


class Choice(NamedTuple):
    variance: float
    start: np.ndarray  # [2], like a row of `prior.STARTS`.
    held_out: np.ndarray  # [B, L], each landmark's prediction from the other folds.


def choose(
    key: Array, landmarks: Landmarks, variances: tuple[float, ...], starts: np.ndarray
) -> Choice:
    from scipy.special import softmax  # Slow to import, and `predict` does without it.

    candidates = np.array([(each, *start) for each in variances for start in starts], np.float32)
    # Everything that sees labels is fitted again in each fold, or the folds would flatter it.
    logits = np.zeros((len(candidates), *landmarks.labels.shape), np.float32)
    for held in validation.fold_masks(key, len(landmarks.labels)):
        weights = np.asarray(landmarks.weights) * ~held
        learned = head.geometry(landmarks.among, landmarks.labels, weights)
        fold = _logits(landmarks._replace(weights=weights), learned, candidates)
        logits[:, held] = np.asarray(fold)[:, held]
    predictions = softmax(logits, axis=2)
    likelihoods = np.einsum("bl,cbl->c", landmarks.labels, np.log(predictions + 1e-30), dtype=float)
    belief = softmax(VOTES_PER_IMAGE * likelihoods)
    return Choice(
        variance=float(np.exp(belief @ np.log(candidates[:, 0]))),
        start=(belief @ candidates[:, 1:]).astype(np.float32),
        held_out=np.tensordot(belief, predictions, 1),
    )


def trust(landmarks: Landmarks, held_out: np.ndarray) -> float:
    """From 0 to 1, the belief that learning from the votes beats the zero-shot scores alone."""
    from scipy.special import expit, log_softmax

    gains = np.log(held_out + 1e-30) - log_softmax(landmarks.scores, axis=1)
    return float(expit(VOTES_PER_IMAGE * np.sum(landmarks.labels * gains) - ZERO_SHOT_ODDS))


@jax.jit
def _logits(landmarks: Landmarks, learned: head.Geometry, candidates: Array) -> Array:
    among, labels, weights, scores = landmarks
    features = head.features(learned, among)

    def one(candidate: Array) -> Array:
        variance, start = candidate[0], candidate[1:]
        offsets = start[0] * scores + prior.level(start, scores, labels, weights > 0)[None]
        examples = Examples(features, labels, weights, offsets)
        variances = variance * learned.direction_variances[None]
        coefficients = softmax_regression.fit(examples, variances, learned.directions)
        return softmax_regression.logits(examples, coefficients)

    return jax.vmap(one)(jnp.asarray(candidates))
