"""The numerical parts of the methods, each against an independent reference."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator

from jaxemo import metrics, predictors
from jaxemo.estimators import DistributionRegressor
from jaxemo.io.feature_files import read_features
from jaxemo.predictors import neighbours, projection, softmax_regression, validation


@pytest.mark.parametrize("shape", [(80, 30), (20, 60)])
def test_projection_is_standardising_then_pca(shape):
    view = np.random.default_rng(0).normal(size=shape).astype(np.float32) * 10 + 3
    expected = PCA(5).fit_transform(StandardScaler().fit_transform(view))
    expected /= np.sqrt(np.sum(expected**2, axis=1, keepdims=True) + projection.LENGTH_FLOOR)
    rows = projection.apply(projection.fit(view, 5), view)
    np.testing.assert_allclose(np.abs(rows), np.abs(expected), atol=1e-3)


@pytest.mark.parametrize("standardise", [True, False])
def test_projection_ignores_units_constants_and_missing_rows(standardise):
    view = np.random.default_rng(0).normal(size=(30, 4)).astype(np.float32)
    view[:, 0] = 0.1
    expected = projection.apply(projection.fit(view, standardise=standardise), view)
    for scale in (1e-20, 1e25):
        scaled = np.vstack([view * np.float32(scale), np.full((1, 4), np.nan, np.float32)])
        fitted = projection.fit(scaled, standardise=standardise)
        scaled[:, 0] *= 50
        rows = projection.apply(fitted, scaled)
        np.testing.assert_allclose(rows, np.vstack([expected, np.zeros(4)]), atol=1e-5)


def test_softmax_regression_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    features = (np.linalg.qr(random.normal(size=(50, 6)))[0] * np.arange(1, 7)).astype(np.float32)
    labels = random.dirichlet(np.ones(3), 50).astype(np.float32)
    weights = random.uniform(0.5, 1.5, 50).astype(np.float32)
    reference = LogisticRegression(C=2.0, fit_intercept=False, tol=1e-8).fit(
        np.repeat(features, 3, axis=0), np.tile(range(3), 50), (weights[:, None] * labels).ravel()
    )
    examples = softmax_regression.Examples(features, labels, weights, np.zeros_like(labels))
    turned = np.linalg.qr(random.normal(size=(3, 3)))[0].astype(np.float32)
    coefficients = softmax_regression.fit(examples, np.full((1, 1), 2, np.float32), turned)
    np.testing.assert_allclose(coefficients, reference.coef_.T, atol=1e-3)


def test_nearest_rows_across_blocks(monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_ROWS", 16)
    rows, queries = np.split(np.random.default_rng(0).normal(size=(55, 5)).astype(np.float32), [35])
    distances, positions = NearestNeighbors(n_neighbors=6).fit(rows).kneighbors(queries)
    found = neighbours.nearest(rows, queries, 6)
    np.testing.assert_array_equal(found[1], positions)
    np.testing.assert_allclose(found[0], distances**2, atol=1e-4)


def test_mixture_weights_recover_a_planted_mix():
    predictions = np.random.default_rng(0).dirichlet(np.ones(5), (3, 300))
    truth = np.tensordot([0.7, 0.0, 0.3], predictions, 1)
    weights = validation.mixture_weights(truth, predictions, truth.mean(axis=0))
    np.testing.assert_allclose(weights, [0.7, 0, 0.3], atol=0.02)


def test_guided_learns_from_images_beyond_its_landmarks(planted):
    train, test = planted
    truth = test.labels / 20
    few, all_ = (
        predictors.fit("guided", rows, {"landmarks": 16, "carried": 0}).distribution(test)
        for rows in (train.rows(range(16)), train)
    )
    assert np.mean(metrics.kl(truth, all_)) < 0.9 * np.mean(metrics.kl(truth, few))


class AnyTarget(DistributionRegressor):
    """scikit-learn's checks pass one number per row; this makes a distribution of it."""

    def fit(self, X, y):
        return super().fit(X, None if y is None else self._votes(y))

    def score(self, X, y):
        return super().score(X, self._votes(y))

    @staticmethod
    def _votes(y):
        y = np.real(np.asarray(y)).astype(float)
        return np.column_stack([np.abs(y.reshape(len(y), -1) if len(y) else y), np.ones(len(y))])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_estimator_passes_scikit_learns_checks():
    checks = list(estimator_checks_generator(AnyTarget("mean")))
    assert len(checks) > 30
    for estimator, check in checks:
        if "array_api" not in str(check):
            check(estimator)


def test_the_estimator_splits_views_by_columns(planted):
    train, test = planted
    X, new = (np.hstack(list(part.views.values())) for part in planted)
    estimator = DistributionRegressor("knn", view_sizes=[8, 8]).fit(X, train.labels)
    expected = predictors.fit("knn", train).distribution(test)
    np.testing.assert_allclose(estimator.predict(new), expected, atol=1e-6)


def test_photos_are_far_from_a_model_of_abstract_paintings(data):
    paintings, photos = (
        read_features(data / name / "views.npz").select(["siglip2"])
        for name in ("abstract", "flickr_ldl")
    )
    model = predictors.fit("mean", paintings.rows(range(0, 280, 2)))
    assert (
        np.mean(model.predict(paintings.rows(range(1, 280, 2))).novelty > model.far_novelty) < 0.2
    )
    assert np.mean(model.predict(photos).novelty > model.far_novelty) > 0.9


def test_twenty_labels_do_not_spoil_zero_shot(data):
    paintings = read_features(data / "abstract" / "views.npz").select(["siglip2"])
    test = paintings.rows(range(100, 280))
    truth = test.labels / test.labels.sum(axis=1, keepdims=True)
    models = [predictors.fit("guided", paintings.rows(range(at, 100, 5))) for at in range(5)]
    zero_shot, *fitted = (
        np.mean(metrics.kl(truth, model.distribution(test)))
        for model in [predictors.zero_shot_model(test.emotions), *models]
    )
    assert np.mean(fitted) < 1.01 * zero_shot
