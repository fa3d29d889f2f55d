"""The page in real Chromium, against a real `vitae serve`."""

import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser import Visitors, card, chromium, dialog, entry, press, serving, type_command
from tests.table import Table


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def table(tmp_path):
    table = Table.begun(tmp_path / "chronicle.vitae")
    table('add "Lucian Vane" --generation 10 --humanity 7 --stamina 3')
    return table


@pytest.fixture
def visitors(browser, table):
    with serving(table) as (_, links), closing(Visitors(browser, links)) as visitors:
        yield visitors
    assert visitors.faults == []


def shows_track(within, spoken):
    expect(within.locator(".track")).to_have_attribute("aria-label", spoken)


def test_a_fight_is_played_by_taps_and_a_player_follows_it(table, visitors):
    page, player = visitors.storyteller(), visitors.player()
    watched = card(player, "Lucian Vane")
    press(page, "Next turn")
    press(page, "Damage: Lucian Vane")
    dialog(page).get_by_label("Soak").select_option(label="2 soaked")
    dialog(page).get_by_label("Levels").fill("7")
    press(dialog(page), "Record")
    expect(page.locator("#notice")).to_contain_text("7 bashing, soaks 2, halved to 2")
    shows_track(watched, "2 bashing, 5 unmarked")
    expect(player.locator("#tonight")).to_contain_text("turn 1")

    press(page, "Heal 1: Lucian Vane")
    expect(watched).to_contain_text("12/13")
    press(page, "Damage: Lucian Vane")
    press(page, "7 stake")
    expect(watched.locator(".badge")).to_have_text("Staked")
    expect(player.locator("#countdowns")).to_contain_text("14 nights")

    press(page, "Unstake: Lucian Vane")
    press(page, "Awaken: Lucian Vane")
    press(page, "Let the ledger roll")
    expect(dialog(page).get_by_role("alert")).to_contain_text("1999-03-15")
    press(dialog(page), "Close")
    press(page, "Scene & time")
    dialog(page).get_by_label("Let pass").fill("2")
    dialog(page).get_by_label("Let pass").press("Enter")
    expect(player.locator("#countdowns")).to_contain_text("The rest is over")
    press(page, "Awaken: Lucian Vane")
    dialog(page).get_by_label("faces thrown").fill("2,8,3,9,5,6,7")
    press(dialog(page), "Record")
    expect(player.locator("#attempts .dice span")).to_have_text(list("2839567"))
    expect(player.locator("#countdowns")).to_have_text("Nobody sleeps.")
    assert watched.get_by_role("button").count() == player.get_by_label("Command").count() == 0


def test_a_character_is_added_fed_marked_and_put_to_sleep_by_taps(table, visitors):
    page = visitors.storyteller()
    press(page, "Add character")
    dialog(page).get_by_label("Name").fill("--help")
    dialog(page).get_by_label("Generation").fill("8")
    dialog(page).get_by_label("Secret").check()
    press(dialog(page), "Add")
    for label in ("Spend 1", "Spend 1", "Feed 1"):
        press(page, f"{label}: --help")
    press(page, "More: --help")
    dialog(page).get_by_label("Condition").fill("Frenzied")
    press(dialog(page), "Add")
    expect(card(page, "--help")).to_contain_text("Frenzied")
    for choice in ("Clear: Frenzied", "Spend Willpower", "Enter torpor"):
        press(page, "More: --help")
        press(dialog(page), choice)
    press(page, "Next night")
    expect(page.locator("#tonight")).to_contain_text("2 March 1999")
    added = table.character("-- --help")
    assert [added[key] for key in ("secret", "blood", "willpower", "conditions", "state")] == [
        True,
        14,
        4,
        [],
        "torpor",
    ]


def test_the_second_half_of_a_double_tap_records_nothing(table, visitors):
    page = visitors.storyteller()
    press(page, "Damage: Lucian Vane")
    page.get_by_role("button", name="3 lethal").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "1 lethal")
    shows_track(card(page, "Lucian Vane"), "1 lethal, 6 unmarked")


def test_an_entry_from_the_command_line_appears_without_disturbing_the_storyteller(table, visitors):
    page = visitors.storyteller()
    page.get_by_label("Command").fill("note half a thou")
    assert table.process("damage", "lucian", "2", "claws").returncode == 0
    shows_track(card(page, "Lucian Vane"), "2 aggravated, 5 unmarked")
    page.keyboard.type("ght")
    expect(page.get_by_label("Command")).to_have_value("note half a thought")

    page.get_by_label("Character", exact=True).select_option(label="Lucian Vane")
    for number, name in enumerate(("Heal 1: Lucian Vane", "Undo #3"), 4):
        page.get_by_role("button", name=name).focus()
        table("damage lucian 1 lethal")
        expect(entry(page, number)).to_be_visible()
        expect(page.get_by_role("button", name=name)).to_be_focused()
    expect(entry(page, 1)).to_have_count(0)

    press(page, "Add character")
    page.keyboard.type("Mar")
    table("night")
    expect(page.locator("#tonight")).to_contain_text("2 March")
    page.keyboard.type("ta")
    expect(dialog(page).get_by_label("Name")).to_have_value("Marta")


def test_an_old_ruling_is_disputed_overturned_and_replayed(table, visitors):
    table("session\ndamage lucian 7 bullet --soak 2\ndamage lucian 6 blade")
    page, player = visitors.storyteller(), visitors.player()
    press(player, "Dispute #4")
    dialog(player).get_by_label("What is wrong?").fill("The shot was never declared")
    dialog(player).get_by_label("Your name").fill("Ana")
    press(player, "Raise the dispute")
    expect(entry(page, 4)).to_contain_text("by Ana (player): The shot was never declared")
    press(page, "! Disputes: 1")
    expect(page.locator("#entries .entry")).to_have_count(1)

    press(page, "Undo #4")
    on_the_command_line = table.answer("undo 4")
    assert on_the_command_line["revised"] == [5]
    for line in (*on_the_command_line["moved"], *on_the_command_line["consequences"], *on_the_command_line["advice"]):
        expect(dialog(page)).to_contain_text(line)
    expect(dialog(page)).to_contain_text("Torpor → Crippled")
    press(page, "Leave it")
    press(page, "Undo #4")
    dialog(page).get_by_label("Reason").fill("Ana is right")
    table("note Meanwhile")
    press(page, "Go ahead")
    expect(dialog(page)).to_contain_text("moved on")
    press(page, "Go ahead")
    expect(entry(player, 4).locator(".headline s")).to_be_visible()
    expect(entry(player, 4)).to_contain_text("Undone in #8")
    expect(entry(player, 4)).to_contain_text("Ana is right")
    shows_track(card(player, "Lucian Vane"), "6 lethal, 1 unmarked")

    player.get_by_role("link", name="Replay").click()
    plotted = player.locator("#plots li")
    shows_track(plotted, "7 unmarked")
    press(player, "Next beat")
    expect(player.locator("#beat")).to_contain_text("#5")
    shows_track(plotted, "6 lethal, 1 unmarked")
    expect(plotted.locator("rect.torpor")).to_have_count(0)
    player.get_by_label("As seen").check()
    shows_track(plotted, "6 lethal, 1 bashing")
    expect(plotted.locator("rect.torpor")).to_have_count(1)
    player.get_by_role("slider").press("ArrowLeft")
    shows_track(plotted, "2 bashing, 5 unmarked")
    player.get_by_label("Stretch to replay").select_option(label="The whole chronicle")
    expect(plotted).to_contain_text("Not in play")
    press(player, "Play")
    expect(plotted).to_contain_text("blood 13/13")


def test_the_journal_pages_back_to_an_entry_whose_dispute_is_then_upheld(table, visitors):
    table("turn\n" * 45 + "dispute 3 Early")
    page = visitors.storyteller()
    press(page, "Older")
    expect(entry(page, 1)).to_be_visible()
    press(page, "Newer")
    expect(entry(page, 48)).to_be_visible()
    page.get_by_label("Go to entry").fill("3")
    press(page, "Uphold #3")
    press(dialog(page), "Record")
    expect(entry(page, 3)).to_contain_text("Upheld in #49")


def test_markup_in_names_and_notes_stays_text(table, visitors):
    markup = "<img src=x class=planted onerror=alert(1)>"
    table(["add", markup, "--player", markup])
    table(["condition", markup, markup, "--note", markup, "--author", markup])
    page = visitors.storyteller()
    expect(card(page, markup).get_by_role("heading")).to_have_text(markup)
    press(page, f"More: {markup}")
    press(page, "Why these wounds?")
    expect(page.locator("#notice")).to_contain_text(markup)
    page.get_by_role("link", name="Replay").click()
    expect(page.locator("#plots")).to_contain_text(markup)
    type_command(page, "undo 3")
    expect(dialog(page)).to_contain_text(markup)
    assert page.locator(".planted").count() == 0


def test_no_secret_reaches_a_players_browser_and_nothing_comes_from_elsewhere(table, visitors):
    table("""
        add "Ilse Varga" --secret --npc --humanity 10
        session "Ilse comes to town"
        damage lucian 2 claws --from "Ilse Varga" --note "Varga smiles" --author Ilse
        feed ilse 1 --from lucian
        condition lucian "Bound to Ilse"
        note "Ilse waits"
        note "the crane" --about ilse
        torpor ilse
        awaken ilse --force
        dispute 11 "the crane"
        undo 5 --reason "Ilse was elsewhere" --yes
        torpor ilse
        night
    """)
    player, received = visitors.blank(), {}

    def overhear(route):
        response = route.fetch()
        received[route.request.url] = received.get(route.request.url, "") + response.text() + str(response.headers)
        assert "referer" not in route.request.headers or not route.request.headers["referer"]
        route.fulfill(response=response)

    player.route("**/*", overhear)
    visitors.visit(player, "player")
    table("damage ilse 1 lethal\nspend lucian 1 --for 'calling Ilse'")
    press(player, "Dispute #17")
    dialog(player).get_by_label("What is wrong?").fill("Too dear")
    dialog(player).get_by_label("Your name").fill("Ana")
    press(player, "Raise the dispute")
    press(player, "! Disputes: 1")
    expect(player.locator("#entries .entry")).to_have_count(1)
    with player.expect_response("**/replay?*"):
        player.get_by_role("link", name="Replay").click()
    with player.expect_response("**/replay?as_seen=false"):
        player.get_by_label("Stretch to replay").select_option("")
    with player.expect_response("**/replay?as_seen=true"):
        player.get_by_label("As seen").check()
    player.unroute_all(behavior="wait")

    everything = "".join(received.values()).lower()
    assert "lucian" in everything
    storytellers_token = visitors.links["storyteller_url"].split("/")[-2]
    for secret in ("ilse", "varga", "crane", table.location.lower(), storytellers_token):
        assert secret not in everything
    assert all(address.startswith(visitors.links["player_url"]) for address in received)


def test_the_storyteller_can_hand_out_the_players_link(visitors):
    page = visitors.storyteller()
    press(page, "Players\u2019 link")
    expect(dialog(page).get_by_role("textbox")).to_have_value(visitors.links["player_url"])


def test_another_sites_page_can_neither_read_nor_record(table, visitors, tmp_path):
    (tmp_path / "site").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page = visitors.blank()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        tries = """link => Promise.allSettled([
            fetch(link + "api/table"),
            fetch(link + "api/command", {method: "POST", mode: "no-cors", body: '{"command": "turn"}'}),
            fetch(link + "api/command",
                  {method: "POST", headers: {"Content-Type": "application/json"}, body: '{"command": "turn"}'}),
        ]).then(all => all.map(one => one.status))"""
        assert page.evaluate(tries, visitors.links["storyteller_url"]) == ["rejected"] * 3
        site.shutdown()
    assert table("status")["turn"] == 0


def test_a_narrow_phone_never_scrolls_sideways(table, visitors):
    long_name = "W" * 200
    table(["add", long_name, "--generation", "4", "--extra-boxes", ",".join(["bruised"] * 20), "--secret", "--npc"])
    table(f"damage {long_name} 3 lethal --note {'n' * 500}\nheal {long_name}\ntorpor lucian")
    page = visitors.storyteller(phone_width=320)

    def fits():
        frames = page.locator("html, main > *, dialog[open], #notice-body, #beat")
        assert frames.evaluate_all("all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.id)") == []

    for opener in (f"Damage: {long_name}", f"More: {long_name}", "Add character", "Scene & time", "Undo"):
        page.get_by_role("button", name=opener, exact=True).tap()
        expect(dialog(page)).to_be_visible()
        fits()
        press(dialog(page), "Close")
    press(page, f"Heal 1: {long_name}")
    for view, content in (("Coterie", "#notice"), ("Journal", "#entries"), ("Replay", "#plots svg.plot")):
        page.get_by_role("link", name=view).tap()
        expect(page.locator(content).first).to_be_visible()
        fits()


def test_the_keyboard_is_enough(visitors):
    page = visitors.storyteller()
    damage = page.get_by_role("button", name="Damage: Lucian Vane")
    for _ in range(20):
        if not damage.evaluate("button => button === document.activeElement"):
            page.keyboard.press("Tab")
    for key in ("Enter", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    shows_track(card(page, "Lucian Vane"), "2 bashing, 5 unmarked")
    expect(damage).to_be_focused()

    page.keyboard.type("/heal lucien\n")
    expect(page.locator("#notice")).to_contain_text("Did you mean Lucian Vane?")
    expect(page.get_by_label("Command")).to_have_value("heal lucien")
    for key in ("Backspace", "Backspace", "a", "n", "Enter", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    shows_track(card(page, "Lucian Vane"), "7 unmarked")

    page.keyboard.type("undo 3\n")
    expect(page.get_by_role("button", name="Leave it")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(entry(page, 4)).to_contain_text("Void")
    page.keyboard.press("Escape")
    expect(page.locator("#notice")).to_be_hidden()


def test_a_page_says_when_it_has_lost_the_server_and_catches_up_afterwards(table, visitors):
    player = visitors.player()
    player.context.set_offline(True)
    expect(player.locator("#trouble")).to_contain_text("does not answer")
    table("damage lucian 1 lethal")
    player.context.set_offline(False)
    shows_track(card(player, "Lucian Vane"), "1 lethal, 6 unmarked")
    expect(player.locator("#trouble")).to_be_hidden()
