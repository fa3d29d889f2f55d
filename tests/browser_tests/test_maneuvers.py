"""Maneuvers, defenses, delays, hunts and bonds on phones, and the taps that each takes."""

import pytest
from playwright.sync_api import expect

from tests.browser import card, dialog, entry, fill, press, read_habits
from tests.browser_tests.test_fights import newest, phones

pytestmark = pytest.mark.slow

ORDINARY = ["Fist", "Fangs", "Claws", "Clinch", "Knife", "Sword", "Pistol", "Shotgun", "Stake", "Club", "Rifle"]


def keys(phone, which=""):
    read_habits(phone.page)
    return dialog(phone.page).locator(f".weapons button{which}")


def actions(phone, name):
    return card(phone.page, name).locator(".actions")


def ticked(phone, name):
    return dialog(phone.page).locator(f"label:has([name={name}]:checked)")


@pytest.fixture
def cast(table):
    # Bare hands and bullets are certain to leave everyone standing. Lucian is certain to act first, and Zoe second.
    boxes = "--extra-boxes " + ",".join(["bruised"] * 30)
    table(
        f"""seat Sam
        seat Ana
        set lucian --player Sam --dexterity 10 --wits 10 --celerity 1 --brawl 1 {boxes}
        add Zoe --player Ana --dexterity 5 --wits 6 --melee 2 --firearms 2 {boxes}
        add Sheriff --npc --onstage --dexterity 0 --wits 1 --stamina 0 {boxes}
        add Marta --kind mortal
        scene Roof --with marta"""
    )


def test_a_fight_with_a_clinch_a_bite_a_burst_a_parry_a_delay_celerity_and_a_bolt_in_the_heart(table, visitors, cast):
    teller, sam, ana = phones(table, visitors, "Sam", "Ana")

    def approve():
        assert teller.record("attacks", f"Approve #{newest(table).entry}") == 1
        expect(teller.page.locator("#waiting")).to_be_empty()
        return newest(table).action

    assert teller.record("Initiative", "Initiative", "Let the ledger roll") == 2
    expect(teller.rows()).to_have_text(["Lucian Vane", "Zoe", "Sheriff"])
    expect(actions(sam, "Lucian Vane")).to_have_text("0/1")
    assert sam.record("Celerity", "More: Lucian Vane", "Celerity") == 2
    expect(actions(sam, "Lucian Vane")).to_have_text("0/2")
    assert sam.record("nitiative", "More: Lucian Vane", "Delay", "After Zoe") == 3
    expect(teller.rows()).to_have_text(["Zoe", "Lucian Vane", "Sheriff"])

    assert ana.record("parry", "More: Zoe", "Parry this turn") == 2
    expect(card(teller.page, "Zoe")).to_contain_text("will parry")
    assert ana.tap("Attack: Zoe", ".Sheriff", ".Burst") == 3
    expect(dialog(ana.page).locator("label:has([name=target])")).to_have_text(["Lucian Vane", "Sheriff"])
    firearms = ["Heavy pistol", "SMG", "Crossbow", "Pistol", "Shotgun", "Rifle", "Other…"]
    expect(keys(ana, ":enabled")).to_have_text(firearms)
    assert ana.record("Request", "SMG") == 1
    burst = approve()
    assert (burst.weapon, burst.maneuvers) == ("smg", ("burst",))

    assert sam.record("Request", "Attack: Lucian Vane", ".Sheriff", "Clinch") == 3
    assert approve().weapon == "clinch"
    expect(actions(sam, "Lucian Vane")).to_have_text("1/2")
    assert sam.record("Request", "Attack: Lucian Vane", ".Willpower", "Fangs") == 3
    assert approve().willpower
    expect(actions(sam, "Lucian Vane")).to_have_attribute("aria-label", "2 of 2 actions")
    teller.tap("Attack: Lucian Vane")
    expect(keys(teller, ":is(.primary, .used)")).to_have_text(["Fangs", "Clinch"])
    expect(keys(teller).nth(1)).to_have_text("Clinch")
    expect(dialog(teller.page).get_by_label("Willpower", exact=True)).to_have_count(0)
    teller.tap("Close")

    assert teller.tap("Attack: Sheriff", ".Zoe") == 2
    expect(ticked(teller, "defense")).to_have_text("Parry")
    assert teller.record("Sheriff attacks Zoe", "Fist") == 1
    assert newest(table).action.parry
    expect(actions(ana, "Zoe")).to_have_attribute("aria-label", "2 of 1 action (1 too many)")
    assert teller.record("Sheriff attacks Zoe", "Attack: Sheriff", ".None", "Fist") == 3
    expect(teller.page.locator("#waiting")).to_be_empty()
    assert newest(table).action.undefended
    assert table.character("Zoe")["this_turn"]["actions"] == 2

    # The helpless cannot be missed, and paid Potence gives the bolt its three levels whatever the dice show.
    teller.record("A new turn", "Next turn")
    expect(actions(ana, "Zoe")).to_have_text("0/1")
    table("condition sheriff paralyzed\nadjust sheriff --track .")
    table("rules --set weapons.crossbow.strength=true --set soak_ones=ignore\nset zoe --potence 3")
    expect(ana.page.locator("#entries")).to_contain_text("Potence")
    assert ana.record("Potence", "More: Zoe", "Potence") == 2
    assert ana.tap("Attack: Zoe", ".Heart") == 2
    expect(keys(ana, ":enabled")).to_have_text(["Arrow", "Crossbow"])
    assert ana.record("Request", "Crossbow") == 1
    assert approve().maneuvers == ("heart",)
    expect(card(sam.page, "Sheriff")).to_contain_text("staked")


def test_the_rules_give_the_keys_and_every_weapon_is_in_reach(table, visitors, cast):
    (teller,) = phones(table, visitors)
    teller.tap("Attack: Zoe")
    expect(keys(teller)).to_have_text([*ORDINARY, "Other…"])
    teller.tap(".Sheriff", "Other…")
    others = ["Bullet", "Heavy pistol", "SMG", "Headshot", "Blade", "Axe", "Arrow", "Crossbow", "Kick"]
    expect(dialog(teller.page).locator(".menu button")).to_have_text(others)
    teller.record("Zoe attacks Sheriff: blade", "Blade")

    whip = 'weapons.whip={vampire="bashing",living="lethal",ability="melee",dice=1}'
    table(["rules", "--set", whip, "--set", 'maneuvers.entangle={fits=["whip"],harder=1}'])
    expect(teller.page.locator("#entries .entry")).to_have_count(newest(table).entry)
    teller.tap("Attack: Zoe")
    expect(keys(teller).first).to_have_text("Blade")
    places = [key.bounding_box() for key in keys(teller).all()]
    teller.tap(".Entangle")
    expect(keys(teller, ":enabled")).to_have_text(["Whip"])
    assert [key.bounding_box() for key in keys(teller).all()] == places
    teller.record("whip", "Whip")
    assert newest(table).action.maneuvers == ("entangle",)


def test_the_full_form_has_the_scenes_targets_and_a_change_keeps_the_options(table, visitors, cast):
    table("attack zoe sheriff sword --maneuver flank --maneuver rear --parry --attack-bonus -1 --attack-specialty")
    first = newest(table)
    page = visitors.storyteller()
    for name in (f"More #{first.entry}", f"Change #{first.entry}"):
        press(page, name)
    expect(dialog(page).locator("label:has([name=maneuver]:checked)")).to_have_text(["Flank", "Rear"])
    dialog(page).get_by_label("Weapon", exact=True).select_option("axe")
    dialog(page).get_by_label("Dodge", exact=True).check()
    expect(dialog(page).get_by_label("Parry", exact=True)).not_to_be_checked()
    dialog(page).get_by_label("Parry", exact=True).check()
    for name in ("Preview", "Go ahead"):
        press(dialog(page), name)
    expect(page.locator("#notice")).to_contain_text("axe")
    changed = newest(table).action
    assert (changed.maneuvers, changed.parry, changed.dodge) == (("flank", "rear"), True, False)
    assert (changed.attack_bonus, changed.attack_specialty) == (-1, True)

    press(page, "All actions")
    press(dialog(page), "Attack")
    dialog(page).get_by_label("Target").select_option(label="Marta")
    dialog(page).get_by_label("Character").select_option(label="Zoe")
    expect(dialog(page).get_by_label("Target").locator("option")).to_have_text(["Choose…", "Lucian Vane", "Sheriff"])


def test_a_storyteller_sets_a_total_and_a_player_goes_last(table, visitors, cast):
    table("initiative")
    teller, sam = phones(table, visitors, "Sam")
    sam.record("nitiative", "More: Lucian Vane", "Delay", "Last of all")
    expect(teller.rows()).to_have_text(["Zoe", "Sheriff", "Lucian Vane"])
    teller.tap("More: Sheriff", "Set initiative")
    fill(teller.page, Initiative_total="30")
    teller.record("Sheriff", "Record")
    expect(sam.rows()).to_have_text(["Sheriff", "Zoe", "Lucian Vane"])


def test_a_second_hunt_takes_two_taps_on_any_device_and_a_bond_is_set(table, visitors, cast):
    teller, sam = phones(table, visitors, "Sam")
    for phone in (teller, sam):
        press(phone.page, "Coterie", "link")
    sam.tap("Hunt: Lucian Vane")
    fill(sam.page, Dice_pool="7", Difficulty="5")
    sam.record("Request", "Ask the Storyteller")
    for phone, label in ((sam, "Ask the Storyteller"), (teller, "Let the ledger roll")):
        before = newest(table).entry
        assert phone.tap("Hunt: Lucian Vane", label) == 2
        expect(entry(phone.page, before + 1)).to_be_attached()
        assert (newest(table).action.pool, newest(table).action.difficulty) == (7, 5)

    teller.tap("More: Marta", "Blood bonds", "Set a blood bond")
    regnant = dialog(teller.page).get_by_label("Bound to")
    expect(regnant.locator("option")).to_have_text(["Choose…", "Lucian Vane", "Zoe", "Sheriff"])
    regnant.select_option(label="Zoe")
    teller.record("Marta", ".2", "Record")
    assert [(bond["thrall"], bond["regnant"], bond["step"]) for bond in table("bonds")["bonds"]] == [
        ("Marta", "Zoe", 2)
    ]


def test_the_foot_and_the_inbox_offer_a_turns_attacks_by_its_order(table, visitors, cast):
    table("initiative lucian zoe sheriff")
    slow = table("attack zoe sheriff fist --seat Ana")["entry"]
    quick = table("attack lucian sheriff fist --seat Sam")["entry"]
    (teller,) = phones(table, visitors)
    expect(teller.page.locator("#waiting")).to_contain_text("Lucian Vane attacks")
    press(teller.page, "Inbox")
    rows = dialog(teller.page).locator("li[data-key]")
    expect(rows).to_contain_text([f"#{quick}", f"#{slow}"])
