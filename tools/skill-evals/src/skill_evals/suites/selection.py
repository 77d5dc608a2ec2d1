"""Chooses among loaded cases by tag and by id."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from skill_evals.core.case import Case
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.text import count, did_you_mean, show


@dataclass(frozen=True)
class Selection:
    tags: tuple[str, ...] = ()
    excluded_tags: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()

    def apply(self, cases: Sequence[Case]) -> list[Case]:
        """The chosen cases. Choosing none is an error, since an empty run proves nothing."""
        chosen = [case for case in cases if self.admits(case)]
        if not chosen:
            raise SkillEvalError(self._why_none(cases))
        return chosen

    def admits(self, case: Case) -> bool:
        if self.keywords and not any(k.casefold() in case.id.casefold() for k in self.keywords):
            return False
        if case.problems and not case.tags:  # Its tags may be what could not be read.
            return True
        return set(self.tags) <= set(case.tags) and set(self.excluded_tags).isdisjoint(case.tags)

    def _why_none(self, cases: Sequence[Case]) -> str:
        known = tag_counts(cases)
        if unknown := [tag for tag in self.tags if tag not in known]:
            return f"no case has the tag {show(unknown[0])}. {did_you_mean(unknown[0], known)}"
        flags = {"--tag": self.tags, "--exclude-tag": self.excluded_tags, "-k": self.keywords}
        asked = " ".join(f"{flag} {value}" for flag, values in flags.items() for value in values)
        return f"none of the {count(len(cases), 'case')} matches {asked}. --quiet lists them."


def tag_counts(cases: Sequence[Case]) -> dict[str, int]:
    return dict(sorted(Counter(tag for case in cases for tag in case.tags).items()))
