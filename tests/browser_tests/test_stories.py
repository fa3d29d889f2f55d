"""Whole evenings, with no terminal and no command box."""

from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser import (
    LAPTOP,
    PHONE,
    Visitors,
    card,
    dialog,
    entry,
    fill,
    press,
    serving,
    shows_track,
    stay_on_this_computer,
)
from tests.table import Table

pytestmark = pytest.mark.slow


def by_keyboard(within, name, role="button"):
    """As `press`, with Tab and Enter alone."""
    target = within.get_by_role(role, name=name, exact=True).first
    expect(target).to_be_visible()
    for tabs in range(200):
        if target.evaluate("element => element === document.activeElement"):
            if not tabs:
                # Two quick presses of Enter count as one.
                target.page.wait_for_timeout(450)
            return target.page.keyboard.press("Enter")
        target.page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {name}.")


@pytest.mark.parametrize(("screen", "use"), [(PHONE, press), (LAPTOP, by_keyboard)], ids=["phone", "laptop-keyboard"])
def test_a_chronicle_is_begun_played_disputed_corrected_and_replayed(browser, screen, use):
    with serving() as (_, links), closing(Visitors(browser, links)) as visitors:
        page = visitors.blank(screen)

        def send(button="Record"):
            use(dialog(page), button)
            expect(page.locator("dialog")).to_have_count(0)

        page.goto(links["storyteller_url"])
        page.get_by_label("Title").fill("Ashes")
        page.get_by_label("The first night").fill("1 March 1999")
        use(page, "Begin")
        use(page, "Add character")
        fill(page, Name="Zoe")
        send()
        for key in ("3 lethal", "2 aggravated"):
            use(page, "Damage: Zoe")
            use(page, key)
            expect(page.locator("#notice")).to_contain_text(key)
        use(page, "Spend 1: Zoe")
        use(page, "Blood 9 of 10, and why: Zoe")
        expect(dialog(page).get_by_role("row")).to_have_count(3)
        page.keyboard.press("Escape")

        use(page, "Why these wounds: Zoe")
        use(dialog(page), "#3", "link")
        use(dialog(page), "Dispute #3")
        fill(page, Text="She dodged")
        send()
        use(page.locator("#waiting"), "Overturn #3")
        fill(page, Text="She did")
        send("Gather with others")
        use(page, "Why these wounds: Zoe")
        use(dialog(page), "#4", "link")
        use(dialog(page), "Change #4")
        expect(dialog(page).get_by_label("Levels", exact=True)).to_have_value("2")
        fill(page, Levels="1", Reason="Only a graze")
        send("Gather with others")
        use(page, "Preview together")
        expect(dialog(page)).to_contain_text("All together")
        shows_track(card(page, "Zoe"), "2 aggravated, 3 lethal, 2 unmarked")
        send("Go ahead")
        shows_track(card(page, "Zoe"), "1 aggravated, 6 unmarked")
        expect(page.locator("#waiting, #gathered")).to_have_text(["", ""])

        use(page, "Go to a date")
        page.keyboard.type("2\n")
        shows_track(card(page, "Zoe"), "7 unmarked")
        use(page, "Replay", "link")
        use(page, "Play")
        shows_track(page.locator("#plots li"), "1 aggravated, 6 unmarked")
    assert visitors.faults == []
    assert {entry["via"] for entry in Table("chronicle.vitae")("log --all")["entries"]} == {"page"}


def test_two_players_and_a_storyteller_play_a_scene_and_the_bookmarks_outlive_the_server(browser, table):
    table("set lucian --player Sam\nadd Zoe --player Ana --blood 5\nadd Prince --npc --generation 6")
    with serving(table) as (_, links), closing(Visitors(browser, links)) as visitors:
        page, bookmarks = visitors.storyteller(), []
        press(page, "Chronicle", "link")
        # As on plain HTTP.
        page.evaluate("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
        for name in ("Sam", "Ana"):
            press(page, "Invite")
            if not bookmarks:
                stay_on_this_computer(page)
            fill(page, Name=name)
            press(page, "Make the link")
            expect(page.get_by_role("img", name="QR code")).to_be_visible()
            press(page, "Copy")
            expect(dialog(page)).to_contain_text("Copied.")
            bookmarks.append(dialog(page).get_by_role("textbox").input_value())
            press(dialog(page), "Close")
        press(page, "Players\u2019 shared link")
        expect(dialog(page).get_by_role("textbox")).to_have_value(links["player_url"])
        press(dialog(page), "Close")
        sam, ana = (visitors.visit(visitors.blank(PHONE), bookmark) for bookmark in bookmarks)
        expect(ana.locator("#own .card h3")).to_have_text(["Zoe"])
        expect(card(ana, "Prince")).to_contain_text("Seen from outside")
        expect(card(ana, "Lucian Vane").locator("footer")).to_have_count(0)

        press(sam, "Spend 1: Lucian Vane")
        expect(card(ana, "Lucian Vane")).to_contain_text("12/13")
        press(ana, "Feed 1: Zoe")
        expect(ana.locator("#mine")).to_contain_text("Waiting")
        press(page.locator("#waiting"), "Approve #9")
        expect(card(ana, "Zoe")).to_contain_text("6/10")
        expect(ana.locator("#mine")).to_contain_text("Approved")

        press(sam, "Journal", "link")
        press(sam, "Dispute #10")
        fill(sam, Text="There was nobody to feed on")
        press(dialog(sam), "Record")
        press(page.locator("#waiting"), "Let stand #10")
        press(dialog(page), "Record")
        expect(entry(sam, 11)).to_contain_text("The ruling stands")

        press(page, "Their view: Ana", "link")
        expect(card(page, "Prince")).to_contain_text("Seen from outside")
        expect(card(page, "Zoe").locator("footer")).to_have_count(0)
    assert visitors.faults == []

    with serving(table, urlsplit(bookmarks[0]).port) as (_, links), closing(Visitors(browser, links)) as visitors:
        for bookmark, name in zip(bookmarks, ("Lucian Vane", "Zoe"), strict=True):
            expect(visitors.visit(visitors.blank(PHONE), bookmark).locator("#own .card h3")).to_have_text([name])


def test_the_demo_is_tried_and_a_roster_and_a_rule_are_brought_in(browser):
    with serving() as (_, links), closing(Visitors(browser, links)) as visitors:
        page = visitors.blank()
        page.goto(links["storyteller_url"])
        press(page, "Try the demo")
        press(page, "Chronicle", "link")
        press(page, "Import characters")
        roster = {"name": "cast.csv", "mimeType": "text/csv", "buffer": "Name\nRené\n".encode("cp1252")}
        dialog(page).get_by_label("File", exact=True).set_input_files(roster)
        press(page, "Load")
        expect(dialog(page).get_by_role("alert")).to_contain_text("René")
        press(page, "Load")
        expect(page.locator("#notice")).to_contain_text("René")
        press(page, "See or change the rules")
        dialog(page).get_by_label("Full track").select_option("upgrades")
        press(page, "Change from now on")
        expect(page.locator("dialog")).to_have_count(0)
        with page.expect_download() as download:
            press(page, "Download the rules", "link")
        assert 'full_track = "upgrades"' in download.value.path().read_text()
        press(page, "Another chronicle", "link")
        page.get_by_label("Title").fill("Ours")
        press(page, "Begin")
        expect(page.locator("#title")).to_have_text("Ours")
    assert visitors.faults == []

    with serving() as (_, links), closing(Visitors(browser, links)) as visitors:
        page = visitors.blank()
        page.goto(links["storyteller_url"])
        press(page, "Ashes on the Lake")
        expect(card(page, "René")).to_be_visible()
    assert visitors.faults == []
