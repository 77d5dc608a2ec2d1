import hashlib
import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_evals.suites.readers.fixtures.template import user_prompt
from support.project import FIXTURES, OUTPUT_SPEC, SECTION, SKILL, json_lines, run, run_process


def prompt(path="evals"):
    [line] = json_lines(run(path, "--format", "jsonl").out)
    return line


def test_a_line_has_both_prompts_their_hash_and_no_answer(project):
    project.case(report="It crashes.\n")
    system, user = f"{SECTION}\n\n{OUTPUT_SPEC}", "It crashes.\n\nReply with JSON only."
    assert prompt() == {
        "id": "triage/classify/case-1",
        "system": system,
        "user": user,
        "prompt_sha256": hashlib.sha256(f"{system}\n\n{user}".encode()).hexdigest(),
    }


@pytest.mark.parametrize(
    "frontmatter",
    ["description: >-\n  Two\n  lines.", "description: a --- b\n# comment", "description: a: b"],
)
def test_without_a_heading_the_prompt_is_the_body_whatever_the_frontmatter(project, frontmatter):
    project.write("skills/triage/SKILL.md", f"---\n{frontmatter}\n---\n\nBody.\n\n---\nMore.\n")
    project.step_file("step-config.json", {"skill_md": "skills/triage/SKILL.md"})
    project.case()
    assert prompt()["system"] == f"Body.\n\n---\nMore.\n\n{OUTPUT_SPEC}"


def test_a_system_prompt_file_serves_where_there_is_no_skill(project):
    for name in ("step-config.json", "output-spec.md"):
        (project.root / FIXTURES / name).unlink()
    project.step_file("system-prompt.md", "Be brief.\n")
    project.case()
    assert prompt()["system"] == "Be brief.\n"


def test_slots_are_filled_once_and_a_cases_own_corpus_wins(project):
    project.step_file("user-prompt-template.md", "{{{report}}}\n{corpus}|{roster}")
    project.step_file("corpus.json", [{"number": 9, "title": "shared", "body": ""}])
    project.step_file(
        "case-1/corpus.json", [{"number": n, "title": "it's", "body": "b"} for n in (1, 2)]
    )
    project.case(report="{roster} {{x}}")
    items = '#1 | "it\'s"\nBody: b\n\n#2 | "it\'s"\nBody: b\n'
    assert prompt()["user"] == f"{{{{roster}} {{{{x}}}}}}\n{items}|(none)"


def test_with_no_template_the_corpus_and_roster_come_first(project):
    project.step_file("corpus.json", [{"number": 9, "title": "t", "body": "b"}])
    project.step_file("reporter-roster.json", {"9": "ann@example.com"})
    project.case(report="Report.")
    assert prompt()["user"] == (
        "## Corpus\n\n#9 | 't'\nBody: b\n\n## Roster\n\n#9: ann@example.com\n\n"
        "## Report\n\nReport.\n\nReply with JSON only."
    )


@given(st.lists(st.sampled_from(["{{", "}}", "{report}", "a", "report", "\n"])), st.text())
def test_templates_agree_with_str_format(pieces, report):
    template = "".join(pieces)
    assert user_prompt(template, report, None, None) == template.format(report=report)


def test_a_byte_order_mark_and_crlf_change_nothing(project):
    project.step_file("user-prompt-template.md", "Report:\n{report}\n")
    project.case(tags=["a"])
    clean = run("evals", "--tag", "a")
    for path in project.root.rglob("*.*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert run("evals", "--tag", "a") == clean


def test_other_scripts_survive_the_c_locale(project):
    project.case(report="naïve → 完了", expected={"class": "naïve → 完了"})
    model = project.script(
        "import sys\n"
        "line = sys.stdin.buffer.read().splitlines()[-3]\n"
        """sys.stdout.buffer.write(b'{"class": "%s"}' % line)"""
    )
    env = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "naïve → 完了" in run_process("evals", env=env).out
    assert run_process("evals", "--cli", model, env=env).verdict == "PASS"


def test_ids_and_prompts_do_not_depend_on_the_path_or_working_directory(project, monkeypatch):
    case = project.case()
    from_root = prompt()
    monkeypatch.chdir(case)
    assert [prompt(path) for path in (".", "..", case, project.root)] == [from_root] * 4


def test_the_nearest_root_wins_and_none_is_sought_above_the_work_tree(project):
    project.case()
    nearer = project.write("evals/skills/triage/SKILL.md", SKILL.replace("Decide", "Say"))
    assert "Say whether" in prompt()["system"]
    nearer.unlink()
    subprocess.run(["git", "init", "-q", "evals"], check=True)
    assert "is not in any folder above" in run("evals").err


def test_a_suite_inside_its_skills_folder_takes_the_skills_name(project):
    (project.root / "evals/triage").rename(project.root / "skills/triage/evals")
    project.write("skills/triage/evals/classify/fixtures/case-1/report.md", "r")
    project.write("skills/triage/evals/classify/fixtures/case-1/expected.json", {"a": 1})
    assert prompt("skills")["id"] == "triage/classify/case-1"
