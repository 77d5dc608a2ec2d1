"""A Markdown report for a job summary or a comment on a pull request, failures first."""

from collections.abc import Iterator, Sequence

from skill_evals.analysis.arms import arms_of
from skill_evals.analysis.comparison import Comparison, comparisons_in
from skill_evals.analysis.decision import Decision, GateNote
from skill_evals.core.formatting import count
from skill_evals.core.verdicts import Verdict
from skill_evals.reports.comparison_text import comparison_markdown
from skill_evals.reports.markup import block, cell, code, table
from skill_evals.runlog.run import Result, Run
from skill_evals.runlog.summary import Tally, replay_notice, spending

MARK = "<!-- skill-eval report -->"
# GitHub takes 65,536 characters in a comment, and 1 MiB in a job summary.
_MOST_BYTES = 60_000
_MOST_ITEMS = 20
_TITLES = {
    Verdict.FAIL: "Failed",
    Verdict.ERROR: "Errored",
    Verdict.MANUAL: "Awaiting a judge",
    Verdict.SKIP: "Skipped",
    Verdict.PASS: "Passed",
}


def of_run(run: Run, decision: Decision) -> str:
    return _within_limit([*_overview(run, decision), *_cases(run)])


def of_comparisons(comparisons: Sequence[Comparison], gate_lines: Sequence[str]) -> str:
    parts = [part for comparison in comparisons for part in comparison_markdown(comparison)]
    return _within_limit([f"{MARK}\n## Skill evals: comparison", *gate_lines, *parts])


def _overview(run: Run, decision: Decision) -> Iterator[str]:
    yield f"{MARK}\n## Skill evals: {decision.headline.lower()}"
    tallies = [(arm, Tally.of(run.results(arm))) for arm in run.header.arms]
    yield table(
        ["Model", "Passed", "Failed", "Manual", "Errored", "Skipped"],
        [[cell(a.name), t.passed, t.failed, t.manual, t.errored, t.skipped] for a, t in tallies],
    )
    yield from (f"{code(a.name)}: {a.checks_text}" for a in arms_of(run) if a.checks_text)
    if notice := replay_notice(run):
        yield f"**{notice}**"
    yield from map(_finding, decision.in_full)
    if spent := [f"- {code(name)}: {spend}" for name, spend in spending(run)]:
        yield "\n".join(spent)
    for results in arms_of(run):
        if results.reliability_text:
            yield f"{code(results.name)}: {results.reliability_text}"
    for comparison in comparisons_in(run):
        yield from comparison_markdown(comparison)


def _finding(finding: GateNote) -> str:
    items = [f"- {code(item)}" for item in finding.items[:_MOST_ITEMS]]
    if more := finding.items[_MOST_ITEMS:]:
        items.append(f"- and {len(more):,} more")
    arm = f" {code(finding.about)}" if finding.about else ""
    return "\n".join([f"**{finding.text}**{arm}", *items])


def _cases(run: Run) -> Iterator[str]:
    results = [result for result in run.results() if result.arm.under_test]
    for verdict, title in _TITLES.items():
        chosen = [result for result in results if result.verdict is verdict]
        for index, result in enumerate(chosen):
            heading = "" if index else f"### {title} ({len(chosen):,})\n\n"
            yield heading + _case(result, run.label(result.arm))


def _case(result: Result, label: str) -> str:
    name = code(result.case.id + label) + (" (replayed)" if result.replayed else "")
    if result.verdict is Verdict.PASS:
        return f"- {name}"
    return f"{name}\n\n" + block("\n".join(result.reasons))


def _within_limit(parts: list[str]) -> str:
    size = 0
    for index, part in enumerate(parts):
        size += len(part.encode()) + 2
        if size > _MOST_BYTES:
            left = count(len(parts) - index, "more item")
            parts = [*parts[:index], f"_{left} did not fit. The run log has all of them._"]
            break
    return "\n\n".join(parts) + "\n"
