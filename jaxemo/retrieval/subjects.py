"""Words for what images show, so that a page without an encoder can still filter by word."""

import numpy as np

from jaxemo.retrieval import query
from jaxemo.retrieval.store import Index
from jaxemo.vision.encoders import weights

MOST_PER_IMAGE = 5
# Lower than a half, because a filter that misses a dog annoys more than one that adds a wolf.
LEAST_CHANCE = 0.4

_WORDS = """
    baby child girl boy woman man elderly_person couple family friends crowd selfie portrait face
    eye hands smile crying kiss wedding party birthday concert dancing protest funeral soldier
    police costume fashion tattoo hair dog puppy cat kitten bird horse cow sheep pig fish monkey
    bear lion deer squirrel rabbit snake frog insect spider butterfly flower tree leaves forest
    garden park grass field mountain rocks desert beach sea lake river waterfall sky clouds sunset
    night moon snow rain storm fog fire smoke fireworks rainbow autumn city street building house
    church castle tower bridge ruins cemetery statue fountain factory shop market restaurant
    stadium room kitchen office window door stairs wall road graffiti rubbish car truck bus train
    aeroplane boat bicycle motorcycle food fruit vegetables meat cake pizza coffee beer wine
    football basketball running swimming surfing skiing fairground toy doll book guitar computer
    phone clothes shoes jewellery candle christmas halloween flag weapon skull blood sign text
    poster logo screenshot map chart cartoon drawing painting abstract_art pattern
    black_and_white"""
SUBJECTS = tuple(word.replace("_", " ") for word in _WORDS.split())


def suggest(index: Index) -> list[list[str]]:
    """Each entry's likeliest subjects; none without embeddings, or if it would take a download."""
    if not (index.embedded and weights.at_hand("siglip2")):
        return [[] for _ in range(len(index))]
    chances = query.shows(index, SUBJECTS)
    likeliest = np.argsort(-chances, axis=1)[:, :MOST_PER_IMAGE]
    likely = np.take_along_axis(chances, likeliest, axis=1) >= LEAST_CHANCE
    return [[SUBJECTS[i] for i in row[keep]] for row, keep in zip(likeliest, likely, strict=True)]
