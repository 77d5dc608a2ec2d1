import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.processes import posix_only
from support.project import run
from support.suites import findings, graded, rules_broken, sound_suite

SKILL = "skills/triage/SKILL.md"
DESCRIPTION = "description: Sorts reports. Use when one arrives."
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "\n".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)
)


@pytest.fixture(autouse=True)
def with_a_suite(project):
    sound_suite(project)


@pytest.mark.parametrize(
    ("written", "rule", "said"),
    [
        ("description: >-\n  Sorts reports.\n  Use it often.", None, ""),
        ("description: Before --- after", None, ""),
        ("description: |\n  One\n  --- two\nmetadata:\n  own: {a: 1}", None, ""),
        ("description: For C# and F#\nlicense: MIT # see LICENSE", None, ""),
        (
            "description: Use when: a bug arrives",
            "frontmatter-syntax",
            'Quote the value: description: "Use when: a bug arrives"',
        ),
        ("description: Triage #12 reports", "frontmatter-comment", 'YAML drops "#12 reports"'),
        ("description: a\ndescription: b", "frontmatter-syntax", "given twice"),
        ("description: 2026-13-45", "frontmatter-syntax", "quote it"),
        ("description: !!python/name:os.system", "frontmatter-syntax", "constructor"),
        ("description: &a [*a]", "frontmatter-syntax", "limit of 100 levels"),
        (f"description: {'[' * 2000}", "frontmatter-syntax", "limit of 100 levels"),
        (BOMB, "frontmatter-syntax", "limit of 1,000,000 values"),
        ("license: MIT", "frontmatter-value", "description is missing"),
        ("description:", "frontmatter-value", "description is empty"),
        (f"description: {'x' * 1024}", None, ""),
        (f"description: {'x' * 1025}", "frontmatter-value", "1,025 characters"),
        (f"{DESCRIPTION}\ncompatibility: {'x' * 501}", "frontmatter-value", "may have 500"),
        (f"{DESCRIPTION}\nallowed-tools: [a, b]", "frontmatter-extension", "with spaces between"),
        (f"{DESCRIPTION}\nallowed-tools: [1]", "frontmatter-value", "with spaces between"),
        (f"{DESCRIPTION}\ndisallowed-tools: a", "frontmatter-extension", "no disallowed-tools,"),
        (f"{DESCRIPTION}\nwhen_to_use: a\nmodel: b", "frontmatter-extension", "use and model"),
        (f"{DESCRIPTION}\nwhen-to-use: a", "frontmatter-typo", "mean when_to_use?"),
        (f"{DESCRIPTION}\ndisallowed_tools: a", "frontmatter-typo", "mean disallowed-tools?"),
        (f"{DESCRIPTION}\nnot-allowed-tools: a", "frontmatter-typo", "mean disallowed-tools?"),
        (f"{DESCRIPTION}\nmetadata: text", "frontmatter-value", "must be a mapping"),
        (f"{DESCRIPTION}\nallowed_tools: a", "frontmatter-typo", "Did you mean allowed-tools?"),
        (f"{DESCRIPTION}\nmode: fast", "frontmatter-key", "has no mode."),
    ],
    ids=lambda value: str(value)[:30],
)
def test_frontmatter(project, written, rule, said):
    project.edit(SKILL, DESCRIPTION, written)
    found = findings()
    assert [each["rule"] for each in found] == [rule] * bool(rule)
    assert all(said in each["message"] for each in found)
    assert run("evals").code == 0


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("argument-hint: '[file]'\neffort: high", [("note", "frontmatter-extension")]),
        ("allowed-tools: [Read]", [("note", "frontmatter-extension")]),
        ("metadata:\n  short-description: Sorts\n  opencode/slash: 'true'", []),
        ("user_invocable: true", [("note", "frontmatter-typo")]),
        ("user_invocable: false", [("warning", "frontmatter-typo")]),
        ("disable_model_invocation: true", [("warning", "frontmatter-typo")]),
    ],
)
def test_only_a_key_that_changes_what_a_client_does_is_a_warning(project, written, expected):
    project.edit(SKILL, DESCRIPTION, f"{DESCRIPTION}\n{written}")
    assert graded() == expected


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("disable-model-invocation: always", '"always", not true or false'),
        ("context: [fork]", "not fork or inline"),
        ("shell: zsh", "not bash or powershell"),
        ("disable-model-invocation: yes\nuser-invocable: 'false'", "Neither the model nor"),
        ("disable-model-invocation: 'true'\nuser-invocable: true\ncontext: fork", None),
    ],
)
def test_the_values_of_claude_code_s_keys(project, written, said):
    project.edit(SKILL, DESCRIPTION, f"{DESCRIPTION}\n{written}")
    found = [each["message"] for each in findings() if each["rule"] == "frontmatter-setting"]
    assert [said in message for message in found] == [True] * bool(said)


@pytest.mark.parametrize("name", ["café-menu", "整理"])
def test_a_name_that_is_not_ascii_is_not_portable(project, name):
    project.write(f"skills/{name}/SKILL.md", project.read(SKILL).replace("triage", name))
    result = run("lint", ".")
    assert f"skills/{name}/SKILL.md:2: warning[name-not-ascii]" in result.out
    assert (result.code, result.out.count("warning[")) == (0, 1)


def test_a_byte_order_mark_is_a_warning_and_hides_nothing_else(project):
    project.write(SKILL, f"\ufeff{project.read(SKILL)}\n[a](gone.md)\n")
    assert graded() == [("warning", "byte-order-mark"), ("warning", "broken-link")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Save to /home/ann/notes or ~/notes.", [("warning", "home-path")]),
        ("Save to ~/notes.", [("note", "home-path")]),
        ("Save to /Users/yourname/notes or /home/node/app.", []),
    ],
)
def test_only_one_person_s_home_is_a_warning(project, text, expected):
    project.write(SKILL, f"{project.read(SKILL)}\n{text}\n")
    assert graded() == expected


@pytest.mark.parametrize("name", ["Triage", "-triage", "tri--age", "tri_age", "t" * 65])
def test_names(project, name):
    project.edit(SKILL, "name: triage", f"name: {name}")
    assert rules_broken() == {"frontmatter-value", "name-mismatch"}


def test_a_skill_with_no_name_works_only_in_claude_code(project):
    project.edit(SKILL, "name: triage\n", "")
    assert graded() == [("warning", "frontmatter-extension")]


def test_frontmatter_that_is_absent_or_unclosed(project):
    project.edit(SKILL, "arrives.\n---\n", "arrives.\n")
    assert "never closes" in run("lint", ".").out
    project.edit(SKILL, "---\n", "")
    assert "has no frontmatter" in run("lint", ".").out


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*"\n\n :-#[]{}&*!|>'\"?%\t\0é", "name", "a", "1", "<<"])))
def test_any_frontmatter_gets_findings_and_no_traceback(project, pieces):
    project.write(SKILL, f"---\n{''.join(pieces)}\n---\n\n## Classify\n\nDecide.\n")
    assert rules_broken() & {"frontmatter-syntax", "frontmatter-value"}


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("See [notes](notes%20one.md#top), [up](#reply), [web](https://example.com/x).", None),
        ("See [the page](<url>/x) or [this]({link}).", None),
        ("See\n[notes](missing.md).", "broken-link"),
        ("See\n![a plot][p].\n\n[p]: plot.png", "broken-link"),
        ("See\n[it](../../../secret.md).", "escaping-link"),
        ("See\n[it](/etc/hosts).", "escaping-link"),
        ("See\n[it](../../README.md).", "link-outside-skill"),
        ("Then\nTODO: finish this.", "unfinished-skill"),
        ("Flag any TODO: comments in the diff.", None),
        ("Now\nClaude should answer.", "vendor-name"),
        ("Best\non GPT-4o.", "vendor-name"),
        ("Read CLAUDE.md and .claude/settings.", None),
        ("Then\nuse the Bash tool.", "host-tool"),
        ("Save\nto /Users/ann/notes.", "home-path"),
        ("Save\nto ~/notes.", "home-path"),
        ("```\ncd /home/ann/src\n```", "home-path"),
        ("`Claude`, `WebFetch`, `TODO: x`, `~/x`, `/home/ann`, `[a](missing.md)`", None),
        ("```\nClaude TODO: [a](missing.md) ~/.config\n```", None),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: text.replace("\n", "\r\n")])
def test_the_body(project, text, rule, saved):
    project.write("skills/triage/notes one.md", "x")
    project.write("README.md", "x")
    project.write(SKILL, saved(f"{project.read(SKILL)}\n{text}\n"))
    assert [(each["rule"], each["line"]) for each in findings()] == [(rule, 17)] * bool(rule)


def test_a_skill_may_declare_that_it_is_for_one_host(project):
    project.edit(SKILL, "Thank the reporter.", "Claude Code has the Bash tool.")
    project.edit(SKILL, DESCRIPTION, f"{DESCRIPTION}\ncompatibility: For Claude Code")
    assert rules_broken() == set()


def test_a_long_skill_is_only_a_note(project):
    project.write(SKILL, project.read(SKILL) + "More.\n" * 500)
    assert (rules_broken(), run("lint", ".", "--strict").code) == ({"long-skill"}, 0)


@pytest.mark.parametrize("folder", ["skills", ".agents/skills"])
def test_a_skill_s_suite_is_found_wherever_in_the_project_it_is(project, folder):
    project.write(f"{folder}/other/SKILL.md", project.read(SKILL).replace("triage", "other"))
    assert rules_broken("skills/triage") == rules_broken(SKILL) == set()
    assert [(f["rule"], f["path"]) for f in findings()] == [
        ("no-suite", f"{folder}/other/SKILL.md")
    ]


@posix_only
def test_a_skill_that_leads_outside_is_not_read(project):
    (project.root / "skills/other").mkdir()
    (project.root / "skills/other/SKILL.md").symlink_to(project.write("../secret", "hunter2"))
    assert rules_broken() == {"broken-suite"}


def test_coverage(project):
    project.edit(SKILL, "## Reply", "### Hard ones\n\nAsk.\n\n## Reply")
    sections = json.loads(run("lint", "skills", "--coverage", "--json").out)
    assert [(each["heading"], each["cases"]) for each in sections] == [
        ("## Classify", 3),
        ("### Hard ones", 3),
        ("## Reply", 0),
    ]
