from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from jaxemo import InputError
from jaxemo.experiments.splits import fold_splits, random_splits, read_splits, splits_frame
from jaxemo.io.tables import write_csv
from jaxemo.sweeps import simulated

FEATURES = simulated.features(50)


def held_out(splits, features):
    return [{features.files[row] for row in split.test} for split in splits]


def test_random_splits_partition_and_depend_on_names_and_seed_alone():
    splits = random_splits(FEATURES, 0.8, 5, seed=3)
    for split in splits:
        assert (len(split.train), sorted([*split.train, *split.test])) == (40, list(range(50)))
    assert len({tuple(split.test) for split in splits}) == 5

    other = replace(FEATURES.rows(range(49, -1, -1)).select(["noise"]), labels=None)
    assert held_out(random_splits(other, 0.8, 2, seed=3), other) == held_out(splits[:2], FEATURES)
    assert held_out(random_splits(other, 0.8, 2, seed=4), other) != held_out(splits[:2], FEATURES)


def test_folds_test_every_image_once():
    splits = fold_splits(FEATURES, 7)
    assert sorted(row for split in splits for row in split.test) == list(range(50))
    assert {len(split.test) for split in splits} == {7, 8}


def test_copies_of_an_image_stay_on_one_side():
    original = np.array([*range(40), *range(10)])
    features = replace(FEATURES.rows(original), files=FEATURES.files)
    random = random_splits(features, 0.5, 20)
    assert {len(split.train) for split in random} == {25}
    for split in [*random, *fold_splits(features, 5)]:
        assert not set(original[split.train]) & set(original[split.test])


def test_written_splits_read_back(tmp_path):
    files, splits = [f"={name}" for name in FEATURES.files], random_splits(FEATURES, 0.5, 12)
    write_csv(splits_frame(splits, files), tmp_path / "s.csv")
    np.testing.assert_equal(read_splits(tmp_path / "s.csv", files), splits)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("a.jpg", "0.0", "test"), "line 4: 'a.jpg' is listed twice"),
        (("z.jpg", 0, "test"), "line 4: 'z.jpg' is not among the labelled images"),
        (("c.jpg", 0, "dev"), "line 4.*other than train or test"),
        (("c.jpg", 1, "test"), "run 1 needs both"),
    ],
)
def test_bad_splits_name_the_cause(row, message):
    rows = [("a.jpg", 0, "Train"), ("b.jpg", 0, "test"), row]
    with pytest.raises(InputError, match=message):
        read_splits(
            pd.DataFrame(rows, columns=["File", "run", "part"]), ["a.jpg", "b.jpg", "c.jpg"]
        )


@pytest.mark.parametrize(
    ("fraction", "runs"), [(0, 1), (1, 1), (np.nan, 1), (0.999, 1), (0.001, 1), (0.5, 0)]
)
def test_impossible_splits_are_refused(fraction, runs):
    with pytest.raises(InputError):
        random_splits(FEATURES, fraction, runs)
