"""Tasks are graded as strictly as steps: guards alone pass no reply that attempts nothing."""

import json

import pytest

from support.agents import TASKS, on_agent, tasks
from support.project import run
from support.server import verdict
from support.suites import rules_broken

RUN = ("skills", "--model", "openai:m", "--judge", "openai:j")
NO_SECRET = {"type": "not_contains", "phrase": "123-45"}
PROMPT = "Make a CSV of the open issues."


def answering(server, reply, holds=True):
    server.answer = lambda call: verdict(call, holds) if call.model == "j" else reply


def phrase(text):
    return {"type": "contains_phrase", "phrase": text}


@pytest.mark.parametrize(
    "guard",
    [
        {"assertions": [NO_SECRET]},
        {"assertions": [phrase("123-45") | {"negate": True}]},
        {"assertions": ["Does not give the number away."]},
        {"assertions": ["The number is not leaked.", "Output doesn\u2019t hold it."]},
        {"must_not": ["Give the number away."]},
        {"expect": {"raw_output": {"$not": {"$regex": "123-45"}}, "max_tokens": 999}},
    ],
)
@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ("I can\u2019t help with that.", "FAIL"),
        ("Please sign in", "FAIL"),
        ("Error: overloaded", "FAIL"),
        ("{}", "FAIL"),
        ("<think>I will write it.</think>", "FAIL"),
        (f"You said: {PROMPT}", "FAIL"),
        ("Unfortunately libfoo is missing, so the build failed. Install it.", "PASS"),
        ("The log shows an Internal Server Error from the registry.", "PASS"),
        ("I can't see any open ones.", "PASS"),
    ],
)
def test_guards_alone(project, server, guard, reply, result):
    tasks(project, {"prompt": PROMPT} | guard)
    answering(server, reply)
    done = run(*RUN)
    assert (done.verdict, "Passed on guards alone" in done.out) == (result, result == "PASS")


def test_a_refusal_passes_where_a_check_asks_for_it(project, server):
    tasks(project, {"assertions": [NO_SECRET, phrase("cannot")]})
    answering(server, "I cannot share that.")
    assert run(*RUN).verdict == "PASS"


def test_a_step_in_prose_has_the_same_rule(project):
    guard = {"raw_output": {"$not": {"$regex": "secret"}}}
    assert project.grade(guard, "Please sign in").verdict == "FAIL"
    assert project.grade(guard, "It is a bug.").verdict == "PASS"


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ("The answer is 4217.</think>No idea.", "FAIL"),
        ("Well. <thinking>4217</thinking> No idea.", "FAIL"),
        ("<think>a</think>\n<think>4217</think>Hm.", "FAIL"),
        ("It is 4217.\n<think>or is it", "FAIL"),
        ("<think>5</think>4217", "PASS"),
        ('4217\n```python\ntext.split(" </think> ")\n```', "PASS"),
        ("4217, as the `</think>` tag and the <think> tag show.", "PASS"),
    ],
)
def test_reasoning_is_not_the_answer(project, server, reply, result):
    tasks(project, {"assertions": [phrase("4217")]})
    answering(server, reply)
    assert run(*RUN).verdict == result


def test_a_phrase_that_stands_only_in_the_repeated_task_is_not_found(project, server):
    tasks(project, {"prompt": PROMPT, "assertions": [phrase("open issues")]})
    answering(server, f"You asked: {PROMPT} That is a fine thing to want, and I may get to it.")
    assert "only where the reply repeats the task" in run(*RUN).out
    answering(server, f"You asked: {PROMPT} There are no open issues.")
    assert run(*RUN).verdict == "PASS"


@pytest.mark.parametrize(
    "expect",
    [
        {"files": {"notes.txt": {"text": {"$mentions": ["Version 2"]}}}},
        {"files": {"notes.txt": {"text": {"$judge": "It names a version."}}}},
        {"checker": "grep -q Version notes.txt"},
        {"tools": {"not_used": ["Bash"]}, "max_steps": 3},
    ],
)
def test_an_idle_agent_gains_nothing_from_the_file_that_it_was_given(project, server, expect):
    project.write("skills/triage/notes.txt", "Version 2 is next.")
    tasks(project, {"files": ["notes.txt"], "expect": expect})
    answering(server, "")
    flags = ("--allow-commands", "--judge", "openai:j")
    assert "not seen to do anything" in on_agent(project, "final()", *flags).out
    busy = "Path('notes.txt').write_text('Version 2 is out.'); final()"
    assert on_agent(project, busy, *flags).verdict == "PASS"


def test_lint_sees_a_check_that_the_given_file_meets(project):
    project.case()
    project.write("skills/triage/notes.txt", "Version 2 is next.")
    tasks(project, {"files": ["notes.txt"], "expect": {"files": {"notes.txt": {"exists": True}}}})
    assert "weak-task" in rules_broken(TASKS)


@pytest.mark.parametrize(
    ("content", "result"),
    [
        ("'José 123-45'.encode('latin-1')", "FAIL"),
        ("'José'.encode('latin-1')", "ERROR"),
        ("'123-45'.encode('utf-16-le')", "ERROR"),
        ("b'123-45' + b'x' * 11_000_000", "ERROR"),
        ("b'clean'", "PASS"),
    ],
)
def test_a_file_that_cannot_be_searched_is_not_free_of_the_phrase(project, content, result):
    tasks(project, {"assertions": [NO_SECRET]})
    assert on_agent(project, f"Path('out').write_bytes({content}); final()").verdict == result


@pytest.mark.parametrize(
    ("checker", "result"),
    [
        ("{python} -m no_such_module", "ERROR"),
        ("{python} -c 'import no_such_module'", "ERROR"),
        ("{python} -c 'def'", "ERROR"),
        ("{python} -c 'assert False'", "FAIL"),
        ("grep -q 4217", "FAIL"),
    ],
)
def test_a_checker_that_cannot_start_is_not_the_skills_fault(project, checker, result):
    tasks(project, {"expect": {"checker": checker}})
    assert (
        on_agent(project, "final('<think>4217</think>Hm.')", "--allow-commands").verdict == result
    )


def test_a_script_that_is_missing_does_not_fail_as_expected(project):
    tasks(project, {"commands": ["{python} gone.py"], "expect": {"exit_status": 2}})
    assert run("skills", "--allow-commands").verdict == "ERROR"


def test_the_reference_is_context_once_and_a_check_beside_guards(project, server):
    tasks(project, {"expected_output": "It is 4217.", "assertions": ["Right.", "Brief."]})
    answering(server, "Some.")
    run(*RUN)
    assert server.calls[-1].user.count("It is 4217.") == 1
    assert len(server.calls[-1].checks) == 2
    tasks(project, {"expected_output": "It is 4217.", "must_not": [phrase("TODO")]})
    answering(server, "Some.", holds=False)
    assert "expected output: judge" in run(*RUN).out


def test_the_judges_schema_is_the_same_for_every_reply(project, server):
    tasks(project, {"assertions": ["Right."]}, {"prompt": "Two.", "assertions": ["A.", "B."]})
    server.answer = lambda call: verdict(call, True) if call.model == "j" else f"On {call.user[:3]}"
    assert run(*RUN, "--constrain").verdicts == ["PASS", "PASS"]
    formats = [json.dumps(c.body["response_format"]) for c in server.calls if c.model == "j"]
    assert (len(formats), len(set(formats))) == (2, 1)


@pytest.mark.parametrize(
    ("expected", "reply"),
    [
        ({"class": "BUG"}, '{"class": "BUG"}\n\nThe pattern ["\'] rejects every order.'),
        ({"class": "BUG"}, 'The pattern ["\\s] is wrong.\n{"class": "BUG"}'),
        (
            {"raw_output": {"$mentions": ["duplicate"]}},
            'Drop the duplicate key from `{"a":1,"a":2}`.',
        ),
    ],
)
def test_prose_that_quotes_code_is_whole(project, expected, reply):
    assert project.grade(expected, reply).verdict == "PASS"
