"""The options for recordings and budgets."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skill_evals.cli.options.base import FOLDER, Number, command_line, flag, group, value

if TYPE_CHECKING:
    from skill_evals.engine.providers import Sources

# All that a recording's key, or the choice of cases, depends on.
_TO_RECORD = (
    *("tags", "excluded_tags", "keywords", "changed", "keep_going", "exact", "config"),
    *("models", "commands", "judge", "grader_cli", "no_judge", "max_tokens", "constrain"),
    *("repeat", "without_skill", "skill_at", "rules", "votes", "holdout", "path"),
    *("skill", "sandbox", "pass_env", "allow_commands", "names", "presets", "skills"),
)

recording_options = group(
    "Recordings",
    value("--record", "DIR", "Store each reply here, and reuse those already there.", type=FOLDER),
    value("--replay", "DIR", "Use only the replies stored here. Needs no key.", type=FOLDER),
    flag("--refresh", "With --record: ask again, and list the replies that drifted."),
    flag("--prune", "Delete recordings that this run replaced, or whose case is gone."),
    value(
        "--recordings-since",
        "REF",
        "Flag recordings edited since the merge base with this revision. Default: --changed.",
    ),
)

budget_options = group(
    "Spending",
    flag("--dry-run", "Count the calls and estimate the tokens, and ask nothing."),
    value(
        "--max-calls", "N", "Stop, as incomplete, after this many calls.", type=click.IntRange(0)
    ),
    value("--max-cost", "X", "The same at this cost. Needs prices.", type=Number(min=0)),
)


@dataclass(frozen=True)
class Sourcing:
    record: Path | None = None
    replay: Path | None = None
    refresh: bool = False
    prune: bool = False
    recordings_since: str | None = None
    changed: str | None = None
    max_calls: int | None = None
    max_cost: float | None = None

    def sources(self) -> "Sources":
        from skill_evals.engine.providers import Sources
        from skill_evals.models.budget import Budget
        from skill_evals.models.recording.store import RecordingStore

        folder = self.record or self.replay
        if self.record and self.replay:
            raise click.UsageError("Give --record or --replay. --record reuses what is there too.")
        if self.refresh and not self.record:
            raise click.UsageError("--refresh needs --record.")
        if (self.prune or self.recordings_since is not None) and not folder:
            raise click.UsageError("--prune and --recordings-since need --record or --replay.")
        return Sources(
            store=RecordingStore(folder) if folder else None,
            replay=self.replay is not None,
            refresh=self.refresh,
            record_command=command_line(_TO_RECORD.__contains__, "--record", str(folder)),
            budget=Budget(self.max_calls, self.max_cost),
        )

    def edited_recordings(self) -> tuple[str, ...]:
        from skill_evals.suites.git import Repository
        from skill_evals.suites.project import git_work_tree

        folder, ref = self.record or self.replay, self.recordings_since
        if ref is None and self.replay and git_work_tree(self.replay.resolve()):
            ref = self.changed
        if ref is None or folder is None:
            return ()
        repository = Repository.holding(folder)
        return tuple(repository.changed_files(repository.merge_base(ref), folder))
