"""Rules on whether a skill loads. They look at all suites, since a skill may have several."""

from collections.abc import Iterator
from pathlib import Path

from skill_evals.audit.lint.project import Project
from skill_evals.audit.lint.rule import RuleSet, Severity
from skill_evals.checks.trigger import SkillTriggered
from skill_evals.core.case import Case
from skill_evals.core.errors import Problem
from skill_evals.skill.listing import listing_of

RULES = RuleSet[Project]()


@RULES.add("one-sided-triggers", Severity.WARNING)
def _one_sided(project: Project) -> Iterator[Problem]:
    """A skill's trigger queries have none that should not fire, or none that should.

    Why: A skill that always fires, or never does, passes them.
    Fix: Add queries of the other kind. Near misses tell the most.
    """
    sides: dict[Path | None, set[bool]] = {}
    for case in (case for suite in (*project.files, *project.other_files) for case in suite):
        sides.setdefault(_skill_of(case), set()).update(_wanted(case))
    for suite in project.files:
        queries = [case for case in suite if case.input.should_trigger is not None]
        # Queries that choose among several skills are each other's negatives.
        if len(set(map(_skill_of, queries))) == 1 and len(own := sides[_skill_of(queries[0])]) == 1:
            kind = "negative" if own == {True} else "positive"
            yield Problem(queries[0].path, f"It has no {kind} query.", queries[0].line)


@RULES.add("untriggerable", Severity.WARNING, habit=True)
def _untriggerable(project: Project) -> Iterator[Problem]:
    """Trigger queries test a skill that has `disable-model-invocation: true`.

    Why: Claude Code does not offer it to the model, so its description decides nothing.
    Fix: Remove the key, or the queries.
    """
    hidden = {each.path for each in project.skills if listing_of(each.document.text).user_only}
    for suite in project.files:
        for case in suite:
            is_a_call = case.input.user_prompt.startswith(("/", "$"))
            if case.input.should_trigger and _skill_of(case) in hidden and not is_a_call:
                message = f"{case.id} expects the model to load a skill that only a user may call."
                yield Problem(case.path, message, case.line)
                break


def _skill_of(case: Case) -> Path | None:
    return case.input.source.path if case.input.source else None


def _wanted(case: Case) -> list[bool]:
    """A task, too, may check that its skill loads."""
    if case.input.should_trigger is not None:
        return [case.input.should_trigger]
    skill = case.input.task.skill if case.input.task else None
    return [c.wanted for c in case.all_checks if isinstance(c, SkillTriggered) and c.skill == skill]
