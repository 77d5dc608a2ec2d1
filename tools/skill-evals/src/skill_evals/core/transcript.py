"""The evidence that checks look at."""

from dataclasses import dataclass, replace

from skill_evals.core.reply import Reply, Stop, Usage
from skill_evals.core.work import AgentOutput


@dataclass(frozen=True)
class Transcript:
    """What a solver saw of one trial: its final text, why it stopped, and what it did.

    `usage` and `seconds` are None where nobody measured them, and `work` with no workspace.
    """

    text: str
    stop: Stop = Stop.COMPLETE
    usage: Usage | None = None
    work: AgentOutput | None = None
    failure: str = ""
    turns: tuple["Transcript", ...] = ()
    earlier: tuple[str, ...] = ()  # For one of those turns, the final texts of those before it.
    seconds: float | None = None

    @classmethod
    def of(cls, reply: Reply) -> "Transcript":
        """One reply is the shortest transcript."""
        turns: list[Transcript] = []
        before = reply.work and reply.work.before
        for each in reply.turns:
            work = each.work and replace(each.work, before=before)
            earlier = tuple(turn.text for turn in turns)
            turns.append(replace(cls.of(each), work=work, earlier=earlier))
            before = work and AgentOutput(work.files, work.deleted, before=before)
        whole = cls(reply.text, reply.stop, reply.usage, reply.work, reply.failure, tuple(turns))
        return replace(whole, seconds=reply.seconds)
