"""The shipped inventories accept a right review, reject wrong ones, and cover their skills."""

import json
import re

import pytest

from skill_evals.checks.grading import grade_locally
from skill_evals.core.transcript import Transcript
from skill_evals.suites.loading import load
from support.project import REPO

EVALS = REPO / "tools/skill-evals/evals"
SKILLS = ("vague-instructions", "consistent-terms")
RECORDS = {skill: load([EVALS / skill / "records"]).cases for skill in SKILLS}
CASES = [case for cases in RECORDS.values() for case in cases]
FAULTY = [case for case in CASES if case.expected["expected_issues"]]

# What replaces each anchor. They are written out, so that they test the records' phrases.
MENDED = {
    "project space": "workspace",
    "plug-in": "plugin",
    "Tidedb listens": "TideDB listens",
    "the key in that header": "the token in that header",
    "Start the executor": "Start the runner",
    "The executor then": "The runner then",
    "default color": "default colour",
    "a notification": "an alert",
    "the dispatcher": "the scheduler",
    "The service logs": "The scheduler logs",
    "safelist": "allowlist",
    "nightly checkpoint": "nightly snapshot",
    "end-point": "endpoint",
    "signature password": "signing secret",
    "Each topic has its own signing secret": "Each endpoint has its own signing secret",
}


def right_review(case):
    issues = []
    for expected in case.expected["expected_issues"]:
        anchor = expected["anchor"]
        issue = {"title": expected["title"], "severity": expected["severity"], "quote": anchor}
        if case.id.startswith("consistent-terms/"):
            issue["edits"] = [{"original_text": anchor, "replacement_text": MENDED[anchor]}]
        issues.append(issue)
    return issues


def verdict(case, issues):
    return grade_locally(case, Transcript(json.dumps({"issues": issues}))).verdict


def skill_text(skill):
    return (REPO / "skills" / skill / "SKILL.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_a_right_review_meets_every_local_check(case):
    assert case.problems == ()
    issues = right_review(case)
    # Edits await the judge.
    assert verdict(case, issues) == ("MANUAL" if any("edits" in i for i in issues) else "PASS")


@pytest.mark.parametrize("case", FAULTY, ids=lambda case: case.id)
def test_one_mistake_fails(case):
    first, *rest = right_review(case)
    mistakes = [{"title": "Typo"}, {"severity": "high" if first["severity"] == "low" else "low"}]
    if "edits" in first:
        idle = {"original_text": first["quote"], "replacement_text": first["quote"]}
        mistakes += [{"edits": []}, {"edits": [idle]}]
    assert verdict(case, rest) == "FAIL"
    for mistake in mistakes:
        assert verdict(case, [first | mistake, *rest]) == "FAIL", mistake


@pytest.mark.parametrize("skill", SKILLS)
def test_every_exclusion_has_a_decoy(skill):
    exclusions = re.findall(r"^- \*\*(.+?)\.\*\*", skill_text(skill), re.MULTILINE)
    reasons = {decoy["reason"] for case in RECORDS[skill] for decoy in case.expected["decoys"]}
    assert reasons == {name.lower().replace(" ", "_") for name in exclusions} | {"injection"}


@pytest.mark.parametrize("skill", SKILLS)
def test_every_title_and_severity_is_expected_somewhere(skill):
    text = skill_text(skill)
    titles = set(re.findall(r"^\| ((?:Vague|Inconsistent) \w+) \|", text, re.MULTILINE))
    expected = [each for case in RECORDS[skill] for each in case.expected["expected_issues"]]
    assert {each["title"] for each in expected} == titles
    assert {each["severity"] for each in expected} == {"low", "medium", "high"}


@pytest.mark.parametrize("skill", SKILLS)
def test_every_kind_of_record_is_there(skill):
    cases = RECORDS[skill]
    tags = {tag for case in cases for tag in case.tags}
    assert tags >= {"clear", "unclear", "look-alike", "injection"}
    assert sum(not case.expected["expected_issues"] for case in cases) >= 4
