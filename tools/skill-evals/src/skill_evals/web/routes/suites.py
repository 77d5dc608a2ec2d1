"""Suites: skills, their cases and lint findings, and the grade of a pasted reply."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Response

from skill_evals.analysis.arms import arms_of
from skill_evals.core.formatting import show
from skill_evals.core.reply import Reply
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.evaluate import evaluate_blocking
from skill_evals.engine.options import RunOptions
from skill_evals.engine.prepare import prepare_reply
from skill_evals.reports import html
from skill_evals.reports.prompts import case_parts
from skill_evals.reports.views.cases import cases_data
from skill_evals.runlog.run import Run
from skill_evals.suites.loading import as_finished, raise_for_problems
from skill_evals.web.errors import NotFoundError
from skill_evals.web.suites import LintFinding, ListedSkill, Suites, listed
from skill_evals.web.workbench import Bench, Workbench, as_json

api, pages = APIRouter(), APIRouter()


@dataclass(frozen=True)
class PastedReply:
    """A reply to the case with that id."""

    case: str
    reply: str


@dataclass(frozen=True)
class Graded:
    """As `skill-eval grade --json` has it."""

    id: str
    verdict: Verdict
    checks: list[dict[str, Any]]


@api.get("/skills", response_model=list[ListedSkill])
def list_skills(bench: Bench) -> Response:
    """The skills of this folder, each with its cases."""
    return as_json(Suites.read(bench.root).skills())


@api.get("/findings", response_model=list[LintFinding])
def list_findings(bench: Bench) -> Response:
    """The errors and warnings of `skill-eval lint .`."""
    return as_json(Suites.read(bench.root).findings(bench.options.config))


@api.post("/grades", response_model=Graded)
def grade(bench: Bench, pasted: PastedReply) -> Response:
    """Grades a reply by code alone. It asks no judge, runs no command and saves nothing."""
    [result] = _graded(bench, pasted).results()
    graded = result.trials[0].grade
    return as_json({"id": pasted.case, "verdict": graded.verdict, "checks": graded.outcomes})


@pages.get("/suites")
def suites_page(bench: Bench) -> Response:
    skills = Suites.read(bench.root).skills()
    return bench.page("suites.html", "suites.js", skills=skills, models=bench.runner.models)


@pages.get("/skill")
def skill_page(bench: Bench, name: str) -> Response:
    skill = next((each for each in Suites.read(bench.root).skills() if each.name == name), None)
    if skill is None:
        raise NotFoundError(f"There is no skill {show(name)}. It may have been renamed.")
    return bench.page("skill.html", "suites.js", skill=skill, models=bench.runner.models)


@pages.get("/case")
def case_page(bench: Bench, id: str) -> Response:
    suites = Suites.read(bench.root)
    case, scripts = suites.case(id), (*html.TRIAL_SCRIPTS, "grading.js")
    skill, parts = suites.skill_of(case), case_parts(case)
    return bench.page("case.html", *scripts, case=listed(case), skill=skill, parts=parts)


@pages.get("/findings")
def findings_fragment(bench: Bench, skill: str = "", case: str = "") -> Response:
    """Apart from its page, since linting a large project takes seconds."""
    findings = Suites.read(bench.root).findings(bench.options.config)
    wanted = [f for f in findings if skill in ("", f.skill) and case in ("", f.case)]
    return bench.page("findings.html", findings=wanted)


@pages.post("/graded")
def graded_view(bench: Bench, pasted: PastedReply) -> Response:
    """The same grade, as the data of the report's own view of a trial."""
    return as_json(cases_data(arms_of(_graded(bench, pasted))))


def _graded(bench: Workbench, pasted: PastedReply) -> Run:
    case = as_finished(Suites.read(bench.root).case(pasted.case))
    raise_for_problems([case])
    options = RunOptions(root=bench.root, config=bench.options.config)
    return evaluate_blocking(prepare_reply(case, Reply(pasted.reply), options))
