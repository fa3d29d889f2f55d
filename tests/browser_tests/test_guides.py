import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, press

pytestmark = pytest.mark.slow


def test_the_page_leads_each_reader_to_their_guide_and_on_to_the_reference(visitors):
    for page, title in (
        (visitors.storyteller(), "The Storyteller's guide"),
        (visitors.player(PHONE), "The player's guide"),
    ):
        with page.expect_popup() as opened:
            press(page, "Guide", "link")
        guide = opened.value
        expect(guide.locator("article h1")).to_have_text(title)
        guide.wait_for_function("() => [...document.images].every((image) => image.naturalWidth > 0)")
        press(guide, "who sees what", "link")
        expect(guide.get_by_role("table")).to_contain_text("A correction is told to all")
        assert guide.evaluate("getComputedStyle(document.querySelector('td')).verticalAlign") == "top"
