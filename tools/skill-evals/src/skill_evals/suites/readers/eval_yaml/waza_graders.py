"""Turns waza's graders, checkpoints and `expected` into checks. Its patterns are Go's."""

import os
import re
from collections.abc import Callable, Iterator

from skill_evals.checks import agent, views
from skill_evals.checks.calls import CallPattern, CallSequence, Order
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.matchers.dialects import Dialect
from skill_evals.checks.matchers.logic import Not, OneOf
from skill_evals.checks.matchers.text import Contains
from skill_evals.checks.matchers.values import Between, Equals
from skill_evals.checks.output_schema import JsonWithSchema
from skill_evals.checks.programs import (
    INTERPRETERS,
    Expression,
    as_waza_starts_it,
    has_a_backspace,
    has_a_part_that_is_always_true,
    program,
)
from skill_evals.checks.schema_faults import schema_faults
from skill_evals.core.check import Check
from skill_evals.core.files import is_file, parse_json
from skill_evals.core.jsontext import dotted
from skill_evals.suites.project import folders_up_to_work_tree, is_inside, project_root
from skill_evals.suites.readers.draft import Draft, on_text
from skill_evals.suites.readers.eval_yaml import common
from skill_evals.suites.readers.eval_yaml.waza_expressions import forbidden_by
from skill_evals.suites.readers.keys import Keys
from skill_evals.suites.readers.tasks.task_checks import judged

Checks = Iterator[Check]

_ORDERS = {"exact": Order.EXACT, "in_order": Order.IN_ORDER, "any_order": Order.ANY}
_STRINGS = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")
_VERDICT_TOOLS = {
    "set_waza_grade_pass": "(the check holds)",
    "set_waza_grade_fail": "(the check does not hold)",
}


def add_checks(draft: Draft, top: Keys, task: Keys) -> None:
    graders = [*top.parts("graders"), *task.parts("graders")]
    draft.expected["graders"] = [each.data() for each in graders]
    draft.expected |= {key: task.data(key) for key in ("expected", "checkpoints") if key in task}
    for grader in graders:
        draft.checks += _checks(draft, grader)
    draft.checks += _expected(draft, task.part("expected"))
    for checkpoint in task.parts("checkpoints"):
        draft.left_to_the_run(checkpoint, "on_failure")
        if not 1 <= (turn := checkpoint.number("after_turn")) <= len(draft.messages):
            checkpoint.fail("after_turn", f"must be from 1 to {len(draft.messages)}.")
        for grader in checkpoint.parts("graders"):
            draft.checks_by_turn.setdefault(turn - 1, []).extend(_checks(draft, grader))


def _checks(draft: Draft, grader: Keys) -> list[Check]:
    kind = grader.text("type", "") or grader.text("ref")
    name = grader.text("name", kind)
    draft.left_to_the_run(grader, "weight")
    config = grader.part("config") if "config" in grader else grader
    if kind not in _READERS:
        return [common.unknown_type(draft, config, name, kind)]
    checks = list(_READERS[kind](draft, name, config))
    return checks or [draft.unsupported(name, "it has no key that we can apply")]


def _expected(draft: Draft, keys: Keys) -> Checks:
    yield from _phrases(
        "expected", keys, "output_contains", "output_not_contains", ignore_case=True
    )
    if choices := keys.texts("output_contains_any"):
        phrases = tuple(Contains((each,), ignore_case=True) for each in choices)
        yield on_text("expected output_contains_any", views.last_message, OneOf(phrases))
    yield from _behavior(draft, "expected", keys.part("behavior"))
    for outcome in keys.parts("outcomes"):
        if (kind := outcome.text("type")) == "task_completed":
            yield common.says_something(kind)
        elif kind == "tool_called":
            yield from common.calls(kind, [CallPattern(outcome.text("tool_name"))], True)
        else:
            yield common.unknown_type(draft, outcome, "outcomes", kind)
    if "should_trigger" in keys:
        draft.loads.append((draft.skills[0].name, keys.flag("should_trigger")))


def _on_the_output(name: str, matcher: Matcher, wanted: bool) -> Check:
    """Waza's versions differ in whether earlier messages count, so the stricter reading does."""
    if wanted:
        return on_text(name, views.last_message, matcher)
    return on_text(name, views.all_messages, Not(matcher))


def _phrases(name: str, keys: Keys, wanted: str, forbidden: str, *, ignore_case: bool) -> Checks:
    for key in (wanted, forbidden):
        for phrase in keys.texts(key):
            yield _on_the_output(f"{name} {key}", Contains((phrase,), ignore_case), key == wanted)


def _text(draft: Draft, name: str, config: Keys) -> Checks:
    yield from _phrases(name, config, "contains", "not_contains", ignore_case=True)
    yield from _phrases(name, config, "contains_cs", "not_contains_cs", ignore_case=False)
    for key in ("regex_match", "regex_not_match"):
        for regex in config.regexes(key, Dialect.GO):
            yield _on_the_output(f"{name} {key}", regex, key == "regex_match")


def _code(draft: Draft, name: str, config: Keys) -> Checks:
    language = config.choice("language", INTERPRETERS, "python")
    for source in config.texts("assertions"):
        if unknown := re.search(r"\b(?:transcript|outcome)\b", _STRINGS.sub("", source)):
            yield draft.unsupported(f"{name}: {source}", f"waza's `{unknown[0]}` is not supported")
        elif language == "python" and has_a_part_that_is_always_true(source):
            why = "a part of it is true for nearly any reply, as a bare text or find() is"
            yield draft.unsupported(f"{name}: {source}", why)
        elif language == "python" and has_a_backspace(source):
            why = r'in Python, "\b" is a backspace. For a word boundary, write r"\b"'
            yield draft.unsupported(f"{name}: {source}", why)
        else:
            label, forbidden = f"{name}: {source}", forbidden_by(source, language)
            guards = [_on_the_output(label, each, wanted=False) for each in forbidden]
            yield Expression.of(label, source, language, guards)


def _behavior(draft: Draft, name: str, config: Keys) -> Checks:
    limits = {
        "max_tool_calls": agent.steps,
        "max_calls": agent.steps,
        "max_iterations": views.turns,
        "max_tokens": agent.tokens,
        "max_duration_ms": views.milliseconds,
        "max_response_time_ms": views.milliseconds,
    }
    for key, observe in limits.items():
        yield from draft.at_most(f"{name} {key}", observe, config, key)
    if least := config.number("min_calls"):
        yield on_text(f"{name} min_calls", agent.steps, Not(Between(0, least - 1)))
    yield from common.on_tools(config, "required_tools", "forbidden_tools", f"{name} ")


def _file(draft: Draft, name: str, config: Keys) -> Checks:
    for key in ("must_exist", "must_not_exist"):
        for path in config.texts(key):
            yield _on_a_file(draft, f"{name} {path}", path, "exists", Equals(key == "must_exist"))
    for file in config.parts("content_patterns"):
        path = file.text("path")
        for regex in file.regexes("must_match", Dialect.GO):
            yield _on_a_file(draft, f"{name} {path}", path, "text", regex)
        for regex in file.regexes("must_not_match", Dialect.GO):
            yield _on_a_file(draft, f"{name} {path}", path, "text", Not(regex))


def _diff(draft: Draft, name: str, config: Keys) -> Checks:
    for file in config.parts("expected_files"):
        path, wanted = file.text("path"), list[Matcher]()
        if "snapshot" in file:
            above = folders_up_to_work_tree(draft.path.parent)
            text = draft.text_of(file, "snapshot", draft.path.parent / "fixtures", *above)
            draft.expected[f"the snapshot of {path}"] = text
            wanted.append(Equals(text, verbatim=True))
        for fragment in file.texts("contains"):
            phrase = Contains((re.sub(r"^[+-]\s*", "", fragment),))
            wanted.append(Not(phrase) if fragment.startswith("-") else phrase)
        yield from (_on_a_file(draft, f"{name} {path}", path, "text", each) for each in wanted)
        if not wanted:
            yield draft.unsupported(f"{name} {path}", 'it has no "snapshot" and no "contains"')


def _on_a_file(draft: Draft, name: str, path: str, aspect: str, matcher: Matcher) -> Check:
    observe = agent.of_a_file(path, aspect, draft.inputs)
    return draft.unless_unseen(on_text(f"{name} {aspect}", observe, matcher), name, [path])


def _order(config: Keys, key: str) -> Order:
    modes = {f"{mode}{end}": order for mode, order in _ORDERS.items() for end in ("", "_match")}
    return modes[config.choice(key, modes, "any_order")]


def _action_sequence(draft: Draft, name: str, config: Keys) -> Checks:
    order = _order(config, "matching_mode")
    if actions := config.texts("expected_actions"):
        yield CallSequence(name, tuple(map(CallPattern, actions)), order)


def _skill_invocation(draft: Draft, name: str, config: Keys) -> Checks:
    order = _order(config, "mode")
    draft.left_to_the_run(config, "allow_extra")  # It changes only waza's score.
    required, forbidden = config.texts("required_skills"), config.texts("forbidden_skills")
    loads = {each: CallPattern("skill", skill=draft.install(each)) for each in required + forbidden}
    if absent := [each for each, load in loads.items() if load.skill is None]:
        yield from map(draft.no_such_skill, absent)
        return
    if required:
        yield CallSequence(name, tuple(loads[each] for each in required), order)
    yield from common.calls(name, (loads[each] for each in forbidden), False)


def _tool_constraint(draft: Draft, name: str, config: Keys) -> Checks:
    def pattern(keys: Keys) -> CallPattern:
        fields = (key for key in ("command", "skill", "path") if f"{key}_pattern" in keys)
        arguments = {key: keys.regex(f"{key}_pattern", Dialect.GO, "i") for key in fields}
        return CallPattern(keys.regex("tool", Dialect.GO, "i"), arguments)

    for key in ("expect_tools", "reject_tools"):
        patterns = map(pattern, config.parts(key, or_text="tool"))
        yield from common.calls(f"{name} {key}", patterns, key == "expect_tools")


def _json_schema(draft: Draft, name: str, config: Keys) -> Checks:
    key, schema = "schema", config.data("schema")
    if "schema_file" in config:
        key, text = "schema_file", draft.text_of(config, "schema_file", draft.path.parent)
        schema = draft.expected[f"the schema of {name}"] = parse_json(
            draft.read_from[-1], text
        ).value
    for at, why in schema_faults(schema, for_a_step=False):
        config.fail(key, f"{dotted(at)}: {why}" if at else why)
    yield on_text(name, views.reply, JsonWithSchema(schema))


def _program(draft: Draft, name: str, config: Keys) -> Checks:
    draft.left_to_the_run(config, "timeout")
    argv = [
        _beside_the_suite(draft, word) for word in (config.text("command"), *config.texts("args"))
    ]
    yield program(name, as_waza_starts_it(argv))


def _beside_the_suite(draft: Draft, word: str) -> str:
    """A checker starts in the workspace, so a file of the project needs its whole path."""
    folder = draft.path.parent
    for path in (each / word for each in folders_up_to_work_tree(folder)):
        if is_file(path) and is_inside(path, project_root(folder)):
            return "{evals}/" + os.path.relpath(path, folder).replace(os.sep, "/")
    return word


def _prompt(draft: Draft, name: str, config: Keys) -> Checks:
    draft.left_to_the_run(config, "model", "reasoning_effort")
    config.ignore("continue_session")  # Our judge always sees all that was done.
    criterion = config.text("prompt", "")
    if config.choice("mode", ("independent", "pairwise"), "independent") == "pairwise":
        yield draft.unsupported(name, "a pairwise grader needs two runs. Use `skill-eval compare`")
    elif criterion:
        for tool, meaning in _VERDICT_TOOLS.items():
            criterion = criterion.replace(tool, f"{tool} {meaning}")
        yield judged(criterion, name=name)


_READERS: dict[str, Callable[[Draft, str, Keys], Checks]] = {
    "text": _text,
    "code": _code,
    "behavior": _behavior,
    "tool_calls": _behavior,
    "file": _file,
    "diff": _diff,
    "action_sequence": _action_sequence,
    "skill_invocation": _skill_invocation,
    "tool_constraint": _tool_constraint,
    "json_schema": _json_schema,
    "program": _program,
    "prompt": _prompt,
}
