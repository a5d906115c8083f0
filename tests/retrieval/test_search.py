import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import jaxemo
from jaxemo.cli import main
from jaxemo.errors import InputError
from jaxemo.retrieval import ranking, store, vectors, words
from jaxemo.vision import texts

DOG, CAT, CAR = np.eye(3, dtype=np.float32)
# id, text, subject, then sadness, awe and fear.
ENTRIES = [
    ("happy dog", "", DOG, [0.05, 0.9, 0.05]),
    ("sad dog", "", DOG, [0.6, 0.2, 0.2]),
    ("very sad cat", "", CAT, [0.95, 0.05, 0.0]),
    ("mixed car", "", CAR, [0.0, 0.7, 0.3]),
    ("=1+1", "Our \x1b[31m babies at the beach", CAR, [0.3, 0.3, 0.4]),
    ("no image", "the baby", 0 * CAR, [0, 0, 0]),
]


def make_index(embedded=False):
    names, captions, subjects, shares = zip(*ENTRIES, strict=True)
    about = store.Description(
        emotions=["Sadness", "awe", "fear"],
        vector_views={"siglip2" if embedded else "gist": None},
        topics=["animals", "roads"],
        topic_emotions=["joy", "fear"],
    )
    animal = np.array([0.9, 0.8, 0.7, 0.1, 0.2, 0.5])
    arrays = {
        "distribution": np.array(shares, np.float32),
        "disagreement": np.array([0.2, 0.56, 0.1, 0.42, 0.66, np.nan], np.float32),
        "vectors": np.array(subjects),
        "topics": np.c_[animal, 1 - animal],
        "topic_emotions": np.c_[animal, 1 - animal],
    }
    files = [f"{row}.jpg" for row in range(5)]
    return store.assemble(about, {"ids": names, "texts": captions, "files": [*files, ""]}, arrays)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("search") / "index"
    make_index().save(path)
    return path


def found(index, text=None, **parts):
    return [hit["id"] for hit in jaxemo.search(index, text, **parts)]


def test_one_emotion_ranks_by_its_share(saved):
    results = jaxemo.search(saved, emotion="sadness")
    assert [hit["id"] for hit in results] == ["very sad cat", "sad dog", "=1+1", "happy dog"]
    assert results.scores == pytest.approx([0.95, 0.6, 0.3, 0.05])


@pytest.mark.parametrize(
    "mixture", ["awe=0.7,fear=0.3", " AWE = 70, Fear=30", {"fear": 3, "awe": 7}]
)
def test_a_mixture_finds_its_like_not_its_extreme(saved, mixture):
    best = jaxemo.search(saved, emotion=mixture)[0]
    assert best == {"id": "mixed car", "file": "3.jpg", "score": pytest.approx(1)}


def test_sad_dogs_come_before_sadder_cats_and_doggier_dogs(monkeypatch):
    # SigLIP 2's own scale, with the cosines of a clear match and of none.
    monkeypatch.setattr(texts, "calibration", lambda: (112.7, -16.8))
    monkeypatch.setattr(texts, "embed_texts", lambda _: 0.13 * DOG[None] + 0.03 * CAT[None])
    index = make_index(embedded=True)
    assert found(index, "puppy", emotion="sadness=1")[:2] == ["sad dog", "happy dog"]
    assert "no image" not in found(index, "puppy")
    assert "no image" in found(index, "baby")[:3]


def test_parts_combine(saved):
    assert found(saved, "dog", emotion="sadness") == ["sad dog", "happy dog"]
    assert found(saved, like="happy dog", emotion="sadness")[0] == "sad dog"
    assert found(saved, like="3.jpg", disagreement="high")[0] == "=1+1"
    assert found(saved, topic=1, emotion="sadness")[0] == "very sad cat"


def test_topics_their_emotions_and_disagreement(saved):
    assert found(saved, topic=0)[0] == found(saved, emotion="joy")[0] == "happy dog"
    assert found(saved, topic="Roads")[0] == found(saved, topic_emotion="fear")[0] == "mixed car"
    assert found(saved, emotion="fear")[0] == "=1+1"
    low = found(saved, disagreement="low")
    assert low == ["very sad cat", "happy dog", "mixed car", "sad dog", "=1+1"]
    assert found(saved, disagreement="high") == low[::-1]


def test_words_match_plurals_and_prefer_the_whole_query(saved):
    assert found(saved, "Baby") == ["no image", "=1+1"]
    assert found(saved, "baby beaches") == ["=1+1", "no image"]
    assert found(saved, "zebra") == []


@pytest.mark.parametrize("query", ["zurich", "2019", "lake trip", "IMG_0042.JPG", "東京", "😍"])
def test_words_are_found_in_names_and_texts(query):
    index = words.build(["2019/ZürichLakeTrip/IMG_0042.jpg", "b.jpg"], ["東京タワー 😍", "other"])
    matches = words.match(index, query)
    assert matches[0] > 0.7
    assert matches[1] == 0


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"emotion": "saddness"}, "Did you mean 'Sadness'.*Sadness, awe, fear, joy"),
        ({"emotion": "awe=lots"}, "give a number"),
        ({"emotion": "awe=-1"}, "give a number"),
        ({"emotion": "awe=nan"}, "give a number"),
        ({"emotion": "awe=0"}, "above 0"),
        ({"emotion": ""}, "above 0"),
        ({"emotion": "awe,Awe"}, "twice"),
        ({"emotion": "awe,joy"}, "from one model"),
        ({"topic": 2}, "0 animals; 1 roads"),
        ({"topic": -1}, "unknown topic"),
        ({"like": "nowhere.jpg"}, "neither an image file"),
        ({"like": "no image"}, "neither an image file"),
        ({"disagreement": "some"}, "high, low"),
        ({"text": " "}, "empty"),
        ({"emotion": "awe", "top": 0}, "at least 1"),
        ({"emotion": "awe", "sheet": "sheet.doc"}, r"\.png"),
        ({}, "say what to search for"),
    ],
)
def test_a_wrong_query_says_what_is_wrong(saved, parts, message):
    with pytest.raises(InputError, match=message):
        jaxemo.search(saved, **parts)


def test_best_agrees_with_a_full_sort():
    random = np.random.default_rng(0)
    for count in (1, 7, 50, 500):
        scores = random.integers(0, 20, 200) / 20
        expected = [row for row in sorted(range(200), key=lambda r: -scores[r]) if scores[row]]
        assert ranking.best(scores, count).tolist() == expected[:count]


def test_centred_cosines_agree_with_the_plain_formula():
    rows = vectors.unit(np.random.default_rng(0).normal(1, 1, (30, 8)))
    centre, distances = vectors.centring(rows)
    centred = vectors.unit(rows - centre[None])
    cosines = ranking.centred_cosines(rows, centre, distances, rows[4])
    assert cosines == pytest.approx(centred @ centred[4], abs=1e-5)


def test_the_sketch_of_wide_views_keeps_their_cosines():
    random = np.random.default_rng(0)
    views = {"a": random.random((20, 5000)) ** 8, "b": random.random((20, 30))}
    exact = vectors.unit(np.hstack([vectors.unit(np.sqrt(view)) for view in views.values()]))
    sketch = vectors.from_views(views)
    assert sketch.shape == (20, vectors.WIDTH)
    assert np.abs(sketch @ sketch.T - exact @ exact.T).max() < 0.08


def test_the_command_prints_and_writes_text_as_text(saved, tmp_path, capsys):
    search = ["search", str(saved), "--emotion", "fear", "--top", "2"]
    assert main([*search, "--out", f"{tmp_path}/r.csv", "--sheet", f"{tmp_path}/s.png"]) == 0
    printed = capsys.readouterr().out
    assert "0.400   40% fear  =1+1" in printed
    assert "\x1b" not in printed
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))
    assert [(row["id"], row["fear"]) for row in rows] == [("'=1+1", "0.4"), ("mixed car", "0.3")]
    with Image.open(tmp_path / "s.png") as sheet:
        assert (0x3A, 0x1F, 0x5C) in {colour for _, colour in sheet.convert("RGB").getcolors(2**16)}


def test_an_emotion_query_from_the_shell_loads_no_heavy_library(saved):
    script = (
        "import sys; from jaxemo.cli import main; main(sys.argv[1:]); "
        "assert not {'jax', 'orbax', 'pandas', 'matplotlib', 'PIL', 'tqdm'} & set(sys.modules)"
    )
    arguments = ["search", saved, "--emotion", "sadness=1", "--top", "1", "--json"]
    run = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, check=True
    )
    best = {"id": "very sad cat", "file": "2.jpg", "score": pytest.approx(0.95)}
    assert json.loads(run.stdout) == [best]
