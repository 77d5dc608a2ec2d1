"""Rules on what a skill says, and whether it would work elsewhere. Code spans are not prose."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from skill_evals.audit.lint.rule import RuleSet, Severity
from skill_evals.audit.lint.skill import MANY_SKILLS, Skill
from skill_evals.core.errors import Problem
from skill_evals.core.formatting import listed, show
from skill_evals.core.placeholders import PLACEHOLDER
from skill_evals.skill.markdown import Passage
from skill_evals.suites.project import is_inside

RULES = RuleSet[Skill]()

_ADVISED_LINES = 500
_ON_THE_WEB = re.compile(r"(?!file:)[a-z][a-z\d+.-]+:|//", re.IGNORECASE)
_SLOT = re.compile(r"[<>{}$*]|\.\.\.|…")
_UNFINISHED = re.compile(
    rf"{re.escape(PLACEHOLDER)}|(?:^|[.:(\[] ?)(?:TODO|FIXME|TBD)(?::|\(\w+\)|\W*$)"
    r"|\[(?:TODO|TBD|FILL IN|INSERT)\b|(?i:lorem ipsum)"
)
_VENDOR = re.compile(
    r"(?<![\w/.-])(?:Claude(?: Code)?|Anthropic|OpenAI|ChatGPT|GPT-?\d[\w.]*(?<!\.)|Gemini|Codex"
    r"|Copilot|DeepSeek|Qwen|Mistral|(?:Opus|Sonnet|Haiku|Llama) ?\d|claude-[a-z\d-]+\d"
    r"|gpt-\d[\w.-]*(?<!\.))(?![\w/]|\.\w)"
)
_HOST_TOOL = re.compile(
    r"\b(?:(?:Bash|Read|Write|Edit|Glob|Grep|Task|Agent) tool|WebFetch|WebSearch|TodoWrite"
    r"|AskUserQuestion|NotebookEdit|MultiEdit|apply_patch|run_shell_command|mcp__\w+)\b"
)
_SOMEONES_HOME = (
    r"(?<![\w/.~-])(?:/Users/|/home/|[A-Z]:\\Users\\)"
    r"(?!(?:you|me|user|username|name|runner)\b)[\w.-]*\w"
)
_ANY_HOME = re.compile(rf"{_SOMEONES_HOME}|(?<![\w~])~/[\w./-]*\w")


@RULES.add("no-suite", Severity.WARNING)
def _no_suite(skill: Skill) -> Iterator[Problem]:
    """No suite in the project tests a skill.

    Why: An edit can break it, and nothing will say so.
    Fix: Start one with `skill-eval new step`.
    """
    if not skill.has_suite:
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


@RULES.add("broken-link", Severity.WARNING)
def _broken_link(skill: Skill) -> Iterator[Problem]:
    """A skill links to a file that is not there.

    Why: The agent is sent to read something that it cannot find.
    Fix: Correct the path, or add the file.
    """
    in_project = ((link, to) for link, to in _local_links(skill) if is_inside(to, skill.root))
    missing = [link for link, to in in_project if not _exists(to)]
    yield from _one_finding(skill, "Nothing is at", missing)


@RULES.add("escaping-link", Severity.ERROR)
def _escaping_link(skill: Skill) -> Iterator[Problem]:
    """A skill links to a file outside the project.

    Why: It works on one machine at most, and sends the agent to files that nobody reviewed.
    Fix: Put the file in the skill's folder, or link to it by URL.
    """
    outside = [link for link, to in _local_links(skill) if not is_inside(to, skill.root)]
    yield from _one_finding(skill, "A link leads out of the project, to", outside)


@RULES.add("link-outside-skill", Severity.NOTE, habit_past=MANY_SKILLS)
def _link_outside_skill(skill: Skill) -> Iterator[Problem]:
    """A skill links to a file of the project outside its own folder.

    Why: The link breaks where the folder is installed alone.
    Fix: Move the file into the skill's folder, or link to it by URL.
    """
    folder = skill.path.parent.resolve()
    in_project = ((link, to) for link, to in _local_links(skill) if is_inside(to, skill.root))
    outside = [link for link, to in in_project if not is_inside(to, folder) and _exists(to)]
    yield from _one_finding(skill, "A link leaves the skill's folder, for", outside)


def _exists(path: Path) -> bool:
    return os.access(path, os.F_OK)  # Path.exists raises on a name that is too long.


def _local_links(skill: Skill) -> Iterator[tuple[Passage, Path]]:
    for link in skill.body.links:
        path = unquote(re.split("[#?]", link.text)[0])
        if path and "\0" not in path and not _ON_THE_WEB.match(path) and not _SLOT.search(path):
            elsewhere = re.match(r"file:|~|[A-Za-z]:", path)
            target = Path(skill.path.anchor) if elsewhere else skill.path.parent / path
            yield Passage(path, link.line), target


@RULES.add("vendor-name", Severity.WARNING)
def _vendor_name(skill: Skill) -> Iterator[Problem]:
    """A skill's prose names a vendor or a model.

    Why: Another model may take the instruction as meant for someone else.
    Fix: Say "you" or "the agent". A skill for one host only names it under `compatibility`.
    """
    if not _is_for_one_host(skill):
        yield from _one_finding(skill, "It names", _matches(_VENDOR, skill.prose))


@RULES.add("host-tool", Severity.WARNING)
def _host_tool(skill: Skill) -> Iterator[Problem]:
    """A skill's prose names a tool that only one host has.

    Why: An agent on another host has no such tool.
    Fix: Name the action, such as "read the file".
    """
    if not _is_for_one_host(skill):
        yield from _one_finding(skill, "It names", _matches(_HOST_TOOL, skill.prose))


@RULES.add("home-path", Severity.WARNING)
def _home_path(skill: Skill) -> Iterator[Problem]:
    """A skill's prose has a home-directory path, or a code block has one with a user's name.

    Why: Other people's machines, and CI, do not have it.
    Fix: Give the path from the project's root or the skill's folder.
    """
    in_code = _matches(re.compile(_SOMEONES_HOME), skill.body.code_lines)
    yield from _one_finding(skill, "It names", [*_matches(_ANY_HOME, skill.prose), *in_code])


@RULES.add("long-skill", Severity.NOTE, habit_past=MANY_SKILLS)
def _long_skill(skill: Skill) -> Iterator[Problem]:
    """A SKILL.md has 500 lines or more, against the specification's advice.

    Why: All of it is loaded each time that the skill is used.
    Fix: Move reference material into files that the skill links to.
    """
    if (lines := skill.document.text.rstrip().count("\n") + 1) >= _ADVISED_LINES:
        yield Problem(skill.path, f"It has {lines:,} lines.", _ADVISED_LINES)


def _is_for_one_host(skill: Skill) -> bool:
    keys = {} if isinstance(skill.frontmatter, Problem) else skill.frontmatter.value
    return _VENDOR.search(str(keys.get("compatibility", ""))) is not None


def _matches(pattern: re.Pattern[str], passages: Iterable[Passage]) -> list[Passage]:
    return [Passage(found[0], p.line) for p in passages for found in pattern.finditer(p.text)]


def _one_finding(skill: Skill, start: str, passages: Iterable[Passage]) -> Iterator[Problem]:
    """One problem that lists all the passages, since they usually have one cause."""
    lines: dict[str, int] = {}
    for passage in sorted(passages, key=lambda each: each.line):
        lines.setdefault(passage.text, passage.line)
    if lines:
        first = min(lines.values())
        names = [text if n == first else f"{text} (line {n})" for text, n in lines.items()]
        yield Problem(skill.path, f"{start} {listed(names)}.", first)
