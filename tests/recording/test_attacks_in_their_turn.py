"""Approved attacks go by the order of their own turn, and into that turn if it is over."""

from pathlib import Path

import pytest

from tests.released import released_table

CAST = """
    add Slow --player Ana --potence 3 --celerity 1
    add Fast --player Ben
    add Idle --player Cal
    add Mara
    seat Ana
    seat Ben
    seat Cal
"""
SEATS = {"Slow": "Ana", "Fast": "Ben", "Idle": "Cal"}
# No die succeeds, so Mara takes 3 levels if Potence is paid for in that turn, and else none.
MIGHTY = "attack Slow Mara sword --successes 1 --damage-dice 2,2,2,2 --soak 0"
# With the ledger's dice, since the number of faces to give depends on whether Potence is paid for already.
ROLLED = "attack Slow Mara sword --successes 1 --soak 0"
POTENCE = "spend Slow 1 --for Potence"


@pytest.fixture
def cast(prepare_file):
    return prepare_file(CAST)


@pytest.fixture
def fight(prepare_file):
    """Turn 1, in which Idle is not in the order."""
    return prepare_file(CAST + "initiative Slow Fast --dice 1,10")


def asks(table, line):
    return table(f"{line} --seat {SEATS[line.split()[1]]}")["entry"]


def strikes(table, who, more="--damage 1"):
    return asks(table, f"attack {who} Mara sword --successes 1 --soak 0 {more}")


def sequence(table, outcome):
    """The requests that an outcome's entries answer."""
    settled = {one["settled_by"]: one["entry"] for one in table("log --all")["entries"]}
    return [settled[entry] for entry in outcome["entries"]]


def lethal(table, where=""):
    return table.character(f"Mara {where}")["track"].count("X")


def told(outcome):
    return " ".join([outcome["headline"], *outcome["details"]])


@pytest.mark.parametrize("which", ["--all", "10-14", "14 13 12 11 10"])
def test_attacks_go_by_the_order_and_those_outside_it_last(fight, which):
    idle, slow, fast, slow_again, fast_again = (strikes(fight, who) for who in ("Idle", "Slow", "Fast", "Slow", "Fast"))
    assert sequence(fight, fight(f"approve {which}")) == [fast, fast_again, slow, slow_again, idle]


def test_a_tie_is_broken_as_in_the_order(cast):
    cast("set Fast --wits 4 \n initiative Slow Fast --dice 5,4")
    slow, fast = strikes(cast, "Slow"), strikes(cast, "Fast")
    assert sequence(cast, cast("approve --all")) == [fast, slow]


def test_declining_goes_oldest_first(fight):
    asked = [strikes(fight, "Slow"), strikes(fight, "Fast")]
    assert sequence(fight, fight("decline --all")) == asked


def test_an_attack_waits_for_its_attackers_earlier_requests_and_the_others_keep_their_sequence(fight):
    slow, first = strikes(fight, "Slow"), asks(fight, "damage Idle 1 bashing")
    second, fast = asks(fight, "damage Fast 1 bashing"), strikes(fight, "Fast")
    third = asks(fight, "damage Slow 1 bashing")
    assert sequence(fight, fight("approve --all")) == [first, second, fast, slow, third]


def test_each_turn_has_its_own_order_unless_all_are_approved_now(fight):
    first = [strikes(fight, "Slow"), strikes(fight, "Fast")]
    fight("turn \n initiative Slow Fast --dice 10,1")
    second = [strikes(fight, "Fast"), strikes(fight, "Slow")]
    approved = fight("approve --all")
    assert sequence(fight, approved) == [*reversed(first), *reversed(second)]
    fight(["undo", *map(str, approved["entries"]), "--yes"])
    assert sequence(fight, fight("approve --all --now")) == [first[0], second[1], first[1], second[0]]


def test_a_preview_that_leaves_out_the_ledgers_dice_keeps_the_sequence(fight):
    slow = asks(fight, "attack Slow Fast sword --successes 4 --damage 7 --soak 0")
    asks(fight, "attack Fast Slow sword --successes 4 --damage 7 --soak 0")
    rolled = asks(fight, "attack Idle Mara sword")
    preview = fight("approve --all --dry-run")
    assert (preview["rolled"], preview["left"], fight("approve --all --yes")["left"]) == ([rolled], [slow], [slow])


def test_a_preview_does_not_tell_that_the_dice_of_one_attack_stop_another(fight):
    slow = asks(fight, "attack Slow Fast sword")
    fast = asks(fight, "attack Fast Slow sword --successes 1 --damage 20 --roll-soak")
    preview = fight("turn \n approve --all --dry-run")
    assert (preview["headline"], preview["rolled"], preview["left"]) == ("Approve 2 requests", [fast, slow], [])
    assert f"#{fast} and #{slow} go at the end of their own turn" in preview["details"]
    assert fight("approve --all --yes")["left"] == [slow]


@pytest.mark.parametrize("since", ["turn", "turn \n turn \n damage Fast 1 bashing \n turn"])
@pytest.mark.parametrize("approval", ["approve 11", "approve --all", f"{MIGHTY} --dodge --defense 0 --replace 11"])
def test_a_late_attack_has_the_potence_that_was_paid_for_and_asks_nothing(fight, since, approval):
    fight(f"{POTENCE} \n {MIGHTY} --seat Ana \n {since}")
    assert "it goes at the end of its own turn, turn 1" in told(done := fight(approval))
    assert (lethal(fight), fight.character("Slow")["this_turn"]["attacked"]) == (3, False)
    assert "Put at the end of its own turn" in fight(f"show {done['entry']} --seat Ana")["remarks"]


def test_a_preview_that_hides_the_dice_still_says_where_it_goes(fight):
    preview = fight(f"{ROLLED} --seat Ana \n turn \n approve 10 --dry-run")
    assert (preview["rolled"], preview["details"][0]) == ([10], "it goes at the end of its own turn, turn 1")


def test_it_goes_at_the_end_of_the_turn_and_not_where_it_was_asked(fight):
    assert "3 from Potence" in told(fight(f"{ROLLED} --seat Ana \n {POTENCE} \n turn \n approve 10 --yes"))


def test_approving_now_puts_it_in_this_turn(fight):
    strikes(fight, "Slow")
    fight("turn")
    assert "own turn" not in told(fight("approve --all --now"))
    assert fight.character("Slow")["this_turn"]["attacked"]


@pytest.mark.parametrize("approvals", ["approve --all", "approve 10 \n approve 11"])
def test_what_its_attacker_asked_for_before_it_goes_along(fight, approvals):
    done = fight(f"{POTENCE} --over-limit --seat Ana \n {ROLLED} --seat Ana \n turn \n {approvals}")
    assert ("3 from Potence" in told(done), fight.character("Slow")["this_turn"]["potence"]) == (True, False)


def test_any_other_request_is_recorded_in_this_turn(fight):
    done = fight(f"{POTENCE} --over-limit --seat Ana \n turn \n {ROLLED} --seat Ana \n approve --all")
    assert ("3 from Potence" in told(done), fight.character("Slow")["this_turn"]["potence"]) == (True, True)


def test_several_late_ones_stand_as_they_were_approved(fight):
    slow, fast = strikes(fight, "Slow"), strikes(fight, "Fast")
    turn = fight("turn")["entry"]
    approvals = [fight(f"approve {number}")["entry"] for number in (slow, fast)]
    assert [lethal(fight, f"--at {number}") for number in (*approvals, turn)] == [1, 2, 2]


def test_a_late_daze_or_death_asks_nothing_of_the_turns_since(fight):
    fight("add Thug --kind mortal --npc \n initiative Thug Mara")
    dazing = strikes(fight, "Slow", "--damage 5")
    killing = asks(fight, "attack Fast Thug sword --successes 1")
    fight("turn")
    assert fight(f"approve {dazing}")["revised"] == []
    assert fight.character("Mara")["conditions"] == ["dazed"]
    fight(f"undo \n turn \n approve {dazing}")
    assert fight.character("Mara")["conditions"] == []
    assert fight(f"attack Fast Thug sword --successes 1 --damage 9 --replace {killing}")["revised"] == []


def test_it_asks_if_it_changes_a_later_entry(fight):
    late = asks(fight, "attack Slow Fast sword --successes 1 --damage 7 --soak 0")
    reply = fight("turn \n attack Fast Mara sword --successes 1 --damage 2 --soak 0")["entry"]
    assert "This changes 1 later entry" in fight.fails(f"approve {late}", "confirm")
    assert (fight(f"approve {late} --yes")["voided"], lethal(fight)) == ([reply], 0)


def test_undoing_the_approval_lets_it_go_into_its_turn_again(fight):
    fight(f"{POTENCE} \n {MIGHTY} --seat Ana \n turn \n approve 11 \n undo")
    assert lethal(fight) == 0
    fight("turn \n approve 11")
    assert lethal(fight) == 3


@pytest.mark.parametrize(
    ("since", "turn"),
    [
        ("turn \n undo 12", None),
        ("turn \n note Wait --replace 12", None),
        ("turn \n turn \n undo 12 --yes", 1),
        ("turn \n turn --replace 12", 1),
        ("note Wait \n turn --after 11", 1),
        ("turn --after 9", None),
        ("turn \n turn --after 9", 2),
    ],
)
def test_its_turn_is_the_one_that_the_story_now_has(fight, since, turn):
    fight(f"{POTENCE} \n {MIGHTY} --seat Ana \n {since}")
    words = told(fight("approve 11"))
    assert (f"its own turn, turn {turn}" in words if turn else "own turn" not in words) and lethal(fight) == 3


def test_one_from_before_the_fight_is_of_its_first_turn(cast):
    slow, fast = asks(cast, ROLLED), strikes(cast, "Fast")
    cast(f"initiative Slow Fast --dice 1,10 \n {POTENCE} \n turn \n initiative Slow Fast --dice 10,1")
    assert (sequence(cast, done := cast("approve --all")), "3 from Potence" in told(done)) == ([fast, slow], True)


def test_a_side_scene_has_its_own_turns(cast):
    cast(f"scene Roof --with Slow --with Mara \n turn \n turn --in Roof \n {POTENCE}")
    first, second = asks(cast, MIGHTY), asks(cast, MIGHTY)
    assert "own turn" not in told(cast(f"turn \n approve {first}"))
    assert "its own turn, turn 1" in told(cast(f"turn --in Roof \n approve {second}"))
    assert lethal(cast) == 6


@pytest.mark.parametrize(
    "story",
    [
        "advance 5 days \n {opening} --on 1999-03-03 \n {turn} \n {turn} \n {attack} \n {turn} \n {turn}",
        "night \n {opening} --on 1999-03-01 \n {turn} \n {turn} \n {attack} \n {turn} \n turn --replace 15 --in Roof",
        "{opening} \n {turn} \n {turn} \n {attack} \n {turn} \n night --keep-scenes \n {turn}",
        "{opening} \n {turn} \n {turn} \n {attack} \n night --keep-scenes \n {turn}",
        "{opening} \n {turn} \n {turn} \n night --keep-scenes \n {attack} \n {turn}",
    ],
)
def test_so_has_a_scene_in_the_past(cast, story):
    attack = f"{POTENCE} --in Roof \n {MIGHTY} --in Roof --seat Ana"
    cast(story.format(opening="scene Roof --with Slow --with Mara", turn="turn --in Roof", attack=attack))
    assert "its own turn, turn 2" in told(cast("approve --all"))
    assert lethal(cast, "--in Roof") == 3
    cast("scene --end Roof --yes \n verify")
    assert lethal(cast) == 3


def test_a_turn_is_found_beyond_a_milestone(fight):
    fight(f"{POTENCE} \n {MIGHTY} --seat Ana")
    Path("notes.txt").write_text("note Wait\n" * 260 + "turn\n" + "note Wait\n" * 260, encoding="utf-8")
    fight.text("run notes.txt")
    assert "its own turn" in told(fight("approve 11"))
    assert lethal(fight) == 3


def test_an_attack_that_waits_in_a_released_ledger_goes_into_its_turn():
    table = released_table(format=3)
    scene = table.character("mara")["scene"]
    turn = ["turn", "--in", scene] if scene else ["turn"]
    table(turn), table(turn)
    assert "its own turn" in told(table("attack mara rival fist --successes 1 --damage 1 --replace 263 --yes"))
    table("verify")


def test_a_turn_says_how_many_requests_wait(fight):
    assert fight("turn")["waiting"] == 0
    strikes(fight, "Slow"), asks(fight, "feed Fast 1")
    turn = fight("turn")
    assert (turn["waiting"], turn["details"][-1]) == (2, "2 requests are waiting")


def test_a_bare_initiative_tells_the_storyteller_whom_it_left_out(cast):
    cast("add Away --npc --secret \n add Asleep --npc \n torpor Asleep \n add Named --npc \n initiative Named")
    done = cast("initiative")
    assert "left out for being offstage: Away" in done["details"]
    assert "Away" not in str([done["told"], cast("log --seat Ana")])
    assert "left out" not in told(cast("initiative Slow"))
    cast("\n".join(f"add {name} --npc" for name in "BCDEFG"))
    assert "left out for being offstage: Away, B, C, D, E and 2 more" in cast("initiative")["details"]
