"""Results as lines of text. Nothing that a case or a model says can start a line of its own."""

import textwrap
from collections.abc import Iterator

import click

from skill_evals.analysis.arms import arms_of
from skill_evals.analysis.comparison import comparisons_in
from skill_evals.analysis.decision import Decision
from skill_evals.core.formatting import count, one_line, visible
from skill_evals.core.verdicts import Grade, Verdict
from skill_evals.engine.estimate import CallEstimate, Forecast
from skill_evals.reports.comparison_text import comparison_lines
from skill_evals.reports.work import reply_parts, system_prompt
from skill_evals.runlog.run import Result, Run
from skill_evals.runlog.summary import Tally, replay_notice
from skill_evals.stats.paired import FEWEST_FLIPS, MARGIN

_COLOURS = {
    Verdict.PASS: "green",
    Verdict.FAIL: "red",
    Verdict.ERROR: "magenta",
    Verdict.MANUAL: "yellow",
    Verdict.SKIP: "cyan",
}


def result_lines(run: Run, result: Result, *, verbose: bool, colour: bool) -> Iterator[str]:
    yield heading(run, result, colour)
    if len(result.trials) > max(1, result.count(Verdict.PASS)):
        yield f"  {result.standing}, and needs {result.need}"
    if result.score is not None:
        yield f"  score {result.score:.2f}"
    for reason in result.reasons:
        first, *rest = visible(reason).split("\n")
        yield f"  {first}"
        yield from (f"    | {line}" for line in rest)
    for note in dict.fromkeys(note for trial in result.trials for note in trial.grade.notes):
        yield f"  note: {one_line(note)}"
    if result.replayed and not run.header.replay:  # In a replay, the summary says it of all.
        yield "  note: replayed"
    if verbose and result.trials:
        yield from _evidence(result)


def heading(run: Run, result: Result, colour: bool) -> str:
    name = one_line(result.case.id + run.label(result.arm))
    return f"{verdict_label(result.verdict, colour)} {name}"


def check_lines(case_id: str, grade: Grade, *, colour: bool) -> Iterator[str]:
    """Every check, and not only those that failed."""
    yield f"{verdict_label(grade.verdict, colour)} {one_line(case_id)}"
    for outcome in grade.outcomes:
        yield f"  {outcome.status:<8} {one_line(outcome.reason)}"
    yield from (f"  note: {one_line(note)}" for note in grade.notes)


def verdict_label(verdict: Verdict, colour: bool) -> str:
    text = f"{verdict:<7}"
    return click.style(text, fg=_COLOURS[verdict], bold=True) if colour else text


def closing_lines(run: Run, decision: Decision, only_finished: bool) -> Iterator[str]:
    if notice := replay_notice(run):
        yield notice
    arms = arms_of(run)
    for results in arms:
        if results.checks_text and not only_finished:
            yield one_line(f"{results.checks_text}{run.label(results.arm)}")
    for results in arms:
        tally = Tally.of(r for r in results.results.values() if r.finished or not only_finished)
        yield one_line(f"{tally}{run.label(results.arm)}")
    for results in arms:
        if results.reliability_text:
            yield one_line(f"{results.reliability_text}{run.label(results.arm)}")
    for finding in decision.shown:
        yield one_line(finding.title + (":" if finding.items else "."))
        yield from (f"  {one_line(item)}" for item in finding.items)
    if decision.gated:
        yield f"{decision.headline}."
    for comparison in comparisons_in(run):
        yield ""
        yield from comparison_lines(comparison)


def forecast_lines(forecast: Forecast) -> Iterator[str]:
    yield f"Would run {count(forecast.cases, 'case')}."
    yield from (_estimate_line(arm.name, arm) for arm in forecast.arms)
    if judge := forecast.judge:
        yield _estimate_line(f"judge {judge.name}", judge)
    if (least := forecast.smallest_difference) is None:
        yield f"In a comparison, fewer than {FEWEST_FLIPS} cases can show no difference at all."
    else:
        points = f"{100 * least:.1f} points"
        yield f"In a comparison, the smallest difference they could show is {points}."
    yield (
        f"To show equivalence within {100 * MARGIN:g} points takes at least "
        f"{forecast.cases_for_equivalence} cases."
    )


def _estimate_line(name: str, estimate: CallEstimate) -> str:
    bound = "at most " if estimate.at_most else ""
    stored = f" ({estimate.stored:,} more already stored)" if estimate.stored else ""
    cost = "" if estimate.cost is None else f", cost about {estimate.cost:.4f}"
    return (
        f"{one_line(name)}: {bound}{count(estimate.calls, 'call')}{stored}, about "
        f"{estimate.input_tokens:,} tokens in and {estimate.output_tokens:,} out{cost}"
    )


def _evidence(result: Result) -> Iterator[str]:
    yield quoted("SYSTEM PROMPT", system_prompt(result))
    yield quoted("USER PROMPT", result.case.user)
    for trial in result.trials:
        for event in (each for each in trial.replies if not each.step):
            if event.prompt:
                yield quoted("JUDGE'S PROMPT", event.prompt.text)
            yield quoted("JUDGE'S REPLY" if event.prompt else "REPLY", event.reply.text)
            yield from (quoted(one_line(t), text) for t, text in reply_parts(event.reply))


def quoted(title: str, text: str) -> str:
    return f"  --- {title} ---\n" + textwrap.indent(visible(text).rstrip(), "  | ", lambda _: True)
