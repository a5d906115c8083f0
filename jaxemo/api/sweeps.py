"""`sweep`."""

import pandas as pd

from jaxemo import cluster
from jaxemo.io.outputs import PathLike
from jaxemo.runtime import enable_compile_cache
from jaxemo.sweeps.config import ConfigSource, read_config


def sweep(config: ConfigSource, out: PathLike) -> pd.DataFrame:
    """Run a grid over data, methods, settings and seeds, and return `results.csv` as a data frame.

    Args:
        config: a TOML file, or a dict of the same shape.
        out: the sweep's folder. If it holds part of the same sweep, only the rest is run.
    """
    parsed = read_config(config)
    cluster.join(collectives=False)
    enable_compile_cache()
    from jaxemo.sweeps.runner import run_sweep

    return run_sweep(parsed, out)
