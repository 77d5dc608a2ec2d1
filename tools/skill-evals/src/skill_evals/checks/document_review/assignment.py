"""Pairs expected issues with reports."""

from collections.abc import Sequence

Costs = Sequence[Sequence[int | None]]
"""A row for each expected issue and a column for each report. None where they cannot pair."""


def one_to_one(costs: Costs, required: Sequence[bool]) -> dict[int, int]:
    """Pair each issue with at most one report, and each report with at most one issue.

    It prefers the most required issues, then the most issues, then the least cost.
    """
    from munkres import Munkres

    columns = sorted({at for row in costs for at, cost in enumerate(row) if cost is not None})
    if not columns:
        return {}
    unpaired = 1 + sum(max(cost or 0 for cost in row) for row in costs)
    missed = [unpaired * (len(costs) + 1 if must else 1) for must in required]
    # Each issue has a spare column of its own, so that leaving it out has its price.
    matrix = [
        [miss if row[at] is None else row[at] or 0 for at in columns] + [miss] * len(costs)
        for row, miss in zip(costs, missed, strict=True)
    ]
    chosen = ((row, at) for row, at in Munkres().compute(matrix) if at < len(columns))
    return {row: columns[at] for row, at in chosen if costs[row][columns[at]] is not None}


def shared(costs: Costs, required: Sequence[bool]) -> dict[int, int]:
    """Pair each issue with its best report, which other issues may share.

    Among equally good reports, issues take different ones, so that few are left unpaired.
    """
    best: list[list[int | None]] = []
    for costs_of_issue in costs:
        least = min((cost for cost in costs_of_issue if cost is not None), default=None)
        best.append([0 if cost is not None and cost == least else None for cost in costs_of_issue])
    firsts = {row: own.index(0) for row, own in enumerate(best) if 0 in own}
    return firsts | one_to_one(best, required)
