"""The paper's Algorithm 1: iteratively reweighted least squares, its programs solved by jaxopt.

An epoch replaces α Σ_n ‖Θ_n‖ by (α/2) Σ_n φ_n ‖Θ_n‖² with φ_n = 1 / (‖Θ_n‖ + ε), which leaves one
quadratic program per view. The paper omits the half, and so minimises J at twice its α.
"""

import warnings
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxemo.numerics import EXACT
from jaxemo.wmmssl.dictionary import Dictionary
from jaxemo.wmmssl.driver import Solver
from jaxemo.wmmssl.problem import (
    TINY,
    Iterate,
    Problem,
    onto_simplices,
    reconstruction_errors,
    sum_of_squares,
    weight_step,
)

STEPS_PER_EPOCH = 40
# At the paper's fixed ε of 1e-9, an image dropped too early takes hundreds of epochs to return.
FIRST_EPSILON, EPSILON_DECAY, LAST_EPSILON = 1e-2, 0.85, 1e-9


class State(NamedTuple):
    iterate: Iterate
    epsilon: Array


def start(dictionary: Dictionary, problem: Problem, iterate: Iterate) -> State:
    return State(iterate, jnp.full_like(problem.alpha, FIRST_EPSILON))


def advance(dictionary: Dictionary, problem: Problem, state: State) -> tuple[State, Iterate]:
    indices, theta, errors = state.iterate
    weights = weight_step(problem, errors)
    ridge = problem.alpha / (jnp.sqrt(sum_of_squares(theta)) + state.epsilon)
    programs = dictionary.rows, dictionary.spectrum, problem.target, weights, theta
    theta = onto_simplices(jax.vmap(_solve_program, (0, 0, 0, 0, 0, None))(*programs, ridge))
    iterate = Iterate(indices, theta, reconstruction_errors(dictionary.rows, problem.target, theta))
    return State(iterate, jnp.maximum(state.epsilon * EPSILON_DECAY, LAST_EPSILON)), iterate


def _solve_program(
    rows: Array, spectrum: Array, target: Array, weight: Array, theta: Array, ridge: Array
) -> Array:
    """Minimise w ‖y − Xᵀθ‖² + ½ Σ_n ridge_n θ_n² over the simplex, starting from `theta`."""
    # Imported here because it is slow to load, and warns that it is no longer maintained.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        import jaxopt

    def data_term(theta: Array) -> Array:
        return weight * jnp.sum((jnp.matmul(theta, rows, precision=EXACT) - target) ** 2)

    step_size = 1 / jnp.maximum(2 * weight * spectrum[0], jnp.min(ridge) + TINY)
    solver = jaxopt.ProximalGradient(
        data_term,
        _ridge_on_simplex,
        stepsize=lambda _: step_size,
        maxiter=STEPS_PER_EPOCH,
        tol=0,
    )
    return solver.run(theta, ridge).params


def _ridge_on_simplex(point: Array, ridge: Array, step_size: Array) -> Array:
    """The proximal map of the ridge over the simplex: θ_n = (point_n − ν)₊ / (1 + step · ridge_n).

    The ridge spans nine orders of magnitude, which no gradient step could follow.
    """
    damping = 1 / (1 + step_size * ridge)

    def level_for(active: Array) -> Array:
        return (jnp.sum(active * damping * point) - 1) / jnp.sum(active * damping)

    # Michelot's method: ν rises until no further entry drops out.
    level, _ = jax.lax.while_loop(
        lambda levels: levels[0] > levels[1],
        lambda levels: (level_for(point >= levels[0]), levels[0]),
        (level_for(jnp.ones_like(point)), jnp.array(-jnp.inf, point.dtype)),
    )
    return damping * jnp.maximum(point - level, 0)


SOLVER = Solver(start, advance, STEPS_PER_EPOCH, max_steps=2000 * STEPS_PER_EPOCH, tolerance=5e-4)
