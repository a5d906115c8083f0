"""What every benchmark shares: the data folder, a timer and the record of a run."""

import json
import os
import platform
import re
import statistics
import time
from pathlib import Path
from typing import NamedTuple

import jax

from jaxemo.io.versions import package_versions

RESULTS = Path(__file__).parent.parent / "results" / "benchmarks"


class Timing(NamedTuple):
    first: float  # Seconds of the first call, compilation included.
    steady: float  # Median seconds of the later calls.
    result: object


def data_folder():
    if "JAXEMO_DATA" not in os.environ:
        raise SystemExit("Set JAXEMO_DATA to the folder of data sets; see docs/data.md.")
    return Path(os.environ["JAXEMO_DATA"])


def measure(function, repeats=5):
    """Call `function` once to compile and `repeats` times more."""
    seconds = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        result = jax.block_until_ready(function())
        seconds.append(time.perf_counter() - start)
    return Timing(seconds[0], statistics.median(seconds[1:] or seconds), result)


def record(name, figures):
    """Print `figures` and store them, with the machine and versions, in results/benchmarks/."""
    machine = {"device": jax.devices()[0].device_kind, "cores": os.cpu_count()}
    machine["processor"] = _processor()
    text = json.dumps(
        {"machine": machine, "versions": package_versions(), "figures": _rounded(figures)}, indent=2
    )
    RESULTS.mkdir(parents=True, exist_ok=True)
    (RESULTS / f"{name}.json").write_text(text + "\n")
    print(text)


def _processor():
    listing = Path("/proc/cpuinfo")
    named = listing.exists() and re.search(r"model name\s*: (.*)", listing.read_text())
    return named[1] if named else platform.machine()


def _rounded(value):
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return value if isinstance(value, str | int | None) else float(f"{float(value):.4g}")
