"""Rules on what was met while the suites and skills were read."""

import re
from collections.abc import Iterator

from skill_evals.audit.lint.project import Project
from skill_evals.audit.lint.rule import RuleSet, Severity, lowered
from skill_evals.core.errors import InputError, Problem
from skill_evals.skill.declaration import read_declaration, sharing_a_type
from skill_evals.suites.set_aside import Aside

RULES = RuleSet[Project]()

# The readers' words for what is left out and hides no check.
_CHANGES_NO_VERDICT = re.compile(rf"\b(?:is|are) not used\b|stands in (?:{'|'.join(Aside)})")


@RULES.add("placeholder", Severity.ERROR)
def _placeholder(project: Project) -> Iterator[Problem]:
    """A case still has a placeholder from `skill-eval new`.

    Why: It cannot be graded until that is gone.
    Fix: Finish the case, or park it with `skip` in case-meta.json.
    """
    for suite in project.suites:
        yield from (problem for case in suite.all_cases for problem in case.placeholders)


@RULES.add("document-check", Severity.ERROR)
def _document_check(project: Project) -> Iterator[Problem]:
    """A skill's document_check block is malformed, or two checks share a type.

    Why: `skill-eval review` would refuse to start.
    Fix: Mend the key that is named.
    """
    declared = []
    for skill in (each for each in project.originals if not isinstance(each.frontmatter, Problem)):
        try:
            declared.append(read_declaration(skill.path, skill.document))
        except InputError as error:
            yield from error.problems
    yield from sharing_a_type(filter(None, declared))


@RULES.add("stray-case", Severity.WARNING)
def _stray_case(project: Project) -> Iterator[Problem]:
    """A folder, a file or a key looks like part of a suite, and is not read. It is a note for a key
    that is no check or set-up, and for a suite in a template or a left-over workspace.

    Why: What it says is never tested.
    Fix: Rename it, move it, or say it with keys that are read.
    """
    for problem in project.unread:
        yield lowered(problem) if _CHANGES_NO_VERDICT.search(problem.message) else problem


@RULES.add("empty-suite", Severity.WARNING)
def _empty_suite(project: Project) -> Iterator[Problem]:
    """A file of cases has none.

    Why: The skill looks tested, and is not.
    Fix: Add a case, or delete the file.
    """
    yield from project.empty
