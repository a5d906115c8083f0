import json
import logging
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import jaxemo
from jaxemo.cli import main
from jaxemo.errors import InputError
from jaxemo.predictors import Model
from jaxemo.retrieval import store
from jaxemo.vision.encoders import weights

VIEW = "tiny_image"


def paint(path, seed):
    """Reddish for an even seed, bluish for an odd one."""
    pixels = np.random.default_rng(seed).integers(0, 90, (8, 8, 3), np.uint8)
    pixels[..., seed % 2 * 2] += 150
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch, caplog):
    monkeypatch.setattr(weights, "at_hand", lambda _: False)
    monkeypatch.setattr(weights, "folder", lambda name: pytest.fail(f"{name} was wanted"))
    caplog.set_level(logging.INFO, "jaxemo")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Red images anger, and blue ones sadden."""
    folder = tmp_path_factory.mktemp("training")
    for seed in range(10):
        paint(folder / f"{seed}.png", 100 + seed)
    votes = [[9, 1], [1, 9]] * 5
    return jaxemo.fit(folder, votes, emotions=["anger", "sadness"], views=VIEW, method="knn")


@pytest.fixture
def photos(tmp_path):
    for seed in range(4):
        paint(tmp_path / "photos" / "trip" / f"{seed}.png", seed)
    return tmp_path / "photos"


@pytest.fixture
def predicted(monkeypatch):
    """The names that models have been asked about."""
    names, predict = [], Model.predict
    monkeypatch.setattr(
        Model, "predict", lambda m, rows: names.extend(rows.files) or predict(m, rows)
    )
    return names


def assert_same(index, other):
    assert {k: list(v) for k, v in index.strings.items()} == {
        k: list(v) for k, v in other.strings.items()
    }
    assert index.arrays.keys() == other.arrays.keys()
    for name, array in index.arrays.items():
        np.testing.assert_allclose(array, other.arrays[name], atol=1e-5, err_msg=name)


def test_the_three_commands_work_without_a_download(photos, model, tmp_path, capsys):
    model.save(tmp_path / "model")
    index, example = f"{tmp_path}/index", tmp_path / "example.png"
    paint(example, 51)
    assert main(["index", str(photos), "--model", f"{tmp_path}/model", "--out", index]) == 0
    for query in (["--emotion", "sadness=1"], ["--like", str(example)]):
        assert main(["search", index, *query, "--top", "2", "--json"]) == 0
        files = {hit["file"] for hit in json.loads(capsys.readouterr().out)}
        assert files == {"trip/1.png", "trip/3.png"}
    assert main(["report", index, "--out", f"{tmp_path}/report"]) == 0
    assert capsys.readouterr().out == f"{tmp_path / 'report' / 'index.html'}\n"
    assert len(list((tmp_path / "report" / "thumbnails").iterdir())) > 4  # Training images too.


def test_the_index_holds_what_predict_says(photos, model):
    index, prediction = jaxemo.index(photos, model=model), jaxemo.predict(photos, model)
    assert list(index.ids) == prediction.files
    for name in ("distribution", "disagreement", "novelty"):
        assert index.arrays[name] == pytest.approx(getattr(prediction, name), abs=1e-6)
    assert index.arrays["examples"][:, 0].tolist() == prediction.examples[:, 0].tolist()


def test_indexing_again_handles_only_what_differs(photos, model, tmp_path, predicted, caplog):
    out = tmp_path / "index"
    jaxemo.index(photos, out, model=model)
    predicted.clear()
    jaxemo.index(photos, out, model=model)
    assert predicted == []

    (photos / "trip/0.png").rename(photos / "a.png")
    (photos / "trip/1.png").unlink()
    paint(photos / "trip/2.png", 7)
    paint(photos / "z.png", 8)
    jaxemo.index(photos, out, model=model)
    assert predicted == ["trip/2.png", "z.png", "a.png"]  # The last only keeps the batch usable.
    assert "4 images: 2 added, 1 changed, 2 removed" in caplog.text
    assert_same(store.load(out), jaxemo.index(photos, model=model))


def test_an_indexed_example_is_read_again_only_if_it_has_changed(photos, model, monkeypatch):
    index = jaxemo.index(photos, model=model)
    paint(photos / "trip/0.png", 1)
    assert jaxemo.search(index, like=photos / "trip/0.png")[0]["id"] == "trip/1.png"
    monkeypatch.delattr("jaxemo.vision.extraction.extract")
    assert jaxemo.search(index, like=photos / "trip/2.png")[0]["id"] == "trip/2.png"


def test_another_model_replaces_every_row(photos, model, tmp_path):
    jaxemo.index(photos, tmp_path / "index", model=model)
    mean = jaxemo.fit(model.training, method="mean")
    index = jaxemo.index(photos, tmp_path / "index", model=mean)
    assert index.arrays["distribution"] == pytest.approx(np.full((4, 2), 0.5))


def test_an_unreadable_image_stops_the_run_or_is_tried_again_next_time(photos, model, tmp_path):
    out = tmp_path / "index"
    jaxemo.index(photos, out, model=model)
    (photos / "new.png").write_text("half a download")
    with pytest.raises(InputError, match=r"new\.png cannot be read"):
        jaxemo.index(photos, out, model=model)
    assert len(store.load(out)) == 4
    assert len(jaxemo.index(photos, out, model=model, skip_unreadable=True)) == 4
    paint(photos / "new.png", 9)
    assert len(jaxemo.index(photos, out, model=model)) == 5


def test_posts_keep_their_row_without_an_image(photos, model, tmp_path):
    table, out = tmp_path / "posts.csv", tmp_path / "index"
    table.write_text("id,image,text\n007,photos/trip/0.png,NA\nb,photos\\trip\\1.png,sea\n")
    jaxemo.index(table, out, model=model)
    table.write_text(table.read_text() + "c,,just the sea\nd,lost.png,sea gone\n")
    index = jaxemo.index(table, out, model=model, skip_unreadable=True)
    assert {hit["id"] for hit in jaxemo.search(out, "sea")} == {"b", "c", "d"}
    assert [hit["id"] for hit in jaxemo.search(out, emotion="anger")] == ["007", "b"]
    assert [index.image(row) for row in range(4)] == [*sorted(photos.rglob("[01].png")), None, None]
    assert index.frame()["anger"].isna().tolist() == [False, False, True, True]


def test_captions_beside_images_are_read_but_a_readme_is_not(photos, model):
    (photos / "README.txt").write_bytes(b"caf\xe9")
    assert len(jaxemo.index(photos, model=model)) == 4
    (photos / "README.txt").unlink()
    (photos / "trip/2.txt").write_text("A volcano")
    assert jaxemo.search(jaxemo.index(photos, model=model), "volcano")[0]["id"] == "trip/2.png"


def test_features_stand_in_for_images(photos, model, tmp_path, predicted):
    features = jaxemo.features(photos, views=VIEW)
    direct = jaxemo.index(photos, model=model).arrays["distribution"]
    jaxemo.index(features.rows([0, 1, 2]), tmp_path / "index", model=model)
    predicted.clear()
    index = jaxemo.index(features, tmp_path / "index", model=model)
    assert predicted[:-1] == ["trip/3.png"]
    assert index.arrays["distribution"] == pytest.approx(direct)
    page = jaxemo.report(index, tmp_path / "report", images=photos)
    assert '\\"thumbnails\\":[\\"\\"' not in (page.parent / "data.js").read_text()

    posts = pd.DataFrame({"id": ["x", "y"], "image": ["trip/3.png", "trip/0.png"]})
    joined = jaxemo.index(posts, model=model, features=features)
    assert joined.arrays["distribution"] == pytest.approx(direct[[3, 0]])


def test_without_a_model_the_emotions_are_zero_shot():
    from jaxemo.vision import zero_shot

    embeddings = np.random.default_rng(0).normal(size=(3, 768))
    index = jaxemo.index({"siglip2": embeddings})
    assert index.embedded
    assert index.about.emotions == list(zero_shot.MIKELS)
    assert index.arrays["distribution"] == pytest.approx(
        zero_shot.distribution(embeddings), abs=1e-5
    )


def test_an_index_finds_its_images_after_moving_with_them_or_alone(photos, model, tmp_path):
    jaxemo.index(photos, tmp_path / "index", model=model)
    for name in ("index", "photos"):
        shutil.copytree(tmp_path / name, tmp_path / "copy" / name)
    shutil.copytree(tmp_path / "index", tmp_path / "alone" / "index")
    assert store.load(tmp_path / "copy/index").image(0) == tmp_path / "copy/photos/trip/0.png"
    assert store.load(tmp_path / "alone/index").image(0) == photos / "trip/0.png"


@pytest.mark.parametrize("name", ["index.json", "distribution.npy", "ids.bounds.npy"])
def test_a_damaged_index_is_named_and_can_be_made_again(photos, model, tmp_path, name):
    whole = jaxemo.index(photos, out := tmp_path / "index", model=model)
    (out / name).write_bytes((out / name).read_bytes()[:-8])
    with pytest.raises(InputError, match="is damaged"):
        jaxemo.search(out, emotion="anger")
    jaxemo.index(photos, out, model=model)
    assert_same(store.load(out), whole)


def test_other_folders_and_newer_formats_are_refused(photos, model, tmp_path):
    with pytest.raises(InputError, match="is not an index"):
        jaxemo.search(photos, emotion="anger")
    with pytest.raises(InputError, match="jaxemo did not make it"):
        jaxemo.index(photos, photos, model=model)
    jaxemo.index(photos, out := tmp_path / "index", model=model)
    (out / "index.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="upgrade"):
        jaxemo.index(photos, out, model=model)
