"""What a run is going to do, and the events that open its log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from skill_evals.checks.judging.labels import Labels
from skill_evals.core.case import Case, CaseKind
from skill_evals.core.errors import display_path
from skill_evals.core.hashing import digest, sha256
from skill_evals.core.model import Request
from skill_evals.core.reply import Reply
from skill_evals.core.version import __version__
from skill_evals.models.config import STORED_KINDS, ModelConfig
from skill_evals.models.secrets import Redactor
from skill_evals.runlog import events
from skill_evals.runlog.events import CURRENT_SKILL, RunSettings, TrialKey
from skill_evals.runlog.files import now
from skill_evals.suites.selection import Scope, Shard
from skill_evals.workspace.folder import passed_variables


@dataclass(frozen=True)
class Arm:
    """A model, and the cases as they read with one version of the skill."""

    name: str
    model: ModelConfig
    cases: Sequence[Case]
    skill: str = CURRENT_SKILL

    @classmethod
    def of(cls, model: ModelConfig, cases: Sequence[Case]) -> "Arm":
        return cls(model_record(model).name, model, cases)

    def lacking(self, case: Case) -> tuple[str, ...]:
        """Whatever made a stored reply is taken to have had what it needed."""
        is_live = self.model.kind not in STORED_KINDS
        return tuple(need for need in case.needs if is_live and need not in self.model.abilities)


@dataclass(frozen=True)
class PlannedTrial:
    """`reply` is one that an earlier, unfinished run already got.

    `decisive` means that if this trial fails, so does its case, on an arm under test.
    """

    key: TrialKey
    case: Case
    decisive: bool = True
    reply: Reply | None = None
    lacking: tuple[str, ...] = ()  # Abilities that the case needs, and the model has not.

    @property
    def request(self) -> Request:
        case = self.case
        return self.stamp(Request(case.id, case.prompt, case.output_schema, task=case.task))

    def stamp(self, request: Request) -> Request:
        return replace(request, repeat=self.key.repeat, arm=self.key.arm, case_path=self.case.path)


@dataclass(frozen=True)
class Plan:
    arms: Sequence[Arm]
    judge: ModelConfig | None = None
    settings: RunSettings = field(default_factory=RunSettings)
    scope: Scope = field(default_factory=Scope)
    shard: Shard | None = None
    replay: bool = False
    edited_recordings: tuple[str, ...] = ()
    labels: Labels = field(default_factory=Labels)

    def trials(self) -> Iterator[PlannedTrial]:
        """Case by case, so that a change in a service over time touches all arms alike."""
        all_must_pass = self.settings.need == self.settings.repeats
        for versions in zip(*(arm.cases for arm in self.arms), strict=True):
            for repeat in range(1, self.settings.repeats + 1):
                for arm, case in zip(self.arms, versions, strict=True):
                    if not case.skip:
                        by_vote = case.kind is CaseKind.TRIGGER and self.settings.repeats > 1
                        decisive = all_must_pass and not by_vote and arm.skill == CURRENT_SKILL
                        key = TrialKey(case.id, arm.name, repeat)
                        yield PlannedTrial(key, case, decisive, lacking=arm.lacking(case))

    def header(self) -> events.HeaderEvent:
        return events.HeaderEvent(
            harness=__version__,
            started=now(),
            settings=self.settings,
            arms=tuple(events.ArmRecord(a.name, model_record(a.model), a.skill) for a in self.arms),
            judge=model_record(self.judge) if self.judge else None,
            shard=self.shard,
            scope=self.scope,
            replay=self.replay,
            edited_recordings=self.edited_recordings,
            planned=tuple(case.id for case in self.arms[0].cases),
        )

    def case_events(self) -> Iterator[events.CaseEvent]:
        for skill, cases in {arm.skill: arm.cases for arm in self.arms}.items():
            yield from (_case_event(case, skill) for case in cases)


def model_record(config: ModelConfig) -> events.ModelRecord:
    redact = Redactor(config)
    return events.ModelRecord(
        redact(config.name),
        redact(config.spec),
        config.max_tokens,
        config.constrain,
        config.params,
        config.prices,
        passed_variables(config.env) if config.kind == "agent" else (),
    )


def case_hashes(case: Case) -> events.Hashes:
    """Hashed apart, so that an edit to the skill is not mistaken for a different case."""
    task = case.task
    return events.Hashes(
        input=digest([case.user_prompt, case.output_spec, *([task.inputs_sha256] if task else [])]),
        checks=case.checks_sha256,
        skill=sha256(case.skill_text + (task.skills_sha256 if task else "")),
    )


def _case_event(case: Case, skill: str) -> events.CaseEvent:
    return events.CaseEvent(
        id=case.id,
        skill=skill,
        path=display_path(case.path),
        kind=case.kind,
        line=case.line,
        metadata=case.metadata,
        tags=case.tags,
        weight=case.weight,
        skip=case.skip,
        bar=case.bar,
        system=case.prompt.system,
        user=case.prompt.user,
        expected=case.expected,
        sha256=case_hashes(case),
    )
