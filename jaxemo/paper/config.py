"""A study's configuration: some data sets, and the methods to compare on each."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from jaxemo.errors import InputError
from jaxemo.io import configs
from jaxemo.io.outputs import PathLike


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
    top = configs.read_toml(path)
    try:
        configs.check_keys(top, ["sets"])
        if not top.get("sets"):
            raise InputError("add a [[sets]] table.")
        tables = configs.checked(top["sets"], "sets", list)
        sets = [_data_set(table, Path(path).parent) for table in tables]
        names = [each.name.lower() for each in sets]
        if len(set(names)) < len(names) or not all(map(str.isidentifier, names)):
            raise InputError("give each set its own name of letters, digits and underscores.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return sets


def _data_set(table: Any, folder: Path) -> DataSet:
    given = configs.as_record(DataSet, configs.checked(table, "each of sets", dict))
    return replace(
        given,
        data=str(configs.locate(given.data, folder)),
        labels=given.labels and str(configs.locate(given.labels, folder)),
    )
