"""Matching the names of images and of emotions that two files spell differently."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import numpy as np

from jaxemo.errors import InputError

IMAGE_SUFFIX = re.compile(r"\.(jpe?g|jfif|png|gif|bmp|webp|tiff?|hei[cf]|avif)$", re.IGNORECASE)


def canonical(name: str) -> str:
    """`name` with composed accents, forward slashes and no leading `./`."""
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")


def join(names: Sequence[str], others: Sequence[str], label: str = "the table") -> list[int | None]:
    """For each of `names`, the position in `others` of the same image, or None.

    Exact matches come first. The rest are matched ignoring letter case, then a missing extension,
    then leading folders that only one side has. An ambiguous match is an error.

    >>> join(["cats/A.jpg", "b.png", "c.png"], ["B", "photos\\\\cats\\\\a.JPG"])
    [1, 0, None]
    """
    matches: list[int | None] = [None] * len(names)
    left = {position: canonical(name) for position, name in enumerate(names)}
    right = {position: canonical(name) for position, name in enumerate(others)}
    for spellings in (_as_typed, _as_typed, _any_extension, _any_folder):
        pairs = _pairs(left, right, spellings)
        pairs |= {(ours, theirs) for theirs, ours in _pairs(right, left, spellings)}
        for ours, theirs in sorted(pairs):
            if ours not in left or theirs not in right:
                a, b = (
                    (others[theirs], others[matches[ours] or 0])
                    if ours not in left
                    else (names[ours], names[matches.index(theirs)])
                )
                name = names[ours] if ours not in left else others[theirs]
                raise InputError(
                    f"{label}: {name!r} could mean {b!r} or {a!r}; "
                    "write each name in full, with its folder and extension."
                )
            matches[ours] = theirs
            del left[ours], right[theirs]
        # Only the first round minds letter case and outer spaces.
        left, right = ({p: name.casefold().strip() for p, name in s.items()} for s in (left, right))
    return matches


def _pairs(
    short: dict[int, str], long: dict[int, str], spellings: Callable[[str], list[str]]
) -> set[tuple[int, int]]:
    """The pairs in which a name of `short` is one way to spell a name of `long`."""
    positions = defaultdict(list)
    for position, name in short.items():
        positions[name].append(position)
    return {
        (match, position)
        for position, name in long.items()
        for spelling in spellings(name)
        for match in positions.get(spelling, ())
    }


def _as_typed(name: str) -> list[str]:
    return [name]


def _any_extension(name: str) -> list[str]:
    return [IMAGE_SUFFIX.sub("", name)]


def _any_folder(name: str) -> list[str]:
    tails = [name[slash.end() :] for slash in re.finditer("/", name)]
    return tails + [IMAGE_SUFFIX.sub("", tail) for tail in tails]


def fold(emotion: str) -> str:
    """The form in which two spellings of an emotion are compared."""
    return unicodedata.normalize("NFKC", emotion).casefold()


def summed_by_name(
    values: np.ndarray, emotions: Sequence[str], kept: Collection[str]
) -> np.ndarray:
    """For each folded name in `kept`, the sum of the columns of `values` whose emotion it is."""
    merging = np.array([[fold(name) == key for key in kept] for name in emotions], float)
    return values @ merging.reshape(len(emotions), len(kept))
