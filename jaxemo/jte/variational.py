"""The default engine, and inference for new posts: sweeps of `update_block` over the blocks."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np

from jaxemo import devices
from jaxemo.jte.backends import Eager
from jaxemo.jte.blocks import Layout
from jaxemo.jte.collapsed import (
    COPIED,
    SPLIT,
    TALLY_SPECS,
    Given,
    Tally,
    compiled_update,
    update_block,
)
from jaxemo.jte.problem import (
    Counts,
    Estimate,
    Fitted,
    Priors,
    next_corpus_mixture,
    normalised,
    post_count,
)

# Sizes are in cells: pairs times components.
EAGER_CELLS = 2_000_000
EAGER_BLOCK_CELLS = 2**16
BLOCK_CELLS = 2**18  # On a CPU a block should stay in the cache.
STRIDE = 1.7  # Overshooting saves about a third of the sweeps.
# In the first sweeps a post's prior is raised by these shares of a typical post's length. Words can
# then sort themselves before long posts commit to a component, which gives better optima.
HEAT = (1, 1, 0.6, 0.4, 0.25, 0.15, 0.1, 0.05, 0.02)
INFER_BLOCKS = 4
INFER_STRIDES = (1, 1, *[1.5] * 11, 1, 1)


class State(NamedTuple):
    shares: dict[str, list]  # Per stream and block.
    posts: Any
    tallies: dict[str, Tally]
    corpus_mixture: np.ndarray
    mapping: dict[str, np.ndarray]  # [K, K] prior plus expected tokens.
    pace: np.ndarray  # The stride, and the last score.


def cells(counts: Counts, priors: Priors) -> int:
    """How many shares the engine would hold."""
    width = priors.components * (2 if priors.mapping else 1)
    return width * sum(matrix.nnz for matrix in counts.values())


class Variational:
    """A step is one sweep; its score is the weighted leave-one-out log-likelihood per token."""

    window = 3
    max_steps = 500
    leniency = 1

    def __init__(self, key: jax.Array, counts: Counts, priors: Priors, start: dict) -> None:
        self._priors, self._start = priors, start
        size = cells(counts, priors)
        eager = size <= EAGER_CELLS
        blocks = size // len(counts) // (EAGER_BLOCK_CELLS if eager else BLOCK_CELLS)
        most = 8 if eager else 256 if jax.default_backend() == "cpu" else 16
        self._sweeper = _Sweeper(counts, priors, min(max(blocks, 4), most), eager, learn=True)
        self._tokens = sum(priors.weights[s] * m.sum(dtype=float) for s, m in counts.items())
        lengths = _post_lengths(counts, priors)
        self._offsets = _log_post_totals(lengths, counts, priors)
        typical = np.sum(lengths**2, dtype=float) / np.sum(lengths, dtype=float)
        self._heat = [typical * heat for heat in HEAT if typical * heat > priors.concentration]
        self.warm_up = max(2, len(self._heat))

    def start(self) -> State:
        return self._sweeper.start({s: p + self._start[s] for s, p in self._priors.words.items()})

    def step(self, state: State, number: int) -> tuple[State, float]:
        priors, sweeper = self._priors, self._sweeper
        stride, last_score = state.pace
        heat = self._heat[number] if number < len(self._heat) else 0
        state = sweeper.run(state, stride if number > 1 else 1, heat)
        score, mapping, tallies = 0.0, {}, {}
        for name, tally in state.tallies.items():
            links, sums = sweeper.fetch((tally.links, tally.scores))
            total = sums.sum(dtype=float) / priors.pull_of(name) - self._offsets[name]
            score += priors.weights[name] * total / self._tokens
            if priors.mapping:
                mapping[name] = priors.mapping[name] + links / priors.pull_of(name)
            if number == 0:  # The start has done its job.
                tally = sweeper.tally(name, sweeper.words(name, tally) - self._start[name])
            tallies[name] = sweeper.cleared(name, tally)
        corpus_mixture = state.corpus_mixture
        if priors.learn_corpus and not heat:
            posts = sweeper.layout.in_order(sweeper.fetch(state.posts))
            corpus_mixture = next_corpus_mixture(posts, corpus_mixture, priors)
        if number > self.warm_up and score < last_score:  # A block's pairs overshoot together.
            stride = max(0.8 * stride, 0.5)
        pace = np.array([stride, score])
        return State(state.shares, state.posts, tallies, corpus_mixture, mapping, pace), score

    def finish(self, state: State) -> Estimate:
        sweeper = self._sweeper
        state = sweeper.run(state, min(state.pace[0], 1))  # Overshooting leaves negative shares.
        return Estimate(
            sweeper.layout.in_order(sweeper.fetch(state.posts)),
            {name: sweeper.words(name, tally) for name, tally in state.tallies.items()},
            state.mapping,
            state.corpus_mixture,
        )


def fold_in(fitted: Fitted, counts: Counts, eager: bool) -> np.ndarray:
    """`Estimate.posts` for new posts. The sweeps are fixed, so no post depends on another."""
    priors = fitted.posterior._replace(mapping={})
    sweeper = _Sweeper(counts, priors, INFER_BLOCKS, eager, learn=False)
    state = sweeper.start(fitted.words)
    for stride in INFER_STRIDES:
        state = sweeper.run(state, stride)
    return sweeper.layout.in_order(sweeper.fetch(state.posts))


class _Sweeper:
    """The posts, in NumPy or on the devices, and the update that goes with them."""

    def __init__(
        self, counts: Counts, priors: Priors, blocks: int, eager: bool, learn: bool
    ) -> None:
        self._priors, self._eager, self._blocks = priors, eager, blocks
        self.layout = Layout(post_count(counts), priors.tables, 1 if eager else devices.mesh().size)
        self._pulls = {name: np.float32(priors.pull_of(name)) for name in counts}
        self._floors = {name: self._pulls[name] * priors.words[name].min() for name in counts}
        self._pairs = {}
        for name, matrix in counts.items():
            dealt = self.layout.deal(
                matrix * self._pulls[name], priors.table_of(name), blocks, by_post=not learn
            )
            self._pairs[name] = self._place(dealt, SPLIT)
        self._update: Callable[..., tuple[Any, Any, Tally]] = (
            partial(update_block, Eager(), learn)
            if eager
            else compiled_update(devices.mesh(), learn)
        )

    def start(self, words: dict[str, np.ndarray]) -> State:
        """No token is assigned yet: the first sweep adds them, block by block."""
        priors = self._priors
        width = priors.components * (2 if priors.mapping else 1)
        shares = {
            name: [self._place(np.zeros((len(b.rows), width), np.float32), SPLIT) for b in blocks]
            for name, blocks in self._pairs.items()
        }
        posts = self._place(self.layout.zeros(priors.components), SPLIT)
        tallies = {s: self.cleared(s, self.tally(s, table)) for s, table in words.items()}
        pace = np.array([STRIDE, 0])
        return State(shares, posts, tallies, normalised(priors.corpus), priors.mapping, pace)

    def run(self, state: State, stride: float, heat: float = 0) -> State:
        doc_prior = np.float32(self._priors.concentration + heat) * state.corpus_mixture
        given = {}
        for name, pull in self._pulls.items():
            mapping = normalised(state.mapping[name]) if state.mapping else None
            fixed = Given(doc_prior, mapping, pull, self._floors[name], np.float32(stride))
            given[name] = self._place(fixed, COPIED)
        shares, posts, tallies = state.shares, state.posts, state.tallies
        with jax.default_matmul_precision("highest"):
            for block in range(self._blocks):
                for name, pairs in self._pairs.items():
                    shares[name][block], posts, tallies[name] = self._update(
                        shares[name][block], posts, tallies[name], pairs[block], given[name]
                    )
        return state._replace(posts=posts)

    def tally(self, name: str, words: np.ndarray) -> Tally:
        """The tally of [K, V] counts, to be `cleared`."""
        table = np.ascontiguousarray(self._pulls[name] * words.T, np.float32)
        totals = table.sum(0, dtype=np.float64).astype(np.float32)
        return self._place(Tally(table, totals, None, None), COPIED)

    def words(self, name: str, tally: Tally) -> np.ndarray:
        return self.fetch(tally.words).T / self._pulls[name]

    def cleared(self, name: str, tally: Tally) -> Tally:
        """`tally`, ready for another sweep."""
        size = self._priors.components
        links = np.zeros((size, size), np.float32) if self._priors.mapping else None
        scores = np.zeros(len(self._pairs[name][0].rows), np.float32)
        return tally._replace(
            links=self._place(links, TALLY_SPECS.links), scores=self._place(scores, SPLIT)
        )

    def fetch(self, tree: Any) -> Any:
        return tree if self._eager else devices.fetch(tree)

    def _place(self, tree: Any, spec: Any) -> Any:
        return tree if self._eager else devices.place(tree, spec)


def _post_lengths(counts: Counts, priors: Priors) -> np.ndarray:
    """[tables, D] weighted tokens."""
    lengths = np.zeros((priors.tables, post_count(counts)), np.float32)
    for name, matrix in counts.items():
        lengths[priors.table_of(name)] += priors.pull_of(name) * matrix.sum(1)
    return lengths


def _log_post_totals(lengths: np.ndarray, counts: Counts, priors: Priors) -> dict[str, float]:
    """Per stream, the part of the leave-one-out log-likelihood that no sweep changes."""
    sums = {}
    for name, matrix in counts.items():
        totals = np.repeat(lengths[priors.table_of(name)], np.diff(matrix.indptr))
        others = np.maximum(totals - priors.pull_of(name) * np.minimum(matrix.data, 1), 0)
        sums[name] = float(np.sum(matrix.data * np.log(others + priors.concentration), dtype=float))
    return sums
