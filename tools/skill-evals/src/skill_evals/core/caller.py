"""Who is asking: the folder that its paths start from, and its own names for options."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

OptionNames = Callable[[str], str]
"""Takes a flag without its dashes, such as `timeout`, to what the caller would write."""

# A context variable, so that two runs on one event loop can be for different projects.
_CALLER = ContextVar[tuple[Path, OptionNames] | None]("caller", default=None)


def as_flag(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name}"


@contextmanager
def calling_from(root: Path, option_names: OptionNames) -> Iterator[None]:
    """Outside this, the caller is the command line in the working directory."""
    token = _CALLER.set((root.resolve(), option_names))
    try:
        yield
    finally:
        _CALLER.reset(token)


def caller_root() -> Path:
    caller = _CALLER.get()
    return caller[0] if caller else Path.cwd()


def option(name: str) -> str:
    """An option as a message should name it: `--timeout` for the command, `timeout=` in Python."""
    caller = _CALLER.get()
    return caller[1](name) if caller else as_flag(name)
