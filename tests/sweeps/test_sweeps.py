import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import jaxemo
from jaxemo import InputError
from jaxemo.cli import main
from jaxemo.io.feature_files import write_features
from jaxemo.sweeps import emotion_runs, simulated
from jaxemo.sweeps.config import read_config
from jaxemo.sweeps.plan import plan

ROOT = Path(__file__).parents[2]
CONFIG = """
data = "f.npz"
methods = ["wmmssl-paper", "mean"]
seeds = [3]
splits = 3

[settings]
alpha = [0.01, 1]
beta = [0.1, 9.0]
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    write_features(simulated.features(), folder / "f.npz")
    (folder / "c.toml").write_text(CONFIG)
    assert main(["sweep", str(folder / "c.toml"), "--out", str(folder / "out")]) == 0
    return folder


@pytest.fixture
def moved(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved")


def test_batched_runs_score_as_evaluate_does_one_at_a_time(finished):
    results = pd.read_csv(finished / "out/results.csv")
    assert results["run"].tolist() == list(range(3 * 4 + 3))
    assert results["method"].tolist() == ["wmmssl-paper"] * 12 + ["mean"] * 3
    assert results["kl"].is_unique
    for alpha, beta in [(0.01, 9.0), (1, 0.1)]:
        settings = {"alpha": alpha, "beta": beta}
        alone = jaxemo.evaluate(
            finished / "f.npz", method="wmmssl-paper", settings=settings, runs=3, seed=3
        )
        swept = results.query("alpha == @alpha and beta == @beta")
        assert swept["kl"].tolist() == pytest.approx(alone.scores["kl"].tolist(), rel=1e-3)


def test_only_what_is_missing_or_damaged_is_run_again(finished, moved, monkeypatch):
    (moved / "out/results.csv").unlink()
    (moved / "out/chunks/000001.json").unlink()
    (moved / "out/chunks/000005.json").write_text('{"rows": [')
    ran, run = [], emotion_runs.run
    monkeypatch.setattr(emotion_runs, "run", lambda d, chunk: ran.append(chunk) or run(d, chunk))
    jaxemo.sweep(moved / "c.toml", moved / "out")
    assert sorted((chunk.method, chunk.split) for chunk in ran) == [
        ("mean", 2),
        ("wmmssl-paper", 1),
    ]
    assert (moved / "out/results.csv").read_bytes() == (finished / "out/results.csv").read_bytes()


def test_the_folder_records_what_made_it(finished):
    record = json.loads((finished / "out/sweep.json").read_text())
    assert record["grids"][0]["seeds"] == [3]
    assert record["versions"]["jaxemo"] == jaxemo.__version__
    assert len(record["data"]["f.npz"]) == 64
    assert (record["commit"] is None) == (not (ROOT / ".git").exists())


def test_another_configuration_or_other_data_is_refused(moved):
    def sweep(text):
        (moved / "c.toml").write_text(text)
        return jaxemo.sweep(moved / "c.toml", moved / "out")

    assert (
        len(sweep(f"# Said another way.\ntrain_fraction = 0.8{CONFIG.replace('[3]', '3')}")) == 15
    )
    with pytest.raises(InputError, match=r"another configuration \(its 'seeds' is \[3\]\)"):
        sweep(CONFIG.replace("[3]", "[4]"))
    features = simulated.features()
    features.labels[7, 0] += 1
    write_features(features, moved / "f.npz")
    with pytest.raises(InputError, match=r"f\.npz has changed"):
        sweep(CONFIG)


def test_a_format_1_folder_still_continues(tmp_path):
    out = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "out")
    stored = json.loads((out / "chunks/000000.json").read_text())["rows"][0]
    results = jaxemo.sweep({"data": "simulated", "methods": "mean", "splits": 2}, out)
    assert (results["split"].tolist(), results["kl"][0]) == ([0, 1], stored["kl"])
    fresh = jaxemo.sweep({"data": "simulated", "methods": "mean", "splits": 2}, tmp_path / "fresh")
    assert results["kl"].tolist() == pytest.approx(fresh["kl"].tolist(), abs=1e-5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("splits", "split", "unknown key 'split'. Did you mean 'splits'"),
        ("alpha", "alhpa", "unknown setting 'alhpa'. Did you mean 'alpha'"),
        ('"mean"', '"meen"', "Did you mean 'mean'"),
        ('"f.npz"', '{path = "f.npz", view = ["a"]}', "Did you mean 'views'"),
        ('"f.npz"', '{path = "f.npz", views = [1]}', "views must be text"),
        ('"f.npz"', '["f.npz", {path = "f.npz", min_votes = 2}]', "two data sets are called"),
        ('"f.npz"', '"$NOT_SET/f.npz"', "set the environment variable"),
        ('"f.npz"', '"g.npz"', "g.npz does not exist"),
        ("[3]", "[3, 3]", "seeds lists a value twice"),
        ("[3]", "[]", "seeds is an empty list"),
        ("[3]", "[-1]", "seeds must be from 0"),
        ("[3]", "[3", "not valid TOML"),
        ("9.0", "0.0", "beta must be above 0"),
        ("splits = 3", "splits = 1_000_000", "the limit is 1,000,000"),
        ("splits = 3", "train_fraction = 1.5", "between 0 and 1"),
    ],
)
def test_mistakes_are_refused_before_the_folder_is_made(old, new, message, moved):
    (moved / "c.toml").write_text(CONFIG.replace(old, new))
    with pytest.raises(InputError, match=message):
        jaxemo.sweep(moved / "c.toml", moved / "other")
    assert not (moved / "other").exists()


def test_tuned_wmmssl_shares_a_fit_only_if_nothing_is_left_to_tune():
    def chunk_sizes(**settings):
        config = {"data": "simulated", "methods": "wmmssl", "settings": settings}
        return [len(chunk.points) for chunk in plan(read_config(config))]

    assert chunk_sizes(alpha=[0.1, 0.2], beta=1) == [1, 1]
    assert chunk_sizes(alpha=[0.1, 0.2], beta=1, smoothing=[0, 0.1]) == [2, 2]


def test_the_smoke_sweep_runs_both_models(tmp_path):
    results = jaxemo.sweep(ROOT / "configs/smoke.toml", tmp_path / "smoke")
    text = pd.read_csv(tmp_path / "smoke/results.csv", dtype=str, keep_default_na=False)
    assert (set(text["split"]), set(text["topics"])) == ({"", *"0123"}, {"", "3"})
    kl = results.groupby("method")["kl"].min()
    assert kl["wmmssl-paper"] < 0.7 * kl["mean"]
    assert (results.query("method == 'jte'")["topic_nmi"] > 0.9).tolist() == [True, True]


def test_a_topic_setting_may_name_a_file_which_counts_as_data(tmp_path):
    simulated.posts().to_csv(tmp_path / "posts.csv", index=False)
    (tmp_path / "stop.txt").write_text("beach\n")
    (tmp_path / "c.toml").write_text(
        'data = "posts.csv"\nmethods = "lda"\nsettings = { topics = 3, stop_words = "stop.txt" }'
    )
    swept = jaxemo.sweep(tmp_path / "c.toml", tmp_path / "out")
    options = {"method": "lda", "topics": 3, "stop_words": tmp_path / "stop.txt"}
    alone = jaxemo.topics.evaluate(tmp_path / "posts.csv", **options)
    assert swept["topic_perplexity"][0] == pytest.approx(alone["topic_perplexity"])
    (tmp_path / "stop.txt").write_text("wave\n")
    with pytest.raises(InputError, match="has changed"):
        jaxemo.sweep(tmp_path / "c.toml", tmp_path / "out")
