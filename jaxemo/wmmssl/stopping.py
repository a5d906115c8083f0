"""The stopping rule that all solvers share, and the pass over all N training images behind it."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxemo.numerics import EXACT
from jaxemo.wmmssl.dictionary import Dictionary
from jaxemo.wmmssl.problem import (
    Iterate,
    Problem,
    inverse_norms,
    squared_lengths,
    sum_of_squares,
    weight_step,
)

# The least gap that float32 can certify, as a share of the data's scale.
GAP_FLOOR = 1e-5
# A block's products stay in a CPU's cache.
CPU_BLOCK_ROWS = 1024


class Verdict(NamedTuple):
    """How S iterates stand against all N training images."""

    converged: Array  # [S]
    violations: Array  # [S, N], positive where more of that image would lower J.


def judge(
    dictionary: Dictionary, problems: Problem, iterates: Iterate, tolerance: Array
) -> Verdict:
    """Whether each of S queries has a w optimal for its Θ, and a Θ certified near optimal for w.

    With g the gradient of the data term and ν the simplices' multipliers, image n violates the
    optimality conditions by v_n = ‖(ν − g_n)₊‖ − α, and M · max v bounds J's excess.
    """
    conditions = jax.vmap(_conditions, (None, 0, 0, None))
    slopes, multipliers, allowed = conditions(dictionary, problems, iterates, tolerance)

    def violate(rows: Array, gradients: Array) -> Array:
        pull = jnp.maximum(multipliers.T[:, None] - gradients, 0)
        return jnp.sqrt(sum_of_squares(pull)) - problems.alpha[None]

    violations = scan(dictionary, slopes, violate)
    return Verdict(len(dictionary.rows) * jnp.max(violations, axis=1) <= allowed, violations)


def scan(dictionary: Dictionary, vectors: Array, score: Callable[[Array, Array], Array]) -> Array:
    """[S, N] from `score(rows [M, B, r], their products with vectors [M, B, S]) -> [B, S]`.

    `vectors` is [S, M, r]. This is the only work that grows with N.
    """

    def block_scores(rows: Array) -> Array:
        # With the large operand on the left, a CPU reads it in place instead of repacking it.
        dimensions = ([2], [2]), ([0], [1])
        return score(rows, jax.lax.dot_general(rows, vectors, dimensions, precision=EXACT)).T

    size = dictionary.size
    block = CPU_BLOCK_ROWS if jax.default_backend() == "cpu" else 128 * CPU_BLOCK_ROWS
    if size <= 2 * block:
        return block_scores(dictionary.rows)

    def fill(number: Array, scores: Array) -> Array:
        start = jnp.minimum(number * block, size - block)
        rows = jax.lax.dynamic_slice_in_dim(dictionary.rows, start, block, axis=1)
        return jax.lax.dynamic_update_slice_in_dim(scores, block_scores(rows), start, axis=1)

    empty = jnp.empty((len(vectors), size), vectors.dtype)
    return jax.lax.fori_loop(0, -(-size // block), fill, empty)


def _conditions(
    dictionary: Dictionary, problem: Problem, iterate: Iterate, tolerance: Array
) -> tuple[Array, Array, Array]:
    """The data term's slope in each view [M, r], ν [M], and the gap that counts as converged."""
    _, theta, errors = iterate
    weights = weight_step(problem, errors)
    slopes = 2 * weights[:, None] * errors
    penalty_shares = jnp.sum(theta * theta * inverse_norms(theta), axis=1)
    multipliers = (
        jnp.sum(slopes * (errors + problem.target), axis=1) + problem.alpha * penalty_shares
    )
    # The gap is measured against the part of J that Θ can change: the penalty is at least α√M.
    excess_penalty = problem.alpha * (jnp.sum(penalty_shares) - len(errors) ** 0.5)
    changeable = jnp.sum(weights * squared_lengths(errors)) + excess_penalty
    floor = GAP_FLOOR * (jnp.sum(weights * dictionary.spread) + problem.alpha)
    return slopes, multipliers, tolerance * changeable + floor
