"""`topics fit` and `topics update`: from posts to a model."""

import hashlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax
import numpy as np
from filelock import FileLock, Timeout

from jaxemo import jte
from jaxemo.console import log
from jaxemo.errors import InputError
from jaxemo.io.outputs import PathLike, check_folder
from jaxemo.io.posts import Posts, PostSource, read_posts
from jaxemo.io.tables import find_column
from jaxemo.jte.problem import Counts, generator
from jaxemo.runtime import cache_directory, enable_compile_cache
from jaxemo.text import plutchik
from jaxemo.text.lexicon import read_lexicon
from jaxemo.text.seeds import Seeds, read_seeds
from jaxemo.text.stop_words import read_stop_words
from jaxemo.text.vocabulary import EMOTIONS, SIDES, TOPICS, TokenCounts, Vocabulary, count_tokens
from jaxemo.topics import storage
from jaxemo.topics.feelings import feelings_for
from jaxemo.topics.inference import ModelSource, as_model, read_for, streams_of
from jaxemo.topics.model import TEXT, VISION, Streams, TopicModel, by_part, post_digests
from jaxemo.topics.pictures import FeatureSource, Pictures
from jaxemo.topics.settings import AUTO, MOST_COMPONENTS, Settings
from jaxemo.topics.training import Trainer, count_components, usage_of, word_frequencies
from jaxemo.topics.visual_words import VisualWords, learn_visual_words

UNSEEDED_EMOTIONS = 8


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
        _seeds(seeds, chosen),
        None if lexicon is None else read_lexicon(Path(lexicon)),
        [] if stop_words is None else read_stop_words(Path(stop_words)),
    )
    read = read_posts(posts, text_columns, bare=features is not None)
    pictures = Pictures(read, features, skip_unreadable)
    chosen = replace(chosen, modality=_modality(read, bool(pictures), chosen))
    enable_compile_cache()
    key, found = jax.random.key(seed), count_tokens(read.texts)

    rules, vocabulary = vocabulary, _grown(vocabulary, found, chosen, len(read))
    if chosen.modality != VISION:
        _check_words(vocabulary, chosen, read)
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
            _check_enough(visual.size(TOPICS), "visual words", chosen, read)

    def streams_with(vocabulary: Vocabulary) -> Streams:
        text = vocabulary.count(found)
        return {side: {TEXT: text[side]} | ({VISION: seen[side]} if seen else {}) for side in SIDES}

    streams = streams_with(vocabulary)
    chosen = _with_counts(key, chosen, vocabulary, seeds is not None, streams)
    if vocabulary.seeds and not _names_hold(chosen, vocabulary.seeds, streams, visual):
        rules = replace(rules, seeds={})
    if (final := _grown(rules, found, chosen, len(read))) != vocabulary:
        vocabulary, streams = final, streams_with(final)

    with _unfinished_fits(out) as checkpoint:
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
    with _unfinished_fits(out) as checkpoint:
        if len(new):
            read = read.rows(new)
            found = count_tokens(read.texts)
            vocabulary = _grown(old.vocabulary, found, old.settings, len(old.digests))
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


def _seeds(source: PathLike | Mapping[str, Any] | None, settings: Settings) -> Seeds:
    if settings.method in ("lda", "mmlda") and source not in (None, "none"):
        raise InputError(f"{settings.method} has no emotions; leave out --seeds.")
    if source == "none" or settings.method in ("lda", "mmlda"):
        return {}
    if source is None or source == "plutchik":
        seeds = plutchik.SEEDS
    else:
        seeds = read_seeds(source if isinstance(source, Mapping) else Path(source))
    if source and isinstance(settings.emotion_count, int) and settings.emotion_count < len(seeds):
        raise InputError(
            f"{len(seeds)} emotions are seeded but --emotion-count is {settings.emotion_count}; "
            "raise it, or pass --seeds none."
        )
    return seeds


def _modality(posts: Posts, has_pictures: bool, settings: Settings) -> str:
    """The modality that was asked for, less what the posts plainly lack."""
    modality = TEXT if settings.method in ("lda", "jst") else settings.modality
    if modality == VISION and not has_pictures:
        raise InputError(f"{posts.label} names no images; add an 'image' column or --features.")
    if modality != VISION and not posts.text_columns:
        plain = {find_column(posts.table, "id"), find_column(posts.table, "image")}
        # Any other column may be the text, under a heading that we do not know.
        if modality == TEXT or not plain.issuperset(posts.table.columns):
            raise posts.no_text_error()
    if modality == "joint" and has_pictures != any(posts.texts):
        modality = VISION if has_pictures else TEXT
        log.info(
            f"The posts have no {'text' if has_pictures else 'images'}: fitting {modality} only."
        )
    return modality


def _grown(
    vocabulary: Vocabulary, found: TokenCounts, settings: Settings, posts: int
) -> Vocabulary:
    min_posts = settings.min_count or 1 + int(np.searchsorted([100, 10_000, 100_000], posts))
    count = settings.emotion_count
    spare = count == AUTO or int(count or 0) > len(vocabulary.seeds)
    return vocabulary.grown(found, min_posts, settings.max_words, spare)


def _check_words(vocabulary: Vocabulary, settings: Settings, posts: Posts) -> None:
    if not vocabulary.words[TOPICS]:
        raise InputError(
            f"{posts.label}: the vocabulary is empty. No topic word is left without stop words, "
            "emotion words and rare words; add posts, or pass --set min_count=1."
        )
    _check_enough(len(vocabulary.words[TOPICS]), "distinct topic words", settings, posts)


def _check_enough(words: int, kind: str, settings: Settings, posts: Posts) -> None:
    if isinstance(settings.topics, int) and settings.topics > words:
        raise InputError(
            f"{posts.label}: more topics ({settings.topics}) than words: there are only {words} "
            f"{kind}. Lower --topics, or add posts."
        )
    counts = [n for n in (settings.topics, settings.emotion_count) if isinstance(n, int)]
    if max(counts, default=0) > MOST_COMPONENTS:
        raise InputError(f"at most {MOST_COMPONENTS} topics or emotions can be fitted.")


def _with_counts(
    key: jax.Array, settings: Settings, vocabulary: Vocabulary, seeds_named: bool, streams: Streams
) -> Settings:
    """With the numbers of topics and emotions decided."""
    topics, emotions, seeds = settings.topics, settings.emotion_count, vocabulary.seeds
    if topics == AUTO:
        counts = next(iter(by_part(streams, settings.method, vocabulary).values()))
        topics = count_components(key, counts, settings, TOPICS)
    if emotions == AUTO:
        emotions = count_components(key, streams[EMOTIONS], settings, EMOTIONS)
        emotions = max(emotions, len(seeds) * seeds_named)
    elif emotions is None and settings.method in ("jte", "jst"):
        emotions = len(seeds) or UNSEEDED_EMOTIONS
    return replace(settings, topics=topics, emotion_count=emotions)


def _names_hold(
    settings: Settings, seeds: Seeds, streams: Streams, visual: VisualWords | None
) -> bool:
    if int(settings.emotion_count or 0) < len(seeds):
        log.info(f"With fewer than {len(seeds)} emotions, they are numbered and not named.")
        return False
    worded = settings.modality != VISION and streams[EMOTIONS][TEXT].nnz
    if visual and not visual.is_named(seeds) and not worded:
        log.warning(
            "The emotions are numbered: naming them takes emotion words or the siglip2 view."
        )
        return False
    return True


def _without_posts(parts: dict[str, jte.Fitted]) -> dict[str, jte.Fitted]:
    return {part: each._replace(mixtures=each.mixtures[:0].copy()) for part, each in parts.items()}


def _report(model: TopicModel, streams: Streams) -> None:
    if model.settings.method == "jte" and not any(m.nnz for m in streams[EMOTIONS].values()):
        log.warning("No post has an emotion word. If they are not in English, pass --lexicon.")
    for part, fitted in model.parts.items():
        if not fitted.converged:
            what = part if part in SIDES else TOPICS
            log.warning(f"The {what} had not settled after {fitted.steps} steps; raise max_steps.")


@contextmanager
def _unfinished_fits(out: PathLike | None) -> Iterator[Path | None]:
    """The folder for the checkpoints of a fit into `out`, which is removed once it succeeds."""
    if out is None:
        yield None
        return
    name = hashlib.sha256(bytes(Path(out).resolve())).hexdigest()[:16]
    folder = cache_directory() / "unfinished" / name
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(folder.with_suffix(".lock"), timeout=0))
        except Timeout:  # Another run into `out` owns the folder.
            owned = False
        else:
            owned = True
        yield folder if owned else None
        if owned:
            shutil.rmtree(folder, ignore_errors=True)
