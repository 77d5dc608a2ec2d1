"""The events of a run log. Their field names are the stored format: see docs/run-log.md."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from skill_evals.core.case import CaseKind, ScoreThreshold
from skill_evals.core.check import Judgment, Outcome
from skill_evals.core.model import Prompt, Role
from skill_evals.core.reply import Reply
from skill_evals.core.verdicts import Grade, Verdict
from skill_evals.models.config import Prices
from skill_evals.suites.selection import Scope, Shard

FORMAT_VERSION = 1
CURRENT_SKILL = "current"
NO_SKILL = "no skill"


@dataclass(frozen=True)
class ModelRecord:
    """What decides a model's replies, and what they cost. It holds no address and no key."""

    name: str
    spec: str
    max_tokens: int | None = None
    constrain: bool = False
    params: dict[str, Any] = field(default_factory=dict)
    prices: Prices | None = None
    env: tuple[str, ...] = ()

    def is_like(self, other: "ModelRecord") -> bool:
        """The same id counts as the same model, through whichever provider it was reached."""
        return self.spec.partition(":")[2] == other.spec.partition(":")[2]

    def __str__(self) -> str:
        """All that two runs must share to count as runs of one model."""
        settings = {
            "max_tokens": self.max_tokens,
            "constrain": self.constrain,
            "params": self.params,
        }
        given = [
            f"{k} {json.dumps(v, sort_keys=True, default=str)}" for k, v in settings.items() if v
        ]
        details = ([self.spec] if self.spec != self.name else []) + given
        return f"{self.name} ({', '.join(details)})" if details else self.name


@dataclass(frozen=True)
class ArmRecord:
    name: str
    model: ModelRecord
    skill: str = CURRENT_SKILL

    @property
    def under_test(self) -> bool:
        """An arm with no skill, or an old one, is there for comparison and never fails a run."""
        return self.skill == CURRENT_SKILL


@dataclass(frozen=True)
class RunSettings:
    exact: bool = False
    repeats: int = 1
    need: int = 1
    votes: int = 1
    triggers_by_majority: bool = True


@dataclass(frozen=True, kw_only=True)
class HeaderEvent:
    """The planned trials are every case in `planned`, on every arm, for every repeat."""

    event: Literal["header"] = "header"
    version: int = FORMAT_VERSION
    harness: str
    started: str
    settings: RunSettings
    arms: tuple[ArmRecord, ...]
    judge: ModelRecord | None
    shard: Shard | None = None
    missing_shards: tuple[str, ...] = ()
    scope: Scope = field(default_factory=Scope)
    replay: bool = False
    edited_recordings: tuple[str, ...] = ()
    planned: tuple[str, ...]

    @property
    def arms_under_test(self) -> list[ArmRecord]:
        return [arm for arm in self.arms if arm.under_test]

    def differences(self, other: "HeaderEvent") -> Iterator[str]:
        """What keeps two logs from being parts of one run."""
        for (what, mine), theirs in zip(
            self._identity().items(), other._identity().values(), strict=True
        ):
            if mine != theirs:
                yield f"{what} changed from {mine} to {theirs}"

    def _identity(self) -> dict[str, str]:
        return {
            "the model": " and ".join(str(arm.model) for arm in self.arms_under_test),
            "the reference arms": " and ".join(arm.name for arm in self.arms if not arm.under_test)
            or "none",
            "the judge": str(self.judge or "none"),
            "--exact": "on" if self.settings.exact else "off",
            "--repeat": str(self.settings.repeats),
            "--need": str(self.settings.need),
            "--votes": str(self.settings.votes),
        }


@dataclass(frozen=True)
class Hashes:
    input: str
    checks: str
    skill: str


@dataclass(frozen=True, kw_only=True)
class CaseEvent:
    event: Literal["case"] = "case"
    id: str
    skill: str = CURRENT_SKILL
    path: str
    kind: CaseKind = CaseKind.STEP
    line: int | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    tags: tuple[str, ...]
    weight: float
    skip: str | None
    bar: ScoreThreshold | None = None
    system: str
    user: str
    expected: dict[str, Any]
    sha256: Hashes

    @property
    def answer_file(self) -> str:
        return f"{self.path}/expected.json" if self.kind is CaseKind.STEP else self.path


@dataclass(frozen=True)
class TrialKey:
    case: str
    arm: str
    repeat: int


@dataclass(frozen=True, kw_only=True)
class ReplyEvent:
    """`prompt` is the judge's. That of the model under test is in the case event."""

    event: Literal["reply"] = "reply"
    trial: TrialKey
    role: Role
    vote: int = 1
    prompt_sha256: str
    prompt: Prompt | None = None
    reply: Reply


@dataclass(frozen=True, kw_only=True)
class GradeEvent:
    event: Literal["grade"] = "grade"
    trial: TrialKey
    verdict: Verdict
    outcomes: tuple[Outcome, ...]
    notes: tuple[str, ...] = ()
    judgments: tuple[Judgment, ...] = ()

    @classmethod
    def of(cls, trial: TrialKey, grade: Grade) -> "GradeEvent":
        return cls(
            trial=trial,
            verdict=grade.verdict,
            outcomes=grade.outcomes,
            notes=grade.notes,
            judgments=grade.judgments,
        )


@dataclass(frozen=True, kw_only=True)
class EndEvent:
    """`stopped` says why the run ended before all its trials were done."""

    event: Literal["end"] = "end"
    finished: str
    stopped: str | None = None


Event = HeaderEvent | CaseEvent | ReplyEvent | GradeEvent | EndEvent
