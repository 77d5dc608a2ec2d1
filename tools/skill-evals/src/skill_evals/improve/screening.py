"""Refuses a candidate before it costs a trial."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from skill_evals.audit.lint.linter import lint_a_skill
from skill_evals.audit.lint.rule import Finding, Severity
from skill_evals.audit.lint.skill import Skill
from skill_evals.core.case import Case
from skill_evals.core.errors import InputError
from skill_evals.core.formatting import fold
from skill_evals.core.jsontext import leaves
from skill_evals.engine.settings import load_settings
from skill_evals.improve.parts import Part
from skill_evals.improve.plan import Plan
from skill_evals.skill.document import HeadingError, SkillDocument

Phrase = tuple[str, ...]

_COPIED_WORDS = 8
_SHORTEST_COPY = 4
_GROWTH = 1.5
_ALWAYS_ALLOWED = {Part.BODY: 1000, Part.DESCRIPTION: 400}
# Where words have no spaces between them, a character counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W{_UNSPACED}]+")


@dataclass(frozen=True)
class Screening:
    """The rules that every candidate must keep."""

    plan: Plan

    @property
    def most_characters(self) -> int:
        size = len(self.plan.original)
        return max(int(_GROWTH * size), size + _ALWAYS_ALLOWED[self.plan.part])

    def refusal(self, text: str) -> str | None:
        """The reason, which the proposer is told. So it quotes no case."""
        if len(text) > self.most_characters:
            return f"it has {len(text):,} characters, and the limit is {self.most_characters:,}"
        if self._copies(text):
            return "it copies words from a case"
        version = self.plan.version(text)
        try:
            for case in self._cases:
                case.with_skill(version)
        except HeadingError as error:
            return f"it breaks a step's heading: it {str(error).partition('. ')[0]}"
        except InputError as error:
            return f"it breaks the skill: {error.problems[0].message}"
        findings = self._findings(version.document)
        new = Counter(map(_kind, findings)) - Counter(map(_kind, self._known_findings))
        if finding := next((each for each in findings if _kind(each) in new), None):
            return f"it breaks the lint rule {finding.rule.id}: {finding.problem.message}"
        return None

    @property
    def _cases(self) -> list[Case]:
        return [*self.plan.search_cases, *self.plan.test_cases]

    def _copies(self, text: str) -> bool:
        return not self._of_the_cases.isdisjoint(_all_phrases(text))

    @cached_property
    def _of_the_cases(self) -> set[Phrase]:
        """Less what the skill says already, and what all cases share, such as their template."""
        of_each = [{p for text in _texts(case) for p in _telling(text)} for case in self._cases]
        known = set(_all_phrases(self.plan.skill.document.text))
        return set.union(*of_each) - set.intersection(*of_each) - known

    @cached_property
    def _known_findings(self) -> list[Finding]:
        return self._findings(self.plan.skill.document)

    def _findings(self, document: SkillDocument) -> list[Finding]:
        skill = Skill(self.plan.skill.path, self.plan.skill.root, document, has_suite=True)
        found = lint_a_skill(skill, load_settings(self.plan.options.config).lint_ignore)
        return [each for each in found if each.severity is not Severity.NOTE]


def _kind(finding: Finding) -> tuple[str, str]:
    """A finding stays the same when its line moves."""
    return finding.rule.id, re.sub(r"\d+", "", finding.problem.message)


def _texts(case: Case) -> Iterator[str]:
    yield from case.input.wordings
    yield from (leaf for leaf in leaves(case.expected) if isinstance(leaf, str))


def _telling(text: str) -> Iterator[Phrase]:
    """The runs of words that would show a copy: any long one, or all of a short text."""
    words = _WORD.findall(fold(text))
    if len(words) >= _SHORTEST_COPY:
        yield from _runs(words, min(len(words), _COPIED_WORDS))


def _all_phrases(text: str) -> Iterator[Phrase]:
    words = _WORD.findall(fold(text))
    for size in range(_SHORTEST_COPY, _COPIED_WORDS + 1):
        yield from _runs(words, size)


def _runs(words: list[str], size: int) -> Iterator[Phrase]:
    return (tuple(words[start : start + size]) for start in range(len(words) - size + 1))
