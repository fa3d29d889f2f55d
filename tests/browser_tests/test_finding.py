"""Finding things in the journal and the replay, and staying there."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, card, dialog, entry, press, shows_track

pytestmark = pytest.mark.slow

NEWEST = "#entries .entry >> nth=0"


def test_the_box_finds_words_a_night_and_an_entry(table, visitors):
    table("session\nnight\ndamage lucian 2 claws --soak 0\nnight\n" + "turn\n" * 45)
    table("add Mara\nspend lucian 1 --on 1999-03-01 --yes")
    page = visitors.storyteller(PHONE)
    press(page, "Journal", "link")
    box = page.get_by_label("go to an entry")
    box.fill("aggravated LUCIAN")
    expect(page.locator("#entries .entry")).to_have_count(1)
    for spelling in ("March 2, 1999", "2nd Mar 1999", "1999/3/2"):
        box.fill("")
        expect(page.locator(NEWEST)).to_have_attribute("data-key", "53")
        box.fill(spelling)
        expect(page.locator(NEWEST)).to_have_attribute("data-key", "5")
    box.fill("2/3/1999")
    expect(page.locator("#entries")).to_contain_text("ambiguous")

    box.fill("")
    page.get_by_label("Whose entries").select_option(label="Mara")
    box.fill("#4")
    expect(page.locator(NEWEST)).to_have_attribute("data-key", "4")
    for newest in ("44", "53"):
        press(page, "Newer")
        expect(page.locator(NEWEST)).to_have_attribute("data-key", newest)
    expect(page.locator("#newer")).to_be_hidden()


def test_a_date_lists_its_night_in_story_order_and_pages_on(table, visitors):
    table("turn\n" * 45 + "advance 2 months --yes\n" + "turn\n" * 45)  # The jump is #48.
    table("spend lucian 1 --on 1999-03-04 --yes\nspend lucian 1 --after 3 --yes")  # Entries 94 and 95.
    page = visitors.player(PHONE)
    press(page, "Journal", "link")

    def lists(*numbers):
        expect(page.locator("#entries .entry .number")).to_have_text([f"#{number}" for number in numbers])

    page.get_by_label("go to an entry").fill("4 March 1999")
    lists(94, *range(47, 8, -1))
    expect(page.locator("#entries .dateline")).to_have_text(["4 March 1999", "1 March 1999"])
    press(page, "Older")
    lists(8, 7, 6, 5, 4, 95, 3, 2, 1)
    press(page, "Newer")
    lists(94, *range(47, 8, -1))
    press(page, "Newer")
    lists(*range(87, 47, -1))


def test_everyone_at_this_moment_keeps_as_seen(table, visitors):
    table("session\ndamage lucian 3 claws --soak 0\nundo 4 --yes")
    page = visitors.storyteller(PHONE)
    press(page, "Replay", "link")
    page.get_by_label("As seen").check()
    expect(page.locator("#position")).to_contain_text("of 3")
    press(page, "Next entry")
    for way_there in ([], ["Why these wounds: Lucian Vane"]):
        for name in way_there:
            press(page, name)
        press(dialog(page) if way_there else page.locator("#beat"), "#4", "link")
        press(dialog(page), "Everyone at this moment")
        expect(page.locator("#past")).to_contain_text("As the table saw it")
        shows_track(card(page, "Lucian Vane"), "3 aggravated, 4 unmarked")


def test_the_filter_has_the_retired_whom_one_may_know(table, visitors):
    table("add Mara\nadd Ilse --npc --secret\nretire ilse")
    pages = visitors.storyteller(), visitors.player()
    pages[1].get_by_label("Whose entries").select_option(label="Mara")
    table("retire mara")
    for page, names in zip(pages, (["Ilse", "Mara"], ["Mara"]), strict=True):
        expect(page.locator("#journal-filter optgroup option")).to_have_text(names)
    expect(entry(pages[1], 6)).to_be_visible()
    expect(entry(pages[1], 2)).to_have_count(0)


def test_the_replay_stays_on_the_blow_and_says_why(table, visitors):
    table("session\ndamage lucian 3 claws --soak 0\ndamage lucian 1 fist --soak 0\nturn")
    table("damage lucian 1 blade --soak 0 --replace 4 --yes\nundo 5 --yes")
    page = visitors.storyteller(PHONE)
    press(page, "Replay", "link")
    number, plotted = page.locator("#beat .number"), page.locator("#plots li")
    expect(number).to_have_text("#3")
    press(page, "Next entry")
    expect(number).to_have_text("#7")
    page.get_by_label("As seen").check()
    expect(number).to_have_text("#4")
    page.reload()
    shows_track(plotted, "3 aggravated, 4 unmarked")
    plotted.locator(".box").first.click()
    expect(dialog(page).locator(".causes a")).to_have_text(["#4"] * 3)
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)

    press(page, "Next entry")
    page.get_by_label("As corrected").check()
    expect(page.locator("#beat")).to_contain_text("#5 is not in the story as corrected")
    page.get_by_label("As seen").check()
    expect(number).to_have_text("#5")


def test_a_date_as_seen_outlives_a_reload_and_back_closes_one_dialog(table, visitors):
    table("damage lucian 3 claws --soak 0\nnight\nundo 3 --yes")
    page = visitors.storyteller(PHONE)
    press(page, "Journal", "link")
    press(page, "Coterie", "link")
    press(page, "Go to a date")
    dialog(page).get_by_role("textbox").fill("March 1, 1999")
    dialog(page).get_by_role("checkbox").check()
    press(dialog(page), "Go")
    shows_track(card(page, "Lucian Vane"), "3 aggravated, 4 unmarked")
    page.reload()
    shows_track(card(page, "Lucian Vane"), "3 aggravated, 4 unmarked")
    press(page, "Why these wounds: Lucian Vane")
    press(dialog(page), "#3", "link")
    for left in (1, 0):
        expect(page.locator("dialog")).to_have_count(left + 1)
        page.go_back()
        expect(page.locator("dialog")).to_have_count(left)
    press(page, "As corrected")
    shows_track(card(page, "Lucian Vane"), "7 unmarked")

    # A dialog that was closed by hand costs no extra Back.
    press(page, "Go to a date")
    press(dialog(page), "Close")
    page.evaluate("history.back()")
    expect(page.locator("body")).to_have_attribute("data-view", "journal")


def test_a_game_session_leads_to_a_scene_played_in_the_past(table, visitors):
    table("night\nsession\nscene Docks --with lucian --on 1999-03-01")
    table("damage lucian 2 claws --soak 0 --in Docks\nturn --in Docks")
    page = visitors.player()
    press(page, "Replay", "link")
    press(page, "Docks · 1 March 1999")
    expect(page.locator("#position")).to_contain_text("1 March 1999")
    page.get_by_role("slider").press("End")
    page.reload()
    shows_track(page.locator("#plots li"), "2 aggravated, 5 unmarked")
    page.locator("#plots .box").first.click()
    expect(dialog(page)).to_contain_text("Entry #6")
    press(dialog(page), "Close")
    press(page, "Back to the game session")
    expect(page.locator("#beat .number")).to_have_text("#4")


def test_a_day_and_month_open_at_the_latest_such_night(table, visitors):
    table("advance --to 1999-03-03 --yes\nturn\nadvance --to 1999-03-16 --yes\nturn")  # Entries 3 to 6.
    page = visitors.storyteller()
    box = page.get_by_label("go to an entry")

    def opens(typed, night):
        box.fill("")
        expect(page.locator("#journal-note")).to_be_empty()
        box.fill(typed)
        expect(page.locator("#journal-note")).to_contain_text(f"From the night of {night}")

    for typed, night in (("3 March", "3 March 1999"), ("16/3", "16 March 1999"), ("3/3/1999", "3 March 1999")):
        opens(typed, night)
    for typed, answer in (("20 April", "has not had a night of 20 April"), ("2/3", "ambiguous")):
        box.fill(typed)
        expect(page.locator("#entries")).to_contain_text(answer)
    table("advance --to 2000-03-03 --yes\nturn")
    opens("March 3", "3 March 2000")
    opens("March 16", "16 March 1999")


def test_a_reload_keeps_the_search_the_filters_and_the_page(table, visitors):
    table("add Mara\nsession\n" + "adjust mara --blood 1\nadjust mara --blood 2\n" * 22)  # Entries 5 to 48.
    table("dispute 6 'Too little'\nretire mara\nsession")
    page = visitors.storyteller()
    box, whose, session = map(page.get_by_label, ("go to an entry", "Whose entries", "Game session"))
    whose.select_option(label="Mara")
    session.select_option("1")
    box.fill("blood")
    expect(page.locator(NEWEST)).to_have_attribute("data-key", re.compile("48|49"))
    press(page, "Older")
    expect(page.locator("#older")).to_be_hidden()
    shown = page.locator("#entries .entry .number")
    older = shown.all_text_contents()

    page.reload()
    expect(shown).to_have_text(older)
    expect(page.locator("#newer")).to_be_visible()
    expect(box).to_have_value("blood")
    expect(session).to_have_value("1")
    expect(whose.locator("option:checked")).to_have_text("Mara")

    press(page, "Disputed")
    page.reload()
    expect(shown).to_have_text(["#6"])
    expect(page.locator("#disputed")).to_have_attribute("aria-pressed", "true")
