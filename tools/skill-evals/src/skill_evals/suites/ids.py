"""Gives each case an id of its own, where two files would give the same one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from skill_evals.core.case import Case
from skill_evals.core.errors import Problem, display_path
from skill_evals.core.formatting import natural_key
from skill_evals.skill.document import SKILL_FILE
from skill_evals.suites.project import project_root

_SAY_NOTHING = {"skills", "plugins", "evals", "tests"}


def id_order(case_id: str) -> list[list[tuple[str, int]]]:
    return [natural_key(part) for part in case_id.split("/")]


def without_mirrors(cases: Sequence[Case]) -> tuple[list[Case], dict[Path, Path]]:
    """Leaves out each file that is a copy of another, with a copy of its skill.

    Also gives the file that was kept in place of each one that was left out.
    """
    clashing = {case.path for group in _clashes(cases) for case in group}
    by_file = _by_file(case for case in cases if case.path in clashing)
    originals: dict[tuple[object, ...], Path] = {}
    mirrors = {}
    for path in sorted(by_file, key=most_like_an_original):
        if not any(case.problems for case in by_file[path]):
            original = originals.setdefault(tuple(map(_content, by_file[path])), path)
            if original != path:
                mirrors[path] = original
    return [case for case in cases if case.path not in mirrors], mirrors


def most_like_an_original(path: Path) -> tuple[bool, int, Path]:
    """A copy tends to stand in a client's hidden folder, or deeper down."""
    return any(part.startswith(".") for part in path.parts), len(path.parts), path


def with_unique_ids(cases: Sequence[Case]) -> list[Case]:
    """The cases in order. Files whose ids clash get a prefix: `mail:setup/evals/1`."""
    prefixes: dict[Path, str] = {}
    for group in _clashes(cases):
        short = {case.path: _prefix(case, briefly=True) for case in group}
        is_enough = len(set(short.values())) == len(short)
        for case in group:
            if not is_enough:
                prefixes[case.path] = _prefix(case, briefly=False)
            prefixes.setdefault(case.path, short[case.path])
    renamed = (
        replace(case, id=f"{prefixes[case.path]}:{case.id}") if prefixes.get(case.path) else case
        for case in cases
    )
    return _refusing_repeats(sorted(renamed, key=lambda case: (id_order(case.id), case.path)))


def _clashes(cases: Iterable[Case]) -> Iterator[list[Case]]:
    """Cases of different files with one id. A step keeps its ids, which its lock has too."""
    by_id = defaultdict(list)
    for case in cases:
        if not case.origin:
            by_id[case.id].append(case)
    return (group for group in by_id.values() if len({case.path for case in group}) > 1)


def _by_file(cases: Iterable[Case]) -> dict[Path, list[Case]]:
    by_file = defaultdict(list)
    for case in cases:
        by_file[case.path].append(case)
    return by_file


def _content(case: Case) -> tuple[object, ...]:
    task = case.input.task
    # The prompt of a trigger query also lists the skills beside its own, which a copy may lack.
    if task and case.input.should_trigger is not None:
        own = task.skills.get(task.skill, {}).get(SKILL_FILE)
        given: object = (task.inputs_sha256, own and own.readable)
    else:
        given = (case.prompt, task and (task.inputs_sha256, task.skills_sha256))
    return case.id, given, case.checks_sha256, case.tags, case.weight, case.skip


def _prefix(case: Case, *, briefly: bool) -> str:
    """It comes from the file's own place alone, so that a third such file changes no id."""
    parts = case.path.relative_to(project_root(case.path.parent)).parts
    if briefly:
        parts = tuple(p for p in parts[:-1] if p not in (*_SAY_NOTHING, *case.id.split("/")))
    return ".".join("-".join(part.lstrip(".").split()) for part in parts)


def _refusing_repeats(cases: list[Case]) -> list[Case]:
    by_id: dict[str, Case] = {}
    for case in cases:
        if (first := by_id.setdefault(case.id, case)) is not case:
            cause = f"has the same id as {display_path(first.path)}, {case.id}. Rename one."
            problems = (*first.problems, *case.problems, Problem(case.path, cause, case.line))
            by_id[case.id] = replace(
                first, problems=problems, tags=first.tags + case.tags, stands_for_many=True
            )
    return list(by_id.values())
