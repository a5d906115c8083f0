"""The demo, and the manual's Python examples run beside its output."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import jaxemo
from jaxemo.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual") / "demo"
    assert main(["demo", "--out", str(folder)]) == 0
    return folder


def test_the_demo_learns_and_shows_it(demo):
    model, votes = jaxemo.load(demo / "model"), demo / "votes.csv"
    held_out = jaxemo.score(demo / "predictions.csv", votes)
    assert held_out["count"] + len(model.files) == len(list((demo / "images").iterdir()))
    assert held_out["top1"] > 0.6
    assert model.image_folder == demo / "images"
    assert (demo / "predictions.png").read_bytes().startswith(b"\x89PNG")
    assert "simulated" in (demo / "report" / "data.js").read_text("utf-8")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda p: p.name,
)
def test_the_examples_run(page, demo, tmp_path, monkeypatch):
    (tmp_path / "demo").symlink_to(demo)
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(EXAMPLE.findall(page.read_text("utf-8"))), page.name, "exec"), {})


def test_every_link_leads_somewhere():
    links = [
        (page.name, page.parent / target)
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link[1].exists()] == []


def test_help_imports_nothing_heavy():
    program = (
        "import sys, jaxemo.cli; jaxemo.cli.build_parser().format_help();"
        "print(*{'jax', 'numpy', 'pandas', 'PIL'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", program]) == b""
