"""Compares two arms on the same cases, and says what the results show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from skill_evals.analysis.arms import ArmResults, arms_of, pairs_among, percent
from skill_evals.analysis.metrics import Metric, moved
from skill_evals.analysis.pairing import CheckFlip, Pair, UnpairedCase, line_up
from skill_evals.analysis.preference import Preference
from skill_evals.analysis.score_gates import fallen_steps
from skill_evals.core.case import is_critical
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.events import NO_SKILL
from skill_evals.runlog.run import Run
from skill_evals.stats import paired
from skill_evals.stats.intervals import ALPHA
from skill_evals.stats.paired import MARGIN, PairedDifferences

FLOOR = 0.8


class ComparisonVerdict(StrEnum):
    """Whether two arms differ, are equivalent, or cannot be told apart on these cases."""

    DIFFERS = "differs"
    EQUIVALENT = "equivalent"
    INCONCLUSIVE = "inconclusive"


def points(difference: float) -> str:
    return f"{round(100 * difference, 1) + 0.0:+.1f}"


def difference_text(paired: PairedDifferences) -> str:
    if paired.mean is None:
        return "unknown, as no case has a verdict on both"
    low, high = map(points, paired.interval)
    cases = count(paired.n, "case")
    return f"{points(paired.mean)} points (95% interval {low} to {high}) on {cases}"


@dataclass(frozen=True)
class Comparison:
    """A paired comparison of two arms on the same cases.

    To be equivalent they must disagree on less than `margin` of the cases, and each pass at least
    `floor`.
    """

    first: ArmResults
    second: ArmResults
    margin: float = MARGIN
    floor: float = FLOOR
    preference: Preference | None = None

    @cached_property
    def _lined_up(self) -> tuple[list[Pair], list[UnpairedCase]]:
        return line_up(self.first, self.second)

    @property
    def pairs(self) -> list[Pair]:
        return self._lined_up[0]

    @cached_property
    def decided(self) -> list[Pair]:
        return [pair for pair in self.pairs if not pair.is_open]

    @property
    def open_cases(self) -> int:
        return len(self.pairs) - len(self.decided)

    @property
    def set_aside(self) -> list[UnpairedCase]:
        open_ = (UnpairedCase(p.id, f"no verdict: {p.change}") for p in self.pairs if p.is_open)
        return [*open_, *self._lined_up[1]]

    @property
    def flipped(self) -> list[Pair]:
        return [pair for pair in self.decided if pair.difference]

    @cached_property
    def flipped_checks(self) -> list[CheckFlip]:
        """For reading only. Checks of one case are not independent, so the test counts cases."""
        same = (pair for pair in self.pairs if pair.is_open or not pair.difference)
        return [flip for pair in same for flip in pair.flipped_checks]

    @cached_property
    def idle_checks(self) -> list[tuple[str, str]]:
        """The checks, with their case ids, that always held even without the skill."""
        if NO_SKILL not in (self.first.arm.skill, self.second.arm.skill):
            return []
        return [(pair.id, name) for pair in self.pairs for name in pair.held_throughout]

    @cached_property
    def moved_metrics(self) -> list[tuple[str, Metric, Metric]]:
        """The metrics that differ, on the cases that have a verdict on both arms."""
        first, second = ([s.results[p.id] for p in self.decided] for s in (self.first, self.second))
        return list(moved(first, second))

    @property
    def repeats(self) -> int:
        return min(self.first.repeats, self.second.repeats)

    @cached_property
    def overall(self) -> PairedDifferences:
        return PairedDifferences([pair.difference for pair in self.decided], self.repeats)

    @property
    def by_skill(self) -> dict[str, PairedDifferences]:
        skills = defaultdict(list)
        for pair in self.decided:
            skills[pair.id.partition("/")[0]].append(pair.difference)
        return {skill: PairedDifferences(own, self.repeats) for skill, own in skills.items()}

    @property
    def cases_needed(self) -> int:
        return paired.cases_for_equivalence(self.margin, self.overall.disagreements)

    @cached_property
    def verdict(self) -> ComparisonVerdict:
        if self._differs_at_worst():
            return ComparisonVerdict.DIFFERS
        sound = not self.open_cases and self._clears_floor(self.first, self.second)
        agree = sound and self.overall.agree_within(self.margin)
        return ComparisonVerdict.EQUIVALENT if agree else ComparisonVerdict.INCONCLUSIVE

    @property
    def sentence(self) -> str:
        """The verdict in words. It has no text from users or models, so it needs no escaping."""
        overall = self.overall
        if self.verdict is ComparisonVerdict.DIFFERS:
            gains = sum(pair.difference > 0 for pair in self.flipped)
            losses = len(self.flipped) - gains
            better, won, lost = "second", gains, losses
            if sum(overall.differences) < 0:
                better, won, lost = "first", losses, gains
            return (
                f"The {better} is better on these cases: it won {won} and lost {lost}, which is "
                "too one-sided to put down to chance."
            )
        same = overall.n - len(self.flipped)
        agreed = f"They scored the same on {same} of {count(overall.n, 'case')}"
        if self.verdict is ComparisonVerdict.EQUIVALENT:
            return (
                f"{agreed}, so on cases like these either will do: with 95% confidence they "
                f"disagree on fewer than {self.margin * 100:g}% of them."
            )
        return f"{agreed}. {self._what_is_lacking()}"

    def gate(self, requirement: str) -> tuple[ExitCode, str]:
        """The exit status and message for a requirement, which needs every case compared."""
        if requirement == "equivalent":
            met = self.verdict is ComparisonVerdict.EQUIVALENT
            needs = "the verdict must be equivalent"
        elif requirement == "better":
            met = self.verdict is ComparisonVerdict.DIFFERS and sum(self.overall.differences) > 0
            needs = "the verdict must be differs, in favour of the second"
        else:
            met = self.overall.interval.low > -self.margin and self._clears_floor(self.second)
            needs = (
                f"the interval must lie above {points(-self.margin)} points, and the second must "
                f"pass at least {percent(self.floor)}"
            )
        if any(r.verdict is Verdict.FAIL and is_critical(r.case.tags) for r in self.second.ran):
            return ExitCode.FAILED, "Gate missed: the second fails a critical case."
        if self.open_cases or self._lacks_shards or (met and self.set_aside):
            return ExitCode.INCOMPLETE, "Incomplete: the gate needs every case compared."
        if met and fallen_steps(self.first, self.second):
            return ExitCode.FAILED, "Gate missed: the second's score fell past a rubric's limits."
        return (ExitCode.OK, "Gate met.") if met else (ExitCode.FAILED, f"Gate missed: {needs}.")

    @property
    def _have_the_same_skill(self) -> bool:
        first, second = self.first.results, self.second.results
        return all(first[p.id].case.sha256 == second[p.id].case.sha256 for p in self.pairs)

    @property
    def _lacks_shards(self) -> bool:
        return any(results.run.header.missing_shards for results in (self.first, self.second))

    def _differs_at_worst(self) -> bool:
        direction = sum(self.overall.differences)
        worst = [pair.least_favourable(direction) for pair in self.pairs]
        significant = max(self.overall.p_value, paired.sign_flip_p(worst)) < ALPHA
        return significant and sum(worst) * direction > 0

    def _clears_floor(self, *arms: ArmResults) -> bool:
        return all(round(results.rate or 0, 9) >= self.floor for results in arms)

    def _what_is_lacking(self) -> str:
        if self.open_cases:
            return (
                f"Another {self.open_cases} errored or await a judge, and could change the "
                "picture. Finish the runs, then compare again."
            )
        no_difference = f"To tell them apart, {paired.FEWEST_FLIPS} or more must flip one way"
        if len(self.flipped) >= paired.FEWEST_FLIPS:
            no_difference = "The flips are not one-sided enough to show a difference"
        if not self._clears_floor(self.first, self.second):
            return (
                f"{no_difference}. Nor are they equivalent, which needs both to pass at least "
                f"{percent(self.floor)}: look at the failures first."
            )
        return (
            f"{no_difference}. To call them equivalent within {self.margin * 100:g} points takes "
            f"{self.cases_needed:,} cases with no further disagreement: add "
            f"{self.cases_needed - self.overall.n:,}."
        )

    def interval_notes(self) -> Iterator[str]:
        """Explains an interval that seems to contradict the verdict."""
        differs = self.verdict is ComparisonVerdict.DIFFERS
        if differs and not _leaves_out_zero(self.overall):
            yield (
                "The interval includes 0, as it is built to hold even if a case's repeats tell no "
                "more than one would. The verdict follows the exact test, which uses them all."
            )
        elif differs:
            return
        elif _leaves_out_zero(self.overall) and self.overall.p_value >= ALPHA:
            yield "The interval leaves out 0, but the verdict follows the stricter, exact test."
        elif _leaves_out_zero(self.overall) or self.overall.p_value < ALPHA:
            yield "The interval and p leave out the cases with no verdict, which could undo them."
        elif any(map(_leaves_out_zero, self.by_skill.values())):
            yield (
                "A skill's own interval leaves out 0, but among several that happens by chance. "
                "The verdict is on all cases. To test that skill, compare new runs of it alone."
            )

    def _about_the_repeats(self) -> Iterator[str]:
        first, second = self.first, self.second
        if first.left_out_repeats or second.left_out_repeats:
            yield (
                "A run left out repeats that its verdicts did not need, so each case is compared "
                f"on its first {self.repeats}. A run with --repeat makes them all."
            )
        elif first.repeats != second.repeats:
            yield f"Their repeats differ, so each case is compared on its first {self.repeats}."

    def caveats(self) -> Iterator[str]:
        first, second = self.first, self.second
        yield from self._about_the_repeats()
        if str(first.run.header.judge) != str(second.run.header.judge):
            yield "They had different judges, which may be the cause of a difference."
        if first.arm.skill != second.arm.skill and self._have_the_same_skill:
            yield "The skill is the same in both, so this says nothing of an edit to it."
        yield from self.interval_notes()
        if fallen := fallen_steps(first, second):
            yield (
                f"In {count(len(fallen), 'step')} the second's score fell past the rubric's "
                "threshold or max_drop, which pass rates do not show."
            )
        if self._lacks_shards:
            yield "A run lacks some of its shards."
        for which, results in (("first", first), ("second", second)):
            if results.run.judged_itself(results.arm):
                yield f"The {which} was judged by its own model, which may favour it."
            if results.arm.skill != NO_SKILL:
                continue
            cases = [result.case for result in results.ran]
            if bound := sum(not c.calls_a_model or c.should_trigger is not None for c in cases):
                yield (
                    f"Scripts and triggers ({bound:,}) cannot run or fire without "
                    "the skill, so their share of the difference does not show that it helps."
                )
            if untold := sum(case.lacks_an_output_spec for case in cases):
                yield (
                    f"{count(untold, 'case')} had no output-spec.md, so with no skill the model "
                    "may not have known the format."
                )


def _leaves_out_zero(paired: PairedDifferences) -> bool:
    return paired.interval.low * paired.interval.high > 0


def require_shared_cases(comparison: Comparison) -> None:
    if not comparison.pairs:
        example = "".join(f"; {case.id}: {case.why}" for case in comparison.set_aside[:3])
        raise SkillEvalError(
            "there is nothing to compare. Looked for cases that both arms ran, with the same id, "
            f"input and checks{example}."
        )


def comparisons_in(run: Run) -> list[Comparison]:
    return comparisons_among(arms_of(run))


def comparisons_among(arms: Sequence[ArmResults]) -> list[Comparison]:
    found = (Comparison(*pair) for pair in pairs_among(arms))
    return [comparison for comparison in found if comparison.pairs]
