"""An image's emotion words: how much of each emotion SigLIP 2 sees in it, without any labels."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from jaxemo.text import plutchik
from jaxemo.text.lexicon import Lexicon
from jaxemo.text.seeds import Seeds, leanings
from jaxemo.vision.texts import cosines

EMBEDDING = "siglip2"
TOKENS = 4.0
# A plain image, such as a product or a screenshot, evokes the mildest states on Plutchik's wheel.
MILD = {"interest": 0.4, "acceptance": 0.4, "boredom": 0.2}
UNUSED = "none"


class Feelings(NamedTuple):
    words: list[str]  # The last is `UNUSED`, which no image is ever given.
    directions: np.ndarray  # [stored feelings, 769]: vectors, and offsets in the last column.
    mixing: np.ndarray  # [stored feelings, words]

    def encode(self, embeddings: np.ndarray) -> sparse.csr_array:
        """[N, words] fractional counts."""
        logits = cosines(embeddings, self.directions[:, :-1]) + self.directions[:, -1]
        return sparse.csr_array(TOKENS * special.softmax(logits, 1) @ self.mixing, dtype=np.float32)


def feelings_for(seeds: Seeds, lexicon: Lexicon) -> Feelings:
    """A word per seeded emotion, which gets the stored feelings whose names lean towards it.

    Without seeds, or with seeds that resemble none of them, the stored feelings are the words.
    """
    stored = _stored()
    names = stored["names"].tolist()
    mixing = np.eye(len(names))
    if seeds and (leaning := leanings([*names[:-1], *MILD], seeds, lexicon).T).any():
        leaning /= np.maximum(leaning.sum(1, keepdims=True), 1)
        felt, mild = np.split(leaning, [len(names) - 1])
        # Other seeds need not have a place for the mild states.
        neutral = np.array(list(MILD.values())) @ mild * (seeds == plutchik.SEEDS)
        names, mixing = list(seeds), np.vstack([felt, neutral])
    return Feelings([*names, UNUSED], stored["directions"], np.pad(mixing, ((0, 0), (0, 1))))


def can_feel(views: Mapping[str, np.ndarray], provenance: Mapping[str, Any]) -> bool:
    """Whether `views` has the embedding, from the weights that the directions belong to."""
    stored = _stored()
    if EMBEDDING not in views or views[EMBEDDING].shape[1:] != stored["directions"][0, :-1].shape:
        return False
    digest = str(stored["weights"])
    return provenance.get(EMBEDDING, {}).get("weights", {}).get("sha256", digest) == digest


@cache
def _stored() -> dict[str, np.ndarray]:
    with (files(__package__) / "feelings.npz").open("rb") as file:
        return dict(np.load(file))
