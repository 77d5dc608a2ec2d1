"""Joins the logs of shards, or of runs on different cases, into one run."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from skill_evals.core.caller import option
from skill_evals.core.errors import InputError, display_path
from skill_evals.core.formatting import listed
from skill_evals.runlog.events import EndEvent, HeaderEvent
from skill_evals.runlog.files import read_log
from skill_evals.runlog.run import Run
from skill_evals.suites.ids import id_order
from skill_evals.suites.scope import Selection


def read_merged(paths: Sequence[Path], note: Callable[[str], None] = lambda text: None) -> Run:
    runs = []
    for log in map(read_log, paths):
        runs.append((log.path, log.latest()))
        if len(log.runs) > 1:
            held = f"{display_path(log.path)} holds {len(log.runs)} runs"
            note(f"note: {held}. Only the latest is read.")
    for index, (path, run) in enumerate(runs):
        for other_path, other in runs[:index]:
            if clash := next(_clashes(other, run), None):
                raise InputError.at(
                    path, f"does not merge with {display_path(other_path)}: {clash}."
                )
            if edited := other.header.edited_model_files(run.header):
                logs = f"{display_path(other_path)} and {display_path(path)}"
                note(f"warning: {listed(edited)} changed between {logs}, so they are not one run.")
    if len(commits := sorted({run.header.commit for _, run in runs if run.header.commit})) > 1:
        note(f"warning: these logs are of {listed(commits)}. No one commit may pass all cases.")
    if edited := _with_several_versions([run for _, run in runs]):
        note(f"warning: these logs ran {listed(edited)} on different versions of the skill.")
    return merge([run for _, run in runs])


def _with_several_versions(runs: Sequence[Run]) -> list[str]:
    """The suites of which two runs have cases, and no version of the skill in common."""
    versions: dict[tuple[str, ...], dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for number, run in enumerate(runs):
        for case in run.cases.values():
            suite = case.id.rpartition("/")[0]
            versions[suite, case.kind, case.skill][number].add(case.sha256.skill)
    mixed = (key for key, by_run in versions.items() if not set.intersection(*by_run.values()))
    return sorted({suite for suite, *_ in mixed})


def merge(runs: Sequence[Run]) -> Run:
    merged = Run(_header([run.header for run in runs]))
    for run in runs:
        merged.cases |= run.cases
        merged.trials |= run.trials
    ends = [run.end for run in runs if run.end]
    if len(ends) == len(runs):
        stopped = next((end.stopped for end in ends if end.stopped), None)
        warnings = tuple(dict.fromkeys(each for end in ends for each in end.warnings))
        finished = max(end.finished for end in ends)
        gates = tuple(dict.fromkeys(each for end in ends for each in end.gates))
        merged.end = EndEvent(finished=finished, stopped=stopped, warnings=warnings, gates=gates)
    return merged


def _clashes(one: Run, other: Run) -> Iterator[str]:
    yield from one.differences(other)
    first, second = one.header, other.header
    if first.shard and second.shard:
        if first.shard.total != second.shard.total:
            yield f"one is a shard of {first.shard.total}, and one of {second.shard.total}"
        if first.shard.suite_sha256 != second.shard.suite_sha256:
            yield "they are shards of different suites, or of one that was edited in between"
        if first.shard.split_sha256 != second.shard.split_sha256:
            yield (
                "they were split differently, so a case may be in neither. "
                f"Give every shard the same {option('baseline')}"
            )
        if first.shard.index == second.shard.index:
            yield f"shard {first.shard.index}/{first.shard.total} is doubled"
    elif first.shard or second.shard:
        yield "only one of them is a shard"
    if shared := set(first.planned).intersection(second.planned):
        yield f"{min(shared)} is in both"


def _header(headers: Sequence[HeaderEvent]) -> HeaderEvent:
    first = headers[0]
    planned = {case_id for header in headers for case_id in header.planned}
    left_out = {case_id for header in headers for case_id in header.scope.left_out}
    held_out = {case_id for header in headers for case_id in header.scope.held_out}
    missing = {shard for header in headers for shard in header.missing_shards}
    if first.shard:
        given = {header.shard.index for header in headers if header.shard}
        total = first.shard.total
        missing |= {f"{index}/{total}" for index in range(1, total + 1) if index not in given}
    # Where the parts were chosen differently, no one filter explains an absent case.
    alike = all(header.scope.selection == first.scope.selection for header in headers)
    scope = first.scope if alike else replace(first.scope, selection=Selection())
    return replace(
        first,
        started=min(header.started for header in headers),
        planned=tuple(sorted(planned, key=id_order)),
        scope=replace(
            scope,
            left_out=tuple(sorted(left_out - planned, key=id_order)),
            inputs={
                k: v for each in headers for k, v in each.scope.inputs.items() if k not in planned
            },
            partial=max(header.scope.partial for header in headers),
            not_read=tuple(sorted({path for each in headers for path in each.scope.not_read})),
            held_out=tuple(sorted(held_out - planned, key=id_order)),
        ),
        shard=None,
        missing_shards=tuple(sorted(missing)),
        replay=all(header.replay for header in headers),
        edited_recordings=tuple(
            sorted({e for header in headers for e in header.edited_recordings})
        ),
    )
