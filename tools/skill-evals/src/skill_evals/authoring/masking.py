"""Takes keys and home paths out of text that is about to be committed.

Keys are known by their usual shapes, by the names that they stand under, and from the environment.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skill_evals.models.secrets import Redactor

MASK = "[redacted]"
HOME = "~"

_SHAPES = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_|npm_|pypi-"
    r"|AIza|ya29\.|dckr_pat_|nvapi-|gsk_|xai-)[\w-]{12,}"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    r"|(?<=hooks\.slack\.com/services/)[\w/]+",
    re.DOTALL,
)
_SECRET_NAME = (
    r"(?:(?:api|access|account|secret|private|signing|auth)[_-]?key|token|secret|credentials?"
    r"|passw(?:or)?d|passphrase|(?<=_)(?:pass|pwd|key))(?:[_-]\w{1,20}){0,2}"
)
_IS_SET_TO = rf"""{_SECRET_NAME}\\?["']?[ \t]*[:=][ \t]*"""
# In each of these, the group is what comes before the secret.
_AFTER_A_NAME = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(\b(?:Bearer|Basic|Authorization: token) )(?=[\w./+=-]*[\d=])[\w./+=-]{8,}",
        rf"""({_IS_SET_TO}\\?")[^"$\n][^"\n]{{3,}}?(?=\\?")""",
        rf"({_IS_SET_TO}')[^'$\n][^'\n]{{3,}}(?=')",
        rf"""({_IS_SET_TO})[^\s"'\\,;$<\[][^\s"'\\,;]{{5,}}""",
        rf"""({_SECRET_NAME}\\?",\s*\\?"value\\?":\s*\\?")[^"\\]+""",
        rf"""({_SECRET_NAME} (?:is|was) ["'`]?)(?=\S*[^\sa-z.,]|\S{{16}})"""
        rf"""[^\s"'`\[]{{7,}}[^\s"'`.,]""",
        rf"""(--[\w-]{{0,30}}{_SECRET_NAME} ["']?)[^\s"'$-][^\s"']{{5,}}""",
        r"""(\bCookie: )[^\n"']+""",
        r"(\bmysql\w* (?:\S+ ){0,8}-p)\S+",
        r"(://[^\s/:@]{0,100}:)[^\s/@]{1,500}(?=@)",
        r"""((?<!\S)(?:-u|--user) ["']?[^\s:]{1,100}:)[^\s"']{6,}""",
    )
]
_HOMES = re.compile(
    r"(?:(?<![\w./~-])|(?<=file://)|(?<=\\n))"
    r"""(?:(?:(?:/[\w.-]+){0,6}?/(?:home|Users)|[A-Z]:[\\/]+Users)[\\/]+[^\s\\/"':;,)]+"""
    r"|/root\b(?![.-]\w))"
)


@dataclass(frozen=True)
class Masker:
    """`folder` is the project's, which becomes the workspace."""

    folder: str = ""
    _redact: Redactor = field(default_factory=Redactor)

    def text(self, text: str) -> str:
        text = _SHAPES.sub(MASK, self._redact(text))
        for pattern in _AFTER_A_NAME:
            text = pattern.sub(rf"\1{MASK}", text)
        for path, name in ((self.folder, "."), (str(Path.home()), HOME)):
            if len(path) > 1:
                text = re.sub(rf"(?<![\w.]){re.escape(path)}(?![\w-])", name, text)
        return _HOMES.sub(HOME, text)

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self._member(key, each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self.value, value))
        return self.text(value) if isinstance(value, str) else value

    def _member(self, key: str, value: Any) -> Any:
        is_a_secret = isinstance(value, str) and re.search(f"{_SECRET_NAME}$", key, re.IGNORECASE)
        return MASK if is_a_secret else self.value(value)
