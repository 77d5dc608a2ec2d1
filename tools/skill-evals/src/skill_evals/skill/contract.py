"""The fields that a step's prompt asks for, and the choices that it lists for them.

An output schema says so exactly. An output spec is written for a model, so it is read by its
conventions, and where those leave doubt a field is taken to have no fixed choices.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from skill_evals.core.formatting import fold

_JSON_PART = re.compile(r'"(?P<key>[^"\n]+)"\s*:\s*|"(?:[^"\\\n]|\\.)*"|(?P<bracket>[{}])')
_JSON_OBJECT = re.compile(r'\{\s*"[^"\n]+"\s*:')
_BULLET = re.compile(r"^ ?[-*] +[`*]+(?P<key>\w+)[`*]+ *[:—\u2013-] +(?P<rest>.*)", re.MULTILINE)
_END_OF_VALUE = re.compile(r',\s*"[^"\n]+"\s*:|,?\s*(?:\}|//|\n(?!\s*\|)|\Z)')
_END_OF_CHOICES = re.compile(r" [—\u2013(-]|[.;](?: |$)")
_LEAD_IN = re.compile(r"^(?:exactly |either )?(?:one of(?: exactly)?:? ?)?", re.IGNORECASE)
_TOKEN = re.compile(r"[\w./+-]+")
_TYPE_WORDS = {"string", "str", "int", "integer", "number", "float", "object", "array", "list"}
_LITERALS = {"true": True, "false": False, "null": None}
_DECISION_NAME = re.compile(
    r"(?:^|_)(?:verdict|decision|class|classification|action|category|risk|risk_level|severity"
    r"|priority|outcome|disposition|ruling)$"
)


@dataclass(frozen=True)
class Field:
    """A JSON field that a prompt asks for, with the choices that it lists.

    `certain` is false for text like `<name or handle>`, which may be a description and not a list
    of choices.
    """

    name: str
    choices: tuple[Any, ...] = ()
    certain: bool = True

    @property
    def is_boolean(self) -> bool:
        return bool(self.choices) and all(c is None or isinstance(c, bool) for c in self.choices)

    @property
    def is_decision(self) -> bool:
        several = self.certain and sum(choice is not None for choice in self.choices) > 1
        return several or _DECISION_NAME.search(self.name) is not None

    def offers(self, value: Any) -> bool:
        return any(same(value, choice) for choice in self.choices)


def same(first: Any, second: Any) -> bool:
    """Whether two values are equal by the rules of grading, which ignore letter case."""
    if isinstance(first, str) and isinstance(second, str):
        return fold(first) == fold(second)
    return isinstance(first, bool) == isinstance(second, bool) and bool(first == second)


def asked_fields(spec: str, output_schema: dict[str, Any] | None) -> dict[str, Field]:
    """The top-level fields, in the order in which the prompt names them."""
    fields: dict[str, Field] = {}
    for name, description in _described(spec):
        known, new = fields.get(name, Field(name)), _field(name, description)
        more = tuple(choice for choice in new.choices if not known.offers(choice))
        certain = new.certain if not known.choices else known.certain
        fields[name] = Field(name, known.choices + more, certain)
    for name, schema in (output_schema or {}).get("properties", {}).items():
        known = fields.get(name, Field(name))
        choices = _schema_choices(schema)
        fields[name] = replace(known, choices=tuple(choices), certain=True) if choices else known
    return fields


def _schema_choices(schema: Any) -> Sequence[Any]:
    match schema:
        case {"enum": list(choices)}:
            return choices
        case {"type": "boolean"}:
            return (True, False)
    return ()


def _described(spec: str) -> Iterator[tuple[str, str]]:
    depth = 0
    for part in _JSON_PART.finditer(spec):
        if part["bracket"]:
            depth = max(0, depth + (1 if part["bracket"] == "{" else -1))
        elif part["key"] and depth == 1:
            end = _END_OF_VALUE.search(spec, part.end())
            yield part["key"], spec[part.end() : end.start() if end else None]
    if not _JSON_OBJECT.search(spec):
        for bullet in _BULLET.finditer(spec):
            yield bullet["key"], _END_OF_CHOICES.split(bullet["rest"])[0]


def _field(name: str, description: str) -> Field:
    if description.startswith(("[", "{")):
        return Field(name)
    bare = re.sub(r"""["'`<>]""", "", description).strip()
    if re.fullmatch(r"bool(?:ean)?", bare):
        return Field(name, (True, False))
    listed = _LEAD_IN.sub("", bare)
    words = [word.strip() for word in re.split(r"\||,? or |,", listed)]
    if len(words) < 2 or not all(_TOKEN.fullmatch(w) and w.strip(".") for w in words):
        return Field(name)
    # In `"<branch>" | null` the first is no choice, but a slot.
    if _TYPE_WORDS.intersection(words) or re.search(r"<[^<>|, ]*>", description):
        return Field(name)
    choices = tuple(_LITERALS.get(w, int(w) if w.isdecimal() and len(w) < 99 else w) for w in words)
    named = [choice for choice in choices if isinstance(choice, str)]
    # In `<url | MISSING>` too.
    mixed = any(map(str.isupper, named)) and any(map(str.islower, named))
    if mixed or len(choices) - choices.count(None) < 2:
        return Field(name)
    each_quoted = description.count('"') > 2
    certain = "|" in listed or listed != bare or each_quoted or all(map(str.isupper, named))
    return Field(name, choices, certain)
