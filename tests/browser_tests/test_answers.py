"""What the page shows of an answer: the result first, the dice folded, and a preview's net effect."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import dialog, fill, press

pytestmark = pytest.mark.slow
SMALL_PHONE = (320, 568)


def test_the_result_is_on_a_small_screen_and_the_dice_stay_unfolded_once_opened(table, visitors):
    table("add Sheriff --npc")
    page = visitors.storyteller(SMALL_PHONE)
    press(page, "Damage: Sheriff")
    dialog(page).get_by_label("Weapon").select_option("claws")
    fill(page, Soak="0", Levels="3")
    press(dialog(page), "Record")
    notice = page.locator("#notice")
    expect(notice.locator(".headline")).to_contain_text("Sheriff takes 3 aggravated, and is Injured")
    expect(notice.locator(".headline")).to_be_in_viewport(ratio=1)
    dice, told = notice.get_by_text("3 aggravated, no soak"), notice.get_by_text("The table reads")
    expect(dice).to_be_hidden()
    expect(told).to_be_hidden()
    notice.get_by_text("The dice").dispatch_event("click")
    table("session")
    expect(page.locator("#tonight")).to_contain_text("session 1")
    expect(dice).to_be_visible()


def test_a_preview_begins_with_the_net_effect_and_writes_dates_in_words(table, visitors):
    table("damage lucian 8 blade \n advance 3 days --yes \n session")
    page = visitors.storyteller()
    press(page, "More #3")
    press(dialog(page), "Change #3")
    fill(page, Levels="2")
    press(dialog(page), "Preview")
    effect = page.locator(".preview > p:not(.question)").first
    expect(effect).to_have_text("Lucian Vane no longer falls into torpor at #3, and is out of torpor tonight")
    press(page, "Leave it")
    page.reload()
    press(page, "Undo #4")
    press(dialog(page), "Preview")
    expect(page.locator(".preview")).to_contain_text("Game session 1 moves from 4 March 1999 to 1 March 1999")
    expect(page.locator("body")).not_to_contain_text(re.compile(r"\d{4}-\d\d-\d\d"))
