"""Opens the model that a spec names. Each provider is imported only when it is named."""

import sys
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from skill_evals.core.errors import InputError, SkillEvalError, display_path
from skill_evals.core.model import Model, Role
from skill_evals.models.budget import Budget, BudgetedModel
from skill_evals.models.canned import StoredReplies, StoredReply, read_replies
from skill_evals.models.command import CommandModel
from skill_evals.models.config import NO_MODEL, STORED_KINDS, ModelConfig
from skill_evals.models.function import FunctionModel
from skill_evals.models.recording.replay import ModelRecordings, Recorder, Replayer
from skill_evals.models.recording.store import RecordingStore
from skill_evals.models.retry import RetryingModel
from skill_evals.models.secrets import Redactor
from skill_evals.runlog.files import read_run, read_runs
from skill_evals.solvers.clients.command import AgentModel
from skill_evals.solvers.scripts import Scripts
from skill_evals.workspace.sandbox import Sandbox


@dataclass(frozen=True)
class Sources:
    """Where replies may come from. `record_command` is what a miss in a replay advises."""

    store: RecordingStore | None = None
    replay: bool = False
    refresh: bool = False
    record_command: str = ""
    budget: Budget = field(default_factory=Budget)
    sandbox: Sandbox | None = None
    allow_commands: bool = False

    def scripts(self, timeout: float) -> Scripts | None:
        if self.allow_commands and self.sandbox:
            self.sandbox.prove([sys.executable])
        return Scripts(self.sandbox, timeout, Redactor(NO_MODEL)) if self.allow_commands else None

    def open(self, config: ModelConfig, role: Role, timeout: float, repeats: int) -> Model:
        """Fails here, before anything is sent, if the key, the program or the file is missing."""
        if self.store and self.replay:
            return Replayer(ModelRecordings(self.store, config), self.record_command)
        is_live = config.kind not in STORED_KINDS
        if is_live and self.budget.max_cost is not None and not config.prices:
            advice = "Name a model from the settings that has them."
            raise SkillEvalError(f"--max-cost needs the prices of {config.name}. {advice}")
        model: Model = RetryingModel(
            _provider(config, role, repeats, self.sandbox), timeout, Redactor(config), timed=is_live
        )
        if is_live:
            model = BudgetedModel(model, self.budget, config.prices)
        return (
            Recorder(ModelRecordings(self.store, config), model, self.refresh)
            if self.store
            else model
        )

    def require_recordings_of(self, arm: str) -> None:
        """Or a misspelt name would read as all stale, which `--allow-stale` would let through."""
        if self.store and self.replay and not self.store.has_arm(arm):
            raise self._none_recorded(self.store, arm, Role.MODEL)

    def require_recordings_of_judge(self, name: str) -> None:
        """A store with no judge's replies at all may never have needed one."""
        store = self.store if self.replay else None
        if store and any(store.models(Role.JUDGE)) and name not in store.models(Role.JUDGE):
            raise self._none_recorded(store, f"the judge {name}", Role.JUDGE)

    def _none_recorded(self, store: RecordingStore, name: str, role: Role) -> SkillEvalError:
        known = ", ".join(sorted(set(store.models(role))))
        return SkillEvalError(
            f"{display_path(store.folder)} has no recordings of {name}"
            + (f", only of {known}" if known else "")
            + f". To make them: {self.record_command}"
        )


def _provider(config: ModelConfig, role: Role, repeats: int, sandbox: Sandbox | None) -> Model:
    if config.function:
        return FunctionModel(config.function)
    match config.kind:
        case "anthropic":
            from skill_evals.models.anthropic import AnthropicModel

            return AnthropicModel(config)
        case "openai" | "ollama":
            from skill_evals.models.openai import OpenAIModel

            return OpenAIModel(config)
        case "agent":
            return AgentModel(config, sandbox)
        case "replies":
            return read_replies(Path(config.target).expanduser(), repeats)
        case "run":
            return _logged_replies(config.target, role)
        case _:
            return CommandModel(config.target)


def _logged_replies(target: str, role: Role) -> StoredReplies:
    file, _, name = (target, "", "") if Path(target).exists() else target.partition("#")
    run = read_run(path := Path(file).expanduser())
    models = [arm.name for arm in run.header.arms_under_test]
    if name not in models and (name or (role is Role.MODEL and len(models) > 1)):
        choices = " or ".join(f"run:{file}#{model}" for model in models)
        raise InputError.at(path, f"needs the name of one of its models. Write {choices}.")
    arms = {arm.name for arm in run.header.arms if name in ("", arm.model.name)}
    replies = defaultdict(list)
    # A later run in the log may have got less far than an earlier one of the same models.
    alike = [each for each in read_runs(path) if each.header.arms == run.header.arms]
    for key, trial in (item for each in alike for item in each.trials.items()):
        for event in trial.replies:
            if event.role is role and key.arm in arms:
                reply = replace(event.reply, replayed=True, drifted=False)
                replies[key.case, key.repeat].append(
                    StoredReply(reply, event.prompt_sha256, event.vote)
                )
    return StoredReplies(path, replies)
