"""Validates files against the shipped JSON Schemas, and words the errors for people."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skill_evals.core.errors import InputError
from skill_evals.core.files import JsonFile
from skill_evals.core.formatting import did_you_mean, show
from skill_evals.core.jsontext import KeyPath

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

SCHEMAS = Path(__file__).parent.parent / "schemas"

_TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "an object",
    "string": "a string",
}


def validate(file: JsonFile, schema: str) -> None:
    if faults := list(violations(file.value, schema)):
        raise InputError(file.problem(at, message) for at, message in faults)


def violations(value: Any, schema: str) -> Iterator[tuple[KeyPath, str]]:
    """Where a value departs from a shipped schema, and how."""
    if not _is_sound(value, schema):
        for error in _validator(schema).iter_errors(value):
            yield from _explain(error)


def _is_sound(value: Any, schema: str) -> bool:
    """Most files are. jsonschema finds every fault, and is far slower to import and to run."""
    check = _quick_validator(schema)
    try:
        check(value)
    except (ValueError, TypeError):  # A TypeError comes from a YAML key that is not text.
        return False
    return True


@cache
def _quick_validator(name: str) -> Callable[[Any], object]:
    """It knows draft 7, so our schemas use only the keywords that the two drafts share."""
    import fastjsonschema

    schema = _schema(name) | {"$schema": "http://json-schema.org/draft-07/schema#"}
    quick: Callable[[Any], object] = fastjsonschema.compile(schema, use_default=False)
    return quick


def _schema(name: str) -> dict[str, Any]:
    return dict(json.loads((SCHEMAS / f"{name}.schema.json").read_bytes()))


@cache
def _validator(name: str) -> "Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(_schema(name))


def _explain(error: "ValidationError") -> Iterator[tuple[KeyPath, str]]:
    at = tuple(error.absolute_path)
    schema: Any = error.schema
    value: Any = error.instance
    if error.validator == "additionalProperties":
        known = schema["properties"].keys() - {"$schema"}
        for key in value:
            if key not in schema["properties"]:
                yield (*at, str(key)), f"unknown key. {did_you_mean(str(key), known)}"
    elif error.validator == "required":
        for key in schema["required"]:
            if key not in value:
                yield at, f"the key {show(key)} is missing. Add it."
    elif "propertyNames" in error.schema_path and error.validator != "pattern":
        yield (*at, value), "this type of assertion does not take this key. Remove it."
    else:
        yield at, _describe(error, schema)


def _describe(error: "ValidationError", schema: Any) -> str:
    got = "this" if schema.get("writeOnly") else show(error.instance, 60)
    wanted: Any = error.validator_value
    match error.validator:
        case "type":
            names = [wanted] if isinstance(wanted, str) else wanted
            return f"must be {' or '.join(_TYPE_NAMES[name] for name in names)}, not {got}."
        case "enum":
            return f"{got} is not known. {did_you_mean(str(error.instance), wanted)}"
        case "minLength" | "minItems" if wanted == 1:
            return "must not be empty."
        case "minItems" | "maxItems" if schema.get("minItems") == schema.get("maxItems"):
            return f"must have exactly {wanted} items, not {got}."
        case "minProperties":
            return f"needs at least {wanted} entries." if wanted > 1 else "must not be empty."
        case "pattern":
            return f"{got} is not allowed. {schema['description']}"
        case _:
            return f"{error.message}."
