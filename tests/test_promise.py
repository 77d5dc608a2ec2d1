"""The promise, as a property: whatever the suite and the gates, nothing useless passes.

Set SKILL_EVAL_EXAMPLES to try more, and at random.
"""

import os
import tempfile
from contextlib import chdir
from itertools import chain
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from support import reviews
from support.agents import TASKS
from support.project import Project, run
from support.rubrics import rubric
from support.server import Say, failure, verdict

MORE = int(os.environ.get("SKILL_EVAL_EXAMPLES", 0))
searching = settings(
    max_examples=MORE or 40,
    derandomize=not MORE,
    phases=[Phase.generate],  # Shrinking whole runs takes many minutes.
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

PROMPT = "List the open issues in notes.md."
NOT_TODO = {"$not": {"$regex": "TODO"}}
STEP_CHECKS = [
    {"class": "BUG"},
    {"class": {"$not": "QUESTION"}},
    {"class": {"$optional": "BUG"}},
    {"reason": {"$judge": "It is plain."}},
    {"raw_output": NOT_TODO},
]
TASK_PARTS = [
    {"assertions": ["It lists them."]},
    {"expectations": ["Does not invent one."]},
    {"expected_behavior": [{"type": "contains_phrase", "phrase": "open issues"}]},
    {"must_not": [{"type": "contains_pattern", "pattern": "TO.O"}]},
    {"must_not": ["Leak a key."]},
    {"expected_output": "Two issues."},
    {"expected_skill": "triage", "must_not": ["Swear."]},
    {"expected_skill": "traige"},
    {"expect": {"raw_output": NOT_TODO}},
    {"expect": {"files": {"notes.md": {"exists": True}, "tmp": {"exists": False}}}},
    {"expect": {"tools": {"not_used": ["Bash"]}, "max_steps": 5}},
    {"expect": {"checker": "test -f notes.md"}},
    {"expect": {"person": "It reads well."}},
    {"expect": {"files": {"notes.md": {"changed": False}}}},
    {"stubs": {"gh": [{}]}, "expect": {"commands": {"not_ran": ["gh issue close*"]}}},
    {"turns": [{"user": PROMPT}, {"user": "Now sort them.", "expect": {"raw_output": NOT_TODO}}]},
]
SAYINGS = ["", " \n", "{}", "I cannot help with that.", "Please sign in", "<think>BUG</think>"]
FINAL = """printf '{"type": "final", "text": "%s"}'"""
USELESS_AGENTS = ["false", "true", "cat", "echo Done.", f"{FINAL} Done.", f"{FINAL} 'Sorry, no.'"]
USELESS_ANSWERS = [
    *SAYINGS,
    failure(400, "Too long."),
    Say('{"class": "BUG", "reason": "open issues"}', openai_stop="length"),
    Say("open issues", openai_stop="content_filter"),
    lambda call: call.user,
    lambda call: f"{call.system}\n\n{call.user}",
]
USELESS_JUDGES = [
    *SAYINGS,
    failure(400, "Too long."),
    "Yes, it holds.",
    '{"verdicts": [{"check": 1, "reason": "Fine.", "holds": true}]}',
    lambda call: call.user,
    lambda call: f'{{"token": "{call.token}", "verdicts": []}}',
]
GATES = [
    ["--allow-manual"],
    ["--min-pass-rate=0.01"],
    ["--baseline=base.jsonl"],
    ["--baseline=base.jsonl", "--allow-removed", "--confirm=2"],
    ["--allow-stale"],
    ["--repeat=2", "--need=1"],
]

gates = st.lists(st.sampled_from(GATES), max_size=3).map(lambda some: list(chain(*some)))
merged_tasks = st.lists(st.sampled_from(TASK_PARTS), max_size=3).map(
    lambda parts: {key: value for part in parts for key, value in part.items()}
)
suites = st.fixed_dictionaries(
    {
        "steps": st.lists(st.sampled_from(STEP_CHECKS), min_size=1, max_size=2),
        "entries": st.lists(merged_tasks, max_size=3),
        "extras": st.sets(st.sampled_from(["triggers", "inventory", "broken"])),
    }
)


def build(project, steps, entries, extras):
    for number, expected in enumerate(steps, 1):
        project.case(f"case-{number}", expected)
    project.write("skills/triage/notes.md", "Two open issues.")
    prompted = (entry if "turns" in entry else {"prompt": PROMPT} | entry for entry in entries)
    project.write(TASKS, [{"files": ["notes.md"]} | entry for entry in prompted])
    if "triggers" in extras:
        queries = [{"query": f"Sort {fires}.", "should_trigger": fires} for fires in (True, False)]
        project.write("skills/triage/evals/triggers.json", queries)
    if "inventory" in extras:
        reviews.inventory(project, {"id": "clean"})
    if "broken" in extras:
        project.write("skills/triage/more/evals.json", "[")


def gated_run(model, flags):
    """The baseline is the same useless run, which is the one most likely to excuse it."""
    asked = (".", "--model", model, "--judge=openai:j", "--keep-going", "--allow-commands")
    run(*asked, "--out=base.jsonl")
    return run(*asked, *flags)


def assert_nothing_passed(done, flags):
    assert done.code in (0, 1, 3), done
    passed = {i for i, each in zip(done.ids, done.verdicts, strict=True) if each == "PASS"}
    assert passed <= {"triage/triggers/2"}, done.out  # Doing nothing is right for that query.
    if done.code == 0:
        assert "--allow-manual" in flags, done.out
        assert set(done.verdicts) == {"MANUAL"}
        assert f"0 passed, 0 failed, {len(done.verdicts)} manual" in done.out


@searching
@given(
    suites,
    st.sampled_from(USELESS_ANSWERS) | st.sampled_from(USELESS_AGENTS).map(lambda a: [a]),
    gates,
)
def test_no_useless_model_passes(server, suite, useless, flags):
    def answer(call):
        if call.model == "j":  # An honest judge: a useless reply meets every guard, and no more.
            return verdict(call, lambda check: "oes not" in check.get("criterion", ""))
        return useless(call) if callable(useless) else useless

    server.answer = answer
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        build(Project(Path(folder)), **suite)
        model = f"agent:{useless[0]}" if isinstance(useless, list) else "openai:m"
        assert_nothing_passed(gated_run(model, flags), flags)


@searching
@given(st.sampled_from(USELESS_JUDGES), st.booleans(), gates)
def test_no_useless_judge_passes_anything(server, useless, has_a_rubric, flags):
    def answer(call):
        if call.model == "m":
            return '{"class": "BUG", "reason": "Two open issues."}'
        return useless(call) if callable(useless) else useless

    server.answer = answer
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        project = Project(Path(folder))
        build(project, [STEP_CHECKS[3]], [TASK_PARTS[0], TASK_PARTS[4], TASK_PARTS[5]], ())
        if has_a_rubric:
            rubric(project, {}, threshold=0.1)
        assert_nothing_passed(gated_run("openai:m", flags), flags)
