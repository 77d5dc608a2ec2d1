"""An agent with no client: a model behind an API, a few tools, and a loop."""

from dataclasses import dataclass, field, replace

from skill_evals.checks.trigger import STOPPED_AT_LOAD
from skill_evals.core.calls import Message, ToolCall
from skill_evals.core.errors import FatalModelError, ModelError
from skill_evals.core.model import Ask, Exchange, Prompt, Request
from skill_evals.core.reply import Reply, Stop, total_usage
from skill_evals.core.work import AgentOutput
from skill_evals.solvers.clients.base import Turn
from skill_evals.solvers.toolbox import Toolbox

MOST_TURNS = 30

# Short and blunt, as small models need it.
_ROLE = (
    "You are an agent in a working folder. You act by calling tools. Never guess what a tool "
    "would return."
)
_SKILLS = (
    "If one of these skills fits the request, first call load_skill with its name, then follow it:"
)


@dataclass
class ToolLoop:
    """One conversation.

    For each message of the user, it asks until the model calls no more tools, or the trial is
    decided.
    """

    case_id: str
    ask: Ask
    toolbox: Toolbox
    most_turns: int
    _first_message: str | None = None
    _history: list[Exchange] = field(default_factory=list)

    async def take(self, turn: Turn) -> Reply:
        messages = [Message("user", self._open(turn))]
        if turn.number == 1:
            messages.insert(0, Message("system", self._system_prompt))
        replies: list[Reply] = []
        calls: list[ToolCall] = []
        invoked = turn.invoked[:1] if turn.invoked else ()
        stop, error, failure = Stop.STEPS, None, ""
        try:
            while len(replies) < self.most_turns:
                replies.append(reply := await self.ask(self._request()))
                if reply.text.strip():
                    messages.append(Message("assistant", reply.text, len(calls)))
                made = [await self.toolbox.call(request) for request in reply.tool_requests]
                calls += made
                self._history.append(Exchange(reply, tuple(map(_result, made))))
                if not made:
                    stop = reply.stop
                    break
                so_far = AgentOutput(calls=tuple(calls), invoked=invoked)
                if turn.is_decided and turn.is_decided(so_far):
                    stop, failure = Stop.UNFINISHED, STOPPED_AT_LOAD
                    break
        except ModelError as raised:
            stop, error, failure = Stop.UNFINISHED, raised, str(raised)
        work = replace(
            await turn.workspace.changes(),
            calls=tuple(calls),
            messages=tuple(messages),
            exit_status=None if stop is Stop.UNFINISHED else 0,
            tools=self.toolbox.names,
            read_only=not self.toolbox.may_act,
            invoked=invoked,
        )
        text, seconds = replies[-1].text if replies else "", sum(r.seconds or 0 for r in replies)
        whole = Reply(
            text, stop, total_usage(replies), round(seconds, 3), work=work, failure=failure
        )
        if isinstance(error, FatalModelError):
            raise FatalModelError(str(error), whole)
        return whole

    @property
    def _system_prompt(self) -> str:
        skills = [f"- {name}: {text}" for name, text in self.toolbox.offered_skills.items()]
        return "\n".join([_ROLE, "", _SKILLS, *skills]) if skills else _ROLE

    def _open(self, turn: Turn) -> str:
        """Adds the user's message. As in a client, `/NAME` brings the skill's text with it."""
        text = turn.text
        if turn.invoked:
            text = f"{self.toolbox.instructions(turn.invoked[0])}\n\n{turn.invoked[1]}"
        if self._first_message is None:
            self._first_message = text
        else:
            self._history[-1] = replace(self._history[-1], user=text)
        return text

    def _request(self) -> Request:
        prompt = Prompt(self._system_prompt, self._first_message or "")
        return Request(self.case_id, prompt, history=tuple(self._history), tools=self.toolbox.specs)


def _result(call: ToolCall) -> str:
    exited = f"\n(exit status {call.exit_status})" if call.exit_status else ""
    error = "Error: " if call.was_only_tried else ""
    return f"{error}{call.output}{exited}".strip() or "(no output)"
