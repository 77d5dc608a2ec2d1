import json

from hypothesis import given
from jsonschema import Draft202012Validator

from skill_evals.core import jsontext
from skill_evals.core.validation import SCHEMAS
from support.strategies import json_values


@given(json_values)
def test_the_line_of_a_nested_value_is_found(filler):
    text = json.dumps({"a": filler, "b": [filler, {"c": filler, "d": "HERE"}]}, indent=1)
    assert "HERE" in text.split("\n")[jsontext.line_of(text, ("b", 1, "d")) - 1]


def test_the_shipped_schemas_are_valid():
    paths = list(SCHEMAS.glob("*.schema.json"))
    assert paths
    for path in paths:
        Draft202012Validator.check_schema(json.loads(path.read_bytes()))
