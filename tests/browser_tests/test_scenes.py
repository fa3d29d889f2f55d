"""Scenes that begin, move on and end while people are playing in them."""

import pytest
from playwright.sync_api import expect

from tests.browser import card, dialog, fill, press
from tests.browser_tests.test_fights import phones

pytestmark = pytest.mark.slow


@pytest.fixture
def table(prepare_file):
    return prepare_file("""
        add Lucian --player Sam --generation 10
        add Zoe --player Ana
        seat Sam
        seat Ana
        night
        night
    """)


def blood(table, arguments="lucian"):
    return table.character(arguments)["blood"]


def on_view(phone):
    return phone.page.locator("#scenes [aria-pressed=true]")


def told(phone, words):
    expect(phone.page.locator("#moved")).to_contain_text(words)


def test_a_player_follows_a_flashback_and_its_end_takes_no_tap(table, visitors):
    teller, sam, ana = phones(table, visitors, "Sam", "Ana")
    table("scene Docks --with lucian --on 1999-03-01")
    told(sam, "Lucian is now in Docks, on 1 March 1999.")
    expect(on_view(sam)).to_have_text("Docks · 1 March 1999")
    expect(on_view(ana)).to_have_text("Main scene")
    sam.tap("OK")
    sam.record("uses blood", "Spend 1: Lucian")
    teller.tap("Docks · 1 March 1999")

    table("scene --end Docks --yes")
    before = blood(table)
    told(sam, "Docks has ended. Lucian is now in the main scene, on 3 March 1999.")
    told(teller, "Docks has ended. This is now the main scene")
    sam.page.reload()
    for phone in (sam, teller):
        phone.tap("Spend 1: Lucian")
        expect(phone.page.locator(".hint")).to_contain_text("that tap did nothing")
    expect(ana.page.locator("#moved")).to_be_hidden()
    sam.tap("OK")
    sam.record("uses blood", "Spend 1: Lucian")
    assert blood(table) == before - 1


def test_a_player_follows_a_side_scene_and_is_led_to_it_once_it_stays_behind(table, visitors):
    _, sam = phones(table, visitors, "Sam")
    table("scene Roof --with zoe\njoin lucian --in Roof")
    told(sam, "Lucian is now in Roof, on 3 March 1999.")
    expect(on_view(sam)).to_have_text("Roof")
    sam.tap("OK")
    press(sam.page, "Coterie", "link")
    table("night --keep-scenes")
    expect(card(sam.page, "Lucian")).to_contain_text("also in Roof, on 3 March 1999")
    press(sam.page, "Go there", "link")
    expect(on_view(sam)).to_have_text("Roof · 3 March 1999")
    expect(sam.page.locator("#moved")).to_be_hidden()


def open_a_spend(phone):
    phone.tap("More: Lucian", "Spend")
    fill(phone.page, Points="2")


@pytest.mark.parametrize("who", [0, 1], ids=["storyteller", "player"])
def test_an_open_form_lands_in_its_own_scene_or_nowhere(table, visitors, who):
    table("scene Roof --with lucian")
    phone = phones(table, visitors, "Sam")[who]
    phone.tap("Roof")
    open_a_spend(phone)
    table("night --keep-scenes")
    expect(on_view(phone)).to_contain_text("3 March")
    tonight, there = blood(table), blood(table, "--in Roof")
    phone.record("uses blood", "Record")
    assert (blood(table), blood(table, "--in Roof")) == (tonight, there - 2)

    if who:
        phone.tap("OK")
    open_a_spend(phone)
    table("scene --end Roof --discard --yes\nscene Roof --with lucian --on 1999-03-02")
    told(phone, "now")
    phone.tap("Record")
    expect(dialog(phone.page)).to_contain_text("The scene that it was meant for has ended.")
    phone.tap("Close", "OK", "Main scene")

    open_a_spend(phone)
    table("night")
    expect(phone.page.locator("#tonight")).to_contain_text("5 March")
    phone.tap("Record")
    expect(phone.page.locator("#pending")).to_contain_text("Still wanted?")
    assert blood(table) == tonight - 1


def test_a_tap_that_waits_in_the_outbox_stays_in_its_scene(table, visitors):
    table("scene Roof --with lucian")
    _, sam = phones(table, visitors, "Sam")
    sam.page.route("**/api/record?*", lambda route: route.abort())
    sam.tap("Spend 1: Lucian")
    expect(sam.page.locator("#pending")).to_contain_text("Trying again")
    table("scene --end Roof\nscene Roof --with lucian")
    before = blood(table)
    sam.page.unroute("**/api/record?*")
    expect(sam.page.locator("#pending")).to_contain_text("The scene that it was meant for has ended.")
    assert blood(table) == before
