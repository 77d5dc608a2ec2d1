"""`skill-eval mutate`"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from skill_evals.audit.ablation.rule_sets import rule_sets
from skill_evals.audit.mutation import render
from skill_evals.audit.mutation.agents import play_agents
from skill_evals.audit.mutation.reviewers import play_reviewers
from skill_evals.audit.mutation.runner import MutationReport, play
from skill_evals.audit.suite import Suite, can_pass, files_in, inventories_of, suites_in
from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group, refuse_given, value
from skill_evals.cli.options.models import MODELS, SANDBOX
from skill_evals.cli.options.recordings import BUDGET, OUT, RECORDINGS
from skill_evals.cli.options.run import RunFlags
from skill_evals.cli.options.selection import paths_argument, skill_option
from skill_evals.core.case import Case
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count
from skill_evals.suites.loading import load, raise_for_problems

_FOR_RULES = (
    group(
        "Unguarded rules",
        flag("--rules", "Take out one rule of the skill at a time, and see if a case notices."),
        value(
            "--repeat N", "A case is steady if it passes this many times. Default: 2.", default=2
        ),
        value("--html FILE", "Write the marked skill as a page."),
        OUT,
    )
    + MODELS.without("fail_fast")
    + SANDBOX
    + RECORDINGS.only("record", "replay", "refresh")
    + BUDGET
)


@click.command("mutate", cls=GroupedCommand)
@paths_argument
@group(
    "Results",
    value(
        "--min-score SHARE",
        "Pass if this share is caught, or guarded, from 0 to 1. Without it, none may survive.",
    ),
    flag("-v --verbose", "List the bad models that were caught too, and every case they pass."),
    flag("--json as_json", "Print the results as JSON."),
    skill_option,
)
@_FOR_RULES
def command(
    options: RunFlags,
    min_score: float | None,
    verbose: bool,
    as_json: bool,
    rules: bool,
    html: Path | None,
    dry_run: bool,
) -> ExitCode:
    """Measure what a suite would fail to notice.

    It plays bad models and agents against the checks, and verifies each case's example replies.
    That needs no model. With --rules and --model, it finds the rules that no case guards.
    """
    if not rules:
        refuse_given(_FOR_RULES.without("config").names, "is for --rules.")
    suites, files = _load(options.paths, options.skill)
    if rules:
        from skill_evals.cli.commands.mutate_rules import find_unguarded_rules

        status = find_unguarded_rules(
            rule_sets(suites, files), options, min_score, html, as_json=as_json, dry_run=dry_run
        )
    else:
        reviews = map(play_reviewers, filter(inventories_of, files))
        agents = play_agents([cases for cases in files if cases[0].input.task])
        played = MutationReport([*map(play, suites), *reviews, *agents])
        status = _report(played, min_score, verbose, as_json)
    return status


def _load(paths: Sequence[Path], skill: Path | None) -> tuple[list[Suite], list[list[Case]]]:
    loaded = load(paths, skill=skill)
    output.warnings(loaded.warnings)
    raise_for_problems(loaded.cases)
    sound = [case for case in loaded.cases if case.origin or can_pass(case)]
    if others := len(loaded.cases) - len(sound):
        output.note(
            f"Left out {count(others, 'case')} that cannot pass. `skill-eval list` says why."
        )
    suites = [suite for suite in suites_in(loaded) if suite.cases]
    files = files_in(replace(loaded, cases=sound))
    if not (suites or files):
        raise SkillEvalError("there is nothing to test: no suite here has a case that runs.")
    return suites, files


def _report(
    played: MutationReport, min_score: float | None, verbose: bool, as_json: bool
) -> ExitCode:
    status = played.status(min_score)
    if as_json:
        output.data({"exit_status": status, **render.played_data(played)})
    else:
        lines = [line for step in played.steps for line in render.step_lines(step, verbose=verbose)]
        output.result("\n".join([*lines, *render.closing_lines(played, min_score)]))
    return status
