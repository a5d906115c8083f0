"""`topics evaluate`: the paper's overlap accuracy, and measures that are harder to please."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jax
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from jaxemo.errors import InputError
from jaxemo.io.posts import Posts, PostSource, read_posts
from jaxemo.jte import measures
from jaxemo.jte.problem import generator, normalised
from jaxemo.text.tokens import tokenize
from jaxemo.text.vocabulary import SIDES
from jaxemo.topics import building
from jaxemo.topics.inference import ModelSource, as_model, read_for, streams_of
from jaxemo.topics.model import TEXT, Streams, TopicModel, post_digests
from jaxemo.topics.pictures import FeatureSource
from jaxemo.topics.training import Trainer
from jaxemo.vision.cache import file_digest

FOLDS = 5


def evaluate(
    posts: PostSource,
    model: ModelSource | None = None,
    *,
    label_column: str | None = None,
    text_columns: str | Sequence[str] | None = None,
    features: FeatureSource | None = None,
    skip_unreadable: bool = False,
    seed: int = 0,
    **fitting: Any,
) -> dict[str, Any]:
    """Measures of a model on posts, by name. Without a model, `fit` makes one with `fitting`.

    Per side: `overlap_accuracy`, `npmi` and held-out `perplexity`. With `label_column`, also the
    `probe_accuracy` of the mixtures and the `nmi` of the top component, against that column.
    """
    if model is not None and fitting:
        raise InputError(
            f"the model is already fitted; leave out {next(iter(fitting))} or --model."
        )
    if model is None:
        read = read_posts(posts, text_columns, bare=features is not None)
    else:
        model = as_model(model)
        read = read_for(model, posts, text_columns, features)
    labels = None if label_column is None else _labels(read, label_column)
    if model is None:
        shared: dict[str, Any] = {"features": features, "skip_unreadable": skip_unreadable}
        model = building.fit(read, seed=seed, **shared, **fitting)
    streams = streams_of(model, read, features, skip_unreadable, "joint")
    found = model.part_mixtures(streams)
    mixtures = {side: found[model.part_of(side)] @ model.groups(side).T for side in model.sides}
    results: dict[str, Any] = {"posts": len(read)}
    for side in model.sides:
        if (counts := streams[side][TEXT]).nnz:
            words = model.words(side)
            accuracy = measures.overlap_accuracy(mixtures[side], words, counts)
            results[f"{side[:-1]}_overlap_accuracy"] = accuracy
            results[f"{side[:-1]}_npmi"] = float(measures.npmi(words, counts).mean())
    results |= _perplexities(jax.random.key(seed), model, streams, post_digests(read))
    if labels is not None:
        results |= _agreement(mixtures, labels, duplicate_groups(read), seed)
    return results


def _perplexities(key: jax.Array, model: TopicModel, streams: Streams, digests: np.ndarray) -> dict:
    """Of a fifth of the words, given the rest of each post, by a model that has not seen them."""
    fresh = np.flatnonzero(~np.isin(digests, model.digests))
    if len(fresh):
        streams = {side: {s: m[fresh] for s, m in each.items()} for side, each in streams.items()}
    text, held = measures.hold_out(generator(key), {side: streams[side][TEXT] for side in SIDES})
    kept = {side: streams[side] | {TEXT: text[side]} for side in SIDES}
    if not len(fresh):
        model = replace(
            model, parts=Trainer(key, model.settings, model.vocabulary, model.visual).fit(kept)
        )
    found = model.part_mixtures(kept)
    results: dict[str, Any] = {}
    for side in model.sides:
        if held[side].nnz:
            # A foundation model is told, as JTE is, which side each word is on.
            words = model.part_words(side)
            mixtures = normalised(found[model.part_of(side)] * words.sum(1)[None])
            perplexity = measures.perplexity(mixtures, normalised(words), held[side])
            results[f"{side[:-1]}_perplexity"] = perplexity
    return results | {"perplexity_from": "unseen posts" if len(fresh) else "a refit"}


def _labels(posts: Posts, name: str) -> np.ndarray:
    column = posts.column(name)
    if column.name in posts.text_columns:
        raise InputError(
            f"{posts.label}: the model reads {name!r} as text, so it cannot be the label."
        )
    labels = column.str.casefold()
    sizes = labels[labels != ""].value_counts()
    if np.sum(sizes >= FOLDS) < 2:
        raise InputError(
            f"{posts.label}: the column {name!r} needs two or more labels with {FOLDS} posts each."
        )
    return labels.to_numpy(str)


def _agreement(mixtures: dict, labels: np.ndarray, groups: np.ndarray, seed: int) -> dict[str, Any]:
    from sklearn.metrics import normalized_mutual_info_score

    rows = labels != ""
    labels, groups = labels[rows], groups[rows]
    largest = np.unique(labels, return_counts=True)[1].max()
    results = {"labelled_posts": len(labels), "majority_accuracy": float(largest / len(labels))}
    for side, shares in mixtures.items():
        results[f"{side[:-1]}_probe_accuracy"] = probe_accuracy(shares[rows], labels, groups, seed)
        nmi = normalized_mutual_info_score(labels, shares[rows].argmax(1))
        results[f"{side[:-1]}_nmi"] = float(nmi)
    return results


def probe_accuracy(
    mixtures: np.ndarray, labels: np.ndarray, groups: np.ndarray, seed: int = 0
) -> float:
    """How often a standardised logistic regression is right, in five folds that split no group."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    probe = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    folds = GroupKFold(FOLDS, shuffle=True, random_state=seed)
    try:
        with warnings.catch_warnings(action="ignore"):  # About labels that few posts have.
            predicted = cross_val_predict(probe, mixtures, labels, groups=groups, cv=folds)
    except ValueError:
        raise InputError(
            f"too few labelled posts differ to make {FOLDS} folds; add posts."
        ) from None
    return float(np.mean(predicted == labels))


def duplicate_groups(posts: Posts, *more: Sequence[Any]) -> np.ndarray:
    """A number per post, shared by those with the same words, image file or key in `more`."""
    texts = [" ".join(tokenize(text)).removeprefix("rt ") or None for text in posts.texts]
    images = [path and (file_digest(path) if path.is_file() else path) for path in posts.images]
    links = sparse.eye_array(len(posts), format="csr")
    for keys in (texts, images, *more):
        codes = pd.factorize(np.array(keys, object))[0]
        rows = np.flatnonzero(codes >= 0)
        firsts = rows[np.unique(codes[rows], return_index=True)[1]]
        links += sparse.csr_array((np.ones(len(rows)), (rows, firsts[codes[rows]])), links.shape)
    return connected_components(links, directed=False)[1]
