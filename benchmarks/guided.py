"""`guided` where labels are few, shuffled or from other fields, and its uncertainty.

JAXEMO_DATA=... python -m benchmarks.guided
"""

import dataclasses
import os

import numpy as np
from scipy import stats

from benchmarks import feature_sets
from benchmarks.harness import data_folder, record
from jaxemo import datasets, metrics, predictors
from jaxemo.experiments.splits import random_splits
from jaxemo.runtime import enable_compile_cache

IMAGE_SETS = {"abstract": "ABSTRACT_groundTruth.csv", "flickr_ldl": "ground_truth.txt"}
RUNS = 10


def shares(features):
    return features.labels / features.labels.sum(axis=1, keepdims=True)


def kl(features, predicted):
    truth = shares(features)
    return float(np.mean(metrics.kl(truth, np.broadcast_to(predicted, truth.shape))))


def averaged(rows):
    return {key: np.mean([row[key] for row in rows]) for key in rows[0]}


def parts(features, fraction, runs):
    return [
        (features.rows(s.train), features.rows(s.test))
        for s in random_splits(features, fraction, runs, 0)
    ]


def few_labels(features):
    """The zero-shot constants were fitted on the even rows, so the odd ones are the test."""
    even, test = (features.rows(np.argsort(features.files)[start::2]) for start in (0, 1))
    figures = {"zero_shot": kl(test, predictors.zero_shot_model(test.emotions).distribution(test))}
    for count in (20, 50):
        draws = [
            np.random.default_rng(run).permutation(len(even.files))[:count] for run in range(RUNS)
        ]
        models = [predictors.fit("guided", even.rows(draw)) for draw in draws]
        figures[f"guided_{count}"] = np.mean(
            [kl(test, model.distribution(test)) for model in models]
        )
    return figures


def shuffled(train, test):
    labels = np.random.default_rng(0).permutation(train.labels)
    predicted = predictors.fit("guided", dataclasses.replace(train, labels=labels)).distribution(
        test
    )
    return {"guided": kl(test, predicted), "mean": kl(test, shares(train).mean(axis=0))}


def uncertainty(train, test, strangers):
    model = predictors.fit("guided", train)
    prediction, votes = model.predict(test), test.labels.sum(axis=1)
    observed = (1 - np.sum(shares(test) ** 2, axis=1)) * votes / np.maximum(votes - 1, 1)
    return {
        "disagreement_predicted": prediction.disagreement.mean(),
        "disagreement_observed": observed.mean(),
        "disagreement_spearman": stats.spearmanr(prediction.disagreement, observed).statistic,
        "share_far_own_set": np.mean(prediction.novelty > model.far_novelty),
        "share_far_other_set": np.mean(model.predict(strangers).novelty > model.far_novelty),
        "examples_listed": np.mean(np.sum(prediction.shares > 0, axis=1)),
    }


def beside_pyldl(train, test):
    os.environ.setdefault("KERAS_BACKEND", "jax")
    from pyldl.algorithms import AA_KNN, SA_BFGS

    x, new = train.views["features"].astype(float), test.views["features"].astype(float)
    figures = {"guided": kl(test, predictors.fit("guided", train).distribution(test))}
    for name, peer in {"sa_bfgs": SA_BFGS(), "aa_knn": AA_KNN()}.items():
        peer.fit(x, shares(train))
        figures[name] = kl(test, np.asarray(peer.predict(new)))
    return figures | {"mean": kl(test, shares(train).mean(axis=0))}


if __name__ == "__main__":
    enable_compile_cache()
    images = {
        name: datasets.load(data_folder() / name / "images", data_folder() / name / votes)
        for name, votes in IMAGE_SETS.items()
    }
    others = dict(zip(images, reversed(images.values()), strict=True))
    figures = {
        "few_labels": {name: few_labels(features) for name, features in images.items()},
        "uncertainty": {
            name: averaged([uncertainty(*part, others[name]) for part in parts(features, 0.8, 3)])
            for name, features in images.items()
        },
        "shuffled": {
            name: averaged(
                [shuffled(*part) for part in parts(feature_sets.load(name), fraction, 3)]
            )
            for name, fraction in feature_sets.TRAIN_FRACTIONS.items()
        },
        "ldl_mat": {},
    }
    for name in ("Painting", "SJAFFE", "Yeast_spo5"):
        features = datasets.load(data_folder() / "ldl_mat" / f"{name}.mat")
        figures["ldl_mat"][name] = averaged([beside_pyldl(*p) for p in parts(features, 0.8, 5)])
    record("guided", figures)
