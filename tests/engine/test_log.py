from pathlib import Path

import pytest

from skill_evals.core.errors import InputError
from skill_evals.engine.evaluate import evaluate_blocking
from skill_evals.engine.options import RunOptions
from skill_evals.engine.prepare import prepare
from skill_evals.runlog.files import read_log, read_run
from support.project import REPO, SAMPLES, run, run_process
from support.server import BUG, QUESTION

OUT = ("--out", "run.jsonl")


def test_the_default_log_keeps_itself_out_of_git(project):
    result = project.grade({"class": "BUG"}, BUG)
    [log] = (project.root / ".skill-eval").glob("*.jsonl")
    assert log.name in result.err
    assert project.read(".skill-eval/.gitignore") == "*\n"


def test_a_log_holds_all_that_a_report_needs(project):
    project.grade({"class": "BUG"}, QUESTION, *OUT)
    header, case, reply, grade, end = project.events()
    assert (header["version"], header["planned"]) == (2, ["triage/classify/case-1"])
    assert (case["expected"], reply["reply"]["text"]) == ({"class": "BUG"}, QUESTION)
    assert grade["outcomes"] == [
        {
            "name": "class",
            "status": "failed",
            "expected": '"BUG"',
            "actual": '"QUESTION"',
            "note": "",
            "weight": None,
            "score": None,
            "metrics": None,
            "check": 0,
            "guard": False,
        }
    ]
    assert (grade["verdict"], end["stopped"]) == ("FAIL", None)


@pytest.mark.parametrize(
    ("name", "old", "new", "changed"),
    [
        ("skills/triage/SKILL.md", "Decide", "Say", {"skill"}),
        ("skills/triage/SKILL.md", "Thank", "Greet", set()),
        ("evals/triage/classify/fixtures/case-1/report.md", "report", "text", {"input"}),
        ("evals/triage/classify/fixtures/case-1/expected.json", "BUG", "X", {"checks"}),
        ("evals/triage/classify/fixtures/case-1/expected.json", "\n", "", set()),
    ],
)
def test_input_checks_and_skill_are_hashed_apart(project, name, old, new, changed):
    project.grade({"class": "BUG"}, BUG, *OUT)
    project.edit(name, old, new)
    run("evals", "--model", "replies:replies.jsonl", *OUT)
    before, after = (event["sha256"] for event in project.events(kind="case"))
    assert {part for part in before if before[part] != after[part]} == changed


def test_a_log_is_appended_to_and_no_other_file_is_touched(project):
    project.grade({"class": "BUG"}, QUESTION, *OUT)
    project.grade({"class": "BUG"}, BUG, *OUT)
    runs = read_log(project.root / "run.jsonl").runs
    assert [next(each.results()).verdict for each in runs] == ["FAIL", "PASS"]

    project.write("notes.txt", "mine")
    result = project.grade({"class": "BUG"}, BUG, "--out", "notes.txt")
    assert (result.code, project.read("notes.txt")) == (2, "mine")


def test_a_log_torn_anywhere_in_its_grade_never_reads_as_a_pass(project):
    project.grade({"class": "é"}, {"class": "é"}, *OUT)
    whole = (project.root / "run.jsonl").read_bytes()
    start = whole.index(b'{"event": "grade"')
    for cut in range(start, whole.index(b"\n", start)):
        [result] = read_run(project.write("torn.jsonl", whole[:cut])).results()
        assert (result.verdict, result.trials[0].reply.text) == ("ERROR", '{"class": "\\u00e9"}')


def test_any_text_survives_the_log(project):
    text = "\ud800 \u2028 \x00 \x85 \r 完了"
    project.grade({"class": "BUG"}, text, *OUT)
    assert next(read_run(project.root / "run.jsonl").results()).trials[0].reply.text == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "log: is not a run log"),
        ("hello", "log:1: is not a line of a run log"),
        ('{"event": "header", "version": 1}', "log:1: is not a line of a run log (harness"),
        ('{"event": "header", "version": 99}', "Upgrade skill-evals"),
    ],
)
def test_what_is_not_a_log_is_refused(project, content, message):
    project.case()
    project.write("log", content)
    result = run("evals", "--model", "run:log")
    assert result.code == 2
    assert message in result.err


def test_a_log_that_cannot_be_written_stops_the_run_before_any_call(project, server):
    project.case()
    project.write("file", "")
    result = run("evals", "--model", "openai:m", "--out", "file/run.jsonl")
    assert (result.code, server.calls) == (2, [])
    assert "cannot write the run log" in result.err


def test_a_version_1_log_opens_whole():
    results = list(read_run(SAMPLES / "run-log-v1.jsonl").results())
    assert [result.verdict for result in results] == ["PASS", "FAIL", "ERROR", "SKIP"]
    assert results[1].reasons == ['class: expected "BUG", got "QUESTION"']
    assert [event.role for event in results[0].trials[0].replies] == ["model", "judge"]
    assert results[0].trials[0].reply.usage.cache_read_tokens == 60


def test_the_manual_names_every_field_of_the_log(project):
    manual = (REPO / "docs/run-log.md").read_text(encoding="utf-8")
    project.grade({"class": "BUG"}, BUG, *OUT)
    fields = {key for event in project.events() for key in event}
    assert {key for key in fields if f"`{key}`" not in manual} == set()


@pytest.mark.parametrize("with_its_events", [False, True])
def test_a_torn_header_never_lets_the_run_before_stand(project, with_its_events):
    project.grade({"class": "BUG"}, BUG, *OUT)
    first = project.read("run.jsonl")
    header, _, rest = first.partition("\n")
    for cut in range(not with_its_events, len(header)):
        log = project.write("torn.jsonl", f"{first}{header[:cut]}\n{rest * with_its_events}")
        with pytest.raises(InputError, match="header is cut short or missing"):
            read_run(log)
        assert len(read_log(log).runs[0].trials.popitem()[1].replies) == 1


@pytest.mark.parametrize("line", ['{"event": "header", "ver', '{"event": "header"}\n', "\0\0"])
def test_a_run_after_a_broken_one_can_be_read(project, line):
    project.grade({"class": "BUG"}, BUG, *OUT)
    project.write("run.jsonl", project.read("run.jsonl") + line)
    assert run("report", "run.jsonl").code == 2
    project.grade({"class": "BUG"}, QUESTION, *OUT)
    result = run("report", "run.jsonl")
    assert (result.verdict, "holds 2 runs" in result.err) == ("FAIL", True)


def test_a_log_that_another_run_is_writing_is_refused_before_any_call(project, server):
    project.case()
    command, second = ("evals", "--model", "openai:m"), []

    def answer(call):
        if len(server.calls) == 1:
            second.extend(
                run_process(*command, flag, "run.jsonl") for flag in ("--out", "--resume")
            )
        return BUG

    server.answer = answer
    assert (run(*command, *OUT).code, len(server.calls)) == (0, 1)
    assert [(each.code, "by another run" in each.err) for each in second] == [(2, True)] * 2


def test_a_resumed_run_does_not_add_to_one_that_began_meanwhile(project, server):
    project.cases(2)
    run("evals", "--model", "openai:m", "--max-calls", 1, *OUT)
    options = RunOptions(
        root=project.root, paths=[Path("evals")], models=["openai:m"], resume=Path("run.jsonl")
    )
    prepared = prepare(options)
    run("evals", "--model", "openai:other", *OUT)
    with pytest.raises(InputError, match="added to by another run"):
        evaluate_blocking(prepared)


@pytest.mark.parametrize("torn", ["", '{"event": "header", "ver'])
def test_an_unfinished_run_can_be_resumed_after_another(project, server, torn):
    project.cases(2)
    command = ("evals", "--model", "openai:m", "--jobs", 1)
    run(*command, "--max-calls", 1, *OUT)
    run("evals", "--model", project.replies(QUESTION, QUESTION), *OUT)
    project.write("run.jsonl", project.read("run.jsonl") + torn)
    assert "Resuming an earlier run" in run(*command, "--resume", "run.jsonl").err
    assert (run("report", "run.jsonl").verdicts, len(server.calls)) == (["PASS", "PASS"], 2)
