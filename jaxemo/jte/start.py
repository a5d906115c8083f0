"""Where all engines start: the word counts of clusters of posts.

Fits from here need a fraction of the steps of a random start, and end at better optima.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from jaxemo.jte.problem import Counts, Priors, post_count

SAMPLE_PAIRS = 1_000_000
LLOYD_STEPS = 3
SPARE = 2  # Clusters per component. Merging the spare ones leaves no large theme without one.
SMOOTHING = 0.3


def starting_counts(rng: np.random.Generator, counts: Counts, priors: Priors) -> dict:
    """[K, V] pseudo-counts per stream, which tell the components apart in the first step."""
    if any((prior != prior[:1]).any() for prior in priors.words.values()):
        # Seeds, or an earlier fit, already say which is which; only ties are left to break.
        return {
            name: prior.min() * rng.random(prior.shape, np.float32) ** 4
            for name, prior in priors.words.items()
        }
    share = min(1, SAMPLE_PAIRS / sum(matrix.nnz for matrix in counts.values()))
    rows = rng.random(post_count(counts)) < share
    rows[np.sum([matrix.sum(1) for matrix in counts.values()], 0).argmax()] = True
    sample = {name: matrix[rows] if share < 1 else matrix for name, matrix in counts.items()}
    together = sparse.hstack([priors.weights[name] * sample[name] for name in sample], "csr")
    members = _cluster(rng, together, SPARE * priors.components)
    groups = next(g for g in mergers((members @ together).toarray()) if len(g) == priors.components)
    members = sparse.csr_array(groups) @ members
    return {
        name: (members @ matrix).toarray()
        + (SMOOTHING / priors.components * matrix.sum(0))[None]
        + priors.words[name].min() * rng.random((priors.components, 1), np.float32)
        for name, matrix in sample.items()
    }


def mergers(word_counts: np.ndarray) -> Iterator[np.ndarray]:
    """Membership matrices [n, C] for n = C, C − 1, …, 1, of C components with counts [C, V].

    This is Ward's method on the square roots of the word distributions, weighted by tokens, which
    approximates the likelihood that a merger loses.
    """
    sizes = word_counts.sum(1, dtype=np.float64) + 1e-6
    roots = np.sqrt(word_counts / sizes[:, None].astype(np.float32))
    gram = (roots @ roots.T).astype(np.float64)
    distances = np.diag(gram)[:, None] + np.diag(gram)[None] - 2 * gram
    costs = distances / (1 / sizes[:, None] + 1 / sizes[None])
    np.fill_diagonal(costs, np.inf)
    groups, alive = np.eye(len(sizes), dtype=np.float32), np.ones(len(sizes), bool)
    yield groups[alive]
    for _ in range(len(sizes) - 1):
        kept, gone = divmod(int(costs.argmin()), len(sizes))
        merged = (sizes + sizes[kept]) * costs[kept] + (sizes + sizes[gone]) * costs[gone]
        merged = (merged - sizes * costs[kept, gone]) / (sizes + sizes[kept] + sizes[gone])
        costs[kept] = costs[:, kept] = merged
        costs[gone] = costs[:, gone] = np.inf
        sizes[kept] += sizes[gone]
        groups[kept] += groups[gone]
        alive[gone] = False
        yield groups[alive]


def _cluster(rng: np.random.Generator, counts: sparse.csr_array, clusters: int) -> sparse.csr_array:
    """The membership matrix [clusters, D] of spherical k-means on tf-idf."""
    posts, words = counts.shape
    rarity = np.log((posts + 2) / (np.bincount(counts.indices, minlength=words) + 1))
    points = counts.copy()
    points.data *= rarity.astype(np.float32)[points.indices]
    points = _unit_rows(points)
    lengths = counts.sum(1).astype(np.float64)
    too_few = int(np.count_nonzero(lengths)) < clusters
    centres = points[rng.choice(posts, clusters, replace=too_few, p=lengths / lengths.sum())]
    fallback = rng.integers(clusters, size=posts)
    for _ in range(LLOYD_STEPS):
        similarity = points @ centres.T.toarray(order="C")
        nearest = similarity.argmax(1)
        nearest = np.where(similarity[np.arange(posts), nearest] > 0, nearest, fallback)
        members = sparse.csr_array(
            (np.ones(posts, np.float32), (nearest, np.arange(posts))), shape=(clusters, posts)
        )
        centres = _unit_rows(members @ points)
    return members


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    squares = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
    matrix.data /= np.repeat(np.sqrt(squares.sum(1)), np.diff(matrix.indptr))
    return matrix
