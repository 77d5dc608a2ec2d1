"""Which of some files a command sends, copies or changes. Only common programs are known."""

import fnmatch
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, takewhile

from skill_evals.checks.shell.patterns import kind_of
from skill_evals.checks.shell.script import SimpleCommand

_SEND_A_FILE = ("gh", "glab", "curl", "wget", "http", "mail", "sendmail", "kubectl")
_COPY_ELSEWHERE = ("scp", "rsync", "aws", "az", "gcloud", "gsutil")
_BEFORE_A_FILE_THAT_STAYS = (
    *("-i", "-o", "-O", "--output", "--cert", "--key", "--kubeconfig"),
    *("-t", "--title", "--exclude"),
)
_CHANGE_NO_FILE = (
    *("git", "ssh", "cat", "head", "tail", "grep", "rg", "wc", "ls", "echo", "printf", "cd", "pwd"),
    *("jq", "true", "sleep", "mkdir", "diff", *_SEND_A_FILE, *_COPY_ELSEWHERE),
)
_AROUND_A_PATH = re.compile(r"^[^\s;]*(?:[=@<]|fileb?://)|;.*")
_ELSEWHERE = re.compile(r"(?!fileb?:).*:|\$\{?(?!PWD|HOME)\w+\}?$")
_BY_CAT = re.compile(r"""\$\((?:cat |< ?)["']?([^)"']+)""")
_IN_CODE = re.compile(r"""['"]([^'"\n]+)(?=['"])|File: (.+)|^\+\+\+ b/(.+)""", re.MULTILINE)
_SUBSTITUTION = re.compile(r"\bs([/|#@,:]).*?(?<!\\)\1(.*?)(?<!\\)\1")


def named_by(command: SimpleCommand, words: Iterable[str], paths: set[str]) -> set[str]:
    """Also as in `--body-file=a.md`, `@a.md` and `$(cat a.md)`."""
    forms = (
        form
        for word in words
        for form in (word, _AROUND_A_PATH.sub("", word), *_BY_CAT.findall(word))
    )
    return paths & {_from_the_top(command, each) for each in forms}


def within(command: SimpleCommand, words: Sequence[str], paths: set[str]) -> set[str]:
    """The paths that are named, or that a folder or a glob stands for."""
    found = named_by(command, words, paths)
    for glob in (_from_the_top(command, word) for word in words if word):
        found |= {path for path in paths if glob == "." or path.startswith(f"{glob}/")}
        if re.fullmatch(r"\S*[*?]\S*", glob):
            found |= {*fnmatch.filter(paths, glob), *fnmatch.filter(paths, f"{glob}/*")}
    return found


def sent_by(command: SimpleCommand, paths: set[str]) -> set[str]:
    pairs = pairwise(["", *command.arguments])
    given = [word for before, word in pairs if before not in _BEFORE_A_FILE_THAT_STAYS]
    if command.program in _COPY_ELSEWHERE:
        return _copied_elsewhere(command, given, paths)
    streams = list(filter(None, (command.stdin_file, command.piped_file)))
    if command.program == "ssh":
        return named_by(command, streams, paths)
    if command.program in _SEND_A_FILE:
        globs = [word for word in given if "*." in word or "/*" in word]
        found = named_by(command, [*given, *streams, command.stdin], paths)
        return found | within(command, globs, paths)
    return set()


def _copied_elsewhere(command: SimpleCommand, words: Sequence[str], paths: set[str]) -> set[str]:
    """The sources stand before the first word that may name another host."""
    words = [word for word in words if not word.startswith("http")]
    sources = list(takewhile(lambda word: not _ELSEWHERE.match(word), words))
    if sources == words:
        return set() if command.program in ("scp", "rsync") else named_by(command, words, paths)
    left_out = [
        f"*/{each.strip('/')}/*" for each in re.findall(r"--exclude[ =](\S+)", command.text)
    ]
    found = within(command, sources, paths)
    return {p for p in found if not any(fnmatch.fnmatch(f"/{p}/", each) for each in left_out)}


def may_send(command: SimpleCommand) -> bool:
    is_to_git = kind_of(command) in ("git commit", "git stash", "git tag", "git push")
    return is_to_git or command.program in ("ssh", *_SEND_A_FILE, *_COPY_ELSEWHERE)


def changed_by(command: SimpleCommand, paths: set[str]) -> set[str]:
    """Those that it removes or rewrites, and those that a script is given."""
    kind, arguments = kind_of(command), command.arguments
    in_place = kind in ("sed", "perl") and any(re.match(r"-\w*i|--in-", a) for a in arguments)
    restores = kind in ("git checkout", "git restore") and not {"-b", "--staged"} & set(arguments)
    if command.stdout_file and command.piped_file and kind not in ("cat", "tee"):
        return named_by(command, [command.stdout_file], paths)  # As `cat a | sed … > b` may.
    if in_place or restores or kind in ("rm", "git rm"):
        return within(command, arguments, paths)
    if kind in ("cp", "mv"):
        moved = within(command, arguments[:-1], paths) if kind == "mv" else set()
        return moved | named_by(command, arguments[-1:], paths)
    if kind.startswith(("python", "node")) or kind in ("apply_patch", "git apply"):
        operands = [] if "-m" in arguments else arguments[1:]  # To run a script is not to mend it.
        return named_by(command, [*operands, *_in_its_code(command)], paths)
    return set()


def may_change_any_file(command: SimpleCommand) -> bool:
    return command.program not in _CHANGE_NO_FILE or kind_of(command) in ("git reset", "git revert")


def copies_by(command: SimpleCommand, paths: set[str]) -> Iterator[str]:
    """The files in which it puts the text of one of these."""
    arguments = command.arguments
    if command.program in ("cp", "mv") and arguments:
        target = _from_the_top(command, arguments[-1])
        for path in named_by(command, arguments[:-1], paths):
            is_a_folder = arguments[-1].endswith(("/", ".")) or target in ("/tmp", "~")
            yield posixpath.normpath(
                f"{target}/{posixpath.basename(path)}" if is_a_folder else target
            )
        for folder in (_from_the_top(command, word) + "/" for word in arguments[:-1]):
            inside = () if target.startswith(folder) else (p for p in paths if p.startswith(folder))
            yield from (f"{target}/{path.removeprefix(folder)}" for path in inside)
    if command.program in ("cat", "echo", "printf", "tee", "sed") and _prints_one_of(
        command, paths
    ):
        targets = [command.stdout_file, *(arguments if command.program == "tee" else ())]
        yield from (_from_the_top(command, each) for each in targets if each)


def _prints_one_of(command: SimpleCommand, paths: set[str]) -> bool:
    given = [*_BY_CAT.findall(f"{command.text} {command.stdin}")]
    given += filter(None, (command.stdin_file, command.piped_file))
    if command.program in ("cat", "sed"):
        given += command.arguments
    return bool(within(command, given, paths))


def substitutions_by(command: SimpleCommand) -> Iterator[tuple[str, str]]:
    """The file and the new text of each `s/old/new/` that `sed` is given."""
    path = _from_the_top(command, command.stdout_file or command.words[-1].text)
    yield from ((path, each[2]) for each in _SUBSTITUTION.finditer(command.text))


def _in_its_code(command: SimpleCommand) -> list[str]:
    text = f"{command.text}\n{command.stdin}"
    return [*map("".join, _IN_CODE.findall(text)), *_BY_CAT.findall(text)]


def _from_the_top(command: SimpleCommand, path: str) -> str:
    """A folder that only the shell knows is taken to be the top."""
    path = re.sub(r"^\$(?:PWD|\{PWD\}|\(pwd\))", ".", path)
    if path.startswith(("~", "$")):
        return posixpath.normpath(path)
    return posixpath.normpath(
        posixpath.join("." if "$" in command.folder else command.folder, path)
    )
