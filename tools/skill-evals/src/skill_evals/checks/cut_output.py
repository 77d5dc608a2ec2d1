"""Tests the output of a call, of which the client may have kept only a part."""

import re

from skill_evals.checks.agent import UnobservedError, fits
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.matchers.logic import Not

# What the tool loop, Claude Code, Codex and OpenCode put in place of what they leave out.
_WAS_CUT = re.compile(
    r"^\([\d,]+ more characters are not shown\)\Z"
    r"|^\.\.\. \[\d+ (?:lines|characters) truncated\] \.\.\.$|\A<persisted-output>"
    r"|…\d+ (?:tokens|chars) truncated…|^\.\.\. command output truncated for persistence \.\.\.$"
    r"|^\.\.\.(?:output|\d+ (?:lines|bytes)) truncated\.\.\.$",
    re.MULTILINE,
)


def fits_output(matcher: Matcher, output: str) -> bool:
    """What is found in a part is in the whole. What is not found may be in the rest."""
    fitted = fits(matcher, output)
    forbids_text = any(isinstance(part, Not) for part in matcher.walk())
    if fitted == forbids_text and _WAS_CUT.search(output):
        cause = "the output was too long for the agent, and only a part of it is known"
        raise UnobservedError(f"{cause}. Check its exit status, or use a checker")
    return fitted
