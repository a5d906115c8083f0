from typing import NamedTuple

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment


class Planted(NamedTuple):
    """A corpus drawn with NumPy alone, independently of the model under test."""

    counts: dict
    mixtures: np.ndarray
    words: dict

    def matched(self, fitted):
        """The fitted component of each planted one, and their total variation distances."""
        distances = sum(
            np.abs(words[:, None] - fitted.words[name][None]).sum(2) / 2
            for name, words in self.words.items()
        ) / len(self.words)
        planted, found = linear_sum_assignment(distances)
        return found, distances[planted, found]


@pytest.fixture(scope="session")
def plant():
    def draw(components=5, posts=400, streams=None, corpus=None, seed=0):
        rng = np.random.default_rng(seed)
        prior = np.full(components, 0.1) if corpus is None else 0.1 * components * np.array(corpus)
        mixtures, counts, words = rng.dirichlet(prior, posts), {}, {}
        for name, (size, length) in (streams or {"text": (120, 20), "vision": (60, 20)}).items():
            words[name] = rng.dirichlet(np.full(size, 0.05), components)
            counts[name] = sparse.csr_array(rng.multinomial(length, mixtures @ words[name]))
        return Planted(counts, mixtures, words)

    return draw
