"""How well a fitted side explains posts."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from jaxemo.jte.problem import Counts

_PAIRS_AT_ONCE = 2**16


def hold_out(rng: np.random.Generator, counts: Counts, share: float = 0.2) -> tuple[Counts, Counts]:
    """The kept and the held-out counts; each token is held out with probability `share`."""
    kept: Counts = {}
    held: Counts = {}
    for name, matrix in counts.items():
        tokens = np.ceil(matrix.data).astype(int)
        part = rng.binomial(tokens, share) / tokens
        for side, fraction in ((kept, 1 - part), (held, part)):
            side[name] = matrix.astype(np.float32, copy=True)
            side[name].data[:] = matrix.data * fraction
            side[name].eliminate_zeros()
    return kept, held


def log_likelihood(mixtures: np.ndarray, words: np.ndarray, counts: sparse.csr_array) -> float:
    """Σ count × log p(word | post), from mixtures [D, K], words [K, V] and counts [D, V]."""
    pairs, by_word, total = counts.tocoo(), np.ascontiguousarray(words.T), 0.0
    for first in range(0, pairs.nnz, _PAIRS_AT_ONCE):
        at = slice(first, first + _PAIRS_AT_ONCE)
        chances = np.einsum("nk,nk->n", mixtures[pairs.row[at]], by_word[pairs.col[at]])
        total += np.sum(pairs.data[at] * np.log(chances), dtype=float)
    return float(total)


def weighted_log_likelihood(
    mixtures: np.ndarray, words: Mapping[str, np.ndarray], counts: Counts, weights: Mapping
) -> float:
    """The mean over all streams' tokens, each counted by its stream's weight."""
    total = sum(weights[s] * log_likelihood(mixtures, words[s], counts[s]) for s in counts)
    return total / max(sum(weights[s] * float(counts[s].sum()) for s in counts), 1e-9)


def perplexity(mixtures: np.ndarray, words: np.ndarray, counts: sparse.csr_array) -> float:
    """Among how many equally likely words the model hesitates. Lower is better."""
    return float(np.exp(-log_likelihood(mixtures, words, counts) / counts.sum()))


def top_words(words: np.ndarray, count: int) -> np.ndarray:
    """[K, count] the likeliest words of each component, likeliest first."""
    return np.argsort(-words, axis=1, kind="stable")[:, :count]


def npmi(words: np.ndarray, counts: sparse.csr_array, top: int = 10) -> np.ndarray:
    """[K] the mean normalised pointwise mutual information of each component's `top` words.

    A pair scores 1 if its words always share their posts, 0 by chance and −1 if they never meet.
    """
    present = sparse.csc_array(counts > 0, dtype=np.float64)
    scores = []
    for chosen in top_words(words, top):
        both = (present[:, chosen].T @ present[:, chosen]).toarray() / counts.shape[0]
        first, second = np.triu_indices(len(chosen), 1)
        joint, apart = both[first, second], both[first, first] * both[second, second]
        with np.errstate(divide="ignore", invalid="ignore"):
            values = np.log(apart) / np.log(joint) - 1
        values = np.select([joint == 0, joint == 1], [-1, 1], values)
        scores.append(values.mean() if len(values) else 0)
    return np.array(scores)


def overlap_accuracy(mixtures: np.ndarray, words: np.ndarray, counts: sparse.csr_array) -> float:
    """The paper's measure, over the posts that have words.

    A post is right if 5 of its distinct words, or half if it has fewer than 10, are among the top
    50 of its top 3 components. A small vocabulary is thus enough for a high score.
    """
    listed = np.zeros(words.shape, bool)
    np.put_along_axis(listed, top_words(words, 50), True, axis=1)
    pairs = counts.tocoo()
    found = listed[top_words(mixtures, 3)[pairs.row], pairs.col[:, None]].any(1)
    hits, lengths = np.bincount(pairs.row, found, len(mixtures)), np.diff(counts.indptr)
    return float(np.mean((hits >= np.minimum(5, lengths / 2))[lengths > 0]))
