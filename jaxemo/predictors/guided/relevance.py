"""A kernel over all views, weighted by the marginal likelihood of the votes."""

import jax
import jax.numpy as jnp
from jax import Array

from jaxemo.numerics import EXACT, divide
from jaxemo.predictors.neighbours import squared_distances

# Each view has a smooth kernel and a local one, exp(−sharpness · ‖a − b‖²).
SHARPNESSES = (0.5, 2.5)
# The local one starts lower: it is the easier to mistake noise for.
PRIOR_SHARES = (0.95, 0.05)
ITERATIONS = 12
# How many degrees of freedom the prior of even weights is worth.
PRIOR_STRENGTH = 1.0


def targets_of(labels: Array, weights: Array) -> Array:
    """Centred square roots [N, L] of unit variance: on that scale all shares are equally noisy."""
    roots = jnp.sqrt(labels)
    mean = divide(jnp.sum(weights[:, None] * roots, axis=0, keepdims=True), jnp.sum(weights))
    centred = (weights > 0)[:, None] * (roots - mean)
    return divide(
        centred, jnp.sqrt(divide(jnp.sum(centred**2), labels.shape[1] * jnp.sum(weights > 0)))
    )


def kernel(amplitudes: Array, rows: list[Array], others: list[Array]) -> Array:
    """[A, B] between embedded views [A, d_m] and [B, d_m], for amplitudes [M, 2]."""
    parts = zip(amplitudes.ravel(), _kernels(rows, others), strict=True)
    return jnp.asarray(sum(amplitude * part for amplitude, part in parts))


@jax.jit
def fit(rows: list[Array], labels: Array) -> Array:
    """Amplitudes [M, 2] that sum to 1, by MacKay's updates of a Gaussian process."""
    count, emotion_count = labels.shape
    targets = targets_of(labels, jnp.ones(count))
    kernels = jnp.stack([*_kernels(rows, rows), jnp.eye(count)]).reshape(-1, count**2)
    prior = jnp.append(jnp.tile(jnp.array(PRIOR_SHARES), len(rows)) / len(rows), 1) / 2

    def update(_: int, amplitudes: Array) -> Array:
        covariance = jnp.matmul(amplitudes, kernels, precision=EXACT).reshape(count, count)
        # The constant absorbs the mean, and the jitter keeps noiseless votes invertible.
        factor = jax.scipy.linalg.cho_factor(covariance + 1 + 3e-3 * jnp.eye(count))
        inverse = jax.scipy.linalg.cho_solve(factor, jnp.eye(count))
        duals = jnp.matmul(inverse, targets, precision=EXACT)
        outer = jnp.matmul(duals, duals.T, precision=EXACT)
        explained = amplitudes**2 * jnp.matmul(kernels, outer.ravel(), precision=EXACT)
        freedom = (
            (emotion_count - 1) * amplitudes * jnp.matmul(kernels, inverse.ravel(), precision=EXACT)
        )
        proposed = (jnp.abs(explained) + PRIOR_STRENGTH * prior) / (
            jnp.abs(freedom) + PRIOR_STRENGTH
        )
        return proposed * (proposed / amplitudes) ** 0.5

    amplitudes = jax.lax.fori_loop(0, ITERATIONS, update, prior)[:-1]
    return (amplitudes / jnp.sum(amplitudes)).reshape(len(rows), -1)


def _kernels(rows: list[Array], others: list[Array]) -> list[Array]:
    distances = [squared_distances(a, b) for a, b in zip(rows, others, strict=True)]
    return [jnp.exp(-sharpness * each) for each in distances for sharpness in SHARPNESSES]
