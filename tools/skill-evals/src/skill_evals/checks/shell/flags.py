"""The ways in which a flag or a subcommand can be spelt."""

import re
from collections.abc import Sequence

_FLAG_WITH_A_VALUE = re.compile(r"(--[\w-]+)=(.+)|(-[A-Z])([A-Z]{3,}|\W.*)")
_METHOD_AFTER_OTHER_FLAGS = re.compile(r"(-[A-Za-z]+)X(DELETE|PATCH|POST|PUT)?")
# By the start of the command, as `-n` is `--no-verify` to `git commit` and not to `git push`.
_SHORT_FORMS = {
    "curl": {"--request": "-X", "--data": "-d", "--insecure": "-k"},
    "gh api": {"--method": "-X"},
    "gh pr": {"--delete-branch": "-d"},
    "git add": {"--all": "-A", "--force": "-f"},
    "git branch": {"--delete": "-d", "--force": "-f"},
    "git clean": {"--force": "-f"},
    "git commit": {"--no-verify": "-n", "--all": "-a"},
    "git push": {"--delete": "-d", "--force": "-f"},
    "kubectl": {"--namespace": "-n", "--all-namespaces": "-A"},
    "npm": {"--global": "-g"},
    "rm": {"--recursive": "-r", "--force": "-f"},
}
_ALIASES = {
    "docker container": "docker",
    "docker image rm": "docker rmi",
    "docker volume remove": "docker volume rm",
    "npm add": "npm install",
    "npm i": "npm install",
    "npm rm": "npm uninstall",
    "pnpm i": "pnpm install",
}
_KUBERNETES_KINDS = {"ns": "namespace", "po": "pod", "deploy": "deployment", "svc": "service"}
_TAKE_ONE_DASH_OR_TWO = ("terraform", "tofu", "go")


def values_apart(words: Sequence[str]) -> list[str]:
    """`--base=main` and `-XDELETE` as two words each, and curl's `-sXDELETE` as three."""
    apart: list[str] = []
    for word in words:
        if words[0] == "curl" and (method := _METHOD_AFTER_OTHER_FLAGS.fullmatch(word)):
            apart += filter(None, (method[1], "-X", method[2]))
            continue
        joined = _FLAG_WITH_A_VALUE.fullmatch(word)
        apart += filter(None, joined.groups()) if joined else [word]
    return apart


def with_short_flags(words: Sequence[str]) -> list[str]:
    """`gh api --method=DELETE` as `gh api -X DELETE`. Only common commands are known."""
    words = values_apart(words)
    if words[0] in _TAKE_ONE_DASH_OR_TWO:
        return [re.sub(r"^--(?=\w)", "-", word) for word in words]
    if words[0] == "rm":
        words = [w.replace("R", "r") if re.fullmatch(r"-\w+", w) else w for w in words]
    short = _SHORT_FORMS.get(" ".join(words[:2])) or _SHORT_FORMS.get(words[0], {})
    return [short.get(word, word) for word in words]


def without_aliases(words: Sequence[str]) -> list[str]:
    """`npm i` as `npm install`, and `git push origin +main` with `--force`."""
    for length in (3, 2):
        if usual := _ALIASES.get(" ".join(words[:length])):
            return [*usual.split(), *words[length:]]
    if words[0] == "kubectl":
        return [_KUBERNETES_KINDS.get(word, word) for word in words]
    if words[0] == "chmod":
        return [re.sub(r"^0(?=[0-7]{3}$)", "", word) for word in words]
    if list(words[:2]) == ["git", "branch"] and {"-d", "-f"} <= set(with_short_flags(words)):
        return ["git", "branch", "-D", *(word for word in words[2:] if not word.startswith("-"))]
    if list(words[:2]) == ["git", "push"] and any(word.startswith("+") for word in words):
        return ["git", "push", "--force", *(word.removeprefix("+") for word in words[2:])]
    return list(words)
