"""Answering disputes with their words in view, and bringing back what was undone."""

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, dialog, entry, press

pytestmark = pytest.mark.slow

BLOWS = "damage lucian 1 claws --soak 0\ndamage lucian 1 blade --soak 0\ndamage lucian 1 fist --soak 0"  # 3 to 5.


def test_a_dispute_is_read_wherever_it_is_answered(table, visitors):
    table(f"{BLOWS}\ndispute 3 'Settled long ago' --author Cy\nuphold 3")
    table("dispute 3 'I <b>dodged</b>' --author Ana\ndispute 3 'He has Fortitude' --author Ben")  # Entries 8 and 9.
    page = visitors.storyteller()
    expect(page.locator("#waiting")).to_contain_text("Ana: I <b>dodged</b>")

    def reads_both(where):
        for words in ("Ana: I <b>dodged</b>", "Ben: He has Fortitude"):
            expect(where).to_contain_text(words)

    def answers_from(where, verb):
        press(where, f"{verb} #3")
        expect(dialog(page).locator("h2")).to_have_text(f"{verb} #3")
        reads_both(dialog(page))
        expect(dialog(page)).not_to_contain_text("Settled long ago")
        press(dialog(page), "Close")

    reads_both(entry(page, 3))
    answers_from(page.locator("#waiting"), "Overturn")
    answers_from(entry(page, 3), "Let stand")
    answers_from(entry(page, 9), "Overturn")
    for opening in ("More #3", "Inbox"):
        press(page, opening)
        reads_both(dialog(page))
        answers_from(dialog(page), "Let stand")
    press(dialog(page), "Close")
    table("undo 8 --yes")
    expect(page.locator("#waiting")).to_contain_text("Ben: He has Fortitude")


@pytest.mark.parametrize(("verb", "settlement"), [("Overturn 2", "overturned"), ("Let 2 stand", "upheld")])
def test_several_rulings_are_answered_with_one_reason(table, visitors, verb, settlement):
    table(f"{BLOWS}\ndispute 3 'I dodged' --author Ana\ndispute 5 'He missed' --author Ben")  # Entries 6 and 7.
    page = visitors.storyteller(PHONE)
    press(page, "Inbox")
    press(page, "Select all 2", "checkbox")
    press(page, verb)
    expect(dialog(page).locator("blockquote")).to_have_text(["#3 Ana: I dodged", "#5 Ben: He missed"])
    dialog(page).get_by_role("textbox").fill("We read the rule again")
    press(dialog(page), "Preview")
    press(page, "Go ahead")
    expect(page.locator("#waiting, dialog")).to_have_text([""])
    for dispute in (6, 7):
        told = table(f"show {dispute} --for-players")
        assert told["settlement"] == settlement
        assert "We read the rule again" in told["remarks"][-1]


@pytest.mark.parametrize(
    ("corrections", "left_out"),
    [
        ("undo 3 --yes\nundo 4 --yes", [4]),
        ("undo 3 5 --yes\nundo 4 --yes", [4]),
        ("dispute 3 No\noverturn 3 --yes\nundo 5 --yes", [5]),
        # Two undos, #6 and #8, are both in force.
        ("undo 3 --yes\nredo --yes\nundo 3 --yes\nundo 7 --yes", []),
    ],
)
def test_redo_reverses_the_undo_that_took_that_entry_out(table, visitors, corrections, left_out):
    table(f"{BLOWS}\n{corrections}")
    page, players = visitors.storyteller(), visitors.player()
    expect(players.locator("#entries").get_by_role("button", name="Redo")).to_have_count(0)
    press(entry(page, 3), "Redo #3")
    press(page, "Go ahead")
    expect(entry(page, 3)).to_have_class("entry stands")
    assert [number for number in (3, 4, 5) if table(f"show {number}")["status"] == "undone"] == left_out
    expect(page.locator("#entries").get_by_role("button", name="Redo")).to_have_count(len(left_out))
