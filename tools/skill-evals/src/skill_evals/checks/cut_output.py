"""Tests the output of a call, of which the client may have kept only a part."""

import re

from skill_evals.checks.agent import fits
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.matchers.logic import AllOf, has_a_negation
from skill_evals.core.calls import ENDED_EARLY, IN_THE_BACKGROUND

ONLY_A_PART = "its output is not all known, as it was too long, was ended or ran in the background"
# What the tool loop, Claude Code, Codex and OpenCode put in place of what they leave out.
_WAS_CUT = re.compile(
    r"^\([\d,]+ more characters are not shown\)\Z"
    r"|^\.\.\. \[\d+ (?:lines|characters) truncated\] \.\.\.$|\A<persisted-output>"
    r"|…\d+ (?:tokens|chars) truncated…|^\.\.\. command output truncated for persistence \.\.\.$"
    r"|^\.\.\.(?:output|\d+ (?:lines|bytes)) truncated\.\.\.$"
    rf"|{IN_THE_BACKGROUND}|{ENDED_EARLY}",
    re.MULTILINE,
)


def fits_output(matcher: Matcher, output: str, *, is_diverted: bool = False) -> bool | None:
    """What is found in a part is in the whole. It is None if the rest could decide."""
    if isinstance(matcher, AllOf):
        return all_hold(
            [fits_output(part, output, is_diverted=is_diverted) for part in matcher.parts]
        )
    fitted = fits(matcher, output)
    forbids_text = has_a_negation(matcher)
    return None if fitted == forbids_text and (is_diverted or was_cut(output)) else fitted


def all_hold(answers: list[bool | None]) -> bool | None:
    """None stands for an answer that is not known."""
    if False in answers:
        return False
    return None if None in answers else True


def without_line_numbers(output: str) -> str:
    """As a client's tool for reading puts them before each line."""
    return re.sub(r"(?m)^ *\d+(?:\t|: ?)", "", output)


def was_cut(output: str) -> bool:
    return _WAS_CUT.search(output) is not None
