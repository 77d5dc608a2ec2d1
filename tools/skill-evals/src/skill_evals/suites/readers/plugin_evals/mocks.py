"""Turns `mocks/SERVER/TOOL.md` into fake MCP servers, and what they `expect` into checks."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

from skill_evals.checks.agent import UnobservedError, fits
from skill_evals.checks.matchers.base import ABSENT, member
from skill_evals.checks.matchers.dialects import Dialect
from skill_evals.checks.views import compact
from skill_evals.core.check import Answer, Check, Outcome, Status
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.files import read_json
from skill_evals.core.formatting import show
from skill_evals.core.scenario import FakeTool, Response, StubRule
from skill_evals.core.work import Files, files_sha256
from skill_evals.suites.readers.draft import Draft
from skill_evals.suites.readers.keys import Keys
from skill_evals.suites.readers.plugin_evals.markdown import read_markdown
from skill_evals.suites.readers.plugin_evals.plugin import Plugin
from skill_evals.suites.readers.tasks.fakes import tool_name_fault
from skill_evals.suites.skills import files_at

_SLOT = re.compile(r"\{\{\s*(?:input\.([\w.-]+)|file:((?:[^{}\s]|\{input\.[\w.-]+\})+))\s*\}\}")
_TYPES = {
    "string": (str,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}
_PLAYED = "a model would play this mock, which is not supported"


@dataclass(frozen=True)
class MockInput(Check):
    """Checks one field of the input in every call of a mocked tool."""

    server: str
    tool: str
    path: str
    described: str
    accepts: Callable[[Any], bool]

    def apply_so_far(self, answer: Answer) -> list[Outcome]:
        return [each for each in self.apply(answer) if each.status is Status.FAILED]

    def apply(self, answer: Answer) -> list[Outcome]:
        name = f"mock {self.server}/{self.tool} {self.path}".strip()
        work = answer.transcript.work
        try:
            for call in work.stub_calls if work else ():
                value = _at(call.input, self.path)
                if (call.server, call.name) == (self.server, self.tool) and not self.accepts(value):
                    got = "nothing" if value is ABSENT else show(value)
                    return [Outcome(name, Status.FAILED, self.described, got)]
        except UnobservedError as error:
            return [Outcome(name, Status.ERROR, note=str(error))]
        return [Outcome(name, Status.HELD, self.described, note="no call broke that")]


def add_mocks(draft: Draft, folders: Sequence[Path], plugins: Sequence[Plugin]) -> dict[str, str]:
    """A later folder's mock wins. Gives what Claude Code puts before the tools of each server."""
    files: dict[tuple[str, str], Path] = {}
    listed: dict[tuple[str, str], Keys] = {}
    for server in (each for folder in folders for each in sorted(folder.glob("mocks/[!.]*/"))):
        for path in sorted(server.glob("*.md")):
            tools = read_markdown(path)[0].texts("tools") if path.stem == "_server" else [path.stem]
            files |= {(server.name, tool): path for tool in tools if tool != "README"}
        listed |= {(server.name, each.text("name")): each for each in _listed_tools(draft, server)}
    servers: dict[str, dict[str, FakeTool]] = {}
    for (name, tool), path in files.items():
        if why := tool_name_fault(name, tool):
            raise InputError.at(path, why)
        about = listed.get((name, tool), Keys.none(path))
        schema = about.part("inputSchema").data() or {
            "type": "object",
            "additionalProperties": True,
        }
        rule = _rule(draft, name, tool, path)
        servers.setdefault(name, {})[tool] = FakeTool(
            about.text("description", ""), schema, (rule,)
        )
    draft.scenario = replace(draft.scenario, mcp=servers)
    owners = {name: f"plugin_{each.name}_" for each in plugins if servers for name in each.servers}
    return {name: f"mcp__{owners.get(name, '')}{name}__" for name in servers}


def _listed_tools(draft: Draft, server: Path) -> list[Keys]:
    """From `_tools.json`, which is the real server's answer to `tools/list`."""
    if not (server / "_tools.json").exists():
        return []
    file = read_json(draft.find(Keys.none(server), "", "_tools.json", server))
    if isinstance(file.value, list):
        file = replace(file, value={"tools": file.value})
    return Keys.of(file).parts("tools")


def _rule(draft: Draft, server: str, tool: str, path: Path) -> StubRule:
    keys, body = read_markdown(path)
    draft.read_from.append(path.parent)
    for field in (expect := keys.part("expect")).values:
        draft.expected.setdefault(f"mock {server}/{tool}", {})[field] = expect.data(field)
        described, accepts = show(expect.data(field)), _test_for(expect, field)
        draft.mock_checks.append(MockInput(server, tool, field, described, accepts))
    if path.stem == "_server" or keys.choice("type", ("fixed", "agent"), "fixed") == "agent":
        draft.warnings.append(Problem(path, f"{_PLAYED}. A case that calls it cannot pass."))
        draft.mock_checks.append(MockInput(server, tool, "", "no call", _refuse))
        return StubRule(None, (Response("This test has no answer.", exit=1),), lambda given: True)
    response = Response(body, exit=int(keys.flag("error")))
    draft.unread += keys.unread()
    fill = partial(_filled, _fixtures(draft, keys, body))
    return StubRule(None, (response,), lambda given: True, fill=fill)


def _fixtures(draft: Draft, keys: Keys, body: str) -> Files:
    """The files that a body may bring in. A name may depend on the call's input."""
    if "{{file:" not in body.replace(" ", ""):
        return {}
    server = draft.find(keys, "", ".", keys.file.path.parent)
    try:
        files = {name[2:]: file for name, file in files_at(server, ".", draft.skills[0]).items()}
    except ValueError as error:
        keys.fail(None, f"its folder {error}.")
    for _, name in _SLOT.findall(body):
        if name and "{" not in name and name not in files:
            keys.fail(None, f"brings in {name}, which is not beside it. Correct it.")
    hashes = (*draft.scenario.setup_files, files_sha256(files))
    draft.scenario = replace(draft.scenario, setup_files=hashes)
    return files


def _filled(files: Files, response: Response, given: Any) -> Response:
    def value(slot: re.Match[str]) -> str:
        if slot[1]:
            return _as_text(_at(given, slot[1]))
        name = re.sub(r"\{input\.([\w.-]+)\}", value, slot[2])
        return files[name].readable or ""

    try:
        return replace(response, stdout=_SLOT.sub(value, response.stdout))
    except KeyError:
        return Response("This test has no answer for that input.", exit=1)


def _test_for(expect: Keys, field: str) -> Callable[[Any], bool]:
    wanted = expect.data(field)
    if isinstance(wanted, str) and wanted in _TYPES:
        return lambda value: type(value) in _TYPES[wanted]
    if isinstance(wanted, str) and (slashed := re.fullmatch(r"/(.+)/([imsu]*)", wanted, re.DOTALL)):
        regex = expect.regex(field, Dialect.JAVASCRIPT, slashed[2], slashed[1])
        return lambda value: value is not ABSENT and fits(regex, _as_text(value))
    choices = list(map(_as_text, wanted if isinstance(wanted, list) else [wanted]))
    return lambda value: value is not ABSENT and _as_text(value) in choices


def _refuse(value: Any) -> bool:
    raise UnobservedError(_PLAYED)


def _at(given: Any, path: str) -> Any:
    steps = (int(step) if step.isdecimal() and len(step) < 10 else step for step in path.split("."))
    return reduce(member, steps, given)


def _as_text(value: Any) -> str:
    if value is ABSENT:
        return ""
    return value if isinstance(value, str) else compact(value)
