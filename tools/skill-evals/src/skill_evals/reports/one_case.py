"""One case of a run, told whole: what was sent, what was said and done, and each check."""

from collections.abc import Iterator

from skill_evals.core.check import Judgment
from skill_evals.core.formatting import one_line, visible
from skill_evals.core.model import Role
from skill_evals.core.reply import Reply, Stop
from skill_evals.reports.terminal import heading, quoted, verdict_label
from skill_evals.reports.work import reply_parts, system_prompt
from skill_evals.runlog.lookup import name_of
from skill_evals.runlog.run import Result, Run, Trial


def case_lines(run: Run, result: Result, *, verbose: bool, colour: bool) -> Iterator[str]:
    """The checks come last, where a terminal leaves the reader."""
    case = result.case
    yield heading(run, result, colour)
    facts = {
        "name": name_of(case),
        "file": f"{case.path}:{case.line}" if case.line else case.path,
        "model": str(result.arm.model),
        "skipped": case.skip,
        "repeats": len(result.planned) > 1 and f"{result.standing}, and needs {result.need}",
    }
    yield from (one_line(f"  {what}: {fact}") for what, fact in facts.items() if fact)
    if case.calls_a_model:
        yield quoted("SYSTEM PROMPT", system_prompt(result))
    yield quoted("USER PROMPT" if case.calls_a_model else "COMMANDS", case.user)
    for trial in result.all_trials:
        if len(result.all_trials) > 1:
            yield f"{verdict_label(trial.grade.verdict, colour)} repeat {trial.key.repeat}"
        yield from _trial_lines(trial, verbose)


def _trial_lines(trial: Trial, verbose: bool) -> Iterator[str]:
    if reply := trial.reply:
        yield from (quoted(one_line(t), text) for t, text in reply_parts(reply, whole=True))
        yield quoted(one_line(_title_of(reply)), reply.text)
    for event in trial.replies:
        if verbose and event.role is Role.JUDGE and event.prompt:
            yield quoted("JUDGE'S PROMPT", event.prompt.text)
            yield quoted("JUDGE'S REPLY", event.reply.text)
    if rulings := [line for each in trial.grade.judgments for line in _ruling_lines(each)]:
        yield quoted("RULINGS", "\n".join(rulings))
    yield "  --- CHECKS ---"
    for outcome in trial.grade.explained_outcomes:
        first, *rest = visible(outcome.reason).split("\n")
        yield f"  {outcome.status:<8} {first}"
        yield from (f"    | {line}" for line in rest)
    yield from (f"  note: {one_line(note)}" for note in trial.grade.notes)


def _title_of(reply: Reply) -> str:
    remarks = ["replayed"] if reply.replayed else []
    if reply.stop is not Stop.COMPLETE:
        remarks.append(f"stopped: {reply.failure or reply.stop}")
    return f"REPLY ({'; '.join(remarks)})" if remarks else "REPLY"


def _ruling_lines(judgment: Judgment) -> Iterator[str]:
    question, ruling = judgment.question, judgment.ruling
    if ruling is None:
        return
    yield f"{'Holds' if ruling.holds else 'Does not hold'}: {question.criterion or question.name}"
    if question.reference and not question.on_the_whole:
        yield f"    reference: {question.reference}"
    yield f"    {ruling}"
    if ruling.votes:
        yield f"    votes: {', '.join(map(str, ruling.votes))}"
