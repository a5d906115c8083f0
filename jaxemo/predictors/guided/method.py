"""The steps of `guided`, joined under the methods' contract."""

from collections.abc import Iterator
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxemo import devices
from jaxemo.numerics import EXACT
from jaxemo.predictors import mixing, projection, softmax_regression, validation
from jaxemo.predictors.contract import Estimate, Fitted, Training
from jaxemo.predictors.guided import embedding, examples, head, prior, relevance, tuning
from jaxemo.predictors.settings import setting

RELEVANCE_ROWS = 768
HEAD_ROWS = 65_536
BLOCK_ROWS = 8192
# The mix of few images cannot follow the head, so it carries half its full share at this many.
HALF_CARRIED_IMAGES = 30
# The least probability, as a share of an even one.
FLOOR = 1e-3


@dataclass(frozen=True)
class Settings:
    variance: float | None = setting(None, above=True)  # Of the head's prior.
    zero_shot: bool = True  # Whether zero-shot scores may serve as a prior.
    guidance: float = setting(3.0)  # The guide's scale beside a view of unit length.
    carried: float | None = setting(None, 0, 0.99)  # The examples' share of a prediction.
    landmarks: int = setting(1536, 1, 8192)


def fit(key: Array, training: Training, settings: Settings) -> Fitted:
    labels, mean = training.labels, training.labels.mean(axis=0)
    order = validation.shuffled(key, len(labels))
    chosen_rows = order[: settings.landmarks]
    embeddings = embedding.fit(training)
    rows = jax.device_get(embedding.apply(embeddings, [v[chosen_rows] for v in training.views]))
    amplitudes = np.asarray(
        relevance.fit(
            [view[:RELEVANCE_ROWS] for view in rows], labels[chosen_rows[:RELEVANCE_ROWS]]
        )
    )

    words = prior.directions(training) if settings.zero_shot else None
    scores = prior.scores(words, training.views, labels.shape[1])
    weights = validation.row_weights(training.votes)
    among = head.kernels(amplitudes, rows, rows)
    landmarks = tuning.Landmarks(among, *(part[chosen_rows] for part in (labels, weights, scores)))
    starts = prior.STARTS if words else prior.STARTS[:1]
    choice = tuning.choose(
        key, landmarks, validation.grid(settings.variance, tuning.VARIANCES), starts
    )

    learned = head.geometry(among, landmarks.labels, landmarks.weights)
    model = {
        "embeddings": embeddings,
        "amplitudes": amplitudes,
        "landmarks": rows,
        "first_duals": learned.first_duals,
        "points": learned.points,
        "strength": choice.start[0],
        "level": jax.jit(prior.level)(choice.start, scores, labels, weights > 0),
    }
    used = order[:HEAD_ROWS]
    offsets = choice.start[0] * scores[used] + np.asarray(model["level"])
    features, basis = _orthogonal_features(model, learned, training, used)
    coefficients = softmax_regression.fit(
        softmax_regression.Examples(
            *jax.device_put([features, labels[used], weights[used], offsets])
        ),
        choice.variance * np.asarray(learned.direction_variances)[None],
        learned.directions,
    )
    # Until the votes show a gain over zero-shot, only a part of what they teach is applied.
    trust = tuning.trust(landmarks, choice.held_out) if words else 1.0
    model["duals"] = trust * basis @ np.asarray(coefficients)
    model["level"] = trust * np.asarray(model["level"])
    model["strength"] = np.float32(trust * choice.start[0] + 1 - trust)

    planned = examples.plan(amplitudes.sum(axis=1), mean, settings.guidance)
    blocks = [
        examples.guided_views(planned, embeddings, embedding.apply(embeddings, views), labels[at])
        for at, views in _blocks(training, np.arange(len(labels)))
    ]
    views = [np.concatenate(view) for view in zip(*blocks, strict=True)]
    del blocks
    carried = max(trust, 0.1) * 0.9 * len(labels) / (len(labels) + HALF_CARRIED_IMAGES)
    return ({"zero_shot": words} if words else {}) | {
        "head": model,
        "plan": planned,
        "dictionary": mixing.prepare(views, labels),
        "disagreement_scale": _disagreement_scale(training, chosen_rows, choice.held_out),
        "chosen": {
            "variance": choice.variance,
            "zero_shot_strength": model["strength"],
            "carried": carried if settings.carried is None else settings.carried,
        },
    }


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    model, planned = fitted["head"], fitted["plan"]
    scores = prior.scores(fitted.get("zero_shot"), views, len(model["level"]))
    guide, rows = devices.map_rows(_run_head, model, (views, scores))
    queries = examples.guided_views(planned, model["embeddings"], rows, guide)
    solution = examples.solve(planned, fitted["dictionary"], queries)
    estimate = mixing.blend(solution, np.float32(fitted["chosen"]["carried"]), guide)
    spread = 1 - np.sum(estimate.distribution**2, axis=1)
    return estimate._replace(
        weights=np.tile(model["amplitudes"].sum(axis=1), (len(guide), 1)),
        disagreement=np.clip(fitted["disagreement_scale"] * spread, 0, 1),
    )


@jax.jit
def _run_head(model: Fitted, batch: tuple[list[Array], Array]) -> tuple[Array, list[Array]]:
    views, scores = batch
    similarities, rows = _similarities(model, views)
    logits = jnp.matmul(similarities, model["duals"], precision=EXACT)
    guide = jax.nn.softmax(logits + model["strength"] * scores + model["level"][None])
    return (1 - FLOOR) * guide + FLOOR / guide.shape[1], rows


@jax.jit
def _similarities(model: Fitted, views: list[Array]) -> tuple[Array, list[Array]]:
    rows = embedding.apply(model["embeddings"], views)
    between = head.kernels(model["amplitudes"], rows, model["landmarks"])
    return head.similarities(model["first_duals"], model["points"], between), rows


def _orthogonal_features(
    model: Fitted, learned: head.Geometry, training: Training, positions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The head's features [N, B] of these images, and the basis [B, B] that gives them."""
    basis = np.asarray(learned.basis)
    features = np.concatenate(
        [
            np.asarray(_similarities(model, views)[0]) @ basis
            for _, views in _blocks(training, positions)
        ]
    )
    if len(features) == len(basis):
        return features, basis
    # Orthogonal over the landmarks is only roughly so over all images.
    turn = projection.leading_axes(features, len(basis))
    return features @ turn, basis @ turn


def _blocks(training: Training, positions: np.ndarray) -> Iterator[tuple[np.ndarray, list]]:
    for start in range(0, len(positions), BLOCK_ROWS):
        block = positions[start : start + BLOCK_ROWS]
        yield block, [view[block] for view in training.views]


def _disagreement_scale(training: Training, rows: np.ndarray, held_out: np.ndarray) -> float:
    """Observed over predicted disagreement. A prediction is flatter than the votes it predicts."""
    observed, votes = 1 - np.sum(training.labels[rows] ** 2, axis=1), training.votes[rows]
    if np.any(votes > 1.5):
        # Among n votes, the same voter is drawn twice one time in n.
        several = votes > 1.5
        observed, held_out = (observed * votes)[several] / (votes[several] - 1), held_out[several]
    elif not observed.any():
        return 1.0  # With one vote each, the votes show no disagreement either way.
    return float(observed.mean() / max(1 - np.sum(held_out**2, axis=1).mean(), 1e-6))
