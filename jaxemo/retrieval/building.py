"""Making an index, with as much as possible taken over from the one before."""

from pathlib import Path

import numpy as np

from jaxemo.console import log
from jaxemo.io.outputs import MARKER, PathLike, current_folder
from jaxemo.retrieval import store
from jaxemo.retrieval.analysis import Analysis
from jaxemo.retrieval.entries import Entries
from jaxemo.retrieval.store import Description, Index

_PER_ENTRY = (
    *("distribution", "disagreement", "novelty", "weights", "examples", "shares"),
    *("topics", "topic_emotions", "vectors"),
)


def build(
    entries: Entries, analysis: Analysis, earlier: Index | None, skip_unreadable: bool
) -> Index:
    """The index of `entries`. The models see only content that `earlier` does not hold."""
    about, stamps = analysis.describe(entries), entries.stamps().copy()
    if earlier is not None and earlier.about.recipe != about.recipe:
        log.info("The models or options are not those of the earlier index, so all is done anew.")
        earlier = None
    sources = _earlier_rows(stamps, earlier)
    arrays, unreadable = _columns(entries, analysis, earlier, sources, skip_unreadable)
    stamps[unreadable] = 0  # So that the next run tries again.
    arrays["stamps"] = stamps
    paths = ["" if lost else path for path, lost in zip(entries.paths(), unreadable, strict=True)]
    posts = entries.posts
    files = [name or "" for name in posts.image_names]
    strings = {"ids": posts.ids, "files": files, "texts": posts.texts, "paths": paths}
    if about.noun == "image" and unreadable.any():  # A post still has its text.
        kept = np.flatnonzero(~unreadable)
        arrays = {name: column[kept] for name, column in arrays.items()}
        strings = {name: [column[row] for row in kept] for name, column in strings.items()}
    model = analysis.model
    if model is not None and model.files:
        strings["training_files"], arrays["training_votes"] = model.files, model.labels
    folders = (entries.folder, model.image_folder if model else None)
    index = store.assemble(about, strings, arrays, *(f and Path(f).resolve() for f in folders))
    log.info(_summary(about, index, earlier))
    return index


def earlier_index(path: PathLike | None) -> Index | None:
    """The index at `path`, unless there is none or it is damaged."""
    if path is None or not (current_folder(path) / MARKER).exists():
        return None
    try:
        return store.load(path)
    except store.DamagedIndexError:
        log.warning(f"{path} is damaged, so all is done anew.")
        return None


def _earlier_rows(stamps: np.ndarray, earlier: Index | None) -> np.ndarray:
    """For each stamp, a row of `earlier` with the same content, or -1."""
    known = (
        {} if earlier is None else {s.tobytes(): i for i, s in enumerate(earlier.arrays["stamps"])}
    )
    return np.array([known.get(stamp.tobytes(), -1) for stamp in stamps])


def _columns(
    entries: Entries, analysis: Analysis, earlier: Index | None, sources: np.ndarray, skip: bool
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    if earlier is None:
        return analysis.columns(entries, skip)
    arrays = {name: earlier.arrays[name][sources] for name in _PER_ENTRY if name in earlier.arrays}
    unreadable = np.zeros(len(sources), bool)
    if (new := np.flatnonzero(sources < 0)).size:
        # One known image goes along, or else a few new posts that all lack a readable image would
        # be refused as a collection without any.
        pictured = earlier.arrays.get("distances", np.diff(earlier.strings["paths"].bounds)) > 0
        companion = np.flatnonzero((sources >= 0) & pictured[sources])[:1]
        columns, failed = analysis.columns(entries.rows(np.r_[new, companion]), skip)
        unreadable[new] = failed[: len(new)]
        for name, column in columns.items():
            arrays[name][new] = column[: len(new)]
    return arrays, unreadable


def _summary(about: Description, index: Index, earlier: Index | None) -> str:
    whole = f"Indexed {len(index):,} {about.noun}{'s' * (len(index) != 1)}"
    if earlier is None:
        return f"{whole}."
    now, before = (
        dict(zip(i.ids, map(bytes, i.arrays["stamps"]), strict=True)) for i in (index, earlier)
    )
    changed = sum(stamp != before.get(name, stamp) for name, stamp in now.items())
    added, removed = len(now.keys() - before.keys()), len(before.keys() - now.keys())
    return f"{whole}: {added:,} added, {changed:,} changed, {removed:,} removed."
