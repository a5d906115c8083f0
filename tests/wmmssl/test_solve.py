"""The solvers against a conic solver, and against themselves under batching and transforms."""

import functools

import cvxpy as cp
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxemo import InputError, wmmssl
from jaxemo.predictors import projection
from jaxemo.wmmssl.single_view import EPSILON, sparsify

SOLVERS = list(wmmssl.SOLVERS)


def make_problem(size=30, widths=(4, 9, 40), queries=4, seed=0):
    random = np.random.default_rng(seed)
    shared = random.normal(size=(size + queries, 3))
    views = [
        (shared @ random.normal(size=(3, d)) + random.normal(size=(size + queries, d)) + 2)
        / d**0.5
        / 2
        for d in widths
    ]
    views = [view.astype(np.float32) for view in views]
    labels = random.dirichlet(np.ones(5), size).astype(np.float32)
    return [view[:size] for view in views], labels, [view[size:] for view in views]


def conic_optimum(views, query, weights, alpha):
    """The least J for fixed weights, without its β term, and the Θ that reaches it."""
    theta = cp.Variable((len(views[0]), len(views)), nonneg=True)
    parts = enumerate(zip(views, query, weights, strict=True))
    data = sum(float(w) * cp.sum_squares(y - x.T @ theta[:, m]) for m, (x, y, w) in parts)
    cost = data + alpha * cp.sum(cp.norm(theta, 2, axis=1))
    return cp.Problem(cp.Minimize(cost), [cp.sum(theta, axis=0) == 1]).solve(
        cp.CLARABEL
    ), theta.value


def assert_optimal(views, labels, queries, solution, alpha, beta, scale=1.0):
    assert np.all(solution.converged)
    for row, weights in enumerate(np.asarray(solution.weights, float)):
        least, _ = conic_optimum(
            [view / scale for view in views],
            [query[row] / scale for query in queries],
            weights,
            alpha / scale**2,
        )
        reached = (float(solution.objective[row]) - beta * np.sum(weights**2)) / scale**2
        assert reached == pytest.approx(least, rel=2e-4, abs=2e-5)


@pytest.mark.parametrize("solver", SOLVERS)
def test_each_solver_reaches_the_conic_optimum(solver):
    views, labels, queries = make_problem()
    views[0][7], views[1][7], views[2][7] = views[0][3], views[1][3], views[2][3]
    weights = np.float32([0.5, 0.3, 0.2])
    solve = functools.partial(wmmssl.solve, weights=weights, solver=solver, tolerance=5e-4)
    for alpha, scale in [(0.1, 1), (0, 1), (1, 1), (1e5, 1e3), (1e-7, 1e-3)]:
        scaled, asked = [scale * view for view in views], [scale * query for query in queries]
        solution = solve(wmmssl.prepare(scaled, labels), asked, float(alpha), 2.0 * scale**2)
        assert_optimal(scaled, labels, asked, solution, alpha, 2 * scale**2, scale)


def test_the_distribution_is_the_conic_solvers():
    views, labels, queries = make_problem()
    solution = wmmssl.solve(wmmssl.prepare(views, labels), queries)
    for row, weights in enumerate(np.asarray(solution.weights)):
        _, theta = conic_optimum(views, [query[row] for query in queries], weights, 0.1)
        exact = labels.T @ theta @ weights
        np.testing.assert_allclose(solution.distribution[row], exact, atol=0.01)


@pytest.mark.parametrize("solver", SOLVERS[:2])
def test_free_weights_are_optimal_for_the_coefficients_and_they_for_the_weights(solver):
    views, labels, queries = make_problem()
    dictionary = wmmssl.prepare(views, labels)
    solution = wmmssl.solve(dictionary, queries, solver=solver, tolerance=1e-3)
    assert_optimal(views, labels, queries, solution, 0.1, 2.0)
    for row, theta in enumerate(np.asarray(wmmssl.coefficients(dictionary, solution))):
        query = [query[row] for query in queries]
        errors = [np.sum((y - x.T @ t) ** 2) for x, y, t in zip(views, query, theta.T, strict=True)]
        w = cp.Variable(3, nonneg=True)
        cp.Problem(cp.Minimize(errors @ w + 2 * cp.sum_squares(w)), [cp.sum(w) == 1]).solve()
        np.testing.assert_allclose(solution.weights[row], w.value, atol=1e-4)
        np.testing.assert_allclose(theta.sum(axis=0), 1, atol=1e-5)
        recomputed = wmmssl.objective(views, query, theta, solution.weights[row], 0.1, 2.0)
        np.testing.assert_allclose(solution.objective[row], recomputed, rtol=1e-5)


@pytest.mark.parametrize("scale", [1e3, 1e-3])
def test_default_penalties_work_on_views_of_any_scale(scale):
    views, labels, queries = make_problem()
    views, queries = [scale * view for view in views], [scale * query for query in queries]
    solution = wmmssl.solve(wmmssl.prepare(views, labels), queries)
    assert np.all(solution.converged)
    for row, weights in enumerate(np.asarray(solution.weights, float)):
        unit = max(scale, 1)
        problem = [view / unit for view in views], [query[row] / unit for query in queries]
        least, _ = conic_optimum(*problem, weights, 0.1 / unit**2)
        assert solution.objective[row] == pytest.approx(
            least * unit**2 + 2 * np.sum(weights**2), rel=2e-4
        )


def test_working_sets_give_the_full_problems_answer_even_when_the_first_is_too_small():
    views, labels, queries = make_problem(size=300, widths=(100, 100), queries=2)
    queries = [
        np.stack([q[0], 0.9 * v.mean(0) + 0.1 * q[1]]) for v, q in zip(views, queries, strict=True)
    ]
    solution = wmmssl.solve(wmmssl.prepare(views, labels), queries, alpha=1e-3, tolerance=2e-3)
    assert np.count_nonzero(wmmssl.contributions(solution)[1]) > 64
    assert_optimal(views, labels, queries, solution, 1e-3, 2.0)


def test_a_large_training_set_is_searched_to_its_last_row():
    views, labels, queries = make_problem(size=4500, widths=(6, 6), queries=2)
    for view, query in zip(views, queries, strict=True):
        query[0] = 2 + query[0]
        view[-1] = query[0] - 0.1
    dictionary = wmmssl.prepare(views, labels)
    solution = wmmssl.solve(dictionary, queries, tolerance=2e-3)
    assert_optimal(views, labels, queries, solution, 0.1, 2.0)
    assert wmmssl.coefficients(dictionary, solution)[0, -1].min() > 0.9
    assert all(len(set(row)) == len(row) for row in solution.indices.tolist())


def test_a_query_does_not_depend_on_its_batch():
    views, labels, queries = make_problem(size=200, widths=(8, 12), queries=40)
    dictionary = wmmssl.prepare(views, labels)
    together = wmmssl.solve(dictionary, queries)
    chosen = np.array([39, 5, 22])
    apart = wmmssl.solve(dictionary, [query[chosen] for query in queries])
    # Each batch size is its own program, whose rounding the steps can magnify.
    np.testing.assert_allclose(apart.distribution, together.distribution[chosen], atol=5e-4)
    np.testing.assert_allclose(apart.objective, together.objective[chosen], rtol=1e-5)


def test_solve_composes_with_jit_and_with_vmap_over_the_penalties():
    views, labels, queries = make_problem()
    dictionary = wmmssl.prepare(views, labels)
    alphas, betas = jnp.array([0.0, 0.1, 0.5]), jnp.array([2.0, 0.5, 8.0])
    swept = jax.jit(jax.vmap(wmmssl.solve, (None, None, 0, 0)))(dictionary, queries, alphas, betas)
    for row, (alpha, beta) in enumerate(zip(alphas.tolist(), betas.tolist(), strict=True)):
        alone = wmmssl.solve(dictionary, queries, alpha, beta)
        # Two programs round differently, and so may stop at different points near the optimum.
        np.testing.assert_allclose(swept.distribution[row], alone.distribution, atol=5e-3)


def test_running_out_of_steps_is_reported_per_query():
    views, labels, queries = make_problem()
    dictionary = wmmssl.prepare(views, labels)
    needed = np.asarray(wmmssl.solve(dictionary, queries, tolerance=1e-4).steps)
    solution = wmmssl.solve(dictionary, queries, tolerance=1e-4, max_steps=int(needed.min()))
    assert solution.converged.tolist() == (needed == needed.min()).tolist() != [True] * 4
    np.testing.assert_allclose(solution.distribution.sum(axis=1), 1, atol=1e-5)


def test_a_nan_query_is_not_converged_and_harms_no_other():
    views, labels, queries = make_problem()
    queries[1][2, 0] = np.nan
    solution = wmmssl.solve(wmmssl.prepare(views, labels), queries)
    assert solution.converged.tolist() == [True, True, False, True]


def test_it_converges_when_a_small_beta_leaves_views_without_weight(data):
    with np.load(data / "abstract" / "views.npz") as file:
        raw = [file[name] for name in ("gist", "colour", "lbp", "layout", "siglip2")]
        labels = file["labels"][:224]
    views = projection.apply_all([projection.fit(view[:224]) for view in raw], raw)
    dictionary = wmmssl.prepare([view[:224] for view in views], labels)
    solution = wmmssl.solve(dictionary, [view[224:] for view in views], alpha=0.01, beta=0.01)
    assert np.mean(solution.weights == 0) > 0.5
    assert np.all(solution.converged)


def test_momentum_does_not_swing_for_ever_on_real_near_duplicates(data):
    with np.load(data / "emotion6" / "views.npz") as file:
        order = np.random.default_rng(1005).permutation(1980)
        raw, labels = file["clip"][order].astype(np.float32), file["labels"][order]
    view = projection.apply(projection.fit(raw[:990], standardise=False), raw)
    solution = wmmssl.solve(wmmssl.prepare([view[:990]], labels[:990]), [view[990:]], max_steps=200)
    assert np.all(solution.converged)


def test_one_view_recovers_a_planted_mix_and_ssl_thins_it():
    (view,), labels, _ = make_problem(widths=(40,))
    planted = np.zeros((1, 30), np.float32)
    planted[0, [2, 11, 17]] = 0.5, 0.3, 0.2
    dictionary = wmmssl.prepare([view], labels)
    exact = wmmssl.solve(dictionary, [planted @ view])
    np.testing.assert_allclose(exact.distribution, planted @ labels, atol=2e-3)

    noisy = planted @ view + np.random.default_rng(0).normal(0, 0.03, (1, 40)).astype(np.float32)
    start = wmmssl.solve(dictionary, [noisy])
    thinned = sparsify(dictionary, noisy, start, 4e-3)
    assert np.count_nonzero(start.values) > 5
    assert sorted(thinned.indices[0][thinned.values[0, 0] > 0].tolist()) == [2, 11, 17]
    assert thinned.objective[0] < start.residuals[0, 0] + 4e-3 * np.sum(
        np.log1p(start.values / EPSILON)
    )


def test_the_objective_has_a_finite_gradient_where_coefficients_are_zero():
    views, _, queries = make_problem()
    theta = jnp.zeros((30, 3)).at[0].set(1)
    arguments = views, [query[0] for query in queries], theta, jnp.ones(3) / 3, 0.1, 2.0
    assert np.isfinite(jax.grad(wmmssl.objective, argnums=2)(*arguments)).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"beta": 0}, "positive"), ({"alpha": -1}, "0 or more"), ({"solver": "irsl"}, "'irls'")],
)
def test_bad_arguments_are_named(options, message):
    views, labels, queries = make_problem()
    with pytest.raises(InputError, match=message):
        wmmssl.solve(wmmssl.prepare(views, labels), queries, **options)


def test_it_converges_where_one_training_image_is_most_of_the_answer(data):
    with np.load(data / "emotion6" / "views.npz") as file:
        raw, labels = (
            [file[name][::2] for name in ("clip", "ldl168", "pca300")],
            file["labels"][::2],
        )
    _, views = projection.fit_all([view.astype(np.float32) for view in raw], 40)
    guides = 3 * labels, 3 * (0.7 * labels + 0.3 * np.roll(labels, 1, axis=0))
    training, queries = ([np.hstack([view, guide]) for view in views] for guide in guides)
    dictionary = wmmssl.prepare(training, labels)
    solution = wmmssl.solve(dictionary, queries, 0.2, weights=np.float32([0.9, 0.04, 0.06]))
    assert np.all(solution.converged)
