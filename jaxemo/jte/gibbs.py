"""The paper's engine: Gibbs sampling.

A collapsed sampler must visit the tokens one by one. This one draws all assignments given θ, ψ and
φ, and then those given the counts, which has the same posterior and runs in parallel.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.special import gammaln

from jaxemo.jte.assignments import (
    Parameters,
    Tokens,
    global_odds,
    list_tokens,
    starting_parameters,
)
from jaxemo.jte.problem import Counts, Estimate, Priors, generator

SWEEPS = 50


def sweep(
    key: Array, parameters: Parameters, priors: Priors, tokens: dict[str, Tokens]
) -> tuple[Parameters, tuple[Estimate, Array]]:
    """The next sample, the counts that it was drawn from, and the log-likelihood of the last."""
    corpus_key, dirichlet_key, *stream_keys = jax.random.split(key, 2 + len(tokens))
    posts, words, mapping = jnp.zeros_like(parameters.mixtures), {}, {}
    score = jnp.zeros(())
    for (name, stream), stream_key in zip(tokens.items(), stream_keys, strict=True):
        global_key, local_key = jax.random.split(stream_key)
        odds = global_odds(parameters, priors.table_of(name), name, stream)
        score += priors.weights[name] * jnp.log(odds.sum(1) + 1e-30).sum()
        local = component = _choose(global_key, odds)
        if priors.mapping:
            odds = parameters.mapping[name][component] * parameters.words[name].T[stream.words]
            local = _choose(local_key, odds)
            mapping[name] = _counted(priors.mapping[name], component, local)
        posts = posts.at[priors.table_of(name), stream.posts, component].add(priors.pull_of(name))
        words[name] = _counted(priors.words[name], local, stream.words)
    corpus_mixture = parameters.corpus_mixture
    if priors.learn_corpus:
        corpus_mixture = _move_corpus_mixture(corpus_key, corpus_mixture, posts, priors)
    evidence = posts + priors.concentration * corpus_mixture[None, None], words, mapping
    sample = Parameters(corpus_mixture, *_dirichlets(dirichlet_key, evidence))
    return sample, (Estimate(posts, words, mapping, corpus_mixture), score)  # type: ignore[arg-type]


def _choose(key: Array, odds: Array) -> Array:
    """A column per row of `odds`, from one uniform number each."""
    running = jnp.cumsum(odds, axis=1)
    target = jax.random.uniform(key, (len(odds), 1)) * running[:, -1:]
    return jnp.sum(running[:, :-1] <= target, axis=1)


def _counted(prior: np.ndarray, rows: Array, columns: Array) -> Array:
    return prior + jnp.zeros(prior.shape, int).at[rows, columns].add(1)


def _dirichlets(key: Array, evidence: tuple) -> tuple:
    """A draw for every row of every array, in log space, where Gamma(0.01) does not underflow."""
    leaves, structure = jax.tree.flatten(evidence)
    logs = _log_gamma(key, jnp.concatenate([leaf.ravel() for leaf in leaves]))
    parts = jnp.split(logs, np.cumsum([leaf.size for leaf in leaves])[:-1].tolist())
    pairs = zip(parts, leaves, strict=True)
    draws = [jax.nn.softmax(part.reshape(leaf.shape)) for part, leaf in pairs]
    return jax.tree.unflatten(structure, draws)


def _log_gamma(key: Array, shape: Array) -> Array:
    """Logarithms of Gamma draws, by Marsaglia and Tsang's method on the whole array at once.

    `jax.random.loggamma` runs a loop per element, which is several times slower on a CPU.
    """
    key, boost_key = jax.random.split(key)
    offset = shape + 2 / 3  # A Gamma(a + 1) draw times U^(1/a) is a Gamma(a) draw.

    def propose(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        key, logs = carry
        key, normal_key, uniform_key = jax.random.split(key, 3)
        normal = jax.random.normal(normal_key, shape.shape)
        step = normal / jnp.sqrt(9 * offset)
        log_cube = 3 * jnp.log1p(step)  # NaN, and so refused, if the cube is negative.
        bound = normal**2 / 2 + offset * (log_cube - step * (3 + step * (3 + step)))
        accepted = jnp.isnan(logs) & (-jax.random.exponential(uniform_key, shape.shape) < bound)
        return key, jnp.where(accepted, log_cube, logs)

    def unfinished(carry: tuple[Array, Array]) -> Array:
        return jnp.any(jnp.isnan(carry[1]) & jnp.isfinite(shape))

    _, logs = jax.lax.while_loop(unfinished, propose, (key, jnp.full(shape.shape, jnp.nan)))
    return jnp.log(offset) + logs - jax.random.exponential(boost_key, shape.shape) / shape


def _move_corpus_mixture(key: Array, current: Array, posts: Array, priors: Priors) -> Array:
    """A Metropolis step with θ integrated out: random pairs of components trade mass.

    The posterior of π factorises over the pairs, so each is accepted or refused by itself.
    """
    pair_key, step_key, accept_key = jax.random.split(key, 3)
    rows = posts.reshape(-1, len(current))
    pairs = jax.random.permutation(pair_key, len(current))[: len(current) // 2 * 2].reshape(2, -1)
    users = jnp.sum(rows > 0, axis=0)[pairs].min(0)
    step = 2 * jax.random.normal(step_key, users.shape) / jnp.sqrt(1 + users)
    log_ratio = jnp.log(current[pairs[0]] / current[pairs[1]]) + step
    split = jax.nn.sigmoid(jnp.stack([log_ratio, -log_ratio]))
    proposed = current.at[pairs].set(current[pairs].sum(0, keepdims=True) * split)

    def log_evidence(mixture: Array) -> Array:
        prior = priors.concentration * mixture[None]
        return jnp.where(rows > 0, gammaln(rows + prior) - gammaln(prior), 0)

    gains = jnp.sum(log_evidence(proposed) - log_evidence(current), axis=0)
    gains += priors.corpus * jnp.log(proposed / current)
    accepted = -jax.random.exponential(accept_key, users.shape) < gains[pairs].sum(0)
    return current.at[pairs].set(jnp.where(accepted[None], proposed[pairs], current[pairs]))


class Gibbs:
    """A step is `SWEEPS` sweeps. The estimate is the mean of the last step's counts."""

    warm_up = 0
    window = 1
    max_steps = 40
    leniency = 10

    def __init__(self, key: Array, counts: Counts, priors: Priors, start: dict) -> None:
        self._key, self._start = key, starting_parameters(counts, priors, start)
        self._tokens = jax.device_put(list_tokens(generator(key), counts))
        self._total = sum(priors.weights[s] * len(each.posts) for s, each in self._tokens.items())
        self._sweeps = jax.jit(partial(_sweeps, priors))

    def start(self) -> tuple[Parameters, Estimate]:
        corpus_mixture, mixtures, words, mapping = self._start
        return self._start, Estimate(mixtures, words, mapping, corpus_mixture)

    def step(self, state: tuple[Parameters, Estimate], number: int) -> tuple[tuple, float]:
        key = jax.random.fold_in(self._key, number)
        parameters, (estimate, score) = self._sweeps(key, state, self._tokens)
        return (parameters, estimate), float(score) / max(self._total, 1)

    def finish(self, state: tuple[Parameters, Estimate]) -> Estimate:
        return jax.device_get(state[1])


def _sweeps(priors: Priors, key: Array, state: tuple, tokens: dict[str, Tokens]) -> tuple:
    def accumulate(carry: tuple, key: Array) -> tuple[tuple, None]:
        parameters, found = sweep(key, carry[0], priors, tokens)
        return (parameters, jax.tree.map(lambda a, b: a + b / SWEEPS, carry[1], found)), None

    zeros = jax.tree.map(jnp.zeros_like, (state[1], jnp.zeros(())))
    return jax.lax.scan(accumulate, (state[0], zeros), jax.random.split(key, SWEEPS))[0]
