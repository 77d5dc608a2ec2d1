"""A broken suite is refused before any model is called, with file, place, cause and fix."""

import shutil
import sys

import pytest

from support.project import FIXTURES, SKILL, run

CONFIG = {"skill_md": "skills/triage/SKILL.md"}
CONTAINS = {"type": "contains", "field": "x", "substring": "a"}
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="links need privileges there")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("case-1/expected.json", {}, ":1: has no keys, so the case would check nothing"),
        ("case-1/expected.json", {"$schema": "x"}, ":1: has no keys"),
        ("case-1/expected.json", "[]", ":1: must be an object"),
        ("case-1/expected.json", "", ":1: not valid JSON: the file is empty"),
        ("case-1/expected.json", '{\n"a": 1,\n}', ":2: not valid JSON: a trailing comma"),
        ("case-1/expected.json", '{"a": 1,\n"a": 2}', ':2: not valid JSON: the key "a" has two'),
        ("case-1/expected.json", '{"a":\n\'b\'}', ":2: not valid JSON: the quote at column 1 is not a plain"),
        ("case-1/expected.json", "[" * 101 + "]" * 101, ":1: not valid JSON: it is nested deeper"),
        ("case-1/expected.json", {"a": {"$oneof": [1]}}, ':3: a.$oneof: unknown key. Did you mean "$one_of"?'),
        ("case-1/expected.json", {"a": {"$not": 1, "b": 1}}, ":4: a.b: unknown key"),
        ("case-1/expected.json", {"a": [{"$includes": []}]}, ":4: a[0].$includes: must not be empty"),
        ("case-1/expected.json", {"a": {"$regex": "("}}, ":3: a.$regex: not a valid regular"),
        ("case-1/expected.json", {"a": {"$regex": "(a{400}[)]){400}"}}, ":3: a.$regex: with its repeats"),
        ("case-1/expected.json", {"a": {"$regex": "(" * 17 + "a" + ")+" * 17}}, ":3: a.$regex: with its repeats"),
        ("case-1/expected.json", {"a": {"$between": [2, 1]}}, ":3: a.$between: no number is in"),
        ("case-1/expected.json", {"a": {"$between": [2]}}, ":3: a.$between: must have exactly 2"),
        ("case-1/expected.json", {"a": {"$mentions": ["-"]}}, ":3: a.$mentions: a phrase has no"),
        ("case-1/expected.json", {"$judge": "Good."}, ":2: $judge: a matcher needs a field"),
        ("case-1/expected.json", {"mention_a": []}, ":2: mention_a: a mention must be"),
        ("case-1/report.md", b"ok\ncaf\xe9", ":2: not UTF-8 (byte 0xe9). Save the file as UTF-8."),
        ("case-1/report.md", "x" * 10_000_001, ": is larger than the limit of 10 MB"),
        ("case-1/case-meta.json", {"tags": "a"}, ':2: tags: must be a list, not "a"'),
        ("case-1/case-meta.json", {"skip": True}, ":2: skip: must be a string, not true"),
        ("assertions.json", {"a": {**CONTAINS, "negate": "false"}}, ':6: a.negate: must be true or false, not "false"'),
        ("assertions.json", {"a": {**CONTAINS, "subtring": "x"}}, ':6: a.subtring: unknown key. Did you mean "substring"?'),
        ("assertions.json", {"a": {**CONTAINS, "max": 1}}, ":6: a.max: this type of assertion does not"),
        ("assertions.json", {"a": {**CONTAINS, "flags": "g"}}, ':6: a.flags: "g" is not allowed'),
        ("assertions.json", {"a": {**CONTAINS, "substring": ""}}, ":5: a.substring: must not be empty"),
        ("assertions.json", {"a": {"type": "regexp"}}, ':3: a.type: "regexp" is not known. Did you mean "regex"?'),
        ("assertions.json", {"a": {"type": "empty"}}, ':2: a: the key "field" is missing'),
        ("grading-schema.json", {"prose": []}, ":2: prose: unknown key"),
        ("step-config.json", {**CONFIG, "step_heading": "## Clasify"}, ':3: step_heading: skills/triage/SKILL.md has no heading "## Clasify". The nearest are "## Classify"'),
        ("step-config.json", {"skill_md": "../../x.md"}, ':2: skill_md: "../../x.md" could lead outside'),
        ("step-config.json", {"skill_md": "/x.md"}, ':2: skill_md: "/x.md" could lead outside'),
        ("step-config.json", {"skill_md": ".env"}, ':2: skill_md: ".env" is not allowed'),
        ("user-prompt-template.md", '{report}\n{"a": 1}', ':2: "{" is not a slot'),
        ("user-prompt-template.md", "{report} {reprot}", ':1: "{reprot}" is not a slot'),
        ("user-prompt-template.md", "Classify it.", ": has no {report} slot"),
        ("corpus.json", [{"number": 1}], ':2: [0]: the key "title" is missing'),
        ("output-schema.json", {"requried": []}, ':2: requried: not a JSON Schema keyword. Did you mean "required"?'),
        ("output-schema.json", {"properties": {"a": {"enums": []}}}, ':4: properties.a.enums: not a JSON Schema keyword. Did you mean "enum"?'),
        ("output-schema.json", {"type": "array"}, ':2: type: must be "object"'),
        ("case-1/expected.json", '{\n"a": NaN}', ":2: not valid JSON: NaN is not"),
        ("output-schema.json", {"type": "text"}, ":2: type: not a valid JSON Schema"),
        ("output-schema.json", {"$ref": "http://127.0.0.1/s"}, ':2: $ref: "http://127.0.0.1/s" is not in this file'),
    ],
    ids=lambda value: str(value)[:30],
)  # fmt: skip
def test_a_fault_is_named_and_nothing_is_sent(project, server, name, content, message):
    project.cases(2)
    project.step_file(name, content)
    result = run("evals", "--model", "openai:m")
    assert (result.code, result.out, server.calls) == (2, "", [])
    assert f"{FIXTURES}/{name}{message}" in result.err


def test_an_assertion_is_expected_to_be_true_false_or_a_list(project):
    project.step_file("assertions.json", {"$schema": "x", "it": CONTAINS})
    project.case(expected={"it": "true"})
    assert "it: names an assertion, so it must be true, false or a list" in run("evals").err


@pytest.mark.parametrize("name", ["report.md", "expected.json"])
def test_a_case_that_lacks_a_file_is_never_skipped(project, name):
    project.cases(2)
    (project.case() / name).unlink()
    result = run("evals")
    assert result.code == 2
    assert f"case-1: has no {name}" in result.err


def test_a_heading_that_occurs_twice_is_refused(project):
    project.case()
    project.write("skills/triage/SKILL.md", f"{SKILL}## Classify\n")
    assert 'has the heading "## Classify" on lines 8 and 15' in run("evals").err


def test_every_broken_reference_among_200_steps_is_listed_at_once(project):
    for index in range(200):
        project.step(f"step-{index}", "## Reply" if index % 50 else "## Old name")
        project.case("case-1", step=f"step-{index}")
        project.case("case-2", step=f"step-{index}")
    project.case(expected={})
    err = run("evals").err
    assert err.count("has no heading") == 4
    assert "Found 5 problems" in err


def test_keep_going_runs_the_sound_cases_and_counts_the_rest(project):
    project.case("case-1")
    project.case("case-2", expected={})
    project.step("empty")
    result = run("evals", "--keep-going", "--model", project.replies({"class": "BUG"}))
    assert (result.code, result.verdicts) == (3, ["PASS", "ERROR", "ERROR"])
    assert "has no cases" in result.out
    assert run("evals", "--keep-going").code == 3


def test_a_case_whose_tags_cannot_be_read_is_not_filtered_away(project):
    project.case("case-1", tags=["smoke"])
    project.case("case-2", tags="smoke")
    assert run("evals", "--tag", "smoke").code == 2
    assert run("evals", "-k", "case-1").code == 0


def test_two_cases_may_not_share_an_id_but_one_may_be_named_twice(project):
    case = project.case()
    assert run("evals", case).ids == ["triage/classify/case-1"]
    shutil.copytree("evals", "more")
    assert "has the same id as" in run("evals", "more").err


def test_misplaced_cases_are_pointed_out(project):
    project.case()
    project.case("Case_2")
    project.case("group/case-3")
    project.step_file("NOTES.txt", "unrelated")
    result = run("evals")
    assert result.code == 0
    assert "Case_2: is not run: a case is a folder named case-*" in result.err
    assert "group/case-3: is not run" in result.err
    shutil.copytree(FIXTURES, "evals/triage/other/fixture")
    assert "case-1: is not in a fixtures folder" in run("evals").err


@needs_links
@pytest.mark.parametrize(
    "name",
    [
        f"{FIXTURES}/case-1/report.md",
        f"{FIXTURES}/case-1",
        f"{FIXTURES}/output-spec.md",
        FIXTURES,
        "evals/triage",
        "skills/triage/SKILL.md",
        "skills",
    ],
)
def test_a_link_that_leads_outside_the_project_is_refused(project, tmp_path, name):
    project.case()
    (project.root / name).rename(tmp_path / "outside")
    (project.root / name).symlink_to(tmp_path / "outside")
    result = run("evals")
    assert (result.code, result.out) == (2, "")
    assert "leads outside the project" in result.err


@needs_links
def test_a_link_inside_the_project_is_followed_but_not_into_git(project):
    report = project.case() / "report.md"
    for target, code in (("docs/report.md", 0), (".git/config", 2)):
        report.unlink()
        report.symlink_to(project.write(target, "text"))
        assert run("evals").code == code
