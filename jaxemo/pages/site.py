"""Writing a report's folder."""

import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from jaxemo.console import log
from jaxemo.errors import InputError
from jaxemo.io.images import UnreadableImageError
from jaxemo.io.outputs import PathLike, replacing_folder
from jaxemo.pages import content, thumbnails
from jaxemo.retrieval import subjects
from jaxemo.retrieval.store import Index

KIND = "report"
MAX_ENTRIES = 100_000  # Beyond it, a phone's gallery is taller than browsers can scroll.


def write(index: Index, out: PathLike, title: str, skip_unreadable: bool = False) -> Path:
    """Write the pages, whole or not at all, and return the one to open."""
    if len(index) > MAX_ENTRIES:
        raise InputError(
            f"a report holds up to {MAX_ENTRIES:,} entries and the index has {len(index):,}; "
            "index the collection in parts."
        )
    with replacing_folder(out, KIND) as draft:
        pictures, earlier = draft / "thumbnails", Path(out) / "thumbnails"
        images = [index.image(row) for row in range(len(index))]
        names, failures = thumbnails.write(images, pictures, earlier)
        if failures and not skip_unreadable:
            raise InputError(
                f"{failures[0]} If the images have moved, name their folder in --images."
            )
        _mention(failures, "images")
        data = content.collection(index, title, names, subjects.suggest(index))
        (draft / "data.js").write_text(f"const REPORT = {_script_value(data)};\n")
        if content.explained(index):
            _write_explanations(index, draft, earlier)
        _copy_assets(draft)
    return Path(out) / "index.html"


def _write_explanations(index: Index, draft: Path, earlier: Path) -> None:
    cited, folder = content.cited_examples(index), index.training_folder
    images = [folder and folder / index.strings["training_files"][row] for row in cited]
    names, failures = thumbnails.write(images, draft / "thumbnails", earlier)
    # A model often travels without its training images, and their votes still explain it.
    _mention(failures, "training images")
    (draft / "explanations").mkdir()
    for number, part in enumerate(
        content.explanations(index, dict(zip(cited, names, strict=True)))
    ):
        script = f"receiveExplanations({number}, {_script_value(part)});\n"
        (draft / "explanations" / f"{number}.js").write_text(script)


def _copy_assets(draft: Path) -> None:
    (draft / "assets").mkdir()
    for asset in (files("jaxemo.pages") / "assets").iterdir():
        folder = draft if asset.name == "index.html" else draft / "assets"
        (folder / asset.name).write_bytes(asset.read_bytes())


def _script_value(value: Any) -> str:
    """JavaScript for `value`. Browsers parse JSON text much faster than a literal."""
    text = json.dumps(json.dumps(value, separators=(",", ":"), allow_nan=False))
    # Without "<", it stays data even if someone pastes it into an HTML file.
    return "JSON.parse({})".format(text.replace("<", "\\u003c"))


def _mention(failures: Sequence[UnreadableImageError], what: str) -> None:
    if failures:
        first = str(failures[0]).partition(". Replace")[0]
        log.warning(f"The report shows no picture for {len(failures)} {what}. The first: {first}.")
