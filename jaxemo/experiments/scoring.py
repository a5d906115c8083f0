"""Scores of predictions that are joined to votes by name."""

from collections.abc import Sequence

import jax
import numpy as np
import pandas as pd

from jaxemo import metrics
from jaxemo.errors import InputError
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.predictions import Predictions
from jaxemo.io.vote_joining import attach, emotion_order
from jaxemo.io.votes import Votes

_all_metrics = jax.jit(metrics.all_metrics)


def image_scores(
    labels: np.ndarray, predicted: np.ndarray, kl_clip: float = metrics.KL_CLIP
) -> pd.DataFrame:
    """A row per image and a column per metric. `labels` [T, L] may be counts."""
    if not 1e-37 <= kl_clip < 1:
        raise InputError(f"the KL clip must be at least 1e-37 and below 1, not {kl_clip}.")
    truth = labels / labels.sum(axis=1, keepdims=True)
    # Padding to a power of two lets test sets of similar size share one compiled program.
    count = len(truth)
    padding = ((0, max(256, 1 << (count - 1).bit_length()) - count), (0, 0))
    scores = _all_metrics(np.pad(truth, padding), np.pad(predicted, padding), kl_clip)
    return pd.DataFrame({name: np.asarray(scores[name], float)[:count] for name in metrics.METRICS})


def score_predictions(predictions: Predictions, votes: Votes, kl_clip: float) -> pd.DataFrame:
    """`image_scores` of the predicted images that have votes, indexed by file."""
    if len(set(predictions.runs or [])) > 1:
        raise InputError(
            f"{predictions.source} holds several runs; score one, or give them all to "
            "'jaxemo evaluate --predictions'."
        )
    predicted = in_order(predictions, votes.emotions)
    joined = attach(FeatureSet(predictions.files, {"predicted": predicted}), votes)
    assert joined.labels is not None
    return image_scores(joined.labels, joined.views["predicted"], kl_clip).set_axis(joined.files)


def in_order(predictions: Predictions, emotions: Sequence[str]) -> np.ndarray:
    """The predicted distributions with their columns in the order of `emotions`."""
    order = emotion_order(emotions, predictions.emotions, predictions.source)
    return predictions.distribution[:, order]
