"""Validates an answer against its step's `output-schema.json`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from skill_evals.checks.matchers import patterns
from skill_evals.checks.matchers.base import Matcher, Subject
from skill_evals.core.check import Outcome, Status
from skill_evals.core.formatting import fold, shorten, show
from skill_evals.core.jsontext import KeyPath, dotted, loads, without_schema_key

OUTPUT_SCHEMA = "output schema"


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
    validator = _with_timed_patterns(dialect_of(schema))(rules, registry=Registry())
    return list(validator.iter_errors(answer))


def dialect_of(schema: dict[str, Any]) -> Any:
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
