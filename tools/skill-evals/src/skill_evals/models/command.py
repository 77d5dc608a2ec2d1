"""A program as a model: the prompt on its stdin, the reply on its stdout."""

from skill_evals.core.caller import caller_root
from skill_evals.core.errors import ModelError
from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply
from skill_evals.workspace.process import find_command, run_process


class CommandModel(Model):
    """A model that runs a program, with the prompt on stdin and the reply on stdout."""

    def __init__(self, command: str) -> None:
        self._argv = find_command(command)

    async def ask(self, request: Request) -> Reply:
        done = await run_process(self._argv, request.prompt.text, cwd=caller_root())
        if done.status == 0:
            return Reply(done.stdout)
        raise ModelError(f"the command {done.how_it_ended()}")
