"""Rules on a skill's frontmatter, after the Agent Skills specification and the clients."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from skill_evals.audit.lint.clients import (
    CHOICES,
    CLAUDE_CODE_KEYS,
    SPECIFICATION_KEYS,
    SWITCH_DEFAULTS,
)
from skill_evals.audit.lint.rule import RuleSet, Severity, lowered
from skill_evals.audit.lint.skill import Skill
from skill_evals.core.errors import Problem
from skill_evals.core.formatting import listed, nearest, show
from skill_evals.skill.document import NAME_RULE, is_valid_name
from skill_evals.skill.frontmatter import quoted
from skill_evals.suites.skill_names import skill_name

RULES = RuleSet[Skill]()

_LONGEST = {"description": 1024, "compatibility": 500}
# Short keys are near to too many ordinary words, as `model` is to `mode`.
_SUGGESTED_KEYS = (
    *SPECIFICATION_KEYS,
    *(key for key in CLAUDE_CODE_KEYS if len(key) > len("arguments")),
)


def _at(skill: Skill, key: Any, message: str) -> Problem:
    assert not isinstance(skill.frontmatter, Problem)
    return Problem(skill.path, message, skill.frontmatter.line((key,)))


@RULES.add("frontmatter-syntax", Severity.ERROR)
def _syntax(skill: Skill) -> Iterator[Problem]:
    """The frontmatter is missing, unclosed or not valid YAML.

    Why: A host that cannot read it does not offer the skill.
    Fix: Mend the YAML between the two `---` lines.
    """
    if isinstance(skill.frontmatter, Problem):
        yield skill.frontmatter
    elif skill.document.lines[0].rstrip() != "---":
        yield Problem(skill.path, "The frontmatter must start on the file's first line.", 1)


@RULES.add("byte-order-mark", Severity.WARNING)
def _byte_order_mark(skill: Skill) -> Iterator[Problem]:
    """A SKILL.md starts with a byte-order mark, which some editors on Windows add.

    Why: Codex then finds no frontmatter, and does not offer the skill.
    Fix: Save the file as UTF-8 without a BOM.
    """
    with skill.path.open("rb") as file:
        if file.read(3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            yield Problem(skill.path, "It starts with a byte-order mark.", 1)


@RULES.add("frontmatter-value", Severity.ERROR)
def _value(skill: Skill) -> Iterator[Problem]:
    """`description` is missing, or a key of the specification has a wrong type, form or length.

    Why: Hosts may refuse the skill, or cut the value short.
    Fix: Give the key a value that the Agent Skills specification allows.
    """
    if isinstance(skill.frontmatter, Problem):
        return
    keys = skill.keys
    if "description" not in keys:
        yield _at(skill, "description", "description is missing.")
    for key in SPECIFICATION_KEYS:
        if key == "allowed-tools" and _is_list_of_text(keys.get(key)):
            continue
        if key in keys and (fault := _fault(key, keys[key])):
            yield _at(skill, key, f"{key} {fault}.")


def _is_list_of_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _fault(key: str, value: Any) -> str | None:
    if key == "metadata":
        return None if isinstance(value, dict) else "must be a mapping"
    if value is None or (isinstance(value, str) and not value.strip()):
        return "is empty"
    if not isinstance(value, str):
        spaced = ", with spaces between the tools" if key == "allowed-tools" else ""
        return f"must be a string{spaced}, not a {type(value).__name__}"
    if key == "name" and not is_valid_name(value):
        return f"is {show(value, 80)}, but must be {NAME_RULE}"
    if len(value) > _LONGEST.get(key, len(value)):
        return f"has {len(value):,} characters, and may have {_LONGEST[key]:,}"
    return None


@RULES.add("frontmatter-comment", Severity.WARNING)
def _comment(skill: Skill) -> Iterator[Problem]:
    """A value in the frontmatter is cut short by ` #`.

    Why: YAML drops the rest of the line as a comment, so hosts never see it.
    Fix: Put the value in quotes.
    """
    if isinstance(file := skill.frontmatter, Problem):
        return
    for key, value in file.value.items():
        node = file.node((key,))
        if node and isinstance(value, str) and getattr(node, "style", "") is None:
            number = file.first_line + node.end_mark.line
            line = skill.document.lines[number - 1]
            rest = line[node.end_mark.column :]
            # `# like this` after a one-word value is a comment that was meant.
            if re.match(r"\s+#" if key == "description" else r" #\S", rest):
                mended = f" Write {quoted(line)}" if quoted(line) else ""
                message = f"YAML drops {show(rest.strip(), 60)} from {key}.{mended}"
                yield Problem(skill.path, message, number)


@RULES.add("name-mismatch", Severity.WARNING, habit=True)
def _name_mismatch(skill: Skill) -> Iterator[Problem]:
    """A skill's name is not that of its folder.

    Why: The specification requires it, and strict hosts refuse the skill.
    Fix: Rename one of them.
    """
    name, folder = (
        skill.keys.get("name"),
        unicodedata.normalize("NFC", skill_name(skill.path.parent)),
    )
    if isinstance(name, str) and name.strip() and name != folder:
        yield _at(skill, "name", f"The name is {show(name, 80)}, and the folder {show(folder)}.")


@RULES.add("name-not-ascii", Severity.WARNING, habit=True)
def _name_not_ascii(skill: Skill) -> Iterator[Problem]:
    """A skill's name has a character that is not ASCII.

    Why: It is not portable. OpenCode's manual allows only a-z, digits and hyphens, and a file
    system may store an accent in another form than the frontmatter does.
    Fix: Rename the skill and its folder. The description can be in any language.
    """
    name = skill.keys.get("name", skill_name(skill.path.parent))
    if isinstance(name, str) and not name.isascii() and not isinstance(skill.frontmatter, Problem):
        yield _at(skill, "name", f"The name {show(name, 80)} is not ASCII.")


@RULES.add("frontmatter-setting", Severity.WARNING)
def _setting(skill: Skill) -> Iterator[Problem]:
    """One of Claude Code's keys has a value that it does not know, or two of them shut everyone
    out of the skill.

    Why: The skill is not offered or run in the way that its author meant.
    Fix: Correct the value.
    """
    for key in SWITCH_DEFAULTS:
        if key in skill.keys and _switch(skill.keys[key]) is None:
            yield _at(skill, key, f"{key} is {show(skill.keys[key], 60)}, not true or false.")
    for key, choices in CHOICES.items():
        if key in skill.keys and skill.keys[key] not in choices:
            yield _at(
                skill, key, f"{key} is {show(skill.keys[key], 60)}, not {' or '.join(choices)}."
            )
    if all(_switch(skill.keys.get(key)) is (not usual) for key, usual in SWITCH_DEFAULTS.items()):
        yield _at(skill, "user-invocable", "Neither the model nor the user may call this skill.")


def _switch(value: Any) -> bool | None:
    words = dict.fromkeys(("true", "yes", "on", "1"), True)
    return (words | dict.fromkeys(("false", "no", "off", "0"), False)).get(str(value).lower())


@RULES.add("frontmatter-extension", Severity.WARNING, habit=True)
def _extension(skill: Skill) -> Iterator[Problem]:
    """The frontmatter has no `name`, which Claude Code accepts and the specification does not.
    One of Claude Code's own keys, or a list under `allowed-tools`, is a note.

    Why: Other hosts may ignore it, or refuse the skill.
    Fix: If the skill is only for Claude Code, silence this rule.
    """
    if isinstance(skill.frontmatter, Problem):
        return
    keys = skill.keys
    if "name" not in keys:
        yield _at(skill, "name", "name is missing, so OpenCode does not offer the skill.")
    if _is_list_of_text(keys.get("allowed-tools")):
        message = "allowed-tools is a list, not a string with spaces between the tools."
        yield lowered(_at(skill, "allowed-tools", message))
    if own := [key for key in keys if key in CLAUDE_CODE_KEYS]:
        message = f"The specification has no {listed(own)}, which Claude Code reads."
        yield lowered(_at(skill, own[0], message))


@RULES.add("frontmatter-key", Severity.NOTE, habit=True)
def _key(skill: Skill) -> Iterator[Problem]:
    """The frontmatter has a key that neither the specification nor Claude Code defines.

    Why: Only some hosts read it, and a strict one refuses the skill.
    Fix: Move it under `metadata`, unless your host needs it where it is.
    """
    if unknown := [key for key, near in _unknown_keys(skill).items() if not near]:
        yield _at(skill, unknown[0], f"The specification has no {listed(unknown)}.")


@RULES.add("frontmatter-typo", Severity.WARNING)
def _typo(skill: Skill) -> Iterator[Problem]:
    """A key in the frontmatter is nearly one of the specification's or Claude Code's. It is a
    note if the right key would change nothing.

    Why: No host reads it.
    Fix: Correct it.
    """
    for key, near in _unknown_keys(skill).items():
        if near:
            problem = _at(skill, key, f"{key} is not known. Did you mean {near}?")
            is_the_default = near in SWITCH_DEFAULTS and skill.keys[key] is SWITCH_DEFAULTS[near]
            yield lowered(problem) if is_the_default else problem


def _unknown_keys(skill: Skill) -> dict[str, str | None]:
    unknown = (
        str(key) for key in skill.keys if key not in (*SPECIFICATION_KEYS, *CLAUDE_CODE_KEYS)
    )
    return {key: _meant_key(key.lower()) for key in unknown}


def _meant_key(written: str) -> str | None:
    near = nearest(written, _SUGGESTED_KEYS) or nearest(written.replace("-", "_"), ["when_to_use"])
    # To suggest allowed-tools for a key such as not-allowed-tools would grant what it forbids.
    if near == "allowed-tools" and written.startswith(("dis", "un", "no")):
        return "disallowed-tools"
    return near
