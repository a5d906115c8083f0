"""The one error that means "the input is wrong", and help in wording it."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cure."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """An error for a mistyped name that suggests the nearest one and lists them all."""
    known = list(known)
    nearest = difflib.get_close_matches(name, known, n=1)
    guess = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"unknown {kind} {name!r}.{guess} Choose from: {', '.join(known) or 'none'}.")
