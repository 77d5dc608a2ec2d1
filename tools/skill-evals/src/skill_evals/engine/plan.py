"""What a run is going to do, and the events that open its log."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from skill_evals.checks.judging.labels import Labels
from skill_evals.core.case import Case, CaseInput
from skill_evals.core.errors import display_path
from skill_evals.core.hashing import digest, sha256
from skill_evals.core.model import Request
from skill_evals.core.reply import Reply
from skill_evals.core.verdicts import Grade
from skill_evals.core.version import __version__
from skill_evals.engine.models import model_record
from skill_evals.engine.savings import Savings
from skill_evals.models.config import AGENT_KINDS, ModelConfig
from skill_evals.runlog import events
from skill_evals.runlog.events import CURRENT_SKILL, ArmRecord, ModelRecord, TrialKey
from skill_evals.runlog.files import now
from skill_evals.runlog.repeats import RunSettings
from skill_evals.runlog.run import Run
from skill_evals.solvers.base import ChatSolver, Solver
from skill_evals.solvers.scripts import ScriptSolver
from skill_evals.suites.scope import Scope, Shard

RunTrial = Callable[[TrialKey, Case | None], Awaitable[Grade]]
"""Runs one trial, on the planned case unless another is given."""
Job = Callable[[RunTrial], Awaitable[None]]
"""Work for one worker, which runs trials one after another."""


@dataclass(frozen=True)
class FollowUp:
    """Further trials, chosen once the planned ones are graded.

    Each of `skill_versions` becomes an extra arm for each model, named by `arm_name`.
    """

    skill_versions: Sequence[str]
    jobs: Callable[[Run], Iterable[Job]]


def arm_name(model: str, skill: str) -> str:
    return model if skill == CURRENT_SKILL else f"{model}, {skill}"


@dataclass(frozen=True)
class Arm:
    """A model, and the cases as they read with one version of the skill."""

    name: str
    model: ModelConfig | None
    cases: Sequence[Case]
    skill: str = CURRENT_SKILL

    @property
    def record(self) -> ArmRecord:
        model = model_record(self.model) if self.model else ModelRecord(self.name, spec="")
        return ArmRecord(self.name, model, self.skill)


@dataclass(frozen=True)
class PlannedTrial:
    """A trial that is yet to run. `reply` is one that an earlier, unfinished run already got."""

    key: TrialKey
    case: Case
    arm: Arm
    solver: Solver
    reply: Reply | None = None

    @property
    def request(self) -> Request | None:
        """What it will ask of its arm's model, if anything."""
        request = self.solver.request(self.case)
        return request and self.stamp(request)

    def stamp(self, request: Request) -> Request:
        if self.arm.model and self.arm.model.kind == "run":
            given = self.case.input
            older = replace(given.in_older_form(), task=given.task and given.task.in_older_form())
            hashes = (input_sha256(self.case), _skill_sha256(given), _skill_sha256(older))
            request = replace(request, case_sha256=hashes)
        return replace(
            request,
            arm=self.key.arm,
            skill_version=self.arm.skill,
            repeat=self.key.repeat,
            case_path=self.case.path,
        )


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The arms, cases and repeats of a run. `solver` stands in for all others, if there is one."""

    arms: Sequence[Arm]
    extra_arms: Sequence[Arm]
    judge: ModelConfig | None
    scripts: ScriptSolver
    solver: Solver | None
    settings: RunSettings
    savings: Savings
    scope: Scope
    shard: Shard | None
    replay: bool
    edited_recordings: tuple[str, ...]
    model_files: dict[str, str]
    labels: Labels
    commit: str | None

    def trials(self) -> Iterator[PlannedTrial]:
        """Case by case, so that a change in a service over time touches all arms alike."""
        for versions in zip(*(arm.cases for arm in self.arms), strict=True):
            for repeat in range(1, self.settings.repeats + 1):
                for arm, case in zip(self.arms, versions, strict=True):
                    if not case.skip:
                        yield self.trial(TrialKey(case.id, arm.name, repeat), case)

    def trial(self, key: TrialKey, case: Case | None = None) -> PlannedTrial:
        arm = next(arm for arm in (*self.arms, *self.extra_arms) if arm.name == key.arm)
        case = case or next(each for each in arm.cases if each.id == key.case)
        return PlannedTrial(key, case, arm, self.solver or self._solver_for(case, arm.model))

    def _solver_for(self, case: Case, model: ModelConfig | None) -> Solver:
        if model is None or not case.input.calls_a_model:
            return self.scripts
        if model.kind in AGENT_KINDS or (model.tools and case.input.task):
            from skill_evals.solvers.agent import AgentSolver  # It brings in every client.

            stops = self.savings.loop_after_load if model.tools else self.savings.client_after_load
            return AgentSolver(model, self.scripts, stops)
        return ChatSolver(model)

    def new_run(self) -> Run:
        header = events.HeaderEvent(
            harness=__version__,
            started=now(),
            commit=self.commit,
            settings=self.settings,
            arms=tuple(arm.record for arm in self.arms),
            extra_arms=tuple(arm.record for arm in self.extra_arms),
            judge=model_record(self.judge) if self.judge else None,
            shard=self.shard,
            scope=self.scope,
            replay=self.replay,
            edited_recordings=self.edited_recordings,
            model_files=self.model_files or None,
            planned=tuple(case.id for case in self.arms[0].cases),
        )
        versions = {arm.skill: arm.cases for arm in self.arms}
        cases = (case_event(case, skill) for skill, own in versions.items() for case in own)
        return Run(header, {(case.id, case.skill): case for case in cases})


def input_sha256(case: Case) -> str:
    files = [case.input.task.inputs_sha256] if case.input.task else []
    images = case.input.extras.image_hashes
    return digest([case.input.user_prompt, case.input.output_spec, *files, *images])


def _skill_sha256(given: CaseInput) -> str:
    return _joined_sha256(given.skill_text, given.task.skills_sha256 if given.task else "")


@lru_cache(maxsize=8)  # The cases of a skill follow one another.
def _joined_sha256(text: str, files: str) -> str:
    return sha256(text + files)


def case_event(case: Case, skill: str) -> events.CaseEvent:
    hashes = events.Hashes(
        input=input_sha256(case),
        checks=case.checks_sha256,
        skill=_skill_sha256(case.input),
    )
    return events.CaseEvent(
        id=case.id,
        skill=skill,
        path=display_path(case.path),
        kind=case.input.kind,
        line=case.line,
        metadata=case.metadata,
        tags=case.tags,
        weight=case.weight,
        skip=case.skip,
        bar=case.bar,
        system=case.prompt.system,
        user=case.prompt.user,
        later_turns=tuple(turn.user for turn in case.turns[1:]),
        expected=case.expected,
        sha256=hashes,
        checks=case.check_count,
        stands_for_many=case.stands_for_many,
    )
