"""The end that `run` and `report` share: summary, gates, report files and exit status."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click

from skill_evals.analysis.decision import Decision
from skill_evals.analysis.gates import Gates
from skill_evals.analysis.holdout import concealed, concealed_result
from skill_evals.cli import output
from skill_evals.cli.options.reports import GateOptions, ReportOptions
from skill_evals.core.case import HOLDOUT
from skill_evals.core.errors import InputError, Problem, display_path
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.files import is_file
from skill_evals.core.verdicts import Verdict
from skill_evals.reports import github, junit, markdown, terminal
from skill_evals.reports.json_data import run_data
from skill_evals.runlog.files import read_run
from skill_evals.runlog.history import is_the_latest
from skill_evals.runlog.merge import read_merged
from skill_evals.runlog.run import Result, Run
from skill_evals.runlog.summary import spending

Render = Callable[[Run, Decision], str]


class RunReporter:
    """Prints a run's results, applies the gates, and writes the report files."""

    def __init__(self, gates: GateOptions, options: ReportOptions) -> None:
        baseline = read_merged([gates.baseline]) if gates.baseline else None
        self.gates = Gates(gates, baseline)
        self.options = options
        self._baseline_file = gates.baseline

    def check(self, run: Run, log: Path | None) -> None:
        """Find out now what would otherwise go wrong after the replies are paid for."""
        for arm in run.header.arms_under_test:
            self.gates.baseline_arm(arm)
        if self.gates.limits.max_drop is not None and not self._baseline_file:
            raise click.UsageError("--max-drop needs --baseline.")
        whole = not run.header.scope.left_out
        asks_for_scores = (
            self.gates.limits.min_score is not None or self.gates.limits.max_drop is not None
        )
        if asks_for_scores and whole and not any(case.bar for case in run.cases.values()):
            raise click.UsageError("--min-score and --max-drop need a step that has a rubric.")
        output.refuse_same_file(log, *(path for path, _, _ in self._files()))
        if log and self._baseline_file and log.resolve() == self._baseline_file.resolve():
            raise click.UsageError(
                "This run would become its own baseline, and a retry would excuse its failures. "
                "Give its log another name."
            )
        for path, mark, _ in self._files():
            output.refuse_to_overwrite(path, mark)

    def name_earlier_reports(self) -> None:
        """For a run that could not start, and so leaves them as they are."""
        for path, _, _ in self._files():
            if is_file(path):
                cause = "is left from before, as this run could not start."
                output.warnings([Problem(path, cause)])

    def show(self, run: Run, result: Result) -> None:
        if not self.options.as_json:
            result = result if self.options.show_holdout else concealed_result(result)
            colour = output.wants_colour()
            lines = terminal.result_lines(run, result, verbose=self.options.verbose, colour=colour)
            output.result("\n".join(lines))

    def conclude(self, run: Run, *, only_finished: bool = False) -> ExitCode:
        run = run if self.options.show_holdout else concealed(run)
        decision = self.gates.decide(run)
        if self.options.as_json:
            output.data(run_data(run, decision))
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

    def suggest_show(self, run: Run, logs: Sequence[Path]) -> None:
        """Names the case that most needs reading, and its log unless that is the latest."""
        finished = (r for r in run.results() if r.arm.under_test and r.finished)
        unpassed = [r for r in finished if r.verdict not in (Verdict.PASS, Verdict.SKIP)]
        if not unpassed:
            return
        decision = self.gates.decide(run)
        blamed = {i.partition(": ")[0] for f in decision.findings if f.status for i in f.items}
        case_id = min(
            unpassed,
            key=lambda r: (
                HOLDOUT in r.case.tags,
                r.case.id not in blamed,
                r.verdict is not Verdict.FAIL,
            ),
        ).case.id
        holders = (log for log in logs if case_id in read_run(log).header.planned)
        log = next(holders) if len(logs) > 1 else logs[0]
        words = ["--", case_id] if case_id.startswith("-") else [case_id]
        if not is_the_latest(log):
            words = ["--run", display_path(log), *words]
        output.note_line(f"To see why: {shlex.join(['skill-eval', 'show', *words])}")

    def _write_reports(self, run: Run, decision: Decision) -> None:
        for path, _, render in self._files():
            output.write_file(path, render(run, decision))
        if output.under_github_actions():
            for line in github.run_annotations(run, decision):
                output.verbatim(line, err=self.options.as_json)
        output.job_summary(lambda: markdown.of_run(run, decision))

    def _files(self) -> Iterator[tuple[Path, str, Render]]:
        if self.options.junit:
            yield self.options.junit, junit.MARK, junit.junit_xml
        if self.options.markdown:
            yield self.options.markdown, markdown.MARK, markdown.of_run
        if self.options.html:
            from skill_evals.reports import html

            yield self.options.html, html.MARK, html.of_run


def _awaits_a_judge(result: Result) -> bool:
    questions = (each.question for trial in result.trials for each in trial.grade.judgments)
    return result.verdict is Verdict.MANUAL and not all(q.for_a_person for q in questions)
