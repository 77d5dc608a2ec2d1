"""Captures tests/samples/streams from the real clients. `make capture-streams` runs it."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from skill_evals.solvers.clients import model
from skill_evals.solvers.clients.programs import version_of
from support import streams
from support.project import json_lines, run
from support.scenario_suite import BEHAVIOURS, write_scenario

LONGEST_TEXT = 500
# Codex's records of its own set-up, which are large and say nothing of what was done.
SET_UP = ("world_state", "turn_context", "additional_tools", "thread_settings_applied")
BULKY = ("base_instructions", "internal_chat_message_metadata_passthrough")


def shortened(value):
    """Without the client's own prompts, but with the list of skills that ends one of them."""
    if isinstance(value, dict):
        return {key: shortened(each) for key, each in value.items() if key not in BULKY}
    if isinstance(value, list):
        return [shortened(each) for each in value]
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        skills = re.search(r"### Available skills\n.*", value, re.DOTALL)
        return f"{value[:100]} (cut) {skills[0] if skills else ''}"
    return value


def sessions_in(home):
    return {
        path.relative_to(home).as_posix(): [
            record
            for record in json_lines(path.read_text(encoding="utf-8"))
            if record["type"] not in SET_UP and record["payload"].get("type") not in SET_UP
        ]
        for path in sorted(home.glob(".codex/sessions/**/*.jsonl"))
    }


def rows_in(home):
    tables = {}
    for path in home.glob(".local/share/opencode/opencode*.db"):
        with closing(sqlite3.connect(path)) as database:
            database.row_factory = sqlite3.Row
            for table, columns in streams.TABLES.items():
                tables[table] = [
                    {k: json.loads(v) if k == "data" else v for k, v in dict(row).items()}
                    for row in database.execute(f"select {columns} from {table}")
                ]
    return tables


def one_record_a_line(value):
    if isinstance(value, dict):
        pairs = (f"{json.dumps(key)}: {one_record_a_line(each)}" for key, each in value.items())
        return "{\n" + ",\n".join(pairs) + "\n}"
    if isinstance(value, list):
        return "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"
    return json.dumps(value)


@pytest.mark.parametrize(("client", "session"), streams.SESSIONS)
def test_capture(project, scripted, monkeypatch, client, session):
    scripted.script, consent = streams.SESSIONS[client, session]
    streams.write_task(project, streams.NO_PROBE)
    read, captured = model.read_events, []

    def capture(done, turn, kind):
        sample = {
            "client": version_of(
                shutil.which(client.removesuffix("-direct")), SimpleNamespace(kind=kind)
            ),
            "status": done.status,
            "stderr": done.stderr,
            "stdout": shortened(json_lines(done.stdout)),
            "sessions": shortened(sessions_in(turn.workspace.home)),
            "database": shortened(rows_in(turn.workspace.home)),
        }
        root = turn.workspace.root
        text = one_record_a_line(sample).replace(str(root), "/TRIAL")
        # Claude Code and OpenCode also spell the path with dashes, or without its first slash.
        captured.append(re.sub(rf"(?:tmp\W)?{root.name.replace('_', '.')}", "TRIAL", text))
        return read(done, turn, kind)

    monkeypatch.setattr(model, "read_events", capture)
    run(streams.TASK, "--model", streams.MODELS[client], consent)
    [text] = captured
    (streams.FOLDER / client).mkdir(parents=True, exist_ok=True)
    (streams.FOLDER / client / f"{session}.json").write_text(f"{text}\n", encoding="utf-8")


@pytest.mark.parametrize("behaviour", ["well", "deletes too much"])
def test_capture_a_run_of_the_scenario(project, scripted, monkeypatch, behaviour):
    write_scenario(project, monkeypatch)
    scripted.script, verdict, _ = BEHAVIOURS[behaviour]
    models = (f"--model={streams.MODELS[client]}" for client in ("claude", "codex", "opencode"))
    consent = ("--sandbox", "--allow-commands")
    done = run("skills/disk-cleaner", *models, *consent, "--jobs=1", "--out=log")
    assert done.verdicts == [verdict] * 3
    log = streams.FOLDER / f"scenario-{behaviour.replace(' ', '-')}.jsonl"
    log.write_text(project.read("log"), encoding="utf-8")
