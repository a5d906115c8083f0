"""Which type the encoders' matrix products run in."""

import os
from functools import cache
from pathlib import Path

import jax

from jaxemo.errors import InputError


@cache
def _cpu_has_bfloat16() -> bool:
    listing = Path("/proc/cpuinfo")
    return listing.exists() and "avx512_bf16" in listing.read_text()


def product_type() -> str:
    """ "bfloat16" where the hardware multiplies it, else "float32"; JAXEMO_PRECISION overrides."""
    native = jax.default_backend() != "cpu" or _cpu_has_bfloat16()
    chosen = os.environ.get("JAXEMO_PRECISION") or ("bfloat16" if native else "float32")
    if chosen not in ("bfloat16", "float32"):
        raise InputError(f"JAXEMO_PRECISION is {chosen!r}. Set it to bfloat16 or float32.")
    return chosen
