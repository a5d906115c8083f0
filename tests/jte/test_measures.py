from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from jaxemo.jte import measures


@pytest.fixture
def corpus():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.uniform(0, 0.08, (60, 1)), (60, 300))
    return rng.dirichlet(np.ones(6), 60), rng.dirichlet(np.ones(300), 6), counts


def test_perplexity(corpus):
    mixtures, words, counts = corpus
    expected = np.exp(-np.sum(counts * np.log(mixtures @ words)) / counts.sum())
    assert measures.perplexity(mixtures, words, sparse.csr_array(counts)) == pytest.approx(expected)


def test_overlap_accuracy_follows_the_papers_words(corpus):
    mixtures, words, counts = corpus
    right = []
    for mixture, row in zip(mixtures, counts, strict=True):
        listed = {word for k in np.argsort(mixture)[-3:] for word in np.argsort(words[k])[-50:]}
        if own := set(np.flatnonzero(row)):
            right.append(len(own & listed) >= (5 if len(own) >= 10 else len(own) / 2))
    assert 0.2 < np.mean(right) < 0.8
    assert measures.overlap_accuracy(mixtures, words, sparse.csr_array(counts)) == np.mean(right)


def test_npmi(corpus):
    _, words, counts = corpus
    present = counts > 0

    def pair(a, b):
        both, apart = np.mean(present[:, a] & present[:, b]), present[:, [a, b]].mean(0).prod()
        return np.log(both / apart) / -np.log(both) if both else -1

    expected = [np.mean([pair(*p) for p in combinations(np.argsort(w)[-10:], 2)]) for w in words]
    np.testing.assert_allclose(measures.npmi(words, sparse.csr_array(counts)), expected)


def test_holding_out_splits_the_tokens(corpus):
    counts = sparse.csr_array(3 * corpus[2])
    kept, held = measures.hold_out(np.random.default_rng(0), {"text": counts})
    np.testing.assert_allclose((kept["text"] + held["text"]).toarray(), 3 * corpus[2], atol=1e-5)
    assert held["text"].sum() / counts.sum() == pytest.approx(0.2, abs=0.03)
