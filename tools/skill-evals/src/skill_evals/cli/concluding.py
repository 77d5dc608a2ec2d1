"""The end that `run` and `report` share: summary, gates, report files and exit status."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import click

from skill_evals.analysis.decision import Decision
from skill_evals.analysis.gates import Gates
from skill_evals.analysis.holdout import concealed, concealed_result
from skill_evals.analysis.summary import spending
from skill_evals.cli import output
from skill_evals.core.errors import InputError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.verdicts import Verdict
from skill_evals.reports import github, html, junit, markdown, terminal
from skill_evals.reports.json_data import run_data
from skill_evals.runlog.merge import read_merged
from skill_evals.runlog.run import Result, Run

Render = Callable[[Run, Decision], str]


@dataclass(frozen=True)
class Conclusion:
    min_pass_rate: float | None
    baseline: Path | None
    min_score: float | None
    max_drop: float | None
    show_holdout: bool
    allow_removed: bool
    allow_manual: bool
    allow_stale: bool
    verbose: bool
    as_json: bool
    junit: Path | None
    markdown: Path | None
    html: Path | None

    @cached_property
    def gates(self) -> Gates:
        baseline = read_merged([self.baseline]) if self.baseline else None
        allowed = (self.allow_manual, self.allow_removed, self.allow_stale)
        return Gates(self.min_pass_rate, baseline, *allowed, self.min_score, self.max_drop)

    def check(self, run: Run, log: Path | None) -> None:
        """Find out now what would otherwise go wrong after the replies are paid for."""
        for arm in run.header.arms_under_test:
            self.gates.baseline_arm(arm)
        if self.max_drop is not None and not self.baseline:
            raise click.UsageError("--max-drop needs --baseline.")
        whole = not run.header.scope.left_out
        asks_for_scores = self.min_score is not None or self.max_drop is not None
        if asks_for_scores and whole and not any(case.bar for case in run.cases.values()):
            raise click.UsageError("--min-score and --max-drop need a step that has a rubric.")
        output.refuse_same_file(log, *(path for path, _, _ in self._files()))
        if log and self.baseline and log.resolve() == self.baseline.resolve():
            raise click.UsageError(
                "This run would become its own baseline, and a retry would excuse its failures. "
                "Give its log another name."
            )
        for path, mark, _ in self._files():
            output.refuse_to_overwrite(path, mark)

    def show(self, run: Run, result: Result) -> None:
        if not self.as_json:
            result = result if self.show_holdout else concealed_result(result)
            colour = output.wants_colour()
            lines = terminal.result_lines(run, result, verbose=self.verbose, colour=colour)
            output.result("\n".join(lines))

    def conclude(self, run: Run, *, only_finished: bool = False) -> ExitCode:
        run = run if self.show_holdout else concealed(run)
        decision = self.gates.decide(run)
        if self.as_json:
            output.result(json.dumps(run_data(run, decision), indent=2))
        else:
            output.result("\n".join(terminal.closing_lines(run, decision, only_finished)))
        if not run.header.judge and any(map(_awaits_a_judge, run.results())):
            output.note("MANUAL cases have checks that need a judge. Name one with --judge.")
        for name, spend in spending(run):
            output.note(f"{name}: {spend}")
        try:
            self._write_reports(run, decision)
        except InputError as error:
            output.problems(error.problems)
            return decision.status or ExitCode.INCOMPLETE
        return decision.status

    def _write_reports(self, run: Run, decision: Decision) -> None:
        for path, _, render in self._files():
            output.write_file(path, render(run, decision))
        if output.under_github_actions():
            for line in github.run_annotations(run, decision):
                output.verbatim(line, err=self.as_json)
        output.job_summary(lambda: markdown.of_run(run, decision))

    def _files(self) -> Iterator[tuple[Path, str, Render]]:
        if self.junit:
            yield self.junit, junit.MARK, junit.junit_xml
        if self.markdown:
            yield self.markdown, markdown.MARK, markdown.of_run
        if self.html:
            yield self.html, html.MARK, html.of_run


def _awaits_a_judge(result: Result) -> bool:
    questions = (each.question for trial in result.trials for each in trial.grade.judgments)
    return result.verdict is Verdict.MANUAL and not all(q.for_a_person for q in questions)
