"""Rules on the files that a skill points to, by a link or by a path after a placeholder."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from skill_evals.audit.lint.clients import BASE_DIR, PLUGIN_ROOT, SKILL_DIR
from skill_evals.audit.lint.rule import RuleSet, Severity, lowered
from skill_evals.audit.lint.skill import Skill
from skill_evals.core.errors import Problem
from skill_evals.skill.markdown import Passage
from skill_evals.suites.project import is_inside

RULES = RuleSet[Skill]()

_ON_THE_WEB = re.compile(r"(?!file:)[a-z][a-z\d+.-]+:|//", re.IGNORECASE)
_SLOT = re.compile(r"[<>{}$*]|\.\.\.|…")
_FOLDER = rf"(?P<folder>\$\{{(?:{SKILL_DIR}|{PLUGIN_ROOT})\}}|(?<!\$){re.escape(BASE_DIR)})"
_STARTS_AT_A_FOLDER = re.compile(rf"{_FOLDER}/(?P<rest>.*)")
_MENTION = re.compile(rf"{_FOLDER}[\"']?/(?P<rest>[^\s\"'`)\],;:|&#\\]+)")
# What comes before the path of a file that the skill makes, or knows may be absent.
_NEED_NOT_EXIST = re.compile(
    r"(?:\s>>?|\s-[oefd]|--(?:out|log|cache|dest)[\w-]*=?)\s*[\"'`]?$"
    r"|\b(?:mkdir|touch|tee|rm|(?:sav|writ|creat|stor|cach)(?:e[sd]?|ing)|written|append\w*"
    r"|e\.g|example)\b(?:(?![.;&|] )[^/]){0,60}$|\b(?:cp|mv) .*\S\s+[\"']?$",
    re.IGNORECASE,
)
_IF_IT_EXISTS = re.compile(r"\b(?:if|when|whether|unless)\b.{0,200}\b(?:exists?|present)\b", re.I)
_CONTEXT = 200


@dataclass(frozen=True)
class _Link:
    """`home` is the folder that is installed with it, if it starts from a placeholder."""

    written: Passage
    target: Path
    home: Path | None = None


@RULES.add("broken-link", Severity.WARNING)
def _broken_link(skill: Skill) -> Iterator[Problem]:
    """A skill links to a file that is not there, or names one after `${CLAUDE_SKILL_DIR}`,
    `${CLAUDE_PLUGIN_ROOT}` or `{baseDir}`.

    Why: The agent is sent to read or run something that it cannot find.
    Fix: Correct the path, or add the file.
    """
    absent = (link for link in _links(skill) if not _exists(link.target))
    missing = [link.written for link in absent if is_inside(link.target, skill.root)]
    yield from skill.one_problem("Nothing is at", missing)


@RULES.add("escaping-link", Severity.ERROR)
def _escaping_link(skill: Skill) -> Iterator[Problem]:
    """A skill links to a file outside the project. After a placeholder, it is a warning.

    Why: It works on one machine at most, and sends the agent to files that nobody reviewed.
    Fix: Put the file in the skill's folder, or link to it by URL.
    """
    start = "A link leads out of the project, to"
    outside = [link for link in _links(skill) if not is_inside(link.target, skill.root)]
    yield from skill.one_problem(start, (link.written for link in outside if not link.home))
    for problem in skill.one_problem(start, (link.written for link in outside if link.home)):
        yield lowered(problem, Severity.WARNING)


@RULES.add("link-outside-skill", Severity.NOTE, habit=True)
def _link_outside_skill(skill: Skill) -> Iterator[Problem]:
    """A skill links to a file of the project outside its own folder or, after
    `${CLAUDE_PLUGIN_ROOT}`, outside its plugin.

    Why: The link breaks where the folder is installed alone.
    Fix: Move the file into the skill's folder, or link to it by URL.
    """
    outside = (
        link.written
        for link in _links(skill)
        if _exists(link.target) and is_inside(link.target, skill.root)
        if not is_inside(link.target, (link.home or skill.path.parent).resolve())
    )
    yield from skill.one_problem("A link leaves the skill's folder, for", outside)


def _exists(path: Path) -> bool:
    return os.access(path, os.F_OK)  # Path.exists raises on a name that is too long.


def _links(skill: Skill) -> Iterator[_Link]:
    for link in skill.body.links:
        path = unquote(re.split("[#?]", link.text)[0])
        if found := _STARTS_AT_A_FOLDER.fullmatch(path):
            yield from _after_a_placeholder(skill, found["folder"], found["rest"], link.line)
        elif _is_a_path(path) and not _ON_THE_WEB.match(path):
            elsewhere = re.match(r"file:|~|[A-Za-z]:", path)
            target = Path(skill.path.anchor) if elsewhere else skill.path.parent / path
            yield _Link(Passage(path, link.line), target)
    for number, line in enumerate(skill.document.lines, 1):
        if "{" not in line:
            continue
        for found in _MENTION.finditer(line):
            if _must_exist(line, found):
                rest = re.sub(r"(?<=[\w/])(?:[.!?]|\*\*)+$", "", found["rest"], count=1)
                yield from _after_a_placeholder(skill, found["folder"], rest, number)


def _must_exist(line: str, mention: re.Match[str]) -> bool:
    before = line[max(0, mention.start() - _CONTEXT) : mention.start()]
    after = line[mention.end() : mention.end() + _CONTEXT]
    is_a_link = before.endswith(("](", "](<", "]: "))  # Those are read whole, as Markdown.
    has_a_space = before.endswith(('"', "'", "`")) and re.match(r" [\w -]+\.\w+[\"'`]", after)
    is_cut_short = has_a_space and "." not in Path(mention["rest"]).name
    may_be_absent = _NEED_NOT_EXIST.search(before) or _IF_IT_EXISTS.search(before + after)
    return not (is_a_link or is_cut_short or may_be_absent)


def _is_a_path(text: str) -> bool:
    return bool(text) and "\0" not in text and not _SLOT.search(text)


def _after_a_placeholder(skill: Skill, folder: str, rest: str, line: int) -> Iterator[_Link]:
    homes = skill.plugin_roots if PLUGIN_ROOT in folder else [skill.path.parent]
    if homes and _is_a_path(rest) and "[" not in rest:
        inside = rest.lstrip("/")
        fitting = (each for each in homes if ".." not in inside and _exists(each / inside))
        home = next(fitting, homes[0])
        yield _Link(Passage(f"{folder}/{rest}", line), home / inside, home)
