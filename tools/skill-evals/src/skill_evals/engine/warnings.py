"""Picks out the warnings among a run's notes, for its log."""

from collections.abc import Sequence

from skill_evals.core.formatting import shorten

_WARNING = "warning: "
_MOST_WARNINGS = 50


def warnings_among(lines: Sequence[str], not_read: tuple[str, ...]) -> tuple[str, ...]:
    """For the log, so that every report has them. Files that are not read have a list already."""
    warnings = (line.removeprefix(_WARNING) for line in lines if line.startswith(_WARNING))
    kept = [shorten(each, 500) for each in warnings if not each.startswith(not_read)]
    if more := kept[_MOST_WARNINGS:]:
        kept[_MOST_WARNINGS:] = [f"and {len(more):,} more"]
    return tuple(kept)
