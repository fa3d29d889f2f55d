"""Requests that wait for nights, their answers, and reaching the past."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import card, dialog, entry, fill, press
from tests.browser_tests.test_fights import phones
from tests.table import Table
from vitae_ledger import Attack, Dispute, Feed, Frenzy, Ledger

pytestmark = pytest.mark.slow

SMALL_PHONE = (375, 667)
PLAYERS = ["Ana", "Ben", "Cy", "Di"]


@pytest.fixture
def ask(table):
    """Seats four players, and gives a function that records as one of them."""
    for player in PLAYERS:
        table(f"add {player}sdottir --player {player} --generation 8 --blood 3\nseat {player}")
    with Ledger(table.location) as ledger:
        chronicle = ledger.chronicle("Test")
        yield lambda player, action, **options: chronicle.as_seat(player).record(action, **options).entry


def hunt(ask, player, **options):
    return ask(player, Feed(f"{player}sdottir", 1), **options)


def row(page, number):
    return page.locator(f".inbox .body li[data-key='{number}']")


def test_forty_requests_of_several_nights_are_settled_in_under_ten_taps(table, ask, visitors):
    asked = []
    for nights_ago in (2, 1, 0):
        asked += [hunt(ask, player, note="Down by the docks") for player in PLAYERS * (3 + (nights_ago == 0))]
        table("night" if nights_ago else "status")
    page = visitors.storyteller(SMALL_PHONE)
    page.evaluate("addEventListener('pointerdown', () => (window.taps = (window.taps ?? 0) + 1))")

    press(page, "Inbox")
    expect(page.locator(".inbox li")).to_have_count(40)
    for words in ("Ana: Anasdottir feeds, 1 point", "Down by the docks", "1 March 1999", "gains 1 blood"):
        expect(page.locator(".inbox li").first).to_contain_text(words)
    press(page, "Select all 40", "checkbox")
    press(page, "Approve 40")
    expect(dialog(page)).to_contain_text("blood 1 → 11/15")
    assert len(table("log --pending --all")["entries"]) == 40
    press(page, "Go ahead")

    expect(page.locator("#notice")).to_contain_text("40 requests approved")
    expect(page.locator("#waiting, dialog")).to_have_text([""])
    assert page.evaluate("taps - strays") == 4
    assert table.character("anasdottir")["blood"] == 11
    assert table.character("anasdottir --at 1999-03-01")["blood"] == 6

    press(page, "Undo")
    press(dialog(page), "Go ahead")
    expect(page.locator("#waiting [data-key=inbox]")).to_contain_text("40")
    assert table.character("anasdottir")["blood"] == 1


def test_forty_hunts_that_waited_through_a_torpor_leave_the_pool_of_prompt_approval(table, visitors):
    def hunt_for_a_month(table, promptly):
        table("add Zoe --player Ana --generation 4 --blood 3\nseat Ana")
        # She can ask only until she falls.
        for hunts in [4] * 10 + [0] * 20:
            for _ in range(hunts):
                asked = table("feed zoe 1 --seat Ana")["entry"]
                if promptly:
                    table(f"approve {asked}")
            table("night --yes")

    prompt = Table.begun("prompt.vitae")
    hunt_for_a_month(prompt, promptly=True)
    table("retire lucian --yes")
    hunt_for_a_month(table, promptly=False)
    assert table.character("zoe")["state"] == "torpor"
    page = visitors.storyteller(SMALL_PHONE)
    press(page, "Inbox")
    press(page, "Select all 40", "checkbox")
    press(page, "Approve 40")
    press(page, "Go ahead")
    expect(page.locator("#notice")).to_contain_text("40 requests approved")
    expect(card(page, "Zoe")).to_contain_text("13/50")
    for one in (table, prompt):
        assert [one.character("zoe")[key] for key in ("blood", "track", "state")] == [13, ".......", "active"]


def test_a_request_is_listed_under_its_own_night_and_says_what_was_approved(table, ask, visitors):
    table("night\nnight\nscene Docks --with anasdottir --with bensdottir --on 1999-03-01")
    cut = ask("Ana", Feed("anasdottir", 2), scene="Docks")
    teller, ana = phones(table, visitors, "Ana")
    press(ana.page, "Coterie", "link")
    expect(ana.page.locator("#my-entries .dateline")).to_have_text("1 March 1999 · Docks")
    teller.tap("Inbox")
    expect(row(teller.page, cut)).to_contain_text("1 March 1999 · Docks")
    teller.tap(f"Change #{cut}")
    fill(teller.page, Points="1")
    teller.tap("Preview", "Go ahead")
    answer = ana.page.locator("#my-entries .entry")
    expect(answer.locator(".badge")).to_have_text(["Approved as changed"])
    for words in ("Asked for: Anasdottir feeds, 2 points", "Approved as: 1 point"):
        expect(answer).to_contain_text(words)
    assert table.character("anasdottir --in Docks")["blood"] == 4


def test_change_and_defend_approve_tonight_instead(table, ask, visitors):
    table("scene Docks --with bensdottir --with cysdottir")
    fed, struck = hunt(ask, "Ana"), ask("Ben", Attack("bensdottir", "cysdottir", "fist"))
    table("night --keep-scenes")
    (teller,) = phones(table, visitors)
    teller.tap("Inbox")
    press(teller.page, "Approve tonight instead", "checkbox")
    teller.tap(f"Change #{fed}")
    fill(teller.page, Points="3")
    teller.tap("Preview", "Go ahead")
    expect(row(teller.page, fed)).to_contain_text("It waits no longer")
    teller.tap(f"Defend #{struck}", "Dodge")
    expect(row(teller.page, struck)).to_contain_text("It waits no longer")
    assert [told["date"] for told in table("log --limit 2")["entries"]] == ["1999-03-02"] * 2


def test_a_preview_shows_no_dice_and_the_refused_go_on_waiting(table, ask, visitors):
    table("add Victim --kind mortal")
    late, rolling = hunt(ask, "Ana"), ask("Ben", Frenzy("bensdottir"))
    refused = ask("Cy", Feed("cysdottir", 1, donor="victim"))
    changed = hunt(ask, "Di")
    ask("Ana", Dispute(table("night")["entry"], "It was still the same night"))
    table("retire victim --yes")
    page = visitors.storyteller()
    press(page, "Inbox")
    expect(row(page, rolling)).to_contain_text("Dice decide")
    expect(page.locator(".inbox li").last).to_contain_text("It was still the same night")

    place = page.locator(".inbox li").last.evaluate("row => row.offsetTop")
    press(row(page, changed), f"Change #{changed}")
    fill(page, Points="4")
    for name in ("Preview", "Go ahead"):
        press(page, name)
    expect(row(page, changed)).to_contain_text("It waits no longer")
    assert page.locator(".inbox li").last.evaluate("row => row.offsetTop") == place
    assert table.character("disdottir")["blood"] == 6

    press(page, "Approve tonight instead", "checkbox")
    expect(row(page, refused)).to_contain_text("Cannot be approved")
    press(row(page, refused), f"Approve #{refused}")
    expect(page.locator(".inbox #pending")).to_contain_text("Not recorded")
    press(page, f"Dismiss: Approve #{refused}")
    press(page, "Select all 4", "checkbox")
    press(page, "Approve 3")
    expect(dialog(page)).to_contain_text(f"#{refused} goes on waiting")
    expect(dialog(page)).to_contain_text(f"Dice decide #{rolling}")
    expect(dialog(page)).not_to_contain_text(re.compile("Bensdottir|success"))
    press(page, "Go ahead")
    expect(page.locator("#notice")).to_contain_text(f"#{refused} goes on waiting")
    assert [one["entry"] for one in table("log --pending")["entries"]] == [refused]
    assert table.character("anasdottir --at 1999-03-01")["blood"] == 3
    assert table(f"show {late}")["settlement"] == "approved"

    press(page, "Next night")
    expect(page.locator("#notice")).to_contain_text("1 request is waiting")
    press(page, "Inbox")
    press(page, "Select all 2", "checkbox")
    press(page, "Decline 1")
    press(dialog(page), "Record")
    expect(row(page, refused)).to_contain_text("It waits no longer")
    for name in ("Let 1 stand", "Preview", "Go ahead"):
        press(page, name)
    expect(page.locator("#waiting, dialog")).to_have_text([""])


def test_a_player_comes_back_to_every_answer_and_withdraws_what_still_waits(table, ask, visitors):
    page = visitors.storyteller()
    press(page, "Chronicle", "link")
    for name in ("New link: Ana", "Make the link"):
        press(page, name)
    link = dialog(page).get_by_role("textbox", name="Ana\u2019s link").input_value()
    table("add Moth --player Ana")
    asked = [ask("Ana", Feed("moth", 1)), *(hunt(ask, "Ana") for _ in range(13))]
    ana = visitors.visit(visitors.blank(SMALL_PHONE), link)
    listed = ana.locator("#my-entries > .entry")
    expect(listed).to_have_count(14)
    ana.wait_for_function("() => Object.keys(localStorage).some((name) => name.includes('looked'))")

    ana.goto("about:blank")
    table(f"set moth --player Ben\napprove {asked[2]}-{asked[7]} --yes\ndecline {asked[8]}-{asked[13]} Enough")
    visitors.visit(ana, link)
    expect(listed).to_have_count(14)
    expect(listed.last).to_contain_text("the character has changed player")
    expect(listed.last.locator(".badge")).to_have_text(["Lapsed"])
    listed.first.scroll_into_view_if_needed()
    press(ana.locator("#mine"), f"Withdraw #{asked[1]}")
    press(dialog(ana), "Record")
    expect(listed.nth(12)).to_contain_text("Withdrawn")
    expect(listed).to_have_count(14)

    visitors.visit(ana, link)
    expect(listed).to_have_count(3)


def test_a_feeding_is_put_inside_a_jump_for_one_who_has_since_died(table, visitors):
    table("add Zoe --blood 5\nsession")
    jump = table("advance 3 weeks --yes")["entry"]
    table("destroy zoe decapitation --yes")
    page = visitors.storyteller(SMALL_PHONE)
    press(page, "Journal", "link")
    press(entry(page, jump), f"More #{jump}")
    expect(dialog(page)).to_contain_text("the nights from 1 March 1999 to 22 March 1999")
    press(dialog(page), f"Insert after #{jump}")
    fill(page, On_the_night_of="1999-03-04")
    for name in ("Next", "Feed"):
        press(dialog(page), name)
    dialog(page).get_by_label("Character", exact=True).select_option(label="Zoe")
    fill(page, Points="6")
    for name in ("Preview", "Go ahead"):
        press(page, name)
    expect(page.locator("#notice")).to_contain_text("Zoe feeds")
    assert table.character("zoe --at 1999-03-04")["blood"] == 8

    press(entry(page, jump), f"More #{jump}")
    for words in ("As first given", f"After #{jump + 2}", "from 1 March 1999 to 22 March 1999"):
        expect(dialog(page).locator(".provenance")).to_contain_text(words)
    press(dialog(page), "Undo the game session")
    dialog(page).get_by_label("Keep time").check()
    for name in ("Preview", "Go ahead"):
        press(page, name)
    expect(entry(page, jump + 1)).to_contain_text("Undone")
    assert table("status")["date"] == "1999-03-22"


def test_a_form_that_is_given_a_night_offers_those_who_were_there_then(table, visitors):
    table("add Zoe --blood 5\nnight\nretire zoe --yes\nadd Newcomer")
    page = visitors.storyteller()
    press(page, "All actions")
    press(dialog(page), "Feed")
    dialog(page).get_by_text("More options").click()
    fill(page, On_the_night_of="1999-03-01")
    character = dialog(page).get_by_label("Character", exact=True)
    expect(character.locator("option")).to_have_text(["Choose…", "Lucian Vane", "Zoe"])
    character.select_option(label="Zoe")
    for name in ("Preview", "Go ahead"):
        press(page, name)
    expect(page.locator("#notice")).to_contain_text("Zoe feeds")
    assert table.character("zoe --at 1999-03-01")["blood"] == 6


def test_attacks_whose_turn_is_over_say_so_and_go_into_it_or_into_this_one(table, ask, visitors):
    table("initiative anasdottir bensdottir cysdottir --dice 1,10,5")
    slow, fast, other = (ask(player, Attack(f"{player}sdottir", "lucian", "fist", roll=0)) for player in PLAYERS[:3])
    page = visitors.storyteller(SMALL_PHONE)
    press(page, "Next turn")
    expect(page.locator("#notice")).to_contain_text("3 requests are waiting")
    press(page, "Inbox")
    expect(row(page, slow)).to_contain_text("it goes at the end of its own turn, turn 1")
    for number in (slow, fast):
        press(page, f"Select #{number}", "checkbox")
    press(page, "Approve 2")
    expect(dialog(page)).to_contain_text(f"#{fast} and #{slow} go at the end of their own turn")
    press(page, "Go ahead")
    expect(page.locator("#notice")).to_contain_text("2 requests approved")

    expect(page.locator("#waiting")).to_contain_text(f"#{other}")
    press(page, "Inbox")
    expect(row(page, other)).to_contain_text("own turn")
    press(page, "In this turn instead", "checkbox")
    press(row(page, other), f"Approve #{other}")
    press(page, "Go ahead")
    expect(row(page, other)).to_contain_text("It waits no longer")
    assert [table.character(f"{player}sdottir")["this_turn"]["attacked"] for player in PLAYERS[:3]] == [0, 0, 1]
