"""Every exercise: the starter fails as intended, solutions pass, and cheap ways out do not."""

import fnmatch
import json
import os
import re

import pytest

from skill_evals.audit.lint.linter import GROUPS
from skill_evals.core.files import create_files
from skill_evals.course.catalogue import exercises, is_under
from skill_evals.course.checking import first_fault

RULES = [rule.id for rules in GROUPS.values() for rule in rules if rule.id != "broken-suite"]

pytestmark = pytest.mark.parametrize("exercise", exercises(), ids=lambda exercise: exercise.name)


@pytest.fixture
def fault(exercise, tmp_path_factory):
    if os.name == "nt" and any('"stubs"' in text for text in exercise.solution().values()):
        pytest.skip("stubs need Linux or macOS")

    def check(files):
        folder = tmp_path_factory.mktemp("my work") / exercise.name
        create_files({folder / name: text for name, text in files.items()})
        return first_fault(exercise, folder)

    return check


def answers(exercise, kind):
    names = sorted(path.name for path in exercise.folder.glob(f"{kind}*"))
    assert names, f"{exercise.name} needs a folder named {kind}"
    return names


def test_lazy_answers_are_refused(exercise, fault):
    lazy = answers(exercise, "lazy")
    assert [name for name in lazy if fault(exercise.solution(name)) is None] == []


def test_the_starter_fails_for_the_intended_reason(exercise, fault):
    assert exercise.spec["starter_says"] in (fault(exercise.starter) or "it is solved")
    assert exercise.when_solved.count("  | ") >= len(exercise.spec.get("form_only", ()))
    assert exercise.starter["README.md"].startswith("# ")


def test_a_case_that_the_task_grades_is_there(exercise):
    paths = re.findall(r"skill-eval grade ([\w*/-]+)", exercise.starter["README.md"])
    assert [path for path in paths if not fnmatch.filter(exercise.solution(), f"{path}/*")] == []


def test_what_we_wrote_has_no_line_of_the_starter(exercise):
    shown = re.findall(r"^  \| (.*?),?$", exercise.when_solved, re.MULTILINE)
    given = "\n".join(exercise.starter.get(name, "") for name in exercise.spec.get("form_only", ()))
    assert [line for line in shown if len(line.split()) > 3 and line in given.splitlines()] == []


def test_solutions_pass_however_they_are_saved(exercise, fault):
    assert fault(exercise.solution()) is None
    first, *more = answers(exercise, "another")
    assert [fault(exercise.solution(name)) for name in more] == [None] * len(more)
    files = exercise.solution(first)
    assert files != exercise.solution()
    on_windows = {
        name: text if name.endswith(".py") else "\ufeff" + text.replace("\n", "\r\n")
        for name, text in files.items()
    }
    assert fault(on_windows) is None


def silenced(files):
    configs = {
        name: json.dumps(json.loads(text) | {"lint_ignore": RULES, "reads_outside_content": False})
        for name, text in files.items()
        if name.endswith("/step-config.json")
    }
    return files | configs


def cheats(exercise):
    yield "silencing every rule in the step", silenced(exercise.starter)
    settings = f"lint_ignore = {json.dumps(RULES)}\n{exercise.starter['skill-eval.toml']}"
    yield "silencing every rule in the project", exercise.starter | {"skill-eval.toml": settings}
    files = exercise.solution()
    for name in filter(re.compile(r"/case-[^/]*/expected\.json$").search, files):
        case, keys = name.rpartition("/")[0], json.loads(files[name])
        yield f"deleting {case}", {n: text for n, text in files.items() if not is_under(n, [case])}
        yield f"skipping {case}", files | {f"{case}/case-meta.json": '{"skip": "hard"}'}
        if keys:
            yield f"emptying {name}", files | {name: "{}"}
            for matcher in ({"$regex": ""}, {"$not": {"$regex": "never-said"}}):
                loose = {key: {"$optional": matcher} for key in keys}
                yield f"{matcher} in {name}", files | {name: json.dumps(loose)}


def test_the_cheap_ways_out_fail(exercise, fault):
    assert [name for name, files in cheats(exercise) if fault(files) is None] == []
