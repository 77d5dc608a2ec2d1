"""Finds the calls of a tool that a suite names as another client does.

A suite for Claude Code says `Bash` where Codex has `command_execution`. Both are the shell.
"""

import posixpath
from dataclasses import replace

from skill_evals.checks.agent import calls_of, work_of
from skill_evals.checks.server_records import with_the_servers_record
from skill_evals.checks.shell.seen import SHELL_TOOLS, shell_text
from skill_evals.checks.trigger import skill_use
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.check import Answer
from skill_evals.skill.document import SKILL_FILE

SHELL, SKILL = "shell", "skill"
WORKSPACE = "/workspace"  # Claude Code gives absolute paths.
_NAMES = {
    SHELL: (*SHELL_TOOLS, "powershell"),
    SKILL: ("skill", "load_skill", "activate_skill", "use_skill"),
    "read": ("read", "view", "read_file"),
    "write": ("write", "create", "write_file"),
    "edit": ("edit", "multiedit", "str_replace_editor", "apply_patch", "file_change"),
    "grep": ("grep", "rg"),
    "webfetch": ("webfetch", "web_fetch"),
    "websearch": ("websearch", "web_search"),
    "agent": ("agent", "task", "collab_tool_call", "spawn_agent"),
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names}
_ON_CLAUDE_CODE = {SHELL: "Bash"} | {
    name.lower(): name for name in ("Skill", "Read", "Write", "Edit", "Grep", "Glob", "Agent")
}
KNOWN_NAMES = (*_KINDS, *_ON_CLAUDE_CODE.values(), "WebFetch", "WebSearch", "Task")
_ON_COPILOT = {
    SHELL: ("bash", "powershell"),
    "read": ("view",),
    "write": ("create",),
    "webfetch": ("web_fetch",),
    "websearch": ("web_search",),
    "agent": ("task",),
}
_PATH_KEYS = ("file_path", "filePath", "path")


def kind_of(name: str) -> str:
    """What a tool is, whichever client has it. One that is not known is its own kind."""
    return _KINDS.get(name.casefold(), name.casefold())


def calls_in_common_form(answer: Answer) -> list[ToolCall]:
    """Every call that was tried, in order.

    A shell's input has `command`, a skill's has `skill`, and a file's has `file_path`. A skill that
    was loaded with no such tool, as Codex does by reading its file, is given a call just before.
    """
    calls_of(answer.transcript)
    use = skill_use(answer)
    calls = [_in_common_form(call) for call in with_the_servers_record(use.work)]
    if has_tool(SKILL, answer, natively=True):
        return calls
    by_a_tool = {use.folder_of(str(c.input["skill"])) for c in calls if kind_of(c.name) == SKILL}
    for name in use.loaded:
        if name not in by_a_tool:
            reads = (n for n, call in enumerate(calls) if f"{name}/{SKILL_FILE}" in str(call.input))
            calls.insert(next(reads, 0), ToolCall("Skill", {"skill": name}, CallStatus.RAN))
    return calls


def has_tool(name: str, answer: Answer, *, natively: bool = False) -> bool:
    """A client that does not list its tools may have any. Each can load a skill in some way."""
    tools = work_of(answer.transcript).tools
    if natively:
        return tools is not None and kind_of(name) in map(kind_of, tools)
    return tools is None or kind_of(name) in (SKILL, *map(kind_of, tools))


def spellings(name: str) -> tuple[str, ...]:
    """A tool's own name, and Copilot's for its kind, for a suite that names tools by a pattern."""
    return (name, *_ON_COPILOT.get(kind_of(name), (kind_of(name),)))


def on_claude_code(call: ToolCall, plugin: str) -> ToolCall:
    """A call in common form, as Claude Code would report it with the plugin installed."""
    if call.server:
        return replace(call, name=f"mcp__{call.server}__{call.tool}")
    kind, given = kind_of(call.name), call.input
    if kind == SKILL and plugin and ":" not in str(given["skill"]):
        given = {**given, "skill": f"{plugin}:{given['skill']}"}
    elif isinstance(given, dict) and isinstance(path := given.get("file_path"), str):
        given = {**given, "file_path": posixpath.join(WORKSPACE, path)}
    return replace(call, name=_ON_CLAUDE_CODE.get(kind, call.name), input=given)


def _in_common_form(call: ToolCall) -> ToolCall:
    given = call.input if isinstance(call.input, dict) else {}
    kind = None if call.server else kind_of(call.name)
    if kind == SHELL and (command := shell_text(call)) is not None:
        return replace(call, input={**given, "command": command})
    if kind == SKILL and "skill" not in given:
        return replace(call, input={"skill": given.get("name", call.input)})
    if kind in ("read", "write", "edit"):
        renamed = {"file_path" if key in _PATH_KEYS else key: given[key] for key in given}
        return replace(call, input=renamed or call.input)
    return call
