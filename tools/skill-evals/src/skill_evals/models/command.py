"""A program as a model: the prompt on its stdin, the reply on its stdout."""

from skill_evals.core.errors import ModelError
from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply
from skill_evals.models.process import find_command, run_process

_LINES_QUOTED = 8


class CommandModel(Model):
    def __init__(self, command: str) -> None:
        self._argv = find_command(command)

    async def ask(self, request: Request) -> Reply:
        done = await run_process(self._argv, request.prompt.text)
        if done.status == 0:
            return Reply(done.stdout)
        how = f"exited with {done.status}" if done.status > 0 else f"got signal {-done.status}"
        said = (done.stderr.strip() or done.stdout.strip()).splitlines()[-_LINES_QUOTED:]
        raise ModelError(f"the command {how}: " + ("\n".join(said) or "it printed nothing"))
