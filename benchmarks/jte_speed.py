"""`jte.fit` beside tomotopy: python -m benchmarks.jte_speed [CORPUS:K ...]

Both get the same tokens and the same fixed priors, and a fifth of the tokens are held out. Each
`jte.fit` runs with its defaults and compiles afresh. tomotopy runs 1,000
sweeps on all cores. "To match" is the first power of two of steps at which every seed has reached
tomotopy's perplexity. Cases that are not named keep their recorded figures.
"""

import json
import os
import sys
import time
import warnings

import jax
import numpy as np

from benchmarks.harness import RESULTS, data_folder, record
from jaxemo import jte
from jaxemo.io.posts import read_posts
from jaxemo.text.vocabulary import Vocabulary, count_tokens

CORPORA = {
    "mvsa": ("mvsa", None),
    "div400-short": ("div400", "title,tags"),
    "div400": ("div400", None),
}
SEEDS = range(3)


def tokens(name):
    folder, columns = CORPORA[name]
    found = count_tokens(read_posts(data_folder() / folder / "posts.csv", columns).texts)
    vocabulary = Vocabulary(own_lexicon={}).grown(found, 3, 10**6, spare=False)
    kept, held = jte.measures.hold_out(np.random.default_rng(0), vocabulary.count(found))
    kept["topics"].data = kept["topics"].data.round()
    return kept["topics"], held["topics"]


def ours(kept, held, components, seed, max_steps=None):
    jax.clear_caches()
    key = jax.block_until_ready(jax.random.key(seed))
    start = time.perf_counter()
    fitted = jte.fit(
        key, {"text": kept}, components, doc_prior=0.1, word_prior=0.01, max_steps=max_steps
    )
    seconds = time.perf_counter() - start
    return seconds, jte.measures.perplexity(fitted.mixtures, fitted.words["text"], held)


def theirs(kept, held, components):
    import tomotopy

    model = tomotopy.LDAModel(k=components, alpha=0.1, eta=0.01, seed=0)
    model.optim_interval = 0
    posts = np.flatnonzero(np.diff(kept.indptr))
    for post in posts:
        at = slice(*kept.indptr[post : post + 2])
        model.add_doc(np.repeat(kept.indices[at], kept.data[at].astype(int)).astype(str).tolist())
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):  # That its threads are not reproducible.
        model.train(1000, workers=os.cpu_count())
    seconds = time.perf_counter() - start
    mixtures = np.full((kept.shape[0], components), 1 / components)
    mixtures[posts] = [doc.get_topic_dist() for doc in model.docs]
    words = np.full((components, kept.shape[1]), 0.01)
    counts = [model.get_topic_word_dist(k, normalize=False) for k in range(components)]
    words[:, np.array(list(model.used_vocabs), int)] = counts
    return seconds, jte.measures.perplexity(mixtures, words / words.sum(1, keepdims=True), held)


def compare(name, components):
    kept, held = tokens(name)
    runs = [ours(kept, held, components, seed) for seed in SEEDS]
    seconds, perplexities = np.array(runs).T
    peer_seconds, peer_perplexity = theirs(kept, held, components)
    for steps in (2, 4, 8, 16, 32, 64):
        stopped = np.array([ours(kept, held, components, seed, steps) for seed in SEEDS])
        if stopped[:, 1].max() <= peer_perplexity:
            break
    return {
        "steps_to_match": steps,
        "seconds_to_match": np.median(stopped[:, 0]),
        "perplexity_when_matched": stopped[:, 1].max(),
        "tokens": int(kept.sum()),
        "seconds": list(seconds),
        "perplexities": list(perplexities),
        "tomotopy_seconds": peer_seconds,
        "tomotopy_perplexity": peer_perplexity,
        "speed_up": peer_seconds / np.median(seconds),
    }


if __name__ == "__main__":
    earlier = RESULTS / "jte_speed.json"
    figures = json.loads(earlier.read_text())["figures"] if earlier.exists() else {}
    for case in sys.argv[1:] or [f"{name}:{k}" for name in CORPORA for k in (20, 100)]:
        name, components = case.split(":")
        figures[case] = compare(name, int(components))
    record("jte_speed", figures)
