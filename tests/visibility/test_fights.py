"""What players see of a fight, and may do in one."""

import json

import pytest


def rolls(entry):
    return [event["purpose"] for event in entry["events"] if event["type"] == "Rolled"]


def test_players_see_the_order_without_the_secret_and_only_the_totals_of_those_seen_whole(coterie):
    coterie("add Lodin --secret \n initiative zoe lucian sheriff lodin --dice 2,4,6,8")
    assert coterie("status")["order"] == ["Lodin", "Sheriff", "Lucian", "Zoë"]
    seen = coterie("status --seat Ana")
    assert seen["order"] == ["Sheriff", "Lucian", "Zoë"]
    assert [one["initiative"] for one in seen["characters"]] == [6, 8, None]
    assert coterie("turn")["told"]["characters"] == ["2", "3"]


def test_under_closed_sheets_they_see_only_the_order_of_their_own_fight(coterie):
    coterie("add Thug --npc \n scene Docks --with lucian --with thug \n sheets closed")
    coterie("initiative zoe sheriff --dice 9,2 \n initiative --in Docks --dice 2,9")
    ana, sam = (coterie(f"status --seat {seat}") for seat in ("Ana", "Sam"))
    assert (ana["order"], ana["scenes"]) == (["Zoë", "Sheriff"], [])
    assert (sam["order"], sam["scenes"][0]["order"]) == ([], ["Thug", "Lucian"])
    assert coterie("status --in Docks --seat Sam")["order"] == ["Thug", "Lucian"]
    assert coterie("status --for-players")["order"] == []
    assert "Docks" not in coterie.fails("initiative zoe --in Dock --seat Ana")


def test_each_side_of_an_attack_is_seen_with_its_character(coterie):
    dice = "knife --pool 2 --dice 7,8 --defense-pool 2 --defense-dice 2,3 --damage 4 --soak-dice 9,4 --reason fate"
    on_the_closed, by_the_closed = (coterie(f"attack {pair} {dice}")["told"] for pair in ("zoe sheriff", "sheriff zoe"))
    assert (on_the_closed["headline"], rolls(on_the_closed)) == ("Zoë attacks Sheriff: knife", ["attack", "damage"])
    assert (on_the_closed["details"][0], on_the_closed["reason"]) == ("Sheriff takes 3 lethal", "")
    assert (rolls(by_the_closed), by_the_closed["reason"]) == (["defense", "soak"], "fate")
    assert coterie("why sheriff --seat Sam")["boxes"][0]["headline"] == "Zoë attacks Sheriff: knife"


def test_a_miss_is_told_unless_it_is_private(coterie):
    assert coterie("attack zoe sheriff knife --successes 0")["told"]["command"] == "attack"
    before = coterie("status --for-players")
    assert coterie("attack lucian zoe knife --successes 1 --damage 0 --private")["told"] is None
    assert coterie("status --for-players") == before


def test_whoever_gets_none_of_the_rolls_still_reads_who_is_missed(coterie):
    assert coterie("attack sheriff zoe knife --successes 0")["told"]["details"] == ["Sheriff misses Zoë"]


def test_a_secret_attacker_or_target_is_only_someone(coterie):
    coterie("add Lodin --secret --npc")
    told = [coterie(f"attack {pair} fist --successes 1")["told"] for pair in ("lodin zoe", "zoe lodin")]
    assert [one["headline"] for one in told] == ["Someone attacks Zoë: fist", "Zoë attacks someone: fist"]
    assert '"7"' not in json.dumps(told)


def test_a_daze_shows_and_a_private_condition_does_not(coterie):
    coterie("turn \n attack sheriff zoe axe --successes 1 --damage 5 --soak 0")
    coterie("condition lucian cursed --lasts 2 --private")
    assert [one["effects"] for one in coterie("status --for-players")["characters"]] == [
        [{"condition": "dazed", "lasts": 2, "gives": []}],
        [],
        None,
    ]
    told = [coterie("turn")["told"] for _ in range(2)]
    assert [one["details"] for one in told] == [[], ["Zoë: is no longer dazed"]]
    assert told[0]["events"] == [{"type": "TurnBegan", "who": ""}]


def test_a_players_attack_is_a_request_whose_dice_fall_at_the_approval(coterie):
    assert "not your character" in coterie.fails("attack sheriff zoe fist --seat Ana")
    assert "pool is 2 dice" in coterie.fails("attack zoe sheriff fist --dice 9 --seat Ana")
    asked = coterie("attack zoe sheriff fist --seat Ana")
    assert (asked["pending"], asked["events"]) == (True, [])
    approved = coterie(f"approve {asked['entry']}")
    assert rolls(coterie(f"show {approved['entry']} --seat Ana"))[0] == "attack"


def test_a_request_does_not_give_away_a_players_secret_attacker(coterie):
    coterie("add Helena --secret --player Sam")
    assert coterie("attack helena zoe fist --seat Sam")["told"] is None


@pytest.mark.parametrize(
    ("line", "pending"),
    [("roll zoe 5 --difficulty 8", False), ("roll zoe 1 --dice 9", True), ("heal zoe --free", True)],
)
def test_a_roll_is_at_once_with_the_ledgers_dice_and_free_healing_is_a_request(coterie, line, pending):
    coterie("damage zoe 1 lethal")
    answer = coterie(f"{line} --seat Ana")
    assert (answer["pending"], answer["roll"] and len(answer["roll"]["dice"])) == (pending, None if pending else 5)


def test_a_player_joins_a_running_fight_once_with_the_ledgers_die(coterie):
    assert "no fight" in coterie.fails("initiative zoe --seat Ana")
    coterie("initiative sheriff")
    for line in ("initiative", "initiative zoe --dice 10", "initiative lucian", "initiative --out zoe"):
        coterie.fails(f"{line} --seat Ana")
    assert coterie("initiative zoe --seat Ana")["characters"][0]["initiative"] > 4
    coterie.fails("undo --seat Ana")
    coterie("initiative --out zoe")
    assert "already" in coterie.fails("initiative zoe --seat Ana")


def test_the_initiative_of_the_closed_is_told_without_its_totals_or_its_reason(coterie):
    told = coterie("initiative sheriff --reason ambush")["told"]
    assert (told["headline"], told["details"], told["reason"]) == ("Initiative for Sheriff", ["this is turn 1"], "")
    coterie("scene Lair --with sheriff --private")
    assert coterie("initiative sheriff")["told"] is None


def test_a_private_condition_that_ends_does_not_change_the_order_in_which_a_night_is_told(coterie):
    night = coterie("condition lucian cursed --lasts night --private \n night")["entry"]
    coterie(f"adjust zoe --blood 0 --after {night - 1} --yes")
    assert [event["who"] for event in coterie(f"show {night} --for-players")["events"] if event["who"]][-1] == "3"
