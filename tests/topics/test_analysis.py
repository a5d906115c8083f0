import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from jaxemo import InputError, topics
from jaxemo.cli import main
from jaxemo.io.posts import read_posts
from jaxemo.topics.evaluation import duplicate_groups
from jaxemo.topics.periods import period_starts


def test_a_summary_has_each_groups_mean_and_interval(posts, model):
    groups = np.where(posts.index < 100, "10", "9")
    table = pd.concat(
        [posts.assign(g=groups), pd.DataFrame([{"id": "x", "text": "xyzzy", "g": "9"}])]
    )
    summary = topics.summarize(table, model, "g")
    assert summary["group"].unique().tolist() == ["9", "10"]
    row = summary.query("group == '9' and name == 'fear'").iloc[0]
    shares = topics.infer(posts[100:], model)["emotion_fear"]
    assert (row["posts"], row["share"]) == (140, pytest.approx(shares.mean(), abs=1e-5))
    interval = stats.t.interval(0.95, 139, shares.mean(), shares.sem())
    np.testing.assert_allclose(row[["low", "high"]].astype(float), interval, atol=0.004)


@pytest.mark.parametrize(
    "dates",
    [
        ["2024-03-03", "2024-03-13 23:59"],
        ["2024-03-03T23:30:00-08:00", "2024-03-13T01:00:00.5Z"],
        ["03/03/2024", "13/03/2024"],
        ["3/3/2024", "3/13/2024"],
        ["Sun Mar 03 10:00:00 +0000 2024", "Wed Mar 13 10:00:00 +0000 2024"],
        ["1709460000", "1710324000"],
    ],
)
def test_dates_as_people_write_them(dates):
    assert period_starts(pd.Series(dates), "week", "t").tolist() == ["2024-02-26", "2024-03-11"]


@pytest.mark.parametrize(
    ("dates", "cause"),
    [(["01/02/2024", "03/04/2024"], "day or its month first"), (["2024-01-01", "soon"], "line 1")],
)
def test_doubtful_dates_are_refused(dates, cause):
    with pytest.raises(InputError, match=cause):
        period_starts(pd.Series(dates), "day", "t")


def test_evaluation_sees_which_side_a_label_belongs_to(posts, features, model):
    results = topics.evaluate(posts, model, features=features, label_column="mood")
    assert min(results["emotion_probe_accuracy"], results["emotion_nmi"]) > 0.95
    assert results["topic_probe_accuracy"] < 0.5
    assert results["perplexity_from"] == "a refit"
    assert 8 < results["topic_perplexity"] < 10  # A subject has eight equally likely words.
    assert results["topic_overlap_accuracy"] == 1


def test_perplexity_is_held_out(posts):
    rng = np.random.default_rng(0)
    noise = [" ".join(f"w{n}" for n in rng.integers(200, size=10)) for _ in posts.index]
    posts = posts.assign(text=noise)
    model = topics.fit(posts[:120], topics=10)
    for part, source in ((posts[:120], "a refit"), (posts, "unseen posts")):
        results = topics.evaluate(part, model)
        assert results["perplexity_from"] == source
        assert results["topic_perplexity"] > 200  # Nothing can beat chance on noise.


def test_posts_that_share_text_or_an_image_share_a_group(tmp_path):
    for name, content in (("a", "1"), ("b", "2"), ("c", "2")):
        (tmp_path / name).write_text(content)
    rows = "1,a,Sand!\n2,b,RT @x: sand\n3,c,taxi\n4,,\n5,,\n"
    (tmp_path / "p.csv").write_text(f"id,image,text\n{rows}")
    assert duplicate_groups(read_posts(tmp_path / "p.csv")).tolist() == [0, 0, 0, 1, 2]


def test_the_commands(posts, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    posts.assign(day=pd.date_range("2024-01-01", periods=240)).to_csv("p.csv", index=False)

    def run(line, status=0):
        assert main(["topics", *line.split()]) == status
        return capsys.readouterr()

    assert "anticipation" in run("fit p.csv --out m --topics 2 --set doc_prior=0.2").out
    assert "[=seaside]" in run("rename m 1==seaside").out
    shown = json.loads(run("show m --json").out)
    assert shown["topics"][1]["label"] == "=seaside" and shown["settings"]["doc_prior"] == 0.2
    run("infer p.csv --model m --out t.csv --keep mood")
    found = pd.read_csv("t.csv", dtype={"id": str})
    assert list(found)[:7] == [
        *("id", "top_topic", "top_emotion", "known_tokens", "topic_0", "topic_1", "emotion_joy")
    ]
    assert found[["id", "mood"]].to_numpy().tolist() == posts[["id", "mood"]].to_numpy().tolist()
    printed = run("summarize p.csv --model m --by day --period month --plot s.svg").out
    assert "2024-02-01,topic,1,'=seaside,29," in printed
    assert "<svg" in (tmp_path / "s.svg").read_text()
    assert json.loads(run("evaluate p.csv --model m --json").out)["posts"] == 240
    assert "already seen" in run("update m p.csv --out m").err
    assert "no topic 2" in run("rename m 2=x", 2).err
    assert "also an input" in run("infer p.csv --model m --out p.csv", 2).err
    assert "jaxemo did not make it" in run("fit p.csv --out t.csv", 2).err
