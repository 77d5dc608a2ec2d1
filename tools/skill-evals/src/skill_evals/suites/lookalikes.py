"""Files that look like suites and are not read. They are named, so that none drops out unseen."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from skill_evals.core.errors import Problem

_SUFFIXES = (".json", ".jsonl", ".jsonc", ".json5", ".yaml", ".yml", ".csv", ".toml")
_ABOUT_TESTS = re.compile(r"eval|trigger|promptfoo|^(?:test[-_]?)?cases?\b|^tasks?$|dataset", re.I)
_INPUT_KEY = re.compile(
    rb"""\b(?:prompts?|question|tasks?|query|input|stimuli|commands)["']?\s*[:,=]"""
)
_CHECK_KEY = re.compile(
    rb"""\b(?:assert\w*|expect\w*|ground_truth|should_\w+|must_not|graders?|rubric|metrics)\b"""
)
_KNOWN_NAMES = re.compile(r"(?:evals?|case|trigger_tests|promptfooconfig)\.\w+", re.IGNORECASE)
_OUR_OUTPUT = re.compile(
    rb'\{"(?:event|label)"|\{\s+"version": \d+,\s+"(?:key|exit_status|judging)"'
)
_ENOUGH_BYTES = 100_000


def lookalikes(folder: Path, unread: Sequence[Path]) -> Iterator[Problem]:
    """`unread` are the folder's files that no reader takes."""
    for path in unread:
        if _looks_like_cases(path):
            advice = "If it has the keys of evals.json, name it so, or give its path."
            yield Problem(path, f"looks like a suite, and is not read. {advice}")
        elif path.name == "prompt.md" and (folder / "graders").is_dir():
            yield Problem(path, "looks like a case in another tool's format, and is not read.")


def _looks_like_cases(path: Path) -> bool:
    if path.suffix.lower() not in _SUFFIXES or path.name.startswith("."):
        return False
    if not (_ABOUT_TESTS.search(path.stem) or _ABOUT_TESTS.search(path.parent.name)):
        return False
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(_ENOUGH_BYTES).replace(b"\0", b"")
    except OSError:
        return True
    if _OUR_OUTPUT.match(start):
        return False
    clues = [_KNOWN_NAMES.fullmatch(path.name), _INPUT_KEY.search(start), _CHECK_KEY.search(start)]
    return sum(map(bool, clues)) >= 2 or b"should_trigger" in start
