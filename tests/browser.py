"""Starts real Chromium, and opens pages that must log no error and request nothing outside their site."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.commands import TIMEOUT

_EXECUTABLES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    # The certificate of the tests' nginx is self-signed.
    "--allow-insecure-localhost",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    """Yields a browser. Use it in a module's fixture, since Playwright cannot run twice in one thread."""
    found = next(filter(None, map(shutil.which, _EXECUTABLES)), None)
    if found is None:
        fail_or_skip = pytest.fail if os.environ.get("CI") else pytest.skip
        fail_or_skip("No Chromium is on PATH. Install one, as with: sudo apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=_FLAGS, timeout=TIMEOUT * 1000)


@contextmanager
def watched_page(browser, site, **options):
    """Yields a page, and then asserts that it logged no error and requested only URLs under `site`."""
    page, problems = browser.new_page(**options), []
    page.set_default_timeout(TIMEOUT * 1000)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url.startswith(site) or problems.append(request.url))
    try:
        yield page
    finally:
        page.close()
    assert problems == []
