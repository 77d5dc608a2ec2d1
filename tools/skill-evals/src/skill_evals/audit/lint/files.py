"""Rules on a suite's files."""

from collections.abc import Iterator

from skill_evals.audit.lint.rule import RuleSet, Severity
from skill_evals.audit.suite import Suite
from skill_evals.core.case import CRITICAL
from skill_evals.core.errors import Problem
from skill_evals.core.files import read_json
from skill_evals.core.formatting import did_you_mean
from skill_evals.suites.readers.fixtures.case import META, META_KEYS
from skill_evals.suites.readers.fixtures.examples import EXAMPLES, is_example
from skill_evals.suites.readers.fixtures.step import CONFIG, SYSTEM_PROMPT
from skill_evals.suites.readers.fixtures.strays import strays_in_a_case, strays_in_a_step

RULES = RuleSet[Suite]()


@RULES.add("ignored-file", Severity.WARNING)
def _ignored_file(suite: Suite) -> Iterator[Problem]:
    """A file looks like part of a suite, but its name or its place keeps it from being read.

    Why: What it says has no effect on a run.
    Fix: Rename it, or move it.
    """
    yield from strays_in_a_step(suite.folder)
    own_prompt = suite.folder / SYSTEM_PROMPT
    if suite.step.source and suite.step.source.is_skill and own_prompt.exists():
        yield Problem(own_prompt, f"It is not read, since {CONFIG} names a skill.")
    for case in suite.cases:
        yield from strays_in_a_case(case.path)
        for path in sorted((case.path / EXAMPLES).glob("[!.]*")):
            if not is_example(path):
                yield Problem(path, "An example reply is named pass-*.txt or fail-*.txt.")


@RULES.add("unapproved-criterion", Severity.WARNING)
def _unapproved_criterion(suite: Suite) -> Iterator[Problem]:
    """A criterion in rubric.yaml is still only proposed.

    Why: It reads like a check, and is never applied.
    Fix: Read it, edit it, and set its status.
    """
    if suite.step.rubric:
        yield from suite.step.rubric.unapproved


@RULES.add("unknown-meta-key", Severity.WARNING)
def _unknown_meta_key(suite: Suite) -> Iterator[Problem]:
    """case-meta.json has a key that the harness does not know.

    Why: A misspelt `tags` or `skip` silently does nothing.
    Fix: Correct the key, or remove it.
    """
    for case in suite.all_cases:
        if not case.problems and (case.path / META).exists():
            file = read_json(case.path / META)
            for key in file.value:
                if key not in (*META_KEYS, CRITICAL, "$schema"):
                    yield file.problem((key,), f"unknown key. {did_you_mean(key, META_KEYS)}")
