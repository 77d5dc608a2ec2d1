"""A suite's lock: hashes of all that decides its results, except the skill under test."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from skill_evals.core import records
from skill_evals.core.case import Case, SkillSource
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.hashing import digest, sha256
from skill_evals.engine.models import model_record
from skill_evals.models.config import ModelConfig
from skill_evals.runlog.events import ModelRecord
from skill_evals.suites.discovery import FIXTURES
from skill_evals.suites.loading import as_finished, load, raise_for_problems, steps_of
from skill_evals.suites.project import ProjectFiles
from skill_evals.suites.readers.fixtures.step import Step
from skill_evals.suites.skill_names import skill_name

LOCK = "lock.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class LockedJudge:
    """The judge that a lock pins. With `from_settings`, the settings must go on naming it."""

    judge: str
    votes: int
    from_settings: bool = False

    @classmethod
    def of(cls, judge: ModelConfig | None, votes: int) -> "LockedJudge | None":
        return cls.of_record(model_record(judge), votes) if judge else None

    @classmethod
    def of_record(cls, record: ModelRecord, votes: int) -> "LockedJudge":
        return cls(str(replace(record, name=record.spec)), votes)


@dataclass(frozen=True)
class LockedCase:
    """What a lock holds of one case."""

    input: str
    checks: str
    tags: tuple[str, ...]
    weight: float
    skipped: bool


@dataclass(frozen=True, kw_only=True)
class Lock:
    """A frozen suite. The field names are the stored format: see docs/rubrics.md."""

    version: int = FORMAT_VERSION
    judging: LockedJudge | None
    threshold: float | None
    max_drop: float | None
    rubric: str | None
    output_spec: str
    skill_md: str | None = None
    step_heading: str | None = field(default=None, metadata=records.IF_SET)
    frozen_with: tuple[str, ...] = ()
    with_files: bool = field(default=False, metadata=records.IF_SET)
    cases: dict[str, LockedCase]

    @classmethod
    def of(cls, step: Step, cases: Sequence[Case], judging: LockedJudge | None) -> "Lock":
        rubric = step.rubric
        return cls(
            judging=judging,
            threshold=rubric.threshold if rubric else None,
            max_drop=rubric.max_drop if rubric else None,
            rubric=rubric.sha256 if rubric else None,
            output_spec=_text_hash(step.output_spec),
            skill_md=_skill_md(step.source),
            step_heading=(step.source.heading or "") if step.source else None,
            cases={case.path.name: _locked(case) for case in cases},
        )

    @classmethod
    def of_a_file(cls, cases: Sequence[Case], judging: LockedJudge | None) -> "Lock":
        # A task's own hash has the name of its skill.
        sources = (case.input.source for case in cases if not case.input.task)
        return cls(
            judging=judging,
            skill_md=_skill_md(next(sources, None)),
            threshold=None,
            max_drop=None,
            rubric=None,
            output_spec="",
            cases={case.id.rpartition("/")[2]: _locked(case) for case in cases},
        )

    def text(self) -> str:
        return json.dumps(self, default=records.stored_form, indent=2, ensure_ascii=False) + "\n"

    def changes(self, now: "Lock") -> Iterator[str]:
        """A run with no judge passes nothing that needs one, so it changes nothing."""
        pairs: list[tuple[str, object, object]] = [
            ("the threshold", self.threshold, now.threshold),
            ("max_drop", self.max_drop, now.max_drop),
        ]
        if self.skill_md:
            pairs.append(("the file under test", self.skill_md, now.skill_md))
        if self.step_heading is not None:  # Older locks lack it.
            headings = (self.step_heading or "none", now.step_heading or "none")
            pairs.append(("step_heading", *headings))
        if self.judging and now.judging:
            pairs.append(("the judge", self.judging.judge, now.judging.judge))
            pairs.append(("the number of votes", self.judging.votes, now.judging.votes))
        yield from (f"{what} changed from {a} to {b}" for what, a, b in pairs if a != b)
        if self.rubric != now.rubric:
            yield "the rubric's criteria changed"
        if self.output_spec != now.output_spec:
            yield "the output spec changed"
        yield from (f"{name} was removed" for name in self.cases if name not in now.cases)
        for name, case in now.cases.items():
            if name not in self.cases:
                yield f"{name} was added"
                continue
            for part, value in vars(case).items():
                explained = part == "checks" and self.rubric != now.rubric
                if value != getattr(self.cases[name], part) and not explained:
                    yield f"{name} changed: {part}"


def read_lock(step: Step) -> Lock | None:
    return read_lock_at(step.folder / LOCK, step.root)


def read_lock_at(path: Path, root: Path) -> Lock | None:
    files = ProjectFiles(root)
    file = files.json(path)
    if files.problems:
        raise InputError(files.problems)
    if file is None:
        return None
    fault = "is not a lock ({cause}). Restore it, or move it away."
    return records.read_record(Lock, file.value, path, FORMAT_VERSION, fault)


def verify_locks(cases: Sequence[Case], judging: LockedJudge | None) -> None:
    """Checks each frozen step as it was read, however few of its cases were selected."""
    problems = []
    for loaded in steps_of(cases):
        if os.path.lexists(loaded.step.folder / LOCK):
            if loaded.step.rules.verbatim or not loaded.is_whole:  # A lock is of neither.
                [loaded] = steps_of(load([loaded.step.folder]).cases)
            raise_for_problems(list(map(as_finished, loaded.cases)))
            problems += changes_since_frozen(loaded.step, loaded.cases, judging)
    if problems:
        raise InputError(problems)


def changes_since_frozen(
    step: Step, cases: Sequence[Case], judging: LockedJudge | None
) -> list[Problem]:
    if (lock := read_lock(step)) is None:
        return []
    if step.source and lock.skill_md == "/".join(step.source.path.parts[-2:]):
        # Older locks name a checkout's folder.
        lock = replace(lock, skill_md=_skill_md(step.source))
    changes = list(lock.changes(Lock.of(step, cases, judging)))
    skill = step.folder.parent.parent
    gone = (name for name in lock.frozen_with if not (skill / name / FIXTURES / LOCK).exists())
    changes += [f"the step {name}, or its lock, was removed" for name in gone]
    return as_problems(step.folder / LOCK, changes)


def as_problems(lock: Path, changes: Iterable[str]) -> list[Problem]:
    advice = "Undo that, or accept it with `skill-eval freeze`."
    return [Problem(lock, f"frozen, but {each}. {advice}") for each in changes]


def _skill_md(source: SkillSource | None) -> str | None:
    """Its last two parts, which stay the same wherever the project is."""
    if source and source.is_skill:
        return f"{skill_name(source.path.parent)}/{source.path.name}"
    return None


def _locked(case: Case) -> LockedCase:
    tags = tuple(sorted(case.tags))
    given = _text_hash(case.input.user_prompt)
    if task := case.input.task:  # Its hash has the files, the fakes, the set-up and the turns.
        given = digest([task.skill, task.inputs_sha256])[:32]
    if images := case.input.extras.image_hashes:
        given = digest([given, *images])[:32]
    return LockedCase(given, case.checks_sha256[:32], tags, case.weight, bool(case.skip))


def _text_hash(text: str) -> str:
    """Editors add and drop a last line ending unasked."""
    return sha256(text.rstrip("\n"))[:32]
