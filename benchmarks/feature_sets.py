"""The three feature files, split and projected as the solver benchmarks use them."""

import numpy as np

from benchmarks.harness import data_folder
from jaxemo import datasets
from jaxemo.experiments.splits import random_splits
from jaxemo.predictors import projection

TRAIN_FRACTIONS = {"abstract": 0.8, "flickr_ldl": 0.8, "emotion6": 0.5}


def load(name):
    return datasets.load(data_folder() / name / "views.npz", labelled=True)


def projected(name):
    """Training views, training labels and test views: standardised, PCA to 50, unit length."""
    features = load(name)
    (split,) = random_splits(features, TRAIN_FRACTIONS[name], 1, 0)
    raw = list(features.views.values())
    views = projection.apply_all([projection.fit(view[split.train]) for view in raw], raw)
    views = [view / np.linalg.norm(view, axis=1, keepdims=True) for view in views]
    labels = (features.labels / features.labels.sum(axis=1, keepdims=True)).astype(np.float32)
    return [v[split.train] for v in views], labels[split.train], [v[split.test] for v in views]
