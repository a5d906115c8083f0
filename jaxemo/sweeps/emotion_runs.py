"""A sweep's runs of WMMSSL and the other predictors of emotion distributions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jaxemo import datasets, predictors
from jaxemo.experiments.scoring import image_scores
from jaxemo.experiments.splits import copy_groups, random_split
from jaxemo.io.feature_files import FeatureSet
from jaxemo.predictors.fitting import check_settings
from jaxemo.sweeps import simulated
from jaxemo.sweeps.config import SIMULATED, Chunk, Config, Data, Point

METHODS = tuple(predictors.METHODS)
QUERIES_PER_CALL = 8192

setting_names = predictors.setting_names
check = check_settings


class Loaded(NamedTuple):
    features: FeatureSet
    groups: np.ndarray  # [N], from `copy_groups`.


def batched_settings(method: str, given: Sequence[str]) -> tuple[str, ...]:
    """The settings that leave the fit alone, so that each query can have its own."""
    # Tuned WMMSSL chooses whatever is not given, and its choice depends on α and β.
    nothing_to_tune = method == "wmmssl" and {"alpha", "beta", "smoothing"} <= set(given)
    return ("alpha", "beta") if method == "wmmssl-paper" or nothing_to_tune else ()


def load(config: Config, data: Data, chunks: Sequence[Chunk]) -> Loaded:
    features = datasets.load(
        simulated.features() if data.path == SIMULATED else config.locate(data.path),
        config.locate(data.labels) if data.labels else None,
        views=data.views,
        methods=sorted({chunk.method for chunk in chunks}),
        emotions=data.emotions,
        rename=data.rename,
        min_votes=data.min_votes,
        text_columns=data.text_columns,
        features=config.locate(data.features) if data.features else None,
        skip_unreadable=data.skip_unreadable,
        labelled=True,
    )
    groups = copy_groups(features)
    for fraction in {chunk.train_fraction or 0.0 for chunk in chunks}:
        random_split(groups, fraction, 0, 0)  # Refuses a bad fraction before any run starts.
    return Loaded(features, groups)


def run(loaded: Loaded, chunk: Chunk) -> list[dict[str, float]]:
    """The scores of each point, on the split that `evaluate` makes from the same seed."""
    assert chunk.train_fraction is not None and chunk.split is not None
    split = random_split(loaded.groups, chunk.train_fraction, chunk.seed, chunk.split)
    train, test = loaded.features.rows(split.train), loaded.features.rows(split.test)
    model = predictors.fit(chunk.method, train, chunk.points[0], chunk.seed)
    views, step = model.views_of(test), max(1, QUERIES_PER_CALL // len(split.test))
    return [
        scores
        for start in range(0, len(chunk.points), step)
        for scores in _score(model, views, test, chunk.points[start : start + step])
    ]


def _score(
    model: predictors.Model, views: list[np.ndarray], test: FeatureSet, points: list[Point]
) -> list[dict[str, float]]:
    """Predict for all points in one batch, in which every test image appears once for each."""
    count, fitted = len(test.files), model.fitted
    if batched := batched_settings(model.method, list(points[0])):
        own = {k: np.repeat([p[k] for p in points], count) for k in batched if k in points[0]}
        fitted = fitted | {"chosen": fitted["chosen"] | own}
    predict = predictors.METHODS[model.method].implementation().predict
    estimate = predict(fitted, [np.tile(view, (len(points), 1)) for view in views])
    scores = image_scores(np.tile(np.asarray(test.labels), (len(points), 1)), estimate.distribution)
    if estimate.converged is not None:
        scores["converged"] = np.asarray(estimate.converged, float)
    return scores.groupby(scores.index // count).mean().to_dict("records")
