"""Named emotions: their seed words, and how much every other word leans towards each."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from jaxemo.errors import InputError
from jaxemo.io.tables import read_text
from jaxemo.text import plutchik
from jaxemo.text.lexicon import Lexicon, headed_table, read_lines, split_cells, vader
from jaxemo.text.tokens import NEGATED, tokenize

Seeds = dict[str, list[str]]  # Emotion -> words.

SEED_TRUST = 2.0  # Each as a multiple of the trust in a word that resembles a seed.
POLARITY_TRUST = 0.3
NEAREST_SEEDS = 3
CLOSE = (0.55, 0.75)  # The cosines between which a word comes to count as much as a seed.
TEMPERATURE = 0.05
UNSIGNED_HANDICAP = 0.1  # Of an emotion without polarity, in cosine, for a word that has one.
_HEADINGS = {"emotion", "emotions", "name", "label"}


def read_seeds(source: str | Path | Mapping[str, Any]) -> Seeds:
    """Seeds from a mapping, from JSON or TOML, or from lines like `pride: proud, triumph`."""
    label = "the seeds" if isinstance(source, Mapping) else str(source)
    rows = source.items() if isinstance(source, Mapping) else _file_rows(Path(source))
    seeds: Seeds = {}
    for name, words in rows:
        if not (isinstance(words, str) or all(isinstance(word, str) for word in _listed(words))):
            raise InputError(f"{label}: give {name!r} a list of words.")
        tokens = tokenize(words if isinstance(words, str) else " ".join(words))
        name = unicodedata.normalize("NFKC", name)
        name = next((known for known in seeds if known.casefold() == name.casefold()), name)
        seeds[name] = list(dict.fromkeys(seeds.get(name, []) + tokens))
    if empty := [name for name, words in seeds.items() if not (name and words)]:
        raise InputError(f"{label}: the emotion {empty[0]!r} needs a name and at least one word.")
    if len(seeds) < 2:
        raise InputError(f"{label}: seed at least two emotions, a line each, as in 'pride: proud'.")
    return seeds


def _listed(words: Any) -> Sequence:
    return words if isinstance(words, list | tuple) else [None]


def _file_rows(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"{path} is not a file; --seeds takes plutchik, none or a file.")
    if parse := {".json": json.loads, ".toml": tomllib.loads}.get(path.suffix.lower()):
        try:
            return parse(read_text(path)).items()  # type: ignore[operator]
        except (ValueError, AttributeError) as error:
            raise InputError(f"{path} must map each emotion to its words ({error}).") from None
    if (table := headed_table(path)) is not None:
        names = [column for column in table if column in _HEADINGS]
        if not names:
            raise InputError(f"{path} has no column headed 'emotion'; add that heading.")
        return zip(table[names[0]], table["word"], strict=True)
    rows = []
    for _, line in read_lines(path):
        separator = r"[:=,;\t|]" if re.search(r"[:=,;\t|]", line) else r"\s"
        name, *words = re.split(separator, line.lstrip(",;|"), maxsplit=1)
        rows.append((name.strip(' "'), " ".join(split_cells("".join(words)))))
    return rows[1:] if rows and rows[0][0].casefold() in _HEADINGS else rows


def leanings(words: Sequence[str], seeds: Seeds, lexicon: Lexicon) -> np.ndarray:
    """[emotions, words]: per word, a distribution times the trust in it; 0 if nothing is known.

    A seed belongs to its emotion. Another word goes to the emotions whose seeds it resembles, among
    those of its own polarity. A negated word goes evenly to the emotions of the opposite polarity.
    """
    plain = [word.removeprefix(NEGATED) for word in words]
    negated = np.array([word.startswith(NEGATED) for word in words], bool)
    polarities = _polarities(seeds, lexicon)[:, None]
    is_seed = np.array([[word in each for word in plain] for each in map(set, seeds.values())])
    signs = np.sign([_valence(word, lexicon) for word in plain])
    signs = np.where(is_seed.any(0), np.sign((polarities * is_seed).sum(0)), signs)
    signs = np.where(negated, -signs, signs)[None]

    vectors = _vectors(plain) * ~negated[:, None]
    similarity = np.array([_similarity(vectors, _vectors(each)) for each in seeds.values()])
    resembles = similarity.any(0)
    similarity -= UNSIGNED_HANDICAP * ((polarities == 0) & (signs != 0))
    odds = np.exp(similarity / TEMPERATURE) * (polarities * signs >= 0)
    trust = np.where(resembles, 1, POLARITY_TRUST * (signs[0] != 0) * polarities.any())
    literal = is_seed.any(0) & ~negated
    odds, trust = np.where(literal, is_seed, odds), np.where(literal, SEED_TRUST, trust)
    return (trust * odds / np.maximum(odds.sum(0), 1e-30)).astype(np.float32)


def intensities(words: Sequence[str], seeds: Seeds, lexicon: Lexicon) -> np.ndarray:
    """What each word counts: more if its valence is strong or it is close to a seed."""
    plain = [word.removeprefix(NEGATED) for word in words]
    valences = np.array([_valence(word, lexicon) for word in plain])
    counts = np.where(valences == 0, 1, np.clip(4 * valences**2, 0.1, 3))
    if seed_words := [word for each in seeds.values() for word in each]:
        nearest = np.max(_vectors(plain) @ _vectors(seed_words).T, axis=1, initial=0)
        counts = np.maximum(counts, np.interp(nearest, CLOSE, (0, 1.5)))
    halved = np.where([word.startswith(NEGATED) for word in words], 0.5, 1)
    return counts * halved


def is_placeless(words: Sequence[str], seeds: Seeds, lexicon: Lexicon) -> np.ndarray:
    """Which words have the opposite polarity of every emotion, and so fit under no name."""
    signs = np.sign([_valence(word.removeprefix(NEGATED), lexicon) for word in words])
    return (
        (signs != 0) & _polarities(seeds, lexicon).all() & ~leanings(words, seeds, lexicon).any(0)
    )


def _valence(word: str, lexicon: Lexicon) -> float:
    return lexicon.get(word) or vader().get(word, 0)


def _polarities(seeds: Seeds, lexicon: Lexicon) -> np.ndarray:
    if seeds == plutchik.SEEDS:
        return np.array([plutchik.POLARITY[name] for name in seeds])
    valences = [np.array([_valence(word, lexicon) for word in each]) for each in seeds.values()]
    # An emotion has a polarity if its seeds mostly agree on one.
    return np.array([np.sign(v.sum()) * (abs(v.sum()) > np.abs(v).sum() / 2) for v in valences])


def _similarity(vectors: np.ndarray, seed_vectors: np.ndarray) -> np.ndarray:
    known = seed_vectors[seed_vectors.any(1)]
    if not len(known):
        return np.zeros(len(vectors))
    return np.sort(vectors @ known.T, axis=1)[:, -NEAREST_SEEDS:].mean(1, dtype=float)


def _vectors(words: Sequence[str]) -> np.ndarray:
    """Unit vectors, or zeros for words outside the table."""
    positions, table = _word_vectors()
    return table[[positions.get(word, -1) for word in words]]


@cache
def _word_vectors() -> tuple[dict[str, int], np.ndarray]:
    with (files(__package__) / "word_vectors.npz").open("rb") as file, np.load(file) as arrays:
        words, table = arrays["words"].tolist(), arrays["vectors"].astype(np.float32)
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    return dict(zip(words, range(len(words)), strict=True)), np.pad(table, ((0, 1), (0, 0)))
