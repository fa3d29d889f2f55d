"""A tap records what was chosen, once."""

import time

import pytest
from playwright.sync_api import expect

from tests.browser import (
    PHONE,
    card,
    dialog,
    entry,
    fill,
    middle,
    press,
    shows_track,
    tap,
    waiting_for_refusal,
)
from tests.browser_tests import fingers

pytestmark = pytest.mark.slow


def commands(table):
    return [entry["command"] for entry in table("log --all")["entries"][2:]]


def test_the_chosen_weapon_and_the_typed_dice_are_what_is_recorded(table, visitors):
    page = visitors.storyteller(PHONE)
    press(page, "Damage: Lucian Vane")
    dialog(page).get_by_label("Weapon").select_option("claws")
    expect(page.get_by_role("button", name="2 lethal")).to_have_count(0)
    press(page, "2 claws")
    shows_track(card(page, "Lucian Vane"), "2 aggravated, 5 unmarked")

    table("torpor lucian\nadvance 1 month --yes")
    press(page, "Awaken: Lucian Vane")
    fill(page, Dice_thrown="2 8 3 9 5 6 7")
    tap(dialog(page).locator(".primary"))
    expect(page.locator("#attempts .dice span")).to_have_text(list("2839567"))


@pytest.mark.parametrize("gap", [60, 450])
def test_a_double_tap_counts_once_and_does_not_land_in_a_dialog(table, visitors, gap):
    page = visitors.storyteller(PHONE)

    def double_tap(name):
        # Sent from within the page, so that a busy machine cannot stretch the gap.
        taps = """async ([x, y, gap]) => {
            const tap = () => document.elementFromPoint(x, y).dispatchEvent(
                new MouseEvent("click", {bubbles: true, cancelable: true, detail: 1, clientX: x, clientY: y}));
            tap();
            await new Promise((resolve) => setTimeout(resolve, gap));
            tap();
        }"""
        page.evaluate(taps, [*middle(page.get_by_role("button", name=name, exact=True)), gap])

    for name in ("Next night", "Next turn", "Damage: Lucian Vane"):
        double_tap(name)
    press(page, "1 bashing")
    expect(entry(page, 5)).to_contain_text("1 bashing")
    assert commands(table) == ["night", "turn", "damage"]


def test_no_tap_lands_on_another_character_and_none_on_a_still_row_is_lost(browser, tmp_path):
    counts = fingers.play(browser, tmp_path, rounds=12, seed=0)
    assert {name: count for name, count in counts.items() if name.startswith("FAULT")} == {}
    assert counts.keys() >= {"taps on a still row", "attacks", *(f"arrivals: {kind}" for kind in fingers.ARRIVALS)}


@pytest.mark.parametrize(("gap", "chosen"), [(100, []), (350, ["Zoe"])], ids=["double tap", "quick tap"])
def test_a_target_that_is_tapped_just_where_attack_was_never_leaves_the_last_one_chosen(table, visitors, gap, chosen):
    table("add Zoe\nadd Marta")
    page = visitors.storyteller(PHONE)
    press(page, "Fight", "link")
    press(page, "Attack: Lucian Vane")
    tap(dialog(page).get_by_label("Marta"))
    spot = middle(dialog(page).get_by_label("Zoe"))
    press(dialog(page), "Fist")
    expect(entry(page, 5)).to_be_attached()
    expect(page.locator("dialog")).to_have_count(0)
    table("adjust marta --track .")
    expect(entry(page, 6)).to_be_attached()
    x, y = middle(page.get_by_role("button", name="Attack: Lucian Vane"))
    page.locator("#combatants").evaluate(
        "(rows, by) => (rows.style.translate = by)", f"{spot[0] - x}px {spot[1] - y}px"
    )
    page.wait_for_timeout(1600)
    # Each tap is given its time, so that a busy machine cannot stretch the gap.
    mouse, first = page.context.new_cdp_session(page), time.time()
    for when in (first, first + gap / 1000):
        for kind in ("mousePressed", "mouseReleased"):
            click = {"type": kind, "x": spot[0], "y": spot[1], "button": "left", "clickCount": 1, "timestamp": when}
            mouse.send("Input.dispatchMouseEvent", click)
    expect(dialog(page).locator("label:has([name=target]:checked)")).to_have_text(chosen)


def test_hits_during_a_slow_save_are_shown_as_pending_and_all_recorded_in_order(table, visitors):
    page, held = visitors.storyteller(), []
    page.route("**/record?*", lambda route: held.append(route), times=1)
    for key in ("1 lethal", "2 aggravated"):
        press(page, "Damage: Lucian Vane")
        press(page, key)
        expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator("#pending li")).to_have_count(2)
    table("set lucian --name Luc\nadd 'Lucian Vane'")
    held[0].continue_()
    shows_track(card(page, "Luc"), "2 aggravated, 1 lethal, 4 unmarked")
    shows_track(card(page, "Lucian Vane"), "7 unmarked")
    expect(page.locator("#pending li")).to_have_count(0)


def test_an_answer_that_is_lost_is_asked_for_again_also_after_a_reload_and_records_once(table, visitors):
    page = visitors.storyteller()

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/record?*", lose_the_answer)
    press(page, "Spend 1: Lucian Vane")
    expect(page.locator("#pending")).to_contain_text("Trying again")
    page.reload()
    expect(page.locator("#pending")).to_contain_text("Trying again")
    page.unroute_all(behavior="wait")
    expect(page.locator("#notice")).to_contain_text("#3")
    assert commands(table) == ["spend"]


def test_a_late_refusal_keeps_what_was_typed(table, visitors):
    page, held = visitors.storyteller(), []
    page.route("**/record?*", lambda route: held.append(route), times=1)
    press(page, "Add character")
    fill(page, Name="Lucian Vane", Generation="9")
    press(dialog(page), "Record")
    expect(page.locator("#pending")).to_contain_text("Saving")
    held[0].continue_()
    press(page, "Edit: Add character · Lucian Vane")
    expect(dialog(page).get_by_role("alert")).to_contain_text("already")
    fill(page, Name="Marta")
    press(dialog(page), "Record")
    expect(card(page, "Marta")).to_contain_text("Generation 9")


def test_what_is_hard_to_take_back_asks_first(table, visitors):
    table("set lucian --secret\nturn\nturn\nundo")
    page, more = visitors.storyteller(), "More: Lucian Vane"
    for taps in (["Next night"], ["All actions", "Redo"], [more, "Reveal"], [more, "Retire", "Record"]):
        for name in [*taps, "Leave it"]:
            press(dialog(page) if name == "Record" else page, name)
        page.keyboard.press("Escape")
    for name in ("Scene & time", "Side scene"):
        press(page, name)
    fill(page, Title="With nobody, this would end the main scene")
    with waiting_for_refusal(page):
        press(dialog(page), "Record")
        expect(dialog(page).get_by_role("alert")).to_contain_text("missing")
    assert commands(table) == ["set", "turn", "turn", "undo"]


def test_enter_struck_twice_does_not_press_what_the_first_one_opened(visitors):
    page = visitors.storyteller()
    twice = """button => [0, 1].map(() => {
        const strike = new KeyboardEvent("keydown", { key: "Enter", bubbles: true, cancelable: true });
        return button.dispatchEvent(strike);
    })"""
    assert page.get_by_role("button", name="Damage: Lucian Vane").evaluate(twice) == [True, False]


def test_several_gathered_corrections_are_not_discarded_by_one_tap(table, visitors):
    table("damage lucian 1 lethal\ndamage lucian 2 lethal")
    page = visitors.storyteller()
    for number in (3, 4):
        press(page, f"Undo #{number}")
        press(dialog(page), "Gather with others")
    press(page, "Discard the corrections")
    press(dialog(page), "Leave it")
    expect(page.locator("#gathered")).to_contain_text("2 corrections")
    press(page, "Discard the corrections")
    press(dialog(page), "Discard")
    expect(page.locator("#gathered")).to_be_empty()
