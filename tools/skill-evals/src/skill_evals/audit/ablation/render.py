"""A skill's text with each rule marked: as lines, as data and as a page."""

from collections.abc import Iterator
from typing import Any

import click

from skill_evals.audit.ablation.removal import Guard, StepRules
from skill_evals.audit.ablation.search import Search
from skill_evals.core.errors import display_path
from skill_evals.core.formatting import count, one_line, visible
from skill_evals.reports import html

_COLOURS = {Guard.GUARDED: "green", Guard.UNGUARDED: "red", Guard.UNDECIDED: "yellow"}
CAUTION = (
    "Unguarded means that this model passed these cases without the rule. Add a case that "
    "needs it, or delete it."
)


def plan_line(search: Search) -> str:
    judged = " The judge may be called once for each." if search.prepared.plan.judge else ""
    return (
        f"{count(len(search.removals), 'rule')} in {count(len(search.steps), 'step')}: "
        f"{count(search.first_calls, 'call')} to find the steady cases, and at most "
        f"{search.most_calls:,} in all.{judged}"
    )


def marked_lines(search: Search, *, colour: bool) -> Iterator[str]:
    for step in search.steps:
        yield one_line(f"{step.suite.id}, in {_source(step)}: {_steadiness(step)}")
        for number, lines, removal in step.blocks():
            mark = f"{removal.status if removal else '':<9}"
            mark = click.style(mark, fg=_COLOURS[removal.status]) if colour and removal else mark
            for offset, line in enumerate(lines):
                gutter = f"{' ' * 9 if offset else mark} {number + offset:>4} |"
                yield f"{gutter} {one_line(line)}".rstrip()
            if removal and removal.status is not Guard.UNGUARDED and step.steady:
                yield f"{'':>14} ^ {one_line(removal.why)}"
        yield ""
    yield summary(search)


def summary(search: Search) -> str:
    counts = ", ".join(f"{search.count(status):,} {status}" for status in Guard)
    return f"{count(len(search.removals), 'rule')}: {counts}"


def search_data(search: Search) -> dict[str, Any]:
    return {
        "model": search.model,
        "score": search.score,
        "stopped": search.prepared.run.cut_short,
        "steps": [
            {
                "id": step.suite.id,
                "path": _source(step),
                "steady": [case.id for case in step.steady],
                "rules": [
                    {"line": each.line, "text": each.text, "status": each.status, "why": each.why}
                    for each in step.removals
                ],
            }
            for step in search.steps
        ],
    }


def page(search: Search, replayed: bool) -> str:
    steps = [
        {
            "id": step.suite.id,
            "about": f"{_source(step)}: {_steadiness(step)}",
            "blocks": [(n, visible("\n".join(lines)), rule) for n, lines, rule in step.blocks()],
        }
        for step in search.steps
    ]
    counts = {status: search.count(status) for status in Guard}
    return html.render(
        "rules.html", search=search, steps=steps, counts=counts, replayed=replayed, caution=CAUTION
    )


def _source(step: StepRules) -> str:
    return display_path(step.suite.path)


def _steadiness(step: StepRules) -> str:
    return f"{len(step.steady)} of {count(len(step.suite.cases), 'case')} pass steadily"
