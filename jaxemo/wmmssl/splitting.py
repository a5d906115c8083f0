"""Douglas–Rachford splitting over all N training images.

One half is the penalty with Θ ≥ 0, whose proximal map is `shrink`. The other is the data term
with the sums fixed at 1, whose proximal map is diagonal because the dictionary's columns are
orthogonal to each other and to the constant vector.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxemo.wmmssl.dictionary import Dictionary
from jaxemo.wmmssl.driver import Solver
from jaxemo.wmmssl.problem import (
    TINY,
    Iterate,
    Problem,
    correlate,
    onto_simplices,
    reconstruction_errors,
    shrink,
    weight_step,
)

STEPS_PER_ROUND = 12
RELAXATION = 1.8


class State(NamedTuple):
    point: Array  # [M, N], z; the coefficients are shrink(z, α / ρ).
    weights: Array  # [M]
    stiffness: Array  # ρ


def start(dictionary: Dictionary, problem: Problem, iterate: Iterate) -> State:
    weights = weight_step(problem, iterate.errors)
    return State(iterate.coefficients, weights, _stiffness(dictionary, problem, weights))


def advance(dictionary: Dictionary, problem: Problem, state: State) -> tuple[State, Iterate]:
    point, weights, stiffness = state
    threshold = problem.alpha / stiffness
    gains = -2 * weights[:, None] / (stiffness + 2 * weights[:, None] * dictionary.spectrum)

    def step(_: int, point: Array) -> Array:
        theta = shrink(point, threshold)
        reflected = 2 * theta - point
        errors = reconstruction_errors(dictionary.rows, problem.target, reflected)
        shortfall = (1 - jnp.sum(reflected, axis=1, keepdims=True)) / dictionary.size
        move = theta - point + correlate(dictionary.rows, gains * errors) + shortfall
        return point + RELAXATION * move

    point = jax.lax.fori_loop(0, STEPS_PER_ROUND, step, point)
    theta = shrink(point, threshold)
    feasible = onto_simplices(theta)
    errors = reconstruction_errors(dictionary.rows, problem.target, feasible)
    weights = weight_step(problem, errors)
    # z − θ is a subgradient over ρ, so it is rescaled when ρ follows the weights.
    new_stiffness = _stiffness(dictionary, problem, weights)
    point = theta + (point - theta) * (stiffness / new_stiffness)
    indices = jnp.arange(dictionary.size, dtype=jnp.int32)
    return State(point, weights, new_stiffness), Iterate(indices, feasible, errors)


def _stiffness(dictionary: Dictionary, problem: Problem, weights: Array) -> Array:
    return jnp.maximum(3 * jnp.sum(weights * dictionary.spread), 10 * problem.alpha + TINY)


SOLVER = Solver(start, advance, STEPS_PER_ROUND, max_steps=6000, tolerance=8e-3)
