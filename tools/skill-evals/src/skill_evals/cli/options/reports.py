"""The options for gates and reports, which `run` and `report` share."""

from dataclasses import dataclass
from pathlib import Path

from skill_evals.analysis.limits import GateLimits
from skill_evals.cli.options.base import flag, group, value


@dataclass(frozen=True)
class GateOptions(GateLimits):
    """The gates, with the baseline as the path of its log."""

    baseline: Path | None = None


@dataclass(frozen=True)
class ReportOptions:
    """What to print, and which report files to write."""

    verbose: bool
    show_holdout: bool
    as_json: bool
    junit: Path | None
    markdown: Path | None
    html: Path | None


GATES = group(
    "Gates. Without one, every case must pass",
    value("--min-pass-rate SHARE", "Pass if at least this share of cases does, from 0 to 1."),
    value("--baseline RUN", "Tolerate only the failures that this run log has too."),
    value("--min-score SHARE", "The least lower bound of a rubric's score."),
    value("--max-drop SHARE", "How far that score may fall below the baseline's."),
    flag("--allow-removed", "Accept cases removed or newly skipped since the baseline."),
    flag("--allow-manual", "Do not count MANUAL cases as incomplete."),
    flag("--allow-stale", "List cases with no fresh recording as not evaluated, and go on."),
)

REPORTS = group(
    "Reports",
    flag("-v --verbose", "Show the prompts and raw replies too."),
    flag("--show-holdout", "Show more of holdout cases than their verdicts."),
    flag("--json as_json", "Print the results as JSON."),
    value("--junit FILE", "Write JUnit XML."),
    value("--markdown FILE", "Write Markdown that fits in a GitHub comment."),
    value("--html FILE", "Write one page that works offline."),
)
