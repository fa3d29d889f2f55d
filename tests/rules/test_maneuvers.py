"""What an attack is made with and against: maneuvers, the options of each roll, defenses and the helpless."""

from pathlib import Path

import pytest

from tests.rules.checks import assert_shows, events, rolls


def the(answer, purpose):
    (roll,) = rolls(answer, purpose)
    return roll


@pytest.mark.parametrize(
    ("arms", "attack", "difficulty", "damage", "severity"),
    [
        ("smg", 3, 6, 4, "bashing"),
        ("heavy-pistol --maneuver burst", 5, 7, 5, "bashing"),
        ("smg --maneuver AUTO --maneuver auto", 13, 8, 4, "bashing"),
        ("pistol --maneuver head", 3, 8, 5, "lethal"),
        ("pistol --maneuver head --maneuver auto --maneuver burst", 15, 10, 5, "lethal"),
        ("arrow --maneuver heart", 2, 9, 4, "lethal"),
        ("crossbow --maneuver burst --maneuver heart", 5, 10, 5, "lethal"),
        ("kick --maneuver flank", 3, 7, 5, "bashing"),
        ("bite --maneuver rear", 5, 6, 5, "aggravated"),
        ("punch --attack-bonus -1", 1, 6, 4, "bashing"),
        ("clinch", 4, 6, 4, "bashing"),
        ("smg --maneuver auto --pool 4 --difficulty 5", 4, 5, 4, "bashing"),
    ],
)
def test_the_dice_of_each_weapon_and_maneuver(table, arms, attack, difficulty, damage, severity):
    answer = table(f"add Ivo --firearms 1 --strength 4 \n add Mara \n attack Ivo Mara {arms} --successes 1 --damage 2")
    assert (the(answer, "attack")["pool"], the(answer, "attack")["difficulty"]) == (attack, difficulty)
    assert (the(answer, "damage")["pool"], events(answer, "DamageTaken")[0]["severity"]) == (damage, severity)


@pytest.mark.parametrize("arms", ["knife auto", "pistol heart", "arrow burst", "rifle flank"])
def test_a_maneuver_that_does_not_fit_is_refused(table, arms):
    table("add Ivo \n add Mara")
    weapon, maneuver = arms.split()
    assert f"does not fit '{weapon}'" in table.fails(f"attack Ivo Mara {weapon} --maneuver {maneuver}")
    assert "burst" in table.fails(f"attack Ivo Mara {weapon} --maneuver brust", "usage")


def test_a_bolt_in_the_heart_stakes_as_a_stake_does(table):
    table("add Ivo \n add Mara")
    bolt = "attack Ivo Mara crossbow --maneuver heart --successes 1 --soak 0 --damage"
    assert_shows(table(f"{bolt} 2"), "Mara", staked=False)
    assert_shows(staked := table(f"{bolt} 3"), "Mara", staked=True)
    assert staked["headline"] == "Ivo attacks Mara: crossbow, heart"
    assert "already staked" in table.fails(f"{bolt} 3")


def test_a_new_maneuver_is_one_row_of_a_rules_file(table):
    row = 'sweep = { fits = ["melee", "kick"], accuracy = 3, harder = 1, damage = 2, at_least = "aggravated" }'
    Path("ours.toml").write_text(f"[maneuvers]\n{row}\n", encoding="utf-8")
    table("rules ours.toml \n add Ivo \n add Mara")
    answer = table("attack Ivo Mara kick --maneuver sweep --dice 8,7,2,2,2 --damage-dice 6,2,2,2,2")
    assert_shows(answer, "Mara", track="*......")
    assert "Melee or kick" in table.fails("attack Ivo Mara fist --maneuver sweep")
    Path("again.toml").write_text(table.text("rules"), encoding="utf-8")
    table("rules again.toml \n attack Ivo Mara club --maneuver sweep")
    table("rules --set maneuvers.sweep.fits=brawl,axe \n attack Ivo Mara fist --maneuver sweep")
    assert "firearms" in table.fails("rules --set maneuvers.sweep.fits=firearm", "usage")


def test_a_row_of_the_tables_own_wins_over_another_name(table):
    assert_shows(table("add Mara \n damage Mara 1 bite"), track="*......")
    table("rules --set weapons.bite.vampire=lethal --set weapons.bite.living=lethal")
    assert_shows(table("damage Mara 1 bite"), track="*X.....")


@pytest.mark.parametrize(("short", "value"), [("bonus", "2"), ("specialty", "")])
def test_an_attack_refuses_an_option_that_names_no_roll_and_a_blow_takes_either(table, short, value):
    table("add Ivo \n add Mara")
    for shown in (table.fails(line := f"attack Ivo Mara fist --{short} {value}", "usage"), table.text(line)):
        assert f"--attack-{short}" in shown and f"--soak-{short}" in shown
    assert f"--{short}" not in table.text("help attack")
    dice = "10,2,2,2" if value else "10,2"
    soaks = [table(f"damage Mara 2 l --{name} {value} --soak-dice {dice}") for name in (short, f"soak-{short}")]
    assert the(soaks[0], "soak") == the(soaks[1], "soak")
    table.fails(f"damage Mara 2 l --{short} {value} --soak-{short} {value} --roll-soak", "usage")


@pytest.mark.parametrize(
    "options",
    [
        "--dodge --parry",
        "--parry --defense-pool 3",
        "--undefended --defense 1",
        "--pool 3 --attack-bonus 1",
        "--defense-difficulty 8",
    ],
)
def test_options_that_could_not_all_have_their_effect_are_refused(table, options):
    table("add Ivo \n add Mara")
    assert options.split()[0] in table.fails(f"attack Ivo Mara fist {options}", "usage")


def test_a_parry_is_dexterity_and_melee_and_is_kept_with_the_dice(table):
    table("add Ivo \n add Mara --melee 3 --athletics 1")
    first = table("attack Ivo Mara fist --successes 1 --parry --defense-difficulty 8 --defense-dice 7,7,7,7,8")
    assert (the(first, "defense")["successes"], the(first, "defense")["difficulty"]) == (1, 8)
    again = table(f"attack Ivo Mara kick --replace {first['entry']} --same-dice --yes")
    assert (the(again, "defense")["pool"], the(again, "defense")["dice"]) == (5, [7, 7, 7, 7, 8])


def test_keeping_the_dice_of_an_undefended_attack_rolls_no_declared_defense(table):
    first = table("add Ivo \n add Mara \n turn \n defend Mara \n attack Ivo Mara fist --undefended --successes 0")
    assert not rolls(table(f"attack Ivo Mara kick --replace {first['entry']} --same-dice --yes"), "defense")


def test_a_request_whose_options_do_not_go_together_holds_up_no_other(table):
    table("add Ivo --player Ana \n add Mara --npc \n seat Ana")
    odd = table("attack Ivo Mara fist --defense-difficulty 8 --seat Ana")["entry"]
    approved = table("attack Ivo Mara fist --seat Ana \n approve --all --yes")
    assert (approved["left"], len(approved["entries"])) == ([odd], 1)


def test_a_rules_file_may_have_a_row_that_is_named_like_one_beside_it(table):
    own = '[weapons]\n"heavy pistol" = { vampire = "bashing", living = "lethal" }\n'
    Path("ours.toml").write_text(own, encoding="utf-8")
    assert "heavy-pistol" in table.fails("rules ours.toml", "usage")
    Path("ours.toml").write_text(own + "heavy-pistol = { dice = 5 }\n", encoding="utf-8")
    assert_shows(table("rules ours.toml \n add Mara \n damage Mara 2 'heavy pistol'"), track="/......")


def test_a_declared_defense_meets_each_attack_of_the_turn_that_names_none(table):
    table("add Ivo \n add Mara --melee 3 --athletics 1 --player Ana \n seat Ana")
    assert "no fight" in table.fails("defend Mara")
    declared = table("turn \n defend Mara parry --seat Ana")
    assert not declared["pending"]

    def pools(options=""):
        return [roll["pool"] for roll in rolls(table(f"attack Ivo Mara fist --successes 0 {options}"), "defense")]

    assert [pools(), pools("--dodge"), pools("--undefended"), pools("--defense-pool 1")] == [[5], [3], [], [1]]
    assert table.character("Mara --seat Ana")["this_turn"]["actions"] == 3
    # The parry was rolled, so it stands.
    assert table(f"undo {declared['entry']} --yes")["revised"] == []
    assert [table(line) and pools() for line in ("defend Mara", "defend Mara none", "defend Mara \n turn")] == [
        [3],
        [],
        [],
    ]


@pytest.mark.parametrize(
    "how", ["stake Mara 3", "torpor Mara", "condition Mara paralyzed", "adjust Mara --track ///////"]
)
@pytest.mark.parametrize("roll", ["--dice 1,2", "--successes 0", "--pool 0", "--successes 1 --defense 4"])
def test_one_who_cannot_act_cannot_be_missed(table, how, roll):
    answer = table(f"add Ivo \n add Mara \n {how} \n attack Ivo Mara sword {roll} --damage-dice 6,2,2,2 --soak 0")
    assert (the(answer, "attack")["successes"], the(answer, "attack").get("botch")) == (1, None)
    assert events(answer, "DamageTaken")[0]["landed"] == 1


def test_the_helpless_still_give_extra_successes_and_cannot_be_missed_by_a_stake(table):
    table("add Ivo \n add Mara \n torpor Mara")
    assert the(table("attack Ivo Mara fist --dice 6,6 --damage 0"), "damage")["pool"] == 3
    assert_shows(staked := table("stake Mara 3 --dice 1,2"), staked=True)
    assert "cannot be missed" in " ".join(staked["details"])


def test_a_correction_that_leaves_the_target_helpless_makes_a_miss_a_hit(table):
    missed = table("add Ivo \n add Mara \n attack Ivo Mara sword --successes 0 --damage 2 --soak 0")["entry"]
    assert table("condition Mara paralyzed --after 3 --yes")["revised"] == [missed]
    assert table.character("Mara")["track"] == "XX....."


@pytest.mark.parametrize(("penalty", "dice"), [(1, 4), (5, 2)])
def test_armor_comes_off_dexterity_down_to_nothing(table, penalty, dice):
    table(f"add Ivo --dexterity 3 --celerity 2 --armor-penalty {penalty} \n add Mara")
    assert_shows(table("initiative Ivo --dice 1"), initiative=dice + 3)
    assert the(table("attack Ivo Mara fist --successes 0"), "attack")["pool"] == dice
    assert the(table("attack Ivo Mara clinch --successes 0"), "attack")["pool"] == 2
    assert the(table("attack Mara Ivo fist --successes 0 --parry"), "defense")["pool"] == dice


@pytest.mark.parametrize(("line", "purpose"), [("attack Ivo Mara clinch", "attack"), ("break-free Ivo", "Strength")])
def test_potence_is_dice_for_a_roll_of_strength_and_successes_once_paid_for(table, line, purpose):
    table("add Ivo --potence 3 \n add Mara --stamina 10 \n turn")
    assert the(table(f"{line} --dice 2,2,2,2,6"), purpose)["successes"] == 1
    fueled = table(f"spend Ivo 1 --for Potence \n {line} --dice 1,1")
    assert the(fueled, purpose)["successes"] == 3
    assert "3 successes, 3 from Potence" in " ".join(fueled["details"])
    assert the(table(f"{line} --successes 1"), purpose)["successes"] == 1


def test_nobody_attacks_across_scenes_but_no_correction_voids_an_attack_for_it(table):
    table("add Ivo --player Ana \n add Mara --npc \n add Tom \n seat Ana \n scene Roof --with Tom")
    attack = table("attack Ivo Mara fist --successes 1 --damage 2 --soak 0")["entry"]
    assert table(f"join Mara --in Roof --after {attack - 1} --yes")["voided"] == []
    for seat in ("", "--seat Ana"):
        assert "another scene" in table.fails(f"attack Ivo Mara fist {seat}")
    assert table("join Ivo --in Roof \n attack Ivo Mara fist --seat Ana")["pending"]
