"""What every engine takes and gives.

Axes: D posts, K components (topics or emotions), V words of a stream.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
import numpy as np
from scipy import sparse

from jaxemo.errors import InputError, unknown

Counts = dict[str, sparse.csr_array]  # Stream name -> [D, V].
WordPrior = float | Mapping[str, Any]


class Priors(NamedTuple):
    """One side of JTE before it sees the posts. A posterior has the same form."""

    words: dict[str, np.ndarray]  # [K, V] Dirichlet parameters of φ, per stream.
    mapping: dict[str, np.ndarray]  # [K, K] those of ψ; empty if ψ is the identity.
    corpus: np.ndarray  # [K] those of π.
    concentration: float  # c in θ ~ Dirichlet(c π).
    weights: dict[str, float]  # What a token of each stream counts in θ.
    learn_corpus: bool  # Otherwise π stays at its prior mean.
    coupled: bool  # Whether a post's streams share one θ.

    @property
    def components(self) -> int:
        return len(self.corpus)

    def table_of(self, stream: str) -> int:
        """Which of a post's mixtures `stream` draws from."""
        return 0 if self.coupled else list(self.words).index(stream)

    def pull_of(self, stream: str) -> float:
        """What a token counts in that mixture. With a mixture to itself, a stream has no rival."""
        return self.weights[stream] if self.coupled else 1.0

    @property
    def tables(self) -> int:
        return 1 if self.coupled else len(self.words)


class Estimate(NamedTuple):
    """What an engine has found."""

    posts: np.ndarray  # [tables, D, K] expected tokens, each counted by its stream's pull.
    words: dict[str, np.ndarray]  # [K, V] prior plus expected tokens.
    mapping: dict[str, np.ndarray]  # [K, K] likewise.
    corpus_mixture: np.ndarray  # [K]


class Fitted(NamedTuple):
    """One fitted side of JTE, whichever engine made it."""

    mixtures: np.ndarray  # [D, K] p(component | post).
    words: dict[str, np.ndarray]  # [K, V] p(word | component), which is ψφ.
    corpus_mixture: np.ndarray  # [K] π.
    converged: bool  # False if the engine ran out of steps.
    steps: int
    posterior: Priors

    @property
    def mapping(self) -> dict[str, np.ndarray]:
        """[K, K] p(local component | global one) per stream, if it was learned."""
        return {name: normalised(links) for name, links in self.posterior.mapping.items()}


def normalised(values: np.ndarray) -> np.ndarray:
    """Positive `values` scaled to sum to 1 along the last axis, as float32."""
    return (values / values.sum(-1, keepdims=True, dtype=np.float64)).astype(np.float32, order="C")


def generator(key: jax.Array, *stream: int) -> np.random.Generator:
    """NumPy's generator for the work that is done outside JAX, seeded by `key`."""
    return np.random.default_rng([*np.asarray(jax.random.key_data(key)).tolist(), *stream])


def as_counts(counts: Mapping[str, Any], priors: Priors | None = None) -> Counts:
    """Checked float32 copies of the streams. With `priors`, its streams, absent ones empty."""
    if not isinstance(counts, Mapping) or not counts:
        raise InputError("counts must map each stream's name to a matrix, as in {'text': matrix}.")
    checked = {name: _matrix(name, matrix) for name, matrix in counts.items()}
    if len(lengths := {matrix.shape[0] for matrix in checked.values()}) > 1:
        raise InputError(f"the streams have {sorted(lengths)} rows; each needs one row per post.")
    if priors is None:
        return checked
    for name, matrix in checked.items():
        if name not in priors.words:
            raise unknown("stream", name, priors.words)
        if matrix.shape[1] != (width := priors.words[name].shape[1]):
            raise InputError(
                f"the stream {name!r} has {matrix.shape[1]} words but the model has {width}; "
                "count new posts with the vocabulary of the fit."
            )
    posts = lengths.pop()
    return {
        name: checked.get(name, sparse.csr_array((posts, words.shape[1]), dtype=np.float32))
        for name, words in priors.words.items()
    }


def post_count(counts: Counts) -> int:
    return next(iter(counts.values())).shape[0]


def take_posts(counts: Counts, rows: slice | np.ndarray) -> Counts:
    return {name: matrix[rows] for name, matrix in counts.items()}


def make_priors(
    sizes: Mapping[str, int],
    components: int = 20,
    doc_prior: float = 0.1,
    word_prior: WordPrior = 0.01,
    *,
    weights: Mapping[str, float] | None = None,
    learn_corpus: bool = False,
    learn_mapping: bool = False,
    coupled: bool = True,
    corpus_prior: float = 1.0,
    mapping_prior: float = 0.02,
    mapping_diagonal: float = 50.0,
) -> Priors:
    """The priors of a side whose streams have `sizes` words.

    Args:
        doc_prior: A post's mean prior count per component.
        word_prior: A number, or per stream a number or a [K, V] array of seeds.
        weights: What a token of each stream counts in a post's mixture; 1 unless named.
        learn_corpus: Learn π under Dirichlet(`corpus_prior`). Otherwise it is flat.
        learn_mapping: Learn each stream's ψ, whose row k has the prior `mapping_prior` plus
            `mapping_diagonal` at k. Otherwise ψ is the identity.
        coupled: Share a post's mixture between its streams. False is the paper's printed form.
    """
    if isinstance(components, bool) or not isinstance(components, int | np.integer):
        raise InputError(f"components must be a whole number, not {components!r}.")
    _positive("components", components)
    per_stream = word_prior if isinstance(word_prior, Mapping) else dict.fromkeys(sizes, word_prior)
    for name in (*per_stream, *(weights or ())):
        if name not in sizes:
            raise unknown("stream", name, sizes)
    words = {}
    for name, size in sizes.items():
        prior = _positive(f"word_prior of {name!r}", per_stream.get(name, 0.01))
        if prior.shape not in ((), (components, size)):
            raise InputError(
                f"word_prior of {name!r} has shape {prior.shape}; it needs {(components, size)}."
            )
        words[name] = np.broadcast_to(prior, (components, size))
    links = _positive("mapping_prior", mapping_prior + mapping_diagonal * np.eye(components))
    return Priors(
        words,
        dict.fromkeys(sizes, links) if learn_mapping else {},
        np.full(components, _positive("corpus_prior", corpus_prior)),
        components * float(_positive("doc_prior", doc_prior)),
        {name: float(_positive("a weight", (weights or {}).get(name, 1))) for name in sizes},
        bool(learn_corpus),
        bool(coupled),
    )


def occupied_tables(posts: np.ndarray, doc_prior: np.ndarray) -> np.ndarray:
    """[K] how often the posts [tables, D, K] consulted π, which is the evidence about it.

    A component's first token in a post always does, and its i-th with probability a / (a + i − 1).
    """
    later = doc_prior * np.log(1 + np.maximum(posts - 1, 0) / (doc_prior + 0.5))
    return (np.clip(posts, 0, 1) + later).reshape(-1, len(doc_prior)).sum(0, dtype=np.float64)


def next_corpus_mixture(posts: np.ndarray, current: np.ndarray, priors: Priors) -> np.ndarray:
    return normalised(priors.corpus + occupied_tables(posts, priors.concentration * current))


def post_mixtures(posts: np.ndarray, corpus_mixture: np.ndarray, priors: Priors) -> np.ndarray:
    """[D, K] from `Estimate.posts`. Uncoupled mixtures are pooled by their streams' weights."""
    weights = np.array([1] if priors.coupled else list(priors.weights.values()), np.float32)
    pooled = np.einsum("t,tdk->dk", weights, np.maximum(posts, 0))
    return normalised(pooled + priors.concentration * corpus_mixture)


def conclude(estimate: Estimate, priors: Priors, converged: bool, steps: int) -> Fitted:
    corpus_mixture, corpus = normalised(estimate.corpus_mixture), priors.corpus
    if priors.learn_corpus:
        evidence = occupied_tables(estimate.posts, priors.concentration * corpus_mixture).sum()
        corpus = corpus_mixture * np.float32(corpus.sum() + evidence)
    # Rounding can leave an empty cell a hair below its prior.
    words = {name: np.maximum(estimate.words[name], prior) for name, prior in priors.words.items()}
    posterior = priors._replace(words=words, mapping=estimate.mapping, corpus=corpus)
    mixtures = post_mixtures(estimate.posts, corpus_mixture, priors)
    return from_posterior(posterior, mixtures, converged, steps)


def from_posterior(posterior: Priors, mixtures: np.ndarray, converged: bool, steps: int) -> Fitted:
    words = {name: normalised(evidence) for name, evidence in posterior.words.items()}
    for name, links in posterior.mapping.items():
        words[name] = normalised(normalised(links) @ words[name])
    return Fitted(mixtures, words, normalised(posterior.corpus), converged, steps, posterior)


def _matrix(name: str, matrix: Any) -> sparse.csr_array:
    if np.ndim(matrix) != 2 or not np.shape(matrix)[1]:
        raise InputError(f"the stream {name!r} has shape {np.shape(matrix)}; it needs [D, V].")
    matrix = matrix if sparse.issparse(matrix) else np.asarray(matrix, np.float32)
    matrix = sparse.csr_array(matrix, dtype=np.float32)
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    if not (np.isfinite(matrix.data).all() and (matrix.data > 0).all()):
        raise InputError(f"the stream {name!r} has negative, NaN or infinite counts.")
    return matrix


def _positive(what: str, value: Any) -> np.ndarray:
    array = np.asarray(value, np.float32)
    if not (np.isfinite(array).all() and (array > 0).all()):
        raise InputError(f"{what} must be positive and finite, not {array.min():g}.")
    return array
