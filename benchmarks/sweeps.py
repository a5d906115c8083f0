"""8 α × 8 β × 20 splits on Abstract, and the smoke sweep: `python -m benchmarks.sweeps`."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.harness import data_folder, record

CONFIGS = Path(__file__).parent.parent / "configs"
JAXEMO = shutil.which("jaxemo", path=Path(sys.executable).parent)


def whole_command(config, out, cache):
    environment = os.environ | {"JAXEMO_CACHE": str(cache)}
    start = time.perf_counter()
    subprocess.run([JAXEMO, "sweep", CONFIGS / config, "--out", out], env=environment, check=True)
    return time.perf_counter() - start


def main():
    data_folder()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        seconds = {
            name: whole_command(config, folder / out, folder / f"cache of {config}")
            for name, config, out in (
                ("alpha_beta, empty cache", "alpha_beta.toml", "cold"),
                ("alpha_beta, already done", "alpha_beta.toml", "cold"),
                ("smoke, empty cache", "smoke.toml", "smoke"),
            )
        }
        results = pd.read_csv(folder / "cold" / "results.csv")
        figures = {"seconds": seconds, "runs": len(results)}
        figures["share converged"] = results["converged"].mean()
    record("sweeps", figures)


if __name__ == "__main__":
    main()
