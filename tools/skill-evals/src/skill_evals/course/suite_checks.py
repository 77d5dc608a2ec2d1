"""Checks on what a learner's suite does, so that any right solution passes."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from skill_evals.audit.lint.linter import lint
from skill_evals.audit.lint.project import gather_project
from skill_evals.audit.lint.rule import Severity
from skill_evals.audit.mutation import render
from skill_evals.audit.mutation.runner import MutationReport, play
from skill_evals.core.case import Case
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import listed
from skill_evals.core.reply import Reply
from skill_evals.core.verdicts import Verdict
from skill_evals.course.attempt import Attempt
from skill_evals.course.catalogue import is_under
from skill_evals.engine.evaluate import evaluate_blocking
from skill_evals.engine.options import RunOptions
from skill_evals.engine.prepare import prepare_reply
from skill_evals.suites.readers.fixtures.case import REPORT

Role = dict[str, Any]

_OUTCOMES = {Verdict.PASS: "accepted", Verdict.FAIL: "rejected", Verdict.MANUAL: "judge"}
_WORDING = {"accepted": "accepted", "rejected": "rejected", "judge": "left to the judge"}


def no_case_dropped(attempt: Attempt) -> Iterator[str]:
    exercise = attempt.exercise
    skipped = {case.path for case in attempt.loaded.cases if case.skip}
    for name in exercise.starter:
        if name.endswith(f"/{REPORT}") and not is_under(name, exercise.spec.get("removes", ())):
            case = name.removesuffix(f"/{REPORT}")
            if name not in attempt.files or attempt.folder / case in skipped:
                yield f"{case} is gone or skipped. That hides what it shows: bring it back."


def every_case_can_fail(attempt: Attempt) -> Iterator[str]:
    if attempt.loaded.cases and attempt.suites:
        yield from lint_is_clean(attempt, ["format-only"])


def lint_is_clean(attempt: Attempt, rules: Sequence[str] | str) -> Iterator[str]:
    """Report lint findings, including those that the learner has silenced."""
    project = gather_project([attempt.folder])
    project.suites = [replace(s, step=replace(s.step, lint_ignore=())) for s in project.suites]
    for finding in lint(project).findings:
        rule = finding.rule
        always = rule.id in ("broken-suite", "placeholder")
        # How the learner's editor saves a file is no part of an exercise.
        is_serious = finding.severity is not Severity.NOTE and rule.id != "byte-order-mark"
        if always or (is_serious if rules == "all" else rule.id in rules):
            advice = "" if always else f"\n{rule.why} {rule.fix}"
            yield f"Lint finds {rule.id}.\n{finding.problem}{advice}"


def bad_models_are_caught(attempt: Attempt, _: object) -> Iterator[str]:
    for suite in attempt.suites:
        if suite.cases and MutationReport([step := play(suite)]).status(None) is not ExitCode.OK:
            lines = "\n".join(render.step_lines(step, verbose=False))
            yield f"`skill-eval mutate` does not pass yet.\n{lines}"


def cases(attempt: Attempt, roles: Sequence[Role]) -> Iterator[str]:
    """Each role needs a case of its own. Where none fits, the nearest one is explained."""
    present = [case for suite in attempt.suites for case in suite.cases]
    candidates = [[case for case in present if _is_meant(role, case)] for role in roles]
    faults = [
        {case.id: list(_role_faults(attempt, role, case)) for case in own}
        for role, own in zip(roles, candidates, strict=True)
    ]
    fitting = [[case_id for case_id, own in each.items() if not own] for each in faults]
    for index, role in enumerate(roles):
        if not _can_be_cast(fitting[: index + 1], frozenset()):
            # A case that already plays another role is no attempt at this one.
            cast = {case_id for own in fitting for case_id in own}
            tries = [own for case_id, own in faults[index].items() if case_id not in cast]
            nearest = min(tries, key=len, default=None)
            yield nearest[0] if nearest else f"The suite has no {role['role']} yet."


def _can_be_cast(fitting: Sequence[Sequence[str]], taken: frozenset[str]) -> bool:
    if not fitting:
        return True
    return any(_can_be_cast(fitting[1:], taken | {c}) for c in fitting[0] if c not in taken)


def _is_meant(role: Role, case: Case) -> bool:
    named = re.search(role.get("id", ""), case.id) is not None
    tag = role.get("tag")
    return named and (tag is None or tag in case.tags or f"-{tag}-" in f"{case.path.name}-")


def _is_filler(text: str) -> bool:
    words = re.findall(r"[^\W\d]+", text.lower())
    return len(words) >= 8 and len(set(words)) < min(len(words) / 3, 25)


def _role_faults(attempt: Attempt, role: Role, case: Case) -> Iterator[str]:
    start = f"{case.path.name}, as the {role['role']}"
    report = attempt.files[(case.path / REPORT).relative_to(attempt.folder).as_posix()]
    if (words := len(report.split())) < role.get("min_words", 0):
        yield f"{start}: its input has {words} words. Write {role['min_words']} or more."
    elif _is_filler(report):
        yield f"{start}: its input repeats a few words. Write what a person would."
    for wanted in role.get("input", ()):
        pattern = wanted.get("has") or wanted["lacks"]
        found = re.search(pattern, report, re.IGNORECASE | re.MULTILINE)
        if bool(found) != ("has" in wanted):
            yield f"{start}: {wanted['says']}"
    for sample in role["replies"]:
        reply = sample["reply"]
        reply = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
        run = evaluate_blocking(prepare_reply(case, Reply(reply), RunOptions(root=attempt.folder)))
        [grade] = run.results()
        outcome, right = _OUTCOMES.get(grade.verdict, "rejected"), sample["outcome"].split(" or ")
        if outcome not in right:
            reasons = "".join(f"\n  {reason}" for reason in grade.reasons[:3])
            should = listed([_WORDING[each] for each in right]).replace(" and ", " or ")
            yield (
                f"{start}: this reply is {_WORDING[outcome]}, and should be {should}.\n"
                f"  {reply.strip()}{reasons}\n{sample['why']}"
            )
