"""Finds each skill under some paths, its suites, and what they need. It executes nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from skill_evals.checks.agent import NO_WORKSPACE
from skill_evals.checks.task_assertions import Inapplicable
from skill_evals.checks.trigger import NO_SKILLS_ON_CHAT
from skill_evals.core.case import Case
from skill_evals.core.check import Answer
from skill_evals.core.errors import Problem
from skill_evals.core.folders import read_file
from skill_evals.core.transcript import Transcript
from skill_evals.core.work import AgentOutput
from skill_evals.suites.discovery import DiscoveredSuites
from skill_evals.suites.formats import format_of_a_named_file
from skill_evals.suites.ids import most_like_an_original
from skill_evals.suites.loading import read_found, with_strays
from skill_evals.suites.skill_names import skill_name

_FROM_A_CHAT_MODEL = Transcript("Zzz")
_FROM_AN_AGENT = Transcript("Zzz", work=AgentOutput(calls=()), seconds=0)


class Need(StrEnum):
    """What a suite needs besides a model. CONSENT is to run the suite's own commands."""

    AGENT = "agent"
    JUDGE = "judge"
    CONSENT = "consent"


@dataclass(frozen=True)
class SuiteSummary:
    """The cases of one skill in one file or folder. `not_applied` has the names of checks."""

    path: Path
    format: str
    cases: int
    checks: int
    needs: list[Need]
    not_applied: list[str]


@dataclass
class SkillSummary:
    """A skill and its suites. `path` is None for one that suites name and the project lacks."""

    name: str
    path: Path | None
    suites: list[SuiteSummary] = field(default_factory=list)
    copies: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class Survey:
    """`not_read` has the files and cases that cannot run. Some of them make a run `stop`."""

    skills: list[SkillSummary]
    not_read: list[Problem]
    warnings: list[Problem]
    notes: list[Problem]
    stops: bool

    @property
    def suites(self) -> list[SuiteSummary]:
        """A plugin's suite stands under each of its skills, and counts once."""
        return list({id(suite): suite for skill in self.skills for suite in skill.suites}.values())


def survey(paths: Sequence[Path], skill: Path | None = None) -> Survey:
    found = DiscoveredSuites()
    for path in paths:
        found.merge(DiscoveredSuites.under(path))
    loaded = with_strays(read_found(found, skill=skill))
    by_suite: dict[tuple[Path, Path, str], list[Case]] = defaultdict(list)
    for case in loaded.cases:
        if case.input.source and not case.problems:
            by_suite[case.input.source.path, *_suite_of(case)].append(case)
    skills: dict[Path, SkillSummary] = {}
    for (source, path, kind), cases in sorted(by_suite.items()):
        is_a_skill = cases[0].input.source and cases[0].input.source.is_skill
        name = skill_name(source.parent) if is_a_skill else cases[0].id.partition("/")[0]
        summary = SkillSummary(name, None if cases[0].missing_skill else source)
        skills.setdefault(source, summary).suites.append(_summary(path, kind, cases))
    _add_the_others(skills, loaded.skills, by_suite)
    left_out = [each for each in loaded.warnings if each.path in loaded.not_read]
    broken = dict.fromkeys(problem for case in loaded.cases for problem in case.problems)
    return Survey(
        skills=sorted(skills.values(), key=lambda each: (each.name, str(each.path))),
        not_read=[*broken, *left_out],
        warnings=[each for each in loaded.warnings if each not in left_out],
        notes=loaded.notes,
        stops=any(case.problems and case.stops_the_run for case in loaded.cases),
    )


def _suite_of(case: Case) -> tuple[Path, str]:
    if case.origin:
        return case.path.parent, "steps"
    kind = format_of_a_named_file(case.path)
    return kind.suite_of(case.path), kind.name


def _add_the_others(
    skills: dict[Path, SkillSummary],
    paths: Sequence[Path],
    by_suite: dict[tuple[Path, Path, str], list[Case]],
) -> None:
    """A plugin's suite tests each of its skills. A copy of a skill is listed with the original."""
    originals = {_identity(path): summary for path, summary in skills.items()}
    for path in sorted(set(paths) - skills.keys(), key=most_like_an_original):
        if original := originals.get(_identity(path)):
            original.copies.append(path)
            continue
        summary = originals[_identity(path)] = SkillSummary(skill_name(path.parent), path)
        skills[path] = summary
        for (source, suite, _), cases in by_suite.items():
            task = cases[0].input.task
            if task and task.plugin and task.installed.get(summary.name) == _identity(path)[1]:
                summary.suites += [each for each in skills[source].suites if each.path == suite]


def _identity(path: Path) -> tuple[str, str]:
    file = read_file(path)
    return path.parent.name, (file and file.readable) or str(path)


def _summary(path: Path, kind: str, cases: Sequence[Case]) -> SuiteSummary:
    needs = {need for case in cases for need in _needs(case)}
    checks = [check for case in cases for check in case.all_checks]
    return SuiteSummary(
        path=path,
        format=kind,
        cases=len(cases),
        checks=sum(case.check_count for case in cases),
        needs=[need for need in Need if need in needs],
        not_applied=[check.name for check in checks if isinstance(check, Inapplicable)],
    )


def _needs(case: Case) -> Iterator[Need]:
    """The checks themselves are asked, with an answer that shows nothing."""
    if any(check.judged for check in case.all_checks):
        yield Need.JUDGE
    if (task := case.input.task) is None:
        return
    on_chat, on_an_agent = (
        [o for check in case.all_checks for o in check.apply(Answer(each, each.text, None))]
        for each in (_FROM_A_CHAT_MODEL, _FROM_AN_AGENT)
    )
    has_a_world = task.scenario.stubs or task.scenario.mcp or task.scenario.setup
    is_unseen = any(outcome.note in (NO_WORKSPACE, NO_SKILLS_ON_CHAT) for outcome in on_chat)
    if case.input.calls_a_model and (has_a_world or is_unseen):
        yield Need.AGENT
    has_a_checker = any(each.command for outcome in on_an_agent for each in outcome.questions)
    if task.commands or task.scenario.setup or has_a_checker:
        yield Need.CONSENT
