"""A linear softmax model on the best views."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy.special import softmax

from jaxemo.predictors import projection, softmax_regression, validation, view_choice
from jaxemo.predictors.contract import Estimate, Fitted, Training
from jaxemo.predictors.settings import setting
from jaxemo.predictors.softmax_regression import Examples

VARIANCES = (0.01, 0.1, 0.5, 1.0, 2.0, 3.0, 4.5, 7.0, 11.0, 20.0, 60.0, 400.0)
INTERCEPT_VARIANCE = 10.0
TUNING_ROWS = 8192


@dataclass(frozen=True)
class Settings:
    variance: float | None = setting(None, above=True)  # Of the coefficients' prior: 1 / ridge.


def fit(key: Array, training: Training, settings: Settings) -> Fitted:
    choice, rows = view_choice.join_best(training, dimensions=None)
    centre = rows.mean(axis=0)
    rows -= centre
    axes = projection.leading_axes(rows, rows.shape[1])
    prior = np.asarray(validation.mean_logits(training.labels))
    examples = Examples(
        jnp.asarray(np.pad(rows @ axes, ((0, 0), (0, 1)), constant_values=1)),
        jnp.asarray(training.labels),
        jnp.asarray(validation.row_weights(training.votes)),
        jnp.asarray(np.broadcast_to(prior, training.labels.shape)),
    )
    variance = settings.variance or _best_variance(key, examples)
    coefficients = np.asarray(_fit(examples, variance))
    slopes = axes @ coefficients[:-1]
    return {
        "choice": choice,
        "slopes": slopes,
        "intercept": prior + coefficients[-1] - centre @ slopes,
        "chosen": {"variance": variance},
    }


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    logits = view_choice.joined(fitted["choice"], views) @ fitted["slopes"] + fitted["intercept"]
    return Estimate(softmax(logits, axis=1), view_choice.weights(fitted["choice"], views))


@jax.jit
def _fit(examples: Examples, variance: Array) -> Array:
    variances = jnp.full((examples.features.shape[1], 1), variance).at[-1].set(INTERCEPT_VARIANCE)
    return softmax_regression.fit(examples, variances, jnp.eye(examples.labels.shape[1]))


def _best_variance(key: Array, examples: Examples) -> float:
    rows = projection.evenly_spaced(len(examples.labels), TUNING_ROWS)
    sample = Examples(*(np.asarray(part)[rows] for part in examples))
    losses = sum(_held_out_losses(sample, held) for held in validation.fold_masks(key, len(rows)))
    return VARIANCES[np.argmin(losses)]


@jax.jit
def _held_out_losses(examples: Examples, held: Array) -> Array:
    def loss(variance: Array) -> Array:
        coefficients = _fit(examples._replace(weights=examples.weights * ~held), variance)
        logits = softmax_regression.logits(examples, coefficients)
        return jnp.sum(held * softmax_regression.cross_entropies(examples.labels, logits))

    return jax.vmap(loss)(jnp.array(VARIANCES))
