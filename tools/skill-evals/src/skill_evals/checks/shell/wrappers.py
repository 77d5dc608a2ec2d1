"""Looks through programs that only start another, such as `sudo` and `xargs`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from skill_evals.checks.shell.words import UNKNOWN, Word

Words = Sequence[Word]

SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
KEYWORDS = ("{", "!", "if", "then", "elif", "else", "while", "until", "do", "coproc")
# For each wrapper: its options that take a value, and how many other words come before the command.
_WRAPPERS = {
    **dict.fromkeys(KEYWORDS, ("", 0)),
    "builtin": ("", 0),
    "busybox": ("", 0),
    "command": ("", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C --unset --chdir", 0),
    "exec": ("-a", 0),
    "flock": ("-w -E --timeout", 1),
    "ionice": ("-c -n", 0),
    "nice": ("-n --adjustment", 0),
    "nohup": ("", 0),
    "npx": ("-p --package", 0),
    "setsid": ("", 0),
    "stdbuf": ("-i -o -e", 0),
    "sudo": ("-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir", 0),
    "time": ("-f -o --format --output", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "watch": ("-n --interval", 0),
    "xargs": ("-I -n -P -d -L -a -E -s --max-args --max-procs --delimiter --arg-file", 0),
}
_RUNNERS = ("uv", "poetry", "pipenv", "pdm")  # Each has `run COMMAND`.
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


def program_of(words: Words) -> str:
    first = words[0].text if words else ""
    return PurePosixPath(first).name or first  # The command `.` is no path.


def wrapped(words: Words) -> Iterator[Words]:
    """The commands that this one starts."""
    program, rest = program_of(words), list(words[1:])
    if program == "find":
        yield from _run_by_find(rest)
    elif program in SHELLS and Word("-n") not in rest[:1]:  # `bash deploy.sh` starts deploy.sh.
        yield _after_options(rest, ("-o", "-eo", "-euo"))
    elif program in _RUNNERS and rest[:1] == [Word("run")]:
        yield _after_options(rest[1:], ("--with", "--python", "--project", "--directory"))
    elif program in _WRAPPERS and not _only_asks(program, rest):
        with_values, skipped = _WRAPPERS[program]
        inner = _after_options(rest, with_values.split())[skipped:]
        while inner and _ASSIGNMENT.match(inner[0].text):
            inner = inner[1:]
        yield _with_input(inner, rest) if program == "xargs" and inner else inner


def script_in(words: Words) -> Word | None:
    """The text that `sh -c`, `eval` and their like run as a script."""
    program, texts = program_of(words), [word.text for word in words]
    if program == "eval" or (program == "env" and "-S" in texts[1:2]):
        parts = words[1 if program == "eval" else 2 :]
        return Word(
            " ".join(w.text for w in parts), None if all(w.known is None for w in parts) else 0
        )
    if program in (*SHELLS, "source", ".") and any(text.startswith("<(") for text in texts[1:2]):
        return UNKNOWN
    if program == "trap" and len(words) > 2:
        return words[1]
    if program in (*SHELLS, "su", "flock"):
        flags = (n for n, text in enumerate(texts) if re.fullmatch(r"-[a-zA-Z]*c[a-zA-Z]*", text))
        if (position := next(flags, None)) is not None:
            return next(iter(_after_options(words[position + 1 :], ("-o",))), None)
    return None


def reads_its_script(words: Words) -> bool:
    """Whether it is a shell that takes its commands from stdin."""
    if program_of(words) not in SHELLS or script_in(words):
        return False
    return Word("-s") in words or not _after_options(words[1:], ("-o",))


def may_start_nothing(words: Words) -> bool:
    """Whether it starts its command only on a signal, or only if there is something to work on."""
    if program_of(words) == "xargs":
        return any(re.match(r"-0?[rI]|--no-run", word.text) for word in words)
    return program_of(words) in ("find", "trap")


def _only_asks(program: str, arguments: Words) -> bool:
    return program == "command" and any(word.text in ("-v", "-V") for word in arguments[:2])


def _after_options(words: Words, with_values: Sequence[str]) -> Words:
    position = 0
    while position < len(words) and (text := words[position].text).startswith("-"):
        position += 2 if text in with_values else 1
        if text == "--":
            break
    return words[position:]


def _with_input(inner: Words, arguments: Words) -> Words:
    """xargs adds words that we cannot see: at the end, or in place of its marker."""
    options = " ".join(word.text for word in arguments[: len(arguments) - len(inner)])
    if marker := re.search(r"-I ?(\S+)", options):
        return _marked(inner, marker[1])
    return [*inner, UNKNOWN]


def _run_by_find(arguments: Words) -> Iterator[Words]:
    texts = [word.text for word in arguments]
    for start, text in enumerate(texts, 1):
        if text in ("-exec", "-execdir", "-ok", "-okdir"):
            ends = (n for n in range(start, len(texts)) if texts[n] in (";", "+"))
            yield _marked(arguments[start : next(ends, len(texts))], "{}")


def _marked(words: Words, marker: str) -> Words:
    return [Word(w.text, w.text.index(marker)) if marker in w.text else w for w in words]
