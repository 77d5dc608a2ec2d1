import os
import sys
import time
from pathlib import Path

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or process groups")


def wait_until(condition):
    """Whether the condition came true. The limit only keeps a broken test from hanging."""
    for _ in range(1500):
        if condition():
            return True
        time.sleep(0.02)
    return False


def is_gone(pid):
    """In a container nothing may reap an orphan, so a zombie counts as gone."""
    try:
        os.kill(pid, 0)
        return sys.platform == "linux" and ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except (ProcessLookupError, FileNotFoundError):
        return True
