"""Outputs that appear whole or not at all."""

import functools
import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from jaxemo.errors import InputError

PathLike = str | os.PathLike[str]

# Says what kind of output a folder holds, and which of its entries jaxemo wrote.
MARKER = ".jaxemo"
DRAFT_PREFIX = ".jaxemo-draft-"
# No run writes one output for this long, so an older draft is what a killed run left.
ABANDONED_SECONDS = 7 * 24 * 3600
# Flushing takes milliseconds a file. Larger folders hold pictures, which can be made again.
MOST_FLUSHED = 256


def check_file(path: PathLike, *inputs: object) -> None:
    """Refuse, before any work is done, an output that is a folder or one of the `inputs`."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder; give the output a file name.")
    for source in inputs:
        if isinstance(source, str | os.PathLike) and Path(source).resolve() == path.resolve():
            raise InputError(f"{path} is also an input; give the output another name.")


def folder_kind(path: PathLike) -> str | None:
    """The kind of output that a folder holds, or None if jaxemo did not make it."""
    return _read_marker(Path(path)).get("kind")


def check_folder(path: PathLike, kind: str = "output") -> None:
    """Refuse, before any work is done, to replace anything but an earlier output of this kind."""
    path = Path(path)
    if Path.cwd().is_relative_to(path.resolve()):
        raise InputError(f"{path} holds the working directory; give --out a folder of its own.")
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    found = folder_kind(path)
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
        _flush(draft)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: PathLike, kind: str = "output") -> Iterator[Path]:
    """Yield a folder to fill, and move it to `path` if the block succeeds.

    Whatever the user has added to an earlier output is kept.
    """
    # While another run swaps its folder in, the marker is missing for an instant.
    with _turn(Path(path).resolve(), shared=True):
        check_folder(path, kind)
    path = Path(path).resolve()
    draft = _draft_beside(path)
    try:
        draft.mkdir()
        yield draft
        _seal(draft, kind)
        with _turn(path):
            _swap_in(draft, path, kind)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def start_folder(path: PathLike, kind: str, files: dict[str, str]) -> None:
    """Make a folder of these text files, unless this or another run has made it already."""
    path = Path(path).resolve()
    draft = _draft_beside(path)
    try:
        with _turn(path):
            check_folder(path, kind)
            if not (path / MARKER).exists():
                draft.mkdir()
                for name, text in files.items():
                    (draft / name).write_text(text, "utf-8")
                _seal(draft, kind)
                _swap_in(draft, path, kind)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def reading_folder(path: PathLike) -> Iterator[Path]:
    """Yield `current_folder(path)`, which no run replaces until the block ends."""
    with _turn(Path(path).resolve(), shared=True):
        yield current_folder(path)


def current_folder(path: PathLike) -> Path:
    """`path`, or the earlier output if a run was killed in the instant of replacing it."""
    path = Path(path).resolve()
    return _set_aside(path) if not path.exists() and _set_aside(path).exists() else path


@contextmanager
def _turn(path: Path, shared: bool = False) -> Iterator[None]:
    """Lock the folder that holds `path`, which leaves no lock file beside the user's outputs.

    Where folders cannot be locked (Windows, NFS), the later of two racing runs fails to rename.
    """
    with ExitStack() as stack:
        with suppress(ImportError, OSError):
            import fcntl

            handle = os.open(path.parent, os.O_RDONLY)
            stack.callback(os.close, handle)
            fcntl.flock(handle, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        yield


def _seal(draft: Path, kind: str) -> None:
    entries = sorted(entry.name for entry in draft.iterdir())
    (draft / MARKER).write_text(json.dumps({"kind": kind, "entries": entries}))
    files = [file for file in draft.rglob("*") if file.is_file()]
    if len(files) <= MOST_FLUSHED:
        for file in files:
            _flush(file)


def _flush(file: Path) -> None:
    """Without this, a power cut can keep a rename and lose the contents."""
    with file.open("rb" if os.name == "posix" else "r+b") as stream:
        os.fsync(stream.fileno())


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
        return dict(json.loads((folder / MARKER).read_text()))
    except (OSError, ValueError, TypeError):
        return {}


def _draft_beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_drafts(path.parent)
    # The suffix stays last, because NumPy and matplotlib go by it.
    return path.with_name(f"{DRAFT_PREFIX}{secrets.token_hex(6)}{path.suffix}")


@functools.cache
def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(f"{DRAFT_PREFIX}*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


def _set_aside(path: Path) -> Path:
    return path.with_name(f".{path.name}.previous")
