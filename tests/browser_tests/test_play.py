"""Everyday play on the page, in real Chromium against a real `vitae serve`."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, SIDEWAYS, card, dialog, entry, fill, press, script, shows_track, waiting_for_refusal
from tests.web.serving import Link
from vitae_ledger import CATALOGUE
from vitae_ledger.wording.dates import spelled_out


def test_a_fight_is_played_by_taps_and_a_player_follows_it(table, visitors):
    page, player = visitors.storyteller(), visitors.player()
    watched = card(player, "Lucian Vane")
    press(page, "Next turn")
    press(page, "Damage: Lucian Vane")
    dialog(page).get_by_label("Weapon").select_option("bullet")
    fill(page, Soak="2", Levels="7")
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
    press(dialog(page), "Record")
    press(page, "Awaken: Lucian Vane")
    with waiting_for_refusal(page):
        press(page, "Let the ledger roll")
        expect(dialog(page).get_by_role("alert")).to_contain_text("15 March 1999")
    press(dialog(page), "Close")
    press(page, "Scene & time")
    press(page, "Let time pass")
    fill(page, How_long="14")
    expect(dialog(page)).to_contain_text("14 nights, until")
    press(page, "Record ordinary time")
    expect(player.locator("#countdowns")).to_contain_text("The rest is over")
    press(page, "Awaken: Lucian Vane")
    fill(page, Dice_thrown="2,8,3,9,5,6,7")
    press(dialog(page), "Record")
    expect(player.locator("#attempts .dice span")).to_have_text(list("2839567"))
    expect(player.locator("#countdowns")).to_have_text("There is no countdown to show.")
    expect(watched.locator("footer")).to_have_count(0)
    expect(player.locator("#command-box")).to_be_hidden()


@pytest.mark.slow
def test_a_character_is_added_fed_marked_and_put_to_sleep_by_taps(table, visitors):
    page = visitors.storyteller()
    press(page, "Add character")
    fill(page, Name="--help", Generation="8")
    dialog(page).get_by_label("Secret").select_option("Secret")
    press(dialog(page), "Record")
    for label in ("Spend 1", "Spend 1", "Feed 1"):
        press(page, f"{label}: --help")
    press(page, "More: --help")
    press(dialog(page), "Condition")
    fill(page, Text="Chilled")
    press(dialog(page), "Record")
    expect(card(page, "--help")).to_contain_text("Chilled")
    for choice in ("Clear: Chilled", "Spend Willpower", "Enter torpor"):
        press(page, "More: --help")
        press(dialog(page), choice)
    press(dialog(page), "Record")
    press(page, "Go ahead")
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


@pytest.mark.slow
def test_an_entry_from_the_command_line_appears_without_disturbing_the_storyteller(table, visitors):
    page = visitors.storyteller()
    page.keyboard.press("/")
    page.locator("#command").fill("note half a thou")
    assert table.process("damage", "lucian", "2", "claws").returncode == 0
    shows_track(card(page, "Lucian Vane"), "2 aggravated, 5 unmarked")
    page.keyboard.type("ght")
    expect(page.locator("#command")).to_have_value("note half a thought")

    page.get_by_label("Whose entries").select_option(label="Lucian Vane")
    for number, name in enumerate(("Spend 1: Lucian Vane", "Undo #3"), 4):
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
    expect(dialog(page).get_by_label("Name", exact=True)).to_have_value("Marta")


@pytest.mark.slow
def test_an_old_ruling_is_disputed_overturned_and_replayed(table, visitors):
    table("session\ndamage lucian 7 bullet --soak 2\ndamage lucian 6 blade")
    page, player = visitors.storyteller(), visitors.player()
    press(player, "Dispute #4")
    dialog(player).get_by_label("What is wrong?").fill("The shot was never declared")
    dialog(player).get_by_label("Your name").fill("Ana")
    press(player, "Raise the dispute")
    expect(entry(page, 4)).to_contain_text("by Ana (player): The shot was never declared")
    press(page, "Disputed")
    expect(page.locator("#entries .entry")).to_have_count(1)

    press(page, "Overturn #4")
    expect(dialog(page)).to_contain_text("Read by all who see the dispute")
    fill(page, Text="Ana is right")
    press(dialog(page), "Preview")
    on_the_command_line = table.answer("undo 4")
    assert on_the_command_line["revised"] == [5]
    for line in (*on_the_command_line["moved"], *on_the_command_line["consequences"]):
        expect(dialog(page)).to_contain_text(spelled_out(line))
    expect(dialog(page)).to_contain_text("Torpor → Crippled")
    press(page, "Leave it")
    press(dialog(page), "Preview")
    expect(dialog(page)).to_contain_text("Go ahead")
    table("note Meanwhile")
    press(page, "Go ahead")
    expect(dialog(page)).to_contain_text("moved on")
    press(page, "Go ahead")
    expect(entry(player, 4).locator(".headline s")).to_be_visible()
    expect(entry(player, 4)).to_contain_text("in #8")
    expect(entry(player, 6)).to_contain_text("The ruling is overturned")
    expect(entry(player, 8)).to_contain_text("Ana is right")
    shows_track(card(player, "Lucian Vane"), "6 lethal, 1 unmarked")

    player.get_by_role("link", name="Replay").click()
    plotted = player.locator("#plots li")
    shows_track(plotted, "7 unmarked")
    press(player, "Next entry")
    expect(player.locator("#beat")).to_contain_text("#5")
    shows_track(plotted, "6 lethal, 1 unmarked")
    expect(plotted.locator("rect.torpor")).to_have_count(0)
    player.get_by_label("As seen").check()
    shows_track(plotted, "6 lethal, 1 bashing")
    expect(plotted.locator("rect.torpor")).to_have_count(1)
    player.reload()
    shows_track(plotted, "6 lethal, 1 bashing")
    player.get_by_role("slider").press("ArrowLeft")
    shows_track(plotted, "2 bashing, 5 unmarked")
    player.get_by_label("Stretch to replay").select_option(label="The whole chronicle")
    expect(plotted).to_contain_text("Not shown")
    press(player, "Play")
    expect(plotted).to_contain_text("blood 13/13")


@pytest.mark.slow
def test_the_journal_pages_back_to_an_entry_whose_dispute_is_then_lost(table, visitors):
    table("turn\n" * 45 + "dispute 3 Early")
    page = visitors.storyteller()
    press(page, "Older")
    expect(entry(page, 1)).to_be_visible()
    press(page, "Newer")
    expect(entry(page, 48)).to_be_visible()
    page.get_by_label("go to an entry").fill("3")
    press(entry(page, 3), "Let stand #3")
    press(dialog(page), "Record")
    expect(entry(page, 3)).to_contain_text("#49")


@pytest.mark.slow
def test_a_narrow_phone_never_scrolls_sideways(table, visitors):
    long_name = "W" * 200
    table(["add", long_name, "--generation", "4", "--extra-boxes", ",".join(["bruised"] * 20), "--secret", "--npc"])
    table(f"damage {long_name} 3 lethal --note {'n' * 500}\nheal {long_name}\ntorpor lucian")
    page = visitors.storyteller((320, 600))

    def fits():
        frames = page.locator("html, main > *, dialog[open] .body, #notice-body, #beat")
        assert frames.evaluate_all("all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.id)") == []

    for opener in (f"Damage: {long_name}", f"More: {long_name}", "Add character", "Scene & time", "Undo"):
        press(page, opener)
        expect(dialog(page)).to_be_visible()
        fits()
        press(dialog(page), "Close")
    press(page, f"Heal 1: {long_name}")
    views = {"Coterie": ".card", "Fight": ".combatant", "Journal": "#entries", "Replay": ".plot", "Chronicle": "code"}
    for view, content in views.items():
        page.get_by_role("link", name=view).tap()
        expect(page.locator(content).first).to_be_visible()
        fits()


@pytest.mark.slow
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
    expect(page.locator("#pending")).to_contain_text("Did you mean Lucian Vane?")
    expect(page.locator("#command")).to_have_value("heal lucien")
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


@pytest.mark.slow
def test_a_page_says_when_it_has_lost_the_server_and_catches_up_afterwards(table, visitors):
    player = visitors.player()
    player.context.set_offline(True)
    expect(player.locator("#trouble")).to_contain_text("does not answer")
    table("damage lucian 1 lethal")
    player.context.set_offline(False)
    shows_track(card(player, "Lucian Vane"), "1 lethal, 6 unmarked")
    expect(player.locator("#trouble")).to_be_hidden()


@pytest.mark.slow
def test_every_action_is_reached_from_the_page_and_has_a_box_for_each_field(table, visitors):
    page = visitors.storyteller()
    actions = script(page, "actions/start-action.js")
    boxes = """async ([actions, command]) => {
        (await import(actions)).openAction(command);
        const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
        dialog.close();
        return [...dialog.querySelectorAll("[data-field]")].map((field) => field.dataset.field).sort();
    }"""
    for command in CATALOGUE.values():
        # Only a late request's form offers to approve it tonight.
        options = (field for field in command.options if field.name != "now")
        fields = [] if command.from_file else [field.name for field in (*command.fields, *options)]
        if command.name != "init":
            assert page.evaluate(boxes, [actions, command.name]) == sorted(set(fields) - {"author"}), command.name
    press(page, "All actions")
    expect(dialog(page).get_by_role("button", name="Sunlight")).to_be_visible()
    expect(dialog(page).get_by_role("button", name="Treat")).to_have_count(0)


@pytest.mark.slow
def test_an_owed_roll_has_its_button_and_a_refusal_marks_its_field(table, visitors):
    table("fire lucian chemical --soak 0")
    (owed,) = table.character("lucian")["owed"]
    # A refusal reaches its form only within half a second, so the worker must have started.
    assert Link.at(visitors.links["storyteller_url"]).get("api/ready").status_code == 200
    page = visitors.storyteller(PHONE)
    press(page, "Roll Rötschreck: Lucian Vane")
    fill(page, Dice_thrown="9 9 11")
    with waiting_for_refusal(page):
        press(dialog(page), "Record")
        expect(dialog(page).get_by_label("Dice thrown")).to_have_attribute("aria-invalid", "true")
    fill(page, Dice_thrown="9 9 10")
    press(dialog(page), "Record")
    expect(page.locator("#notice")).to_contain_text(f"9 9 10 at difficulty {owed['difficulty']}")


@pytest.mark.slow
def test_ten_combatants_fit_a_phone_and_the_rest_are_searched(table, visitors):
    table("add Prince --npc\nadd Sheriff --npc\nnight\nadd Thug --count 8 --kind mortal\nadd Zoe\nturn")
    page = visitors.storyteller(PHONE)
    press(page, "Fight", "link")
    press(page, "Damage: Thug8")
    press(page, "2 lethal")
    expect(page.locator("#notice")).to_be_in_viewport(ratio=1)
    expect(page.locator(".combatant")).to_have_count(10)
    for row in page.locator(".combatant").all():
        expect(row).to_be_in_viewport(ratio=1)
    expect(page.locator(".combatant").first).to_contain_text("1 left")

    table('scene "The roof" --with zoe')
    expect(page.get_by_role("button", name="Show 2 others")).to_be_attached()
    page.get_by_label("Find someone").fill("sher")
    expect(page.locator(".combatant h3")).to_have_text(["Sheriff"])
    page.get_by_label("Find someone").fill("")
    page.set_viewport_size({"width": SIDEWAYS[0], "height": SIDEWAYS[1]})
    press(page, "The roof")
    press(page, "Next turn")
    expect(page.locator("#fight-bar")).to_contain_text("Turn 1")
    for part in (".combatant", "#notice", "#fight-bar"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert table("status")["turn"] == 1


@pytest.mark.slow
def test_a_blow_is_inserted_hidden_and_revealed_and_its_scene_undone(table, visitors):
    table("scene Docks\nadd Thug --count 1 --kind mortal\ndamage lucian 1 lethal\nscene Haven")
    page, player = visitors.storyteller(), visitors.player()

    def on_entry(number, *names):
        press(entry(page, number), f"More #{number}")
        for name in names:
            press(dialog(page), name)

    on_entry(5, "Insert after #5", "Fire")
    dialog(page).get_by_label("Character", exact=True).select_option(label="Lucian Vane")
    dialog(page).get_by_label("Source").select_option("torch")
    fill(page, Soak="0", Reason="Forgotten")
    for name in ("Preview", "Go ahead"):
        press(page, name)
    expect(entry(player, 7)).to_contain_text("torch")
    on_entry(7, "Hide #7")
    expect(entry(page, 7)).to_contain_text("Private")
    expect(entry(player, 7)).to_contain_text("out of sight")
    on_entry(7, "Reveal #7", "Go ahead")
    expect(entry(player, 7)).to_contain_text("torch")

    press(player, "Replay", "link")
    for key, cast in (("End", ["Lucian Vane"]), ("ArrowLeft", ["Lucian Vane", "Thug1"])):
        expect(player.locator("#position")).to_contain_text("of")
        player.get_by_role("slider").press(key)
        expect(player.locator("#plots h3")).to_have_text(cast)

    on_entry(5, "Undo the scene", "Preview", "Go ahead")
    shows_track(card(page, "Lucian Vane"), "7 unmarked")


@pytest.mark.slow
def test_closed_sheets_and_a_long_replay_are_shown_for_what_they_are(table, visitors):
    Path("long.txt").write_text("sheets closed\n" + "turn\n" * 600)
    assert table.process("run", "long.txt").returncode == 0
    player = visitors.player(PHONE)
    expect(card(player, "Lucian Vane")).to_have_text("Lucian VaneA closed sheet")
    press(player, "Fight", "link")
    expect(player.locator(".combatant")).to_have_text("Lucian Vane")
    press(player, "Replay", "link")
    expect(player.locator("#replay-note")).to_contain_text("stand for several")
    with_several = """() => {
        const slider = document.getElementById("slider");
        for (let frame = 0; frame <= slider.max; frame++) {
            slider.value = frame;
            slider.oninput();
            if (document.getElementById("beat").textContent.includes("This frame stands for")) return true;
        }
    }"""
    assert player.evaluate(with_several)


@pytest.mark.slow
def test_each_form_of_the_scene_menu_has_its_title(table, visitors):
    table("scene Roof --with lucian")
    page = visitors.storyteller()
    for title in ("Move to a scene", "Let time pass"):
        press(page, "Scene & time")
        press(dialog(page), title)
        expect(dialog(page).get_by_role("heading", level=2)).to_have_text(title)
        page.keyboard.press("Escape")


@pytest.mark.slow
def test_a_change_keeps_the_dice_that_the_ledger_rolled(table, visitors):
    rolls = ["frenzy lucian", "fall lucian 20ft", "stake lucian 1 --attack 5 --roll-soak"]
    table("\n".join(rolls))
    page = visitors.storyteller()
    for number in (3, 4, 5):
        rolled = entry(page, number).locator(".told .quiet").first.inner_text()
        press(page, f"More #{number}")
        press(dialog(page), f"Change #{number}")
        press(page, "Preview")
        expect(page.locator(".preview")).to_contain_text(rolled)
        press(dialog(page), "Leave it")
        press(dialog(page), "Close")


@pytest.mark.slow
def test_a_phone_shows_the_whole_of_a_long_answer_below_ten_combatants(table, visitors):
    table("add Thug --count 9")
    page = visitors.storyteller(PHONE)
    press(page, "Fight", "link")
    press(page, "More: Lucian Vane")
    press(dialog(page), "Fire")
    dialog(page).get_by_label("Source").select_option("torch")
    fill(page, Soak="0")
    press(dialog(page), "Record")
    expect(page.locator("#notice").get_by_text("at difficulty 7")).to_be_in_viewport(ratio=1)
    expect(card(page, "Thug9")).to_be_in_viewport(ratio=1)
