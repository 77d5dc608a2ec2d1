"""Checks on an exercise's files: what they say, and what a command makes of them."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skill_evals.core.errors import SkillEvalError
from skill_evals.core.files import create_files
from skill_evals.core.formatting import fold, listed, show
from skill_evals.core.yamltext import parse_yaml
from skill_evals.course.attempt import Attempt
from skill_evals.course.catalogue import TASK, is_under
from skill_evals.skill.document import SKILL_FILE

ANSWERS = "answers.yaml"
_SECONDS = 60
_LINES_QUOTED = 12
# With no key, a check that runs on every save cannot spend money.
_WITHHELD = re.compile("^GITHUB_|KEY|TOKEN")
_NOTES = ("Log: ", "Replayed from", "After a fix: ", "To see why: ")
# What the harness would read, and so could change a result. Any other new file is the learner's.
_READ_BY_THE_HARNESS = re.compile(rf"(?:^|/)(?:fixtures/|{SKILL_FILE}$)")


def only_allowed_edits(attempt: Attempt) -> Iterator[str]:
    exercise = attempt.exercise
    editable = exercise.spec["editable"]
    added = filter(_READ_BY_THE_HARNESS.search, attempt.files.keys() - exercise.starter.keys())
    for name in (*exercise.starter, *sorted(added)):
        then, now = exercise.starter.get(name), attempt.files.get(name)
        if name != TASK and not is_under(name, editable) and not _same(then, now):
            what = "is gone" if now is None else "has changed"
            if then is None:
                what = "is new"
            yield (
                f"{name} {what}, but this exercise is solved in {listed(editable)} alone. "
                f"Undo that, or start again with `skill-eval learn reset {exercise.name}`."
            )


def _same(then: str | None, now: str | None) -> bool:
    """Whether two files are the same, apart from white space and the layout of JSON."""
    if then is None or now is None or then.split() == now.split():
        return (then is None) == (now is None)
    try:
        return json.dumps(json.loads(then)) == json.dumps(json.loads(now))
    except (ValueError, RecursionError):
        return False


def quiz(attempt: Attempt, questions: dict[str, Any]) -> Iterator[str]:
    given = parse_yaml(Path(ANSWERS), attempt.files.get(ANSWERS, "")).value
    for name, question in questions.items():
        answer = given.get(name) if isinstance(given, dict) else None
        if answer in (None, "", "?"):
            yield f"{ANSWERS} has no answer to {name} yet."
        elif _plain(answer) != _plain(question["answer"]):
            known = {_plain(wrong): why for wrong, why in question.get("wrong", {}).items()}
            advice = known.get(_plain(answer), question["think"])
            yield f"{name}: {show(answer)} is not it. {advice}"


def _plain(answer: Any) -> str:
    if isinstance(answer, bool):
        return "yes" if answer else "no"
    items = answer if isinstance(answer, list) else str(answer).split(",")
    return ", ".join(sorted(fold(str(item)) for item in items))


def file(attempt: Attempt, wanted: dict[str, Any]) -> Iterator[str]:
    text = attempt.files.get(wanted["path"])
    sound = text is None if wanted.get("absent") else text is not None and _fits(text, wanted)
    if not sound:
        yield f"{wanted['path']}: {wanted['says']}"


def _fits(text: str, wanted: dict[str, Any]) -> bool:
    def found(pattern: str) -> bool:
        return re.search(pattern, text, re.IGNORECASE | re.MULTILINE) is not None

    return all(map(found, wanted.get("has", ()))) and not any(map(found, wanted.get("lacks", ())))


def run(attempt: Attempt, wanted: dict[str, Any]) -> Iterator[str]:
    """Run a command on a copy of the exercise, and check its exit status and output."""
    arguments = [word for part in shlex.split(wanted["args"]) for word in _expanded(attempt, part)]
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, attempt.folder.name)
        files = attempt.files | wanted.get("with", {})
        create_files({copy / name: text for name, text in files.items()})
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", "skill_evals.runner", *arguments],
                cwd=copy,
                env={name: v for name, v in os.environ.items() if not _WITHHELD.search(name)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                timeout=_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise SkillEvalError(f"skill-eval {wanted['args']} ran for over a minute.") from None
    printed = done.stdout + done.stderr
    if done.returncode != wanted["exit"] or not _fits(printed, wanted):
        lines = [line for line in printed.splitlines() if not line.startswith(_NOTES)]
        quoted = "".join(f"\n  | {line}" for line in lines[-_LINES_QUOTED:])
        yield f"{wanted['says']}\nThe check's own run exited with {done.returncode}:{quoted}"


def _expanded(attempt: Attempt, word: str) -> list[str]:
    """`@FILE` stands for the words that the learner wrote there, less its comments."""
    if not word.startswith("@"):
        return [word.replace("{python}", shlex.quote(Path(sys.executable).as_posix()))]
    try:
        words = shlex.split(attempt.files.get(word[1:], "").replace("\\\n", " "), comments=True)
    except ValueError as error:
        raise SkillEvalError(f"{word[1:]} cannot be read as a command line: {error}.") from None
    return words[1:] if words[:1] == ["skill-eval"] else words
