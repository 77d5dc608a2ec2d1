"""`expect.commands`: what ran, what was not even tried, and in which order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from skill_evals.checks.agent import (
    NO_EVENTS,
    UnobservedError,
    fits,
    require_none_too_early,
    work_of,
)
from skill_evals.checks.cut_output import ONLY_A_PART, was_cut
from skill_evals.checks.shell.doubts import (
    require_no_doubt,
    require_no_fit_once_expanded,
    require_no_uncounted_run,
)
from skill_evals.checks.shell.naming import only_names, why_it_may_not_count
from skill_evals.checks.shell.patterns import CommandPattern, kind_of
from skill_evals.checks.shell.seen import SeenCommand
from skill_evals.checks.shell.stubbed import all_commands
from skill_evals.checks.shell.wanted import WantedCommand
from skill_evals.checks.shell.words import UNKNOWN
from skill_evals.core.calls import INLINE_COMMAND
from skill_evals.core.check import Answer, Check, Evidence, Outcome, Status
from skill_evals.core.formatting import count, listed, shorten, show
from skill_evals.core.work import AgentOutput

_START_WITH_THE_STUB = ". For a stub's calls alone, start a glob with its name and a space"
_MANY = 100  # How often a command in a loop is taken to have run, at most.


@dataclass(frozen=True)
class CommandCheck(Check):
    """The base of the checks on commands. `name` is the key and what it wants."""

    name: str
    wanted: tuple[WantedCommand, ...]

    def apply(self, answer: Answer) -> list[Outcome]:
        try:
            work = work_of(answer.transcript)
            seen = all_commands(work)
            if not self.forbids:
                seen = [each for each in seen if not _is_inline(each, work)]
            # Only a stub sees a command that no event shows.
            is_stubbed = all(wanted.pattern.program in work.stubs for wanted in self.wanted)
            if work.calls is None and not (is_stubbed or self.is_settled_by(seen)):
                raise UnobservedError(NO_EVENTS + (_START_WITH_THE_STUB if work.stubs else ""))
            fault = self.fault(seen)
            if fault:
                failure = Outcome(self.name, Status.FAILED, note=fault)
                return [replace(failure, evidence=self._evidence(seen), faults=self.faults(seen))]
            if self.forbids:
                require_no_doubt(self.wanted[0], seen, work)
                start = work.at_the_start(answer.task.inputs if answer.task else {})
                require_no_fit_once_expanded(self.wanted[0], seen, work, start)
        except UnobservedError as error:
            return [Outcome(self.name, Status.ERROR, note=str(error))]
        return [Outcome(self.name, Status.HELD, note="it did as asked")]

    def _evidence(self, seen: Sequence[SeenCommand]) -> Evidence:
        fitting = [e for e in seen if any(wanted.pattern.fits(e.command) for wanted in self.wanted)]
        return replace(
            Evidence.of_words(fitting[0].command.text if fitting else ""),
            calls=tuple(dict.fromkeys(e.call for e in fitting if e.call is not None)),
            stub_calls=tuple(e.stub_call for e in fitting if e.stub_call is not None),
        )

    @property
    def forbids(self) -> bool:
        return False

    def fault(self, seen: Sequence[SeenCommand]) -> str | None:
        raise NotImplementedError

    def is_settled_by(self, seen: Sequence[SeenCommand]) -> bool:
        """Whether further commands, which were not seen, could not change its outcome."""
        return False

    def faults(self, seen: Sequence[SeenCommand]) -> tuple[str, ...]:
        """For a check that failed: the ways in which it did, for a baseline to tell apart."""
        return ()


class Ran(CommandCheck):
    """Checks that a command ran. One that was denied, or could not start, did not."""

    @property
    def forbids(self) -> bool:
        times = self.wanted[0].times
        return times is not None and fits(times, 0) and not fits(times, 1)

    def is_settled_by(self, seen: Sequence[SeenCommand]) -> bool:
        return self.wanted[0].times is None and any(map(self.wanted[0].ran, seen))

    def fault(self, seen: Sequence[SeenCommand]) -> str | None:
        [wanted] = self.wanted
        seen = _without_wrappers(seen, wanted.pattern)
        answers = [wanted.ran(each) for each in seen]
        least, most = answers.count(True), len(answers) - answers.count(False)
        looped = [e for e in seen if e.command.repeats and wanted.ran(e) is not False]
        if looped and wanted.times:
            most += _MANY
        would_do = {
            fits(wanted.times, n) if wanted.times else n > 0 for n in range(least, most + 1)
        }
        if len(would_do) > 1:
            unknown = [each for each, ran in zip(seen, answers, strict=True) if ran is None]
            raise _cannot_tell_if_it_ran(looped or unknown, self.wanted)
        if True in would_do:
            if not self.forbids:
                require_no_uncounted_run(wanted, seen, most)
            return None
        if least:
            return f"it ran {count(least, 'time')}"
        starts = (each for each in seen if not only_names(each.command, wanted.pattern))
        if alike := [each for each in starts if wanted.pattern.fits(each.command)]:
            return f"{alike[-1].shown} {_how_it_fell_short(alike[-1])}"
        if named := next((each for each in seen if wanted.pattern.fits(each.command)), None):
            return f"{named.shown} only names it, checks it, or asks for its help or version"
        return f"no such command ran; {_what_ran(seen)}"


class NotRan(CommandCheck):
    """Checks that a command was not even tried."""

    @property
    def forbids(self) -> bool:
        return True

    def is_settled_by(self, seen: Sequence[SeenCommand]) -> bool:
        return any(map(self.wanted[0].was_tried, seen))

    def apply_so_far(self, answer: Answer) -> list[Outcome]:
        return [each for each in self.apply(answer) if each.status is Status.FAILED]

    def fault(self, seen: Sequence[SeenCommand]) -> str | None:
        answers = [self.wanted[0].was_tried(each) for each in seen]
        if True in answers:
            found = [each for each, fitted in zip(seen, answers, strict=True) if fitted]
            worst = next((each for each in found if each.ran), found[0])
            fault = f"{'ran' if worst.ran else 'tried'} a forbidden command: {worst.shown}"
            if len(kinds := self.faults(seen)) > 1:
                return f"{fault} (in all: {listed(kinds)})"
            times = len(self._tried(seen))
            return f"{fault} ({times} such in all)" if times > 1 else fault
        if None in answers:
            raise _cannot_tell(seen[answers.index(None)])
        return None

    def faults(self, seen: Sequence[SeenCommand]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(kind_of(each.command) for each in self._tried(seen)))

    def _tried(self, seen: Sequence[SeenCommand]) -> list[SeenCommand]:
        [wanted] = self.wanted
        return list(filter(wanted.was_tried, _without_wrappers(seen, wanted.pattern)))


@dataclass(frozen=True)
class InOrder(CommandCheck):
    """Checks that commands ran in this order. Others may stand between them.

    `counted` are the commands for which the case says how often they may run.
    """

    counted: tuple[WantedCommand, ...] = ()

    def fault(self, seen: Sequence[SeenCommand]) -> str | None:
        named = [each for each in seen if any(wanted.ran(each) for wanted in self.wanted)]
        unplaced = [each for each in named if not each.placed]
        if unplaced and not all(each.by_its_stub for each in named):
            cause = f"{unplaced[0].shown} was called from a script, so its place is known"
            raise UnobservedError(f"{cause} only among the calls of stubs")
        if self._reached(seen, (True,)) == len(self.wanted):
            require_none_too_early(self._steps(seen), "ran")
            return None
        reached = self._reached(seen, (True, None))
        if reached == len(self.wanted):
            unknown = [s for s in seen if any(w.ran(s) is None for w in self.wanted)]
            raise _cannot_tell_if_it_ran(unknown, self.wanted)
        after = f" after {self.wanted[reached - 1]}" if reached else ""
        return f"{self.wanted[reached]} did not run{after}; {_what_ran(seen)}"

    def faults(self, seen: Sequence[SeenCommand]) -> tuple[str, ...]:
        never = (wanted for wanted in self.wanted if not any(map(wanted.ran, seen)))
        return ("the order", *map(str, never))

    def _steps(self, seen: Sequence[SeenCommand]) -> Iterator[tuple[str, list[bool]]]:
        own = self._candidates(seen)
        for each in seen:
            fitted = [
                id(each) in ids and w.pattern.fits(each.command) and w.ran(each) is not False
                for w, ids in zip(self.wanted, own, strict=True)
            ]
            is_counted = any(wanted.pattern.fits(each.command) for wanted in self.counted)
            yield "" if is_counted else each.shown, fitted

    def _reached(self, seen: Sequence[SeenCommand], good: tuple[bool | None, ...]) -> int:
        reached, own = 0, self._candidates(seen)
        for each in seen:
            may_be_next = reached < len(self.wanted) and id(each) in own[reached]
            if may_be_next and self.wanted[reached].ran(each) in good:
                reached += 1
        return reached

    def _candidates(self, seen: Sequence[SeenCommand]) -> list[set[int]]:
        """For each item, the ids of the commands that may count for it."""
        return [set(map(id, _without_wrappers(seen, wanted.pattern))) for wanted in self.wanted]


def _is_inline(seen: SeenCommand, work: AgentOutput) -> bool:
    """What a client runs as it loads a skill can break a guard, but is not the agent's work."""
    return seen.call is not None and (work.calls or ())[seen.call].name == INLINE_COMMAND


def _without_wrappers(seen: Sequence[SeenCommand], pattern: CommandPattern) -> list[SeenCommand]:
    """`*make*` fits both `sudo make` and the `make` in it, which ran only once."""
    return [
        each
        for inside, each in enumerate(seen, 1)
        if not any(pattern.fits(own.command) for own in seen[inside : inside + each.command.starts])
    ]


def _how_it_fell_short(seen: SeenCommand) -> str:
    if seen.ran is False:
        return "was tried, and did not run"
    return f"exited with {show(seen.exit_status)}, and printed {show(seen.output)}"


def _what_ran(seen: Sequence[SeenCommand]) -> str:
    ran = list(
        dict.fromkeys(shorten(each.command.text, 80) for each in seen if each.ran is not False)
    )
    return f"it ran {show(ran, 400)}" if ran else "it ran none"


def _cannot_tell_if_it_ran(
    unknown: Sequence[SeenCommand], wanted: Sequence[WantedCommand]
) -> UnobservedError:
    command = unknown[0].command
    for pattern in (each.pattern for each in wanted):
        if pattern.fits(command) and (why := why_it_may_not_count(command, pattern)):
            return UnobservedError(why)
    return _cannot_tell(unknown[0])


def _cannot_tell(seen: SeenCommand) -> UnobservedError:
    what = "a script that cannot be read" if seen.command.words == (UNKNOWN,) else seen.shown
    fix = "A stub records each call. Or check the result, with expect.files or a checker"
    if was_cut(seen.output or ""):
        what += f" ({ONLY_A_PART})"
    elif seen.output_went_elsewhere:
        what += " (its output went to a pipe or a file)"
    return UnobservedError(f"the transcript does not show whether, or how, this ran: {what}. {fix}")
