"""`expect.tools`: checks on calls, under the names that the client has for its tools."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from skill_evals.checks.agent import (
    UnobservedError,
    calls_of,
    fits,
    require_no_near_match,
    require_none_too_early,
    work_of,
)
from skill_evals.checks.call_doubts import (
    require_no_call_of_a_like_name,
    require_no_fit_by_monitor,
    require_no_misnamed_try,
    require_that_it_is_no_command,
    require_that_no_part_fits,
    require_the_inputs,
    require_their_places,
)
from skill_evals.checks.cut_output import ONLY_A_PART, fits_output, without_line_numbers
from skill_evals.checks.matchers.base import NEARLY_BROKEN, Matcher
from skill_evals.checks.matchers.values import Equals
from skill_evals.checks.server_records import with_the_servers_record
from skill_evals.checks.shell.seen import SHELL_TOOLS, has_run, shell_text
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.check import Answer, Check, Evidence, Outcome, Status
from skill_evals.core.formatting import count, did_you_mean, fold, show

# Claude Code and Codex each have two names for the tool that starts a subagent.
_LISTED_AS = {"Agent": "Task", "spawn_agent": "collab_tool_call"}


@dataclass(frozen=True)
class WantedCall:
    """What a call must be like. `plain_name` and `input_keys` are as the suite wrote them.

    Of a fake tool, `input_keys` has only those that its schema does not declare.
    """

    name: Matcher | None = None
    input: Matcher | None = None
    output: Matcher | None = None
    times: Matcher | None = None
    plain_name: str | None = None
    input_keys: tuple[str, ...] = ()
    fake: tuple[str, str] | None = None  # A fake server and its tool, in place of a name.
    defaults: Mapping[str, Any] = field(default_factory=dict)  # Of a fake tool's inputs.

    def fits(self, call: ToolCall) -> bool:
        if not self.fits_by_name(call) or (self.input and not fits(self.input, call.input)):
            return False
        if self.output and call.output is None:
            raise UnobservedError(f"the client did not report what {call.name} returned")
        fitted = fits_output(self.output, call.output or "") if self.output else True
        if fitted is None:
            raise UnobservedError(f"{call.name} was called, but {ONLY_A_PART}. Use a checker")
        return fitted

    def surely_fits(self, call: ToolCall) -> bool:
        try:
            return self.fits(call)
        except UnobservedError:
            return False

    def fits_by_name(self, call: ToolCall) -> bool:
        if self.fake:
            return (call.server, call.tool) == self.fake
        if not self.name or fits(self.name, call.name):
            return True
        return self.plain_name is not None and self.plain_name == _LISTED_AS.get(call.name)


@dataclass(frozen=True)
class ToolCallCheck(Check):
    """Checks that an agent made calls, in this order or, if `used` is false, that it tried none."""

    name: str
    wanted: tuple[WantedCall, ...]
    described: str
    used: bool = True
    counted: tuple[WantedCall, ...] = ()  # For an order: the calls whose number the case states.

    def apply_so_far(self, answer: Answer) -> list[Outcome]:
        return [] if self.used else [o for o in self.apply(answer) if o.status is Status.FAILED]

    def apply(self, answer: Answer) -> list[Outcome]:
        try:
            if not all(wanted.fake for wanted in self.wanted):
                calls_of(answer.transcript)  # Only a fake server sees a call that no event shows.
            calls = with_the_servers_record(work_of(answer.transcript))
            tools = work_of(answer.transcript).tools
            outcome = self._used(calls) if self.used else self._not_used(calls)
            if outcome.status is Status.HELD and (not self.used or self._holds_with_no_call):
                for fake in filter(None, (wanted.fake for wanted in self.wanted)):
                    require_no_misnamed_try(*fake, calls, tools or ())
            # A call that was found shows that the name is right.
            if (outcome.status is Status.HELD) != self.used or self._holds_with_no_call:
                fakes = answer.task.scenario.mcp if answer.task else {}
                for wanted in self.wanted:
                    _require_a_name_that_can_fit(wanted, calls, tools, fakes)
        except UnobservedError as error:
            return [Outcome(self.name, Status.ERROR, note=str(error))]
        return [outcome]

    @property
    def _holds_with_no_call(self) -> bool:
        return any(wanted.times and fits(wanted.times, 0) for wanted in self.wanted)

    def _used(self, calls: Sequence[ToolCall]) -> Outcome:
        ran = [call for call in calls if has_run(call, self._is_wanted)]
        made = show(
            [call.name if call in ran else f"{call.name} ({_why_not(call)})" for call in calls]
        )
        [first, *_], later = self.wanted, iter(ran)
        if first.times and len(self.wanted) == 1:
            times = sum(map(first.fits, ran))
            holds, made = fits(first.times, times), count(times, "such call")
            if holds and not times:
                _require_an_input_that_can_fit(first, calls)
        elif len(self.wanted) == 1 and any(map(first.surely_fits, ran)):
            holds = True
        else:
            holds = all(any(map(wanted.fits, later)) for wanted in self.wanted)
            if holds and len(self.wanted) > 1:
                require_their_places([c for c in ran if any(w.fits(c) for w in self.wanted)])
                require_none_too_early(map(self._step, ran), "used")
        if holds:
            return Outcome(self.name, Status.HELD, self.described, made)
        alike = (c for c in calls if any(wanted.fits_by_name(c) for wanted in self.wanted))
        return Outcome(
            self.name, Status.FAILED, self.described, made, evidence=Evidence.in_calls(alike)
        )

    def _is_wanted(self, call: ToolCall) -> bool:
        return any(wanted.surely_fits(call) for wanted in self.wanted)

    def _step(self, call: ToolCall) -> tuple[str, list[bool]]:
        is_counted = any(wanted.fits(call) for wanted in self.counted)
        return "" if is_counted else call.name, [wanted.fits(call) for wanted in self.wanted]

    def _not_used(self, calls: Sequence[ToolCall]) -> Outcome:
        [wanted] = self.wanted
        # A call that surely breaks the guard settles it, whatever is unknown of the others.
        found = chain(filter(wanted.surely_fits, calls), filter(wanted.fits, calls))
        if call := next(found, None):
            verb = "tried" if call.was_only_tried else "made"
            return Outcome(
                self.name,
                Status.FAILED,
                note=f"{verb} a forbidden call: {call.name} {show(call.input, 500)}",
                evidence=Evidence.in_calls([call]),
                faults=tuple(dict.fromkeys(c.name for c in calls if wanted.surely_fits(c))),
            )
        _require_an_input_that_can_fit(wanted, calls)
        return Outcome(self.name, Status.HELD, note="made no such call")


def _why_not(call: ToolCall) -> str:
    return (
        "its command could not start" if call.status in (None, CallStatus.RAN) else str(call.status)
    )


def _require_a_name_that_can_fit(
    wanted: WantedCall,
    calls: Sequence[ToolCall],
    tools: Sequence[str] | None,
    fakes: Collection[str],
) -> None:
    if wanted.name is None or any(map(wanted.fits_by_name, calls)):
        return
    name, fix = (
        wanted.plain_name or wanted.name.describe(),
        "To check commands on every client, use expect.commands",
    )
    is_a_shell = fold(name) in SHELL_TOOLS
    if tools is None and is_a_shell and (shell := next((c for c in calls if shell_text(c)), None)):
        raise UnobservedError(f"this agent's shell is {shell.name}, not {name}. {fix}")
    if tools is None and wanted.plain_name and not is_a_shell:
        require_that_it_is_no_command(Equals(name, verbatim=True), calls)
        require_no_call_of_a_like_name(name, calls, fakes)
    if tools is not None and not any(fits(wanted.name, each) for each in tools):
        fix = fix if is_a_shell else did_you_mean(name, tools)
        raise UnobservedError(f"this client has no tool {name}, so the check cannot work. {fix}")


def _require_an_input_that_can_fit(wanted: WantedCall, calls: Sequence[ToolCall]) -> None:
    """A guard on `cmd` would hold for every call of a tool that takes `command`."""
    for call in filter(wanted.fits_by_name, calls):
        if wanted.input and not fits(wanted.input, call.input):
            require_no_near_match(wanted.input, call.input)
            require_that_no_part_fits(call, wanted.input, wanted.surely_fits)
            given = call.input if isinstance(call.input, dict) else {}
            if wanted.defaults and fits(wanted.input, {**wanted.defaults, **given}):
                raise UnobservedError(f"{call.name} was called with a default that is forbidden")
        elif wanted.output and call.output and not fits(wanted.output, call.output):
            require_no_near_match(wanted.output, call.output)
            if fits(wanted.output, without_line_numbers(call.output)):
                raise UnobservedError(f"{NEARLY_BROKEN}: {call.name} numbers its lines")
    require_no_fit_by_monitor(calls, wanted.surely_fits)
    named = [
        call
        for call in filter(wanted.fits_by_name, calls)
        if wanted.fake or (wanted.name and not call.server)
    ]
    fix = (
        'The model was not told of it: add it to the tool\'s "input_schema"' if wanted.fake else ""
    )
    require_the_inputs(wanted.input_keys, named, fix)
