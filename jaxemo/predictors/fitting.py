"""From labelled features to a model, for any method."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import numpy as np

from jaxemo.console import log
from jaxemo.errors import InputError
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.names import fold
from jaxemo.predictors import registry
from jaxemo.predictors.contract import Training
from jaxemo.predictors.model import Model
from jaxemo.predictors.settings import parse


def setting_names(method: str) -> list[str]:
    """The keys that `--set` takes for this method."""
    return [f.name for f in dataclasses.fields(registry.find(method).implementation().Settings)]


def check_settings(method: str, settings: Mapping[str, Any]) -> Any:
    """The method's `Settings`, so that a mistake can be refused before any work is done."""
    return parse(registry.find(method).implementation().Settings, settings, method)


def fit(
    method: str, features: FeatureSet, settings: Mapping[str, Any] | None = None, seed: int = 0
) -> Model:
    """Fit `method` to the rows of `features` that have votes."""
    given = dict(settings or {})
    parsed = check_settings(method, given)
    features = _labelled(features.select(_usable_views(method, features)))
    votes = np.asarray(features.labels).sum(axis=1)
    training = Training(
        names=list(features.views),
        views=list(features.views.values()),
        labels=(features.labels / votes[:, None]).astype(np.float32),
        votes=votes.astype(np.float32),
        emotions=list(features.emotions or ()),
        provenance=features.provenance,
    )
    fitted = registry.find(method).implementation().fit(jax.random.key(seed), training, parsed)
    given = {name: getattr(parsed, name) for name in given}
    if registry.find(method).own_views:
        emptied = {name: view[:0].copy() for name, view in features.views.items()}
        features = dataclasses.replace(features, views=emptied)
    return Model(method, given, seed, features, jax.tree.map(np.asarray, fitted))


def zero_shot_model(emotions: Sequence[str] | None = None) -> Model:
    """A model with no training images, over Mikels' eight emotions or the given words."""
    from jaxemo.vision import zero_shot

    emotions = list(emotions or zero_shot.MIKELS)
    vectors, offsets = zero_shot.directions(emotions)
    views = {"siglip2": np.zeros((0, vectors.shape[1]), np.float32)}
    empty = FeatureSet([], views, np.zeros((0, len(emotions))), emotions)
    return Model("zero-shot", {}, 0, empty, {"vectors": vectors, "offsets": offsets})


def update(model: Model, features: FeatureSet, seed: int | None = None) -> Model:
    """The model fitted again with more labelled images. A known image gets its new votes."""
    if not model.keeps_views:
        raise InputError(f"a {model.method} model cannot be updated; fit it on all the images.")
    old, new = model.training, _labelled(features.select(model.views))
    model.views_of(new)
    positions = {name: position for position, name in enumerate(old.files)}
    again = {row: positions[name] for row, name in enumerate(new.files) if name in positions}
    for row, position in again.items():
        if not all(_alike(new.views[v][row], old.views[v][position]) for v in model.views):
            raise InputError(
                f"the model has another image called {new.files[row]!r}; rename the new one, "
                "or put the new images in a subfolder and give its parent."
            )
    if again:
        log.info(f"{len(again)} images were in the model already; their votes are replaced.")
    kept = old.rows(np.setdiff1d(np.arange(len(old.files)), list(again.values())))
    merged = dataclasses.replace(
        old,
        files=kept.files + new.files,
        views={view: np.vstack([kept.views[view], new.views[view]]) for view in model.views},
        labels=np.vstack([np.asarray(kept.labels), _on_scale_of(model, _aligned(model, new))]),
    )
    refitted = fit(model.method, merged, model.settings, model.seed if seed is None else seed)
    return refitted.with_images(model.image_folder)


def _usable_views(method: str, features: FeatureSet) -> list[str]:
    if own := registry.find(method).own_views:
        if not set(own) <= features.views.keys():
            raise InputError(f"{method} learns from pixels; give it a folder of images.")
        return list(own)
    reserved = {view for other in registry.METHODS.values() for view in other.own_views}
    return [view for view in features.views if view not in reserved]


def _labelled(features: FeatureSet) -> FeatureSet:
    if features.labels is None:
        raise InputError("the data has no votes; give a table of them with --labels.")
    if features.labels.shape[1] < 2:
        raise InputError("the votes name one emotion; a distribution needs two or more.")
    voted = features.labels.sum(axis=1) > 0
    return features if voted.all() else features.rows(np.flatnonzero(voted))


def _alike(a: np.ndarray, b: np.ndarray) -> bool:
    # Loose enough for the same image through another machine's arithmetic.
    a, b = np.nan_to_num(a), np.nan_to_num(b)
    return bool(np.linalg.norm(a - b) <= 0.03 * np.linalg.norm(b))


def _aligned(model: Model, new: FeatureSet) -> np.ndarray:
    """The new votes in the model's order of emotions; one that nobody named gets none."""
    columns = {fold(emotion): column for column, emotion in enumerate(model.emotions)}
    labels = np.zeros((len(new.files), len(columns)))
    for emotion, votes in zip(new.emotions or (), np.asarray(new.labels).T, strict=True):
        if fold(emotion) not in columns:
            raise InputError(
                f"the new votes have the emotion {emotion!r}, but the model knows only "
                f"{', '.join(model.emotions)}; use --rename or --emotions."
            )
        labels[:, columns[fold(emotion)]] = votes
    return labels


def _on_scale_of(model: Model, labels: np.ndarray) -> np.ndarray:
    """Counts weigh a row, so rows of shares or percentages must not be mixed with them as given."""
    old, new = np.asarray(model.training.labels).sum(axis=1), labels.sum(axis=1, keepdims=True)
    if any(np.allclose(totals, whole, rtol=0.03) for totals in (old, new) for whole in (1, 100)):
        return labels / new * np.median(old)
    return labels
