"""Whatever bytes a reader gets, it gives a valid result or an `InputError`."""

import os
import random

import numpy as np
import pandas as pd
import pytest

from jaxemo import InputError
from jaxemo.experiments.splits import read_splits
from jaxemo.io.feature_files import read_features
from jaxemo.io.predictions import read_predictions
from jaxemo.io.votes import read_votes

ROUNDS = int(os.environ.get("JAXEMO_FUZZ_ROUNDS", "100"))
PIECES = [
    *",;\t |\"'\r\n%-.e0[]{}:\\\0é\ufeff",
    "",
    "",
    "1e999",
    "NA",
    "x",
    "id",
    "run",
    "joy",
    "n",
]


def check_votes(path):
    votes = read_votes(path)
    assert votes.values.shape == (len(set(votes.files)), len(set(votes.emotions)))
    assert np.isfinite(votes.values).all() and (votes.values >= 0).all()
    assert (votes.values.sum(axis=1) > 0).all()


def check_predictions(path):
    np.testing.assert_allclose(read_predictions(path).distribution.sum(axis=1), 1)


def check_splits(path):
    for split in read_splits(path, ["a.jpg", "b.jpg"]):
        assert sorted([*split.train, *split.test]) == [0, 1]


def check_features(path):
    features = read_features(path)
    assert all(len(view) == len(features.files) for view in features.views.values())


TABLE = pd.DataFrame({"file": [f"{i}.jpg" for i in range(7)], "joy": range(7), "Zorn": 2})
SAMPLES = {
    "wide.csv": (check_votes, TABLE.assign(total=TABLE["joy"] + 2).to_csv()),
    "percent.csv": (check_votes, "file;joy;fear\na;12,5%;87,5%\nb;100%;0\n"),
    "long.csv": (check_votes, 'id,image,emotion,n\n1,a.jpg,"joy, awe",2\n2,b.jpg,fear,1\n'),
    "votes.jsonl": (check_votes, TABLE.head(2).to_json(orient="records", lines=True)),
    "p.csv": (check_predictions, "file,run,joy,fear\na.jpg,0,0.25,0.75\nb.jpg,0,1,0\n"),
    "s.csv": (check_splits, "file,run,part\na.jpg,0,train\nb.jpg,0,test\n"),
    "votes.xlsx": (check_votes, TABLE.to_excel),
    "votes.parquet": (check_votes, TABLE.to_parquet),
    "f.npz": (check_features, lambda path: np.savez(path, files=["a", "b"], view=np.eye(2))),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_mutated_files(name, tmp_path):
    (check, sample), path, draw = SAMPLES[name], tmp_path / name, random.Random(name)
    sample(path) if callable(sample) else path.write_text(sample)
    check(path)
    whole, refused = path.read_bytes(), 0
    for _ in range(ROUNDS):
        content = bytearray(whole)
        for _ in range(draw.randint(1, 3)):
            at, piece = draw.randrange(len(content) + 1), draw.choice(PIECES).encode()
            content[at : at + draw.choice([0, len(piece), len(piece), 6, 25])] = piece
        path.write_bytes(content)
        try:
            check(path)
        except InputError as error:
            assert name in str(error)
            refused += 1
    assert refused
