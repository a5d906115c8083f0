"""Sort-free accelerated projected gradient, on a working set.

From the extrapolated point y a step is θ = shrink(y − (g − ν) / Λ, α / Λ), where ν_m makes θ_m
sum to 1. The optimality conditions give ν almost exactly and one Newton step corrects it, so
nothing is sorted. Λ follows the curvature met along the path, which on a sparse mix is tens of
times below the global Lipschitz constant.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxemo.numerics import EXACT
from jaxemo.wmmssl import working_sets
from jaxemo.wmmssl.dictionary import Dictionary
from jaxemo.wmmssl.driver import Solver
from jaxemo.wmmssl.problem import (
    TINY,
    Iterate,
    Problem,
    correlate,
    inverse_norms,
    onto_simplices,
    reconstruction_errors,
    shrink,
    squared_lengths,
    sum_of_squares,
    weight_step,
)
from jaxemo.wmmssl.scanning import Shortlist, group_of

STEPS_PER_ROUND = 8
# Λ stays this far above the last curvature, and falls by at most this share in a step.
CURVATURE_MARGIN, CURVATURE_DECAY = 1.5, 0.2
# After this many rounds Λ falls ever more slowly: a hard problem needs long, unbroken momentum.
BOLD_ROUNDS = 6
# A set that is this full after this many rounds is too small.
CROWDED_SHARE, CROWDED_ROUNDS = 0.94, 8


class State(NamedTuple):
    indices: Array  # [K]
    current: Array  # [M, K]
    previous: Array  # [M, K]
    curvature: Array  # Λ
    streak: Array  # Steps since the momentum was last restarted.
    rounds: Array


def start(dictionary: Dictionary, problem: Problem, iterate: Iterate) -> State:
    weights = weight_step(problem, iterate.errors)
    curvature = jnp.maximum(3 * jnp.sum(weights * dictionary.spread), problem.alpha + TINY)
    theta, zero = iterate.coefficients, jnp.zeros_like(curvature)
    return State(iterate.indices, theta, theta, curvature, zero, zero)


def advance(dictionary: Dictionary, problem: Problem, state: State) -> tuple[State, Iterate]:
    rows = working_sets.gather(dictionary, state.indices)
    errors = reconstruction_errors(rows, problem.target, state.current)
    earlier_errors = reconstruction_errors(rows, problem.target, state.previous)
    state, errors, _ = jax.lax.fori_loop(
        0,
        STEPS_PER_ROUND,
        lambda _, carry: _step(rows, problem, *carry),
        (state, errors, earlier_errors),
    )
    return state._replace(rounds=state.rounds + 1), Iterate(state.indices, state.current, errors)


def _step(
    rows: Array, problem: Problem, state: State, errors: Array, earlier_errors: Array
) -> tuple[State, Array, Array]:
    theta, alpha = state.current, problem.alpha
    weights = weight_step(problem, errors)
    momentum = state.streak / (state.streak + 3)
    ahead = theta + momentum * (theta - state.previous)
    # Errors are affine in θ, so they extrapolate without a matrix product.
    errors_ahead = errors + momentum * (errors - earlier_errors)
    gradient = correlate(rows, 2 * weights[:, None] * errors_ahead)

    slope = gradient + alpha * theta * inverse_norms(theta)
    multipliers = jnp.vecdot(theta, slope, precision=EXACT)[:, None]
    step_size = 1 / state.curvature
    landed = _project(ahead - step_size * (gradient - multipliers), step_size * alpha)

    move = landed - ahead
    new_errors = reconstruction_errors(rows, problem.target, landed)
    changes = squared_lengths(new_errors - errors_ahead)
    met = 2 * jnp.sum(weights * changes) / (jnp.vdot(move, move, precision=EXACT) + 1e-13)
    decay = CURVATURE_DECAY * jnp.minimum(1, BOLD_ROUNDS / (state.rounds + 1)) ** 2
    curvature = jnp.maximum(CURVATURE_MARGIN * met, (1 - decay) * state.curvature)
    # Momentum ends when it opposes the step, or when θ turns back: the inexact projection could
    # otherwise keep it swinging between two points.
    pushes = jnp.stack([move, theta - state.previous]).reshape(2, -1)
    overshot = jnp.min(jnp.matmul(pushes, (landed - theta).ravel(), precision=EXACT)) < 0
    # A step that raises J is not taken. If momentum is not to blame, it was too long.
    uphill = _raises_cost(alpha, weights, (theta, errors), (landed, new_errors))
    least = jnp.where(uphill & (state.streak == 0), 2 * state.curvature, alpha + TINY)
    landed, new_errors = jnp.where(uphill, theta, landed), jnp.where(uphill, errors, new_errors)
    state = state._replace(
        current=landed,
        previous=theta,
        curvature=jnp.maximum(curvature, least),
        streak=jnp.where(overshot | uphill, 0, state.streak + 1),
    )
    return state, new_errors, errors


def _raises_cost(
    alpha: Array, weights: Array, before: tuple[Array, Array], after: tuple[Array, Array]
) -> Array:
    """Whether J rises by more than its rounding, from one (Θ, errors) to another."""
    (theta, errors), (landed, new_errors) = before, after
    # Summing differences keeps the digits that a difference of sums would lose.
    data = jnp.sum(weights * jnp.sum((new_errors - errors) * (new_errors + errors), axis=1))
    penalty = jnp.sum(jnp.sqrt(sum_of_squares(landed)) - jnp.sqrt(sum_of_squares(theta)))
    return data + alpha * penalty > 1e-6 * (alpha + jnp.sum(weights * squared_lengths(errors)))


def _project(point: Array, threshold: Array) -> Array:
    trial = shrink(point, threshold)
    surplus = jnp.sum(trial, axis=1, keepdims=True) - 1
    support = jnp.maximum(jnp.sum(jnp.sign(trial), axis=1, keepdims=True), 1)
    # Only the support moves: in a view of weight 0, a lift of all entries would never settle.
    return onto_simplices(shrink(point - jnp.sign(trial) * (surplus / support), threshold))


def revise(dictionary: Dictionary, state: State, violations: Shortlist) -> tuple[State, Array]:
    """Keep the images in use, and fill the rest of the set with those that promise most."""
    size = len(state.indices)
    if size == dictionary.size:
        return state, jnp.array(False)
    norms = jnp.sqrt(sum_of_squares(state.current))
    in_use = norms > 0
    # An outsider must promise to grow well beyond a member before it takes its place.
    promise = 0.2 * violations.scores / state.curvature
    places = group_of(state.indices, dictionary.size)
    listed_twice = in_use & (violations.images[places] == state.indices)
    promise = promise.at[places].min(jnp.where(listed_twice, -jnp.inf, jnp.inf))
    scores = jnp.concatenate([jnp.where(in_use, norms + 1.25 / size, -jnp.inf), promise])
    chosen = jax.lax.top_k(scores, size)[1]
    indices = jnp.concatenate([state.indices, violations.images])[chosen]
    held = jnp.take(jnp.stack([state.current, state.previous]), chosen, axis=-1, fill_value=0)
    current, previous = jax.vmap(onto_simplices)(held)
    crowded = (jnp.sum(in_use) > CROWDED_SHARE * size) & (state.rounds >= CROWDED_ROUNDS)
    return state._replace(indices=indices, current=current, previous=previous), crowded


SOLVER = Solver(start, advance, STEPS_PER_ROUND, max_steps=4000, tolerance=2e-2, revise=revise)
