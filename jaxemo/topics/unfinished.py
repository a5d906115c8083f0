"""Where a long fit keeps its state until it ends."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from jaxemo.io.outputs import PathLike
from jaxemo.runtime import cache_directory


@contextmanager
def unfinished_fits(out: PathLike | None) -> Iterator[Path | None]:
    """The folder for the checkpoints of a fit into `out`, which is removed once it succeeds."""
    if out is None:
        yield None
        return
    name = hashlib.sha256(bytes(Path(out).resolve())).hexdigest()[:16]
    folder = cache_directory() / "unfinished" / name
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(folder.with_suffix(".lock"), timeout=0))
        except Timeout:  # Another run into `out` owns the folder.
            owned = False
        else:
            owned = True
        yield folder if owned else None
        if owned:
            shutil.rmtree(folder, ignore_errors=True)
