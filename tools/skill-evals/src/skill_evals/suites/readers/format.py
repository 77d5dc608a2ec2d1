"""How a kind of file is told from others, and which module reads it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from skill_evals.core.limits import MAX_BYTES

# Also those of UTF-16, so that such a file is recognised, and its reader says how to save it.
_BYTE_ORDER_MARKS = b"\xef\xbb\xbf\xff\xfe"


@dataclass(frozen=True)
class Format:
    """A kind of file. `claims` tells it by its name and a quick look, without parsing it.

    `reader` names a module of `suites.readers`, whose `read(path, finder)` gives the cases.
    `suite_of` gives the folder of a file's suite, where each case has a file of its own.
    """

    name: str
    claims: Callable[[Path], bool]
    reader: str
    suite_of: Callable[[Path], Path] = Path


def top_key(names: bytes) -> bytes:
    """A pattern for a key at the top of a YAML file, which may be written as JSON."""
    return rb'^(?:%b):|"(?:%b)"\s*:' % (names, names)


def mentions(path: Path, pattern: bytes, *, or_is_empty: bool = True) -> bool:
    """Whether a file has the pattern. An emptied one counts, or its cases would vanish unseen."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            text = file.read(MAX_BYTES).replace(b"\0", b"").lstrip(_BYTE_ORDER_MARKS)
    except OSError:
        return or_is_empty  # Reading it will then say what is wrong.
    if or_is_empty and re.fullmatch(rb"[\s\[\]]*", text):
        return True
    return re.search(pattern, text.replace(b"\r", b"\n"), re.MULTILINE) is not None
