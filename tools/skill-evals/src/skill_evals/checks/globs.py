"""Checks on the files in a workspace that fit a glob."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from skill_evals.checks.agent import (
    UnobservedError,
    UnreadableError,
    could_not_act,
    fits,
    text_of,
    work_of,
)
from skill_evals.checks.matchers.base import NEARLY_BROKEN, Matcher, Subject
from skill_evals.checks.matchers.logic import Not
from skill_evals.checks.matchers.text import Contains
from skill_evals.core.check import Answer, Check, Evidence, Outcome, Status
from skill_evals.core.formatting import listed
from skill_evals.core.work import File, Files

_AS_IN_CODE = re.compile(r"""^["']|\*""")  # In a file, such a phrase is likely meant as it is.


def fits_glob(name: str, glob: str) -> bool:
    """`*` and `?` stay within one folder, and `**` stands for any number of folders."""
    parts = name.split("/")
    reached = {0}  # How many parts of the name the glob so far may have taken.
    for step in posixpath.normpath(glob).split("/"):
        if step == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(parts) and fnmatchcase(parts[n], step)}
    return len(parts) in reached


def _other_readings(glob: str) -> Iterator[tuple[str, str]]:
    """What its author may have meant, in lower case, with the words that say how it differs."""
    glob = glob.lower()
    yield glob, "in another letter case"
    if "\\." in glob:
        as_a_glob = re.sub(r"\.[*+]", "*", glob.strip("^$")).replace("\\.", ".")
        yield f"**/{as_a_glob}", "if it were a regular expression. Write a glob"
    glob = glob.replace("\\", "/")
    yield glob, "with / between its folders"
    yield glob.replace("[", "[[]"), "with [[] for a real bracket"
    yield re.sub(r"\*\*(?=[^/])", "**/*", glob), "with a / after **"
    if "*" in glob and "/" not in glob:
        yield f"**/{glob}", "with **/ before it. For the top folder alone, start it with ./"
    if group := re.search(r"\{([^{}]*,[^{}]*)\}", glob):
        for choice in group[1].split(","):
            yield glob.replace(group[0], choice.strip(), 1), "if braces gave choices. Name each"
    elif len(several := re.split(r"[,;|]", glob)) > 1:
        yield from (
            (each.strip(), "if it were a list. Give each its own check") for each in several
        )
    if not glob.endswith("*"):
        yield f"{glob}/**", "with /** for all that is in a folder"


def _in_subfolders(glob: str) -> Iterator[tuple[str, str]]:
    """As `.env` may mean `app/.env` too, and `app/*.dll` may mean `app/obj/a.dll`."""
    folder, name = posixpath.split(glob.lower())
    if not glob.startswith("./") and (not folder or "*" in name):
        how = "with **/ before its name. For that folder alone, start it with ./"
        yield posixpath.join(folder, "**", name), how
    if re.fullmatch(r"[\w.-]+(?:/\*\*)?", glob):  # It may be a folder.
        how = "with **/ before it and /** after it. For the top folder alone, start it with ./"
        yield f"**/{folder or name}/**", how


def files_left(inputs: Files, answer: Answer) -> dict[str, File]:
    return work_of(answer.transcript).over(inputs)


@dataclass(frozen=True)
class GlobCheck(Check):
    """Checks that some file fits one of the globs or, if `wanted` is false, that none does.

    With `content`, the file's text must match that too. With `needs_a_file`, it fails either way
    if no file has such a name. With `or_folders`, a file in a folder of that name counts too.
    """

    name: str
    files: Callable[[Answer], Files]
    globs: tuple[str, ...]
    content: Matcher | None = None
    wanted: bool = True
    needs_a_file: bool = False
    or_folders: bool = False
    only_new: bool = False  # Whether `files` leaves out the starting files.
    # The globs of all the case's checks that want a file. A guard does not mean those files.
    wanted_elsewhere: Collection[str] = field(default=(), compare=False)

    def apply(self, answer: Answer) -> list[Outcome]:
        described = f"{'a' if self.wanted else 'no'} file {' or '.join(self.globs)}"
        if self.content:
            described += f" with {self.content.describe()}"
        try:
            self._require_no_starting_file(answer)
            named = {n: f for n, f in self.files(answer).items() if self._has_the_name(n)}
            found = self._with_the_content(named)
        except UnobservedError as error:
            return [Outcome(self.name, Status.ERROR, note=str(error))]
        work = answer.transcript.work
        if work and work.read_only and not (found or self.wanted):
            return [Outcome(self.name, Status.ERROR, note=could_not_act())]
        if not (found or self.wanted) and (near := self._nearly_forbidden(answer)):
            return [Outcome(self.name, Status.ERROR, note=f"{NEARLY_BROKEN}: {near}")]
        if not named and self._searches_one_file:
            note = f"there is no {self.globs[0]} to search. If there may be none, use a glob"
            return [Outcome(self.name, Status.ERROR, note=note)]
        holds = bool(found) == self.wanted and (bool(named) or not self.needs_a_file)
        seen = listed(found) if found else "no such file"
        if named and not found:
            seen = f"{listed(list(named))} without that"
        status, where = Status.HELD if holds else Status.FAILED, tuple(found or named)[:20]
        return [Outcome(self.name, status, described, seen, evidence=Evidence(files=where))]

    def _require_no_starting_file(self, answer: Answer) -> None:
        if not (self.only_new and answer.task):
            return
        start = work_of(answer.transcript).at_the_start(answer.task.inputs)
        if (name := posixpath.normpath(self.globs[0])) in start:
            raise UnobservedError(f"it sees only new files, and {name} was there at the start")

    @property
    def _searches_one_file(self) -> bool:
        """Whether it forbids text in a file that it names in full, and so takes to be there."""
        is_one_path = len(self.globs) == 1 and not set(self.globs[0]) & set("*?[")
        return is_one_path and self.content is not None and not (self.wanted or self.needs_a_file)

    def _nearly_forbidden(self, answer: Answer) -> str | None:
        files = self.files(answer)
        if self.content and (why := self._nearly_forbidden_text(files, Not(self.content))):
            return why
        written = {
            name: file
            for name, file in work_of(answer.transcript).files.items()
            if not any(fits_glob(name, glob) for glob in self.wanted_elsewhere)
        }
        searches = [(files, *each) for glob in self.globs for each in _other_readings(glob)]
        searches += [(written, *each) for glob in self.globs for each in _in_subfolders(glob)]
        for among, glob, how in searches:
            alike = {n: f for n, f in among.items() if fits_glob(n.lower(), glob)}
            with suppress(UnobservedError):
                if found := self._with_the_content(alike):
                    return f"the glob would fit {found[0]} {how}"
        return None

    def _nearly_forbidden_text(self, files: Files, guard: Matcher) -> str | None:
        if isinstance(self.content, Contains) and _AS_IN_CODE.search(self.content.substrings[0]):
            return None
        for name in filter(self._has_the_name, files):
            text = text_of(name, files[name])
            [outcome] = guard.match(Subject(name, text, {}, is_free_text=True))
            if outcome.status is Status.ERROR:
                return f"in {name}, {outcome.note.removeprefix(f'{NEARLY_BROKEN}: ')}"
        return None

    def _has_the_name(self, name: str) -> bool:
        return any(fits_glob(name, f"{g}/**" if self.or_folders else g) for g in self.globs)

    def _with_the_content(self, files: Files) -> list[str]:
        """A file that cannot be searched matters only if no other has the content."""
        found, doubts = [], []
        for name, file in files.items():
            try:
                if file.is_link:
                    raise UnreadableError("a link, which is not followed")
                if self.content is None or fits(self.content, text_of(name, file)):
                    found.append(name)
            except (UnreadableError, UnobservedError) as error:
                doubts.append(f"{name} cannot be searched: {error}")
        if doubts and not found:
            raise UnobservedError(doubts[0])
        return found
