"""A Markdown report for a job summary or a comment on a pull request, failures first."""

import re
from collections.abc import Iterable, Iterator

from skill_evals.core.text import count, one_line, shorten, visible
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.run import Result, Run
from skill_evals.reports.gates import Decision, Finding
from skill_evals.reports.summary import Tally, replay_notice, spending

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


def markdown(run: Run, decision: Decision) -> str:
    return _within_limit([*_overview(run, decision), *_cases(run)])


def code(text: str) -> str:
    """A code span, in which no markup, link or @mention comes alive."""
    text = one_line(shorten(text, 300))
    ticks = _longer_than_any_in(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text.strip() else f"`{text}`"


def cell(text: str) -> str:
    # A table takes a bar after two backslashes as a border, so those are spelled out.
    return code(text.replace("\\|", "\\u005c|")).replace("|", "\\|")


def table(heads: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    heads = list(heads)
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _block(text: str) -> str:
    text = visible(shorten(text, 1500))
    fence = _longer_than_any_in(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _longer_than_any_in(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _overview(run: Run, decision: Decision) -> Iterator[str]:
    yield f"{MARK}\n## Skill evals: {decision.headline.lower()}"
    tallies = [(arm, Tally.of(run.results(arm))) for arm in run.header.arms]
    yield table(
        ["Model", "Passed", "Failed", "Manual", "Errored", "Skipped"],
        [[cell(a.name), t.passed, t.failed, t.manual, t.errored, t.skipped] for a, t in tallies],
    )
    if notice := replay_notice(run):
        yield f"**{notice}**"
    yield from map(_finding, decision.shown)
    if spent := [f"- {code(name)}: {spend}" for name, spend in spending(run)]:
        yield "\n".join(spent)


def _finding(finding: Finding) -> str:
    items = [f"- {code(item)}" for item in finding.items[:_MOST_ITEMS]]
    if more := finding.items[_MOST_ITEMS:]:
        items.append(f"- and {len(more):,} more")
    arm = f" {code(finding.arm)}" if finding.arm else ""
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
    return f"{name}\n\n{_block(chr(10).join(result.reasons))}"


def _within_limit(parts: list[str]) -> str:
    size = 0
    for index, part in enumerate(parts):
        size += len(part.encode()) + 2
        if size > _MOST_BYTES:
            left = count(len(parts) - index, "more item")
            parts = [*parts[:index], f"_{left} did not fit. The run log has all of them._"]
            break
    return "\n\n".join(parts) + "\n"
