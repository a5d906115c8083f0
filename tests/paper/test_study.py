"""The study on a planted set, and its claims on scores with a known winner."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import jaxemo
from jaxemo.cli import main
from jaxemo.experiments.comparison import Comparison
from jaxemo.experiments.splits import random_splits
from jaxemo.io.feature_files import write_features
from jaxemo.metrics import METRICS
from jaxemo.paper import claims
from jaxemo.paper.config import DataSet, read_sets
from jaxemo.sweeps import simulated

CONFIG = """[[sets]]
name = "planted"
title = "Planted"
data = "planted.npz"
methods = ["mean", "knn:sharp", "knn:noise@2"]
splits = 3
"""


@pytest.fixture
def config(tmp_path):
    write_features(simulated.features(), tmp_path / "planted.npz")
    (path := tmp_path / "study.toml").write_text(CONFIG)
    return path


def test_the_tables_hold_what_evaluate_finds_and_a_second_run_fits_nothing(config, monkeypatch):
    config.write_text(CONFIG + "in_paper = true\ncurve_splits = 1\n")
    out = config.with_name("out")
    assert main(["study", str(config), "--out", str(out)]) == 0
    table = pd.read_csv(out / "planted.csv", index_col="method")
    alone = jaxemo.evaluate(config.with_name("planted.npz"), method="knn:sharp", runs=3)
    assert table.at["knn:sharp", "kl_mean"] == pytest.approx(alone.means["kl"].item(), abs=1e-5)
    assert table["runs"].tolist() == [3, 3, 2]
    counts = pd.read_csv(out / "emotions_per_image.csv")
    assert counts["emotions"] @ counts["images"] == np.count_nonzero(simulated.features().labels)
    assert pd.read_csv(out / "penalties.csv")["kl"].nunique() > 5

    first = {path.name: path.read_bytes() for path in out.iterdir()}
    assert {"alpha.png", "beta.png", "claims.md", "planted.tex"} <= first.keys()
    monkeypatch.setattr(jaxemo, "evaluate", None)
    monkeypatch.setattr(jaxemo, "sweep", None)
    jaxemo.study(config, out)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == first


def test_a_claim_holds_fails_or_is_undecided_as_the_scores_say():
    features, random = simulated.features(), np.random.default_rng(0)
    splits = random_splits(features, 0.8, 10, 0)
    levels = {"ssl:gist": 0.5, "ssl:cnn": 0.4, "ssl-late": 0.4, "wmmssl-paper": 0.6}
    scores = {
        method: {
            split.run: pd.DataFrame(random.normal(kl, 0.05, (30, 10)), split.test, list(METRICS))
            for split in splits
        }
        for method, kl in levels.items()
    }
    curves = pd.DataFrame(
        {"penalty": ["alpha"] * 3 + ["beta"] * 2, "value": [0.02, 0.2, 2, 0.01, 1]}
    ).assign(kl=[0.4, 0.401, 0.5, 0.3, 0.4])
    comparison = Comparison(features.files, splits, scores)
    found = claims.findings(DataSet("a", "A", "", []), comparison, curves)
    assert [each.verdict for each in found] == ["holds", "undecided", "fails", "holds", "fails"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("splits", "split", "Did you mean 'splits'"),
        ("splits = 3", 'splits = "3"', "splits must be a whole number"),
        ('title = "Planted"', "", "no 'title'"),
        ('"mean"', '"maen"', "Did you mean 'mean'"),
        ("planted.npz", "$NOT_SET/planted.npz", "set the environment variable"),
        ("planted.npz", "missing.npz", "missing.npz does not exist"),
        ('"planted"', '"../planted"', "its own name"),
    ],
)
def test_a_fault_in_the_configuration_is_named(config, old, new, message):
    config.write_text(CONFIG.replace(old, new))
    with pytest.raises(jaxemo.InputError, match=message):
        jaxemo.study(config, config.with_name("out"))


def test_the_shipped_configuration_reads(monkeypatch):
    monkeypatch.setenv("JAXEMO_DATA", "/data")
    sets = read_sets(Path(__file__).parents[2] / "configs" / "wmmssl_study.toml")
    assert [each.name for each in sets if each.in_paper] == ["abstract", "emotion6", "flickr_ldl"]
