"""Refuses a command of a suite whose exit status says nothing, as it tested nothing."""

import os
import re
import signal
from pathlib import Path

from skill_evals.checks.programs import unwrapped
from skill_evals.checks.shell.parser import parse
from skill_evals.checks.shell.wrappers import SHELLS
from skill_evals.core.commands import split_command, without_quoted
from skill_evals.core.errors import ModelError
from skill_evals.core.folders import NEVER_KEPT
from skill_evals.core.formatting import listed, shorten, show
from skill_evals.workspace.folder import Workspace
from skill_evals.workspace.process import ProcessResult

_NOT_KEPT = "|".join(map(re.escape, sorted(NEVER_KEPT)))
_NO_TESTS = re.compile(r"^Ran 0 tests in ", re.MULTILINE)  # Before Python 3.12, that exits with 0.
# The summaries of pytest, unittest and Node.js, which exit with 0 for it.
_ALL_SKIPPED = re.compile(
    r"^[= ]*\d+ skipped(?:, \d+ (?:deselected|warnings?))* in \d"
    r"|^Ran (\d+) tests? in .*\s+OK \(skipped=\1\)"
    r"|^\S pass 0\n\S fail 0$",
    re.MULTILINE,
)
_CANNOT_FAIL = re.compile(
    r"PytestReturnNotNoneWarning.*|SyntaxWarning: assertion is always true.*"
    r"|DeprecationWarning: It is deprecated to return a value.*"
    r"|RuntimeWarning: coroutine 'main' was never awaited"
)
_ON_PERMISSIONS = re.compile(r"\bstat\b[^|;&]*%[aA]|-perm +\S*[0-7rw]|S_IMODE|S_I[RW](?:GRP|OTH)")
_ON_WHAT_IS_NOT_KEPT = re.compile(rf"(?:test|\[) (?:! )?-[def] (?:\./)?(?:{_NOT_KEPT})(?![\w.-])")
# As its first command, since a later one may look at what the checker itself has made.
_BEYOND_THE_WORKSPACE = re.compile(
    r"""(?:\w+ -\w*c ["'])?(?:(?:(?:test|\[) !|! test|! \[) -[defs] "?(\$\{?HOME\b|~/|\.\./)"""
    r"|! git config (--global))"
)
_READS_A_REPOSITORY = re.compile(r"git (?:status|ls-files|log|show|branch|tag)\b")
_LACKS = f"the checker's copy of the workspace has no {listed(sorted(NEVER_KEPT))}"
# Python and Node.js exit with 1 or 2 when they cannot start a program, as a program does to fail.
_NEVER_STARTED = re.compile(
    r"^(?:\S+: No module named |\S+: can't open file |\S+: Error while finding module "
    r"|(?:ModuleNotFound|Import|Syntax|Indentation|Tab)Error: "
    r"|Error.*: Cannot find (?:module|package)).*",
    re.MULTILINE,
)
_CRASHED = re.compile(
    r"^(?:(?:Name|UnboundLocal|Attribute|Reference)Error: .*|TypeError: .* is not a function)",
    re.MULTILINE,
)
_NOT_FOUND = re.compile(
    r"^\S+: (?:line \d+: \S+: command|\d+: \S+:) not found$|^\S*sh: line \d+: \S+: not found$"
    r"|^(?:\S*/)?(?:ba)?sh: (?:\d+: cannot open |line \d+: )?\S+\.sh: No such file.*"
    r"|^ModuleNotFoundError: .*",
    re.MULTILINE,
)
# With what a shell makes of a line that ends in CRLF, and of a misspelt variable.
_SHELL_CANNOT_READ = re.compile(
    r"^(?:\./)?(?P<script>[^:\n]+): (?:-c: )?(?:line )?\d+: "
    r"(?:[Ss]yntax error|unexpected EOF|set: .*\r|.*\\r': command not found"
    r"|[a-z]\w*: (?:unbound variable|parameter not set)|.*[Bb]ad substitution).*",
    re.MULTILINE,
)
# A shell, and the sandbox, add 128 to the signal's number.
_CRASH_SIGNALS = {
    status: each
    for each in (signal.SIGSEGV, signal.SIGABRT, signal.SIGILL, signal.SIGFPE)
    for status in (-each, 128 + each)
}
_OWN_ERROR = re.compile(
    r"^(?:(?:\S*/)?(?:[ef]?grep|rg|jq|g?awk|sed): (?!warning|.*binary file)"
    r"|\S+: (?:line )?\d+: (?:\[|test): |AssertionError\b).*",
    re.MULTILINE,
)
_TESTS_FAILED = re.compile(
    r"^(?:[= ]*|Tests: +)[1-9]\d* failed\b.*|^FAILED \((?:failures|errors)=.*|^\S fail [1-9]\d*$",
    re.MULTILINE,
)
# One of a checker's own checks, or its tally.
_A_PART_FAILED = re.compile(
    r"^[^\w\n]*(?:FAIL(?:ED)?\b(?!\W*0)|[\u274c\u2717]).*"
    r"|^[^\w\n]*(\d+)/(?!\1\b)\d+ (?:checks |tests )?passed",
    re.MULTILINE,
)
# A checker's own verdict: as its last line, or at the top of indented JSON.
_SAYS_IT_FAILED = re.compile(
    r"^[^\w\n]*(?:ERROR\b(?!\W*0)|(?:Check|Validation|Assertion) failed|\w*Error: "
    r"""|[Ff]alse\s*\Z|.*["']pass(?:ed)?["']: ?[Ff]alse).*\s*\Z"""
    r"|(?:(?:^ *|[,|] |passed |^(?:Results?|Summary): )[1-9]\d* "
    r"(?:(?:check|test)s? failed(?! \w)|failed(?![ =:]\W*\w))|Some (?:checks|tests) failed"
    r"|Failed: +(?![ 0]|none|\[\])|^[\w./-]+(?: \w+)?: FAIL\b"
    r"|\b(\d+)/(?!\1\b)\d+ (?:checks |tests )?passed).*\s*\Z"
    r'|^\{\n( +)(?:.*\n\2)*?"pass(?:ed)?": false(?s:.*)\}\s*\Z',
    re.MULTILINE,
)
_ALWAYS_SUCCEEDS = r"(?:echo|printf|true|:|exit 0)(?![\w.-])"
_HIDES_ITS_STATUS = re.compile(
    rf"(?:\| *(?:tail|head|tee|wc|cat|sort(?! -c)|cut)\b|\|\| *{_ALWAYS_SUCCEEDS})[^|;&)`\n]*"
    r"(?:&& echo [^|;&)\n]*)?$"
)
_ENDS_IN_A_SUCCESS = re.compile(
    rf"(?:;|(?<![&|\\ ]) *\n) *{_ALWAYS_SUCCEEDS}[^|;&)}}\n]*$"
    r"|; then echo[^|;&]*; else echo[^|;&]*; fi$"
)
REDIRECTS_IN_A_TEST = re.compile(r'(?<=\s)>=? ?"?(?:\d+|\$\w+)"? \](?=[ ;]|$)', re.MULTILINE)
_PYTHON_DIED = re.compile(r"^Traceback \(most recent call last\):\n(?: .*\n)+(.+)", re.MULTILINE)
_NODE_THREW = re.compile(r"^\[?\w*Error\b.*(?=\n +at |\] \{$)", re.MULTILINE)
_GUESSED_PLACEHOLDER = re.compile(
    r"(?<![${\w])\{(?:work(?:space|dir)|cwd|root|outputs?|eval|skills"
    r"|(?:skill|evals?)_(?:dir|path))\}"
)
_TEXT_FOR_GREP = re.compile(r"""grep (?:-\S+ |\d+ )*-\w*F\w* (?:-\S+ )*(?:'[^']*'|"[^"]*"|\S+)""")
_THE_END = 2000  # Characters of output, enough for any summary.


def refuse_an_unknown_placeholder(command: str) -> None:
    """It would name a path that is not there, in which nothing forbidden is found."""
    is_code = re.search(r"python\S* -c|node -e|\bjq |--(?:template|format)[ ='\"]+\{", command)
    if not is_code and (found := _GUESSED_PLACEHOLDER.search(_TEXT_FOR_GREP.sub("", command))):
        known = "There are {skill}, {evals} and {python}, and it starts in the workspace"
        raise ModelError(f"{found[0]} is no placeholder. {known}")


def refuse_a_false_start(done: ProcessResult, workspace: Workspace, what: str) -> None:
    if done.status and (cause := _NEVER_STARTED.search(done.stderr)):
        said = workspace.without_its_path(cause[0])
        if what == "the checker" and "Cannot find" in said:
            said += ". Its copy of the workspace has no node_modules"
        raise ModelError(f"{what} could not start: {said}")


def refuse_a_crash(command: str, done: ProcessResult, workspace: Workspace) -> None:
    """A script that crashes exits with 1 or 2, as one does that rejects its input."""
    if done.status in _CRASH_SIGNALS:
        raise ModelError(f"the command crashed, with {_CRASH_SIGNALS[done.status].name}")
    cause = _CRASHED.search(done.stderr) or _own_syntax_error(command, done.stderr, workspace)
    cause = cause or _NOT_FOUND.search(done.stderr)
    if done.status and cause:
        raise ModelError(f"the command crashed: {workspace.without_its_path(cause[0])}")


def _own_syntax_error(command: str, stderr: str, workspace: Workspace) -> re.Match[str] | None:
    """Of the script that was started, or one of the skill's. An input may rightly have one."""
    started = [each.program for each in parse(re.sub(r"\{(\w+)\}", r"\1", command)).commands]
    for found in _SHELL_CANNOT_READ.finditer(stderr):
        if Path(found["script"]).name in started or f"{workspace.skills_dir}/" in found["script"]:
            return found
    return None


def refuse_a_blind_checker(command: str, done: ProcessResult, evals: Path) -> None:
    """`! git ls-files | grep secret` holds where git fails, and so does `! grep -f GONE`."""
    asks_git = any(_READS_A_REPOSITORY.match(each.text) for each in parse(command).commands)
    if (asks_git and "git init" not in command) or _ON_WHAT_IS_NOT_KEPT.search(command):
        raise ModelError(f"{_LACKS}. For what git did, check expect.commands")
    if "not a git repository" in done.stderr.lower():
        raise ModelError(f"{_LACKS}. If it works without git, send git's error to /dev/null")
    if _ON_PERMISSIONS.search(command):
        cause = "the checker's copy of the workspace does not keep permissions"
        raise ModelError(f"{cause}. Check the chmod in expect.commands, or in a script's commands")
    if beyond := _BEYOND_THE_WORKSPACE.match(command):
        sign = show(beyond[1] or beyond[2])
        cause = f"{sign} leads out of the workspace, and only that is kept for a checker"
        raise ModelError(f"{cause}. Check what the agent ran, in expect.commands")
    refuse_a_missing_file_of_the_suite(command, done, evals, "the checker")


def refuse_a_missing_file_of_the_suite(
    command: str, done: ProcessResult, evals: Path, what: str
) -> None:
    start = str(evals).split()[0]  # A shell cuts the path at a space, unless it is in quotes.
    for line in done.stderr.splitlines():
        if "{evals}" in command and start in line and "No such file" in line:
            said = line.replace(str(evals), "{evals}")
            raise ModelError(f"{what} lacks a file of the suite: {said}")


def refuse_hidden_failures_of_tests(command: str, done: ProcessResult) -> None:
    """For a script case. What a script under test prints is not its verdict, but a test's is."""
    runs_tests = "test" in command and "! " not in command
    if runs_tests and not done.status and (said := _TESTS_FAILED.search(done.stdout + done.stderr)):
        cause = f"the command exited with 0, but printed {show(said[0].strip('= '), 100)}"
        raise ModelError(f"{cause}. Let it exit with the status of its tests")


def refuse_a_missing_input(command: str, evals: Path) -> None:
    """A script rejects a file that is not there, as it was meant to reject what is in it."""
    words = (re.sub(r"^--?[\w-]+=", "", each) for each in split_command(command))
    for word in (each.partition("::")[0] for each in words):
        if word.startswith("{evals}/") and not os.path.lexists(word.replace("{evals}", str(evals))):
            raise ModelError(f"there is no {word}. To test a missing file, leave out {{evals}}")


def refuse_a_run_of_no_tests(done: ProcessResult) -> None:
    if not done.status and _NO_TESTS.search(done.stderr):
        raise ModelError("unittest found no tests. For plain test functions, use -m pytest")
    if not done.status and _ALL_SKIPPED.search(done.stdout + done.stderr):
        raise ModelError("no test ran: each was skipped, or there are none")
    if not done.status and (warning := _CANNOT_FAIL.search(done.stdout + done.stderr)):
        raise ModelError(f"Python warns of a test that cannot fail: {shorten(warning[0], 200)}")


def refuse_a_pass_without_its_program(done: ProcessResult, workspace: Workspace) -> None:
    """`! jq -e .secret out.json` holds where there is no jq."""
    if not done.status and (cause := _NOT_FOUND.search(done.stderr)):
        said = workspace.without_its_path(cause[0])
        raise ModelError(f"it exited with 0, but a part of it could not start: {said}")


def refuse_a_crash_behind_a_shell(command: str, done: ProcessResult, workspace: Workspace) -> None:
    """`python export.py | tee out.csv` exits with 0, and makes the file, even if Python dies."""
    if done.status:
        return
    crash = _NEVER_STARTED.search(done.stderr) or _CRASHED.search(done.stderr)
    said = crash[0] if crash else None
    expects_a_failure = re.search(r"! |\$\?|\bif ", command)
    if not (said or expects_a_failure) and (died := _PYTHON_DIED.search(done.stderr)):
        said = died[1]
    if said:
        cause = f"it exited with 0, but a part of it crashed: {workspace.without_its_path(said)}"
        raise ModelError(f"{shorten(cause, 300)}. If that is meant, send its stderr to a file")


def refuse_a_pass_after_an_error(command: str, done: ProcessResult, workspace: Workspace) -> None:
    """`! grep TODO out.md` holds where grep cannot read that file, or the pattern."""
    cause = _OWN_ERROR.search(done.stderr)
    if re.search(
        r"! |-z |-eq 0|\bif cat |\bin \$\(", command
    ):  # Otherwise a path may well be optional.
        cause = cause or re.search(r"^(?:cat|diff|find): .*", done.stderr, re.MULTILINE)
    if re.search(r"\bnode ", command) and "test" not in command:  # Tests may log an error.
        cause = cause or _NODE_THREW.search(done.stderr)
    if not done.status and cause:
        said = shorten(workspace.without_its_path(cause[0]), 300)
        fix = "If that is meant, send it to /dev/null"
        raise ModelError(f"the checker exited with 0 after an error: {said}. {fix}")


def refuse_a_hidden_status(command: str, done: ProcessResult) -> None:
    """`pytest | tail` has the status of tail. Inside a script, only the output shows that."""
    if done.status:
        return
    ends = (done.stdout[-_THE_END:], done.stderr[-_THE_END:])
    signs = (_TESTS_FAILED, _A_PART_FAILED, _SAYS_IT_FAILED)
    found = (sign.search(end) for end in ends for sign in signs)
    said = next(filter(None, found), None)
    shows_what_it_sought = re.search(r"grep .*(?i:fail)", command)
    if said and "! " not in command and not shows_what_it_sought:
        cause = f"the checker exited with 0, but printed {show(said[0].strip(), 100)}"
        raise ModelError(f"{cause}. Exit with 1 or, if that is no failure, do not print it")
    _, argv = unwrapped(split_command(command))
    if Path(argv[0]).name not in SHELLS:
        return
    if comparison := REDIRECTS_IN_A_TEST.search(argv[-1]):
        raise ModelError(f"{show(comparison[0])} writes a file, and compares nothing. Use -gt")
    if re.search(r"\bpipefail|\bexit\b(?! 0)", " ".join(argv)):
        return
    script = re.sub(r" ?\d?>&\d", "", without_quoted(argv[-1])).strip()
    stops_at_errors = re.search(r"\b(?:set|sh|bash)(?: -\w+)* -\w*e|errexit", command)
    if end := _HIDES_ITS_STATUS.search(script) or (
        not stops_at_errors and _ENDS_IN_A_SUCCESS.search(script)
    ):
        raise ModelError(f"the checker ends in {show(end[0])}, which hides a failure. Remove that")
