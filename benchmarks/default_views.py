"""Which views earn a place among the defaults: the KL of `guided` as views are added."""

import numpy as np

from benchmarks.harness import data_folder, record
from benchmarks.zero_shot import SETS
from jaxemo import datasets, metrics, predictors
from jaxemo.runtime import enable_compile_cache

FOLDS = 5
BASE = "siglip2,siglip2_mid"
ADDED = ("attributes,anp", "cnn", "elements", "gist", "handcrafted")
CHOICES = (BASE, "siglip2", *(f"{BASE},{views}" for views in ADDED), "handcrafted")


def divergences(name, views):
    """Each image's KL under a model fitted on the other folds."""
    folder = data_folder() / name
    features = datasets.load(folder / "images", folder / "views.npz", views=views)
    order = np.random.default_rng(2016).permutation(len(features.files))
    found = []
    for held in np.array_split(order, FOLDS):
        model = predictors.fit("guided", features.rows(np.setdiff1d(order, held)))
        test = features.rows(held)
        votes = test.labels / test.labels.sum(1, keepdims=True)
        found.append(metrics.kl(votes, model.distribution(test)))
    return np.concatenate(found)


def main():
    enable_compile_cache()
    figures = {name: {} for name in SETS}
    for name in SETS:
        results = {views: divergences(name, views) for views in CHOICES}
        for views, each in results.items():
            change = each - results[BASE]
            error = change.std(ddof=1) / len(change) ** 0.5
            figures[name][views] = {"kl": each.mean(), "change": change.mean(), "error": error}
    record("default_views", figures)


if __name__ == "__main__":
    main()
