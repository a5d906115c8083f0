"""A post's text as views for the emotion predictors. They need no fitting and no download."""

import functools
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from jaxemo.text.tokens import tokenize_with_negation

WORDS, TONE = NAMES = ("text", "text_tone")
PROVENANCE = {name: {"version": "1", "fidelity": "faithful"} for name in NAMES}
BUCKETS = 2048
# VADER's time grows with the square of a text's length.
TONE_CHARACTERS = 2000


def describe(texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Which words each text has, hashed [D, 2048], and its VADER scores [D, 4].

    The scores carry what a few hundred ratings cannot teach: the tone of words never seen.

    >>> describe(["a lovely day", "an awful day"])["text_tone"][:, -1] > 0
    array([ True, False])
    """
    words = np.zeros((len(texts), BUCKETS), np.float32)
    for row, text in zip(words, texts, strict=True):
        tokens = tokenize_with_negation(text)
        row[[zlib.crc32(token.encode(errors="replace")) % BUCKETS for token in tokens]] = 1
    scores = (_analyser().polarity_scores(text[:TONE_CHARACTERS]) for text in texts)
    tone = [[score[part] for part in ("neg", "neu", "pos", "compound")] for score in scores]
    return {WORDS: words, TONE: np.array(tone, np.float32)}


@functools.cache
def _analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
