"""Starts the converter, and reads what it gives. A small file can hang or crash its libraries."""

import base64
import json
import subprocess
import sys
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from skill_evals.core.errors import InputError
from skill_evals.core.formatting import how_to_install
from skill_evals.core.limits import CONVERSION_SECONDS, MAX_BYTES, MAX_DOCUMENT_BYTES

WORD, HTML, PDF = "Word", "HTML", "PDF"
FORMATS = {".docx": WORD, ".html": HTML, ".htm": HTML, ".pdf": PDF}
_LIBRARIES = ("mammoth", "markdownify", "pypdfium2", "docx", "PIL")
_NOT_READ = (".doc", ".odt", ".rtf", ".pages", ".docm")


@dataclass
class Converted:
    """A file as Markdown. `dropped` names what it lacks. `images` are by their names in it."""

    text: str
    dropped: list[str] = field(default_factory=list)
    images: dict[str, bytes] = field(default_factory=dict)


class UnreadableDocumentError(Exception):
    """Raised in the converter. The message goes on from the file's name, and ends with the fix."""


def format_of(path: Path) -> str | None:
    """None for Markdown and plain text, which need no converting."""
    if path.suffix.lower() in _NOT_READ:
        raise InputError.at(path, "is in a format that is not read. Save it as .docx or PDF.")
    return FORMATS.get(path.suffix.lower())


def convert(path: Path) -> Converted:
    _require_that_it_can_start(path)
    # With -P, no file in the working directory can stand in for a library.
    argv = [sys.executable, "-P", "-m", "skill_evals.documents.converter", str(path.absolute())]
    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=CONVERSION_SECONDS
        )
    except subprocess.TimeoutExpired:
        cause = f"was not converted within the limit of {CONVERSION_SECONDS} seconds."
        raise InputError.at(path, f"{cause} Save it anew, or split it.") from None
    if done.returncode:
        cause = "crashed its converter, or took more memory than that may have."
        raise InputError.at(path, f"{cause} Save it anew, or split it.")
    result = json.loads(done.stdout)
    if "error" in result:
        raise InputError.at(path, result["error"])
    if len(result["text"]) > MAX_BYTES:
        raise InputError.at(path, f"has more than {MAX_BYTES:,} characters of text. Split it.")
    images = {name: base64.b64decode(data) for name, data in result["images"].items()}
    return Converted(result["text"], result["dropped"], images)


def _require_that_it_can_start(path: Path) -> None:
    if not all(map(find_spec, _LIBRARIES)):
        raise InputError.at(path, f"needs the documents extra: {how_to_install('documents')}")
    if not path.is_file():
        raise InputError.at(path, "is not a file that can be read.")
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        limit = f"{MAX_DOCUMENT_BYTES // 1_000_000} MB"
        raise InputError.at(path, f"is larger than the limit of {limit}. Split it.")
