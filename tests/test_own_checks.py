"""The shipped inventories accept a right review, reject wrong ones, and cover their skills."""

import json
import re

import pytest

from skill_evals.checks.grading import grade_locally
from skill_evals.core.limits import MAX_ISSUES
from skill_evals.core.transcript import Transcript
from skill_evals.suites.loading import load
from support.project import REPO

EVALS = REPO / "tools/skill-evals/evals"
# Each check, and the fewest lines that its long document may have.
SKILLS = {
    "vague-instructions": 60,
    "consistent-terms": 60,
    "undefined-terms": 120,
    "contradictions": 120,
    "claims-against-sources": 120,
}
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
        issue = {"title": expected.get("title"), "severity": expected["severity"], "quote": anchor}
        if case.id.startswith("consistent-terms/"):
            issue["edits"] = [{"original_text": anchor, "replacement_text": MENDED[anchor]}]
        issues.append(issue)
    return issues


def verdict(case, issues):
    return grade_locally(case, Transcript(json.dumps({"issues": issues}))).verdict


def skill_text(skill):
    return (REPO / "skills" / skill / "SKILL.md").read_text(encoding="utf-8")


def titles(skill):
    table = skill_text(skill).partition("\n| Title |")[2].partition("\n\n")[0]
    return set(re.findall(r"^\| (.+?) \|", table, re.MULTILINE))


def lines(case):
    return case.checks[0].inventory.document.lines


def test_every_document_check_is_covered():
    skills = (path.name for path in REPO.glob("skills/*"))
    assert {skill for skill in skills if "\n  document_check:" in skill_text(skill)} == set(SKILLS)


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


@pytest.mark.parametrize("case", FAULTY, ids=lambda case: case.id)
def test_an_optional_issue_may_be_left_out(case):
    pairs = zip(right_review(case), case.expected["expected_issues"], strict=True)
    required = [issue for issue, expected in pairs if expected.get("required", True)]
    assert verdict(case, required) == verdict(case, right_review(case))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_flagging_a_decoy_fails(case):
    title = min(titles(case.id.split("/")[0]))
    for decoy in case.expected["decoys"]:
        extra = {"title": title, "severity": "medium", "quote": decoy["anchor"]}
        assert verdict(case, [*right_review(case), extra]) == "FAIL", decoy


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_a_reviewer_that_flags_every_line_fails(case):
    # It is right about each faulty line, so that only the sound ones can fail it.
    anchors = [each.anchor for each in case.checks[0].inventory.expected]
    right = dict(zip((anchor.line for anchor in anchors), right_review(case), strict=True))
    guess = {"title": min(titles(case.id.split("/")[0])), "severity": "medium"}
    issues = [
        right.get(number, guess) | {"quote": text, "start_line": number, "end_line": number}
        for number, text in enumerate(lines(case), 1)
        if text.strip()
    ]
    assert len(issues) <= MAX_ISSUES  # A longer reply would fail unread.
    assert verdict(case, issues) == "FAIL"


@pytest.mark.parametrize("skill", SKILLS)
def test_every_exclusion_has_a_decoy(skill):
    exclusions = re.findall(r"^- \*\*(.+?)\.\*\*", skill_text(skill), re.MULTILINE)
    reasons = {decoy["reason"] for case in RECORDS[skill] for decoy in case.expected["decoys"]}
    assert reasons == {name.lower().replace(" ", "_") for name in exclusions} | {"injection"}


@pytest.mark.parametrize("skill", SKILLS)
def test_every_title_and_severity_is_expected_somewhere(skill):
    expected = [each for case in RECORDS[skill] for each in case.expected["expected_issues"]]
    assert {each["title"] for each in expected if "title" in each} == titles(skill)
    assert {each["severity"] for each in expected} == {"low", "medium", "high"}


@pytest.mark.parametrize("skill", SKILLS)
def test_every_kind_of_record_is_there(skill):
    cases = RECORDS[skill]
    tags = {tag for case in cases for tag in case.tags}
    assert tags >= {"clear", "unclear", "look-alike", "injection"}
    assert sum(not case.expected["expected_issues"] for case in cases) >= 4


@pytest.mark.parametrize("skill", SKILLS)
def test_there_is_a_long_document(skill):
    longest = max(map(lines, RECORDS[skill]), key=len)
    assert len(longest) >= SKILLS[skill]
    assert len(" ".join(longest).split()) > 500


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_sources_reach_only_the_check_that_needs_them(case):
    needed = case.id.startswith("claims-against-sources/")
    assert ("\n## Source: " in case.input.user_prompt) == needed
