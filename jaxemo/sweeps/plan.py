"""From grids to chunks: the runs that are computed, stored and resumed together.

The chunks and their order follow from the configuration alone, never from the machine or from what
is already done, so a resumed sweep repeats the arithmetic of an unbroken one.
"""

import itertools
import math
from collections.abc import Iterator
from types import ModuleType

from jaxemo.errors import InputError, unknown
from jaxemo.sweeps import emotion_runs
from jaxemo.sweeps.config import Chunk, Config, Grid, Point

MAX_RUNS = 1_000_000


def plan(config: Config) -> list[Chunk]:
    """Every chunk, after checking every method and setting."""
    try:
        return [chunk for grid in config.grids for chunk in _chunks(grid)]
    except InputError as error:
        raise InputError(f"{config.label}: {error}") from None


def family_of(method: str) -> ModuleType:
    """The module with the method's `setting_names`, `check`, `batched_settings`, `load`, `run`."""
    if method in emotion_runs.METHODS:
        return emotion_runs
    from jaxemo.sweeps import topic_runs  # It takes a second to import.

    if method not in topic_runs.METHODS:
        raise unknown("method", method, (*emotion_runs.METHODS, *topic_runs.METHODS))
    return topic_runs


def _chunks(grid: Grid) -> Iterator[Chunk]:
    keys = {method: family_of(method).setting_names(method) for method in grid.methods}
    known = dict.fromkeys(key for own in keys.values() for key in own)
    for key in grid.settings:
        if key not in known:
            raise unknown("setting", key, known)
    axes = {m: {k: v for k, v in grid.settings.items() if k in own} for m, own in keys.items()}
    points = sum(math.prod(map(len, own.values())) for own in axes.values())
    repeats = len(grid.data) * len(grid.seeds) * len(grid.train_fraction) * grid.splits
    if points * repeats > MAX_RUNS:
        raise InputError(f"a grid has {points * repeats:,} runs; the limit is {MAX_RUNS:,}.")

    batches = {method: _batches(method, own) for method, own in axes.items()}
    for data, method in itertools.product(grid.data, grid.methods):
        holds_out = family_of(method) is emotion_runs
        fractions = grid.train_fraction if holds_out else [None]
        splits = range(grid.splits) if holds_out else [None]
        for fraction, seed, split, batch in itertools.product(
            fractions, grid.seeds, splits, batches[method]
        ):
            yield Chunk(data, method, fraction, seed, split, batch)


def _batches(method: str, axes: dict[str, list]) -> list[list[Point]]:
    """The method's points of the grid, grouped by the settings that cannot share one fit."""
    family = family_of(method)
    batched = family.batched_settings(method, list(axes))
    groups: dict[str, list[Point]] = {}
    for values in itertools.product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        family.check(method, point)
        fixed = repr([value for key, value in point.items() if key not in batched])
        groups.setdefault(fixed, []).append(point)
    return list(groups.values())
