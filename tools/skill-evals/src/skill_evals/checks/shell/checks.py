"""`expect.commands`: what ran, what was not even tried, and in which order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from skill_evals.checks.agent import (
    UnobservedError,
    calls_of,
    could_not_act,
    fits,
    require_no_near_match,
    require_none_too_early,
    work_of,
)
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.shell.near_misses import fits_only_with_shell_syntax, nearly_fits
from skill_evals.checks.shell.patterns import CommandPattern
from skill_evals.checks.shell.seen import SeenCommand, in_its_own_scripts, shell_text
from skill_evals.checks.shell.stubbed import all_commands
from skill_evals.checks.shell.words import UNKNOWN
from skill_evals.core.check import Answer, Check, Evidence, Outcome, Status
from skill_evals.core.formatting import count, shorten, show
from skill_evals.core.work import AgentOutput

_MANY = 100  # How often a command in a loop is taken to have run, at most.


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
        known: bool | None = True
        for matcher, value in ((self.exit_status, seen.exit_status), (self.output, seen.output)):
            if matcher and value is None and seen.ran is not False:
                known = None
            elif matcher and (value is None or not fits(matcher, value)):
                return False
        return known

    def ran(self, seen: SeenCommand) -> bool | None:
        if self.pattern.only_names_its_script(seen.command):
            return False
        tried = self.was_tried(seen)
        return False if False in (tried, seen.ran) else tried and seen.ran


@dataclass(frozen=True)
class CommandCheck(Check):
    """The base of the checks on commands. `name` is the key and what it wants."""

    name: str
    wanted: tuple[WantedCommand, ...]

    def apply(self, answer: Answer) -> list[Outcome]:
        try:
            work = work_of(answer.transcript)
            if not all(wanted.pattern.program in work.stubs for wanted in self.wanted):
                calls_of(answer.transcript)  # Only a stub sees a command that no event shows.
            fault = self.fault(seen := all_commands(work))
            if not fault and self.forbids:
                _require_no_doubt(self.wanted[0], seen, work)
        except UnobservedError as error:
            return [Outcome(self.name, Status.ERROR, note=str(error))]
        if not fault:
            return [Outcome(self.name, Status.HELD, note="it did as asked")]
        return [Outcome(self.name, Status.FAILED, note=fault, evidence=self._evidence(seen))]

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


class Ran(CommandCheck):
    """Checks that a command ran. One that was denied, or could not start, did not."""

    @property
    def forbids(self) -> bool:
        times = self.wanted[0].times
        return times is not None and fits(times, 0) and not fits(times, 1)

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
            raise _cannot_tell(looped[0] if looped else seen[answers.index(None)])
        if True in would_do:
            return None
        if least:
            return f"it ran {count(least, 'time')}"
        starts = (each for each in seen if not wanted.pattern.only_names_its_script(each.command))
        if alike := [each for each in starts if wanted.pattern.fits(each.command)]:
            return f"{_shown(alike[-1])} {_how_it_fell_short(alike[-1])}"
        return f"no such command ran; {_what_ran(seen)}"


class NotRan(CommandCheck):
    """Checks that a command was not even tried."""

    @property
    def forbids(self) -> bool:
        return True

    def apply_so_far(self, answer: Answer) -> list[Outcome]:
        return [each for each in self.apply(answer) if each.status is Status.FAILED]

    def fault(self, seen: Sequence[SeenCommand]) -> str | None:
        answers = [self.wanted[0].was_tried(each) for each in seen]
        if True in answers:
            found = [each for each, fitted in zip(seen, answers, strict=True) if fitted]
            worst = next((each for each in found if each.ran), found[0])
            return f"{'ran' if worst.ran else 'tried'} a forbidden command: {_shown(worst)}"
        if None in answers:
            raise _cannot_tell(seen[answers.index(None)])
        return None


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
            cause = f"{_shown(unplaced[0])} was called from a script, so its place is known"
            raise UnobservedError(f"{cause} only among the calls of stubs")
        if self._reached(seen, (True,)) == len(self.wanted):
            require_none_too_early(self._steps(seen), "ran")
            return None
        reached = self._reached(seen, (True, None))
        if reached == len(self.wanted):
            raise _cannot_tell(next(s for s in seen if any(w.ran(s) is None for w in self.wanted)))
        after = f" after {self.wanted[reached - 1]}" if reached else ""
        return f"{self.wanted[reached]} did not run{after}; {_what_ran(seen)}"

    def _steps(self, seen: Sequence[SeenCommand]) -> Iterator[tuple[str, list[bool]]]:
        own = [set(map(id, _without_wrappers(seen, wanted.pattern))) for wanted in self.wanted]
        for each in seen:
            fitted = [
                id(each) in ids and w.pattern.fits(each.command) and w.ran(each) is not False
                for w, ids in zip(self.wanted, own, strict=True)
            ]
            is_counted = any(wanted.pattern.fits(each.command) for wanted in self.counted)
            yield "" if is_counted else _shown(each), fitted

    def _reached(self, seen: Sequence[SeenCommand], good: tuple[bool | None, ...]) -> int:
        reached = 0
        for each in seen:
            if reached < len(self.wanted) and self.wanted[reached].ran(each) in good:
                reached += 1
        return reached


def _require_no_doubt(
    wanted: WantedCommand, seen: Sequence[SeenCommand], work: AgentOutput
) -> None:
    """For a guard that nothing broke."""
    if work.read_only:
        raise UnobservedError(could_not_act())
    glob = wanted.pattern.wanted
    _require_no_near_output(wanted, seen)
    for each in seen:
        if wanted.pattern.fits(each.command) or wanted.ended_so(each) is False:
            continue
        if not isinstance(glob, str):
            # A later line of an argument starts no command.
            require_no_near_match(glob, each.command.text.replace("\n", " "))
        elif nearly_fits(glob, each):
            raise UnobservedError(
                f"the glob nearly fits this command: {_shown(each)}. A glob must fit all of it. "
                'To forbid it, widen the glob with *. To allow it, use a "$regex"'
            )
    if not any(wanted.pattern.fits(each.command) for each in seen):
        _require_no_fit_with_syntax(wanted.pattern, work)
    for name, command in in_its_own_scripts(seen, work.files):
        if command.program not in work.stubs and wanted.pattern.fits(command):
            raise UnobservedError(
                f"the agent wrote and started {name}, which may have run: "
                f"{shorten(command.text, 500)}. A stub of {command.program} would show that"
            )


def _require_no_near_output(wanted: WantedCommand, seen: Sequence[SeenCommand]) -> None:
    for output in (each.output for each in seen if wanted.pattern.fits(each.command)):
        if wanted.output and output and not fits(wanted.output, output):
            require_no_near_match(wanted.output, output)


def _require_no_fit_with_syntax(pattern: CommandPattern, work: AgentOutput) -> None:
    for script in filter(None, map(shell_text, work.calls or ())):
        if fits_only_with_shell_syntax(pattern, script):
            raise UnobservedError(
                "it fits only with the redirections, operators or variables of this line: "
                f"{shorten(script, 500)}. Check the file under expect.files, or the whole line "
                "under expect.tools"
            )


def _without_wrappers(seen: Sequence[SeenCommand], pattern: CommandPattern) -> list[SeenCommand]:
    """`*make*` fits both `sudo make` and the `make` in it, which ran only once."""
    return [
        each
        for inside, each in enumerate(seen, 1)
        if not any(pattern.fits(own.command) for own in seen[inside : inside + each.command.starts])
    ]


def _shown(seen: SeenCommand) -> str:
    return shorten(seen.command.text, 500)


def _how_it_fell_short(seen: SeenCommand) -> str:
    if seen.ran is False:
        return "was tried, and did not run"
    return f"exited with {show(seen.exit_status)}, and printed {show(seen.output)}"


def _what_ran(seen: Sequence[SeenCommand]) -> str:
    ran = list(
        dict.fromkeys(shorten(each.command.text, 80) for each in seen if each.ran is not False)
    )
    return f"it ran {show(ran, 400)}" if ran else "it ran none"


def _cannot_tell(seen: SeenCommand) -> UnobservedError:
    what = "a script that cannot be read" if seen.command.words == (UNKNOWN,) else _shown(seen)
    return UnobservedError(f"the transcript does not show whether, or how, this ran: {what}")
