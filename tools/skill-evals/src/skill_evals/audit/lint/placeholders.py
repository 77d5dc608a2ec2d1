"""Rules on the placeholders that a client fills in before its model reads a skill."""

import re
from collections.abc import Iterator

from skill_evals.audit.lint.clients import BASE_DIR, PLUGIN_VARIABLES, VARIABLES
from skill_evals.audit.lint.rule import RuleSet, Severity
from skill_evals.audit.lint.skill import Skill, matches
from skill_evals.core.errors import Problem
from skill_evals.core.formatting import nearest
from skill_evals.skill.markdown import Passage

RULES = RuleSet[Skill]()

_VARIABLE = re.compile(r"(?<!\\)\$(?:\{(?P<braced>[A-Z_]{1,40})\}|(?P<bare>[A-Z_]{1,40})\b)")
_MISTAKEN = {
    "CLAUDE_SKILL_ROOT": "CLAUDE_SKILL_DIR",
    "CLAUDE_SKILL_PATH": "CLAUDE_SKILL_DIR",
    "CLAUDE_PLUGIN_DIR": "CLAUDE_PLUGIN_ROOT",
    "CLAUDE_PLUGIN_PATH": "CLAUDE_PLUGIN_ROOT",
    "CLAUDE_PROJECT_ROOT": "CLAUDE_PROJECT_DIR",
}
_OF_ONE_CLIENT = re.compile(
    rf"(?<!\\)\$(?:\{{(?:{'|'.join(VARIABLES)})\}}|ARGUMENTS\b)|(?<!\$){re.escape(BASE_DIR)}"
)
# Claude Code leaves $1.50 and $1,000 alone. Few calls have the eleven words that $10 needs.
_POSITION = re.compile(r"(?<!\\)\$\d(?!\w|[.,]\d)")
_HAS_ITS_OWN_DOLLARS = re.compile(r"\bg?awk\b|\b(?:SELECT|INSERT|UPDATE|DELETE|WHERE|VALUES)\b")
_PRICE = re.compile(r"(?<!\\)\$\d(?=/(?:mo|month|yr|year|user|seat|day|hour)\b| (?:per|a month)\b)")
_CONTEXT = 300


@RULES.add("unfilled-placeholder", Severity.WARNING)
def _unfilled(skill: Skill) -> Iterator[Problem]:
    """One of Claude Code's placeholders is misspelt, has the wrong braces, or is a plugin's in a
    skill that is in no plugin.

    Why: The model gets it as it is written, and in a shell command it is empty.
    Fix: Write it as the message says.
    """
    found: dict[str, list[Passage]] = {}
    assigned = set(re.findall(r"\b([A-Z_]++)=", skill.document.text))
    # A hook's command gets these as real variables, so hooks and examples of them are left out.
    for line in (each for each in skill.lines_with_placeholders if '"command":' not in each.text):
        for each in _VARIABLE.finditer(line.text):
            name = each["braced"] or each["bare"]
            if name not in assigned and (advice := _advice(skill, name, each[0])):
                found.setdefault(advice, []).append(Passage(each[0], line.line))
    for advice, passages in found.items():
        yield from skill.one_problem("No client fills in", passages, advice)


def _advice(skill: Skill, name: str, written: str) -> str | None:
    if name in ("ARGUMENTS", "ARGUMENT"):
        return None if written == "$ARGUMENTS" else "Write $ARGUMENTS."
    if not name.startswith("CLAUDE") or not (meant := _MISTAKEN.get(name) or _nearest(name)):
        return None
    if meant in PLUGIN_VARIABLES and not skill.plugin_roots:
        return "This skill is in no plugin, so start from ${CLAUDE_SKILL_DIR}."
    return None if written == f"${{{meant}}}" else f"Write ${{{meant}}}."


def _nearest(name: str) -> str | None:
    """The prefix is left out, as it would make every other CLAUDE_ variable look near."""
    endings = {each.removeprefix("CLAUDE_"): each for each in VARIABLES}
    return endings.get(nearest(name.removeprefix("CLAUDE_"), endings) or "")


@RULES.add("argument-clash", Severity.WARNING)
def _argument_clash(skill: Skill) -> Iterator[Problem]:
    """A skill has `$1` or the like in an awk program, an SQL statement or a price.

    Why: When the skill is called with arguments, Claude Code puts one of them there.
    Fix: Move the text to a file that the skill links to or, for Claude Code alone, write `\\$1`.
    """
    code = (
        line for line in skill.lines_with_placeholders if _HAS_ITS_OWN_DOLLARS.search(line.text)
    )
    clashes = [
        Passage(found[0], line.line)
        for line in code
        for found in _POSITION.finditer(line.text)
        if _is_the_programs_own(line.text[max(0, found.start() - _CONTEXT) : found.start()])
    ]
    clashes += matches(_PRICE, skill.lines_with_placeholders)
    yield from skill.one_problem("An argument would replace", clashes)


def _is_the_programs_own(before: str) -> bool:
    """Not so in `awk '{print}' $1` or `WHERE name = '$1'`, where an argument is wanted."""
    before = before.rpartition("`")[2]
    if awk := re.search(r"\bg?awk\b", before):
        return before[awk.end() :].count("'") % 2 == 1
    return before.rstrip().endswith(("=", "<", ">", "(", ",", "LIKE", "LIMIT", "OFFSET"))


@RULES.add("host-placeholder", Severity.NOTE)
def _host_placeholder(skill: Skill) -> Iterator[Problem]:
    """A skill has a placeholder that only some clients fill in, such as `$ARGUMENTS`,
    `${CLAUDE_SKILL_DIR}` or `{baseDir}`.

    Why: On other clients, the model must guess what it stands for.
    Fix: Give paths from the skill's folder, and say "the user's request" for the arguments.
    """
    if not skill.is_for_one_host:
        yield from skill.one_problem(
            "It has", matches(_OF_ONE_CLIENT, skill.lines_with_placeholders)
        )
