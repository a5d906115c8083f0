"""The engine to experiment with: `model.side` itself, its assignments enumerated, under optax.

The guide is a point in the softmax basis, where Dirichlet(β) acts as β extra counts and an optimum
exists for any β. Sampled Dirichlets give useless gradients at β = 0.01.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import optax
from jax import Array
from numpyro import handlers
from numpyro.infer import TraceEnum_ELBO

from jaxemo.jte import model
from jaxemo.jte.assignments import (
    Parameters,
    Tokens,
    expected_counts,
    list_tokens,
    starting_parameters,
)
from jaxemo.jte.problem import Counts, Estimate, Priors, generator, next_corpus_mixture

UPDATES = 50
BATCH_TOKENS = 2**17
OPTIMISER = optax.adam(optax.exponential_decay(0.3, 200, 0.5), b2=0.99)


def guide(parameters: Parameters, priors: Priors, *_: Any) -> None:
    """All mass on `parameters`, with the Jacobian of the softmax as its density."""

    def point(name: str, value: Array) -> None:
        numpyro.sample(name, dist.Delta(value, -jnp.log(value).sum(), event_dim=value.ndim))

    if priors.learn_corpus:
        point("corpus_mixture", parameters.corpus_mixture)
    point("mixtures", parameters.mixtures)
    for name in priors.words:
        with handlers.scale(scale=priors.pull_of(name)):
            point(f"{name}_words", parameters.words[name])
            if priors.mapping:
                point(f"{name}_mapping", parameters.mapping[name])


def objective(
    parameters: Parameters,
    priors: Priors,
    tokens: Mapping[str, Tokens],
    scales: Mapping[str, float] | None = None,
) -> Array:
    """The evidence lower bound, with every assignment summed out."""
    arguments = priors, parameters.mixtures.shape[1], tokens, scales
    # NumPyro broadcasts across ranks.
    with jax.numpy_rank_promotion("allow"):
        elbo = TraceEnum_ELBO(max_plate_nesting=1)
        no_draws = jax.random.key(0)
        return -elbo.loss(
            no_draws, {}, lambda: model.side(*arguments), lambda: guide(parameters, priors)
        )


class Svi:
    """A step is `UPDATES` updates, each on all tokens or on `BATCH_TOKENS` of each stream."""

    warm_up = 0
    window = 1
    max_steps = 40
    leniency = 5

    def __init__(self, key: Array, counts: Counts, priors: Priors, start: dict) -> None:
        self._key, self._priors = key, priors
        self._logits = jax.tree.map(np.log, starting_parameters(counts, priors, start))
        self._tokens = jax.device_put(list_tokens(generator(key), counts))
        self._total = sum(priors.weights[s] * len(each.posts) for s, each in self._tokens.items())
        self._updates = jax.jit(partial(_updates, priors))

    def start(self) -> tuple:
        return self._logits, jax.jit(OPTIMISER.init)(self._logits)

    def step(self, state: tuple, number: int) -> tuple[tuple, float]:
        state, bounds = self._updates(jax.random.fold_in(self._key, number), state, self._tokens)
        return state, float(np.mean(bounds)) / max(self._total, 1)

    def finish(self, state: tuple) -> Estimate:
        def count(logits: Parameters, tokens: dict[str, Tokens]) -> Estimate:
            return expected_counts(_constrained(logits), self._priors, tokens)

        estimate = jax.device_get(jax.jit(count)(state[0], self._tokens))
        corpus_mixture = estimate.corpus_mixture
        # Point estimates of θ pull π towards flat, so it is taken from the counts instead.
        for _ in range(3 * self._priors.learn_corpus):
            corpus_mixture = next_corpus_mixture(estimate.posts, corpus_mixture, self._priors)
        return estimate._replace(corpus_mixture=corpus_mixture)


def _constrained(logits: Parameters) -> Parameters:
    return jax.tree.map(lambda values: jax.nn.softmax(values) + 1e-15, logits)


def _updates(priors: Priors, key: Array, state: tuple, tokens: dict[str, Tokens]) -> tuple:
    tokens = {name: stream for name, stream in tokens.items() if len(stream.posts)}
    scales = {name: max(1.0, len(each.posts) / BATCH_TOKENS) for name, each in tokens.items()}

    def batch(key: Array, stream: Tokens) -> Tokens:
        if len(stream.posts) <= BATCH_TOKENS:
            return stream
        chosen = jax.random.randint(key, (BATCH_TOKENS,), 0, len(stream.posts))
        return Tokens(stream.posts[chosen], stream.words[chosen])

    def update(state: tuple, key: Array) -> tuple[tuple, Array]:
        logits, moments = state
        batches = {name: batch(key, stream) for name, stream in tokens.items()}
        loss, gradients = jax.value_and_grad(
            lambda logits: -objective(_constrained(logits), priors, batches, scales)
        )(logits)
        changes, moments = OPTIMISER.update(gradients, moments)
        return (optax.apply_updates(logits, changes), moments), -loss

    return jax.lax.scan(update, state, jax.random.split(key, UPDATES))
