"""`$unordered` and `$includes`: each expected item must find a list item of its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from skill_evals.checks.matchers.base import Matcher, Subject
from skill_evals.checks.matchers.values import describe_list
from skill_evals.core.check import Outcome, Status
from skill_evals.core.formatting import count

Grid = list[list[Outcome]]
"""How each expected item (a row) fared against each item of the reply (a column)."""


@dataclass(frozen=True)
class Unordered(Matcher):
    """Matches a list in any order: `$unordered` or, with `allow_others`, `$includes`."""

    items: tuple[Matcher, ...]
    allow_others: bool

    def describe(self) -> str:
        wanted = describe_list(self.items)
        return f"a list that includes {wanted}" if self.allow_others else f"{wanted} in any order"

    def test(self, subject: Subject) -> list[Outcome]:
        if not isinstance(subject.value, list):
            return self.cannot_test(subject, "not a list")
        length = len(subject.value)
        children = [subject.child(index) for index in range(length)]
        grid = [[item.summary(c, item.match(c)) for c in children] for item in self.items]
        if self.allow_others or length == len(self.items):
            return self._decide(subject, grid)
        lacking = _unpaired(grid, lambda cell: cell.status is not Status.FAILED)
        faults = [self.items[row].describe() for row in lacking]
        if length > len(self.items):
            faults.append("more items")
        return self.lacks(subject, faults, f"{count(length, 'item')}, not {len(self.items)}")

    def nearly_matches(self, subject: Subject) -> str | None:
        if not isinstance(subject.value, str):
            return None
        for item in self.items:
            if item.surely_matches(subject) or item.nearly_matches(subject):
                return f'{subject.shown} is text, and no list. For a part of it, use "$regex"'
        return None

    def _decide(self, subject: Subject, grid: Grid) -> list[Outcome]:
        if not _unpaired(grid, lambda cell: cell.status is Status.HELD):
            return self.holds_if(True, subject)
        open_statuses = (Status.HELD, Status.PENDING, Status.ERROR)
        left_over = _unpaired(grid, lambda cell: cell.status in open_statuses)
        if not left_over:
            cells = [cell for row in grid for cell in row if cell.status in open_statuses]
            return [self.summary(subject, cells)]
        lacking = tuple(self.items[row] for row in left_over)
        note = f"no item is left for {describe_list(lacking)}"
        [failure] = self.lacks(subject, (item.describe() for item in lacking), note)
        in_doubt = not _unpaired(grid, lambda cell: cell.status in open_statuses or cell.untestable)
        if in_doubt:
            return [replace(failure, note=f"{note}, and some cannot be tested", untestable=True)]
        return [failure]


def _unpaired(grid: Grid, fits: Callable[[Outcome], bool]) -> list[int]:
    """The rows left over by a largest pairing, found with augmenting paths (Kuhn, 1955)."""
    options = [[column for column, cell in enumerate(row) if fits(cell)] for row in grid]
    row_of: dict[int, int] = {}

    def place(row: int, tried: set[int]) -> bool:
        # Free columns first, which keeps the recursion shallow when many items are alike.
        for column in sorted(options[row], key=row_of.__contains__):
            if column not in tried:
                tried.add(column)
                if column not in row_of or place(row_of[column], tried):
                    row_of[column] = row
                    return True
        return False

    return [row for row in range(len(grid)) if not place(row, set())]
