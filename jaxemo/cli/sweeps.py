"""`sweep`."""

import argparse
from pathlib import Path

import jaxemo
from jaxemo.cli import options


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "sweep",
        "run a grid of experiments, or continue one that was stopped",
        "sweep configs/smoke.toml --out smoke",
    )
    parser.add_argument("config", metavar="CONFIG.toml", help="data, methods, settings and seeds")
    parser.add_argument(
        "--out", metavar="DIR", required=True, help="the sweep's folder; several runs may share it"
    )
    parser.set_defaults(run=_sweep)


def _sweep(arguments: argparse.Namespace) -> None:
    from jaxemo.console import log

    results = jaxemo.sweep(arguments.config, arguments.out)
    log.info(f"Wrote {len(results):,} runs to {Path(arguments.out) / 'results.csv'}.")
