"""`score` and `evaluate`."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from jaxemo.errors import InputError
from jaxemo.experiments.scoring import score_predictions
from jaxemo.experiments.splits import Split, fold_splits, random_splits, read_splits
from jaxemo.io.feature_files import FeatureSet, from_arrays
from jaxemo.io.names import fold
from jaxemo.io.outputs import PathLike, check_folder
from jaxemo.io.predictions import Predictions, read_predictions
from jaxemo.io.tables import TableSource
from jaxemo.io.votes import read_votes
from jaxemo.metrics import KL_CLIP
from jaxemo.predictors.registry import DEFAULT_METHOD
from jaxemo.runtime import enable_compile_cache

if TYPE_CHECKING:
    from jaxemo.experiments.comparison import Comparison
    from jaxemo.experiments.contenders import Method


def score(
    predictions: Any,
    labels: Any,
    *,
    kl_clip: float = KL_CLIP,
    emotions: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    min_votes: int = 1,
) -> dict[str, float]:
    """`count`, and the mean of each metric over the predicted images that have votes.

    Args:
        predictions: a table or data frame of `file` and the emotions, or what `predict` returns.
        labels: votes as a table, a data frame or a feature file. Rows and emotions join by name.
            Two arrays [T, L] may be given instead, and join by position.
        kl_clip: KL counts a smaller predicted probability as this.
        emotions, min_votes: which votes to read.
        rename: new names for emotions, of the votes and of the predictions.

    >>> scores = score(np.array([[0.5, 0.5]]), np.array([[3, 1]]))
    >>> scores["count"], scores["ssd"]
    (1, 0.125)
    """
    enable_compile_cache()
    if _is_array(labels):
        predictions, labels = _by_position(predictions, labels)
    elif _is_array(predictions):
        raise InputError("an array has no names to join on; give a data frame, or two arrays.")
    predicted = _read_predictions(predictions)
    new_names = {fold(old): new for old, new in (rename or {}).items()}
    predicted = predicted.renamed(new_names)
    votes = read_votes(labels, emotions=emotions, rename=rename, min_votes=min_votes)
    scores = score_predictions(predicted, votes, kl_clip)
    return {"count": len(scores)} | scores.mean().to_dict()


def evaluate(
    data: Any,
    labels: Any = None,
    *,
    method: str | Sequence[str] | None = None,
    views: str | Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    train_fraction: float | None = None,
    runs: int | None = None,
    folds: int | None = None,
    splits: TableSource | None = None,
    predictions: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    kl_clip: float = KL_CLIP,
    seed: int = 0,
    emotions: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    min_votes: int = 1,
    text_columns: str | Sequence[str] | None = None,
    features: Any = None,
    skip_unreadable: bool = False,
) -> "Comparison":
    """Fit methods on training images and score them on the rest, all on the same splits.

    Args:
        data, labels, views, text_columns, features: as for `fit`.
        method: names, each optionally `name:view+view` or `name@runs`. By default `guided`; an
            empty list scores `predictions` alone.
        settings: each applies to the methods that have it.
        train_fraction, runs: random splits, by default 0.8 and 20.
        folds: cross-validation instead.
        splits: fixed splits instead, as a table of `file`, `run` and `part`.
        predictions: other methods by name, each a table of `file`, `run` and the emotions.
        out: a folder for the splits, scores, paired tests and tables.
    """
    from jaxemo import datasets
    from jaxemo.experiments.comparison import KIND, compare
    from jaxemo.experiments.contenders import Outside, parse_methods
    from jaxemo.io.versions import package_versions

    enable_compile_cache()
    draw = _splitter(train_fraction, runs, folds, splits, seed)
    if out is not None:
        check_folder(out, KIND)
    named = method.split(",") if isinstance(method, str) else method
    methods = parse_methods([DEFAULT_METHOD] if named is None else named, settings)
    outside = [Outside(name, _read_predictions(p)) for name, p in (predictions or {}).items()]

    load = functools.partial(
        datasets.load,
        data,
        labels,
        emotions=emotions,
        rename=rename,
        min_votes=min_votes,
        text_columns=text_columns,
        features=features,
        skip_unreadable=skip_unreadable,
        labelled=True,
    )
    images, methods = _load_views(load, views, methods)
    comparison = compare(images, [*methods, *outside], draw(images), seed, kl_clip)
    used = {m.name: {"views": m.views, "settings": m.settings} for m in methods}
    about = {**comparison.about, "methods": used, "versions": package_versions()}
    comparison = replace(comparison, about=about)
    if out is not None:
        comparison.save(out)
    return comparison


def _splitter(
    fraction: float | None,
    runs: int | None,
    folds: int | None,
    fixed: TableSource | None,
    seed: int,
) -> Callable[[FeatureSet], list[Split]]:
    if (fraction is not None or runs is not None) + (folds is not None) + (fixed is not None) > 1:
        raise InputError("choose one of --train-fraction with --runs, --folds, and --splits.")
    if fixed is not None:
        return lambda features: read_splits(fixed, features.files)
    if folds is not None:
        return lambda features: fold_splits(features, folds, seed)
    fraction, runs = 0.8 if fraction is None else fraction, 20 if runs is None else runs
    return lambda features: random_splits(features, fraction, runs, seed)


def _load_views(
    load: Callable[..., FeatureSet], views: str | Sequence[str] | None, methods: list["Method"]
) -> tuple[FeatureSet, list["Method"]]:
    """All the views that any method needs, and the methods with theirs named."""
    general = [method.method for method in methods if method.views is None]
    features = load(views=views if general or not methods else methods[0].views, methods=general)
    shared, resolved = list(features.views), []
    for method in methods:
        own = list(method.views or shared)
        if not set(own) <= features.views.keys():
            more = load(views=own, methods=[method.method])
            if more.files != features.files:
                raise InputError(f"{method.name}: its views cover other images than the others'.")
            own, provenance = list(more.views), more.provenance | features.provenance
            features = replace(features, views=more.views | features.views, provenance=provenance)
        resolved.append(replace(method, views=own))
    return features, resolved


def _read_predictions(source: Any) -> Predictions:
    is_prediction = hasattr(source, "distribution") and not isinstance(source, pd.DataFrame)
    return read_predictions(source.frame() if is_prediction else source)


def _is_array(value: Any) -> bool:
    is_frame = isinstance(value, pd.DataFrame)
    return isinstance(value, list) or (hasattr(value, "__array__") and not is_frame)


def _by_position(predictions: Any, labels: Any) -> tuple[pd.DataFrame, FeatureSet]:
    predicted = getattr(predictions, "distribution", predictions)
    if not _is_array(predicted) or np.ndim(labels) != 2 or np.shape(predicted) != np.shape(labels):
        raise InputError("labels given as an array [T, L] need predictions of the same shape.")
    named = from_arrays({"predictions": predicted, "labels": labels}, "the arrays")
    frame = pd.DataFrame(np.asarray(predicted), columns=named.emotions)
    return frame.assign(file=named.files), named
