"""Spreading independent rows over all devices and processes, in a few fixed batch sizes."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

AXIS = "rows"
RowFunction = Callable[[Any, Any], Any]

_only_device: ContextVar[Any] = ContextVar("only_device", default=None)


@contextmanager
def confined(device: Any) -> Iterator[None]:
    """Keep this thread's work on one device, as a sweep does with each of its runs."""
    token = _only_device.set(device)
    try:
        with jax.default_device(device):
            yield
    finally:
        _only_device.reset(token)


def active() -> list[Any]:
    """The devices of all processes, unless `confined`."""
    return jax.devices() if _only_device.get() is None else [_only_device.get()]


def mesh() -> Mesh:
    """The active devices, along the one axis `AXIS`."""
    return Mesh(np.array(active()), (AXIS,))


def batch_sizes() -> tuple[int, ...]:
    """Rows per device. Each size is compiled once, so there are few."""
    return (16, 192) if jax.default_backend() == "cpu" else (16, 1024, 8192)


def map_rows(function: RowFunction, shared: Any, rows: Any) -> Any:
    """`function(shared, rows)` as NumPy arrays, for a function that treats each row by itself.

    `rows` is a pytree of arrays with one leading length. Only a batch of it is on the devices at a
    time. With several processes, each passes the same arguments and gets the whole result. Where
    batches return arrays of different widths, the narrower are padded with zeros.
    """
    count = len(jax.tree.leaves(rows)[0])
    sizes = [size * len(active()) for size in batch_sizes()]
    size = next((size for size in sizes if count <= size), sizes[-1])
    shared = place(shared, PartitionSpec())
    run = function if len(active()) == 1 else _sharded(function, mesh())
    results = []
    for start in range(0, count, size):
        positions = np.minimum(np.arange(start, start + size), count - 1)
        batch = jax.tree.map(lambda leaf, at=positions: np.asarray(leaf)[at], rows)
        results.append(fetch(run(shared, place(batch, PartitionSpec(AXIS)))))
    return jax.tree.map(lambda *parts: concatenate(parts)[:count], *results)


def concatenate(parts: tuple[np.ndarray, ...]) -> np.ndarray:
    """Join arrays along their first axis, padding the other axes with zeros to the widest."""
    widest = np.max([part.shape for part in parts], axis=0)
    return np.concatenate(
        [np.pad(part, [(0, 0), *((0, gap) for gap in (widest - part.shape)[1:])]) for part in parts]
    )


def place(tree: Any, spec: PartitionSpec) -> Any:
    """Arrays that every process holds whole, laid out over `mesh()`."""
    if len(active()) == 1:
        return jax.device_put(tree)
    sharding = NamedSharding(mesh(), spec)
    return jax.tree.map(
        lambda leaf: jax.make_array_from_callback(leaf.shape, sharding, leaf.__getitem__),
        jax.tree.map(np.asarray, tree),
    )


def fetch(tree: Any) -> Any:
    """Arrays laid out over `mesh()` as NumPy arrays, whole in every process."""
    if len({device.process_index for device in active()}) == 1:
        return jax.device_get(tree)
    from jax.experimental import multihost_utils

    return multihost_utils.process_allgather(tree, tiled=True)


@functools.cache
def _sharded(function: RowFunction, over: Mesh) -> RowFunction:
    # Each device loops until its own rows are done, so no device waits on another's steps.
    specs = PartitionSpec(), PartitionSpec(AXIS)
    return jax.jit(
        jax.shard_map(function, mesh=over, in_specs=specs, out_specs=specs[1], check_vma=False)
    )
