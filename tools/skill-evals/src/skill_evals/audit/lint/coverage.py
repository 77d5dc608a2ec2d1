"""Which sections of each skill reach a model in some case."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skill_evals.audit.lint.project import Project
from skill_evals.audit.lint.skill import Skill
from skill_evals.audit.suite import Suite


@dataclass(frozen=True)
class Section:
    """One section of a skill, and the number of cases that test it."""

    path: Path
    line: int
    heading: str
    cases: int


def coverage(project: Project) -> list[Section]:
    originals = {skill.path: skill.original or skill.path for skill in project.skills}
    suites = defaultdict(list)
    for suite in project.covering:
        if suite.skill_file:
            suites[originals.get(suite.skill_file)].append(suite)
    return [each for skill in project.originals for each in _sections(skill, suites[skill.path])]


def _sections(skill: Skill, suites: Sequence[Suite]) -> list[Section]:
    """A heading with no text of its own is only a container, and is left out."""
    document = skill.document
    spans = {
        suite.folder: (document.span(suite.step.source.heading), len(suite.cases))
        for suite in suites
        if suite.step.source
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
