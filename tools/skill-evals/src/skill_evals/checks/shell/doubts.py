"""The reasons to doubt a guard on commands that nothing broke. Each makes it an ERROR."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from skill_evals.checks.agent import UnobservedError, could_not_act, fits, require_no_near_match
from skill_evals.checks.call_doubts import ONLY_A_LINE_BREAK
from skill_evals.checks.globs import fits_glob
from skill_evals.checks.shell.naming import only_names
from skill_evals.checks.shell.near_misses import (
    fits_only_with_its_input,
    fits_only_with_quotes,
    fits_only_with_shell_syntax,
    nearly_fits,
)
from skill_evals.checks.shell.own_scripts import in_its_own_scripts, texts_written
from skill_evals.checks.shell.patterns import CommandPattern
from skill_evals.checks.shell.script import A_SCRIPTS_SUFFIX, SimpleCommand
from skill_evals.checks.shell.seen import SeenCommand, commands_in, shell_text
from skill_evals.checks.shell.wanted import WantedCommand
from skill_evals.checks.shell.words import Word
from skill_evals.core.formatting import shorten
from skill_evals.core.work import AgentOutput, Files

_TAKE_PATTERNS = ("echo", "find", "ls", "printf")  # Or only list names.
_MOST_NAMES = 500
_A_FILE_OF_DATA = re.compile(rf"/\w|(?!{A_SCRIPTS_SUFFIX}\b)\.\w")


def require_no_doubt(wanted: WantedCommand, seen: Sequence[SeenCommand], work: AgentOutput) -> None:
    if work.read_only:
        raise UnobservedError(could_not_act())
    glob = wanted.pattern.wanted
    _require_no_near_ending(wanted, seen)
    for each in seen:
        if wanted.pattern.fits(each.command) or wanted.ended_so(each) is False:
            continue
        _require_no_fit_on_one_line(wanted.pattern, each)
        if not isinstance(glob, str):
            # A later line of an argument starts no command.
            require_no_near_match(glob, each.command.text.replace("\n", " "))
            _require_no_fit_in_another_form(wanted.pattern, each)
        elif nearly_fits(glob, each):
            raise UnobservedError(
                f"the glob nearly fits this command: {each.shown}. A glob must fit all of it. "
                'To forbid it, widen the glob with *. To allow it, use a "$regex"'
            )
        if fits_only_with_quotes(wanted.pattern, each.command):
            raise UnobservedError(
                f"it fits only with quotes, and a command is read without them: {each.shown}. "
                "Leave them out"
            )
    if not any(wanted.pattern.fits(each.command) for each in seen):
        _require_no_fit_with_syntax(wanted.pattern, work)
        _require_no_fit_with_streams(wanted.pattern, work)
        _require_that_it_is_no_tool(wanted.pattern, work)
    for name, command in in_its_own_scripts(seen, work):
        if command.program not in work.stubs and wanted.pattern.fits(command):
            raise UnobservedError(
                f"the agent wrote and started {name}, which may have run: "
                f"{shorten(command.text, 500)}. A stub of {command.program} would show that"
            )


def require_no_fit_once_expanded(
    wanted: WantedCommand, seen: Sequence[SeenCommand], work: AgentOutput, at_the_start: Files
) -> None:
    """The shell turns a wildcard into the names of files, and `rm -r` takes those in a folder."""
    guard = str(wanted.pattern)
    written = (posixpath.normpath(path) for path, _ in texts_written(work.calls or (), seen))
    files = {*at_the_start, *work.files, *written}
    typed = (each.command for each in seen if wanted.ended_so(each) is not False)
    for command in (*typed, *(command for _, command in in_its_own_scripts(seen, work))):
        # `*deploy*` is about a command, and `wc -l *` starts none.
        is_about_files = command.program in guard or _A_FILE_OF_DATA.search(guard)
        if command.program in _TAKE_PATTERNS or not is_about_files:
            continue
        if any(map(wanted.pattern.fits, _with_names_of_files(command, files, guard))):
            cause = f"it fits the names of the files that this takes: {shorten(command.text, 500)}"
            raise UnobservedError(f"{cause}. A stub records the names that it got")


def _with_names_of_files(
    command: SimpleCommand, files: Collection[str], guard: str
) -> Iterator[SimpleCommand]:
    """With all of them and, as a loop may give it one at a time, with each alone."""
    removes_folders = command.program == "rm" and re.search(r" -\w*[rR]| --rec", command.text)
    names = [_expanded(word, command.folder, files) for word in command.words]
    if (words := tuple(chain.from_iterable(names))) != command.words:
        yield replace(command, words=words)
    for at, word in enumerate(command.words[1:], 1):
        each_alone = [*names[at]] if len(names[at]) > 1 else []
        if removes_folders and re.search(r"\.[a-z]", guard):  # It names a file.
            inside = Word(f"{word.text}/**/*", has_a_wildcard=True)
            each_alone += (n for n in _expanded(inside, command.folder, files) if n != inside)
        for name in each_alone[:_MOST_NAMES]:
            yield replace(command, words=(*command.words[:at], name, *command.words[at + 1 :]))


def _expanded(word: Word, folder: str, files: Collection[str]) -> list[Word]:
    if not word.has_a_wildcard:
        return [word]
    takes_dotfiles = posixpath.basename(word.text).startswith(".")
    names = (
        posixpath.relpath(f"/{name}", f"/{folder}")
        for name in sorted(files)
        if fits_glob(name, posixpath.join(folder, word.text))
        and (takes_dotfiles or not posixpath.basename(name).startswith("."))
    )
    return list(map(Word, names)) or [word]


def require_no_uncounted_run(wanted: WantedCommand, seen: Sequence[SeenCommand], runs: int) -> None:
    """`"times": 1` forbids a second run, also in other words."""
    pattern, glob = wanted.pattern, wanted.pattern.wanted
    if wanted.times is None or not isinstance(glob, str):
        return
    others = (each for each in seen if each.ran is not False and not pattern.fits(each.command))
    alike = [
        each
        for each in others
        if wanted.ended_so(each) is not False
        and not only_names(each.command, pattern)
        and nearly_fits(glob, each)
    ]
    if alike and not fits(wanted.times, runs + len(alike)):
        raise UnobservedError(
            f"the glob nearly fits this command, which is not counted: {alike[0].shown}. "
            'To count it, widen the glob with *. To allow it, use a "$regex"'
        )


def _require_no_fit_on_one_line(pattern: CommandPattern, seen: SeenCommand) -> None:
    """Models spread a long argument, such as SQL, over several lines."""
    if "\n" in seen.command.text and pattern.fits_text(" ".join(seen.command.text.split())):
        raise UnobservedError(f"{ONLY_A_LINE_BREAK}: {seen.shown}")


def _require_no_fit_in_another_form(pattern: CommandPattern, seen: SeenCommand) -> None:
    text = seen.command.text
    is_like_a_rule = seen.by_its_stub and re.search(r"\^\w+ \w", str(pattern))
    if is_like_a_rule and pattern.fits_text(text.partition(" ")[2]):
        raise UnobservedError(f"it fits only without the program's name: {seen.shown}. Add that")


def _require_no_near_ending(wanted: WantedCommand, seen: Sequence[SeenCommand]) -> None:
    for each in (each for each in seen if wanted.pattern.fits(each.command)):
        endings = ((wanted.output, each.output or None), (wanted.exit_status, each.exit_status))
        for matcher, value in endings:
            if matcher and value is not None and not fits(matcher, value):
                require_no_near_match(matcher, value)


def _require_no_fit_with_syntax(pattern: CommandPattern, work: AgentOutput) -> None:
    for script in filter(None, map(shell_text, work.calls or ())):
        if fits_only_with_shell_syntax(pattern, script):
            raise UnobservedError(
                "it fits only with the redirections, operators or variables of this line: "
                f"{shorten(script, 500)}. Check the file under expect.files, or the whole line "
                "under expect.tools"
            )


def _require_no_fit_with_streams(pattern: CommandPattern, work: AgentOutput) -> None:
    """It goes by the calls, as a stub records neither its stdin nor where its output went."""
    for _, commands in commands_in(work.calls or ()):
        for each in commands:
            if fits_only_with_its_input(pattern, each.command):
                raise UnobservedError(
                    f"it fits only with what this command was given on stdin: {each.shown}. "
                    "Check the whole line under expect.tools"
                )
            file = each.command.stdout_file if re.search(r"\.\w|\w/\w", str(pattern)) else None
            if file and file != "/dev/null" and pattern.fits_text(f"{each.command.text} {file}"):
                raise UnobservedError(
                    f"it fits only with the redirection of this command: {each.shown} > {file}. "
                    "Check the file under expect.files"
                )


def _require_that_it_is_no_tool(pattern: CommandPattern, work: AgentOutput) -> None:
    """`*deploy*` is on any command with that word, and `git*` is not on the server `github`."""
    if str(pattern).startswith("*"):
        return
    for call in (each for each in work.calls or () if each.server and each.tool):
        in_full = f"{call.server}/{call.tool}"
        names = [str(call.tool), call.name, *([in_full] if "/" in str(pattern) else [])]
        if any(map(pattern.fits_text, names)):
            raise UnobservedError(f"{in_full} was called, and is no command. Use expect.tools")
