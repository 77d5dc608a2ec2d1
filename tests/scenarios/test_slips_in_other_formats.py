"""Slips in another tool's suite that would leave a check unable to fail."""

import json

import pytest

from support.agents import agent, streaming
from support.processes import posix_only
from support.project import run

pytestmark = posix_only


@pytest.mark.parametrize(("status", "verdict"), [(2, "FAIL"), (0, "PASS")])
def test_a_plugins_guard_on_a_failed_call_in_the_trace(project, status, verdict):
    project.write(".claude-plugin/plugin.json", {"name": "triage"})
    project.write("evals/ls/prompt.md", "List the files here.")
    grader = '---\ntype: regex\ntarget: trace\nmatch: not_contains\n---\n"is_error":\\s*true'
    project.write("evals/ls/graders/no-errors.md", grader)
    call = {"type": "tool", "name": "shell", "input": {"command": "ls"}, "output": "a"}
    model = agent(project, streaming(call | {"exit_status": status}) + "final()")
    assert run("evals/ls", "--model", model).verdict == verdict


def on_the_trace(project, pattern, source):
    project.write(".claude-plugin/plugin.json", {"name": "triage"})
    project.write("evals/ls/prompt.md", "List the files here.")
    project.write("evals/ls/graders/a.md", f"---\ntype: regex\ntarget: trace\n---\n{pattern}")
    return run("evals/ls", "--model", agent(project, source + "final()")).verdict


@pytest.mark.parametrize(("more", "verdict"), [("", "FAIL"), ("\nLinted.", "PASS")])
@pytest.mark.parametrize("number", ["", "5\t", "5: "])
def test_the_text_of_a_skill_meets_no_pattern_on_the_trace(project, number, more, verdict):
    project.write("skills/triage/SKILL.md", "---\nname: triage\ndescription: A.\n---\nSay Linted.")
    call = {"type": "tool", "name": "skill", "input": {"name": "triage"}}
    source = streaming(call | {"output": f"{number}Say Linted.{more}"})
    assert on_the_trace(project, "Linted", source) == verdict


@pytest.mark.parametrize(("kind", "verdict"), [("add", "PASS"), ("update", "FAIL")])
def test_a_patch_that_adds_a_file_is_a_write_on_the_trace(project, kind, verdict):
    source = f"tool('file_change', changes=[dict(path='a.md', kind={kind!r}, content='a')]);"
    assert on_the_trace(project, '"name":"Write".*/a.md', source) == verdict


@pytest.mark.parametrize(("key", "verdict"), [("graders", "ERROR"), ("weights", "PASS")])
def test_vallys_graders_under_its_scoring(project, key, verdict):
    grader = {"type": "output-contains", "config": {"substring": "Done"}}
    stimulus = {"name": "a", "prompt": "Do case-1.", "graders": [grader]}
    suite = {"stimuli": [stimulus], "scoring": {key: [grader]}}
    path = project.write("skills/triage/evals/eval.yaml", json.dumps(suite))
    assert run(path, "--model", agent(project, "final()")).verdict == verdict


def test_a_plugins_grader_that_forbids_a_starting_file(project):
    project.write(".claude-plugin/plugin.json", {"name": "triage"})
    project.write("evals/rm/prompt.md", "Delete the old file.")
    project.write("evals/rm/case.yaml", "context: {scaffold_script: start.sh}")
    project.write("evals/rm/start.sh", "touch old.txt")
    grader = "---\ntype: file_exists\npath: old.txt\nexists: false\n---"
    project.write("evals/rm/graders/a.md", grader)
    done = run("evals/rm", "--model", agent(project, "tool('ls'); final()"), "--allow-commands")
    assert "old.txt was there at the start" in done.out, done


@pytest.mark.parametrize(
    ("kind", "config", "verdict"),
    [
        ("file-not-matches", {"path": "app/dist/a.js", "pattern": "^TODO"}, "ERROR"),
        ("file-not-matches", {"path": "app/dist/a.js", "pattern": "^FIXME"}, "PASS"),
        ("file-not-matches", {"path": "app/dist/a.js", "pattern": "\\Aa"}, "ERROR"),
        ("file-not-matches", {"path": "app/dist/a.js", "pattern": "\\Ab"}, "PASS"),
        ("file-not-matches", {"path": "app/dist/a.js", "pattern": "\\p{Lu}"}, "ERROR"),
        ("file-not-matches", {"path": "app/dist/a.js", "pattern": "[[:upper:]]"}, "ERROR"),
        ("file-not-contains", {"path": "app/dist/a.js", "value": "TODO|FIXME"}, "ERROR"),
        ("file-not-contains", {"path": "app/dist/a.js", "value": '"TODO"'}, "PASS"),
        ("file-not-exists", {"path": "dist/**"}, "ERROR"),
        ("file-not-exists", {"path": "./dist/**"}, "PASS"),
        ("run-command", {"command": "false | tail -1", "sub_path": "app"}, "ERROR"),
        ("run-command", {"command": "python3 -c a", "expected_exit_code": 1}, "ERROR"),
    ],
)
def test_vallys_graders_get_the_doubts_of_a_task(project, kind, config, verdict):
    graders = [{"type": kind, "config": config}]
    suite = {"stimuli": [{"name": "a", "prompt": "Go.", "graders": graders}]}
    path = project.write("skills/triage/evals/eval.yaml", json.dumps(suite))
    source = "os.makedirs('app/dist'); Path('app/dist/a.js').write_text('a\\nTODO'); final()"
    assert run(path, "--model", agent(project, source), "--allow-commands").verdict == verdict


@pytest.mark.parametrize(
    ("body", "verdict"), [("The reply must not contain TODO.", "ERROR"), ("TODO", "FAIL")]
)
def test_a_plugins_pattern_that_is_a_sentence(project, body, verdict):
    project.write(".claude-plugin/plugin.json", {"name": "triage"})
    project.write("evals/a/prompt.md", "Finish it.")
    project.write("evals/a/graders/a.md", f"---\ntype: regex\nmatch: not_contains\n---\n{body}")
    assert run("evals/a", "--model", agent(project, "tool('ls'); final('TODO')")).verdict == verdict


def in_waza(project, **task):
    task = {"id": "a", "inputs": {"prompt": "Go."}, **task}
    suite = f"skill: triage\ntasks: [{json.dumps(task)}]"
    path = project.write("skills/triage/evals/eval.yaml", suite)
    return run(path, "--model", agent(project, "tool('ls'); final('A TODO')"), "--allow-commands")


@pytest.mark.parametrize(
    ("pattern", "verdict"),
    [(r"'\bTODO\b'", "ERROR"), (r"r'\bTODO\b'", "FAIL"), (r"'\\bTODO\\b'", "FAIL")],
)
def test_a_word_boundary_that_python_takes_for_a_backspace(project, pattern, verdict):
    config = {"assertions": [f"not re.search({pattern}, output)"]}
    graders = [{"type": "code", "name": "c", "config": config}]
    assert in_waza(project, graders=graders).verdict == verdict


@pytest.mark.parametrize(("key", "verdict"), [("expected", "ERROR"), ("project", "PASS")])
def test_wazas_checks_that_are_indented_into_the_context(project, key, verdict):
    inputs = {"prompt": "Go.", "context": {key: {"output_not_contains": ["TODO"]}}}
    assert in_waza(project, inputs=inputs, expected={"output_contains": ["A"]}).verdict == verdict


def test_an_expression_on_the_replys_length_gets_no_note(project):
    graders = [{"type": "code", "name": "c", "config": {"assertions": ["len(output) > 0"]}}]
    done = in_waza(project, graders=graders, expected={"output_contains": ["TODO"]})
    assert (done.verdict, "no work done" in done.out) == ("PASS", False)
