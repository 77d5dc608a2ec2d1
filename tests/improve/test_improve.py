import json
import shlex
import shutil
import subprocess

import pytest

from support.improving import (
    RULE,
    WRONG,
    asked_of,
    needs_the_rule,
    number_in,
    serve,
    with_a_line,
    write_cases,
)
from support.plugin_suite import SKILL as OTHER_SKILL
from support.project import SKILL, run
from support.server import BUG, verdict

FILE = "skills/triage/SKILL.md"
MODELS = ("--model=openai:m", "--proposer=openai:p")


def improve(*flags, calls=300):
    return run("improve", "triage", *MODELS, f"--max-calls={calls}", *flags)


def result(*flags, **keywords):
    return json.loads(improve("--json", *flags, **keywords).out)


@pytest.mark.parametrize("saved", [SKILL, "\ufeff" + SKILL.replace("\n", "\r\n").rstrip()])
def test_a_real_gain_is_better_and_its_patch_applies(project, server, saved):
    write_cases(project, 16)
    project.write(FILE, saved)
    project.commit()
    serve(server, needs_the_rule, with_a_line(RULE))
    done = improve()
    assert done.out.startswith("Verdict: better. The gain is +100.0 points (95% interval +")
    assert "The smallest gain that they could show is 75 points" in done.err.split("Running")[0]
    assert (done.code, project.git("status", "--porcelain")) == (0, "")
    subprocess.run(shlex.split(done.out.splitlines()[-1].partition("body: ")[2]), check=True)
    edited = (project.root / FILE).read_bytes().decode()
    ending = "\r\n" if "\r" in saved else "\n"
    assert edited == saved.replace("QUESTION.", f"QUESTION. {RULE}").rstrip() + ending
    assert run("evals", "--model=openai:m").code == 0


@pytest.mark.parametrize("holdout", [(), range(9, 17)])
def test_the_test_cases_are_used_once_and_the_proposer_never_sees_them(project, server, holdout):
    write_cases(project, 16, holdout=holdout)
    serve(server, needs_the_rule, with_a_line("Be kind."), with_a_line(RULE))
    found = result()
    tested = {int(each.rpartition("-")[2]) for each in found["test_cases"]}
    assert len(tested) == 8
    assert not holdout or tested == set(holdout)
    assert not any(f"Report {n} " in call.user for n in tested for call in asked_of(server, "p"))
    assert 'expected \\"BUG\\", got \\"QUESTION\\"' in asked_of(server, "p")[0].user
    on_tests = [call for call in asked_of(server, "m") if number_in(call) in tested]
    assert on_tests == server.calls[-16:]
    assert sum(RULE in call.system for call in on_tests) == 8
    assert (found["verdict"], found["calls"]) == ("better", len(server.calls))
    assert "Flipped: 8 of 8" in run("compare", found["log"]).out
    assert result()["earlier_tests"] == 1


@pytest.mark.parametrize(("on_tests", "said"), [(WRONG, "worse"), (BUG, "inconclusive")])
def test_a_gain_in_the_search_is_not_the_headline(project, server, on_tests, said):
    write_cases(project, 16, holdout=range(9, 17))

    def model(call):
        if number_in(call) > 8:
            return on_tests if RULE in call.system else BUG
        return needs_the_rule(call)

    serve(server, model, with_a_line(RULE))
    done = improve()
    assert done.out.startswith(f"Verdict: {said}.")
    assert ("passed 8 of 8, and the original 0" in done.out, "git apply" in done.out) == (
        True,
        False,
    )


@pytest.mark.parametrize("critical", [1, 24])
def test_a_critical_case_that_regresses_vetoes_it(project, server, critical):
    write_cases(project, 24, holdout=range(9, 25), critical=[critical])

    def model(call):
        return BUG if (RULE in call.system) != (number_in(call) == critical) else WRONG

    serve(server, model, with_a_line(RULE))
    found = result()
    assert found["p_value"] < 0.05
    assert (found["verdict"], found["vetoed_by"]) == (
        "inconclusive",
        [f"triage/classify/case-{critical}"],
    )


def test_errors_of_the_original_are_no_gain(project, server):
    write_cases(project, 16, holdout=range(9, 17))

    def model(call):
        return 400 if number_in(call) > 10 and RULE not in call.system else needs_the_rule(call)

    serve(server, model, with_a_line(RULE))
    found = result()
    assert (found["verdict"], found["exit_status"]) == ("inconclusive", 3)


@pytest.mark.parametrize(
    ("proposal", "why"),
    [
        (with_a_line(f"{RULE} Part 16 of the app crashes each day at 16."), "copies words"),
        (with_a_line(f"{RULE} Read [this](references/gone.md)."), "lint rule broken-link"),
        (f"## Sort\n\n{RULE}", "breaks a step's heading"),
        (with_a_line(f"{RULE} {'Think hard. ' * 100}"), "and the limit is"),
        ("<think>Hm.</think>", "empty"),
    ],
)
def test_a_candidate_that_is_refused_costs_no_trial(project, server, proposal, why):
    write_cases(project, 16)
    serve(server, needs_the_rule, proposal)
    done = improve()
    assert done.out.startswith("Verdict: inconclusive. No candidate beat the original")
    assert (why in done.err, why in asked_of(server, "p")[1].user) == (True, True)
    assert (len(asked_of(server, "m")), len(asked_of(server, "p"))) == (8, 10)


@pytest.mark.parametrize("calls", [66, 90, 200])
def test_the_budget_covers_all_three_models_and_the_test(project, server, calls):
    shutil.rmtree(project.root / "evals")
    tasks = [{"prompt": f"Report {n} is here.", "assertions": ["Is right."]} for n in range(16)]
    project.write("skills/triage/evals/evals.json", tasks)

    def model(call):
        if call.model == "j":
            return verdict(call, "GOOD" in call.user)
        return "GOOD" if RULE in call.system and number_in(call) % 4 else "Poor."

    others = (with_a_line(f"Be {'very ' * n}kind.") for n in range(40))
    serve(server, model, with_a_line(RULE), *others)
    assert "Give --judge" in improve().err
    assert "take 65 calls" in improve("--judge=openai:j", calls=64).err
    assert server.calls == []
    found = result("--judge=openai:j", calls=calls)
    assert (found["exit_status"], found["difference"] > 0) == (0, True)
    assert found["calls"] == len(server.calls) <= calls


@pytest.mark.parametrize("dies_at", [3, 9, 12, 20, 28])
def test_a_search_that_stopped_goes_on_and_pays_for_nothing_twice(project, server, dies_at):
    write_cases(project, 16)
    serve(server, needs_the_rule, with_a_line("Be kind."), with_a_line(RULE))
    sound = server.answer
    server.answer = lambda call: 401 if len(server.calls) >= dies_at else sound(call)
    stopped = improve("-j1")
    assert (stopped.code, "The same command goes on" in stopped.err) == (3, True)
    assert not stopped.out.startswith("Verdict: better")
    refused, server.answer = len(server.calls) - dies_at + 1, sound
    again = improve("-j1")
    assert (again.code, again.out[:15], "Resuming" in again.err) == (0, "Verdict: better", True)
    assert f"it made {len(server.calls)} calls" in again.out
    assert len(server.calls) - refused <= 8 + 1 + 6 + 1 + 8 + 16


@pytest.mark.parametrize(
    "written", ["description: Sorts reports.", "description: >\n  Sorts\n  reports.\n# Note"]
)
def test_the_description_is_tested_beside_its_siblings(project, server, written):
    project.write(FILE, f"---\n{written}\nname: triage\n---\n\n## Classify\n\nSort it.\n")
    project.write("skills/tags/SKILL.md", OTHER_SKILL.format("tags"))
    queries = [{"query": f"Crash {n}", "should_trigger": True} for n in range(14)]
    queries += [{"query": f"Tag {n}", "should_trigger": False} for n in range(4)]
    project.write("skills/triage/evals/triggers.json", queries)
    write_cases(project, 2)
    project.commit()

    def model(call):
        fires = "Crash" in call.user and "Use when: it crashes" in call.system
        return json.dumps({"skill": "triage" if fires else "tags"})

    serve(server, model, "Here it is:\n```\nSorts reports.\nUse when: it crashes.\n```")
    assert result("--dry-run")["part"] == "body"
    found = result("--description")
    assert (found["verdict"], len(found["test_cases"])) == ("better", 9)
    assert all("- tags: Handles tags." in call.system + call.user for call in server.calls)
    project.git("apply", found["patch"])
    kept = "\n# Note" if "Note" in written else ""
    assert project.read(FILE).startswith(
        f'---\ndescription: "Sorts reports. Use when: it crashes."{kept}\nname: triage\n---\n'
    )


def test_with_few_cases_it_says_first_that_no_gain_can_show(project, server):
    write_cases(project, 6)
    done = improve("--dry-run")
    assert ("can show no gain of any size" in done.err, server.calls) == (True, [])


def test_a_skill_that_passes_everything_needs_no_proposer(project, server):
    write_cases(project, 12)
    serve(server, lambda call: BUG)
    assert (result()["verdict"], len(server.calls)) == ("inconclusive", 6)


@pytest.mark.parametrize(
    ("cases", "flags", "message"),
    [
        (1, [], "others to be tested on"),
        (12, ["--description"], "has no trigger queries"),
        (12, ["--proposer=replies:a.jsonl"], "cannot react"),
        (12, ["--proposer=claude-code"], "lets a model run commands"),
        (12, ["--proposer=cmd:no-such-program"], "no-such-program"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(project, server, cases, flags, message):
    write_cases(project, cases)
    done = improve(*flags)
    assert (done.code, message in done.err, server.calls) == (2, True, [])


def test_cases_with_one_input_count_once(project, server):
    write_cases(project, 2)
    for number in range(3, 10):
        project.case(f"case-{number}", report="Report 3 again.", tags=["holdout"])
    serve(server, needs_the_rule, with_a_line(RULE))
    found = result()
    assert (found["verdict"], len(found["test_cases"])) == ("inconclusive", 1)


def test_a_case_keeps_its_side_when_others_are_added(project, server):
    write_cases(project, 16)
    serve(server, needs_the_rule, with_a_line(RULE))
    first = result()
    write_cases(project, 21)
    second = result()
    assert all(set(first[side]) < set(second[side]) for side in ("search_cases", "test_cases"))
    assert (len(second["test_cases"]), second["earlier_tests"]) == (11, 1)


@pytest.mark.parametrize(("twins_answer", "said"), [(WRONG, "inconclusive"), (BUG, "better")])
def test_a_case_with_the_input_of_a_test_case_is_not_left_out(project, server, twins_answer, said):
    write_cases(project, 16, holdout=range(9, 17))
    project.step("again")
    project.write("evals/triage/again/fixtures/output-spec.md", "Say it again, as JSON.")
    report = project.read("evals/triage/classify/fixtures/case-9/report.md")
    project.case("case-1", report=report, step="again")

    def model(call):
        if "Say it again" not in call.system:
            return needs_the_rule(call)
        return twins_answer if RULE in call.system else BUG

    serve(server, model, with_a_line(RULE))
    found = result()
    vetoes = ["triage/again/case-1"] if said == "inconclusive" else []
    assert (found["verdict"], found["vetoed_by"]) == (said, vetoes)


def test_a_critical_case_that_both_fail_vetoes_it(project, server):
    write_cases(project, 24, holdout=range(9, 25), critical=[1])
    serve(server, lambda c: WRONG if number_in(c) == 1 else needs_the_rule(c), with_a_line(RULE))
    found = result()
    assert (found["verdict"], found["vetoed_by"]) == ("inconclusive", ["triage/classify/case-1"])


def test_what_the_verdict_leaves_out_is_named(project, server):
    write_cases(project, 24, holdout=range(9, 25))
    project.case("case-25", tags=["critical"], skip="later")
    project.step_file("output_schema.json", {"type": "object"})
    project.write("evals/other/evals.jsonl.txt", '{"prompt": "a", "assertions": ["b"]}')

    def model(call):
        return BUG if (RULE in call.system) != (number_in(call) == 1) else WRONG

    serve(server, model, with_a_line(RULE))
    found = result()
    assert found["verdict"] == "better"
    for said in ("\n".join(found["notes"]), project.read(found["report"])):
        assert all(each in said for each in ("output_schema.json", "case-25", "case-1"))
        assert "other" not in said
