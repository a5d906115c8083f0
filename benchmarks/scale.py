"""WMMSSL and `guided` on large generated training sets, each size in a process of its own.

python -m benchmarks.scale
"""

import multiprocessing
import resource
import time
from unittest import mock

import numpy as np
from scipy.special import softmax

from benchmarks.harness import measure, record
from jaxemo import metrics, predictors, wmmssl
from jaxemo.io.feature_files import FeatureSet

VIEWS, WIDTH, CAUSES, EMOTIONS = 6, 50, 16, 8


def generate(count, seed):
    """Unit-length views that share some causes, and the distributions that those causes give."""
    fixed, random = np.random.default_rng(0), np.random.default_rng(seed)
    causes = random.standard_normal((count, CAUSES), np.float32)
    views = []
    for _ in range(VIEWS):
        view = random.standard_normal((count, WIDTH), np.float32)
        view += causes @ (0.35 * fixed.standard_normal((CAUSES, WIDTH), np.float32))
        view /= np.linalg.norm(view, axis=1, keepdims=True)
        views.append(view)
    logits = causes @ fixed.standard_normal((CAUSES, EMOTIONS), np.float32) / 3
    return views, softmax(logits, axis=1)


def peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def solver(size, query_count, beside_full):
    dictionary, (queries, _) = wmmssl.prepare(*generate(size, 1)), generate(query_count, 2)
    timing = measure(lambda: wmmssl.solve(dictionary, queries), repeats=1 if size > 1e5 else 3)
    figures = {
        "ms_per_image": 1e3 * timing.steady / query_count,
        "share_converged": np.mean(timing.result.converged),
        "mean_steps": np.mean(timing.result.steps),
        "peak_gigabytes": peak_gigabytes(),
    }
    if beside_full:
        # The same solver stepping on all N rows. Its first round stands for its compilation.
        few = [query[:32] for query in queries]
        with mock.patch.object(wmmssl.working_sets, "SIZES", (size,)):
            wmmssl.solve(dictionary, few, max_steps=1)
            full = measure(lambda: wmmssl.solve(dictionary, few, max_steps=400), repeats=0)
        figures |= {
            "full_ms_per_image": 1e3 * full.steady / 32,
            "full_share_converged": np.mean(full.result.converged),
            "largest_excess_over_full": np.max(
                timing.result.objective[:32] / full.result.objective - 1
            ),
        }
    return figures


def guided(size):
    def feature_set(count, seed):
        views, truth = generate(count, seed)
        votes = np.random.default_rng(seed).multinomial(10, truth.astype(float) * (1 - 1e-6))
        named = {f"view_{m}": view for m, view in enumerate(views)}
        return FeatureSet([*map(str, range(count))], named, votes, [*"abcdefgh"]), truth

    (train, _), (test, truth) = feature_set(size, 1), feature_set(256, 2)
    start = time.perf_counter()
    model = predictors.fit("guided", train)
    seconds = time.perf_counter() - start
    timing = measure(lambda: model.distribution(test), repeats=1)
    return {
        "fit_seconds": seconds,
        "predict_ms_per_image": 1e3 * timing.steady / 256,
        "kl_from_truth": np.mean(metrics.kl(truth, timing.result)),
        "peak_gigabytes": peak_gigabytes(),
    }


def isolated(function, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        figures = pool.apply(function, arguments)
    print(function.__name__, arguments, figures, flush=True)
    return figures


if __name__ == "__main__":
    cases = [(1000, 512, False), (100_000, 256, True), (1_000_000, 64, False)]
    figures = {"solver": {case[0]: isolated(solver, *case) for case in cases}}
    figures["guided"] = {size: isolated(guided, size) for size in (1000, 100_000, 1_000_000)}
    record("scale", figures)
