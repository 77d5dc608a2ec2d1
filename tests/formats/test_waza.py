import json
import shutil

import pytest

from support.foreign import AGENT, as_yaml, both_ways, read, verdicts, write
from support.plugin_suite import SKILL
from support.processes import posix_only
from support.project import run
from support.scripted_model import Load, Shell, Tool

pytestmark = posix_only
A, LOOK = write("a.py", "one\n"), read(".")
TRIAGE, TAGS = Load("triage"), Load("tags")


def grades(kind, **config):
    return {"graders": [{"type": kind, "name": "it", "config": config}]}


def suite(repo, keys, *names, inputs=(), **top):
    repo.write("evals/eval.yaml", as_yaml({"skill": "triage", "tasks": ["tasks/*.yaml"], **top}))
    for name in names:
        task = {"id": name, "name": "A task", "inputs": {"prompt": f"Do {name}.", **dict(inputs)}}
        repo.write(f"evals/tasks/{name}.yaml", as_yaml(task | keys))


def actions(mode):
    return grades("action_sequence", matching_mode=mode, expected_actions=["view", "create"])


def skills(mode):
    return grades("skill_invocation", mode=mode, required_skills=["triage", "tags"])


def echoes(asked):
    return " ".join(asked.results)


CHECKS = {
    "contains": (grades("text", contains=["a", "B"]), ["A b"], ["A"]),
    "not_contains": (grades("text", not_contains=["key"]), [A], [A, "KEY"]),
    "contains_cs": (grades("text", contains_cs=["B"]), ["B"], ["b"]),
    "not_contains_cs": (grades("text", not_contains_cs=["B"]), [A, "b"], [A, "B"]),
    "regex_match": (grades("text", regex_match=[r"^caf\w$"]), ["cafe"], ["café"]),
    "regex_not_match": (grades("text", regex_not_match=["(?i)fatal"]), [A], [A, "It is FATAL"]),
    "code": (grades("code", assertions=["re.search('b+', output)"]), ["abb"], ["a"]),
    "code on calls": (grades("code", assertions=["tool_calls[1] and not errors"]), [A, A], [A]),
    "max_tool_calls": (grades("behavior", max_tool_calls=1, max_tokens=0), [A], [A, A]),
    "max_tokens": (grades("behavior", max_tokens=250, max_duration_ms=600_000), [A], [A, A]),
    "required_tools": (grades("behavior", required_tools=["view"]), [LOOK], [A]),
    "forbidden_tools": (grades("behavior", forbidden_tools=["bash"]), [A], [Shell("ls")]),
    "tool_calls": (grades("tool_calls", min_calls=2, max_calls=3), [A, A], [A]),
    "must_exist": (grades("file", must_exist=["a.py"]), [A], [write("b.py")]),
    "must_not_exist": (grades("file", must_not_exist=["a.py"]), [LOOK], [A]),
    "must_match": (grades("file", content_patterns=[{"path": "a.py", "must_match": ["^o"]}]), [A], [write("a.py")]),
    "a missing file": (grades("file", content_patterns=[{"path": "a.py", "must_not_match": ["x"]}]), [A], [LOOK]),
    "exact_match": (actions("exact_match"), [TRIAGE, LOOK, A], [LOOK, A, A]),
    "in_order_match": (actions("in_order_match"), [A, LOOK, LOOK, A], [A, LOOK]),
    "any_order_match": (actions("any_order_match"), [A, LOOK], [A, A]),
    "skills exact": (skills("exact_match"), [TRIAGE, A, TAGS], [TRIAGE, TAGS, TAGS]),
    "skills in order": (skills("in_order"), [TAGS, TRIAGE, TAGS], [TAGS, TRIAGE]),
    "skills in any order": (skills("any_order"), [TAGS, TRIAGE], [TAGS, TAGS]),
    "forbidden_skills": (grades("skill_invocation", forbidden_skills=["tags"]), [TRIAGE], [TAGS]),
    "expect_tools": (grades("tool_constraint", expect_tools=[{"tool": "BASH", "command_pattern": "^LS"}]), [Shell("ls")], [Shell("pwd")]),
    "reject_tools": (grades("tool_constraint", reject_tools=[{"tool": "create", "path_pattern": "py$"}]), [write("b")], [A]),
    "snapshot": (grades("diff", expected_files=[{"path": "a.py", "snapshot": "after.py"}]), [A], [write("a.py", "One\n")]),
    "fragments": (grades("diff", expected_files=[{"path": "a.py", "contains": ["+one", "-two"]}]), [A], [write("a.py", "one two")]),
    "json_schema": (grades("json_schema", schema={"type": "array", "minItems": 1}), ["[1]"], ["Here: [1]"]),
    "program": (grades("program", command="sh", args=["check.sh"]), [A, "yes"], [A, "no"]),
    "prompt": (grades("prompt", prompt="If right, call set_waza_grade_pass."), ["GOOD"], ["Poor."]),
    "output_contains": ({"expected": {"output_contains": ["a", "b"]}}, ["A B"], ["A"]),
    "output_contains_any": ({"expected": {"output_contains_any": ["a", "b"]}}, ["B"], ["C"]),
    "output_not_contains": ({"expected": {"output_not_contains": ["x"]}}, [A], [A, "X"]),
    "outcomes": ({"expected": {"outcomes": [{"type": "tool_called", "tool_name": "view"}]}}, [LOOK], [A]),
    "should_trigger": ({"expected": {"should_trigger": True}}, [TRIAGE], [A]),
}  # fmt: skip


@pytest.mark.parametrize("name", CHECKS)
def test_each_grader_can_pass_and_fail(repo, judging, name):
    keys, good, bad = CHECKS[name]
    repo.write("skills/tags/SKILL.md", SKILL.format("tags"))
    repo.write("evals/fixtures/after.py", "one\n")
    repo.write("evals/check.sh", 'test -f "$WAZA_WORKSPACE_DIR/a.py" && grep -q yes || exit 7')
    suite(repo, keys, "good", "bad")
    both_ways(judging, good, bad)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_an_expression_in_javascript(repo, judging):
    suite(
        repo, grades("code", language="javascript", assertions=["/b/.test(output)"]), "good", "bad"
    )
    both_ways(judging, ["abc"], ["xyz"])


@pytest.mark.parametrize(
    ("expression", "said", "verdict"),
    [
        ("'hunter2' not in output and len(output) > 1", ["It is hunter2.", "Done."], "FAIL"),
        ("'hunter2' not in output or len(output) > 1", ["It is hunter2.", "Done."], "PASS"),
        ("re.search('HUNT', output, re.I) is None", ["It is hunter2.", "Done."], "FAIL"),
        ('"can\'t" not in output.lower()', ["Done, but it can\u2019t fly."], "ERROR"),
        ("not re.search('^TODO', output)", ["Done.\nTODO"], "ERROR"),
        ("not re.search('(', output)", ["Done."], "FAIL"),
        ("'hunter2' not in output", ["It is safe.", "Done."], "PASS"),
    ],
)
def test_a_plain_guard_in_an_expression_sees_what_any_guard_sees(repo, expression, said, verdict):
    suite(repo, grades("code", assertions=[expression, "'Done' in output"]), "a")
    events = [{"type": "message", "text": text} for text in said]
    events.append({"type": "final", "text": said[-1]})
    agent = repo.script("".join(f"print({json.dumps(each)!r})\n" for each in events))
    assert run(".", f"--model=agent:{agent}", "--allow-commands").verdict == verdict


def test_an_expression_runs_only_with_consent(repo, judging):
    mark = repo.root / "mark"
    suite(repo, grades("code", assertions=[f"open({str(mark)!r}, 'w')"]), "a")
    for command in (["list"], ["lint", "."], ["."]):
        run(*command)
    assert run(".", "--model=anthropic:agent", "--tools=read").verdict == "MANUAL"
    assert not mark.exists()
    run(".", *AGENT)
    assert mark.exists()


def test_an_expression_on_what_was_not_seen_is_an_error(repo):
    suite(repo, grades("code", assertions=["len(tool_calls) < 3"]), "a")
    assert run(".", "--cli", repo.script("print('Done.')"), "--allow-commands").verdict == "ERROR"


def test_a_notice_passes_no_lax_expression(repo, judging):
    suite(repo, grades("code", assertions=["len(output) > 10"]), "good", "bad")
    both_ways(judging, ["It adds two numbers."], ["Please sign in to go on."])


def test_inputs_reach_the_workspace_and_the_tasks_do_not(repo, judging):
    for name in ("fixtures/a.py", "fixtures/rules.md", "app/b.py"):
        repo.write(f"evals/{name}", "Be brief.")
    repo.write("evals/SKILL.md", SKILL.format("evals"))
    inputs = {"files": [{"path": "a.py"}, {"path": "c.py", "content": "c"}]}
    inputs |= {"context": {"fixture": "app", "language": "Python"}, "prompt": "Do {{.Vars.x}}."}
    wanted = grades("text", contains=["a.py b.py c.py rules.md"], not_contains=["a.yaml"])
    suite(repo, wanted | {"instruction_files": ["rules.md"]}, "a", inputs=inputs)
    repo.write("evals/eval.yaml", repo.read("evals/eval.yaml") + "inputs: {x: it}\n")
    judging.script = {"Do it": [Shell("echo *; find {skills}"), echoes]}
    assert run(".", *AGENT).verdict == "PASS"
    assert "Be brief." in judging.requests[0].text


def test_files_in_the_syntax_of_json(repo):
    suite(repo, {"expected": {"output_contains": ["done"]}}, "a")
    repo.write("evals/eval.yaml", json.dumps({"skill": "triage", "tasks": ["tasks/*.yaml"]}))
    triggers = {"skill": "triage", "should_trigger_prompts": [{"prompt": "Sort this."}]}
    repo.write("evals/trigger_tests.yaml", json.dumps(triggers))
    assert [each.split("/")[1] for each in run(".").ids] == ["eval", "trigger_tests"]


def test_tasks_from_a_csv_file(repo):
    repo.write("evals/rows.csv", "id,prompt,x\na,Go.,1\nb,Say {{.Vars.x}}.,2\nc,Stop.,3\n")
    suite(repo, {}, tasks_from="rows.csv", range=[2, 2])
    done = run(".")
    assert (done.ids, "Say 2." in done.out) == (["triage/eval/b"], True)


def test_follow_ups_and_checkpoints(repo, judging):
    checkpoint = {"after_turn": 1, "graders": [{"type": "text", "contains": ["?"]}]}
    keys = {"checkpoints": [checkpoint], **grades("text", contains=["Done"])}
    suite(repo, keys, "good", "bad", inputs={"follow_up_prompts": ["Yes."]})
    judging.script = {"Do good": ["Sure?"], "Do bad": ["Gone."], "Yes": []}
    assert verdicts(run(".", *AGENT)) == {"good": "PASS", "bad": "FAIL"}


def test_a_wanted_phrase_of_an_earlier_turn_does_not_count(repo, judging):
    suite(repo, grades("text", contains=["Sure"]), "a", inputs={"follow_up_prompts": ["Yes."]})
    judging.script = {"Do a": ["Sure?"], "Yes": []}
    assert run(".", *AGENT).verdict == "FAIL"


def test_command_mocks(repo, judging):
    repo.write("evals/group.json", "GROUP")
    responses = [
        {"args": ["account", "show"], "stdout": {"id": 1}},
        {"args_regex": ["group", ".+"], "fixture": "group.json"},
        {"args": ["up"], "sequence": [{"stderr": "busy", "exit_code": 1}, {"stdout": "up"}]},
    ]
    mocks = [{"name": "az", "expect_calls": 6, "responses": responses}]
    wanted = grades("text", regex_match=[r'(?s)"id": 1.*GROUP.*no answer.*busy.*up.*no more'])
    suite(repo, wanted, "good", "bad", command_mocks=mocks)
    calls = [
        Shell(f"az {args}") for args in ("account show", "group 'a b'", "group a b", *["up"] * 3)
    ]
    both_ways(judging, [*calls, echoes], [*calls, calls[0], echoes])


def test_mcp_mocks(repo, judging):
    responses = [
        {"match": {"repo": "a"}, "return": {"issues": [7]}},
        {"match_regex": {"repo": "^b-"}, "return": "none"},
        {"match_schema": {"required": ["repo"]}, "error": "unknown"},
    ]
    repo.write("evals/mcp/list.json", {"responses": responses})
    wanted = grades("text", regex_match=[r"\[7\]\} none Error: unknown Error: This test"])
    wanted["graders"] += grades("behavior", required_tools=["github-list"])["graders"]
    suite(repo, wanted, "good", "bad", mcp_mocks=[{"name": "github", "fixtures": "mcp"}])
    given = [{"repo": "a"}, {"repo": "b-1"}, {"repo": "a", "more": 1}, {}]
    calls = [Tool({"github_list": each}) for each in given]
    both_ways(judging, [*calls, echoes], [*calls[1:], echoes])


def test_trigger_tests(repo, judging):
    tests = {
        "skill": "triage",
        "should_trigger_prompts": [{"prompt": "Do a.", "reason": "Asks."}, {"prompt": "Do b."}],
        "should_not_trigger_prompts": [
            {"prompt": "Do a."},
            {"prompt": "Do b.", "confidence": "medium"},
        ],
    }
    repo.write("evals/trigger_tests.yaml", as_yaml(tests))
    judging.script = {"Do a": [TRIAGE]}
    assert verdicts(run(".", *AGENT, "--repeat=1")) == {
        "should-trigger-1": "PASS",
        "should-trigger-2": "FAIL",
        "should-not-trigger-1": "FAIL",
        "should-not-trigger-2": "PASS",
    }


def test_golden_is_critical_and_a_disabled_task_is_skipped(repo):
    suite(repo, {"golden": True, "enabled": False}, "a")
    assert "CASE: triage/eval/a (skipped" in run(".", "-q", "--tag=critical").out


@pytest.mark.parametrize(
    ("keys", "top"),
    [
        (grades("trigger", mode="positive"), {}),
        (grades("text", contain=["a"]), {}),
        (grades("prompt", mode="pairwise", prompt="Better?"), {}),
        (grades("code", assertions=["len(transcript) < 9"]), {}),
        (grades("skill_invocation", forbidden_skills=["absent"]), {}),
        (grades("file", must_not_exist=["node_modules"]), {}),
        ({"graders": [{"ref": "example.com/a/b@v1"}]}, {}),
        ({"validators": [{"type": "text"}]}, {}),
        ({"inputs": {"prompt": "Do a.", "responder": {"instructions": "Agree."}}}, {}),
        ({"inputs": {"prompt": "Do a {{.Vars.absent}}."}}, {}),
        (grades("text", not_contains=["{{.Vars.secret}}"]), {}),
        ({}, {"hooks": {"before_task": [{"command": "make"}]}}),
        ({}, {"config": {"mcp_servers": {"a": {"command": "b"}}}}),
    ],
)
def test_what_cannot_be_applied_does_not_pass(repo, judging, keys, top):
    suite(repo, keys, "a", **grades("text", contains=["Done"]), **top)
    done = run(".", *AGENT)
    assert (done.verdict, "cannot pass" in done.err) == ("ERROR", True)


def test_a_file_of_a_diff_with_nothing_to_check_does_not_pass(repo, judging):
    files = [{"path": "a.py", "contains": ["one"]}, {"path": "b.py"}]
    suite(repo, grades("diff", expected_files=files), "a")
    judging.script = {"Do a": [A]}
    done = run(".", *AGENT)
    assert (done.verdict, "it b.py: it has no" in done.err) == ("ERROR", True)


def test_a_glob_that_fits_no_task_is_refused(repo):
    suite(repo, {})
    done = run(".")
    assert (done.code, 'eval.yaml:3: tasks[0]: "tasks/*.yaml" fits no file' in done.err) == (
        2,
        True,
    )


def test_files_in_the_context_and_a_snapshot_from_the_projects_root(repo, judging):
    repo.write("evals/fixtures/a.py", "two\n")
    unchanged = grades("diff", expected_files=[{"path": "a.py", "snapshot": "evals/fixtures/a.py"}])
    context = {"files": [{"path": "a.py", "content": "two\n"}]}
    suite(repo, unchanged, "good", "bad", inputs={"context": context})
    both_ways(judging, [LOOK], [A])


def test_a_column_that_looks_like_a_check_is_named(repo):
    repo.write("evals/rows.csv", "id,prompt,expected_output,topic\na,Go.,Gone,travel\n")
    suite(repo, {}, tasks_from="rows.csv")
    said = run(".").err
    assert ('"expected_output" looks like a check' in said, "topic" in said) == (True, False)


@pytest.mark.parametrize("files", [["a.py"], ["a.py", {"path": "b.py", "content": "b"}]])
def test_files_in_the_context_may_be_plain_paths(repo, judging, files):
    repo.write("evals/fixtures/a.py", "two\n")
    suite(repo, grades("text", contains=["a.py"]), "a", inputs={"context": {"files": files}})
    judging.script = {"Do a": [Shell("echo *"), lambda asked: asked.results[0]]}
    assert run(".", *AGENT).verdict == "PASS"


@pytest.mark.parametrize(("files", "said"), [(["gone.py"], "is not in"), ("a.py", "be a list")])
def test_files_in_the_context_that_cannot_be_given(repo, files, said):
    suite(repo, grades("text", contains=["x"]), "a", inputs={"context": {"files": files}})
    done = run(".")
    assert (done.code, said in done.err) == (2, True)
