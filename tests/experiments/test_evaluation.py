import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import jaxemo
from jaxemo import InputError
from jaxemo.cli import main
from jaxemo.experiments.contenders import Method
from jaxemo.experiments.splits import random_splits
from jaxemo.io.feature_files import write_features
from jaxemo.sweeps import simulated

FEATURES = simulated.features()
TRUTH = pd.DataFrame(FEATURES.labels / 15, columns=FEATURES.emotions).assign(file=FEATURES.files)
METRICS = "ssd kl bc r2 chebyshev clark canberra cosine intersection top1".split()  # noqa: SIM905


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_features(FEATURES, "f.npz")
    return tmp_path


def output(capsys, command):
    assert main(command.split()) == 0
    return capsys.readouterr().out


def test_score_joins_rows_and_emotions_by_name(folder, capsys):
    (folder / "p.csv").write_text("file,JOY,fear\nb.jpg,1,0\nx.jpg,0.5,0.5\na.jpg,0.5,0.5\n")
    (folder / "v.csv").write_text("file,Scared,joy\na.jpg,1,3\nb.jpg,1,1\nc.jpg,4,0\n")
    command = "score p.csv --labels v.csv --rename Scared=fear --kl-clip 1e-3"
    scores = json.loads(output(capsys, f"{command} --json"))
    assert list(scores) == ["count", *METRICS]
    assert (scores["count"], scores["ssd"]) == (2, (0.125 + 0.5) / 2)
    kl = stats.entropy([1, 3], [1, 1]) + 0.5 * np.log(0.5 / 1e-3) + 0.5 * np.log(0.5)
    assert scores["kl"] == pytest.approx(kl / 2)
    assert "ssd          0.3125" in output(capsys, command)


def test_score_renames_the_predictions_emotions_too():
    predicted = pd.DataFrame({"file": ["a.jpg"], "Sad": [0.25], "glad": [0.5], "joy": [0.25]})
    votes = pd.DataFrame({"file": ["a.jpg"], "joy": [3], "sadness": [1]})
    assert jaxemo.score(predicted, votes, rename={"sad": "sadness", "glad": "joy"})["ssd"] == 0


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (TRUTH.rename(columns={"awe": "wonder"}), "lacks awe and has wonder in excess"),
        (TRUTH.assign(awe=0.9), "line 2.*not 1"),
        (TRUTH.assign(awe=np.nan), "not 1"),
        (TRUTH.assign(awe=-0.1), "negative"),
        (TRUTH.iloc[[0, 1, 0]], "line 4: '000.jpg' is predicted twice"),
        (pd.concat([TRUTH.assign(run=0), TRUTH.assign(run=1)]), "several runs"),
        (TRUTH.to_numpy()[:, :4], "no names to join on"),
    ],
)
def test_bad_predictions_name_the_cause(predictions, message):
    with pytest.raises(InputError, match=message):
        jaxemo.score(predictions, FEATURES)


def test_any_word_can_be_a_predicted_emotion():
    table = TRUTH.rename(columns={"awe": "dominance", "joy": "total"})
    assert jaxemo.score(table, table)["kl"] == pytest.approx(0, abs=1e-6)


def test_evaluate_writes_what_repeats_it(folder, capsys):
    command = "evaluate f.npz --method wmmssl-paper:sharp,mean,wmmssl-paper:noise@2 --json"
    summary = json.loads(output(capsys, f"{command} --runs 3 --seed 5 --out first"))
    assert list(summary) == ["wmmssl-paper:sharp", "mean", "wmmssl-paper:noise"]
    assert list(summary["mean"]) == METRICS
    sharp, mean, noise = (scores["kl"]["mean"] for scores in summary.values())
    assert sharp < 0.6 * mean < 0.6 * noise

    by_hand = [
        stats.entropy(FEATURES.labels[s.test].T, FEATURES.labels[s.train].sum(0)[:, None]).mean()
        for s in random_splits(FEATURES, 0.8, 3, seed=5)
    ]
    expected = {"mean": np.mean(by_hand), "std": np.std(by_hand, ddof=1)}
    assert summary["mean"]["kl"] == pytest.approx(expected, abs=2e-3)

    assert json.loads(output(capsys, f"{command} --splits first/splits.csv")) == summary
    assert len(pd.read_csv("first/scores.csv")) == 3 + 3 + 2
    assert pd.read_csv("first/tests.csv").query("metric == 'kl'")["runs"].tolist() == [3, 2, 2]
    markdown, latex = ((folder / f"first/table.{kind}").read_text() for kind in ("md", "tex"))
    assert f"**{sharp:.3f} ± " in markdown and rf"\textbf{{{sharp:.3f} $\pm$ " in latex
    assert "noise (2 of 3 splits)" in markdown and "noise (2 of 3 splits)" in latex


def test_outside_predictions_are_scored_on_the_same_splits():
    splits = random_splits(FEATURES, 0.8, 3)
    oracle = pd.concat(TRUTH.iloc[split.test[::-1]].assign(run=split.run) for split in splits)

    def evaluate(table, **options):
        outside = {"a_b & [c]|": table}
        return jaxemo.evaluate(FEATURES, method="mean", runs=3, predictions=outside, **options)

    comparison = evaluate(oracle)
    assert comparison.means["kl"].iloc[1] == pytest.approx(0, abs=1e-6)
    assert "below that of mean (paired test" in str(comparison)
    assert r"a\_b \& {[}c{]}$|$" in comparison.table().latex()
    assert r"a\_b \& \[c\]\|" in comparison.table().markdown()
    with pytest.raises(InputError, match=r"run 0 lacks \d+ of its test images"):
        evaluate(oracle, seed=1)
    with pytest.raises(InputError, match="needs a 'run' column"):
        evaluate(TRUTH)
    with pytest.raises(InputError, match="has the run '3'"):
        evaluate(TRUTH.assign(run=3))


def test_one_split_is_tested_over_its_images():
    outside = {"oracle": TRUTH}
    comparison = jaxemo.evaluate(FEATURES, method="mean", runs=1, predictions=outside)
    ours, theirs = (runs["0"]["ssd"] for runs in comparison.image_scores.values())
    assert comparison.tests["p"][0] == pytest.approx(stats.ttest_rel(ours, theirs).pvalue)
    assert comparison.summary()["mean"]["kl"]["std"] == 0


@pytest.mark.parametrize("method", ["guided", "mean"])
def test_changing_the_test_labels_changes_no_prediction(method):
    (split,) = random_splits(FEATURES, 0.8, 1)
    labels = FEATURES.labels.copy()
    labels[split.test] = [40, 0, 0, 1]
    changed = replace(FEATURES, labels=labels)
    np.testing.assert_equal(random_splits(changed, 0.8, 1), [split])
    before, after = (Method(method, method).predict(f, split, 0) for f in (FEATURES, changed))
    np.testing.assert_array_equal(before, after)


def test_a_setting_goes_to_the_methods_that_have_it():
    comparison = jaxemo.evaluate(
        FEATURES, method="mean,wmmssl-paper", settings={"beta": 9}, folds=5
    )
    assert [m["settings"] for m in comparison.about["methods"].values()] == [{}, {"beta": 9}]
    default = jaxemo.evaluate(FEATURES, method="wmmssl-paper", folds=5)
    assert comparison.means.at["wmmssl-paper", "kl"] != default.means.at["wmmssl-paper", "kl"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method meen", "Did you mean 'mean'"),
        ("--method mean,mean", "two methods are called 'mean'"),
        ("--method mean@0", "not of the form"),
        ("--method mean:shrap", "shrap"),
        ("--method wmmssl-paper --set alhpa=1", "Did you mean 'alpha'"),
        ("--method mean --folds 3 --runs 2", "choose one of"),
        ("--method mean --folds 151", "from 2 to 150"),
        ("--method mean --kl-clip 0", "KL clip"),
        ("--method mean --out f.npz", "jaxemo did not make it"),
    ],
)
def test_bad_options_exit_with_2(options, message, folder, capsys):
    assert main(["evaluate", "f.npz", *options.split()]) == 2
    assert message in capsys.readouterr().err
