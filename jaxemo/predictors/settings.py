"""Checking what users give as `--set key=value` against a method's `Settings`."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, get_args

from jaxemo.errors import InputError, unknown


def setting(default: Any, low: float = 0, high: float = math.inf, *, above: bool = False) -> Any:
    """A numeric field from `low` to `high`; with `above`, `low` itself is ruled out."""
    return dataclasses.field(default=default, metadata={"range": (low, high, above)})


def parse(settings_type: type, given: Mapping[str, Any], method: str) -> Any:
    """An instance of the dataclass `settings_type`, or an error that names the bad setting."""
    fields = {field.name: field for field in dataclasses.fields(settings_type)}
    for name in given.keys() - fields.keys():
        raise unknown(f"{method} setting", name, fields)
    return settings_type(**{name: _checked(fields[name], value) for name, value in given.items()})


def _checked(field: dataclasses.Field, value: Any) -> Any:
    kinds: tuple[Any, ...] = get_args(field.type) or (field.type,)
    value = value.item() if hasattr(value, "item") else value
    if type(value) is int and float in kinds:
        value = float(value)
    if type(value) not in kinds:
        wanted = {float: "a number", int: "a whole number", bool: "true or false", str: "a word"}
        raise InputError(f"the setting {field.name} must be {wanted[kinds[0]]}, not {value!r}.")
    if type(value) in (int, float):
        low, high, above = field.metadata.get("range", (0, math.inf, False))
        if not (math.isfinite(value) and low <= value <= high) or (above and value == low):
            limits = f"{'above' if above else 'at least'} {low:g}"
            limits += f" and at most {high:g}" if high < math.inf else ""
            raise InputError(f"the setting {field.name} must be {limits}, not {value}.")
    return value
