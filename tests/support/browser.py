"""Opens pages in the system's Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def opened(path, **options):
    """The page, which must raise no error, open no alert and ask for no other file."""
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, NAMES)), None)
    if program is None:
        assert not os.getenv("SKILL_EVAL_NEEDS_BROWSER"), "Chromium is not on the PATH"
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        page, trouble = browser.new_page(**options), []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda alert: trouble.append(alert.dismiss() or alert.message))
        page.on("console", lambda said: said.type == "error" and trouble.append(said.text))
        page.on("request", lambda sent: sent.url != path.as_uri() and trouble.append(sent.url))
        page.goto(path.as_uri())
        yield page
        browser.close()
    assert trouble == []


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
