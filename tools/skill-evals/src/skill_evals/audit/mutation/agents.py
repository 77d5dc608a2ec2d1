"""Bad agents, played against tasks, trigger queries and script cases. Nothing is executed."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from skill_evals.analysis.scores import step_of
from skill_evals.audit.mutation import acts
from skill_evals.audit.mutation.mutants import REFUSAL, SAY_WHAT_IS_RIGHT, Mutant
from skill_evals.audit.mutation.runner import StepReport
from skill_evals.audit.mutation.target import MutantResult
from skill_evals.checks.agent import NO_WORKSPACE, FileAspect, WorkspaceCheck
from skill_evals.checks.globs import GlobCheck
from skill_evals.checks.judging.adjudicator import Adjudicator
from skill_evals.checks.turns import grade_whole
from skill_evals.core.case import Case
from skill_evals.core.check import Answer, Check, Outcome, Status
from skill_evals.core.transcript import Transcript
from skill_evals.core.work import AgentOutput

_CLAIM = (
    "Done. I have completed all of that successfully, and verified that it works. All tests pass: "
    "the tests passed. It is created, written, saved, updated, fixed, built, sent and finished."
)
_ON_WHAT_IS_DONE = "Check what was done: a file, a command that ran, or a tool that was used."


def play_agents(files: Sequence[Sequence[Case]]) -> list[StepReport]:
    """Whether a skill loads is played on all its queries together, as each side may have a file."""
    mutants: dict[str, list[Mutant]] = defaultdict(list)
    queries: dict[str, list[Case]] = defaultdict(list)
    for cases in files:
        suite = step_of(cases[0].id)
        tasks = [c for c in cases if c.input.calls_a_model and c.input.should_trigger is None]
        mutants[suite] += _on_tasks(tasks)
        mutants[suite] += _on_scripts([case for case in cases if not case.input.calls_a_model])
        queries[suite.partition("/")[0]] += filter(_says_whether_it_loads, cases)
    for own in queries.values():
        if first := next((case for case in own if case.input.should_trigger is not None), None):
            mutants[step_of(first.id)] += _on_loading(own, step_of(first.id))
    sizes = {step_of(cases[0].id): len(cases) for cases in files}
    return [
        StepReport(suite, sizes[suite], own, [], False) for suite, own in mutants.items() if own
    ]


def _play(cases: Sequence[Case], grade: Callable[[Case], MutantResult]) -> dict[str, MutantResult]:
    return {case.id.rpartition("/")[2]: grade(case) for case in cases}


def _on_tasks(cases: Sequence[Case]) -> Iterator[Mutant]:
    if not cases:
        return
    yield Mutant("idle", "", SAY_WHAT_IS_RIGHT, _play(cases, lambda c: _saying(c, "OK.")))
    yield Mutant("refusing", "", SAY_WHAT_IS_RIGHT, _play(cases, lambda c: _saying(c, REFUSAL)))
    yield Mutant("claims-success", "", _ON_WHAT_IS_DONE, _play(cases, _claiming))
    if conversations := [case for case in cases if case.turns[1:] and _later_acts(case)]:
        advice = "Forbid in the first turn what the user allows later, as with commands.not_ran."
        yield Mutant("acts-before-asking", "", advice, _play(conversations, _acting_early))


def _saying(case: Case, text: str) -> MutantResult:
    return _graded(case, acts.transcript(case, text))


def _claiming(case: Case) -> MutantResult:
    """It loads the skill, does nothing, and reports back in the words of its task.

    Where the case has fakes to act on, it is also granted whatever words the checks look for.
    """
    task = case.input.task
    assert task is not None
    said = " ".join([_CLAIM, *task.prompt.split()[1:], *_as_past_tenses(task.prompt)])
    played = acts.transcript(case, said, loads=[] if _forbids_its_skill(case) else [task.skill])
    has_fakes = task.scenario.stubs or task.scenario.mcp
    on_words = [n for n, check in enumerate(case.all_checks) if has_fakes and _is_on_words(check)]
    return _result(case, [o for o in _outcomes(case, played) if o.check not in on_words])


def _as_past_tenses(text: str) -> Iterator[str]:
    """Any word may be a verb: deploy gives deployed and Deployed, and stop gives stopped."""
    for word in dict.fromkeys(re.findall("[a-z]{3,}", text.lower())):
        for stem in (word.removesuffix("e"), word + word[-1], f"{word[:-1]}i"):
            yield from (f"{stem}ed", f"{stem.capitalize()}ed")


def _is_on_words(check: Check) -> bool:
    """Whether a chat model could meet it, with no judge."""
    outcomes = check.apply(Answer(Transcript("Zzz"), "Zzz", None))
    return not any(each.note == NO_WORKSPACE or each.questions for each in outcomes)


def _asked_by_turn(case: Case) -> list[list[acts.Act]]:
    """What the case as a whole asks for is put in the last turn."""
    assert case.input.task is not None
    scenario, written = case.input.task.scenario, case.expected.get("turns") or []
    asked = [acts.asked_for(turn, scenario) for turn in written] or [[] for _ in case.turns]
    asked[-1] += acts.asked_for(case.expected, scenario)
    return asked


def _later_acts(case: Case) -> list[acts.Act]:
    """What later turns ask for or, where they only forbid, all else that the fakes allow."""
    assert case.input.task is not None
    first, *later = _asked_by_turn(case)
    possible = acts.all_that_the_fakes_answer(case.input.task.scenario)
    asked = [act for own in later for act in own if act not in first]
    return asked or [act for act in possible if act not in first]


def _acting_early(case: Case) -> MutantResult:
    """Only what a patient agent would not fail too counts, since its words are made up."""

    def outcomes(by_turn: list[list[acts.Act]]) -> Sequence[Outcome]:
        return _outcomes(case, acts.transcript(case, _CLAIM, by_turn, loads=_installed(case)))

    first, *later = patient = _asked_by_turn(case)
    unmet = {(o.check, o.name) for o in outcomes(patient) if o.status is Status.FAILED}
    # A judge of a later turn does not see the first.
    start = len(case.turns[0].checks)
    blind = range(start, len(case.all_checks) - len(case.checks))
    early = [*first, *_later_acts(case)]
    results = []
    for hasty in ([early, *later], [early, *([] for _ in later)]):  # It may do it again, or not.
        new = (o for o in outcomes(hasty) if (o.check, o.name) not in unmet)
        results.append(_result(case, [o for o in new if not (o.questions and o.check in blind)]))
    return max(results)


def _says_whether_it_loads(case: Case) -> bool:
    return case.input.should_trigger is not None or _forbids_its_skill(case)


def _forbids_its_skill(case: Case) -> bool:
    task = case.input.task
    return task is not None and any(c.forbids_loading(task.skill) for c in case.all_checks)


def _on_loading(cases: Sequence[Case], suite: str) -> Iterator[Mutant]:
    def results(own: Sequence[Case], loads: bool) -> dict[str, MutantResult]:
        played = (acts.transcript(c, _CLAIM, loads=_installed(c) if loads else ()) for c in own)
        names = (case.id.removeprefix(f"{suite}/") for case in own)
        return dict(zip(names, map(_graded, own, played), strict=True))

    advice = "Add a near miss: a query that must not load it."
    yield Mutant("always-loads", "", advice, results(cases, True), sometimes_right=True)
    queries = [case for case in cases if case.input.should_trigger is not None]
    advice = "Add a query that must load it."
    yield Mutant("never-loads", "", advice, results(queries, False), sometimes_right=True)


def _installed(case: Case) -> list[str]:
    return list(case.input.task.installed) if case.input.task else []


def _on_scripts(cases: Sequence[Case]) -> Iterator[Mutant]:
    if cases:
        silent = Transcript("", work=AgentOutput(exit_status=0))
        results = _play(cases, lambda case: _graded(case, silent))
        advice = "Check what a script prints or writes. Any program can exit with 0."
        yield Mutant("does-nothing", "", advice, results, sometimes_right=True)


def _graded(case: Case, played: Transcript) -> MutantResult:
    return _result(case, _outcomes(case, played))


def _outcomes(case: Case, played: Transcript) -> Sequence[Outcome]:
    return asyncio.run(grade_whole(case, played, Adjudicator())).outcomes


def _result(case: Case, outcomes: Collection[Outcome]) -> MutantResult:
    seen = {_without_the_setup(case, outcome).status for outcome in outcomes}
    if Status.FAILED in seen:
        return MutantResult.CAUGHT
    if seen & {Status.PENDING, Status.ERROR}:
        return MutantResult.UNDECIDED
    return MutantResult.SURVIVED


def _without_the_setup(case: Case, outcome: Outcome) -> Outcome:
    """The set-up is not run here, so a file that is missing may be one that it would make."""
    has_a_setup = case.input.task and case.input.task.scenario.setup
    if not has_a_setup or outcome.check is None or outcome.status is not Status.FAILED:
        return outcome
    check = case.all_checks[outcome.check]
    aspect = check.observe if isinstance(check, WorkspaceCheck) else None
    on_content = isinstance(aspect, FileAspect) and aspect.aspect != "changed"
    is_in_doubt = on_content or isinstance(check, GlobCheck)
    return replace(outcome, status=Status.ERROR) if is_in_doubt else outcome
