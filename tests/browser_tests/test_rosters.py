"""What the page says of a roster, and the traits that it brings."""

import pytest
from playwright.sync_api import expect

from tests.browser import card, dialog, fill, press

pytestmark = pytest.mark.slow


def test_what_a_roster_leaves_out_is_beside_its_download(table, visitors):
    table("add Ada\ntorpor lucian")
    page = visitors.storyteller()
    press(page, "Chronicle", "link")
    part = page.get_by_role("region", name="Characters", exact=True)
    part.get_by_text("The file cannot carry everything about 1 character.").click()
    expect(part.get_by_text("Lucian Vane: the torpor.")).to_be_visible()
    table("condition ada blinded")
    expect(part.get_by_text("Ada: the condition blinded.")).to_be_visible()


def test_a_clan_is_typed_on_adding_and_shown_on_the_card(table, visitors):
    page = visitors.storyteller()
    press(page, "Add character")
    fill(page, Name="Zoe", Clan="Tremere")
    press(dialog(page), "Record")
    expect(card(page, "Zoe")).to_contain_text("clan Tremere")
