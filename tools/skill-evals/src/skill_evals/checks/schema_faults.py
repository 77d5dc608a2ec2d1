"""Finds why a user's JSON Schema cannot be used, and the rules in it that would check nothing."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from skill_evals.checks.matchers import patterns
from skill_evals.checks.output_schema import dialect_of
from skill_evals.core.formatting import did_you_mean, show
from skill_evals.core.jsontext import KeyPath, objects

_ANNOTATIONS = {
    *("title", "description", "default", "examples", "definitions", "then", "else"),
    *("deprecated", "readOnly", "writeOnly"),
}
_AS_OTHER_TOOLS_SAY = {"min": "minimum", "max": "maximum", "choices": "enum", "regex": "pattern"}
_READ_BY_OTHER_KEYWORDS = {
    *("minContains", "maxContains", "exclusiveMinimum", "exclusiveMaximum"),
    *("propertyOrdering", "enumNames"),  # Gemini and form builders read these.
}
_OF_SOME_DRAFTS = {
    *("const", "contains", "if", "prefixItems", "additionalItems", "propertyNames"),
    *("dependencies", "dependentRequired", "dependentSchemas"),
    *("unevaluatedItems", "unevaluatedProperties"),
}
_OF_ANOTHER_DRAFT = 'is ignored in this draft of JSON Schema. Change "$schema", or the keyword.'
_LIMITS = {
    ("string",): ("minLength", "maxLength"),
    ("array",): ("minItems", "maxItems"),
    ("number", "integer"): ("minimum", "maximum"),
}
_OF_AN_OBJECT = ("properties", "required", "additionalProperties")
_TYPES = ("string", "number", "integer", "boolean", "array", "object")
_MAPS_OF_SCHEMAS = {"properties", "$defs", "definitions", "dependentSchemas"}
_HOLD_SCHEMAS = {
    *("items", "prefixItems", "contains", "additionalProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
}


def schema_faults(schema: Any, *, for_a_step: bool = True) -> Iterator[tuple[KeyPath, str]]:
    """Why a user's schema cannot be used."""
    from jsonschema import SchemaError

    if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
        yield (), "must be a JSON Schema object."
        return
    try:
        dialect_of(schema).check_schema(schema, format_checker=None)
    except SchemaError as error:
        yield tuple(error.absolute_path), f"not a valid JSON Schema: {error.message}."
        return
    known = dialect_of(schema).VALIDATORS.keys() | _ANNOTATIONS
    at_the_top = list(_faults_at_the_top(schema, known)) if for_a_step else []
    yield from at_the_top or _misspelt_keywords(schema, known, ())
    for at, part in objects(schema):
        if isinstance(target := part.get("$ref"), str) and not _resolves(schema, target):
            yield (*at, "$ref"), f"{show(target)} is not in this file. Define it under $defs."
        pattern = part.get("pattern")
        if isinstance(pattern, str) and (fault := patterns.pattern_fault(pattern)):
            yield (*at, "pattern"), fault
        if "patternProperties" in part:
            advice = "cannot be run under a time limit. Use propertyNames with a pattern."
            yield (*at, "patternProperties"), advice


def _faults_at_the_top(schema: dict[str, Any], known: set[str]) -> Iterator[tuple[KeyPath, str]]:
    """JSON Schema ignores what it does not know, so a misspelt keyword would check nothing."""
    for key in schema:
        if key not in known and not key.startswith(("$", "x-")):
            unknown = f"not a JSON Schema keyword. {did_you_mean(key, known)}"
            yield (key,), _OF_ANOTHER_DRAFT if key in _OF_SOME_DRAFTS else unknown
    if "object" not in schema.get("type", "object"):
        yield ("type",), 'must be "object", as an answer always is. Put the value under a key.'


def _misspelt_keywords(schema: Any, known: set[str], at: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    """A word that is like no keyword may be another tool's, and is let be."""
    if isinstance(schema, list):
        for index, each in enumerate(schema):
            yield from _misspelt_keywords(each, known, (*at, index))
    for key, value in schema.items() if isinstance(schema, dict) else ():
        if key in _OF_SOME_DRAFTS - known:
            yield (*at, key), _OF_ANOTHER_DRAFT
        elif why := _misplaced(key, schema):
            yield (*at, key), why
        elif key in _MAPS_OF_SCHEMAS and isinstance(value, dict):
            for name, each in value.items():
                yield from _misspelt_keywords(each, known, (*at, key, name))
        elif key in _HOLD_SCHEMAS:
            yield from _misspelt_keywords(value, known, (*at, key))
        elif why := _meant_as_a_rule(key, value, known):
            yield (*at, key), why


def _meant_as_a_rule(key: str, value: Any, known: set[str]) -> str | None:
    if key in known | _READ_BY_OTHER_KEYWORDS or key.startswith(("$", "x-")):
        return None
    close = get_close_matches(key, known - _ANNOTATIONS, 1, 0.75)
    if near := close[0] if close else _AS_OTHER_TOOLS_SAY.get(key):
        return f'not a JSON Schema keyword. Did you mean "{near}"?'
    is_a_schema = isinstance(value, dict) and value.keys() & {"type", "enum"}
    if (is_a_schema or value in _TYPES) and key != "example":
        return 'not a JSON Schema keyword. If it is a field, put it under "properties".'
    return None


def _misplaced(key: str, schema: dict[str, Any]) -> str | None:
    value, kind = schema[key], _only_type(schema)
    fields = value if key == "properties" and isinstance(value, dict) else {}
    if fields.get("additionalProperties") is False:
        return 'has "additionalProperties" as one of its fields. Move it up one level.'
    items = schema.get("items")
    is_on_its_items_too = isinstance(items, dict) and key in items
    if kind == "array" and key in _OF_AN_OBJECT and not is_on_its_items_too:
        return 'is ignored for the type "array". Move it under "items".'
    if kind == "object" and key == "items":
        return 'is ignored for the type "object". Make that "array", or use "properties".'
    is_for = next((kinds for kinds, limits in _LIMITS.items() if key in limits), None)
    if is_for and kind and kind not in is_for:
        own = next((limits for kinds, limits in _LIMITS.items() if kind in kinds), None)
        fix = f"Use {' or '.join(own)}." if own else "Remove it."
        return f'is ignored for the type "{kind}". {fix}'
    return None


def _only_type(schema: dict[str, Any]) -> str | None:
    """The one type that it allows besides null, if there is just one."""
    written = schema.get("type", [])
    kinds = [k for k in (written if isinstance(written, list) else [written]) if k != "null"]
    return str(kinds[0]) if len(kinds) == 1 else None


def _resolves(schema: dict[str, Any], target: str) -> bool:
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    try:
        Registry().resolver_with_root(DRAFT202012.create_resource(schema)).lookup(target)
    except (Unresolvable, ValueError):
        return False
    return True
