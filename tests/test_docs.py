import json
import re
import runpy
import shutil

import pytest

from skill_evals.core.jsontext import objects
from skill_evals.core.validation import SCHEMAS
from support.processes import posix_only
from support.project import REPO, run
from support.transcripts import check_page, steps_of

PAGES = [REPO / "README.md", REPO / "AGENTS.md", *sorted(REPO.glob("docs/*.md"))]
GENERATED = runpy.run_path(str(REPO / "tools/skill-evals/scripts/generate_docs.py"))["PAGES"]


@posix_only
@pytest.mark.parametrize("page", [p for p in PAGES if any(steps_of(p))], ids=lambda p: p.name)
def test_the_commands_on_a_page_do_what_it_shows(page, tmp_path, server):
    shutil.copytree(REPO / "skills", tmp_path / "skills")
    for name in ("evals", "examples", "recordings"):
        folder = f"tools/skill-evals/{name}"
        shutil.copytree(REPO / folder, tmp_path / folder)
    shutil.copy(REPO / "pyproject.toml", tmp_path)
    check_page(page, tmp_path)


@pytest.mark.parametrize("name", GENERATED)
def test_a_generated_page_is_current(name):
    page = (REPO / "docs" / name).read_text(encoding="utf-8")
    page = re.sub(r"(?s)<!-- START doctoc.*?<!-- END doctoc.*?-->\n+", "", page)
    assert page == GENERATED[name](), "run `make docs-update`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("schema", sorted(SCHEMAS.glob("*.json")), ids=lambda path: path.name)
def test_the_manual_names_every_key_of_a_format(schema):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    parts = (part for _, part in objects(json.loads(schema.read_bytes())))
    keys = {key for part in parts for key in part.get("properties", ())}
    assert {key for key in keys if not re.search(rf"[`\"\s{{.]{re.escape(key)}\b", manual)} == set()


def test_the_example_settings_load(project):
    page = (REPO / "docs/models.md").read_text(encoding="utf-8")
    project.write("skill-eval.toml", re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    project.case()
    assert "there is no key for local: LOCAL_KEY is not set" in run("evals", "--model", "local").err
