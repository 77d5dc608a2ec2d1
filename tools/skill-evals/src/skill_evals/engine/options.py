"""Everything that a caller can say about a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from skill_evals.core.caller import OptionNames, as_flag
from skill_evals.core.case import Case
from skill_evals.models.config import ModelFunction
from skill_evals.suites.selection import SelectionOptions

if TYPE_CHECKING:
    from skill_evals.engine.plan import FollowUp
    from skill_evals.solvers.base import Solver


@dataclass(frozen=True, kw_only=True)
class RunOptions(SelectionOptions):
    """A run, as any caller asks for it. Most fields are named after the command's flags.

    Relative paths start at `root`. Where the settings file has a value too, None leaves it be.
    """

    root: Path
    option_names: OptionNames = as_flag

    cases: Sequence[Case] = ()  # In place of `paths`.
    deselected: Sequence[Case] = ()  # Read with those and left out. Their locks must hold too.

    models: Sequence[str | ModelFunction] = ()
    solver: "tuple[str, Solver] | None" = None  # In place of models, with a name for its arm.
    judge: str | ModelFunction | None = None
    no_judge: bool = False
    votes: int | None = None
    labels: Path | None = None
    max_tokens: int | None = None
    tools: str | None = None
    constrain: bool | None = None
    config: Path | None = None

    without_skill: bool = False
    skill_at: Sequence[str] = ()
    other_versions: Mapping[str, Sequence[Case]] = field(default_factory=dict)  # Of the `cases`.
    repeat: int | None = None
    need: int | None = None
    confirm: int | None = None  # The reruns themselves are a follow-up.
    follow_up: "FollowUp | None" = None

    timeout: float | None = None
    grader_timeout: float | None = None
    jobs: int | None = None
    fail_fast: bool = False
    max_calls: int | None = None
    max_cost: float | None = None

    sandbox: bool = False
    pass_env: Sequence[str] = ()
    allow_commands: bool = False
    allow_web_search: bool = False
    private: Sequence[Path] = ()  # Further files that an agent must not read.

    record: Path | None = None
    replay: Path | None = None
    refresh: bool = False
    prune: bool = False
    recordings_since: str | None = None
    how_to_record: str = ""  # What a miss in a replay advises.

    out: Path | None = None
    resume: Path | None = None
    always_log: bool = False  # To a new file, if neither of those two is given.
    in_history: bool = False  # Whether it becomes `last`.
