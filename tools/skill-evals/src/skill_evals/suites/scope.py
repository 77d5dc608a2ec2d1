"""How a run's cases were chosen, as its log stores it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from skill_evals.core.caller import option
from skill_evals.core.case import CRITICAL, HOLDOUT, Case
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.formatting import count, did_you_mean, show
from skill_evals.core.records import IF_SET

CHOSEN = "chosen"  # The partial run of cases that were picked in the workbench.


@dataclass(frozen=True)
class Selection:
    """A filter on cases, by tag and by id."""

    tags: tuple[str, ...] = ()
    excluded_tags: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    holdout: bool = False

    def apply(self, cases: Sequence[Case]) -> list[Case]:
        """The chosen cases. Choosing none is an error, since an empty run proves nothing."""
        if not cases:
            raise SkillEvalError("there are no cases to run.")
        chosen = [case for case in cases if self.admits(case)]
        if not chosen:
            raise SkillEvalError(self._why_none(cases))
        for keyword in self.keywords:
            if not any(keyword.casefold() in case.id.casefold() for case in cases):
                raise SkillEvalError(f"no case's id has {show(keyword)}. {_how_to_list()}")
        return chosen

    def admits(self, case: Case) -> bool:
        if case.problems and set(case.tags) <= {CRITICAL}:  # Its other tags may be unreadable.
            return self.matches(case.id, (*self.tags, *case.tags))
        return self.matches(case.id, case.tags)

    def matches(self, case_id: str, tags: Sequence[str]) -> bool:
        if self.keywords and not any(k.casefold() in case_id.casefold() for k in self.keywords):
            return False
        if HOLDOUT in tags and not self.holdout:
            return False
        # In doubt a case runs: `smoke` takes "Smoke, slow", and `slow` does not exclude it.
        has_all = all(tag in tags or tag.casefold() in _words_in(tags) for tag in self.tags)
        return has_all and set(self.excluded_tags).isdisjoint(tags)

    def _why_none(self, cases: Sequence[Case]) -> str:
        known = tag_counts(cases)
        if any(map(replace(self, holdout=True).admits, cases)):
            return (
                f"the cases that match are all tagged holdout. {option('holdout')} takes them too."
            )
        if unknown := [tag for tag in self.tags if tag not in known]:
            return f"no case has the tag {show(unknown[0])}. {did_you_mean(unknown[0], known)}"
        flags = {"tag": self.tags, "exclude-tag": self.excluded_tags, "k": self.keywords}
        asked = " ".join(
            f"{option(name)} {each}" for name, given in flags.items() for each in given
        )
        return f"none of the {count(len(cases), 'case')} matches {asked}. {_how_to_list()}"


@dataclass(frozen=True)
class Scope:
    """How a run's cases were chosen, which tells a case that was left out from one that is gone.

    `left_out` has those that the selection admits, but that are unchanged or in another shard.
    `held_out` has those that were not run since they are holdout. `not_read` names what lies under
    its paths and looks like a suite, but was not read. A `partial` run, `failed`, `watch` or
    `chosen`, took only some cases for a quick look, and says nothing of the suite.
    """

    selection: Selection = Selection()
    changed_since: str | None = None
    left_out: tuple[str, ...] = ()
    held_out: tuple[str, ...] = ()
    not_read: tuple[str, ...] = ()
    inputs: dict[str, str] = field(default_factory=dict)  # The hash of each left-out case's input.
    partial: str = field(default="", metadata=IF_SET)

    @property
    def partial_by(self) -> str:
        return "chosen cases" if self.partial == CHOSEN else f"--{self.partial}"


@dataclass(frozen=True)
class Shard:
    """Part `index` of `total`. The hashes are the same in all shards of one run.

    `split_sha256` says which case went where. It is empty if the cases were dealt out in turn.
    """

    index: int
    total: int
    suite_sha256: str
    split_sha256: str = field(default="", metadata=IF_SET)


def tag_counts(cases: Sequence[Case]) -> dict[str, int]:
    return dict(sorted(Counter(tag for case in cases for tag in case.tags).items()))


def _words_in(tags: Sequence[str]) -> set[str]:
    return {word.strip() for tag in tags for word in tag.casefold().split(",")}


def _how_to_list() -> str:
    return f"{option('quiet')} lists them."
