"""Dataclasses to and from the JSON of the files that the harness itself writes."""

from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from skill_evals.core.errors import InputError
from skill_evals.core.jsontext import dotted

Record = TypeVar("Record")

IF_SET = {"stored": "if set"}
"""The metadata of a field that is left out while it has its default.

A record from before the field existed is then written as it was, and keeps its hashes.
"""


def stored_form(record: Any) -> Any:
    """Turn a dataclass into a JSON object. Pass this as `default=` to `json.dumps`."""
    names, defaults = _stored_fields(record.__class__)
    stored = {name: getattr(record, name) for name in names}
    for name, default in defaults.items():
        if stored[name] == default:
            del stored[name]
    return stored


def to_bytes(json_text: str) -> bytes:
    """Encode JSON text as UTF-8. A lone surrogate becomes its JSON escape."""
    return json_text.encode(errors="backslashreplace")


def decode(kind: Any, value: Any) -> Any:
    """The value as a `kind`, or a ValueError that names the first key which does not fit."""
    from pydantic import ValidationError

    try:
        return _decoder(kind).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{dotted(first['loc']) or 'it'}: {first['msg']}") from None


def read_record(kind: type[Record], value: Any, path: Path, newest: int, fault: str) -> Record:
    """Decode the JSON of a versioned file. `fault` is the message, with `{cause}` for the cause."""
    if newer := newer_version(value, newest):
        raise InputError.at(path, newer)
    try:
        return cast(Record, decode(kind, value))
    except ValueError as error:
        raise InputError.at(path, fault.replace("{cause}", str(error))) from None


def newer_version(value: Any, newest: int) -> str | None:
    """An error message if a later release wrote the record, or else None."""
    match value:
        case {"version": int(version)} if version > newest:
            return f"has version {version}, but this release reads {newest}. Upgrade skill-evals."
    return None


@cache
def _stored_fields(kind: Any) -> tuple[list[str], dict[str, Any]]:
    """Their names, and the default of each one that is stored only if it is set."""
    stored = [each for each in fields(kind) if each.metadata.get("stored", True)]
    return [f.name for f in stored], {f.name: f.default for f in stored if f.metadata == IF_SET}


@cache
def _decoder(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
