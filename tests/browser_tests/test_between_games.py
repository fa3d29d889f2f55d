"""The month between two games, on phones: letting time pass, and a club that hunts and heals meanwhile."""

import pytest
from playwright.sync_api import expect

import vitae_ledger as v
from tests.browser import card, dialog, fill, press
from tests.browser_tests.test_fights import newest, phones
from tests.table import Table

pytestmark = pytest.mark.slow

FIRST_NAMES = "Anton Beatrix Cyril Delphine Emil Farah Gideon Helena Ivo Jolanta"
MEMBERS = [f"{first} {last}" for last in ("Vane", "Moreau", "Okafor", "Lindqvist") for first in FIRST_NAMES.split()]
SEATS = {name: f"Player{number}" for number, name in enumerate(MEMBERS, 1)}


def effects(page, kind):
    return dialog(page).get_by_role("region", name=kind).get_by_role("listitem")


def count_nights(teller, nights, until):
    """Types the number, and waits until the three kinds are those of that length."""
    fill(teller.page, How_long=str(nights))
    expect(dialog(teller.page).get_by_role("status").first).to_contain_text(f"until {until}")


@pytest.fixture
def coterie(table):
    table("""
        set lucian --player Sam
        add Zoe --blood 2 --track XX --willpower-left 3
        add Mara --blood 3
        add Tom --kind mortal --track XXXXX
        stake Mara 3
    """)


def test_the_three_kinds_of_time_follow_the_number_and_what_is_shown_is_recorded(table, coterie, visitors):
    (teller,) = phones(table, visitors)
    page, before = teller.page, newest(table).entry
    press(page, "Coterie", "link")
    teller.tap("Scene & time", "Let time pass")
    count_nights(teller, 2, "3 March 1999")
    expect(effects(page, "Ordinary")).to_contain_text(["Tom gets worse", "Zoe runs out of blood", "2 spend blood"])
    count_nights(teller, 30, "31 March 1999")
    expect(effects(page, "Ordinary")).to_have_text(["Tom dies", "3 starve into torporLucian Vane Mara Zoe"])
    expect(effects(page, "Steady")).to_have_text(["Mara starves into torpor"])
    expect(effects(page, "Downtime")).to_contain_text(["Mara starves", "heal", "Zoe gains blood2→10", "Willpower"])
    for kind in ("Ordinary", "Steady", "Downtime"):
        expect(effects(page, kind).last).to_be_in_viewport(ratio=1)
    assert newest(table).entry == before

    assert teller.record("30 days", "Record steady time") == 1
    states = [table.character(name)["state"] for name in ("lucian", "zoe", "mara", "tom")]
    assert (newest(table).action, states) == (v.Advance(30, steady=True), ["active", "active", "torpor", "active"])


def test_time_passes_in_other_units_or_until_a_date_and_can_leave_the_side_scenes(table, visitors):
    table("add Zoe \n scene Roof --with Zoe \n turn")
    (teller,) = phones(table, visitors)
    page = teller.page
    teller.tap("Scene and time", "Let time pass")
    dialog(page).get_by_label("Counted in").select_option("Weeks")
    count_nights(teller, 2, "15 March 1999")
    expect(dialog(page)).to_contain_text("This ends the fight in the main scene")
    fill(page, How_long="0")
    expect(dialog(page).get_by_role("alert")).not_to_be_empty()
    dialog(page).get_by_label("Counted in").select_option("Until a date")
    teller.tap(".Keep side scenes open")
    fill(page, The_night_to_stop_on="1999-03-04")
    expect(dialog(page)).to_contain_text("3 nights, until 4 March 1999")
    teller.record("4 March 1999", "Record downtime")
    assert [(scene["title"], scene["past"]) for scene in table("status")["scenes"]] == [("Roof", True)]


def test_the_kinds_follow_the_chronicle_and_a_tap_that_is_overtaken_asks(table, visitors):
    (teller,) = phones(table, visitors)
    page = teller.page
    press(page, "Coterie", "link")
    teller.tap("Scene & time", "Let time pass")
    expect(effects(page, "Ordinary")).to_have_text(["Lucian Vane spends blood13→6"])
    table("adjust lucian --blood 7")
    expect(effects(page, "Ordinary")).to_have_text(["Lucian Vane runs out of blood"])

    def overtake(route):
        table("adjust lucian --blood 6")
        route.continue_()

    page.route("**/api/record*", overtake)
    teller.tap("Record ordinary time")
    expect(dialog(page)).to_contain_text("The chronicle has moved on since the preview")
    assert newest(table).command == "adjust"


def a_club(location):
    """After its first game, which has left all hungry and half of them wounded."""
    Table.begun(location)
    with v.Ledger(location) as ledger:
        club = ledger.chronicle()
        for index, (name, seat) in enumerate(SEATS.items()):
            club.record(v.Add(name, {"player": seat}, blood=5 + index % 4))
            club.record(v.Seat(seat))
        club.record(v.Session())
        for name in MEMBERS:
            club.record(v.Spend(name, 2))
        for name in MEMBERS[::2]:
            club.record(v.Damage(name, 2, "lethal"))


class TestAClub:
    @pytest.fixture
    def table(self, prepare_file):
        return prepare_file(a_club)

    def test_forty_hunt_and_heal_are_approved_in_a_few_taps_and_pass_a_steady_month(self, table, visitors):
        def blood(where=""):
            return {one["name"]: one["blood"] for one in table(f"status {where}")["characters"]}

        on_phones = MEMBERS[:4:2]
        teller, *players = phones(table, visitors, *map(SEATS.get, on_phones))
        for name, player in zip(on_phones, players, strict=True):
            press(player.page, "Coterie", "link")
            player.record("heals 1 lethal", f"Heal 1: {name}")
            player.tap(f"Hunt: {name}")
            fill(player.page, Dice_pool="7")
            player.record("Waiting", "Ask the Storyteller")
        with v.Ledger(table.location) as ledger:
            for name in (name for name in MEMBERS if name not in on_phones):
                seat = ledger.chronicle().as_seat(SEATS[name])
                if name in MEMBERS[::2]:
                    seat.record(v.Heal(name, 1))
                assert seat.record(v.Hunt(name, 6)).pending
        hungry, page = blood(), teller.page

        press(page, "Coterie", "link")
        expect(page.locator("#waiting [data-key=inbox]")).to_contain_text("40")
        taps = teller.tap("Inbox", ".Select all 40", "Approve 40")
        taps += teller.record("40 requests approved", "Go ahead")
        assert taps == 4
        expect(page.locator("#notice")).to_contain_text("Of 40 hunts")
        fed = blood()
        assert table("log --pending")["entries"] == []
        assert all(fed[name] >= hungry[name] for name in MEMBERS) and fed != hungry
        for name, player in zip(on_phones, players, strict=True):
            expect(player.page.locator("#my-entries .badge")).to_have_text(["Approved"])
            expect(player.page.locator("#my-entries .remark")).to_contain_text(["Approved in", name])
            expect(card(player.page, name)).to_contain_text(f"{fed[name]}/10")

        teller.tap("Scene & time", "Let time pass")
        count_nights(teller, 30, "31 March 1999")
        expect(effects(page, "Ordinary")).to_contain_text(["40 starve into torpor"])
        expect(effects(page, "Steady")).to_have_text(["Blood, Willpower and wounds stay as they are"])
        expect(effects(page, "Downtime").first).to_contain_text("20 heal")
        teller.record("30 days", "Record steady time")
        assert (table("status")["date"], blood()) == ("1999-03-31", fed)

        table("session")
        expect(page.locator("#tonight")).to_contain_text("session 2")
        press(page, "Replay", "link")
        teller.tap("Recap")
        dialog(page).get_by_label("From", exact=True).select_option("1")
        dialog(page).get_by_label("To", exact=True).select_option("2")
        rows = dialog(page).locator("tbody tr")
        expect(rows).to_have_count(40)
        opening = blood(f"--at {2 * len(MEMBERS) + 1}")
        for index, row in enumerate(rows.all()):
            name, gained, spent, levels, *_ = row.locator("> *").all_inner_texts()
            is_wounded = index % 2 == 0
            assert (opening[name] + int(gained) - int(spent), int(spent)) == (fed[name], 2 + is_wounded)
            assert int(levels) == 2 * is_wounded
