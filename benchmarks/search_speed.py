"""How long a search takes, in Python and from the shell, over 1,000 and 100,000 entries.

    python -m benchmarks.search_speed

The entries are random, since their content does not affect the time. Text queries need SigLIP 2.
"""

import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

import faiss
import numpy as np
import pandas as pd

import jaxemo
from benchmarks.harness import measure, record
from jaxemo.retrieval import store, vectors
from jaxemo.vision.extraction import provenance_of
from jaxemo.vision.zero_shot import MIKELS

QUERIES = {
    "emotion": {"emotion": "sadness=1"},
    "mixture": {"emotion": "awe=0.7,fear=0.3"},
    "topic": {"topic": 3},
    "example": {"like": "trip/7.jpg"},
    "text": {"text": "a dog"},
    "text and emotion": {"text": "a dog", "emotion": "sadness=1"},
    "all five": {
        "text": "a dog",
        "emotion": "sadness=1",
        "like": "trip/7.jpg",
        "topic": 3,
        "disagreement": "low",
    },
}


def command(*arguments):
    program = Path(sys.executable).with_name("jaxemo")
    return subprocess.run([program, *map(str, arguments)], check=True, capture_output=True)


def random_index(count):
    random = np.random.default_rng(0)
    about = store.Description(
        emotions=list(MIKELS),
        vector_views=provenance_of("siglip2"),
        topics=list(map(str, range(20))),
    )
    words = np.array(["a", "dog", *(f"word{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")])
    texts = [" ".join(row) for row in random.choice(words, (count, 8)).tolist()]
    names = [f"trip/{row}.jpg" for row in range(count)]
    arrays = {
        "distribution": random.dirichlet(np.ones(8), count).astype(np.float32),
        "disagreement": random.random(count, np.float32),
        "topics": random.dirichlet(np.ones(20), count).astype(np.float32),
        "vectors": vectors.unit(random.standard_normal((count, 768), np.float32)),
    }
    return store.assemble(about, {"ids": names, "files": names, "texts": texts}, arrays)


def timings(path):
    index = store.load(path)

    def milliseconds(function, repeats=15):
        return 1000 * measure(function, repeats).steady

    def in_python(source, parts):
        return milliseconds(lambda: list(jaxemo.search(source, **parts)))

    def in_shell(*options):
        return milliseconds(lambda: command("search", path, *options), 3)

    flat = faiss.IndexFlatIP(768)
    flat.add(index.arrays["vectors"])
    frame, example = index.frame(), index.arrays["vectors"][7:8]
    frame[["file", *MIKELS]].to_csv(table := path.with_suffix(".csv"), index=False)
    return {
        "open index": {name: in_python(index, parts) for name, parts in QUERIES.items()},
        "by path": {name: in_python(path, parts) for name, parts in QUERIES.items()},
        "new text": milliseconds(lambda: jaxemo.search(index, secrets.token_hex(4)), 7),
        "shell": {
            "emotion": in_shell("--emotion", "sadness=1"),
            "example": in_shell("--like", "trip/7.jpg"),
            "text": in_shell("--text", "a dog"),
            "new text": milliseconds(
                lambda: command("search", path, "--text", secrets.token_hex(4)), 1
            ),
        },
        "peers": {
            "faiss, example": milliseconds(lambda: flat.search(example, 20)),
            "pandas, emotion": milliseconds(lambda: frame.nlargest(20, "sadness")),
            "pandas from CSV": milliseconds(lambda: pd.read_csv(table).nlargest(20, "sadness"), 3),
        },
    }


def main():
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        for count in (1000, 100_000):
            random_index(count).save(path := Path(folder) / str(count))
            figures[f"{count} entries, ms"] = timings(path)
    record("search_speed", figures)


if __name__ == "__main__":
    main()
