import numpy as np
import pytest
import scipy.io
import scipy.sparse

from jaxemo import InputError
from jaxemo.io.feature_files import FeatureSet, read_features, write_features

GOOD = {"files": ["a", "b"], "view": np.eye(2), "labels": np.eye(2), "emotions": ["awe", "joy"]}


def test_round_trip(tmp_path):
    views = {"z": np.float32([[1, 2], [3, 4]]), "a": np.float32([[5], [6]])}
    features = FeatureSet(["é.jpg", "007"], views, np.eye(2) * 3, ["awe", "joy"], {"z": {"v": 1}})
    write_features(features, tmp_path / "f.npz")
    read = read_features(tmp_path / "f.npz")
    np.testing.assert_equal(vars(read), vars(features))
    assert list(read.views) == ["z", "a"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"files": None}, "no 'files'"),
        ({"files": ["a", "a"]}, "'a' is a duplicate"),
        ({"files": np.array(["a", "b"], object)}, "pickled"),
        ({"view": None}, "no view"),
        ({"view": [[1, 0], [0, np.nan]]}, r"'view' is NaN or infinite for 'b' \(column 1\)"),
        ({"view": [[1e300], [0]]}, "infinite for 'a'"),
        ({"view": np.eye(3)}, "needs 2 rows"),
        ({"view": [["x"], ["y"]]}, "needs numbers"),
        ({"labels": -np.eye(2)}, "negative"),
        ({"emotions": ["awe"]}, "1 emotions for 2 columns"),
        ({"emotions": ["awe", "Awe"]}, "duplicate"),
        ({"provenance": "my lab"}, "provenance"),
    ],
)
def test_bad_files_name_the_cause(change, message, tmp_path):
    np.savez(tmp_path / "f.npz", **{k: v for k, v in (GOOD | change).items() if v is not None})
    with pytest.raises(InputError, match=f"f.npz.*{message}"):
        read_features(tmp_path / "f.npz")


def test_matlab_files(tmp_path):
    path = tmp_path / "set.mat"
    scipy.io.savemat(path, {"features": scipy.sparse.eye(3).tocsc(), "labels": np.ones((3, 2))})
    read = read_features(path)
    assert (read.files, read.emotions) == (["0", "1", "2"], ["label_0", "label_1"])
    np.testing.assert_array_equal(read.views["features"], np.eye(3))

    scipy.io.savemat(path, {"features": np.eye(3), "target": np.eye(3)})
    with pytest.raises(InputError, match="no 'labels' array, only: features, target"):
        read_features(path)
