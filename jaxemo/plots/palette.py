"""The colour and the place of each emotion, the same in every plot and page."""

import colorsys
from collections.abc import Iterator, Sequence
from itertools import count

INK, MUTED, RULE = "#1c2230", "#596273", "#dfe3ea"
# The ends of the scale for amounts, such as the cells of a topic-emotion map.
SCALE = ("#f4f6fa", "#22407f")

# Pleasant emotions first. The hues are Okabe and Ito's, spread further in lightness, so that all
# nine stay apart under each common colour blindness. Names on one line share a colour.
_FAMILIES = {
    "#f2d33c": ("amusement", "joy", "happiness", "happy", "positive"),
    "#ee9217": ("excitement", "anticipation"),
    "#12957a": ("contentment", "content", "trust"),
    "#6cc3f5": ("awe", "surprise"),
    "#d5d7d4": ("neutral",),
    "#2563c4": ("sadness", "sad", "negative"),
    "#3a1f5c": ("fear",),
    "#d98cb3": ("disgust",),
    "#b02e0c": ("anger", "angry"),
}
_KNOWN = {name: colour for colour, names in _FAMILIES.items() for name in names}
_PLACES = {name: place for place, name in enumerate(_KNOWN)}


def order(emotions: Sequence[str]) -> list[int]:
    """Positions in `emotions`, from pleasant to unpleasant; other names follow as they came.

    >>> order(["fear", "pride", "Awe"])
    [2, 0, 1]
    """
    return sorted(
        range(len(emotions)), key=lambda i: _PLACES.get(emotions[i].casefold(), len(_PLACES))
    )


def colours(emotions: Sequence[str]) -> list[str]:
    """A different colour for each emotion, which depends on its name and not on its position.

    >>> colours(["Sad", "awe"]) == colours(["awe", "sadness"])[::-1]
    True
    """
    names = [emotion.casefold() for emotion in emotions]
    ranked = sorted(
        range(len(names)), key=lambda i: (_PLACES.get(names[i], len(_PLACES)), names[i])
    )
    chosen: dict[int, str] = {}
    for i in ranked:
        if names[i] in _KNOWN and _KNOWN[names[i]] not in chosen.values():
            chosen[i] = _KNOWN[names[i]]
    spare = (colour for colour in _all_colours() if colour not in chosen.values())
    for i in ranked:
        if i not in chosen:
            chosen[i] = next(spare)
    return [chosen[i] for i in range(len(names))]


def _all_colours() -> Iterator[str]:
    yield from sorted(_FAMILIES, key=lambda colour: colour == _KNOWN["neutral"])
    for step in count():
        # Golden-ratio steps never repeat a hue, and neighbours differ in lightness too.
        channels = colorsys.hls_to_rgb(step * 0.618034 % 1, (0.3, 0.5, 0.72)[step % 3], 0.55)
        yield "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)
