"""The YAML between the two `---` lines that open a SKILL.md."""

import re
from pathlib import Path

from skill_evals.core.errors import InputError
from skill_evals.core.formatting import show
from skill_evals.core.yamltext import YamlFile, parse_yaml
from skill_evals.skill.document import SkillDocument

_UNQUOTED = re.compile(r"""(?P<key>\s*[\w-]+): +(?P<value>[^\s"'|>].*)""")


def read_frontmatter(path: Path, skill: SkillDocument) -> YamlFile:
    """Parse a skill's frontmatter. Raises InputError unless it is a YAML mapping."""
    opener = next((index for index, line in enumerate(skill.lines) if line.strip()), 0)
    if skill.lines[opener].rstrip() != "---":
        advice = "Open the file with `---`, `name:`, `description:` and `---` lines."
        raise InputError.at(path, f"has no frontmatter. {advice}", 1)
    if not skill.body_start:
        raise InputError.at(path, "never closes its frontmatter. Add a line of just `---`.", 1)
    text = "\n".join(skill.lines[opener + 1 : skill.body_start - 1])
    try:
        file = parse_yaml(path, f"{text}\n", opener + 2)
    except InputError as error:
        problem = error.problems[0]
        advice = _quoting_advice(path, skill.lines[(problem.line or 1) - 1])
        raise InputError.at(path, f"{problem.message}{advice}", problem.line) from None
    if not isinstance(file.value, dict):
        raise InputError.at(path, "has no `key: value` lines in its frontmatter.", opener + 1)
    return file


def quoted(line: str) -> str | None:
    """A `key: value` line with its value in quotes, if it has none."""
    found = _UNQUOTED.fullmatch(line.rstrip())
    return f"{found['key'].strip()}: {show(found['value'], 2000)}" if found else None


def _quoting_advice(path: Path, line: str) -> str:
    try:
        parse_yaml(path, line)
    except InputError:
        if mended := quoted(line):
            return f" Quote the value: {mended}"
    return ""
