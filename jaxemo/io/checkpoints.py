"""Orbax checkpoints that say what they hold, who wrote them, and whether they are intact."""

import errno
import gc
import hashlib
import json
import logging
import os
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jax
import numpy as np
from orbax.checkpoint import v1 as ocp

from jaxemo.errors import InputError
from jaxemo.io.outputs import PathLike, reading_folder, replacing_folder
from jaxemo.io.versions import package_versions

FORMAT_VERSION = 1
CHECKSUMS = "checksums.json"

Tree = dict[str, Any]


def save(path: PathLike, kind: str, arrays: Tree, metadata: Tree) -> None:
    """Store a nested dict of non-empty arrays and a JSON dict, whole or not at all."""
    header = {
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "versions": package_versions(),
        # JSON text keeps the order of keys, which Orbax's own metadata need not.
        "content": json.dumps(metadata),
    }
    with replacing_folder(path, kind) as draft:
        # Orbax works in a folder beside its target, which should vanish with the draft.
        inner = draft / "checkpoint"
        with _writing(path):
            ocp.save(inner, jax.tree.map(np.asarray, arrays), custom_metadata=header)
        for entry in list(inner.iterdir()):
            entry.rename(draft / entry.name)
        inner.rmdir()
        # Orbax only looks whether this file exists, but fills it with the author's absolute path.
        (draft / "commit_success.txt").write_text("")
        files = sorted(file for file in draft.rglob("*") if file.is_file())
        checksums = {file.relative_to(draft).as_posix(): _checksum(file) for file in files}
        (draft / CHECKSUMS).write_text(json.dumps(checksums, indent=1) + "\n")


def load(path: PathLike, kind: str) -> tuple[Tree, Tree]:
    """The NumPy arrays and the metadata given to `save`; the latter gains `versions`."""
    with reading_folder(path) as folder, _reading(path, kind):
        if not folder.is_dir():
            raise InputError(f"{path} is not a folder, so it is no {kind}; fit one first.")
        checksums = json.loads((folder / CHECKSUMS).read_text())
        changed = [name for name, known in checksums.items() if _checksum(folder / name) != known]
        # Orbax must not see damaged arrays: its other reads go on, and print their own tracebacks.
        if not any("/" in name for name in changed):
            header = dict(ocp.metadata(folder).custom_metadata or {})
            _check_header(header, path, kind)
        if changed:
            raise ValueError(f"{changed[0]} has changed since it was written")
        arrays = jax.tree.map(np.asarray, ocp.load(folder))
        return arrays, json.loads(header["content"]) | {"versions": header["versions"]}


def _check_header(header: Tree, path: PathLike, kind: str) -> None:
    if int(header["format_version"]) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {header['format_version']} and this jaxemo reads up to "
            f"{FORMAT_VERSION}; a newer jaxemo wrote it, so upgrade."
        )
    if header["kind"] != kind:
        raise InputError(f"{path} holds jaxemo's {header['kind']}, but this needs its {kind}.")


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def _reading(path: PathLike, kind: str) -> Iterator[None]:
    try:
        with _quiet():
            yield
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception as error:  # Orbax and TensorStore raise many types for a bad folder.
        cause = str(error).partition("\n")[0][:120]
        if isinstance(error, FileNotFoundError) and error.filename:
            cause = f"{Path(error.filename).name} is missing"
        raise InputError(
            f"{path} is damaged or is no {kind} ({cause}); restore it or fit it again."
        ) from error


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    """Turn TensorStore's report of a full or failing disk into one `OSError`."""
    with _quiet():
        try:
            yield
            return
        except (ValueError, OSError) as error:
            codes = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)
            code = next((code for code in codes if os.strerror(code) in str(error)), None)
            if code is None:
                raise
        # The other arrays' writes fail too, each with a traceback once it is collected.
        time.sleep(0.5)
        gc.collect()
    raise OSError(code, os.strerror(code), str(path))


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide Orbax's advice on sharding, and its event loop's repeats of an error that we report."""
    levels = {logger: logger.level for logger in map(logging.getLogger, ("absl", "asyncio"))}
    hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        sys.unraisablehook = hook
        for logger, level in levels.items():
            logger.setLevel(level)
