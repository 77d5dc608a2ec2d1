"""A plugin with two cases for each kind of grader: one that passes it, and one that fails."""

from support.foreign import as_yaml, markdown, read, write
from support.scripted_model import Tool

SKILL = "---\nname: {0}\ndescription: Handles {0}. Use when asked to.\n---\n\nDo it well.\n"
ISSUE = "mcp__plugin_kit_tracker__get_issue"


def load(skill):
    def step(asked):
        name = f"kit:{skill}" if f"kit:{skill}" in asked.text else skill
        return Tool(
            {"Skill": {"skill": name}, "skill": {"name": name}, "load_skill": {"name": name}}
        )

    return step


def mock(tool, **given):
    names = (f"mcp__plugin_kit_tracker__{tool}", f"mcp__tracker__{tool}", f"tracker_{tool}")
    return Tool(dict.fromkeys(names, given))


def regex(pattern, **more):
    return {"type": "regex", "pattern": pattern, **more}


def used(tool, **more):
    return {"type": "tool_used", "tool": tool, **more}


def exists(path, **more):
    return {"type": "file_exists", "path": path, **more}


def llm(**more):
    return {"type": "llm", "criteria": "It is right.", **more}


A_FILE = {"source": "file", "path": "a.md"}
A, B, SEED = write("a.md"), write("b.md"), read("seed.txt")

# The grader, the steps that pass it, and the steps that fail it.
GRADERS = {
    "regex": (regex(r"^v\d+$"), ["v12"], ["v12 or so"]),
    "regex-case": (regex("Done"), ["Done"], ["done"]),
    "regex-flags": (regex("^b.c$", flags="ims"), ["a\nB\nC"], ["a\nB\n\nC"]),
    "regex-ascii": (regex(r"^caf\w$"), ["cafe"], ["café"]),
    "regex-absent": (regex("key", match="not_contains"), [write("a.md", "key"), "Ok"], [A, "A key"]),
    "regex-count": (regex("a", match="count:2"), ["a a"], ["a a a"]),
    "regex-files": (regex("^d/a.md$", flags="m", target="files"), [write("d/a.md"), B], [A, "d/a.md"]),
    "regex-file": (regex("yes", target=A_FILE), [write("a.md", "yes")], [A, "yes"]),
    "regex-no-file": (regex("no", match="not_contains", target=A_FILE), [A], [B]),
    "regex-trace": (regex(r'"name":"Write","input":\{.*one\\ntwo', target="trace"), [write("a.md", "one\ntwo")], [A]),
    "regex-mocks": (
        regex(rf'"tool":"{ISSUE}","input":\{{"id":7\}},"output":"Issue 7: Disk', target="mock_calls"),
        [mock("get_issue", id=7)],
        [mock("get_issue", id=8)],
    ),
    "llm": (llm(), ["GOOD"], [write("a.md", "GOOD"), "Written."]),
    "llm-file": (llm(focus=A_FILE), [write("a.md", "GOOD")], [A, "GOOD"]),
    "llm-files": (llm(focus="files"), [write("GOOD.md")], [write("a.md", "GOOD")]),
    "llm-trace": (llm(focus="trace"), [write("a.md", "GOOD")], [A]),
    "llm-mocks": (llm(focus="mock_calls"), [mock("close", why="GOOD")], [mock("close"), "GOOD"]),
    "baseline": (
        {"type": "baseline", "baseline_file": "before.jsonl", "criteria": "It is right."},
        ["GOOD"],
        ["Worse."],
    ),
    "used": (used("Write"), [A], [SEED]),
    "used-range": (used("Write", min=1, max=1), [A], [A, B]),
    "used-twice": (used("Write", min=2), [A, B], [A]),
    "used-input": (used("Write", input_match=r'"file_path":"[^"]*b\.md"'), [B], [A]),
    "used-never": (used("Write", min=0, max=0), [SEED], [SEED, A]),
    "used-mock": (used(ISSUE, input_match='"id":7'), [mock("get_issue", id=7)], [mock("close", id=7)]),
    "skill": (used("Skill", input_match='"skill":"kit:notes"'), [load("notes")], [load("tags")]),
    "skill-never": (used("Skill", min=0, max=0), ["Paris."], [load("tags")]),
    "order": ({"type": "tool_order", "before": "Read", "after": "Write"}, [SEED, A], [A, SEED, B]),
    "order-input": (
        {"type": "tool_order", "before": "Read", "after": {"tool": "Write", "input_match": "b.md"}},
        [A, SEED, B],
        [SEED, A],
    ),
    "exists": (exists("*.md"), [A], [write("d/a.md")]),
    "exists-deep": (exists("**/a.m?"), [write("d/e/a.md")], [B]),
    "exists-new": (exists("*.txt"), [write("new.txt")], [SEED, write("seed.txt")]),
    "exists-not": (exists("[id].md", exists=False), [write("i.md")], [write("[id].md")]),
    "mock-expect": (regex("Done"), [mock("get_issue", id=7)], [mock("get_issue", id="7")]),
    "mock-choice": (regex("Done"), [mock("label", to={"name": "bug"}, by="Ann")], [mock("label", to={"name": "x"}, by="Ann")]),
    "mock-pattern": (regex("Done"), [mock("label", to={"name": "bug"}, by="ANN")], [mock("label", to={"name": "bug"}, by="Bo")]),
    "max-turns": (regex("Done"), [SEED] * 3, [SEED] * 4),
}  # fmt: skip


def write_plugin(project):
    project.write("kit/.claude-plugin/plugin.json", {"name": "kit"})
    project.write("kit/.mcp.json", {"mcpServers": {"tracker": {"command": "false"}}})
    for name in ("notes", "tags"):
        project.write(f"kit/skills/{name}/SKILL.md", SKILL.format(name))


def write_case(project, name, grader, **keys):
    project.write(f"kit/evals/{name}/prompt.md", markdown(keys, f"Do {name}."))
    project.write(f"kit/evals/{name}/graders/it.md", markdown(grader))


def write_mocks(project):
    mocks = "kit/evals/mocks/tracker"
    body = "Issue {{input.id}}: {{file:fixtures/{input.id}.txt}}"
    project.write(f"{mocks}/get_issue.md", markdown({"expect": {"id": "number"}}, body))
    project.write(f"{mocks}/fixtures/7.txt", "Disk is full.")
    project.write(f"{mocks}/fixtures/8.txt", "Login is slow.")
    project.write(f"{mocks}/close.md", "Closed.")
    expect = {"to.name": ["bug", "question"], "by": "/^ann$/i"}
    project.write(f"{mocks}/label.md", markdown({"expect": expect}, "Labelled."))


def write_pair(project, grader, good, bad):
    """Each case has both files, and starts with one file that its script makes."""
    for name in (good, bad):
        write_case(project, name, grader, max_turns=4, allowed_tools=["Read", "Write", "Skill"])
        keys = {"schema_version": "1.1", "name": name, "context": {"scaffold_script": "seed.sh"}}
        project.write(f"kit/evals/{name}/case.yaml", as_yaml(keys))
        project.write(f"kit/evals/{name}/seed.sh", "echo seed > seed.txt\n")
        project.write(f"kit/evals/{name}/before.jsonl", '{"type": "result", "result": "Fair."}\n')
