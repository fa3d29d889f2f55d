"""Scenes that begin, move on and end while people are playing in them."""

import pytest
from playwright.sync_api import expect

from tests.browser import card, dialog, fill, press, waiting_for_refusal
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
    with waiting_for_refusal(phone.page):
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


def test_the_end_of_a_flashback_offers_to_rouse_its_sleeper(table, visitors):
    table("advance 1 years --downtime --yes\nscene Duel --with lucian --on 1999-03-02")
    table("damage lucian 8 lethal --in Duel")
    (teller,) = phones(table, visitors)
    teller.tap("Duel · 2 March 1999", "End Duel")
    expect(dialog(teller.page)).to_contain_text("in torpor")
    teller.tap("Rouse the sleepers")
    expect(dialog(teller.page)).to_contain_text("roused")
    expect(dialog(teller.page).get_by_role("button", name="Rouse the sleepers")).to_have_count(0)
    assert table("status")["scenes"]
    teller.record("Duel", "Go ahead")
    assert table.character("lucian")["state"] != "torpor"
    expect(teller.page.locator("#moved")).to_be_hidden()

    teller.record("Undo", "Undo", "Go ahead")
    assert table.character("--in Duel")["state"] == "torpor"
    assert table("awakenings")["attempts"] == []


def test_a_private_thread_is_played_over_three_nights_beside_another(table, visitors):
    table("night")
    teller, sam, ana = phones(table, visitors, "Sam", "Ana")
    threads = {"Pact": (sam, "Lucian", "Sabbat"), "Docks": (ana, "Zoe", "smugglers")}
    for title, (_, name, _) in threads.items():
        teller.tap("Scene and time", "Flashback", f".{name}")
        fill(teller.page, Title=title, On_the_night_of="1999-03-01")
        teller.tap(".Private")
        teller.record(title, "Record")

    for day in (1, 2, 3):
        for title, (phone, name, secret) in threads.items():
            tab = f"{title} · {day} March 1999"
            told(phone, f"{name} is now in {title}, on {day} March 1999.")
            expect(phone.page.locator("#scenes button")).to_have_text(["Main scene", tab])
            phone.tap("OK", f"More: {name}", "Feed")
            fill(phone.page, Points="1")
            dialog(phone.page).get_by_text("More options").click()
            fill(phone.page, Note=f"Among the {secret}")
            phone.record("Request", "Ask the Storyteller")
            expect(teller.page.locator("#waiting")).to_contain_text(f"in {title}")
            teller.record("feeds", tab, f"Approve #{table('log --pending')['entries'][0]['entry']}")
            expect(phone.page.locator("#notice")).to_contain_text("Approved")
            phone.record("uses blood", f"Spend 1: {name}")
            teller.record("moves on", f"Next night: {title}", "Go ahead")
            expect(on_view(teller)).to_contain_text(title)
            expect(teller.page.locator("#moved")).to_be_hidden()

    assert [(side["title"], side["past"]) for side in table("status")["scenes"]] == [("Pact", False), ("Docks", False)]
    for title, (phone, name, secret) in threads.items():
        told(phone, f"{name} is now in {title}, on 4 March 1999.")
        press(phone.page, "Journal", "link")
        phone.page.get_by_label("go to an entry").fill("2 March 1999")
        expect(phone.page.locator("#journal-note")).to_contain_text("2 March 1999")
        expect(phone.page.locator("#entries")).to_contain_text(title)
        heard = phone.all_that_was_sent()
        words = {word for other, (_, _, said) in threads.items() for word in (other, said) if word in heard}
        assert words == {title, secret}


def test_a_form_for_a_thread_does_not_follow_it_to_its_next_night(table, visitors):
    table("scene Roof --with lucian --on 1999-03-01")
    teller, sam = phones(table, visitors, "Sam")
    open_a_spend(sam)
    teller.record("moves on", "Roof · 1 March 1999", "Next night: Roof", "Go ahead")
    expect(on_view(sam)).to_have_text("Roof · 2 March 1999")
    with waiting_for_refusal(sam.page):
        sam.tap("Record")
        expect(dialog(sam.page)).to_contain_text("The scene that it was meant for has ended.")
    teller.record("Undo", "Undo", "Go ahead")
    expect(on_view(sam)).to_have_text("Roof · 1 March 1999")
