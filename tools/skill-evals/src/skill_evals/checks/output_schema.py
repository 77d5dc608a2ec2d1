"""Validates an answer against its step's `output-schema.json`."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any

from skill_evals.checks.matchers import patterns
from skill_evals.checks.matchers.base import Matcher, Subject
from skill_evals.core.check import Outcome, Status
from skill_evals.core.formatting import did_you_mean, fold, shorten, show
from skill_evals.core.jsontext import KeyPath, dotted, loads, objects, without_schema_key

OUTPUT_SCHEMA = "output schema"
_ANNOTATIONS = {"title", "description", "default", "examples", "definitions", "then", "else"}
_ANNOTATIONS |= {"deprecated", "readOnly", "writeOnly"}
_AS_OTHER_TOOLS_SAY = {"min": "minimum", "max": "maximum", "choices": "enum", "regex": "pattern"}
_READ_BY_OTHER_KEYWORDS = {
    *("minContains", "maxContains", "exclusiveMinimum", "exclusiveMaximum"),
    *("propertyOrdering", "enumNames"),  # Gemini and form builders read these.
}
_LIMITS = {
    ("string",): ("minLength", "maxLength"),
    ("array",): ("minItems", "maxItems"),
    ("number", "integer"): ("minimum", "maximum"),
}
_MAPS_OF_SCHEMAS = {"properties", "$defs", "definitions", "dependentSchemas"}
_HOLD_SCHEMAS = {
    *("items", "prefixItems", "contains", "additionalProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
}


@dataclass(frozen=True)
class JsonWithSchema(Matcher):
    """Matches a text that is JSON as a whole, and meets a schema."""

    schema: dict[str, Any]

    def describe(self) -> str:
        return "JSON that meets the schema"

    def test(self, subject: Subject) -> list[Outcome]:
        try:
            value = loads(subject.value)
        except ValueError:
            return self.cannot_test(subject, "it is not JSON")
        return [self.summary(subject, schema_outcomes(self.schema, value))]


def schema_outcomes(schema: dict[str, Any], answer: Any) -> list[Outcome]:
    from referencing.exceptions import Unresolvable

    try:
        errors = _errors(schema, answer)
    except TimeoutError:
        return [Outcome(OUTPUT_SCHEMA, Status.ERROR, note=patterns.TOO_SLOW)]
    except (Unresolvable, RecursionError):
        return [
            Outcome(OUTPUT_SCHEMA, Status.ERROR, note="a $ref in it leads nowhere, or in a circle")
        ]
    failures = list(map(_breach, errors))
    return failures or [Outcome(OUTPUT_SCHEMA, Status.HELD, note="the answer meets it")]


def why_schema_forbids(schema: dict[str, Any], path: KeyPath, value: Any) -> str | None:
    """Why no answer that meets the schema can equal the value at that path."""
    from referencing.exceptions import Unresolvable

    answer = value
    for step in reversed(path):
        answer = {step: answer} if isinstance(step, str) else [answer] * (step + 1)
    try:
        errors = _errors(schema, answer)
    except (TimeoutError, Unresolvable, RecursionError):
        return None
    for error in errors:
        here = list(error.absolute_path) == list(path)
        if here and error.validator in ("enum", "const"):
            wanted = error.validator_value
            allowed = wanted if error.validator == "enum" else [wanted]
            if isinstance(value, str) and fold(value) in [fold(str(each)) for each in allowed]:
                continue
        on_the_way = list(error.absolute_path) == list(path[: len(error.absolute_path)])
        conditional = {"then", "else"}.intersection(error.absolute_schema_path)
        structural = on_the_way and error.validator in ("additionalProperties", "type")
        if (here or structural) and not conditional and error.validator != "required":
            return shorten(error.message, 200)
    return None


def _errors(schema: dict[str, Any], answer: Any) -> list[Any]:
    from referencing import Registry

    # With `$schema` left in, a `$ref` to the root would bring back the untimed `pattern`.
    rules = without_schema_key(schema)
    # An empty registry keeps jsonschema from fetching a `$ref` over the network.
    validator = _with_timed_patterns(_dialect(schema))(rules, registry=Registry())
    return list(validator.iter_errors(answer))


def schema_faults(schema: Any, *, for_a_step: bool = True) -> Iterator[tuple[KeyPath, str]]:
    """Why a user's schema cannot be used."""
    from jsonschema import SchemaError

    if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
        yield (), "must be a JSON Schema object."
        return
    try:
        _dialect(schema).check_schema(schema, format_checker=None)
    except SchemaError as error:
        yield tuple(error.absolute_path), f"not a valid JSON Schema: {error.message}."
        return
    if for_a_step:
        yield from _faults_at_the_top(schema)
    yield from _misspelt_keywords(schema, _dialect(schema).VALIDATORS.keys() | _ANNOTATIONS, ())
    for at, part in objects(schema):
        if isinstance(target := part.get("$ref"), str) and not _resolves(schema, target):
            yield (*at, "$ref"), f"{show(target)} is not in this file. Define it under $defs."
        pattern = part.get("pattern")
        if isinstance(pattern, str) and (fault := patterns.pattern_fault(pattern)):
            yield (*at, "pattern"), fault
        if "patternProperties" in part:
            advice = "cannot be run under a time limit. Use propertyNames with a pattern."
            yield (*at, "patternProperties"), advice


def _faults_at_the_top(schema: dict[str, Any]) -> Iterator[tuple[KeyPath, str]]:
    """JSON Schema ignores what it does not know, so a misspelt keyword would check nothing."""
    known = _dialect(schema).VALIDATORS.keys() | _ANNOTATIONS
    for key in schema:
        if key not in known and not key.startswith(("$", "x-")):
            yield (key,), f"not a JSON Schema keyword. {did_you_mean(key, known)}"
    if "object" not in schema.get("type", "object"):
        yield ("type",), 'must be "object", as an answer always is. Put the value under a key.'


def _misspelt_keywords(schema: Any, known: set[str], at: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    """Further down, a word that is like no keyword may be another tool's, and is let be."""
    if isinstance(schema, list):
        for index, each in enumerate(schema):
            yield from _misspelt_keywords(each, known, (*at, index))
    for key, value in schema.items() if isinstance(schema, dict) else ():
        if why := _misplaced(key, schema):
            yield (*at, key), why
        elif key in _MAPS_OF_SCHEMAS and isinstance(value, dict):
            for name, each in value.items():
                yield from _misspelt_keywords(each, known, (*at, key, name))
        elif key in _HOLD_SCHEMAS:
            yield from _misspelt_keywords(value, known, (*at, key))
        elif at and key not in known | _READ_BY_OTHER_KEYWORDS:
            close = get_close_matches(key, known - _ANNOTATIONS, 1, 0.75)
            near = close[0] if close else _AS_OTHER_TOOLS_SAY.get(key)
            if near and not key.startswith(("$", "x-")):
                yield (*at, key), f'not a JSON Schema keyword. Did you mean "{near}"?'


def _misplaced(key: str, schema: dict[str, Any]) -> str | None:
    value, kind = schema[key], schema.get("type")
    if (
        key == "properties"
        and isinstance(value, dict)
        and value.get("additionalProperties") is False
    ):
        return 'has "additionalProperties" as one of its fields. Move it up one level.'
    is_for = next((kinds for kinds, limits in _LIMITS.items() if key in limits), None)
    if is_for and isinstance(kind, str) and kind not in is_for:
        own = next((limits for kinds, limits in _LIMITS.items() if kind in kinds), None)
        fix = f"Use {' or '.join(own)}." if own else "Remove it."
        return f'is ignored for the type "{kind}". {fix}'
    return None


def _resolves(schema: dict[str, Any], target: str) -> bool:
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    try:
        Registry().resolver_with_root(DRAFT202012.create_resource(schema)).lookup(target)
    except (Unresolvable, ValueError):
        return False
    return True


def _dialect(schema: dict[str, Any]) -> Any:
    from jsonschema import Draft202012Validator, validators

    return validators.validator_for(schema, default=Draft202012Validator)


@cache
def _with_timed_patterns(dialect: Any) -> Any:
    from jsonschema import ValidationError, validators

    def pattern(_validator: Any, wanted: str, value: Any, _schema: Any) -> Iterator[Any]:
        if isinstance(value, str) and patterns.search(wanted, value) is None:
            yield ValidationError(f"{show(value)} does not match /{wanted}/")

    extend: Any = validators.extend
    return extend(dialect, {"pattern": pattern})


def _breach(error: Any) -> Outcome:
    """Its fault is the place or the missing key, without the value that the model gave."""
    note = _describe(error)
    fault = note if error.validator == "required" else dotted(error.absolute_path)
    return Outcome(OUTPUT_SCHEMA, Status.FAILED, note=note, faults=(fault,))


def _describe(error: Any) -> str:
    place = dotted(error.absolute_path)
    message = shorten(error.message, 300)
    return f"{place}: {message}" if place else message
