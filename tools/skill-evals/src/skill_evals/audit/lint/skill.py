"""A skill as the rules look at it."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from skill_evals.audit.lint.clients import BASE_DIR, SKILL_FOLDERS
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.formatting import listed
from skill_evals.core.yamltext import YamlFile
from skill_evals.skill.document import SkillDocument
from skill_evals.skill.frontmatter import read_frontmatter
from skill_evals.skill.markdown import Markdown, Passage
from skill_evals.suites.set_aside import PLUGIN_MANIFEST

VENDOR = re.compile(
    r"(?<![\w/.-])(?:Claude(?: Code)?|Anthropic|OpenAI|ChatGPT|GPT-?\d[\w.]*(?<!\.)|Gemini|Codex"
    r"|Copilot|DeepSeek|Qwen|Mistral|(?:Opus|Sonnet|Haiku|Llama) ?\d|claude-[a-z\d-]+\d"
    r"|gpt-\d[\w.-]*(?<!\.))(?![\w/]|\.\w)"
)


@dataclass(frozen=True)
class Skill:
    """A skill to lint, with its parsed frontmatter and body.

    `root` is its project's folder. If it is a copy of another skill, `original` is that one's file.
    """

    path: Path
    root: Path
    document: SkillDocument
    has_suite: bool
    cases_on_the_whole: int = 0
    original: Path | None = None

    @cached_property
    def frontmatter(self) -> YamlFile | Problem:
        try:
            return read_frontmatter(self.path, self.document)
        except InputError as error:
            return error.problems[0]

    @cached_property
    def keys(self) -> dict[Any, Any]:
        return {} if isinstance(self.frontmatter, Problem) else dict(self.frontmatter.value)

    @property
    def is_for_one_host(self) -> bool:
        said = str(self.keys.get("compatibility", ""))
        return bool(VENDOR.search(said) or re.search("OpenCode|OpenClaw", said))

    @cached_property
    def plugin_roots(self) -> list[Path]:
        """The folders that may be its plugin's, the likeliest first. A manifest is optional."""
        above = [each for each in self.path.parents if each.is_relative_to(self.root)]
        if any(each.name in SKILL_FOLDERS for each in self.path.parents[1:3]):
            return []
        if marked := [each for each in above if os.path.lexists(each / PLUGIN_MANIFEST)]:
            return marked[:1]
        return [each.parent for each in above[:-1] if each.name == "skills"] + above

    @cached_property
    def lines_with_placeholders(self) -> list[Passage]:
        """The lines of the body that may have one, as they are written, code included."""
        start = self.document.body_start
        lines = enumerate(self.document.lines[start:], start + 1)
        return [Passage(text, n) for n, text in lines if "$" in text or BASE_DIR in text]

    @cached_property
    def body(self) -> Markdown:
        start = self.document.body_start
        return Markdown("\n".join(self.document.lines[start:]), start + 1)

    @cached_property
    def prose(self) -> list[Passage]:
        """The prose of the description and of the body. A model reads both."""
        file = self.frontmatter
        if isinstance(file, Problem) or not isinstance(text := file.value.get("description"), str):
            return self.body.prose
        line = file.line(("description",))
        return [Passage(each.text, line) for each in Markdown(text).prose] + self.body.prose

    def one_problem(
        self, start: str, passages: Iterable[Passage], advice: str = ""
    ) -> Iterator[Problem]:
        """One problem that lists all the passages, since they usually have one cause."""
        lines: dict[str, int] = {}
        for passage in sorted(passages, key=lambda each: each.line):
            lines.setdefault(passage.text, passage.line)
        if lines:
            first = min(lines.values())
            names = [text if n == first else f"{text} (line {n})" for text, n in lines.items()]
            yield Problem(self.path, f"{start} {listed(names)}. {advice}".rstrip(), first)


def matches(pattern: re.Pattern[str], passages: Iterable[Passage]) -> list[Passage]:
    return [Passage(found[0], p.line) for p in passages for found in pattern.finditer(p.text)]
