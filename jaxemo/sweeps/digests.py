"""A digest of everything that a sweep reads."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from jaxemo.errors import InputError
from jaxemo.io import feature_files
from jaxemo.io.images import find_images
from jaxemo.io.posts import read_posts
from jaxemo.sweeps.config import SIMULATED, Config, Data


def digest(config: Config, data: Data, others: Sequence[str] = ()) -> str:
    """SHA-256 over the bytes of the data set's files, and of the `others` that its runs read."""
    paths = [path for path in (data.labels, data.features, *others) if path]
    files = [("", config.locate(path)) for path in paths]
    if data.path != SIMULATED:
        files += _contents(config.locate(data.path), with_images=not data.features)
    whole = hashlib.sha256()
    for name, file in files:
        whole.update(name.encode(errors="surrogateescape") + b"\0")
        if file.is_file():
            with file.open("rb") as stream:
                whole.update(hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()


def _contents(path: Path, with_images: bool) -> list[tuple[str, Path]]:
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if path.is_dir():
        # Hidden files and other clutter that no run reads may change freely.
        texts = {
            file.relative_to(path).as_posix(): file for file in path.rglob("[!.]*.[tT][xX][tT]")
        }
        try:
            return sorted((texts | dict(find_images(path))).items())
        except InputError:
            return sorted(texts.items())
    if path.suffix.lower() in feature_files.SUFFIXES or not with_images:
        return [("", path)]
    return [("", file) for file in (path, *read_posts(path, bare=True).images) if file]
