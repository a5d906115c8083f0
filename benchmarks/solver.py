"""The WMMSSL solvers' accuracy and speed, beside stock jaxopt and SPAMS.

JAXEMO_DATA=... python -m benchmarks.solver
"""

import os
import warnings

import jax
import jax.numpy as jnp
import numpy as np
import spams

from benchmarks import feature_sets
from benchmarks.harness import measure, record
from jaxemo import wmmssl
from jaxemo.numerics import project_simplex

with warnings.catch_warnings(action="ignore"):
    import jaxopt

ALPHA, BETA = 0.1, 2.0
# The slow solvers are timed on this many images.
SAMPLE = 16


def stock_solver(views, stepsize):
    """`jaxopt.ProjectedGradient` on J with a smoothed norm: 500 steps under vmap."""

    def cost(theta, query):
        squared = jnp.stack(
            [jnp.sum((t @ x - y) ** 2) for t, x, y in zip(theta, views, query, strict=True)]
        )
        weights = jax.lax.stop_gradient(project_simplex(-squared / (2 * BETA)))
        penalty = jnp.sum(jnp.sqrt(jnp.sum(theta**2, axis=0) + 1e-8))
        return weights @ squared + ALPHA * penalty + BETA * weights @ weights

    def project(theta, _):
        return jax.vmap(jaxopt.projection.projection_simplex)(theta)

    solver = jaxopt.ProjectedGradient(cost, project, stepsize=stepsize, maxiter=500, tol=0)
    start = jnp.full((len(views), len(views[0])), 1 / len(views[0]))
    return jax.jit(jax.vmap(lambda query: cost(solver.run(start, None, query).params, query)))


def spams_seconds(views, queries):
    """The best of SPAMS's settings for one simplex-constrained fit per view, on all cores."""

    def seconds(gram):
        # In float32 it does not converge, and takes a thousand times as long.
        pairs = [
            (np.asfortranarray(y.T, float), np.asfortranarray(x.T, float))
            for x, y in zip(views, queries, strict=True)
        ]
        options = {"computeXtX": gram, "numThreads": os.cpu_count()}
        return measure(lambda: [spams.decompSimplex(*pair, **options).nnz for pair in pairs]).steady

    return min(seconds(gram) for gram in (True, False))


def peak_flops():
    matrix, product = jnp.ones((2048, 2048)), jax.jit(jnp.matmul)
    return 2 * 2048**3 / measure(lambda: product(matrix, matrix)).steady


def product_flops(dictionary, solution):
    """The operations in two products on the set per step, and a scan of all rows per round."""
    views, size, width = dictionary.rows.shape
    steps = float(np.sum(solution.steps))
    return 2 * views * width * (2 * steps * solution.indices.shape[1] + steps / 8 * size)


def run(name, peak):
    views, labels, queries = feature_sets.projected(name)
    dictionary, count = wmmssl.prepare(views, labels), len(queries[0])
    # Another algorithm, run far past convergence. The tests hold it to a conic solver.
    optimum = wmmssl.solve(dictionary, queries, solver="splitting", tolerance=1e-5, max_steps=1200)
    figures = {"training_images": len(labels), "test_images": count}
    for solver in wmmssl.SOLVERS:
        jax.clear_caches()
        asked = [query[:SAMPLE] for query in queries] if solver == "irls" else queries
        timing = measure(
            lambda asked=asked, solver=solver: wmmssl.solve(
                dictionary, asked, ALPHA, BETA, solver=solver
            ),
            repeats={"projected_gradient": 15, "splitting": 3, "irls": 1}[solver],
        )
        solution, rows = timing.result, len(asked[0])
        excess = np.asarray(solution.objective / optimum.objective[:rows] - 1)
        apart = np.abs(solution.distribution - optimum.distribution[:rows]).max(axis=1)
        figures[solver] = {
            "ms_per_image": 1e3 * timing.steady / rows,
            "compile_seconds": max(timing.first - timing.steady, 0),
            "share_accurate": np.mean((excess < 2e-4) & (apart < 0.01)),
            "median_excess": np.median(excess),
            "mean_steps": np.mean(solution.steps),
        }
        if solver == "projected_gradient":
            figures[solver]["share_of_peak"] = (
                product_flops(dictionary, solution) / timing.steady / peak
            )
            figures["spams_ms_per_image"] = 1e3 * spams_seconds(views, queries) / count
    if name == "abstract":
        return figures
    fixed = float(len(views) / (2 * dictionary.spectrum.max())) / 2
    for label, stepsize in (("jaxopt", 0.0), ("jaxopt_fixed_step", fixed)):
        sample = [query[:SAMPLE] for query in queries]
        compiled = stock_solver(views, stepsize).lower(sample).compile()
        timing = measure(lambda compiled=compiled, sample=sample: compiled(sample), repeats=0)
        milliseconds = 1e3 * timing.steady / SAMPLE
        figures[label] = {
            "ms_per_image": milliseconds,
            "median_excess": np.median(timing.result / optimum.objective[:SAMPLE] - 1),
            "times_slower": milliseconds / figures["projected_gradient"]["ms_per_image"],
        }
    return figures


if __name__ == "__main__":
    peak = peak_flops()
    sets = {name: run(name, peak) for name in feature_sets.TRAIN_FRACTIONS}
    record("solver", {"peak_gflops": peak / 1e9} | sets)
