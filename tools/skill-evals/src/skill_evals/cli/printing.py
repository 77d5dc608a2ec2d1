"""Print mode: shows prompts, and runs nothing."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

import click

from skill_evals.cli import output
from skill_evals.cli.options.base import flag, group, value
from skill_evals.core.case import Case
from skill_evals.core.errors import InputError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count, visible
from skill_evals.reports import prompts


@dataclass(frozen=True)
class PrintOptions:
    """How print mode shows cases."""

    format: str
    prompt_only: bool
    quiet: bool

    def show(self, cases: Sequence[Case]) -> ExitCode:
        if [self.format == "jsonl", self.prompt_only, self.quiet].count(True) > 1:
            raise click.UsageError("Give only one of --format jsonl, --prompt-only and --quiet.")
        for_a_model = self.format == "jsonl" or self.prompt_only
        shown = [case for case in cases if not case.problems and not (case.skip and for_a_model)]
        for case in shown:
            if self.prompt_only and len(shown) > 1:
                output.note(prompts.case_heading(case))
            (output.verbatim if self.prompt_only else output.result)(self._render(case))
        broken = InputError(problem for case in cases for problem in case.problems).problems
        output.problems(broken)
        output.warnings(dict.fromkeys(each for case in shown for each in case.placeholders))
        output.note(
            f"Printed {count(len(shown), 'case')}; nothing was graded. "
            "To run them, name a model with --model or --cli."
        )
        return ExitCode.INCOMPLETE if broken else ExitCode.OK

    def _render(self, case: Case) -> str:
        if self.format == "jsonl":
            return prompts.case_json(case)
        if self.prompt_only:
            text = case.prompt.text.removesuffix("\n")
            return visible(text) if sys.stdout.isatty() else text
        return prompts.case_heading(case) if self.quiet else prompts.case_text(case)


PRINTING = group(
    "Print mode, when no model is named",
    value(
        "--format text|jsonl",
        "jsonl gives a line a case, without the answer, for replies made elsewhere.",
        type=click.Choice(["text", "jsonl"]),
        default="text",
    ),
    flag("--prompt-only", "Print just what to paste into a chat."),
    flag("-q --quiet", "List the cases without their prompts."),
)
