"""Deletes the recordings that a run has shown to be of no further use."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from skill_evals.core.model import Role
from skill_evals.core.verdicts import Verdict
from skill_evals.models.recording.store import Recording, RecordingStore
from skill_evals.runlog.run import Run
from skill_evals.suites.loading import load


def prune(store: RecordingStore, run: Run, paths: Sequence[Path]) -> int:
    """Recordings cost money, so those of other models, cases and repeats are never touched."""
    settled = {
        (key.case, key.arm, key.repeat)
        for key, trial in run.trials.items()
        if trial.grade.verdict is not Verdict.ERROR
    }
    searched = [path.resolve() for path in paths]
    judge = run.header.judge and run.header.judge.name
    present = load(paths).cases
    prompts, ids = {case.prompt.sha256 for case in present}, {case.id for case in present}
    read_whole = {case.path for case in present} - {case.path for case in present if case.problems}

    @cache
    def was_renamed(case_id: str) -> bool:
        return any(each.prompt_sha256 in prompts for each in store.of_case(case_id))

    def is_obsolete(recording: Recording) -> bool:
        if (recording.case, recording.arm, recording.repeat) in settled:
            return recording.model == judge or recording.role is Role.MODEL
        case = (store.folder.resolve() / recording.case_path).resolve()
        dropped = case in read_whole and recording.case not in ids
        gone = (dropped or not case.exists()) and any(map(case.is_relative_to, searched))
        return gone and (store.has_twin(recording) or not was_renamed(recording.case))

    return store.prune(is_obsolete)
