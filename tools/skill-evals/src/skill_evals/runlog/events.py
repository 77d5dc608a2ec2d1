"""The events of a run log. Their field names are the stored format: see docs/run-log.md."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from skill_evals.core.caller import option
from skill_evals.core.case import CaseKind, ScoreThreshold
from skill_evals.core.check import Judgment, Outcome
from skill_evals.core.model import Prompt, Role
from skill_evals.core.records import IF_SET
from skill_evals.core.reply import Reply
from skill_evals.core.verdicts import Grade, Verdict
from skill_evals.core.work import File
from skill_evals.models.config import Prices
from skill_evals.runlog.repeats import RunSettings
from skill_evals.suites.scope import Scope, Shard

FORMAT_VERSION = 2
CURRENT_SKILL = "current"
NO_SKILL = "no skill"


@dataclass(frozen=True)
class ModelRecord:
    """What decides a model's replies, and what they cost. It holds no address and no key.

    `spec` is empty on an arm that asked no model, such as one of script cases.
    """

    name: str
    spec: str
    max_tokens: int | None = None
    constrain: bool = False
    params: dict[str, Any] = field(default_factory=dict)
    prices: Prices | None = None
    env: tuple[str, ...] = ()
    agent: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.spec in ("scripts:", "labels:pairs"):  # How older logs say "no model".
            object.__setattr__(self, "spec", "")

    def is_like(self, other: "ModelRecord") -> bool:
        """The same id counts as the same model, through whichever provider it was reached."""
        return (self.spec.partition(":")[2] or self.spec) == (
            other.spec.partition(":")[2] or other.spec
        )

    def __str__(self) -> str:
        """All that two runs must share to count as runs of one model."""
        settings = {
            key: getattr(self, key) for key in ("max_tokens", "constrain", "params")
        } | self.agent
        given = [
            f"{k} {json.dumps(v, sort_keys=True, default=str)}" for k, v in settings.items() if v
        ]
        details = ([self.spec] if self.spec not in ("", self.name) else []) + given
        return f"{self.name} ({', '.join(details)})" if details else self.name


@dataclass(frozen=True)
class ArmRecord:
    """An arm as the log stores it: a model with one version of the skill."""

    name: str
    model: ModelRecord
    skill: str = CURRENT_SKILL

    @property
    def under_test(self) -> bool:
        """An arm with no skill, or an old one, is there for comparison and never fails a run."""
        return self.skill == CURRENT_SKILL


@dataclass(frozen=True, kw_only=True)
class HeaderEvent:
    """The first event of a run, which says what is planned.

    That is every case in `planned`, on every arm, for every repeat. `extra_arms` get only the
    trials that a follow-up asks for. `model_files` has the hashes of the project's files that the
    commands of the models and the judge name.
    """

    event: Literal["header"] = "header"
    version: int = FORMAT_VERSION
    harness: str
    started: str
    commit: str | None = field(default=None, metadata=IF_SET)
    settings: RunSettings
    arms: tuple[ArmRecord, ...]
    extra_arms: tuple[ArmRecord, ...] = ()
    judge: ModelRecord | None
    shard: Shard | None = None
    missing_shards: tuple[str, ...] = ()
    scope: Scope = field(default_factory=Scope)
    replay: bool = False
    edited_recordings: tuple[str, ...] = ()
    model_files: dict[str, str] | None = field(default=None, metadata=IF_SET)
    planned: tuple[str, ...]

    @property
    def arms_under_test(self) -> list[ArmRecord]:
        return [arm for arm in self.arms if arm.under_test]

    def differences(self, other: "HeaderEvent") -> Iterator[str]:
        """What keeps two logs from being parts of one run."""
        theirs = other._identity()
        for what, mine in self._identity().items():
            if mine != theirs[what]:
                yield f"{what} changed from {mine} to {theirs[what]}"

    def edited_model_files(self, other: "HeaderEvent") -> list[str]:
        """These are no reason to refuse: a command may also name a file that it writes."""
        mine, theirs = self.model_files or {}, other.model_files or {}
        return [name for name in mine if theirs.get(name, mine[name]) != mine[name]]

    def _identity(self) -> dict[str, str]:
        return {
            "the model": " and ".join(str(arm.model) for arm in self.arms_under_test),
            "the reference arms": " and ".join(arm.name for arm in self.arms if not arm.under_test)
            or "none",
            "the judge": str(self.judge or "none"),
            option("exact"): "on" if self.settings.exact else "off",
            option("repeat"): str(self.settings.repeats),
            option("need"): str(self.settings.need),
            option("votes"): str(self.settings.votes),
            option("confirm"): str(self.settings.confirm),
        }


@dataclass(frozen=True)
class Hashes:
    """A case's hashes, kept apart so that an edit to the skill does not make it another case."""

    input: str
    checks: str
    skill: str


@dataclass(frozen=True, kw_only=True)
class CaseEvent:
    """A case as the log stores it. Analysis asks its properties, and does not test its kind."""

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
    later_turns: tuple[str, ...] = field(default=(), metadata=IF_SET)
    expected: dict[str, Any]
    sha256: Hashes
    checks: int | None = None
    stands_for_many: bool = False

    @property
    def skill_name(self) -> str:
        return self.id.partition("/")[0]

    @property
    def task(self) -> str:
        """The first message, without the input files that only a chat model is sent in it."""
        return self.user.partition("\n\n## File: ")[0]

    @property
    def answer_file(self) -> str:
        return f"{self.path}/expected.json" if self.kind is CaseKind.STEP else self.path

    @property
    def calls_a_model(self) -> bool:
        return self.kind is not CaseKind.SCRIPT

    @property
    def lacks_an_output_spec(self) -> bool:
        """For the version with no skill, whose system prompt is the output spec alone."""
        return self.kind is CaseKind.STEP and not self.system

    @property
    def should_trigger(self) -> bool | None:
        """Whether the skill should load, if that is the whole question."""
        return bool(self.expected.get("should_trigger")) if self.kind is CaseKind.TRIGGER else None

    @property
    def required_issues(self) -> list[bool] | None:
        """For a document, whether each of its expected issues must be found."""
        if self.kind is not CaseKind.INVENTORY:
            return None
        issues = self.expected.get("expected_issues", ())
        return [issue.get("required") is not False for issue in issues]

    def without_answers(self, placeholder: str) -> "CaseEvent":
        """It keeps only what `should_trigger` and `required_issues` need."""
        kept = self.expected if self.should_trigger is not None else {}
        if (issues := self.required_issues) is not None:
            kept = {"expected_issues": [{"required": each} for each in issues]}
        return replace(self, user=placeholder, later_turns=(), expected=kept, metadata={})


@dataclass(frozen=True)
class TrialKey:
    """Names one trial: a case, an arm, and a repeat that is counted from 1."""

    case: str
    arm: str
    repeat: int


@dataclass(frozen=True, kw_only=True)
class ReplyEvent:
    """A reply as it arrived. Only the judge's has a `prompt`: the model's is in the case event.

    A `step` is one call of a tool loop, whose last event then has the whole session.
    `originals` are the case's own files that were changed or deleted, as the case has them.
    """

    event: Literal["reply"] = "reply"
    trial: TrialKey
    role: Role
    vote: int = 1
    step: bool = field(default=False, metadata=IF_SET)
    prompt_sha256: str
    prompt: Prompt | None = None
    reply: Reply
    originals: dict[str, File] | None = field(default=None, metadata=IF_SET)


@dataclass(frozen=True, kw_only=True)
class GradeEvent:
    """The verdict of one trial, with the outcome of each check.

    A repeat that is `not_needed` was not run, since those before it had settled its case.
    `votes_not_needed` counts the calls to the judge that were left out for the same reason.
    """

    event: Literal["grade"] = "grade"
    trial: TrialKey
    verdict: Verdict
    outcomes: tuple[Outcome, ...]
    notes: tuple[str, ...] = ()
    judgments: tuple[Judgment, ...] = ()
    not_needed: bool = field(default=False, metadata=IF_SET)
    votes_not_needed: int = field(default=0, metadata=IF_SET)
    answer: Any = field(default=None, metadata={"stored": False})

    @classmethod
    def unneeded(cls, trial: TrialKey) -> "GradeEvent":
        return cls(trial=trial, verdict=Verdict.SKIP, outcomes=(), not_needed=True)

    @classmethod
    def of(cls, trial: TrialKey, grade: Grade, votes_not_needed: int = 0) -> "GradeEvent":
        return cls(
            trial=trial,
            verdict=grade.verdict,
            outcomes=grade.outcomes,
            notes=grade.notes,
            judgments=grade.judgments,
            votes_not_needed=votes_not_needed,
            answer=grade.answer,
        )


@dataclass(frozen=True)
class ArmTotals:
    """How one arm did. `calls` and `cost` include the judge's.

    `skills` has, for each skill, how many of its cases passed and how many ran.
    """

    name: str
    cases: int
    passed: int
    checks: int
    checks_passed: int
    calls: int
    cost: float | None
    skills: dict[str, tuple[int, int]] | None = field(default=None, metadata=IF_SET)
    errored: int = 0


@dataclass(frozen=True)
class RunTotals:
    """A run in one line. `remarks` say why it is no whole, live run, such as `--failed`."""

    started: str
    commit: str | None
    remarks: tuple[str, ...]
    arms: tuple[ArmTotals, ...]


@dataclass(frozen=True, kw_only=True)
class EndEvent:
    """The last event of a run. `stopped` says why it ended early, if it did.

    `totals` only repeat what the other events say, so that many runs can be listed quickly.
    `warnings` are those that were given when it started, or was last resumed. `gates` are the
    command's flags that set a gate then, without their values.
    """

    event: Literal["end"] = "end"
    finished: str
    stopped: str | None = None
    warnings: tuple[str, ...] = field(default=(), metadata=IF_SET)
    gates: tuple[str, ...] = field(default=(), metadata=IF_SET)
    totals: RunTotals | None = field(default=None, metadata=IF_SET)


Event = HeaderEvent | CaseEvent | ReplyEvent | GradeEvent | EndEvent
