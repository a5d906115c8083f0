"""The concepts behind the `attributes` and `anp` views, and reading a user's own.

These lists were written for jaxemo. They have the sizes of the SUN attributes and of SentiBank,
and the same kinds of entry, but they are not those lists.
"""

from pathlib import Path

from jaxemo.errors import InputError

TEMPLATES = {"attributes": "this is a photo of a scene with {}.", "anp": "this is a photo of {}."}


def _listed(text: str) -> list[str]:
    return [" ".join(entry.split()) for entry in text.split(",")]


_ACTIVITIES = _listed("""
    celebrating, mourning, dancing, meditating, picnicking, racing, surfing, skiing, fishing,
    commuting, cooking, dining, napping, learning, worshipping, performing, protesting, fighting,
    healing, trading, manufacturing, harvesting, exploring, sightseeing, strolling, flying,
    sailing, training, hiding, meeting friends, children's games, riding amusement rides,
    watching wildlife, dumping waste""")
_CONTENTS = _listed("""
    blossoms, woodland, meadows, crops, mud, dunes, cliffs, frost, waves, a waterfall, a pond,
    mist, storm clouds, a sunset, stars, flames, fireworks, neon signs, candles, rubble, litter,
    graffiti, barbed wire, gravestones, blood, weapons, insects, pets, toys, food, machinery,
    traffic, a crowd, a lone figure""")
_PROPERTIES = _listed("""
    sunlit, shadowy, colourful, drab, blurred, crisp, gleaming, corroded, spotless, filthy, soaked,
    parched, freezing, tropical, vast, cramped, towering, level, orderly, chaotic, geometric,
    organic, ancient, futuristic, urban, rural, indoors, deserted, bustling, tranquil, menacing,
    cosy, festive, bleak""")

ATTRIBUTE_PROMPTS = (
    *(f"this is a photo of a place for {activity}." for activity in _ACTIVITIES),
    *(f"this is a photo of a scene containing {content}." for content in _CONTENTS),
    *(f"this is a photo of a scene that is {quality}." for quality in _PROPERTIES),
)

_ADJECTIVES = _listed("""
    funny, playful, silly, cute, cheerful, furious, violent, hostile, harsh, fiery, majestic,
    breathtaking, sacred, endless, luminous, peaceful, gentle, warm, lovely, fresh, rotten, filthy,
    slimy, ugly, sickly, thrilling, wild, festive, vivid, speeding, creepy, dangerous, haunted,
    dark, stormy, lonely, grieving, abandoned, broken, faded""")
_NOUNS = _listed("""
    faces, eyes, children, women, men, couples, crowds, pets, wildlife, insects, flowers, trees,
    mountains, waters, skies, fields, streets, buildings, rooms, monuments, vehicles, food, toys,
    costumes, sports, lights, shadows, colours, shapes, paintings""")

PAIR_PROMPTS = tuple(
    TEMPLATES["anp"].format(f"{adjective} {noun}") for adjective in _ADJECTIVES for noun in _NOUNS
)


def read_prompts(path: str | Path, view: str) -> tuple[str, ...]:
    """Prompts from a text file with a concept per line; a line ending in "." is used whole."""
    try:
        lines = Path(path).expanduser().read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(
            f"{path}, the list for {view}, cannot be read: {error.strerror}."
        ) from None
    except UnicodeError:
        raise InputError(
            f"{path} is not UTF-8 text; save it as that, a concept per line."
        ) from None
    concepts = [" ".join(line.replace("_", " ").lower().split()) for line in lines]
    if not any(concepts):
        raise InputError(f"{path} lists no concepts; write one on each line.")
    if broken := [number for number, text in enumerate(concepts, 1) if "\0" in text]:
        raise InputError(f"{path}, line {broken[0]}, is not UTF-8 text; save the list as that.")
    return tuple(
        text if text.endswith(".") else TEMPLATES[view].format(text) for text in concepts if text
    )
