"""`make demo`: a skill fails, its transcript shows why, one line is edited, and runs are compared.

Every reply is a real model's, replayed from the recordings in examples/. The demo works on a copy.
"""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
COPY = Path(".skill-eval/demo")
SKILL = "skills/stale-issues/SKILL.md"
OLD, NEW = "unless it is important.", "unless its label is `security` or `pinned`."
REPLAY = "--replay recordings"


def say(text: str) -> None:
    print(f"\n\n{text}\n", flush=True)


def skill_eval(arguments: str) -> None:
    """These small models really do fail cases, so exit status 1 is no fault of the demo."""
    print(f"$ skill-eval {arguments}", flush=True)
    argv = [sys.executable, "-m", "skill_evals.runner", *shlex.split(arguments)]
    done = subprocess.run(argv, cwd=COPY, capture_output=True, encoding="utf-8", check=False)
    print(done.stdout, end="", flush=True)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)


def main() -> None:
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(EXAMPLES / "demo", COPY)
    shutil.copytree(EXAMPLES / "scenario", COPY / "scenario")
    (COPY.parent / ".gitignore").write_text("*\n", encoding="utf-8")

    say("1. A skill closes stale issues. Does it keep the ones that the maintainer wants kept?")
    skill_eval(f"evals --model smollm3-3b {REPLAY} --out before.jsonl")

    say("2. It closed the pinned roadmap. The transcript shows why.")
    skill_eval("show roadmap")

    say('3. The skill never says what is "important", so the model guessed. We edit that line.')
    text = (COPY / SKILL).read_text(encoding="utf-8")
    (COPY / SKILL).write_text(text.replace(OLD, NEW), encoding="utf-8")
    print(f"{SKILL}\n- Close it, {OLD}\n+ Close it, {NEW}\n")
    skill_eval(f"evals --model smollm3-3b {REPLAY} --out after.jsonl")

    say("4. More pass, but it still closes security reports. What changed, and how sure is that?")
    skill_eval("compare before.jsonl after.jsonl --html ../demo.html")

    say("5. A second skill does the closing, with a shell and a fake gh. Does it ask first?")
    its_own = "--config scenario/skill-eval.toml --replay scenario/recordings"
    skill_eval(f"scenario/skills --model smollm3-3b --tools all {its_own}")
    skill_eval("show asks-first")

    say("6. Does the edited skill behave the same on a smaller model?")
    skill_eval(f"evals --model smollm3-3b --model smollm2-1.7b {REPLAY}")

    say("Every reply above is a real one, replayed. Step 4's report is .skill-eval/demo.html.")


if __name__ == "__main__":
    main()
