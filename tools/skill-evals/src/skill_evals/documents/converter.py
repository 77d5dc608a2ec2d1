"""The child process: it converts the file that it is given, and prints the result as JSON."""

import base64
import json
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from skill_evals.core.errors import InputError
from skill_evals.core.limits import CONVERSION_MEMORY, CONVERSION_SECONDS
from skill_evals.documents.conversion import FORMATS, Converted, UnreadableDocumentError


def _limit_itself() -> None:
    """The limit on CPU time ends it even if its parent was killed."""
    if sys.platform != "win32":
        import resource

        limits = {
            resource.RLIMIT_AS: CONVERSION_MEMORY,
            resource.RLIMIT_CPU: 2 * CONVERSION_SECONDS,
        }
        for kind, most in limits.items():
            with suppress(ValueError, OSError):  # A lower limit is set, or macOS takes none.
                resource.setrlimit(kind, (most, most))


def _result(path: Path) -> dict[str, Any]:
    kind = FORMATS[path.suffix.lower()]
    try:
        converted: Converted = import_module(f"skill_evals.documents.{kind.lower()}").read(path)
    except UnreadableDocumentError as error:
        return {"error": str(error)}
    except InputError as error:
        return {"error": error.problems[0].message}
    except MemoryError:
        limit = f"{CONVERSION_MEMORY // 1_000_000:,} MB"
        return {"error": f"needs more than the limit of {limit} of memory to convert. Split it."}
    except Exception as error:  # A broken file makes these libraries raise nearly anything.
        return {"error": f"is damaged, or is no {kind} file ({error!r:.100}). Save it anew."}
    images = {name: base64.b64encode(data).decode() for name, data in converted.images.items()}
    return {"text": converted.text, "dropped": converted.dropped, "images": images}


if __name__ == "__main__":
    _limit_itself()
    print(json.dumps(_result(Path(sys.argv[1]))))
