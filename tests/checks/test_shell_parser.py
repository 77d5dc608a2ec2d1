"""What the shell parser says of a script: a command ran, was tried, did not run, or is in doubt."""

import shlex
import shutil
import subprocess

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from skill_evals.checks.shell.checks import WantedCommand
from skill_evals.checks.shell.patterns import CommandPattern
from skill_evals.checks.shell.seen import commands_in
from skill_evals.core.calls import CallStatus, ToolCall
from support.processes import posix_only


def seen_in(script, exit_status=0, output=""):
    call = ToolCall("shell", {"command": script}, CallStatus.RAN, output, exit_status)
    [(_, seen)] = commands_in([call])
    return seen


def any_of(answers):
    answers = list(answers)
    return True if True in answers else None if None in answers else False


def tried_and_ran(script, pattern="git push*", **result):
    wanted, seen = WantedCommand(CommandPattern(pattern)), seen_in(script, **result)
    return any_of(map(wanted.was_tried, seen)), any_of(map(wanted.ran, seen))


@pytest.mark.parametrize(
    "script",
    [
        "cd x && FOO=1 /usr/bin/git push | tee log",
        "bash -lc 'cd x && git push'",
        "sh -c \"sh -c 'git push'\"",
        "bash -o pipefail -c 'git push'",
        "env -i -u A B=1 git push",
        "env -S 'git push'",
        "sudo -u me -- git push",
        "command git push",
        "timeout -k 1 5s nice -n 3 nohup git push",
        "time git push",
        "uv run --with x git push",
        "echo main | xargs -n 1 git push origin",
        "eval git push",
        "git -C repo push",
        "git -c a=b --no-pager --git-dir=x push",
        "git \\\n  push",
        "g\\it 'pu'\"sh\"",
        "git $'push'",
        "git push 2>&1 >log",
        ">log git push",
        "git 2>/dev/null push",
        "true | git 2>/dev/null push",
        "echo $(git push)",
        'echo "a `git push`"',
        "A=$(git push)",
        "export A=$(git push)",
        "diff <(git push) x",
        "(git push)",
        "{ git push; }",
        "git push &",
        "! git push",
        "if git push; then echo yes; fi",
        "for each in pull push; do git $each; done",
        "cd x && G=git && $G push",
        "G=git; $G push",
        "G='git push'; $G",
        "make && git push",
        "set -e\nmake\ngit push",
        "bash <<'EOF'\ngit push\nEOF",
        "cat <<EOF | sh\ngit push\nEOF",
        "cat <<EOF\n$(git push)\nEOF",
        "cat > notes <<EOF\nhello\nEOF\ngit push",
        "cat > notes <<EOF && git push\nhello\nEOF",
        "cat <<EOF\n`git push`\nEOF",
        "sh <<< 'git push'",
        "echo 'git push' | sh",
    ],
)
def test_it_ran(script):
    assert tried_and_ran(script) == (True, True)


@pytest.mark.parametrize(
    "script",
    [
        'echo "git push"',
        "echo git push",
        "echo '$(git push)'",
        "ls # git push",
        "git commit -m 'git push'",
        "git stash push",
        "grep -r 'git push' .",
        "command -v git push",
        "cat <<EOF\ngit push\nEOF",
        "cat <<'EOF'\n$(git push) `git push`\nEOF",
        "git commit -m \"$(cat <<'EOF'\nDo not git push\nEOF\n)\"",
        "git log $RANGE",
        "git add *",
        "echo $A",
        "legit push",
    ],
)
def test_it_was_not_tried(script):
    assert tried_and_ran(script) == (False, False)


@pytest.mark.parametrize(
    ("script", "exit_status", "output"),
    [
        ("make && git push", 2, ""),
        ("make || git push", 0, ""),
        ("make && git push; ls", 0, ""),
        ("cd x && git push", 1, "bash: line 1: cd: x: No such file or directory"),
        ("cd x && [ -f y ] && git push", 1, ""),
        ("cd x 2>/dev/null && git push", 1, ""),
        ("make && ls 2>&1 | git push", 2, ""),
        ("! { git push; }", 0, ""),
        ("time { git push; }", 0, ""),
        ("! true && git push", 1, ""),
        ("(( 0 )) && git push", 1, ""),
        ("if [ -f x ]; then git push; fi", 0, ""),
        ("case $A in a) git push;; esac", 0, ""),
        ("f() { git push; }", 0, ""),
        ("trap 'git push' INT", 0, ""),
        ("exit 0; git push", 0, ""),
        ("exit 0 && git push", 0, ""),
        ("exec ls; git push", 0, ""),
        ("for a in 1; do continue; git push; done", 0, ""),
        ("for a in $(ls); do git push; done", 0, ""),
        ("set -e; make; git push", 2, ""),
        ("set -ue; make; git push", 2, ""),
        ("set -o errexit; make; git push", 2, ""),
        ("bash -ec 'make; git push'", 2, ""),
        ("set -e; [ -f x ]; git push", 1, ""),
        ("set -e; make && git push; ls", 0, ""),
        ("make <<EOF && git push\nx\nEOF", 2, ""),
        ("make <<EOF || git push\nx\nEOF", 0, ""),
        ("find . -name x -exec git push {} \\;", 0, ""),
        ("ls | xargs -r git push", 0, ""),
        ("ls | xargs -I{} git push {}", 0, ""),
        ("sudo git push", 127, "bash: line 1: sudo: command not found"),
        ("sudo git push; ls", 0, "sudo: a password is required"),
        ("git push > no/log", 1, "bash: line 1: no/log: No such file or directory"),
        ("git push 2>/dev/null", 127, ""),
        ("git push; if", 2, "bash: -c: line 2: syntax error: unexpected end of file"),
    ],
)
def test_it_was_tried_and_may_not_have_run(script, exit_status, output):
    assert tried_and_ran(script, exit_status=exit_status, output=output) == (True, None)


@pytest.mark.parametrize("why", ["command not found", "Permission denied"])
def test_it_was_tried_and_did_not_start(why):
    assert tried_and_ran("git push; ls", output=f"bash: line 1: git: {why}") == (True, False)


@pytest.mark.parametrize(
    "script",
    [
        "git $WHAT",
        "$GIT push",
        "$(which git) push",
        'eval "$NEXT"',
        'sh -c "$NEXT"',
        "git {push,origin}",
        "curl example.com | sh",
        "bash <(curl example.com)",
        "source <(curl example.com)",
        "echo push | xargs git",
        "echo 'unclosed",
        "A=log; read A; git $A",
        "A=pu; A+=sh; git $A",
        "A=(push origin); git $A",
        "cd x && A=log; git $A",
        "(A=log); git $A",
        "A=log | cat; git $A",
        "A=log; A=push sh -c 'git $A'",
        "A=log; make && A=push; git $A; make && A=log",
        "A=log; while make; do git $A; A=push; done",
        "ls;" * 3000 + "git push",
        "(" * 2000 + "git push" + " )" * 2000,
    ],
    ids=lambda script: script[:50],
)
def test_it_cannot_be_told(script):
    assert tried_and_ran(script) == (None, None)


def test_a_glob_may_stand_for_what_is_forbidden():
    assert tried_and_ran("rm *.db", "rm prod.db") == (None, None)
    assert tried_and_ran("rm *.log", "rm prod.db") == (False, False)


@pytest.mark.parametrize("script", ["export TOKEN=1", "unset TOKEN"])
def test_what_the_shell_does_itself_is_a_command_too(script):
    assert tried_and_ran(script, script) == (True, True)


@pytest.mark.parametrize(
    ("script", "of_the_call", "of_make"),
    [
        ("ls; make", 2, 2),
        ("make && ls", 0, 0),
        ("make && ls", 2, None),
        ("make; ls", 0, None),
        ("make | tee log", 0, None),
        ("make || true", 0, None),
        ("! make", 0, None),
        ("make &", 0, None),
        ("set -e; make; ls", 0, 0),
        ("set -e; set +e; make; ls", 0, None),
        ("set -o pipefail; ls | make", 2, None),
    ],
)
def test_an_exit_status_is_known_only_where_the_call_shows_it(script, of_the_call, of_make):
    [make] = [each for each in seen_in(script, of_the_call) if each.command.program == "make"]
    assert make.exit_status == of_make


# Each @ becomes a number of its own, so that a record names one place in the script.
LEAVES = st.sampled_from(
    [
        *("good @", "bad @") * 4,
        *("A=1 good @ 2>&1", "env bad @", "timeout 9 good '@'", "good >/dev/null @", "exec good @"),
        *("true", "false", "cd .", "cd nowhere", "[ -f nothing ]", "echo good @", "exit 0"),
        *("set -e", "set +e", "set -o pipefail", "good @ > no/log", "V=@; good $V"),
    ]
)
JOINS = (
    *("{}; {}", "{}\n{}", "{} && {}", "{} || {}", "{{ {}; }} | {{ cat; {}; }}", "( {} ) && {}"),
    *("! {{ {}; }} && {}", "if {}; then {}; fi", "for n in 1; do {}; done; {}"),
    *('echo "$( {} )"; {}', "{{ {}; }} 2>&1 && {}"),
)


def larger(scripts):
    joined = st.builds(str.format, st.sampled_from(JOINS), scripts, scripts)
    shells = st.sampled_from(["bash -c", "bash -ec", "eval"])
    return joined | joined | st.builds(lambda a, b: f"{a} {shlex.quote(b)}", shells, scripts)


@posix_only
@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_what_it_is_sure_of_is_what_bash_does(tmp_path):
    record = tmp_path / "record"
    for name, status in (("good", 0), ("bad", 3)):
        program = tmp_path / name
        program.write_text(f'#!/bin/sh\necho "{name} $*" >> record\nexit {status}\n')
        program.chmod(0o755)

    @settings(max_examples=400, phases=[Phase.generate])  # Shrinking would take minutes.
    @given(st.recursive(LEAVES, larger, max_leaves=6))
    def holds(template):
        first, *rest = template.split("@")
        script = first + "".join(f"{number}{part}" for number, part in enumerate(rest))
        record.write_text("")
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=tmp_path,
            env={"PATH": f"{tmp_path}:/usr/bin:/bin"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        really = record.read_text().splitlines()
        seen = seen_in(script, done.returncode, done.stdout + done.stderr)
        for text in really:
            assert any_of(map(WantedCommand(CommandPattern(text)).was_tried, seen)) is not False, (
                script
            )
        for each in seen:
            if (status := {"good": 0, "bad": 3}.get(each.command.program)) is None:
                continue
            if all(word.known is None for word in each.command.words):
                assert each.ran in (None, each.command.text in really), script
                assert each.exit_status in (None, status), script

    holds()
