"""The events of a run log. Their field names are the stored format: see docs/run-log.md."""

from dataclasses import dataclass, field
from typing import Any, Literal

from skill_evals.core.check import Outcome
from skill_evals.core.model import Prompt, Role
from skill_evals.core.reply import Reply
from skill_evals.core.verdicts import Verdict
from skill_evals.models.config import Prices

FORMAT_VERSION = 1
CURRENT_SKILL = "current"


@dataclass(frozen=True)
class ModelRecord:
    """What decides a model's replies, and what they cost. It holds no address and no key."""

    name: str
    spec: str
    max_tokens: int | None = None
    constrain: bool = False
    params: dict[str, Any] = field(default_factory=dict)
    prices: Prices | None = None


@dataclass(frozen=True)
class ArmRecord:
    name: str
    model: ModelRecord
    skill: str = CURRENT_SKILL


@dataclass(frozen=True)
class RunSettings:
    exact: bool = False
    repeats: int = 1
    need: int = 1


@dataclass(frozen=True)
class Shard:
    """Part `index` of `total`. `suite_sha256` is the same in shards of one selection of cases."""

    index: int
    total: int
    suite_sha256: str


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
    planned: tuple[str, ...]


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
    tags: tuple[str, ...]
    weight: float
    skip: str | None
    system: str
    user: str
    expected: dict[str, Any]
    sha256: Hashes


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


@dataclass(frozen=True, kw_only=True)
class EndEvent:
    """`stopped` says why the run ended before all its trials were done."""

    event: Literal["end"] = "end"
    finished: str
    stopped: str | None = None


Event = HeaderEvent | CaseEvent | ReplyEvent | GradeEvent | EndEvent
