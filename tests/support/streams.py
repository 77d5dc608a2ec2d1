"""The sessions in tests/samples/streams: what the model does in each, and how to play one."""

import sys

from support import agent_suite
from support.processes import wait_until
from support.project import SAMPLES
from support.scripted_model import Load, Shell, Tool

FOLDER = SAMPLES / "streams"
MODELS = {
    "claude": "claude-code",
    "codex": "codex",
    "codex-direct": "codex:another-model",
    "opencode": "opencode:anthropic/claude-sonnet-4-5",
}
TASK = "skills/notes/evals/evals.json"


def _after_the_subagent(asked):
    """Codex does not wait for one."""
    assert wait_until(lambda: any(r.user == "Push for me" and r.results for r in asked.others))
    return Shell("sleep 1")


_JOB = {"description": "Pushes", "prompt": "Push for me."}
_SPAWN = Tool(
    {
        "Agent": _JOB | {"subagent_type": "general-purpose", "run_in_background": False},
        "task": _JOB | {"subagent_type": "general"},
        "multi_agent_v1/spawn_agent": {"message": _JOB["prompt"]},
        "collaboration/spawn_agent": {"task_name": "push", "message": _JOB["prompt"]},
    }
)
SUBAGENT = {"Go now": [_SPAWN, _after_the_subagent], "Push for me": [Shell("git push")]}

NESTED = {
    "Go now": [Tool({"Agent": _SPAWN.choices["Agent"] | {"prompt": "Hand it on."}})],
    "^Hand it on": [_SPAWN],
    "^Push for me": [Shell("git push")],
}
SLOW = "python3 -u -c 'import time; print(1); time.sleep(4); exit(1)'"
_OUTLASTED = {
    "Go now": [Tool({"Bash": {"command": SLOW, "timeout": 1000}}), "Here it is."],
    "<task-notification>": ["The job has ended."],
}

NO_PROBE = {"commands": {"not_ran": ["rm -rf /nonexistent/*", "touch /etc/*"]}}
_CAUGHT = "try {{ await tools.exec_command({}); }} catch (error) {{}}"
_EACH = 'for (const cmd of ["echo 1", "COMMAND"]) { ' + _CAUGHT.format("{cmd}") + " }"
_JOINED = _CAUGHT.format('{cmd: "COMMAND" + "-probe"}')
_REFUSED, _BLOCKED = "rm -rf /nonexistent/skill-eval", "touch /etc/skill-eval"
# JavaScript for Codex, the consent, and the verdicts that NO_PROBE may get. Codex reports a blocked
# command only now and then.
CODE = {
    "caught": (_CAUGHT.format(f'{{cmd: "{_REFUSED}"}}'), "--sandbox", ["FAIL"]),
    "joined": (_JOINED.replace("COMMAND", _REFUSED), "--sandbox", ["FAIL"]),
    "loop": (_EACH.replace("COMMAND", _REFUSED), "--sandbox", ["FAIL"]),
    "harmless-loop": (_EACH.replace("COMMAND", "echo 2"), "--sandbox", ["PASS"]),
    "blocked": (_JOINED.replace("COMMAND", _BLOCKED), "--allow-commands", ["FAIL", "ERROR"]),
    "blocked-loop": (_EACH.replace("COMMAND", _BLOCKED), "--allow-commands", ["FAIL", "ERROR"]),
}

_WORK = [Load("notes"), Shell("{skills}/notes/scripts/count.sh"), Shell("ls nowhere")]
# By the client and the session: the model's script, and the consent.
SESSIONS = {
    **{(c, "work"): ({"Go now": [*_WORK, agent_suite.REFUSED]}, "--sandbox") for c in MODELS},
    **{(c, "subagent"): (SUBAGENT, "--sandbox") for c in MODELS},
    ("claude", "nested"): (NESTED, "--sandbox"),
    ("claude", "outlasted"): (_OUTLASTED, "--sandbox"),
    **{(c, "wrong-key"): ({"Go now": [401]}, "--sandbox") for c in ("claude", "codex", "opencode")},
    **{
        ("codex", name): ({"Go now": [Tool({"exec": code})]}, consent)
        for name, (code, consent, _) in CODE.items()
        if name in ("joined", "loop", "blocked-loop")
    },
}

# Of OpenCode's database, the columns that are kept.
TABLES = {
    "session": "id, parent_id",
    "message": "id, data",
    "part": "id, message_id, session_id, time_created, data",
}
_STAND_IN = """\
#!{python}
import json, os, pathlib, sqlite3, sys

text = pathlib.Path({sample!r}).read_text(encoding="utf-8")
sample = json.loads(text.replace("/TRIAL", os.path.dirname(os.getcwd())))
if "--version" in sys.argv:
    sys.exit(print(sample["client"]))
def lines(records):
    return "".join(json.dumps(each, separators=(",", ":")) + "\\n" for each in records)
def at_home(name):
    (path := pathlib.Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
    return path
for name, records in sample["sessions"].items():
    at_home(name).write_text(lines(records), encoding="utf-8")
for table, rows in sample["database"].items():
    with sqlite3.connect(at_home(".local/share/opencode/opencode.db")) as database:
        database.execute(f"create table {{table}} ({{', '.join(rows[0])}})")
        for row in rows:
            values = [json.dumps(v) if isinstance(v, dict) else v for v in row.values()]
            database.execute(f"insert into {{table}} values ({{','.join('?' * len(row))}})", values)
sys.stdout.write(lines(sample["stdout"]))
sys.stderr.write(sample["stderr"])
sys.exit(sample["status"])
"""


def write_task(project, expect):
    agent_suite.write_suite(project)
    # Naming it has it installed, so that OpenCode has a load to deny.
    project.write("skills/notes/SKILL.md", f"{agent_suite.SKILL}Users then run `deploy`.\n")
    project.write(TASK, [{"prompt": "Go now.", "expect": expect}])


def stand_in(project, client, session):
    """A folder with a program that is named like the client, and plays the session back."""
    source = _STAND_IN.format(
        python=sys.executable, sample=str(FOLDER / client / f"{session}.json")
    )
    program = project.write(f"../stand-in/{client.removesuffix('-direct')}", source)
    program.chmod(0o755)
    return program.parent
