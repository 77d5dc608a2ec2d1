"""Reads the files that all cases of one step share."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from skill_evals.checks.output_schema import schema_faults
from skill_evals.core.case import Bar, SkillSource
from skill_evals.core.errors import InputError, Problem, display_path
from skill_evals.core.files import JsonFile, read_text
from skill_evals.core.text import show
from skill_evals.skill.document import HeadingError, SkillDocument
from skill_evals.suites.assertions import assertion_problems, read_assertions
from skill_evals.suites.expected import PROSE_FIELDS, GradingRules
from skill_evals.suites.project import ProjectFiles, folders_up_to_work_tree, git_work_tree
from skill_evals.suites.rubric import RUBRIC, Rubric, parse_rubric
from skill_evals.suites.template import template_problems

CASE_PREFIX = "case-"
CONFIG = "step-config.json"
SYSTEM_PROMPT = "system-prompt.md"
OUTPUT_SPEC = "output-spec.md"
TEMPLATE = "user-prompt-template.md"


@dataclass(frozen=True)
class Step:
    folder: Path
    root: Path
    skill_text: str
    source: SkillSource | None
    output_spec: str
    template: str | None
    output_schema: dict[str, Any] | None
    rules: GradingRules
    rubric: Rubric | None
    bar: Bar | None
    corpus: JsonFile | None
    roster: JsonFile | None
    reads_outside_content: bool
    lint_ignore: tuple[str, ...]
    problems: tuple[Problem, ...]


@dataclass
class StepReader:
    """Reads steps, and each skill only once however many steps point at it."""

    exact: bool = False
    _skills: dict[Path, SkillDocument] = field(default_factory=dict)

    def read(self, folder: Path) -> Step:
        # With no git and no skill to mark the project, it is the folder that holds the suites.
        files = ProjectFiles(git_work_tree(folder) or folder.parent.parent.parent)
        config = files.json(folder / CONFIG, "step-config")
        settings = config.value if config else {}
        skill_text, source = self._instructions(folder, config, files)
        rubric = _rubric(folder / RUBRIC, files)
        return Step(
            folder=folder,
            root=files.root,
            skill_text=skill_text,
            source=source,
            output_spec=files.text(folder / OUTPUT_SPEC) or "",
            template=_template(folder / TEMPLATE, files),
            output_schema=_output_schema(folder / "output-schema.json", files),
            rules=self._rules(folder, files),
            rubric=rubric,
            bar=_bar(folder, rubric),
            corpus=files.json(folder / "corpus.json", "corpus"),
            roster=files.json(folder / "reporter-roster.json", "reporter-roster"),
            reads_outside_content=settings.get("reads_outside_content", True),
            lint_ignore=tuple(settings.get("lint_ignore", ())),
            problems=tuple(files.problems),
        )

    def _instructions(
        self, folder: Path, config: JsonFile | None, files: ProjectFiles
    ) -> tuple[str, SkillSource | None]:
        own_prompt = folder / SYSTEM_PROMPT
        try:
            if config and "skill_md" in config.value:
                return self._part_of_skill(config, files)
            if config and ("step_heading" in config.value or not own_prompt.exists()):
                raise InputError([config.problem((), 'the key "skill_md" is missing. Add it.')])
            if not files.problems:
                return _system_prompt(folder, files), SkillSource(own_prompt, is_skill=False)
        except InputError as error:
            files.problems += error.problems
        return "", None

    def _part_of_skill(self, config: JsonFile, files: ProjectFiles) -> tuple[str, SkillSource]:
        root, path = locate_skill(config)
        files.root = git_work_tree(root) or root
        files.confine(path)
        if path not in self._skills:
            self._skills[path] = SkillDocument(read_text(path))
        skill, heading = self._skills[path], config.value.get("step_heading")
        if not skill.body:
            raise InputError.at(path, "has no instructions to test. Write its body.")
        try:
            return skill.part(heading), SkillSource(
                path, heading, line=skill.span(heading).start + 1
            )
        except HeadingError as error:
            problem = config.problem(("step_heading",), f"{display_path(path)} {error}")
            raise InputError([problem]) from None

    def _rules(self, folder: Path, files: ProjectFiles) -> GradingRules:
        assertions = files.json(folder / "assertions.json", "assertions")
        files.problems += assertion_problems(assertions) if assertions else []
        grading = files.json(folder / "grading-schema.json", "grading-schema")
        kinds = grading.value if grading else {}
        return GradingRules(
            assertions=read_assertions(assertions) if assertions else {},
            prose_fields=PROSE_FIELDS.union(kinds.get("prose_fields", [])),
            exact_fields=frozenset(kinds.get("exact_fields", [])),
            verbatim=self.exact,
        )


def _system_prompt(folder: Path, files: ProjectFiles) -> str:
    if not os.path.lexists(folder / SYSTEM_PROMPT):
        advice = f'Add {CONFIG} with {{"skill_md": "skills/NAME/SKILL.md"}}.'
        files.problems.append(Problem(folder, f"has no {CONFIG} or {SYSTEM_PROMPT}. {advice}"))
    text = files.text(folder / SYSTEM_PROMPT)
    if text is not None and not text.strip():
        files.problems.append(Problem(folder / SYSTEM_PROMPT, "is empty. Write the prompt."))
    return text or ""


def locate_skill(config: JsonFile) -> tuple[Path, Path]:
    """The project's root and the skill's file."""
    written = config.value["skill_md"]
    relative = PurePosixPath(written.replace("\\", "/"))
    if PureWindowsPath(written).anchor or ".." in relative.parts:
        cause = "could lead outside the project. Give the path from the project's root."
    else:
        for folder in folders_up_to_work_tree(config.path.parent):
            if os.path.lexists(folder / relative):
                return folder, folder / relative
        cause = "is not in any folder above the fixtures. Give the path from the project's root."
    raise InputError([config.problem(("skill_md",), f"{show(written)} {cause}")])


def _template(path: Path, files: ProjectFiles) -> str | None:
    template = files.text(path)
    if template is not None:
        files.problems += template_problems(path, template)
    return template


def _rubric(path: Path, files: ProjectFiles) -> Rubric | None:
    try:
        return None if (text := files.text(path)) is None else parse_rubric(path, text)
    except InputError as error:
        files.problems += error.problems
        return None


def _bar(folder: Path, rubric: Rubric | None) -> Bar | None:
    if rubric is None or not rubric.approved:
        return None
    cases = sum(path.is_dir() for path in folder.glob(f"{CASE_PREFIX}*"))
    return Bar(cases, rubric.threshold, rubric.max_drop)


def _output_schema(path: Path, files: ProjectFiles) -> dict[str, Any] | None:
    if not (file := files.json(path)):
        return None
    faults = [file.problem(at, message) for at, message in schema_faults(file.value)]
    files.problems += faults
    return None if faults else dict(file.value)
