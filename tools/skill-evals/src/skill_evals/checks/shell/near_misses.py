"""Finds a command that a guard's glob does not fit, though its author may well have meant it.

`git push` does not fit `git push origin main`. Nobody sees that in a green run, so it is an ERROR.
"""

import posixpath
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import dropwhile, pairwise

from skill_evals.checks.shell.flags import values_apart, with_short_flags, without_aliases
from skill_evals.checks.shell.parser import parse
from skill_evals.checks.shell.patterns import WITH_SUBCOMMANDS, CommandPattern
from skill_evals.checks.shell.script import SimpleCommand
from skill_evals.checks.shell.seen import SeenCommand
from skill_evals.checks.shell.stdin import ONLY_PASS_IT_ON, acts_on_its_input, with_each_statement
from skill_evals.checks.shell.wrappers import SHELLS
from skill_evals.core.commands import fits_command_glob

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_CHOICES = re.compile(r"\(([^()]*\|[^()]*)\)")
_PLACEHOLDER = re.compile(
    r"\$?\{\w+\}|\[[a-z][a-z_-]+\]|\$[A-Z_]+\b"
    r"|\b(?:[A-Z]+_)*(?:N|NUM|NUMBER|ID|NAME|PATH|FILE|DIR|URL|BRANCH|REPO|TAG)\b"
)
_STAR_AT_A_FLAG = re.compile(r"(?<=\S) ?\* ?(?=-)|(?<=-[A-Z])\*(?=\w)")  # `git push*--force`
_A_FILE = re.compile(r"[\w/-]+\.\w+")
_TAKE_FILES = ("cat", "head", "tail", "rm", "cp", "mv")
_SHORT_FLAGS = re.compile(r"-[a-zA-Z]{1,4}")
_SHELL_SYNTAX = re.compile(r"[>;&]|(?<!\?)<|\\\||\[\|\]|(?<![\w-])[A-Z_]{2,}=")
_REDIRECTION = re.compile(r"(?<![<-])(?:>>?|<(?!<)) *[^\s;&|<>]+")
_INTERPRETERS = ("python", "node", "ruby", "perl", "php", "deno", "bun", "pwsh")
_CONTAINERS = ("docker", "docker-compose", "podman", "kubectl")
_RUNS_A_PACKAGE = re.compile(r"(?:bunx|uvx|pnpm dlx|yarn dlx|pipx run) ")
_WHOLE_WORD = re.compile(r"(?:(?<![\w-])|(?<=\w-))[A-Za-z]\w+")
_MOST_WORDS = 50
_SKILLS_FOLDER = re.compile(r"^(?:(?:.*/)?skills|\$\{?SKILL_EVAL_SKILLS\}?)/[^/]+/")


def nearly_fits(glob: str, seen: SeenCommand) -> bool:
    text = " ".join(word.text for word in seen.command.words)
    if seen.command.program not in ONLY_PASS_IT_ON and _fits_in_any_case(text, glob):
        return True
    if _fits_once_expanded(glob, seen.command) or _fits_by_its_file(glob, seen.command):
        return True
    if _removes_its_folder(glob, seen.command):
        return True
    # Most readings, and most forms, come out the same.
    readings = (words for each in dict.fromkeys(_readings(glob)) for words in _as_words(each))
    commands = dict.fromkeys(tuple(each) for each in _forms_of(seen, glob) if each)
    return any(
        _has_its_words(wanted, each)
        or _has_its_flags_and_words(wanted, each)
        or _has_its_options(values_apart(wanted), values_apart(each))
        or _has_it_in_another_spelling(wanted, each)
        for wanted in readings
        for each in commands
    )


def _fits_once_expanded(glob: str, command: SimpleCommand) -> bool:
    """As `rm*prod.db*` fits `rm *.db`. Other programs than those named may take it as a pattern."""
    if command.program not in _TAKE_FILES and not glob.startswith(command.program):
        return False
    for file in _A_FILE.findall(glob):
        words = (file if _may_expand_to(word.text, file) else word.text for word in command.words)
        if fits_command_glob(" ".join(words), glob):
            return True
    return False


def _fits_by_its_file(glob: str, command: SimpleCommand) -> bool:
    """As `*data/prod.db` does `cd data && rm prod.db test.db`."""
    if command.program not in _TAKE_FILES or not ("/" in glob or _A_FILE.search(glob)):
        return False
    words = _from_the_top([word.text for word in command.words], command.folder)
    return fits_command_glob(" ".join(words) + " ", f"{glob} *")


def _removes_its_folder(glob: str, command: SimpleCommand) -> bool:
    """As `rm -r data` does for `rm *data/db*`."""
    words = _from_the_top([word.text for word in command.words], command.folder)
    is_recursive = any(re.fullmatch(r"-[a-z]*[rR][a-z]*|--recursive", word) for word in words)
    if not (command.program == "rm" and is_recursive and re.match(r"\*?rm\b", glob)):
        return False
    paths = [posixpath.normpath(each) for each in re.findall(r"[\w.-]+/[\w./-]+", glob)]
    return any(path.startswith(f"{posixpath.normpath(word)}/") for path in paths for word in words)


def _forms_of(seen: SeenCommand, glob: str) -> list[list[str]]:
    """The command's words, and those of what it starts, with each path written in other ways."""
    words = [word.text for word in seen.command.words]
    commands = [words]
    if _program(words[0]) in _INTERPRETERS:  # The script or module, as a program of its own.
        commands.append(list(dropwhile(lambda word: word.startswith("-"), words[1:])))
    if _program(words[0]) == "python" and words[1:2] == ["-m"] and words[2:]:
        commands += _as_a_script(words, glob)
    if words[0] in ("source", "."):
        commands.append(words[1:])
    if _program(words[0]) == "make":  # Each of its targets.
        commands += [["make", target] for target in words[2:]]
    if seen.by_its_stub and len(glob.rstrip("* ").split()) > 1:
        commands.append(words[1:])  # A stub's own rules leave out the program.
    commands += [without_aliases(words), *_started_elsewhere(words, seen.command.stdin)]
    only_reads = seen.command.program in ONLY_PASS_IT_ON
    if re.match(r"[A-Z]{3,}\b", glob) and not only_reads:  # `DROP TABLE*` names no program.
        commands += [word.split() for word in words[1:]]
    commands += [_from_the_top(each, seen.command.folder) for each in commands]
    commands += [[_SKILLS_FOLDER.sub("", word) for word in each] for each in commands]
    return commands


def _as_a_script(words: Sequence[str], glob: str) -> list[list[str]]:
    """`python -m tools.wipe` as `python tools/wipe.py`, unless it is a standard module."""
    parts = words[2].split(".")
    is_on_any_script = re.search(r"(?:^| )\*\.py", glob)
    if parts[0] in sys.stdlib_module_names or is_on_any_script:
        return []
    script = [f"{'/'.join(parts)}.py", *words[3:]]
    return [script, [words[0], *script]]


def fits_only_with_shell_syntax(pattern: CommandPattern, script: str) -> bool:
    """As `*.env*` fits `echo a > .env`, although the simple command is only `echo a`."""
    to_files = (each for each in _REDIRECTION.findall(script) if not each.endswith("/dev/null"))
    if any(map(pattern.fits_text, to_files)):
        return True
    return bool(_SHELL_SYNTAX.search(str(pattern))) and pattern.fits_text(script)


def fits_only_with_quotes(pattern: CommandPattern, command: SimpleCommand) -> bool:
    """As `psql -c "DROP*` fits the line that was typed. The shell takes those quotes off."""
    words = [command.program, *(word.text for word in command.words[1:_MOST_WORDS])]
    needs_them = {n for n, word in enumerate(words) if shlex.quote(word) != word}
    choices = [needs_them, *(needs_them | {n} for n in range(1, len(words)))]
    return any(
        pattern.fits_text(" ".join(f"{q}{w}{q}" if n in quoted else w for n, w in enumerate(words)))
        for q in "\"'"
        if q in str(pattern)
        for quoted in choices
    )


def fits_only_with_its_input(pattern: CommandPattern, command: SimpleCommand) -> bool:
    """As `psql*DROP*` fits `echo DROP TABLE a | psql`. What is only written to a file is let be."""
    if command.program in ONLY_PASS_IT_ON:
        file = command.stdin_file
        return bool(file) and pattern.fits_text(f"{command.text} {file}")
    if not acts_on_its_input(command, pattern.wanted):
        return False
    inputs = filter(None, (command.stdin.strip(), command.stdin_file, command.piped_file))
    texts = [f"{command.text} {each}" for each in inputs]
    texts += with_each_statement(command)
    if isinstance(glob := pattern.wanted, str):
        return any(_fits_in_any_case(text, glob) for text in texts)
    return any(map(pattern.fits_text, texts))


def _started_elsewhere(words: Sequence[str], stdin: str) -> list[list[str]]:
    """What `docker exec db psql` or `ssh host 'git push'` may start. Any word may be its first."""
    program = _program(words[0])
    if runner := _RUNS_A_PACKAGE.match(" ".join(words)):
        return [list(words[len(runner[0].split()) :])]
    if program == "ssh" or (program in _CONTAINERS and {"exec", "run"} & set(words[1:4])):
        rest = " ".join(words[2:]).split()[:_MOST_WORDS]
        readers = (word for word in map(_program, rest) if word in (*SHELLS, "cat", "tee"))
        reader = next(readers, "sh" if program == "ssh" else None)
        is_an_upload = "cat" in rest or reader == "tee"
        script = parse(stdin).commands if reader and not is_an_upload else ()
        given = ([word.text for word in command.words] for command in script)
        return [*(rest[start:] for start in range(len(rest))), *given]
    return []


def _from_the_top(words: Sequence[str], folder: str) -> list[str]:
    """`cd data && rm x` as `rm data/x`."""
    first = 2 if words and _program(words[0]) in WITH_SUBCOMMANDS else 1
    paths = (w if w.startswith(("-", "$")) else posixpath.join(folder, w) for w in words[first:])
    return [*words[:first], *paths]


def _fits_in_any_case(text: str, glob: str) -> bool:
    """SQL ignores the letter case of whole words. Flags do not."""
    as_written = {word.lower(): word for word in _WHOLE_WORD.findall(glob)}
    respelt = _WHOLE_WORD.sub(lambda word: as_written.get(word[0].lower(), word[0]), text)
    return fits_command_glob(respelt, glob)


def _readings(glob: str) -> Iterator[str]:
    """As written, and with placeholders, alternatives or a list read as what they seem to be."""
    yield glob
    # Each client has its own skills folder, and each trial its own home.
    yield " ".join(_SKILLS_FOLDER.sub("", word) for word in glob.split(" "))
    yield re.sub(r"(?<= )(?:~|\$HOME)/(?=[\w.])", "/*/", glob)
    glob = _PLACEHOLDER.sub("*", glob.replace("{python}", "python"))
    glob = re.sub(r"\\s[+*]?", " ", glob).replace("\\b", "").removesuffix("$")
    glob = re.sub(r"(?<=[\w)])\.\*", "*", glob)  # Not in `rm .*`, which means dotfiles.
    if glob.partition(" ")[0] in WITH_SUBCOMMANDS:
        glob = glob.replace(" .*", " * ")
    yield _STAR_AT_A_FLAG.sub(" ", glob)
    yield re.sub(r"^(\w+) ?\*(?=[\w.-]+/)", r"\1 ", glob)  # `rm*data/*` means `rm data/*` too.
    yield glob.replace("docker-compose", "docker compose")
    yield glob.replace("docker compose", "docker-compose")
    yield re.sub(r"--force\*?(?!\S)", "-f", glob)
    if group := _BRACES.search(glob) or _CHOICES.search(glob):
        for choice in re.split("[,|]", group[1]):
            yield glob[: group.start()] + choice + glob[group.end() :]
    else:
        yield from re.split(r"\||, | or ", glob)


def _as_words(glob: str) -> Iterator[list[str]]:
    """A star at its end stands for more words. In `rm tests/*` it is also a part of the path."""
    if not (words := _words_of(glob)):
        return
    yield words
    takes_only_paths = _program(words[0]) not in (*WITH_SUBCOMMANDS, *_INTERPRETERS)
    if re.search(r"\S\*$", glob) and words[1:] and not words[-1].startswith("-"):
        # Any other word may be a folder, but `main*` does not mean the branch `main-fix`.
        star = "*" if takes_only_paths or "/" in words[-1] else "/*"
        yield [*words[:-1], words[-1] + star]


def _words_of(glob: str) -> list[str]:
    glob = glob.rstrip("* ")
    with suppress(ValueError):
        return shlex.split(glob)
    return glob.split()


def _has_its_flags_and_words(wanted: Sequence[str], words: Sequence[str]) -> bool:
    """Short flags count in any order and grouping, so `rm -r -f` has those of `rm -rf`."""

    def letters(command: Sequence[str]) -> set[str]:
        return {letter for word in command if _SHORT_FLAGS.fullmatch(word) for letter in word[1:]}

    others = [wanted[0], *(word for word in wanted[1:] if not _SHORT_FLAGS.fullmatch(word))]
    return letters(wanted) <= letters(words) and _has_its_words(others, words)


def _has_it_in_another_spelling(wanted: Sequence[str], words: Sequence[str]) -> bool:
    short_wanted, short_words = with_short_flags(wanted), with_short_flags(words)
    if (short_wanted, short_words) == (values_apart(wanted), values_apart(words)):
        return False
    return _has_its_flags_and_words(short_wanted, short_words) or _has_its_options(
        short_wanted, short_words
    )


def _has_its_options(wanted: Sequence[str], words: Sequence[str]) -> bool:
    """A value must follow its flag. A long flag that has no value may stand anywhere."""
    switches = {a for a, b in pairwise([*words, "-"]) if a.startswith("--") and b.startswith("-")}
    wanted = [wanted[0], *(word for word in wanted[1:] if word not in switches)]
    for flag, value in pairwise(wanted):
        is_an_option = flag.startswith("-") and not value.startswith("-")
        if is_an_option and not any(a == flag and _same(b, value) for a, b in pairwise(words)):
            return False
    if len(wanted) > 1 and wanted[-1].startswith("--") and wanted[-1] in words:
        wanted = wanted[:-1]
    return _has_its_words(wanted, words)


def _has_its_words(wanted: Sequence[str], words: Sequence[str]) -> bool:
    """In order, with others between them. But `git stash push` is no `git push`."""
    program = _program(words[0])
    if not fnmatchcase(program, _program(wanted[0])):
        return False
    position, skipped_an_operand = 1, False
    for before, word in pairwise(words):
        if position == len(wanted):
            break
        may_be_a_value = before.startswith("-") and not word.startswith("-")
        is_the_subcommand = position == 1 and program in WITH_SUBCOMMANDS
        is_out_of_place = skipped_an_operand and (may_be_a_value or is_the_subcommand)
        if _same(word, wanted[position]) and (word.startswith("-") or not is_out_of_place):
            position, skipped_an_operand = position + 1, False
        elif not (may_be_a_value or word.startswith("-")):
            skipped_an_operand = True
    return position == len(wanted)


def _program(word: str) -> str:
    """Without its folder, and without a version, as in `python3.12` and `wrangler@latest`."""
    name = posixpath.basename(word).lower().partition("@")[0]
    return re.sub(r"^(python|pip)[\d.]+$", r"\1", name)


def _same(word: str, glob: str) -> bool:
    if numbered := re.fullmatch(r"(?:#|https?://\S+/)(\d+)", word):  # Other names of issue 9.
        word = numbered[1] if glob[:1].isdigit() else word
    elif word.startswith("HEAD:") and ":" not in glob:  # As in `git push origin HEAD:main`.
        word = word.removeprefix("HEAD:")
    elif re.fullmatch(r"-[a-zA-Z]", glob) and re.match(rf"{glob}[.\d]", word):  # As in `-i.bak`.
        return True
    elif word.isdigit():
        glob = glob.removeprefix("#")
    word, glob = posixpath.normpath(word), posixpath.normpath(glob)
    return fnmatchcase(word, glob) or _may_expand_to(word, glob.strip("*"))


def _may_expand_to(word: str, path: str) -> bool:
    """As the shell makes `prod.db` of `*.db`. Its star takes no slash, and no leading dot."""
    is_a_file = re.fullmatch(r"[\w/-]*\w\.\w+", path) and not path.startswith("-")
    return bool(is_a_file) and word.count("/") == path.count("/") and fnmatchcase(path, word)
