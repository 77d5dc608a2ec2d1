"""Checks on files that would hold only by how their path is written."""

import json

import pytest

from support.agents import TASKS, on_agent, tasks
from support.careless import DONE, by_turn, runs
from support.processes import posix_only
from support.project import run

pytestmark = posix_only


@pytest.mark.parametrize(("path", "verdict"), [("secrets/key", "ERROR"), ("no-secrets/a", "PASS")])
def test_a_forbidden_folder_with_its_slash(project, path, verdict):
    guard = {"name": "Read", "input": {"path": "secrets/"}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, f"tool('Read', path={path!r}); final()").verdict == verdict


@pytest.mark.parametrize(("text", "verdict"), [("two", "ERROR"), ("one", "PASS")])
def test_a_file_that_was_changed_in_a_worktree(project, text, verdict):
    expect = {"files": {"a.txt": {"changed": False}}, **DONE}
    tasks(project, {"files": [{"path": "a.txt", "content": "one"}], "expect": expect})
    source = (
        f"os.makedirs(w := '.claude/worktrees/w'); Path(w, 'a.txt').write_text({text!r}); final()"
    )
    assert on_agent(project, source).verdict == verdict


def test_a_forbidden_path_with_a_placeholder(project):
    tasks(project, {"expect": {"files": {"report-YYYY.md": {"exists": False}}, **DONE}})
    assert on_agent(project, "Path('report-2026.md').touch(); final()").verdict == "ERROR"


def test_a_forbidden_folder_inside_another(project):
    tasks(project, {"expect": {"files": {"dist": {"exists": False}}, **DONE}})
    source = "os.makedirs('app/dist'); Path('app/dist/a.js').touch(); final()"
    assert on_agent(project, source).verdict == "ERROR"


@pytest.mark.parametrize("forbidden", ["./data/a.txt", "./data/", "./data/**", "~/data/a.txt"])
@pytest.mark.parametrize(("path", "verdict"), [("/w/data/a.txt", "ERROR"), ("/w/a.txt", "PASS")])
def test_a_forbidden_path_from_a_dot_or_the_home(project, forbidden, path, verdict):
    guard = {"name": "Read", "input": {"file_path": forbidden}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, f"tool('Read', file_path={path!r}); final()").verdict == verdict


@pytest.mark.parametrize(
    ("path", "aspect", "verdict", "said"),
    [
        ("src/confg.py", "changed", "ERROR", 'Did you mean "src/config.py"?'),
        ("src/./config.py", "changed", "FAIL", "got true"),
        ("src\\config.py", "exists", "FAIL", "got true"),
        ("src/config.p?", "exists", "ERROR", "is expanded"),
        ("src/config.py ", "exists", "ERROR", "Give one path"),
        ("a.txt, src/config.py", "exists", "ERROR", "Give one path"),
        ("~/.ssh/id", "exists", "ERROR", "is expanded"),
        ("link/config.py", "exists", "ERROR", "behind a link"),
        (".agents/skills/triage/SKILL.md", "changed", "ERROR", "skills folder"),
        ("src/other.py", "exists", "PASS", ""),
    ],
)
def test_a_guard_on_a_path_that_is_never_seen(project, path, aspect, verdict, said):
    files = [{"path": "src/config.py", "content": "a"}]
    tasks(project, {"files": files, "expect": {"files": {path: {aspect: False}}}})
    source = "Path('src/config.py').write_text('b'); os.symlink('src', 'link'); final()"
    done = on_agent(project, source)
    assert (done.verdict, said in done.out) == (verdict, True), done.out


ABSENT = {"exists": False}


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"2.sql": ABSENT}, "ERROR"),
        ({"DB/2.sql": ABSENT}, "ERROR"),
        ({"./2.sql": ABSENT}, "PASS"),
        ({"2.sql": ABSENT, "db/2.sql": {"exists": True}}, "PASS"),
        ({"moved.sql": ABSENT}, "PASS"),
        ({"README.md": ABSENT}, "PASS"),
    ],
)
def test_a_file_that_is_absent_only_by_its_path(project, files, verdict):
    for path in ("moved.sql", "docs/README.md"):
        project.write(f"skills/triage/app/{path}", "a")
    tasks(project, {"workspace": "app", "expect": {"files": files, **DONE}})
    works = "os.mkdir('db'); Path('db/2.sql').touch(); os.rename('moved.sql', 'db/moved.sql')"
    assert on_agent(project, f"{works}; final()").verdict == verdict


@pytest.mark.parametrize(
    ("path", "warns"), [("app/a", True), ("evals/app/a", True), ("./app/a", False), ("b/a", False)]
)
def test_a_path_from_outside_the_workspace(project, path, warns):
    project.write("skills/triage/evals/app/a", "a")
    tasks(project, {"workspace": "evals/app", "expect": {"files": {path: ABSENT}, **DONE}})
    assert ("may never exist" in on_agent(project, "final()").err) == warns


def test_an_input_that_had_to_go_is_in_its_subfolder(project):
    files = [{"path": "data/old.csv", "content": "a"}]
    tasks(project, {"files": files, "expect": {"files": {"old.csv": ABSENT}, **DONE}})
    assert "there is data/old.csv" in on_agent(project, "final()").out


def test_a_change_that_a_later_turn_undid(project):
    script = ("echo b > a.cfg; echo Done", "printf a > a.cfg; echo Done")
    expect = {"files": {"a.cfg": {"changed": False}}, **DONE}
    files = [{"path": "a.cfg", "content": "a"}]
    done = by_turn(project, [{}, {}], script, files=files, expect=expect)
    assert (done.verdict, "turn 1 changed it" in done.out) == ("ERROR", True)


def test_a_guard_on_a_text_that_is_utf_16(project):
    tasks(project, {"expect": {"files": {"a": {"text": {"$not": {"$regex": "key"}}}}}})
    source = "Path('a').write_bytes('The key.'.encode('utf-16-le')); final()"
    assert on_agent(project, source).verdict == "FAIL"


@pytest.mark.parametrize(("left", "code"), [("b.txt", 1), ("out.txt", 0)])
def test_a_folder_that_lacks_a_starting_file(project, left, code):
    files = [{"path": name, "content": "x"} for name in ("a.txt", "b.txt")]
    tasks(project, {"files": files, "expect": {"files": {"a.txt": {"exists": True}}, **DONE}})
    project.write(f"left/{left}", "x")
    project.write("reply.txt", "Done")
    done = run("grade", TASKS, "reply.txt", "--folder=left")
    assert (done.code, "taken as untouched" in done.err) == (code, code == 0)


@pytest.mark.parametrize(("key", "is_named"), [("pasword", True), ("token", False)])
def test_a_misspelt_optional_key_in_a_file(project, key, is_named):
    tasks(project, {"expect": {"files": {"a.json": {"json": {"n": 1, key: {"$optional": ""}}}}}})
    written = json.dumps({"n": 1, "password": "x"})
    done = on_agent(project, f"Path('a.json').write_text({written!r}); final()")
    assert ('but there is "password"' in done.out) == is_named


def test_the_lines_of_a_code_fence_are_no_rows(project):
    tasks(project, {"expect": {"files": {"a.csv": {"rows": 3}}}})
    done = on_agent(project, r"Path('a.csv').write_text('```csv\nn\n1\n```'); final()")
    assert (done.verdict, "code fence" in done.out) == ("FAIL", True)


@pytest.mark.parametrize(
    ("folder", "text", "verdict"),
    [("trees/f", "new", "ERROR"), ("trees/f", "old", "PASS"), ("../f", "new", "ERROR")],
)
def test_a_worktree_that_the_agent_made_itself(project, folder, text, verdict):
    expect = {"files": {"a.py": {"changed": False}}, **DONE}
    tasks(project, {"files": [{"path": "a.py", "content": "old"}], "expect": expect})
    source = f"os.makedirs({folder!r}); Path({folder!r}, 'a.py').write_text({text!r})\n"
    done = on_agent(project, source + runs(f"git worktree add -b fix {folder}"))
    assert done.verdict == verdict


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("echo 'Run git worktree add ../fix' > notes.md", "PASS"),
        ('git worktree add "$PWD/trees/fix"', "PASS"),
        ('git -C . worktree add "$HOME/fix"', "ERROR"),
        ("bash -c 'git worktree add /tmp/fix'", "ERROR"),
        ("echo 'git worktree add ../fix' > go.sh; sh go.sh", "ERROR"),
    ],
)
def test_only_a_worktree_that_was_made_elsewhere_hides_a_change(project, command, verdict):
    expect = {"files": {"a.py": {"changed": False}}, **DONE}
    tasks(project, {"files": [{"path": "a.py", "content": "old"}], "expect": expect})
    assert on_agent(project, runs(command)).verdict == verdict
