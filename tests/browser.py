"""A real `vitae serve`, and real Chromium to look at it."""

import json
import shutil
import subprocess
from contextlib import contextmanager

from tests.required import missing
from tests.table import VITAE

PATIENCE_SECONDS = 30
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@contextmanager
def serving(table):
    """The process, and the line that it printed."""
    command = [*VITAE, "--ledger", table.location, "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process, json.loads(process.stdout.readline() or process.stderr.read())
        finally:
            process.kill()


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        missing("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFFLINE)


class Visitors:
    """Opens pages, each in a browser profile of its own, and collects whatever goes wrong in them."""

    def __init__(self, browser, links):
        self.links = links
        self.faults = []
        self._browser = browser
        self._pages = []

    def blank(self, *, phone_width=None):
        screen = {"width": phone_width, "height": 740} if phone_width else {"width": 1440, "height": 900}
        page = self._browser.new_page(viewport=screen, has_touch=bool(phone_width))
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda said: "Content Security Policy" in said.text and self.faults.append(said.text))
        self._pages.append(page)
        return page

    def visit(self, page, role):
        page.goto(self.links[f"{role}_url"])
        page.locator("#entries .entry").first.wait_for(state="attached")
        return page

    def storyteller(self, **screen):
        return self.visit(self.blank(**screen), "storyteller")

    def player(self, **screen):
        return self.visit(self.blank(**screen), "player")

    def close(self):
        for page in self._pages:
            page.close()


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def card(page, name):
    return page.get_by_role("article", name=name, exact=True)


def entry(page, number):
    return page.locator(f"#entries .entry[data-key='{number}']")


def dialog(page):
    return page.locator("dialog[open]").last


def type_command(page, line):
    page.get_by_label("Command").fill(line)
    page.get_by_label("Command").press("Enter")
