import json

import pytest

from support.hostile import HOSTILE
from support.project import run
from support.server import verdict


def test_it_shows_the_checks_that_held_too(project):
    case = project.case(expected={"class": "BUG", "n": 1})
    result = run("grade", case, stdin='\ufeff{"class": "bug",\r\n"n": 2}')
    assert (result.code, result.out.splitlines()) == (
        1,
        [
            "FAIL    triage/classify/case-1",
            '  held     class: expected "BUG", got "bug"',
            "  failed   n: expected 1, got 2",
        ],
    )


@pytest.mark.parametrize(
    ("reply", "status", "said"),
    [(b"", 1, "blank"), (b"\xff", 2, "not UTF-8"), (b"x" * 10_000_001, 2, "limit of 10 MB")],
    ids=["empty", "not text", "huge"],
)
def test_what_is_no_reply(project, reply, status, said):
    for result in (
        run("grade", project.case(), stdin=reply),
        run("grade", project.case(), project.write("reply", reply)),
    ):
        assert (result.code, said in result.out + result.err) == (status, True)


def test_only_a_judge_named_here_is_called(project, server):
    project.write("skill-eval.toml", 'judge = "openai:j"')
    case = project.case(expected={"reason": "a"})
    server.answer = lambda call: verdict(call, True)
    assert (run("grade", case, stdin='{"reason": "b"}').code, server.calls) == (3, [])
    result = run("grade", case, "--judge", "openai:j", "--json", stdin='{"reason": "b"}')
    assert json.loads(result.out)["checks"][0]["note"] == "judge: Scripted."


def test_it_takes_one_case_and_keeps_a_reply_as_text(project):
    project.cases(2)
    assert run("grade", "triage/classify/case-2", stdin='{"class": "BUG"}').code == 0
    assert "holds 2 cases" in run("grade", "evals", stdin="").err
    result = run("grade", project.case(), stdin=json.dumps({"class": HOSTILE}))
    assert (len(result.out.splitlines()), "\x1b" in result.out) == (2, False)
