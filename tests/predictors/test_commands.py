"""fit, predict and update, from files to files."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import jaxemo
from jaxemo import InputError, datasets
from jaxemo.cli import main
from jaxemo.io.feature_files import write_features
from jaxemo.showcase import paintings

QUICK = {"method": "knn", "views": ["tiny_image"]}


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gallery")
    paintings.generate(folder, count=24)
    return folder


def run(*words):
    return main([str(word) for word in words])


def test_fit_predict_and_score_from_images(gallery, tmp_path, capsys):
    images, votes, model = gallery / "images", gallery / "votes.csv", tmp_path / "model"
    options = (
        "--method",
        "knn",
        "--views",
        "tiny_image",
        "--set",
        "neighbours=1",
        "--set",
        "smoothing=0",
    )
    assert run("fit", images, "--labels", votes, "--out", model, *options) == 0
    outputs = "--out", tmp_path / "p.csv", "--explain", tmp_path / "e.jsonl"
    assert run("predict", images, "--model", model, *outputs) == 0
    capsys.readouterr()
    assert run("score", tmp_path / "p.csv", "--labels", votes, "--json") == 0

    # Each image's nearest training image is itself.
    scores = json.loads(capsys.readouterr().out)
    assert (scores["count"], scores["kl"]) == (24, pytest.approx(0, abs=1e-5))
    for line in (tmp_path / "e.jsonl").read_text().splitlines():
        record = json.loads(line)
        assert record["examples"] == [{"file": record["file"], "share": 1}]
    assert run("predict", images, "--model", model) == 0
    assert capsys.readouterr().out == (tmp_path / "p.csv").read_text()
    assert jaxemo.load(model).image_folder == images
    assert str(gallery) not in "".join(
        p.read_text("latin-1") for p in model.rglob("*") if p.is_file()
    )


def test_an_unreadable_image_stops_the_run_only_if_it_is_needed(gallery, tmp_path):
    images = shutil.copytree(gallery / "images", tmp_path / "images")
    first = min(images.iterdir())
    (images / "unlabelled.jpg").write_bytes(first.read_bytes()[:300])
    model = jaxemo.fit(images, gallery / "votes.csv", **QUICK)
    with pytest.raises(InputError, match=r"unlabelled\.jpg"):
        jaxemo.predict(images, model, out=tmp_path / "p.csv")
    assert not (tmp_path / "p.csv").exists()

    first.write_bytes(b"")
    skipped = jaxemo.fit(images, gallery / "votes.csv", skip_unreadable=True, **QUICK)
    assert skipped.files == model.files[1:]
    np.testing.assert_array_equal(skipped.labels, model.labels[1:])


def test_update_equals_a_fit_on_everything(planted, tmp_path):
    train, test = planted
    jaxemo.fit(train.rows(range(40)), method="knn", out=tmp_path / "model")
    more = train.rows(range(40, 60))
    votes = pd.DataFrame(more.labels, more.files, [name.upper() for name in more.emotions])
    updated = jaxemo.update(
        tmp_path / "model", more, votes.iloc[::-1, ::-1], out=tmp_path / "model"
    )
    assert updated.emotions == train.emotions
    np.testing.assert_array_equal(
        jaxemo.predict(test, tmp_path / "model"),
        jaxemo.predict(test, jaxemo.fit(train, method="knn")),
    )


def test_update_never_confuses_two_images_of_one_name(planted):
    train, test = planted
    model = jaxemo.fit(train, method="mean")
    revoted = jaxemo.update(model, train.rows([0]), [[1, 0, 0, 0]], emotions=train.emotions)
    assert len(revoted.files) == 60
    assert revoted.labels[revoted.files.index("0.jpg")].tolist() == [1, 0, 0, 0]
    other = {**test.rows([0]).views, "files": ["0.jpg"], "labels": [[1, 1, 1, 1]]}
    with pytest.raises(InputError, match=r"another image called '0\.jpg'"):
        jaxemo.update(model, other | {"emotions": train.emotions})


def test_posts_add_their_text_and_may_lack_an_image(gallery, tmp_path):
    images = sorted((gallery / "images").iterdir())
    glad = np.arange(24) % 3 == 0
    posts = pd.DataFrame(
        {
            "id": [f"{number:03d}" for number in range(24)],
            "image": ["", *map(str, images[1:])],
            "text": np.where(glad, "what a wonderful day", "what a horrible day"),
        }
    )
    votes = pd.DataFrame({"id": posts["id"], "joy": 1 + 8 * glad, "anger": 9 - 8 * glad})
    model = jaxemo.fit(posts, votes, **QUICK)
    assert model.views == ["tiny_image", "text", "text_tone"]
    new = pd.DataFrame({"id": ["a", "b"], "text": ["a wonderful trip", "a horrible trip"]})
    assert jaxemo.predict(new, model).distribution.argmax(axis=1).tolist() == [0, 1]


def test_a_feature_file_stands_in_for_the_posts_images(planted):
    posts = pd.DataFrame(
        {"id": ["a", "5.jpg", "c"], "image": ["3.jpg", "", "none.jpg"], "text": "hi"}
    )
    signal = datasets.load(posts, features=planted[0]).views["signal"]
    np.testing.assert_array_equal(signal[:2], planted[0].views["signal"][[3, 5]])
    assert np.isnan(signal[2]).all()


def test_features_that_do_not_fit_the_model_are_named(planted, tmp_path, capsys):
    train, test = planted
    model = jaxemo.fit(train, method="mean", out=tmp_path / "model")
    write_features(test.select(["noise"]), tmp_path / "f.npz")
    assert run("predict", tmp_path / "f.npz", "--model", tmp_path / "model") == 2
    assert "'signal' is missing" in capsys.readouterr().err
    with pytest.raises(InputError, match="'signal' has 3 columns"):
        jaxemo.predict({"noise": test.views["noise"], "signal": test.views["signal"][:, :3]}, model)
    with pytest.raises(InputError, match="also an input"):
        jaxemo.predict(tmp_path / "f.npz", model, out=tmp_path / "f.npz")


def test_zero_shot_beats_the_training_mean_on_real_paintings(data):
    features = datasets.load(data / "abstract" / "views.npz")
    predicted = jaxemo.predict(features, emotions=features.emotions).frame()
    assert jaxemo.score(predicted, features)["kl"] < 0.5
