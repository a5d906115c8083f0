"""JTE on large generated corpora: python -m benchmarks.jte_scale [paper] [batches] [command]

paper    36,765 posts of 300 tokens in four streams, both sides
batches  a quarter of a million and a million posts of 30 tokens, in batches from disk
command  `jaxemo topics fit` and `infer` on a CSV file of a million posts

Each measurement is a new process without a compilation cache, and memory is its peak. The corpora
are generated once into the cache folder; `generate` does only that.
"""

import json
import multiprocessing
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import jax
import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from benchmarks.harness import RESULTS, record
from jaxemo import jte
from jaxemo.io.outputs import replacing_file
from jaxemo.runtime import cache_directory

FOLDER = cache_directory() / "benchmarks" / "jte"
# Components, and each stream's words and tokens per post.
PAPER = {
    "topics": (20, {"text": (20_000, 60), "vision": (1000, 120)}),
    "emotions": (8, {"text": (3000, 20), "vision": (1000, 100)}),
}
BATCH_POSTS, BATCHES = 125_000, 8


def draw(rng, mixtures, words, length):
    """[posts, length] words. NumPy draws these many Dirichlets sooner than `jte.model` does."""
    components = np.tile(np.arange(len(words), dtype=np.int8), len(mixtures))
    components = np.repeat(components, rng.multinomial(length, mixtures).ravel())
    tokens = np.empty(len(components), np.int32)
    for component, chances in enumerate(words):
        at = np.flatnonzero(components == component)
        ordered = np.repeat(np.arange(len(chances)), rng.multinomial(len(at), chances))
        tokens[at] = rng.permutation(ordered)
    return tokens.reshape(-1, length)


def counted(tokens, size):
    starts = np.arange(0, tokens.size + 1, tokens.shape[1], dtype=np.int32)
    entries = np.ones(tokens.size, np.float32), tokens.ravel(), starts
    return sparse.csr_array(entries, shape=(len(tokens), size))


def generate():
    from jaxemo.text.plutchik import SEEDS

    if (FOLDER / "posts.csv").exists():
        return
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    rng = np.random.default_rng(0)
    for side, (components, streams) in PAPER.items():
        mixtures, counts = rng.dirichlet(np.full(components, 0.1), 36_765), {}
        for name, (size, length) in streams.items():
            words = rng.dirichlet(np.full(size, 0.05), components)
            counts[name] = counted(draw(rng, mixtures, words, length), size)
            if name == "text":
                np.save(FOLDER / f"{side}.npy", words)
        jte.BatchFolder(FOLDER / side).append(counts)
    words = rng.dirichlet(np.full(20_000, 0.05), 20)
    np.save(FOLDER / "million.npy", words)
    spelled = np.array([f"word{number}" for number in range(20_000)], object)
    with replacing_file(FOLDER / "posts.csv") as draft, draft.open("w", encoding="utf-8") as table:
        table.write("id,text\n")
        for batch in range(BATCHES):
            tokens = draw(rng, rng.dirichlet(np.full(20, 0.1), BATCH_POSTS), words, 30)
            jte.BatchFolder(FOLDER / "million").append({"text": counted(tokens, 20_000)})
            feelings = rng.choice(np.concatenate(list(SEEDS.values())), len(tokens))
            rows = enumerate(spelled[tokens].tolist())
            table.writelines(f"{batch}-{n},{' '.join(row)} {feelings[n]}\n" for n, row in rows)


def distance(name, fitted):
    """The mean total variation distance between the planted components and their matches."""
    planted = np.load(FOLDER / f"{name}.npy")
    distances = np.array([np.abs(fitted.words["text"] - row).sum(1) / 2 for row in planted])
    return distances[linear_sum_assignment(distances)].mean()


def fit_paper():
    figures = {}
    for side, (components, _) in PAPER.items():
        counts = jte.BatchFolder(FOLDER / side)[0]
        fitted = jte.fit(jax.random.key(0), counts, components, learn_corpus=True)
        figures[side] = {"steps": fitted.steps, "distance": distance(side, fitted)}
    return figures


def fit_batches(count):
    with tempfile.TemporaryDirectory() as folder:
        for batch in sorted((FOLDER / "million").iterdir())[:count]:
            Path(folder, batch.name).symlink_to(batch)
        fitted = jte.fit(jax.random.key(0), jte.BatchFolder(folder), 20, learn_corpus=True)
    return {"tokens": 30 * len(fitted.mixtures), "distance": distance("million", fitted)}


def command(*arguments):
    from jaxemo.cli import main

    with tempfile.TemporaryDirectory() as os.environ["JAXEMO_CACHE"]:
        assert main(["topics", *map(str, arguments)]) == 0
    return {}


def measured(function, *arguments):
    start, used = time.perf_counter(), time.process_time()
    figures = function(*arguments)
    seconds = time.perf_counter() - start
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    costs = {"seconds": seconds, "cpu_seconds": time.process_time() - used}
    return costs | {"gigabytes": int(peak) * 1024 / 1e9} | figures


def in_new_process(function, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measured, (function, *arguments))


if __name__ == "__main__":
    cases = sys.argv[1:] or ["paper", "batches", "command"]
    generate()
    earlier = RESULTS / "jte_scale.json"
    figures = json.loads(earlier.read_text())["figures"] if earlier.exists() else {}
    if "paper" in cases:
        figures["paper"] = in_new_process(fit_paper)
    if "batches" in cases:
        figures["batches"] = [in_new_process(fit_batches, count) for count in (2, 8)]
    if "command" in cases:
        posts, model = FOLDER / "posts.csv", FOLDER / "model"
        figures["fit"] = in_new_process(command, "fit", posts, "--out", model)
        options = "--model", model, "--out", FOLDER / "t.csv"
        figures["infer"] = in_new_process(command, "infer", posts, *options)
    record("jte_scale", figures)
