"""Notes on how tasks ran, such as without tools or a sandbox, that a reader needs to know."""

import glob
import re
from collections.abc import Callable, Iterator, Sequence

from skill_evals.analysis.decision import GateNote, listing
from skill_evals.checks.grading import PREDATES
from skill_evals.checks.guards import says_no
from skill_evals.checks.judging.adjudicator import THE_CHECKER
from skill_evals.checks.trigger import NO_SKILLS_ON_CHAT
from skill_evals.core.calls import CallStatus
from skill_evals.core.case import REFERENCES, CaseKind
from skill_evals.core.check import THE_JUDGE, Outcome
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count, show
from skill_evals.core.jsontext import dumps, leaves
from skill_evals.core.scenario import StubCall
from skill_evals.core.verdicts import Verdict
from skill_evals.core.work import AgentOutput
from skill_evals.runlog.run import Result, Run

_ON_A_CHAT_MODEL = {
    CaseKind.TASK: "Tasks ran on a model with no tools, which had the skill as its system prompt",
    CaseKind.TRIGGER: "Triggers were put to a chat model, which tests the description alone",
}
_A_TEST = re.compile(r"(?<![a-z])(?:tests?|spec|check|verify|conftest)(?![a-z])", re.IGNORECASE)
_SKIPPED = re.compile(
    rf"{THE_CHECKER}:.*(?:\b[1-9]\d* (?:skipped|xfailed)|(?:skipped|expected failures)=[1-9])"
)
_ISOLATION = {
    True: "Isolated: each workspace was in a sandbox",
    False: "Not isolated: a program that left its workspace could have read the answers",
}


def condition_notes(results: Sequence[Result]) -> Iterator[GateNote]:
    replies = [(r.case.kind, trial.reply) for r in results for trial in r.trials if trial.reply]
    chatted = {kind for kind, reply in replies if reply.work is None}
    yield from (GateNote(ExitCode.OK, text) for k, text in _ON_A_CHAT_MODEL.items() if k in chatted)
    unseen = [r for r in results if _outcomes(r, lambda o: o.note == NO_SKILLS_ON_CHAT)]
    text = "Whether the skill loads was not checked, as that needs an agent"
    yield from _counted(text, unseen)
    passed = (r for r in results if r.verdict is Verdict.PASS and r.case.should_trigger is None)
    # A script may well be tested by its exit status alone, but a check on a file asks for work.
    asked = (r for r in passed if r.case.calls_a_model or _outcomes(r, _is_on_a_file))
    weak = [r for r in asked if not _outcomes(r, lambda o: not o.guard)]
    yield from listing(
        ExitCode.OK, "Passed on guards alone, which do not show that the task was done", weak
    )
    if refused := tuple(dict.fromkeys(each for r in results for each in _turns_it_refused(r))):
        yield GateNote(
            ExitCode.OK, "A turn was refused, and passed on an earlier turn's files", refused
        )
    text = "The reference answer was not used, as no check asks a judge about it"
    yield from _counted(text, list(filter(_passed_with_its_reference_unused, results)))
    if edited := tuple(dict.fromkeys(each for r in results for each in _tests_it_edited(r))):
        yield GateNote(ExitCode.OK, "A checker held after the agent changed a test", edited)
    text = "A checker held, but the model had no tool to run or write with, and changed no file"
    checked = _passed_by(THE_CHECKER, results)
    yield from listing(
        ExitCode.OK, text, [r for r in checked if any(w.read_only for w in _works(r))]
    )
    skipped = [r for r in checked if _outcomes(r, lambda o: bool(_SKIPPED.match(o.note)))]
    yield from listing(ExitCode.OK, "A checker held, but skipped tests", skipped)
    judged = _passed_by(THE_JUDGE, results)
    text = "The judge was not shown tool calls, as the agent printed no events for them"
    yield from _counted(text, [r for r in judged if any(w.calls is None for w in _works(r))])
    if noted := tuple(dict.fromkeys(each for r in results for each in _notes_on_a_pass(r))):
        yield GateNote(ExitCode.OK, "Passed, with a note", noted)
    yield from _about_the_agents(results)
    if isolated := [reply.work.isolated for _, reply in replies if reply.work]:
        yield GateNote(ExitCode.OK, _ISOLATION[all(isolated)])


def repeat_notes(run: Run, results: Sequence[Result]) -> Iterator[GateNote]:
    if flaky := [result for result in results if result.flaky]:
        names = (f"{r.case.id}{run.label(r.arm)}: {r.standing}" for r in flaky)
        yield GateNote(ExitCode.OK, "Flaky, with both passes and failures", tuple(names))
    grades = [t.grade for r in results if r.verdict is Verdict.PASS for t in r.trials]
    if errors := dict.fromkeys(g.reasons[0] for g in grades if g.verdict is Verdict.ERROR):
        yield GateNote(ExitCode.OK, "Some repeats of passing cases errored", tuple(errors))


def _notes_on_a_pass(result: Result) -> Iterator[str]:
    """Only the terminal and the HTML report show anything else of a case that passed."""
    if result.verdict is Verdict.PASS:
        notes = (note for trial in result.trials for note in trial.grade.notes)
        yield from (f"{result.case.id}: {note}" for note in notes if note != PREDATES)


def _is_on_a_file(outcome: Outcome) -> bool:
    return bool(outcome.evidence.files)


def _counted(text: str, tasks: Sequence[Result]) -> Iterator[GateNote]:
    """For what may be true of every task in a suite, and would make a long list."""
    if tasks:
        yield GateNote(ExitCode.OK, text, about=count(len(tasks), "task"))


def _tests_it_edited(result: Result) -> Iterator[str]:
    """Those that the case supplied. A lazy agent makes a test pass by emptying it."""
    for trial in result.trials:
        event, notes = trial.reply_event, (outcome.note for outcome in trial.grade.outcomes)
        was_checked = any(note.startswith(f"{THE_CHECKER}:") for note in notes)
        if event and event.originals and was_checked and trial.grade.verdict is Verdict.PASS:
            yield from (f"{result.case.id}: {n}" for n in event.originals if _A_TEST.search(n))


def _turns_it_refused(result: Result) -> Iterator[str]:
    for trial in result.trials:
        if trial.reply is None or trial.grade.verdict is not Verdict.PASS:
            continue
        written: set[str] = set()
        for number, turn in enumerate(trial.reply.turns, 1):
            own = [o for o in trial.grade.outcomes if o.name.startswith(f"turn {number}: ")]
            was_met = any(written.intersection(outcome.evidence.files) for outcome in own)
            if was_met and all(outcome.guard for outcome in own) and says_no(turn.text):
                yield f"{result.case.id}: turn {number}"
            written.update(turn.work.files if turn.work else ())


def _works(result: Result) -> list[AgentOutput]:
    return [trial.reply.work for trial in result.trials if trial.reply and trial.reply.work]


def _passed_by(ruler: str, results: Sequence[Result]) -> list[Result]:
    """Those that passed with a ruling of the checker, or of the judge."""
    passed = (result for result in results if result.verdict is Verdict.PASS)
    return [r for r in passed if _outcomes(r, lambda o: o.note.startswith(f"{ruler}:"))]


def _passed_with_its_reference_unused(result: Result) -> bool:
    if result.verdict is not Verdict.PASS or result.case.kind is not CaseKind.TASK:
        return False
    questions = [each.question for trial in result.trials for each in trial.grade.judgments]
    shown = " ".join(f"{each.criterion} {each.reference}" for each in questions)
    parts = (result.case.expected, *result.case.expected.get("turns", ()))
    references = (part.get(key) for part in parts for key in REFERENCES if isinstance(part, dict))
    # The judge may be shown it as JSON, so only its longest plain stretch is sought.
    stretches = (
        re.findall(r"[ !#-\[\]-~]+", leaf)
        for leaf in leaves(list(references))
        if isinstance(leaf, str) and leaf
    )
    return any(
        not questions or max(own, key=len, default="").strip() not in shown for own in stretches
    )


def _about_the_agents(results: Sequence[Result]) -> Iterator[GateNote]:
    replies = ((r.case.id, trial.reply) for r in results for trial in r.trials if trial.reply)
    works = [(case_id, reply.work) for case_id, reply in replies if reply.work]
    facts = {
        "The agent changed its skill's files, which no check or checker searches": [
            f"{case_id}: {name}" for case_id, work in works for name in work.skill_edits
        ],
        "No rule fitted these calls, so they got an error": [
            f"{case_id}: {_rule_to_paste(call)}"
            for case_id, work in works
            for call in work.stub_calls
            if not call.had_a_rule
        ],
        "The client denied these calls": [
            f"{case_id}: {call.name} {show(call.input, 100)}"
            for case_id, work in works
            for call in work.calls or ()
            if work.client and call.status is CallStatus.DENIED
        ],
        "Not installed with the skill": [each for _, work in works for each in work.not_installed],
        "Client": [work.client for _, work in works if work.client],
    }
    for text, items in facts.items():
        if items:
            yield GateNote(ExitCode.OK, text, tuple(dict.fromkeys(items)))


def _rule_to_paste(call: StubCall) -> str:
    if call.server:
        return (
            f"under mcp.{call.server}.{call.name}, add {dumps({'input': call.input, 'result': ''})}"
        )
    return (
        f"under stubs.{call.name}, add "
        f"{dumps({'args': glob.escape(' '.join(call.input)), 'stdout': ''})}"
    )


def _outcomes(result: Result, wanted: Callable[[Outcome], bool]) -> list[Outcome]:
    return [each for trial in result.trials for each in trial.grade.outcomes if wanted(each)]
