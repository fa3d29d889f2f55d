"""The recap on the page: as a game session opens, in Replay, and on the clipboard."""

import pytest
from playwright.sync_api import expect

import vitae_ledger as v
from tests.browser import card, dialog, press
from vitae_ledger.wording.replay_lines import recap_as_text, tally_rows

pytestmark = pytest.mark.slow

# As on plain HTTP. What is then copied is whatever is selected.
NO_CLIPBOARD = """
    Object.defineProperty(navigator, "clipboard", { value: undefined });
    addEventListener("copy", () => {
      const { value, selectionStart, selectionEnd } = document.activeElement;
      window.copied = value.slice(selectionStart, selectionEnd);
    });
"""


@pytest.fixture
def table(prepare_file):
    return prepare_file("""
        add Lucian --player Sam
        add Ilse --secret
        session "The docks"
        attack ilse lucian blade --successes 1 --damage 4 --soak 0
    """)


def recap_of(table, *sessions, **options):
    with v.Ledger(table.location) as ledger:
        return ledger.chronicle().recap(*sessions, **options)


def texts(recap):
    return [line.text for line in recap.lines]


def test_a_new_game_session_opens_with_the_last_ones_recap_and_copy_gives_the_tables(table, visitors):
    teller, player = visitors.storyteller(), visitors.player()
    table("session")
    own, tables = recap_of(table, 1), recap_of(table, 1, for_players=True)
    assert "Ilse" in recap_as_text(own) and "Ilse" not in recap_as_text(tables)
    expect(teller.locator("#previously > p")).to_have_text(texts(own))
    expect(player.locator("#previously > p")).to_have_text(texts(tables))
    teller.evaluate(f"() => {{ {NO_CLIPBOARD} }}")
    press(teller.locator("#previously"), "Copy")
    expect(teller.locator("#previously")).to_contain_text("Copied")
    assert teller.evaluate("window.copied") == recap_as_text(tables)

    press(player, "Close the recap")
    expect(player.locator("#previously")).to_be_hidden()
    teller.reload()
    expect(teller.locator("#previously > p")).to_have_text(texts(own))
    table("undo")
    expect(teller.locator("#previously")).to_be_hidden()


def test_replay_has_the_recap_of_a_game_session_or_of_a_range_with_its_tally(table, visitors):
    table("session \n note 'Bells ring' --public")
    player = visitors.player()
    player.evaluate(f"() => {{ {NO_CLIPBOARD} }}")
    press(player, "Replay", "link")
    press(player, "Recap")
    expect(dialog(player).locator(".recap > p")).to_have_text(texts(recap_of(table, 2, for_players=True)))
    dialog(player).get_by_label("From", exact=True).select_option("1")
    both = recap_of(table, 1, last=2, for_players=True)
    expect(dialog(player).locator("tbody tr > *")).to_have_text([cell for row in tally_rows(both) for cell in row])
    expect(dialog(player).locator(".recap > p")).to_have_text(texts(both))
    press(dialog(player), "Copy")
    expect(dialog(player)).to_contain_text("Copied")
    assert player.evaluate("window.copied") == recap_as_text(both)


def test_the_recap_does_not_move_the_card_that_was_just_tapped(table, visitors):
    table("\n".join(f"add {name}" for name in ("Mara", "Nina", "Otto", "Pia", "Rolf")))
    player = visitors.player((390, 700))
    tapped = card(player, "Mara")
    tapped.get_by_text("Willpower", exact=True).click()
    top = tapped.bounding_box()["y"]
    table("session")
    expect(player.locator("#previously > p")).to_have_text(texts(recap_of(table, 1, for_players=True)))
    assert tapped.bounding_box()["y"] == pytest.approx(top, abs=1)


def test_the_recap_and_what_copy_gives_follow_the_chronicle_while_it_is_shown(table, visitors):
    table("add Prince --npc \n damage lucian 1 lethal --from prince \n night")
    teller, player = visitors.storyteller(), visitors.player()
    teller.evaluate(f"() => {{ {NO_CLIPBOARD} }}")
    table("session")
    expect(player.locator("#previously")).to_contain_text("Prince")
    table("set prince --secret")
    expect(player.locator("#previously > p")).to_have_text(texts(recap_of(table, 1, for_players=True)))
    expect(player.locator("#previously")).not_to_contain_text("Prince")
    table("damage lucian 9 aggravated --on 1999-03-01 --yes")
    for page in (teller, player):
        expect(page.locator("#previously")).to_contain_text("Final Death")
    press(teller.locator("#previously"), "Copy")
    expect(teller.locator("#previously")).to_contain_text("Copied")
    assert teller.evaluate("window.copied") == recap_as_text(recap_of(table, 1, for_players=True))
