"""A store for JAX's compiled programs whose entries appear whole or not at all.

JAX's own store writes in place and never overwrites, so a kill or a full disk leaves half an entry
that makes every later run warn and compile again.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

import jax

from jaxemo.io.outputs import replacing_file


class WholeEntries:
    """JAX's `CacheInterface`. A cache that cannot be read or written only costs time."""

    def __init__(self, folder: Path) -> None:
        self._path = folder

    def get(self, key: str) -> bytes | None:
        try:
            return (self._path / key).read_bytes()
        except OSError:
            return None

    def put(self, key: str, value: bytes) -> None:
        with suppress(OSError), replacing_file(self._path / key) as draft:
            draft.write_bytes(value)


def install(folder: Path) -> None:
    """Keep compiled programs in `folder`."""
    jax.config.update("jax_compilation_cache_dir", str(folder))
    # JAX's default keeps only programs that took a second to compile; ours are quicker.
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    # JAX has no public way to choose the store. If this hook goes, its own store takes over.
    with suppress(ImportError, AttributeError):
        from jax._src import compilation_cache

        stock = compilation_cache.get_file_cache

        def choose(path: str) -> Any:
            return (WholeEntries(folder), path) if path == str(folder) else stock(path)

        compilation_cache.get_file_cache = choose
