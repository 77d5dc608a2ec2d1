import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_evals.checks.extract import extract
from skill_evals.checks.scan import UnusableReplyError
from support.strategies import json_values

RIGHT, WRONG = '{"class": "BUG"}', '{"class": "QUESTION"}'


def fenced(text):
    return f"\n```json\n{text}\n```\n"


@pytest.mark.parametrize(
    "reply",
    [
        'Answer: {"note": "stray } here", "class": "BUG"}',
        f"<think>{WRONG}</think>{RIGHT}",
        f"{RIGHT}<think>{WRONG}</think>",
        f"{fenced(WRONG)}</think>{RIGHT}",
        f'Perhaps {{"class": </think>\n{RIGHT}',
        f'<think>try {{"class": "QU</think>{RIGHT}',
        f'<think>{{"a": "</think>"}} {fenced(WRONG)}</think>{RIGHT}',
        '{"note": "a </think> b <think>", "class": "BUG"}',
        f"No `<think>` tags here. {RIGHT}",
        fenced('{"class": "<BUG or QUESTION>"}') + fenced(RIGHT),
        fenced('{"class": <the class>}') + fenced(RIGHT),
        f"{RIGHT} and your config: {fenced('{}')} {fenced(json.dumps({'port': 1}))} or {{}}",
        f"{fenced(RIGHT)} not {WRONG}",
        f"See {{notes}}, [a link](x), [1] and the range [0, 1).\n{RIGHT}\nDone :-{{ really",
        f'{RIGHT} So I said {{"class": "BUG", ...}}.',
        f"\ufeff{RIGHT}\r\n",
        '{"class": "BUG", "class": "BUG"}',
        f'{RIGHT}\nThe parser fails on `{{"` at line 3.',
        f"The code has `if (x) {{ foo: ` unbalanced.\n{RIGHT}",
        f'{RIGHT} in the form {{"class": "QUESTION" | "BUG"}} or {{"class": <it>}}',
        f"```json\n{WRONG}```\nFinal:{fenced(RIGHT)}",
        f"{fenced(WRONG)}Final: ```json\n{RIGHT}\n```",
        f"<thinking>{fenced(WRONG)}</thinking>{RIGHT}",
        f"JSON\n{RIGHT}\n\nThis JSON is a dictionary.",
    ],
)
def test_the_answer_is_found(project, reply):
    assert project.grade({"class": "BUG"}, reply).verdict == "PASS"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (f'{RIGHT} On reflection: {{"class": "QUE', "cut off"),
        (f'{{"draft": {RIGHT}, "final": ', "cut off"),
        (f'{{"a": "</think>", "b": {RIGHT}, "c": "cu', "cut off"),
        (f"[{RIGHT}, ", "ends inside a JSON array"),
        (f"{RIGHT} [1, 2, tr", "ends inside a JSON array"),
        (f"{RIGHT}\n{{", "cut off"),
        (fenced(f'{{"draft": {RIGHT},'), "not valid JSON"),
        (f'{{"draft": {RIGHT},}}', "not valid JSON"),
        (f"{{draft: {RIGHT}}}", "not valid JSON"),
        ("{'class': 'BUG'}", "not valid JSON"),
        ('{"class": "BUG", "score": NaN}', "NaN is not a JSON number"),
        ('{"class": "QUESTION", "class": "BUG"}', "two different values"),
        ('{"class": "BUG", "a": {"b": 1, "b": true}}', "two different values"),
        (f'{RIGHT} No, rather {{"class": "QUESTION",}}', 'it changes "class"'),
        (f"{RIGHT} Final: {{'class': 'QUESTION'}}", 'it changes "class"'),
        (f'{RIGHT} Final: {{class: "BUGGY" // sure\n}}', 'it changes "class"'),
        (f"{RIGHT} Final: [{WRONG}]", "a JSON list"),
        (f'{{/* final */ "alt": {RIGHT}, "x": "cu', "cut off"),
        (f"{{\u201cprevious\u201d: {RIGHT}}}", "not valid JSON"),
        ("[" * 101, "limit of 100 levels"),
        ("{}" * 10_001 + RIGHT, "limit of 10,000 JSON values"),
    ],
    ids=lambda value: value[:40],
)
def test_a_broken_reply_is_never_repaired(project, reply, reason):
    result = project.grade({"class": "BUG"}, reply)
    assert result.verdict == "FAIL"
    assert reason in result.out


def test_it_says_which_object_was_taken(project):
    result = project.grade({"class": "BUG"}, f"{WRONG}\nor rather\n{RIGHT}\n{{}}")
    assert "note: graded JSON object 2 of 3, on line 3 of the reply" in result.out


answers = st.fixed_dictionaries({"class": json_values, "other": json_values})
prose = st.text(st.characters(exclude_characters='{["<`~'))


@given(answers, prose, prose, st.sampled_from([None, 2]), st.booleans())
def test_any_answer_survives_any_prose_around_it(answer, before, after, indent, ascii_only):
    text = json.dumps(answer, indent=indent, ensure_ascii=ascii_only)
    assert extract(f"{before}{text}{after}", {"class"}).value == answer


@given(answers, st.data())
def test_an_answer_cut_anywhere_is_cut_off_whatever_came_before(answer, data):
    text = json.dumps({"inner": {"class": 1}, **answer})
    cut = data.draw(st.integers(1, len(text) - 1))
    with pytest.raises(UnusableReplyError, match="cut off"):
        extract(f"{RIGHT}\n{text[:cut]}", {"class"})


@given(
    st.lists(st.sampled_from([*'{}[]":,\\\n 1', "```", "<think>", "</think>", '"class"', RIGHT]))
)
def test_any_text_gives_an_answer_with_the_field_or_a_reason(pieces):
    try:
        found = extract("".join(pieces), {"class"})
    except UnusableReplyError:
        return
    assert found.note if found.value is None else "class" in found.value
