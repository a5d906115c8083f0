"""A sweep's configuration: read from TOML, checked, and with its defaults filled in."""

import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin

from jaxemo.errors import InputError, unknown
from jaxemo.io.outputs import PathLike
from jaxemo.io.tables import read_text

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
        expanded = os.path.expandvars(path)
        if expanded.startswith("$"):
            raise InputError(f"{self.label}: set the environment variable in {path!r}.")
        return self.folder / os.path.expanduser(expanded)  # noqa: PTH111 (Path's form can raise.)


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
        label, folder = str(source), Path(source).parent
        try:
            top = tomllib.loads(read_text(Path(source)))
        except (FileNotFoundError, IsADirectoryError):
            raise InputError(f"{label} is not a file.") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{label} is not valid TOML: {error}.") from None
    try:
        _check_keys(top, [*(f.name for f in fields(Grid)), "grid"])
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
    _check_keys(own, [f.name for f in fields(Grid)])
    table = {"seeds": 0, "train_fraction": 0.8, "splits": 1} | defaults | own
    for key in ("data", "methods"):
        if key not in table:
            raise InputError(f"a grid has no {key!r}; add it.")
    settings: dict[str, Any] = {}
    for part in (defaults, own):
        settings |= _one(part.get("settings", {}), "settings", dict)
    seeds, splits = _axis(table["seeds"], "seeds", int), _one(table["splits"], "splits", int)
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
    annotations = {f.name: (get_args(f.type) or [f.type])[0] for f in fields(Data)}
    kinds: dict[str, Any] = {key: get_origin(kind) or kind for key, kind in annotations.items()}
    _check_keys(table, list(kinds))
    for key, value in table.items():
        if isinstance(_one(value, key, kinds[key]), list | dict):
            for item in value.values() if isinstance(value, dict) else value:
                _one(item, f"each of {key}", str)
    if not table.get("path"):
        raise InputError("a data set has no 'path'; add it.")
    return Data(**table | {"name": table.get("name", table["path"])})


def _check_names(sets: list[Data]) -> None:
    first: dict[str, Data] = {}
    for data in sets:
        if first.setdefault(data.name, data) != data:
            raise InputError(f"two data sets are called {data.name!r}; give each its own 'name'.")


def _check_keys(table: dict[str, Any], known: list[str]) -> None:
    for key in table:
        if key not in known:
            raise unknown("key", key, known)


def _axis(value: Any, key: str, *kinds: type) -> list[Any]:
    """A value or a list of values, as a list."""
    values = [_one(item, key, *kinds) for item in (value if isinstance(value, list) else [value])]
    if not values:
        raise InputError(f"{key} is an empty list; give it a value.")
    if len(set(map(repr, values))) < len(values):
        raise InputError(f"{key} lists a value twice; list it once.")
    return values


def _one(value: Any, key: str, *kinds: type) -> Any:
    if type(value) not in kinds:
        words = {str: "text", int: "a whole number", float: "a number with a decimal point"}
        words |= {bool: "true or false", list: "a list", dict: "a table"}
        raise InputError(f"{key} must be {' or '.join(words[k] for k in kinds)}, not {value!r}.")
    return value
