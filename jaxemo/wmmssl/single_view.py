"""Shared sparse learning (SSL), WMMSSL's forerunner for one view.

On the simplex an ℓ1 penalty is constant, so SSL penalises Σ θ_n^p with p → 0, which is

    ‖y − Xᵀθ‖² + α Σ_n log(1 + θ_n / ε).

It is minimised by reweighting, from the answer for α = 0. The penalty is concave and steepest at
zero, so images leave the mix and none outside that answer's working set would enter.
"""

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from jaxemo.numerics import EXACT, project_simplex
from jaxemo.wmmssl.dictionary import Dictionary, express
from jaxemo.wmmssl.solution import Solution

EPSILON = 0.01
REWEIGHTINGS, STEPS = 4, 16
# A mix is cut to this many images first; those beyond them hold next to nothing.
KEPT = 64


@jax.jit
def sparsify(dictionary: Dictionary, queries: Array, start: Solution, alpha: ArrayLike) -> Solution:
    """SSL's answer for queries [T, d], from `solve`'s on a dictionary of one view."""

    def one(target: Array, unreachable: Array, solution: Solution) -> Solution:
        theta, slots = jax.lax.top_k(solution.values[0], min(KEPT, len(solution.indices)))
        indices = solution.indices[slots]
        theta, residual = _reweight(
            dictionary.rows[0, indices], target[0], theta / jnp.sum(theta), alpha
        )
        return solution._replace(
            distribution=jnp.matmul(theta, dictionary.labels[indices], precision=EXACT),
            objective=residual + unreachable[0] + alpha * jnp.sum(jnp.log1p(theta / EPSILON)),
            residuals=residual + unreachable,
            indices=indices,
            values=theta[None],
        )

    return jax.lax.map(
        lambda each: one(*each), (*express(dictionary, [queries]), start), batch_size=32
    )


def _reweight(rows: Array, target: Array, theta: Array, alpha: ArrayLike) -> tuple[Array, Array]:
    # Moves along the simplex sum to zero, so centring the rows only lowers the curvature bound.
    centre = jnp.mean(rows, axis=0)
    rows, target = rows - centre[None], target - centre
    gram = 2 * jnp.matmul(rows, rows.T, precision=EXACT)
    pull = 2 * jnp.matmul(rows, target, precision=EXACT)
    step_size = 1 / (jnp.max(jnp.sum(jnp.abs(gram), axis=1)) + 1e-6)

    def reweighted(_: int, theta: Array) -> Array:
        linear = alpha / (theta + EPSILON) - pull

        def step(count: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
            current, ahead = carry
            gradient = jnp.matmul(gram, ahead, precision=EXACT) + linear
            landed = project_simplex(ahead - step_size * gradient)
            return landed, landed + count / (count + 3) * (landed - current)

        return jax.lax.fori_loop(0, STEPS, step, (theta, theta))[0]

    theta = jax.lax.fori_loop(0, REWEIGHTINGS, reweighted, theta)
    return theta, jnp.sum((jnp.matmul(theta, rows, precision=EXACT) - target) ** 2)
