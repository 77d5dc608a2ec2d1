"""Deletes the recordings that a run has shown to be of no further use.

Recordings cost money, so one is deleted only if this run has what replaces it, or its case is gone.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from skill_evals.core.case import Case
from skill_evals.core.model import Role
from skill_evals.core.verdicts import Verdict
from skill_evals.models.recording.store import Recording, RecordingStore
from skill_evals.runlog.events import TrialKey
from skill_evals.runlog.run import Run
from skill_evals.suites.loading import load
from skill_evals.suites.selection import SelectionOptions


def prune(store: RecordingStore, run: Run, options: SelectionOptions) -> int:
    cases = load(options.rooted_paths, skill=options.rooted_skill).cases
    pruner, unused = _Pruner(store, run, cases), store.unused()
    return store.delete([*pruner.replaced(unused), *pruner.lost(unused, options.rooted_paths)])


class _Pruner:
    def __init__(self, store: RecordingStore, run: Run, cases: Sequence[Case]) -> None:
        self._store = store
        self._cases = {case.id: case for case in cases}
        self._settled = {
            key for key, trial in run.trials.items() if trial.grade.verdict is not Verdict.ERROR
        }
        self._asked = {each.prompt_sha256 for own in store.answers.values() for each in own}
        self._ids_by_prompt: dict[str, set[str]] = defaultdict(set)
        for case in cases:
            for version in (case, case.with_skill(None)):
                self._ids_by_prompt[version.prompt.sha256].add(case.id)

    def replaced(self, unused: Sequence[Recording]) -> list[Recording]:
        old = [each for each in unused if self._is_of_a_settled_trial(each)]
        replies = [each for each in old if each.role is Role.MODEL]
        rulings = [each for each in old if each.role is Role.JUDGE]
        # Nothing says which reply a ruling is on, or which vote it is the second attempt of.
        # So where a reply or a vote stays, all the rulings of that trial stay.
        staying = {_trial(each) for each in replies if not self._reply_is_replaced(each)}
        staying |= {_trial(each) for each in rulings if self._is_another_vote(each)}
        return [
            *filter(self._reply_is_replaced, replies),
            *(e for e in rulings if self._has_a_successor(e) and _trial(e) not in staying),
        ]

    def lost(self, unused: Sequence[Recording], paths: Sequence[Path]) -> list[Recording]:
        """Those whose case was under the paths, and was deleted."""
        searched, cases = [path.resolve() for path in paths], self._cases.values()
        read_whole = {case.path for case in cases} - {case.path for case in cases if case.problems}

        @cache
        def was_renamed(case_id: str) -> bool:
            return any(e.prompt_sha256 in self._ids_by_prompt for e in self._store.of_case(case_id))

        def is_lost(recording: Recording) -> bool:
            path = self._case_path(recording)
            if recording.case in self._cases or not any(map(path.is_relative_to, searched)):
                return False
            gone = path in read_whole or not path.exists()
            return gone and (self._store.has_twin(recording) or not was_renamed(recording.case))

        return list(filter(is_lost, unused))

    def _is_of_a_settled_trial(self, recording: Recording) -> bool:
        if _trial(recording) not in self._settled or recording.case not in self._cases:
            return False
        # Another suite may share the store, and have a case with the same id.
        path = self._case_path(recording)
        return path == self._cases[recording.case].path.resolve() or not path.exists()

    def _reply_is_replaced(self, recording: Recording) -> bool:
        # When a case is inserted, numbered ids shift, and the recording serves another case.
        served = self._ids_by_prompt.get(recording.prompt_sha256, ())
        trials = (TrialKey(case_id, recording.arm, recording.repeat) for case_id in served)
        return self._has_a_successor(recording) and self._settled.issuperset(trials)

    def _is_another_vote(self, ruling: Recording) -> bool:
        """It is on a prompt that is still asked, so a run with more votes would use it."""
        return ruling.prompt_sha256 in self._asked and not self._store.has_twin(ruling)

    def _has_a_successor(self, old: Recording) -> bool:
        """Whether the same model, with the same settings, answered in its place."""
        answers = self._store.answers.get((old.case, old.arm, old.role, old.repeat), ())
        return any((new.model, new.settings) == (old.model, old.settings) for new in answers)

    def _case_path(self, recording: Recording) -> Path:
        return (self._store.folder.resolve() / recording.case_path).resolve()


def _trial(recording: Recording) -> TrialKey:
    return TrialKey(recording.case, recording.arm, recording.repeat)
