"""Dataclasses to and from the JSON of the files that the harness itself writes."""

from dataclasses import fields
from functools import cache
from typing import Any

from skill_evals.core.jsontext import dotted


def stored_form(record: Any) -> Any:
    """For `json.dumps(default=...)`: a dataclass as an object."""
    return {name: getattr(record, name) for name in _stored_fields(record.__class__)}


def to_bytes(json_text: str) -> bytes:
    """Half a surrogate pair comes out with a backslash, which is also its escape in JSON."""
    return json_text.encode(errors="backslashreplace")


def decode(kind: Any, value: Any) -> Any:
    """The value as a `kind`, or a ValueError that names the first key which does not fit."""
    from pydantic import ValidationError

    try:
        return _decoder(kind).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{dotted(first['loc']) or 'it'}: {first['msg']}") from None


def newer_version(value: Any, newest: int) -> str | None:
    """A message, if a later release wrote the record."""
    match value:
        case {"version": int(version)} if version > newest:
            return f"has version {version}, but this release reads {newest}. Upgrade skill-evals."
    return None


@cache
def _stored_fields(kind: Any) -> list[str]:
    return [each.name for each in fields(kind) if each.metadata.get("stored", True)]


@cache
def _decoder(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
