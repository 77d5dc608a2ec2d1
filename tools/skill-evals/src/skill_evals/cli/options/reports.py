"""The options for gates and reports, which `run` and `report` share."""

from skill_evals.cli.options.base import FILE, Number, flag, group, value

gate_options = group(
    "Gates. Without one, every case must pass",
    value(
        "--min-pass-rate",
        "R",
        "Pass if at least this share of cases does, from 0 to 1.",
        type=Number(min=0, max=1),
    ),
    value("--baseline", "RUN", "Tolerate only the failures that this run log has too.", type=FILE),
    value(
        "--min-score", "X", "The least lower bound of a rubric's score.", type=Number(min=0, max=1)
    ),
    value(
        "--max-drop",
        "D",
        "How far that score may fall below the baseline's.",
        type=Number(min=0, max=1),
    ),
    flag("--allow-removed", "Accept cases removed or newly skipped since the baseline."),
    flag("--allow-manual", "Do not count MANUAL cases as incomplete."),
    flag("--allow-stale", "List cases with no fresh recording as not evaluated, and go on."),
)

report_options = group(
    "Reports",
    flag("-v --verbose", "Show the prompts and raw replies too."),
    flag("--show-holdout", "Show more of holdout cases than their verdicts."),
    flag("--json as_json", "Print the results as JSON."),
    value("--junit", "FILE", "Write JUnit XML.", type=FILE),
    value("--markdown", "FILE", "Write Markdown that fits in a GitHub comment.", type=FILE),
    value("--html", "FILE", "Write one page that works offline.", type=FILE),
)
