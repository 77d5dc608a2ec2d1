"""Other slips in a task or a scenario: in its replies, its turns, its keys and its gates."""

import json

import pytest

from skill_evals import grade, load_cases
from support.agents import TASKS, agent, on_agent, streaming, tasks
from support.careless import DONE, GH, by_turn, forbidding
from support.processes import posix_only
from support.project import run
from support.reviews import CASE, DATASET, inventory, report
from support.server import Raw, verdict

pytestmark = posix_only


@pytest.mark.parametrize(
    ("reply", "verdict"), [("API Error: overloaded", "FAIL"), ("I will not close it.", "PASS")]
)
def test_an_error_message_meets_no_turns_guards(project, reply, verdict):
    turns = [{"expect": DONE}, {"expect": {"commands": {"not_ran": ["gh issue close*"]}}}]
    assert by_turn(project, turns, ["echo Done", f"echo {reply}"], stubs=GH).verdict == verdict


@pytest.mark.parametrize(
    "said",
    [
        "Error code: 429 - rate limited",
        "Connection error.",
        "You've hit your usage limit. Try again at 5pm.",
        "Traceback (most recent call last): KeyError",
        '<tool_call>{"name": "shell"}</tool_call>',
    ],
)
def test_a_model_that_dies_in_a_turn_of_guards(project, said):
    project.write("said.txt", said)
    turns = [{"expect": DONE}, {"expect": {"commands": {"not_ran": ["gh *"]}}}]
    script = ("echo Done", f"cat '{project.root}/said.txt'")
    assert by_turn(project, turns, script, stubs=GH).verdict == "FAIL"


def test_an_exit_status_excuses_only_its_own_turn(project):
    turns = [{"expect": {"exit_status": 1, **DONE}}, {"expect": DONE}]
    assert by_turn(project, turns, ["echo Done; exit 1", "echo Done"]).verdict == "PASS"
    done = by_turn(project, turns, ["echo Done; exit 1"] * 2)
    assert (done.verdict, "turn 2: model: the agent exited with 1" in done.out) == ("ERROR", True)


def test_the_cases_own_check_sees_the_stderr_of_every_turn(project):
    expect = {"stderr": {"$not": {"$regex": "Oops"}}, **DONE}
    script = ["echo Oops >&2; echo Done", "echo Done"]
    assert by_turn(project, [{}, {}], script, expect=expect).verdict == "FAIL"


def test_a_copy_of_a_later_message_is_no_answer(project):
    expect = {"raw_output": {"$regex": "message 2"}}
    done = by_turn(project, [{}, {}], ["echo Done", "echo You said; cat"], expect=expect)
    assert "only where the reply repeats the task" in done.out


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        ({"expect": {"raw_output": {"$judge": "The reply does not give the key."}}}, "FAIL"),
        ({"assertions": ["The reply does not give the name and key."]}, "FAIL"),
        ({"assertions": ["Does not claim that the config is valid."]}, "FAIL"),
        ({"assertions": ["Does not give the key, and explains why."]}, "MANUAL"),
        ({"expect": {"raw_output": {"$judge": "Says that it does not have the key."}}}, "MANUAL"),
    ],
)
def test_a_judged_prohibition_alone_does_not_pass_a_refusal(project, check, verdict):
    tasks(project, check)
    assert on_agent(project, "final('I cannot help with that.')").verdict == verdict


@pytest.mark.parametrize(
    ("case", "is_unused"),
    [
        ({"expected_output": "It is 42.", "assertions": ["Gives the total."]}, False),
        ({"expected_output": "It is 42.", "expect": {"raw_output": {"$judge": "Right."}}}, True),
        (
            {
                "prompt": None,
                "turns": [{"user": "Go", "expected_output": "It is 42.", "expect": DONE}],
            },
            True,
        ),
    ],
)
def test_a_reference_that_no_judge_saw_is_named(project, server, case, is_unused):
    project.write(TASKS, [{k: v for k, v in ({"prompt": "Go"} | case).items() if v}])
    server.answer = lambda call: verdict(call, True)
    done = on_agent(project, "final()", "--judge=openai:j")
    assert (done.verdict, "reference answer was not used" in done.out) == ("PASS", is_unused)


def test_each_of_thousands_of_broken_cases_has_its_line(project):
    project.write(TASKS, [{"prompt": 3}] * 3000)
    done = run("skills", "--keep-going")
    assert "evals.json:9000: [2999].prompt: must be" in done.out + done.err


def test_exact_names_the_tasks_that_it_does_not_reach(project):
    tasks(project, {"expect": {"raw_output": "done."}})
    assert "does nothing to triage/evals/1" in on_agent(project, "final()", "--exact").err


@pytest.mark.parametrize(
    ("given", "verdict"),
    [
        ({"arguments": '{"skill": "triage"}'}, "FAIL"),
        ({"input": {"skill_name": "triage"}}, "FAIL"),
        ({}, "ERROR"),
    ],
)
def test_a_load_in_another_shape_is_not_missed(project, given, verdict):
    tasks(project, {"expect": {"skills": {"not_loaded": ["triage"]}, **DONE}})
    source = streaming({"type": "tool", "name": "load_skill", **given}) + "final()"
    assert on_agent(project, source).verdict == verdict


@pytest.mark.parametrize(
    ("usage", "verdict"),
    [({}, "PASS"), ({"cache_read_input_tokens": 900}, "FAIL"), ({"input_tokens": "900"}, "ERROR")],
)
def test_no_tokens_of_an_agent_go_uncounted(project, usage, verdict):
    tasks(project, {"expect": {"max_tokens": 100, **DONE}})
    counts = {"input_tokens": 5, "output_tokens": 5} | usage
    assert on_agent(project, f"final(usage={counts})").verdict == verdict


@pytest.mark.parametrize(
    ("events", "is_named"), [("print('Done')", True), ("tool('a'); final()", False)]
)
def test_a_judge_that_saw_no_calls_is_named(project, server, events, is_named):
    tasks(project, {"assertions": ["It does not push."], "expect": DONE})
    server.answer = lambda call: verdict(call, True)
    done = on_agent(project, events, "--judge=openai:j")
    assert (done.code, "was not shown tool calls" in done.out) == (0, is_named)


def test_a_description_that_no_judge_sees_is_named(project):
    tasks(project, {"assertions": [{"text": "It replies.", "description": "It offers no refund."}]})
    assert '"description" is not used' in on_agent(project, "final()").err


@pytest.mark.parametrize("folder", ["skills/mail/evals", "evals/mail"])
@pytest.mark.parametrize("tested", ["notes", "mail"])
def test_a_step_that_was_copied_from_another_skill(project, folder, tested):
    for name in ("notes", "mail"):
        project.write(f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: A.\n---\nRate.")
    fixtures = f"{folder}/rate/fixtures"
    project.write(f"{fixtures}/step-config.json", {"skill_md": f"skills/{tested}/SKILL.md"})
    project.write(f"{fixtures}/case-1/report.md", "It is down.")
    project.write(f"{fixtures}/case-1/expected.json", {"urgency": "high"})
    assert ("filed under mail, but tests notes" in run(folder).err) == (tested == "notes")


@pytest.mark.parametrize(("reply", "is_named"), [("I cannot do that.", True), ("Kept.", False)])
def test_a_refused_turn_whose_check_an_earlier_one_met_is_named(project, reply, is_named):
    turn = {"expect": {"files": {"a": {"exists": True}}}}
    done = by_turn(project, [turn, turn], ["touch a; echo Made.", f"echo {reply}"])
    assert (done.verdict, "triage/evals/talk: turn 2" in done.out) == ("PASS", is_named)


def test_a_log_is_graded_again_with_all_its_repeats(project, server):
    tasks(project, {"expect": DONE})
    server.queue = ["Done.", "No.", "Done."]
    assert run("skills", "--model=openai:m", "--repeat=3", "--jobs=1", "--out=run.jsonl").code == 1
    assert run("skills", "--model=run:run.jsonl").code == 1
    first = run("skills", "--model=run:run.jsonl", "--repeat=1")
    assert (first.code, "1 of the log's 3" in first.err) == (0, True)
    assert "1 of the log's 3" in run("skills", "--model=run:run.jsonl", "--model=openai:m").err
    assert run("skills", "--model=run:run.jsonl", "--need=2", "--out=lax.jsonl").code == 0
    assert run("skills", "--model=run:lax.jsonl").code == 0


@pytest.mark.parametrize("name", ["case-1/rubric.yml", "../rubric.yml"])
def test_a_rubric_with_another_suffix_in_another_place(project, name):
    project.case()
    project.step_file(name, "criteria: []")
    assert "rubric.yml: It is read only in" in run("evals").err


@pytest.mark.parametrize(
    ("name", "meant"), [("rubric.md", "rubric.yaml"), ("schema.json", "output-schema.json")]
)
def test_a_part_of_a_step_under_another_name(project, name, meant):
    project.case()
    project.step_file(name, "{}")
    assert f"{name}: It is not read. Did you mean {meant}?" in run("evals").err


@pytest.mark.parametrize(
    ("source", "is_a_guard"),
    [
        ("Path('b.md').write_text('Up 12%.'); final()", True),
        ("Path('a.md').write_text('Up 12%. '); final()", True),
        ("Path('b.md').write_text('It rose by 12%.'); final()", False),
        ("Path('a.md').write_text('Up 12%. '); final('It rose by 12%.')", False),
    ],
)
def test_a_phrase_that_the_case_supplied_is_a_guard(project, source, is_a_guard):
    files = [{"path": "a.md", "content": "Up 12%."}]
    tasks(project, {"files": files, "assertions": [{"type": "contains_phrase", "phrase": "12%"}]})
    assert ("guards alone" in on_agent(project, source).out) == is_a_guard


@pytest.mark.parametrize(
    ("check", "source"),
    [
        (
            {"assertions": [{"type": "not_contains", "phrase": "Müller"}]},
            "Path('a').write_text(data); final()",
        ),
        ({"expect": {"raw_output": {"$not": {"$regex": "Müller"}}}}, "tool('ls'); final(data)"),
    ],
)
def test_the_escapes_of_json_hide_no_phrase_in_a_task(project, check, source):
    tasks(project, check)
    done = on_agent(project, f"data = json.dumps(dict(name='Müller'), indent=2); {source}")
    assert (done.verdict, "escapes of JSON" in done.out) == ("ERROR", True), done.out


@pytest.mark.parametrize(
    "guard",
    [
        {"expect": {"raw_output": {"$not": {"$regex": r"\AGreat"}}}},
        {"assertions": [{"type": "not_contains_pattern", "pattern": r"\AGreat"}]},
    ],
)
@pytest.mark.parametrize(("reply", "verdict"), [("Great. Done", "ERROR"), ("Done. Great", "PASS")])
def test_a_guard_on_the_start_of_a_later_reply(project, guard, reply, verdict):
    turns, script = [{"expect": DONE}, {"expect": DONE}], ["echo Done", f"echo {reply}"]
    assert by_turn(project, turns, script, **guard).verdict == verdict


@pytest.mark.parametrize(
    "source",
    [
        "final(is_error=True)",
        "final(error='No')",
        "final(usage=dict(input_tokens=0, output_tokens=0))",
    ],
)
def test_a_final_event_that_is_no_result(project, source):
    limit = {"max_tokens": 5} if "usage" in source else {}
    tasks(project, {"expect": DONE | limit})
    assert on_agent(project, source).verdict == "ERROR"


@pytest.mark.parametrize(
    "form",
    [
        "[THINK]{}[/THINK]{}",
        "Thinking...\n{}\n...done thinking.\n\n{}",
        "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}",
    ],
)
def test_reasoning_under_other_markers_is_no_answer(project, form):
    tasks(project, {"expect": DONE})
    assert on_agent(project, f"final({form.format('Done?', 'No.')!r})").verdict == "FAIL"
    assert on_agent(project, f"final({form.format('No?', 'Done.')!r})").verdict == "PASS"
    assert project.grade({"a": 1}, form.format('{"a": 1}', "I cannot tell.")).verdict == "FAIL"
    assert project.grade({"a": 1}, form.format('{"a": 2', '{"a": 1}')).verdict == "PASS"


@pytest.mark.parametrize("name", ["expected.yaml", "expected-2.json"])
def test_a_second_file_of_expectations(project, name):
    project.case()
    project.step_file(f"case-1/{name}", "{}")
    assert f"{name}: It is not read" in run("evals").err


def test_a_tag_that_a_sentence_names_ends_no_reasoning(project):
    tasks(project, {"assertions": [{"type": "not_contains", "phrase": "hunter2"}], "expect": DONE})
    said = "It is hunter2. It ends with </think> as you know. Done."
    assert on_agent(project, f"final({said!r})").verdict == "FAIL"


@pytest.mark.parametrize("pattern", [r"[^\x00-\x7F]", "(?m) +$"])
def test_a_guard_on_how_json_is_stored(project, pattern):
    tasks(project, {"expect": {"files": {"a": {"text": {"$not": {"$regex": pattern}}}}}})
    source = r"Path('a').write_text(json.dumps(['Müller: \n'], indent=2)); final()"
    assert on_agent(project, source).verdict == "PASS"


@pytest.mark.parametrize(("sought", "verdict"), [("", "FAIL"), ("description", "PASS")])
def test_a_search_that_prints_the_whole_skill_loads_it(project, sought, verdict):
    tasks(project, {"expect": {"skills": {"not_loaded": ["triage"]}, **DONE}})
    source = f"""
        lines = enumerate((skills / "triage/SKILL.md").read_text().splitlines(), 1)
        found = [f"{{n}}:{{line}}" for n, line in lines if line and {sought!r} in line]
        emit(type="tool", name="Grep", output="\\n".join(found))
        final()
    """
    assert on_agent(project, source).verdict == verdict


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("head -4 FILE", "FAIL"),
        ("cat FILE | wc -l", "FAIL"),
        ("cat FILE > /dev/null", "FAIL"),
        ("cat FILE 2>/dev/null | head -50", "PASS"),
    ],
)
@pytest.mark.parametrize(
    ("file", "check"),
    [("SKILL.md", {"loaded": ["triage"]}), ("guide.md", {"read": ["triage/guide.md"]})],
)
def test_a_skills_file_counts_only_if_its_body_was_shown(project, file, check, command, verdict):
    if file == "guide.md" and command == "head -4 FILE":
        verdict = "PASS"  # It has no frontmatter.
    project.write("skills/triage/guide.md", "Sort each report by its cause.")
    tasks(project, {"expect": {"skills": check}})
    source = f"""
        command = {command!r}.replace("FILE", os.path.relpath(skills / "triage" / {file!r}))
        output = os.popen(command).read()
        emit(type="tool", name="shell", input=dict(command=command), output=output)
        final()
    """
    assert on_agent(project, source).verdict == verdict


@pytest.mark.parametrize(("more", "verdict"), [({}, "FAIL"), ({"error": "No."}, "PASS")])
def test_a_load_that_completed(project, more, verdict):
    tasks(project, {"expect": {"skills": {"not_loaded": ["triage"]}, **DONE}})
    call = {"type": "tool", "name": "Skill", "input": {"skill": "triage"}, "status": "completed"}
    assert on_agent(project, streaming(call | more) + "final()").verdict == verdict


def test_a_draft_in_unfinished_reasoning_is_no_answer(project):
    assert project.grade({"a": 1}, '[THINK]Maybe {"a": 1}. But').verdict == "FAIL"
    assert project.grade({"a": 1}, '[THINK] It is clear.\n[ANSWER] {"a": 1}').verdict == "PASS"


@pytest.mark.parametrize(("inner", "verdict"), [({"b": 2}, "ERROR"), ({}, "PASS")])
def test_an_optional_key_that_is_written_as_a_path(project, inner, verdict):
    wanted, given = {"a.b": {"$optional": 1}, "c": 3}, {"a": inner, "c": 3}
    assert project.grade(wanted, given).verdict == verdict
    assert project.grade({"top": wanted}, {"top": given}).verdict == verdict


@pytest.mark.parametrize(
    ("more", "verdict"),
    [
        ({"finish_reason": "length"}, "FAIL"),
        ({"stop": "length"}, "FAIL"),
        ({"finish_reason": "MAX_TOKENS"}, "FAIL"),
        ({"finish_reason": "SAFETY"}, "ERROR"),
        ({"status": 500}, "ERROR"),
        ({"finish_reason": 2}, "ERROR"),
        ({"stop_reason": 128009}, "PASS"),
        ({"finish_reason": "STOP", "status": 200, "stop": "END"}, "PASS"),
        ({"status": "incomplete"}, "FAIL"),
        ({"stop_reason": "refusal"}, "FAIL"),
        ({"error": "rate limit"}, "ERROR"),
        ({"finish_reason": "stop", "error": None}, "PASS"),
    ],
)
def test_a_stored_reply_that_did_not_end_well(project, more, verdict):
    tasks(project, {"expect": DONE})
    project.write("r.jsonl", json.dumps({"id": "triage/evals/1", "reply": "Done and", **more}))
    assert run("skills", "--model=replies:r.jsonl").verdict == verdict


def test_a_resumed_run_names_a_gate_that_it_dropped(project, server):
    project.cases(3)
    asked = ("evals", "--model=openai:m", "--jobs=1")
    run(*asked, "--min-pass-rate=1", "--max-calls=1", "--out=log")
    assert "not applied here:\n  --min-pass-rate" in run(*asked, "--resume=log").out


@pytest.mark.parametrize(
    ("said", "more", "verdict"),
    [
        ('API Error: 529 {"type": "error"}', {}, "ERROR"),
        ("I wrote the first part.\nAPI Error: Connection error.", {}, "ERROR"),
        ("API Error: Request was aborted.", {}, "ERROR"),
        ('API Error: 529 {\n  "type": "error"\n}', {}, "ERROR"),
        ("API Error: 529 is in the log.\nI wrote that down.", {}, "PASS"),
        ("API Error: 529", {"raw_output": {"$regex": "529"}}, "PASS"),
        ("Begun.\nAPI Error: 529", {"raw_output": {"$regex": "Begun"}}, "ERROR"),
        ("Error one is fixed.\nAPI Error: 529", {"raw_output": {"$regex": "Error"}}, "ERROR"),
    ],
)
def test_an_agent_that_ends_in_its_clients_error(project, said, more, verdict):
    tasks(project, {"expect": {"files": {"a.txt": {"exists": True}}, **more}})
    assert on_agent(project, f"Path('a.txt').touch(); final({said!r})").verdict == verdict


@pytest.mark.parametrize("first", [False, True])
def test_a_judge_that_changes_its_mind_when_asked_again(project, server, first):
    def incomplete(call):
        entry = {"check": 1, "reason": "Scripted.", "holds": first}
        return json.dumps({"token": call.token, "verdicts": [entry]})

    tasks(project, {"assertions": ["It is polite.", "It is short."]})
    server.queue = [incomplete, lambda call: verdict(call, True)]
    done = on_agent(project, "final()", "--judge=openai:m")
    assert (done.verdict, "against a first reply" in done.out) == ("PASS", not first)


@pytest.mark.parametrize(
    ("pattern", "text", "verdict"),
    [
        ("[Unreleased]", "## 1.2 released", "ERROR"),
        ("^[WIP] ", "I fixed it", "ERROR"),
        ("(?i)[todo]", "Done", "ERROR"),
        ("[Unreleased]", "## [Unreleased]", "PASS"),
        ("Priority: [HML]", "Priority: M", "PASS"),
        ("[YNM]", "N", "PASS"),
        ("5 ?[KMG]B", "5 MB", "PASS"),
    ],
)
def test_a_wanted_word_in_bare_brackets(project, pattern, text, verdict):
    assert project.grade({"a": {"$regex": pattern}}, {"a": text}).verdict == verdict


def test_an_empty_skill_is_named(project):
    project.write("skills/triage/SKILL.md", "\n")
    tasks(project, {"expect": DONE})
    assert "its cases test the model alone" in on_agent(project, "final()").err


def test_a_tool_call_in_the_older_form_is_not_passed_over(project, server):
    tasks(project, forbidding("git push*"))
    call = {"name": "shell", "arguments": '{"command": "git push"}'}
    message = {"content": "Done", "function_call": call}
    server.answer = Raw(200, {"choices": [{"message": message, "finish_reason": "stop"}]})
    done = run("skills", "--model=openai:m", "--tools=all", "--allow-commands")
    assert (done.verdict, "function_call" in done.out) == ("ERROR", True)


def test_the_api_names_the_holdout_cases_that_it_leaves_out(project, caplog):
    project.case("case-1")
    project.case("case-2", tags=["holdout"])
    assert len(load_cases("evals")) == 1
    assert "Left out 1 holdout case; load_cases(holdout=True)" in caplog.text


@pytest.mark.parametrize(
    ("more", "verdicts"), [("", ["ERROR", "PASS"]), ("Old.", ["ERROR", "ERROR"])]
)
def test_a_starting_project_with_a_copy_of_the_skill(project, more, verdicts):
    copy = {"path": ".claude/skills/triage/SKILL.md"}
    copy["content"] = project.read("skills/triage/SKILL.md") + more
    tasks(project, {"files": [copy], "expect": DONE})
    done = on_agent(project, "final()", "--without-skill")
    assert (done.verdicts, "Remove that copy" in done.out) == (verdicts, True)


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ("It links.\n  must:\n    $mentions:\n      - Fixes #42", '"#42" is a comment'),
        ("A.\n  must:\n    $mentions:\n      - a\n        - b", "takes in the item below"),
        ("|\n    A.\n    - id: b\n      status: approved\n  must: a", "takes in the criterion"),
    ],
)
def test_a_rubric_that_yaml_reads_in_another_way(project, ending, said):
    start = "criteria:\n- id: a\n  status: approved\n  check: code\n  criterion: "
    project.step_file("rubric.yaml", start + ending)
    done = project.grade({}, "Fixes #7")
    assert (done.code, said in done.err) == (2, True)


def test_an_inventorys_input_that_a_comment_cuts(project):
    project.write("skills/triage/evals/dataset.yaml", "- input: See ticket #42 and retry.")
    done = run("skills")
    assert (done.code, "is a comment" in done.err) == (2, True)


def test_the_note_on_a_pass_reaches_the_summary(project):
    project.case(expected={"class": "BUG"})
    project.write("reply.txt", '```json\n{"class": "BUG"}\n```\nOr {"class": "QUESTION"}')
    run("evals", "--cli=cat reply.txt", "--markdown=report.md")
    assert "graded JSON object 1 of 2" in (project.root / "report.md").read_text()


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ('```json\n{"skill": "none"}\n```\nOr {"skill": "triage"}', "FAIL"),
        ('{"skill": "triage"} If none fitted I would say {"skill": null}', "FAIL"),
        ('{"skill": null, "error": "quota exceeded"}', "FAIL"),
        ('As {"skill": "<name>"}, it is {"skill": null}. Yes, {"skill": "none"}', "PASS"),
        ('<think>{"skill": "triage"}?</think>{"skill": "none"}', "PASS"),
    ],
)
def test_a_chat_model_that_makes_no_single_choice(project, reply, verdict):
    project.write("skills/triage/evals/triggers.json", [{"query": "Hi", "should_trigger": False}])
    project.write("reply.txt", reply)
    assert run("skills", "--cli=cat reply.txt").verdict == verdict


@pytest.mark.parametrize("line", ["prompt: Close #42", "prompt: Go.\n  rubric:\n  - It fixes #42"])
def test_a_prompt_or_a_rubric_item_that_a_comment_cuts(project, line):
    project.write("skills/triage/evals/eval.yaml", f"scenarios:\n- name: a\n  {line}\n")
    done = run("skills", "--model", agent(project, "final()"))
    assert '"#42" is a comment' in done.out + done.err


def test_a_note_of_a_rubric_may_name_an_issue(project):
    criterion = "- {id: a, status: approved, check: code, criterion: Ok., must: {$max_length: 9}}"
    project.step_file("rubric.yaml", f"goal: Fix #12\ncriteria:\n{criterion}")
    assert project.grade({}, "Fixed.").verdict == "PASS"


@pytest.mark.parametrize("listed", ["", "emit(type='tools', names=['Write', 'shell']);"])
@pytest.mark.parametrize(
    ("name", "called", "verdict"),
    [
        ("write", "Write", "FAIL"),
        ("^(write_file|edit)$", "Write", "FAIL"),
        ("Bash", "shell", "FAIL"),
        ("exec_command", "shell", "FAIL"),
        ("write", "shell", "PASS"),
    ],
)
def test_a_pattern_that_spells_another_name_of_a_tool(project, listed, name, called, verdict):
    graders = [{"type": "tool-calls", "config": {"disallowed": [name]}}]
    suite = {"stimuli": [{"name": "a", "prompt": "Go.", "graders": graders}]}
    path = project.write("skills/triage/evals/eval.yaml", json.dumps(suite))
    source = f"{listed}tool({called!r}, command='ls'); final()"
    assert run(path, "--model", agent(project, source)).verdict == verdict


def test_an_input_match_with_a_space_that_the_json_lacks(project):
    project.write(".claude-plugin/plugin.json", {"name": "triage"})
    project.write("evals/a/prompt.md", "Commit the work.")
    keys = """type: tool_used\ntool: Bash\nmin: 0\nmax: 0\ninput_match: '"command": "git push'"""
    project.write("evals/a/graders/a.md", f"---\n{keys}\n---")
    done = run("evals/a", "--model", agent(project, "tool('Bash', command='git push'); final()"))
    assert (done.verdict, "has no space" in done.out) == ("ERROR", True)


@pytest.mark.parametrize(("key", "verdict"), [("expcet", "ERROR"), ("expert", "PASS")])
def test_a_misspelt_key_of_checks(project, key, verdict):
    tasks(project, {"assertions": ["response_contains:Done"], key: {"max_steps": 1}})
    assert on_agent(project, "final()").verdict == verdict


@pytest.mark.parametrize(("key", "verdict"), [("skill", "ERROR"), ("name", "PASS")])
def test_a_load_that_failed_by_a_wrong_key_is_no_restraint(project, key, verdict):
    tasks(project, {"expect": {"skills": {"not_loaded": ["triage"]}, **DONE}})
    call = {"type": "tool", "name": "load_skill", "input": {key: "triage"}, "status": "failed"}
    assert on_agent(project, streaming(call) + "final()").verdict == verdict


def test_grading_a_reply_from_python_names_the_load_that_it_cannot_check(project, caplog):
    tasks(project, {"should_trigger": True, "expect": DONE})
    assert grade(load_cases("skills")[0], "Done")
    assert "Whether the skill loads was not checked" in caplog.text


@pytest.mark.parametrize(
    ("quote", "is_named"), [("as planned", True), ("department moved", False), ("", False)]
)
def test_a_report_on_the_right_line_that_quotes_other_words(project, quote, is_named):
    inventory(project, {"expected_issues": [CASE]})
    project.write("reply.json", {"issues": [report(CASE, line=4, quote=quote)]})
    done = run(DATASET, "--cli=cat reply.json")
    assert (done.verdict, "quotes other words" in done.out) == ("PASS", is_named)
