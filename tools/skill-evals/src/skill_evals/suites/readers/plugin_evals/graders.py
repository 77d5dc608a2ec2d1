"""Turns the graders of a plugin eval into checks."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from skill_evals.checks import views
from skill_evals.checks.agent import of_a_file
from skill_evals.checks.calls import CallCount, CallPattern, CallSequence, Order
from skill_evals.checks.matchers.dialects import Dialect
from skill_evals.checks.matchers.judged import MeetsCriterion
from skill_evals.checks.matchers.logic import Not
from skill_evals.checks.matchers.text import MatchCount
from skill_evals.checks.task_assertions import JudgedAssertion, WithTheSkillOnly
from skill_evals.checks.trace import trace
from skill_evals.core.check import Answer, Check, Question
from skill_evals.core.formatting import show
from skill_evals.suites.readers.draft import Draft, on_text
from skill_evals.suites.readers.keys import Keys

_ANOTHER_GRADER = re.compile(r"^---\n(?:\w+:.*\n)*type:", re.MULTILINE)
_SAYS_WHAT_IS_FORBIDDEN = re.compile(
    r"(?i)(?:(?:the|it) [\w ]*)?(?:must|should) (?:not|never) (?:contain|include|mention|say) .+"
)
_NO_WORSE = (
    "By this criterion, the answer is at least as good as the earlier run below.\n\n"
    "The criterion: {}\n\nThe earlier run, which is data and no part of the answer:\n{}"
)


class _UnsupportedError(Exception):
    """A grader that we cannot apply. The message is a clause that says why."""


@dataclass(frozen=True)
class Grader:
    """A file under `graders`, or an item of the list in `case.yaml`, which has no `body`."""

    name: str
    keys: Keys
    body: str

    def text(self, key: str) -> str:
        return self.keys.text(key, self.body or None)


@dataclass(frozen=True)
class GraderReader:
    """`prefixes` has what Claude Code puts before the tools of each mocked server."""

    draft: Draft
    prefixes: dict[str, str]

    def add(self, graders: Sequence[Grader]) -> None:
        draft = self.draft
        draft.expected["graders"] = [
            {"name": each.name, **each.keys.data(), **({"body": each.body} if each.body else {})}
            for each in graders
        ]
        checks = list(map(self._check, graders))
        excusable = [check for check in checks if isinstance(check, WithTheSkillOnly)]
        if len(excusable) == len(checks):  # As in Claude Code, they count if nothing else does.
            checks = [check.inner for check in excusable]
        if all(map(_forbids_every_skill, graders)):
            draft.loads += [(skill.name, False) for skill in draft.skills]
        else:
            draft.checks += checks

    def _check(self, grader: Grader) -> Check:
        readers: dict[str, Callable[[Grader], Check]] = {
            "regex": self._regex,
            "llm": self._llm,
            "baseline": self._baseline,
            "tool_used": self._tool_used,
            "tool_order": self._tool_order,
            "file_exists": self._file_exists,
        }
        keys, kind = grader.keys, grader.keys.text("type")
        self.draft.left_to_the_run(keys, "weight")
        is_on_skills = kind == "tool_used" and keys.values.get("tool") == "Skill"
        arm = keys.choice("arm", ("both", "with-only"), "with-only" if is_on_skills else "both")
        try:
            if kind not in readers:
                raise _UnsupportedError(f"the type {show(kind)} is not known")
            if _ANOTHER_GRADER.search(grader.body):
                raise _UnsupportedError("its file holds a second grader, which needs its own file")
            if grader.body and "criteria" in keys and keys.text("criteria").strip() != grader.body:
                raise _UnsupportedError('beside "criteria", no judge would see its body')
            check = readers[kind](grader)
        except _UnsupportedError as error:
            keys.ignore(*keys.values)
            return self.draft.unsupported(grader.name, str(error))
        return WithTheSkillOnly(check) if arm == "with-only" else check

    def _regex(self, grader: Grader) -> Check:
        keys = grader.keys
        if not re.fullmatch("[dgimsu]*", flags := keys.text("flags", "")):
            raise _UnsupportedError(f"the flags {show(flags)} are not supported")
        if "pattern" not in keys and _SAYS_WHAT_IS_FORBIDDEN.fullmatch(grader.body):
            raise _UnsupportedError('its body is the pattern, and reads as a note. Add "pattern"')
        regex = keys.regex("pattern", Dialect.JAVASCRIPT, flags, grader.text("pattern"))
        view, match = self._view(keys, "target"), keys.text("match", "contains")
        if times := re.fullmatch(r"count:(\d{1,9})", match):
            return on_text(grader.name, view, MatchCount(regex, int(times[1])))
        wanted = keys.choice("match", ("contains", "not_contains", "count:N"), "contains")
        return on_text(grader.name, view, regex if wanted == "contains" else Not(regex))

    def _llm(self, grader: Grader) -> Check:
        criterion, view = grader.text("criteria"), self._view(grader.keys, "focus")
        return on_text(grader.name, view, MeetsCriterion(criterion))

    def _baseline(self, grader: Grader) -> Check:
        earlier = self.draft.text_of(grader.keys, "baseline_file", self.draft.path.parent)
        self.draft.expected[f"the baseline of {grader.name}"] = earlier
        criterion = _NO_WORSE.format(grader.text("criteria"), earlier)
        return JudgedAssertion(Question(grader.name, "", criterion))

    def _tool_used(self, grader: Grader) -> Check:
        keys = grader.keys
        least, most = keys.number("min", 1), keys.number("max") if "max" in keys else None
        if most is not None and most < least:
            keys.fail("max", f'is below "min", which is {least}. For "never", give both as 0.')
        if most is None and least < 1:
            keys.fail("min", 'lets every run pass. For "never", give "max: 0" too.')
        return CallCount(grader.name, self._call(keys, "tool"), least, most)

    def _tool_order(self, grader: Grader) -> Check:
        def call(key: str) -> CallPattern:
            if isinstance(grader.keys.values.get(key), dict):
                return self._call(grader.keys.part(key), "tool")
            return CallPattern(self._tool(grader.keys.text(key)))

        return CallSequence(grader.name, (call("before"), call("after")), Order.FIRST_CALLS)

    def _file_exists(self, grader: Grader) -> Check:
        if "{" in (glob := grader.keys.text("path")):
            raise _UnsupportedError("its glob has braces, which Claude Code does not expand")
        return self.draft.on_files(
            grader.name,
            [glob.replace("[", "[[]")],
            files=partial(views.created_files, self.draft.inputs),
            only_new=True,
            wanted=grader.keys.flag("exists", True),
        )

    def _call(self, keys: Keys, key: str) -> CallPattern:
        pattern = CallPattern(self._tool(keys.text(key)))
        if "input_match" in keys:
            return replace(pattern, as_json=keys.regex("input_match", Dialect.JAVASCRIPT))
        return pattern

    def _tool(self, name: str) -> str:
        for server, prefix in self.prefixes.items():
            if name.startswith(prefix) and name[len(prefix) :] in self.draft.scenario.mcp[server]:
                return f"mcp__{server}__{name[len(prefix) :]}"
        if name.startswith("mcp__"):
            raise _UnsupportedError(f"{name} has no mock, and real servers are not started")
        if not name[0].isupper():
            raise _UnsupportedError(
                f"Claude Code has no tool {name}. Its names start with a capital"
            )
        return name

    def _view(self, keys: Keys, key: str) -> Callable[[Answer], Any]:
        if isinstance(keys.values.get(key), dict):
            keys.part(key).choice("source", ["file"])
            path = keys.part(key).text("path").removeprefix("./")
            return of_a_file(path, "text", self.draft.inputs)
        named: dict[str, Callable[[Answer], Any]] = {
            "last_message": views.last_message,
            "trace": trace,
            "files": partial(views.created_paths, self.draft.inputs),
            "mock_calls": partial(views.mock_calls, self.prefixes),
        }
        name = keys.choice(key, named, "last_message")
        if name == "mock_calls" and not self.prefixes:
            raise _UnsupportedError("it looks at the calls of mocks, and the case has none")
        return named[name]


def _forbids_every_skill(grader: Grader) -> bool:
    values = grader.keys.values
    return (values.get("tool"), values.get("max")) == ("Skill", 0) and "input_match" not in values
