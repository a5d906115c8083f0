"""Using a fitted model: `topics infer`, `show` and `rename`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from jaxemo.console import log
from jaxemo.errors import InputError, unknown
from jaxemo.io.outputs import PathLike, check_file
from jaxemo.io.posts import Posts, PostSource, read_posts
from jaxemo.io.tables import write_csv
from jaxemo.runtime import enable_compile_cache
from jaxemo.text.tokens import NEGATED
from jaxemo.text.vocabulary import EMOTIONS, SIDES, TOPICS, TokenCounts, count_tokens
from jaxemo.topics import storage
from jaxemo.topics.model import TEXT, VISION, Streams, TopicModel
from jaxemo.topics.pictures import FeatureSource, Pictures
from jaxemo.topics.settings import CHOICES

ModelSource = TopicModel | PathLike
SUGGESTIONS = 6
_POSTS_AT_ONCE = 8192


def infer(
    posts: PostSource,
    model: ModelSource,
    out: PathLike | None = None,
    *,
    keep: str | Sequence[str] = (),
    modality: str | None = None,
    text_columns: str | Sequence[str] | None = None,
    features: FeatureSource | None = None,
    skip_unreadable: bool = False,
) -> pd.DataFrame:
    """A row per post, in input order, with its mixtures of topics and emotions.

    Args:
        keep: Columns of the posts to copy into the result.
        modality: "text" or "vision" to use only that part of each post.
    """
    if out is not None:
        check_file(out, posts, features)
    model = as_model(model)
    read = read_for(model, posts, text_columns, features)
    kept = [read.column(name) for name in (keep.split(",") if isinstance(keep, str) else keep)]
    streams = streams_of(model, read, features, skip_unreadable, modality)
    mixtures, known = model.mixtures(streams), known_tokens(streams)
    emotions = mixtures.get(EMOTIONS, np.zeros((len(read), 0)))
    columns: dict[Any, Any] = {
        "id": read.ids,
        "top_topic": mixtures[TOPICS].argmax(1),
        "top_emotion": np.array(model.emotions)[emotions.argmax(1)] if model.emotions else "",
        "known_tokens": np.ceil(np.round(sum(known.values()), 3)).astype(int),
    }
    columns |= {f"topic_{number}": shares for number, shares in enumerate(mixtures[TOPICS].T)}
    columns |= {f"emotion_{name}": emotions[:, n] for n, name in enumerate(model.emotions)}
    for side in model.sides:
        suggested = _suggestions(model, side, mixtures[side])
        columns[f"suggested_{side[:-1]}_words"] = np.where(known[side] > 0, suggested, "")
    for column in kept:
        if str(column.name).casefold() != "id":
            name = f"post_{column.name}" if column.name in columns else column.name
            columns[name] = column.to_numpy()
    if unknown_posts := np.sum(columns["known_tokens"] == 0):
        log.info(
            f"{unknown_posts:,} posts hold nothing that the model knows; they get its average."
        )
    frame = pd.DataFrame(columns)
    if out is not None:
        write_csv(frame, out)
    return frame


def show(model: ModelSource, words: int = 10) -> dict[str, Any]:
    """The model's settings, and each topic's and emotion's number, name, share and top words."""
    return as_model(model).describe(words)


def rename(model: ModelSource, names: Mapping[Any, str]) -> TopicModel:
    """Give topics names, as in `{3: "beaches"}`. A model given by its path is saved in place."""
    renamed = as_model(model).renamed(names)
    if not isinstance(model, TopicModel):
        renamed.save(model)
    return renamed


def as_model(model: ModelSource) -> TopicModel:
    enable_compile_cache()
    return model if isinstance(model, TopicModel) else storage.load(model)


def read_for(
    model: TopicModel,
    source: PostSource,
    text_columns: str | Sequence[str] | None,
    features: FeatureSource | None,
) -> Posts:
    """Posts, with their text taken from the columns that the model was fitted on if they can be."""
    posts = read_posts(source, text_columns, bare=True)
    if not (text_columns or isinstance(source, Posts)):
        headings = {heading.casefold(): heading for heading in posts.table.columns}
        if same := [headings[c.casefold()] for c in model.text_columns if c.casefold() in headings]:
            posts = posts.with_text(same)
    if not posts.text_columns and model.settings.modality != VISION:
        if not (model.visual and (features is not None or any(posts.image_names))):
            raise posts.no_text_error()
        log.info(f"{posts.label} has no text column, so only its images are used.")
    return posts


def streams_of(
    model: TopicModel,
    posts: Posts,
    features: FeatureSource | None,
    skip_unreadable: bool,
    modality: str | None = None,
    found: TokenCounts | None = None,
) -> Streams:
    """The posts' counts of the model's words, in `modality` or else in the model's own."""
    if modality not in (None, *CHOICES["modality"]):
        raise unknown("modality", str(modality), CHOICES["modality"])
    modality = modality or model.settings.modality
    streams: Streams = {side: {} for side in SIDES}
    if modality != VISION:
        for side, counts in model.vocabulary.count(found or count_tokens(posts.texts)).items():
            streams[side][TEXT] = counts
    pictures = Pictures(posts, features, skip_unreadable)
    if model.visual and modality != TEXT and pictures:
        for side, counts in pictures.count(model.visual).items():
            streams[side][VISION] = counts
    elif modality == VISION:
        lacking = (
            f"{posts.label} names no images" if model.visual else "the model has seen no images"
        )
        raise InputError(f"{lacking}, so there is nothing to go by; see --modality and --features.")
    elif model.visual and modality != TEXT:
        log.info(f"{posts.label} names no images and there is no --features: using its text alone.")
    return streams


def known_tokens(streams: Streams) -> dict[str, np.ndarray]:
    """Per side, [posts]."""
    return {
        side: np.sum([m.sum(1) for m in each.values()], 0, dtype=float)
        for side, each in streams.items()
    }


def _suggestions(model: TopicModel, side: str, mixtures: np.ndarray) -> np.ndarray:
    """For each post, the likeliest of the components' top words."""
    listed = {word for words in model.top_words(side, 2 * SUGGESTIONS) for word in words}
    spelled = np.array([w.replace(NEGATED, "not ") for w in model.vocabulary.words[side]], object)
    candidates = [position for position, word in enumerate(spelled) if word in listed]
    words, chances = spelled[candidates], model.words(side)[:, candidates]
    if not candidates:
        return np.full(len(mixtures), "", object)
    count = min(SUGGESTIONS, len(candidates))
    lines: list[str] = []
    for first in range(0, len(mixtures), _POSTS_AT_ONCE):
        # Squaring lets a post's own components outweigh the words that are common everywhere.
        scores = -(mixtures[first : first + _POSTS_AT_ONCE] ** 2 @ chances)
        best = np.argpartition(scores, count - 1, axis=1)[:, :count]
        best = np.take_along_axis(best, np.take_along_axis(scores, best, 1).argsort(1), 1)
        lines += map(", ".join, words[best].tolist())
    return np.array(lines, object)
