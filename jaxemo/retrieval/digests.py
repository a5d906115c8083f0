"""Digests of files' content, read again only when a file has changed."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from jaxemo.console import progress
from jaxemo.vision import threads
from jaxemo.vision.cache import Cache, FileState, file_digest

STAMP_BYTES = 16


def stamp(text: str, visual: bytes) -> bytes:
    """What an index knows an entry by: its text, and its image's digest or its features."""
    return hashlib.sha256(ascii(text).encode() + visual).digest()[:STAMP_BYTES]


def of_files(paths: Iterable[Path | None]) -> list[bytes]:
    """The SHA-256 of each file; empty for None and for a file that cannot be read."""
    paths = list(paths)
    found: dict[Path | None, bytes] = {}
    unseen: dict[Path, FileState] = {}
    # These are the entries that feature extraction keeps, so neither reads a file twice.
    with Cache() as cache, threads.workers() as pool:
        for path in dict.fromkeys(filter(None, paths)):
            with suppress(OSError, ValueError):
                state = FileState(path)
                if digest := cache.get(state.key):
                    found[path] = digest
                elif path.is_file():
                    unseen[path] = state
        digests = progress(
            pool.map(_digest, unseen), total=len(unseen), description="Checking files"
        )
        for (path, state), digest in zip(unseen.items(), digests, strict=True):
            found[path] = digest
            if digest and state.settled:
                cache.put(state.key, digest)
    return [found.get(path, b"") for path in paths]


def _digest(path: Path) -> bytes:
    try:
        return file_digest(path)
    except OSError:
        return b""
