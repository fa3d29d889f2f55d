"""Each view of the page shows what the library answers, to a Storyteller, a player and the table."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser import Visitors, dialog, press
from tests.browser_tests.views import compare
from tests.table import Table
from tests.web.serving import site_of

pytestmark = pytest.mark.slow

KINDS = {
    *("cards", "countdowns", "hidden countdowns", "attempts", "attempts in the past", "why", "blood", "bonds"),
    *("moment", "rows", "rows in the past", "order", "journal", "headlines", "replay", "words"),
}


def test_each_view_agrees_with_the_library_tonight_and_in_the_past(browser, tmp_path):
    compared, faults = compare(browser, tmp_path / "chronicle.vitae", seed=1, steps=70, most=1)
    assert faults == []
    assert set(compared) == KINDS


def test_go_to_a_date_takes_the_date_of_its_placeholder_even_in_the_first_century(browser, tmp_path):
    table = Table(tmp_path / "chronicle.vitae")
    table("init Test --date 0033-04-03")
    with site_of(table) as (link, _), closing(Visitors(browser, {})) as visitors:
        page = visitors.visit(visitors.blank(), f"{link.server}/{link.token}/")
        press(page, "Go to a date")
        box = dialog(page).get_by_role("textbox")
        box.fill(box.get_attribute("placeholder").removeprefix("Like "))
        box.press("Enter")
        expect(page.locator("#past")).to_contain_text("3 April 33")
