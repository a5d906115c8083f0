"""Running the models over entries, to give the columns of an index."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import joblib
import numpy as np

import jaxemo
from jaxemo import datasets, predictors
from jaxemo.console import log
from jaxemo.errors import InputError
from jaxemo.io.feature_files import FeatureSet
from jaxemo.retrieval import vectors
from jaxemo.retrieval.entries import Entries, without_text
from jaxemo.retrieval.store import Description
from jaxemo.retrieval.vectors import EMBEDDING
from jaxemo.text import views as text_views
from jaxemo.vision.encoders import weights
from jaxemo.vision.extraction import provenance_of

if TYPE_CHECKING:
    from jaxemo.topics import TopicModel

KEPT_EXAMPLES = 12


@dataclass(frozen=True)
class Analysis:
    """The models of an index, and the views that its vectors come from (name -> provenance)."""

    model: predictors.Model | None
    topics: "TopicModel | None"
    vector_views: dict[str, Any]

    def describe(self, entries: Entries) -> Description:
        about: dict[str, Any] = {"vector_views": self.vector_views}
        if self.model is not None:
            about |= {name: getattr(self.model, name) for name in ("emotions", "method", "views")}
        if self.topics is not None:
            from jaxemo.retrieval.topic_columns import describe_topics

            about |= describe_topics(self.topics)
        models = [_content(model) for model in (self.model, self.topics) if model is not None]
        recipe = joblib.hash((jaxemo.__version__, models, self.vector_views))
        return Description(entries.title, entries.noun, recipe=recipe, **about)

    def columns(
        self, entries: Entries, skip_unreadable: bool
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """A row for each entry in every column, and which entries' images could not be read."""
        columns: dict[str, np.ndarray] = {}
        seen: dict[str, np.ndarray] = dict(entries.visual.views) if entries.visual else {}
        if self.model is not None:
            inputs = _inputs(self.model, entries, skip_unreadable)
            columns |= _emotion_columns(self.model, inputs)
            seen |= {k: view for k, view in inputs.views.items() if k not in text_views.NAMES}
        if EMBEDDING in self.vector_views and EMBEDDING not in seen:
            posts = without_text(entries.posts)
            seen |= datasets.load(posts, views=[EMBEDDING], skip_unreadable=skip_unreadable).views
        if self.vector_views:
            columns["vectors"] = vectors.from_views(
                {name: seen[name] for name in self.vector_views}
            )
        if self.topics is not None:
            from jaxemo.retrieval.topic_columns import topic_columns

            columns |= topic_columns(self.topics, entries, skip_unreadable)
        pictured = np.array([image is not None for image in entries.posts.images])
        if entries.visual is not None or not seen:  # No image file was opened for a view.
            return columns, np.zeros_like(pictured)
        return columns, pictured & _absent(list(seen.values()))


def plan(
    entries: Entries,
    model: Any,
    topics: "TopicModel | None",
    emotions: Sequence[str] | None,
    embeddings: bool | None,
) -> Analysis:
    """Load the emotion model, and settle what `jaxemo.index` leaves to its defaults."""
    given = entries.visual
    can_embed = EMBEDDING in given.views if given else any(entries.posts.images)
    if (embeddings or emotions) and not can_embed:
        raise InputError(
            f"{entries.posts.label} has no images and no siglip2 view, which --embeddings and "
            "--emotions need."
        )
    if topics is not None and topics.visual is None and not any(entries.posts.texts):
        raise InputError(
            f"the topic model knows only words, and {entries.posts.label} has no text; "
            "index posts, or fit the topic model on posts with images."
        )
    if model is not None:
        model = model if isinstance(model, predictors.Model) else predictors.load(model)
    elif can_embed and (emotions or embeddings is not False or topics is None):
        model = predictors.zero_shot_model(emotions)
    elif topics is None:
        log.warning("There are no images to predict from; give --model or --topics-model.")

    own = [name for name in model.views if name not in text_views.NAMES] if model else []
    if embeddings is None:
        embeddings = can_embed and (bool(given) or EMBEDDING in own or weights.at_hand("siglip2"))
    if embeddings:
        return Analysis(model, topics, _origins([EMBEDDING], given, model))
    others = [name for name in own or (given.views if given else []) if name != EMBEDDING]
    return Analysis(model, topics, _origins(others, given, model))


def _content(model: Any) -> list[Any]:
    """What a model's answers depend on: its fields, but not its caches or its place on disk."""
    return [getattr(model, field.name) for field in fields(model) if field.name != "image_folder"]


def _origins(
    views: Sequence[str], given: FeatureSet | None, model: predictors.Model | None
) -> dict[str, Any]:
    """How each view was computed, so that an example image can be treated alike."""
    recorded = (model.provenance if model else {}) | (given.provenance if given else {})
    if EMBEDDING in views and given is None:
        recorded = provenance_of([EMBEDDING]) | recorded
    return {name: recorded.get(name) for name in views}


def _inputs(model: predictors.Model, entries: Entries, skip_unreadable: bool) -> FeatureSet:
    if entries.visual is not None and entries.visual.views.keys() >= set(model.views):
        return entries.visual.select(model.views)
    return datasets.load(
        entries.posts, model=model, features=entries.features, skip_unreadable=skip_unreadable
    )


def _emotion_columns(model: predictors.Model, inputs: FeatureSet) -> dict[str, np.ndarray]:
    prediction = model.predict(inputs)
    # With nothing to go on, a model gives its prior, which would pass for a prediction.
    known = ~_absent(list(inputs.views.values()))
    columns = {
        "distribution": prediction.distribution * known[:, None],
        "disagreement": np.where(known, prediction.disagreement, np.nan),
    }
    if model.files:
        columns |= {
            "novelty": np.where(known, prediction.novelty, np.nan),
            "weights": np.nan_to_num(prediction.weights) * known[:, None],
            "shares": _first_columns(prediction.shares) * known[:, None],
        }
    columns = {name: np.asarray(column, np.float32) for name, column in columns.items()}
    if model.files:
        columns["examples"] = _first_columns(prediction.examples).astype(np.int32)
    return columns


def _first_columns(array: np.ndarray) -> np.ndarray:
    kept = array[:, :KEPT_EXAMPLES]
    return np.pad(kept, ((0, 0), (0, KEPT_EXAMPLES - kept.shape[1])))


def _absent(views: Sequence[np.ndarray]) -> np.ndarray:
    return np.all([np.isnan(view[:, 0]) for view in views], axis=0)
