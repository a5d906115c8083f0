import jax
import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance

from jaxemo import metrics


def clark(p, q):
    return np.sqrt(sum(((a - b) / (a + b)) ** 2 for a, b in zip(p, q, strict=True) if a + b))


REFERENCES = {
    "ssd": distance.sqeuclidean,
    "kl": lambda p, q: stats.entropy(p, np.maximum(q, 1e-7)),
    "bc": lambda p, q: 1 - distance.sqeuclidean(np.sqrt(p), np.sqrt(q)) / 2,
    "r2": lambda p, q: stats.pearsonr(p, q).statistic ** 2,
    "chebyshev": distance.chebyshev,
    "clark": clark,
    "canberra": distance.canberra,
    "cosine": lambda p, q: 1 - distance.cosine(p, q),
    "intersection": lambda p, q: 1 - distance.cityblock(p, q) / 2,
    "top1": lambda p, q: p[q.argmax()] == p.max(),
}


@pytest.fixture(scope="module")
def sparse_pair():
    random = np.random.default_rng(0)
    truth = random.multinomial(5, np.ones(8) / 8, 40) / 5
    predicted = random.random((40, 8)) * (random.random((40, 8)) < 0.7)
    return truth, predicted / predicted.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("name", metrics.METRICS)
def test_agrees_with_scipy_and_has_finite_gradients_at_zero(name, sparse_pair):
    metric = getattr(metrics, name)
    expected = [REFERENCES[name](p, q) for p, q in zip(*sparse_pair, strict=True)]
    np.testing.assert_allclose(jax.jit(metric)(*sparse_pair), expected, atol=2e-5)

    truth, predicted = sparse_pair
    gradient = jax.jit(jax.grad(lambda p, q: metric(p, q).sum(), (0, 1)))
    assert np.isfinite([gradient(truth, predicted), gradient(truth, truth)]).all()


def test_only_kl_clips():
    truth, predicted = np.array([[1.0, 0.0]]), np.array([[0.0, 1.0]])
    scores = jax.jit(metrics.all_metrics)(truth, predicted, 1e-3)
    assert scores["kl"] == pytest.approx(np.log(1e3))
    assert (scores["bc"], scores["canberra"]) == (0, 2)


def test_a_uniform_distribution_has_no_correlation():
    uniform = np.full((1, 7), 1 / 7)
    assert metrics.r2(uniform, uniform) == metrics.r2(np.eye(7)[:1], uniform) == 0


def test_top1_with_ties():
    truth = np.array([[0.4, 0.4, 0.2], [0.6, 0.2, 0.2]])
    predicted = np.array([[0.1, 0.8, 0.1], [0.4, 0.4, 0.2]])
    assert metrics.top1(truth, predicted).tolist() == [1, 0.5]
