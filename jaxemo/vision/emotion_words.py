"""The words by which SigLIP 2 is asked about an emotion."""

from typing import NamedTuple

MIKELS = ("amusement", "anger", "awe", "contentment", "disgust", "excitement", "fear", "sadness")

_NOUN_TEMPLATES = (
    "a picture that evokes {}.",
    "this is a photo that makes people feel {}.",
    "an image full of {}.",
    "a painting that expresses {}.",
)
_ADJECTIVE_TEMPLATES = ("a {} picture.", "this is a photo of something {}.", "a {} painting.")


class Wording(NamedTuple):
    spellings: str  # other names of the emotion in tables of votes
    adjectives: str  # what a picture that evokes it is
    subjects: str  # what such a picture often shows


KNOWN = {
    "amusement": Wording(
        "amused amusing",
        "funny, playful, silly, cheerful, whimsical",
        "people laughing, an animal doing something funny, a silly costume, children playing, "
        "a colourful cartoon, toys and balloons",
    ),
    "anger": Wording(
        "angry",
        "furious, violent, aggressive, hostile, outrageous",
        "a furious face shouting, a riot, a fight, an angry protest, a snarling animal, "
        "violent red and black strokes",
    ),
    "awe": Wording(
        "awed",
        "majestic, breathtaking, magnificent, sublime, spectacular",
        "towering mountains, a dramatic sky, a grand cathedral, a starry night, "
        "a vast landscape, a mighty waterfall",
    ),
    "contentment": Wording(
        "content contented",
        "peaceful, calm, gentle, pleasant, cosy",
        "a quiet garden, a sleeping pet, a smiling family, flowers in soft light, "
        "a calm lake, soft pastel colours",
    ),
    "disgust": Wording(
        "disgusted disgusting",
        "disgusting, filthy, rotten, gross, ugly",
        "rotting food, a heap of rubbish, a dirty toilet, crawling insects, an open wound, "
        "slime and mould",
    ),
    "excitement": Wording(
        "excited exciting",
        "thrilling, energetic, exciting, dynamic, vibrant",
        "a cheering crowd, an extreme sport, fireworks, a race, a live concert, "
        "an explosion of bright colours",
    ),
    "fear": Wording(
        "afraid fearful scared",
        "scary, creepy, terrifying, threatening, sinister",
        "a monster, a dark corridor, a skull, a predator about to attack, a haunted house, "
        "a figure in the shadows",
    ),
    "sadness": Wording(
        "sad",
        "sad, gloomy, lonely, depressing, bleak",
        "a person crying, a grave, an abandoned building, a homeless person, "
        "a grey rainy day, a suffering animal",
    ),
    "joy": Wording(
        "joyful happiness happy",
        "joyful, happy, cheerful, delightful, lovely",
        "people laughing, a celebration, a smiling child, bright flowers, a sunny day, a puppy",
    ),
    "surprise": Wording(
        "surprised surprising",
        "surprising, astonishing, unexpected, bizarre, amazing",
        "an astonished face, an optical illusion, a freak event, a strange creature, "
        "a sudden splash, an impossible scene",
    ),
    "neutral": Wording(
        "",
        "ordinary, plain, neutral, mundane, unremarkable",
        "a household object, an office, an ordinary street, a document, a plain wall, "
        "an expressionless face",
    ),
}
_SPELLINGS = {word: name for name, wording in KNOWN.items() for word in wording.spellings.split()}


def canonical(emotion: str) -> str:
    """The name under which an emotion is known, or else the word itself in lower case.

    >>> [canonical(word) for word in ("Content", "SAD", "Quiet_pride")]
    ['contentment', 'sadness', 'quiet pride']
    """
    word = " ".join(emotion.replace("_", " ").lower().split())
    return _SPELLINGS.get(word, word)


def prompts(name: str) -> list[list[str]]:
    """Groups of prompts for a canonical name. Each group has the same say."""
    named = [template.format(name) for template in _NOUN_TEMPLATES]
    if name not in KNOWN:  # It may be a noun or an adjective.
        return [named, [template.format(name) for template in _ADJECTIVE_TEMPLATES]]
    adjectives, subjects = (listed.split(", ") for listed in KNOWN[name][1:])
    return [
        named,
        [template.format(word) for word in adjectives for template in _ADJECTIVE_TEMPLATES],
        [f"this is a photo of {subject}." for subject in subjects],
    ]
