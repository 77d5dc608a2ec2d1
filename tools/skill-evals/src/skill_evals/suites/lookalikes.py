"""Files that look like suites and are not read. They are named, so that none drops out unseen."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from skill_evals.core.errors import Problem
from skill_evals.suites.readers.format import mentions
from skill_evals.suites.readers.plugin_evals import CASE_YAML, GRADERS, PROMPT_MD, is_a_grader
from skill_evals.suites.readers.tasks import may_be_routing_cases

_SUFFIXES = (".json", ".jsonl", ".jsonc", ".json5", ".yaml", ".yml", ".csv", ".toml")
_ABOUT_TESTS = re.compile(r"eval|trigger|promptfoo|^(?:test[-_]?)?cases?\b|^tasks?$|dataset", re.I)
_INPUT_KEY = re.compile(
    rb"""\b(?:prompts?|question|tasks?|query|input|stimuli|commands|turns)["']?\s*[:,=]"""
)
_CHECK_KEY = re.compile(
    rb"""\b(?:assert\w*|expect\w*|ground_truth|should_\w+|must_not|graders?|rubric|metrics)\b"""
)
_KNOWN_NAMES = re.compile(r"(?:evals?|case|trigger_tests|promptfooconfig)\.\w+(?:\.txt)?", re.I)
_OUR_OUTPUT = re.compile(
    rb'\{"(?:event|label|note)"|\{\s+"version": \d+,\s+"(?:key|exit_status|judging)"'
)
_UNSUPPORTED = {
    "cases on which of a skill's guides is chosen": rb'"expected_guide"\s*:',
    "cases on whether a guide is enough": rb'"answerable_from_guide"\s*:',
}
_OF_A_STEP = ("rubric.yaml", "output-schema.json", "assertions.json")
_ENOUGH_BYTES = 100_000


def lookalikes(folder: Path, unread: Sequence[Path]) -> Iterator[Problem]:
    """`unread` are the folder's files that no reader takes."""
    for path in unread:
        if path.name == PROMPT_MD and "evals" in folder.parts[-3:-1]:
            if not (folder / CASE_YAML).exists():
                yield Problem(
                    path, f"has no {GRADERS} folder beside it, so it is not read as a case."
                )
        elif path.name.lower() == PROMPT_MD and "evals" in folder.parts[-3:-1]:
            yield Problem(path, f"is not read as a case. Did you mean {PROMPT_MD}?")
        elif path.name == GRADERS and _has_graders_and_no_case(folder):
            yield Problem(path, f"has no {PROMPT_MD} or {CASE_YAML} beside it, so it is not read.")
        elif path.name in _OF_A_STEP and _holds_other_cases(folder):
            yield Problem(path, "is read only in a step's fixtures folder, and does nothing here.")
        elif _may_be_about_tests(path) and (name := _known_format(path)):
            yield Problem(path, f"holds {name}, a format that is not supported. It is not read.")
        elif may_be_routing_cases(path):
            advice = 'It needs "test_cases", each with an "expected_skill".'
            yield Problem(path, f"looks like routing cases, and is not read. {advice}")
        elif _may_be_about_tests(path) and _looks_like_cases(path):
            advice = "If it has the keys of evals.json, name it so, or give its path."
            yield Problem(path, f"looks like a suite, and is not read. {advice}")


def cases_inside(case: Path) -> Iterator[Problem]:
    """The plugin evals below the folder of one. All that is there belongs to the outer one."""
    for graders in sorted(case.glob(f"*/**/{GRADERS}")):
        if any((graders.parent / name).exists() for name in (PROMPT_MD, CASE_YAML)):
            yield Problem(graders.parent, "is a case inside a case, and is not run. Move it up.")


def _holds_other_cases(folder: Path) -> bool:
    return (folder / "evals.json").exists() or any(folder.glob("*/fixtures/case-*"))


def _has_graders_and_no_case(folder: Path) -> bool:
    if (folder / PROMPT_MD).exists() or (folder / CASE_YAML).exists():
        return False
    return "evals" in folder.parts[-3:-1] and any(map(is_a_grader, folder.glob(f"{GRADERS}/*.md")))


def _may_be_about_tests(path: Path) -> bool:
    # Some editors add .txt to the name that they were given.
    if not path.name.lower().removesuffix(".txt").endswith(_SUFFIXES) or path.name.startswith("."):
        return False
    if path.stem in ("test", "tests") or path.parent.parent.name == "evals":
        return True
    return bool(_ABOUT_TESTS.search(path.stem) or _ABOUT_TESTS.search(path.parent.name))


def _known_format(path: Path) -> str | None:
    if path.name.startswith("promptfooconfig"):
        return "a promptfoo configuration"
    known = (name for name, mark in _UNSUPPORTED.items() if mentions(path, mark, or_is_empty=False))
    return next(known, None)


def _looks_like_cases(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(_ENOUGH_BYTES).replace(b"\0", b"")
    except OSError:
        return True
    if _OUR_OUTPUT.match(start):
        return False
    is_a_side_file = path.parent.parts[-2:] == ("evals", "metadata")
    by_its_name = _KNOWN_NAMES.fullmatch(path.name) or is_a_side_file
    clues = [by_its_name, _INPUT_KEY.search(start), _CHECK_KEY.search(start)]
    is_on_triggers = path.parent.name == "evals" and "trigger" in path.stem.lower()
    return sum(map(bool, clues)) >= 2 or b"should_trigger" in start or is_on_triggers
