"""A change to a text file, as a patch for `git apply`."""

import difflib
import re

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NO_NEWLINE = "\n\\ No newline at end of file\n"


def unified_diff(name: str, before: str, after: str) -> str:
    """Each line keeps its own ending."""
    old, new = _LINE.findall(before), _LINE.findall(after)
    lines = difflib.unified_diff(old, new, f"a/{name}\t", f"b/{name}\t")
    return "".join(line if line.endswith("\n") else line + _NO_NEWLINE for line in lines)
