"""A step with its cases, as the audits look at it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from skill_evals.audit.claims import Claim, ClaimKind, claims_of
from skill_evals.checks.document_review.check import DocumentReviewCheck
from skill_evals.checks.document_review.inventory import Inventory
from skill_evals.checks.task_assertions import Inapplicable
from skill_evals.core.case import Case
from skill_evals.core.errors import Problem
from skill_evals.core.files import read_text
from skill_evals.core.formatting import listed
from skill_evals.skill.contract import Field, asked_fields
from skill_evals.skill.document import SKILL_FILE
from skill_evals.suites.ids import id_order
from skill_evals.suites.loading import LoadResult
from skill_evals.suites.readers.fixtures.case import REPORT
from skill_evals.suites.readers.fixtures.step import (
    CONFIG,
    OUTPUT_SPEC,
    SYSTEM_PROMPT,
    TEMPLATE,
    Step,
)


@dataclass(frozen=True)
class PromptPart:
    """A piece of a step's prompt, and the file that it comes from."""

    text: str
    path: Path
    first_line: int = 1

    def problem(self, offset: int, message: str) -> Problem:
        return Problem(self.path, message, self.first_line + self.text.count("\n", 0, offset))


@dataclass(frozen=True)
class Suite:
    """A step together with its cases."""

    step: Step
    all_cases: Sequence[Case]

    @property
    def id(self) -> str:
        return self.step.id

    @property
    def folder(self) -> Path:
        return self.step.folder

    @cached_property
    def cases(self) -> list[Case]:
        """The cases that a run would grade."""
        return [c for c in self.all_cases if not (c.problems or c.placeholders or c.skip)]

    @cached_property
    def reports(self) -> dict[str, str]:
        """The input file of each case, by its id."""
        return {case.id: read_text(case.path / REPORT) for case in self.cases}

    @cached_property
    def claims(self) -> dict[str, list[Claim]]:
        """The claims of each case, by its id."""
        return {case.id: claims_of(case) for case in self.cases}

    def keys_of(self, case: Case) -> str:
        return listed(list(dict.fromkeys(claim.key for claim in self.claims[case.id])))

    def all_claims(self) -> Iterator[tuple[Case, Claim]]:
        return ((case, claim) for case in self.cases for claim in self.claims[case.id])

    @cached_property
    def fields(self) -> dict[str, Field]:
        """The fields that the prompt asks for.

        `<high or low>` counts as a list of choices if some case expects one of them.
        """
        step = self.step
        fields = asked_fields(step.output_spec or step.skill_text, step.output_schema)
        for _, claim in self.all_claims():
            if (field := fields.get(claim.field)) and any(map(field.offers, claim.values)):
                fields[field.name] = replace(field, certain=True)
        return fields

    def kind(self, claim: Claim) -> ClaimKind:
        """A claim that accepts every listed choice asks only that the field be there."""
        field = self.fields.get(claim.field)
        takes = Field(claim.field, claim.values).offers
        if field and len(field.choices) > 1 and all(map(takes, field.choices)):
            return ClaimKind.PRESENCE
        return claim.kind

    @property
    def home(self) -> Path:
        """The file that stands for the step as a whole."""
        config = self.folder / CONFIG
        return config if config.exists() else self.folder / SYSTEM_PROMPT

    @property
    def skill_file(self) -> Path | None:
        source = self.step.source
        return source.path if source and source.path.name == SKILL_FILE else None

    @property
    def tests(self) -> Sequence[Path | str]:
        """What tells the skill that it tests: the folders that it points into, or else a name."""
        source = self.step.source
        if source and source.is_skill:
            return source.path.resolve().parents
        return [self.id.partition("/")[0]]

    @cached_property
    def prompt_parts(self) -> list[PromptPart]:
        step, source = self.step, self.step.source
        template = (step.template or "").replace("{{", "{").replace("}}", "}")
        parts = [PromptPart(step.output_spec, self.folder / OUTPUT_SPEC)]
        if source:
            parts.append(PromptPart(step.skill_text, source.path, source.line))
        return [*parts, PromptPart(template, self.folder / TEMPLATE)]

    def in_prompt(self, word: str, message: str) -> Problem:
        """A problem at the place where the step's prompt first has the word."""
        for part in self.prompt_parts:
            if found := re.search(rf"[\"`*]{re.escape(word)}[\"`*]", part.text):
                return part.problem(found.start(), message)
        return Problem(self.home, message)


def suites_in(loaded: LoadResult) -> list[Suite]:
    cases: dict[Path, list[Case]] = {folder: [] for folder in loaded.steps}
    for case in loaded.cases:
        if case.origin:
            cases.get(case.path.parent, []).append(case)
    suites = (Suite(step, cases[folder]) for folder, step in loaded.steps.items())
    return sorted(suites, key=lambda suite: id_order(suite.id))


def files_in(loaded: LoadResult) -> list[list[Case]]:
    """For each suite that is no step, such as an evals.json, the cases that a run would grade."""
    files: dict[str, list[Case]] = {}
    for case in loaded.cases:
        if not (case.origin or case.problems or case.skip):
            # In some formats each case has a file of its own, so only the id tells its suite.
            files.setdefault(case.id.rpartition("/")[0], []).append(case)
    return list(files.values())


def can_pass(case: Case) -> bool:
    return not case.problems and not any(isinstance(c, Inapplicable) for c in case.all_checks)


def skills_tested_by(case: Case) -> list[Path]:
    source = case.input.source
    return [source.path] if source and not case.missing_skill else []


def inventories_of(cases: Sequence[Case]) -> list[tuple[Case, Inventory]]:
    checks = ((case, check) for case in cases for check in case.checks)
    reviews = ((case, check) for case, check in checks if isinstance(check, DocumentReviewCheck))
    return [(case, check.inventory) for case, check in reviews if check.inventory]
