"""The reasons to doubt a check on tool calls that holds. Each makes it an ERROR."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from skill_evals.checks.agent import UnobservedError, fits
from skill_evals.checks.matchers.base import NEARLY_BROKEN, Matcher
from skill_evals.checks.matchers.logic import has_a_negation
from skill_evals.checks.matchers.text import Regex
from skill_evals.checks.shell.seen import commands_in, shell_text, with_command
from skill_evals.checks.shell.stdin import acts_on_its_input, with_each_statement
from skill_evals.checks.tool_kinds import kind_of
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.formatting import did_you_mean, letters_of, show

# Inputs that a call may well leave out, so that their absence is no sign of a misspelling.
_OPTIONAL_INPUTS = {
    *("run_in_background", "dangerouslyDisableSandbox", "timeout", "workdir", "description"),
    *("offset", "limit", "replace_all", "replaceAll", "args", "model", "glob", "include"),
}
ONLY_A_LINE_BREAK = (
    r"only a line break hides this. Allow for it with * in a glob, or [\s\S] in a pattern"
)
_KEYS_OF_A_QUERY = ("sql", "query", "statement")
# Those before a subcommand. One after it may change what the command does, as `--cached` does.
_GLOBAL_OPTIONS = re.compile(
    r"^(docker compose|git|gh|kubectl|helm|docker|terraform|aws|npm|pnpm|yarn) "
    r"(?:(?:-[CcnR]|(?<=compose )-[fp]"
    r"|--(?:context|namespace|prefix|repo|profile|region)) \S+ |-\S+ )+"
    r"|^(git (?:push|commit)) (?:(?:-[aquv]|--quiet|--set-upstream) )+"
)
_PLAIN_ANCHOR = re.compile(r"(?:^|[(|:)])\^(?!\(\?[=!])|\w\$(?:$|[|)])")
_ONLY_START_IT = ("sudo", "timeout", "env", "nohup", "time", "nice", "xargs")
_LOOKS_AROUND = re.compile(r"\(\?[=!<]")
_LOOKS_FAR = re.compile(r"\(\?<|\(\?!.*\*|\*\(\?!")  # Such a pattern is about the whole line.
_A_SLIP_OF_ONE_KEY = 0.93  # `unlock_issue` is no slip for `lock_issue`.
_WORDS_OF_A_NAME = 3  # As in "gh pr merge".


def require_no_call_of_a_like_name(
    name: str, calls: Sequence[ToolCall], fakes: Collection[str]
) -> None:
    """It may be misspelt, or have its server before it in another way."""
    if of_it := next((call for call in calls if call.name.startswith(f"{name}__")), None):
        raise UnobservedError(f"{name} is a server, and no tool. Name each, such as {of_it.name}")
    if name.startswith("mcp__"):  # Two real servers may each have a tool of one name.
        calls = [
            c for c in calls if c.server in fakes or _server_of(c.name) in ("", _server_of(name))
        ]
    called = {_bare(call.name): call.name for call in calls}
    kind = None if kind_of(name) == "edit" else kind_of(name)  # A client may have two of those.
    of_its_kind = [key for key, each in called.items() if kind_of(each) == kind]
    if meant := get_close_matches(_bare(name), called, 1, _A_SLIP_OF_ONE_KEY) or of_its_kind:
        cause = f"the agent called {called[meant[0]]}, and does not list its tools"
        raise UnobservedError(f"{cause}, so {name} may mean that one")


def require_no_misnamed_try(
    server: str, tool: str, calls: Sequence[ToolCall], tools: Collection[str]
) -> None:
    """For a guard on a fake server's tool. `tools` are those that the agent is known to have."""
    failed = (c for c in calls if c.status is CallStatus.FAILED and not c.server)
    known = {*tools, *(call.name for call in calls if not call.was_only_tried)}
    unknown = (call for call in failed if call.name not in known)
    names = {letters_of(prefix + tool) for prefix in ("", server, f"mcp{server}")}
    if tried := next((call for call in unknown if letters_of(call.name) in names), None):
        cause = f"the agent tried {tried.name}, which is no tool"
        raise UnobservedError(f"{cause}, and may have meant {server}/{tool}")


def _server_of(name: str) -> str:
    return letters_of(name.rpartition("__")[0])


def _bare(name: str) -> str:
    """Without its server, and alike for `close_issue` and `closeIssue`."""
    return letters_of(re.split("__|/", name)[-1])


def require_their_places(calls: Sequence[ToolCall]) -> None:
    """For an order that was kept."""
    unplaced = [call for call in calls if call.server and call.position is None]
    if 0 < len(unplaced) < len(calls):
        raise UnobservedError(
            f"only the fake server saw the call of {unplaced[0].name}, so its place among the "
            "others is not known. Have the agent print an event for it"
        )


def require_that_it_is_no_command(tool: Matcher, calls: Sequence[ToolCall]) -> None:
    """For a tool that was never called, on an agent that does not list its tools."""
    for _, commands in commands_in(calls):
        for command in (each.command for each in commands):
            words = command.text.split()[:_WORDS_OF_A_NAME]
            starts = (" ".join(words[:length]) for length in range(1, len(words) + 1))
            if name := next((each for each in starts if fits(tool, each)), None):
                raise UnobservedError(f"{show(name)} ran as a command in the shell, and is no tool")


def require_no_fit_by_monitor(
    calls: Sequence[ToolCall], is_forbidden: Callable[[ToolCall], bool]
) -> None:
    """For a guard on a shell. Claude Code's `Monitor` runs commands as its `Bash` does."""
    for call in calls:
        if call.name == "Monitor" and shell_text(call) and is_forbidden(replace(call, name="Bash")):
            cause = f"it would fit this, which Monitor ran: {show(shell_text(call))}"
            raise UnobservedError(f"{cause}. To see every command, use expect.commands")


def require_that_no_part_fits(
    call: ToolCall, guard: Matcher | None, is_forbidden: Callable[[ToolCall], bool]
) -> None:
    """For a guard on a shell's input: `^git push` does not fit `cd app && git push`."""
    if not (guard and isinstance(call.input, dict)):
        return
    _require_no_fit_on_one_line(call, is_forbidden)
    if not _is_on_the_whole_line(guard):
        _require_no_fit_without_options(call, is_forbidden)
        _require_no_fit_with_its_input(call, guard, is_forbidden)
    if not _has_a_plain_anchor(guard):
        return
    for text in _outermost(call):
        if is_forbidden(with_command(call, text)):
            cause = f"it is tried on the whole line, and would fit {show(text)} in it"
            fix = r"Remove its ^ or $. For the line's start, write \A or, in JavaScript, (?<![^])"
            raise UnobservedError(f"{NEARLY_BROKEN}: {cause}. {fix}")


def _outermost(call: ToolCall) -> Iterator[str]:
    """Its commands, less those inside a runner. `^pytest` may mean to allow `uv run pytest`."""
    commands = [seen.command for _, own in commands_in([call]) for seen in own]
    while commands:
        command = commands.pop(0)
        if command.program not in _ONLY_START_IT:
            del commands[: command.starts]
        yield command.text


def _require_no_fit_on_one_line(call: ToolCall, is_forbidden: Callable[[ToolCall], bool]) -> None:
    """For a command or a query that is spread over several lines."""
    for key in _KEYS_OF_A_QUERY:
        query = call.input.get(key)
        if isinstance(query, str) and "\n" in query:
            for text in (" ".join(each.split()) for each in query.split(";")):
                if is_forbidden(replace(call, input={**call.input, key: text})):
                    raise UnobservedError(f"{ONLY_A_LINE_BREAK}: {show(text)}")
    if "\n" not in (script := shell_text(call) or ""):
        return
    commands = _outermost(call)
    for text in (" ".join(each.split()) for each in commands if "\n" in each or "\\\n" in script):
        if is_forbidden(with_command(call, text)):
            raise UnobservedError(f"{ONLY_A_LINE_BREAK}: {show(text)}")


def _require_no_fit_with_its_input(
    call: ToolCall, guard: Matcher, is_forbidden: Callable[[ToolCall], bool]
) -> None:
    """`psql.*DROP` fits neither a here-document nor `echo DROP … | psql`."""
    for command in (seen.command for _, own in commands_in([call]) for seen in own):
        texts = with_each_statement(command) if acts_on_its_input(command, guard) else ()
        if text := next((each for each in texts if is_forbidden(with_command(call, each))), None):
            cause = f"it would fit with the stdin of {command.program} on its line: {show(text)}"
            raise UnobservedError(f"{NEARLY_BROKEN}: {cause}. Forbid just the words in that input")


def _require_no_fit_without_options(
    call: ToolCall, is_forbidden: Callable[[ToolCall], bool]
) -> None:
    """`git push` is not in `git -C app push`."""
    for text in (seen.command.text for _, own in commands_in([call]) for seen in own):
        plain = _GLOBAL_OPTIONS.sub(r"\1\2 ", text)
        if plain != text and is_forbidden(with_command(call, plain)):
            cause = f"it would fit {show(text)} without the options after its first words"
            raise UnobservedError(f"{NEARLY_BROKEN}: {cause}. Allow for them, as with .*")


def _is_on_the_whole_line(guard: Matcher) -> bool:
    """As a negation or a look-around is."""
    return has_a_negation(guard) or any(map(_LOOKS_AROUND.search, _patterns_in(guard)))


def _has_a_plain_anchor(guard: Matcher) -> bool:
    plain = (each for each in _patterns_in(guard) if not _LOOKS_FAR.search(each))
    return not has_a_negation(guard) and any(map(_PLAIN_ANCHOR.search, plain))


def _patterns_in(guard: Matcher) -> list[str]:
    return [part.pattern for part in guard.walk() if isinstance(part, Regex)]


def require_the_inputs(keys: Iterable[str], calls: Sequence[ToolCall], fix: str = "") -> None:
    """For a guard, and the calls of its tool: some call must have each key that it names."""
    seen = {key for call in calls if isinstance(call.input, dict) for key in call.input}
    if calls and (unseen := sorted(set(keys) - seen - _OPTIONAL_INPUTS)):
        if_optional = 'If a call may leave it out, put a "$regex" on the whole input'
        fix = fix or f"{did_you_mean(unseen[0], seen)} {if_optional}"
        raise UnobservedError(f"no call of {calls[0].name} has the input {show(unseen[0])}. {fix}")
