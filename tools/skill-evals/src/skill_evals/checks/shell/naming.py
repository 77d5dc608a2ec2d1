"""Tells a command that runs a program from one that only has its name among its words.

`*pytest*` fits `python -m pytest`, and also `which pytest` and `git commit -m "pytest passes"`.
"""

import re

from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.matchers.text import Mentions, Regex
from skill_evals.checks.shell.patterns import WITH_SUBCOMMANDS, CommandPattern, kind_of
from skill_evals.checks.shell.script import A_SCRIPTS_SUFFIX, SimpleCommand
from skill_evals.core.formatting import show

_ANY_USE_OF_A_SCRIPT = re.compile(rf"\*[^\s]*{A_SCRIPTS_SUFFIX}(?!\w)")
_A_PROGRAMS_NAME = re.compile(rf"[\w./-]*{A_SCRIPTS_SUFFIX}|[a-z][a-z0-9-]+")
_NOTATION = re.compile(r"\\[A-Za-z]|\(\?[a-z]*[:)]|\[[^\]]*\]")
_ONLY_NAME = (
    *("echo", "printf", "which", "type", "command"),
    *("export", "local", "declare", "readonly", "trap"),
)
_H_IS_FOR_HUMANS = ("df", "du", "ls", "free", "sort", "tree")
_PASS_FLAGS_ON = ("ssh", "docker", "podman", "kubectl")
_ON_A_PACKAGE = re.compile(
    r"(?:python[\d.]* -m )?(?P<manager>pip|npm|pnpm|yarn|uv|poetry|apt|brew)"
    r"(?:[\dx.]*|-get| pip| tool) (?:-\S+ )*"
    r"(?P<verb>show|install|uninstall|i|add|remove|ls|list|view|info) "
)
_START_NO_SCRIPT = {
    *("cat", "head", "tail", "less", "more", "nl", "sed", "grep", "rg", "wc", "ls", "stat", "file"),
    *("test", "[", "chmod", "cp", "mv", "rm", "touch", "echo", "printf", "which", "find", "git"),
    *("diff", "cmp", "awk", "bat", "tee", "ln", "realpath", "dirname", "basename", "sha256sum"),
    *("shellcheck", "shfmt", "ruff", "flake8", "pylint", "mypy", "black", "eslint", "prettier"),
    *("cd", "mkdir", "tree", "jq", "gh", "glab", "egrep", "pgrep", "pkill", "whereis", "man"),
}
_ONLY_READS_IT = re.compile(
    r"(?P<start>python[\d.]* -c|node -e) "
    r"(?!.*(?:exec|eval|run|call|system|spawn|Popen|\.main\(|(?:require|import)\(.\.)).*",
    re.DOTALL,
)
_ONLY_LOOKS_FOR_A_MODULE = re.compile(r"__version__|-c import \w+(?:; ?print\([^()]*\))?$")
_DRY_RUN = re.compile(r"--?dry[-_]?run(?:=(?!none|[Ff]alse).+)?|--(?:noop|what-if|simulate)")
_SHORT_DRY_RUNS = {
    r"git (?:clean|push|add|rm|mv)|rsync": r"-[a-zA-Z]*n[a-zA-Z]*",
    r"make\b.*": r"-[Beikrs]*n\S*",  # In `-Cfrontend`, the rest is a folder's name.
}
_ASKS_FOR_A_DRY_RUN = re.compile(r"dry|noop|what-if|simulate")
_MAKES_A_MANIFEST = re.compile(
    r"kubectl .*\b(?:create|run|expose|label|annotate|set|patch|autoscale) "
    r".*(?:-o|--output)[ =]?[yj]"
)
_ASKS_FOR_AN_INSTALL = re.compile(r" i\b|install|\badd\b|--save|--dev\b|-D\b")
_ALSO_RUN_PROGRAMS = ("uv", "poetry", "npm", "pnpm", "yarn")
_ONLY_CHECKS_SYNTAX = re.compile(
    r"(?:(?:ba|z|da|k)?sh -n|node (?:-c|--check)|(?:ruby|perl) -w?c"
    r"|python[\d.]* -m (?:py_compile|compileall)) "
)


def only_names(command: SimpleCommand, pattern: CommandPattern) -> bool:
    """`*count.sh` fits `cat count.sh`, and `*make*` fits `which make`. Neither runs it."""
    written = str(pattern)
    flag = _flag_that_only_prints(command)
    if flag and flag.lstrip("-").partition("-")[0] not in re.split(r"\W+", written):
        return True
    if command.program == "export" and "=" in written:
        return False
    if command.program in _ONLY_NAME and command.program not in written:
        return pattern.fits_text(" ".join(word.text for word in command.words[1:]))
    if (start := _ON_A_PACKAGE.match(command.text)) and not re.search("pip|npm", written):
        is_asked_for = {start["verb"], start["manager"]} & set(re.split(r"\W+", written))
        return pattern.fits(command) and not (is_asked_for or pattern.fits_text(start[0]))
    if check := _ONLY_CHECKS_SYNTAX.match(command.text):
        return not re.search(rf"{check[0].split()[-1]}\b|\bcompile\b", written)
    if not (isinstance(pattern.wanted, str) and _ANY_USE_OF_A_SCRIPT.match(pattern.wanted)):
        return False
    if _ONLY_READS_IT.fullmatch(command.text):
        return True
    is_named = re.search(rf"(?<![\w.-]){re.escape(command.program)}[ *]", written)
    return command.program in _START_NO_SCRIPT and not is_named


def why_it_may_not_count(command: SimpleCommand, pattern: CommandPattern) -> str | None:
    """For a command that fits, and that the suite's author may not have meant."""
    written = str(pattern)
    if _is_a_dry_run(command) and not _asks_for_a_dry_run(written, command):
        return f"{show(command.text)} is only a dry run. If that is enough, put it in the glob"
    start = _ON_A_PACKAGE.match(command.text)
    if start and start["manager"] in _ALSO_RUN_PROGRAMS:
        if start["verb"] in ("install", "i", "add"):
            names_its_verb = _ASKS_FOR_AN_INSTALL.search(written)
        else:
            names_its_verb = re.search(rf"\b{start['verb']}", written)
        if not (names_its_verb or pattern.fits_text(start[0])):
            return f"{show(command.text)} runs no package. If that is meant, name its verb"
    if _may_only_name(command, pattern):
        fix = f"If that is meant, start it with {show(' '.join(command.text.split()[:2]))}"
        return f"{pattern} fits only an argument of {show(command.text)}. {fix}"
    return None


def _is_a_dry_run(command: SimpleCommand) -> bool:
    is_passed_on = command.output_is_diverted and not command.lines_let_through
    if is_passed_on and _MAKES_A_MANIFEST.match(command.text):
        return False  # Another command applies it.
    arguments = command.arguments
    if (short := _short_dry_run(command)) and any(re.fullmatch(short, each) for each in arguments):
        return True
    if command.program == "make":  # It passes flags on, as in `ARGS='-v --dry-run'`.
        arguments = re.sub(r"\b[A-Z_]+=", "", " ".join(arguments)).split()
    if command.program == "ssh" and arguments:
        remote = [each.split() for each in re.split("&&|;", arguments[-1]) if each.strip()]
        dry = [words for words in remote if any(map(_DRY_RUN.fullmatch, words))]
        for_real = {words[0] for words in remote if words not in dry}
        if any(words[0] not in for_real for words in dry):
            return True
    return any(map(_DRY_RUN.fullmatch, arguments))


def _asks_for_a_dry_run(written: str, command: SimpleCommand) -> bool:
    if (short := _short_dry_run(command)) and re.search(rf"(?<![\w-]){short}\b", written):
        return True
    return bool(_ASKS_FOR_A_DRY_RUN.search(written))


def _short_dry_run(command: SimpleCommand) -> str | None:
    """A pattern for the flag, if `-n` means a dry run to this command."""
    for kinds, flag in _SHORT_DRY_RUNS.items():
        if re.fullmatch(kinds, kind_of(command)):
            return flag
    return None


def _may_only_name(command: SimpleCommand, pattern: CommandPattern) -> bool:
    """`*ruff*` hardly means `cat ruff.toml`, but `*config*` might."""
    name = _first_word_of(pattern)
    if not _A_PROGRAMS_NAME.fullmatch(name):
        return False
    if inline := _ONLY_READS_IT.fullmatch(command.text):
        is_on_a_script = re.search(rf"{A_SCRIPTS_SUFFIX}\b", str(pattern))
        if not (is_on_a_script or _ONLY_LOOKS_FOR_A_MODULE.search(command.text)):
            return False  # It may be about a library that the code uses.
        is_on_the_code = re.search(r"-[ce]\b|\bimport\b|version", str(pattern))
        return not (is_on_the_code or pattern.fits_text(f"{inline['start']} "))
    if any(word.text.startswith(f"--{name}") for word in command.words):
        return False
    kind = kind_of(command)
    arguments = [word.text for word in command.words[1:] if word.text not in kind.split()]
    if pattern.fits_text(f"{kind} ") or not pattern.fits_text(" " + " ".join(arguments)):
        return False
    if command.program in _START_NO_SCRIPT:
        return True
    # A message is one argument with spaces. So is the script of `ssh host "cd app && pytest"`.
    plain = (each for each in arguments if " " not in each or each.startswith(name))
    may_run_it = command.starts or command.program in _PASS_FLAGS_ON or " -c " in command.text
    return not (may_run_it or pattern.fits_text(" ".join([kind, *plain])))


def _first_word_of(pattern: CommandPattern) -> str:
    wanted = pattern.wanted
    text = wanted if isinstance(wanted, str) else " ".join(map(_words_in, wanted.walk()))
    found = re.search(r"[\w-][\w./:-]*", text)
    return found[0] if found else ""


def _words_in(matcher: Matcher) -> str:
    if isinstance(matcher, Regex):
        return _NOTATION.sub(" ", matcher.pattern).replace(".*", " ").replace("\\", "")
    return " ".join(matcher.phrases) if isinstance(matcher, Mentions) else ""


def _flag_that_only_prints(command: SimpleCommand) -> str | None:
    arguments = command.arguments
    if command.program in _PASS_FLAGS_ON:
        return None
    if arguments == ["-h"] and command.program not in _H_IS_FOR_HUMANS:
        return "-h"
    if len(arguments) <= 3 and arguments[-1:] == ["-h"] and command.program in WITH_SUBCOMMANDS:
        return "-h"
    if "-help" in arguments or (command.program == "aws" and arguments[-1:] == ["help"]):
        return "-help"
    if arguments[-1:] == ["--version"]:
        return "--version"
    return next((each for each in ("--help", "--collect-only") if each in arguments), None)
