"""The HTML report: one file that loads nothing else.

Its summary is in the page. The cases are JSON, which its script shows, and only ever as text.
"""

import base64
import hashlib
import re
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from skill_evals.analysis.arms import ArmResults, arms_of, percent
from skill_evals.analysis.comparison import Comparison, comparisons_among, difference_text, points
from skill_evals.analysis.decision import Decision, GateNote
from skill_evals.analysis.metrics import metric_notes
from skill_evals.analysis.scores import step_scores
from skill_evals.analysis.triggers import trigger_notes
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count, one_line
from skill_evals.reports.comparison_text import p_text
from skill_evals.reports.views.cases import cases_data
from skill_evals.reports.views.texts import readable
from skill_evals.runlog.run import Run
from skill_evals.runlog.summary import Tally, by_skill

if TYPE_CHECKING:
    import jinja2

Values = dict[str, Any]

MARK = '<meta name="generator" content="skill-eval">'
ASSETS = Path(__file__).parent / "page"
TRIAL_SCRIPTS = ("dom.js", "text.js", "trial.js")
REPORT_SCRIPTS = (*TRIAL_SCRIPTS, "pair.js", "address.js", "grid.js", "case.js", "report.js")


def of_run(run: Run, decision: Decision) -> str:
    return render("report.html", REPORT_SCRIPTS, **run_values(run, decision))


def of_comparisons(comparisons: Sequence[Comparison], gate_lines: Sequence[str]) -> str:
    return render("report.html", REPORT_SCRIPTS, **comparison_values(comparisons, gate_lines))


def run_values(run: Run, decision: Decision) -> Values:
    arms = arms_of(run)
    others = [note for arm in arms if not arm.arm.under_test for note in _notes_on(arm)]
    notes = [*decision.in_full, *others]
    return _values(arms, comparisons_among(arms)) | {"decision": decision, "notes": notes}


def progress_values(run: Run) -> Values:
    """For a run that is not over, of which nothing can be concluded yet."""
    return _values(arms_of(run), [], in_progress=True)


def comparison_values(comparisons: Sequence[Comparison], gate_lines: Sequence[str]) -> Values:
    arms = list(dict.fromkeys(arm for each in comparisons for arm in (each.first, each.second)))
    notes = [note for arm in arms for note in _notes_on(arm)]
    return _values(arms, comparisons) | {"gate_lines": gate_lines, "notes": notes}


def render(
    template: str, scripts: Sequence[str] = (), folders: tuple[Path, ...] = (), /, **values: Any
) -> str:
    """The page holds its `scripts`, and may run no other. `folders` have further assets."""
    environment = _environment((*folders, ASSETS))
    assert environment.loader is not None
    sources = [environment.loader.get_source(environment, name)[0] for name in scripts]
    script = "\n".join(['"use strict";', *sources]) if sources else ""
    checksum = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template(template).render(script=script, script_hash=checksum, **values)


@cache
def _environment(folders: tuple[Path, ...]) -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        line=one_line, text=readable, percent=percent, points=points, counted=count, p=p_text
    )
    environment.filters.update(difference=difference_text, case_in=_case_in, query=_query)
    return environment


def _values(
    arms: Sequence[ArmResults], comparisons: Sequence[Comparison], *, in_progress: bool = False
) -> Values:
    flipped = {pair.id for comparison in comparisons for pair in comparison.flipped}
    data = cases_data(arms, flipped, in_progress=in_progress)
    return {
        "arms": arms,
        "runs": list({id(arm.run): arm.run for arm in arms}.values()),
        "comparisons": comparisons,
        "skills": _tallies_by_skill(arms),
        "about": {case["id"]: case["about"] for case in data["cases"]},
        "data": data,
        "in_progress": in_progress,
        "decision": None,
        "gate_lines": [],
        "notes": [],
    }


def _tallies_by_skill(arms: Sequence[ArmResults]) -> list[tuple[str, dict[ArmResults, Tally]]]:
    """Those with the most cases that did not pass come first."""
    skills: dict[str, dict[ArmResults, Tally]] = {}
    for arm in arms:
        for skill, results in by_skill(arm.results.values()).items():
            skills.setdefault(skill, {})[arm] = Tally.of(results)

    def unpassed(skill: str) -> int:
        tallies = (tally for arm, tally in skills[skill].items() if arm.arm.under_test)
        return sum(tally.failed + tally.errored + tally.manual for tally in tallies)

    return [(skill, skills[skill]) for skill in sorted(skills, key=unpassed, reverse=True)]


def _notes_on(arm: ArmResults) -> list[GateNote]:
    """What the gates say of a run's arm, for one that is only compared."""
    scores = [GateNote(ExitCode.OK, str(s), about=s.step) for s in step_scores(arm.ran)]
    return [
        GateNote(note.status, note.text, note.items, f"{note.about}, {arm.name}")
        for note in (*scores, *trigger_notes(arm.ran), *metric_notes(arm.ran))
    ]


def _case_in(item: str, ids: Collection[str]) -> str | None:
    """The id that a line of a note starts with."""
    ends = [len(item), *(mark.start() for mark in re.finditer(r": | \[| \(", item))]
    return next((item[:end] for end in ends if item[:end] in ids), None)


def _query(values: dict[str, str]) -> str:
    given = {key: value for key, value in values.items() if value}
    return urlencode(given, safe="/", errors="replace")
