"""What the page shows and offers, and what it keeps out of the way."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, card, dialog, fill, press, script, shows_track
from vitae_ledger import CATALOGUE, Attack, Ledger

pytestmark = pytest.mark.slow

NARROW = (320, 568)


@pytest.mark.parametrize("screen", [NARROW, PHONE])
def test_a_row_shows_buffs_initiative_and_soak_and_the_foot_leaves_most_of_the_screen(table, visitors, screen):
    table("seat Sam\nadd Zoe --player Sam\nadd Marta\ninitiative lucian zoe marta --dice 9,1,1\nbuff lucian stamina 1")
    lucian = table.character("lucian")
    with Ledger(table.location) as ledger:
        ledger.chronicle().as_seat("Sam").record(Attack("Zoe", "Marta", "sword"))
    page = visitors.storyteller(screen)
    press(page, "Fight", "link")
    press(page, "Damage: Marta")
    press(page, "1 lethal")
    shows_track(card(page, "Marta"), "1 lethal, 6 unmarked")
    page.route("**/record?*", lambda route: route.abort())
    for name in ("Spend 1: Marta", "Spend 1: Zoe", "Next turn"):
        press(page, name)
    expect(page.locator("#pending li")).to_have_count(3)

    row = card(page, "Lucian Vane")
    row.scroll_into_view_if_needed()
    expect(row.locator(".total")).to_have_text(str(lucian["initiative"]))
    expect(row.locator(".soak b")).to_have_text(
        [str(lucian["soak"][kind]) for kind in ("bashing", "lethal", "aggravated")]
    )
    for part in (row.get_by_text("+1 Stamina"), row.locator(".total"), row.locator(".soak")):
        expect(part).to_be_in_viewport(ratio=0.9)
    for part in ("#notice", "#pending", "#waiting", "#fight-bar"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.95)
    assert page.locator(".dock").bounding_box()["height"] < 0.4 * screen[1]


# After each line, all that Lucian may still do or pay for himself.
HELPLESS = {
    "stake lucian 5": {"Spend Willpower", "Ignore pain"},
    "damage lucian 7 lethal": {"Spend Willpower", "Heal 1", "Heal", "Heal all"},
    "torpor lucian --yes": set(),
    "destroy lucian fire --yes": set(),
}
THEIR_OWN_DOING = re.compile(r"(Spend|Heal|Buff|Attack|Celerity|Potence|Ignore|Rest|Mend|Embrace|Diablerize)(?! by)")


@pytest.mark.parametrize("fate", HELPLESS)
def test_the_helpless_are_offered_only_what_the_rules_let_them_do(table, visitors, fate):
    table(f"set lucian --celerity 1 --potence 1\nturn\n{fate}")
    page = visitors.storyteller()
    press(page, "More: Lucian Vane")
    labels = page.locator("main article footer button, dialog .menu button").evaluate_all(
        "all => all.map((button) => button.ariaLabel?.split(':')[0] ?? button.textContent)"
    )
    assert set(filter(THEIR_OWN_DOING.match, labels)) == HELPLESS[fate]


def test_a_first_evening_is_in_front_and_the_rest_is_folded(table, visitors):
    page = visitors.storyteller()
    in_front = ["Next turn", "Next night", "Scene & time", "Add character", "Undo", "All actions"]
    expect(page.locator("#toolbar button")).to_have_text(in_front)
    expect(page.locator("#command")).to_be_hidden()
    press(page, "All actions")
    press(dialog(page), "Type a command")
    expect(page.locator("#command")).to_be_focused()

    press(page, "More: Lucian Vane")
    expect(dialog(page).get_by_role("button", name="Buff")).to_be_visible()
    expect(dialog(page).get_by_role("button", name="Sunlight")).to_have_count(0)
    press(dialog(page), "Sunlight")
    press(dialog(page), "Close")

    press(page, "Add character")
    fill(page, Name="Zoe", Wits="4", Athletics="3", Celerity="2", Potence="1")
    press(dialog(page), "Record")
    expect(card(page, "Zoe")).to_be_visible()
    assert [table.character("zoe")[key] for key in ("wits", "athletics", "celerity", "potence")] == [4, 3, 2, 1]


def test_no_form_shows_a_flag_a_notation_or_a_date_in_figures(visitors):
    page = visitors.storyteller()
    words = """async ([actions, command]) => {
        (await import(actions)).openAction(command);
        const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
        dialog.close();
        return [dialog.textContent, ...[...dialog.querySelectorAll("input")].map((box) => box.placeholder)].join(" ");
    }"""
    notation = re.compile(r"--\w|\w=|\w_\w|\||\d{4}-\d\d|\b[A-Z]{4,}\b|\* ag|Repeat it")
    for command in (name for name, command in CATALOGUE.items() if not command.from_file):
        assert notation.findall(page.evaluate(words, [script(page, "actions/start-action.js"), command])) == [], command


def test_wounds_ratings_and_dates_are_entered_and_changed_without_their_notation(table, visitors):
    table("damage lucian 2 lethal\ncondition lucian calm --gives self-control=2 --gives dexterity=-1")
    table("advance --to 1999-03-03 --yes")
    page = visitors.storyteller()
    for name in ("More #4", "Change #4"):
        press(page, name)
    chosen = dialog(page).locator(".gifts option:checked")
    expect(chosen).to_have_text(["Self-Control", "Dexterity"])
    expect(dialog(page).get_by_label("Dots").last).to_have_value("-1")
    press(dialog(page), "Close")
    for name in ("More #5", "Change #5"):
        press(page, name)
    expect(dialog(page).get_by_label("Until the night of")).to_have_value("3 March 1999")
    press(dialog(page), "Close")

    for name in ("More: Lucian Vane", "Set wounds or blood"):
        press(page, name)
    expect(dialog(page).get_by_label("Lethal")).to_have_value("2")
    fill(page, Aggravated="1", Lethal="", Bashing="3")
    press(dialog(page), "Record")
    shows_track(card(page, "Lucian Vane"), "1 aggravated, 3 bashing, 3 unmarked")
