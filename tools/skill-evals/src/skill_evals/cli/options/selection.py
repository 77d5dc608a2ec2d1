"""The options that choose cases."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click

from skill_evals.cli import output
from skill_evals.cli.options.base import flag, group, value
from skill_evals.core.case import HOLDOUT, Case, CaseKind
from skill_evals.core.formatting import count, one_line, show
from skill_evals.suites.loading import load, raise_for_problems
from skill_evals.suites.selection import Scope, SelectedCases, Selection, tag_counts


def _shard(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("write I/N with I from 1 to N, such as 2/4.")
    return int(found[1]), int(found[2])


paths_argument = click.argument(
    "paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(path_type=Path)
)

skill_option = value(
    "--skill",
    "PATH",
    "The skill, for a file of cases that has none beside it.",
    type=click.Path(path_type=Path),
)

options = group(
    "Choosing cases",
    value("--tag tags", "TAG", "Only cases with this tag. Repeat it to need all.", multiple=True),
    value("--exclude-tag excluded_tags", "TAG", "Leave out cases with this tag.", multiple=True),
    value("-k keywords", "TEXT", "Only cases whose id has this. Repeat it for any.", multiple=True),
    value("--changed", "REF", "Only cases that differ from the merge base with this revision."),
    value("--shard", "I/N", "Only the Ith of N equal parts.", callback=_shard),
    flag("--holdout", "Take the cases tagged holdout too."),
    skill_option,
    flag("--list-tags", "List the tags and how many cases have each."),
    flag("--keep-going", "Run the sound cases, and count broken ones as ERROR."),
)


@dataclass(frozen=True)
class Choosing:
    paths: Sequence[Path]
    tags: tuple[str, ...]
    excluded_tags: tuple[str, ...]
    keywords: tuple[str, ...]
    changed: str | None
    shard: tuple[int, int] | None
    holdout: bool
    skill: Path | None
    list_tags: bool
    keep_going: bool
    exact: bool

    def choose(self, *, drafts: bool, only_scripts: bool = False) -> SelectedCases:
        everything = load_cases(self.paths, exact=self.exact, drafts=drafts, skill=self.skill)
        usable = [
            c for c in everything if not only_scripts or c.kind is CaseKind.SCRIPT or c.problems
        ]
        if only_scripts:
            output.note("No model is named, so only script cases are run.")
        selection = Selection(
            self.tags, self.excluded_tags, self.keywords, self.holdout or self.list_tags
        )
        held = () if selection.holdout else tuple(c.id for c in everything if HOLDOUT in c.tags)
        steps = [case.path.parent for case in everything]
        chosen = SelectedCases(
            selection.apply(usable), Scope(selection, held_out=held), steps=steps
        )
        chosen = replace(
            chosen, only_triggers=all(c.kind is CaseKind.TRIGGER for c in chosen.cases)
        )
        if held:
            output.note(f"Left out {count(len(held), 'holdout case')}; --holdout takes them too.")
        for tag in sorted(set(self.excluded_tags).difference(tag_counts(everything))):
            output.note(f"warning: no case has the tag {show(tag)}, so it excludes nothing.")
        if not self.keep_going:
            raise_for_problems(chosen.cases)
        if self.changed is not None:
            chosen = self._only_changed(self.changed, chosen, everything)
        return chosen.sharded(*self.shard) if self.shard else chosen

    def _only_changed(
        self, ref: str, chosen: SelectedCases, everything: Sequence[Case]
    ) -> SelectedCases:
        from skill_evals.suites.changes import changes_since

        changes = changes_since(ref, self.paths, everything, exact=self.exact)
        kept = [case for case in chosen.cases if case.id in changes.reasons]
        for case in kept:
            output.note(one_line(f"Selected {case.id}: {changes.reasons[case.id]}"))
        for case_id in changes.removed:
            output.note(one_line(f"Removed since {ref}: {case_id}"))
        if not kept:
            output.note(f"Nothing changed since {ref} in {count(len(chosen.cases), 'case')}.")
        return replace(chosen, scope=replace(chosen.scope, changed_since=ref)).narrowed(kept)


def load_cases(
    paths: Sequence[Path], *, exact: bool = False, drafts: bool = False, skill: Path | None = None
) -> list[Case]:
    loaded = load(paths, exact=exact, drafts=drafts, skill=skill)
    output.warnings(loaded.warnings)
    for empty in loaded.empty_files:
        output.note(f"note: {one_line(str(empty))}")
    return loaded.cases
