"""The evidence that checks look at."""

from dataclasses import dataclass

from skill_evals.core.reply import Reply, Stop, Usage
from skill_evals.core.work import AgentOutput


@dataclass(frozen=True)
class Transcript:
    """What a solver saw of one trial: its final text, why it stopped, and what it did.

    `usage` is None where nobody measured it, and `work` where there was no workspace.
    """

    text: str
    stop: Stop = Stop.COMPLETE
    usage: Usage | None = None
    work: AgentOutput | None = None
    failure: str = ""

    @classmethod
    def of(cls, reply: Reply) -> "Transcript":
        """One reply is the shortest transcript."""
        return cls(reply.text, reply.stop, reply.usage, reply.work, reply.failure)
