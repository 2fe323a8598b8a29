"""Real Chromium, and pages that must log no error and ask for nothing outside their site."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.commands import PATIENCE

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    """For a module's fixture: Playwright cannot be started twice at once in one thread."""
    found = next(filter(None, map(shutil.which, _NAMES)), None)
    if found is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("No Chromium is on PATH. Install one, as with: sudo apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=_QUIET, timeout=PATIENCE * 1000)


@contextmanager
def watched_page(browser, site, **options):
    """`site` is what every address that the page asks for must begin with."""
    page, trouble = browser.new_page(**options), []
    page.set_default_timeout(PATIENCE * 1000)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url.startswith(site) or trouble.append(request.url))
    try:
        yield page
    finally:
        page.close()
    assert trouble == []
