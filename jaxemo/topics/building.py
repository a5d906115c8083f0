"""`topics fit` and `topics update`: from posts to a model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax
import numpy as np

from jaxemo import jte
from jaxemo.console import log
from jaxemo.io.outputs import PathLike, check_folder
from jaxemo.io.posts import PostSource, read_posts
from jaxemo.jte.problem import Counts, generator
from jaxemo.runtime import enable_compile_cache
from jaxemo.text.lexicon import read_lexicon
from jaxemo.text.stop_words import read_stop_words
from jaxemo.text.vocabulary import EMOTIONS, SIDES, TOPICS, Vocabulary, count_tokens
from jaxemo.topics import planning, storage
from jaxemo.topics.feelings import feelings_for
from jaxemo.topics.inference import ModelSource, as_model, read_for, streams_of
from jaxemo.topics.model import TEXT, VISION, Streams, TopicModel, post_digests
from jaxemo.topics.pictures import FeatureSource, Pictures
from jaxemo.topics.settings import Settings
from jaxemo.topics.training import Trainer, usage_of, word_frequencies
from jaxemo.topics.unfinished import unfinished_fits
from jaxemo.topics.visual_words import learn_visual_words


def fit(
    posts: PostSource,
    out: PathLike | None = None,
    *,
    seeds: PathLike | Mapping[str, Any] | None = None,
    lexicon: PathLike | None = None,
    stop_words: PathLike | None = None,
    text_columns: str | Sequence[str] | None = None,
    features: FeatureSource | None = None,
    views: str | Sequence[str] | None = None,
    skip_unreadable: bool = False,
    seed: int = 0,
    **settings: Any,
) -> TopicModel:
    """Find the topics and emotions of posts, and save the model to `out` if that is given.

    Args:
        posts: A table, a data frame, a folder of images with `.txt` files, or a list of texts.
        seeds: "plutchik", "none", a file, or a mapping from emotion to words. By default
            Plutchik's eight, unless fewer emotions are asked for.
        lexicon: A file of emotion words, in place of VADER's.
        stop_words: A file of words to ignore, besides the built-in ones.
        features: A feature file that stands for the images.
        views: "siglip2" (the default for images), "paper", or the names of views.
        **settings: The fields of `Settings`, such as `topics`, `modality` and `engine`.
    """
    chosen = Settings.of(settings)
    if out is not None:
        check_folder(out, storage.KIND)
    vocabulary = Vocabulary(
        planning.chosen_seeds(seeds, chosen),
        None if lexicon is None else read_lexicon(Path(lexicon)),
        [] if stop_words is None else read_stop_words(Path(stop_words)),
    )
    read = read_posts(posts, text_columns, bare=features is not None)
    pictures = Pictures(read, features, skip_unreadable)
    chosen = replace(chosen, modality=planning.usable_modality(read, bool(pictures), chosen))
    enable_compile_cache()
    key, found = jax.random.key(seed), count_tokens(read.texts)

    rules, vocabulary = vocabulary, planning.grown_vocabulary(vocabulary, found, chosen, len(read))
    if chosen.modality != VISION:
        planning.check_words(vocabulary, chosen, read)
    visual = None
    seen: Counts = {}
    if chosen.modality != TEXT:
        feelings = feelings_for(vocabulary.seeds, vocabulary.lexicon)
        visual, seen = pictures.learn(
            generator(key),
            views,
            lambda sample, provenance: learn_visual_words(
                generator(key), sample, feelings, chosen.visual_words, provenance
            ),
        )
        if chosen.modality == VISION:
            planning.check_enough(visual.size(TOPICS), "visual words", chosen, read)

    def streams_with(vocabulary: Vocabulary) -> Streams:
        text = vocabulary.count(found)
        return {side: {TEXT: text[side]} | ({VISION: seen[side]} if seen else {}) for side in SIDES}

    streams = streams_with(vocabulary)
    chosen = planning.with_counts(key, chosen, vocabulary, seeds is not None, streams)
    if vocabulary.seeds and not planning.names_hold(chosen, vocabulary.seeds, streams, visual):
        rules = replace(rules, seeds={})
    if (final := planning.grown_vocabulary(rules, found, chosen, len(read))) != vocabulary:
        vocabulary, streams = final, streams_with(final)

    with unfinished_fits(out) as checkpoint:
        trainer = Trainer(key, chosen, vocabulary, visual, checkpoint)
        parts = trainer.fit(streams)
        count = int(chosen.emotion_count or 0) if chosen.method == "jst" or EMOTIONS in parts else 0
        model = TopicModel(
            trainer.settings,
            vocabulary,
            visual,
            _without_posts(parts),
            [*vocabulary.seeds, *map(str, range(len(vocabulary.seeds), count))],
            word_frequencies(streams),
            {part: usage_of(fitted, len(read)) for part, fitted in parts.items()},
            post_digests(read),
            read.text_columns,
            {},
        )
        _report(model, streams)
        if out is not None:
            model.save(out)
    return model


def update(
    model: ModelSource,
    posts: PostSource,
    out: PathLike | None = None,
    *,
    text_columns: str | Sequence[str] | None = None,
    features: FeatureSource | None = None,
    skip_unreadable: bool = False,
    seed: int = 0,
) -> TopicModel:
    """The model after it has also seen `posts`. Topics keep their numbers and given names.

    The earlier posts are not needed; any that are among `posts` are passed over.
    """
    if out is not None:
        check_folder(out, storage.KIND)
    old = as_model(model)
    read = read_for(old, posts, text_columns, features)
    digests = post_digests(read)
    new = np.flatnonzero(~np.isin(digests, old.digests))
    if len(new) < len(read):
        log.info(f"Passing over {len(read) - len(new):,} posts that the model has already seen.")
    with unfinished_fits(out) as checkpoint:
        if len(new):
            read = read.rows(new)
            found = count_tokens(read.texts)
            vocabulary = planning.grown_vocabulary(
                old.vocabulary, found, old.settings, len(old.digests)
            )
            # A stream that the model lacks cannot be added to it.
            words = {side: old.vocabulary.words[side] and vocabulary.words[side] for side in SIDES}
            grown = replace(old, vocabulary=replace(vocabulary, words=words))
            streams = streams_of(grown, read, features, skip_unreadable, "joint", found)
            key = jax.random.key(seed)
            parts = Trainer(key, old.settings, grown.vocabulary, old.visual, checkpoint).update(
                old, streams
            )
            frequencies = word_frequencies(streams)
            for side, earlier in old.frequencies.items():
                frequencies[side][: len(earlier)] += earlier
            old = replace(
                grown,
                parts=_without_posts(parts),
                frequencies=frequencies,
                usage={part: old.usage[part] + usage_of(parts[part], len(new)) for part in parts},
                digests=np.concatenate([old.digests, digests[new]]),
            )
        if out is not None:
            old.save(out)
    return old


def _without_posts(parts: dict[str, jte.Fitted]) -> dict[str, jte.Fitted]:
    return {part: each._replace(mixtures=each.mixtures[:0].copy()) for part, each in parts.items()}


def _report(model: TopicModel, streams: Streams) -> None:
    if model.settings.method == "jte" and not any(m.nnz for m in streams[EMOTIONS].values()):
        log.warning("No post has an emotion word. If they are not in English, pass --lexicon.")
    for part, fitted in model.parts.items():
        if not fitted.converged:
            what = part if part in SIDES else TOPICS
            log.warning(f"The {what} had not settled after {fitted.steps} steps; raise max_steps.")
