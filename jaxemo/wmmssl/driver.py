"""The loop that all solvers share: a queue of queries worked off in a fixed number of slots.

Queries need very different numbers of steps. Under a plain `vmap` all would wait for the slowest,
so here a query that stops hands its slot to the next one.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from jaxemo.wmmssl.dictionary import Dictionary
from jaxemo.wmmssl.problem import Iterate, Problem
from jaxemo.wmmssl.scanning import Shortlist
from jaxemo.wmmssl.stopping import judge


def _unchanged(dictionary: Dictionary, state: Any, violations: Shortlist) -> tuple[Any, Array]:
    return state, jnp.array(False)


class Solver(NamedTuple):
    """Pure functions of one query's problem. The state is any pytree of fixed shapes."""

    start: Callable[[Dictionary, Problem, Iterate], Any]
    # One round of steps, and the feasible point that it ends on.
    advance: Callable[[Dictionary, Problem, Any], tuple[Any, Iterate]]
    steps_per_round: int
    max_steps: int
    # The default. The certificate overstates some solvers' excess far more than others'.
    tolerance: float
    # Hears the violations; may give the query up, to be tried with more room.
    revise: Callable[[Dictionary, Any, Shortlist], tuple[Any, Array]] = _unchanged


class Progress(NamedTuple):
    """Where each of T queries stands."""

    iterate: Iterate
    steps: Array  # [T]
    converged: Array  # [T]

    def pending(self, max_steps: Array | int) -> Array:
        return ~self.converged & (self.steps < max_steps)


class _Slots(NamedTuple):
    places: Array  # Each slot's position in the queue; past its end when the slot is idle.
    states: Any
    steps: Array


def drive(
    solver: Solver,
    dictionary: Dictionary,
    problems: Problem,
    progress: Progress,
    tolerance: Array,
    max_steps: Array,
    slot_count: int,
) -> Progress:
    """Continue each pending query until it converges, runs out of steps or is given up."""
    query_count = len(progress.steps)
    pending = progress.pending(max_steps)
    (queue,) = jnp.nonzero(pending, size=query_count + 1, fill_value=query_count)
    queue_length = jnp.sum(pending)

    def take(tree: Any, places: Array) -> Any:
        queries = jnp.take(queue, places, mode="clip")
        return jax.tree.map(lambda leaf: jnp.take(leaf, queries, axis=0, mode="clip"), tree)

    def admit(places: Array) -> _Slots:
        arriving, iterates, steps = take((problems, progress.iterate, progress.steps), places)
        states = jax.vmap(solver.start, (None, 0, 0))(dictionary, arriving, iterates)
        return _Slots(places, states, steps)

    def one_round(problems: Problem, states: Any, steps: Array) -> tuple[Any, Progress, Array]:
        states, iterates = jax.vmap(solver.advance, (None, 0, 0))(dictionary, problems, states)
        converged, violations = judge(dictionary, problems, iterates, tolerance)
        states, given_up = jax.vmap(solver.revise, (None, 0, 0))(dictionary, states, violations)
        reached = Progress(iterates, steps + solver.steps_per_round, converged)
        return (
            states,
            reached,
            given_up | ~reached.pending(max_steps) | jnp.isnan(violations.scores[:, 0]),
        )

    def body(carry: tuple[_Slots, Progress]) -> tuple[_Slots, Progress]:
        (places, states, steps), results = carry
        states, reached, stopped = one_round(take(problems, places), states, steps)
        stopped &= places < queue_length
        finished = jnp.where(stopped, jnp.take(queue, places, mode="clip"), query_count)
        results = jax.tree.map(
            lambda all_, new: all_.at[finished].set(new, mode="drop"), results, reached
        )
        arrivals = admit(jnp.max(places) + jnp.cumsum(stopped))
        staying = _Slots(places, states, reached.steps)
        return jax.tree.map(
            lambda *pair: jax.vmap(jnp.where)(stopped, *pair), arrivals, staying
        ), results

    def busy(carry: tuple[_Slots, Progress]) -> Array:
        return jnp.any(carry[0].places < queue_length)

    slots = admit(jnp.arange(slot_count))
    return jax.lax.while_loop(busy, body, (slots, progress))[1]
