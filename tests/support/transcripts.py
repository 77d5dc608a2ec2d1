"""Runs the shell blocks of a Markdown page, in order and in one shell."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

BLOCK = re.compile(r"^(<!-- not run: .+ -->\n)?```(sh|console)\n((?s:.*?))^```$", re.MULTILINE)
# A failed case is a fair thing to show. Wrong usage, or a command that is not found, is not.
RAN = {0, 1, 3}


@dataclass
class Step:
    command: str
    shown: str | None


def steps_of(page):
    for skipped, kind, body in BLOCK.findall(page.read_text(encoding="utf-8")):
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
