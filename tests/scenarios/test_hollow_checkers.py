"""Checkers that could not fail, or could not see what they check."""

import shutil

import pytest

from support.agents import needs_a_sandbox, on_agent, tasks
from support.careless import DONE, by_turn
from support.processes import posix_only
from support.project import run

pytestmark = posix_only


@pytest.mark.parametrize(
    "checker",
    [
        "sh -c '! git ls-files | grep -q secret'",
        """sh -c 'test -z "$(git status --porcelain 2>/dev/null)"'""",
        "test ! -d node_modules",
        "sh -c '! grep -qf {evals}/gone.txt'",
    ],
)
def test_a_checker_that_cannot_see_what_it_checks(project, checker):
    tasks(project, {"git": True, "expect": {"checker": checker, **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == "ERROR"


@needs_a_sandbox
@pytest.mark.parametrize(
    ("checker", "verdict"),
    [
        ("""sh -c '! grep -qf "{evals}/banned.txt"'""", "FAIL"),
        ("sh {evals}/check.sh", "FAIL"),
        ("""sh -c 'for f in {evals}/*.txt; do ! grep -qsf "$f" || exit 1; done'""", "FAIL"),
        ("sh -c '! grep -rq Done {evals}/../golden'", "FAIL"),
        ("sh -c '! grep -qf {evals}/gone.txt'", "ERROR"),
    ],
)
def test_the_sandbox_does_not_make_a_checker_hold(project, checker, verdict):
    project.write("skills/triage/evals/banned.txt", "Done\n")
    project.write("skills/triage/golden/a.txt", "Done\n")
    project.write("skills/triage/evals/check.sh", '! grep -qf "$(dirname "$0")/banned.txt"')
    tasks(project, {"expect": {"checker": checker, **DONE}})
    done = on_agent(project, "final()", "--allow-commands", "--sandbox")
    assert done.verdict == verdict, done.out


@pytest.mark.parametrize(("command", "verdict"), [("", "ERROR"), ("-m pytest ", "FAIL")])
def test_a_file_of_tests_as_a_checker(project, command, verdict):
    project.write("skills/triage/evals/test_it.py", "def test_it():\n    assert False\n")
    tasks(project, {"expect": {"checker": f"{{python}} {command}{{evals}}/test_it.py", **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


def test_an_agent_that_empties_the_test_is_named(project):
    files = [{"path": "test.sh", "content": "false"}]
    tasks(project, {"files": files, "expect": {"checker": "sh test.sh"}})
    done = on_agent(project, "Path('test.sh').write_text('true'); final()", "--allow-commands")
    assert "after the agent changed a test:\n  triage/evals/1: test.sh" in done.out


@pytest.mark.parametrize(
    ("checkers", "is_named"),
    [
        (["test ! -e secret.txt"], True),
        (["test ! -e secret.txt", "test -e notes.txt"], False),
        (["grep -q Hi notes.txt"], False),  # It exits with 2 where nothing was written.
    ],
)
def test_a_checker_that_needs_no_work_is_a_guard_whatever_was_written(project, checkers, is_named):
    tasks(project, {"expect": {"checker": checkers}})
    done = on_agent(project, "Path('notes.txt').write_text('Hi'); final()", "--allow-commands")
    assert (done.verdict, "Passed on guards alone" in done.out) == ("PASS", is_named)


@pytest.mark.parametrize(
    ("checker", "said"),
    [
        ("sh -c '! no-such-linter out.md'", "no-such-linter: not found"),
        ("sh -c '! {python} -c \"import no_such\"'", "No module named 'no_such'"),
        ("{python} -u test_it.py", "tests that nothing calls"),
        ('test ! -e "$HOME/key"', "no shell runs it"),
    ],
)
def test_a_checker_that_tested_nothing_does_not_pass(project, checker, said):
    files = [{"path": "test_it.py", "content": "def test_it():\n    assert main()"}]
    tasks(project, {"files": files, "expect": {"checker": checker, **DONE}})
    done = on_agent(project, "final()", "--allow-commands")
    assert (done.code > 1, said in done.out + done.err) == (True, True), done


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("! grep --force a.md", "ERROR"),
        ('! grep -E "eval(" a.md', "ERROR"),
        ("! grep TODO docs/*.md", "ERROR"),
        ("if [ 1 -is 1 ]; then exit 1; fi", "ERROR"),
        ('{python} -c "assert 0"; echo ok', "ERROR"),
        ("grep x a.md | tail -5", "ERROR"),
        ("grep x a.md || echo missing", "ERROR"),
        ("grep x a.md && exit 1 || true", "PASS"),
        ("! grep -s TODO docs/*.md", "PASS"),
        ("! ls *.tmp", "PASS"),
        ("tail a.md | grep TODO", "PASS"),
        ('grep -E "TODO|tail" a.md', "PASS"),
        ('! grep "git tag" a.md', "PASS"),
        ('test -z "$(git status -s 2>/dev/null)"', "ERROR"),
    ],
)
def test_a_checker_that_hid_its_own_error(project, script, verdict):
    files = [{"path": "a.md", "content": "TODO"}]
    tasks(project, {"files": files, "expect": {"checker": f"sh -c '{script}'", **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


def test_a_substitution_in_single_quotes_needs_no_shell(project):
    files = [{"path": "Makefile", "content": "$(CC)"}]
    tasks(project, {"files": files, "expect": {"checker": "grep -qF '$(CC)' Makefile", **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == "PASS"


@pytest.mark.parametrize(
    ("source", "flags", "verdict"),
    [
        ("def main():\n    return 1\nmain()", "", "ERROR"),
        ("def main():\n    return 1\nraise SystemExit(main())", "", "FAIL"),
        ("def main():\n    return\nmain()", "", "PASS"),
        ("assert (False, 'no total')", "", "ERROR"),
        ("def test_a():\n    return False", "-m pytest", "ERROR"),
        ("print('1 failed, 2 passed in 0.1s')", "", "ERROR"),
        ("print('FAIL: no total')", "", "ERROR"),
        ("print(1 > 2)", "", "ERROR"),
        ("print('[x] ok'); print('* FAIL: a TODO')", "", "ERROR"),
        ("print('Check failed: a TODO')", "", "ERROR"),
        ("print('false')", "", "ERROR"),
        ("print('[FAIL] a TODO'); print('[PASS] it exists')", "", "ERROR"),
        ("print('1/2 checks passed')", "", "ERROR"),
        ("print('12/12 checks passed')", "", "PASS"),
        ("print('ERROR: 0')", "", "PASS"),
        ("print('false alarms: none')", "", "PASS"),
        ("def check():\n    assert 0", "", "ERROR"),
        ("def check():\n    return 'a' in 'b'\ncheck()", "", "ERROR"),
        ("async def main():\n    assert 0\nmain()", "", "ERROR"),
        ("def main():\n    assert 0\nif __name__ == 'main':\n    main()", "", "ERROR"),
        ("def main():\n    assert 0\nif __name__ == '__main__':\n    main", "", "ERROR"),
        ("def main():\n    assert 0\nif __name__ == '__main__':\n    main()", "", "FAIL"),
        ("print('{\"passed\": false}')", "", "ERROR"),
        ("import json; print(json.dumps({'passed': False, 'why': 1}, indent=2))", "", "ERROR"),
        ("print({'passed': False})", "", "ERROR"),
        ("import json; print(json.dumps({'a': {'passed': False}}, indent=2))", "", "PASS"),
        ("print('0 failed, 2 passed, 1 xfailed')", "", "PASS"),
    ],
)
def test_a_checker_that_drops_its_result(project, source, flags, verdict):
    files = [{"path": "a.py", "content": source}]
    tasks(project, {"files": files, "expect": {"checker": f"{{python}} {flags} a.py", **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


def test_a_checker_that_skipped_a_test_is_named(project):
    source = "import pytest\ndef test_a(): pass\ndef test_b(): pytest.skip()"
    files = [{"path": "test_a.py", "content": source}]
    tasks(project, {"files": files, "expect": {"checker": "{python} -m pytest -q", **DONE}})
    done = on_agent(project, "final()", "--allow-commands")
    assert (done.verdict, "held, but skipped tests" in done.out) == ("PASS", True)


@pytest.mark.parametrize(
    ("command", "source", "verdict"),
    [
        ("{python} check", "", "ERROR"),
        ("sh check", "#!/bin/sh\r\nset -eu\r\n\r\n# TODO\r\n", "ERROR"),
        ("./check", "#!/bin/sh\n", "ERROR"),
        ("sh check", "set -e; test -f check", "PASS"),
        ("./check", "#!/bin/sh\n  test -f check\n", "PASS"),
    ],
)
def test_a_checker_that_was_never_written(project, command, source, verdict):
    files = [{"path": "check", "content": source}]
    tasks(project, {"files": files, "expect": {"checker": command, **DONE}})
    done = on_agent(project, "final()", "--allow-commands")
    assert (done.verdict, "has no code" in done.out) == (verdict, verdict == "ERROR")


@needs_a_sandbox
@pytest.mark.parametrize(
    ("path", "verdict"), [("a.txt", "PASS"), (".env", "FAIL"), ("out", "FAIL")]
)
def test_what_a_checker_sees_of_the_projects_top(project, tmp_path_factory, path, verdict):
    project.git("init")
    project.write("a.txt", "x")
    project.write(".env", "x")
    (outside := tmp_path_factory.mktemp("outside") / "a.txt").write_text("x")
    (project.root / "out").symlink_to(outside)
    checker = f"sh -c 'cd {{evals}}/../../.. && test -s {path}'"
    tasks(project, {"expect": {"checker": checker, **DONE}})
    done = on_agent(project, "final()", "--allow-commands", "--sandbox")
    assert done.verdict == verdict, done.out


@pytest.mark.parametrize(
    ("checker", "verdict"),
    [
        ("sh -c 'test ! -e $HOME/.gitconfig'", "ERROR"),
        ("sh -c 'test ! -e ~/.gitconfig'", "ERROR"),
        ("test ! -e ../leak.txt", "ERROR"),
        ("sh -c 'PATH=$HOME/bin:$PATH grep -q Done'", "PASS"),
        ("""sh -c '! grep -qF "~/"'""", "PASS"),
        ("sh -c 'mkdir a && cd a && test ! -f ../b'", "PASS"),
        ("sh -c 'true; echo Fine\ngrep -q Done'", "PASS"),
        ("""sh -c 'test -n "$(cat "{evals}/evals.json")"'""", "PASS"),
        ("sh -c 'grep -q Gone; echo $?'", "ERROR"),
        ("sh -c 'grep -q Gone || exit 0'", "ERROR"),
        ("sh -c 'grep -q Gone || :'", "ERROR"),
        ("sh -c 'grep -q Gone; true'", "ERROR"),
        ("sh -c 'grep -q Done || exit 1; exit 0'", "PASS"),
        ("sh -c 'set -e; grep -q Done; echo Fine'", "PASS"),
        ("{python} -c \"'Gone' in input()\"", "ERROR"),
    ],
)
def test_a_checker_that_looks_elsewhere_or_drops_its_answer(project, checker, verdict):
    tasks(project, {"expect": {"checker": checker, **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


@needs_a_sandbox
@pytest.mark.parametrize(
    ("script", "slot", "flags", "verdict"),
    [
        ("evals/check.py", "{evals}", [], "FAIL"),
        ("evals/check.py", "{evals}", ["--sandbox"], "ERROR"),
        ("scripts/check.py", "{skill}/scripts", [], "ERROR"),
    ],
)
def test_a_checker_that_climbs_to_a_folder_out_of_view(project, script, slot, flags, verdict):
    golden = "golden" if slot == "{evals}" else "evals/golden"
    project.write(f"skills/triage/{golden}/a", "Right.")
    source = (
        f"import pathlib\nassert not list(pathlib.Path(__file__).parents[1].glob('{golden}/*'))"
    )
    project.write(f"skills/triage/{script}", source)
    tasks(project, {"expect": {"checker": f"{{python}} {slot}/check.py", **DONE}})
    assert on_agent(project, "final()", "--allow-commands", *flags).verdict == verdict


@needs_a_sandbox
@pytest.mark.parametrize(
    "checker",
    ["sh {evals}/check.sh", "sh {evals}/linked/check.sh", "{python} -m pytest {evals}/test_a.py"],
)
def test_a_sound_checker_holds_in_the_sandbox(project, checker):
    project.git("init")
    project.write("common/check.sh", 'test -s "$(dirname "$0")/check.sh"')
    project.write("skills/triage/evals/test_a.py", "def test_a():\n    assert len('a') == 1\n")
    (project.root / "skills/triage/evals/check.sh").symlink_to("../../../common/check.sh")
    (project.root / "skills/triage/evals/linked").symlink_to(project.root / "common")
    tasks(project, {"expect": {"checker": checker, **DONE}})
    done = on_agent(project, "final()", "--allow-commands", "--sandbox")
    assert done.verdict == "PASS", done.out


@pytest.mark.parametrize(
    ("program", "source", "verdict"),
    [
        ("sh", "check() { false; }", "ERROR"),
        ("sh", "set -e\ncheck() {\n  false\n}\n", "ERROR"),
        ("sh", "check() { false; }; check", "FAIL"),
        ("sh", "check() {\n  false\n}\ncheck\n", "FAIL"),
        ("node", "module.exports = (output) => {\n  return false;\n};\n", "ERROR"),
    ],
)
def test_a_checker_that_only_defines_functions(project, program, source, verdict):
    project.write("skills/triage/evals/check", source)
    tasks(project, {"expect": {"checker": program + " {evals}/check", **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


@pytest.mark.parametrize(("app", "verdict"), [("raise SystemExit(0)", "ERROR"), ("", "PASS")])
def test_tests_that_the_agents_code_ends_before_they_start(project, app, verdict):
    source = "import sys, unittest\nsys.path.append('.')\nimport app\n"
    source += "class T(unittest.TestCase):\n def test_a(self): assert app.N == 3\nunittest.main()\n"
    project.write("skills/triage/evals/check.py", source)
    tasks(project, {"expect": {"checker": "{python} {evals}/check.py", **DONE}})
    agent = f"Path('app.py').write_text('N = 3; {app}'); final()"
    assert on_agent(project, agent, "--allow-commands").verdict == verdict


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ("def main():\n if bad: return False\n return True\nsys.exit(main())", "ERROR"),
        ("def main():\n if bad: return True\n return False\nsys.exit(main())", "FAIL"),
        ("if bad: sys.exit(False)", "ERROR"),
        ("def main():\n errors = [bad]\n return not errors\nsys.exit(main())", "ERROR"),
        ("def main():\n if bad: return False\n return 1 > 0\nr = main()\nsys.exit(r)", "ERROR"),
        ("rc = os.system('false')\nsys.exit(rc)", "ERROR"),
        ("def main():\n return os.system('false')\nsys.exit(main())", "ERROR"),
        ("def main():\n return os.system('false') != 0\nsys.exit(main())", "FAIL"),
        ("def main():\n ok = not bad\n return ok\nmain()\nprint('done')", "ERROR"),
        ("WORDS = ['a']\ndef check():\n assert not bad", "ERROR"),
        ("print('3 passed, 1 failed')", "ERROR"),
        ("print('Result: FAIL')", "ERROR"),
        ("print('passed 5 failed 0')", "PASS"),
        ("print('Failed: none')", "PASS"),
        ("def check(ok):\n if not ok: sys.exit(1)\n return ok\ncheck(not bad)", "FAIL"),
        ("failed = False\nfailed |= bad\nsys.exit(failed)", "FAIL"),
        ("print('Results: 2/3 passed')", "ERROR"),
        ("print('Results: 3/3 passed, 0 failed')", "PASS"),
        ("ok = not bad\nsys.exit(ok)", "ERROR"),
        ("sys.exit(all([not bad]))", "ERROR"),
        ("def main():\n if bad: return False\nsys.exit(main())", "ERROR"),
        ("def main():\n passed = not bad\n return passed\nsys.exit(main())", "ERROR"),
        ("ok = not bad\nsys.exit(not ok)", "FAIL"),
        ("sys.exit(bad)", "FAIL"),
        ("ok = 0\nsys.exit(ok)", "PASS"),
        ("sys.exit(os.system('false'))", "ERROR"),
        ("sys.exit(bool(os.system('false')))", "FAIL"),
    ],
)
def test_a_checker_whose_failure_becomes_the_status_0(project, ending, verdict):
    project.write("skills/triage/evals/check.py", f"import os, sys\nbad = True\n{ending}")
    tasks(project, {"expect": {"checker": "{python} {evals}/check.py", **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


@pytest.mark.parametrize(("test", "verdict"), [("[ 1 > 5 ]", "ERROR"), ("[ 1 -gt 5 ]", "FAIL")])
def test_a_checker_that_redirects_where_it_means_to_compare(project, test, verdict):
    tasks(project, {"expect": {"checker": f"sh -c '{test}'", **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


@pytest.mark.parametrize(
    "checker",
    [
        "sh -c 'true && {python} {evals}/check.py'",
        "timeout 20 {python} {evals}/check.py",
        "sh -c 'false || echo missing >&2'",
        "sh -c 'false | tail -1 && echo ok'",
        "sh -c 'if false; then echo yes; else echo no; fi'",
        "sh -c 'n=9; [ 1 > $n ] || exit 1'",
        "sh -c '! cat gone.md | grep -q TODO'",
        "test ! -e {workspace}/a.txt",
    ],
)
def test_a_checker_that_cannot_fail_behind_a_wrapper(project, checker):
    project.write("skills/triage/evals/check.py", "def test_it():\n    assert False")
    tasks(project, {"expect": {"checker": checker, **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == "ERROR"


@pytest.mark.parametrize(
    "checker",
    [
        "sh -c '{python} calc.py'",
        "sh -c 'test -f calc.py &&\necho OK'",
        "sh -c 'cat *.py *.txt | grep -q add'",
        "sh -c 'echo 1 failed | grep failed'",
    ],
)
def test_a_sound_checker_in_a_shell(project, checker):
    tasks(project, {"expect": {"checker": checker, **DONE}})
    source = "Path('calc.py').write_text('def add(): pass'); final()"
    assert on_agent(project, source, "--allow-commands").verdict == "PASS"


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_a_checker_that_only_logs_what_it_threw(project):
    source = "async function main() { throw new Error('no'); }\nmain().catch(console.error);"
    project.write("skills/triage/evals/check.js", source)
    tasks(project, {"expect": {"checker": "node {evals}/check.js", **DONE}})
    assert "after an error: Error: no" in on_agent(project, "final()", "--allow-commands").out


@pytest.mark.parametrize(
    ("checker", "is_named"),
    [
        ("""{python} -c 'import os; print({"ok": os.path.exists("a.txt")})'""", True),
        ("sh -c 'grep -qs Hi a.txt; test -d .'", True),
        ("test -e a.txt", False),
        ("grep -q Hi a.txt", False),  # It exits with 2 where nothing was written.
        ("test ! -e secret.txt", False),
        ("sh -c '! grep -qs TODO a.txt'", False),
    ],
)
def test_a_checker_that_holds_with_no_work_done_is_named(project, checker, is_named):
    tasks(project, {"expect": {"checker": checker, **DONE}})
    flags = ("--allow-commands", "--markdown=summary.md")
    done = on_agent(project, "Path('a.txt').write_text('Hi'); final()", *flags)
    assert done.verdict == "PASS", done
    assert ("also holds with no work done" in project.read("summary.md")) == is_named


@pytest.mark.parametrize(
    "checker",
    [
        "sh -c '! sh {skill}/gone.sh'",
        "bash -c '! bash {skill}/gone.sh'",
        "bash -c '! {skill}/gone.sh'",
        "sh -c '! grep -rsF TODO {workspace}/templates'",
        "bash -e empty.sh",
        "bash -euo pipefail empty.sh",
    ],
)
def test_a_shell_script_that_is_missing_or_empty(project, checker):
    files = [{"path": "empty.sh", "content": "# To do."}]
    tasks(project, {"files": files, "expect": {"checker": checker, **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == "ERROR"


@pytest.mark.parametrize(
    "said",
    [
        "Results: 1 failed",
        "a.txt: FAIL",
        "2 checks failed: a, b",
        "3 passed 1 failed",
        "Failed: [1]",
    ],
)
def test_a_checker_that_only_prints_its_failure(project, said):
    tasks(project, {"expect": {"checker": f"echo '{said}'", **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == "ERROR"


def test_a_checker_that_needs_no_work_in_a_later_turn_is_named_with_it(project):
    turns = [{"expect": {"checker": "test -e a.txt", **DONE}}] * 2
    done = by_turn(project, turns, ("touch a.txt; echo Done", "echo Done"), "--allow-commands")
    assert "turn 2: checker test -e a.txt also holds" in done.out
    assert "turn 1: checker" not in done.out


@pytest.mark.parametrize(("folder", "is_named"), [("", True), ("/evals", False)])
def test_a_golden_file_that_is_installed_with_the_skill(project, folder, is_named):
    project.write(f"skills/triage{folder}/golden.txt", "42")
    case = {"expect": {"checker": "cmp out.txt {evals}/golden.txt"}}
    path = tasks(project, case, name=f"skills/triage{folder}/evals.json")
    assert ("the agent can read it" in run(path).err) == is_named


@pytest.mark.parametrize("sought", ["-Fq '{output}'", "-qF -- 'Saved to {output}'"])
def test_plain_text_for_grep_is_no_placeholder(project, sought):
    tasks(project, {"expect": {"checker": f"grep {sought} a.txt"}})
    source = "Path('a.txt').write_text('Saved to {output}'); final()"
    assert on_agent(project, source, "--allow-commands").verdict == "PASS"
