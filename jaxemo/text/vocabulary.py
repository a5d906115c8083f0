"""Counting tokens, and splitting them into topic words and emotion words."""

from array import array
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jaxemo.console import progress
from jaxemo.text.lexicon import Lexicon, vader
from jaxemo.text.seeds import Seeds, intensities, is_placeless
from jaxemo.text.stop_words import STOP_WORDS
from jaxemo.text.tokens import NEGATED, tokenize_with_negation

TOPICS, EMOTIONS = SIDES = "topics", "emotions"


class TokenCounts(NamedTuple):
    tokens: list[str]
    counts: sparse.csr_array  # [posts, tokens]


def count_tokens(texts: Sequence[str]) -> TokenCounts:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    columns, ends = array("i"), array("q", [0])
    for text in progress(texts, description="Reading text", unit="post"):
        columns.extend(map(numbers.__getitem__, tokenize_with_negation(text)))
        ends.append(len(columns))
    starts = np.asarray(ends).astype(sparse.get_index_dtype(maxval=len(columns)))
    entries = np.ones(len(columns), np.float32), np.asarray(columns), starts
    return TokenCounts(list(numbers), sparse.csr_array(entries, shape=(len(texts), len(numbers))))


@dataclass(frozen=True)
class Vocabulary:
    """The words of each side, and the rules that put them there."""

    seeds: Seeds = field(default_factory=dict)
    own_lexicon: Lexicon | None = None  # None is VADER's.
    own_stop_words: Sequence[str] = ()  # Besides the built-in ones.
    words: dict[str, list[str]] = field(default_factory=lambda: {side: [] for side in SIDES})
    intensities: Sequence[float] = ()  # What each emotion word counts in a post's mixture.

    @cached_property
    def lexicon(self) -> Lexicon:
        seeds = dict.fromkeys((word for words in self.seeds.values() for word in words), 0.0)
        return seeds | (vader() if self.own_lexicon is None else self.own_lexicon)

    def count(self, found: TokenCounts) -> dict[str, sparse.csr_array]:
        """Per side, the counts [posts, words]."""
        emotional = {word.removeprefix(NEGATED) for word in self.words[EMOTIONS]}
        spellings = _spellings(found.tokens, emotional)
        return {side: _project(found, spellings, self.words[side]) for side in SIDES}

    def grown(self, found: TokenCounts, min_posts: int, most: int, spare: bool) -> "Vocabulary":
        """With the new words of `found` that are in `min_posts` posts, up to `most` per side.

        Seeds give a meaning to rare emotion words and to those not met yet, so with seeds the whole
        lexicon joins. Unless there are `spare` emotions, words that fit no seeded one stay out.
        """
        spellings = _spellings(found.tokens, self.lexicon)
        stop_words = set(self.own_stop_words) | STOP_WORDS.difference(*self.seeds.values())
        met = sorted(w for w in set(spellings) if w.removeprefix(NEGATED) not in stop_words)
        posts = np.bincount(_project(found, spellings, met).indices, minlength=len(met))
        candidates: dict[str, list[str]] = {side: [] for side in SIDES}
        for position in np.argsort(-posts, kind="stable"):
            word = met[position]
            side = EMOTIONS if word.removeprefix(NEGATED) in self.lexicon else TOPICS
            common = posts[position] >= min_posts and not (len(word) == 1 and word < "\u0530")
            if common or (side == EMOTIONS and self.seeds):
                candidates[side].append(word)
        if self.seeds:
            denied = [NEGATED + w for words in self.seeds.values() for w in words if w.isalpha()]
            emotional = [*candidates[EMOTIONS], *sorted(set(self.lexicon) - stop_words), *denied]
            placeless = is_placeless(emotional, self.seeds, self.lexicon) & (not spare)
            candidates[EMOTIONS] = [
                w for w, out in zip(emotional, placeless, strict=True) if not out
            ]
        words = {}
        for side, known in self.words.items():
            words[side] = list(dict.fromkeys(known + candidates[side]))[: max(most, len(known))]
        added = intensities(words[EMOTIONS][len(self.intensities) :], self.seeds, self.lexicon)
        return replace(self, words=words, intensities=[*self.intensities, *added.round(3).tolist()])


def _spellings(tokens: list[str], emotional: Container[str]) -> list[str]:
    """Negation is kept only on emotion words: "not Paris" is still about Paris."""
    return [t if (plain := t.removeprefix(NEGATED)) in emotional else plain for t in tokens]


def _project(found: TokenCounts, spellings: list[str], words: list[str]) -> sparse.csr_array:
    positions = dict(zip(words, count()))
    columns = np.array([positions.get(spelling, -1) for spelling in spellings], np.int32)
    rows = np.flatnonzero(columns >= 0).astype(np.int32)
    entries = np.ones(len(rows), np.float32), (rows, columns[rows])
    counts = found.counts @ sparse.csr_array(entries, shape=(len(spellings), len(words)))
    counts.sort_indices()
    return counts
