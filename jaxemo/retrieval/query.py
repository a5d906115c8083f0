"""From what a user asks for to a score for every entry of an index.

Imports are most of the time of a query from the shell, so each waits for the part that needs it.
"""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from jaxemo.errors import InputError, unknown
from jaxemo.io.names import canonical
from jaxemo.io.outputs import PathLike
from jaxemo.retrieval import ranking, words
from jaxemo.retrieval.store import Index

Mixture = str | Mapping[str, float]


@dataclass(frozen=True)
class Query:
    """The parts of a search, as `jaxemo.search` documents them. None leaves a part out."""

    text: str | None = None
    emotion: Mixture | None = None
    like: PathLike | None = None
    topic: int | str | None = None
    topic_emotion: Mixture | None = None
    disagreement: str | None = None

    def __str__(self) -> str:
        given = ((part.name, getattr(self, part.name)) for part in fields(self))
        return "; ".join(
            f"{name.replace('_', ' ')}: {_spelled(name, value)}"
            for name, value in given
            if value is not None
        )


def score(index: Index, query: Query) -> np.ndarray:
    """[N] from 0 to 1: the product of how well each entry meets each part of the query."""
    if not (parts := list(_parts(index, query))):
        raise InputError(
            "say what to search for: --text, --emotion, --like, --topic or --disagreement."
        )
    return np.prod(parts, axis=0, dtype=np.float64)


def _parts(index: Index, query: Query) -> Iterator[np.ndarray]:
    """The cheap parts first, so that a mistake in one is reported before an encoder loads."""
    about = index.about
    image_scale = (about.emotions, "distribution")
    post_scale = (about.topic_emotions, "topic_emotions")
    if query.emotion is not None:
        yield _emotion(index, query.emotion, [image_scale, post_scale])
    if query.topic_emotion is not None:
        yield _emotion(index, query.topic_emotion, [post_scale])
    if query.topic is not None:
        number = _topic_number(about.topics, query.topic)
        yield index.arrays["topics"][:, number]
    if query.disagreement is not None:
        yield _disagreement(index, query.disagreement)
    if query.like is not None:
        yield _likeness(index, query.like)
    if query.text is not None:
        yield _text(index, query.text)


def _emotion(index: Index, wanted: Mixture, scales: Sequence[tuple[list[str], str]]) -> np.ndarray:
    """The match on the first of the `scales` (names, column) that has every emotion named."""
    known = list(dict.fromkeys(name for names, _ in scales for name in names))
    if not known:
        raise InputError("this index holds no such emotions; index with --model or --topics-model.")
    weights = _weights(wanted, known)
    for names, column in scales:
        positions = {name.casefold(): position for position, name in enumerate(names)}
        if positions.keys() >= weights.keys():
            target = np.zeros(len(names))
            target[[positions[name] for name in weights]] = list(weights.values())
            return ranking.emotion_match(index.arrays[column], target / target.sum())
    choices = " or from ".join(", ".join(names) for names, _ in scales)
    raise InputError(f"a mixture takes its emotions from one model: from {choices}.")


def _weights(wanted: Mixture, known: Sequence[str]) -> dict[str, float]:
    """Weights by folded name, from a mapping or from text such as "awe=0.7,fear=0.3" or "awe"."""
    folded = {name.casefold() for name in known}
    pairs: list[tuple[str, float | str]]
    if not isinstance(wanted, str):
        pairs = list(wanted.items())
    else:
        # An emotion's own name may hold a comma or an equals sign.
        whole = wanted.casefold() in folded or wanted.rpartition("=")[0].casefold() in folded
        items = [wanted] if whole else filter(None, map(str.strip, wanted.split(",")))
        pairs = [
            (item, 1) if item.casefold() in folded or "=" not in item else item.rpartition("=")[::2]
            for item in items
        ]
    weights = {}
    for typed, value in pairs:
        if (name := typed.strip().casefold()) not in folded:
            raise unknown("emotion", typed.strip(), known)
        if name in weights:
            raise InputError(f"the emotion {typed.strip()!r} is named twice; give it one weight.")
        weights[name] = _weight(typed, value)
    if not any(weights.values()):
        raise InputError(f"give an emotion a weight above 0, as in {known[0]}=1.")
    return weights


def _weight(name: str, value: float | str) -> float:
    try:
        if math.isfinite(weight := float(value)) and weight >= 0:
            return weight
    except ValueError:
        pass
    raise InputError(f"{name!r} has the weight {value!r}; give a number from 0 up, such as 0.7.")


def _topic_number(labels: Sequence[str], topic: int | str) -> int:
    if not labels:
        raise InputError("this index holds no topics; index again with --topics-model MODEL.")
    wanted = str(topic).strip().casefold()
    if wanted.isdecimal() and int(wanted) < len(labels):
        return int(wanted)
    if wanted in (folded := [label.casefold() for label in labels]):
        return folded.index(wanted)
    listed = "; ".join(f"{number} {label}" for number, label in enumerate(labels))
    raise InputError(f"unknown topic {topic!r}. Give the number or the label of one: {listed}.")


def _disagreement(index: Index, level: str) -> np.ndarray:
    if level not in ("high", "low"):
        raise unknown("disagreement", str(level), ["high", "low"])
    if "disagreement_ranks" not in index.arrays:
        raise InputError(
            "this index holds no viewers' disagreement; index images, or give --model."
        )
    # Raw values crowd into a narrow band, where any other part of the query would outvote them.
    ranks = index.arrays["disagreement_ranks"]
    return np.nan_to_num(ranks if level == "high" else 1 - ranks)


def _likeness(index: Index, example: PathLike) -> np.ndarray:
    if "vectors" not in index.arrays:
        raise InputError("this index holds no images, so there is nothing to compare one with.")
    rows, centre, distances = (index.arrays[name] for name in ("vectors", "centre", "distances"))
    vector = _example_vector(index, example)
    cosines = ranking.centred_cosines(rows, centre, distances, vector)
    return ranking.example_match(cosines) * (distances > 0)


def _example_vector(index: Index, example: PathLike) -> np.ndarray:
    path, name = Path(example), os.fspath(example)
    if path.is_file():
        from jaxemo.retrieval.example_files import vector_of

        return vector_of(index, path)
    for column, spelling in (("ids", name), ("files", name), ("files", canonical(name))):
        row = index.strings[column].position(spelling) if name else None
        if row is not None and index.arrays["distances"][row] > 0:
            return index.arrays["vectors"][row]
    raise InputError(f"{name!r} is neither an image file nor the name of an image in the index.")


def _text(index: Index, text: str) -> np.ndarray:
    if not text.strip():
        raise InputError("--text is empty; give it some words, or leave it out.")
    written = words.match(index.words, text)
    if index.embedded:
        shown = shows(index, [text.strip()])[:, 0]
        return ranking.either(written, shown)
    if not written.any() and "vectors" in index.arrays:
        from jaxemo.console import log

        log.warning(
            "No name or text has these words. To search what the images show, index them again "
            "with --embeddings."
        )
    return written


def shows(index: Index, phrases: Sequence[str]) -> np.ndarray:
    """[N, phrases], the chance that each image of an index with embeddings shows each phrase."""
    from jaxemo.vision import provenance, texts

    # This refuses weights other than those that made the index.
    provenance.resolve_recorded(None, index.about.vector_views)
    scale, bias = texts.calibration()
    cosines = index.arrays["vectors"] @ texts.embed_texts(phrases).astype(np.float32).T
    return ranking.text_match(scale * cosines + bias) * (index.arrays["distances"] > 0)[:, None]


def _spelled(part: str, value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name}={weight}" for name, weight in value.items())
    return Path(str(value)).name if part == "like" else str(value)
