"""Which type the encoders' matrix products run in."""

import os
from functools import cache
from pathlib import Path

from jaxemo.errors import InputError


def requested() -> str | None:
    """The user's choice in JAXEMO_PRECISION, if there is one."""
    chosen = os.environ.get("JAXEMO_PRECISION") or None
    if chosen not in (None, "bfloat16", "float32"):
        raise InputError(f"JAXEMO_PRECISION is {chosen!r}. Set it to bfloat16 or float32.")
    return chosen


def product_type() -> str:
    """The requested type, or else bfloat16 where the hardware multiplies it, or else float32."""
    return requested() or ("bfloat16" if _has_bfloat16() else "float32")


@cache
def _has_bfloat16() -> bool:
    import jax

    listing = Path("/proc/cpuinfo")
    return jax.default_backend() != "cpu" or (
        listing.exists() and "avx512_bf16" in listing.read_text()
    )
