"""Reads a `case-*` folder into a Case."""

import os
from dataclasses import replace
from pathlib import Path

from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.placeholders import placeholders_in
from skill_evals.core.text import digest
from skill_evals.suites.expected import expected_problems, read_expected
from skill_evals.suites.project import ProjectFiles
from skill_evals.suites.rubric import REFERENCE
from skill_evals.suites.step import OUTPUT_SPEC, Step
from skill_evals.suites.template import user_prompt

REPORT = "report.md"
EXPECTED = "expected.json"
META = "case-meta.json"


def step_id(fixtures: Path) -> str:
    step, skill = fixtures.parent, fixtures.parent.parent
    if skill.name == "evals" and (skill.parent / "SKILL.md").exists():
        skill = skill.parent
    return f"{skill.name}/{step.name}"


def read_case(step: Step, folder: Path) -> Case:
    files = ProjectFiles(step.root, list(step.problems))
    case = Case(f"{step_id(step.folder)}/{folder.name}", folder)
    try:
        if folder.is_symlink():
            files.confine(folder)
    except InputError as error:
        return replace(case, problems=(*step.problems, *error.problems))

    for name, purpose in ((REPORT, "the input"), (EXPECTED, "the right answer")):
        if not os.path.lexists(folder / name):
            files.problems.append(Problem(folder, f"has no {name}. Add it, with {purpose}."))
    meta_file = files.json(folder / META, "case-meta")
    meta = meta_file.value if meta_file else {}
    case = replace(case, tags=tuple(dict.fromkeys(meta.get("tags", []))))
    report = files.text(folder / REPORT) or ""
    prompt = case_prompt(step, folder, report, files)
    expected_file = files.json(folder / EXPECTED)
    if expected_file:
        scored = step.bar is not None or bool(step.problems)
        files.problems += expected_problems(expected_file, step.rules, may_be_empty=scored)
    reference = _reference(step, folder, files)
    if files.problems or not expected_file:
        return replace(case, problems=tuple(files.problems))

    expected = read_expected(expected_file)
    checks = step.rules.checks(expected) if expected else ()
    checks_sha256 = step.rules.sha256(expected, step.output_schema)
    if step.rubric and step.rubric.approved:
        checks += step.rubric.checks(step.rules, reference)
        checks_sha256 = digest([checks_sha256, step.rubric.sha256, reference])
    placeholders = (
        *placeholders_in(folder / REFERENCE, reference),
        *placeholders_in(step.folder / OUTPUT_SPEC, step.output_spec),
        *placeholders_in(folder / REPORT, report),
        *placeholders_in(folder / EXPECTED, expected_file.text),
    )
    return replace(
        case,
        skill_text=step.skill_text,
        source=step.source,
        output_spec=step.output_spec,
        user_prompt=prompt,
        output_schema=step.output_schema,
        expected=expected,
        checks=checks,
        checks_sha256=checks_sha256,
        bar=step.bar,
        weight=meta.get("weight", 1),
        skip=meta.get("skip"),
        placeholders=() if meta.get("skip") else placeholders,
    )


def _reference(step: Step, folder: Path, files: ProjectFiles) -> str:
    if not (step.rubric and step.rubric.needs_reference):
        return ""
    if not (text := (files.text(folder / REFERENCE) or "").strip()):
        cause = f"needs a {REFERENCE} with a right answer, since the rubric compares with one."
        files.problems.append(Problem(folder, cause))
    return text


def case_prompt(step: Step, folder: Path, report: str, files: ProjectFiles) -> str:
    corpus = files.json(folder / "corpus.json", "corpus") or step.corpus
    roster = files.json(folder / "reporter-roster.json", "reporter-roster") or step.roster
    return user_prompt(
        step.template,
        report,
        corpus.value if corpus else None,
        roster.value if roster else None,
    )
