"""What every method takes and gives.

A method is a module with a frozen dataclass `Settings` and two functions:

    fit(key, training: Training, settings: Settings) -> Fitted
    predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate

A setting that is None is chosen from the training data. `predict` treats each row by itself.
"""

from typing import Any, NamedTuple

import numpy as np

# Nested dicts and lists of non-empty arrays: all that `predict` needs, as a checkpoint holds it.
# The scalars under the key "chosen" are shown to the user.
Fitted = dict[str, Any]


class Training(NamedTuple):
    """N labelled images. A view's row is NaN where a post has no image."""

    names: list[str]  # Of the M views.
    views: list[np.ndarray]  # Each [N, d_m], as extracted.
    labels: np.ndarray  # [N, L], rows sum to 1.
    votes: np.ndarray  # [N], the votes behind each row; all 1 if only shares were given.
    emotions: list[str]
    provenance: dict[str, Any]


class Estimate(NamedTuple):
    """A method's answer for T images."""

    distribution: np.ndarray  # [T, L]
    weights: np.ndarray | None = None  # [T, M], each view's say.
    examples: np.ndarray | None = None  # [T, K], positions in the training set.
    shares: np.ndarray | None = None  # [T, K], each one's part in the distribution.
    converged: np.ndarray | None = None  # [T]
    disagreement: np.ndarray | None = None  # [T], if the method knows better than 1 − Σp².
