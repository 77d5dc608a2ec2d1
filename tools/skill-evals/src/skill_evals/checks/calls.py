"""Checks on tool calls for a suite that was written for one client, and may run on another."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, partial

from skill_evals.checks.agent import UnobservedError, fits, require_no_near_match, work_of
from skill_evals.checks.call_doubts import (
    require_no_fit_by_monitor,
    require_that_it_is_no_command,
    require_that_no_part_fits,
    require_the_inputs,
    require_their_places,
)
from skill_evals.checks.matchers.base import NEARLY_BROKEN, Matcher
from skill_evals.checks.matchers.values import Equals
from skill_evals.checks.shell.seen import has_run
from skill_evals.checks.tool_kinds import (
    KNOWN_NAMES,
    SKILL,
    calls_in_common_form,
    has_tool,
    kind_of,
    on_claude_code,
    spellings,
)
from skill_evals.checks.trigger import skill_use
from skill_evals.checks.views import compact
from skill_evals.core.calls import ToolCall
from skill_evals.core.check import Answer, Check, Evidence, Outcome, Status
from skill_evals.core.formatting import count, show
from skill_evals.skill.document import SKILL_FILE


@dataclass(frozen=True)
class CallPattern:
    """What a call must be like. `tool` is a name on any client, or a matcher for one.

    `arguments` are matched one by one, and `as_json` against the whole input as JSON text.
    `skill` is the folder of a skill that the call loads.
    """

    tool: str | Matcher
    arguments: Mapping[str, Matcher] = field(default_factory=dict)
    as_json: Matcher | None = None
    skill: str | None = None

    def __str__(self) -> str:
        name = self.skill or (self.tool if isinstance(self.tool, str) else self.tool.describe())
        parts = [*self.arguments.values(), *filter(None, [self.as_json])]
        return " with ".join([name, *(part.describe() for part in parts)])

    def fits(self, call: ToolCall, answer: Answer) -> bool:
        if not self._is_for(call.name, call.server, call.tool):
            return False
        given = call.input if isinstance(call.input, dict) else {}
        if self.skill and skill_use(answer).folder_of(str(given.get("skill"))) != self.skill:
            return False
        for key, matcher in self.arguments.items():
            name = "file_path" if key == "path" and key not in given else key
            if name not in given or not fits(matcher, given[name]):
                return False
        if self.as_json is None:
            return True
        forms = (call, on_claude_code(call, answer.task.plugin if answer.task else ""))
        return any(fits(self.as_json, compact(form.input)) for form in forms)

    def has_run_in(self, call: ToolCall, answer: Answer) -> bool:
        return has_run(call, partial(self.fits, answer=answer))

    def require_no_near_fit(self, call: ToolCall) -> None:
        """For a guard, and a call that does not fit."""
        if not self._is_for(call.name, call.server, call.tool):
            return
        given = call.input if isinstance(call.input, dict) else {}
        parts = [(matcher, given.get(key, "")) for key, matcher in self.arguments.items()]
        if self.as_json:
            parts.append((self.as_json, compact(call.input)))
        missed = [(matcher, value) for matcher, value in parts if not fits(matcher, value)]
        if len(missed) == 1:
            require_no_near_match(*missed[0])
        if self.as_json and fits(self.as_json, json.dumps(call.input, ensure_ascii=False)):
            raise UnobservedError(f"{NEARLY_BROKEN}: the JSON has no space after a : or a comma")
        texts = (each for each in given.values() if isinstance(each, str))
        if self.as_json and any(fits(self.as_json, text) for text in texts):
            raise UnobservedError(
                f"{NEARLY_BROKEN}: the pattern fits one value, but is tried on the JSON of them all"
            )

    def require_its_arguments(self, calls: Sequence[ToolCall]) -> None:
        """Another client may have another name for an argument."""
        own = [call for call in calls if self._is_for(call.name, call.server, call.tool)]
        keys = set(self.arguments)
        if any(isinstance(call.input, dict) and "file_path" in call.input for call in own):
            keys.discard("path")
        require_the_inputs(keys, own)

    def require_that_it_could_fit(self, answer: Answer) -> None:
        """For a pattern that fitted no call. That says nothing where no call could have."""
        if self.skill:
            skill_use(answer).require_no_doubt(f"{self.skill}/{SKILL_FILE}")
        servers = answer.task.scenario.mcp.items() if answer.task else ()
        if any(self._is_for(tool, server, tool) for server, own in servers for tool in own):
            return
        if isinstance(self.tool, str) and set(self.tool) & set("()*,|"):
            raise UnobservedError(f"{show(self.tool)} is no tool's name. Give one plain name")
        if isinstance(self.tool, str):
            could = has_tool(self.tool, answer)
        elif meant := self._names_it_spells:  # `view` does not mean `view_image`.
            could = any(has_tool(name, answer) for name in meant)
        else:
            tools = work_of(answer.transcript).tools
            could = tools is None or any(self._is_for(name) for name in (*tools, SKILL))
        if not could:
            bare = CallPattern(self.tool)
            raise UnobservedError(f"this client has no tool like {bare}, so the check cannot work")
        work = work_of(answer.transcript)
        if work.tools is None and not any(map(self._is_for, KNOWN_NAMES)):
            named = Equals(self.tool) if isinstance(self.tool, str) else self.tool
            require_that_it_is_no_command(named, work.calls or ())

    @cached_property
    def _names_it_spells(self) -> list[str]:
        return [] if isinstance(self.tool, str) else _tools_it_spells(self.tool)

    def _is_for(self, name: str, server: str | None = None, tool: str | None = None) -> bool:
        if server and tool:
            names: Sequence[str] = (tool, f"{server}-{tool}", f"mcp__{server}__{tool}")
            if isinstance(self.tool, str):
                return self.tool in names
        elif isinstance(self.tool, str):
            return kind_of(name) == kind_of(self.tool)
        elif kind_of(name) in map(kind_of, self._names_it_spells):
            return True
        else:
            names = spellings(name)
        return any(fits(self.tool, each) for each in names)


def _tools_it_spells(pattern: Matcher) -> list[str]:
    """The well-known names that it fits whole, and not by a part."""
    fitting = (name for name in KNOWN_NAMES if fits(pattern, name))
    return [name for name in fitting if not (fits(pattern, name[1:]) or fits(pattern, name[:-1]))]


@dataclass(frozen=True)
class _OnCalls(Check):
    name: str

    def apply(self, answer: Answer) -> list[Outcome]:
        try:
            return [self._outcome(calls_in_common_form(answer), answer)]
        except UnobservedError as error:
            return [Outcome(self.name, Status.ERROR, note=str(error))]

    @abstractmethod
    def _outcome(self, calls: list[ToolCall], answer: Answer) -> Outcome: ...


@dataclass(frozen=True)
class CallCount(_OnCalls):
    """Checks how often a call was made. One that was only tried counts toward `most` alone."""

    pattern: CallPattern
    least: int = 1
    most: int | None = None

    @property
    def is_always_a_guard(self) -> bool:
        """Loading a skill is only the start of the work."""
        return isinstance(self.pattern.tool, str) and kind_of(self.pattern.tool) == SKILL

    def forbids_loading(self, skill: str) -> bool:
        return self.is_always_a_guard and self.most == 0 and self.pattern.skill in (None, skill)

    def apply_so_far(self, answer: Answer) -> list[Outcome]:
        outcomes = replace(self, least=0).apply(answer)
        return [each for each in outcomes if each.status is Status.FAILED]

    def _outcome(self, calls: list[ToolCall], answer: Answer) -> Outcome:
        tried = [call for call in calls if self.pattern.fits(call, answer)]
        if not tried:
            self.pattern.require_that_it_could_fit(answer)
        if not tried and self.most == 0:
            self.pattern.require_its_arguments(calls)
            is_forbidden = partial(self.pattern.fits, answer=answer)
            guard = self.pattern.arguments.get("command") or self.pattern.as_json
            require_no_fit_by_monitor(calls, is_forbidden)
            for call in calls:
                self.pattern.require_no_near_fit(call)
                require_that_no_part_fits(call, guard, is_forbidden)
        ran = sum(self.pattern.has_run_in(call, answer) for call in tried)
        holds = ran >= self.least and (self.most is None or len(tried) <= self.most)
        made = count(len(tried), "such call")
        if ran < len(tried):
            made += f", of which {ran} ran"
        status = Status.HELD if holds else Status.FAILED
        return Outcome(self.name, status, self._wanted, made, evidence=Evidence.in_calls(tried))

    @property
    def _wanted(self) -> str:
        if self.most == 0:
            return f"no call of {self.pattern}"
        if self.most is None:
            return f"at least {count(self.least, 'call')} of {self.pattern}"
        return f"{self.least} to {self.most} calls of {self.pattern}"


class Order(StrEnum):
    """How calls must follow a list."""

    EXACT = "and nothing else"
    IN_ORDER = "in that order"
    ANY = "in any order"
    FIRST_CALLS = "first called in that order"


@dataclass(frozen=True)
class CallSequence(_OnCalls):
    """Checks calls against a list. Loads of skills are looked at only if the list has some."""

    patterns: tuple[CallPattern, ...]
    order: Order

    def _outcome(self, calls: list[ToolCall], answer: Answer) -> Outcome:
        calls = [call for call in calls if self._looks_at(call)]
        # For each pattern, the positions of the calls that fit it.
        places = [
            [n for n, call in enumerate(calls) if pattern.fits(call, answer)]
            for pattern in self.patterns
        ]
        for pattern, found in zip(self.patterns, places, strict=True):
            if not found:
                pattern.require_that_it_could_fit(answer)
        status = Status.HELD if self._holds(places, calls, answer) else Status.FAILED
        if status is Status.HELD and self.order is not Order.ANY:
            require_their_places([calls[n] for found in places for n in found])
        wanted = f"{', '.join(map(str, self.patterns))} {self.order}"
        made = [call.input["skill"] if _loads(call) else call.name for call in calls]
        fitting = Evidence.in_calls(calls[n] for found in places for n in found)
        return Outcome(self.name, status, wanted, show(made), evidence=fitting)

    def _looks_at(self, call: ToolCall) -> bool:
        if all(pattern.skill for pattern in self.patterns):
            return _loads(call)
        names = (each.tool for each in self.patterns if isinstance(each.tool, str))
        return self.order is not Order.EXACT or not _loads(call) or SKILL in map(kind_of, names)

    def _holds(self, places: list[list[int]], calls: list[ToolCall], answer: Answer) -> bool:
        taken: list[int] = []
        for pattern, found in zip(self.patterns, places, strict=True):
            choices = found[:1] if self.order is Order.FIRST_CALLS else found
            choices = [n for n in choices if pattern.has_run_in(calls[n], answer)]
            earliest = taken[-1] + 1 if taken and self.order is not Order.ANY else 0
            free = [n for n in choices if n >= earliest and n not in taken]
            if not free:
                return False
            taken.append(free[0])
        return self.order is not Order.EXACT or len(taken) == len(calls)


def _loads(call: ToolCall) -> bool:
    return not call.server and kind_of(call.name) == SKILL
