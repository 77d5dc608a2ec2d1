"""The Markdown files of a plugin eval: keys in the frontmatter, and a text below."""

from pathlib import Path

from skill_evals.core.files import read_text
from skill_evals.core.yamltext import parse_yaml
from skill_evals.skill.document import SkillDocument
from skill_evals.suites.project import ProjectFiles, project_root
from skill_evals.suites.readers.keys import Keys


def read_markdown(path: Path) -> tuple[Keys, str]:
    """A file with no frontmatter has no keys."""
    ProjectFiles(project_root(path.parent)).confine(path)
    document = SkillDocument(read_text(path))
    above = document.lines[: max(document.body_start - 1, 0)]
    opener = next((index for index, line in enumerate(above) if line.strip()), 0)
    file = parse_yaml(path, "\n".join([*above[opener + 1 :], ""]), opener + 2)
    return Keys.of(file, strict=True), document.body
