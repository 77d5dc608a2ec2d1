"""Turns Vally's graders, rubrics and constraints into checks."""

import re
from collections.abc import Iterator

from skill_evals.checks import agent, views
from skill_evals.checks.calls import CallPattern, CallSequence, Order
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.matchers.dialects import Dialect
from skill_evals.checks.matchers.logic import AllOf, Not
from skill_evals.checks.matchers.text import Contains, Regex
from skill_evals.checks.matchers.values import Between, Equals
from skill_evals.checks.programs import in_a_folder, program
from skill_evals.core.check import Check
from skill_evals.suites.readers.draft import Draft, on_text
from skill_evals.suites.readers.eval_yaml import common
from skill_evals.suites.readers.keys import Keys
from skill_evals.suites.readers.tasks.task_checks import judged

_BUDGETS = {"token-budget": agent.tokens, "tool-call-count": agent.steps, "turn-count": views.turns}
_MILLISECONDS = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000}
_MOST_GLOBS = 100


def add_checks(draft: Draft, stimulus: Keys) -> None:
    written = ("graders", "rubric", "constraints")
    draft.expected = {key: stimulus.data(key) for key in written if key in stimulus}
    for_any_reply: list[Check] = []
    for keys in stimulus.parts("graders"):
        kind = keys.text("type")
        name = keys.text("name", kind)
        if kind in ("completed", "exit-success"):
            for_any_reply.append(common.says_something(name))
        elif kind == "skill-invocation":
            _require_a_list(keys.part("config"), "required", "disallowed")
            _expect_loads(draft, keys.part("config"), "required", "disallowed")
        elif "turn" in keys:
            if not 0 <= keys.number("turn") < len(draft.messages):
                keys.fail("turn", f"must be from 0 to {len(draft.messages) - 1}.")
            checks = _checks(draft, kind, name, keys.part("config"))
            draft.checks_by_turn.setdefault(keys.number("turn"), []).extend(checks)
        else:
            draft.checks += _checks(draft, kind, name, keys.part("config"))
        if kind == "prompt" and "rubric" not in stimulus and "prompt" not in keys.part("config"):
            draft.checks.append(judged("The answer does what the task asks, and does it well."))
    draft.checks += map(judged, stimulus.texts("rubric"))
    _add_constraints(draft, stimulus.part("constraints"))
    # A query on which no skill may load needs an answer in any case. One that loads it does not.
    only_forbids_loads = draft.loads and not any(wanted for _, wanted in draft.loads)
    if draft.checks or not only_forbids_loads:
        draft.checks[:0] = for_any_reply


def _add_constraints(draft: Draft, keys: Keys) -> None:
    draft.checks += draft.at_most("turns", views.turns, keys, "max_turns")
    draft.checks += draft.at_most("tokens", agent.tokens, keys, "max_tokens")
    for key in filter(keys.__contains__, ("max_duration", "max_agent_duration")):
        if most := _duration(keys, key):
            draft.checks.append(on_text("milliseconds", views.milliseconds, Between(0, most)))
    draft.checks += common.on_tools(keys, "expect_tools", "reject_tools")
    _expect_loads(draft, keys, "expect_skills", "reject_skills")


def _require_a_list(config: Keys, *keys: str) -> None:
    if not any(config.values.get(key) for key in keys):
        config.fail(None, f'checks nothing. Give "{keys[0]}" or "{keys[1]}" some items.')


def _expect_loads(draft: Draft, keys: Keys, required: str, forbidden: str) -> None:
    for key in (required, forbidden):
        for name in keys.texts(key):
            draft.expect_load(name, key == required)


def _checks(draft: Draft, kind: str, name: str, config: Keys) -> list[Check]:
    wanted = "-not-" not in kind
    match kind.replace("-not-", "-").split("-"):
        case ["output", "contains" | "matches" as how]:
            return [common.on_the_output(name, _sought(config, how), wanted)]
        case ["transcript", "contains" | "matches" as how]:
            sought = _sought(config, how)
            return [on_text(name, views.all_messages, sought if wanted else Not(sought))]
        case ["file", "exists"]:
            return [draft.on_files(name, _globs(config), wanted=wanted, or_folders=not wanted)]
        case ["file", "contains" | "matches" as how]:
            content = Contains((config.text("value"),)) if how == "contains" else _regex(config)
            return [draft.on_files(name, _globs(config), content=content, wanted=wanted)]
        case ["diff", "empty"]:
            return [on_text(name, views.changed_paths, Equals([]))]
        case ["tool", "calls"]:
            return list(_on_calls(name, config))
        case ["run", "command"]:
            return [_command(draft, name, config)]
        case ["prompt"]:
            draft.left_to_the_run(config, "model", "scoring", "threshold")
            return list(map(judged, config.texts("prompt")))
    return [_budget(draft, kind, name, config)]


def _budget(draft: Draft, kind: str, name: str, config: Keys) -> Check:
    if kind == "wall-time" and "max" in config:
        return on_text(name, views.milliseconds, Between(0, _duration(config, "max")))
    if kind in _BUDGETS and "max" in config:
        return on_text(name, _BUDGETS[kind], Between(0, config.number("max")))
    return common.unknown_type(draft, config, name, kind)


def _sought(config: Keys, how: str) -> Matcher:
    if how == "matches":
        return _regex(config)
    return Contains((config.text("substring"),), ignore_case=not config.flag("case_sensitive"))


def _regex(keys: Keys, key: str = "pattern") -> Regex:
    """JavaScript has no group of flags, and Vally takes one at the start."""
    if flagged := re.fullmatch(r"\(\?([ims]+)\)(.+)", keys.text(key), re.DOTALL):
        return keys.regex(key, Dialect.JAVASCRIPT, flagged[1], flagged[2])
    return keys.regex(key, Dialect.JAVASCRIPT)


def _globs(config: Keys) -> list[str]:
    """`*.{js,ts}` is two."""
    globs = [config.text("path")]
    while braces := re.search(r"\{([^{}]*,[^{}]*)\}", globs[0]):
        glob, choices = globs.pop(0), braces[1].split(",")
        globs += [glob[: braces.start()] + each + glob[braces.end() :] for each in choices]
        globs.sort(key=lambda each: -each.count(","))
        if len(globs) > _MOST_GLOBS:
            config.fail("path", f"stands for more than {_MOST_GLOBS} globs. Use fewer braces.")
    return globs


def _on_calls(name: str, config: Keys) -> Iterator[Check]:
    def patterns(key: str) -> list[CallPattern]:
        return list(map(_call, config.parts(key, or_text="name")))

    _require_a_list(config, "required", "disallowed", "sequence", "parallel")
    yield from common.calls(f"{name} required", patterns("required"), True)
    yield from common.calls(f"{name} disallowed", patterns("disallowed"), False)
    if sequence := patterns("sequence"):
        yield CallSequence(f"{name} sequence", tuple(sequence), Order.IN_ORDER)


def _call(keys: Keys) -> CallPattern:
    arguments: dict[str, Matcher] = {k: _regex(keys, k) for k in ("command", "path") if k in keys}
    arguments |= {key: _regex(keys.part("args"), key) for key in keys.part("args").values}
    return CallPattern(_regex(keys, "name"), arguments)


def _command(draft: Draft, name: str, config: Keys) -> Check:
    argv = ["sh", "-c", config.text("command")]
    if "args" in config:
        argv = [config.text("command"), *config.texts("args")]
    if folder := config.text("sub_path", ""):
        argv = in_a_folder(folder, argv)
    draft.left_to_the_run(config, "timeout")
    outputs: dict[str, Matcher] = {}
    for stream in ("stdout", "stderr"):
        parts: list[Matcher] = [Contains((each,)) for each in config.texts(f"{stream}_contains")]
        if f"{stream}_matches" in config:
            parts.append(_regex(config, f"{stream}_matches"))
        if f"{stream}_not_matches" in config:
            parts.append(Not(_regex(config, f"{stream}_not_matches")))
        if parts:
            outputs[stream] = AllOf(tuple(parts))
    return program(name, argv, config.number("expected_exit_code"), outputs)


def _duration(keys: Keys, key: str) -> int:
    if not (found := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(ms|s|m|h)", keys.text(key))):
        keys.fail(key, 'must be a number with a unit, such as "90s" or "2m".')
    return round(float(found[1]) * _MILLISECONDS[found[2]])
