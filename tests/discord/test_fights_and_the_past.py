"""Fights, requests that wait, and scenes in the past, as a table on Discord plays them."""

import pytest

from tests.discord.server import ANA, BEN, SAM
from tests.discord.stand_in import BACK_ROOM, DOCKS, GUILD, LOG, TABLE
from vitae_ledger import Ledger
from vitae_ledger.cli.discord.commands.registry import COMMANDS


@pytest.fixture
def docks(game, table):
    """Mara and the Sheriff are in a side scene, which has its own channel."""
    table("add Sheriff --npc \n scene Docks --with Mara --with Sheriff")
    game.slash(SAM, "channel", {"use": "scene", "scene": "Docks"}, channel=DOCKS)
    return game


def test_the_order_is_posted_as_the_table_may_see_it(game, table):
    table("add Lodin --secret \n add Sheriff --npc \n rules --set initiative=once")
    game.slash(SAM, "channel", {"use": "log"}, channel=LOG)
    game.slash(SAM, "initiative", {"names": "Lucian, Sheriff, Lodin", "dice": "9,5,1"})
    order = "Order: Lucian, Sheriff (Sheriff declares first)"
    assert f"turn 1\n{order}" in game.posts()[-1]
    game.slash(SAM, "turn")
    assert f"turn 2\n{order}" in game.posts()[-1]
    table("turn")
    assert f"turn 3\n{order}" in game.posts(LOG)[-1]
    game.slash(BEN, "initiative", {"names": "Mara"})
    assert "Mara" in game.posts()[-1].text.partition("Order: ")[2]
    assert "Lodin" not in game.public_text()


def test_a_side_scene_has_its_own_order(docks, table):
    table("initiative Lucian")
    docks.slash(SAM, "initiative", {"names": "Mara, Sheriff", "dice": "1,9"}, channel=DOCKS)
    assert "Side scene: Docks\nOrder: Sheriff, Mara (Mara declares first)" in docks.posts(DOCKS)[-1]
    table("night --keep-scenes --yes")
    docks.slash(SAM, "turn", channel=DOCKS)
    posted = docks.posts(DOCKS)[-1]
    assert "turn 2\nScene in the past: Docks · night of 1999-03-01\nOrder: " in posted
    assert "Lucian" not in posted


def test_the_options_of_a_fight(game, table):
    assert {"sword", "stake"} <= set(game.complete(ANA, "attack", "weapon", "s"))
    assert game.complete(ANA, "attack", "target") == ["Mara", "Lucian"]
    attack = {"name": "Lucian", "target": "Mara", "weapon": "sword", "soak": 0}
    blow = game.slash(SAM, "attack", attack | {"successes": 1, "damage-dice": "7,7,7,7"})
    assert table.character("Mara")["track"] == "XXXX..."
    game.slash(SAM, "attack", attack | {"weapon": "knife", "replace": blow.entry, "same-dice": True})
    assert table.character("Mara")["track"] == "XXX...."
    game.slash(SAM, "heal", {"name": "Mara", "levels": "all", "free": True})
    assert (table.character("Mara")["track"], table.character("Mara")["blood"]) == (".......", 10)
    game.slash(SAM, "condition", {"name": "Mara", "text": "Hard", "lasts": "2", "gives": "stamina=2, armor=1"})
    assert "Hard (+1 Armor, +2 Stamina; 2 turns left)" in game.slash(BEN, "status")
    assert "Lucian rolls 5 dice" in game.slash(ANA, "roll", {"pool": 5})


def test_an_attack_has_its_common_options_first_and_suggests_what_fits(game, table):
    first = [option["name"] for option in COMMANDS["attack"].declaration()["options"][:8]]
    assert first == ["name", "target", "weapon", "maneuver", "willpower", "dodge", "parry", "undefended"]
    table("rules --set 'maneuvers.feint={fits=[\"melee\"],harder=-1}'")
    assert game.complete(ANA, "attack", "maneuver", "", {"weapon": "sword"}) == ["flank", "rear", "feint"]
    assert game.complete(ANA, "attack", "maneuver", "burst, ", {"weapon": "smg"}) == ["burst,auto", "burst,head"]
    assert game.complete(ANA, "attack", "weapon", "", {"maneuver": "heart"}) == ["arrow", "crossbow"]
    asked = game.slash(ANA, "attack", {"target": "Mara", "weapon": "smg", "maneuver": "burst,head"})
    assert "burst" in asked and "head" in asked
    assert game.complete(ANA, "attack", "weapon")[0] == "smg"
    assert game.complete(SAM, "attack", "weapon", "", {"name": "Lucian"})[0] == "smg"
    assert game.complete(SAM, "attack", "weapon", "", {"name": "Nobody"})[0] == "bullet"
    assert "at difficulty 9" in game.press(SAM, game.posts()[-1], "Approve")
    refused = game.slash(ANA, "attack", {"target": "Mara", "weapon": "fist", "maneuver": "burst"})
    assert "does not fit" in refused and "--" not in refused.text


def test_a_player_declares_a_parry_and_delays(game, table):
    table("initiative Lucian Mara --dice 9,5")
    assert "will parry in this turn" in game.slash(BEN, "defend", {"defense": "parry"})
    blow = {"name": "Lucian", "target": "Mara", "weapon": "fist", "successes": 0}
    assert "Mara: defense roll" in game.slash(SAM, "attack", blow)
    assert "defense roll" not in game.slash(SAM, "attack", blow | {"undefended": True})
    assert "has taken 2 of 1 action (1 too many)" in game.slash(ANA, "status", {"name": "Lucian"})
    assert "can only delay" in game.slash(BEN, "initiative", {"total": 30})
    game.slash(ANA, "initiative", {"total": -1})
    assert "Order: Mara, Lucian" in game.posts()[-1]


def test_a_hunt_a_bond_and_a_steady_week(game, table):
    table("adjust Lucian --blood 2")
    game.slash(ANA, "hunt", {"pool": 5, "successes": 1, "points": 3})
    game.press(SAM, game.posts()[-1], "Approve")
    assert "hunts" in game.posts()[-1]
    assert "not for a player" in game.slash(ANA, "bond", {"thrall": "Mara", "regnant": "Lucian", "step": 3})
    game.slash(SAM, "bond", {"thrall": "Mara", "regnant": "Lucian", "step": 2})
    assert [(bond["thrall"], bond["step"]) for bond in table("bonds")["bonds"]] == [("Mara", 2)]
    game.slash(SAM, "advance", {"amount": 1, "unit": "weeks", "steady": True})
    game.slash(SAM, "night", {"steady": True})
    assert (table("status")["date"], table.character("Lucian")["blood"]) == ("1999-03-09", 5)


@pytest.mark.parametrize(
    ("button", "rolled"),
    [("Dodge", "2 dice (Dexterity 2)"), ("Parry", "5 dice (Dexterity 2 + Melee 3)"), ("Other defense", "7 dice")],
)
def test_an_attack_is_approved_with_a_defense(game, table, button, rolled):
    table("set Mara --melee 3")
    game.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)
    game.slash(ANA, "attack", {"target": "Mara", "weapon": "fist", "successes": 2})
    (request,) = game.posts(BACK_ROOM)
    assert list(request.buttons) == ["Approve", "Dodge", "Parry", "Other defense", "Decline"]
    assert "Only a Storyteller" in game.press(BEN, request, button, "9")
    assert "Error" in game.press(SAM, request, "Other defense", "many")
    assert f"defense roll of {rolled}" in game.press(SAM, request, button, " 7 ")
    assert ["defense roll" in post for post in game.posts()[-2:]] == [False, True]
    assert "was approved" in game.press(SAM, game.posts()[-2], "Approve")


def test_the_defend_button_of_an_earlier_releases_post_still_asks_for_the_dice(game):
    asked = game.slash(ANA, "attack", {"target": "Mara", "weapon": "fist", "successes": 2})
    post = game.posts()[-1]
    post.message["components"][0]["components"][1] |= {"label": "Defend", "custom_id": f"defend:{asked.entry}"}
    assert "defense roll of 4 dice" in game.press(SAM, post, "Defend", "4")


def test_each_request_is_answered_once_in_its_own_channel(game, table):
    def ask(channel):
        return game.slash(ANA, "feed", {"points": 1}, channel=channel).entry

    first, second, third, fourth = ask(TABLE), ask(DOCKS), ask(DOCKS), ask(TABLE)
    assert "2 requests approved" in game.slash(SAM, "approve", {"entry": f"{first}-{second}"}, channel=BACK_ROOM)
    assert f"Approves request #{first}" in game.posts()[-1]
    assert f"Approves request #{second}" in game.posts(DOCKS)[-1]
    game.stop()
    table(f"night --yes \n approve {third} --yes \n decline {fourth} Hardly")
    game.start(table.location)
    assert f"Approves request #{third}" in game.posts(DOCKS)[-1]
    assert f"Request #{fourth} is declined: Hardly" in game.posts()[-1]
    table("undo --yes")
    game.posts()
    game.slash(SAM, "approve", {"all": True, "now": True}, channel=BACK_ROOM)
    assert f"Approves request #{fourth}" in game.posts()[-1]
    assert [len(game.posts(channel)) for channel in (DOCKS, BACK_ROOM)] == [4, 0]


def test_a_request_is_changed_as_it_is_approved(game, table):
    request = game.slash(ANA, "feed", {"points": 4}, channel=DOCKS)
    game.slash(SAM, "feed", {"name": "Lucian", "points": 1, "replace": request.entry})
    assert table.character("Lucian")["blood"] == 9
    assert f"Approves request #{request.entry}" in game.posts(DOCKS)[-1]
    assert "Approves" not in game.posts()[-1]


def test_a_lapse_is_posted_and_a_private_request_is_not(docks, table):
    table("night --keep-scenes --yes")
    docks.slash(BEN, "damage", {"levels": 1, "kind": "sword"}, channel=DOCKS)
    docks.slash(BEN, "damage", {"levels": 1, "kind": "knife", "private": True}, channel=DOCKS)
    table("scene --end Docks --discard --yes")
    _, lapse, untied = docks.posts(DOCKS)
    assert "the scene has ended" in lapse and "scene is over" in untied
    assert "knife" not in docks.public_text()


@pytest.mark.parametrize("discard", [False, True])
def test_a_channel_stays_with_its_scene_in_the_past_until_it_ends(docks, table, discard):
    docks.slash(SAM, "night", {"keep-scenes": True})
    table("retire Sheriff")
    assert docks.complete(SAM, "damage", "name", "sh", channel=DOCKS) == ["Sheriff"]
    assert docks.complete(SAM, "damage", "name", "sh", {"in": "Docks"}) == ["Sheriff"]
    assert (docks.complete(SAM, "damage", "name", "sh"), docks.complete(BEN, "spend", "in")) == ([], ["Docks"])

    docks.slash(BEN, "spend", {"points": 3}, channel=DOCKS)
    assert "blood 7/10" in docks.posts(DOCKS)[-1]
    docks.slash(BEN, "damage", {"levels": 1, "kind": "lethal"}, channel=DOCKS)
    docks.press(SAM, docks.posts(DOCKS)[-1], "Approve")
    assert "Mara · [X][ ]" in docks.posts(DOCKS)[-1]
    assert "blood 7/10" in docks.slash(BEN, "status", {"name": "Mara"}, channel=DOCKS)
    assert "the scene Docks" in docks.slash(BEN, "replay", channel=DOCKS)
    assert (table.character("Mara")["track"], table.character("Mara")["blood"]) == (".......", 9)

    ending = docks.slash(SAM, "scene", {"discard": discard}, channel=DOCKS)
    if "Record it" in ending.buttons:
        docks.press(SAM, ending, "Record it")
    assert table.character("Mara")["blood"] == (9 if discard else 6)
    assert sum("scene is over" in post for post in docks.posts(DOCKS)) == 1
    table("scene Docks --with Mara")
    assert "Lucian" in docks.slash(SAM, "status", channel=DOCKS)


def test_a_game_session_is_undone_but_for_its_time(game, table):
    table("session \n spend Mara 3 \n night --yes \n session")
    assert "but for its time" in game.slash(SAM, "undo", {"session": 1, "keep-time": True})
    assert (table("status")["date"], table.character("Mara")["blood"]) == ("1999-03-02", 9)


def test_a_channel_that_the_last_release_tied_is_still_tied(game, table):
    table("scene Roof --with Mara")
    with Ledger(table.location) as ledger:
        ledger.chronicle().keep_memo(f"discord/{GUILD}/scene/{DOCKS}", b'"Roof"')
    game.slash(SAM, "turn", channel=DOCKS)
    game.slash(SAM, "channel", {"use": "nothing"}, channel=DOCKS)
    game.slash(SAM, "turn", channel=DOCKS)
    status = table("status")
    assert (status["turn"], status["scenes"][0]["turn"]) == (1, 1)
