"""What the pages show, as JSON-ready values. assets/parts.js reads them as `REPORT`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from jaxemo.plots import palette
from jaxemo.retrieval.store import Index

# Shares travel as whole numbers out of this, which keeps the data short.
PRECISION = 1000
EXPLANATIONS_PER_FILE = 500
LONGEST_TEXT = 2000


def collection(
    index: Index, title: str, thumbnails: Sequence[str], subjects: Sequence[Sequence[str]]
) -> dict[str, Any]:
    """All that the gallery and the summaries need."""
    about = index.about
    return {
        "title": title,
        "subtitle": _subtitle(index),
        "noun": about.noun,
        "ids": [without_folders(name) for name in index.ids],
        "texts": [
            text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"
            for text in index.strings["texts"]
        ],
        "subjects": [", ".join(own) for own in subjects],
        "thumbnails": thumbnails,
        "facets": list(_facets(index)),
        "disagreement": _measure(index, "disagreement"),
        "novelty": _measure(index, "novelty"),
        "meanings": {
            "disagreement": "The chance that two viewers name different emotions",
            "novelty": "Distance from the training images; 1 is typical",
        },
        "views": about.views,
        "explanationsPerFile": EXPLANATIONS_PER_FILE if explained(index) else 0,
        "precision": PRECISION,
        "scale": palette.SCALE,
    }


def explained(index: Index) -> bool:
    """Whether a fitted model stands behind the distributions."""
    return len(index.strings["training_files"]) > 0


def cited_examples(index: Index, rows: slice = slice(None)) -> list[int]:
    """The training images that have a share in the predictions of these rows."""
    return np.unique(index.arrays["examples"][rows][index.arrays["shares"][rows] > 0]).tolist()


def explanations(index: Index, thumbnails: Mapping[int, str]) -> Iterator[dict[str, Any]]:
    """View weights and training images, `EXPLANATIONS_PER_FILE` entries at a time."""
    names = list(index.strings["training_files"])
    votes = _rounded(index.arrays["training_votes"][:, palette.order(index.about.emotions)])
    for start in range(0, len(index), EXPLANATIONS_PER_FILE):
        rows = slice(start, start + EXPLANATIONS_PER_FILE)
        weights, shares = (_rounded(index.arrays[name][rows]) for name in ("weights", "shares"))
        cited = zip(weights, index.arrays["examples"][rows].tolist(), shares, strict=True)
        yield {
            "rows": [
                {"weights": own, "examples": [e for e in zip(*examples, strict=True) if e[1]]}
                for own, *examples in cited
            ],
            "training": {
                i: {
                    "name": without_folders(names[i]),
                    "thumbnail": thumbnails[i],
                    "votes": votes[i],
                }
                for i in cited_examples(index, rows)
            },
        }


def without_folders(name: str) -> str:
    """The last part of an absolute path, which would tell readers of its author's disk.

    >>> [without_folders(name) for name in ("/home/me/a.jpg", "C:\\\\me\\\\b.jpg", "2019/c.jpg")]
    ['a.jpg', 'b.jpg', '2019/c.jpg']
    """
    absolute = name.startswith(("/", "\\", "~/", "file:")) or name[1:3] in (":\\", ":/")
    return (PureWindowsPath(name).name or name) if absolute else name


def _facets(index: Index) -> Iterator[dict[str, Any]]:
    about, arrays = index.about, index.arrays
    if about.emotions:
        yield _emotion_facet(about.emotions, arrays["distribution"], []) | {
            "key": "emotion",
            "label": "Emotion",
            "title": "Viewers' emotions",
            "note": "The share of viewers predicted to feel each emotion.",
        }
    if about.topics:
        yield _shares(arrays["topics"]) | {
            "key": "topic",
            "label": "Topic",
            "title": "Topics",
            "note": "Each topic's likeliest words, and what has the most of it.",
            "names": [f"{number} · {label}" for number, label in enumerate(about.topics)],
            "words": about.topic_words,
        }
    if about.topic_emotions:
        yield _emotion_facet(
            about.topic_emotions, arrays["topic_emotions"], about.emotion_words
        ) | {
            "key": "expressed",
            "label": "Emotion expressed",
            "title": "Emotions expressed",
            "note": "The topic model's emotions, with their likeliest words.",
        }


def _emotion_facet(names: list[str], shares: np.ndarray, words: list[list[str]]) -> dict[str, Any]:
    places, colours = palette.order(names), palette.colours(names)
    return _shares(shares[:, places]) | {
        "names": [names[place] for place in places],
        "colours": [colours[place] for place in places],
        "words": [words[place] for place in places] if words else None,
    }


def _shares(shares: np.ndarray) -> dict[str, list[int]]:
    return {
        "shares": np.rint(shares * PRECISION).astype(int).ravel().tolist(),
        # Chosen before rounding, so that the pages agree with the tables.
        "strongest": np.where(shares.any(axis=1), shares.argmax(axis=1), -1).tolist(),
    }


def _measure(index: Index, name: str) -> list[float | None] | None:
    values = index.arrays.get(name)
    if values is None or not (known := np.isfinite(values)).any():
        return None
    return [value if ok else None for value, ok in zip(_rounded(values), known, strict=True)]


def _rounded(values: np.ndarray) -> list[Any]:
    return values.astype(np.float64).round(3).tolist()


def _subtitle(index: Index) -> str:
    about, trained = index.about, len(index.strings["training_files"])
    parts = [f"{len(index):,} {about.noun}{'s' * (len(index) != 1)}"]
    if trained:
        parts.append(f"emotions predicted from {trained:,} labelled examples ({about.method})")
    elif about.emotions:
        parts.append("emotions predicted zero-shot, without labelled examples")
    if about.topics:
        parts.append(f"{len(about.topics)} topics")
    return " · ".join(parts)
