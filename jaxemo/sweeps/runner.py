"""Running a sweep's chunks on every device of this process, beside any other processes."""

import logging
import math
import os
import threading
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import jax
import pandas as pd

from jaxemo import devices
from jaxemo.console import log, progress
from jaxemo.io.outputs import PathLike
from jaxemo.io.versions import commit, package_versions
from jaxemo.sweeps.config import Chunk, Config
from jaxemo.sweeps.digests import digest
from jaxemo.sweeps.folder import SweepFolder
from jaxemo.sweeps.plan import family_of, plan

IDENTITY = ("data", "method", "train_fraction", "seed", "split")
DIGITS = 6


def run_sweep(config: Config, out: PathLike) -> pd.DataFrame:
    """Run whatever `out` still lacks, and write its results."""
    chunks = plan(config)
    digests = _digests(config, chunks)
    device_kind = jax.local_devices()[0].device_kind
    software = {"versions": package_versions(), "commit": commit(), "device": device_kind}
    grids = [asdict(grid) for grid in config.grids]

    folder = SweepFolder(out, grids, digests, software)
    is_begun = folder.is_begun()
    pending = [i for i in range(len(chunks)) if not is_begun or folder.read(i) is None]
    if is_begun:
        log.info(
            f"Continuing {out}: {len(chunks) - len(pending):,} of {len(chunks):,} chunks are done."
        )
    # Only now that the data has loaded is the folder tied to it, so a mistake can still be mended.
    loaded = _load(config, [chunks[index] for index in pending])
    folder.start()

    def compute(index: int, device: jax.Device) -> None:
        chunk, start = chunks[index], time.perf_counter()
        family = family_of(chunk.method)
        with devices.confined(device):
            scores = family.run(loaded[family, chunk.data.name], chunk)
        timing: dict[str, Any] = {
            "chunk": index,
            "runs": len(scores),
            "seconds": round(time.perf_counter() - start, 3),
        }
        timing |= {"device": str(device), "process": jax.process_index()}
        timing |= {"jax": jax.__version__, "commit": software["commit"]}
        folder.write(index, _rows(chunk, scores), timing)

    with _warnings_only():
        _work_through(folder, pending, compute)
    settings = dict.fromkeys(key for grid in config.grids for key in grid.settings)
    return folder.finish(len(chunks), [*IDENTITY, *settings])


def _by_data(chunks: Sequence[Chunk]) -> dict[tuple[Any, str], list[Chunk]]:
    groups = defaultdict(list)
    for chunk in chunks:
        groups[family_of(chunk.method), chunk.data.name].append(chunk)
    return groups


def _digests(config: Config, chunks: Sequence[Chunk]) -> dict[str, str]:
    named = {chunk.data.name: chunk.data for chunk in chunks}
    # A setting that names a file, such as a lexicon, is data too.
    values = {v for grid in config.grids for axis in grid.settings.values() for v in axis}
    files = sorted(v for v in values if isinstance(v, str) and config.locate(v).is_file())
    return {name: digest(config, data, files) for name, data in named.items()}


def _load(config: Config, chunks: Sequence[Chunk]) -> dict[tuple[Any, str], Any]:
    with devices.confined(jax.local_devices()[0]):
        return {key: key[0].load(config, own[0].data, own) for key, own in _by_data(chunks).items()}


def _rows(chunk: Chunk, scores: list[dict[str, Any]]) -> list[dict[str, Any]]:
    identity = {key: getattr(chunk, key) for key in IDENTITY} | {"data": chunk.data.name}
    return [
        {key: value for key, value in identity.items() if value is not None}
        | point
        | {key: round(value, DIGITS) for key, value in own.items() if math.isfinite(value)}
        for point, own in zip(chunk.points, scores, strict=True)
    ]


def _work_through(
    folder: SweepFolder, pending: list[int], compute: Callable[[int, jax.Device], None]
) -> None:
    """Take chunks that nobody holds; then wait for the others, or take over where a run died."""
    share, count = jax.process_index(), jax.process_count()
    unclaimed = iter(sorted(pending, key=lambda index: index % count != share))
    stop = threading.Event()

    def attempt(index: int, device: jax.Device, patient: bool) -> bool:
        with folder.claim(index, patient) as ours:
            if ours and folder.read(index) is None:
                compute(index, device)
        return ours

    def work(device: jax.Device) -> None:
        held = []
        for index in unclaimed:
            if stop.is_set():
                return
            if attempt(index, device, patient=False):
                bar.update()
            else:
                held.append(index)
        for index in held:
            while not (stop.is_set() or attempt(index, device, patient=True)):
                pass
            bar.update()

    workers = _workers()
    bar = progress(total=len(pending), description="Sweeping", unit="chunk")
    with bar, ThreadPoolExecutor(len(workers)) as pool:
        futures = [pool.submit(work, device) for device in workers]
        try:
            wait(futures, return_when=FIRST_EXCEPTION)
        finally:
            stop.set()
    for future in futures:
        future.result()


def _workers() -> list[jax.Device]:
    """The device of each thread. Most runs are too small to fill several cores by themselves."""
    local = jax.local_devices()
    if len(local) > 1 or local[0].platform != "cpu":
        return local
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return local * min(cores or 1, 4)


@contextmanager
def _warnings_only() -> Iterator[None]:
    """What one fit says about its data is noise when there are thousands."""
    level = log.level
    log.setLevel(max(log.getEffectiveLevel(), logging.WARNING))
    try:
        # Threads that change the warning filters at once can leave them changed.
        with warnings.catch_warnings():
            yield
    finally:
        log.setLevel(level)
