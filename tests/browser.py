"""A real `vitae serve`, and real Chromium to look at it."""

import argparse
import json
import math
import os
import shlex
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

from tests.required import missing
from tests.table import VITAE

PATIENCE_SECONDS = 30
LAPTOP, PHONE, SIDEWAYS = (1366, 768), (390, 664), (740, 340)
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
# 500 is QUICK_MILLISECONDS in outbox/pending-taps.js.
_STRETCH_HALF_SECONDS = """(longer) => {
  window.usualTimeout = setTimeout;
  window.setTimeout = (run, pause) => usualTimeout(run, pause === 500 ? longer : pause);
}"""
_UNWANTED_FEATURES = [
    # Each window would draw its address bar's menus, which take longer than the page.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "PreloadTopChromeWebUI"),
    # This list replaces Playwright's, so it repeats those that use the network or change how a page loads.
    *("AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints"),
    *("AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose"),
    *("HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "PaintHolding", "ThirdPartyStoragePartitioning"),
]


@contextmanager
def serving(table=None, port=0, *more):
    """The process, and the line that it printed. With no table, no ledger is named."""
    command = [*VITAE, *(["--ledger", table.location] if table else []), "serve", "--port", str(port), "--json", *more]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process, json.loads(process.stdout.readline() or process.stderr.read())
        finally:
            process.kill()


def workers_of(server):
    """The ids of its worker processes."""

    def read(path):
        # A thread or a child may end meanwhile.
        with suppress(OSError):
            return path.read_bytes()
        return b""

    children = [
        int(child) for path in Path(f"/proc/{server.pid}/task").glob("*/children") for child in read(path).split()
    ]
    return [child for child in children if b"spawn_main" in read(Path(f"/proc/{child}/cmdline"))]


@contextmanager
def chromiums():
    """A function that launches one, from a network namespace (None for this machine's own) and further arguments."""
    from playwright.sync_api import expect, sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or missing("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    # A proxy in the environment would be asked for every address but the loopback's.
    usual = [*_OFFLINE, f"--disable-features={','.join(_UNWANTED_FEATURES)}", "--no-proxy-server"]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:

        def launch(namespace=None, *arguments):
            path = _started_inside(namespace, program, Path(folder)) if namespace else program
            return playwright.chromium.launch(executable_path=path, args=[*usual, *arguments])

        yield launch


def _started_inside(namespace, program, folder):
    wrapper = folder / namespace.name
    if not wrapper.exists():
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([*namespace.command, program])} "$@"\n')
        wrapper.chmod(0o755)
    return wrapper


@contextmanager
def chromium():
    with chromiums() as launch:
        yield launch()


class Visitors:
    """Opens pages, each in a browser profile of its own, and collects whatever goes wrong in them."""

    def __init__(self, browser, links):
        self.links = links
        self.faults = []
        self._browser = browser
        self._pages = []

    def blank(self, screen=LAPTOP):
        page = self._browser.new_page(viewport={"width": screen[0], "height": screen[1]}, has_touch=screen != LAPTOP)
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda said: "Content Security Policy" in said.text and self.faults.append(said.text))
        self._pages.append(page)
        return page

    def visit(self, page, url):
        page.goto(url)
        page.locator("#entries .entry").first.wait_for(state="attached")
        return page

    def storyteller(self, screen=LAPTOP):
        return self.visit(self.blank(screen), self.links["storyteller_url"])

    def player(self, screen=LAPTOP):
        return self.visit(self.blank(screen), self.links["player_url"])

    def close(self):
        for page in self._pages:
            page.close()


def script(page, name):
    """The address from which the page has that script."""
    return urljoin(page.locator("script").evaluate("first => first.src"), name)


def middle(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


# Notes whether the page turned the last click away, and counts those that it did.
_NOTE_STRAYS = """() => {
    window.noting ??= addEventListener("click", () => {
        window.strayed = Boolean(document.querySelector(".hint.stray"));
        window.strays = (window.strays ?? 0) + window.strayed;
    }, true) ?? true;
}"""


def tap(target):
    """As a person does: if the page says that something had just come under the finger, look and tap again."""
    from playwright.sync_api import Error

    page = target.page
    page.evaluate(_NOTE_STRAYS)
    for _ in range(10):
        target.click()
        try:
            if not page.evaluate("window.strayed"):
                return
        except Error:
            # The tap has led to another page.
            return
        # Longer than the gaps in a run of taps.
        page.wait_for_timeout(1600 if target.evaluate("node => Boolean(node.closest('article'))") else 850)
    raise AssertionError(f"The page takes no tap on {target}.")


def read_habits(page):
    """Attack and Hunt ask what their character last used as they open. This waits for that, if one is open."""
    from playwright.sync_api import expect

    expect(page.locator("dialog[open] form[data-habits='asked']")).to_have_count(0)


def press(within, name, role="button"):
    """As a person does: two presses on one spot have a pause between them, or they would be a double tap."""
    target = within.get_by_role(role, name=name, exact=True).first
    read_habits(target.page)
    # What a first evening does not need is folded, in a menu.
    if (fold := target.page.locator("dialog[open] .rest:not([open]) > summary")).count() and not target.count():
        tap(fold)
    page, spot = target.page, middle(target)
    if math.dist(spot, getattr(page, "last_pressed", (-99, -99))) < 20:
        page.wait_for_timeout(850)
    page.last_pressed = spot
    view = role == "link" and target.evaluate("link => link.closest('nav') && link.hash.slice(1)")
    tap(target)
    if view:
        # The view changes a moment later. Until then, the next press would find its button in the old one.
        page.locator(f"body[data-view='{view}']").wait_for(state="attached")


@contextmanager
def waiting_for_refusal(page):
    """Keep a form open for its answer. It would close after half a second, which a busy machine can exceed."""
    page.evaluate(_STRETCH_HALF_SECONDS, PATIENCE_SECONDS * 1000)
    yield
    page.evaluate("() => { window.setTimeout = window.usualTimeout; }")


def fill(page, **values):
    """Boxes of the newest dialog, by their labels."""
    for label, value in values.items():
        dialog(page).get_by_label(label.replace("_", " "), exact=True).fill(value)


def stay_on_this_computer(page):
    """The answer to the question that the first link brings up."""
    dialog(page).get_by_label("This computer", exact=True).check()
    press(dialog(page), "Use this")


def shows_track(within, spoken):
    from playwright.sync_api import expect

    expect(within.locator(".track")).to_have_attribute("aria-label", spoken)


def card(page, name):
    return page.get_by_role("article", name=name, exact=True)


def entry(page, number):
    return page.locator(f"#entries .entry[data-key='{number}']")


def dialog(page):
    return page.locator("dialog[open]").last


def type_command(page, line):
    if not page.get_by_label("Command", exact=True).is_visible():
        page.locator("body").dispatch_event("keydown", {"key": "/"})
    page.get_by_label("Command", exact=True).fill(line)
    page.get_by_label("Command", exact=True).press("Enter")


def long_run(play, description, counted, usual):
    """The command line of a seeded run in Chromium, which prints what `play` counts."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(f"--{counted}", dest="length", type=int, default=usual)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    with TemporaryDirectory() as folder, chromium() as browser:
        os.environ["XDG_CONFIG_HOME"] = folder
        for name, count in sorted(play(browser, Path(folder), asked.length, asked.seed).items()):
            print(f"{count:6}  {name}")
