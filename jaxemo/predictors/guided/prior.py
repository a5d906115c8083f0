"""The logits that the head starts from: the training mean's, and any zero-shot scores."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.predictors import zero_shot
from jaxemo.predictors.contract import Fitted, Training
from jaxemo.predictors.validation import mean_logits
from jaxemo.vision import emotion_words
from jaxemo.vision import zero_shot as words

VIEW, WIDTH = "siglip2", 768
# The strength of the zero-shot scores, and how far their level is moved to the training mean's.
STARTS = np.array([(0, 1), (0.5, 1), (0.85, 1), (0.95, 0)], np.float32)


def directions(training: Training) -> Fitted | None:
    """What turns the SigLIP 2 view into zero-shot logits; None without that view or real names."""
    if VIEW not in training.names:
        return None
    position = training.names.index(VIEW)
    known = all(emotion_words.canonical(name) in emotion_words.KNOWN for name in training.emotions)
    # Other words need the text tower, which a feature file's user should not have to download.
    worded = VIEW in training.provenance and not any(
        character.isdigit() for name in training.emotions for character in name
    )
    if training.views[position].shape[1] != WIDTH or not (known or worded):
        return None
    vectors, offsets = words.directions(training.emotions)
    return {"view": position, "vectors": vectors, "offsets": offsets}


def scores(fitted: Fitted | None, views: list[np.ndarray], emotion_count: int) -> np.ndarray:
    """[T, L], the zero-shot logits, or zeros."""
    if fitted is None:
        return np.zeros((len(views[0]), emotion_count), np.float32)
    return zero_shot.logits(fitted, views[fitted["view"]])


def level(start: Array, scores: Array, labels: Array, used: Array) -> Array:
    """[L], what to add to `start[0] * scores`, learned from the rows that are `used`."""
    centre = jnp.sum(used[:, None] * scores, axis=0) / jnp.maximum(jnp.sum(used), 1)
    return start[1] * (mean_logits(used[:, None] * labels) - start[0] * centre)
