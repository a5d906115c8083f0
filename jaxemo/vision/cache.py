"""Vectors that were computed before, by what they were computed from.

The store is one SQLite file. Its transactions keep it whole when a run is killed or several run
at once. It only ever saves time, so a run goes on without it if it cannot be used.
"""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import numpy as np

from jaxemo.console import log
from jaxemo.runtime import cache_directory

_FLUSH_SECONDS = 1.0
_LOCK_WAIT_SECONDS = 60.0
# File times can be this coarse, so a younger file may change again without showing it.
_SETTLED_SECONDS = 2.0


def key_of(*parts: Any) -> bytes:
    """A key for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).digest()


def file_digest(path: Path) -> bytes:
    """The SHA-256 of a file's content."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


class FileState:
    """What changes whenever a file does. It lets a second run skip reading the file."""

    def __init__(self, path: Path) -> None:
        now = path.stat()
        self.key = key_of(
            os.path.abspath(path),  # noqa: PTH100
            (now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns),
        )
        self.settled = time.time() - max(now.st_mtime, now.st_ctime) > _SETTLED_SECONDS


class Cache:
    """Bytes by key. Use it in a `with` block, from one thread at a time."""

    def __init__(self) -> None:
        self._path = cache_directory() / "features.sqlite"
        self._pending: dict[bytes, bytes] = {}
        self._flushed = time.monotonic()
        self._store: sqlite3.Connection | None = None
        with self._tolerating_faults():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._store = sqlite3.connect(
                self._path, timeout=_LOCK_WAIT_SECONDS, check_same_thread=False
            )
            self._store.execute("CREATE TABLE IF NOT EXISTS entry (key BLOB PRIMARY KEY, value)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._flush()
        self._close()

    def get(self, key: bytes) -> bytes | None:
        if key in self._pending or self._store is None:
            return self._pending.get(key)
        with self._tolerating_faults():
            rows = self._store.execute("SELECT value FROM entry WHERE key = ?", (key,)).fetchall()
            return rows[0][0] if rows else None
        return None

    def put(self, key: bytes, value: bytes) -> None:
        self._pending[key] = value
        if time.monotonic() - self._flushed > _FLUSH_SECONDS:
            self._flush()

    def get_vector(self, key: bytes) -> np.ndarray | None:
        value = self.get(key)
        return None if value is None else np.frombuffer(value, "<f4")

    def put_vector(self, key: bytes, vector: np.ndarray) -> None:
        self.put(key, vector.astype("<f4").tobytes())

    def _flush(self) -> None:
        if self._store is not None and self._pending:
            with self._tolerating_faults(), self._store:
                self._store.executemany("REPLACE INTO entry VALUES (?, ?)", self._pending.items())
        self._pending.clear()
        self._flushed = time.monotonic()

    def _close(self) -> None:
        if self._store is not None:
            self._store.close()
            self._store = None

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            log.warning(f"Going on without the cache {self._path}: {error}.")
            self._close()
            if getattr(error, "sqlite_errorname", "").startswith(
                ("SQLITE_CORRUPT", "SQLITE_NOTADB")
            ):
                with suppress(OSError):
                    self._path.unlink()  # so that the next run starts a sound one
