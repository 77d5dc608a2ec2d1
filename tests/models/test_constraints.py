"""What --constrain sends for a schema that a provider cannot take as it is."""

import pytest

from support.project import run

TEXT = {"type": "string"}


def closed(**properties):
    fixed = {"type": "object", "additionalProperties": False}
    return fixed | {"properties": properties, "required": list(properties)}


def constrained(project, model, schema):
    project.case()
    project.step_file("output-schema.json", schema)
    return run("evals", "--model", model, "--constrain")


def test_anthropic_gets_definitions_as_defs(project, server):
    schema = closed(**{"class": {"$ref": "#/definitions/kind"}}) | {"definitions": {"kind": TEXT}}
    assert constrained(project, "anthropic:m", schema).verdict == "PASS"
    sent = server.calls[0].body["output_config"]["format"]["schema"]
    assert sent == closed(**{"class": {"$ref": "#/$defs/kind"}}) | {"$defs": {"kind": TEXT}}


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ({"type": "object", "additionalProperties": TEXT}, "only the keys under its properties"),
        ({"type": ["object", "null"]}, "only the keys under its properties"),
        (closed(a=TEXT) | {"additionalProperties": TEXT}, "only the keys"),
        ({"type": "object", "properties": {"a": TEXT}, "required": ["b"]}, "only the keys"),
        ({"$ref": "#/properties/class"}, "names nothing directly under $defs"),
        (True, "cannot use this schema"),
    ],
)
def test_what_anthropic_cannot_fill_is_refused_before_the_call(project, server, field, cause):
    result = constrained(project, "anthropic:m", closed(**{"class": TEXT, "more": field}))
    assert (result.verdict, server.calls) == ("ERROR", [])
    assert cause in result.out


def test_openai_is_not_sent_unique_items_and_the_reply_is_still_checked(project, server):
    texts = {"type": "array", "items": TEXT}
    server.answer = '{"class": "BUG", "uniqueItems": ["a", "a"]}'
    schema = closed(**{"class": TEXT, "uniqueItems": texts | {"uniqueItems": True}})
    assert constrained(project, "openai:m", schema).verdict == "FAIL"
    sent = server.calls[0].body["response_format"]["json_schema"]
    assert (sent["strict"], sent["schema"]) == (True, closed(**{"class": TEXT}, uniqueItems=texts))


@pytest.mark.parametrize(
    "field",
    [
        {"type": ["object", "null"], "properties": {"a": TEXT}},
        {"type": "array", "items": {"type": "object", "additionalProperties": TEXT}},
        {"type": "array"},
        {"allOf": [TEXT]},
        {},
    ],
)
def test_what_openai_cannot_enforce_is_sent_without_strict_mode(project, server, field):
    schema = closed(**{"class": TEXT, "more": field})
    constrained(project, "openai:m", schema)
    sent = server.calls[0].body["response_format"]["json_schema"]
    assert (sent["strict"], sent["schema"]) == (False, schema)
