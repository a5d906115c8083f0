import numpy as np
import pytest
from scipy import stats

from jaxemo.experiments.significance import paired_t


def test_without_overlap_it_is_the_plain_paired_test():
    differences = np.random.default_rng(0).normal(0.3, 1, 12)
    expected = stats.ttest_1samp(differences, 0)
    assert paired_t(differences) == pytest.approx((expected.statistic, expected.pvalue))


def test_overlapping_splits_do_not_make_equal_methods_differ():
    # Two methods are equally good overall, but each data set of 100 images favours one by chance.
    random, false_alarms = np.random.default_rng(0), []
    for _ in range(400):
        per_image = random.normal(size=100)
        runs = np.array([random.permutation(per_image)[:20].mean() for _ in range(20)])
        false_alarms.append([paired_t(runs, overlap)[1] < 0.05 for overlap in (0, 20 / 80)])
    plain, corrected = np.mean(false_alarms, axis=0)
    assert plain > 0.25
    assert 0.01 < corrected < 0.09


def test_differences_that_never_vary():
    assert paired_t(np.zeros(5), 0.25) == (0, 1)
    assert paired_t(np.full(5, 0.5), 0.25)[1] == 0
