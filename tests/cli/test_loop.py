"""`show`, `--failed`, `history`, and the names that a run goes by."""

import json
import shlex
import shutil

import pytest

import skill_evals
from support import every_format
from support.foreign import AGENT, JUDGE, write
from support.processes import posix_only
from support.project import SAMPLES, run

BUG, QUESTION = {"class": "BUG"}, {"class": "QUESTION"}
MODEL = ("--model", "replies:replies.jsonl")


def suggested(done, label):
    [line] = [each for each in done.err.splitlines() if each.startswith(label)]
    return run(*shlex.split(line.partition(": skill-eval ")[2]))


def graded(project, *replies, flags=()):
    project.replies(*replies)
    return run("evals", *MODEL, *flags)


def listed_runs():
    return json.loads(run("history", "--json").out)["runs"]


def test_the_loop_takes_only_what_the_commands_suggest(project):
    project.cases(3)
    failing = graded(project, BUG, QUESTION, BUG)
    assert failing.err.splitlines()[-1] == "To see why: skill-eval show triage/classify/case-2"
    shown = suggested(failing, "To see why")
    assert "| The report of case-2." in shown.out
    assert 'failed   class: expected "BUG", got "QUESTION"' in shown.out
    project.replies(BUG, BUG, BUG)
    again = suggested(failing, "After a fix")
    assert (again.code, again.ids) == (0, ["triage/classify/case-2"])
    assert "A partial run, by --failed, which left out 2 other cases." in again.out
    assert len(suggested(again, "To run them all").ids) == 3
    rows = [line.split()[5:] for line in suggested(again, "To see the runs").out.splitlines()[1:]]
    assert rows == [
        ["2/3", "2/3", "3", "-"],
        ["1/1", "1/1", "1", "-", "--failed"],
        ["3/3", "3/3", "3", "-"],
    ]


@posix_only
def test_show_has_the_conversation_whole_and_the_judges_reasons(project, judging):
    every_format.write_repository(project)
    judging.script = {"Do dotnet": [write("a.md", "x" * 30_000 + "END"), "Done\x1b[2J, Zoë."]}
    run("tests/net", *AGENT, JUDGE)
    shown = run("show", "dot NET").out
    assert shown.count("xEND") == 2
    assert "Does not hold: It is right.\n  |     judge: By the rule." in shown
    assert "held     output_matches" in shown
    assert ("\x1b" in shown, "JUDGE'S PROMPT" in shown) == (False, False)
    assert "JUDGE'S PROMPT" in run("show", "-v").out


def test_a_case_by_any_part_of_its_id(project):
    project.cases(11)
    graded(project, *[BUG] * 11)
    assert run("show", "case-1").ids == ["triage/classify/case-1"]
    assert run("show", "E-11").ids == ["triage/classify/case-11"]
    several, none = run("show", "classify"), run("show", "case-12")
    assert (several.code, "PASS    triage/classify/case-10" in several.err) == (2, True)
    assert (none.code, "Did you mean" in none.err) == (2, True)


def test_show_looks_back_past_a_partial_run_and_hides_a_holdout_case(project):
    project.cases(2)
    project.case("case-3", report="A secret.", tags=["holdout"])
    graded(project, BUG, QUESTION, BUG, flags=["--holdout"])
    graded(project, BUG, BUG, flags=["--failed"])
    shown = run("show", "case-3")
    assert ("The latest run lacks" in shown.err, "A secret" in shown.out) == (True, False)
    assert "A secret" in run("show", "case-3", "--show-holdout").out


def test_a_report_names_its_log_unless_that_is_the_latest(project):
    project.case()
    graded(project, QUESTION, flags=["--out=old.jsonl"])
    assert run("report", "old.jsonl").err.endswith("show triage/classify/case-1\n")
    graded(project, BUG)
    assert suggested(run("report", "old.jsonl"), "To see why").verdict == "FAIL"


def test_no_other_run_makes_a_failure_be_forgotten(project):
    project.cases(4)
    graded(project, QUESTION, QUESTION, BUG)  # The fourth gets no reply.
    graded(project, BUG, flags=["-k", "case-1"])
    assert run("evals", "--model", project.replies(*[BUG] * 4, name="other.jsonl")).code == 0
    assert graded(project, *[BUG] * 4, flags=["--failed"]).ids == [
        "triage/classify/case-2",
        "triage/classify/case-4",
    ]
    before, none = len(listed_runs()), run("--failed", *MODEL)
    assert (none.code, none.ids, "none to rerun" in none.err) == (0, [], True)
    assert len(listed_runs()) == before


def test_failed_needs_an_earlier_run_and_prints_with_no_model(project):
    project.cases(2)
    assert graded(project, BUG, BUG, flags=["--failed"]).code == 2
    graded(project, BUG, QUESTION)
    assert run("evals", "--failed", "-q").ids == ["triage/classify/case-2"]


def test_a_partial_run_cannot_pose_as_a_full_one(project):
    project.cases(3)
    graded(project, BUG, QUESTION, BUG, flags=["--out=full.jsonl"])
    assert graded(project, BUG, BUG, BUG, flags=["--failed", "--min-pass-rate=0.9"]).code == 2
    files = ["--junit=a.xml", "--markdown=a.md", "--html=a.html", "--out=part.jsonl", "--json"]
    assert json.loads(run("evals", *MODEL, "--failed", *files).out)["partial"] == "failed"
    assert all("partial" in project.read(name) for name in ("a.xml", "a.md", "a.html"))
    assert run("report", "part.jsonl", "--min-pass-rate=0.9").code == 3
    assert "is partial" in run("evals", *MODEL, "--baseline=part.jsonl").err
    assert "is partial" in run("compare", "full.jsonl", "part.jsonl", "--require=better").err


def test_a_partial_run_can_be_resumed(project):
    project.cases(3)
    graded(project, BUG, QUESTION, QUESTION)
    stopped = run("evals", "--cli", project.script(f"print('{json.dumps(BUG)}')"), "--failed",
                  "--max-calls=1", "-j1")  # fmt: skip
    command = stopped.err.partition("To finish: skill-eval ")[2].splitlines()[0]
    assert run(*shlex.split(command)).verdicts == ["PASS", "PASS"]


def test_an_id_or_last_names_a_log_everywhere(project):
    project.cases(2)
    graded(project, BUG, QUESTION)
    graded(project, BUG, BUG)
    first, second = (each["id"] for each in listed_runs())
    assert run("report", "last").verdicts == run("report", second).verdicts == ["PASS", "PASS"]
    assert run("report", first[-4:]).verdicts == ["PASS", "FAIL"]
    assert "Flipped: 1 of 2" in run("compare", first, "last").out
    assert skill_evals.read_run("last").passed
    assert run("show", "--run", first).verdict == "FAIL"
    assert run("evals", "--model", f"run:{first}").verdicts == ["PASS", "FAIL"]
    assert graded(project, BUG, QUESTION, flags=["--baseline=last"]).code == 0
    assert run("new", "case", "triage/classify", "again", "--from-run=last").code == 0
    assert "neither a file nor the id of a run" in run("report", "zzzz").err
    shutil.copy(SAMPLES / "run-log-v1.jsonl", project.root / "last")
    assert run("report", "last").ids != run("report", second).ids


def test_history_has_the_commit_and_the_cost(project, server):
    project.case()
    prices = "prices = {input = 1000, output = 1000}"
    project.write("skill-eval.toml", f'[models.dear]\nspec = "openai:m"\n{prices}\n')
    project.commit()
    run("evals", "--model=dear")
    project.edit("skills/triage/SKILL.md", "Thank", "Greet")
    run("evals", "--model=dear")
    head = project.git("rev-parse", "HEAD").strip()
    clean, edited = listed_runs()
    assert (clean["commit"], edited["commit"]) == (head, f"{head}-dirty")
    assert clean["arms"][0]["cost"] > 0
    assert f"{head[:7]}-dirty  dear" in run("history").out


def test_history_takes_older_killed_and_broken_logs(project):
    project.cases(2)
    graded(project, BUG, BUG)
    [log] = project.root.glob(".skill-eval/*.jsonl")
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:-2]))
    shutil.copy(SAMPLES / "run-log-v1.jsonl", log.with_name("run-20200101-000000-aaaa.jsonl"))
    log.with_name("run-20200102-000000-bbbb.jsonl").write_text("Not a log.\n")
    done = run("history")
    older, killed = done.out.splitlines()[1:]
    assert older.startswith("20200101-000000-aaaa")
    assert ("1/2" in killed, "stopped early" in killed) == (True, True)
    assert (done.code, "bbbb.jsonl:1" in done.err) == (0, True)


def test_the_history_of_one_case(project):
    project.cases(2)
    graded(project, BUG, BUG)
    project.edit("skills/triage/SKILL.md", "Decide", "Guess")
    graded(project, QUESTION, BUG)
    graded(project, QUESTION, QUESTION)
    ids = [each["id"] for each in listed_runs()]
    broken, flaky = run("history", "case-1").out, run("history", "case-2").out
    assert f"It began to fail in run {ids[1]}, after a change to the skill." in broken
    assert "is flaky" not in broken
    assert "flaky: on the same skill and model, it passed 1 time and failed 1 time." in flaky
    [data] = json.loads(run("history", "case-2", "--json").out)["models"]
    assert (data["failing_since"], data["flaky"], len(data["runs"])) == (ids[2], True, 3)


@pytest.mark.parametrize("command", [["show"], ["history", "a"], ["report", "last"]])
def test_with_no_run(project, command):
    done = run(*command)
    assert (done.code, "there is no run in .skill-eval/" in done.err) == (2, True)


def test_a_failure_follows_its_case_when_the_numbers_shift(project):
    cases = [{"prompt": f"Say {w}.", "assertions": [f"response_contains:{w}"]} for w in "xyz"]
    model = ("--cli", project.script("print('It is x, or y.')"))
    project.write("skills/triage/evals/evals.json", cases[1:])
    run("skills", *model)
    project.write("skills/triage/evals/evals.json", cases)
    assert run("skills", *model, "--failed").ids == ["triage/evals/3"]


def test_a_run_that_failed_fast_ends_with_show_too(project):
    project.cases(2)
    done = graded(project, QUESTION, BUG, flags=["--fail-fast"])
    assert done.err.endswith("skill-eval show triage/classify/case-1\n")


def test_a_retry_is_not_excused_by_the_run_that_it_repeats(project):
    project.cases(2)
    graded(project, BUG, BUG)
    for _ in range(3):
        assert graded(project, BUG, QUESTION, flags=["--baseline=last"]).code == 1
    assert run("report", "last").verdicts == ["PASS", "FAIL"]
