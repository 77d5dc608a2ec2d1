"""Rules on what a skill says, and whether it would work elsewhere. Code spans are not prose."""

import re
from collections.abc import Iterator

from skill_evals.audit.lint.rule import RuleSet, Severity, lowered
from skill_evals.audit.lint.skill import VENDOR, Skill, matches
from skill_evals.core.errors import Problem
from skill_evals.core.formatting import show
from skill_evals.core.placeholders import PLACEHOLDER

RULES = RuleSet[Skill]()

_ADVISED_LINES = 500
_UNFINISHED = re.compile(
    rf"{re.escape(PLACEHOLDER)}|(?:^|[.:(\[] ?)(?:TODO|FIXME|TBD)(?::|\(\w+\)|\W*$)"
    r"|\[(?:TODO|TBD|FILL IN|INSERT)\b|(?i:lorem ipsum)"
)
_HOST_TOOL = re.compile(
    r"\b(?:(?:Bash|Read|Write|Edit|Glob|Grep|Task|Agent) tool|WebFetch|WebSearch|TodoWrite"
    r"|AskUserQuestion|NotebookEdit|MultiEdit|apply_patch|run_shell_command|mcp__\w+)\b"
)
_SOMEONES_HOME = re.compile(
    r"(?<![\w/.~-])(?:/Users/|/home/|[A-Z]:\\Users\\)"
    r"(?!(?i:you\w*|me|my\w*|user\w*|name|runner|example|node|app|appuser|ubuntu|vscode|ec2-user"
    r"|linuxbrew|shared|public)\b)[\w.-]*\w"
)
_ANYONES_HOME = re.compile(r"(?<![\w~])~/[\w./-]*\w")


@RULES.add("no-suite", Severity.NOTE, habit=True)
def _no_suite(skill: Skill) -> Iterator[Problem]:
    """No suite in the project tests a skill.

    Why: An edit can break it, and nothing will say so.
    Fix: Start one with `skill-eval new step`.
    """
    if not (skill.has_suite or skill.original):
        yield Problem(skill.path, f"No suite tests {skill.path.parent.name}.")


@RULES.add("unfinished-skill", Severity.WARNING)
def _unfinished(skill: Skill) -> Iterator[Problem]:
    """A skill's prose has a leftover placeholder, such as `TODO:` or lorem ipsum.

    Why: The model reads it as an instruction.
    Fix: Write what is missing, or delete the line.
    """
    for passage in skill.prose:
        if found := _UNFINISHED.search(passage.text):
            rest = passage.text[found.start() :].lstrip(".: ")
            yield Problem(skill.path, f"Left over: {show(rest, 70)}.", passage.line)


@RULES.add("vendor-name", Severity.NOTE)
def _vendor_name(skill: Skill) -> Iterator[Problem]:
    """A skill's prose names a vendor or a model.

    Why: Another model may take the instruction as meant for someone else.
    Fix: Say "you" or "the agent". A skill for one host only names it under `compatibility`.
    """
    if not skill.is_for_one_host:
        yield from skill.one_problem("It names", matches(VENDOR, skill.prose))


@RULES.add("host-tool", Severity.NOTE)
def _host_tool(skill: Skill) -> Iterator[Problem]:
    """A skill's prose names a tool that only one host has.

    Why: An agent on another host has no such tool.
    Fix: Name the action, such as "read the file".
    """
    if not skill.is_for_one_host:
        yield from skill.one_problem("It names", matches(_HOST_TOOL, skill.prose))


@RULES.add("home-path", Severity.WARNING)
def _home_path(skill: Skill) -> Iterator[Problem]:
    """A skill has a path in one user's home folder. One in prose that starts with `~/` is a note.

    Why: Other people's machines, and CI, do not have it.
    Fix: Give the path from the project's root or the skill's folder.
    """
    if not any(part in skill.document.text for part in ("Users", "/home/", "~/")):
        return
    named = matches(_SOMEONES_HOME, [*skill.prose, *skill.body.code_lines])
    for problem in skill.one_problem("It names", [*named, *matches(_ANYONES_HOME, skill.prose)]):
        yield problem if named else lowered(problem)


@RULES.add("long-skill", Severity.NOTE, habit=True)
def _long_skill(skill: Skill) -> Iterator[Problem]:
    """A SKILL.md has 500 lines or more, against the specification's advice.

    Why: All of it is loaded each time that the skill is used.
    Fix: Move reference material into files that the skill links to.
    """
    if (lines := skill.document.text.rstrip().count("\n") + 1) >= _ADVISED_LINES:
        yield Problem(skill.path, f"It has {lines:,} lines.", _ADVISED_LINES)
