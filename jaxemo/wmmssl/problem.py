"""One query's problem, and what all solvers share: J, the weight step and the shrinkage."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from jaxemo import numerics
from jaxemo.numerics import EXACT

# Keeps quotients finite, and lies below any value that matters.
TINY = 1e-30


class Problem(NamedTuple):
    """One query, in the dictionary's coordinates."""

    target: Array  # [M, r]
    unreachable: Array  # [M], the squared error that no mix can remove.
    alpha: Array
    beta: Array
    fixed_weights: Array | None  # [M], or None to optimise them.


class Iterate(NamedTuple):
    """A feasible Θ, held on K of the training images."""

    indices: Array  # [K], distinct.
    coefficients: Array  # [M, K], each row on the simplex.
    errors: Array  # [M, r], X_mᵀθ_m − y_m.


def objective(
    views: Sequence[Array],
    query: Sequence[Array],
    coefficients: Array,
    weights: Array,
    alpha: ArrayLike,
    beta: ArrayLike,
) -> Array:
    """J for M views [N, d_m], one query of M vectors [d_m], Θ [N, M] and w [M]. Differentiable."""
    parts = zip(views, query, coefficients.T, strict=True)
    errors = [reconstruction_errors(x[None], y[None], theta[None]) for x, y, theta in parts]
    residuals = jnp.stack([jnp.sum(error**2) for error in errors])
    return total_cost(residuals, coefficients.T, weights, alpha, beta)


def total_cost(
    residuals: Array, coefficients: Array, weights: Array, alpha: ArrayLike, beta: ArrayLike
) -> Array:
    """J from the squared residuals [M]."""
    penalty = jnp.sum(numerics.norm(coefficients, axis=0))
    return jnp.sum(weights * residuals) + alpha * penalty + beta * jnp.sum(weights**2)


def reconstruction_errors(rows: Array, target: Array, coefficients: Array) -> Array:
    """[M, r], X_mᵀθ_m − y_m for coefficients [M, K] on rows [M, K, r]."""
    return jnp.einsum("mk,mkr->mr", coefficients, rows, precision=EXACT) - target


def correlate(rows: Array, vectors: Array) -> Array:
    """[M, K], each row's inner product with its view's vector."""
    return jnp.einsum("mr,mkr->mk", vectors, rows, precision=EXACT)


def squared_lengths(vectors: Array) -> Array:
    return jnp.sum(vectors * vectors, axis=-1)


def residuals(problem: Problem, errors: Array) -> Array:
    """[M], the squared residual of each view."""
    return squared_lengths(errors) + problem.unreachable


def weight_step(problem: Problem, errors: Array) -> Array:
    """[M], the w that minimises J for these errors."""
    if problem.fixed_weights is not None:
        return problem.fixed_weights
    squared = residuals(problem, errors)
    return numerics.project_simplex((jnp.min(squared) - squared) / (2 * problem.beta))


def shrink(z: Array, threshold: Array) -> Array:
    """The proximal map of the penalty over Θ ≥ 0: each image's views [M, K] shrink together."""
    positive = jnp.maximum(z, 0)
    return positive * jnp.maximum(0, 1 - threshold * inverse_norms(positive))


def inverse_norms(coefficients: Array) -> Array:
    """[1, K], 1 / ‖Θ_n‖; large but finite where Θ_n = 0."""
    return jax.lax.rsqrt(sum_of_squares(coefficients) + TINY)[None]


def sum_of_squares(rows: Array) -> Array:
    # Spelled out, the sum fuses with its neighbours; a reduction would be a pass of its own.
    return sum((row * row for row in rows[1:]), start=rows[0] * rows[0])


def onto_simplices(coefficients: Array) -> Array:
    """Non-negative rows [M, K] scaled to sum to 1; an empty row becomes uniform."""
    totals = jnp.sum(coefficients, axis=1, keepdims=True)
    return jnp.where(
        totals > 0, coefficients / jnp.maximum(totals, TINY), 1 / coefficients.shape[1]
    )
