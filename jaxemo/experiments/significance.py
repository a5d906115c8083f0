"""Paired tests between methods that were scored on the same splits."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr

from jaxemo.experiments.splits import Split

COLUMNS = ("metric", "method", "other", "runs", "difference", "t", "p", "p_holm")


def paired_t(differences: np.ndarray, overlap: float = 0.0) -> tuple[float, float]:
    """t and the two-sided p for a mean difference of zero.

    Runs share training images, so their differences are correlated and a plain t-test finds
    effects that are not there. With `overlap` = test size / training size this is the corrected
    resampled t-test of Nadeau and Bengio (2003), which widens the variance to allow for that.
    """
    count, mean = len(differences), differences.mean()
    if count < 2 or not differences.any():
        return 0.0, 1.0
    with np.errstate(divide="ignore"):
        t = mean / np.sqrt((1 / count + overlap) * differences.var(ddof=1))
    return float(t), float(2 * stdtr(count - 1, -abs(t)))


def holm(p: np.ndarray) -> np.ndarray:
    """p-values that allow for making all these tests at once.

    >>> holm(np.array([0.04, 0.01, 0.03])).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p, kind="stable")
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def paired_tests(
    scores: Mapping[str, Mapping[str, pd.DataFrame]], splits: Sequence[Split]
) -> pd.DataFrame:
    """Every pair of methods on every metric, over the runs that both have.

    `scores[method][run]` has a row per test image. A pair with one run in common is tested over
    that run's images, which says nothing about other training sets.
    """
    means = {
        method: pd.DataFrame({run: frame.mean() for run, frame in runs.items()}).T
        for method, runs in scores.items()
    }
    rows = []
    for method, other in combinations(scores, 2):
        shared = [s for s in splits if s.run in scores[method] and s.run in scores[other]]
        runs = [split.run for split in shared]
        if len(shared) > 1:
            differences = means[method].loc[runs] - means[other].loc[runs]
            overlap = float(np.mean([len(split.test) / len(split.train) for split in shared]))
        elif shared:
            differences, overlap = scores[method][runs[0]] - scores[other][runs[0]], 0.0
        else:
            continue
        for metric, column in differences.items():
            t, p = paired_t(column.to_numpy(), overlap)
            rows.append((metric, method, other, len(runs), column.mean(), t, p, p))
    tests = pd.DataFrame(rows, columns=COLUMNS)
    for _, family in tests.groupby("metric"):
        tests.loc[family.index, "p_holm"] = holm(family["p"].to_numpy())
    return tests
