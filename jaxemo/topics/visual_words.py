"""Images as tokens: the nearest entries of codebooks, and the feelings that SigLIP 2 sees."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from jaxemo.errors import InputError
from jaxemo.text.vocabulary import EMOTIONS, SIDES, TOPICS
from jaxemo.topics.feelings import EMBEDDING, Feelings, can_feel

NEAREST = 5  # Tokens from a whole-image view; a local view gives one per patch.
LLOYD_STEPS = 15
# As in the paper, colour and texture carry emotion, and layout carries topic.
_EMOTIONAL_VIEW = re.compile("colou?r|lbp|texton|elements|principles|anp")

Views = Mapping[str, np.ndarray]  # Each [N, d], or [N, patches, d].


class Codebook(NamedTuple):
    is_histogram: Any  # Then square roots are taken first.
    mean: np.ndarray  # [d]
    scale: np.ndarray  # [d]
    centres: np.ndarray  # [words, d]

    def points(self, values: np.ndarray) -> np.ndarray:
        rows = values.reshape(-1, values.shape[-1])
        points = ((np.sqrt(np.abs(rows)) if self.is_histogram else rows) - self.mean) / self.scale
        if values.ndim == 2 and values.shape[1] >= 128:  # Long vectors are compared by angle.
            points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
        return points

    def encode(self, values: np.ndarray) -> sparse.csr_array:
        """[N, words] counts."""
        # In float64, so that near ties do not depend on which images came together.
        closeness = _closeness(self.points(values).astype(np.float64), self.centres)
        if values.ndim == 3:
            words = closeness.argmax(1).reshape(len(values), -1)
        else:
            nearest = int(np.clip(len(self.centres) // 8, 1, NEAREST))
            words = np.argpartition(-closeness, nearest - 1, axis=1)[:, :nearest]
        rows = np.repeat(np.arange(len(values), dtype=np.int32), words.shape[1])
        entries = np.ones(words.size, np.float32), (rows, words.ravel().astype(np.int32))
        return sparse.csr_array(entries, shape=(len(values), len(self.centres)))


def learn_codebook(rng: np.random.Generator, values: np.ndarray, size: int | None) -> Codebook:
    """k-means on a sample of descriptors."""
    rows = values.reshape(-1, values.shape[-1])
    is_histogram = rows.min() >= 0
    rooted = np.sqrt(rows) if is_histogram else rows
    scale = np.ones_like(rows[0]) if is_histogram else rooted.std(0) + 0.01 * rooted.std() + 1e-12
    codebook = Codebook(is_histogram, rooted.mean(0), scale, rows[:0])
    points = codebook.points(values)
    most = 128 if values.ndim == 3 else min(512, 16 * rows.shape[1])
    size = size or int(np.clip(len(points) // 8, 8, most))
    centres = np.unique(points[rng.permutation(len(points))[: 8 * size]], axis=0)
    centres = centres[rng.permutation(len(centres))[:size]]
    for _ in range(LLOYD_STEPS):
        nearest = _closeness(points, centres).argmax(1)
        entries = np.ones(len(points), np.float32), (nearest, np.arange(len(points)))
        members = sparse.csr_array(entries, shape=(len(centres), len(points)))
        sizes = members.sum(1)[:, None]
        centres = np.where(sizes > 0, members @ points / np.maximum(sizes, 1), centres)
    return codebook._replace(centres=centres)


def _closeness(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """[N, words], largest for the nearest centre."""
    closeness = points @ centres.T
    closeness -= np.sum(centres**2, axis=1) / 2
    return closeness


@dataclass(frozen=True)
class VisualWords:
    """A side's visual words are its views' codebooks in turn; `feelings` lead the emotions'."""

    codebooks: dict[str, Codebook]
    views: dict[str, list[str]]  # Per side.
    feelings: Feelings | None
    provenance: dict[str, Any]

    def is_named(self, emotions: Iterable[str]) -> bool:
        """Whether the first emotion words stand for these emotions, one each."""
        return self.feelings is not None and self.feelings.words[:-1] == list(emotions)

    def size(self, side: str) -> int:
        sizes = [len(self.codebooks[view].centres) for view in self.views[side]]
        return sum(sizes) + (len(self.feelings.words) if self.feelings and side == EMOTIONS else 0)

    def encode(self, views: Views) -> dict[str, sparse.csr_array]:
        """Per side, the counts [N, words]."""
        for name, codebook in self.codebooks.items():
            if (width := views[name].shape[-1]) != len(codebook.mean):
                raise InputError(
                    f"the view {name!r} has {width} columns but the model was fitted on "
                    f"{len(codebook.mean)}; compute it as it was computed then."
                )
        counts = {name: codebook.encode(views[name]) for name, codebook in self.codebooks.items()}
        parts = {side: [counts[view] for view in self.views[side]] for side in SIDES}
        if self.feelings:
            parts[EMOTIONS].insert(0, self.feelings.encode(views[EMBEDDING]))
        return {side: sparse.hstack(parts[side], "csr") for side in SIDES}


def learn_visual_words(
    rng: np.random.Generator,
    sample: Views,
    feelings: Feelings,
    size: int | None,
    provenance: dict[str, Any],
) -> VisualWords:
    """Codebooks for the views of `sample`, and `feelings` if SigLIP 2 is among them."""
    codebooks = {name: learn_codebook(rng, values, size) for name, values in sample.items()}
    emotional = [name for name in sample if _EMOTIONAL_VIEW.search(name.lower())]
    topical = [name for name in sample if name not in emotional] or emotional
    if can_feel(sample, provenance):
        return VisualWords(codebooks, {TOPICS: topical, EMOTIONS: emotional}, feelings, provenance)
    return VisualWords(
        codebooks, {TOPICS: topical, EMOTIONS: emotional or topical}, None, provenance
    )
