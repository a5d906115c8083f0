"""Fitting one side of JTE, adding posts to it, and applying it to new posts."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import numpy as np

from jaxemo.console import progress
from jaxemo.errors import InputError, unknown
from jaxemo.jte import driver, variational
from jaxemo.jte.problem import (
    Counts,
    Fitted,
    Priors,
    WordPrior,
    as_counts,
    conclude,
    from_posterior,
    generator,
    make_priors,
    post_count,
    post_mixtures,
    take_posts,
)
from jaxemo.jte.start import starting_counts

ENGINES = ("variational", "gibbs", "svi")
BATCH_CELLS = 2**27  # Half a gigabyte of shares.
INFER_CELLS = 2**22
Folder = str | os.PathLike[str] | None


def fit(
    key: jax.Array,
    counts: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    components: int = 20,
    doc_prior: float = 0.1,
    word_prior: WordPrior = 0.01,
    *,
    engine: str = "variational",
    tolerance: float | None = None,
    max_steps: int | None = None,
    checkpoint: Folder = None,
    start: Mapping[str, np.ndarray] | None = None,
    **model: Any,
) -> Fitted:
    """Fit one side of JTE. Without keywords it is multi-modal LDA.

    Args:
        counts: Stream name -> [D, V] counts, sparse or dense. Or a sequence of such batches, which
            are taken one at a time (see `BatchFolder`); each should be a fair sample of the whole.
            A corpus too large to fit at once is cut into batches unasked.
        engine: "variational", "gibbs" or "svi".
        tolerance: Stop once a step changes the log-likelihood per token by less. By default it
            follows the size of the corpus.
        checkpoint: A folder in which a long run saves its state. The same call resumes from it.
        start: Per stream, [K, V] pseudo-counts to start from, in place of clusters of posts.
        **model: The keywords of `make_priors`: `weights`, `learn_corpus`, `learn_mapping`,
            `coupled` and their priors.

    >>> counts = {"text": np.array([[9, 8, 0, 0], [7, 9, 0, 0], [0, 0, 8, 9], [0, 0, 9, 7]])}
    >>> fitted = fit(jax.random.key(0), counts, components=2)
    >>> first, second, third, _ = fitted.mixtures.argmax(1)
    >>> bool(first == second != third)
    True
    """
    first = counts[0] if isinstance(counts, Sequence) and len(counts) else counts
    sizes = {name: matrix.shape[1] for name, matrix in as_counts(first).items()}  # type: ignore[arg-type]
    priors = make_priors(sizes, components, doc_prior, word_prior, **model)
    return fit_priors(key, counts, priors, engine, tolerance, max_steps, checkpoint, start)


def update(key: jax.Array, fitted: Fitted, counts: Any, **options: Any) -> Fitted:
    """`fitted` after it has also seen the posts in `counts`, whose mixtures the result holds.

    The posterior so far is the new posts' prior, so the earlier posts are not needed. `options`
    are `engine`, `tolerance`, `max_steps` and `checkpoint`, as in `fit`.
    """
    return fit_priors(key, counts, fitted.posterior, **options)


def infer(fitted: Fitted, counts: Mapping[str, Any]) -> np.ndarray:
    """The mixtures [D, K] of new posts, each from its own tokens alone.

    Streams may be absent. A post without tokens gets the corpus's mixture.
    """
    priors = fitted.posterior
    checked = as_counts(counts, priors)
    cells = priors.components * np.stack([m.indptr for m in checked.values()]).sum(0, np.int64)
    eager = cells[-1] <= variational.EAGER_CELLS
    firsts = np.unique(cells[:-1] // INFER_CELLS, return_index=True)[1]
    mixtures = np.empty((post_count(checked), priors.components), np.float32)
    for rows in progress(list(map(slice, firsts, [*firsts[1:], None])), description="Inferring"):
        posts = variational.fold_in(fitted, take_posts(checked, rows), eager)
        mixtures[rows] = post_mixtures(posts, fitted.corpus_mixture, priors)
    return mixtures


def fit_priors(
    key: jax.Array,
    counts: Any,
    priors: Priors,
    engine: str = "variational",
    tolerance: float | None = None,
    max_steps: int | None = None,
    checkpoint: Folder = None,
    start: Mapping[str, np.ndarray] | None = None,
) -> Fitted:
    """`fit`, from priors that are already made."""
    engine_type = _engine_type(engine)
    if max_steps is not None and max_steps < 1:
        raise InputError(f"max_steps must be at least 1, not {max_steps}.")
    max_steps = max_steps or engine_type.max_steps
    rng = generator(key)
    batches, order = _batches(rng, counts, priors)
    identity = jax.random.key_data(key), priors, engine, tolerance, max_steps, start

    def fit_batch(number: int, priors: Priors) -> Fitted:
        batch = as_counts(batches[number], priors)
        if not (tokens := sum(float(matrix.sum()) for matrix in batch.values())):
            raise InputError("the posts hold no tokens, so there is nothing to fit.")
        first = start if start and not number else None
        first = first or starting_counts(generator(key, number), batch, priors)
        running = engine_type(key, batch, priors, {name: first[name] for name in batch})
        saved = driver.Checkpoint(checkpoint, identity, number, priors, batch)
        limit = driver.default_tolerance(running, tokens) if tolerance is None else tolerance
        estimate, converged, steps = driver.run(running, limit, max_steps, saved)
        return conclude(estimate, priors, converged, steps)

    if len(batches) == 1:
        return fit_batch(0, priors)

    parts: list[Fitted] = []
    for number in progress(range(len(batches)), description="Fitting batches", unit="batch"):
        done = driver.Checkpoint(
            checkpoint, identity, number, priors, dict(batches[number]), "done"
        )
        if saved := done.load():
            part = _restored(saved, priors)
        else:
            part = fit_batch(number, priors)
            done.save(_learned(part))
        priors = part.posterior
        parts.append(part._replace(words={}, posterior=None))  # type: ignore[arg-type]
    mixtures = np.concatenate([part.mixtures for part in parts])
    converged, steps = all(part.converged for part in parts), sum(part.steps for part in parts)
    return from_posterior(priors, mixtures[order], converged, steps)


def _engine_type(name: str) -> Any:
    if name not in ENGINES:
        raise unknown("engine", name, ENGINES)
    if name == "gibbs":
        from jaxemo.jte.gibbs import Gibbs

        return Gibbs
    if name == "svi":
        from jaxemo.jte.svi import Svi  # NumPyro takes a second to import.

        return Svi
    return variational.Variational


def _batches(rng: np.random.Generator, counts: Any, priors: Priors) -> tuple[Sequence, Any]:
    """The batches, and the index that puts their posts back in the order given."""
    if isinstance(counts, Sequence):
        return counts, slice(None)
    counts = as_counts(counts, priors)
    number = min(-(-variational.cells(counts, priors) // BATCH_CELLS), post_count(counts))
    if number <= 1:
        return [counts], slice(None)
    # Files are often sorted by time or place, and the first batch lays down the components.
    shuffled = rng.permutation(post_count(counts))
    return _Samples(counts, np.array_split(shuffled, number)), np.argsort(shuffled)


class _Samples(Sequence):
    def __init__(self, counts: Counts, rows: list[np.ndarray]) -> None:
        self._counts, self._rows = counts, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, number: Any) -> Any:
        return take_posts(self._counts, self._rows[number])


def _learned(fitted: Fitted) -> list[Any]:
    posterior = fitted.posterior
    tables = [*posterior.words.values(), *posterior.mapping.values()]
    return [fitted.mixtures, fitted.converged, fitted.steps, posterior.corpus, *tables]


def _restored(leaves: list[np.ndarray], priors: Priors) -> Fitted:
    mixtures, converged, steps, corpus, *tables = leaves
    words = dict(zip(priors.words, tables, strict=False))
    mapping = dict(zip(priors.mapping, tables[len(words) :], strict=True))
    posterior = priors._replace(words=words, mapping=mapping, corpus=corpus)
    return from_posterior(posterior, mixtures, bool(converged), int(steps))
