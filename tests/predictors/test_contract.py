"""What every method promises, and what the default promises beyond that."""

import dataclasses
import logging

import numpy as np
import pytest

from jaxemo import InputError, metrics, predictors

METHODS = [name for name, method in predictors.METHODS.items() if not method.own_views]


def kl(features, distribution):
    truth = features.labels / features.labels.sum(axis=1, keepdims=True)
    return float(np.mean(metrics.kl(truth, np.broadcast_to(distribution, truth.shape))))


@pytest.mark.parametrize("method", METHODS)
def test_the_contract(method, planted, tmp_path):
    train, test = planted
    model = predictors.fit(method, train)
    prediction = model.predict(test)
    distribution = prediction.distribution
    assert distribution.min() >= 0
    np.testing.assert_allclose(distribution.sum(axis=1), 1, atol=1e-5)

    if method not in ("mean", "wmmssl-paper"):
        assert kl(test, distribution) < 0.5 * kl(test, model.labels.mean(axis=0))
        assert prediction.weights[:, model.views.index("signal")].mean() > 0.7

    # The examples' votes are really part of the prediction, and each example is listed once.
    carried = np.einsum("tk,tkl->tl", prediction.shares, model.labels[prediction.examples])
    assert np.all(carried <= distribution + 1e-5)
    for record in prediction.explanations():
        shares = [example["share"] for example in record["examples"]]
        assert shares == sorted(shares, reverse=True)
        assert len({example["file"] for example in record["examples"]}) == len(shares)
        assert sum(shares) == pytest.approx(record["carried_by_examples"], abs=1e-5)

    some = [9, 2, 14]
    np.testing.assert_allclose(model.distribution(test.rows(some)), distribution[some], atol=1e-3)

    model.save(tmp_path / "model")
    reloaded = predictors.load(tmp_path / "model")
    assert list(reloaded.predict(test).explanations()) == list(prediction.explanations())
    np.testing.assert_array_equal(reloaded.distribution(test), distribution)
    np.testing.assert_array_equal(predictors.fit(method, train).distribution(test), distribution)


def test_the_papers_weights_go_to_the_view_that_is_easy_to_rebuild(planted):
    train, test = planted
    assert predictors.fit("wmmssl-paper", train).predict(test).weights[:, 0].mean() > 0.5


def test_guided_is_mostly_its_examples_and_never_zero(planted):
    train, test = planted
    unused = dataclasses.replace(train, labels=train.labels * [1, 1, 1, 0])
    prediction = predictors.fit("guided", unused).predict(test)
    assert prediction.distribution.min() > 0
    assert prediction.distribution[:, 3].max() < 0.05
    assert prediction.shares.sum(axis=1).min() > 0.5


def test_guided_falls_back_to_the_mean_on_shuffled_votes(planted):
    train, test = planted
    shuffled = np.random.default_rng(1).permutation(train.labels)
    model = predictors.fit("guided", dataclasses.replace(train, labels=shuffled))
    assert np.abs(model.distribution(test) - model.labels.mean(axis=0)).mean() < 0.03


def test_disagreement_follows_the_votes(planted):
    train, test = planted
    prediction = predictors.fit("guided", train).predict(test)
    observed = 1 - np.sum(test.labels * (test.labels - 1), axis=1) / (20 * 19)
    assert np.mean((prediction.disagreement - observed) ** 2) < np.var(observed)
    assert prediction.disagreement.mean() == pytest.approx(observed.mean(), abs=0.06)


def test_a_folder_far_from_the_training_set_gets_a_warning(planted, caplog):
    train, test = planted
    model = predictors.fit("mean", train)
    random = np.random.default_rng(2)
    strange = {
        name: view.std() * random.normal(size=view.shape) for name, view in test.views.items()
    }
    with caplog.at_level(logging.WARNING, "jaxemo"):
        usual = model.predict(test).novelty
        assert not caplog.text
        far = model.predict(dataclasses.replace(test, views=strange)).novelty
    assert "lie far" in caplog.text
    assert np.median(usual) == pytest.approx(1, abs=0.2)
    assert np.median(far) > 1.3


@pytest.mark.parametrize("method", ["guided", "wmmssl", "probe", "knn", "svr"])
def test_two_identical_images_are_enough(method, planted):
    train, test = planted
    twins = dataclasses.replace(train.rows([0, 0]), files=["a", "b"])
    distribution = predictors.fit(method, twins.select(["signal"])).distribution(test)
    np.testing.assert_allclose(distribution[0], train.labels[0] / 20, atol=0.1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"alhpa": 1}, "Did you mean 'alpha'"),
        ({"beta": 0}, "above 0"),
        ({"alpha": "big"}, "a number"),
        ({"alpha": float("nan")}, "at least 0"),
        ({"smoothing": 2}, "at most 1"),
        ({"dimensions": 2.5}, "whole number"),
    ],
)
def test_bad_settings_are_named(settings, message, planted):
    with pytest.raises(InputError, match=message):
        predictors.fit("wmmssl", planted[0], settings)
