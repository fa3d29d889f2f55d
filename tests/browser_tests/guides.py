"""Follows both guides, tap for tap, and takes their pictures: python -m tests.browser_tests.guides"""

import re
import shutil
from contextlib import chdir, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from playwright.sync_api import expect

from tests.app.running import app_process
from tests.browser import Visitors, card, chromium, dialog, fill, press, shows_track, tap
from tests.folders import own_folders
from tests.manual import ROOT
from vitae_ledger.cli.app import folders

SMALL_LAPTOP, TALL_PHONE = (1100, 760), (390, 780)


class Reader:
    """Someone with a guide open. Each word that it has in bold must be the next that they see on the page."""

    def __init__(self, page, guide, pictures):
        self.page, self._pictures = page, pictures
        text = (ROOT / "docs" / guide).read_text(encoding="utf-8")
        self.ahead = re.findall(r"\*\*(.+?)\*\*", text) + re.findall(r"pictures/([\w-]+)\.png", text)

    def _read(self, words):
        assert words == self.ahead.pop(0)

    def tap(self, words, name=None, role="button"):
        """`name` is the button's spoken name, where that says more than it shows."""
        self._read(words)
        within = dialog(self.page) if dialog(self.page).count() else self.page
        button = within.get_by_role(role, name=name or words, exact=True).first
        assert words.split()[0] in button.inner_text(), button.inner_text()
        press(within, name or words, role)

    def type(self, label, text):
        self._read(label)
        fill(self.page, **{label: text})

    def tick(self, label):
        self._read(label)
        dialog(self.page).get_by_label(label, exact=True).check()

    def is_told(self, words):
        expect(self.page.locator("#notice")).to_contain_text(words)
        expect(self.page.locator("dialog[open]")).to_have_count(0)

    def attack(self, attacker, target, weapon):
        self.tap("Attack", f"Attack: {attacker}")
        tap(dialog(self.page).get_by_label(target, exact=True))
        press(dialog(self.page), weapon)

    def open_a_blow(self, name):
        """Returns its number."""
        press(self.page, f"Why these wounds: {name}")
        number = dialog(self.page).get_by_role("link").last.inner_text()
        press(dialog(self.page), number, "link")
        return number

    def picture(self, name, **options):
        self.ahead.remove(name)
        self.page.screenshot(path=self._pictures / f"{name}.png", animations="disabled", **options)


@contextmanager
def _double_click(browser, faults, teller):
    """The Storyteller goes on reading, on the page that the app opens."""
    with app_process("--port", "0") as (_, links), closing(Visitors(browser, links)) as visitors:
        teller.page = visitors.blank(SMALL_LAPTOP)
        teller.page.goto(links["storyteller_url"])
        yield visitors
    faults += visitors.faults


def follow(browser, pictures):
    """As a user with no chronicle. Returns whatever the guides hold that was not followed."""
    teller, faults = Reader(None, "storyteller.md", pictures), []
    with _double_click(browser, faults, teller) as visitors:
        _begin(teller)
        ana = Reader(visitors.visit(visitors.blank(TALL_PHONE), _invite(teller)), "player.md", pictures)
        _spend_and_feed(teller, ana)
        _fight(teller, ana)
        _dispute(teller, ana)
        _overturn(teller, ana)
        _between_games(teller, ana)
        _flashback(teller, ana)
        _back_up_and_quit(teller)
    with _double_click(browser, faults, teller):
        _restore(teller)
    shutil.rmtree(folders.chronicles().parent)
    with _double_click(browser, faults, teller):
        _bring_back(teller)
    return faults + teller.ahead + ana.ahead


def _begin(teller):
    page = teller.page
    page.get_by_label("Title").fill("Chicago by Night")
    page.get_by_label("The first night").fill("1 March 1999")
    teller.tap("Begin")
    teller.tap("Add character")
    fill(page, Name="Zoë", Generation="10", Stamina="4", Dexterity="4", Melee="3")
    teller.type("Player", "Ana")
    teller.tap("Record")
    teller.is_told("Zoë joins")
    press(page, "Add character")
    fill(page, Name="Lucian", Player="Ben", Stamina="4")
    press(dialog(page), "Record")
    expect(card(page, "Lucian")).to_be_visible()
    _open_a_game_session(teller)
    expect(page.locator("#entries")).to_contain_text("this is game session 1")
    teller.picture("coterie")


def _open_a_game_session(teller):
    for words in ("Scene & time", "New game session", "Record"):
        teller.tap(words)
    teller.is_told("A new game session")


def _invite(teller):
    teller.tap("Chronicle", role="link")
    teller.tap("Invite")
    teller.tick("This Wi-Fi")
    teller.tap("Use this")
    fill(teller.page, Name="Ana")
    teller.tap("Make the link")
    expect(teller.page.get_by_role("img", name="QR code")).to_be_visible()
    link = dialog(teller.page).get_by_role("textbox").input_value()
    teller.tap("\N{MULTIPLICATION SIGN}", "Close")
    # Below the seats, the page shows this computer's own folders.
    seats = teller.page.get_by_role("region", name="Seats").bounding_box()
    teller.picture("invite", clip={"x": 0, "y": 0, "width": SMALL_LAPTOP[0], "height": seats["y"] + seats["height"]})
    return link


def _approval(teller):
    """The name of the button that approves the request that waits."""
    return f"Approve {teller.page.locator('#waiting a').first.inner_text()}"


def _spend_and_feed(teller, ana):
    ana.tap("Spend 1", "Spend 1: Zoë")
    expect(card(ana.page, "Zoë")).to_contain_text("12/13")
    ana.tap("Feed 1", "Feed 1: Zoë")
    expect(ana.page.locator("#mine")).to_contain_text("Waiting")
    ana.page.locator("#my-entries").scroll_into_view_if_needed()
    ana.picture("player-character")
    press(teller.page, _approval(teller))
    expect(card(ana.page, "Zoë")).to_contain_text("13/13")


def _fight(teller, ana):
    teller.tap("Fight", role="link")
    teller.tap("Scene", "Scene and time")
    teller.tap("New scene")
    teller.tap("Record")
    teller.is_told("A new scene")
    teller.tap("Scene", "Scene and time")
    teller.tap("Add extras")
    fill(teller.page, Name="Thug")
    teller.tap("Record")
    teller.is_told("Thug")
    teller.tap("Initiative")
    teller.tap("Let the ledger roll")
    teller.is_told("Initiative")
    teller.attack("Thug1", "Lucian", "Club")
    teller.is_told("Thug1 attacks Lucian")
    teller.tap("Hit", "Damage: Zoë")
    teller.tap("3 lethal")
    teller.is_told("Zoë is hit")
    ana.tap("Fight", role="link")
    ana.attack("Zoë", "Thug2", "Knife")
    teller.tap("Approve", _approval(teller))
    teller.is_told("Zoë attacks Thug2")
    ana.is_told("attack roll")
    expect(teller.page.locator("#entries")).to_contain_text("Approves request #14")
    teller.picture("fight")
    ana.picture("player-fight")
    teller.tap("Next turn")
    teller.is_told("A new turn")


def _dispute(teller, ana):
    blow = ana.open_a_blow("Zoë")
    ana.tap("Dispute", f"Dispute {blow}")
    fill(ana.page, Text="I was behind the door")
    ana.tap("Record")
    teller.tap("Let stand", f"Let stand {blow}")
    fill(teller.page, Text="The door was open")
    teller.tap("Record")
    teller.is_told("the ruling stands")
    ana.tap("Coterie", role="link")
    expect(ana.page.locator("#mine")).to_contain_text("The door was open")
    ana.page.locator("#mine").scroll_into_view_if_needed()
    ana.picture("player-dispute")


def _overturn(teller, ana):
    teller.tap("Coterie", role="link")
    teller.tap("Next night")
    teller.tap("Go ahead")
    teller.is_told("Dusk")
    teller.open_a_blow("Zoë")
    teller.tap("Undo the scene")
    fill(teller.page, Reason="They were warned")
    teller.tap("Preview")
    expect(dialog(teller.page).get_by_role("button", name="Go ahead")).to_be_visible()
    teller.picture("overturn")
    teller.tap("Go ahead")
    shows_track(card(teller.page, "Zoë"), "7 unmarked")
    ana.tap("Journal", role="link")
    ana.page.get_by_role("searchbox", name="Search, or go to").fill("warned")
    ana.page.keyboard.press("Enter")
    expect(ana.page.locator("#entries")).not_to_contain_text("Dusk")
    expect(ana.page.locator("#entries")).to_contain_text("Undo of the scene")


def _between_games(teller, ana):
    teller.tap("Scene & time")
    teller.tap("Let time pass")
    teller.tap("Record downtime")
    teller.is_told("Downtime: 7 days")
    _open_a_game_session(teller)
    expect(teller.page.locator("#previously")).to_contain_text("They were warned")
    teller.tap("Copy")
    expect(teller.page.locator("#previously")).to_contain_text("Copied")
    ana.tap("Replay", role="link")
    ana.tap("Recap")
    expect(dialog(ana.page)).to_contain_text("Previously, in Chicago by Night")
    press(dialog(ana.page), "Close")


def _flashback(teller, ana):
    press(teller.page, "Scene & time")
    tap(dialog(teller.page).get_by_text("Everything else"))
    press(dialog(teller.page), "Flashback")
    fill(teller.page, **{"Title": "The docks", "On the night of": "3 March 1999"})
    tap(dialog(teller.page).get_by_label("Zoë", exact=True))
    press(dialog(teller.page), "Record")
    expect(ana.page.locator("#moved")).to_contain_text("The docks, on 3 March 1999")
    ana.tap("Go there", role="link")
    ana.tap("\N{MINUS SIGN}1", "Spend 1: Zoë")
    ana.is_told("held, on 3 March 1999")


def _choose_the_folder(teller):
    teller.tap("Choose the folder")
    fill(teller.page, Folder=str(Path("stick").absolute()))
    teller.tap("Use this folder")
    expect(teller.page.locator("dialog[open]")).to_have_count(0)


def _back_up_and_quit(teller):
    teller.tap("Chronicle", role="link")
    _choose_the_folder(teller)
    teller.tap("Quit")
    teller.tap("Quit")
    expect(teller.page.locator("#news")).to_contain_text("Vitae has quit")


def _newest_backup(teller):
    """The name of its button."""
    return teller.page.locator("#found button").first.get_attribute("aria-label")


def _restore(teller):
    teller.tap("Chronicle", role="link")
    teller.tap("Restore a backup", role="link")
    teller.tap("Restore", _newest_backup(teller))
    expect(dialog(teller.page)).to_contain_text("would be lost")
    teller.tap("Restore")
    expect(teller.page.locator("#news")).to_contain_text("Chicago by Night is restored")


def _bring_back(teller):
    _choose_the_folder(teller)
    expect(teller.page.locator("#found li").first).to_contain_text("stick")
    teller.tap("Bring back", _newest_backup(teller))
    expect(teller.page.locator("#entries")).to_contain_text("Undo of the scene")


if __name__ == "__main__":
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        chromium() as launched,
        mock.patch.dict("os.environ", own_folders(Path(folder))),
    ):
        assert follow(launched, ROOT / "docs/pictures") == []
