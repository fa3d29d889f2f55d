"""A tap is never lost, doubled or misreported, and never lands on the wrong target."""

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, card, dialog, entry, fill, middle, press, script, stay_on_this_computer
from tests.browser_tests import faults
from tests.required import needs_posix
from tests.web.serving import Link

pytestmark = pytest.mark.slow


def commands(table):
    return [entry["command"] for entry in table("log --all")["entries"][2:]]


def holding(page, path="record"):
    """The next such request, once it is made, which waits to be let go."""
    held = []
    page.route(f"**/{path}?*", lambda route: held.append(route), times=1)
    return held


def test_random_taps_through_random_faults_are_recorded_once_and_in_order_or_shown(browser, tmp_path):
    needs_posix("The workers are found through /proc")
    counts = faults.play(browser, tmp_path, taps=70, seed=1)
    met = {*faults.ON_THE_WAY, *faults.AT_THE_TABLE, "batch taps", "import taps", "recorded", "offered again"}
    assert counts.keys() >= met - {None} and counts["processes killed"]


def test_a_second_next_turn_waits_behind_the_first_and_a_double_tap_gives_a_sign(table, visitors):
    page = visitors.storyteller()
    held = holding(page)
    page.get_by_role("button", name="Next turn").first.evaluate("button => [button.click(), button.click()]")
    expect(page.locator(".hint")).to_contain_text("counts once")
    expect(page.locator(".hint")).to_have_count(0)
    press(page, "Next turn")
    expect(page.locator("#pending li")).to_have_count(2)
    held[0].continue_()
    expect(page.locator("#tonight")).to_contain_text("turn 2")
    assert commands(table) == ["turn", "turn"]


def test_a_tap_that_is_next_in_line_is_cancelled_unless_another_tab_has_just_sent_it(table, visitors):
    page = visitors.storyteller()
    held = holding(page)
    for name in ("Spend 1: Lucian Vane", "Next turn", "Next night"):
        press(page, name)
    expect(page.locator("#pending li")).to_have_count(3)
    expect(page.locator("#pending button")).to_have_text(["Cancel", "Cancel"])
    press(page, "Cancel: Next turn")
    expect(page.locator("#pending li")).to_have_count(2)
    # This is what another tab writes as it begins to send.
    sent_elsewhere = """(button) => {
        const slot = Object.keys(localStorage).find((name) => name.includes('"dispatched"'));
        const [key] = button.closest("li").dataset.key.split(" ");
        button.click();
        const noted = JSON.parse(localStorage[slot]);
        localStorage[slot] = JSON.stringify({ ...noted, keys: [...noted.keys, key] });
    }"""
    page.get_by_role("button", name="Cancel: Next night").evaluate(sent_elsewhere)
    expect(page.locator("#pending")).to_contain_text("Stopped: Next night. It had been sent already")
    held[0].continue_()
    expect(page.locator("#pending li")).to_have_count(1)
    assert commands(table) == ["spend"]


def test_a_refusal_outlasts_the_next_tap_and_a_reload(table, visitors):
    page = visitors.storyteller()
    held = holding(page)
    press(page, "Spend 1: Lucian Vane")
    expect(page.locator("#pending")).to_contain_text("Saving")
    table("adjust lucian --blood 0")
    held[0].continue_()
    press(page, "Feed 1: Lucian Vane")
    expect(entry(page, 4)).to_be_visible()
    page.reload()
    expect(page.locator("#pending")).to_contain_text("Not recorded: Spend 1: Lucian Vane")


def test_a_late_question_waits_in_a_row_and_leaving_it_gives_the_form_back(table, visitors):
    page = visitors.storyteller()
    held = holding(page)
    for name in ("More: Lucian Vane", "Destroy"):
        press(page, name)
    fill(page, Cause="Beheaded")
    press(dialog(page), "Record")
    expect(page.locator("dialog")).to_have_count(0)
    press(page, "All actions")
    press(dialog(page), "Note")
    page.keyboard.type("Half a")
    held[0].continue_()
    expect(page.locator("#pending")).to_contain_text("Needs your answer")
    page.keyboard.type(" thought\n")
    press(page, "Review: Destroy: Lucian Vane · Beheaded")
    press(dialog(page), "Leave it")
    expect(dialog(page).get_by_label("Cause")).to_have_value("Beheaded")
    expect(entry(page, 3)).to_contain_text("Half a thought")


def test_a_slow_preview_keeps_its_form(table, visitors):
    table("damage lucian 1 lethal")
    page = visitors.storyteller()
    held = holding(page)
    press(page, "Undo #3")
    fill(page, Reason="It missed")
    press(dialog(page), "Preview")
    page.wait_for_timeout(1000)
    expect(dialog(page).get_by_label("Reason")).to_have_value("It missed")
    held[0].continue_()
    press(page, "Leave it")
    expect(dialog(page).get_by_label("Reason")).to_have_value("It missed")


def test_a_batch_whose_answer_is_lost_to_a_reload_lands_once(table, visitors):
    table("damage lucian 1 lethal\ndamage lucian 2 lethal")
    page = visitors.storyteller()
    for number in (3, 4):
        press(page, f"Undo #{number}")
        press(dialog(page), "Gather with others")
    press(page, "Preview together")
    expect(dialog(page)).to_contain_text("All together")
    page.route("**/corrections?*", lambda route: route.fetch(), times=1)
    press(page, "Go ahead")
    expect(entry(page, 6)).to_be_visible()
    page.reload()
    expect(page.locator("#notice")).to_contain_text("#6")
    expect(page.locator("#gathered, #pending")).to_have_text(["", ""])
    assert commands(table) == ["damage", "damage", "undo", "undo"]


def test_a_saved_tap_is_not_called_refused_when_it_would_now_be_signed_otherwise(table, visitors):
    page = visitors.storyteller()
    page.route("**/record?*", lambda route: route.fetch(), times=1)
    press(page, "Spend 1: Lucian Vane")
    expect(entry(page, 3)).to_be_visible()
    assert Link.at(visitors.links["storyteller_url"]).post("signature", name="Morgan").json["ok"]
    page.reload()
    expect(page.locator("#notice")).to_contain_text("On the record as #3")
    expect(page.locator("#pending")).to_be_empty()
    assert commands(table) == ["spend"]


def import_marta_and_lose_the_answer(table, visitors):
    page = visitors.storyteller()
    page.route("**/import?*", lambda route: route.fetch())
    for name, role in (("Chronicle", "link"), ("Import characters", "button")):
        press(page, name, role)
    roster = {"name": "cast.csv", "mimeType": "text/csv", "buffer": b"Name,NPC\nMarta,yes\n"}
    dialog(page).get_by_label("File", exact=True).set_input_files(roster)
    press(dialog(page), "Load")
    expect(entry(page, 3)).to_be_attached()
    assert commands(table) == ["import"]
    return page


def with_the_outbox(page, body, value=None):
    outbox = script(page, "outbox/outbox.js")
    return page.evaluate(f"(value) => import('{outbox}').then(({{ taps }}) => {body})", value)


def test_a_saved_tap_is_not_brought_back_by_a_tab_that_hears_of_it_late(table, visitors):
    page = import_marta_and_lose_the_answer(table, visitors)
    (tap,) = with_the_outbox(page, "taps.all()")
    page.unroute_all(behavior="ignoreErrors")
    page.reload()
    expect(page.locator("#notice")).to_contain_text("#3")
    # What another tab writes if its own try has just failed.
    with_the_outbox(page, "taps.put(value)", tap | {"state": "unsure"})
    assert with_the_outbox(page, "taps.all()") == []
    press(page, "Coterie", "link")
    press(page, "Next turn")
    expect(page.locator("#notice")).to_contain_text("#4")
    assert tap["key"] not in page.evaluate("Object.keys(localStorage).join()")


def test_a_saved_import_is_not_called_refused_when_the_browser_has_lost_its_file(table, visitors):
    page = import_marta_and_lose_the_answer(table, visitors)
    page.evaluate("new Promise((done) => (indexedDB.deleteDatabase('vitae').onsuccess = () => done()))")
    page.reload()
    expect(page.locator("#pending")).to_contain_text("Stopped: Import characters: cast.csv")
    expect(page.locator("#pending")).to_contain_text("If the journal does not show it")
    press(page, "Edit: Import characters: cast.csv")
    expect(dialog(page).get_by_label("File", exact=True)).to_be_visible()


def test_a_page_whose_request_for_news_is_lost_warns_and_catches_up(table, visitors):
    page = visitors.blank()
    page.clock.install()
    held = holding(page, "head")
    visitors.visit(page, visitors.links["player_url"])
    while not held:
        page.wait_for_timeout(50)
    table("turn")
    reading = holding(page, "table")
    top = card(page, "Lucian Vane").bounding_box()["y"]
    page.clock.fast_forward(16_000)
    expect(page.locator("#trouble")).to_contain_text("may be out of date")
    assert card(page, "Lucian Vane").bounding_box()["y"] == top
    while not reading:
        page.wait_for_timeout(50)
    reading[0].continue_()
    expect(page.locator("#tonight")).to_contain_text("turn 1")
    expect(page.locator("#trouble")).to_be_hidden()


def test_a_settled_request_stops_saying_that_it_waits(table, visitors):
    table("set lucian --player Sam\nseat Sam\nspend lucian 1")
    link = visitors.links["player_url"].rsplit("/", 2)[0] + table("link Sam")["path"]
    sam = visitors.visit(visitors.blank(PHONE), link)
    press(sam, "Feed 1: Lucian Vane")
    expect(sam.locator("#notice")).to_contain_text("Waiting")
    table("decline 6")
    expect(sam.locator("#notice")).to_contain_text("Declined")
    expect(sam.locator("#notice")).not_to_contain_text("Waiting")


@pytest.mark.parametrize("view", ["Coterie", "Fight"])
def test_in_an_unfolded_cast_a_second_tap_on_the_spot_is_for_the_same_character(table, visitors, view):
    table("\n".join(f"add Elder{letter} --npc" for letter in "ABCDEFGHIJKLMN") + "\nnight")
    page = visitors.storyteller(PHONE)
    press(page, view, "link")
    press(page.locator(f"#{view.lower()}-view"), "Show 14 others")
    card(page, "ElderH").evaluate("card => card.scrollIntoView({ block: 'center' })")
    spot = middle(page.get_by_role("button", name="Spend 1: ElderH"))
    for left in (9, 8):
        page.wait_for_timeout(850)
        page.touchscreen.tap(*spot)
        expect(card(page, "ElderH")).to_contain_text(f"{left}/10")
        # Someone above grows taller.
        table(f"condition ElderG 'Cold to the very bone, and {left} times as weary as anyone else here'")
        expect(card(page, "ElderG")).to_contain_text(f"{left} times")
    assert middle(page.get_by_role("button", name="Spend 1: ElderH")) == pytest.approx(spot, abs=2)


def test_a_side_scenes_tab_ends_only_its_own_fight_and_asks(table, visitors):
    table("turn\nscene Roof --with lucian\nturn --in Roof")
    page = visitors.storyteller(PHONE)
    press(page, "Fight", "link")
    press(page, "Roof · turn 1")
    press(page, "Scene and time")
    expect(dialog(page).get_by_role("button", name="New scene")).to_have_count(0)
    for name in ("End Roof", "Record"):
        press(dialog(page), name)
    expect(dialog(page)).to_contain_text("This ends the fight in Roof")


def test_forms_offer_only_what_could_work_and_keep_what_is_emptied(table, visitors):
    table("set lucian --closed\nadd Marta --kind mortal\nadd Elder\ndestroy elder fire")
    page = visitors.storyteller()
    for action, box, choices in (("Feed", "From", ["Nobody", "Marta"]), ("Embrace", "Childe", ["Marta"])):
        press(page, "More: Lucian Vane")
        press(dialog(page), action)
        expect(dialog(page).get_by_label(box, exact=True).locator("option")).to_have_text(choices)
        page.keyboard.press("Escape")
    press(page, "Damage: Lucian Vane")
    dialog(page).get_by_text("More options").click()
    dialog(page).get_by_label("Exact").check()
    expect(page.get_by_role("button", name="1 stake")).to_have_count(0)
    page.keyboard.press("Escape")
    for name in ("More: Lucian Vane", "Edit sheet"):
        press(page, name)
    fill(page, Stamina="")
    dialog(page).get_by_text("More options").click()
    dialog(page).get_by_label("Open", exact=True).select_option(label="As usual")
    press(dialog(page), "Record")
    expect(entry(page, 7)).to_be_visible()
    assert [table.character("lucian")[key] for key in ("stamina", "open", "generation")] == [2, True, 10]


def test_the_chronicle_view_shows_and_changes_the_sheets_the_signature_the_rules_and_the_links(table, visitors):
    table("seat Ana")
    page = visitors.storyteller(PHONE)
    press(page, "Chronicle", "link")
    expect(page.get_by_text("sheets are open to each other")).to_be_visible()
    press(page, "Change your name")
    fill(page, Your_name="Morgan")
    press(dialog(page), "Change")
    press(page, "Close the sheets")
    press(dialog(page), "Record")
    expect(page.locator("#chronicle-view").get_by_text("sheets are closed to each other")).to_be_visible()
    assert table("show 4")["author"] == "Morgan"

    press(page, "See or change the rules")
    expect(dialog(page).get_by_label("Beyond the limit")).to_have_value("celerity")
    dialog(page).get_by_label("Beyond the limit").fill("celerity, potence")
    press(page, "Change from now on")
    expect(entry(page, 5)).to_be_attached()
    assert table("rules")["rules"]["beyond_the_limit"] == ["celerity", "potence"]

    press(page, "Invite")
    stay_on_this_computer(page)
    fill(page, Name="ana")
    press(page, "Make the link")
    expect(dialog(page)).to_contain_text("Ana has a seat already")
    press(page, "Make a new link")
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    press(dialog(page), "Close")

    press(page, "End the printed links")
    press(page, "Make new links")
    page.wait_for_url(lambda url: not url.startswith(visitors.links["storyteller_url"]))
    expect(page.get_by_text("You sign as Morgan")).to_be_visible()
    page.goto(visitors.links["player_url"])
    expect(page.get_by_role("heading")).to_have_text("Nothing is here")
