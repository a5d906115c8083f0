"""Finding words in names and posts' text, through an inverted index."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jaxemo.io.names import IMAGE_SUFFIX
from jaxemo.retrieval.strings import Strings

_NUMBER = re.compile(r"\d+")
_NAME_BREAK = re.compile(r"[!-/:-@\[-`{-~]+|(?<=[a-z])(?=[A-Z])")
_ACCENT = re.compile("[\u0300-\u036f]")


class WordIndex(NamedTuple):
    """For each term, the entries that hold it. Term i owns postings starts[i] to starts[i + 1]."""

    terms: Strings  # Sorted.
    starts: np.ndarray  # [terms + 1]
    postings: np.ndarray  # Rows of the index.
    lengths: np.ndarray  # [N], each entry's number of different terms.


def terms_of(text: str) -> set[str]:
    """The words and numbers of `text`, without accents and plural endings.

    >>> sorted(terms_of("Two #HappyBabies, beaches & cafés in 2019"))
    ['2019', 'baby', 'beach', 'cafe', 'happy', 'in', 'two']
    """
    from jaxemo.text.tokens import tokenize

    return {*map(_stem, tokenize(_NUMBER.sub(" ", text))), *_NUMBER.findall(text)}


def build(names: Sequence[str], texts: Sequence[str]) -> WordIndex:
    """Index each entry's name and text."""
    rows_by_term = defaultdict(list)
    lengths = np.zeros(len(names), np.float32)
    for row, (name, text) in enumerate(zip(names, texts, strict=True)):
        terms = terms_of(f"{_NAME_BREAK.sub(' ', IMAGE_SUFFIX.sub('', name))} {text}")
        lengths[row] = len(terms)
        for term in terms:
            rows_by_term[term].append(row)
    ordered = sorted(rows_by_term)
    starts = np.cumsum([0, *(len(rows_by_term[term]) for term in ordered)], dtype=np.int64)
    postings = np.array([row for term in ordered for row in rows_by_term[term]], np.int32)
    return WordIndex(Strings.of(ordered), starts, postings, lengths)


def match(index: WordIndex, query: str) -> np.ndarray:
    """[N] from 0 to 1: how much of the query each entry holds, rare words counting more."""
    count = len(index.lengths)
    found, total = np.zeros(count), 0.0
    for term in sorted(terms_of(IMAGE_SUFFIX.sub("", query))):
        rows = _rows_with(index, term)
        rarity = np.log1p((count - len(rows) + 0.5) / (len(rows) + 0.5))  # As in BM25.
        found[rows] += rarity
        total += rarity
    # Half of a query is far less than half a match; and among equals, the shorter text is more
    # likely to be about it.
    coverage = found / (total or 1)
    return coverage * coverage * coverage * (0.7 + 0.25 / (1 + index.lengths / 20))


def _rows_with(index: WordIndex, term: str) -> np.ndarray:
    place = bisect_left(index.terms, term)
    if place == len(index.terms) or index.terms[place] != term:
        return index.postings[:0]
    return index.postings[index.starts[place] : index.starts[place + 1]]


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    plain = _ACCENT.sub("", unicodedata.normalize("NFD", word))
    # An English noun and its plural end up alike: baby and babies, movie and movies.
    singular = re.sub(r"(?<=..[^s])s$", "", plain)
    return re.sub(r"(?<=..)ie$", "y", re.sub(r"(?<=.(?:ch|sh|ss|.x))e$", "", singular))
