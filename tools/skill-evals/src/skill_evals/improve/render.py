"""A search's plan and its outcome, as lines, as JSON, as Markdown and as a patch."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from skill_evals.analysis.comparison import difference_text
from skill_evals.analysis.decision import GateNote
from skill_evals.core.errors import display_path
from skill_evals.core.files import read_exactly
from skill_evals.core.formatting import count, listed
from skill_evals.core.patch import unified_diff
from skill_evals.improve.outcome import ImprovementVerdict, Outcome
from skill_evals.improve.parts import as_saved
from skill_evals.improve.plan import Plan
from skill_evals.improve.session import PATCH, REPORT
from skill_evals.improve.split import TEST_LOG
from skill_evals.reports import markdown
from skill_evals.reports.markup import block, code
from skill_evals.stats.paired import FEWEST_FLIPS
from skill_evals.suites.project import git_work_tree


def plan_lines(plan: Plan) -> Iterator[str]:
    how = "the holdout cases" if plan.uses_holdout else "a seeded half"
    searched, tested = (count(len(each), "case") for each in (plan.search_cases, plan.test_cases))
    yield f"Improving the {plan.part} of {plan.skill.name} on {searched}."
    yield f"Set aside for the test: {tested}, {how}."
    if plan.twins:
        yield f"Twins of test cases, run only for a veto: {count(len(plan.twins), 'case')}."
    if plan.smallest_gain is None:
        yield (
            f"They can show no gain of any size, as that takes {FEWEST_FLIPS} cases or more. The "
            "verdict will be inconclusive."
        )
    else:
        yield (
            f"The smallest gain that they could show is {100 * plan.smallest_gain:.0f} points, and "
            "only if no case gets worse."
        )
    yield f"Of {count(plan.max_calls, 'call')}, {plan.final_calls:,} or more are for the test."


def plan_data(plan: Plan) -> dict[str, Any]:
    return {
        "skill": display_path(plan.skill.path),
        "part": plan.part,
        "search_cases": [case.id for case in plan.search_cases],
        "test_cases": [case.id for case in plan.test_cases],
        "smallest_gain": plan.smallest_gain,
    }


def lines(outcome: Outcome) -> Iterator[str]:
    yield from _findings(outcome)
    if outcome.vetoed_by:
        yield f"Cases that did not hold up: {listed(outcome.vetoed_by)}"
    yield from map(str, outcome.notes)
    yield f"Report: {display_path(outcome.folder / REPORT)}"
    patch_file = shlex.quote(display_path(outcome.folder / PATCH))
    if outcome.verdict is ImprovementVerdict.BETTER:
        yield f"The skill is unchanged. To take the new {outcome.plan.part}: git apply {patch_file}"
    elif outcome.winner:
        yield f"The skill is unchanged. The winner is not shown to be better: {patch_file}"


def _findings(outcome: Outcome) -> Iterator[str]:
    """They have no text from users or models."""
    search, comparison = outcome.search, outcome.comparison
    if comparison is None:
        yield f"Verdict: {outcome.verdict}. No candidate beat the original, even in the search."
    else:
        yield f"Verdict: {outcome.verdict}. The gain is {difference_text(comparison.overall)}."
        won = sum(pair.difference > 0 for pair in comparison.flipped)
        yield (
            f"On cases that the search never saw, the winner gained {won} and lost "
            f"{len(comparison.flipped) - won}: p = {comparison.overall.p_value:.3f}."
        )
        if comparison.open_cases:
            yield f"{count(comparison.open_cases, 'case')} had no verdict, and counted against it."
    if outcome.vetoed_by:
        yield "The winner is vetoed, as it fails a critical case, or twins of test cases regressed."
    if comparison and outcome.earlier_tests:
        yield (
            f"Some of these test cases were used {count(outcome.earlier_tests, 'time')} before. "
            "Each use makes a lucky verdict likelier, so add new ones."
        )
    yield (
        f"The search tried {count(search.candidates, 'candidate')}, refused {search.refused} of "
        f"them, and ended as {search.ended}. In all it made {count(outcome.calls, 'call')}."
    )
    if comparison:
        yield (
            f"In the search the winner passed {search.winner_passed} of "
            f"{len(outcome.plan.search_cases)}, and the original {search.original_passed}. It was "
            "chosen for that, so that is no evidence."
        )


def data(outcome: Outcome) -> dict[str, Any]:
    overall = outcome.comparison.overall if outcome.comparison else None
    measured = overall if overall and overall.n else None
    return {
        "verdict": outcome.verdict,
        "difference": measured and measured.mean,
        "interval": measured and list(measured.interval),
        "p_value": measured and measured.p_value,
        "vetoed_by": outcome.vetoed_by,
        "notes": list(map(str, outcome.notes)),
        "earlier_tests": outcome.earlier_tests,
        "calls": outcome.calls,
        "patch": outcome.winner and display_path(outcome.folder / PATCH),
        "report": display_path(outcome.folder / REPORT),
        "log": outcome.winner and display_path(outcome.folder / TEST_LOG),
        "search": asdict(outcome.search),
        **plan_data(outcome.plan),
    }


def patch(outcome: Outcome) -> str:
    """Its path starts where `git apply` starts: at the work tree, or else here."""
    assert outcome.winner
    path = outcome.plan.skill.path.resolve()
    top = git_work_tree(path.parent) or Path.cwd()
    name = path.relative_to(top).as_posix() if path.is_relative_to(top) else path.name
    saved, edited = read_exactly(path), outcome.plan.version(outcome.winner).document.text
    return unified_diff(name, saved, as_saved(saved, edited))


def report(outcome: Outcome) -> str:
    plan = outcome.plan
    headline, *others = _findings(outcome)
    parts = [markdown.MARK, f"# The {plan.part} of {code(plan.skill.name)}", f"**{headline}**"]
    models = {"Model": plan.model, "Judge": plan.judge, "Proposer": plan.proposer}
    facts = [*others, *(f"{role}: {code(each.name)}" for role, each in models.items() if each)]
    facts += [f"Vetoed by {code(case_id)}" for case_id in outcome.vetoed_by]
    facts += map(_as_markdown, outcome.notes)
    parts.append("\n".join(f"- {fact}" for fact in facts))
    if outcome.comparison:
        flips = [f"- {code(pair.id)}: {pair.change}" for pair in outcome.comparison.flipped]
        parts += ["## Test cases that flipped", "\n".join(flips) or "None."]
        parts += ["## The change", block(patch(outcome), most=None)]
    return "\n\n".join(parts) + "\n"


def _as_markdown(note: GateNote) -> str:
    about = ", ".join(map(code, filter(None, (note.about, *note.items))))
    return f"{note.text}: {about}" if about else note.text
