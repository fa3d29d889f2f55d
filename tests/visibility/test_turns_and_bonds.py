"""What players see of a turn's deeds, of maneuvers and of stated bonds."""

import json

import pytest

MISS = "fist --successes 0"
FIGHT = "initiative zoe lucian sheriff --dice 5,6,7 \n"


def turn(table, options="--seat Ana"):
    seen = table.character(f"zoe {options}")["this_turn"]
    return seen["actions"], seen["defense"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (f"attack zoe sheriff {MISS} \n attack lucian zoe {MISS} --dodge --private", (1, None)),
        (f"attack sheriff zoe {MISS} --dodge \n attack zoe sheriff {MISS} --private", (1, None)),
        ("defend zoe parry \n defend zoe none --private", (0, "parry")),
        ("defend zoe parry \n hide 8", (0, None)),
        ("defend zoe parry --private \n reveal 8 --yes", (0, "parry")),
        (f"attack zoe sheriff {MISS} \n turn \n attack zoe sheriff {MISS} --private", (0, None)),
        (f"attack zoe sheriff {MISS} \n turn \n attack zoe sheriff {MISS} --private \n undo 9", (1, None)),
        (f"turn \n attack zoe sheriff {MISS} --private \n turn --replace 8 --yes", (0, None)),
        (f"attack zoe sheriff {MISS} --seat Ana \n turn \n defend zoe --private \n approve 8 --yes", (0, None)),
        (
            f"attack zoe sheriff {MISS} \n defend zoe --private \n"
            "scene Docks --with lucian \n turn --in Docks \n join zoe --in Docks",
            (1, None),
        ),
        (
            f"scene Docks --with zoe --with lucian \n turn --in Docks \n attack zoe lucian {MISS} \n"
            "scene --end Docks \n defend zoe --private",
            (0, None),
        ),
    ],
)
def test_a_turn_shows_the_deeds_that_they_see_and_no_others(coterie, lines, expected):
    coterie(FIGHT + lines)
    assert turn(coterie) == turn(coterie, "--for-players") == expected


def test_as_seen_it_keeps_a_deed_that_was_undone_later(coterie):
    coterie(f"{FIGHT} attack zoe sheriff {MISS} \n defend zoe --private \n undo 8 --yes")
    assert (turn(coterie, "--seat Ana --at 9 --as-seen"), turn(coterie)) == ((1, None), (0, None))


def test_one_who_comes_into_the_open_does_not_show_what_they_did_in_secret(coterie):
    coterie(f"add Helena --secret \n {FIGHT} attack helena zoe {MISS} \n set helena --public")
    assert coterie.character("helena --seat Ana")["this_turn"]["actions"] == 0


def test_a_request_is_not_judged_by_a_private_defense(coterie):
    asking = f"attack zoe lucian {MISS} --defense-difficulty 5 --seat Ana"
    refusal = coterie(FIGHT) and coterie.fails(asking, "usage")
    coterie("defend lucian --private")
    assert coterie.fails(asking, "usage") == refusal
    coterie("defend lucian")
    assert coterie(asking)["pending"]


def test_willpower_is_refused_only_for_what_their_own_sheet_shows(coterie):
    coterie(f"{FIGHT} roll zoe 3 --willpower --private")
    assert coterie.character("zoe --seat Ana")["this_turn"]["bought_a_success"]
    assert "already" in coterie.fails("roll zoe 3 --willpower --seat Ana")


def test_another_scene_is_refused_only_if_they_see_it(coterie):
    coterie("scene Lair --with sheriff --private \n scene Docks --with lucian")
    assert coterie(f"attack zoe sheriff {MISS} --seat Ana")["pending"]
    assert "another scene" in coterie.fails(f"attack zoe lucian {MISS} --seat Ana")


@pytest.mark.parametrize(("name", "options"), [("lodins-feint", ""), ("sly-feint", "--private")])
def test_a_maneuver_that_is_secret_or_private_reaches_no_player(coterie, name, options):
    coterie(f"add Lodin --secret \n rules --set maneuvers.{name}.accuracy=2 {options}")
    number = coterie(f"attack lucian zoe {MISS} --maneuver {name} {options}")["entry"]
    for question in ("log --all", "rules", "replay", "status", *([] if options else [f"show {number}"])):
        assert "feint" not in json.dumps(coterie(f"{question} --seat Ana")), question
    assert coterie("log --search feint --seat Ana")["entries"] == []
    right, wrong = (coterie.fails(f"attack zoe sheriff {MISS} --maneuver {n} --seat Ana", "usage") for n in (name, "z"))
    assert right.replace(name, "z") == wrong


def test_a_stated_total_shows_as_a_rolled_one_does(coterie):
    coterie(FIGHT)
    assert coterie("initiative sheriff --total 1 --private")["told"] is None
    seen = coterie("status --seat Ana")
    assert (seen["order"], seen["characters"][2]["initiative"]) == (["Lucian", "Zoë", "Sheriff"], None)
    assert "77" not in str(coterie("initiative sheriff --total 77")["told"]["details"])


def test_a_clan_is_seen_with_the_whole_sheet_unless_it_names_a_secret(coterie):
    coterie("add Lodin --secret \n set zoe --clan Toreador \n set sheriff --clan Gangrel")
    coterie("set lucian --clan 'Brood of Lodin'")
    assert [one["clan"] for one in coterie("status --seat Ana")["characters"]] == ["Toreador", "", None]
    assert not any(word in json.dumps(coterie("log --all --seat Ana")) for word in ("Gangrel", "Lodin"))


@pytest.mark.parametrize("options", ["", "--private"])
@pytest.mark.parametrize(
    "pair", ["zoe lucian", "zoe sheriff", "sheriff zoe", "zoe lodin", "lodin zoe", "sheriff lodin"]
)
def test_a_stated_bond_is_seen_as_a_drink_between_the_two_is(coterie, pair, options):
    def seen(line):
        number = coterie(f"{line} {options}")["entry"]
        told = [coterie.answer(f"show {number} {viewer}") for viewer in ("--seat Ana", "--seat Sam", "--for-players")]
        bonds = [coterie(f"bonds --seat {seat}")["bonds"] for seat in ("Ana", "Sam")]
        coterie("undo --yes")
        return [one.get("command") == line.split()[0] for one in told], bonds

    thrall, regnant = pair.split()
    coterie(f"add Lodin --secret --npc \n adjust {thrall} --blood 3")
    assert seen(f"bond {pair} 1") == seen(f"feed {thrall} 1 --from {regnant}")


def test_a_regnants_player_reads_that_a_closed_thralls_bond_is_set_and_not_its_step(coterie):
    told = [coterie(f"show {coterie(f'bond sheriff zoe {step}')['entry']} --seat Ana") for step in (3, 0)]
    assert [(one["headline"], one["events"]) for one in told] == [
        ("The Storyteller sets Sheriff's blood bond to Zoë", [])
    ] * 2


def test_a_private_bond_is_known_once_it_is_revealed(coterie):
    coterie("bond zoe sheriff 2 --private")
    assert coterie("bonds --seat Ana")["bonds"] == []
    coterie("reveal 7 --yes")
    assert [bond["step"] for bond in coterie("bonds --seat Ana")["bonds"]] == [2]


def test_a_public_bond_between_the_closed_names_the_two_as_a_public_drink_does(coterie):
    coterie("add Harpy --npc")
    assert coterie.fails("bond harpy sheriff 3 --public") == coterie.fails("feed harpy 1 --from sheriff --public")
    told = coterie("bond harpy sheriff 3 --public --reason 'Before the court'")["told"]
    assert (told["headline"], told["events"]) == ("The Storyteller sets Harpy's blood bond to Sheriff", [])


def test_a_player_reads_how_their_hunt_went(coterie):
    assert coterie("hunt zoe 2 --dice 1,2")["told"]["details"][0] == "Zoë botches the hunt"
