"""Reads the `eval.yaml` of dotnet/skills, which lists `scenarios`."""

from functools import partial
from pathlib import Path

from skill_evals.checks import agent, views
from skill_evals.checks.matchers.dialects import Dialect
from skill_evals.checks.matchers.text import Contains
from skill_evals.core.case import Case
from skill_evals.core.check import Check
from skill_evals.suites.readers.draft import Draft, new_case, reading, unique_names
from skill_evals.suites.readers.eval_yaml import common
from skill_evals.suites.readers.keys import Keys
from skill_evals.suites.readers.tasks.task_checks import judged
from skill_evals.suites.skills import SkillFinder

_CHECKS = (
    *("assertions", "rubric", "expect_tools", "reject_tools"),
    *("max_turns", "max_tokens", "expect_activation"),
)


def read(path: Path, finder: SkillFinder) -> list[Case]:
    top, skill = Keys.of_yaml(path), finder.for_file(path, None)
    cases = []
    for name, keys in unique_names(top.parts("scenarios", strict=False), "name"):
        case = new_case(f"{skill.name}/{path.stem}/{name}", path, keys)
        cases.append(reading(case, partial(_read, case, Draft(path, finder, [skill]), keys, top)))
    return cases


def _read(case: Case, draft: Draft, keys: Keys, top: Keys) -> Case:
    draft.messages.append(keys.text("prompt"))
    _set_up(draft, keys.part("setup"))
    draft.expected = {key: keys.data(key) for key in _CHECKS if key in keys}
    draft.checks += [_assertion(draft, each) for each in keys.parts("assertions")]
    draft.checks += map(judged, keys.texts("rubric"))
    draft.checks += common.on_tools(keys, "expect_tools", "reject_tools")
    draft.checks += draft.at_most("turns", views.turns, keys, "max_turns")
    draft.checks += draft.at_most("tokens", agent.tokens, keys, "max_tokens")
    # False excuses a skill that does not load. It does not forbid one that does.
    if keys.flag("expect_activation", True) and draft.checks:
        draft.loads.append((draft.skills[0].name, True))
    draft.left_to_the_run(keys, "timeout")
    parallelism = ("max_parallel_scenarios", "max_parallel_runs")
    draft.left_to_the_run(top.part("config", strict=False), *parallelism)
    draft.unread += [*top.unread(leave_out="scenarios"), *keys.unread()]
    return draft.as_case(case)


def _set_up(draft: Draft, setup: Keys) -> None:
    if setup.flag("copy_test_files"):
        draft.copy(setup, "copy_test_files", draft.path.parent, ".")
    for file in setup.parts("files"):
        if "source" in file:
            bases = (draft.skills[0].path.parent, draft.path.parent)
            source = draft.find(file, "source", file.text("source"), *bases)
            draft.copy(file, "source", source, file.text("path"))
        else:
            draft.write(file, "path", file.text("content", ""))
    for command in setup.texts("commands"):
        draft.set_up("sh", "-c", command)


def _assertion(draft: Draft, keys: Keys) -> Check:
    """Checks on the output ignore letter case, and those on files do not."""
    kind = keys.text("type")
    wanted = "_not_" not in kind
    match kind.replace("_not_", "_"):
        case "output_matches":
            return common.on_the_output(kind, keys.regex("pattern", Dialect.DOTNET, "i"), wanted)
        case "output_contains":
            phrase = Contains((keys.text("value"),), ignore_case=True)
            return common.on_the_output(kind, phrase, wanted)
        case "exit_success":
            return common.says_something(kind)
        case "file_exists":
            return draft.on_files(kind, [keys.text("path")], wanted=wanted)
        case "file_contains":
            content, globs = Contains((keys.text("value"),)), [keys.text("path")]
            return draft.on_files(kind, globs, content=content, wanted=wanted, needs_a_file=True)
    return common.unknown_type(draft, keys, kind, kind)
