"""Checks a page with axe and with the keyboard. A test that uses axe is marked `node` and `slow`."""

import shutil
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.commands import TIMEOUT

AXE = "axe-core@4.14.1"
PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 800}
_MAX_TABS = 200

_SERIOUS_VIOLATIONS = """async (options) => {
    const {violations} = await axe.run({...options, preload: false, resultTypes: ["violations"]});
    return violations.filter(({impact}) => ["serious", "critical"].includes(impact)).flatMap(({id, nodes}) =>
        nodes.map(node => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
}"""
# A key press makes the browser start from the top of the page, and draw the focus as it does for a keyboard.
_WATCH_THE_FOCUS = """() => {
    const controls = document.querySelectorAll("a[href], button, input, select, textarea, summary");
    window.unreached = new Set([...controls].filter(control =>
        control.checkVisibility() && !control.disabled && (control.type !== "radio" || control.checked)));
    document.addEventListener("focusin", ({target}) => {
        if (getComputedStyle(target).outlineStyle !== "none") unreached.delete(target);
    });
    return unreached.size;
}"""
_UNREACHED = "() => [...unreached].filter(control => control.isConnected).map(control => control.outerHTML)"


@cache
def _axe_source():
    npm = shutil.which("npm") or pytest.skip("axe is installed with npm, which is not on PATH.")
    with TemporaryDirectory() as folder:
        flags = "--no-audit", "--no-fund", "--prefer-offline", "--ignore-scripts", "--silent"
        subprocess.run([npm, "install", "--prefix", folder, *flags, AXE], check=True, timeout=TIMEOUT)
        return Path(folder, "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")


def accessibility_problems(page):
    """Returns what is wrong with a page that has just been opened, and leaves it dark and wide.

    The page must fit a phone, axe must find nothing serious there in the light theme nor in the contrast of
    the dark theme on a desktop, and Tab must reach every control and show that it has.
    """
    page.evaluate(f"() => {{ {_axe_source()} }}")
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="light")
    problems = page.evaluate(_SERIOUS_VIOLATIONS, {})
    if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
        problems.append("It is wider than a phone.")
    page.set_viewport_size(DESKTOP)
    page.emulate_media(color_scheme="dark")
    problems += page.evaluate(_SERIOUS_VIOLATIONS, {"runOnly": ["color-contrast", "link-in-text-block"]})
    problems += [f"Tab does not show {control[:200]}" for control in _controls_that_tab_misses(page)]
    return [f"{page.url}: {problem}" for problem in problems]


def _controls_that_tab_misses(page):
    controls = page.evaluate(_WATCH_THE_FOCUS)
    # The second lap is for stops that are not controls, and for controls before one that has the focus.
    for _ in range(3):
        for _ in range(controls):
            page.keyboard.press("Tab")
        if not (controls := len(missed := page.evaluate(_UNREACHED))):
            break
        controls += 10
    return missed


def tab_to(page, control):
    """Presses Tab until this locator has the focus, as someone without a mouse would."""
    element = control.element_handle()
    for _ in range(_MAX_TABS):
        if element.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {control} on {page.url}.")


def follow(page, control):
    """Reaches a link or a form's button with Tab, presses Enter, and waits for the next page."""
    tab_to(page, control)
    with page.expect_navigation():
        page.keyboard.press("Enter")
