"""The reading path: fingerprint each file, ask the cache, and decode once for what is missing.

Threads hash, decode and compute. The caller's thread does the rest: it owns the cache, and loads
and compiles the programs, so that a download can be interrupted and a warm run loads nothing.
"""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from jaxemo.errors import InputError
from jaxemo.io.images import UnreadableImageError, read_image
from jaxemo.vision import programs, provenance, threads
from jaxemo.vision.cache import Cache, FileState, file_digest, key_of
from jaxemo.vision.encoders.precision import product_type
from jaxemo.vision.squares import square
from jaxemo.vision.view import READ_SIDE, View

# Part of every cache key. Raise it when reading or framing gives other pixels.
_READING_VERSION = 1

Group = tuple[View, ...]


@dataclass
class Item:
    """One image on its way through. In the end it has every view's features, or an error."""

    name: str
    path: Path
    state: FileState | None = None
    digest: bytes = b""
    features: dict[str, np.ndarray] = field(default_factory=dict)
    missing: list[Group] = field(default_factory=list)
    error: UnreadableImageError | None = None


def run(images: Mapping[str, Path], views: Sequence[View]) -> Generator[Item, None, None]:
    """Every image with its views, in order. Only a few are held at any time."""
    keys = {view.name: _view_key(view) for view in views if view.cached}
    groups = programs.share_work(views)
    size = programs.batch_size(any(view.encoder == "siglip2" for view in views))
    loaded: dict[Group, programs.Program] = {}

    def start(items: Iterable[Item]) -> Iterator[tuple[list[Item], Future[None] | None]]:
        for batch in _batched((_look_up(item, groups, keys, cache) for item in items), size):
            needed = dict.fromkeys(group for item in batch for group in item.missing)
            loaded.update((new, programs.program_for(new)) for new in needed if new not in loaded)
            task = {group: loaded[group] for group in needed}
            yield batch, pool.submit(_compute, batch, task) if task else None

    with Cache() as cache, threads.workers() as pool:
        items = (Item(name, Path(path)) for name, path in images.items())
        for batch, task in threads.ahead(start(_fingerprinted(items, cache, pool))):
            if task:
                task.result()
            for item in batch:
                _store(item, keys, cache)
                yield item


def _view_key(view: View) -> bytes:
    precision = product_type() if view.encoder else None
    return key_of(
        view.name, provenance.record(view), repr(view.framing), precision, _READING_VERSION
    )


def _fingerprinted(items: Iterable[Item], cache: Cache, pool: Executor) -> Iterator[Item]:
    def start(item: Item) -> tuple[Item, Future[bytes] | None]:
        try:
            item.state = FileState(item.path)
        except OSError as error:
            item.error = UnreadableImageError(item.path, error)
            return item, None
        item.digest = cache.get(item.state.key) or b""
        return item, None if item.digest else pool.submit(file_digest, item.path)

    for item, hashing in threads.ahead(map(start, items), 4 * threads.WORKERS):
        if hashing and item.state:
            try:
                item.digest = hashing.result()
            except OSError as error:
                item.error = UnreadableImageError(item.path, error)
            if item.digest and item.state.settled:
                cache.put(item.state.key, item.digest)
        yield item


def _look_up(item: Item, groups: list[Group], keys: dict[str, bytes], cache: Cache) -> Item:
    if item.error:
        return item
    for name, key in keys.items():
        if (vector := cache.get_vector(item.digest + key)) is not None:
            item.features[name] = vector
    item.missing = [
        group for group in groups if any(view.name not in item.features for view in group)
    ]
    return item


def _batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Runs of items of which `size` need computing, so that cached ones take no place in a call."""
    batch: list[Item] = []
    for item in items:
        batch.append(item)
        waiting = sum(bool(item.missing) for item in batch)
        if waiting in (0, size) or len(batch) == 16 * size:
            yield batch
            batch = []
    if batch:
        yield batch


def _store(item: Item, keys: dict[str, bytes], cache: Cache) -> None:
    if item.error or not item.missing:
        return
    with suppress(OSError):
        # A file that changed after it was hashed must not be stored under its old content.
        if item.state and FileState(item.path).key == item.state.key:
            for name in keys.keys() & {view.name for group in item.missing for view in group}:
                cache.put_vector(item.digest + keys[name], item.features[name])


def _compute(batch: list[Item], task: Mapping[Group, programs.Program]) -> None:
    squares = {}
    for item in batch:
        if framings := {group[0].framing for group in item.missing}:
            try:
                image = read_image(item.path, min_side=READ_SIDE)
                squares[item.name] = {framing: square(image, framing) for framing in framings}
            except UnreadableImageError as error:
                item.error = error
    for group, program in task.items():
        if items := [item for item in batch if group in item.missing and not item.error]:
            results = program([squares[item.name][group[0].framing] for item in items])
            for item, result in zip(items, results, strict=True):
                for view in group:
                    item.features.setdefault(view.name, _finish(view, result[view.name], item.path))


def _finish(view: View, result: Any, path: Path) -> np.ndarray:
    vector = np.asarray(view.finish(result) if view.finish else result, np.float32)
    if vector.ndim != 1 + view.local:
        wanted = "a row per patch" if view.local else "a vector"
        raise InputError(
            f"the view {view.name!r} gives shape {vector.shape}; it must give {wanted}."
        )
    if not np.isfinite(vector).all():
        raise InputError(
            f"the view {view.name!r} is NaN or infinite for {path}; guard its function."
        )
    return vector
