"""`skill-eval mutate --rules`"""

import json
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from skill_evals.audit.ablation import render
from skill_evals.audit.ablation.removal import Guard, StepRules
from skill_evals.audit.ablation.search import Search
from skill_evals.audit.suite import Suite
from skill_evals.cli import output
from skill_evals.cli.options.base import gather
from skill_evals.cli.options.models import Asking
from skill_evals.cli.options.recordings import Sourcing
from skill_evals.cli.progress import ProgressBar, open_log
from skill_evals.core.case import HOLDOUT
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.execute import INTERRUPTED
from skill_evals.engine.locks import LockedJudge, verify_locks
from skill_evals.engine.plan import Arm, Plan
from skill_evals.engine.session import Session
from skill_evals.models.config import STORED_KINDS
from skill_evals.reports import html
from skill_evals.runlog.events import RunSettings


def find_unguarded_rules(suites: Sequence[Suite], given: dict[str, Any]) -> ExitCode:
    search = _search(suites, given)
    if page := given["html"]:
        output.refuse_same_file(page, given["out"])
        output.refuse_to_overwrite(page, html.MARK)
    if given["dry_run"]:
        calls = {"version": 1, "rules": len(search.removals), "most_calls": search.most_calls}
        output.result(json.dumps(calls) if given["as_json"] else render.plan_line(search))
        return ExitCode.OK
    output.note(render.plan_line(search))
    _carry_out(search, given["out"])
    run, status = search.session.run, search.status(given["min_score"])
    if given["as_json"]:
        data = {"version": 1, "exit_status": status, **render.search_data(search)}
        output.result(json.dumps(data, indent=2))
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


def _search(suites: Sequence[Suite], given: dict[str, Any]) -> Search:
    asking, sources = gather(Asking, given), gather(Sourcing, given).sources()
    if len(models := asking.model_configs()) != 1:
        raise click.UsageError("--rules needs one model. Name it with --model.")
    if models[0].kind in STORED_KINDS:
        raise SkillEvalError(f"{models[0].name} cannot react to a rule's removal. Name a model.")
    verify_locks(
        (s.folder for s in suites), LockedJudge.of(asking.judge_config(), asking.vote_count)
    )
    visible = (replace(s, all_cases=[c for c in s.cases if HOLDOUT not in c.tags]) for s in suites)
    steps = [step for suite in visible if suite.cases and (step := StepRules(suite)).removals]
    if not steps:
        raise SkillEvalError("these steps have no paragraph, list item or table row to take out.")
    arm = Arm.of(models[0], [case for step in steps for case in step.suite.cases])
    settings = RunSettings(repeats=given["repeat"], need=given["repeat"], votes=asking.vote_count)
    plan = Plan([arm], asking.judge_config(), settings, replay=sources.replay)
    return Search(Session(plan, asking.pace(), sources), steps)


def _carry_out(search: Search, out: Path | None) -> None:
    engine, log = open_log(search.session, out)
    with closing(ProgressBar(None)) as bar, suppress(KeyboardInterrupt):
        search.execute(engine, log, bar.observe)
