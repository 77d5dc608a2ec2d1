"""Copies the pages into .site/pages for MkDocs, and checks or updates their tables of contents."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

REPO = Path(__file__).resolve().parents[3]
STAGE = REPO / ".site" / "pages"
PAGES = [
    page
    for pattern in (
        "README.md",
        "AGENTS.md",
        "docs/*.md",
        "lessons/README.md",
        "lessons/*/README.md",
    )
    for page in sorted(REPO.glob(pattern))
]
LONG = 120  # lines
DOCTOC = ["--yes", "doctoc@2.2.1", "--github", "--notitle", "--maxlevel", "2"]

_CONTENTS = re.compile(r"<!-- START doctoc.*?<!-- END doctoc.*?-->\n+", re.DOTALL)
_FENCE_OR_LINK = re.compile(
    r"^```.*?^```|\[([^][]+)\]\((?!https?:|#)([^)#\s]+)[^)]*\)", re.S | re.M
)


def stage() -> None:
    shutil.rmtree(STAGE, ignore_errors=True)
    shutil.copytree(REPO / "docs/images", STAGE / "docs/images")
    for page in PAGES:
        _copy(page, STAGE).write_text(_for_the_site(page), encoding="utf-8")


def with_fresh_contents() -> dict[Path, str]:
    """The text of each long page, once doctoc has been over a copy of it."""
    copies = {}
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        if page.parent != REPO and (text.count("\n") > LONG or _CONTENTS.search(text)):
            if not _CONTENTS.search(text):
                text = text.replace(
                    "\n## ", "\n<!-- START doctoc -->\n<!-- END doctoc -->\n\n## ", 1
                )
            copies[page] = _copy(page, REPO / ".site" / "contents")
            copies[page].write_text(text, encoding="utf-8", newline="\n")
    npx = shutil.which("npx") or sys.exit("The tables of contents need npx, from Node.js.")
    subprocess.run([npx, *DOCTOC, *copies.values()], check=True, stdout=subprocess.DEVNULL)
    return {page: copy.read_text(encoding="utf-8") for page, copy in copies.items()}


def _for_the_site(page: Path) -> str:
    """The theme has its own table of contents, and the site has no source files to link to."""

    def link(found: re.Match[str]) -> str:
        target = found[2] and (page.parent / found[2]).resolve()
        is_source = target and target.exists() and target not in PAGES and target.suffix != ".png"
        return found[1] if is_source else found[0]

    return _FENCE_OR_LINK.sub(link, _CONTENTS.sub("", page.read_text(encoding="utf-8")))


def _copy(page: Path, root: Path) -> Path:
    copy = root / page.relative_to(REPO)
    copy.parent.mkdir(parents=True, exist_ok=True)
    return copy


if __name__ == "__main__":
    stale = {p: text for p, text in with_fresh_contents().items() if text != p.read_text("utf-8")}
    if "--update" in sys.argv:
        for page, text in stale.items():
            page.write_text(text, encoding="utf-8", newline="\n")
    elif stale:
        names = ", ".join(str(page.relative_to(REPO)) for page in stale)
        sys.exit(f"Run `make docs-update`. The table of contents is out of date in {names}.")
    stage()
