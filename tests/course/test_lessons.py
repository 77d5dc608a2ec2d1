import re

import pytest

from skill_evals.course.catalogue import exercises, lessons
from support.processes import posix_only
from support.project import run
from support.transcripts import check_page, steps_of

each_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)


def section(text, title):
    return re.search(rf"^## {title}\n(.*?)(?=^## |\Z)", text, re.DOTALL | re.MULTILINE)[1]


@posix_only
@each_lesson
def test_every_command_does_what_the_lesson_shows(lesson, tmp_path, server):
    assert run("learn", "start", tmp_path / "course").code == 0
    assert any(steps_of(lesson / "README.md"))
    check_page(lesson / "README.md", tmp_path / "course")


@each_lesson
def test_a_lesson_has_all_its_parts(lesson):
    text = (lesson / "README.md").read_text(encoding="utf-8")
    own = [exercise.name for exercise in exercises() if exercise.lesson == lesson.name]
    assert re.search(r"^\*\*Time:\*\* .*\n\n\*\*Before you start:\*\* ", text, re.MULTILINE)
    assert 2 <= section(text, "Objectives").count("\n- ") <= 5
    assert len(own) >= 3
    assert [name for name in own if f"`{name}`" not in section(text, "Exercises")] == []
    assert section(text, "Check yourself").count("<details markdown>\n<summary>") >= 3
    assert section(text, "Summary").strip()


def test_the_course_is_mostly_practice():
    assert (len(lessons()), len(exercises()) >= 70) == (16, True)
    quizzes = [e for e in exercises() if all("quiz" in check for check in e.spec["checks"])]
    assert len(quizzes) <= len(exercises()) / 4
    assert len({exercise.name.split("-", 2)[2] for exercise in exercises()}) == len(exercises())
