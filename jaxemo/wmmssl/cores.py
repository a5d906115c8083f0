"""Dealing queries to a CPU's cores.

A solver's steps are too small for XLA to spread over cores, so outside `jit` each core gets a
thread and an equal part of the queries. Parts are padded to whole batches of slots, which lets
every query meet the same arithmetic whatever its company.
"""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import jax.numpy as jnp


def split(rows: Any, multiple: int, shared: Any) -> list[Any]:
    """A pytree of [T, ...] arrays as equal parts, the last row repeated to fill them."""
    leaves = jax.tree.leaves((rows, shared))
    batches = -(-len(leaves[0]) // multiple)
    # New threads would see neither a trace nor this thread's choice of device and precision.
    free = (
        jax.default_backend() == "cpu"
        and jax.default_device.value is None
        and leaves[0].dtype == jnp.float32
        and not any(isinstance(leaf, jax.core.Tracer) for leaf in leaves)
    )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = max(1, min(cores or 1, batches)) if free else 1
    return _split(rows, count, multiple * -(-batches // count))


def run(function: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
    """`map`, each call in a thread of its own if there are several."""
    if len(arguments[0]) == 1:
        return list(map(function, *arguments))
    with ThreadPoolExecutor(len(arguments[0])) as pool:
        return list(pool.map(lambda *each: jax.block_until_ready(function(*each)), *arguments))


@functools.partial(jax.jit, static_argnums=1)
def join(parts: Sequence[Any], count: int) -> Any:
    """The first `count` rows of the parts."""
    return jax.tree.map(lambda *leaves: jnp.concatenate(leaves)[:count], *parts)


@functools.partial(jax.jit, static_argnums=(1, 2))
def _split(rows: Any, count: int, size: int) -> list[Any]:
    positions = jnp.arange(count * size).reshape(count, size)
    return [
        jax.tree.map(lambda leaf, at=at: jnp.take(leaf, at, axis=0, mode="clip"), rows)
        for at in positions
    ]
