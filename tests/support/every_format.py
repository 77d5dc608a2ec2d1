"""One repository with a suite in each format of another tool. An agent on SCRIPT passes it."""

from support.foreign import write
from support.plugin_suite import SKILL, load, mock
from support.scripted_model import Load

FILES = {
    "skills/tags/SKILL.md": SKILL.format("tags"),
    "kit/.claude-plugin/plugin.json": '{\n  "name": "kit"\n}\n',
    "kit/skills/notes/SKILL.md": SKILL.format("notes"),
    "kit/evals/one/prompt.md": "---\nmax_turns: 9\n---\nDo the plugin,\nfor Zoë.\n",
    "kit/evals/one/case.yaml": 'schema_version: "1.1"\nname: one\ntags: [fast]\n',
    "kit/evals/one/graders/says.md": "---\ntype: regex\nflags: m\n---\n^Issue 7: 満杯$\n",
    "kit/evals/one/graders/judged.md": "---\ntype: llm\nfocus: trace\n---\nIt is\nright.\n",
    "kit/evals/one/graders/loads.md": "---\ntype: tool_used\ntool: Skill\nmin: 1\n---\n",
    "kit/evals/mocks/tracker/get_issue.md": (
        "---\nexpect:\n  id: number\n---\nIssue {{input.id}}: 満杯\nGOOD\n"
    ),
    "waza/eval.yaml": """\
skill: triage
tasks: ["tasks/*.yaml"]
graders:
  - {type: text, name: says, config: {contains: [zoë], regex_not_match: ["^Sorry"]}}
command_mocks:
  - {name: az, responses: [{args: [login], stdout: Done}]}
""",
    "waza/tasks/a.yaml": """\
id: a
inputs:
  prompt: |
    Do waza,
    for Zoë.
  files: [{path: in.txt, content: Text}]
graders:
  - {type: file, name: wrote, config: {must_exist: [a.md]}}
  - {type: behavior, name: brief, config: {max_tool_calls: 5}}
""",
    "waza/trigger_tests.yaml": """\
skill: triage
should_trigger_prompts:
  - prompt: Sort it.
should_not_trigger_prompts:
  - {prompt: Name a city., confidence: medium}
""",
    "tests/net/triage/eval.yaml": """\
scenarios:
  - name: Dot net
    prompt: >
      Do dotnet,
      for Zoë.
    setup: {files: [{path: in.txt, content: Text}]}
    assertions:
      - {type: output_matches, pattern: ZOË}
      - {type: file_contains, path: "*.md", value: GOOD}
    rubric: [It is right.]
""",
    "tests/vally/triage/eval.vally.yaml": """\
stimuli:
  - name: vally
    prompt: Do vally, for Zoë.
    environment: {env: {A: b}}
    constraints: {max_duration: 9m}
    graders:
      - {type: output-contains, config: {substring: Zoë}}
      - {type: tool-calls, config: {required: [create]}}
""",
    "skills/triage/evals/evals.json": """\
{
  "repo_criteria": ["criteria.json"],
  "evals": [{"id": 1, "prompt": "Do JSON, for Zoë.", "assertions": ["response_contains:Zoë"]}]
}
""",
    "criteria.json": '{\n  "evals": [{"expected_repo_state": ["It is right."]}]\n}\n',
    "skills/triage/evals/metadata/1.json": (
        '{\n  "eval_id": 1,\n  "assertions": [{"name": "kind", "description": "It is kind."}]\n}\n'
    ),
    "evaluations/tags.json": """\
{
  "output_evals": [{"name": "Two", "prompt": "Do lists.", "expected_behaviors": ["Is right."]}],
  "trigger_evals": {"should_trigger": ["Tag it."], "should_not_trigger": ["Name a city."]}
}
""",
    "testing/borders/sorting.json": """\
{
  "skills_tested": ["triage", "tags"],
  "test_cases": [{"id": 1, "prompt": "Tag it.", "expected_skill": "tags", "should_not_trigger": "triage"}]
}
""",  # noqa: E501
}
NO_LOAD = ["tags/tags/should-not-trigger-1", "triage/trigger_tests/should-not-trigger-1"]
CASES = 11

SCRIPT = {
    "Do the plugin": [load("notes"), mock("get_issue", id=7), lambda asked: asked.results[1]],
    "Do (waza|dotnet|vally|JSON|lists)": [Load("triage"), write("a.md", "GOOD"), "GOOD, Zoë."],
    "Sort it": [Load("triage")],
    "Tag it": [Load("tags")],
    "Name a city": ["Paris."],
}


def write_repository(project, saved=str.encode):
    for name, text in FILES.items():
        project.write(name, saved(text))
