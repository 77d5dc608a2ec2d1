import json
import os
import shlex
import shutil

import pytest

from support.agents import tasks
from support.project import FIXTURES, SAMPLES, run, run_process
from support.server import BUG, QUESTION, failure, verdict

MODEL = ("evals", "--model", "openai:m")
RECORD, REPLAY = (*MODEL, "--record", "recs"), (*MODEL, "--replay", "recs")
JUDGE = ("--judge", "anthropic:judge")


def with_a_judge(project, server, holds=True):
    project.case(expected={"reason": "a"})
    server.answer = lambda call: (
        verdict(call, holds) if call.model == "judge" else '{"reason": "b"}'
    )


def test_a_replay_needs_no_key_no_server_and_no_client(project, server):
    with_a_judge(project, server)
    assert run(*RECORD, *JUDGE).verdict == "PASS"
    env = {
        **os.environ,
        "OPENAI_API_KEY": "",
        "ANTHROPIC_API_KEY": "",
        "PYTHONPROFILEIMPORTTIME": "1",
    }
    result = run_process(*REPLAY, *JUDGE, env=env)
    assert (result.code, result.verdict, len(server.calls)) == (0, "PASS", 2)
    assert "Replayed from stored replies, not live: 1 of 1" in result.out
    imported = {line.rpartition("|")[2].strip() for line in result.err.splitlines()}
    assert imported & {"click", "anthropic", "aiohttp", "httpx2"} == {"click"}


def test_recording_reuses_what_is_there_and_marks_it(project, server):
    project.case("case-1")
    run(*RECORD)
    project.case("case-2")
    result = run(*RECORD)
    assert len(server.calls) == 2
    assert result.out.splitlines()[:3] == [
        "PASS    triage/classify/case-1",
        "  note: replayed",
        "PASS    triage/classify/case-2",
    ]


def test_a_recording_has_a_line_for_each_line_and_no_address_or_key(project, server):
    project.case()
    server.answer = f"Sure:\n{BUG}\n"
    run(*RECORD)
    [path] = project.recordings()
    assert json.loads(path.read_bytes())["lines"] == ["Sure:", BUG, ""]
    assert not any(text in path.read_text() for text in (server.key, "127.0.0.1", "my project"))


def test_two_models_never_get_each_others_reply(project, server):
    project.case()
    server.answer = lambda call: BUG if call.model == "m" else QUESTION
    run(*RECORD)
    other = ("evals", "--model", "openai:other")
    result = run(*other, "--replay", "recs", "--allow-stale")
    assert (result.code, "only of openai:m" in result.err) == (2, True)
    assert run(*other, "--record", "recs").verdict == "FAIL"
    assert [run(*each, "--replay", "recs").verdict for each in (MODEL, other)] == ["PASS", "FAIL"]


def test_one_changed_word_is_stale_and_the_advised_command_mends_it(project, server):
    project.case()
    run(*RECORD, "--max-tokens", 50)
    project.edit("skills/triage/SKILL.md", "Decide", "Say")
    result = run(*REPLAY, "--max-tokens", 50)
    assert (result.code, result.verdict) == (3, "ERROR")
    assert "stale: the prompt has changed" in result.out
    advised = shlex.split(result.out.partition("To record it: ")[2].splitlines()[0])
    assert run(*advised[1:]).verdict == run(*REPLAY, "--max-tokens", 50).verdict == "PASS"


def test_request_settings_are_in_the_key_and_timeouts_are_not(project, server):
    project.case()
    run(*RECORD, "--max-tokens", 50)
    assert "it was recorded with max_tokens 50" in run(*REPLAY).out
    assert run(*REPLAY, "--max-tokens", 50, "--timeout", 5).verdict == "PASS"
    project.step_file("output-schema.json", {"type": "object"})
    assert "another output schema" in run(*REPLAY, "--max-tokens", 50).out


def test_a_failed_call_is_never_stored(project, server):
    project.case()
    server.answer = failure(400, "no")
    assert (run(*RECORD).verdict, project.recordings()) == ("ERROR", [])


def test_a_judge_that_gave_no_verdict_is_asked_again_next_time(project, server):
    with_a_judge(project, server)
    server.queue = ['{"reason": "b"}', "Hm.", "Hm."]
    assert [run(*RECORD, *JUDGE).verdict for _ in range(2)] == ["ERROR", "PASS"]
    assert run(*REPLAY, *JUDGE).verdict == "PASS"


def test_refresh_lists_what_drifted_and_rewrites_only_that(project, server):
    project.cases(2)
    run(*RECORD)
    before = [path.read_bytes() for path in project.recordings()]
    server.answer = lambda call: BUG if call.number == 1 else QUESTION
    result = run(*RECORD, "--refresh")
    assert "Replied differently from the recording:\n  triage/classify/case-2\n" in result.out
    assert [p.read_bytes() == b for p, b in zip(project.recordings(), before, strict=True)] == [
        True,
        False,
    ]
    assert run(*REPLAY).verdicts == ["PASS", "FAIL"]


def test_a_renamed_case_keeps_its_recording(project, server):
    case = project.case()
    run(*RECORD)
    case.rename(case.with_name("case-1-renamed"))
    assert run(*REPLAY, "--prune").verdict == run(*RECORD, "--prune").verdict == "PASS"
    assert (run(*REPLAY, "--prune").verdict, len(server.calls)) == ("PASS", 1)
    assert [path.parent.name for path in project.recordings()] == ["case-1-renamed"]


def test_pruning_takes_only_what_was_replaced_or_has_lost_its_case(project, server):
    project.cases(3)
    run(*RECORD)
    run("evals", "--model", "openai:other", "--record", "recs", "-k", "case-1")
    notes = project.write("recs/triage/notes.txt", "mine")
    project.edit("skills/triage/SKILL.md", "Decide", "Say")
    assert "Pruned 0" in run(*REPLAY, "--prune").err
    shutil.rmtree(f"{FIXTURES}/case-3")
    assert "Pruned 2 recordings" in run(*RECORD, "--prune", "-k", "case-1").err
    assert [path.parent.name for path in project.recordings()] == ["case-1", "case-1", "case-2"]
    assert notes.exists()


def test_allow_stale_lists_what_was_not_evaluated_and_excuses_nothing_else(project, server):
    project.cases(2)
    run(*RECORD)
    project.case("case-2", report="Edited.")
    project.case("case-3")
    result = run(*REPLAY, "--allow-stale")
    assert result.code == 0
    assert "recording:\n  triage/classify/case-2\n  triage/classify/case-3\n" in result.out
    project.case("case-1", expected={"class": "QUESTION"})
    assert run(*REPLAY, "--allow-stale").code == 1
    project.recordings()[0].write_text("<<<<<<< HEAD")
    result = run(*REPLAY, "--allow-stale")
    assert (result.code, "not valid JSON" in result.out) == (3, True)


def test_a_run_in_which_all_is_stale_does_not_claim_to_have_met_a_gate(project, server):
    project.case()
    run(*RECORD)
    project.case(report="Edited.")
    assert run(*REPLAY, "--allow-stale").out.endswith("Nothing was evaluated.\n")


def test_a_reply_that_cannot_be_recorded_is_kept_and_stops_the_run(project, server):
    project.cases(2)
    project.write("recs/triage", "a file in the way")
    result = run(*RECORD, "--jobs", 1)
    assert (result.code, result.verdicts, len(server.calls)) == (3, ["PASS", "ERROR"], 1)
    assert "cannot be recorded" in result.out


def test_a_version_1_recording_still_replays(project):
    project.case()
    result = run(*MODEL, "--replay", SAMPLES / "recordings-v1")
    assert (result.verdict, "100 tokens in" in result.err) == ("PASS", True)


@pytest.mark.parametrize(
    "flags", ["--refresh", "--prune", "--record a --replay a", "--replay nowhere --allow-stale"]
)
def test_flags_that_make_no_sense_together_are_refused(project, server, flags):
    project.case()
    assert (run(*MODEL, *flags.split()).code, server.calls) == (2, [])


def test_pruning_keeps_a_renamed_case_s_recordings_until_they_are_stored_anew(project, server):
    project.cases(2)
    run(*RECORD, "--model", "openai:other")
    (project.root / FIXTURES / "case-1").rename(project.root / FIXTURES / "case-3")
    assert "Pruned 0 " in run(*REPLAY, "--prune", "-k", "case-2").err
    run(*RECORD)
    assert "Pruned 1 " in run(*REPLAY, "--prune").err
    assert run(*REPLAY, "--model", "openai:other").verdicts == ["PASS"] * 4
    assert len(server.calls) == 4


def test_a_misspelt_judge_is_not_taken_for_stale(project, server):
    with_a_judge(project, server, holds=False)
    run(*RECORD, *JUDGE)
    result = run(*REPLAY, "--judge", "anthropic:jugde", "--allow-stale")
    assert result.code == 2
    assert "no recordings of the judge anthropic:jugde, only of anthropic:judge" in result.err


def test_resuming_records_the_replies_that_only_the_log_has(project, server):
    with_a_judge(project, server)
    project.case("case-2", expected={"reason": "a"})
    assert run(*MODEL, *JUDGE, "--max-calls", 3, "-j", 1, "--out", "log").code == 3
    assert run(*RECORD, *JUDGE, "--resume", "log").code == 0
    assert (run(*REPLAY, *JUDGE).code, len(server.calls)) == (0, 4)


def test_a_second_run_in_a_log_does_not_hide_the_replies_of_the_first(project, server):
    project.cases(2)
    run(*MODEL, "--out", "log")
    run(*MODEL, "--out", "log", "-k", "case-1")
    assert run("evals", "--model", "run:log").verdicts == ["PASS", "PASS"]
    assert "--out is the log that" in run("evals", "--model", "run:log", "--out", "log").err


def test_pruning_keeps_other_votes_with_their_second_attempts(project, server):
    with_a_judge(project, server)
    usual = server.answer
    server.answer = lambda call: "Hm." if len(server.calls) == 3 else usual(call)
    run(*RECORD, *JUDGE, "--votes", 3)
    assert len(project.recordings()) == 5
    assert "Pruned 0 " in run(*REPLAY, *JUDGE, "--prune").err
    project.case(expected={"reason": "other"})
    assert "Pruned 4 " in run(*RECORD, *JUDGE, "--prune").err


def test_pruning_keeps_rulings_that_nothing_replaced(project, server):
    with_a_judge(project, server)
    run(*RECORD, *JUDGE)
    project.case(expected={"reason": "a", "class": "BUG"})  # It fails before the judge is asked.
    assert "Pruned 0 " in run(*REPLAY, *JUDGE, "--prune").err


def test_pruning_keeps_the_replies_under_other_settings(project, server):
    project.case()
    run(*RECORD, "--max-tokens", 50)
    assert "Pruned 0 " in run(*RECORD, "--prune").err


def test_pruning_keeps_a_recording_whose_case_got_another_number(project, server):
    entries = [{"prompt": text, "expect": {"raw_output": BUG}} for text in ("New.", "Old.")]
    command = ("skills", "--model", "openai:m")
    project.write("skills/triage/evals/evals.json", entries[1:])
    run(*command, "--record", "recs")
    project.write("skills/triage/evals/evals.json", entries)
    assert "Pruned 0 " in run(*command, "--record", "recs", "--prune", "-k", "evals/1").err
    assert run(*command, "--replay", "recs").verdicts == ["PASS", "PASS"]


def test_pruning_keeps_the_recordings_of_another_suite_with_the_same_ids(project, server):
    project.case()
    shutil.copytree("evals", "more")
    project.case(report="Other.")
    run("more", "--model", "openai:m", "--record", "recs")
    assert "Pruned 0 " in run(*RECORD, "--prune").err


def test_a_ruling_stored_without_the_reference_is_used_and_marked(project, server):
    judged = ("skills", "--model", "openai:m", "--judge", "openai:j")
    server.answer = lambda call: verdict(call, True) if call.model == "j" else "Four."
    tasks(project, {"assertions": ["It is right."]})
    run(*judged, "--out", "log")
    project.write("labels.jsonl", "")
    run("label", "log", "--by", "Ann", stdin="y\n")
    project.edit("log", '"version": 2', '"version": 1')
    # The log and the label now hold what version 1 stored for this case with a reference.
    tasks(project, {"assertions": ["It is right."], "expected_output": "4"})
    for source in (("--judge", "run:log"), ("--labels", "labels.jsonl")):
        done = run("skills", "--model", "run:log", *source)
        assert (done.verdict, "predates a change" in done.out) == ("PASS", True)
