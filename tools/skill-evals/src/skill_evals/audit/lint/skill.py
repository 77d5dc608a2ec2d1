"""A skill as the rules look at it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skill_evals.core.errors import InputError, Problem
from skill_evals.core.yamltext import YamlFile
from skill_evals.skill.document import SkillDocument
from skill_evals.skill.frontmatter import read_frontmatter
from skill_evals.skill.markdown import Markdown, Passage

MANY_SKILLS = 8


@dataclass(frozen=True)
class Skill:
    """A skill to lint, with its parsed frontmatter and body. `root` is its project's folder."""

    path: Path
    root: Path
    document: SkillDocument
    has_suite: bool
    cases_on_the_whole: int = 0

    @cached_property
    def frontmatter(self) -> YamlFile | Problem:
        try:
            return read_frontmatter(self.path, self.document)
        except InputError as error:
            return error.problems[0]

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
