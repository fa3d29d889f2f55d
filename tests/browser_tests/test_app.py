"""The app as a Storyteller with no terminal meets it."""

import os
import re
import shutil
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.app.running import app_process, as_an_older_version, names_in
from tests.browser import PHONE, Visitors, card, dialog, fill, press, stay_on_this_computer, tap
from tests.released import released_export, released_table
from tests.table import Table
from tests.web.serving import PATIENCE_SECONDS
from vitae_ledger.cli.app import folders

pytestmark = pytest.mark.slow


@contextmanager
def double_click(browser, **options):
    """The process, the page that it opens, and more visitors."""
    with app_process("--port", "0", **options) as (process, links), closing(Visitors(browser, links)) as visitors:
        page = visitors.blank()
        page.goto(links["storyteller_url"])
        yield process, page, visitors
    assert visitors.faults == []


def begin(page, title, name):
    page.get_by_label("Title").fill(title)
    press(page, "Begin")
    press(page, "Add character")
    fill(page, Name=name, Player="Ana", Generation="10")
    press(dialog(page), "Record")
    expect(card(page, name)).to_contain_text("13/13")


def under_chronicle(page, name, role="button"):
    press(page, "Chronicle", "link")
    press(page, name, role)


def shown_link(page):
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    link = dialog(page).get_by_role("textbox").input_value()
    press(dialog(page), "Close")
    return link


def anas_phone(page, visitors):
    under_chronicle(page, "Invite")
    # Only the app's first Invite asks.
    if "reach" in dialog(page).get_by_role("heading").inner_text():
        stay_on_this_computer(page)
    fill(page, Name="Ana")
    press(dialog(page), "Make the link")
    return visitors.visit(visitors.blank(PHONE), shown_link(page))


def spend(phone, name, leaving):
    press(phone, f"Spend 1: {name}")
    expect(card(phone, name)).to_contain_text(f"{leaving}/13")


def quit_on(page, process):
    under_chronicle(page, "Quit")
    press(dialog(page), "Quit")
    expect(page.locator("#news")).to_contain_text("Vitae has quit. Everything is backed up.")
    assert process.wait(PATIENCE_SECONDS) == 0
    expect(page.locator("#trouble")).to_be_hidden()


def import_file(page, file):
    page.locator("#restore input").set_input_files(file)
    press(page, "Import")


def test_one_of_two_is_restored_while_a_player_taps_and_both_come_back_on_a_new_computer(browser):
    with double_click(browser) as (process, page, visitors):
        begin(page, "Paris", "Odile")
        in_paris = anas_phone(page, visitors)
        spend(in_paris, "Odile", 12)
        press(page, "Another chronicle", "link")
        begin(page, "Chicago", "Zoe")
        phone = anas_phone(page, visitors)
        spend(phone, "Zoe", 12)
        with page.expect_download() as download:
            press(page, "Back up", "link")
        download.value.save_as(backup := download.value.suggested_filename)
        spend(phone, "Zoe", 11)
        press(page, "Restore a backup", "link")
        import_file(page, backup)
        expect(dialog(page)).to_contain_text("1 entry after #4 would be lost")
        expect(dialog(page)).to_contain_text("#5 Zoe uses blood")
        spend(phone, "Zoe", 10)
        # This tap is still on its way when the restore lands.
        phone.route("**/api/record*", lambda route: route.abort())
        press(phone, "Spend 1: Zoe")
        expect(phone.locator("#pending")).to_contain_text("Trying again")
        in_paris.evaluate("window.sameVisit = true")
        press(dialog(page), "Restore")
        expect(page.locator("#news")).to_contain_text("That took out 2 entries")
        expect(phone.locator("#news")).to_contain_text("restored this chronicle")
        phone.unroute("**/api/record*")
        expect(phone.locator("#pending")).to_contain_text("Still wanted?")
        expect(card(page, "Zoe")).to_contain_text("12/13")
        tap(phone.get_by_role("button", name=re.compile("^Record now")))
        expect(card(page, "Zoe")).to_contain_text("11/13")
        spend(in_paris, "Odile", 11)
        assert in_paris.evaluate("window.sameVisit")
        quit_on(page, process)
    stick = shutil.move(folders.usual_backups(), Path("stick").absolute())
    for folder in (".data", ".config"):
        shutil.rmtree(folder)
    with double_click(browser) as (process, page, visitors):
        press(page, "Choose the folder")
        for folder in folders.usual_backups().parents[:2]:
            press(dialog(page), "Up")
            expect(dialog(page).get_by_role("button", name="stick")).to_have_count(int(folder == stick.parent))
        press(dialog(page), "stick")
        expect(dialog(page).get_by_label("Folder")).to_have_value(str(stick))
        press(dialog(page), "Use this folder")
        for title, name in (("Chicago", "Zoe"), ("Paris", "Odile")):
            page.get_by_role("button", name=re.compile(f"^Bring back: {title}")).click()
            expect(page.locator("#news")).to_contain_text(f"Vitae made a copy of {title}")
            expect(card(page, name)).to_contain_text("11/13")
            under_chronicle(page, "Another chronicle", "link")
        expect(page.locator("#titles button")).to_have_count(2)


def test_an_open_page_shows_the_new_version_after_an_upgrade(browser):
    with double_click(browser, env=as_an_older_version()) as (old, page, _):
        begin(page, "Chicago", "Zoe")
        press(page, "Chronicle", "link")
        expect(page.get_by_role("heading", name="Vitae 0.0.9")).to_be_visible()
        page.evaluate("window.sameVisit = true")
        with app_process():
            expect(page.get_by_role("heading", name=f"Vitae {version('vitae-ledger')}")).to_be_visible()
            expect(page.locator("#chronicle-view")).to_contain_text("newest backup was made less than a minute ago")
            assert old.poll() == 0 and not page.evaluate("window.sameVisit")


def test_a_failed_backup_is_shown_and_quit_asks_and_the_tab_comes_back_at_the_next_start(browser):
    with double_click(browser) as (process, page, _):
        begin(page, "Chicago", "Zoe")
        under_chronicle(page, "Choose the folder")
        fill(page, Folder=str(Path("stick").absolute()))
        press(dialog(page), "Use this folder")
        expect(page.locator("#chronicle-view")).to_contain_text(f"{os.sep}stick")
        Path("stick").rename("unplugged")
        press(page, "Quit")
        press(dialog(page), "Quit")
        expect(dialog(page)).to_contain_text("Plug in its drive")
        press(dialog(page), "Leave it")
        expect(page.locator("#news")).to_contain_text("Chicago was not backed up")
        Path("unplugged").rename("stick")
        press(page, "Try again")
        expect(page.locator("#news")).to_be_empty()
        quit_on(page, process)
        with app_process():
            expect(page.get_by_role("button", name="Invite")).to_be_visible()


def test_the_owners_phone_gets_a_storytellers_seat_in_one_tap(browser):
    with double_click(browser) as (_, page, visitors):
        begin(page, "Chicago", "Zoe")
        under_chronicle(page, "Use my phone")
        stay_on_this_computer(page)
        link = shown_link(page)
        assert link.split("/")[2] == visitors.links["player_url"].split("/")[2]
        phone = visitors.visit(visitors.blank(PHONE), link)
        press(phone, "Chronicle", "link")
        expect(phone.get_by_role("link", name="Back up")).to_be_visible()
        expect(phone.get_by_role("button", name="Quit")).to_have_count(0)


def test_the_start_page_takes_an_older_ledger_an_export_and_one_of_several(browser):
    several = Table.begun("several.vitae")
    several("init Other")
    with double_click(browser) as (_, page, _):
        expect(page.locator("#restore")).to_contain_text(f"makes a copy in {folders.chronicles()}")
        for file, said in ((released_table().location, "made a copy"), (released_export(format=3), "need new links")):
            import_file(page, file)
            expect(page.locator("#news")).to_contain_text(said)
            under_chronicle(page, "Another chronicle", "link")
        import_file(page, several.location)
        press(dialog(page), "Other")
        expect(page.locator("#title")).to_have_text("Other")
    assert len(names_in(folders.chronicles())) == 3


def test_a_chronicle_that_cannot_be_read_leads_to_its_backups(browser):
    with double_click(browser) as (process, page, _):
        begin(page, "Chicago", "Zoe")
        quit_on(page, process)
    (file,) = folders.chronicles().iterdir()
    file.write_bytes(file.read_bytes().replace(b'"Zoe"', b'"Zed"'))
    with double_click(browser) as (_, page, _):
        page.get_by_role("link", name="Go to the start page").click()
        page.get_by_role("button", name=re.compile("^Restore: Chicago")).click()
        press(dialog(page), "Restore")
        expect(card(page, "Zoe")).to_be_visible()
