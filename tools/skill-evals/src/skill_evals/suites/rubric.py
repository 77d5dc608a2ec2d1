"""Reads a step's `rubric.yaml`. Only its approved criteria become checks."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skill_evals.checks.fields import FieldCheck
from skill_evals.checks.scored import Scored
from skill_evals.core.check import RAW_OUTPUT, Check, Question
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.jsontext import KeyPath, leaves
from skill_evals.core.placeholders import PLACEHOLDER
from skill_evals.core.records import newer_version
from skill_evals.core.text import digest, show
from skill_evals.core.validation import violations
from skill_evals.suites.assertions import field_path
from skill_evals.suites.expected import GradingRules, matcher_faults

if TYPE_CHECKING:
    from skill_evals.core.yamltext import YamlFile

RUBRIC = "rubric.yaml"
REFERENCE = "reference.md"
FORMAT_VERSION = 1

Criterion = dict[str, Any]
_ONLY_FOR_READERS = ("review",)


@dataclass(frozen=True)
class Rubric:
    approved: list[Criterion]
    unapproved: list[Problem]
    threshold: float | None
    max_drop: float | None

    @property
    def needs_reference(self) -> bool:
        return any(criterion.get("reference") for criterion in self.approved)

    @property
    def sha256(self) -> str:
        return digest(
            [{k: v for k, v in c.items() if k not in _ONLY_FOR_READERS} for c in self.approved]
        )

    def checks(self, rules: GradingRules, reference: str) -> tuple[Check, ...]:
        return tuple(_check(criterion, rules, reference) for criterion in self.approved)


def parse_rubric(path: Path, text: str) -> Rubric:
    from skill_evals.core.yamltext import parse_yaml

    file = parse_yaml(path, text)
    if newer := newer_version(file.value, FORMAT_VERSION):
        raise InputError.at(path, newer)
    value = _as_json(file)
    if faults := list(violations(value, "rubric")) or list(_faults(value["criteria"])):
        raise InputError(file.problem(at, message) for at, message in faults)
    waiting = "is only proposed, so it is not checked. Set its status to approved or rejected."
    return Rubric(
        approved=[each for each in value["criteria"] if each["status"] == "approved"],
        unapproved=[
            Problem(path, f"{each['id']} {waiting}", file.line(("criteria", index, "status")))
            for index, each in enumerate(value["criteria"])
            if each["status"] == "proposed"
        ],
        threshold=value.get("threshold"),
        max_drop=value.get("max_drop"),
    )


def _as_json(file: "YamlFile") -> Any:
    """The levels of a scale become strings, as the keys of JSON are."""
    try:
        return json.loads(json.dumps(file.value, allow_nan=False))
    except (TypeError, ValueError):
        cause = "has a date, nan or another value that JSON lacks. Put it in quotes."
        raise InputError.at(file.path, cause) from None


def _faults(criteria: list[Criterion]) -> Iterator[tuple[KeyPath, str]]:
    ids = [criterion["id"] for criterion in criteria]
    for index, criterion in enumerate(criteria):
        if criterion["id"] in ids[:index]:
            yield ("criteria", index, "id"), f"{show(criterion['id'])} is taken. Choose another."
        if criterion["status"] == "approved":
            yield from ((("criteria", index, *at), why) for at, why in _unusable(criterion))


def _unusable(criterion: Criterion) -> Iterator[tuple[KeyPath, str]]:
    if any(str(leaf).startswith(PLACEHOLDER) for leaf in leaves(criterion)):
        yield (), f"is approved, but still has a {PLACEHOLDER} placeholder. Write what it asks."
    if criterion["check"] != "code":
        if "must" in criterion:
            yield ("must",), "is only for `check: code`. Remove it."
        if "pass_at" in criterion and criterion["pass_at"] not in dict(_scale(criterion)[1:]):
            yield ("pass_at",), "must be a level of the scale, above its lowest."
    elif "must" not in criterion:
        yield (), "is checked by code, so it needs `must`: a value or a matcher."
    else:
        yield from matcher_faults({"must": criterion["must"]})
        for key in sorted(criterion.keys() & {"scale", "pass_at", "reference", "weight"}):
            yield (key,), "is not for `check: code`, which holds or makes the score 0. Remove it."


def _scale(criterion: Criterion) -> tuple[tuple[int, str], ...]:
    return tuple(sorted((int(level), text) for level, text in criterion.get("scale", {}).items()))


def _check(criterion: Criterion, rules: GradingRules, reference: str) -> Check:
    field = criterion.get("field", RAW_OUTPUT)
    name = criterion["id"] if field == RAW_OUTPUT else f"{field} ({criterion['id']})"
    if criterion["check"] == "code":
        return FieldCheck(name, field_path(field), rules.matcher(criterion["must"]))
    question = Question(
        name,
        candidate="",
        criterion=criterion["criterion"].strip(),
        reference=json.dumps(reference, ensure_ascii=False) if criterion.get("reference") else None,
        for_a_person=criterion["check"] == "person",
    ).on_scale(_scale(criterion), criterion.get("pass_at"))
    return FieldCheck(name, field_path(field), Scored(question, criterion.get("weight", 1)))
