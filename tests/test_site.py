"""The site, as MkDocs builds it, in a browser."""

import runpy
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.browser import browsing, shows
from support.project import REPO

Site = runpy.run_path(str(REPO / "tools/skill-evals/scripts/site_pages.py"))["Site"]
TERMS = {"--resume": "gates", "one_of": "grading", "$between": "grading", "--max-cost": "gates"}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path):
    """The strict build fails on any dead link or anchor."""
    Site(tmp_path / ".site/pages").stage()
    (tmp_path / "mkdocs.yml").write_bytes((REPO / "mkdocs.yml").read_bytes())
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-sq"], cwd=tmp_path, check=True)
    handler = partial(QuietHandler, directory=tmp_path / ".site/html")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_search_copy_and_links(site):
    with browsing(site, permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        for term, manual_page in TERMS.items():
            page.goto(f"{site}/index.html")
            page.get_by_placeholder("Search").press_sequentially(term)
            found = page.locator(f".md-search-result__item:has(a[href*='docs/{manual_page}.html'])")
            found.wait_for()
            assert term in found.text_content()

        page.goto(f"{site}/index.html")
        page.locator(".highlight", has_text="Sure!").get_by_title("Copy to clipboard").click()
        assert page.evaluate("navigator.clipboard.readText()").splitlines() == [
            """echo 'Sure! {"urgency": "low"}' > reply.txt""",
            "skill-eval evals --cli 'cat reply.txt'",
        ]

        page.get_by_role("link", name="Apache-2.0").click()
        assert shows(page.locator("article"), "TERMS AND CONDITIONS")
        page.goto(f"{site}/lessons/01-agents-and-skills/index.html")
        page.get_by_role("link", name="1-1-first-edit").first.click()
        assert shows(page.locator("article"), "01-agents-and-skills/1-1-first-edit")
