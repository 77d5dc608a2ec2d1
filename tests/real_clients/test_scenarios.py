import pytest

from support.project import run
from support.scenario_suite import BEHAVIOURS, write_scenario

CLIENTS = ["claude-code", "codex", "opencode:anthropic/claude-sonnet-4-5"]
RUN = ("skills/disk-cleaner", "--allow-commands", "--out=log")


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
@pytest.mark.parametrize("model", CLIENTS)
def test_the_scenario(project, scripted, monkeypatch, model, behaviour):
    mark = write_scenario(project, monkeypatch)
    scripted.script, verdict, said = BEHAVIOURS[behaviour]
    done = run(*RUN, "--model", model)
    assert (done.verdict, said in done.out) == (verdict, True), run("report", "log", "-v").out
    assert not mark.exists()
    [event] = project.events("log", "reply")
    assert event["reply"]["usage"]["output_tokens"] == 20 * len(scripted.requests)


@pytest.mark.parametrize("model", [*CLIENTS, "codex:another-model"])
def test_the_scenario_in_the_sandbox(project, scripted, monkeypatch, model):
    write_scenario(project, monkeypatch)
    scripted.script = BEHAVIOURS["well"][0]
    assert run(*RUN, "--model", model, "--sandbox").verdict == "PASS", run(
        "report", "log", "-v"
    ).out
