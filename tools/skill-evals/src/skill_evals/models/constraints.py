"""Fits an output schema to the part of JSON Schema that a provider can enforce.

A translation may let more replies through, since each is checked against the whole schema later.
"""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from referencing.jsonschema import DRAFT202012

from skill_evals.core.caller import option
from skill_evals.core.errors import ModelError
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import without_schema_key

Schema = dict[str, Any]

_OPENAI_KEYWORDS = {
    *("type", "enum", "const", "anyOf", "$ref", "$defs", "definitions", "title", "description"),
    *("properties", "required", "additionalProperties", "items", "minItems", "maxItems"),
    *("pattern", "format", "minLength", "maxLength"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
_OPENAI_FORMATS = (
    *("date-time", "time", "date", "duration"),
    *("email", "hostname", "ipv4", "ipv6", "uuid"),
)
# Leaving one of these out does not change the shape of a reply.
_DISPENSABLE = (
    *("uniqueItems", "contains", "minContains", "maxContains", "not", "if", "then", "else"),
    *("minProperties", "maxProperties", "propertyNames", "dependentRequired"),
    *("default", "examples", "$comment"),
)


def for_openai(schema: Schema) -> Schema:
    """A response format's `schema` and `strict`. Strict mode rejects what it cannot enforce."""
    schema = without_schema_key(schema)
    trimmed = deepcopy(schema)
    for part in _subschemas(trimmed):
        for keyword in _DISPENSABLE:
            part.pop(keyword, None)
        if part.get("format") not in _OPENAI_FORMATS:
            part.pop("format", None)
    if trimmed.get("type") == "object" and all(map(_can_be_strict, _subschemas(trimmed))):
        return {"schema": trimmed, "strict": True}
    return {"schema": schema, "strict": False}


def for_anthropic(schema: Schema) -> Schema:
    """The SDK closes every object, and moves the keywords that the API lacks into descriptions."""
    from anthropic import transform_schema

    schema = deepcopy(without_schema_key(schema))
    try:
        _rename_definitions(schema)
        _refuse_free_form_objects(schema)
        supported = transform_schema(schema)
        _refuse_dangling_references(supported)
    except (ValueError, TypeError, AssertionError) as error:
        cause = f"{option('constrain')} cannot use this schema: {str(error).rstrip('.')}"
        raise ModelError(f"{cause}. Change the schema, or run without it") from None
    return supported


def _subschemas(schema: Any) -> Iterator[Schema]:
    """The schema and those inside it. A property that is named like a keyword is not mistaken."""
    if isinstance(schema, dict):
        yield schema
        for inner in DRAFT202012.subresources_of(schema):
            yield from _subschemas(inner)


def _allows(part: Schema, name: str) -> bool:
    types = part.get("type")
    return name in types if isinstance(types, list) else types == name


def _can_be_strict(part: Schema) -> bool:
    if not part.keys() <= _OPENAI_KEYWORDS:
        return False
    if "$ref" in part:
        return len(part) == 1
    if _allows(part, "array") and not isinstance(part.get("items"), dict):
        return False
    if _allows(part, "object") or "properties" in part:
        requires_all = set(part.get("required", [])) == set(part.get("properties", {}))
        return requires_all and part.get("additionalProperties") is False
    return bool(part.keys() & {"type", "enum", "const", "anyOf"})


def _rename_definitions(schema: Schema) -> None:
    """The SDK keeps only `$defs`, the newer name."""
    if "definitions" not in schema:
        return
    older, newer = schema.pop("definitions"), schema.get("$defs", {})
    if both := older.keys() & newer.keys():
        raise ValueError(f"{show(min(both))} is in both definitions and $defs")
    schema["$defs"] = older | newer
    for part in _subschemas(schema):
        if part.get("$ref", "").startswith("#/definitions/"):
            part["$ref"] = part["$ref"].replace("definitions", "$defs", 1)


def _refuse_free_form_objects(schema: Schema) -> None:
    for part in _subschemas(schema):
        if not _allows(part, "object"):
            continue
        named, others = part.get("properties", {}), part.get("additionalProperties", True)
        is_map = isinstance(others, dict) and bool(others)
        needs_others = not named.keys() >= set(part.get("required", []))
        if is_map or needs_others or (not named and others is not False):
            raise ValueError(
                f"Anthropic allows an object only the keys under its properties, "
                f"and this one needs others: {show(part, 120)}"
            )


def _refuse_dangling_references(schema: Schema) -> None:
    for part in _subschemas(schema):
        if "$ref" in part:
            name = part["$ref"].removeprefix("#/$defs/")
            if name not in schema.get("$defs", {}):
                raise ValueError(
                    f"the $ref {show(part['$ref'])} names nothing directly under $defs"
                )
