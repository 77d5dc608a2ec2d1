"""What the author of a phrase or a pattern may have meant, apart from what it says."""

import re
from array import array
from collections.abc import Iterator
from contextlib import suppress

from skill_evals.checks.matchers import patterns
from skill_evals.checks.matchers.dialects import Dialect
from skill_evals.core.formatting import fold

_FENCE = re.compile(r"(`{3,}|~{3,})\w*\n(.+)\n\1", re.DOTALL)
_QUOTES = re.compile(r"""(["'`])((?=.*\w).+)\1""", re.DOTALL)
_SLASHES = re.compile(r"/(.+)/([gimsu]*)", re.DOTALL)
_DOUBLED_ESCAPE = re.compile(r"\\\\[dDsSwWb.()\[{*+?$|]")
_MEANT_BACKSLASH = re.compile(r"\[\^?\\\\\]")
_TAG = re.compile(r"(?:(?<![^ ^=])|(?<=\(\?[ims]\)))\[([A-Za-z][A-Za-z ]{2,})\](?![^ :.])")
_COMMON_TAGS = (
    *("bug", "debug", "done", "draft", "fail", "failed", "fix", "fixme", "info", "major", "minor"),
    *("new", "note", "skip", "urgent", "warn", "wip"),
    *("breaking", "chore", "docs", "feat", "redacted", "security"),
)
_HALVED = r"with single backslashes. Write half as many or, for a real backslash, [\\]"
WRAPPED = (
    r"a line ends between its words. To forbid that too, use a pattern with \s+ for each space"
)
_B_AT_A_SIGN = r"\\b(?=(?:\((?:\?:)?)?(?:[-@#]|\\[$.]))|(?<=\w[%:])\\b"
# As in `\bC\+\+\b`, `\b(100%|sure)\b` and `\b(free|\$100)\b`.
_B_AT_A_CHOICES_SIGN = (
    r"(?:\w[%#]|\w(?:\\[.+()])+)(?:\)?\\b|\|[^()]*\)\\b)|\\b\([^()]*\|(?:[-@#]|\\\$)"
)
_DOLLAR_BEFORE_MORE = r"(?<!\\)\$(?=[\w{\[]|\\[dw{(]|\((?!\?))"
# Slips of notation: the sign of each, what was written and what was meant.
_SLIPS = (
    (r"[\w:]\\\|[\w-]", r"\\\|", "|", "with no backslash before its |"),
    (r"\\<\w.*\w\\>", r"\\[<>]", r"\\b", r"with \b for \< and \>"),
    (
        _B_AT_A_SIGN,
        _B_AT_A_SIGN,
        "",
        r"without the \b at its sign. There \b asks for a letter beside it",
    ),
    (r"(?:\]|\\d)\\\{\d+\\\}", r"\\([{}])", r"\1", "with no backslash before its braces"),
    (r"\w \| \w", r" \| ", r"\\b|\\b", "with no spaces around its |"),
    (r"\{\d+, \d+\}", r"(\{\d+,) ", r"\1", "with no space in its braces"),
    (_B_AT_A_CHOICES_SIGN, r"\\b", r"(?:(?<!\\w)|(?!\\w))", r"without the \b beside its sign"),
    (_DOLLAR_BEFORE_MORE, _DOLLAR_BEFORE_MORE, r"\\$", r"with \$ for its $, which ends a text"),
    (r"\w\| \w", r"\| ", r"|\\b", "with no space after its |. YAML makes one of a line break"),
)
_CHOICE = re.compile(r"(?:\([^()]*\)|\[[^\[\]]*\]|[^|])+")  # Between the outermost bars.
_A_GLOB = re.compile(r"(?=.*\*)(?=.*[A-Za-z]{2})[\w./* -]+")
_STAR_OF_CODE = re.compile(r" \*|\* |^\*+\w+$|\*\*(?!/|$)")  # `SELECT *`, `*args`, `**bold**`
_MAY_BE_A_PATTERN = re.compile(r"^\(\?i\)|^\^[A-Za-z]{3}|[a-z]\?[a-z]")
_BULLET = re.compile(r"^\s*[-*] ")
_A_FULL_LINE = 60  # Characters. A shorter line was ended on purpose.
_BY_LINE = "if ^ and $ stood for each line. For that, add {}. For the whole text, write {}"
_ANCHOR_FIXES = {
    Dialect.PYTHON: ("(?m)", r"\A or \Z"),
    Dialect.JAVASCRIPT: ("the flag m", "(?<![^]) for ^ or (?![^]) for $"),
    Dialect.GO: ("(?m)", r"\A or \z"),
    Dialect.DOTNET: ("(?m)", r"\A or \z"),
}


def looks_like_a_pattern(phrase: str) -> bool:
    return re.search(r"\w\|\w|\.[*+]|\][*+{]|\\[dswb.()\[\]$*+?|{}]", phrase) is not None


def matches_as_a_pattern(phrase: str, text: str, flags: str) -> str | None:
    """Says so, if plain text such as `TODO|FIXME` or `apolog*` would match as a pattern."""
    if looks_like_a_pattern(phrase) and not patterns.pattern_fault(phrase):
        pattern = phrase
    elif _A_GLOB.fullmatch(phrase) and not _STAR_OF_CODE.search(phrase):
        parts = map(re.escape, re.split(r"\*+", phrase.replace("**/", "")))
        pattern = r"(?<!\w)" + r"[\w./-]*".join(parts) + r"(?!\.?\w)"
    elif slashed := re.fullmatch(r"/(.+)/i", phrase):
        pattern = f"(?i){re.escape(slashed[1])}"
    elif _MAY_BE_A_PATTERN.search(phrase) and not patterns.pattern_fault(phrase):
        pattern, flags = phrase, flags + "m"
    else:
        return None
    with suppress(TimeoutError):
        if (patterns.search(pattern, text, flags) or "").strip():
            return "the phrase is plain text, and would match as a pattern"
    return None


def unwrapped(text: str, sought: str) -> str:
    """With a space for each line break that only ends a full line. A pattern may be about lines."""
    has_words = re.search(r"\w [\w-]", sought)
    if not has_words or re.search(r"(?<!\\)(?:\.[*+{]|[$^])|\\n", sought):
        return text
    return re.sub(rf"(?<=.{{{_A_FULL_LINE}}}) ?\n[ \t>]*(?=-*\w)", " ", text)


def without_emphasis(text: str) -> str:
    """The marks of Markdown and HTML part the words of "a **full** refund"."""
    text = re.sub(r"</?(?:[biua]|em|strong|span|mark|code)(?: [^<>]{0,200})?>", "", text)
    return without_markdown_emphasis(text)


def without_markdown_emphasis(text: str) -> str:
    text = re.sub(r"(\*{1,3}|`)([\w$#-][^*`\n]{0,200})\1", r"\2", text)
    return re.sub(r"(?<= )_([^\W_][^_\n]{0,200})_(?!\w)", r"\1", text)


def bare_label(label: str) -> str:
    """What `not_planned`, `Not planned.` and `**not-planned**` have in common."""
    bare = label.strip(" *`\"'").lstrip("#@").rstrip(".!")
    return fold(re.sub(r"(?<=[^\W\d])[-_](?=[^\W\d])", " ", bare))


def spelt_otherwise(key: str, text: str) -> str | None:
    """Finds "Node.js" for `node_js`, "can't" for `cant` and "API key" for `apiKey`."""
    words = re.split(r"[-_ ]+|(?<=[a-z])(?=[A-Z])", key)
    forms = (re.sub(r"(?<=n)t$|js$", r"['\\u2019.]?\g<0>", re.escape(word)) for word in words)
    found = re.search(rf"(?i)(?<!\w){'[-_./ ]'.join(forms)}(?!\w)", text)
    return found[0] if found else None


def tag_in_brackets(pattern: str) -> str | None:
    """Such as `[WIP]`, which stands for any one of its letters. `[HML]` is meant that way."""
    for found in _TAG.finditer(pattern):
        word = found[1].lower()
        has_a_letter_twice = len(set(found[1])) < len(word)
        if has_a_letter_twice or word in _COMMON_TAGS:
            return found[0]
    return None


def has_half_an_emoji(pattern: str) -> bool:
    return re.search(r"\\u[dD][89abAB]\w\w|[\ud800-\udbff]", pattern) is not None


def as_javascript_sees_it(text: str) -> str:
    """With each character beyond U+FFFF as its two halves."""
    return "".join(map(chr, array("H", text.encode("utf-16", "surrogatepass"))[1:]))


def is_on_how_it_is_saved(pattern: str) -> bool:
    """Whether it seeks only a carriage return or a byte-order mark."""
    return re.fullmatch(r"(?:\\r|\r)(?:\\n|\n|\$)?|\^?(?i:\\ufeff|\ufeff)", pattern) is not None


def of_a_phrase(phrase: str) -> Iterator[tuple[str, str]]:
    """Each other reading, with the words that say how it differs."""
    if phrase.strip("\n") not in ("", phrase):
        phrase = phrase.strip("\n")
        yield phrase, "without the line break at its end"
    if fenced := _FENCE.fullmatch(phrase):
        phrase = fenced[2]
        yield phrase, "without the code fence around it"
    if re.search(r"\w\u2019\w", phrase):
        yield phrase.replace("\u2019", "'"), "with a straight apostrophe"
    if quoted := _QUOTES.fullmatch(phrase):
        yield (
            quoted[2],
            f"without the quotes around it. To mean them, use a pattern with [{quoted[1]}]",
        )


def of_a_pattern(pattern: str, flags: str) -> Iterator[tuple[str, str, str]]:
    """As for a phrase, each with its flags."""
    for reading, how in of_a_phrase(pattern):
        pattern = reading
        yield pattern, flags, how
    if _is_escaped_twice(pattern):
        pattern = pattern.replace("\\\\", "\\")
        yield pattern, flags, _HALVED
    for sign, written, meant, how in _SLIPS:
        if re.search(sign, pattern):
            yield re.sub(written, meant, pattern), flags, how
    # With no flag and no operator, `/tmp/` is more likely a path.
    slashed = _SLASHES.fullmatch(pattern)
    if slashed and (slashed[2] or re.search(r"[|\\^$*+?\[]", slashed[1])):
        yield slashed[1], flags + slashed[2], "without the slashes around it"
    if len(lines := pattern.splitlines()) > 1:
        for line in filter(str.strip, lines):
            yield (
                _BULLET.sub("", line).strip(),
                flags,
                "if each of its lines were a pattern",
            )


def is_there_as_plain_text(pattern: str, flags: str, text: str) -> bool:
    """As one of the choices in `(?i)eval(x)|exec(x)` may be."""
    if pattern in text:
        return True
    if inline := re.match(r"\(\?([ims]+)\)", pattern):
        pattern, flags = pattern[inline.end() :], flags + inline[1]
    prepare = str.lower if "i" in flags else str
    if enclosed := re.fullmatch(r"(?:\\b)?\((?:\?:)?(.*\|.*)\)(?:\\b)?", pattern):
        pattern = enclosed[1]
    choices = (each.removeprefix(r"\b").removesuffix(r"\b") for each in _CHOICE.findall(pattern))
    has_a_sign = re.compile(r"(?=.*\w\w)(?=.*[$*+?(\[])[^\\]*").fullmatch
    return any(prepare(each) in prepare(text) for each in filter(has_a_sign, choices))


def is_of_another_dialect(pattern: str, flags: str, dialect: Dialect) -> bool:
    r"""To JavaScript, `\A` is a letter, and `\p{Lu}` is plain text without the flag u."""
    signs = r"\\[AZz]|\[\[:\w+:\]" + ("" if "u" in flags else r"|\\[pP]\{")
    return dialect is Dialect.JAVASCRIPT and re.search(signs, pattern) is not None


def by_line(pattern: str, flags: str, dialect: Dialect) -> Iterator[tuple[str, str, str]]:
    """The pattern and its other readings, with `^` and `$` at each line."""
    for reading, its_flags, _ in [(pattern, flags, ""), *of_a_pattern(pattern, flags)]:
        # `^(?!Done)` is about the whole text, and nearly any later line would fit it.
        if "m" not in its_flags and re.search(r"[$^]", reading) and "(?!" not in reading:
            yield reading, its_flags + "m", _BY_LINE.format(*_ANCHOR_FIXES[dialect])


def _is_escaped_twice(pattern: str) -> bool:
    has_a_single = "\\" in pattern.replace("\\\\", "")
    if has_a_single or _MEANT_BACKSLASH.search(pattern):
        return False
    return _DOUBLED_ESCAPE.search(pattern) is not None
