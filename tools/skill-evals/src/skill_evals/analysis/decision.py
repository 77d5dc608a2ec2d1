"""The decision on a run: its exit status, and the reasons for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skill_evals.core.exitcodes import ExitCode
from skill_evals.runlog.run import Result


@dataclass(frozen=True)
class GateNote:
    """One reason for a run's exit status. With `status` OK it is only information.

    `text` is our own wording. What came from users or models is in `items` and `about`.
    """

    status: ExitCode
    text: str
    items: tuple[str, ...] = ()
    about: str = ""

    @property
    def title(self) -> str:
        return self.text + (f" [{self.about}]" if self.about else "")

    def __str__(self) -> str:
        return f"{self.title}: {'; '.join(self.items)}" if self.items else self.title


@dataclass(frozen=True)
class Decision:
    """The result of applying the gates to a run: an exit status and the notes behind it.

    `at_the_start` has what a terminal showed before the run, and a report file must repeat.
    """

    gated: bool
    evaluated: bool
    findings: tuple[GateNote, ...]
    partial: bool = False
    at_the_start: tuple[GateNote, ...] = ()

    @property
    def status(self) -> ExitCode:
        seen = {finding.status for finding in self.findings}
        return next((s for s in (ExitCode.FAILED, ExitCode.INCOMPLETE) if s in seen), ExitCode.OK)

    @property
    def shown(self) -> list[GateNote]:
        return [finding for finding in self.findings if finding.text]

    @property
    def in_full(self) -> list[GateNote]:
        return [*self.shown, *self.at_the_start]

    @property
    def headline(self) -> str:
        if self.status is ExitCode.INCOMPLETE:
            return "Incomplete"
        if self.status is ExitCode.FAILED:
            return "Gate missed" if self.gated else "Failed"
        if not self.evaluated:
            return "Nothing was evaluated"
        if self.partial:
            return "Passed, in a partial run"
        return "Gate met" if self.gated else "Passed"


def listing(status: ExitCode, text: str, results: Sequence[Result]) -> Iterator[GateNote]:
    if results:
        yield GateNote(status, text, tuple(dict.fromkeys(result.case.id for result in results)))
