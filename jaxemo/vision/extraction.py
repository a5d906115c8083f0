"""Views of image files: all at once, or as a stream."""

import os
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from jaxemo.console import log, progress
from jaxemo.errors import InputError
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.images import find_images
from jaxemo.vision import pipeline, texts, threads
from jaxemo.vision.pretrained import SIGLIP2
from jaxemo.vision.provenance import record, resolve_recorded
from jaxemo.vision.registry import ViewNames
from jaxemo.vision.view import View

Images = str | os.PathLike[str] | Mapping[str, Path]
Batch = tuple[list[str], dict[str, np.ndarray]]

_STREAM_ROWS = 64


def extract(
    images: Images,
    views: ViewNames = None,
    *,
    skip_unreadable: bool = False,
    provenance: Mapping[str, Any] | None = None,
) -> FeatureSet:
    """The views of a folder, of one image, or of paths by name, as float32 [N, d] each.

    Args:
        views: Names as `resolve_views` takes them. By default those in `provenance`, if there is
            one, and else the default views.
        skip_unreadable: Name and leave out a file that cannot be read, instead of stopping.
        provenance: That of an earlier result. The same features are computed, or none.
    """
    chosen = resolve_recorded(views, provenance)
    if local := [view.name for view in chosen if view.local]:
        raise InputError(f"{local[0]!r} has a row per patch; name a whole-image view instead.")
    paths = _paths(images)
    names: list[str] = []
    arrays: dict[str, np.ndarray] = {}
    for batch_names, batch in _batches(paths, chosen, skip_unreadable):
        for name, rows in batch.items():
            if name not in arrays:
                arrays[name] = np.empty((len(paths), rows.shape[1]), np.float32)
            arrays[name][len(names) : len(names) + len(rows)] = rows
        names += batch_names
    arrays = {name: array[: len(names)] for name, array in arrays.items()}
    return FeatureSet(names, arrays, provenance={view.name: record(view) for view in chosen})


def stream(
    images: Images,
    views: ViewNames = None,
    *,
    skip_unreadable: bool = False,
    provenance: Mapping[str, Any] | None = None,
) -> Iterator[Batch]:
    """Like `extract`, as (names, {view: [B, d]}) in bounded memory, B being at most 64.

    It also serves local views, as [B, patches, d].
    """
    return _batches(_paths(images), resolve_recorded(views, provenance), skip_unreadable)


def provenance_of(views: ViewNames = None) -> dict[str, Any]:
    """What `extract` records for these views, for a model that is built from a `stream`."""
    return {view.name: record(view) for view in resolve_recorded(views, None)}


def _paths(images: Images) -> Mapping[str, Path]:
    if not isinstance(images, Mapping):
        return find_images(Path(images))
    if not images:
        raise InputError("there are no images to read.")
    return images


def _batches(paths: Mapping[str, Path], views: Sequence[View], skip: bool) -> Iterator[Batch]:
    # Concept scores are a small product away from the embedding, so only that is computed and kept.
    computed = list(dict.fromkeys(SIGLIP2 if view.prompts else view for view in views))
    scorers = {view.name: _scorer(view.prompts) for view in views if view.prompts}
    with closing(_readable(paths, computed, skip)) as items:
        for chunk in threads.chunks(items, _STREAM_ROWS):
            batch = {v.name: np.stack([item.features[v.name] for item in chunk]) for v in computed}
            batch |= {name: score(batch[SIGLIP2.name]) for name, score in scorers.items()}
            yield [item.name for item in chunk], {view.name: batch[view.name] for view in views}


def _scorer(prompts: Sequence[str]) -> Callable[[np.ndarray], np.ndarray]:
    vectors, calibration = texts.embed_texts(prompts).astype(np.float64), texts.calibration()
    return lambda embeddings: texts.match_logits(embeddings, vectors, *calibration)


def _readable(
    paths: Mapping[str, Path], views: Sequence[View], skip: bool
) -> Generator[pipeline.Item, None, None]:
    skipped = 0
    with (
        closing(pipeline.run(paths, views)) as items,
        progress(total=len(paths), description="Reading images", unit="image") as bar,
    ):
        for item in items:
            bar.update()
            if item.error is None:
                yield item
            elif skip:
                log.warning(f"Skipped {item.path}: {item.error.reason}.")
                skipped += 1
            else:
                raise item.error
    if skipped == len(paths):
        raise InputError(f"none of the {skipped} images could be read; see the reasons above.")
