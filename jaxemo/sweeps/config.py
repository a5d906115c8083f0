"""A sweep's configuration: read from TOML, checked, and with its defaults filled in."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from jaxemo.errors import InputError
from jaxemo.io import configs
from jaxemo.io.configs import check_keys, checked
from jaxemo.io.outputs import PathLike

SIMULATED = "simulated"
ConfigSource = PathLike | Mapping[str, Any]
Point = dict[str, Any]  # A value for each setting.


@dataclass(frozen=True)
class Data:
    """One data set. Its paths are as typed, so that a sweep can move with its data."""

    path: str = ""
    name: str = ""
    labels: str | None = None
    features: str | None = None
    views: list[str] | None = None
    emotions: list[str] | None = None
    rename: dict[str, str] | None = None
    min_votes: int = 1
    skip_unreadable: bool = False
    text_columns: list[str] | None = None
    label_column: str | None = None


@dataclass(frozen=True)
class Grid:
    """Every combination of these is a run."""

    data: list[Data]
    methods: list[str]
    seeds: list[int]
    train_fraction: list[float]
    splits: int
    settings: dict[str, list[Any]]


class Chunk(NamedTuple):
    """Runs that differ only in settings which one fit can serve."""

    data: Data
    method: str
    train_fraction: float | None  # None, like `split`, for a topic model.
    seed: int
    split: int | None
    points: list[Point]


@dataclass(frozen=True)
class Config:
    grids: list[Grid]
    folder: Path  # Where relative paths start.
    label: str  # What to call it in a message.

    def locate(self, path: str) -> Path:
        try:
            return configs.locate(path, self.folder)
        except InputError as error:
            raise InputError(f"{self.label}: {error}") from None


def read_config(source: ConfigSource) -> Config:
    """Read a TOML file, or a mapping of the same shape.

    Keys at the top describe the one grid or, if there are `[[grid]]` tables, give their defaults.
    """
    if isinstance(source, Mapping):
        label, folder, top = (
            "the configuration",
            Path(),
            json.loads(json.dumps(source, default=_plain)),
        )
    else:
        label, folder, top = str(source), Path(source).parent, configs.read_toml(source)
    try:
        check_keys(top, [*(f.name for f in fields(Grid)), "grid"])
        grids = [_grid(top, own) for own in _axis(top.pop("grid", {}), "grid", dict)]
        _check_names([data for grid in grids for data in grid.data])
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
    return Config(grids, folder, label)


def _plain(value: Any) -> Any:
    if isinstance(value, range):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)


def _grid(defaults: dict[str, Any], own: dict[str, Any]) -> Grid:
    check_keys(own, [f.name for f in fields(Grid)])
    table = {"seeds": 0, "train_fraction": 0.8, "splits": 1} | defaults | own
    for key in ("data", "methods"):
        if key not in table:
            raise InputError(f"a grid has no {key!r}; add it.")
    settings: dict[str, Any] = {}
    for part in (defaults, own):
        settings |= checked(part.get("settings", {}), "settings", dict)
    seeds, splits = _axis(table["seeds"], "seeds", int), checked(table["splits"], "splits", int)
    if not all(0 <= seed < 2**32 for seed in seeds):
        raise InputError("seeds must be from 0 to 2**32 - 1.")
    if splits < 1:
        raise InputError("splits must be 1 or more.")
    return Grid(
        [_data(entry) for entry in _axis(table["data"], "data", str, dict)],
        _axis(table["methods"], "methods", str),
        seeds,
        _axis(table["train_fraction"], "train_fraction", float),
        splits,
        {key: _axis(values, key, float, int, bool, str) for key, values in settings.items()},
    )


def _data(entry: str | dict[str, Any]) -> Data:
    table: dict[str, Any] = {"path": entry} if isinstance(entry, str) else entry
    data = configs.as_record(Data, table)
    if not data.path:
        raise InputError("a data set has no 'path'; add it.")
    return replace(data, name=table.get("name", data.path))


def _check_names(sets: list[Data]) -> None:
    first: dict[str, Data] = {}
    for data in sets:
        if first.setdefault(data.name, data) != data:
            raise InputError(f"two data sets are called {data.name!r}; give each its own 'name'.")


def _axis(value: Any, key: str, *kinds: type) -> list[Any]:
    """A value or a list of values, as a list."""
    values = [
        checked(item, key, *kinds) for item in (value if isinstance(value, list) else [value])
    ]
    if not values:
        raise InputError(f"{key} is an empty list; give it a value.")
    if len(set(map(repr, values))) < len(values):
        raise InputError(f"{key} lists a value twice; list it once.")
    return values
