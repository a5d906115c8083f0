"""The stopping rule that all solvers share."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxemo.wmmssl.dictionary import Dictionary
from jaxemo.wmmssl.problem import (
    TINY,
    Iterate,
    Problem,
    inverse_norms,
    squared_lengths,
    sum_of_squares,
    weight_step,
)
from jaxemo.wmmssl.scanning import Shortlist, scan

# The least gap that float32 can certify, as a share of the data's scale.
GAP_FLOOR = 1e-5


class Verdict(NamedTuple):
    """How S iterates stand against all N training images."""

    converged: Array  # [S]
    violations: Shortlist  # Positive where more of that image would lower J.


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
        # The small constant keeps a score of 0 from turning subnormal on the shortlist.
        return jnp.sqrt(sum_of_squares(pull)) - problems.alpha[None] + TINY

    violations = scan(dictionary, slopes, violate)
    return Verdict(len(dictionary.rows) * jnp.max(violations.scores, axis=1) <= allowed, violations)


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
