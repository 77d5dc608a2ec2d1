"""Which sections of each skill reach a model in some case."""

from dataclasses import dataclass
from pathlib import Path

from skill_evals.audit.lint.project import Project
from skill_evals.audit.lint.skill import Skill


@dataclass(frozen=True)
class Section:
    """One section of a skill, and the number of cases that test it."""

    path: Path
    line: int
    heading: str
    cases: int


def coverage(project: Project) -> list[Section]:
    return [section for skill in project.originals for section in _sections(skill, project)]


def _sections(skill: Skill, project: Project) -> list[Section]:
    """A heading with no text of its own is only a container, and is left out."""
    document = skill.document
    copies = {each.path for each in project.skills if skill.path in (each.path, each.original)}
    spans = {
        suite.folder: (document.span(suite.step.source.heading), len(suite.cases))
        for suite in project.covering
        if suite.step.source and suite.skill_file in copies
    }
    starts = [(heading.index, heading.text) for heading in document.headings]
    starts = starts or [(document.body_start - 1, "(the whole body)")]
    ends = [index for index, _ in starts[1:]] + [len(document.lines)]
    sections = []
    for (start, text), end in zip(starts, ends, strict=True):
        if "".join(document.lines[start + 1 : end]).strip():
            cases = sum(number for span, number in spans.values() if end - 1 in span)
            sections.append(Section(skill.path, start + 1, text, skill.cases_on_the_whole + cases))
    return sections
