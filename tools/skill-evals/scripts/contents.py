"""Checks the table of contents of each long page or, with --update, rewrites it. Needs Node.js."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from site_pages import CONTENTS, PAGES, REPO

LONG = 120  # lines
DOCTOC = ["--yes", "doctoc@2.2.1", "--github", "--notitle", "--maxlevel", "2"]
_EMPTY = "\n<!-- START doctoc -->\n<!-- END doctoc -->\n\n## "


def with_fresh_contents(scratch: Path) -> dict[Path, str]:
    """The text of each long page, once doctoc has been over a copy of it."""
    copies = {}
    for number, page in enumerate(PAGES):
        text = page.read_text(encoding="utf-8")
        if page.parent != REPO and (text.count("\n") > LONG or CONTENTS.search(text)):
            if not CONTENTS.search(text):
                text = text.replace("\n## ", _EMPTY, 1)
            copies[page] = scratch / f"{number}.md"
            copies[page].write_text(text, encoding="utf-8", newline="\n")
    npx = shutil.which("npx") or sys.exit("The tables of contents need npx, from Node.js.")
    subprocess.run([npx, *DOCTOC, *copies.values()], check=True, stdout=subprocess.DEVNULL)
    return {page: copy.read_text(encoding="utf-8") for page, copy in copies.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fresh = with_fresh_contents(Path(folder))
    stale = {page: text for page, text in fresh.items() if text != page.read_text("utf-8")}
    if "--update" in sys.argv:
        for page, text in stale.items():
            page.write_text(text, encoding="utf-8", newline="\n")
    elif stale:
        names = ", ".join(str(page.relative_to(REPO)) for page in stale)
        sys.exit(f"Run `make docs-update`. The table of contents is out of date in {names}.")
