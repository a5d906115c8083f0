"""What a fit will be, from the settings and the posts: seeds, modality, words and sizes."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax
import numpy as np

from jaxemo.console import log
from jaxemo.errors import InputError
from jaxemo.io.outputs import PathLike
from jaxemo.io.posts import Posts
from jaxemo.io.tables import find_column
from jaxemo.text import plutchik
from jaxemo.text.seeds import Seeds, read_seeds
from jaxemo.text.vocabulary import EMOTIONS, TOPICS, TokenCounts, Vocabulary
from jaxemo.topics.model import TEXT, VISION, Streams, by_part
from jaxemo.topics.settings import AUTO, MOST_COMPONENTS, Settings
from jaxemo.topics.training import count_components
from jaxemo.topics.visual_words import VisualWords

UNSEEDED_EMOTIONS = 8


def chosen_seeds(source: PathLike | Mapping[str, Any] | None, settings: Settings) -> Seeds:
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


def usable_modality(posts: Posts, has_pictures: bool, settings: Settings) -> str:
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


def grown_vocabulary(
    vocabulary: Vocabulary, found: TokenCounts, settings: Settings, posts: int
) -> Vocabulary:
    min_posts = settings.min_count or 1 + int(np.searchsorted([100, 10_000, 100_000], posts))
    count = settings.emotion_count
    spare = count == AUTO or int(count or 0) > len(vocabulary.seeds)
    return vocabulary.grown(found, min_posts, settings.max_words, spare)


def check_words(vocabulary: Vocabulary, settings: Settings, posts: Posts) -> None:
    if not vocabulary.words[TOPICS]:
        raise InputError(
            f"{posts.label}: the vocabulary is empty. No topic word is left without stop words, "
            "emotion words and rare words; add posts, or pass --set min_count=1."
        )
    check_enough(len(vocabulary.words[TOPICS]), "distinct topic words", settings, posts)


def check_enough(words: int, kind: str, settings: Settings, posts: Posts) -> None:
    if isinstance(settings.topics, int) and settings.topics > words:
        raise InputError(
            f"{posts.label}: more topics ({settings.topics}) than words: there are only {words} "
            f"{kind}. Lower --topics, or add posts."
        )
    counts = [n for n in (settings.topics, settings.emotion_count) if isinstance(n, int)]
    if max(counts, default=0) > MOST_COMPONENTS:
        raise InputError(f"at most {MOST_COMPONENTS} topics or emotions can be fitted.")


def with_counts(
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


def names_hold(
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
