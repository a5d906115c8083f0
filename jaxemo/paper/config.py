"""A study's configuration: some data sets, and the methods to compare on each."""

import os
import tomllib
from dataclasses import MISSING, dataclass, fields
from pathlib import Path

from jaxemo.errors import InputError, unknown
from jaxemo.io.outputs import PathLike
from jaxemo.io.tables import read_text


@dataclass(frozen=True)
class DataSet:
    """One `[[sets]]` table."""

    name: str  # Of its files in the output.
    title: str
    data: str
    methods: list[str]  # As `evaluate --method` takes them.
    labels: str | None = None
    views: list[str] | None = None
    train_fraction: float = 0.8
    splits: int = 20
    # Whether the set takes part in the paper's figures and claims.
    in_paper: bool = False
    curve_splits: int = 5  # For the α and β curves.
    published_gains: dict[str, float] | None = None  # KL over "cnnr", "ssl" and of "fusion", in %.


def read_sets(path: PathLike) -> list[DataSet]:
    """The sets of a TOML file. Their paths are relative to it and may hold `$VARIABLES`."""
    try:
        tables = tomllib.loads(read_text(Path(path))).get("sets")
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not TOML: {error}.") from None
    if not isinstance(tables, list) or not tables:
        raise InputError(f"{path} has no [[sets]] table.")
    sets = [_data_set(table, Path(path)) for table in tables]
    names = [each.name for each in sets]
    if len(set(names)) < len(names) or not all(str(name).isidentifier() for name in names):
        raise InputError(f"{path}: give each set its own name of letters, digits and underscores.")
    return sets


def _data_set(table: dict, path: Path) -> DataSet:
    known = {field.name: field for field in fields(DataSet)}
    for key in table.keys() - known.keys():
        raise InputError(f"{path}: {unknown('key', key, known)}")
    for key, field in known.items():
        if field.default is MISSING and key not in table:
            raise InputError(f"{path}: a set lacks {key!r}.")
    paths = {
        key: path.parent / os.path.expandvars(table[key])
        for key in table.keys() & {"data", "labels"}
    }
    for key, found in paths.items():
        if not found.exists():
            raise InputError(f"{path}: {table[key]} does not exist; set any variable in it.")
    table.update((key, str(found)) for key, found in paths.items())
    return DataSet(**table)
