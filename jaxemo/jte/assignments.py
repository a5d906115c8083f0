"""Single tokens and explicit parameters, as the Gibbs and SVI engines work with them."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo.jte.problem import Counts, Estimate, Priors, normalised, post_count
from jaxemo.numerics import EXACT, shares


class Tokens(NamedTuple):
    posts: Any  # [N]
    words: Any  # [N]


class Parameters(NamedTuple):
    corpus_mixture: Any  # [K] π
    mixtures: Any  # [tables, D, K] θ
    words: dict[str, Any]  # [K, V] φ
    mapping: dict[str, Any]  # [K, K] ψ, or empty.


def list_tokens(rng: np.random.Generator, counts: Counts) -> dict[str, Tokens]:
    """Each stream's tokens. A fractional count is rounded up or down at random, without bias."""
    tokens = {}
    for name, matrix in counts.items():
        pairs = matrix.tocoo()
        whole = np.floor(pairs.data + rng.random(pairs.nnz)).astype(int)
        tokens[name] = Tokens(*(np.repeat(at, whole).astype(np.int32) for at in pairs.coords))
    return tokens


def starting_parameters(counts: Counts, priors: Priors, start: dict) -> Parameters:
    corpus_mixture = normalised(priors.corpus)
    return Parameters(
        corpus_mixture,
        np.tile(corpus_mixture, (priors.tables, post_count(counts), 1)),
        {name: normalised(prior + start[name]) for name, prior in priors.words.items()},
        {name: normalised(prior) for name, prior in priors.mapping.items()},
    )


def global_odds(parameters: Parameters, table: int, name: str, tokens: Tokens) -> Array:
    """[N, K] p(global component, word) of each token in the stream `name`."""
    words = parameters.words[name]
    if parameters.mapping:
        words = jnp.matmul(parameters.mapping[name], words, precision=EXACT)
    return parameters.mixtures[table][tokens.posts] * words.T[tokens.words]


def expected_counts(parameters: Parameters, priors: Priors, tokens: dict[str, Tokens]) -> Estimate:
    """The counts that `parameters` imply: each is a parameter times the likelihood's slope."""

    def log_likelihood(parameters: Parameters, name: str) -> Array:
        odds = global_odds(parameters, priors.table_of(name), name, tokens[name])
        return jnp.log(odds.sum(1)).sum()

    posts, words, mapping = 0, {}, {}
    for name, prior in priors.words.items():
        slopes = jax.grad(log_likelihood)(parameters, name)
        posts += priors.pull_of(name) * parameters.mixtures * slopes.mixtures
        words[name] = prior + parameters.words[name] * slopes.words[name]
        if priors.mapping:
            mapping[name] = priors.mapping[name] + parameters.mapping[name] * slopes.mapping[name]
    return Estimate(posts, words, mapping, shares(parameters.corpus_mixture))  # type: ignore[arg-type]
