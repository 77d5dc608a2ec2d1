"""Values from R's contingencytables, from tau-bench, and for the example input of Lee et al."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_evals.stats.correction import Share, corrected_interval, corrected_rate
from skill_evals.stats.intervals import clopper_pearson_upper, tango, wilson
from skill_evals.stats.paired import (
    FEWEST_FLIPS,
    PairedDifferences,
    cases_for_equivalence,
    sign_flip_p,
)
from skill_evals.stats.reliability import pass_at_k, pass_hat_k


def test_wilson():
    assert wilson(13, 16) == pytest.approx((0.5699, 0.9341), abs=5e-5)


def test_mcnemar_and_tango():
    paired = PairedDifferences([1] * 6 + [-1] * 16 + [0] * 139)
    assert paired.p_value == pytest.approx(0.052479, abs=5e-7)
    assert paired.interval == pytest.approx((-0.1240, -0.0054), abs=5e-5)
    assert tango(3, 0, 3) == pytest.approx((-0.1230, 1), abs=5e-5)


def test_pass_hat_k_of_gpt_4o_on_the_airline_tasks():
    passes = [0] * 14 + [1] * 12 + [2] * 10 + [3] * 4 + [4] * 10
    assert [pass_hat_k(passes, 4, k) for k in (1, 2, 3, 4)] == pytest.approx(
        [0.42, 0.273, 0.22, 0.2], abs=5e-4
    )
    assert [pass_at_k(passes, 4, k) for k in (1, 4)] == pytest.approx([0.42, 36 / 50])


def test_the_rate_corrected_for_a_judge():
    shares = Share(400, 1000), Share(140, 200), Share(180, 200)
    assert corrected_rate(*shares) == pytest.approx(0.1667, abs=5e-5)
    assert corrected_interval(*shares) == pytest.approx((0.0564, 0.2627), abs=5e-5)


@pytest.mark.parametrize(("margin", "cases"), [(0.2, 14), (0.1, 29), (0.05, 59)])
def test_the_cases_that_equivalence_needs(margin, cases):
    assert cases_for_equivalence(margin) == cases
    assert [PairedDifferences([0] * n).agree_within(margin) for n in (cases - 1, cases)] == [
        False,
        True,
    ]


def test_six_flips_are_the_fewest_that_show_a_difference():
    assert sign_flip_p([1] * 5) > 0.05 > sign_flip_p([1] * FEWEST_FLIPS) == 1 / 32


def test_large_suites_do_not_overflow():
    assert clopper_pearson_upper(1000, 10_000) == pytest.approx(0.1051, abs=1e-4)
    assert sign_flip_p([1, -1] * 2000) == pytest.approx(1)


@given(st.lists(st.integers(-4, 4), max_size=8))
def test_the_sign_flip_test_agrees_with_trying_every_flip(differences):
    flips = list(itertools.product(*[(each, -each) for each in differences]))
    as_extreme = sum(abs(sum(flip)) >= abs(sum(differences)) for flip in flips)
    assert sign_flip_p(differences) == pytest.approx(as_extreme / len(flips))


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=30))
def test_swapping_the_arms_mirrors_the_interval(differences):
    one, other = (
        PairedDifferences(differences, 3),
        PairedDifferences([-each for each in differences], 3),
    )
    assert -1 <= one.interval.low <= one.mean <= one.interval.high <= 1
    assert one.interval == pytest.approx((-other.interval.high, -other.interval.low), abs=1e-6)
