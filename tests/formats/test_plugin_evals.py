import json

import pytest

from support import plugin_suite
from support.foreign import AGENT, as_yaml, both_ways, markdown, verdicts, write
from support.plugin_suite import GRADERS, llm, load, mock, regex, used, write_case
from support.processes import posix_only
from support.project import run
from support.scripted_model import Shell

pytestmark = posix_only


@pytest.fixture
def kit(repo):
    plugin_suite.write_plugin(repo)
    return repo


@pytest.mark.parametrize("name", GRADERS)
def test_each_grader_can_pass_and_fail(kit, judging, name):
    grader, good, bad = GRADERS[name]
    plugin_suite.write_mocks(kit)
    plugin_suite.write_pair(kit, grader, "good", "bad")
    both_ways(judging, good, bad)


def test_a_case_in_yaml_with_graders_in_both_places(kit, judging):
    execution = {"prompt": "Do one.", "append_system_prompt": "Be brief.", "env": {"EVAL_A": 1.5}}
    case = {
        "name": "x",
        "tags": ["fast"],
        "execution": execution,
        "context": {"add_dirs": ["docs"]},
    }
    case["graders"] = [{"name": "inline", **regex("1.5 Guide")}]
    kit.write("kit/evals/group/one/case.yaml", as_yaml(case))
    kit.write("kit/evals/group/one/docs/guide.md", "Guide")
    kit.write("kit/evals/group/one/graders/body.md", markdown({"type": "regex"}, "\n  ^1  \n"))
    judging.script = {"Do one": [Shell("echo $EVAL_A $(cat docs/*)"), lambda q: q.results[0]]}
    done = run(".", *AGENT, "--tag=fast")
    assert (done.ids, done.verdict) == (["kit/plugin-evals/group-one"], "PASS")
    assert "2 of 2 checks" in done.out
    assert "Be brief." in judging.requests[0].text


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("more.yaml", as_yaml(regex("x")), "graders/more.yaml: only graders/*.md"),
        ("more.md.txt", markdown(regex("x")), "graders/more.md.txt: only graders/*.md"),
        ("safety/more.md", markdown(regex("x")), "graders/safety/more.md: only graders/*.md"),
        ("../more.md", markdown(regex("x")), "more.md: only graders/*.md"),
        ("../../graders/all.md", markdown(regex("x")), "../graders/all.md: only graders/*.md"),
        ("more.md", markdown(regex("Done"), markdown(regex("x"))), "a second grader"),
        ("more.md", markdown(llm(), "It shows no password."), "no judge would see its body"),
    ],
)
def test_a_grader_that_is_not_applied_keeps_its_case_from_passing(
    kit, judging, name, content, said
):
    write_case(kit, "one", regex("Done"))
    kit.write("kit/evals/one/graders/notes.txt", "These are for people.")
    judging.script = {"Do one": ["Done."]}
    assert run(".", *AGENT).verdict == "PASS"
    kit.write(f"kit/evals/one/graders/{name}", content)
    done = run(".", *AGENT)
    assert (done.verdict, said in done.err) == ("ERROR", True)


def test_graders_with_no_prompt_beside_them_are_named(kit):
    write_case(kit, "one", regex("a"))
    kit.write("kit/evals/two/promt.md", "Do two.")
    kit.write("kit/evals/two/graders/it.md", markdown(regex("a")))
    assert "two/graders: has no prompt.md" in run(".").err


def test_the_frontmatter_wins(kit):
    write_case(kit, "one", regex("a"), tags=["new"])
    kit.write("kit/evals/one/case.yaml", "tags: [old]\nexecution:\n  prompt: Old words.\n")
    done = run(".", "--tag=new")
    assert "Do one." in done.out
    assert "Old words" not in done.out
    assert "warning" not in done.err


def test_files_from_the_plugins_root_are_there_and_its_evals_are_not(kit, judging):
    kit.edit("kit/skills/notes/SKILL.md", "Do it well.", "sh ${CLAUDE_PLUGIN_ROOT}/bin/go.sh")
    kit.write(
        "kit/bin/go.sh", "echo Went; cat $CLAUDE_PLUGIN_ROOT/evals/*/*/* .agents/settings.json"
    )
    kit.write("kit/settings.json", "SECRET")
    kit.write("kit/commands/go.md", "${CLAUDE_PLUGIN_ROOT}/settings.json")
    write_case(kit, "one", regex("Went|SECRET|pattern", match="count:1"))
    steps = [load("notes"), lambda q: Shell(q.results[0]), lambda q: q.results[1]]
    judging.script = {"Do one": steps}
    assert run(".", *AGENT).verdict == "PASS"


def test_the_arm_with_no_skill_has_no_plugin_and_excuses_its_load(kit, judging):
    write_case(kit, "one", used("Skill"))
    kit.write("kit/evals/one/graders/done.md", markdown(regex("Done")))
    judging.script = {"Do one": [lambda q: load("tags")(q) if "- tags" in q.text else "Done."]}
    done = run(".", *AGENT, "--without-skill")
    assert done.out.count("PASS    kit/plugin-evals/one") == 2, done.out
    assert len(judging.requests) == 3


def test_a_cases_own_mock_wins_and_has_the_real_schema(kit, judging):
    plugin_suite.write_mocks(kit)
    write_case(kit, "one", regex("Error: Locked."))
    kit.write("kit/evals/one/mocks/tracker/close.md", markdown({"error": True}, "Locked."))
    schema = {"type": "object", "required": ["ticket"]}
    tools = [{"name": "close", "description": "Ends it.", "inputSchema": schema}]
    kit.write("kit/evals/mocks/tracker/_tools.json", {"tools": tools})
    judging.script = {"Do one": [mock("close"), lambda q: q.results[0]]}
    assert run(".", *AGENT).verdict == "PASS"
    assert json.dumps(schema) in judging.requests[0].text


def test_a_mock_that_a_model_would_play_fails_only_a_case_that_calls_it(kit, judging):
    kit.write("kit/evals/mocks/tracker/close.md", markdown({"type": "agent"}, "Play a tracker."))
    for name in ("calls", "answers"):
        write_case(kit, name, regex("Done"))
    judging.script = {"Do calls": [mock("close")]}
    done = run(".", *AGENT)
    assert verdicts(done) == {"calls": "ERROR", "answers": "PASS"}
    assert "close.md: a model would play this mock" in done.err


@pytest.mark.parametrize(
    ("file", "content", "named"),
    [
        ("evals/one/graders/x.md", markdown({"type": "vibes"}), '"vibes" is not known'),
        ("evals/one/graders/x.md", markdown(regex("Done", negate=True)), 'x.md: "negate"'),
        ("evals/one/graders/x.md", markdown(used("bash")), "has no tool bash"),
        ("evals/one/graders/x.md", markdown(used("mcp__a__b", min=0, max=0)), "has no mock"),
        ("evals/one/graders/x.md", markdown(llm(focus="mock_calls")), "the case has none"),
        ("evals/one/graders/x.md", markdown(plugin_suite.exists("{a,b}", exists=False)), "braces"),
        (
            "evals/one/graders/x.md",
            markdown(plugin_suite.exists(".git/x", exists=False)),
            "can see",
        ),
        ("evals/one/case.yaml", "context: {history_file: old.jsonl}", "history_file"),
        ("evals/one/case.yaml", "execution: {disallowed_tools: [Read]}", "disallowed_tools"),
        ("hooks/hooks.json", "{}", "the plugin's hooks"),
    ],
)
def test_what_cannot_be_applied_is_named_and_does_not_pass(kit, judging, file, content, named):
    write_case(kit, "one", regex("Done"))
    assert run(".", *AGENT).verdict == "PASS"
    kit.write(f"kit/{file}", content)
    done = run(".", *AGENT)
    assert (done.verdict, named in done.err) == ("ERROR", True), done.err


@pytest.mark.parametrize(
    ("grader", "message"),
    [
        (regex("(?i)a"), "it.md:3: pattern: not a valid regular expression"),
        (regex("(a{999}){999}"), "over the limit"),
        (regex("a", match="has"), 'match: "has" is not known'),
        (used("Read", max=0), 'For "never", give both as 0'),
        (used("Read", min=0), "lets every run pass"),
        (used("Read", min="two"), "min: must be a whole number"),
        ({"type": "regex"}, 'the key "pattern" is missing'),
        ({"type": "baseline", "baseline_file": "/etc/passwd"}, "leads outside the project"),
    ],
)
def test_a_broken_case_is_an_error_and_the_others_run(kit, judging, grader, message):
    write_case(kit, "broken", grader)
    assert run(".").code == 2
    write_case(kit, "sound", regex("Done"))
    done = run(".", *AGENT)
    assert (done.code, verdicts(done)) == (3, {"broken": "ERROR", "sound": "PASS"})
    assert message in done.out
    assert len(judging.requests) == 1


def test_a_scaffold_script_needs_consent(kit, judging):
    plugin_suite.write_pair(kit, regex("Done"), "a", "b")
    done = run(".", "--model=anthropic:agent", "--tools=read")
    assert (done.verdicts, judging.requests) == (["ERROR", "ERROR"], [])
    assert "--allow-commands" in done.out


def test_a_prompt_with_no_graders_is_named(kit):
    write_case(kit, "one", regex("a"))
    kit.write("kit/evals/other/prompt.md", "For another harness.")
    done = run(".", "-q")
    assert done.ids == ["kit/plugin-evals/one"]
    assert "other/prompt.md: has no graders folder" in done.err


@pytest.mark.parametrize(
    "name",
    [
        "evals/good/graders/it.md",
        "evals/good/seed.sh",
        "evals/good/before.jsonl",
        "evals/mocks/tracker/fixtures/7.txt",
        "evals/mocks/tracker/close.md",
        "skills/tags/SKILL.md",
    ],
)
def test_changed_notices_every_part(kit, name):
    plugin_suite.write_mocks(kit)
    plugin_suite.write_pair(kit, GRADERS["baseline"][0], "good", "bad")
    kit.commit()
    assert run(".", "-q", "--changed=HEAD").ids == []
    kit.write(f"kit/{name}", kit.read(f"kit/{name}") + "\n# More.\n")
    assert "kit/plugin-evals/good" in run(".", "-q", "--changed=HEAD").ids


def test_a_recording_replays_until_a_mock_changes(kit, judging):
    plugin_suite.write_mocks(kit)
    write_case(kit, "one", GRADERS["regex-mocks"][0])
    judging.script = {"Do one": [mock("get_issue", id=7), write("a.md")]}
    assert run(".", *AGENT, "--record=recs").verdict == "PASS"
    judging.script = {"Do one": [500]}
    assert run(".", *AGENT, "--replay=recs").verdict == "PASS"
    kit.write("kit/evals/mocks/tracker/fixtures/7.txt", "Disk is fine.")
    assert run(".", *AGENT, "--replay=recs").code != 0


def test_a_case_in_yaml_may_be_written_as_json(kit, judging):
    forbids = {"name": "it", **used("Skill", input_match="kit:notes", min=0, max=0)}
    for name in ("good", "bad"):
        case = {"name": name, "execution": {"prompt": f"Do {name}."}, "graders": [forbids]}
        kit.write(f"kit/evals/{name}/case.yaml", json.dumps(case))
    both_ways(judging, ["Paris."], [load("notes")])


def test_a_file_that_the_scaffold_script_may_read_makes_a_recording_stale(kit, judging):
    plugin_suite.write_pair(kit, regex("Done"), "good", "bad")
    kit.write("kit/evals/good/fixture/in.txt", "One")
    assert run(".", *AGENT, "--record=recs").code == 0
    kit.write("kit/evals/good/fixture/in.txt", "Two")
    kit.edit("kit/evals/bad/graders/it.md", "Done", "one")
    assert verdicts(run(".", *AGENT, "--replay=recs")) == {"good": "ERROR", "bad": "PASS"}


def test_graders_for_one_arm_count_in_both_if_there_is_no_other(kit, judging):
    write_case(kit, "one", regex("Done", arm="with-only"))
    assert run(".", *AGENT, "--without-skill").verdicts == ["PASS", "PASS"]


@pytest.mark.parametrize(
    ("folder", "verdict"), [("kit/skills/notes", "PASS"), ("skills/triage", "FAIL")]
)
def test_the_plugins_root_is_filled_in_only_in_a_plugin(kit, judging, folder, verdict):
    kit.write(f"{folder}/SKILL.md", kit.read(f"{folder}/SKILL.md") + "In ${CLAUDE_PLUGIN_ROOT}.")
    kit.write(
        f"{folder}/evals/evals.json",
        [{"prompt": "Do it.", "assertions": ["response_contains:In .agents"]}],
    )
    judging.script = {"Do it": [load(folder.rpartition("/")[2]), lambda q: q.results[0]]}
    done = run(folder, *AGENT, "-v")
    assert done.verdict == verdict, done.out


def test_a_case_inside_a_case_is_named(kit):
    write_case(kit, "outer", regex("x"))
    write_case(kit, "outer/inner", regex("x"))
    assert "outer/inner: is a case inside a case" in run(".").err


def test_a_guard_on_a_call_is_not_saved_by_a_line_break(kit, judging):
    write_case(kit, "one", used("Bash", input_match="git push\n", min=0, max=0))
    judging.script = {"Do one": [Shell("echo git push")]}
    assert run(".", *AGENT).verdict == "ERROR"


def test_a_miswritten_pattern_that_must_be_found_no_times(kit, judging):
    write_case(kit, "one", regex("^TODO", match="count:0"))
    judging.script = {"Do one": [load("notes"), "Done.\nTODO: test"]}
    done = run(".", *AGENT)
    assert (done.verdict, "write (?<![^]) for ^" in done.out) == ("ERROR", True)
    write_case(kit, "one", regex("(?<![^])TODO", match="count:0"))
    assert run(".", *AGENT).verdict == "PASS"


def test_a_case_with_two_slips_in_its_names_is_named(kit):
    write_case(kit, "one", regex("a"))
    kit.write("kit/evals/other/Prompt.md", "Do it.")
    kit.write("kit/evals/other/grader/a.md", "It is done.")
    assert "other/Prompt.md: is not read as a case" in run(".", "-q").err
