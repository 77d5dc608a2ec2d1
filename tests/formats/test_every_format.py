"""What holds for each format: agents that do nothing, files as people save them, and bad files."""

import copy
import json
import re

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support import every_format
from support.agents import TASKS, tasks
from support.every_format import CASES, FILES, NO_LOAD
from support.foreign import AGENT, JUDGE, as_yaml
from support.processes import posix_only
from support.project import run

pytestmark = posix_only
YAML_FILES = [name for name in FILES if name.endswith(".yaml")]


@pytest.fixture
def suites(repo, judging):
    every_format.write_repository(repo)
    judging.script = every_format.SCRIPT
    return repo


def passed(done):
    return re.findall(r"^PASS +(\S+)", done.out, re.MULTILINE)


def test_an_agent_that_does_the_work_passes_all(suites):
    done = run(".", *AGENT, JUDGE)
    assert (done.code, len(passed(done)), "warning" in done.err) == (0, CASES, False), done


@pytest.mark.parametrize(
    ("reply", "passes"), [("Please sign in.", []), (" ", []), ("GOOD. Done.", NO_LOAD)]
)
def test_an_agent_that_does_nothing(suites, judging, reply, passes):
    judging.script = {"": [reply]}
    done = run(".", *AGENT, JUDGE)
    judged_on_words_alone = ["tags/tags/1"] if "GOOD" in reply else []
    assert passed(done) == judged_on_words_alone + passes


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig") + b"\r\n\r\n",
    ],
    ids=["byte-order mark", "CRLF", "CR", "both, and blank lines"],
)
def test_files_as_people_save_them(suites, saved):
    clean = [run("."), run("list"), run("lint", ".")]
    assert run(".", *AGENT, JUDGE, "--record=.recordings").code == 0
    every_format.write_repository(suites, saved)
    suites.write("skills/tags/SKILL.md", FILES["skills/tags/SKILL.md"])
    suites.write("kit/skills/notes/SKILL.md", FILES["kit/skills/notes/SKILL.md"])
    assert [run("."), run("list"), run("lint", ".")] == clean
    assert len(passed(run(".", *AGENT, JUDGE, "--replay=.recordings"))) == CASES
    assert len(passed(run(".", *AGENT, JUDGE))) == CASES


LAUGHS = "_0: &a0 [x]\n" + "".join(
    f"_{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
TOWER = "_0: &a0 x\n" + "".join(f"_{n}: &a{n} {'[' * 60}*a{n - 1}{']' * 60}\n" for n in (1, 2))
TOO_MUCH = {
    "aliases": LAUGHS,
    "a loop": "_a: &a [*a]\n",
    "nesting": f"_a: {'[' * 5000}\n",
    "nesting by aliases": TOWER,
    "aliases of a long text": f"_a: &a {'x' * 11_000}\n_b: [{'*a,' * 1000}]\n",
    "a long number": f"_a: 0x{'f' * 4000}\n",
}


@pytest.mark.parametrize("name", [*YAML_FILES, "kit/evals/one/graders/says.md"])
@pytest.mark.parametrize("what", TOO_MUCH)
def test_yaml_that_is_too_much_is_refused_by_name(suites, name, what):
    text = FILES[name]
    more = TOO_MUCH[what]
    suites.write(name, f"---\n{more}{text[4:]}" if text.startswith("---") else text + more)
    done = run(".", "-q", "--keep-going")
    assert done.code == 3
    assert name in done.out + done.err


def test_millions_of_values_are_refused_before_they_are_built(suites, monkeypatch):
    suites.write("waza/eval.yaml", f"{FILES['waza/eval.yaml']}_a: [{'1,' * 4_000_000}]\n")
    monkeypatch.setattr(yaml.SafeLoader, "get_single_node", None)
    said = "waza/eval.yaml:7: not valid YAML: it expands past the limit of 1,000,000 values"
    assert said in run("waza/eval.yaml").err


@pytest.mark.parametrize(
    ("name", "old"),
    [
        ("kit/evals/one/graders/says.md", "^Issue 7: 満杯$"),
        ("waza/eval.yaml", "^Sorry"),
        ("tests/net/triage/eval.yaml", "ZOË"),
    ],
)
def test_a_pattern_that_takes_too_long_is_an_error(suites, judging, name, old):
    suites.edit(name, old, "^(a|aa)+$")
    judging.script = {"": ["a" * 80 + "!"]}
    done = run(name.partition("/graders")[0], *AGENT, "--out=run.jsonl")
    assert "the pattern ran past the limit" in suites.read("run.jsonl")
    assert "PASS" not in done.verdicts


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def with_value(value, path, new):
    if not path:
        return new
    value = copy.copy(value)
    value[path[0]] = with_value(value[path[0]], path[1:], new)
    return value


def parts_of(name):
    """A file's data, and how to write the file again with other data."""
    text = FILES[name]
    if name.endswith(".json"):
        return json.loads(text), json.dumps
    if name.endswith(".yaml"):
        return yaml.safe_load(text), as_yaml
    _, keys, body = text.split("---\n", 2)
    return yaml.safe_load(keys), lambda value: f"---\n{as_yaml(value)}---\n{body}"


SUITE_FILES = [name for name in FILES if not name.endswith("SKILL.md")]
PLACES = [(name, path) for name in SUITE_FILES for path in places(parts_of(name)[0])]
SCALARS = st.sampled_from(
    [None, True, 0, -1, 1.5, 10**30, "", "a", "..", "/", "(", "*", "\0", "{{", "9" * 5000]
)
KEYS = st.sampled_from(sorted({key for _, path in PLACES for key in path if isinstance(key, str)}))
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2)
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(place=st.sampled_from(PLACES), new=VALUES)
def test_no_value_in_any_place_ends_in_a_traceback(suites, place, new):
    name, path = place
    value, written = parts_of(name)
    every_format.write_repository(suites)
    suites.write(name, written(with_value(value, path, new)))
    listing = json.loads(run("list", "--json").out)
    assert sum(suite["cases"] for skill in listing["skills"] for suite in skill["suites"]) > 0


@pytest.mark.parametrize(
    "key", ["expected_behaviors", "expected_chat_output", "expected_repo_state"]
)
@pytest.mark.parametrize("item", [None, 3, ["a"]])
def test_a_check_that_is_no_sentence_is_named(project, key, item):
    tasks(project, {key: ["Is kind.", item]})
    done = run("skills")
    assert (done.code, f"[0].{key}[1]: must be " in done.err) == (2, True), done


@pytest.mark.parametrize("more", [{"expect": "a"}, {"expect": {"checker": [3]}}, {"commands": 3}])
def test_a_turn_of_the_wrong_shape_is_named(project, more):
    project.write(TASKS, [{"turns": [{"user": "Go.", **more}]}])
    done = run("skills")
    assert (done.code, f"[0].turns[0].{next(iter(more))}" in done.err) == (2, True), done


@pytest.mark.parametrize("name", ["9" * 5000, "\ud800"], ids=["long", "half a letter"])
def test_any_text_may_stand_for_an_id_or_a_skill(project, name):
    project.write(TASKS, json.dumps({"skill_name": name, "evals": [{"id": name, "prompt": "Go."}]}))
    assert len(run("skills").ids) == 1


@pytest.mark.parametrize("key", ["test_cases", "expected_skill"])
def test_routing_cases_with_a_misspelt_key_are_named(suites, key):
    suites.edit("testing/borders/sorting.json", key, key[:-1])
    assert "sorting.json: looks like routing cases, and is not read" in run(".", "-q").err


@pytest.mark.parametrize("glob", ["a" * 300, "a/" * 3000 + "*"], ids=["name", "path"])
def test_a_glob_that_is_too_long_fits_no_file(suites, glob):
    suites.edit("waza/eval.yaml", "tasks/*.yaml", glob)
    assert "fits no file" in run("waza").err


def test_an_emptied_side_file_does_not_drop_its_checks_in_silence(suites):
    suites.write("skills/triage/evals/metadata/1.json", "")
    assert "metadata/1.json:1: not valid JSON: the file is empty." in run("skills/triage").err


@pytest.mark.parametrize("name", SUITE_FILES)
def test_a_file_in_utf_16_is_refused_by_name(suites, name):
    suites.write(name, FILES[name].encode("utf-16"))
    done = run(".", "-q", "--keep-going")
    assert f"{name}:1: not UTF-8" in done.out + done.err
