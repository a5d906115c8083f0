"""`solve`: pose each query's problem, run a solver through the driver, and read off the answer."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from jaxemo.errors import InputError, unknown
from jaxemo.numerics import EXACT
from jaxemo.wmmssl import cores, irls, projected_gradient, splitting, working_sets
from jaxemo.wmmssl.dictionary import Dictionary, express
from jaxemo.wmmssl.driver import Progress, Solver, drive
from jaxemo.wmmssl.problem import Problem, residuals, squared_lengths, total_cost, weight_step
from jaxemo.wmmssl.solution import Solution

SOLVERS = {
    "projected_gradient": projected_gradient.SOLVER,
    "splitting": splitting.SOLVER,
    "irls": irls.SOLVER,
}
# Past this multiple of the data's scale, α has already made all views share one θ. Capping it
# there keeps the data term above float32's rounding.
ALPHA_CAP = 5.0


def solve(
    dictionary: Dictionary,
    queries: Sequence[ArrayLike],
    alpha: ArrayLike = 0.1,
    beta: ArrayLike = 2.0,
    *,
    weights: ArrayLike | None = None,
    solver: str = "projected_gradient",
    tolerance: ArrayLike | None = None,
    max_steps: int | None = None,
) -> Solution:
    """Minimise J for every query. Composes with `jax.jit`, and with `jax.vmap` over α and β.

    Args:
        dictionary: the training set, from `prepare`.
        queries: M arrays [T, d_m].
        alpha: α ≥ 0, how strongly the views share training images; one number, or [T].
        beta: β > 0, how even the view weights are; one number, or [T].
        weights: w on the simplex, [M] or [T, M], to hold fixed instead of optimising.
        solver: a key of `SOLVERS`. Static.
        tolerance: the certified bound on J's excess at which a query stops, as a share of the
            part of J that Θ can change. Each solver's default leaves J within about 1e-4.
        max_steps: the limit per query, rounded up to whole rounds of the solver.

    >>> from jaxemo.wmmssl import prepare
    >>> views = [jnp.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])]
    >>> dictionary = prepare(views, labels=jnp.eye(3))
    >>> solution = solve(dictionary, [jnp.array([[0.5, 0.25]])])
    >>> [round(share, 2) for share in solution.distribution[0].tolist()]
    [0.25, 0.5, 0.25]
    """
    if solver not in SOLVERS:
        raise unknown("solver", solver, SOLVERS)
    _check_penalties(alpha, beta)
    method = SOLVERS[solver]
    limits = _Limits(
        method.tolerance if tolerance is None else tolerance,
        method.max_steps if max_steps is None else max_steps,
    )
    uses_working_sets = method is projected_gradient.SOLVER
    sizes = working_sets.sizes_for(dictionary.size) if uses_working_sets else (dictionary.size,)

    problems = _pose(dictionary, list(queries), alpha, beta, weights)
    parts = cores.split(problems, _slot_count(dictionary, sizes[0]), shared=limits)
    progress: Sequence[Progress | None] = [None] * len(parts)
    for size in sizes:
        run = functools.partial(_solve_on, method, size, dictionary, limits)
        solutions, progress, unfinished = zip(*cores.run(run, parts, progress), strict=True)
        # Outside jit, larger sets that no query needs are not even compiled.
        if not any(isinstance(each, jax.core.Tracer) or each for each in unfinished):
            break
    return cores.join(solutions, len(problems.alpha))


class _Limits(NamedTuple):
    tolerance: Any
    max_steps: Any


@functools.partial(jax.jit, static_argnums=(0, 1))
def _solve_on(
    solver: Solver,
    size: int,
    dictionary: Dictionary,
    limits: _Limits,
    problems: Problem,
    progress: Progress | None,
) -> tuple[Solution, Progress, Array]:
    """Begin, or continue, every query on a set of `size` training images."""
    slot_count = _slot_count(dictionary, size)
    if progress is None:
        batches = jax.tree.map(lambda x: x.reshape(-1, slot_count, *x.shape[1:]), problems)
        begun = jax.lax.map(lambda batch: working_sets.nearest(dictionary, batch, size), batches)
        steps = jnp.zeros(len(problems.alpha), int)
        progress = Progress(
            jax.tree.map(lambda x: jax.lax.collapse(x, 0, 2), begun), steps, steps > 0
        )
    else:
        widen = functools.partial(working_sets.widen, size=size, training_size=dictionary.size)
        iterate = jax.lax.map(widen, progress.iterate, batch_size=slot_count)
        progress = progress._replace(iterate=iterate)
    tamed = jax.vmap(_tame, (None, 0))(dictionary, problems)
    progress = drive(solver, dictionary, tamed, progress, *limits, slot_count)
    solution = jax.vmap(_read_off, (None, 0, 0))(dictionary, problems, progress)
    return solution, progress, jnp.any(progress.pending(limits.max_steps))


def _check_penalties(alpha: ArrayLike, beta: ArrayLike) -> None:
    if not isinstance(alpha, jax.core.Tracer) and not np.all(np.asarray(alpha) >= 0):
        raise InputError(f"alpha must be 0 or more, not {alpha}.")
    if not isinstance(beta, jax.core.Tracer) and not np.all(np.asarray(beta) > 0):
        raise InputError(f"beta must be positive, not {beta}.")


@jax.jit
def _pose(
    dictionary: Dictionary, queries: list[Array], alpha: Array, beta: Array, weights: Array | None
) -> Problem:
    chex.assert_scalar_positive(len(queries[0]))
    chex.assert_equal(len(queries), len(dictionary.means))
    count, dtype = len(queries[0]), dictionary.labels.dtype
    chex.assert_shape(queries, [(count, len(mean)) for mean in dictionary.means])
    targets, unreachable = express(dictionary, [query.astype(dtype) for query in queries])
    alpha, beta = (jnp.broadcast_to(jnp.asarray(x, dtype), count) for x in (alpha, beta))
    if weights is not None:
        weights = jnp.broadcast_to(jnp.asarray(weights, dtype), (count, len(queries)))
    return Problem(targets, unreachable, alpha, beta, weights)


def _tame(dictionary: Dictionary, problem: Problem) -> Problem:
    """The problem with no more α than changes its answer; with one view, none does."""
    if len(problem.target) == 1:
        return problem._replace(alpha=jnp.zeros_like(problem.alpha))
    scale = jnp.max(dictionary.spread + squared_lengths(problem.target))
    return problem._replace(alpha=jnp.minimum(problem.alpha, ALPHA_CAP * scale))


def _slot_count(dictionary: Dictionary, size: int) -> int:
    if jax.default_backend() != "cpu":
        return 2 ** int(np.clip(26 - np.log2(dictionary.size), 5, 10))
    # A CPU's slots should fit its cache, unless they share matrix products with many rows.
    return 16 if size < dictionary.size <= 8192 else 32


def _read_off(dictionary: Dictionary, problem: Problem, progress: Progress) -> Solution:
    indices, theta, errors = progress.iterate
    weights, squared = weight_step(problem, errors), residuals(problem, errors)
    labels = dictionary.labels if len(indices) == dictionary.size else dictionary.labels[indices]
    return Solution(
        distribution=jnp.einsum("m,mk,kl->l", weights, theta, labels, precision=EXACT),
        weights=weights,
        objective=total_cost(squared, theta, weights, problem.alpha, problem.beta),
        converged=progress.converged,
        steps=progress.steps,
        residuals=squared,
        indices=indices,
        values=theta,
    )
