"""Runs a program with no shell, and leaves neither it nor its children behind."""

import asyncio
import contextlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from skill_evals.core.caller import caller_root, option
from skill_evals.core.commands import refuse_shell_operators, split_command
from skill_evals.core.errors import FatalModelError, ModelError, SkillEvalError
from skill_evals.core.formatting import show
from skill_evals.core.limits import MAX_BYTES, MAX_BYTES_LABEL
from skill_evals.workspace import watchdog

_STDOUT = 1
_LINES_QUOTED = 8
_STDERR_KEPT = 64_000
# How long to wait for the pipes, which a child that left the process group may keep open.
_DRAIN_SECONDS = 2
SEEN_ENOUGH = "its output so far was enough"


@dataclass(frozen=True)
class ProcessResult:
    """The exit status and output of a program. A negative status is a signal's number."""

    status: int
    stdout: str
    stderr: str
    cut_short: str = ""  # Why we ended it, if we did.

    def how_it_ended(self, known_cause: str = "") -> str:
        how = f"exited with {self.status}" if self.status > 0 else f"got signal {-self.status}"
        said = (known_cause or self.stderr.strip() or self.stdout.strip()).splitlines()
        return f"{how}: " + ("\n".join(said[-_LINES_QUOTED:]) or "it printed nothing")


def find_command(command: str) -> list[str]:
    """The command's arguments, with the program's full path. That also finds a `.cmd` shim."""
    program, *arguments = split_command(command) or [""]
    refuse_shell_operators(command)
    found = shutil.which(caller_root() / program if Path(program).name != program else program)
    if found is None:
        hint = "Check its name and PATH."
        if "=" in program:
            hint = "To set a variable, start with `env`."
        raise SkillEvalError(f"{show(program)} is not a program that can be run. {hint}")
    return [str(Path(found).absolute()), *arguments]


async def run_process(
    argv: Sequence[str],
    stdin: str,
    *,
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
    seconds: float | None = None,
    until: Callable[[str], bool] | None = None,
) -> ProcessResult:
    """Run a program to its end. If cancelled, kill it and all its children.

    With `seconds`, one that takes longer or prints too much is ended, and its output is kept.
    `until` is given whole lines of output as they come, and ends the program by returning True.
    """
    cut_short = ""
    watchdog.start()
    starting = asyncio.ensure_future(
        asyncio.get_running_loop().subprocess_exec(
            _Collector, *argv, start_new_session=True, cwd=cwd, env=env
        )
    )
    try:
        # Shielded, as asyncio would end only the program itself if cancelled while it starts.
        transport, output = await asyncio.shield(starting)
        pipe = transport.get_pipe_transport(0)
        assert isinstance(pipe, asyncio.WriteTransport)
        pipe.write(stdin.encode(errors="backslashreplace"))
        pipe.write_eof()
        async with asyncio.timeout(seconds):
            if until and await _watch(output, until):
                cut_short = SEEN_ENOUGH
            else:
                await output.over.wait()
        if cut_short:
            await _ask_to_end(transport, output)
    except TimeoutError:
        cut_short = f"timed out after {seconds:g} s; {option('timeout')} allows more"
        await _ask_to_end(transport, output)
    except OSError as error:
        raise FatalModelError(f"cannot start {argv[0]}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            await _end(*await starting)
    if cut_short == SEEN_ENOUGH:  # Its last line may be torn.
        del output.stdout[output.stdout.rfind(b"\n") + 1 :]
    elif len(output.stdout) > MAX_BYTES:
        cut_short = f"the command wrote more than the limit of {MAX_BYTES_LABEL}"
    if cut_short and seconds is None:
        raise ModelError(cut_short)
    status = transport.get_returncode() or 0
    return ProcessResult(status, _text(output.stdout), _text(output.stderr), cut_short)


class _Collector(asyncio.SubprocessProtocol):
    """Collects output. Unlike `Process.wait`, it sees an exit while a child holds the pipes."""

    def __init__(self) -> None:
        self.stdout = bytearray()
        self.stderr = bytearray()
        self.over = asyncio.Event()
        self.drained = asyncio.Event()
        self.has_news = asyncio.Event()
        self.watched = contextlib.ExitStack()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self.watched.enter_context(watchdog.watching(transport.get_pid()))

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        if fd != _STDOUT:
            self.stderr = (self.stderr + data)[-_STDERR_KEPT:]
        elif len(self.stdout) <= MAX_BYTES:
            self.stdout += data
            self.has_news.set()
        if len(self.stdout) > MAX_BYTES:
            self.over.set()

    def process_exited(self) -> None:
        self.over.set()
        self.has_news.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def _watch(output: _Collector, until: Callable[[str], bool]) -> bool:
    """Whether `until` came true before the program ended."""
    start = 0
    while not output.over.is_set():
        output.has_news.clear()
        if end := output.stdout.rfind(b"\n", start) + 1:
            if until(_text(output.stdout[start:end])):
                return True
            start = end
        await output.has_news.wait()
    return False


async def _ask_to_end(transport: asyncio.SubprocessTransport, output: _Collector) -> None:
    """A client starts its commands in groups of their own, and not every client ends them."""
    groups = _groups_below(transport)
    try:
        with contextlib.suppress(OSError):  # It has ended, or does not in time.
            # Not `terminate`, which may reap it behind asyncio's back and lose its status.
            if transport.get_returncode() is None:
                os.kill(transport.get_pid(), signal.SIGTERM)
            await asyncio.wait_for(output.over.wait(), 1)
    finally:
        watchdog.kill_groups(groups)


def _groups_below(transport: asyncio.SubprocessTransport) -> set[int]:
    is_running = transport.get_returncode() is None
    return watchdog.groups_below(transport.get_pid()) if is_running else set()


async def _end(transport: asyncio.SubprocessTransport, output: _Collector) -> None:
    try:
        with output.watched:
            _kill_family(transport)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(output.drained.wait(), _DRAIN_SECONDS)
    finally:
        transport.close()


def _kill_family(transport: asyncio.SubprocessTransport) -> None:
    pid = transport.get_pid()
    if sys.platform != "win32":
        watchdog.kill_groups({pid, *_groups_below(transport)})
    elif transport.get_returncode() is None:
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True, check=False)


def _text(data: bytearray) -> str:
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
