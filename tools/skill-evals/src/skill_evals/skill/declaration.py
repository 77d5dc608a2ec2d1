"""The block in a skill's frontmatter that makes it a check on documents."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from skill_evals.core.errors import InputError, Problem, display_path
from skill_evals.core.formatting import nearest
from skill_evals.core.validation import violations
from skill_evals.skill.document import SkillDocument
from skill_evals.skill.frontmatter import read_frontmatter

BLOCKS = ("document_check", "draft_detective")
ABILITIES = ("view_images", "web_search")

_MAY_DECLARE = re.compile(
    r"^\s.*(?:docu\w*.chec|draft.detect)|^metadata:.*\{|^document.check", re.M
)
_MARKER = re.compile(r"<!--\s*interactive-only:(start|end)\s*-->\n?")


@dataclass(frozen=True)
class Declaration:
    """A document check, as a skill declares it in the `document_check` block of its metadata."""

    path: Path
    instructions: str
    type: str
    title: str = ""
    category: str = ""
    description: str = ""
    presets: tuple[str, ...] = ()
    experimental: bool = True
    propose_edits: bool = False
    reasoning_effort: str | None = None
    needs: tuple[str, ...] = ()
    needs_sources: bool = False
    recommend_sources: str | None = None

    def as_listed(self) -> dict[str, object]:
        return {k: v for k, v in vars(self).items() if k not in ("path", "instructions")}


def read_declaration(path: Path, skill: SkillDocument) -> Declaration | None:
    """The check that a skill declares. None if it has none, even if its frontmatter is broken."""
    if not _MAY_DECLARE.search("\n".join(skill.lines[: skill.body_start])):
        return None
    file = read_frontmatter(path, skill)
    metadata = file.value.get("metadata")
    keys = list(map(str, metadata)) if isinstance(metadata, dict) else []
    if misplaced := [key for key in BLOCKS if key in file.value]:
        raise InputError([file.problem(misplaced[:1], "belongs under `metadata`. Move it there.")])
    if misspelt := [(k, near) for k in keys if k not in BLOCKS and (near := nearest(k, BLOCKS))]:
        key, near = misspelt[0]
        raise InputError([file.problem(("metadata", key), f"unknown key. Did you mean {near}?")])
    if (key := next((key for key in BLOCKS if key in keys), "")) == "":
        return None
    if faults := list(violations(block := metadata[key], "document-check")):
        raise InputError(file.problem(("metadata", key, *at), why) for at, why in faults)
    return Declaration(
        path=path,
        instructions=without_interactive_parts(path, skill),
        type=block.get("type", str(file.value.get("name", path.parent.name)).replace("-", "_")),
        title=block["title"],
        category=block["category"],
        description=str(block.get("description", file.value.get("description", ""))).strip(),
        presets=tuple(block.get("presets", ())),
        experimental=block.get("experimental", True),
        propose_edits=block.get("propose_edits", False),
        reasoning_effort=block.get("reasoning_effort"),
        needs=tuple(ability for ability in ABILITIES if block.get(ability)),
        needs_sources=block.get("needs_sources", False),
        recommend_sources=block.get("recommend_sources"),
    )


def sharing_a_type(checks: Iterable[Declaration]) -> Iterator[Problem]:
    first_with: dict[str, Declaration] = {}
    for check in checks:
        first = first_with.setdefault(check.type, check)
        if first.path.resolve() != check.path.resolve():
            other = display_path(first.path)
            cause = f"type: {check.type} is also used by {other}. Choose another."
            yield Problem(check.path, cause)


def without_interactive_parts(path: Path, skill: SkillDocument) -> str:
    parts = _MARKER.split(skill.body)
    markers = parts[1::2]
    if markers != ["start", "end"] * (len(markers) // 2):
        raise InputError.at(path, "has interactive-only markers that do not pair up. Mend them.")
    return "".join(parts[::4]).strip()
