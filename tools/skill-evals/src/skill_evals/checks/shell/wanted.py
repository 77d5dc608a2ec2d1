"""One item of `expect.commands`, and whether a command that was seen is such a one."""

from dataclasses import dataclass

from skill_evals.checks.agent import fits
from skill_evals.checks.cut_output import all_hold, fits_output
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.shell.naming import only_names, why_it_may_not_count
from skill_evals.checks.shell.patterns import CommandPattern
from skill_evals.checks.shell.seen import SeenCommand


@dataclass(frozen=True)
class WantedCommand:
    """A pattern, and perhaps what the command's exit status and output must be, and how often."""

    pattern: CommandPattern
    times: Matcher | None = None
    exit_status: Matcher | None = None
    output: Matcher | None = None

    def __str__(self) -> str:
        parts = {"times": self.times, "exit": self.exit_status, "output": self.output}
        more = ", ".join(f"{key} {matcher.describe()}" for key, matcher in parts.items() if matcher)
        return f"{self.pattern} ({more})" if more else str(self.pattern)

    def was_tried(self, seen: SeenCommand) -> bool | None:
        if not self.pattern.fits(seen.command):
            return None if self.pattern.might_fit(seen.command) else False
        return self.ended_so(seen)

    def ended_so(self, seen: SeenCommand) -> bool | None:
        answers: list[bool | None] = []
        unseen = False if seen.ran is False else None
        if self.exit_status:
            status = seen.exit_status
            answers.append(unseen if status is None else fits(self.exit_status, status))
        if self.output and seen.output is None:
            answers.append(unseen)
        elif self.output and seen.output is not None and False not in answers:
            is_diverted = seen.output_went_elsewhere
            answers.append(fits_output(self.output, seen.output, is_diverted=is_diverted))
        return all_hold(answers)

    def ran(self, seen: SeenCommand) -> bool | None:
        if only_names(seen.command, self.pattern):
            return False
        tried = self.was_tried(seen)
        if tried and why_it_may_not_count(seen.command, self.pattern):
            tried = None
        return False if False in (tried, seen.ran) else tried and seen.ran
