import json

import pytest

from support.project import run
from support.server import BUG, QUESTION, failure

ANSWERS = {"P": BUG, "F": QUESTION, "E": failure(400, "no")}


@pytest.fixture
def logs(project, server):
    """Writes a log for each script, which has a letter a case: Pass, Fail or Error."""

    def write(**scripts):
        server.answer = lambda call: ANSWERS[scripts[call.model][call.number - 1]]
        for name, script in scripts.items():
            project.cases(len(script))
            run("evals", "--model", f"openai:{name}", "--out", name)
        return list(scripts)

    return write


def compared(*arguments):
    return json.loads(run("compare", *arguments, "--json").out)


@pytest.mark.parametrize(
    ("a", "b", "verdict", "said", "gates"),
    [
        (
            "P" * 10,
            "P" * 10,
            "inconclusive",
            "takes 29 cases with no further disagreement: add 19",
            "111",
        ),
        ("P" * 29, "P" * 29, "equivalent", "either will do", "011"),
        ("P" * 40, "P" * 40, "equivalent", "either will do", "010"),
        ("F" * 40, "F" * 40, "inconclusive", "needs both to pass at least 80%", "111"),
        ("F" * 6 + "P" * 4, "P" * 10, "differs", "The second is better", "100"),
        ("P" * 10, "F" * 6 + "P" * 4, "differs", "The first is better", "111"),
        ("F" * 5 + "P" * 35, "P" * 35 + "F" * 5, "inconclusive", "not one-sided enough", "111"),
        ("P" * 40, "P" * 39 + "E", "inconclusive", "Another 1 errored", "333"),
        ("P" * 10, "PP" + "E" * 8, "inconclusive", "Another 8 errored", "333"),
        ("F" * 6 + "P" * 4, "P" * 6 + "E" * 4, "inconclusive", "Another 4 errored", "333"),
        ("F" * 12, "P" * 11 + "E", "differs", "The second is better", "333"),
        ("EE", "EE", "inconclusive", "Another 2 errored", "333"),
    ],
    ids=lambda value: value[:12],
)
def test_verdicts_and_gates(logs, a, b, verdict, said, gates):
    names = logs(a=a, b=b)
    result = run("compare", *names, "--html", "page.html", "--markdown", "page.md")
    assert result.code == 0
    assert f"Verdict: {verdict}." in result.out
    assert said in result.out
    required = ("equivalent", "better", "no-worse")
    assert "".join(str(run("compare", *names, "--require", r).code) for r in required) == gates


def test_the_margin_and_the_floor_can_be_set(logs):
    names = logs(a="P" * 7 + "F" * 7, b="P" * 7 + "F" * 7)
    assert compared(*names, "--margin", 0.2)["verdict"] == "inconclusive"
    assert compared(*names, "--margin", 0.2, "--floor", 0.5)["verdict"] == "equivalent"


def test_flips_come_first_with_both_answers(project, logs):
    out = run("compare", *logs(a="PF", b="FF"), "--markdown", "report.md").out
    flip = 'case-1: PASS -> FAIL\n    class, expected "BUG"\n'
    flip += '      first:  "BUG"\n      second: "QUESTION"'
    assert (
        out.index(flip)
        < out.index("Pass rate")
        < out.index("overall: -50.0")
        < out.index("Verdict")
    )
    assert '| PASS -> FAIL | `class` | `"BUG"` | `"BUG"` | `"QUESTION"` |' in project.read(
        "report.md"
    )


def test_a_rate_is_never_certain_and_errors_stay_in_it(logs):
    out = run("compare", *logs(a="P" * 10, b="PP" + "E" * 8)).out
    assert "openai:a: 100% (95% interval 72% to 100%)" in out
    assert "openai:b: 20% (95% interval 6% to 51%)" in out
    assert "8 errored: incomplete" in out
    assert "case-3: no verdict: PASS -> ERROR" in out


def test_the_sign_follows_the_order_given_and_not_the_names(logs):
    for scripts in ({"a": "FP", "z": "PP"}, {"y": "FP", "b": "PP"}):
        names = logs(**scripts)
        assert compared(*names)["difference"] == -compared(*names[::-1])["difference"] == 0.5
        run("evals", *(f"--model=openai:{name}" for name in names), "--out", "both")
        assert compared("both")["difference"] == 0.5


def test_an_edited_skill_is_compared_but_an_edited_case_is_set_aside(project, server):
    project.cases(35)
    run("evals", "--model", "openai:m", "--out", "a")
    project.edit("skills/triage/SKILL.md", "Decide", "Say")
    project.case("case-1", report="Other.")
    project.case("case-2", expected={"class": "bug"})
    project.case("case-3", skip="later")
    project.case("case-36")
    run("evals", "--model", "openai:m", "--out", "b")
    data = compared("a", "b", "--require", "equivalent")
    assert [case["why"] for case in data["not_compared"]] == [
        "its input differs", "its checks differ", "skipped in the second", "only in the second",
    ]  # fmt: skip
    assert (data["cases"], data["exit_status"], data["first"]["name"]) == (32, 3, "openai:m in a")


def test_repeats_do_not_enlarge_the_sample(project, server):
    project.cases(3)
    server.answer = lambda call: BUG if call.model == "b" else QUESTION
    run("evals", "--model", "openai:a", "--model", "openai:b", "--repeat", 10, "--out", "run")
    data = compared("run")
    assert (data["verdict"], data["p_value"]) == ("inconclusive", 0.25)
    assert data["interval"] == pytest.approx([-0.1230, 1], abs=1e-4)


def test_three_arms_give_two_comparisons_or_the_one_that_is_asked_for(project, logs):
    run("evals", *(f"--model=openai:{name}" for name in logs(a="F", b="F", c="P")), "--out", "all")
    data = compared("all")
    assert [each["difference"] for each in (data, *data["further"])] == [0, 1]
    assert compared("all", "--arm", "openai:c", "--arm", "openai:b")["difference"] == -1
    assert "give --arm twice" in run("compare", "all", "a").err


def test_a_comparison_of_nothing_exits_2(project, logs):
    logs(a="P")
    run("evals", "--model", "openai:a", "--shard", "2/2", "--out", "empty")
    for names, said in (
        (["empty"] * 2, "Looked for cases"),
        (["a", "empty"], "only in"),
        (["a"], "one arm"),
    ):
        result = run("compare", *names)
        assert (result.code, said in result.err) == (2, True)


def test_a_critical_failure_misses_the_gate(project, logs):
    project.case("case-1", tags=["critical"])
    result = run(
        "compare", *logs(a="P" * 40, b="F" + "P" * 39), "--require=no-worse", "--margin=.2"
    )
    assert result.code == 1
    assert "the second fails a critical case" in result.out


def test_a_run_is_not_held_to_itself(logs):
    logs(a="P" * 40)
    done = run("compare", "a", "last", "--require=no-worse")
    assert (done.code, "cannot be held to itself" in done.err) == (2, True)


def test_two_versions_of_a_skill_that_are_the_same(project, server):
    project.cases(2)
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "Start")
    assert (
        "The skill is the same in both" in run("evals", "--model=openai:m", "--skill-at=HEAD").out
    )


@pytest.mark.parametrize(
    ("a", "b", "said"),
    [
        ("F" * 16, "P" * 4 + "F" * 12, "The interval leaves out 0, but"),
        ("F" * 6 + "P" * 4, "P" * 6 + "E" * 4, "leave out the cases with no verdict"),
    ],
)
def test_an_interval_without_0_is_explained_under_inconclusive(logs, a, b, said):
    found = compared(*logs(a=a, b=b))
    assert (found["verdict"], found["interval"][0] > 0) == ("inconclusive", True)
    assert said in " ".join(found["caveats"])


def test_an_interval_with_0_is_explained_under_differs(project):
    project.cases(8)
    for name, repeats in (("a", [QUESTION] * 3), ("b", [BUG, QUESTION, QUESTION])):
        ids = (f"triage/classify/case-{number}" for number in range(1, 9))
        lines = (json.dumps({"id": each, "reply": reply}) for each in ids for reply in repeats)
        project.write(f"{name}.jsonl", "\n".join(lines))
        run("evals", "--model", f"replies:{name}.jsonl", "--repeat=3", "--out", name)
    found = compared("a", "b")
    assert (found["verdict"], found["interval"][0] <= 0) == ("differs", True)
    assert "The interval includes 0" in " ".join(found["caveats"])


def test_a_copy_of_a_log_is_the_same_run(project, logs):
    logs(a="P" * 40)
    project.write("copy", project.read("a"))
    assert "cannot be held to itself" in run("compare", "a", "copy", "--require=no-worse").err
    assert "would excuse its own failures" in run("report", "a", "--baseline=copy").err
