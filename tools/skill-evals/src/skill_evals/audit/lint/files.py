"""Rules on a suite's files."""

from collections.abc import Iterator
from pathlib import Path

from skill_evals.audit.lint.rule import RuleSet, Severity
from skill_evals.audit.suite import Suite
from skill_evals.core.errors import Problem
from skill_evals.core.files import read_json
from skill_evals.core.formatting import did_you_mean, nearest
from skill_evals.suites.readers.fixtures.case import EXPECTED, META, REPORT
from skill_evals.suites.readers.fixtures.examples import EXAMPLES, is_example
from skill_evals.suites.readers.fixtures.rubric import REFERENCE, RUBRIC
from skill_evals.suites.readers.fixtures.step import CONFIG, OUTPUT_SPEC, SYSTEM_PROMPT, TEMPLATE

RULES = RuleSet[Suite]()

_IN_EITHER = {"corpus.json", "reporter-roster.json"}
_IN_A_CASE = {REPORT, EXPECTED, META, EXAMPLES, REFERENCE}
_IN_A_STEP = {
    *(CONFIG, SYSTEM_PROMPT, OUTPUT_SPEC, TEMPLATE),
    *("output-schema.json", "grading-schema.json", "assertions.json", RUBRIC),
}
_META_KEYS = ("tags", "skip", "weight")


@RULES.add("ignored-file", Severity.WARNING)
def _ignored_file(suite: Suite) -> Iterator[Problem]:
    """A file looks like part of a suite, but its name or its place keeps it from being read.

    Why: What it says has no effect on a run.
    Fix: Rename it, or move it.
    """
    yield from _strays(suite.folder, _IN_A_STEP, _IN_A_CASE, "a case's folder")
    own_prompt = suite.folder / SYSTEM_PROMPT
    if suite.step.source and suite.step.source.is_skill and own_prompt.exists():
        yield Problem(own_prompt, f"It is not read, since {CONFIG} names a skill.")
    for case in suite.cases:
        yield from _strays(case.path, _IN_A_CASE, _IN_A_STEP, "the fixtures folder")
        for path in sorted((case.path / EXAMPLES).glob("[!.]*")):
            if not is_example(path):
                yield Problem(path, "An example reply is named pass-*.txt or fail-*.txt.")


def _strays(folder: Path, here: set[str], elsewhere: set[str], there: str) -> Iterator[Problem]:
    for path in sorted(folder.iterdir()):
        if path.name in elsewhere:
            yield Problem(path, f"It is read only in {there}.")
        elif is_example(path):
            yield Problem(path, f"It is read only in a case's {EXAMPLES} folder.")
        elif path.name not in here | _IN_EITHER and not path.name.startswith("."):
            near = nearest(path.name.lower(), here | _IN_EITHER)
            if near and not (folder / near).exists():
                yield Problem(path, f"It is not read. Did you mean {near}?")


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
                if key not in (*_META_KEYS, "$schema"):
                    yield file.problem((key,), f"unknown key. {did_you_mean(key, _META_KEYS)}")
