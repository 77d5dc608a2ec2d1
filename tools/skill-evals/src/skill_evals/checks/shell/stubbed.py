"""Joins the commands in a client's calls with the stubs' own record, which sees into scripts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from skill_evals.checks.shell.script import SimpleCommand
from skill_evals.checks.shell.seen import SeenCommand, commands_in
from skill_evals.checks.shell.words import Word
from skill_evals.core.scenario import StubCall
from skill_evals.core.work import AgentOutput


def all_commands(work: AgentOutput) -> list[SeenCommand]:
    """In order. For a program with a stub, the record alone says what ran."""
    records = [_as_seen(call, n) for n, call in enumerate(work.stub_calls) if not call.server]
    calls = [replace(call, position=n) for n, call in enumerate(work.calls or ())]
    seen: list[SeenCommand] = []
    for each in (replace(e, call=call.position) for call, own in commands_in(calls) for e in own):
        words = each.command.words
        if words[0].text not in work.stubs:
            seen.append(each)
        elif (position := _record_of(each, records)) is not None:
            seen += [*records[:position], replace(records[position], placed=True, call=each.call)]
            del records[: position + 1]
        elif each.ran is False or not _may_have_a_record(each, work.stub_calls):
            seen.append(replace(each, ran=False))
    return seen + records


def _record_of(seen: SeenCommand, records: Sequence[SeenCommand]) -> int | None:
    def words(each: SeenCommand) -> list[str]:
        return [word.text for word in each.command.words]

    fitting = (n for n, record in enumerate(records) if words(record) == words(seen))
    return None if seen.ran is False else next(fitting, None)


def _may_have_a_record(seen: SeenCommand, records: Sequence[StubCall]) -> bool:
    """`gh issue close $N` is in the record under other words, unless it went round its stub."""
    words = seen.command.words
    known = [word.text for word in takewhile(lambda word: word.known is None, words)]
    if len(known) == len(words):
        return False
    return not seen.ran or any([c.name, *c.input][: len(known)] == known for c in records)


def _as_seen(call: StubCall, position: int) -> SeenCommand:
    command = SimpleCommand(tuple(Word(text) for text in (call.name, *call.input)))
    output = call.response.stdout + call.response.stderr
    return SeenCommand(
        command,
        True,
        call.response.exit,
        output,
        by_its_stub=True,
        placed=False,
        stub_call=position,
    )
