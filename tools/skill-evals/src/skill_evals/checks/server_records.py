"""Joins the calls that a client reported with those that the fake servers saw."""

from dataclasses import replace

from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.scenario import StubCall
from skill_evals.core.work import AgentOutput


def with_the_servers_record(work: AgentOutput) -> list[ToolCall]:
    """A call that reached a fake server ran, with the input that the server got.

    One that no event shows comes last, and has no position.
    """
    records = [call for call in work.stub_calls if call.server]
    calls = []
    for position, call in enumerate(work.calls or ()):
        given = call.input
        if call.server and call.name == call.tool and isinstance(given, dict):  # As Codex has it.
            given = given.get("arguments") or {}
        record = next((r for r in records if _is_for(call, r) and r.input == given), None)
        if record and call.status is not CallStatus.DENIED:
            records.remove(record)
            call = _as_a_call(record, call.name)
        calls.append(replace(call, position=position))
    return calls + [_as_a_call(record, record.name) for record in records]


def _is_for(call: ToolCall, record: StubCall) -> bool:
    if call.server:
        return (call.server, call.tool) == (record.server, record.name)
    return call.name == record.name  # An agent of one's own may leave out the server.


def _as_a_call(record: StubCall, name: str) -> ToolCall:
    return ToolCall(
        name,
        record.input,
        CallStatus.RAN,
        record.response.stdout,
        server=record.server,
        tool=record.name,
    )
