"""A store for traced programs, so that a short command does not spend its time tracing."""

import hashlib
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jax

from jaxemo.io.compile_cache import WholeEntries
from jaxemo.runtime import cache_directory


def traced_once(function: Callable[..., Any], name: str, *examples: Any) -> Callable[..., Any]:
    """`function` for arguments like `examples`. It must be jaxemo's own, and decided by `name`."""
    settings = jax.config.values["jax_enable_x64"], jax.default_backend()
    key = repr((name, examples, settings, jax.__version__, _source_digest()))
    store, key = (
        WholeEntries(cache_directory() / "traced"),
        hashlib.sha256(key.encode()).hexdigest(),
    )
    if (program := store.get(key)) is None:
        program = bytes(jax.export.export(jax.jit(function))(*examples).serialize())
        store.put(key, program)
    return jax.export.deserialize(bytearray(program)).call


@cache
def _source_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(str(files("jaxemo"))).rglob("*")):
        if path.suffix in (".py", ".npz"):
            digest.update(path.read_bytes())
    return digest.hexdigest()
