"""What a topic model adds to an index. It is imported only when there is one."""

from typing import Any

import numpy as np

from jaxemo.retrieval.entries import Entries
from jaxemo.text.vocabulary import EMOTIONS, TOPICS
from jaxemo.topics import TopicModel, inference

KEPT_WORDS = 10


def describe_topics(model: TopicModel) -> dict[str, Any]:
    words = {side: list(map(list, model.top_words(side, KEPT_WORDS))) for side in model.sides}
    return {
        "topics": model.labels,
        "topic_words": words[TOPICS],
        "topic_emotions": model.emotions,
        "emotion_words": words.get(EMOTIONS, []),
    }


def topic_columns(
    model: TopicModel, entries: Entries, skip_unreadable: bool
) -> dict[str, np.ndarray]:
    streams = inference.streams_of(model, entries.posts, entries.features, skip_unreadable)
    known, names = inference.known_tokens(streams), {TOPICS: "topics", EMOTIONS: "topic_emotions"}
    # Without tokens, a post gets the corpus's mixture, which would pass for its own.
    return {
        names[side]: np.asarray(mixtures * (known[side] > 0)[:, None], np.float32)
        for side, mixtures in model.mixtures(streams).items()
    }
