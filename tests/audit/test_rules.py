import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_evals.skill.markdown import Markdown
from support.browser import fits_the_screen, opened
from support.hostile import MARKUP
from support.project import run
from support.server import BUG, QUESTION, failure
from support.suites import sound_suite

RULES = """\
Decide whether the report is a BUG or a QUESTION.

| Report | Class |
|---|---|
| Asks how | QUESTION |

- A hang is a BUG,
  however it is worded.
  - Spam is INVALID.

```
Not a rule.
```"""
MUTATE = ("mutate", "evals", "--rules", "--model", "openai:m")


def follows_the_skill(call):
    if "How do I" in call.user:
        return QUESTION if "Asks how" in call.system else BUG
    return QUESTION if "hangs" in call.user and "A hang" not in call.system else BUG


@pytest.fixture
def planted(project, server):
    sound_suite(project)
    project.edit("skills/triage/SKILL.md", RULES.split("\n")[0], RULES)
    server.answer = follows_the_skill


def marks(*flags):
    [step] = json.loads(run(*MUTATE, "--json", *flags).out)["steps"]
    return {rule["line"]: rule["status"] for rule in step["rules"]}


def test_it_finds_the_planted_rule_that_no_case_guards(planted, server):
    result = run(*MUTATE)
    assert result.code == 1
    assert result.err.startswith(
        "4 rules in 1 step: 6 calls to find the steady cases, and at most 30"
    )
    assert "unguarded   18 |   - Spam is INVALID." in result.out
    assert (
        "guarded     14 | | Asks how | QUESTION |\n               ^ case-2-how-to fails"
        in result.out
    )
    assert result.out.endswith("4 rules: 2 guarded, 2 unguarded, 0 undecided\n")
    assert len(server.calls) <= 6 + 3 + 3 + 4 + 4
    assert run(*MUTATE, "--min-score", 0.5).code == 0


def test_a_dry_run_asks_nothing(planted, server):
    assert "at most 30" in run(*MUTATE, "--dry-run").out
    assert server.calls == []


@pytest.mark.parametrize("once", [QUESTION, failure(400, "no")])
def test_a_failure_that_does_not_repeat_or_an_error_decides_nothing(planted, server, once):
    left = [once]

    def answer(call):
        hit = left and "crashes" in call.user and "Decide whether" not in call.system
        return left.pop() if hit else follows_the_skill(call)

    server.answer = answer
    assert marks() == {10: "undecided", 14: "guarded", 16: "guarded", 18: "unguarded"}


def test_a_case_that_fails_anyway_guards_nothing(planted, server):
    server.answer = lambda call: "No."
    assert (set(marks().values()), run(*MUTATE).code) == ({"undecided"}, 3)
    result = run(*MUTATE, "--min-score", 0)
    assert (result.code, "case-1-crash, as FAIL: reply: no JSON" in result.err) == (3, True)


def test_budgets_and_recordings_work_as_in_a_run(planted, project, server):
    stopped = run(*MUTATE, "--record", "recs", "--max-calls", 7, "-j", 1, "--out", "log")
    assert (stopped.code, len(server.calls)) == (3, 7)
    assert "0 guarded, 0 unguarded, 4 undecided" in stopped.out
    assert run("report", "log").verdicts == ["PASS"] * 3
    whole = marks("--record", "recs")
    assert len(server.calls) == len(project.recordings())
    server.calls.clear()
    assert (marks("--replay", "recs"), server.calls) == (whole, [])


def test_stored_replies_cannot_stand_in(planted, project):
    assert "cannot react" in run(*MUTATE[:-1], project.replies("{}")).err


def test_the_page(planted, project):
    project.edit("skills/triage/SKILL.md", "Spam is INVALID.", MARKUP)
    run(*MUTATE, "--html", "rules.html")
    with opened(project.root / "rules.html", viewport={"width": 360, "height": 700}) as page:
        assert page.locator(".rule.unguarded pre").last.inner_text().strip() == f"- {MARKUP}"
        assert page.locator(".rule.guarded").count() == 2
        assert fits_the_screen(page)


LINES = [
    "",
    "text",
    "- item",
    "  - inner",
    "- - both",
    "1. one",
    "> quote",
    "```",
    "# h",
    "|a|\n|-|\n|b|",
]


@given(st.lists(st.sampled_from(LINES)).map("\n".join))
def test_no_line_belongs_to_two_rules(text):
    rules = Markdown(text).instructions
    owned = [index for rule in rules for index in rule.own_lines]
    assert owned == sorted(set(owned))
    assert all(rule.own_lines and set(rule.own_lines) <= set(rule.lines) for rule in rules)
