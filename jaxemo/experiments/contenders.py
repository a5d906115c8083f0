"""What is compared: our methods, each with its views and settings, and outside predictions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from jaxemo import predictors
from jaxemo.errors import InputError, unknown
from jaxemo.experiments.scoring import in_order
from jaxemo.experiments.splits import Split
from jaxemo.io import names
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.predictions import Predictions
from jaxemo.predictors.fitting import check_settings

SPECIFICATION = re.compile(
    r"(?P<name>(?P<method>[^:@]+)(:(?P<views>[^@]+))?)(@(?P<runs>[1-9]\d*))?"
)


@dataclass(frozen=True)
class Method:
    """One of `predictors.METHODS`, fitted anew on each split."""

    name: str  # Its row in the table.
    method: str
    views: Sequence[str] | None = None  # None for all.
    settings: Mapping[str, Any] = field(default_factory=dict)
    runs: int | None = None  # Run it on the first so many splits only.

    def covered(self, splits: Sequence[Split]) -> Sequence[Split]:
        return splits[: self.runs]

    def check(self, features: FeatureSet, splits: Sequence[Split]) -> None:
        check_settings(self.method, self.settings)
        features.select(self.views or [])

    def predict(self, features: FeatureSet, split: Split, seed: int) -> np.ndarray:
        """[T, L] for the split's test images, whose labels the method never receives."""
        if self.views is not None:
            features = features.select(self.views)
        model = predictors.fit(self.method, features.rows(split.train), self.settings, seed)
        return model.distribution(replace(features, labels=None).rows(split.test))


@dataclass(frozen=True)
class Outside:
    """Someone else's predictions for the test images of some or all runs."""

    name: str
    predictions: Predictions

    def covered(self, splits: Sequence[Split]) -> Sequence[Split]:
        source = self.predictions.source
        if self.predictions.runs is None:
            if len(splits) > 1:
                raise InputError(f"{source} needs a 'run' column to say which split a row tests.")
            return splits
        runs = set(self.predictions.runs)
        if strange := sorted(runs - {split.run for split in splits}):
            raise InputError(
                f"{source} has the run {strange[0]!r}, but the splits go from {splits[0].run!r} to "
                f"{splits[-1].run!r}; give the splits that it was made for with --splits."
            )
        return [split for split in splits if split.run in runs]

    def check(self, features: FeatureSet, splits: Sequence[Split]) -> None:
        for split in self.covered(splits):
            self.predict(features, split, 0)

    def predict(self, features: FeatureSet, split: Split, seed: int) -> np.ndarray:
        given = self.predictions.of_run(split.run) if self.predictions.runs else self.predictions
        rows = names.join(features.files, given.files, given.source)
        if missing := [features.files[row] for row in split.test if rows[row] is None]:
            raise InputError(
                f"{given.source}: run {split.run} lacks {len(missing)} of its test images, such as "
                f"{missing[0]!r}; give the splits that it was made for with --splits."
            )
        return in_order(given, features.emotions or [])[np.array(rows)[split.test].astype(int)]


Contender = Method | Outside


def parse_methods(
    specifications: Sequence[str], settings: Mapping[str, Any] | None = None
) -> list[Method]:
    """Methods from `name`, `name:view+view` or `name@runs`, each with the settings that it has.

    >>> parse_methods(["wmmssl:gist+lbp@3"], {"beta": 2})
    [Method(name='wmmssl:gist+lbp', method='wmmssl', views=['gist', 'lbp'], settings={'beta': 2}, \
runs=3)]
    """
    methods = []
    known: dict[str, None] = {}
    for text in specifications:
        if not (match := SPECIFICATION.fullmatch(text.strip())):
            raise InputError(
                f"{text!r} is not of the form METHOD, METHOD:VIEW+VIEW or METHOD@RUNS."
            )
        if match["method"] not in predictors.METHODS:
            raise unknown("method", match["method"], predictors.METHODS)
        keys = predictors.setting_names(match["method"])
        known |= dict.fromkeys(keys)
        own = {key: value for key, value in (settings or {}).items() if key in keys}
        check_settings(match["method"], own)
        views = match["views"].split("+") if match["views"] else None
        runs = int(match["runs"]) if match["runs"] else None
        methods.append(Method(match["name"], match["method"], views, own, runs))
    for key in settings or {}:
        if key not in known:
            raise unknown("setting", key, known)
    return methods
