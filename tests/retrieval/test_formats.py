"""Indexes that earlier releases wrote still open. Never write these fixtures again."""

from pathlib import Path

import pytest

import jaxemo

FORMAT_1 = Path(__file__).parent / "fixtures" / "index-format-1"


def test_format_1_is_searched_and_reported(tmp_path):
    best = jaxemo.search(FORMAT_1, emotion="fear")[0]
    assert best == {"id": "c", "file": "c.png", "score": pytest.approx(0.86, abs=0.01)}
    every_part = {"like": "b", "topic": 1, "topic_emotion": "joy", "disagreement": "low"}
    assert [hit["id"] for hit in jaxemo.search(FORMAT_1, "waves", **every_part)] == ["a", "b"]
    page = jaxemo.report(FORMAT_1, tmp_path / "report")
    assert "street, tram" in (page.parent / "data.js").read_text()
    assert "a.png" in (page.parent / "explanations" / "0.js").read_text()
