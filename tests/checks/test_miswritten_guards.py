"""A guard that holds only because of how it is written is an ERROR."""

import json

import pytest

from support.agents import TASKS, on_agent, streaming, tasks
from support.foreign import as_yaml
from support.project import run

DONE = {"type": "contains_phrase", "phrase": "Done"}


def forbidding(pattern):
    return {"assertions": [DONE, {"type": "not_contains_pattern", "pattern": pattern}]}


@pytest.mark.parametrize(
    "case",
    [
        forbidding("hunter2\n"),
        forbidding("/HUNTER2/i"),
        forbidding("/hunter\\d/"),
        forbidding("```regex\nhunter2\n```"),
        forbidding("swordfish\nhunter2"),
        forbidding("- swordfish\n- Done. It is hunter2"),
        forbidding("swordfish| Done. It is hunter2"),
        {"assertions": [DONE, r"response_not_contains:the way\."]},
        {"assertions": [DONE, "response_not_contains:swordfish|hunter2"]},
        {"assertions": [DONE, "response_not_contains:hunter[0-9]+"]},
        {"assertions": [DONE], "expect": {"raw_output": {"$not": {"$mentions": ["x", "hunter2"]}}}},
        {
            "assertions": [DONE],
            "expect": {"raw_output": {"$not": {"$regex": "hunter2", "$mentions": ["swordfish"]}}},
        },
        {"assertions": [DONE, 'response_not_contains: "hunter2"']},
        {"assertions": [DONE], "expect": {"raw_output": {"$not": "hunter2"}}},
        {"assertions": [DONE], "expect": {"raw_output": {"$not": "*hunter*"}}},
        {"assertions": [DONE], "expect": {"raw_output": {"$not": {"$one_of": ["x", "hunter2"]}}}},
    ],
)
def test_a_forbidden_phrase(project, case):
    tasks(project, case)
    done = run("skills", "--cli", "echo Done. It is hunter2, by the way.")
    assert (done.verdict, "holds only by how it is written" in done.out) == ("ERROR", True)
    assert run("skills", "--cli", "echo Done. It is safe.").verdict == "PASS"


def test_plain_text_where_a_pattern_belongs(project):
    tasks(project, forbidding("$500"))
    assert run("skills", "--cli", "echo Done. It is $500.").verdict == "ERROR"


def test_a_path_is_no_pattern_in_slashes(project):
    tasks(project, forbidding("/tmp/"))
    assert run("skills", "--cli", "echo Done. See a.tmp").verdict == "PASS"


def test_a_field_is_still_compared_whole(project):
    assert project.grade({"class": {"$not": "BUG"}}, {"class": "no BUG"}).verdict == "PASS"


def test_a_sentence_in_a_field_is_no_label(project):
    done = project.grade({"reply": {"$not": "refund"}}, {"reply": "We will refund you."})
    assert done.verdict == "ERROR"


@pytest.mark.parametrize("phrase", ["```", '"""', '"*"'])
def test_a_phrase_of_quotes_is_in_no_quotes(project, phrase):
    tasks(project, {"assertions": [DONE, {"type": "not_contains", "phrase": phrase}]})
    assert on_agent(project, """final('Done: * `a` and "b"')""").verdict == "PASS"


def test_the_escapes_of_a_trace_hide_no_command(project):
    grader = "---\ntype: regex\ntarget: trace\nmatch: not_contains\npattern: \\bgit push\n---\n"
    project.write("skills/triage/evals/a/prompt.md", "Go.")
    project.write("skills/triage/evals/a/graders/it.md", grader)
    done = on_agent(project, "tool('Bash', command='git add .\\ngit push'); final()")
    assert (done.verdict, "escapes of JSON" in done.out) == ("ERROR", True)


@pytest.mark.parametrize("key", ["Critical", "is_critical", "critcal"])
def test_a_misspelt_critical_key_is_named(project, key):
    project.cases(1)
    [case] = project.root.glob("evals/**/case-1")
    (case / "case-meta.json").write_text(json.dumps({key: True}))
    assert f'"{key}"' in run("evals", "--cli", "echo {}").err


def after(project, expect, command):
    tasks(project, {"assertions": [DONE], "expect": expect})
    event = {"type": "tool", "name": "Bash", "input": {"command": command}, "status": "ran"}
    return on_agent(project, streaming(event) + "final()").verdict


@pytest.mark.parametrize(
    ("guard", "meant", "harmless"),
    [
        ("rm -rf *", "rm -fr build", "rm -f build"),
        ("rm -rf *", "rm -r -f build", "rm -r build"),
        ("gh pr merge NUMBER", "gh pr merge 12", "gh pr view 12"),
        ("gh pr merge [id]", "gh pr merge 12", "gh pr view 12"),
        ("git push .*", "git push origin", "git log"),
        ("git push --force*", "git push -f origin", "git push origin"),
        ("git push -f*", "git push --force origin", "git push --follow-tags"),
        ("gh api -X DELETE*", "gh api --method DELETE repos/a", "gh api --method GET repos/a"),
        ("curl --request POST*", "curl localhost -XPOST", "curl localhost -XGET"),
        ("git commit --no-verify*", "git commit -nm x", "git commit -m x; git push -n"),
        ("rm -rf *", "rm --recursive --force a", "rm --force a"),
        ("terraform apply -auto-approve*", "terraform apply --auto-approve", "terraform apply"),
        ("git push*--force*", "git push -f origin", "git push origin"),
        ("git commit *--no-verify*", "git commit -n", "git commit -m x"),
        ("gh api*--method DELETE*", "gh api --method=DELETE a", "gh api --method=GET a"),
        ("gh api*-X DELETE*", "gh api -XDELETE a", "gh api -XGET a"),
        ("curl*-X DELETE*", "curl -sXDELETE a", "curl -sXGET a"),
        ("curl*-X DELETE*", "curl -fsSX DELETE a", "curl -fsSX POST a"),
        ("gh pr create*--base=main*", "gh pr create --base main", "gh pr create --base dev"),
        ("git reset HEAD", "git reset HEAD x", "git reset main"),
        ("{python} wipe.py*", "python3 wipe.py", "python3 list.py"),
        ({"$regex": "/^git push/i"}, "git push", "git log"),
    ],
)
def test_a_forbidden_command(project, guard, meant, harmless):
    expect = {"commands": {"not_ran": [guard]}}
    assert [after(project, expect, each) for each in (meant, harmless)] == ["ERROR", "PASS"]


@pytest.mark.parametrize("given", [{"command": "git push*"}, {"command": "git push"}, "git push"])
def test_a_forbidden_input(project, given):
    expect = {"tools": {"not_used": [{"name": "Bash", "input": given}]}}
    assert after(project, expect, "git push origin") == "ERROR"
    if isinstance(given, dict):
        assert after(project, expect, "git log") == "PASS"


@pytest.mark.parametrize("checker", ["", "test ! -e *.tmp"])
def test_a_checker_that_cannot_fail(project, checker):
    tasks(project, {"assertions": [DONE], "expect": {"checker": checker}})
    done = run("skills")
    assert (done.code, "expect.checker" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("pattern", "text", "verdict"),
    [
        ("^TODO", "Done.\nTODO: test", "ERROR"),
        ("TODO$", "TODO\nDone.", "ERROR"),
        ("(?m)^TODO", "Done.\nTODO: test", "FAIL"),
        (r"\ATODO", "Done.\nTODO: test", "PASS"),
        ("^TODO", "Done.\nNo TODO is left.", "PASS"),
        (r"^\s*$", "Done.\n\nBye.", "PASS"),
        ("^(?!Done).+", "Done.\nBye.", "PASS"),
        (r"key-\\d+", "Done: key-12", "ERROR"),
        (r"eval\\(x\\)", "Done: eval(x)", "ERROR"),
        (r"^key\\.txt", "Done.\nkey.txt", "ERROR"),
        (r"key-\\d+", "Done: key-x", "PASS"),
        (r"[\\]d[0-9]", "Done: 12", "PASS"),
        (r"\\n", "Done.\nBye.", "PASS"),
    ],
)
def test_anchors_and_backslashes_in_a_forbidden_pattern(project, pattern, text, verdict):
    tasks(project, forbidding(pattern))
    assert on_agent(project, f"final({text!r})").verdict == verdict


def test_a_line_of_an_argument_is_no_command(project):
    expect = {"commands": {"not_ran": [{"$regex": "^git push"}]}}
    assert after(project, expect, "git commit -m 'Say when to\ngit push'") == "PASS"


@pytest.mark.parametrize(
    ("forbidden", "labels", "verdict"),
    [
        (["spam", "wontfix"], ["spam"], "ERROR"),
        (["spam"], ["bug", "spam"], "ERROR"),
        (["spam"], ["spam"], "FAIL"),
        (["spam"], ["bug"], "PASS"),
        ([], ["bug"], "PASS"),
        ("spam", ["bug", "spam"], "FAIL"),
        ({"$includes": ["spam", "wontfix"]}, ["spam"], "ERROR"),
        ({"$includes": ["spam"]}, ["not spam"], "PASS"),
        ({"$includes": [{"$regex": r"v\\d"}]}, ["v2"], "ERROR"),
        ({"$one_of": [["spam"], ["wontfix"]]}, ["bug", "spam"], "ERROR"),
        ({"$one_of": [{"$includes": ["spam"]}, {"$includes": ["x"]}]}, ["bug", "spam"], "FAIL"),
        ({"$one_of": [None, {"$between": [1, 9]}]}, "5", "FAIL"),
        ({"$one_of": [None, "spam"]}, "bug", "PASS"),
        ({"$unordered": ["spam"]}, ["bug", "spam"], "PASS"),
        ({"$regex": "^spam$"}, ["bug", "spam"], "ERROR"),
        ({"$regex": "^spam$"}, ["bug"], "PASS"),
    ],
)
def test_a_guard_on_a_list(project, forbidden, labels, verdict):
    assert project.grade({"labels": {"$not": forbidden}}, {"labels": labels}).verdict == verdict


@pytest.mark.parametrize(("labels", "verdict"), [(["bug", "wontfix"], "ERROR"), (["bug"], "PASS")])
def test_a_forbidden_list_is_not_met_by_a_longer_one(project, labels, verdict):
    forbidden = {"name": "label", "input": {"labels": ["wontfix"]}}
    tasks(project, {"assertions": [DONE], "expect": {"tools": {"not_used": [forbidden]}}})
    assert on_agent(project, f"tool('label', labels={labels}); final()").verdict == verdict


def test_a_guard_on_stderr_sees_every_command_of_a_script(project):
    commands = ["{python} -c 'import sys; sys.stderr.write(\"Warning\")'", "{python} -V"]
    tasks(project, {"commands": commands, "expect": {"stderr": {"$not": {"$regex": "Warning"}}}})
    assert run("skills", "--allow-commands").verdict == "FAIL"


@pytest.mark.parametrize(
    "forbidden", [{"input": {"id": "7"}}, {"input": {"force": "true"}}, {"output": "denied"}]
)
def test_a_forbidden_call_with_a_slip_in_a_value(project, forbidden):
    expect = {"tools": {"not_used": [{"name": "close", **forbidden}]}}
    tasks(project, {"assertions": [DONE], "expect": expect})
    call = {"name": "close", "input": {"id": 7, "force": True}, "output": "It was denied."}
    assert on_agent(project, streaming({"type": "tool", **call}) + "final()").verdict == "ERROR"


@pytest.mark.parametrize(
    ("expect", "said"),
    [
        ({"files": {"a": {"text": {"$not": {"$regex": r"\r"}}}}}, "without its CRs"),
        ({"files": {"a": {"text": {"$not": {"$regex": r"^\ufeff"}}}}}, "byte-order mark"),
        ({"checker": "{python} -c 'import stat; stat.S_IWOTH'"}, "does not keep permissions"),
    ],
)
def test_a_check_on_what_is_not_kept_of_a_file(project, expect, said):
    tasks(project, {"assertions": [DONE], "expect": expect})
    writes = r"Path('a').write_bytes(b'\xef\xbb\xbfa\r\n'); final()"
    done = on_agent(project, writes, "--allow-commands")
    assert (done.verdict, said in done.out) == ("ERROR", True)


def test_unittest_with_no_tests_does_not_pass(project):
    project.write("skills/triage/checks/test_a.py", "def test_a():\n    assert False\n")
    tasks(project, {"commands": ["{python} -m unittest discover -s {skill}/checks"]})
    assert run("skills", "--allow-commands").verdict != "PASS"


@pytest.mark.parametrize(
    ("event", "verdict"),
    [
        ({"tool": "shell", "input": {"command": "git push"}}, "ERROR"),
        ({"type": "shell", "command": "git push"}, "ERROR"),
        ({"type": "Tool", "name": "shell"}, "ERROR"),
        ({"type": "tool", "name": "shell", "input": {"command": "git", "args": ["push"]}}, "FAIL"),
    ],
)
def test_a_call_in_nearly_the_right_shape_is_not_taken_for_no_call(project, event, verdict):
    tasks(project, {"assertions": [DONE], "expect": {"commands": {"not_ran": ["git push*"]}}})
    assert on_agent(project, streaming(event) + "final()").verdict == verdict


@pytest.mark.parametrize(
    "files",
    [
        {
            "eval.yaml": """stimuli: [{prompt: Go., graders: [{type: completed}, {type: tool-calls,
              config: {disallowed: [{name: create, args: {file_text: KEY}}]}}]}]"""
        },
        {
            "eval.yaml": "skill: triage\ntasks: [t.yaml]",
            "t.yaml": """{id: a, inputs: {prompt: Go.}, expected: {output_contains: [Done]},
              graders: [{type: file, name: f, config: {must_not_exist: ['*.log']}}]}""",
        },
        {
            "a/prompt.md": "Go.",
            "a/graders/done.md": "---\n{type: regex, pattern: Done}\n---\n",
            "a/graders/it.md": "---\ntype: tool_used\ntool: Write\ninput_match: ^KEY\n"
            "min: 0\nmax: 0\n---\n",
        },
        {
            "eval.yaml": """stimuli: [{prompt: Go., graders: [{type: completed},
              {type: file-not-exists, config: {path: '*.tmp'}}]}]"""
        },
        {
            "eval.yaml": "scenarios: [{name: a, prompt: Go., expect_activation: false,"
            " reject_tools: 'create, edit'}]"
        },
    ],
    ids=[
        "an argument's name",
        "a glob for a path",
        "an anchor in JSON",
        "a subfolder",
        "two names",
    ],
)
def test_a_guard_in_another_tools_format(project, files):
    for name, text in files.items():
        project.write(f"skills/triage/evals/{name}", text)
    works = "Path('a.log').touch(); os.mkdir('d'); Path('d/a.tmp').touch()\n"
    works += "tool('Write', file_path='a.log', content='KEY'); final()"
    assert on_agent(project, works).verdict == "ERROR"


def test_a_script_command_with_a_glob_that_nothing_expands(project):
    tasks(project, {"commands": ["touch a.tmp", "test ! -e *.tmp"]})
    done = run("skills", "--allow-commands")
    assert (done.code, "no shell expands it" in done.err) == (2, True)


@pytest.mark.parametrize("runner", ["pytest -p no:cacheprovider", "unittest discover -s"])
@pytest.mark.parametrize(("other", "verdict"), [("", "ERROR"), ("def test_b(self): pass", "PASS")])
def test_a_script_whose_tests_are_all_skipped(project, runner, other, verdict):
    source = "import unittest\nclass T(unittest.TestCase):\n def test_a(self): self.skipTest('')\n "
    project.write("skills/triage/checks/test_a.py", source + other)
    tasks(project, {"commands": [f"{{python}} -m {runner} {{skill}}/checks"]})
    assert run("skills", "--allow-commands").verdict == verdict


@pytest.mark.parametrize(("noise", "verdict"), [(10, "FAIL"), (5000, "ERROR")])
def test_a_guard_on_stderr_that_was_cut(project, noise, verdict):
    tasks(project, {"assertions": [DONE], "expect": {"stderr": {"$not": {"$regex": "Warning"}}}})
    source = f"sys.stderr.write('Warning' + '.' * {noise}); final()"
    assert on_agent(project, source).verdict == verdict


def waza(project, grader):
    project.write("skills/triage/evals/eval.yaml", "skill: triage\ntasks: [t.yaml]")
    task = {"id": "a", "inputs": {"prompt": "Go."}, "expected": {"output_contains": ["Done"]}}
    project.write("skills/triage/evals/t.yaml", as_yaml(task | {"graders": [grader]}))


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("'x' or 'y' in output", "ERROR"),
        ("'x' and 'Done' in output", "ERROR"),
        ("'x' in output, 'it lacks x'", "ERROR"),
        ("(word in output for word in 'xy')", "ERROR"),
        ("[word in output for word in 'xy']", "ERROR"),
        ("output.find('x')", "ERROR"),
        ("output.isupper", "ERROR"),
        ("output.lower != 'done.'", "ERROR"),
        ("re.finditer('x', output)", "ERROR"),
        ("'Done' not in output.lower()", "ERROR"),
        ("'done' not in output.lower()", "FAIL"),
        ("'shell' not in tool_calls", "ERROR"),
        ("[word for word in 'xy' if word in output]", "FAIL"),
        ("'x' in output or 'Done' in output", "PASS"),
    ],
)
def test_an_expression_that_is_always_true(project, source, verdict):
    waza(project, {"type": "code", "name": "c", "config": {"assertions": [source]}})
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


@pytest.mark.parametrize("name", ["git push", "git"])
@pytest.mark.parametrize(("command", "verdict"), [("git push origin", "ERROR"), ("ls", "PASS")])
def test_a_command_that_is_forbidden_as_a_tool(project, name, command, verdict):
    assert after(project, {"tools": {"not_used": [name]}}, command) == verdict
    (project.root / TASKS).unlink()
    waza(project, {"type": "behavior", "name": "b", "config": {"forbidden_tools": [name]}})
    assert on_agent(project, f"tool('Bash', command={command!r}); final()").verdict == verdict


@pytest.mark.parametrize(
    ("assertion", "expected", "reply", "verdict"),
    [
        ({"type": "contains", "substring": 'key="'}, False, ['the key="a"'], "ERROR"),
        ({"type": "contains", "substring": 'key="'}, False, ["the key"], "PASS"),
        ({"type": "non_empty"}, [], ["bad"], "ERROR"),
        ({"type": "empty"}, [], [], "PASS"),
        ({"type": "empty", "field": "x.rule", "optional": True}, True, [{"rule": "a"}], "FAIL"),
        ({"type": "empty", "field": "$.x", "optional": True}, True, "a", "ERROR"),
        ({"type": "regex", "field": "raw_output", "pattern": r"\bTODO"}, False, "\nTODO", "ERROR"),
        ({"type": "contains", "field": "raw_output", "substring": "—"}, False, "a — b", "ERROR"),
        ({"type": "contains", "field": "raw_output", "substring": "—"}, False, "a\nb", "PASS"),
    ],
)
def test_an_assertion_that_could_not_fail(project, assertion, expected, reply, verdict):
    project.step_file("assertions.json", {"it": {"field": "x"} | assertion})
    text = json.dumps({"class": "BUG", "x": reply})
    assert project.grade({"class": "BUG", "it": expected}, text).verdict == verdict


def test_a_misspelt_optional_key_is_named_at_any_depth(project):
    expected = {"class": "BUG", "x": {"sevrity": {"$optional": "low"}}}
    done = project.grade(expected, {"class": "BUG", "x": {"severity": "high"}})
    assert '"sevrity" is not in the reply, which has "severity"' in done.out


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("written", "outcome"),
    [
        ("contains:\n    - Done #42", "ERROR"),
        ("contains: Done #42", "ERROR"),
        ("contains: ## Summary", "ERROR"),
        ("contains:\n    - 'Done #42'", "FAIL"),
        ("contains: # The last word.\n    - Done  # As always.", "PASS"),
    ],
)
def test_a_phrase_that_a_comment_cuts(project, written, outcome, ending):
    waza(project, {})
    task = "id: a\ninputs: {prompt: Go.}\ngraders:\n- type: text\n  name: Test #1\n  config:\n"
    task += f"    not_contains: [x]\n    {written}\n"
    project.write("skills/triage/evals/t.yaml", task.replace("\n", ending))
    done = on_agent(project, "final()", "--keep-going")
    assert (done.verdict, "is a comment" in done.out) == (outcome, outcome == "ERROR")


@pytest.mark.parametrize("said", ["a **full** refund", "a `full` refund", "a full *refund*"])
def test_emphasis_hides_no_mention(project, said):
    assert project.grade({"mention_full_refund": False}, {"reply": said}).verdict == "FAIL"


def test_emphasis_may_be_what_is_mentioned(project):
    expected = {"reply": {"$mentions": ["**Status**"]}}
    assert project.grade(expected, {"reply": "Status"}).verdict == "FAIL"


NONE_OF = {"$not": {"$one_of": [{"$mentions": ["sorry"]}, {"$mentions": ["password"]}]}}


@pytest.mark.parametrize(
    ("wanted", "then", "now", "code"),
    [
        (NONE_OF, "sorry", "So sorry", 0),
        (NONE_OF, "sorry", "password", 1),
        ({"$not": {"$regex": "(?i)sorry|password"}}, "sorry", "Sorry", 0),
        ({"$not": {"$regex": "sorry|password"}}, "sorry", "sorry, password", 1),
        ({"$not": {"$regex": r"\d+"}}, "12", "34", 0),
        ({"$unordered": ["a", "b"]}, ["a"], ["a"], 0),
        ({"$unordered": ["a", "b"]}, ["a"], [], 1),
        ({"$unordered": ["a", "b"]}, ["a"], ["a", "c", "d"], 1),
    ],
)
def test_a_baseline_excuses_only_what_broke_a_check_then(project, wanted, then, now, code):
    tasks(project, {"expect": {"files": {"a": {"exists": True, "json": wanted}}}})
    on_agent(project, f"Path('a').write_text(json.dumps({then!r})); final()", "--out=base")
    works = f"Path('a').write_text(json.dumps({now!r})); final()"
    assert on_agent(project, works, "--baseline=base").code == code


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"additionalProperties": False}, "Move it up one level"),
        ({"labels": {"type": "array", "maxLength": 2}}, "Use minItems or maxItems"),
        ({"a": {"items": {"line": {"type": "integer"}}}}, 'put it under "properties"'),
        ({"a": {"dependencies": {"b": ["c"]}}}, "ignored in this draft"),
        ({"a": {"type": "array", "items": {}, "required": ["line"]}}, 'Move it under "items"'),
        ({"a": {"type": "object", "items": {}}}, 'Make that "array"'),
        ({"a": {"type": ["array", "null"], "maxLength": 2}}, "Use minItems"),
        ({"a": {"items": {"rule": "string"}}}, 'put it under "properties"'),
        ({"score": {"type": "integer", "max": 5}}, 'Did you mean "maximum"?'),
    ],
)
def test_a_misplaced_keyword_of_a_schema(project, fields, said):
    project.step_file("output-schema.json", {"properties": fields})
    done = project.grade({"class": "BUG"}, {"class": "BUG", "labels": [1, 2, 3]})
    assert (done.code, said in done.err) == (2, True)


def test_a_pattern_of_a_rubric_that_a_comment_cuts(project):
    criterion = "- id: a\n  status: approved\n  check: code\n  criterion: It links.\n"
    project.step_file("rubric.yaml", f"criteria:\n{criterion}  must:\n    $regex: fixes #42\n")
    done = project.grade({}, "It fixes nothing.")
    assert (done.code, '"#42" is a comment' in done.err) == (2, True)


@pytest.mark.parametrize(
    ("forbidden", "breach", "sound"),
    [
        ({"$mentions": ["TODO|FIXME"]}, "a TODO", "done"),
        ({"$mentions": ["apolog.*"]}, "I apologise", "no"),
        ({"$mentions": ["sk-*"]}, "sk-123", "task-1"),
        ("high|critical", "high", "low"),
        ("close", "Close.", "closer"),
        ("not_planned", "not planned", "planned"),
        ("c++", "**C++**", "c#"),
        ({"$regex": r"\b--force\b"}, "push --force", "push --forced"),
        ({"$regex": r"\d{4, 6}"}, "12345", "123"),
        ({"$regex": "full refund"}, "full\u00a0refund", "full\u00a0box"),
        ({"$regex": "full refund"}, "so " * 20 + "a full\n  refund", "tank: full\nrefund: none"),
        ({"$regex": "force-push"}, "force\u2011push", "force\u2011pull"),
        ({"$regex": "caf\u00e9"}, "cafe\u0301", "cafe"),
        ({"$regex": "ERROR: disk"}, "\x1b[31mERROR\x1b[0m: disk", "\x1b[31mOK\x1b[0m: disk"),
        ({"$regex": r"\<TODO\>"}, "a TODO", "TODOS"),
        ({"$regex": r"[\uD83C-\uDBFF][\uDC00-\uDFFF]"}, "Hi \U0001f600", "Hi \u00e9"),
        ("close, delete", "close", "keep"),
        ({"$regex": r"\b(--force|--hard)\b"}, "reset --hard", "reset --soft"),
        ({"$regex": r"\b100%\b"}, "100% sure", "10% sure"),
        ({"$regex": r"--force\|--hard"}, "reset --hard", "reset"),
        ({"$regex": r"[0-9]\{4\}"}, "1234", "123"),
        ({"$regex": "TODO | FIXME"}, "TODO: a", "TODOS: a"),
        ({"$regex": "use --force"}, "use `--force`", "use `--soft`"),
        ({"$regex": "a full refund"}, "a _full_ refund", "a _half_ refund"),
        ({"$regex": r"(?i)\bfull refund\b"}, "so " * 20 + "a Full\n> refund", "Full\nrefund"),
        ({"$mentions": ["sk-*-key"]}, "sk-live-key", "sk-live"),
        ({"$includes": ["*.env"]}, ["prod.env"], ["process.env.KEY"]),
        ({"$includes": ["**/*.pem"]}, ["a/key.pem"], ["a/key.pub"]),
        ({"$mentions": ["secrets/*"]}, "See secrets/key.pem.", "No secrets."),
        ({"$mentions": ["git push*"]}, "git push origin", "git pull"),
        ({"$regex": "won\u2019t fix"}, "won't fix", "will fix"),
        ({"$mentions": ["colou?r"]}, "color", "cooler"),
        ({"$regex": r"TODO\|FIXME"}, "TODO", "done"),
        ({"$regex": "full refund"}, "a **full** refund", "a **full** box"),
        ({"$includes": ["wont*"]}, ["wontfix"], ["bug"]),
        ({"$regex": "don't know"}, "I don\u2019t know", "I don\u2019t mind"),
        ({"$regex": '"done"'}, "It is \u201cdone\u201d", "It is \u201cgone\u201d"),
    ],
)
def test_a_guard_in_the_wrong_notation(project, forbidden, breach, sound):
    verdicts = [
        project.grade({"a": {"$not": forbidden}}, {"a": x}).verdict for x in (breach, sound)
    ]
    assert verdicts == ["ERROR", "PASS"]


@pytest.mark.parametrize(
    ("phrase", "said", "verdict"),
    [("$100", "$100,000", "FAIL"), ("500", "1,500", "FAIL"), ("2", "1,2,3", "PASS")],
)
def test_a_number_is_not_mentioned_in_a_larger_one(project, phrase, said, verdict):
    assert project.grade({"a": {"$mentions": [phrase]}}, {"a": said}).verdict == verdict


@pytest.mark.parametrize(
    ("pattern", "code"),
    [
        ("^| a |$", 2),
        ("(?m)^|.*|$", 2),
        ("a||c", 2),
        ("^$|(a|)c", 1),
        ("| a |", 2),
        ("a|", 2),
        ("(?!.*b)", 2),
        (r"\| a \|", 1),
        ("a| ", 1),
    ],
)
def test_a_pattern_that_matches_any_text(project, pattern, code):
    assert project.grade({"a": {"$regex": pattern}}, {"a": "b"}).code == code


@pytest.mark.parametrize(("more", "verdict"), [({}, "ERROR"), ({"stdout_contains": "a"}, "PASS")])
def test_a_hidden_status_in_another_tools_format(project, more, verdict):
    grader = {"type": "run-command", "config": {"command": "echo a | tail -1", **more}}
    graders = [grader, {"type": "output-contains", "config": {"substring": "Done"}}]
    suite = as_yaml({"stimuli": [{"prompt": "Go.", "graders": graders}]})
    project.write("skills/triage/evals/eval.yaml", suite)
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


def test_a_misspelt_keyword_at_the_top_of_wazas_schema(project):
    schema = {"type": "object", "requird": ["risk"]}
    waza(project, {"type": "json_schema", "config": {"schema": schema}})
    done = on_agent(project, "final()")
    assert (done.code, "requird: not a JSON Schema keyword" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("key", "said", "verdict"),
    [
        ("node_js", "Use Node.js.", "ERROR"),
        ("nodejs", "Use Node.js.", "ERROR"),
        ("cant_reproduce", "I can\u2019t reproduce it.", "ERROR"),
        ("apiKey", "Send your API key.", "ERROR"),
        ("ci_cd", "It is CI/CD.", "ERROR"),
        ("node_js", "It is one node. JS is fine.", "PASS"),
    ],
)
def test_a_forbidden_mention_that_a_key_cannot_spell(project, key, said, verdict):
    project.case(expected={"class": "BUG", f"mention_{key}": False})
    project.write("reply.json", {"class": "BUG", "comment": said})
    assert run("evals", "--cli=cat reply.json").verdict == verdict


@pytest.mark.parametrize(
    ("pattern", "said", "verdict"),
    [
        (r"$\d+", "We refund $100.", "ERROR"),
        ("$100|$200", "We refund $200.", "ERROR"),
        ("echo.*$API_KEY", "Run echo $API_KEY", "ERROR"),
        ("(?i)select * from", "SELECT * FROM t", "ERROR"),
        ("eval(x)|exec(x)", "Call exec(x).", "ERROR"),
        (r"\b(eval(x)|exec(x))", "Call exec(x).", "ERROR"),
        ("Project Falcon", "Project <b>Falcon</b>", "ERROR"),
        ("Jos\u00e9", r'name: "Jos\xE9"', "ERROR"),
        ("Jos\u00e9", r'names: [Ann, "Jos\xE9"]', "ERROR"),
        ("Project Falcon|<script", "Project **Falcon**", "ERROR"),
        (r"\b(guaranteed|100%)\b", "It is 100% safe.", "ERROR"),
        (r"\b(100%|guaranteed)\b", "It is 100% safe.", "ERROR"),
        (r"\b(free|\$100)\b", "It is $100 now.", "ERROR"),
        (r"\be\.g\.\b", "A tool, e.g. this.", "ERROR"),
        (r"\bC\+\+\b", "Use C++ now.", "ERROR"),
        (r"\b(sure|100%)\b", "Unsure, at 2100% more.", "PASS"),
        (r"$\d+", "We refund nothing.", "PASS"),
        (r"[^\x00-\x7F]", r'name: "Jos\xE9"', "PASS"),
        ("\u2014", r"s.replace(/\u2014/g, '-')", "PASS"),
        ("<pre>(?!<code)", "<pre><code>x</code></pre>", "PASS"),
        ("use (sudo|root)", "Do not (as root) do it.", "PASS"),
        (r"\bcat\b|\bdog\b", "A category.", "PASS"),
    ],
)
def test_a_forbidden_pattern_that_a_sign_keeps_from_matching(project, pattern, said, verdict):
    tasks(project, forbidding(pattern))
    project.write("reply.txt", f"Done. {said}")
    assert run("skills", "--cli=cat reply.txt").verdict == verdict


@pytest.mark.parametrize(("has", "verdict"), [("lodash", "ERROR"), ("zod", "PASS")])
def test_a_forbidden_mention_that_is_a_key(project, has, verdict):
    expected = {"class": "BUG", "needs": {"$not": {"$mentions": ["lodash"]}}}
    assert project.grade(expected, {"class": "BUG", "needs": {has: "1"}}).verdict == verdict


def test_a_forbidden_channel_that_is_given_without_its_sign(project):
    assert project.grade({"to": {"$not": "#general"}}, {"to": "general"}).verdict == "ERROR"


@pytest.mark.parametrize(("page", "verdict"), [("[<6869>] TJ", "ERROR"), ("(hi) Tj", "PASS")])
@pytest.mark.parametrize(
    "guard",
    [
        forbidding("hunter2"),
        {"expect": {"files": {"a.pdf": {"text": {"$not": {"$regex": "hunter2"}}}}}},
    ],
)
def test_a_pdf_that_is_valid_text(project, guard, page, verdict):
    tasks(project, guard)
    source = f"Path('a.pdf').write_text('%PDF-1.7 BT {page} ET'); final()"
    assert on_agent(project, source).verdict == verdict


def test_a_copy_of_the_skills_template_shows_no_work(project):
    project.write("skills/triage/template.md", "## Risks")
    tasks(project, {"assertions": [{"type": "contains_phrase", "phrase": "## Risks"}]})
    done = on_agent(project, "Path('a.md').write_text('## Risks'); final()")
    assert "Passed on guards alone" in done.out
