"""The keys of `evals.json` that we do not read. None of them is dropped without a word."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from skill_evals.core.jsontext import objects

_DESCRIBES = re.compile(
    r"_.*|\$.*|x-.*|(?:eval_|case_|test_)?(?:name|title|description|summary|notes?|comments?)"
    r"|trap|rationale|reason(?:ing)?|why|purpose|category|difficulty|priority|source|author|licen[sc]e"
    r"|(?:schema_)?version|metadata|case_set|created|updated|date"
)
_CHECKS = re.compile(
    r"expect|assert|must|should|forbid|require|check|criteri|rubric|grad|verif|valid|golden|answer"
    r"|^not_|contain|regex|pattern|match|negat|sensitive|flags|^(?:value|file|path|target|output)s?$"
    r"|^(?:min|max)|count|exit|evals|cases|tests|scorer|constraint|judge|evaluator|limit|budget"
    r"|disallow|prohibit|banned|^(?:fail|pass)_(?:if|when|unless)"
)
# Among notes, words such as "file" and "verified" are usual. So these are only names of checks.
_NAMES_A_CHECK = re.compile(
    r"assert(?:s|ions?)?|expect(?:s|ed|ations?)?|must_\w+|should_\w+|forbidden\w*|checks|checker"
    r"|expected_(?:output|behaviou?rs?|skill|files|answer|result|tools|tool_calls)|ground_truth"
    r"|(?:success_)?criteria|rubric|graders?|(?:not_)?contains"
)
_OFTEN_TYPED = ("expect", "expected", "expectations", "assertions", "must_not", "rubric")
_METADATA = "metadata"
_SETS_UP = re.compile(
    r"scaffold|set_?up|fixture|workspace|context|^env|mock|stub|turns|follow|message|conversation"
    r"|history|input|attach|image|system|tool|mcp|config|repo|^git$|template|seed|precondition"
    r"|prerequisite"
    r"|files|prompt|question|^task$|query|^skills$"
)


@dataclass(frozen=True)
class OtherKey:
    """A key that we do not read. If it `matters`, it looks like a check or a set-up.

    `file` is where it stands, if that may not be its case's own.
    """

    name: str
    matters: bool
    file: Path | None = None

    @property
    def warning(self) -> str:
        if self.matters:
            return f'"{self.name}" {self.why}.'
        return (
            f'"{self.name}" is not used. To say that it is only a note, rename it "_{self.name}".'
        )

    @property
    def why(self) -> str:
        if self.name.startswith(f"{_METADATA}."):
            return (
                f'looks like a check, and "{_METADATA}" is not read, so its case cannot pass. '
                f'Move it out or, if it is only a note, rename it "_{self.name.rpartition(".")[2]}"'
            )
        return (
            "looks like a check or a set-up, and is not supported, so its case cannot pass. "
            f'Say it with other keys or, if it is only a note, rename it "_{self.name}"'
        )


def other_keys(entry: dict[str, Any], used: Collection[str]) -> Iterator[OtherKey]:
    """Leaves out those that are empty, and those that only describe the case to people."""
    for key, value in entry.items():
        words = _in_snake_case(key)
        if key == _METADATA and key not in used:
            yield from _checks_in_metadata(value)
        if key not in used and value not in (None, "", [], {}) and not _DESCRIBES.fullmatch(words):
            is_misspelt = words != "expert" and get_close_matches(words, _OFTEN_TYPED, 1, 0.8)
            matters = _CHECKS.search(words) or _SETS_UP.search(words) or is_misspelt
            yield OtherKey(key, bool(matters))


def names_a_check(key: str) -> bool:
    return _NAMES_A_CHECK.fullmatch(_in_snake_case(key)) is not None


def _checks_in_metadata(metadata: Any) -> Iterator[OtherKey]:
    for place, part in objects(metadata):
        above = [step for step in place if isinstance(step, str)]
        if not any(step.startswith("_") or names_a_check(step) for step in above):
            for key, value in part.items():
                if names_a_check(str(key)) and value not in (None, "", [], {}):
                    yield OtherKey(".".join([_METADATA, *above, key]), matters=True)


def _in_snake_case(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower()
