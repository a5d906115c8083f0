"""A fitted topic model: its words, its names, and the mixtures that it gives to counts."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from jaxemo import jte
from jaxemo.errors import InputError
from jaxemo.io.outputs import PathLike
from jaxemo.io.posts import Posts
from jaxemo.jte.problem import Counts, normalised
from jaxemo.text.tokens import NEGATED
from jaxemo.text.vocabulary import EMOTIONS, SIDES, TOPICS, Vocabulary
from jaxemo.topics.settings import Settings
from jaxemo.topics.visual_words import VisualWords

TEXT, VISION = "text", "vision"
BOTH = "both"  # The one part of the foundation models, which do not split their words.
LABEL_WORDS = 3

Streams = dict[str, Counts]  # Side -> stream -> [posts, words].


def by_part(streams: Streams, method: str, vocabulary: Vocabulary) -> Streams:
    """The counts as the method's parts take them, without streams that have no words."""
    if method != "jte":
        joined = {
            s: sparse.hstack([streams[side][s] for side in SIDES], "csr") for s in streams[TOPICS]
        }
        streams = {BOTH: joined}
    elif TEXT in streams[EMOTIONS]:
        weighted = streams[EMOTIONS][TEXT].copy()
        weighted.data *= np.array(vocabulary.intensities, np.float32)[weighted.indices]
        streams = streams | {EMOTIONS: streams[EMOTIONS] | {TEXT: weighted}}
    return {part: {s: m for s, m in each.items() if m.shape[1]} for part, each in streams.items()}


def post_digests(posts: Posts) -> np.ndarray:
    """A number per post, from which neither its id nor its text can be read back."""
    fields = zip(posts.ids, posts.texts, posts.image_names, strict=True)
    digests = (hashlib.blake2b(ascii(post).encode(), digest_size=8).digest() for post in fields)
    return np.frombuffer(b"".join(digests), "<u8")


@dataclass(frozen=True, repr=False, eq=False)
class TopicModel:
    """Topics and emotions. A `side` is "topics" or "emotions"; `topics.infer` applies the model."""

    settings: Settings
    vocabulary: Vocabulary
    visual: VisualWords | None
    parts: dict[str, jte.Fitted]  # One per side, or `BOTH`. They hold no mixtures of posts.
    emotions: list[str]  # Numbers, where they are not seeded. LDA has none.
    frequencies: dict[str, np.ndarray]  # Per side, how often each word was met.
    usage: dict[str, np.ndarray]  # Per part, the sum of the posts' mixtures.
    digests: np.ndarray  # Of the posts that it was fitted on.
    text_columns: tuple[str, ...]
    names: dict[int, str]  # The topics that have been renamed.

    @property
    def sides(self) -> tuple[str, ...]:
        return SIDES if self.emotions else (TOPICS,)

    @cached_property
    def labels(self) -> list[str]:
        """Each topic's name, or else its top words."""
        made = [", ".join(words) for words in self.top_words(TOPICS, LABEL_WORDS)]
        return [self.names.get(n) or label or f"topic {n}" for n, label in enumerate(made)]

    def shares(self, side: str) -> np.ndarray:
        """[K] the mean mixture of the posts that it was fitted on."""
        return normalised(self.groups(side) @ self.usage[self.part_of(side)])

    def words(self, side: str) -> np.ndarray:
        """[K, V] p(word | topic or emotion), over `vocabulary.words[side]`."""
        sizes = self.usage[self.part_of(side)] + 1e-9
        return normalised(self.groups(side) * sizes @ self.part_words(side))

    def top_words(self, side: str, count: int = 10) -> list[dict[str, float]]:
        """Per topic or emotion, its likeliest words with their probabilities.

        Only words that the posts have shown it to favour are listed, so there may be fewer.
        """
        words, chances = self.vocabulary.words[side], self.words(side)
        favoured = chances >= 0.5 * (self.shares(side) @ chances)[None]
        chances = chances * favoured * (self.frequencies[side] > 0)[None]
        return [
            {words[at].replace(NEGATED, "not "): float(row[at]) for at in best if row[at] > 0}
            for row, best in zip(chances, jte.measures.top_words(chances, count), strict=True)
        ]

    def part_mixtures(self, streams: Streams) -> dict[str, np.ndarray]:
        """Per part, [posts, its components]."""
        counts, mixtures = by_part(streams, self.settings.method, self.vocabulary), {}
        for part, fitted in self.parts.items():
            known = {s: matrix for s, matrix in counts[part].items() if s in fitted.words}
            posts = next(iter(streams[TOPICS].values())).shape[0]
            default = np.tile(fitted.corpus_mixture, (posts, 1))
            mixtures[part] = jte.infer(fitted, known) if known else default
        return mixtures

    def mixtures(self, streams: Streams) -> dict[str, np.ndarray]:
        """Per side, [posts, K]."""
        found = self.part_mixtures(streams)
        return {side: found[self.part_of(side)] @ self.groups(side).T for side in self.sides}

    def part_of(self, side: str) -> str:
        return side if self.settings.method == "jte" else BOTH

    def groups(self, side: str) -> np.ndarray:
        """[K, the part's components]. JST has a component for each emotion and topic."""
        size = len(self.usage[self.part_of(side)])
        if self.settings.method != "jst":
            return np.eye(size, dtype=np.float32)
        emotions, topics = np.divmod(np.arange(size), size // len(self.emotions))
        owners = topics if side == TOPICS else emotions
        return (np.arange(owners.max() + 1)[:, None] == owners[None]).astype(np.float32)

    def part_words(self, side: str) -> np.ndarray:
        """[the part's components, V] the probabilities of the side's words."""
        fitted, size = self.parts[self.part_of(side)], len(self.vocabulary.words[side])
        if TEXT not in fitted.words:
            return np.zeros((len(fitted.corpus_mixture), size), np.float32)
        words = fitted.words[TEXT]
        return words[:, :size] if side == TOPICS else words[:, words.shape[1] - size :]

    def renamed(self, names: Mapping[Any, str]) -> "TopicModel":
        """With new names for the topics that are given by number or by label."""
        numbers = {label: n for n, label in enumerate(self.labels)}
        numbers |= {
            spelling: n for n in range(len(self.labels)) for spelling in (str(n), f"topic_{n}")
        }
        changed = dict(self.names)
        for topic, name in names.items():
            if str(topic) not in numbers:
                raise InputError(
                    f"there is no topic {topic}; they go from 0 to {len(self.labels) - 1}."
                )
            changed[numbers[str(topic)]] = " ".join(name.split())
        return replace(self, names=changed)

    def describe(self, count: int = 10) -> dict[str, Any]:
        """What `topics show --json` prints."""

        def rows(side: str, key: str, names: list[str]) -> list[dict[str, Any]]:
            listed = zip(names, self.shares(side), self.top_words(side, count), strict=True)
            return [
                {"number": number, key: name, "share": float(share), "words": list(words)}
                | {"probabilities": list(words.values())}
                for number, (name, share, words) in enumerate(listed)
            ]

        return {
            "posts": len(self.digests),
            "converged": all(fitted.converged for fitted in self.parts.values()),
            "settings": vars(self.settings).copy(),
            "views": list(self.visual.codebooks) if self.visual else [],
            TOPICS: rows(TOPICS, "label", self.labels),
            EMOTIONS: rows(EMOTIONS, "name", self.emotions) if self.emotions else [],
        }

    def save(self, path: PathLike) -> None:
        from jaxemo.topics.storage import save

        save(self, path)

    def __repr__(self) -> str:
        return (
            f"<{self.settings.method} model of {len(self.digests):,} posts: "
            f"{len(self.labels)} topics, {len(self.emotions)} emotions>"
        )

    def _repr_html_(self) -> str:
        from jaxemo.plots.display import topic_model_html

        return topic_model_html(self)
