"""Fine-tuning, on a tiny random ResNet."""

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.linear_model import RidgeCV

import jaxemo
from jaxemo.predictors import cnnr
from jaxemo.predictors.contract import Training
from jaxemo.vision.encoders import loading
from tests import tiny_encoders


@pytest.fixture(autouse=True)
def network(tmp_path, monkeypatch):
    monkeypatch.setenv("JAXEMO_RESNET", str(tiny_encoders.write_resnet(tmp_path / "resnet")))
    monkeypatch.setenv("JAXEMO_PRECISION", "float32")
    return loading.load_resnet(tmp_path / "resnet")


def planted(count):
    """Trunks whose first three channels carry the votes."""
    random = np.random.default_rng(count)
    labels = random.dirichlet(np.ones(3), count).astype(np.float32)
    trunks = random.random((count, 14, 14, 32), np.float32)
    trunks[..., 3:] *= 3 * random.random((count, 1, 1, 29))
    trunks[..., :3] += labels[:, None, None]
    return trunks.reshape(count, -1), labels


def fit(trunks, labels, **settings):
    training = Training(["cnn_trunk"], [trunks], labels, np.ones(len(labels)), list("abc"), {})
    return cnnr.fit(jax.random.key(0), training, cnnr.Settings(**settings))


def test_fine_tuning_moves_every_layer_and_beats_the_frozen_network(network):
    (trunks, labels), (unseen, truth) = planted(640), planted(64)
    tuned = fit(trunks, labels, epochs=6, smoothing=0, learning_rate=0.02)
    frozen = fit(trunks, labels, epochs=1, smoothing=0, learning_rate=1e-12)
    errors = [np.square(cnnr.predict(f, [unseen])[0] - truth).mean() for f in (tuned, frozen)]
    assert errors[0] < 0.7 * errors[1]
    before, after = jax.tree.leaves(network.stages[-1]), jax.tree.leaves(tuned["stage"])
    assert not any(np.array_equal(*pair) for pair in zip(before, after, strict=True))


def test_the_output_layer_starts_from_the_best_ridge():
    random = np.random.default_rng(0)
    features = random.normal(size=(30, 50))
    labels = features[:, :3] + 0.3 * random.normal(size=(30, 3))
    unit = np.square(features - features.mean(0)).sum() / 30
    expected = RidgeCV(cnnr.RIDGES * unit).fit(features, labels)
    weight, bias = cnnr._ridge(features, labels)
    assert_allclose(weight, expected.coef_.T, atol=1e-5)
    assert_allclose(bias, expected.intercept_, atol=1e-5)


def test_unrelated_votes_give_about_the_mean():
    trunks, labels = planted(256)
    fitted = fit(trunks, labels[::-1])
    assert np.abs(cnnr.predict(fitted, [planted(64)[0]])[0] - labels.mean(0)).mean() < 0.03


def test_a_post_without_an_image_gets_the_mean_and_disturbs_no_other():
    trunks, labels = planted(40)
    trunks[5] = np.nan
    fitted = fit(trunks, labels)
    found = cnnr.predict(fitted, [trunks]).distribution
    assert_allclose(found[5], labels.mean(0))
    assert_allclose(found.sum(1), 1, rtol=1e-5)
    assert_allclose(found[6:7], cnnr.predict(fitted, [trunks[6:7]]).distribution, atol=1e-5)


def test_from_a_folder_to_a_saved_model(tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for level in range(10):
        Image.new("RGB", (8, 8), (25 * level, 90, 0)).save(photos / f"{level}.png")
    votes = [[level, 9 - level, 1] for level in range(10)]
    model = jaxemo.fit(photos, votes, method="cnnr", out=tmp_path / "model")
    found = jaxemo.predict(photos, tmp_path / "model").distribution
    assert_array_equal(found, jaxemo.predict(photos, model).distribution)
    assert np.corrcoef(found[:, 0], range(10))[0, 1] > 0.9
