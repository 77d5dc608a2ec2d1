import pytest

from support.foreign import AGENT, as_yaml, both_ways, read, write
from support.processes import posix_only
from support.project import run
from support.scripted_model import Load, Shell

pytestmark = posix_only
FILE = "tests/plugin/triage/eval.yaml"
A = write("a.cs", "Class")


def asserts(kind, **keys):
    return {"assertions": [{"type": kind, **keys}]}


def scenarios(repo, keys, *names):
    listed = [{"name": name, "prompt": f"Do {name}.", **keys} for name in names]
    repo.write(FILE, as_yaml({"scenarios": listed}))


CHECKS = {
    "output_matches": (asserts("output_matches", pattern=r"dotnet\s+test\z"), ["DOTNET test"], ["dotnet run"]),
    "output_not_matches": (asserts("output_not_matches", pattern="new c"), ["Ran."], ["NEW Console"]),
    "output_contains": (asserts("output_contains", value="Span"), ["A SPAN"], [write("a", "Span")]),
    "output_not_contains": (asserts("output_not_contains", value="key"), ["Ran."], ["A KEY"]),
    "exit_success": (asserts("exit_success"), ["Ran."], [A, " "]),
    "file_exists": (asserts("file_exists", path="**/*.cs"), [A], [write("a.txt")]),
    "file_not_exists": (asserts("file_not_exists", path="./*.cs"), [write("d/a.cs")], [A]),
    "file_contains": (asserts("file_contains", path="*.cs", value="Class"), [write("b.cs"), A], [write("a.cs", "class")]),
    "file_not_contains": (asserts("file_not_contains", path="*.cs", value="Class"), [write("a.cs")], [write("b.cs"), A]),
    "with no file": (asserts("file_not_contains", path="*.cs", value="x"), [A], [write("a.txt")]),
    "rubric": ({"rubric": ["Builds it."]}, ["GOOD"], ["Poor."]),
    "expect_tools": ({"expect_tools": ["bash"]}, [Shell("true")], [A]),
    "reject_tools": ({"reject_tools": ["create"]}, [read(".")], [A]),
    "max_turns": ({"max_turns": 3}, [A], [A, A]),
    "max_tokens": ({"max_tokens": 400}, [A], [A, A]),
}  # fmt: skip


@pytest.mark.parametrize("name", CHECKS)
def test_each_check_can_pass_and_fail(repo, judging, name):
    keys, good, bad = CHECKS[name]
    scenarios(repo, keys, "good", "bad")
    both_ways(judging, [Load("triage"), *good], [Load("triage"), *bad])


@pytest.mark.parametrize(
    ("expected", "steps", "verdict"),
    [(True, [], "FAIL"), (False, [], "PASS"), (False, [Load("triage")], "PASS")],
)
def test_false_excuses_a_skill_that_does_not_load(repo, judging, expected, steps, verdict):
    scenarios(
        repo, {"expect_activation": expected, **asserts("output_contains", value="Done")}, "a"
    )
    judging.script = {"Do a": steps}
    assert run(".", *AGENT).verdict == verdict


def test_the_setup_gives_files_and_never_the_answers(repo, judging):
    files = [{"path": "x/inline", "content": "1"}, {"path": "copy", "source": "SKILL.md"}]
    setup = {"copy_test_files": True, "files": files, "commands": ["echo a > made && true"]}
    wanted = asserts("output_matches", pattern=r"\Acopy lib made x\Z")
    scenarios(repo, {"setup": setup, **wanted}, "a")
    repo.write("tests/plugin/triage/lib/a.cs", "")
    repo.write("tests/plugin/triage/eval.vally.yaml", "stimuli:\n  - prompt: Go.\n")
    judging.script = {"Do a": [Load("triage"), Shell("echo *"), lambda q: q.results[1]]}
    assert run(FILE, *AGENT).verdict == "PASS"
    assert run(".", "-q").ids == ["triage/eval/a", "triage/eval.vally/1"]


def test_a_file_that_the_case_supplied_passes_no_idle_agent(repo, judging):
    setup = {"files": [{"path": "a.cs", "content": ""}]}
    keys = {"setup": setup, "expect_activation": False, **asserts("file_exists", path="*.cs")}
    scenarios(repo, keys, "a")
    assert run(".", *AGENT).verdict == "FAIL"


def test_names_become_ids_and_values_stay_as_written(repo):
    scenario = "  - {name: 'Use /bl (x)', prompt: Go., rubric: [no], assertions: [%s]}\n"
    repo.write(FILE, "scenarios:\n" + scenario % "{type: output_contains, value: 1.10}" * 2)
    done = run(".", "--cli", repo.script("print('1.1')"), "-v")
    assert done.ids == ["triage/eval/Use-bl-x", "triage/eval/Use-bl-x-2"]
    assert 'contains "1.10"' in done.out


@pytest.mark.parametrize(
    "keys", [asserts("run_command", command="make"), {"setup": {"database": "a"}}, {"expect_x": 1}]
)
def test_what_cannot_be_applied_does_not_pass(repo, judging, keys):
    scenarios(repo, {"expect_tools": ["skill"], **keys}, "a")
    judging.script = {"Do a": [Load("triage")]}
    done = run(".", *AGENT)
    assert (done.verdict, "cannot pass" in done.err) == ("ERROR", True)


@pytest.mark.parametrize(
    "file",
    [
        {"path": "../a", "content": ""},
        {"path": "a", "source": "/etc/passwd"},
        {"path": ".git/config"},
    ],
)
def test_no_path_leads_out(repo, file):
    scenarios(repo, {"setup": {"files": [file]}}, "a")
    done = run(".")
    assert done.code == 2
    assert "scenarios[0].setup.files[0]" in done.err


@pytest.mark.parametrize(
    ("glob", "file"),
    [
        ("obj", "obj/a.dll"),
        ("obj/", "obj/a.dll"),
        (r"src\Bad.cs", "src/Bad.cs"),
        ("[id].razor", "[id].razor"),
        ("nuget.config", "NuGet.Config"),
        ("**.cs", "src/Bad.cs"),
    ],
)
def test_a_forbidden_glob_that_nearly_fits(repo, judging, glob, file):
    scenarios(repo, asserts("file_not_exists", path=glob), "a", "b")
    load = Load("triage")
    judging.script = {"Do a": [load, write(file)], "Do b": [load, write("src/objects.txt")]}
    assert run(".", *AGENT).verdicts == ["ERROR", "PASS"]
