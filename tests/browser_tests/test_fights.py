"""Whole fights and flashbacks on phones, with the ledger's dice."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import card, dialog, fill, press, read_habits, shows_track
from vitae_ledger import Ledger

pytestmark = pytest.mark.slow

SMALL_PHONE = (375, 667)
# The tests tap sooner than a person could read, and then have to tap again.
COUNTED = "window.taps - (window.strays ?? 0)"
THUGS = [f"Thug{number}" for number in range(1, 5)]


class Phone:
    """Someone's page at the Fight view, which counts their taps."""

    def __init__(self, visitors, url):
        self.page = visitors.blank(SMALL_PHONE)
        self.heard = []
        self.page.on("requestfinished", self.heard.append)
        self.page.add_init_script("window.taps = 0; addEventListener('pointerdown', () => window.taps++, true)")
        visitors.visit(self.page, url)
        press(self.page, "Fight", "link")

    def tap(self, *names):
        """A name that begins with a dot is a box to tick. Returns how many taps the page got."""
        before = self.page.evaluate(COUNTED)
        for name in names:
            if name.startswith("."):
                read_habits(self.page)
                self.page.wait_for_timeout(850)
                dialog(self.page).get_by_label(name[1:], exact=True).check()
            else:
                press(dialog(self.page) if dialog(self.page).count() else self.page, name)
        return self.page.evaluate(COUNTED) - before

    def record(self, told, *names):
        taps = self.tap(*names)
        expect(self.page.locator("#notice")).to_contain_text(told)
        expect(self.page.locator("dialog[open]")).to_have_count(0)
        # The notice may be an earlier one with the same words. A dialog that closes before its save leaves a row here.
        expect(self.page.locator("#pending .waiting")).to_have_count(0)
        return taps

    def rows(self):
        return self.page.locator(".combatant h3 > span")

    def all_that_was_sent(self):
        return " ".join(request.response().text() for request in self.heard if "/api/" in request.url)


def phones(table, visitors, *seats):
    with Ledger(table.location) as ledger:
        tokens = [ledger.chronicle().link(seat) for seat in seats]
    server = visitors.links["player_url"].rstrip("/").rpartition("/")[0]
    urls = [visitors.links["storyteller_url"], *(f"{server}/{token}/" for token in tokens)]
    return [Phone(visitors, url) for url in urls]


def newest(table):
    with Ledger(table.location) as ledger:
        return ledger.chronicle().show(ledger.chronicle().entries)


@pytest.fixture
def coterie(table):
    # Everyone has boxes enough to stay on their feet, whatever the dice do.
    tough = "--extra-boxes " + ",".join(["bruised"] * 3)
    table(
        f"""seat Sam
        seat Ana
        set lucian --player Sam --celerity 1 --potence 1 --melee 1 --fortitude 5
        add Zoe --player Ana --stamina 5 --fortitude 5
        add Wolf --kind werewolf --npc --stamina 8 --armor 5 {tough}
        add Lurker --npc --secret"""
    )


def test_two_players_and_a_storyteller_fight_for_three_turns_and_correct_it(table, visitors, coterie):
    table("add Thug --count 4 --kind mortal --stamina 5")
    teller, sam, ana = phones(table, visitors, "Sam", "Ana")

    teller.tap("Initiative")
    ticked = dialog(teller.page).locator("label:has(:checked)")
    expect(ticked).to_have_text(["Lucian Vane", "Zoe", *THUGS])
    dialog(teller.page).get_by_label("Zoe", exact=True).uncheck()
    teller.record("Initiative", ".Wolf", ".Lurker", "Let the ledger roll")
    assert ana.record("Initiative", "Join the fight") == 1

    def approved(*names):
        asked = newest(table).entry
        taps = teller.record("attacks", *(name.format(asked) for name in names))
        expect(teller.page.locator("#waiting")).to_be_empty()
        assert newest(table).requested_by
        return taps

    for turn in (1, 2, 3):
        order = table("status")["order"]
        expect(teller.page.locator("#fight-bar")).to_contain_text(f"Turn {turn}")
        expect(teller.rows()).to_have_text(order)
        expect(sam.rows()).to_have_text([name for name in order if name != "Lurker"])
        expect(teller.page.locator(".place.done")).to_have_count(0)

        assert sam.record("Celerity", "More: Lucian Vane", "Celerity") == 2
        expect(card(teller.page, "Lucian Vane")).to_contain_text("Celerity 1")
        target = [".Wolf"] if turn == 1 else []
        assert sam.record("Request", "Attack: Lucian Vane", *target, "Sword") == (3 if turn == 1 else 2)
        assert approved("Approve #{}") == 1
        expect(card(sam.page, "Lucian Vane").locator(".place")).to_have_text("✓")
        expect(sam.page.locator("#notice")).to_contain_text("(Dexterity 2 + Melee 1")

        ana.record("Request", "Attack: Zoe", f".Thug{turn}", "Fist")
        assert approved("Defend #{}", "Dodge") == 2
        assert newest(table).action.dodge

        target = [".Zoe"] if turn == 1 else []
        assert teller.record("Wolf attacks Zoe", "Attack: Wolf", *target, ".Dodge", "Fist") == (4 if turn == 1 else 3)
        assert newest(table).action.dodge
        expect(teller.page.locator("#notice .headline")).to_contain_text(re.compile("Zoe takes|misses Zoe"))
        expect(teller.page.locator("#notice .headline")).to_be_in_viewport(ratio=1)
        expect(teller.page.locator("#notice").get_by_text("attack roll of")).to_be_hidden()
        target = [".Lucian Vane"] if turn == 1 else []
        assert teller.record("Thug4 attacks", "Attack: Thug4", *target, "Club") == (3 if turn == 1 else 2)
        expect(teller.page.locator(".place.done")).to_have_count(4)
        teller.record("A new turn", "Next turn")

    table("condition wolf hamstrung --lasts 2")
    expect(card(teller.page, "Wolf")).to_contain_text("hamstrung (2 turns)")
    table("adjust zoe --track .......")
    sure = "--pool 1 --dice 9 --soak 0"
    table(f"attack thug4 zoe sword {sure} --damage-dice 7,8,2,9")
    sword = newest(table).entry
    table(f"attack wolf zoe claws {sure} --damage-dice 7,2,3")
    claws = newest(table).entry
    shows_track(card(ana.page, "Zoe"), "1 aggravated, 3 lethal, 3 unmarked")

    ana.tap("Why these wounds: Zoe")
    press(dialog(ana.page), f"#{claws}", "link")
    ana.tap(f"Dispute #{claws}")
    fill(ana.page, Text="I was behind the door")
    ana.tap("Record")
    teller.record("verturn", f"Overturn #{claws}", "Preview", "Go ahead")
    shows_track(card(ana.page, "Zoe"), "3 lethal, 4 unmarked")

    teller.tap("Why these wounds: Zoe")
    expect(dialog(teller.page)).to_contain_text("7 8 2 9 at difficulty 6")
    press(dialog(teller.page), f"#{sword}", "link")
    teller.tap(f"Change #{sword}")
    dialog(teller.page).get_by_label("Weapon", exact=True).select_option("knife")
    teller.tap("Preview")
    expect(teller.page.locator(".preview")).to_contain_text("7 8 2 at difficulty 6")
    teller.record("knife", "Go ahead")
    shows_track(card(ana.page, "Zoe"), "2 lethal, 5 unmarked")

    sent = sam.all_that_was_sent()
    assert "Lucian Vane: attack roll" in sent
    for secret in ("Lurker", "Wolf: attack roll", "Wolf: soak roll", "hamstrung"):
        assert secret not in sent


def test_a_flashback_is_played_with_a_player_and_ended(table, visitors, coterie):
    table("night\nnight\nscene Roof --with zoe\nscene 'The long way home through the docks' --with wolf")
    began, blood = (
        newest(table).date.replace(day=newest(table).date.day - 2),
        table("status lucian")["characters"][0]["blood"],
    )
    teller, sam = phones(table, visitors, "Sam")

    teller.tap("Scene and time", "Flashback", ".Lucian Vane", ".Lurker")
    fill(teller.page, Title="The first night", On_the_night_of=f"{began}")
    teller.tap("Record")
    tab = f"The first night · {began.day} {began:%B %Y}"
    expect(teller.page.get_by_role("button", name=tab)).to_have_attribute("aria-pressed", "true")
    for one in teller.page.locator("#scenes button").all():
        expect(one).to_be_in_viewport(ratio=1)
    teller.tap("Scene and time", "Add extras")
    fill(teller.page, Name="Guard")
    teller.record("Guard", "Record")
    teller.record("Initiative", "Initiative", "Let the ledger roll")

    sam.tap("OK")
    expect(sam.rows()).to_have_count(3)
    expect(card(sam.page, "Lucian Vane")).to_contain_text(f"{blood + 2}/")
    sam.record("Celerity", "More: Lucian Vane", "Celerity")
    expect(card(sam.page, "Lucian Vane")).to_contain_text(f"{blood + 1}/")
    sam.record("Request", "Attack: Lucian Vane", ".Guard1", "Fist")
    teller.record("attacks Guard1", f"Defend #{newest(table).entry}", "Dodge")
    teller.record("lethal", "Damage: Lucian Vane", "2 lethal")
    expect(teller.page.locator("#notice")).not_to_contain_text("No longer stands")
    teller.record("A new turn", "Next turn")
    expect(sam.page.locator("#fight-bar")).to_contain_text("Turn 2")
    shows_track(card(sam.page, "Lucian Vane"), "2 lethal, 5 unmarked")
    tonight = table("status lucian")["characters"][0]
    assert (tonight["track"], tonight["blood"]) == (".......", blood)

    teller.tap("End The first night")
    expect(dialog(teller.page)).to_contain_text("This brings it into the story.")
    teller.tap("Go ahead")
    expect(sam.page.get_by_role("button", name=tab)).to_have_count(0)
    shows_track(card(sam.page, "Lucian Vane"), "2 lethal, 5 unmarked")
    assert table("status lucian")["characters"][0]["blood"] == blood - 1
    assert "Lurker" not in sam.all_that_was_sent()


def test_a_parry_is_added_to_a_players_own_dice_and_to_an_attack_on_them(table, visitors, coterie):
    table("initiative lucian wolf\ndamage lucian 3 lethal")
    teller, sam = phones(table, visitors, "Sam")
    assert sam.record("pain", "More: Lucian Vane", "Ignore pain") == 2
    assert sam.record("Potence", "More: Lucian Vane", "Potence") == 2
    expect(card(sam.page, "Lucian Vane")).to_contain_text("Potence · ignores pain")
    sam.tap("Attack: Lucian Vane", ".Wolf", "Own dice and more options")
    dialog(sam.page).get_by_label("Weapon", exact=True).select_option("knife")
    fill(sam.page, Dice_thrown="9 8 7 2")
    sam.record("Request", "Ask the Storyteller")

    assert teller.record("attacks Wolf: knife", f"Defend #{newest(table).entry}", "Parry") == 2
    expect(teller.page.locator("#notice")).to_contain_text("9 8 7 2 at difficulty 6")
    expect(teller.page.locator("#notice")).to_contain_text("Wolf: defense roll of 2 dice")
    assert newest(table).action.parry

    assert teller.record("Wolf attacks", "Attack: Wolf", ".Lucian Vane", ".Parry", "Claws") == 4
    assert newest(table).action.parry
    teller.record("without Wolf", "More: Wolf", "Leave the order")
    assert "Wolf" not in table("status")["order"]


def test_whoever_was_hit_or_just_added_stays_in_view_in_a_large_cast(table, visitors):
    table("\n".join(f"add Elder{letter} --npc" for letter in "ABCDEFGHIJKL"))
    table("damage elderk 1 lethal\n" + "note Rain\n" * 45)
    (teller,) = phones(table, visitors)
    expect(teller.rows()).to_have_text(["Lucian Vane", "ElderK"])
    table("add Wolf --kind werewolf --npc")
    expect(teller.rows()).to_have_text(["Lucian Vane", "ElderK", "Wolf"])


def test_a_side_scene_is_kept_on_its_night_and_discarded(table, visitors):
    table("scene Roof --with lucian\nturn --in Roof")
    page = visitors.storyteller(SMALL_PHONE)
    press(page, "Next night")
    dialog(page).get_by_label("Keep side scenes open").check()
    press(dialog(page), "Record")
    expect(page.locator("#notice")).to_contain_text("Dusk")
    press(page, "Fight", "link")
    page.locator("#scenes button").last.click()
    press(page, "More: Lucian Vane")
    press(dialog(page), "Condition")
    fill(page, Text="stoneskin", Lasts="3", Dots="2")
    dialog(page).get_by_label("Rating").select_option("Stamina")
    press(dialog(page), "Another rating")
    dialog(page).get_by_label("Rating").last.select_option("Armor")
    press(dialog(page), "Record")
    expect(card(page, "Lucian Vane")).to_contain_text("stoneskin (3 turns)")
    assert newest(table).action.gives == {"stamina": 2, "armor": 1}
    press(page, "Damage: Lucian Vane")
    press(dialog(page), "2 aggravated")
    shows_track(card(page, "Lucian Vane"), "2 aggravated, 5 unmarked")
    press(page, "More: Lucian Vane")
    press(dialog(page), "Heal by a power")
    dialog(page).get_by_label("Aggravated").check()
    press(dialog(page), "Record")
    shows_track(card(page, "Lucian Vane"), "1 aggravated, 6 unmarked")
    press(page, "Discard Roof")
    press(dialog(page), "Go ahead")
    expect(page.locator("#scenes")).to_be_empty()
    shows_track(card(page, "Lucian Vane"), "7 unmarked")


def test_a_tap_in_a_scene_that_has_gone_lands_in_no_other(table, visitors):
    table("add Zoe\nscene Roof --with lucian\nnight --keep-scenes\nscene 'Roof garden' --with zoe")
    page = visitors.storyteller(SMALL_PHONE)
    press(page, "Fight", "link")
    page.locator("#scenes button").last.click()
    press(page, "Discard Roof")
    expect(page.locator(".preview")).to_be_visible()
    page.route("**/api/record?*", lambda route: route.abort())
    press(dialog(page), "Go ahead")
    press(page.locator("#fight-bar"), "Next turn")
    page.unroute("**/api/record?*")
    expect(page.locator("#pending")).to_contain_text("Not recorded: Next turn · Roof", timeout=15_000)
    assert [(side["title"], side["turn"]) for side in table("status")["scenes"]] == [("Roof garden", 0)]
