"""TOML configurations, and checking their keys and the types of their values."""

import os
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import MISSING, fields
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

from jaxemo.errors import InputError, unknown
from jaxemo.io.outputs import PathLike
from jaxemo.io.tables import read_text

Record = TypeVar("Record")

_KINDS = {
    str: "text",
    int: "a whole number",
    float: "a number with a decimal point",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


def read_toml(path: PathLike) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(Path(path)))
    except (FileNotFoundError, IsADirectoryError):
        raise InputError(f"{path} is not a file.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def locate(path: str, folder: Path) -> Path:
    """A path as a configuration in `folder` gives it, perhaps with `~` or `$VARIABLES`."""
    expanded = os.path.expandvars(path)
    if expanded.startswith("$"):
        raise InputError(f"set the environment variable in {path!r}.")
    return folder / os.path.expanduser(expanded)  # noqa: PTH111 (Path's form can raise.)


def check_keys(table: Mapping[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            raise unknown("key", key, known)


def checked(value: Any, key: str, *kinds: type) -> Any:
    """`value`, if it is of one of the `kinds`."""
    if type(value) not in kinds:
        raise InputError(f"{key} must be {' or '.join(_KINDS[k] for k in kinds)}, not {value!r}.")
    return value


def as_record(kind: type[Record], table: Mapping[str, Any]) -> Record:
    """The dataclass `kind` from a table whose keys and values fit its annotations."""
    known = {field.name: field for field in fields(kind)}  # type: ignore[arg-type]
    check_keys(table, known)
    for key, field in known.items():
        if key in table:
            _check_annotated(table[key], key, field.type)
        elif field.default is MISSING:
            raise InputError(f"a data set has no {key!r}; add it.")
    return kind(**table)


def _check_annotated(value: Any, key: str, annotation: Any) -> None:
    if isinstance(annotation, UnionType):
        annotation = get_args(annotation)[0]
    checked(value, key, get_origin(annotation) or annotation)
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            checked(item, f"each of {key}", get_args(annotation)[-1])
