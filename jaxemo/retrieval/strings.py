"""A list of strings that opens in constant time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

_ERRORS = "surrogatepass"  # File names need not be UTF-8.


class Strings(Sequence[str]):
    """Strings as one run of UTF-8 and its boundaries, both of which can be mapped from disk.

    >>> names = Strings.of(["a.jpg", "", "café"])
    >>> names[2], list(names), names.position("café"), names.position("caf")
    ('café', ['a.jpg', '', 'café'], 2, None)
    """

    def __init__(self, utf8: np.ndarray, bounds: np.ndarray) -> None:
        self.utf8, self.bounds = utf8, bounds

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        encoded = [string.encode(errors=_ERRORS) for string in strings]
        bounds = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), bounds)

    def position(self, string: str) -> int | None:
        """Where `string` first occurs, found without decoding the others."""
        wanted = string.encode(errors=_ERRORS)
        rows = np.flatnonzero(np.diff(self.bounds) == len(wanted))
        for offset in reversed(
            range(len(wanted))
        ):  # Names share their starts more than their ends.
            rows = rows[self.utf8[self.bounds[rows] + offset] == wanted[offset]]
        return int(rows[0]) if rows.size else None

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, row: Any) -> Any:
        row = range(len(self))[row]
        return self.utf8[self.bounds[row] : self.bounds[row + 1]].tobytes().decode(errors=_ERRORS)

    def __iter__(self) -> Iterator[str]:
        whole = self.utf8.tobytes()
        return (whole[a:b].decode(errors=_ERRORS) for a, b in pairwise(self.bounds.tolist()))
