import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from skill_evals.stats.accuracy import ConfusionMatrix, ReweightedMatrix
from skill_evals.stats.scores import lower_bound, t_quantile


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 11, 30, 999])
def test_t_against_scipy(freedom):
    assert t_quantile(0.95, freedom) == pytest.approx(stats.t.ppf(0.95, freedom))


@given(st.lists(st.sampled_from([0, 0.25, 0.5, 1]), min_size=2).filter(lambda s: len(set(s)) > 1))
def test_the_bound_against_scipy(scores):
    low = stats.ttest_1samp(scores, 0, alternative="greater").confidence_interval().low
    assert lower_bound(scores, [0.3] * len(scores)) == pytest.approx(max(0, low), abs=1e-9)


def test_one_heavy_case_is_not_many_cases():
    assert lower_bound([1, 0.5, 0.5, 0.5], [20, 1, 1, 1]) == 0


def test_reweighted_intervals_cover_the_truth():
    draw, covered = random.Random(1), 0
    specificity = 50 * 0.9 / (50 * 0.9 + 450 * 0.1)
    for _ in range(1000):
        passes, fails = (sum(draw.random() < 0.9 for _ in range(15)) for _ in range(2))
        sample = ConfusionMatrix(passes, 15 - passes, fails, 15 - fails)
        low, high = ReweightedMatrix(sample, 450, 50).specificity.interval
        covered += low <= specificity <= high
    assert covered >= 930
