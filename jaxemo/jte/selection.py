"""Choosing the number of components and the streams' weights, by how well they predict."""

from collections.abc import Mapping
from typing import Any

import jax
import numpy as np

from jaxemo.jte.fitting import fit
from jaxemo.jte.measures import hold_out, weighted_log_likelihood
from jaxemo.jte.problem import (
    Counts,
    Fitted,
    as_counts,
    generator,
    normalised,
    post_count,
    take_posts,
)
from jaxemo.jte.start import mergers

SAMPLE_PAIRS = 400_000
WORTH_DOUBLING = 0.05  # As shares of the gain in log-likelihood over one component.
WORTH_KEEPING = 0.01
WEIGHT_STEPS = (1, 1 / 2, 1 / 4, 1 / 8)
WEIGHT_ALLOWANCE = 0.01  # Nats per token of the leading stream, or 1% of its perplexity.


def choose_components(
    key: jax.Array, counts: Mapping[str, Any], most: int = 128, **options: Any
) -> int:
    """The fewest components, from 2 to `most`, that predict held-out tokens about as well as any.

    It doubles the number until that stops paying, and then merges the last fit's components pair
    by pair, which needs no further fit. `options` are those of `fit`.
    """
    kept, held = _trial(key, counts, SAMPLE_PAIRS)

    def score(fitted: Fitted, groups: np.ndarray) -> float:
        sizes = fitted.mixtures.sum(0)
        words = {name: normalised(groups * sizes) @ each for name, each in fitted.words.items()}
        mixtures = fitted.mixtures @ groups.T
        return weighted_log_likelihood(mixtures, words, held, fitted.posterior.weights)

    size, previous = min(8, most), -np.inf
    while True:
        fitted = fit(key, kept, size, **options)
        floor, current = score(fitted, np.ones((1, size))), score(fitted, np.eye(size))
        if size >= most or current - previous < WORTH_DOUBLING * abs(current - floor):
            break
        size, previous = min(2 * size, most), current
    posterior = fitted.posterior
    together = np.hstack([posterior.weights[s] * words for s, words in posterior.words.items()])
    scores = {len(groups): score(fitted, groups) for groups in mergers(together)}
    best = max(scores.values())
    # The more components there are, the less of the gain each real one accounts for.
    enough = [
        n for n, s in scores.items() if best - s <= (best - floor) * min(WORTH_KEEPING, 0.2 / n)
    ]
    return max(min(enough), min(2, most))


def balanced_weights(counts: Counts, leader: str) -> dict[str, float]:
    """Weights by which no stream has more say in a post than `leader`, nor more than 1 a token."""
    lengths = {name: m.sum() / max(np.count_nonzero(m.sum(1)), 1) for name, m in counts.items()}
    return {name: float(min(1, lengths[leader] / length)) for name, length in lengths.items()}


def choose_weights(
    key: jax.Array, counts: Mapping[str, Any], leader: str, **options: Any
) -> dict[str, float]:
    """The largest weights for the other streams that leave `leader`'s words as predictable.

    An image yields as many tokens as we care to make, and at weight 1 they drown a short text.
    `options` are those of `fit`.
    """
    balanced = balanced_weights(as_counts(counts), leader)
    kept, held = _trial(key, counts, SAMPLE_PAIRS // 4, leader)
    candidates, scores = [], []
    for step in WEIGHT_STEPS:
        candidates.append({name: step * weight for name, weight in balanced.items()} | {leader: 1})
        fitted = fit(key, kept, weights=candidates[-1], **options)
        scores.append(weighted_log_likelihood(fitted.mixtures, fitted.words, held, {leader: 1}))
        if len(scores) > 1 and scores[-1] < scores[-2] + WEIGHT_ALLOWANCE:
            return candidates[-2]
    return candidates[-1]


def _trial(
    key: jax.Array, counts: Mapping[str, Any], pairs: int, only: str | None = None
) -> tuple[Counts, Counts]:
    """A sample of posts, split into kept and held-out tokens (of `only` that stream, if named)."""
    rng, checked = generator(key), as_counts(counts)
    share = pairs / max(sum(matrix.nnz for matrix in checked.values()), 1)
    sample = take_posts(checked, np.flatnonzero(rng.random(post_count(checked)) < share))
    kept, held = hold_out(rng, {only: sample[only]} if only else sample)
    return sample | kept, held
