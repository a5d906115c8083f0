import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import jaxemo
from jaxemo.cli import main


def run(*arguments):
    return main(["features", *map(str, arguments), "--views", "tiny_image"])


def test_a_folder_gives_a_file_that_numpy_opens(photos, tmp_path, capsys):
    assert run(photos, "--out", tmp_path / "f.npz") == 0
    with np.load(tmp_path / "f.npz") as written:
        assert written["files"].tolist() == [f"{number}.png" for number in range(6)]
        expected = jaxemo.features(photos, views="tiny_image").views["tiny_image"]
        assert_array_equal(written["tiny_image"], expected)
    assert "6 images" in capsys.readouterr().err


def test_posts_give_a_row_for_each_distinct_image(photos, tmp_path):
    rows = [
        "id,image,text",
        "a,photos/3.png,hi",
        "b,,no image",
        "c,photos/1.png,",
        "d,photos/3.png,",
    ]
    (tmp_path / "posts.csv").write_text("\n".join(rows))
    found = jaxemo.features(tmp_path / "posts.csv", views="tiny_image")
    assert found.files == ["photos/3.png", "photos/1.png"]
    whole = jaxemo.features(photos, views="tiny_image")
    assert_array_equal(found.views["tiny_image"], whole.views["tiny_image"][[3, 1]])


def test_votes_are_stored_by_name(photos):
    votes = pd.DataFrame({"file": ["4.png", "1.png"], "awe": [3, 0], "fear": [1, 5]})
    found = jaxemo.features(photos, views="tiny_image", labels=votes)
    assert (found.files, found.emotions) == (["1.png", "4.png"], ["awe", "fear"])
    assert found.labels.tolist() == [[0, 5], [3, 1]]


@pytest.mark.parametrize(
    ("data", "out", "message"),
    [
        ("photos", "f.npz", "2.png cannot be read"),
        ("nowhere", "f.npz", "is not there"),
        ("texts.csv", "f.npz", "names no images"),
        ("f.npz", "g.npz", "a feature file already"),
        ("photos", "texts.csv", "must end in .npz"),
    ],
)
def test_bad_input_leaves_the_earlier_output(photos, tmp_path, capsys, data, out, message):
    (photos / "2.png").write_bytes(b"damaged")
    (tmp_path / "texts.csv").write_text("id,text\n1,hello\n")
    (tmp_path / "f.npz").write_text("earlier")
    assert run(tmp_path / data, "--out", tmp_path / out) == 2
    assert message in capsys.readouterr().err
    assert (tmp_path / "f.npz").read_text() == "earlier"
