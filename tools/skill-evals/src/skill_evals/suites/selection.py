"""Loads cases, and chooses among them by tag, by id, by what changed and by shard."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from skill_evals.core.caller import caller_root, option
from skill_evals.core.case import HOLDOUT, Case
from skill_evals.core.errors import Problem
from skill_evals.core.formatting import count, listed, show
from skill_evals.suites.loading import LoadResult, load, raise_for_problems, steps_of, with_strays
from skill_evals.suites.scope import Scope, Selection, Shard, tag_counts
from skill_evals.suites.shards import take_shard

if TYPE_CHECKING:
    from skill_evals.suites.changes import OtherReasons

Note = Callable[[str], None]
"""Takes a line that the user should see, though it stops nothing."""


def no_note(text: str) -> None:
    """The Note of a caller that has nobody to tell, or that will hear the same again."""


@dataclass(frozen=True)
class Subset:
    """Narrows a run to the ids that `choose` gives. `name` is that of the flag which asked."""

    name: str
    choose: Callable[[Sequence[Case]], Collection[str]]


@dataclass(frozen=True, kw_only=True)
class SelectionOptions:
    """Which cases to take, and how to read them. `skill` is for files with none beside them."""

    paths: Sequence[Path] = ()
    tags: tuple[str, ...] = ()
    excluded_tags: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    holdout: bool = False
    changed: str | None = None
    subset: Subset | None = None
    shard: tuple[int, int] | None = None
    milliseconds: Mapping[str, int] = field(default_factory=dict)  # By case, to balance shards.
    skill: Path | None = None
    exact: bool = False
    keep_going: bool = False

    @property
    def rooted_paths(self) -> list[Path]:
        return [caller_root() / path for path in self.paths]

    @property
    def rooted_skill(self) -> Path | None:
        return self.skill and caller_root() / self.skill


@dataclass(frozen=True)
class SelectedCases:
    """The chosen cases. `matching` also has those that are unchanged or in another shard."""

    cases: Sequence[Case]
    matching: Sequence[Case]
    scope: Scope
    shard: Shard | None


def read_suites(options: SelectionOptions, note: Note, *, drafts: bool = False) -> LoadResult:
    skill = options.rooted_skill
    loaded = load(options.rooted_paths, exact=options.exact, drafts=drafts, skill=skill)
    loaded = with_strays(loaded)
    for line in folded(loaded.warnings):
        note(f"warning: {line}")
    if options.exact and (others := [c.id for c in loaded.cases if not (c.origin or c.problems)]):
        note(f"warning: {option('exact')} is for steps, and does nothing to {listed(others, 2)}.")
    for line in folded(loaded.notes):
        note(f"note: {line}")
    return loaded


def folded(problems: Sequence[Problem]) -> Iterator[str]:
    """What is said of more than three files is said once, with their number."""
    files = Counter(message for message, _ in {(each.message, each.path) for each in problems})
    said = set()
    for problem in problems:
        if files[problem.message] <= 3:
            yield str(problem)
        elif problem.message not in said:
            said.add(problem.message)
            yield f"{problem} The same in {files[problem.message] - 1} more files."


def select_cases(
    cases: Sequence[Case],
    options: SelectionOptions,
    note: Note,
    *,
    scripts_only: bool = False,
    other_reasons: "OtherReasons | None" = None,
) -> SelectedCases:
    everything = cases
    if scripts_only:
        cases = [case for case in cases if case.problems or not case.input.calls_a_model]
    selection = Selection(options.tags, options.excluded_tags, options.keywords, options.holdout)
    chosen = matching = selection.apply(cases)
    if held_out := _held_out(cases, options.holdout):
        note(note_on_holdout(len(held_out)))
    for tag in sorted(set(options.excluded_tags).difference(tag_counts(cases))):
        note(f"warning: no case has the tag {show(tag)}, so it excludes nothing.")
    for case in cases:
        if case.stands_for_many and not selection.admits(case):
            note(f"warning: {option('k')} cannot look inside a broken file: {case.problems[0]}")
    if not options.keep_going:
        raise_for_problems(chosen)
    if options.changed is not None:
        chosen = _only_changed(chosen, everything, options, note, selection, other_reasons)
    if options.subset:
        wanted = options.subset.choose(matching)
        chosen = [case for case in chosen if case.id in wanted]
    shard = None
    if options.shard:
        chosen, shard = take_shard(chosen, *options.shard, options.milliseconds)
    ids = {case.id for case in chosen}
    left_out = tuple(case.id for case in matching if case.id not in ids)
    partial = options.subset.name if options.subset else ""
    scope = Scope(selection, options.changed, left_out, held_out, partial=partial)
    return SelectedCases(chosen, matching, scope, shard)


def note_on_holdout(left_out: int) -> str:
    return f"Left out {count(left_out, 'holdout case')}; {option('holdout')} takes them too."


def _held_out(cases: Sequence[Case], holdout: bool) -> tuple[str, ...]:
    """With those of their steps that the caller has already left out."""
    if holdout:
        return ()
    known = chain(cases, *(step.cases for step in steps_of(cases)))
    return tuple(dict.fromkeys(case.id for case in known if HOLDOUT in case.tags))


def _only_changed(
    chosen: Sequence[Case],
    everything: Sequence[Case],
    options: SelectionOptions,
    note: Note,
    selection: Selection,
    other_reasons: "OtherReasons | None",
) -> list[Case]:
    from skill_evals.suites.changes import ChangeFinder

    ref, paths, skill = options.changed or "", options.rooted_paths, options.rooted_skill
    finder = ChangeFinder(ref, paths, selection, skill, options.exact, other_reasons)
    changes = finder.changes(chosen)
    kept = [case for case in chosen if case.id in changes.reasons]
    for case in kept:
        note(f"Selected {case.id}: {changes.reasons[case.id]}")
    present = {case.id for case in everything}
    for case_id in changes.ids_before:
        if case_id not in present:
            note(f"Removed since {ref}: {case_id}")
    if not kept:
        note(f"Nothing changed since {ref} in {count(len(chosen), 'case')}.")
    return kept
