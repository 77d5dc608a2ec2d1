"""`skill-eval mutate --rules`"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from skill_evals.audit.ablation import render
from skill_evals.audit.ablation.removal import Guard
from skill_evals.audit.ablation.rule_sets import RuleSet
from skill_evals.audit.ablation.search import Search
from skill_evals.cli import output
from skill_evals.cli.progress import ProgressBar, evaluate_in_terminal
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.evaluate import INTERRUPTED
from skill_evals.engine.options import RunOptions
from skill_evals.reports import html


def find_unguarded_rules(
    suites: Sequence[RuleSet],
    options: RunOptions,
    min_score: float | None,
    page: Path | None,
    *,
    as_json: bool,
    dry_run: bool,
) -> ExitCode:
    if len(options.models) != 1:
        raise click.UsageError("--rules needs one model. Name it with --model.")
    search = Search(suites, options, output.note_line)
    if page:
        output.refuse_same_file(page, options.out)
        output.refuse_to_overwrite(page, html.MARK)
    if dry_run:
        calls = {"version": 1, "rules": len(search.removals), "most_calls": search.most_calls}
        output.result(json.dumps(calls) if as_json else render.plan_line(search))
        return ExitCode.OK
    output.note(render.plan_line(search))
    with suppress(KeyboardInterrupt):
        evaluate_in_terminal(search.prepared, ProgressBar(total=None))
    run, status = search.prepared.run, search.status(min_score)
    if as_json:
        output.data({"exit_status": status, **render.search_data(search)})
    else:
        output.result("\n".join(render.marked_lines(search, colour=output.wants_colour())))
    replies = [event.reply for trial in run.trials.values() for event in trial.replies]
    replayed = sum(reply.replayed for reply in replies)
    if page:
        output.write_file(page, render.page(search, replayed > 0))
    output.note(f"Replies: {len(replies):,}, of which {replayed:,} replayed.")
    for result in run.results():
        if result.verdict is not Verdict.PASS and not run.cut_short:
            output.note(f"Left out {result.case.id}, as {result.verdict}: {result.reasons[0]}")
    if search.count(Guard.UNGUARDED):
        output.note(render.CAUTION)
    if run.cut_short:
        output.note(f"Stopped early: {run.cut_short}. With --record, a rerun goes on from there.")
    return ExitCode.INTERRUPTED if run.cut_short == INTERRUPTED else status
