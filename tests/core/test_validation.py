"""The quick validator lets through only what jsonschema does."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft7Validator, Draft202012Validator

from skill_evals.core.validation import SCHEMAS, violations

NAMES = sorted(path.name.removesuffix(".schema.json") for path in SCHEMAS.iterdir())
ANNOTATIONS = {"$schema", "$defs", "title", "description", "writeOnly", "then", "else"}


def read(name):
    return json.loads((SCHEMAS / f"{name}.schema.json").read_bytes())


def parts(schema):
    if isinstance(schema, dict):
        yield schema
        inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
        inner += [*schema.get("allOf", ()), *schema.get("anyOf", ())]
        single = ("items", "additionalProperties", "propertyNames", "not", "if", "then", "else")
        for each in (*inner, *map(schema.get, single)):
            yield from parts(each)


@pytest.mark.parametrize("name", NAMES)
def test_a_schema_means_the_same_in_draft_7(name):
    for part in parts(read(name)):
        keywords = part.keys() - ANNOTATIONS
        assert keywords <= Draft7Validator.VALIDATORS.keys() - {"oneOf", "contains"}
        assert "$ref" not in keywords or keywords == {"$ref"}


@pytest.mark.parametrize("name", NAMES)
def test_both_validators_agree(name):
    schema = read(name)
    keys = sorted({"x", *(key for part in parts(schema) for key in part.get("properties", ()))})
    words = [word for part in parts(schema) for word in part.get("enum", ())]
    leaves = st.sampled_from([None, True, 0, 1, -1, 0.5, "", "a", "a.md", "a\n", *words])
    objects = lambda inner: st.dictionaries(st.sampled_from(keys), inner, max_size=3)  # noqa: E731
    values = st.recursive(leaves, lambda v: st.lists(v, max_size=2) | objects(v), max_leaves=6)

    @settings(max_examples=40)
    @given(objects(values) | values)
    def agree(value):
        is_valid = Draft202012Validator(schema).is_valid(value)
        assert (next(violations(value, name), None) is None) == is_valid

    agree()
