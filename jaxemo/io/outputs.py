"""Outputs that appear whole or not at all."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from jaxemo.errors import InputError
from jaxemo.runtime import cache_directory

PathLike = str | os.PathLike[str]

# Says what kind of output a folder holds, and which of its entries jaxemo wrote.
MARKER = ".jaxemo"


def check_file(path: PathLike, *inputs: object) -> None:
    """Refuse, before any work is done, an output that is a folder or one of the `inputs`."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder; give the output a file name.")
    for source in inputs:
        if isinstance(source, str | os.PathLike) and Path(source).resolve() == path.resolve():
            raise InputError(f"{path} is also an input; give the output another name.")


def check_folder(path: PathLike, kind: str = "output") -> None:
    """Refuse, before any work is done, to replace anything but an earlier output of this kind."""
    path = Path(path)
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    found = _read_marker(path).get("kind")
    if found is None:
        raise InputError(f"{path} exists and jaxemo did not make it; choose another --out.")
    if found != kind:
        raise InputError(f"{path} holds jaxemo's {found}, not its {kind}; choose another --out.")


@contextmanager
def replacing_file(path: PathLike) -> Iterator[Path]:
    """Yield a path to write, and move it to `path` if the block succeeds."""
    check_file(path)
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # A pipe or device must be written to, never replaced.
        return
    path = Path(path).resolve()
    draft = _draft_beside(path)
    try:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: PathLike, kind: str = "output", create: bool = True) -> Iterator[Path]:
    """Yield a folder to fill, and move it to `path` if the block succeeds.

    Whatever the user has added to an earlier output is kept. With `create=False` the block makes
    the folder itself.
    """
    check_folder(path, kind)
    path = Path(path).resolve()
    draft = _draft_beside(path)
    try:
        if create:
            draft.mkdir()
        yield draft
        entries = sorted(entry.name for entry in draft.iterdir())
        (draft / MARKER).write_text(json.dumps({"kind": kind, "entries": entries}))
        with FileLock(cache_directory() / "outputs.lock"):
            _swap_in(draft, path, kind)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def current_folder(path: PathLike) -> Path:
    """`path`, or the earlier output if a run was killed in the instant of replacing it."""
    path = Path(path).resolve()
    return _set_aside(path) if not path.exists() and _set_aside(path).exists() else path


def _swap_in(draft: Path, path: Path, kind: str) -> None:
    earlier = _set_aside(path)
    if path.exists():
        check_folder(path, kind)
        shutil.rmtree(earlier, ignore_errors=True)
    current = current_folder(path)
    if current.exists():
        ours = {MARKER, *_read_marker(current).get("entries", [])}
        shutil.copytree(
            current,
            draft,
            symlinks=True,
            ignore=lambda folder, _: ours if Path(folder) == current else (),
            dirs_exist_ok=True,
            copy_function=_copy_unless_present,
        )
        current.rename(earlier)
    draft.rename(path)
    shutil.rmtree(earlier, ignore_errors=True)


def _copy_unless_present(source: str, target: str) -> None:
    if Path(target).exists():
        raise InputError(f"{source} is not jaxemo's and would be overwritten; move it away.")
    shutil.copy2(source, target)


def _read_marker(folder: Path) -> dict:
    try:
        return json.loads((folder / MARKER).read_text())
    except (OSError, ValueError):
        return {}


def _draft_beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    # The suffix stays last, because NumPy and matplotlib go by it.
    return path.with_name(f".draft-{secrets.token_hex(6)}{path.suffix}")


def _set_aside(path: Path) -> Path:
    return path.with_name(f".{path.name}.previous")
