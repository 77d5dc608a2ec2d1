import json

import pytest

from support.hostile import HOSTILE
from support.project import run

COMPARE = ("compare", "log", "--judge", "openai:j")


@pytest.fixture
def judging(project, server):
    project.cases(7, expected={"mention_reply": True})
    same = "The same reply."
    server.answer = lambda call: (
        same if call.number == 7 else f"<think>{call.model}</think>A reply{'!' * len(call.model)}"
    )
    run("evals", "--model", "openai:tiny", "--model", "openai:greater", "--out", "log")
    server.calls.clear()

    def script(choose):
        def answer(call):
            data = json.JSONDecoder().raw_decode(call.user)[0]
            return json.dumps({"token": call.token, "reason": HOSTILE, "better": choose(data)})

        server.answer = answer
        return json.loads(run(*COMPARE, "--json").out)

    return script


def test_it_asks_in_both_orders_and_without_names(judging, server):
    found = judging(lambda data: max("AB", key=lambda key: len(data[key])))
    counts = [found["preference"][key] for key in ("first", "second", "tie", "error", "p_value")]
    assert (counts, found["verdict"], len(server.calls)) == (
        [0, 6, 1, 0, 0.03125],
        "inconclusive",
        12,
    )
    assert not any("tiny" in call.user or "greater" in call.user for call in server.calls)
    result = run(*COMPARE, "--markdown", "c.md", "--html", "c.html")
    assert "Its preference for the second is too strong to be chance." in result.out
    assert "\x1b" not in result.out


def test_a_verdict_that_follows_the_order_is_a_tie(judging):
    assert judging(lambda data: "A")["preference"]["tie"] == 7
    assert "In 6 of the ties its choice changed with the order." in run(*COMPARE).out


def test_an_unusable_verdict_is_no_tie_and_no_win(judging):
    assert judging(lambda data: "both")["preference"]["error"] == 6
