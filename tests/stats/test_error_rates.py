import runpy
from statistics import fmean

from support.project import REPO

SCRIPT = runpy.run_path(str(REPO / "tools/skill-evals/benchmarks/error_rates.py"))


def test_intervals_cover_equivalence_is_rarely_false_and_the_manual_has_the_figures():
    grid = SCRIPT["measure_grid"]()
    for repeats in SCRIPT["REPEATS"]:
        rates, differences, false = zip(
            *(v for c, v in grid.items() if c.repeats == repeats), strict=True
        )
        assert min(fmean(rates), fmean(differences)) >= 0.94
        assert max(false) <= 0.05
    assert SCRIPT["table"](grid) in (REPO / "docs/statistics.md").read_text(encoding="utf-8")


def test_without_repeats_no_size_of_suite_exceeds_the_false_rate():
    cells = [SCRIPT["Cell"](cases, 0.95, 1, True) for cases in range(5, 51)]
    assert 0.04 < max(SCRIPT["measure"](cell)[2] for cell in cells) <= 0.05
