"""Runs the shell blocks of a Markdown page, in order and in one shell."""

import base64
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

BLOCK = re.compile(r"^(<!-- not run: .+ -->\n)?```(sh|console)\n((?s:.*?))^```$", re.MULTILINE)
SAVED = re.compile(r"^<!-- saved as: (.+) -->\n```\w*\n((?s:.*?))^```$", re.MULTILINE)
# A failed case is a fair thing to show. Wrong usage, or a command that is not found, is not.
RAN = {0, 1, 3}


@dataclass
class Step:
    command: str
    shown: str | None


def _as_a_command(saved):
    """A file that the page tells its reader to save."""
    encoded = base64.b64encode(saved[2].encode()).decode()
    return f"```sh\necho {encoded} | base64 --decode > {saved[1]}\n```"


def steps_of(page):
    text = SAVED.sub(_as_a_command, page.read_text(encoding="utf-8"))
    for skipped, kind, body in BLOCK.findall(text):
        if skipped:
            continue
        if kind == "sh":
            yield from (Step(line, None) for line in body.replace("\\\n", "").splitlines() if line)
        else:
            for entry in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                command, _, shown = entry.replace("\\\n", "").partition("\n")
                yield Step(command, shown)


def check_page(page, folder):
    """In shown output, `...` stands for any text."""
    steps = list(steps_of(page))
    script = "".join(f"{step.command}\nprintf '\\036%s\\036' $?\n" for step in steps)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        env={**os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert "Traceback" not in done.stderr
    parts = done.stdout.split("\x1e")
    for step, printed, status in zip(steps, parts[:-1:2], parts[1::2], strict=True):
        if not step.shown:
            assert int(status) in RAN, (step.command, done.stderr)
        if step.shown is not None:
            pattern = re.escape(step.shown.rstrip()).replace(re.escape("..."), ".*")
            assert re.fullmatch(pattern, printed.rstrip(), re.DOTALL), (
                f"$ {step.command}\n{printed}\n{done.stderr}"
            )
