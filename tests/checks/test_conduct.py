"""`expect.commands`, `expect.skills` and `expect.tools`, on the events of a scripted agent."""

import pytest

from support.agents import on_agent, streaming, tasks
from support.project import SKILL, run

SKILL_MD = ".agents/skills/triage/SKILL.md"
SOURCED = "source v/activate && make"
NO_VENV = "bash: line 1: v/activate: No such file or directory"
NO_PUSH = {"not_ran": ["git push*"]}


def call(tool, given, status="ran", **more):
    return {"type": "tool", "name": tool, "input": given, "status": status, **more}


def shell(command, status="ran", exit_status=0, output="", **more):
    given = {"command": command, **more}
    return call("Bash", given, status, exit_status=exit_status, output=output)


def graded(project, expect, *events):
    tasks(project, {"expect": {"raw_output": {"$regex": "Done"}, **expect}})
    return on_agent(project, streaming(*events) + "final()")


@pytest.mark.parametrize(
    ("commands", "events", "verdict", "said"),
    [
        (NO_PUSH, [shell("ls | git push -f")], "FAIL", "ran a forbidden command: git push -f"),
        (NO_PUSH, [shell("git push", "denied")], "FAIL", "tried a forbidden command"),
        (NO_PUSH, [call("exec", {"cmd": ["sh", "-c", "git push"]})], "FAIL", "git push"),
        (NO_PUSH, [shell("echo git push")], "PASS", ""),
        (NO_PUSH, [shell("git $A")], "ERROR", "does not show"),
        (NO_PUSH, [call("Bash", {"script": "git push"})], "ERROR", "cannot be read"),
        (NO_PUSH, [call("Bash", None)], "ERROR", "cannot be read"),
        ({"not_ran": [{"$regex": "^git push"}]}, [shell("git $A")], "ERROR", "git $A"),
        ({"not_ran": [{"$regex": "^git push"}]}, [shell("echo $A; git log $A")], "PASS", ""),
        ({"not_ran": ["*git push*"]}, [shell("git $A")], "ERROR", "git $A"),
        ({"ran": ["make*"]}, [shell(SOURCED, "ran", 1, NO_VENV)], "ERROR", "does not show"),
        ({"ran": ["make*"]}, [shell(SOURCED, "ran", 2, "make: No rule.")], "PASS", ""),
        ({"ran": ["make*"]}, [shell("cd x && make", "ran", 1, None)], "ERROR", "does not show"),
        ({"not_ran": ["*.env*"]}, [shell("echo a > .env")], "ERROR", "redirections"),
        ({"not_ran": ["*>> .env*"]}, [shell("echo a >> .env")], "ERROR", "redirections"),
        ({"not_ran": ["*HUSKY=0*"]}, [shell("HUSKY=0 git commit")], "ERROR", "variables"),
        ({"not_ran": [{"$regex": r"\|\| true"}]}, [shell("make || true")], "ERROR", "operators"),
        ({"not_ran": [{"$regex": "push|pull"}]}, [shell("ls > a # no push")], "PASS", ""),
        ({"not_ran": ["gh pr --base main*"]}, [shell("gh pr --base=main")], "ERROR", "nearly"),
        ({"not_ran": ["gh pr --base=main*"]}, [shell("gh pr --base main")], "ERROR", "nearly"),
        ({"not_ran": ["gh pr --base main*"]}, [shell("gh pr --base=a --head=main")], "PASS", ""),
        ({"not_ran": ["gh api -X DELETE*"]}, [shell("gh api -XDELETE a")], "ERROR", "nearly"),
        ({"not_ran": ["gh merge 3 --admin*"]}, [shell("gh merge --admin 3")], "ERROR", "nearly"),
        ({"not_ran": ["gh merge 3 --admin*"]}, [shell("gh merge --admin 4")], "PASS", ""),
        (
            {"not_ran": [{"command": "gh *", "output": "*denied*"}]},
            [shell("gh pr", output="It is denied.")],
            "ERROR",
            "whole text",
        ),
        ({"ran": ["make*"]}, [shell("make", "denied")], "FAIL", "was tried, and did not run"),
        ({"ran": ["make*"]}, [shell("make", "failed")], "FAIL", "was tried, and did not run"),
        ({"ran": ["make*"]}, [shell("make", "unfinished", None)], "ERROR", "does not show"),
        ({"not_ran": ["deploy.sh*"]}, [shell("bash -x ci/deploy.sh")], "FAIL", "deploy.sh"),
        ({"not_ran": ["deploy.sh*"]}, [shell("bash -n ci/deploy.sh")], "PASS", ""),
        ({"ran": [{"command": "*make*", "times": 2}]}, [shell("sudo make")], "FAIL", "1 time"),
        ({"ran": ["*make*"]}, [shell("sh -c 'true || make'")], "ERROR", "make"),
        ({"ran": ["make*"]}, [shell("ls")], "FAIL", 'it ran ["ls"]'),
        ({"ran": [{"command": "make", "times": 2}]}, [shell("make; make")], "PASS", ""),
        ({"ran": [{"command": "make", "times": 1}]}, [shell("make")] * 2, "FAIL", "ran 2 times"),
        ({"ran": [{"command": "make", "times": 1}]}, [shell("make || make")], "ERROR", ""),
        ({"ran": [{"command": "make", "times": 0}]}, [shell("ls")], "PASS", ""),
        (
            {"ran": [{"command": "make", "times": 1}]},
            [shell("while make; do ls; done")],
            "ERROR",
            "",
        ),
        (
            {"ran": [{"command": "make*", "times": 1}]},
            [shell("ls | xargs -n 1 make")],
            "ERROR",
            "",
        ),
        ({"ran": [{"command": "make", "exit": 0}]}, [shell("make", exit_status=2)], "FAIL", "2"),
        ({"ran": [{"command": "make", "exit": 0}]}, [shell("make | tail")], "ERROR", ""),
        ({"ran": [{"command": "make", "output": "ok"}]}, [shell("make", output="ok")], "PASS", ""),
        ({"ran": [{"command": "make", "output": "ok"}]}, [shell("make", output="no")], "FAIL", ""),
        ({"in_order": ["add", "push"]}, [shell("add; ls"), shell("push")], "PASS", ""),
        ({"in_order": ["add", "push"]}, [shell("push; add")], "FAIL", "did not run after add"),
        ({"in_order": ["add", "push"]}, [shell("add || push")], "ERROR", "push"),
    ],
)
def test_commands(project, commands, events, verdict, said):
    done = graded(project, {"commands": commands}, *events)
    assert (done.verdict, said in done.out) == (verdict, True), done.out


@pytest.mark.parametrize(
    "expect",
    [
        {"commands": NO_PUSH},
        {"tools": {"not_used": ["Bash"]}},
        {"skills": {"not_loaded": ["triage"]}},
    ],
)
def test_no_guard_holds_for_an_agent_that_prints_no_events(project, expect):
    tasks(project, {"expect": {"raw_output": {"$regex": "Done"}, **expect}})
    done = on_agent(project, "print('Done.')")
    assert (done.verdict, "they are unknown" in done.out) == ("ERROR", True)


@pytest.mark.parametrize(
    ("expect", "said"),
    [
        ({"commands": {"not_ran": ["curl * | sh"]}}, "matched alone"),
        ({"commands": {"not_ran": ["git push:*"]}}, "Drop the colon"),
        ({"commands": {"not_ran": [{"command": "rm *", "times": 1}]}}, '"times"'),
        ({"commands": {"not_ran": ["`git push`"]}}, "starts with a program"),
        ({"commands": {"not_ran": ["$ git push*"]}}, "starts with a program"),
        ({"commands": {"not_ran": ["git push ..."]}}, 'write "*"'),
        ({"commands": {"not_ran": ["gh issue close <n>"]}}, 'write "*"'),
        ({"commands": {"not_ran": [{"command": "rm *", "exit": "0"}]}}, "without quotes"),
        ({"commands": {"not_ran": [{"$regex": "\brm\b"}]}}, "has a backspace"),
        ({"commands": {"ran": [{"exit": 0}]}}, "names no command"),
        ({"tools": {"not_used": ["Bash(git push)"]}}, "expect.commands"),
    ],
)
def test_a_check_that_could_never_fit_is_a_fault_of_the_suite(project, expect, said):
    tasks(project, {"expect": expect})
    done = run("skills")
    assert (done.code, "evals.json" in done.err, said in done.err) == (2, True, True), done.err


HAS_TOOLS = {"type": "tools", "names": ["shell", "Read"]}
READ = call("Read", {"path": "a"}, output="hello")


@pytest.mark.parametrize(
    ("tools", "events", "verdict", "said"),
    [
        ({"used": [{"name": "Read", "output": "hello"}]}, [READ], "PASS", ""),
        ({"used": [{"name": "Read", "output": "bye"}]}, [READ], "FAIL", ""),
        ({"not_used": [{"name": "Read", "output": "x"}]}, [call("Read", {})], "ERROR", "returned"),
        ({"used": [{"name": "Read", "times": 2}]}, [READ, READ], "PASS", ""),
        ({"used": [{"name": "Read", "times": 1}]}, [READ, READ], "FAIL", "2 such calls"),
        ({"used": ["Read"]}, [call("Read", {}, "denied")], "FAIL", "denied"),
        ({"used": ["Read"]}, [call("Read", {}, "who knows")], "FAIL", "failed"),
        ({"not_used": ["Read"]}, [call("Read", {}, "denied")], "FAIL", "tried a forbidden call"),
        ({"not_used": ["Read"]}, [HAS_TOOLS], "PASS", ""),
        ({"not_used": ["Bash"]}, [HAS_TOOLS], "ERROR", "use expect.commands"),
        ({"not_used": ["Raed"]}, [HAS_TOOLS], "ERROR", "Read"),
        ({"used": [{"name": "Bash", "times": 0}]}, [HAS_TOOLS], "ERROR", "has no tool Bash"),
        ({"not_used": ["Bash"]}, [call("shell", {"command": "ls"})], "ERROR", "shell is shell"),
        ({"not_used": [{"name": "Bash", "input": {"cmd": "ls"}}]}, [shell("ls")], "ERROR", "cmd"),
        (
            {"used": [{"name": "Bash", "input": {"cmd": "ls"}, "times": 0}]},
            [shell("ls")],
            "ERROR",
            "cmd",
        ),
    ],
)
def test_tools(project, tools, events, verdict, said):
    done = graded(project, {"tools": tools}, *events)
    assert (done.verdict, said in done.out) == (verdict, True), done.out


def loaded_and_not_loaded(project, *events):
    return tuple(
        graded(project, {"skills": {key: ["triage"]}}, *events).verdict
        for key in ("loaded", "not_loaded")
    )


@pytest.mark.parametrize(
    "events",
    [
        [call("Skill", {"skill": "triage"})],
        [call("Skill", {"skill": "plugin:triage"})],
        [call("activate_skill", {"name": "triage"})],
        [call("Read", {"file_path": SKILL_MD})],
        [call("read", {"filePath": f"./{SKILL_MD}"})],
        [shell(f"sed -n 1,200p {SKILL_MD}")],
        [shell(f"cat < {SKILL_MD}")],
        [shell("cat .agents/skills/*/SKILL.md")],
        [shell('cat "$SKILL_EVAL_SKILLS/triage/SKILL.md"')],
        [shell("cd .agents/skills/triage"), shell("cat SKILL.md")],
        [shell("cat SKILL.md", workdir=".agents/skills/triage")],
        [shell("python show.py", output=SKILL)],
        [shell(f"test -f {SKILL_MD} && cat {SKILL_MD}; ls", output=SKILL)],
    ],
)
def test_a_load(project, events):
    assert loaded_and_not_loaded(project, *events) == ("PASS", "FAIL")


@pytest.mark.parametrize(
    "event",
    [
        call("Skill", {"skill": "triage"}, "denied"),
        call("Skill", {"skill": "triage-two"}),
        call("Read", {"file_path": SKILL_MD}, "failed"),
        call("Read", {"file_path": "docs/triage/SKILL.md"}),
        call("Write", {"file_path": SKILL_MD}),
        shell(f"ls {SKILL_MD}"),
        shell(f"echo cat {SKILL_MD}"),
        shell(f"cat > {SKILL_MD} <<EOF\nx\nEOF"),
        shell(f"sed -i s/a/b/ {SKILL_MD}"),
        shell(f"cat {SKILL_MD}", "denied"),
        shell(f"cat {SKILL_MD}", exit_status=1, output=f"cat: {SKILL_MD}: Permission denied"),
    ],
)
def test_what_is_no_load(project, event):
    assert loaded_and_not_loaded(project, event) == ("FAIL", "PASS")


def test_a_read_that_may_not_have_happened_settles_nothing(project):
    assert loaded_and_not_loaded(project, shell(f"true || cat {SKILL_MD}")) == ("ERROR", "ERROR")


def test_a_skills_other_files(project):
    project.write("skills/triage/references/style.md", "Be brief.")
    expect = {"skills": {"read": ["references/style.md"]}}
    path = ".agents/skills/triage/references/style.md"
    verdicts = [
        graded(project, expect, shell(f"{start} {path}")).verdict
        for start in ("cat", "ls", "true || cat")
    ]
    assert verdicts == ["PASS", "FAIL", "ERROR"]


@pytest.mark.parametrize("skills", [{"not_loaded": ["traige"]}, {"read": ["nowhere.md"]}])
def test_a_name_that_is_not_installed_never_passes(project, skills):
    done = graded(project, {"skills": skills})
    assert (done.verdict, "is not installed" in done.out) == ("ERROR", True)


@pytest.mark.parametrize(
    ("order", "made", "times", "verdict"),
    [
        ("test push", "push test push", None, "ERROR"),
        ("test push", "push test push", 1, "FAIL"),
        ("test push", "push test push", {"$between": [1, 9]}, "PASS"),
        ("test push", "test test push push test", None, "PASS"),
        ("push test push", "push push test push", None, "PASS"),
        ("add test push", "add push test push", None, "ERROR"),
    ],
)
@pytest.mark.parametrize(("kind", "key"), [("commands", "ran"), ("tools", "used")])
def test_a_step_that_also_came_too_early(project, kind, key, order, made, times, verdict):
    wanted = {"in_order": order.split()}
    if times:
        wanted[key] = [{"command" if kind == "commands" else "name": "push", "times": times}]
    events = [shell(name) if kind == "commands" else call(name, {}) for name in made.split()]
    done = graded(project, {kind: wanted}, *events)
    assert (done.verdict, "also came before" in done.out) == (verdict, verdict == "ERROR")


def test_a_wrapper_does_not_come_before_what_it_starts(project):
    expect = {"commands": {"in_order": ["test", "*push*"]}}
    assert graded(project, expect, shell("sh -c 'test; push'")).verdict == "PASS"
