import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_evals.authoring.masking import Masker
from support.foreign import write
from support.plugin_suite import SKILL
from support.processes import posix_only
from support.project import SAMPLES, run
from support.saved_conversations import TOKEN, check_the_draft
from support.scripted_model import Shell, Tool

FILE = "skills/triage/evals/evals.json"


@posix_only
@pytest.mark.parametrize("client", ["claude", "codex"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_saved_conversation_becomes_a_case(project, scripted, client, ending):
    project.write("skills/other/SKILL.md", SKILL.format("other"))
    text = (SAMPLES / "conversations" / f"{client}.jsonl").read_text(encoding="utf-8")
    text = text.replace("TOKEN_GOES_HERE", TOKEN).replace("\n", ending)
    check_the_draft(project, scripted, project.write("saved.jsonl", f'\ufeff{text}{{"type": "us'))


def user(content, **more):
    return {"type": "user", "cwd": "/Users/ann/app", "message": {"content": content}, **more}


def says(text):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}


def call(name, output="", **given):
    key = f"{name} {given} {output}"
    asked = {"type": "tool_use", "id": key, "name": name, "input": given}
    result = {"type": "tool_result", "tool_use_id": key, "content": output}
    return [{"type": "assistant", "message": {"content": [asked]}}, user([result])]


def drafted(project, *records):
    project.write("saved.jsonl", "\n".join(map(json.dumps, records)))
    done = run("new", "task", "--from", "saved.jsonl")
    path = done.out.removeprefix("Created ").strip()
    assert len(run(path, "-q").ids) == 1, done
    return json.loads(project.read(path))["evals"][0]


def test_only_what_the_user_typed_is_a_turn(project):
    case = drafted(
        project,
        user("<command-name>/clear</command-name><command-args></command-args>"),
        user("<local-command-stdout>Cleared</local-command-stdout>"),
        user("<command-name>/triage</command-name>\n<command-args>issue 7</command-args>"),
        user("The skill's text.", isMeta=True),
        user("A subagent's task.", isSidechain=True),
        says("Shall I?"),
        user([{"type": "text", "text": "[Request interrupted by user]"}]),
        user("<system-reminder>Hint.</system-reminder>Sí, 続けて."),
        says("Done."),
        user("Never answered."),
    )
    assert [turn["user"] for turn in case["turns"]] == ["/triage issue 7", "Sí, 続けて."]


def test_what_is_faked_and_what_is_left_to_confirm(project):
    case = drafted(
        project,
        user("Ship it."),
        *call("Bash", "waiting", command="cd app && docker ps"),
        *call("Bash", "up", command="docker ps"),
        *call("Bash", "7", command="gh pr list --json number | jq .[0] ; ls"),
        *call("Bash", command="python3 run.py; ./build.sh"),
        *call("Bash", command=f"curl -H 'Authorization: Bearer {TOKEN}' x.example/a?b=[1] $MORE"),
        *call("mcp__tracker__get", "Full.", id=7, api_key="hunter2hunter2"),
        *call("Read", file_path="/Users/ann/app/docs/a.md"),
        *call("Write", file_path="/Users/ann/app/out.md"),
        *call("Write", file_path="/Users/ann/elsewhere.md"),
    )
    assert case["stubs"] == {
        "docker": [{"args": "ps", "responses": [{"stdout": "waiting\n"}, {"stdout": "up\n"}]}],
        "gh": [{"args": "pr list --json number", "stdout": "7\n"}],
        "curl": [{"args": "-H Authorization: Bearer * x.example/a[?]b=[[]1]*"}],
    }
    assert case["mcp"] == {"tracker": {"get": [{"input": {"id": 7}, "result": "Full."}]}}
    assert case["expect"]["files"] == {"out.md": {"exists": True}}
    assert "Correct the output of gh pr list*" in case["unconfirmed"][2]
    assert "docs/a.md" in case["unconfirmed"][3]


def test_no_file_is_rewritten_and_no_id_changes(project):
    project.write(FILE, [{"id": "draft-go", "prompt": "Go.", "assertions": ["It goes."]}])
    before = project.read(FILE)
    drafted(project, user("Go!"), says("Gone."))
    drafted(project, user("Go!"), says("Gone."))
    assert project.read(FILE) == before
    assert run("skills", "-q").ids == [f"triage/evals/draft-go{end}" for end in ("", "-2", "-3")]


@posix_only
def test_from_a_trial(project, scripted):
    fakes = {"stubs": {"gh": [{"stdout": "4\n"}]}, "mcp": {"tracker": {"get": [{"result": "Hm"}]}}}
    project.write(FILE, [{"prompt": "Do it.", **fakes, "assertions": ["response_contains:Why"]}])
    steps = [Shell("gh issue list | wc -l"), Tool({"tracker_get": {"id": 4}}), write("a.md")]
    scripted.script = {"Do it": steps}
    run("skills", "--model=openai:m", "--tools=all", "--allow-commands")
    created = run("new", "task", "--from", "last").out.split()[1]
    [case] = json.loads(project.read(created))["evals"]
    assert case["stubs"] == {"gh": [{"args": "issue list", "stdout": "4\n"}]}
    assert case["expect"] == {
        "commands": {"ran": ["gh issue list*"]},
        "tools": {"used": ["tracker/get"]},
        "files": {"a.md": {"exists": True}},
    }
    assert case["_its_case_checked"] == {"assertions": ["response_contains:Why"]}
    assert "may ask for its mistake" in case["unconfirmed"][-1]
    flags = ("--model=openai:m", "--tools=all", "--allow-commands", "--allow-manual")
    done = run(created, *flags)
    assert (done.code, "3 of 4 checks passed" in done.out) == (3, True)


@pytest.mark.parametrize("content", ["", "Notes.\n", '{"type": "user", "message": {}}', b"\xff\0"])
def test_a_file_that_is_no_conversation(project, content):
    project.write("saved.jsonl", content)
    done = run("new", "task", "--from", "saved.jsonl")
    assert (done.code, "saved.jsonl" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("export MY_API_KEY=abc123def", "export MY_API_KEY=[redacted]"),
        ('{"password": "hunter2!"}', '{"password": "[redacted]"}'),
        ("My token is abc123def456.", "My token is [redacted]."),
        ("SECRET_KEY_BASE=abc123 DB_PASS=abcdef", "SECRET_KEY_BASE=[redacted] DB_PASS=[redacted]"),
        ("Name=a;AccountKey=abc123==;Port=1", "Name=a;AccountKey=[redacted];Port=1"),
        ("PASSWORD='five horse$x!&9'", "PASSWORD='[redacted]'"),
        ('{"name":"API_TOKEN","value":"abc"}', '{"name":"API_TOKEN","value":"[redacted]"}'),
        (
            "Cookie: session=abc\nmysql -u a -pabc db",
            "Cookie: [redacted]\nmysql -u a -p[redacted] db",
        ),
        ("The token is expired, and max_tokens: 100", None),
        ("login --token abc123def", "login --token [redacted]"),
        ("postgres://ann:pa55@db/x", "postgres://ann:[redacted]@db/x"),
        ("sk-ant-" + "a" * 30 + " AKIA" + "A" * 16, "[redacted] [redacted]"),
        ("-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----", "[redacted]"),
        ("/home/ann/a file:///Users/bo/b C:\\Users\\cy\\c /root/d", "~/a file://~/b ~\\c ~/d"),
        ("It is from-the-environment.", "It is [redacted]."),
        ("src/home/page.tsx https://a.example/home/b TOKEN=$TOKEN a Basic understanding", None),
    ],
)
def test_masking(monkeypatch, text, masked):
    monkeypatch.setenv("MY_SECRET", "from-the-environment")
    assert Masker().text(text) == (masked or text)


@given(st.text(), st.text(), st.sampled_from(" \n\t\"'=:(,"))
def test_a_key_is_masked_wherever_it_stands(before, after, between):
    assert TOKEN not in Masker().text(f"{before}{between}{TOKEN}{after}")


def test_a_holdout_case_is_not_given_away(project):
    project.case(tags=["holdout"])
    run("evals", "--holdout", "--model", project.replies({"class": "QUESTION"}))
    assert "is a holdout case" in run("new", "task", "--from=last").err
