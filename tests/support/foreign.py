"""Runs suites in other tools' formats on a scripted agent, with a judge that follows one rule."""

import json
import re

import yaml

from support.project import run
from support.scripted_model import ScriptedModel, Tool

AGENT = ("--model=anthropic:agent", "--tools=all", "--allow-commands")
JUDGE = "--judge=anthropic:judge"


class JudgingModel(ScriptedModel):
    """Asked with no tools it is a judge, for whom a check holds if what it is shown says GOOD."""

    def next_move(self, body):
        if body.get("tools"):
            return super().next_move(body)
        content = body["messages"][0]["content"]
        text = content if isinstance(content, str) else content[0]["text"]
        data, _, token = text.rpartition("\n\nThe token is ")
        if not data:  # Claude Code's own judge, which shows the new work last.
            return (
                "PASS" if "GOOD" in re.split("Agent output|NEW trajectory:", text)[-1] else "FAIL"
            )
        shown = json.loads(data)
        verdicts = [
            {"check": each["check"], "reason": "By the rule.", "holds": _is_good(each, shown)}
            for each in shown["checks"]
        ]
        return json.dumps({"token": token, "verdicts": verdicts})


def _is_good(check, shown):
    return "GOOD" in json.dumps(check["candidate"] if "candidate" in check else shown["answer"])


def write(path, content="text"):
    return Tool(
        {
            "Write": {"file_path": path, "content": content},
            "write": {"filePath": path, "content": content},
            "write_file": {"path": path, "content": content},
        }
    )


def read(path):
    return Tool(
        {"Read": {"file_path": path}, "read": {"filePath": path}, "read_file": {"path": path}}
    )


def as_yaml(value):
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True)


def markdown(keys, body=""):
    return f"---\n{as_yaml(keys)}---\n{body}\n"


def verdicts(output):
    """By the last part of each case's id."""
    found = re.findall(r"^(PASS|FAIL|ERROR|MANUAL|SKIP) +(\S+)", output.out, re.MULTILINE)
    return {case_id.rpartition("/")[2]: verdict for verdict, case_id in found}


def both_ways(model, good, bad, path="."):
    """The verdicts of the cases `good` and `bad`, whose prompts are "Do good." and "Do bad."."""
    model.script = {r"Do good\.": good, r"Do bad\.": bad}
    done = run(path, *AGENT, JUDGE, "-v")
    assert "cannot pass" not in done.err, done.err
    assert verdicts(done) == {"good": "PASS", "bad": "FAIL"}, done.out + done.err
