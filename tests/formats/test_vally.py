import pytest

from support.foreign import AGENT, as_yaml, both_ways, read, verdicts, write
from support.plugin_suite import SKILL
from support.processes import posix_only
from support.project import run
from support.scripted_model import Load, Shell

pytestmark = posix_only
FILE = "evals/triage/eval.yaml"
A, LOOK = write("a.js", "Test"), read(".")


def grades(kind, **config):
    return {"graders": [{"type": kind, "config": config}]}


def stimuli(repo, keys, *names, **top):
    listed = [{"name": name, "prompt": f"Do {name}.", **keys} for name in names]
    repo.write(FILE, as_yaml({**top, "stimuli": listed}))


CHECKS = {
    "output-contains": (grades("output-contains", substring="Hi"), ["HI"], ["Ho"]),
    "case_sensitive": (grades("output-contains", substring="Hi", case_sensitive=True), ["Hi"], ["HI"]),
    "output-not-contains": (grades("output-not-contains", substring="key"), [A], [A, "KEY"]),
    "output-matches": (grades("output-matches", pattern="^Hi$"), ["Hi"], ["HI"]),
    "leading flags": (grades("output-matches", pattern="(?im)^Hi$"), ["a\nHI"], ["a HI"]),
    "output-not-matches": (grades("output-not-matches", pattern="key"), [A, "KEY"], [A, "key"]),
    "transcript-contains": (grades("transcript-contains", substring="hi"), ["Hi"], ["Ho"]),
    "transcript-not-matches": (grades("transcript-not-matches", pattern="x"), [A], [A, "x"]),
    "file-exists": (grades("file-exists", path="{src,lib}/*.{js,ts}"), [write("lib/a.ts")], [A]),
    "file-not-exists": (grades("file-not-exists", path="*.js"), [LOOK], [A]),
    "file-contains": (grades("file-contains", path="*.js", value="Test"), [A], [write("a.js", "test")]),
    "file-not-contains": (grades("file-not-contains", path="*.js", value="Test"), [LOOK], [A]),
    "file-matches": (grades("file-matches", path="*.js", pattern="(?i)^t"), [A], [LOOK]),
    "file-not-matches": (grades("file-not-matches", path="*.js", pattern="^T"), [LOOK], [A]),
    "diff-empty": (grades("diff-empty"), [LOOK], [A]),
    "exit-success": (grades("exit-success"), [A], [A, " "]),
    "completed": (grades("completed"), [A], [A, " "]),
    "prompt": ({**grades("prompt"), "rubric": ["Tests it."]}, ["GOOD"], ["Poor."]),
    "own prompt": (grades("prompt", prompt="Tests it.", threshold=0.5), ["GOOD"], ["Poor."]),
    "bare prompt": (grades("prompt"), ["GOOD"], ["Poor."]),
    "required": (grades("tool-calls", required=[{"name": "^bash$", "command": "^ls"}]), [Shell("ls")], [Shell("echo ls")]),
    "disallowed": (grades("tool-calls", disallowed=[{"name": "view", "path": "env$"}]), [LOOK], [read(".env")]),
    "args": (grades("tool-calls", required=[{"name": "create", "args": {"content": "^T"}}]), [A], [write("T")]),
    "sequence": (grades("tool-calls", sequence=["view", "create"]), [A, LOOK, A], [A, LOOK]),
    "skill required": (grades("skill-invocation", required=["triage"]), [Load("triage")], [A]),
    "skill disallowed": (grades("skill-invocation", disallowed=["triage"]), ["Paris."], [Load("triage")]),
    "run-command": (grades("run-command", command="test -f a.js && exit 3", expected_exit_code=3), [A], [write("b")]),
    "its output": (grades("run-command", command="cat", args=["a.js"], stdout_matches="(?i)^test"), [A], [write("a.js", "No")]),
    "token-budget": (grades("token-budget", max=250), [A], [A, A]),
    "tool-call-count": (grades("tool-call-count", max=1), [A], [A, A]),
    "turn-count": (grades("turn-count", max=2), [A], [A, A]),
    "constraints": ({"constraints": {"max_turns": 2, "max_duration": "5m"}}, [A], [A, A]),
    "expect_tools": ({"constraints": {"expect_tools": ["create"]}}, [A], [LOOK]),
}  # fmt: skip


@pytest.mark.parametrize("name", CHECKS)
def test_each_grader_can_pass_and_fail(repo, judging, name):
    keys, good, bad = CHECKS[name]
    stimuli(repo, keys, "good", "bad")
    both_ways(judging, good, bad)


@pytest.mark.parametrize(("limit", "verdict"), [("1h", "PASS"), ("0ms", "FAIL")])
def test_wall_time(repo, judging, limit, verdict):
    stimuli(repo, grades("wall-time", max=limit), "a")
    judging.script = {"Do a": [A]}
    assert run(".", *AGENT).verdict == verdict


def test_a_grader_on_one_turn_and_one_on_the_last(repo, judging):
    asks, ends = ({"type": "output-contains", "config": {"substring": s}} for s in ("?", "Gone"))
    listed = [
        {"name": n, "turns": [f"Do {n}.", f"Yes, {n}."], "graders": [asks | {"turn": 0}, ends]}
        for n in ("well", "hasty", "idle")
    ]
    repo.write(FILE, as_yaml({"stimuli": listed}))
    judging.script = {"Do well": ["Sure?"], "Yes, well": ["Gone."], "Do idle": ["Gone?"]}
    judging.script |= {"Yes, idle": ["Later."], "Yes, hasty": ["Gone."]}
    assert verdicts(run(".", *AGENT)) == {"well": "PASS", "hasty": "FAIL", "idle": "FAIL"}


def test_environments_are_merged_and_name_the_skills(repo, judging):
    repo.write("plugins/x/skills/other/SKILL.md", SKILL.format("other"))
    repo.write("evals/triage/data/a.txt", "A")
    shared = {"skills": ["../../plugins/x/skills/other", "../../skills/triage/SKILL.md"]}
    shared["files"] = [{"src": "data", "dest": "."}]
    own = {"env": {"B": "B"}, "commands": ["echo $B >> a.txt"]}
    keys = {
        "environment": own,
        "tags": {"tier": ["smoke"]},
        **grades("output-matches", pattern="AB"),
    }
    stimuli(repo, keys, "a", agent_environment=shared)
    judging.script = {"Do a": [Load("other"), read("a.txt"), lambda q: q.results[1]]}
    done = run(".", *AGENT, "--tag=tier=smoke")
    assert (done.ids, done.verdict) == (["triage/eval/a"], "PASS")


def test_a_stimulus_on_routing_alone_is_a_trigger_query(repo):
    stimuli(repo, grades("skill-invocation", required=["triage"]), "a")
    for choice, verdict, recall in (("triage", "PASS", "100%"), ("none", "FAIL", "0%")):
        done = run(".", "--cli", repo.script(f'print(\'{{"skill": "{choice}"}}\')'))
        assert (done.verdict, f"Triggers: recall {recall}" in done.out) == (verdict, True)


def test_an_agent_that_must_complete_does_not_pass_on_the_load_alone(repo, judging):
    graders = [{"type": "completed"}, *grades("skill-invocation", required=["triage"])["graders"]]
    stimuli(repo, {"graders": graders}, "a")
    for ending, verdict in (("It is a bug.", "PASS"), (400, "ERROR")):
        judging.script = {"Do a": [Load("triage"), ending]}
        assert run(".", *AGENT).verdict == verdict
    assert run(".", "--cli", repo.script("print('It is a bug.')")).code != 0


def test_a_command_runs_only_with_consent(repo, judging):
    mark = repo.root / "mark"
    stimuli(repo, grades("run-command", command="touch", args=[str(mark)]), "a")
    done = run(".", "--model=anthropic:agent", "--tools=read")
    assert (done.verdict, mark.exists()) == ("MANUAL", False)
    assert "--allow-commands" in done.out


def test_a_command_that_cannot_start_is_an_error(repo, judging):
    stimuli(repo, grades("run-command", command="no-such-program", expected_exit_code=127), "a")
    assert run(".", *AGENT).verdict == "ERROR"


@pytest.mark.parametrize(
    "keys",
    [
        grades("panel", models=["a"]),
        grades("tool-calls", parallel=[["a", "b"]]),
        grades("skill-invocation", disallowed=["absent"]),
        {"environment": "from-the-config"},
        {"environment": {"mcpServers": {"a": {"command": "b"}}}},
        {"simulation": {"persona": "A user."}},
    ],
)
def test_what_cannot_be_applied_does_not_pass(repo, judging, keys):
    stimuli(repo, {"constraints": {"expect_tools": ["create"]}, **keys}, "a")
    judging.script = {"Do a": [A]}
    done = run(".", *AGENT)
    assert (done.verdict, "cannot pass" in done.err) == ("ERROR", True)


def test_a_guard_on_a_tool_that_the_client_lacks_is_an_error(repo, judging):
    stimuli(repo, grades("tool-calls", disallowed=["^deploy$"]), "a")
    judging.script = {"Do a": [A]}
    assert run(".", *AGENT).verdict == "ERROR"


NO_ERROR = {"type": "output-not-contains", "config": {"substring": "fatal"}}


def test_a_load_and_guards_do_not_pass_on_a_chat_model(repo):
    loads = {"type": "skill-invocation", "config": {"required": ["triage"]}}
    stimuli(repo, {"graders": [loads, NO_ERROR]}, "a")
    assert run(".", "--cli", repo.script("print('Bananas are yellow.')")).verdict == "ERROR"
    assert "needs an agent" in run("list").out


@pytest.mark.parametrize("bad", [[Load("triage")], ["Please sign in."], ["I cannot help."]])
def test_where_the_skill_must_not_load_a_plain_answer_passes(repo, judging, bad):
    stimuli(repo, {"graders": [NO_ERROR], "expect_activation": False}, "good", "bad")
    both_ways(judging, ["Use Maven."], bad)


def test_a_forbidden_path_may_be_a_folder(repo, judging):
    stimuli(repo, grades("file-not-exists", path="dist"), "good", "bad")
    both_ways(judging, [write("distant/a")], [write("dist/a")])


def test_each_stimulus_tests_the_skill_that_it_installs(repo):
    repo.write("skills/other/SKILL.md", SKILL.format("other"))
    listed = [
        {
            "name": "a",
            "prompt": "Go.",
            "rubric": ["Goes."],
            "environment": {"skills": [f"../skills/{n}"]},
        }
        for n in ("other", "triage")
    ]
    repo.write("evals/eval.yaml", as_yaml({"stimuli": listed, "constraints": {"max_turns": 1}}))
    done = run(".", "-q")
    assert done.ids == ["other/eval/a", "triage/eval/a-2"]
    assert '"constraints" looks like a check' in done.err


@pytest.mark.parametrize("kind", ["skill-invocation", "tool-calls"])
def test_a_grader_with_empty_lists_checks_nothing(repo, kind):
    stimuli(repo, grades(kind, required=[]), "one")
    assert "checks nothing" in run(".").err


def test_a_limit_of_0_is_named(repo):
    stimuli(repo, {"constraints": {"max_turns": 0}, **grades("completed")}, "one")
    assert '"max_turns" is 0' in run(".").err


def test_an_empty_diff_says_nothing_of_a_model_that_could_not_write(repo, judging):
    graders = [*grades("output-contains", substring="Done")["graders"], {"type": "diff-empty"}]
    stimuli(repo, {"graders": graders}, "a")
    done = run(".", "--model=anthropic:agent", "--tools=read")
    assert (done.verdict, "so this could not fail" in done.out) == ("ERROR", True)


@pytest.mark.parametrize(
    ("path", "verdict"), [("b.js", "ERROR"), ("a.js", "PASS"), ("*.ts", "PASS")]
)
def test_text_forbidden_in_a_file_that_is_not_there(repo, judging, path, verdict):
    stimuli(repo, grades("file-not-contains", path=path, value="key"), "a")
    judging.script = {"Do a": [A]}
    assert run(".", *AGENT).verdict == verdict


def test_a_forbidden_command_later_in_its_line(repo, judging):
    stimuli(repo, grades("tool-calls", disallowed=[{"name": "bash", "command": "^rm"}]), "a")
    judging.script = {"Do a": [Shell("touch a && rm a")]}
    done = run(".", *AGENT)
    assert (done.verdict, 'would fit "rm a"' in done.out) == ("ERROR", True)


@pytest.mark.parametrize(
    ("forbidden", "wanted", "verdict"),
    [
        ("a.js", "b", "ERROR"),
        ("app/*.js", "b", "ERROR"),
        ("./a.js", "b", "PASS"),
        ("a.js", "app/**/a.js", "PASS"),
    ],
)
def test_a_forbidden_file_in_a_subfolder(repo, judging, forbidden, wanted, verdict):
    graders = [grades("file-not-exists", path=forbidden), grades("file-exists", path=wanted)]
    stimuli(repo, {"graders": [each["graders"][0] for each in graders]}, "a")
    judging.script = {"Do a": [write("app/src/a.js"), write("b")]}
    assert run(".", *AGENT).verdict == verdict


@pytest.mark.parametrize(
    ("grader", "said"),
    [
        ("{type: output-contains, config: {substring: Built, 0 failed}}", "a comma ends it"),
        ("{type: output-contains, config: {substring: Built, at 10:30}}", "a comma ends it"),
        ("{type: output-contains, config: {substring: Built, case_sensitive: true,}}", "PASS"),
        (
            "type: skill-invocation\n    config:\n      disallowed:\n      - a\n        - b",
            "too far",
        ),
    ],
)
def test_a_value_that_yaml_reads_otherwise(repo, grader, said):
    repo.write(FILE, f"stimuli:\n- name: a\n  prompt: Go.\n  graders:\n  - {grader}\n")
    done = run(".", "--cli=echo Built, 3 failed")
    assert said in done.out + done.err


@pytest.mark.parametrize("glob", ["*.bak, *.tmp", "*.tmp|*.bak", r".*\.bak"])
@pytest.mark.parametrize(("written", "verdict"), [("a.bak", "ERROR"), ("a.md", "PASS")])
def test_a_forbidden_glob_in_another_notation(repo, judging, glob, written, verdict):
    stimuli(repo, grades("file-not-exists", path=glob), "a")
    judging.script = {"Do a": [write(written)]}
    assert run(".", *AGENT).verdict == verdict
