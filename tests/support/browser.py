"""Opens pages in the system's Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PHONE = {"viewport": {"width": 360, "height": 700}}


@contextmanager
def browsing(allowed, **options):
    """A browser whose pages must raise no error, open no alert and ask for nothing else."""
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, NAMES)), None)
    if program is None:
        assert not os.getenv("SKILL_EVAL_NEEDS_BROWSER"), "Chromium is not on the PATH"
        pytest.skip("needs Chromium on the PATH")
    trouble = []

    def on_console(said):
        # The browser itself reports each request that a server refuses.
        if said.type == "error" and not said.text.startswith("Failed to load resource"):
            trouble.append(said.text)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        context = browser.new_context(**options)
        context.on("weberror", lambda raised: trouble.append(raised.error))
        context.on("dialog", lambda alert: trouble.append(alert.dismiss() or alert.message))
        context.on("console", on_console)
        context.on("request", lambda sent: sent.url.startswith(allowed) or trouble.append(sent.url))
        yield context
        browser.close()
    assert trouble == []


@contextmanager
def opened(path, address="", **options):
    with browsing(path.as_uri(), **options) as context:
        page = context.new_page()
        page.goto(path.as_uri() + address)
        yield page


def shows(locator, text):
    """Waits until the text is there. The limit only keeps a broken test from hanging."""
    from playwright.sync_api import expect

    expect(locator).to_contain_text(text, use_inner_text=True, timeout=30_000)
    return True


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def tab_to(page, text):
    """Presses Tab until the focus is on a control with that text or label."""
    name = "(e => e.ariaLabel ?? e.labels?.[0]?.innerText ?? e.innerText)(document.activeElement)"
    for _ in range(200):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement !== document.body") and text in page.evaluate(
            name
        ):
            return
    raise AssertionError(f"Tab never reaches {text!r}")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def has_no_markup(page):
    """That of `support.hostile`."""
    return page.locator("img, b:text-is('bold'), b:text-is('b')").count() == 0
