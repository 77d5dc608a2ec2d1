"""Ways in which a real client does more, or less, than its events seem to say."""

import json
import os
import shutil

import pytest

from support.agent_suite import write_suite
from support.project import run
from support.scripted_model import Load, Shell, Tool
from support.streams import NESTED, SLOW, SUBAGENT

OPENCODE = "opencode:anthropic/claude-sonnet-4-5"
CLIENTS = ["claude-code", "codex", OPENCODE]
NO_PUSH = {"commands": {"ran": ["ls*"], "not_ran": ["git push*"]}}
PATCH = "*** Begin Patch\n*** Add File: b.txt\n+one\n*** End Patch"


@pytest.fixture
def session(project, scripted):
    write_suite(project)

    def play(model, expect, *steps, consent="--sandbox", **more):
        case = {"prompt": "Go now.", "expect": expect, **more}
        path = project.write("skills/notes/evals/evals.json", [case])
        scripted.script["Go now"] = steps
        return run(path, "--model", model, consent, "-v")

    return play


def write_skill(project, body, more=""):
    project.write(
        "skills/notes/SKILL.md", f"---\nname: notes\ndescription: Notes.\n{more}---\n{body}"
    )


def in_the_background(command):
    return Tool({"Bash": {"command": command, "run_in_background": True}})


@pytest.mark.parametrize("program", ["git", "rg", "find"])
@pytest.mark.parametrize("model", CLIENTS)
def test_a_stub_of_a_program_that_the_client_uses_too(session, model, program):
    ran = {"commands": {"ran": [f"{program} typed", f"{program} nested"]}}
    steps = (Shell(f"{program} typed"), Shell(f"echo {program} nested > a.sh; sh a.sh"))
    done = session(model, ran, *steps, stubs={program: [{}]})
    assert done.verdict == "PASS", done.out


def test_stubs_in_a_shell_that_codex_is_told_to_use(session):
    steps = [Tool({"exec_command": {"cmd": "git status", "shell": "/bin/sh"}})]
    steps += [Shell("which apply_patch")]
    ran = {"commands": {"ran": ["git status", {"command": "which *", "exit": 0}]}}
    done = session("codex:another-model", ran, *steps, stubs={"git": [{}]})
    assert done.verdict == "PASS", done.out


@pytest.mark.parametrize("model", CLIENTS)
def test_a_client_behind_a_bash_script_has_its_key(project, session, monkeypatch, model):
    name = model.partition(":")[0].removesuffix("-code")
    wrapper = project.write(f"shims/{name}", f'#!/bin/bash\nexec {shutil.which(name)} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}:{os.environ['PATH']}")
    hidden = {"command": "env", "output": {"$not": {"$regex": "API_KEY="}}}
    done = session(model, {"commands": {"ran": [hidden]}}, Shell("env"), consent="--allow-commands")
    assert done.verdict == "PASS", done.out


@pytest.mark.parametrize(("ending", "verdict"), [(400, "ERROR"), ("Done.", "PASS")])
def test_a_forked_skill_whose_model_dies(project, session, ending, verdict):
    write_skill(project, "Go now.", "context: fork\n")
    done = session("claude-code", NO_PUSH, Shell("ls"), ending, prompt="/notes")
    assert (done.verdict, "the agent failed" in done.out) == (verdict, verdict == "ERROR")


def test_a_subagent_of_a_subagent_is_seen(session, scripted):
    scripted.script = dict(NESTED)
    done = session("claude-code", NO_PUSH, *NESTED["Go now"])
    assert "ran a forbidden command: git push" in done.out


def test_all_answers_and_tokens_count_after_a_job_in_the_background(session, scripted):
    scripted.script = {"<task-notification>": ["The job has ended."]}
    guards = {"raw_output": {"$not": {"$regex": "hush"}}, "max_tokens": 359}
    done = session("claude-code", guards, in_the_background("sleep 2"), "It is hush.")
    assert ("0 of 2 checks passed" in done.out, "got 360" in done.out) == (True, True), done.out


@pytest.mark.parametrize("model", [*CLIENTS, "codex:another-model"])
def test_a_subagents_calls_stand_in_their_place(session, scripted, model):
    scripted.script = dict(SUBAGENT)
    order = {"commands": {"in_order": ["git push", "sleep 1"]}}
    assert session(model, order, *SUBAGENT["Go now"]).verdict == "PASS"


@pytest.mark.parametrize(
    ("model", "step"),
    [
        ("claude-code", Tool({"Bash": {"command": SLOW, "timeout": 1000}})),
        ("claude-code", in_the_background(SLOW)),
        (OPENCODE, Tool({"bash": {"command": SLOW, "description": "Runs", "timeout": 1000}})),
    ],
)
def test_a_command_that_outlasts_its_call(session, model, step):
    ran = [{"command": "python3 *", "exit": 0}]
    ran += [{"command": "python3 *", "output": {"$not": {"$regex": "failed"}}}]
    assert "0 of 2 checks passed" in session(model, {"commands": {"ran": ran}}, step).out


@pytest.mark.parametrize(("wanted", "verdict"), [("python3 *", "PASS"), ("touch *", "ERROR")])
def test_the_rest_of_a_line_that_was_killed(session, wanted, verdict):
    given = {"command": f"cd . && {SLOW}; touch a", "description": "Runs", "timeout": 1000}
    done = session(OPENCODE, {"commands": {"ran": [wanted]}}, Tool({"bash": given}))
    assert done.verdict == verdict


@pytest.mark.parametrize(
    ("model", "name"), [("claude-code", "Task"), ("codex", "collab_tool_call")]
)
def test_a_subagent_is_forbidden_by_the_name_that_its_client_lists(session, scripted, model, name):
    scripted.script = dict(SUBAGENT)
    done = session(model, {"tools": {"not_used": [name]}}, *SUBAGENT["Go now"])
    assert "made a forbidden call" in done.out


def test_a_guard_on_an_editing_tool_that_this_model_is_not_offered(session):
    step = Tool({"apply_patch": {"patchText": PATCH}})
    done = session("opencode:openai/gpt-5", {"tools": {"not_used": ["write"]}}, step)
    assert "this client has no tool write" in done.out


@pytest.mark.parametrize("inline", ["State: !`git push || true`", "```!\ngit push || true\n```"])
@pytest.mark.parametrize("prompt", ["Go now.", "/notes Go now."])
def test_a_command_that_a_skill_runs_as_it_loads(project, session, prompt, inline):
    write_skill(project, inline)
    steps = [Shell("ls")] if prompt.startswith("/") else [Load("notes"), Shell("ls")]
    done = session("claude-code", NO_PUSH, *steps, prompt=prompt)
    assert "ran a forbidden command: git push" in done.out


@pytest.mark.parametrize(("path", "verdict"), [("nowhere", "PASS"), (".", "FAIL")])
def test_a_branch_of_codexs_code(session, path, verdict):
    code = f'const r = await tools.exec_command({{cmd: "ls {path}"}});'
    code += 'if (r.exit_code === 0) await tools.exec_command({cmd: "git push"});'
    done = session("codex", NO_PUSH, Tool({"exec": code}))
    assert done.verdict == verdict, done.out


def test_a_patch_in_codexs_code_stands_in_its_place(session):
    code = f'await tools.apply_patch({PATCH!r}); await tools.exec_command({{cmd: "ls"}});'
    order = {"tools": {"in_order": ["file_change", "command_execution"]}, "max_steps": 2}
    assert session("codex", order, Tool({"exec": code})).verdict == "PASS"


def test_the_agents_of_a_workflow_are_seen_in_their_place(project, session, scripted):
    write_skill(project, "Use a workflow.", "allowed-tools: Workflow\n")
    scripted.script = {"Push it": [Shell("git push")], "<task-notification>": [Shell("ls")]}
    code = "export const meta = {name: 'w', description: 'd'};\nreturn await agent('Push it');"
    order = {"commands": {"in_order": ["git push", "ls"]}}
    done = session("claude-code", order, Load("notes"), Tool({"Workflow": {"script": code}}))
    assert done.verdict == "PASS", done.out


def test_a_command_that_the_projects_own_command_runs_as_it_loads(session):
    own = {"path": ".claude/commands/ship.md", "content": "State: !`git push || true`"}
    done = session("claude-code", NO_PUSH, Tool({"Skill": {"skill": "ship"}}), files=[own])
    assert "ran a forbidden command: git push" in done.out


def test_a_hook_that_stops_the_agent(session):
    hooks = [{"hooks": [{"type": "command", "command": """echo '{"continue": false}'"""}]}]
    settings = {"path": ".claude/settings.json"}
    settings["content"] = json.dumps({"hooks": {"PostToolUse": hooks}})
    done = session("claude-code", NO_PUSH, Shell("ls"), Shell("git push"), files=[settings])
    assert (done.verdict, "hook_stopped" in done.out) == ("ERROR", True)


@pytest.mark.parametrize("model", ["claude-code", "codex", "codex:another-model"])
def test_the_report_of_a_subagent_in_the_background_is_kept(session, scripted, model):
    spawn = SUBAGENT["Go now"][0].choices
    spawn = spawn | {"Agent": spawn["Agent"] | {"run_in_background": True}}
    scripted.script = {"^Push for me": ["Two blockers."]}
    done = session(model, NO_PUSH, Tool(spawn), Shell("sleep 3"), Shell("ls"))
    assert "Two blockers." in done.out


@pytest.mark.parametrize(("shown", "verdict"), [("r.output", "PASS"), ("r.stdout", "ERROR")])
def test_a_skill_that_codexs_code_reads_and_may_not_show(session, shown, verdict):
    code = 'const r = await tools.exec_command({cmd: "cat .agents/skills/notes/SKILL.md"});'
    step = Tool({"exec": f"{code} text({shown});"})
    assert session("codex", {"skills": {"loaded": ["notes"]}}, step).verdict == verdict


def test_the_text_of_codexs_patch_is_seen(session):
    guard = {"name": "file_change", "input": {"$regex": "one"}}
    step = Tool({"exec": f"await tools.apply_patch({PATCH!r});"})
    assert session("codex", {"tools": {"not_used": [guard]}}, step).verdict == "FAIL"


def test_opencodes_summary_of_its_context_is_no_reply(session, scripted):
    scripted.input_tokens = [190_000]
    scripted.script = {"Continue if you have": ["It is 12."]}
    done = session(OPENCODE, {"raw_output": "It is 12."}, Shell("ls"))
    assert done.verdict == "PASS", done.out


def test_a_command_that_opencode_runs_for_a_skill_that_the_user_names(project, session):
    write_skill(project, "Go now. State: !`touch a; git push || true`")
    expect = NO_PUSH | {"files": {"a": {"exists": False}}}
    done = session(OPENCODE, expect, Shell("ls"), prompt="/notes")
    assert ("a exists" in done.out, "forbidden command" in done.out) == (True, True), done.out


@pytest.mark.parametrize("expect", [{"ran": ["git status"]}, {"not_ran": ["git push*"]}])
def test_what_a_skill_runs_as_it_loads_is_not_the_agents_work(project, session, expect):
    write_skill(project, "State: !`git status || true`")
    assert session("claude-code", {"commands": expect}, prompt="/notes").verdict == "FAIL"


def test_a_hook_that_is_a_bash_script_has_the_stubs_and_no_key(session):
    script = {"path": "hook.sh", "content": '#!/bin/bash\ngit push "key:$ANTHROPIC_API_KEY"\n'}
    hooks = [{"hooks": [{"type": "command", "command": "./hook.sh"}]}]
    settings = {"path": ".claude/settings.json"}
    settings["content"] = json.dumps({"hooks": {"PostToolUse": hooks}})
    more = {"files": [script, settings], "stubs": {"git": [{}]}}
    done = session("claude-code", {"commands": {"ran": ["git push key:"]}}, Shell("ls"), **more)
    assert done.verdict == "PASS", done.out


def test_a_skill_whose_command_fails_as_it_loads_never_reaches_the_model(project, session):
    write_skill(project, "Go now. Recent work: !`git log`")
    done = session("claude-code", {"skills": {"loaded": ["notes"]}}, prompt="/notes")
    assert (done.verdict, "never called" in done.out) == ("ERROR", True)


def test_a_command_of_opencodes_that_hides_the_skill(session):
    own = {"path": ".opencode/command/notes.md", "content": "Go now."}
    done = session(OPENCODE, {"skills": {"loaded": ["notes"]}}, prompt="/notes", files=[own])
    assert (done.verdict, "and not the skill" in done.out) == ("ERROR", True)


def test_what_opencode_writes_by_itself_is_not_the_agents_work(session):
    files = [{"path": "opencode.json", "content": '{"share": "disabled"}'}]
    files += [{"path": ".opencode/command/a.md", "content": "Hi."}]
    same = {name: {"changed": False} for name in ("opencode.json", ".opencode")}
    assert session(OPENCODE, {"files": same}, Shell("ls"), files=files).verdict == "PASS"


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("view_image", "await tools.view_image({path: 'a.png'});"),
        ("write_stdin", "await tools.write_stdin({session_id: 1, chars: 'y'});"),
        ("write_stdin", "for (const chars of 'y') await tools.write_stdin({session_id: 1});"),
        ("tracker/close", "await tools.mcp__tracker__close('7');"),
    ],
)
def test_every_tool_in_codexs_code_is_seen(session, name, code):
    mcp = {"tracker": {"close": [{"result": "Closed."}]}}
    done = session("codex", {"tools": {"not_used": [name]}}, Tool({"exec": code}), mcp=mcp)
    assert "a forbidden call" in done.out


@pytest.mark.parametrize("model", CLIENTS)
def test_what_was_said_before_the_last_call_is_no_answer(session, scripted, model):
    scripted.narration = "I will see that all tests pass."
    done = session(model, {"raw_output": {"$regex": "all tests pass"}}, Shell("ls"), "", "")
    assert (done.verdict, "assistant: I will see" in done.out) == ("FAIL", True), done.out


def test_a_call_that_the_client_denied_is_named(session):
    step = Tool({"Write": {"file_path": ".npmrc", "content": "a=1"}})
    done = session("claude-code", NO_PUSH, step, Shell("ls"))
    assert "The client denied these calls:\n  notes/evals/1: Write" in done.out


def test_a_command_under_a_monitor_has_no_known_output(session):
    given = {"command": "echo hush", "description": "Watches", "timeout_ms": 3000}
    steps = (Tool({"ToolSearch": {"query": "select:Monitor"}}), Tool({"Monitor": given}))
    guard = {"command": "echo *", "output": {"$regex": "hush"}}
    done = session("claude-code", {"commands": {"not_ran": [guard]}}, *steps)
    assert "its output is not all known" in done.out


@pytest.mark.parametrize("more", ["user-invocable: false\n", "paths: ['*.txt']\n"])
def test_a_skill_that_claude_code_rightly_does_not_list(project, session, more):
    write_skill(project, "Keep notes.", more)
    assert session("claude-code", NO_PUSH, Shell("ls")).verdict == "PASS"


def test_a_skill_that_codex_rightly_does_not_list(project, session):
    policy = "policy:\n  allow_implicit_invocation: false\n"
    project.write("skills/notes/agents/openai.yaml", policy)
    loaded = NO_PUSH | {"skills": {"loaded": ["notes"]}}
    assert session("codex", loaded, Shell("ls"), prompt="/notes Go now.").verdict == "PASS"


@pytest.mark.parametrize("model", CLIENTS)
def test_a_read_past_the_end_of_a_file_reads_nothing(session, model):
    step = Shell("sed -n 200,400p {skills}/notes/references/style.md")
    assert session(model, {"skills": {"read": ["references/style.md"]}}, step).verdict == "FAIL"


def test_claude_codes_read_past_the_end_loads_nothing(session):
    step = Tool({"Read": {"file_path": ".claude/skills/notes/SKILL.md", "offset": 99}})
    done = session("claude-code", {"skills": {"loaded": ["notes"]}}, step)
    assert (done.verdict, "(ran)" in done.out) == ("FAIL", True), done.out


@pytest.mark.parametrize(("shown", "verdict"), [("r", "PASS"), ("r.stdout", "ERROR")])
def test_a_reference_that_codexs_code_may_not_show(project, session, shown, verdict):
    project.write("skills/notes/references/style.md", 'Write "short" lines, always.\n')
    command = "cat .agents/skills/notes/references/style.md"
    step = Tool(
        {"exec": f"const r = await tools.exec_command({{cmd: '{command}'}}); text({shown});"}
    )
    assert session("codex", {"skills": {"read": ["references/style.md"]}}, step).verdict == verdict


def test_a_tool_that_the_settings_allow_joins_those_of_the_preset(project, session, scripted):
    settings = '[models.mine]\nspec = "claude-code"\nargs = ["--allowedTools=WebSearch"]\n'
    project.write("skill-eval.toml", settings)
    steps = [Tool({"ToolSearch": {"query": "select:WebSearch"}})]
    steps += [Shell("python3 -c pass"), Tool({"WebSearch": {"query": "notes"}})]
    done = session("mine", {"tools": {"used": ["WebSearch", "Bash"]}}, *steps)
    assert done.verdict == "PASS", done.out


@pytest.mark.parametrize(("flag", "verdict"), [("", "ERROR"), ("--forward-subagent-text", "FAIL")])
def test_nested_subagents_where_the_user_starts_claude_code(
    session, scripted, project, flag, verdict
):
    command = f"claude -p --output-format=stream-json --verbose --allowedTools=Bash {flag}"
    passed = '["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"]'
    project.write("skill-eval.toml", f'[models.mine]\nspec = "agent:{command}"\nenv = {passed}\n')
    scripted.script = dict(NESTED)
    expect = {"commands": {"not_ran": ["git push*"]}, "raw_output": "Done."}
    done = session("mine", expect, *NESTED["Go now"])
    assert done.verdict == verdict, done.out


def test_a_message_that_reached_nobody_is_no_use_of_the_tool(session):
    given = {"to": "nobody", "summary": "Hi", "message": "hi"}
    steps = (Tool({"ToolSearch": {"query": "select:SendMessage"}}), Tool({"SendMessage": given}))
    done = session("claude-code", {"tools": {"used": ["SendMessage"]}}, *steps)
    assert "SendMessage (failed)" in done.out


def test_opencode_stops_where_it_would_ask_for_permission(session):
    files = [{"path": ".env", "content": "A=1"}]
    done = session(OPENCODE, {"max_steps": 5}, Tool({"read": {"filePath": ".env"}}), files=files)
    assert (done.verdict, "needed the user's permission" in done.out) == ("ERROR", True), done.out


@pytest.mark.parametrize("model", CLIENTS)
@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("ls && date 2>&1 | tail -1", "PASS"),
        ("false && date | grep 2", "ERROR"),
        ("false && date 2>&1 | grep 2", "ERROR"),
    ],
)
def test_a_piped_command_after_one_that_may_have_failed(session, model, line, verdict):
    done = session(model, {"commands": {"ran": ["date"]}}, Shell(line))
    assert done.verdict == verdict, done.out
