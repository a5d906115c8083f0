"""Work in threads, a bounded distance ahead of whoever reads the results."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# A spare thread keeps every core busy while another waits for the disk or for Python.
WORKERS = min(_CORES + 1, 16)


@contextmanager
def workers() -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its queue when the block ends early."""
    pool = ThreadPoolExecutor(WORKERS, thread_name_prefix="jaxemo")
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def ahead(items: Iterable[Item], distance: int = 2 * WORKERS) -> Iterator[Item]:
    """The same items, drawn `distance` early, so that the work they submit is under way."""
    queue: deque[Item] = deque()
    for item in items:
        queue.append(item)
        if len(queue) > distance:
            yield queue.popleft()
    yield from queue


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """
    >>> list(chunks("abc", 2))
    [['a', 'b'], ['c']]
    """
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk
