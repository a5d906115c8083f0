"""Seconds that `fit`, `predict` and `update` take, as commands and from Python.

    JAXEMO_DATA=... python -m benchmarks.commands

"Cold" starts with an empty cache, so it includes compilation; "warm" is the same command again.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import jaxemo
from benchmarks import feature_sets
from benchmarks.harness import data_folder, measure, record
from benchmarks.scale import generate
from jaxemo.io.feature_files import write_features


def seconds(*words):
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("jaxemo"), *map(str, words)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def cold_and_warm(*words, repeats=1):
    return {"cold": seconds(*words), "warm": min(seconds(*words) for _ in range(repeats))}


def run(folder):
    abstract, model, out = data_folder() / "abstract", folder / "model", ("--out", folder / "p.csv")
    figures = {"help": cold_and_warm("--help", repeats=3)}
    votes = "--labels", abstract / "ABSTRACT_groundTruth.csv"
    figures["fit_280_images_two_views"] = cold_and_warm(
        "fit", abstract / "images", *votes, "--views", "gist,elements", "--out", model
    )
    # Each call gets a photo that the cache has not seen.
    photos = sorted((data_folder() / "flickr_ldl" / "images").iterdir())[:4]
    first, *later = (seconds("predict", photo, "--model", model, *out) for photo in photos)
    figures["predict_one_image"] = {"cold": first, "warm": min(later)}

    write_features(feature_sets.load("emotion6").rows(range(0, 1980, 2)), folder / "small.npz")
    write_features(feature_sets.load("flickr_ldl"), folder / "six.npz")
    views, labels = generate(10_000, 1)
    named = {f"view_{m}": view for m, view in enumerate(views)}
    np.savez(folder / "large.npz", files=np.arange(10_000).astype(str), labels=labels, **named)
    for name, file in {
        "990_three_views": "small",
        "840_six_views": "six",
        "10000_six_views": "large",
    }.items():
        os.environ["JAXEMO_CACHE"] = str(folder / f"cache_{file}")
        data = folder / f"{file}.npz"
        fit = cold_and_warm("fit", data, "--out", model)
        predict = cold_and_warm("predict", data, "--model", model, *out)
        fitting = measure(lambda data=data: jaxemo.fit(data), repeats=1)
        predicting = measure(lambda d=data, m=fitting.result: len(jaxemo.predict(d, m)), repeats=1)
        figures[f"fit_{name}"] = fit | {"python": fitting.steady}
        figures[f"predict_{name}"] = predict | {"python": predicting.steady}
    figures["demo"] = cold_and_warm("demo", "--out", folder / "demo")
    return figures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["JAXEMO_CACHE"] = str(Path(scratch) / "cache")
        record("commands", run(Path(scratch)))
