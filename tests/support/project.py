"""Builds a small project on disk and runs the command line in it."""

import json
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from skill_evals.cli import cli

REPO = Path(__file__).parents[2]
SAMPLES = REPO / "tests" / "samples"
COMMAND = [sys.executable, "-m", "skill_evals.runner"]
FIXTURES = "evals/triage/classify/fixtures"
SECTION = "## Classify\n\nDecide whether the report is a BUG or a QUESTION."
OUTPUT_SPEC = 'Reply with JSON, for example {"class": "BUG"}.\n'
SKILL = f"""\
---
name: triage
description: Sorts reports. Use when one arrives.
---

# Triage

{SECTION}

## Reply

Thank the reporter.
"""


@dataclass
class Output:
    code: int
    out: str
    err: str

    @property
    def verdicts(self):
        return re.findall(r"^(PASS|FAIL|ERROR|MANUAL|SKIP) ", self.out, re.MULTILINE)

    @property
    def verdict(self):
        assert len(self.verdicts) == 1, self
        return self.verdicts[0]

    @property
    def ids(self):
        return re.findall(r"^(?:CASE:|PASS|FAIL|ERROR|MANUAL|SKIP) +(\S+)", self.out, re.MULTILINE)


def run(*arguments, stdin=None):
    done = CliRunner().invoke(cli, list(map(str, arguments)), stdin, catch_exceptions=False)
    return Output(done.exit_code, done.stdout, done.stderr)


def run_process(*arguments, **options):
    """Like `run`, in a process of its own."""
    argv = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(
        argv, capture_output=True, check=False, **{"encoding": "utf-8", **options}
    )
    return Output(done.returncode, done.stdout, done.stderr)


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


class Project:
    def __init__(self, root):
        self.root = root
        self.write("skills/triage/SKILL.md", SKILL)
        self.step()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2, ensure_ascii=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def step(self, name="classify", heading="## Classify"):
        fixtures = f"evals/triage/{name}/fixtures"
        config = {"skill_md": "skills/triage/SKILL.md", "step_heading": heading}
        self.write(f"{fixtures}/step-config.json", config)
        self.write(f"{fixtures}/output-spec.md", OUTPUT_SPEC)

    def step_file(self, name, content):
        return self.write(f"{FIXTURES}/{name}", content)

    def case(self, name="case-1", expected=None, report=None, step="classify", **meta):
        folder = f"evals/triage/{step}/fixtures/{name}"
        self.write(f"{folder}/report.md", report or f"The report of {name}.\n")
        self.write(f"{folder}/expected.json", {"class": "BUG"} if expected is None else expected)
        if meta:
            self.write(f"{folder}/case-meta.json", meta)
        return self.root / folder

    def cases(self, number, **options):
        for index in range(1, number + 1):
            self.case(f"case-{index}", **options)

    def script(self, source, name="model.py"):
        """A command that runs this Python source."""
        return shlex.join([Path(sys.executable).as_posix(), self.write(name, source).as_posix()])

    def replies(self, *replies, name="replies.jsonl"):
        """A model that gives the first reply to case-1, the second to case-2, and so on."""
        texts = [reply if isinstance(reply, str) else json.dumps(reply) for reply in replies]
        lines = [
            json.dumps({"id": f"triage/classify/case-{index}", "reply": text})
            for index, text in enumerate(texts, 1)
        ]
        self.write(name, "\n".join(lines))
        return f"replies:{name}"

    def grade(self, expected, reply, *flags):
        self.case(expected=expected)
        return run("evals", "--model", self.replies(reply), *flags)

    def events(self, log="run.jsonl", kind=None):
        return [event for event in json_lines(self.read(log)) if kind in (None, event["event"])]

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        argv = ["git", *identity, "-c", "commit.gpgsign=false", *arguments]
        return subprocess.run(
            argv, cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Change")

    def recordings(self, folder="recs"):
        return sorted((self.root / folder).rglob("*.json"))
