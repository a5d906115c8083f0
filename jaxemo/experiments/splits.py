"""Which images train and which test, in each run."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from jaxemo.console import log
from jaxemo.errors import InputError
from jaxemo.io import cells, names
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.tables import TableSource, describe, find_column, read_table

MAX_RUNS = 10_000
PARTS = {"train": "train", "training": "train", "test": "test", "testing": "test"}


class Split(NamedTuple):
    run: str
    train: np.ndarray  # Row positions, ascending.
    test: np.ndarray


def random_splits(
    features: FeatureSet, train_fraction: float = 0.8, runs: int = 20, seed: int = 0
) -> list[Split]:
    """Independent splits. Each depends on the names, the seed and its number, not on the labels.

    Copies of one image stay on one side, or a method would be tested on what it was taught.
    """
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"the number of runs must be from 1 to {MAX_RUNS:,}, not {runs}.")
    groups = copy_groups(features)
    return [random_split(groups, train_fraction, seed, run) for run in range(runs)]


def random_split(groups: np.ndarray, train_fraction: float, seed: int, run: int) -> Split:
    """One of `random_splits`, given the images' `copy_groups`."""
    count = len(groups)
    if not 0 < train_fraction < 1:
        raise InputError(f"the train fraction must lie between 0 and 1, not {train_fraction}.")
    size = round(train_fraction * count)
    if not 1 <= size < count:
        raise InputError(
            f"a train fraction of {train_fraction} of {count} labelled images leaves none to "
            f"{'test' if size else 'train'} on; change it or label more images."
        )
    return _split(run, _first_rows(groups, _shuffled(groups, seed, run), size))


def fold_splits(features: FeatureSet, folds: int = 10, seed: int = 0) -> list[Split]:
    """Cross-validation: every image is tested once, in the same fold as its copies."""
    groups = copy_groups(features)
    most = min(groups.max() + 1, MAX_RUNS)
    if not 2 <= folds <= most:
        raise InputError(f"the number of folds must be from 2 to {most:,} here, not {folds}.")
    fold_of = np.argsort(_shuffled(groups, seed, 0))[groups] % folds
    return [_split(fold, fold_of != fold) for fold in range(folds)]


def read_splits(source: TableSource, files: Sequence[str]) -> list[Split]:
    """Read `file,run,part`. Without a `run` column the table is one split."""
    table, label = read_table(source), describe(source)
    file, run, part = (find_column(table, name) for name in ("file", "run", "part"))
    if file is None or part is None or table.empty:
        raise InputError(f"{label} needs the columns file, run and part, and a row per image.")
    listed = table[file].map(names.canonical)
    distinct = listed.unique().tolist()
    positions = dict(zip(distinct, names.join(distinct, files, label), strict=True))
    if absent := [name for name, position in positions.items() if position is None]:
        raise InputError(
            f"{label}, line {listed.index[listed == absent[0]][0]}: {absent[0]!r} is not among the "
            f"labelled images, such as {files[0]!r}; remove all such rows."
        )
    rows = pd.DataFrame(
        {
            "row": listed.map(positions),
            "run": cells.run_names(table[run]) if run else "0",
            "part": table[part].str.casefold().map(PARTS),
        }
    )
    for faulty, fault in (
        (rows["part"].isna(), "has a part other than train or test; write one of those"),
        (rows["run"] == "", "has no run; fill it in"),
        (rows.duplicated(["row", "run"]), "is listed twice in one run; keep one row"),
    ):
        if faulty.any():
            line = faulty.idxmax()
            raise InputError(f"{label}, line {line}: {listed[line]!r} {fault}.")
    if unlisted := len(files) - len(distinct):
        log.info(f"{label} leaves out {unlisted:,} labelled images.")

    splits = []
    for name, group in rows.groupby("run", sort=False):
        train, test = (np.sort(group["row"][group["part"] == side]) for side in ("train", "test"))
        if not (train.size and test.size):
            raise InputError(f"{label}: run {name} needs both train and test images.")
        splits.append(Split(str(name), train, test))
    return splits


def splits_frame(splits: Sequence[Split], files: Sequence[str]) -> pd.DataFrame:
    """The table that `read_splits` reads."""
    every_file = np.array(files, object)
    parts = [
        pd.DataFrame({"file": every_file[rows], "run": split.run, "part": part})
        for split in splits
        for part, rows in (("train", split.train), ("test", split.test))
    ]
    return pd.concat(parts, ignore_index=True)


def copy_groups(features: FeatureSet) -> np.ndarray:
    """[N], one number for all rows with equal features, counting up in the order of the names."""
    by_name = np.argsort(np.array(features.files, object))
    views = features.views.values()
    digests = [hashlib.sha1(b"".join(v[row].tobytes() for v in views)).digest() for row in by_name]
    groups = pd.factorize(np.array(digests, object))[0]
    # Where a tenth of all rows are equal the features are coarse, and the rows are no copies.
    if np.bincount(groups).max() > len(groups) / 10:
        groups = np.arange(len(groups))
    return groups[np.argsort(by_name)]


def _shuffled(groups: np.ndarray, seed: int, run: int) -> np.ndarray:
    # NumPy keeps the stream of RandomState, unlike that of Generator, the same in every release.
    return np.random.RandomState([seed, run]).permutation(groups.max() + 1)


def _first_rows(groups: np.ndarray, order: np.ndarray, size: int) -> np.ndarray:
    """[N], true for the whole groups that fit, in `order`, into `size` rows."""
    sizes = np.bincount(groups)[order]
    taken = np.cumsum(sizes) <= size
    room = size - sizes[taken].sum()
    taken[np.flatnonzero(~taken & (sizes == 1))[:room]] = True
    return np.isin(groups, order[taken])


def _split(run: int, trains: np.ndarray) -> Split:
    return Split(str(run), np.flatnonzero(trains), np.flatnonzero(~trains))
