"""Softmax regression on distributions, with a Gaussian prior on the coefficients."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxemo.numerics import EXACT

STEPS = 50
# The softmax's curvature is at most 1/2, and momentum is stable up to 4/3 of what steps assume.
CURVATURE = 0.38
MOMENTUM = 0.8


class Examples(NamedTuple):
    features: Array  # [N, R], with nearly orthogonal columns.
    labels: Array  # [N, L]
    weights: Array  # [N], 0 for a row that is held out.
    offsets: Array  # [N, L], logits to start from.


@jax.jit
def fit(examples: Examples, variances: Array, directions: Array) -> Array:
    """The coefficients [R, L] that minimise Σ weight · KL plus the prior's penalty.

    Under the prior, feature r has variance `variances[r, k]` along the label direction
    `directions[k]`, which are orthonormal. Orthogonal features make the curvature bound diagonal,
    so that each step is nearly a Newton step.
    """
    features, labels, weights, offsets = examples
    bound = CURVATURE * jnp.sum(weights[:, None] * features**2, axis=0)[:, None]
    step_sizes = variances / (bound * variances + 1)

    def step(count: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        current, ahead = carry
        logits = offsets + _product(_product(features, ahead), directions)
        errors = weights[:, None] * (jax.nn.softmax(logits) - labels)
        landed = (ahead * bound - _product(features.T, _product(errors, directions.T))) * step_sizes
        return landed, landed + jnp.minimum(count / (count + 3), MOMENTUM) * (landed - current)

    zero = jnp.zeros((features.shape[1], labels.shape[1]), features.dtype)
    return _product(jax.lax.fori_loop(0, STEPS, step, (zero, zero))[0], directions)


def logits(examples: Examples, coefficients: Array) -> Array:
    """[N, L]."""
    return examples.offsets + _product(examples.features, coefficients)


def cross_entropies(labels: Array, logits: Array) -> Array:
    """[N]. It differs from KL by a term that no model changes."""
    return -jnp.sum(labels * jax.nn.log_softmax(logits), axis=1)


def _product(a: Array, b: Array) -> Array:
    return jnp.matmul(a, b, precision=EXACT)
