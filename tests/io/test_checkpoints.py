import os
import resource
import shutil

import jax
import numpy as np
import pytest

from jaxemo import InputError
from jaxemo.io import checkpoints
from jaxemo.io.outputs import MARKER

ARRAYS = {
    "views": [np.random.default_rng(0).random((300, 40)), np.float32([[1, np.nan]])],
    "chosen": {"count": np.int64(2**40), "flags": np.array([True, False])},
}
METADATA = {"z": ["é", None], "a": 1.5}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("checkpoints") / "model"
    checkpoints.save(path, "model", ARRAYS, METADATA)
    return path


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original, tmp_path / "moved é")


def test_a_checkpoint_does_not_say_where_it_was_written(original):
    stored = b"".join(path.read_bytes() for path in original.rglob("*") if path.is_file())
    assert original.parent.name.encode() not in stored


def assert_intact(path):
    arrays, metadata = checkpoints.load(path, "model")
    jax.tree.map(lambda a, b: np.testing.assert_array_equal(a, b, strict=True), arrays, ARRAYS)
    assert metadata.pop("versions")["jax"] == jax.__version__
    assert list(metadata.items()) == list(METADATA.items())


def test_a_moved_checkpoint_gives_back_exactly_what_was_saved(copy):
    assert_intact(copy)


def test_another_kind_or_a_newer_format_is_named(original, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="model, but this needs its topic model"):
        checkpoints.load(original, "topic model")
    with pytest.raises(InputError, match="damaged or is no model"):
        checkpoints.load(tmp_path, "model")
    monkeypatch.setattr(checkpoints, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="newer jaxemo"):
        checkpoints.load(original, "model")


def test_damage_to_any_file_is_noticed(copy):
    for file in [file for file in copy.rglob("*") if file.is_file() and file.name != MARKER]:
        whole = file.read_bytes()
        middle = len(whole) // 2
        for damaged in (whole[:middle], whole[:middle] + b"\x07\x01" + whole[middle + 2 :]):
            file.write_bytes(damaged)
            if damaged != whole:
                with pytest.raises(InputError, match="damaged"):
                    checkpoints.load(copy, "model")
        file.write_bytes(whole)
    assert_intact(copy)


def test_a_full_disk_is_a_system_error_and_harms_nothing(copy):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            checkpoints.save(copy, "model", ARRAYS, {})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert_intact(copy)
    assert os.listdir(copy.parent) == [copy.name]
