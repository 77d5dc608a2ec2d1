"""A survey as lines of text, and as JSON."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from skill_evals.audit.overview.survey import Need, SkillSummary, SuiteSummary, Survey
from skill_evals.core.errors import Problem, display_path
from skill_evals.core.formatting import count, listed, shorten
from skill_evals.suites.selection import folded

_NEEDS = {Need.AGENT: "an agent", Need.JUDGE: "a judge", Need.CONSENT: "--allow-commands"}


def lines(found: Survey, paths: Sequence[Path]) -> Iterator[str]:
    for skill in found.skills:
        if skill.suites:
            yield _heading(skill)
            for suite in skill.suites:
                yield from _suite_lines(suite)
            yield ""
    sections = {
        "Skills with no tests": [_heading(each) for each in found.skills if not each.suites],
        "Not read": list(folded(found.not_read)),
        "Read in part": list(folded(found.warnings)),
        "Notes": list(folded(found.notes)),
    }
    for title, items in sections.items():
        if items:
            yield from (f"{title}:", *(f"  {item}" for item in items), "")
    yield totals(found)
    if found.suites:
        yield f"To run them all: {_run_command(found, paths)}"
    yield f"Next: {next_command(found)}"


def data(found: Survey) -> dict[str, Any]:
    return {
        "skills": list(map(_skill_data, found.skills)),
        "not_read": list(map(_problem_data, found.not_read)),
        "warnings": list(map(_problem_data, found.warnings)),
        "notes": list(map(_problem_data, found.notes)),
        "next": next_command(found),
    }


def next_command(found: Survey) -> str:
    """One that needs no model: it prints a suite's prompts or, with no suite, starts one."""
    present = [skill for skill in found.skills if skill.path]
    if suite := next((suite for skill in present for suite in skill.suites), None):
        return shlex.join(["skill-eval", _argument(suite.path), *_going_on(found)])
    if present and present[0].path:
        return shlex.join(["skill-eval", "new", "step", _argument(present[0].path.parent)])
    return "skill-eval new skill my-skill"


def _run_command(found: Survey, paths: Sequence[Path]) -> str:
    needs = {need for suite in found.suites for need in suite.needs}
    words = ["skill-eval", *map(_argument, paths), *_going_on(found), "--model"]
    words.append("claude-code" if Need.AGENT in needs else "anthropic:MODEL")
    if Need.JUDGE in needs:
        words += ["--judge", "anthropic:MODEL"]
    if needs & {Need.AGENT, Need.CONSENT}:
        words.append("--allow-commands" if Need.CONSENT in needs else "--sandbox")
    return shlex.join(words)


def _going_on(found: Survey) -> list[str]:
    return ["--keep-going"] if found.stops else []


def _argument(path: Path) -> str:
    """A bare word could be taken for a command or a flag."""
    shown = display_path(path)
    is_plain = (path.is_absolute() and shown == path.as_posix()) or shown.startswith(".")
    return shown if is_plain or ("/" in shown and shown[0] != "-") else f"./{shown}"


def _heading(skill: SkillSummary) -> str:
    place = display_path(skill.path.parent) if skill.path else "not in this project"
    copies = [display_path(each.parent) for each in skill.copies]
    return f"{skill.name}  ({place}{f'; copied in {listed(copies)}' if copies else ''})"


def _suite_lines(suite: SuiteSummary) -> Iterator[str]:
    counts = f"{count(suite.cases, 'case')}, {count(suite.checks, 'check')}"
    needs = f"; needs {listed([_NEEDS[each] for each in suite.needs])}" if suite.needs else ""
    yield f"  {display_path(suite.path)}"
    yield f"    {suite.format}: {counts}{needs}"
    if suite.not_applied:
        names = [shorten(name, 60) for name in dict.fromkeys(suite.not_applied)]
        yield f"    {count(len(suite.not_applied), 'check')} cannot be applied: {listed(names)}"


def totals(found: Survey) -> str:
    present, suites = [skill for skill in found.skills if skill.path], found.suites
    tested = sum(bool(skill.suites) for skill in present)
    cases = count(sum(suite.cases for suite in suites), "case")
    files = count(len({suite.path for suite in suites}), "suite")
    return f"{count(len(present), 'skill')}, {tested} with tests. {cases} in {files}."


def _skill_data(skill: SkillSummary) -> dict[str, Any]:
    return {
        "name": skill.name,
        "path": skill.path and display_path(skill.path),
        "copies": list(map(display_path, skill.copies)),
        "suites": [vars(suite) | {"path": display_path(suite.path)} for suite in skill.suites],
    }


def _problem_data(problem: Problem) -> dict[str, Any]:
    return {"path": display_path(problem.path), "line": problem.line, "message": problem.message}
