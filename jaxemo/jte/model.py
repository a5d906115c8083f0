"""JTE as a NumPyro model: the definition that the engines are tested against.

    π     ~ Dirichlet(α)        the corpus's mixture
    θ_d   ~ Dirichlet(c π)      a post's mixture
    ψ_sk  ~ Dirichlet(ζ_k)      global component k over the local ones of stream s
    φ_sj  ~ Dirichlet(β_sj)     local component j over the words of stream s
    a token of post d in stream s:  k ~ θ_d,  j ~ ψ_sk,  word ~ φ_sj

Topics and emotions are independent, so `joint` is `side` twice.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import Array
from numpyro import handlers
from scipy import sparse

from jaxemo.jte.assignments import Tokens
from jaxemo.jte.problem import Counts, Priors, normalised


class RowOf(dist.Distribution):
    """`Categorical(table[rows])`, without ever making that array of a row per token."""

    has_enumerate_support = True
    has_rsample = False  # Otherwise NumPyro would miss that a word depends on its assignment.
    pytree_data_fields = ("table", "rows")

    def __init__(self, table: Array, rows: Array) -> None:
        self.table, self.rows = jnp.asarray(table), rows
        super().__init__(jnp.shape(rows), validate_args=False)

    @property
    def support(self) -> Any:
        return dist.constraints.integer_interval(0, self.table.shape[1] - 1)

    def log_prob(self, value: Any, intermediates: Any = None) -> Array:
        return jnp.log(self.table)[tuple(jnp.broadcast_arrays(self.rows, value))]

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> Array:
        cumulative, last = jnp.cumsum(self.table, axis=1), self.table.shape[1] - 1
        rows = jnp.broadcast_to(self.rows, sample_shape + self.batch_shape)
        target = jax.random.uniform(key, rows.shape) * cumulative[rows, last]

        def bisect(bit: Array, found: Array) -> Array:
            further = jnp.minimum(found + (1 << last.bit_length() >> bit + 1), last)
            return jnp.where(cumulative[rows, further - 1] <= target, further, found)

        return jax.lax.fori_loop(0, last.bit_length(), bisect, jnp.zeros(rows.shape, int))

    def enumerate_support(self, expand: bool = True) -> Array:
        values = jnp.arange(self.table.shape[1]).reshape(-1, *[1] * len(self.batch_shape))
        return jnp.broadcast_to(values, (len(values), *self.batch_shape)) if expand else values


def side(
    priors: Priors,
    posts: int,
    tokens: Mapping[str, Tokens],
    scales: Mapping[str, float] | None = None,
) -> None:
    """Topics or emotions, with the assignments marked for enumeration.

    Args:
        tokens: Per stream, each token's post and, unless it is to be drawn, its word.
        scales: Per stream, how many tokens each of `tokens` stands for, if they are a mini-batch.
            Slice batches yourself, as `jte.svi` does: with `plate(subsample_size=...)`,
            `TraceEnum_ELBO` silently gives the model and the guide different subsamples.
    """
    corpus: Any = normalised(priors.corpus)
    if priors.learn_corpus:
        corpus = numpyro.sample("corpus_mixture", dist.Dirichlet(priors.corpus))
    per_post = dist.Dirichlet(priors.concentration * corpus).expand((priors.tables, posts))
    mixtures: Any = numpyro.sample("mixtures", per_post.to_event(2))
    for name, stream in tokens.items():
        # A weight tempers all that belongs to the stream, so it counts in θ and cancels in φ.
        with handlers.scale(scale=priors.pull_of(name)):
            words: Any = numpyro.sample(f"{name}_words", _rows(priors.words[name]))
            if priors.mapping:
                mapping: Any = numpyro.sample(f"{name}_mapping", _rows(priors.mapping[name]))
            with (
                handlers.scale(scale=(scales or {}).get(name, 1.0)),
                numpyro.plate(f"{name}_tokens", len(stream.posts), dim=-1),
            ):
                choice = RowOf(mixtures[priors.table_of(name)], stream.posts)
                component = _assignment(f"{name}_global", choice)
                if priors.mapping:
                    component = _assignment(f"{name}_local", RowOf(mapping, component))
                numpyro.sample(f"{name}_word", RowOf(words, component), obs=stream.words)


def joint(
    priors: Mapping[str, Priors], posts: int, tokens: Mapping[str, Mapping[str, Tokens]]
) -> None:
    """The whole model. `priors` and `tokens` have an entry per side: "topics" and "emotions"."""
    for name in priors:
        with handlers.scope(prefix=name):
            side(priors[name], posts, tokens[name])


def _assignment(name: str, choice: RowOf) -> Any:
    return numpyro.sample(name, choice, infer={"enumerate": "parallel"})


def _rows(concentration: Any) -> dist.Distribution:
    return dist.Dirichlet(jnp.asarray(concentration)).to_event(1)


class Generated(NamedTuple):
    """A corpus drawn from one side of the model, and the truth behind it."""

    counts: Counts
    mixtures: np.ndarray  # [D, K]; [streams, D, K] in the uncoupled form.
    words: dict[str, np.ndarray]  # [K, V] ψφ.
    corpus_mixture: np.ndarray  # [K]


def generate(key: Array, priors: Priors, posts: int, lengths: Mapping[str, Any]) -> Generated:
    """Draw `posts` posts with `lengths` tokens per stream: a number, or one per post."""
    owners = {name: np.repeat(np.arange(posts, dtype=np.int32), n) for name, n in lengths.items()}

    def draw(key: Array, tokens: dict[str, Tokens]) -> dict[str, Array]:
        trace = handlers.trace(handlers.seed(side, key)).get_trace(priors, posts, tokens)
        return {name: site["value"] for name, site in trace.items() if site["type"] == "sample"}

    drawn = jax.device_get(jax.jit(draw)(key, {s: Tokens(d, None) for s, d in owners.items()}))
    counts, words = {}, {}
    for name, rows in owners.items():
        words[name] = drawn[f"{name}_words"]
        if priors.mapping:
            words[name] = drawn[f"{name}_mapping"] @ words[name]
        entries = np.ones(len(rows), np.float32), (rows, drawn[f"{name}_word"])
        counts[name] = sparse.csr_array(entries, shape=(posts, words[name].shape[1]))
    mixtures = drawn["mixtures"][0] if priors.coupled else drawn["mixtures"]
    corpus_mixture = drawn.get("corpus_mixture", normalised(priors.corpus))
    return Generated(counts, mixtures, words, corpus_mixture)
