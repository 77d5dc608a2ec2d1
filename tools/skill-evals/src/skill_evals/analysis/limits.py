"""What a user can ask of a run, or excuse in it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GateLimits:
    """The gates that need no baseline's log to be stated. With none, every case must pass."""

    min_pass_rate: float | None = None
    min_score: float | None = None
    max_drop: float | None = None
    allow_manual: bool = False
    allow_removed: bool = False
    allow_stale: bool = False

    @property
    def rates_the_suite(self) -> bool:
        """Whether a gate is on a figure over all cases, which a few of them cannot meet."""
        return (self.min_pass_rate, self.min_score, self.max_drop) != (None, None, None)
