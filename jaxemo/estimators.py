"""The methods as a scikit-learn estimator, for pipelines, searches and PyLDL's tools."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from jaxemo import metrics, predictors
from jaxemo.errors import InputError
from jaxemo.io.feature_files import FeatureSet, from_arrays
from jaxemo.runtime import enable_compile_cache


class DistributionRegressor(BaseEstimator):
    """Predicts label distributions [T, L] from one matrix whose columns are the views in turn.

    Args:
        method: a key of `jaxemo.predictors.METHODS`.
        view_sizes: the number of columns in each view; by default all are one view.
        settings: values to fix; the method tunes the others.
        random_state: the seed.

    >>> X, votes = [[0.0], [1.0]], [[3, 1], [0, 4]]
    >>> DistributionRegressor("mean").fit(X, votes).predict([[0.5]]).tolist()
    [[0.375, 0.625]]
    """

    def __init__(
        self,
        method: str = predictors.DEFAULT_METHOD,
        view_sizes: Sequence[int] | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int = 0,
    ) -> None:
        self.method = method
        self.view_sizes = view_sizes
        self.settings = settings
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "DistributionRegressor":
        """Learn from features [N, d] and votes [N, L], as shares or counts."""
        enable_compile_cache()
        X, y = validate_data(self, X, y, multi_output=True, y_numeric=True, dtype=np.float32)
        features = self._features(X, labels=check_array(y, ensure_min_features=2))
        self.model_ = predictors.fit(self.method, features, self.settings, self.random_state)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Distributions [T, L]."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float32)
        return self.model_.distribution(self._features(X)).astype(float)

    def score(self, X: Any, y: Any) -> float:
        """Minus the mean KL divergence, so that higher is better."""
        votes = check_array(y, dtype=float)
        return -float(np.mean(metrics.kl(votes / votes.sum(1, keepdims=True), self.predict(X))))

    def _features(self, X: np.ndarray, labels: np.ndarray | None = None) -> FeatureSet:
        sizes = [X.shape[1]] if self.view_sizes is None else self.view_sizes
        if sum(sizes) != X.shape[1]:
            raise InputError(f"view_sizes add up to {sum(sizes)}, but X has {X.shape[1]} columns.")
        views = np.split(X, np.cumsum(sizes)[:-1], axis=1)
        return from_arrays({f"view_{m}": view for m, view in enumerate(views)} | {"labels": labels})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.positive_only = True
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags
