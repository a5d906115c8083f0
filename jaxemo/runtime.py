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

    if jax.config.jax_compilation_cache_dir is None:
        jax.config.update("jax_compilation_cache_dir", str(cache_directory() / "compiled"))
        # JAX's default keeps only programs that took a second to compile; ours are quicker.
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
