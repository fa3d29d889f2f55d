"""Attacks and other rolls, and changing them afterwards."""

import pytest

from tests.rules.checks import assert_shows, events, rolls


def pools(answer):
    return {roll["purpose"]: roll["pool"] for roll in events(answer, "Rolled")}


def dice(answer, purpose):
    return [roll["dice"] for roll in rolls(answer, purpose)]


def test_it_goes_from_the_roll_to_the_track_and_shows_its_arithmetic(table):
    table("add Rosa --dexterity 3 --melee 2 --strength 3 --potence 1 \n add Lucian --stamina 3 --track //")
    assert "pool is 5 dice" in table.fails("attack Rosa Lucian sword --dice 6,7,8,2")
    assert "pool is 8 dice" in table.fails("attack Rosa Lucian sword --dice 6,7,8,2,3 --damage-dice 6,6")
    attack = table(
        "attack Rosa Lucian sword --dice 6,7,8,9,3 --defense-dice 8 --damage-dice 6,6,6,6,6,2,2,1 --soak-dice 7,2,3"
    )
    assert_shows(attack, "Lucian", track="XXX//..")
    assert [attack["headline"], *attack["details"]] == [
        "Rosa attacks Lucian: sword",
        "Lucian takes 3 lethal, and is Mauled",
        "Rosa: attack roll of 5 dice (Dexterity 3 + Melee 2), 6 7 8 9 3 at difficulty 6: 4 successes",
        "Lucian: defense roll of 1 die (Dexterity 2 - wounds 1), 8 at difficulty 6: 1 success",
        "Rosa: damage roll of 8 dice (Strength 3 + Potence 1 + weapon 2 + extra successes 2), 6 6 6 6 6 2 2 1 at "
        "difficulty 6: 4 successes",
        "Lucian: soak roll of 3 dice (Stamina 3), 7 2 3 at difficulty 6: 1 success",
        "Lucian: 4 lethal, soaks 1, takes 3",
    ]


@pytest.mark.parametrize(
    ("weapons", "attack", "damage", "difficulty"),
    [
        ("fist", 3, 3, 6),
        ("kick", 3, 4, 7),
        ("claws", 3, 4, 6),
        ("fangs", 4, 4, 6),
        ("knife blade", 4, 4, 6),
        ("club sword", 4, 5, 6),
        ("axe", 4, 6, 6),
        ("stake", 4, 4, 9),
        ("pistol bullet", 5, 4, 6),
        ("rifle shotgun", 5, 8, 6),
        ("headshot", 5, 5, 8),
        ("arrow", 6, 4, 6),
        ("crossbow", 5, 5, 6),
    ],
)
def test_each_weapon(table, weapons, attack, damage, difficulty):
    table("add Rosa --brawl 1 --melee 2 --firearms 3 --athletics 4 --potence 1 \n add Lucian")
    for weapon in weapons.split():
        hit = table(f"attack Rosa Lucian {weapon} --successes 1 --damage 0")
        assert (pools(hit)["attack"], pools(hit)["damage"]) == (attack, damage)
        assert rolls(hit, "attack")[0]["difficulty"] == difficulty


def test_a_tie_misses_and_the_rolls_that_never_come_are_left_out_with_a_word(table):
    table("add Rosa --firearms 2 \n add Lucian --athletics 1")
    miss = table("attack Rosa Lucian pistol --dice 6,7,2,3 --defense-dice 8,9,2 --damage-dice 6 --soak 9")
    assert pools(miss) == {"attack": 4, "defense": 3}
    assert "left out" in miss["details"][-1]
    assert_shows(miss, "Lucian", track=".......")
    hit = table("attack Rosa Lucian pistol --dice 6,7,8,3 --defense 1 --damage-dice 6,6,6,6,6 --soak 0")
    assert_shows(hit, "Lucian", track="//.....")


def test_exact_pools_take_no_penalty_and_damage_has_at_least_one_die(table):
    table("add Rosa --track XXXXXX \n add Lucian --track XXXX")
    hit = table("attack Rosa Lucian fist --pool 2 --dice 6,2 --defense-pool 3 --defense-dice 2,2,2 --damage-dice 1")
    assert pools(hit) == {"attack": 2, "defense": 3, "damage": 1, "soak": 2}
    assert not rolls(hit, "damage")[0].get("botch")
    helpless = table("attack Rosa Lucian fist --willpower")
    assert not events(helpless, "Attacked")[0]["hit"]
    assert_shows(helpless, "Rosa", willpower=5)


def test_willpower_buys_a_success_that_no_one_cancels(table):
    table("add Rosa \n add Lucian")
    hit = table("attack Rosa Lucian knife --willpower --dice 1,1 --damage 2 --soak 0")
    assert_shows(hit, "Rosa", willpower=4)
    assert_shows(hit, "Lucian", track="XX.....")


def test_buffs_celerity_and_ignored_wounds_reach_the_pool_for_as_long_as_they_last(table):
    table("add Rosa --generation 8 --celerity 2 --brawl 2 --track XX \n add Lucian \n turn \n buff Rosa dexterity 1")

    def pool():
        return pools(table("attack Rosa Lucian fist --successes 0"))["attack"]

    steps = ["spend Rosa 1 --for Celerity", "spend Rosa 1 --for celerity", "spend Rosa 1 willpower --for pain", "turn"]
    assert [pool(), *(table(step) and pool() for step in steps)] == [6, 5, 4, 5, 6]


def test_willpower_lifts_the_penalty_only_in_a_fight_and_short_of_incapacitated(table):
    table("add Rosa --track XXXX \n add Down --track XXXXXXX")
    assert_shows(table('spend Rosa 1 willpower --for "ignore wounds"'), penalty=-2)
    table("turn")
    assert_shows(table('spend Rosa 1 willpower --for "Ignore Wounds"'), penalty=0)
    assert_shows(table("spend Down 1 willpower --for pain"), penalty=None)


def test_blood_turns_potence_into_successes_for_a_turn(table):
    table("add Brute --potence 3 \n add Tom --kind mortal --stamina 5 \n turn \n spend Brute 1 --for Potence")
    assert_shows(table("attack Brute Tom fist --successes 1 --damage-dice 1,1 --soak 0"), "Tom", track="///....")
    assert_shows(table("attack Brute Tom fist --successes 1 --damage 1 --soak 0"), "Tom", track="////...")
    assert_shows(table("attack Brute Tom pistol --successes 1 --damage-dice 2,2,2,2"), "Tom", track="////...")
    table("turn")
    assert_shows(table("attack Brute Tom fist --successes 1 --damage-dice 2,2,2,2,6 --soak 0"), "Tom", track="/////..")


def test_a_stake_needs_nines_and_three_levels_and_is_only_for_attacks(table):
    table("add Hunter --kind mortal --melee 1 --strength 3 \n add Lucian")
    assert_shows(table("attack Hunter Lucian stake --dice 8,8,8"), "Lucian", track=".......")
    assert_shows(table("attack Hunter Lucian stake --dice 9,2,3 --damage 2 --soak 0"), "Lucian", staked=False)
    assert_shows(table("attack Hunter Lucian stake --dice 9,2,3 --damage 3 --soak 0"), "Lucian", staked=True)
    assert "no action" in table.fails("attack Lucian Hunter fist")
    assert "already staked" in table.fails("attack Hunter Lucian stake")
    assert pools(table("attack Hunter Lucian fist --successes 0 --dodge"))["defense"] == 0
    assert "`attack`" in table.fails("damage Lucian 3 stake", "usage")


def test_a_weapon_with_no_dice_is_refused_with_the_remedy(table):
    table("add Rosa \n add Lucian")
    assert "`damage`" in table.fails("attack Rosa Lucian explosion")
    table("rules --set weapons.explosion.ability=athletics --set weapons.explosion.dice=12")
    assert pools(table("attack Rosa Lucian explosion --successes 1"))["damage"] == 12


@pytest.mark.parametrize("line", ["attack Rosa Lucian claws --successes 1", "damage Lucian 1 claws --roll-soak"])
def test_armor_soaks_aggravated_only_where_the_weapons_row_says_so(table, line):
    table("add Rosa \n add Lucian --fortitude 1 --armor 3")
    assert pools(table(line))["soak"] == 1
    table("rules --set weapons.claws.armor=true")
    assert pools(table(line))["soak"] == 4


@pytest.mark.parametrize(("kind", "levels"), [("mortal", 3), ("ghoul", 5), ("vampire", 5), ("werewolf", 5)])
def test_a_hard_blow_in_a_fight_dazes_for_this_turn_and_the_next(table, kind, levels):
    table(f"add Rosa \n add Tom --kind {kind}")

    def conditions(levels):
        table(f"adjust Tom --track . \n attack Rosa Tom knife --successes 1 --damage {levels} --soak 0")
        return table.character("Tom")["conditions"]

    assert conditions(levels) == []
    table("turn")
    assert (conditions(levels - 1), conditions(levels)) == ([], ["dazed"])
    assert [table("turn") and table.character("Tom")["conditions"] for _ in range(2)] == [["dazed"], []]


def test_a_correction_to_the_attacker_reaches_the_attack(table):
    table("add Rosa \n add Lucian \n damage Rosa 8 lethal \n awaken Rosa --force")
    table("attack Rosa Lucian knife --successes 2 --damage 3 --soak 1")
    assert table("undo 5 --yes")["voided"] == [6]
    assert table.character("Lucian")["track"] == "......."
    table("redo --yes")
    assert table.character("Lucian")["track"] == "XX....."


def test_a_miss_that_a_correction_makes_a_hit_has_dice_for_its_damage(table):
    table("add Rosa \n add Lucian \n attack Rosa Lucian knife --dice 5,2")
    assert table("rules --set weapons.knife.difficulty=5 --after 3 --yes")["revised"] == [4]
    assert [len(dice(table("show 4"), purpose)[0]) for purpose in ("damage", "soak")] == [3, 2]


class TestSameDice:
    def test_a_smaller_pool_drops_its_last_dice(self, table):
        table("add Vera --stamina 3 \n add Rosa \n damage Vera 5 blade --soak-dice 7,2,8")
        table("set Vera --stamina 2 --after 2 --yes \n damage Vera 4 blade --replace 4 --same-dice --yes")
        assert table.character("Vera")["track"] == "XXX...."
        table("attack Rosa Vera sword --pool 2 --dice 6,2 --damage-dice 2,6,7,8 --soak 0")
        table("attack Rosa Vera knife --pool 2 --replace 7 --same-dice --yes")
        assert table.character("Vera")["track"] == "XXXXX.."

    def test_the_ledger_throws_those_that_are_missing_and_a_defense_stays(self, table):
        table("add Vera \n add Rosa \n attack Rosa Vera knife --dice 6,7 --defense-dice 8,2 --damage-dice 2,3,4")
        changed = table("attack Rosa Vera axe --replace 4 --same-dice --yes")
        (damage,) = dice(changed, "damage")
        assert (damage[:3], len(damage)) == ([2, 3, 4], 5)
        assert dice(changed, "attack") + dice(changed, "defense") == [[6, 7], [8, 2]]
        assert dice(changed, "soak") == dice(table("show 4"), "soak")

    def test_each_of_several_targets_keeps_their_own_for_every_turn(self, table):
        table("add Ada --stamina 9 --kind ghoul \n add Bo --stamina 8 --kind ghoul")
        first = dice(table("fire Ada candle --turns 2 --also Bo"), "soak")
        assert dice(table("fire Bo torch --turns 2 --also Ada --replace 4 --same-dice --yes"), "soak") == [
            *first[2:],
            *first[:2],
        ]

    def test_another_target_takes_them_over(self, table):
        table("add Ada --stamina 9 \n add Bo --stamina 9")
        first = dice(table("damage Ada 3 blade --roll-soak"), "soak")
        assert dice(table("damage Bo 3 blade --replace 4 --same-dice --yes"), "soak") == first

    def test_initiative_keeps_each_die(self, table):
        table("add Ada \n add Bo \n add Cy \n initiative Ada Bo --dice 3,9")
        changed = table("initiative Cy Bo Ada --replace 5 --same-dice --yes")
        assert [one["die"] for one in events(changed, "InitiativeRolled")][1:] == [9, 3]

    def test_a_request_keeps_its_faces_though_the_pool_has_shrunk(self, table):
        table("add Vera --player Ana \n seat Ana \n roll Vera 4 --dice 10,9,8,7 --seat Ana \n damage Vera 2 lethal")
        assert table("roll Vera 4 --replace 4 --same-dice")["roll"]["dice"] == [10, 9, 8]

    def test_an_attack_that_misses_and_then_hits_again_has_its_first_dice(self, table):
        table("add A \n add B \n attack A B sword --dice 7,2 --damage-dice 9,8,7,10 --soak-dice 2,3")
        table("attack A B sword --difficulty 8 --replace 4 --same-dice --yes")
        again = table("attack A B sword --replace 5 --same-dice --yes")
        assert dice(again, "damage") + dice(again, "soak") == [[9, 8, 7, 10], [2, 3]]

    def test_it_needs_an_entry_to_replace(self, table):
        table("add Ada")
        assert "--replace" in table.fails("damage Ada 1 blade --same-dice", "usage")


@pytest.mark.parametrize(
    ("options", "successes", "botch", "willpower"),
    [
        ("4 --difficulty 5 --dice 5,1,10", 1, False, 5),
        ("4 --specialty --dice 2,2,10", 2, False, 5),
        ("3 --reflexive --dice 1,2,3", 0, True, 5),
        ("3 --reflexive --willpower --dice 1,2,3", 1, False, 4),
        ("1", 0, False, 5),
    ],
)
def test_any_other_roll_goes_on_the_record(table, options, successes, botch, willpower):
    table("add Vera --track XX")
    answer = table(f"roll Vera {options} --for hunting")
    assert (answer["roll"]["successes"], answer["roll"]["botch"]) == (successes, botch)
    assert answer["headline"].startswith(f"Vera rolls {options[0]} di")
    assert_shows(answer, willpower=willpower)
