"""Emotion distributions without labels, from how well an image matches words.

An emotion's logit is scale × (image − centre) · words + prior. Subtracting a typical image removes
what a word scores on any picture. Mikels' eight emotions have a prior, which shifts between photos
and paintings. scripts/fit_zero_shot.py fits these constants and stores the known emotions' vectors
with them, so that those need no text tower.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from jaxemo.errors import InputError
from jaxemo.vision import emotion_words, texts
from jaxemo.vision.emotion_words import MIKELS
from jaxemo.vision.encoders import weights

__all__ = ["MIKELS", "directions", "distribution"]


def distribution(embeddings: np.ndarray, emotions: Sequence[str] = MIKELS) -> np.ndarray:
    """The share of viewers [T, L] expected to feel each emotion, from `siglip2` rows [T, 768]."""
    vectors, offsets = directions(emotions)
    if np.shape(embeddings)[1:] != vectors.shape[1:]:
        raise InputError(
            f"the siglip2 view has shape {np.shape(embeddings)}; zero-shot prediction needs "
            f"{vectors.shape[1]} columns. Compute it with 'jaxemo features --views siglip2'."
        )
    logits = texts.cosines(embeddings, vectors) + offsets
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def directions(emotions: Sequence[str] = MIKELS) -> tuple[np.ndarray, np.ndarray]:
    """Vectors [L, 768] and offsets [L]: logits are unit embedding @ vectors.T + offsets."""
    names, fitted = _names(emotions), _fitted()
    if weights.identity("siglip2")["sha256"] != fitted["weights"]:
        # Other weights span another space, in which only the words mean the same.
        return fitted["own_scale"] * word_vectors(names), np.zeros(len(names))
    known = dict(zip(fitted["names"].tolist(), fitted["vectors"], strict=True))
    priors = dict(zip(known, fitted["priors"], strict=True))
    if new := [name for name in names if name not in known]:
        known |= zip(new, fitted["own_scale"] * word_vectors(new), strict=True)
    vectors = np.array([known[name] for name in names], np.float64)
    return vectors, np.array([priors.get(name, 0) for name in names]) - vectors @ fitted["centre"]


def word_vectors(names: Sequence[str]) -> np.ndarray:
    """The mean of each emotion's prompts by the text tower, at unit length, [L, 768]."""
    groups = [emotion_words.prompts(name) for name in names]
    prompts = [prompt for each in groups for group in each for prompt in group]
    encoded = dict(zip(prompts, texts.embed_texts(prompts), strict=True))
    sums = np.array(
        [sum(np.mean([encoded[text] for text in group], 0) for group in each) for each in groups]
    )
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def _names(emotions: Sequence[str]) -> list[str]:
    if isinstance(emotions, str) or len(emotions) < 2 or not all(map(str.strip, emotions)):
        raise InputError(f"name two or more emotions to choose between, not {emotions!r}.")
    names = [emotion_words.canonical(emotion) for emotion in emotions]
    # Someone who asks for both "joy" and "happiness" means two things.
    return [
        name if names.count(name) == 1 else emotion.strip().lower()
        for name, emotion in zip(names, emotions, strict=True)
    ]


@cache
def _fitted() -> dict[str, np.ndarray]:
    with (files(__package__) / "zero_shot.npz").open("rb") as file:
        return dict(np.load(file))
