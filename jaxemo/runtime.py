"""Where jaxemo keeps what it can recompute."""

import os
from pathlib import Path

import platformdirs


def cache_directory() -> Path:
    """`JAXEMO_CACHE`, or the user's cache folder. Deleting it costs only time."""
    return Path(os.environ.get("JAXEMO_CACHE") or platformdirs.user_cache_dir("jaxemo"))


def enable_compile_cache() -> None:
    """Keep compiled programs between processes, unless the user has set up JAX's cache."""
    import jax

    from jaxemo.io import compile_cache

    if jax.config.values["jax_compilation_cache_dir"] is None:
        compile_cache.install(cache_directory() / "compiled")
