"""The NumPyro model and the sampler against sums over every assignment of a tiny corpus."""

from itertools import product

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import special, stats

from jaxemo import jte
from jaxemo.jte import gibbs, model, svi
from jaxemo.jte.assignments import Parameters, Tokens

TOKENS = {
    "text": Tokens(np.array([0, 0, 1]), np.array([0, 1, 2])),
    "vision": Tokens(np.array([0, 1]), np.array([1, 0])),
}
SIZES = {"text": 3, "vision": 2}
# Unequal seeds, so that the posterior is not symmetric in the components.
SEEDS = {"text": np.array([[2, 0.4, 0.3], [0.3, 0.5, 1]]), "vision": np.array([[0.4, 1], [1, 0.6]])}
FULL = {"learn_corpus": True, "learn_mapping": True, "mapping_prior": 0.5, "mapping_diagonal": 1.5}
FLAT = [(s, d, w) for s, tokens in TOKENS.items() for d, w in zip(*tokens, strict=True)]


def random_parameters(priors):
    rng = np.random.default_rng(0)
    return Parameters(
        rng.dirichlet([3, 3]) if priors.learn_corpus else np.full(2, 0.5),
        rng.dirichlet([3, 3], (priors.tables, 2)),
        {name: rng.dirichlet(np.full(size, 3), 2) for name, size in SIZES.items()},
        {name: rng.dirichlet([3, 3], 2) for name in priors.mapping},
    )


def assignments(priors):
    """Every way to give each token a global and a local component."""
    choices = list(product(range(2), repeat=2)) if priors.mapping else [(0, 0), (1, 1)]
    return product(choices, repeat=len(FLAT))


def log_priors(parameters, priors, weights):
    def rows(values, concentration):
        pairs = zip(values, np.broadcast_to(concentration, values.shape), strict=True)
        return sum(stats.dirichlet.logpdf(v, c.astype(float)) + np.log(v).sum() for v, c in pairs)

    total = rows(
        parameters.mixtures.reshape(-1, 2), priors.concentration * parameters.corpus_mixture
    )
    if priors.learn_corpus:
        total += rows(parameters.corpus_mixture[None], priors.corpus)
    for name in SIZES:
        total += weights[name] * rows(parameters.words[name], priors.words[name])
        if priors.mapping:
            total += weights[name] * rows(parameters.mapping[name], priors.mapping[name])
    return total


@pytest.mark.parametrize("options", [{}, FULL | {"coupled": False}])
def test_the_enumerated_likelihood_equals_brute_force(options):
    priors = jte.make_priors(SIZES, 2, 0.7, SEEDS, **options)
    given = random_parameters(priors)
    likelihood = sum(
        np.prod(
            [
                given.mixtures[priors.table_of(s), d, k]
                * (given.mapping[s][k, j] if priors.mapping else 1)
                * given.words[s][j, w]
                for (s, d, w), (k, j) in zip(FLAT, chosen, strict=True)
            ]
        )
        for chosen in assignments(priors)
    )
    expected = np.log(likelihood) + log_priors(given, priors, dict.fromkeys(SIZES, 1))
    found = jax.jit(lambda given: svi.objective(given, priors, TOKENS))(given)
    assert float(found) == pytest.approx(expected, abs=1e-4)


def test_weights_and_mini_batches_scale_the_summed_out_likelihood():
    weights = {"text": 1, "vision": 0.3}
    priors = jte.make_priors(SIZES, 2, 0.7, SEEDS, weights=weights)
    given = random_parameters(priors)
    scales = {"text": 4.0, "vision": 2.0}
    expected = log_priors(given, priors, weights) + sum(
        weights[s] * scales[s] * np.log(given.mixtures[0, d] @ given.words[s][:, w])
        for s, d, w in FLAT
    )
    found = jax.jit(lambda given: svi.objective(given, priors, TOKENS, scales))(given)
    assert float(found) == pytest.approx(expected, abs=1e-4)


def log_polya(counts, prior):
    """Of one sequence with these counts in each row, under a Dirichlet-multinomial."""
    rises = special.gammaln(counts + prior) - special.gammaln(prior)
    norms = special.gammaln((counts + prior).sum(-1)) - special.gammaln(prior.sum(-1))
    return rises.sum(-1) - norms


def exact_posterior(priors):
    """The expected counts per post and of the text's words, and E[π], with π on a grid."""
    first = (np.arange(100) + 0.5) / 100 if priors.learn_corpus else np.array([0.5])
    grid = np.stack([first, 1 - first], axis=1)
    sums = np.zeros(priors.tables * 4 + 6 + 2 + 1)
    for chosen in assignments(priors):
        posts = np.zeros((priors.tables, 2, 2))
        words = {name: np.zeros((2, size)) for name, size in SIZES.items()}
        links = {name: np.zeros((2, 2)) for name in SIZES}
        for (s, d, w), (k, j) in zip(FLAT, chosen, strict=True):
            posts[priors.table_of(s), d, k] += 1
            words[s][j, w] += 1
            links[s][k, j] += 1
        log_mass = log_polya(posts.reshape(-1, 1, 2), priors.concentration * grid).sum(0)
        log_mass += sum(log_polya(words[s], priors.words[s]).sum() for s in SIZES)
        log_mass += sum(log_polya(links[s], prior).sum() for s, prior in priors.mapping.items())
        mass = np.exp(log_mass + np.log(grid) @ (priors.corpus - 1))
        counts = np.concatenate([posts.ravel(), words["text"].ravel()])
        sums += np.concatenate([mass.sum() * counts, mass @ grid, [mass.sum()]])
    return sums[:-1] / sums[-1]


@pytest.mark.parametrize("options", [{}, FULL | {"coupled": False}])
def test_gibbs_matches_the_exact_posterior(options):
    priors = jte.make_priors(SIZES, 2, 0.7, SEEDS, **options)
    if priors.learn_corpus:
        priors = priors._replace(corpus=np.array([3, 1.5], np.float32))

    def step(parameters, key):
        parameters, (counts, _) = gibbs.sweep(key, parameters, priors, TOKENS)
        words = counts.words["text"] - priors.words["text"]
        return parameters, jnp.concatenate([counts.posts.ravel(), words.ravel(), counts[3]])

    keys = jax.random.split(jax.random.key(0), 30_000)
    _, samples = jax.lax.scan(step, random_parameters(priors), keys)
    np.testing.assert_allclose(np.mean(np.asarray(samples), 0), exact_posterior(priors), atol=0.025)


def test_gamma_draws_follow_their_distribution_even_at_small_shapes():
    shapes = np.array([0.01, 0.7, 30, 1e5], np.float32)
    logs = jax.jit(gibbs._log_gamma)(jax.random.key(0), np.tile(shapes, (5000, 1)))
    for shape, column in zip(shapes, np.asarray(logs, float).T, strict=True):
        assert stats.kstest(column, stats.loggamma(float(shape)).cdf).pvalue > 0.001


def test_generated_counts_follow_the_generated_parameters():
    priors = jte.make_priors({"text": 7}, 3, 0.5, 0.5, **FULL)
    drawn = model.generate(jax.random.key(0), priors, 3, {"text": np.array([20_000, 0, 40_000])})
    counts = drawn.counts["text"].toarray()
    assert counts.sum(1).tolist() == [20_000, 0, 40_000]
    shares = counts[::2] / counts[::2].sum(1, keepdims=True)
    np.testing.assert_allclose(shares, drawn.mixtures[::2] @ drawn.words["text"], atol=0.012)


def test_the_joint_model_has_four_streams():
    from numpyro import handlers

    priors = dict.fromkeys(("topics", "emotions"), jte.make_priors(SIZES, 2, 0.7, SEEDS))

    def observed():
        seeded = handlers.seed(model.joint, 0)
        trace = handlers.trace(seeded).get_trace(priors, 2, dict.fromkeys(priors, TOKENS))
        return {name: 0 for name, site in trace.items() if site.get("is_observed")}

    assert set(jax.eval_shape(observed)) == {f"{a}/{s}_word" for a in priors for s in SIZES}
