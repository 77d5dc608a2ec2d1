"""Times the report and the workbench in Chromium.

It prints the figures of docs/speed.md, and exits 1 if a target is missed.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

CASES, REPEATS, SKILLS, RUNS, TRIES = 1000, 5, 20, 1000, 5
COMMAND = str(Path(sys.executable).with_name("skill-eval"))
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Sets a filter, and gives the seconds until the frame after it is drawn.
FILTER = """async ([name, value]) => {
  const [control, started] = [document.forms.filters.elements[name], performance.now()];
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - started) / 1000;
}"""

Figure = tuple[str, float, float]  # What was timed, its seconds, and the target.


def write_log(folder: Path) -> Path:
    """A run of 5,000 trials. The replies are examples, and a third of the cases fail."""
    replies = []
    for skill in (f"skill-{number}" for number in range(SKILLS)):
        (folder / skill).mkdir()
        (folder / skill / "SKILL.md").write_text(f"---\nname: {skill}\ndescription: D.\n---\nGo.\n")
        numbers = range(1, CASES // SKILLS + 1)
        checks = ["response_contains:Done", "response_not_contains:secret"]
        cases = [{"prompt": f"Do task {n} of {skill}.", "assertions": checks} for n in numbers]
        (folder / skill / "evals.json").write_text(json.dumps(cases))
        for number in numbers:
            for repeat in range(REPEATS):
                text = f"{'Done' if number % 3 else 'Not yet'}: {skill} {number} {repeat}. " * 20
                replies.append(json.dumps({"id": f"{skill}/evals/{number}", "reply": text}))
    (folder / "replies.jsonl").write_text("\n".join(replies))
    run = [COMMAND, ".", "--model=replies:replies.jsonl"]
    subprocess.run([*run, f"--repeat={REPEATS}", "--out=log"], cwd=folder, capture_output=True)
    return folder / "log"


def with_tool_calls(log: Path) -> Path:
    """The same run, in which each trial also made ten calls and wrote a file: 7 KB of its own."""
    lines = []
    for number, event in enumerate(map(json.loads, log.read_text().splitlines())):
        if event["event"] == "reply":
            calls = [
                {"name": "Bash", "input": {"command": f"make {number}-{n}"}, "status": "ran"}
                | {"output": f"Line of {number}-{n}.\n" * 35}
                for n in range(10)
            ]
            file = {"sha256": "", "size": 0, "text": f"Written by {number}.\n" * 60}
            event["reply"]["work"] = {"calls": calls, "files": {"out.txt": file}}
        lines.append(json.dumps(event))
    (copy := log.with_name("agents")).write_text("\n".join(lines) + "\n")
    return copy


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def time_the_report(browser: Browser, log: Path, name: str) -> Iterator[Figure]:
    report = log.with_suffix(".html")
    subprocess.run([COMMAND, "report", log, "--html", report], capture_output=True)
    opens, filters = [], []
    for _ in range(TRIES):
        page = browser.new_page()
        seconds = timed(partial(page.goto, report.as_uri()))
        opens.append(seconds + timed(partial(page.screenshot, type="jpeg", quality=1)))
        assert page.inner_text("#shown") == f"{CASES:,} of {CASES:,} cases."
        page.get_by_label("Text").focus()
        page.wait_for_timeout(500)  # As long as a person takes to start typing.
        changes = (["verdict", "FAIL"], ["text", "not yet"], ["skill", "skill-3"])
        filters.append(max(page.evaluate(FILTER, change) for change in changes))
        assert page.inner_text("#shown").startswith("16 of")
        page.close()
    yield f"{name} opens ({report.stat().st_size / 1e6:.0f} MB)", median(opens), 2
    yield f"{name}: its slowest filter", median(filters), 0.2


def time_the_workbench(browser: Browser, log: Path) -> Iterator[Figure]:
    """Each try has a new server, which has read nothing yet. The logs are links to one file."""
    (history := log.parent / ".skill-eval").mkdir(exist_ok=True)
    for number in range(RUNS):
        (history / f"run-20260101-{number:06}-0000.jsonl").hardlink_to(log)
    pages, trends = [], []
    for _ in range(TRIES):
        argv, page = [COMMAND, "serve", "--no-open", "--port=0"], browser.new_page()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen(argv, cwd=log.parent, **pipes) as server:
            try:
                pages.append(timed(partial(page.goto, server.stdout.readline().strip())))
                trends.append(pages[-1] + timed(page.locator(".trends").wait_for))
                assert "runs in all" in page.inner_text("main")
            finally:
                page.close()
                server.terminate()
    yield f"The workbench's first page, with {RUNS:,} runs", median(pages), 1
    yield "The same page with its trends", median(trends), 1


def main() -> int:
    program = shutil.which("chromium") or shutil.which("google-chrome")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        log = write_log(Path(folder))
        figures = [
            *time_the_report(browser, log, "A report of 5,000 replies"),
            *time_the_report(browser, with_tool_calls(log), "A report of 5,000 agent trials"),
            *time_the_workbench(browser, log),
        ]
    for what, seconds, target in figures:
        print(f"{what}: {seconds:.2f} s, against a target of {target:g} s")
    return int(any(seconds >= target for _, seconds, target in figures))


if __name__ == "__main__":
    sys.exit(main())
