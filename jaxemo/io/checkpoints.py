"""Orbax checkpoints that say what they hold, who wrote them, and whether they are intact."""

import json
import logging
import platform
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import jax
import numpy as np
from orbax.checkpoint import v1 as ocp

import jaxemo
from jaxemo.errors import InputError
from jaxemo.io.outputs import PathLike, current_folder, replacing_folder

FORMAT_VERSION = 1
RECORDED_PACKAGES = ("jax", "jaxlib", "numpy", "numpyro", "optax", "orbax-checkpoint", "pillow")

Tree = dict[str, Any]


def package_versions() -> dict[str, str]:
    """The versions that a result depends on."""
    ours = {"jaxemo": jaxemo.__version__, "python": platform.python_version()}
    return ours | {package: version(package) for package in RECORDED_PACKAGES}


def save(path: PathLike, kind: str, arrays: Tree, metadata: Tree) -> None:
    """Store a nested dict of non-empty arrays and a JSON dict, whole or not at all."""
    arrays = jax.tree.map(np.asarray, arrays)
    # JSON text keeps the order of keys, which Orbax's own metadata need not.
    content = json.dumps(metadata)
    header = {
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "versions": package_versions(),
        "checksum": _checksum(arrays, content),
        "content": content,
    }
    with replacing_folder(path, kind, create=False) as draft, _quiet():
        ocp.save(draft, arrays, custom_metadata=header)


def load(path: PathLike, kind: str) -> tuple[Tree, Tree]:
    """The NumPy arrays and the metadata given to `save`; the latter gains `versions`."""
    folder = current_folder(path)
    if not folder.is_dir():
        raise InputError(f"{path} is not a folder, so it is no {kind}; fit one first.")
    with _reading(path, kind):
        header = dict(ocp.metadata(folder).custom_metadata or {})
        found_version, found_kind = int(header["format_version"]), header["kind"]
    if found_version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {found_version} and this jaxemo reads up to "
            f"{FORMAT_VERSION}; a newer jaxemo wrote it, so upgrade."
        )
    if found_kind != kind:
        raise InputError(f"{path} holds a {found_kind}, but this needs a {kind}.")
    with _reading(path, kind):
        arrays = jax.tree.map(np.asarray, ocp.load(folder))
        if _checksum(arrays, header["content"]) != header["checksum"]:
            raise ValueError("its checksum does not match")
        return arrays, json.loads(header["content"]) | {"versions": header["versions"]}


def _checksum(arrays: Tree, content: str) -> int:
    checksum = zlib.crc32(content.encode())
    for leaf in jax.tree.leaves(arrays):
        checksum = zlib.crc32(np.ascontiguousarray(leaf).reshape(-1).view(np.uint8).data, checksum)
    return checksum


@contextmanager
def _reading(path: PathLike, kind: str) -> Iterator[None]:
    try:
        with _quiet():
            yield
    except Exception as error:  # Orbax and TensorStore raise many types for a bad folder.
        cause = str(error).partition("\n")[0][:120]
        raise InputError(
            f"{path} is damaged or is not a {kind} ({cause}); restore it or fit it again."
        ) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide Orbax's advice on sharding and layouts, which no user of ours can act on."""
    logger = logging.getLogger("absl")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
