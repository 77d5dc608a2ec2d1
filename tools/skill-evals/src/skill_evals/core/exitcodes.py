"""The exit statuses of the command."""

from enum import IntEnum


class ExitCode(IntEnum):
    """The command's exit status. INCOMPLETE means that the result is neither a pass nor a fail."""

    OK = 0
    FAILED = 1
    USAGE = 2
    INCOMPLETE = 3
    INTERRUPTED = 130
