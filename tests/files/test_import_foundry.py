import json
import re
from functools import reduce
from pathlib import Path

import pytest

LEVELS = ("bruised", "hurt", "injured", "wounded", "mauled", "crippled", "incapacitated")
PENALTIES = dict(zip(LEVELS, (0, -1, -1, -2, -2, -5, -99), strict=True))
ABILITIES = {"brawl": 1, "athletics": 2, "melee": 3, "firearms": 4}
FIGHT = "dexterity wits brawl athletics melee firearms celerity potence"


def item(item_type, name, **system):
    return {"type": item_type, "name": name, "system": system}


def discipline(name, dots):
    return item("Power", name, type="wod.types.discipline", value=dots)


def armor(name, soak, *, worn):
    return item("Armor", name, isequipped=worn, soak={"bashing": soak, "lethal": soak, "aggravated": 0})


def body(variant):
    attributes = {"stamina": 3, "strength": 4, "appearance": 1, "dexterity": 5, "wits": 3}
    levels = {level: {"value": 1, "total": 1, "penalty": size, "label": level} for level, size in PENALTIES.items()}
    return {
        "settings": {"variant": variant, "game": "mage"},
        "attributes": {name: {"value": dots, "bonus": 0, "total": 9} for name, dots in attributes.items()},
        "soak": {"lethal": 9},
        "health": {"damage": {"bashing": 1, "lethal": 2, "aggravated": 0}} | levels,
    }


def classic(splat="vampire", variant="general", items=(), blood=2):
    advantages = {
        "path": {"permanent": 6, "value": 0, "label": "wod.advantages.path.humanity"},
        "virtues": {"courage": {"permanent": 2}},
        "willpower": {"permanent": 7, "temporary": 4},
        "bloodpool": {"temporary": blood, "max": 15},
    }
    system = body(variant) | {"generation": 11, "generationmod": 1, "path": {"permanent": 1}, "advantages": advantages}
    system["abilities"] = {name: {"value": dots} for name, dots in ABILITIES.items()}
    return {"name": "Ada", "type": splat.title(), "system": system, "items": list(items)}


def grouped_abilities():
    dots = {name: {"value": dots} for name, dots in ABILITIES.items()}
    talents = {name: dots.pop(name) for name in ("brawl", "athletics")}
    return {"talent": talents, "skill": dots}


def early():
    """As WoD20 kept a vampire before 2.2."""
    system = body("") | {
        "generation": 10,
        "path": {"value": 4, "label": "wod.advantages.path.night"},
        "virtues": {"courage": {"permanent": 0, "value": 2}, "selfcontrol": {"permanent": 0, "value": 1}},
        "willpower": {"permanent": 7, "temporary": 4},
        "bloodpool": {"permanent": 0, "temporary": 2, "max": 13},
        "abilities": grouped_abilities(),
    }
    system["settings"] = {"version": "2.0.3"}
    for level in LEVELS:
        del system["health"][level]["total"]
    return {"name": "Ada", "type": "Vampire", "system": system, "items": []}


def pc(splat="vampire", variant="general", items=(), blood=2):
    system = body(variant) | {"bio": {"splatfields": {"generation": {"value": 11, "mod": 1}}}}
    system["settings"]["splat"] = splat
    advantages = [
        item("Advantage", "Senda", id="path", permanent=6, temporary=0, label="wod.advantages.path.humanity"),
        item("Advantage", "Coraje", id="courage", permanent=2),
        item("Advantage", "Voluntad", id="willpower", permanent=7, temporary=4),
        item("Advantage", "Sangre", id="bloodpool", permanent=0, temporary=blood),
    ]
    abilities = [item("Ability", f"Habilidad {dots}", id=name, value=dots) for name, dots in ABILITIES.items()]
    return {"name": "Ada", "type": "PC", "system": system, "items": [*advantages, *items, *abilities]}


@pytest.fixture(params=[classic, pc])
def actor(request):
    return request.param


def write(export, name="actor.json"):
    Path(name).write_text(export if isinstance(export, str) else json.dumps(export), encoding="utf-8")
    return f"import {name}"


def ada(table, keys):
    character = table.character("Ada")
    return tuple(character[key] for key in keys.split())


def test_a_vampire_is_read_from_either_layout(table, actor):
    assert table(write(actor()))["passed_over"] == []
    assert ada(table, "kind generation humanity path track") == ("vampire", 10, 6, "", "XX/....")
    assert ada(table, "stamina strength appearance courage fortitude armor") == (3, 4, 1, 2, 0, 0)
    assert ada(table, "blood max_blood willpower max_willpower") == (2, 13, 4, 7)


def test_the_traits_of_a_fight_come_with_an_actor(table, actor):
    assert table(write(actor(items=[discipline("Celerity", 2), discipline("potence", 3)])))["passed_over"] == []
    assert ada(table, FIGHT) == (5, 3, 1, 2, 3, 4, 2, 3)


def test_a_discipline_with_no_rating_is_named_and_left_alone(table, actor):
    table("add Ada --potence 2")
    answer = table(write(actor(items=[discipline("Potence", None)])) + " --update")
    assert (answer["passed_over"], ada(table, "potence")) == (["Disciplines with no rating, for Ada: Potence."], (2,))


def test_abilities_may_be_kept_in_groups(table):
    export = classic()
    export["system"]["abilities"] = grouped_abilities()
    table(write(export))
    assert ada(table, "brawl athletics melee firearms") == (1, 2, 3, 4)


def test_a_pc_with_no_item_for_an_ability_has_no_dots_in_it(table):
    table("add Ada --firearms 3")
    export = pc()
    del export["items"][-1]
    assert table(write(export) + " --update")["passed_over"] == []
    assert ada(table, "melee firearms") == (3, 0)


@pytest.mark.parametrize("in_a_newer_world", [False, True])
def test_an_actor_from_before_the_advantages_is_read(table, in_a_newer_world):
    export = early()
    export["system"]["health"]["bruised"]["value"] = 2
    if in_a_newer_world:
        export["system"]["advantages"] = {"path": {"permanent": 0}, "willpower": {"permanent": 0, "temporary": 0}}
        export["system"]["abilities"]["brawl"] = {"value": 0}
    assert table(write(export))["passed_over"] == []
    assert ada(table, "generation humanity path blood track") == (10, 4, "Night", 2, "XX/.....")
    assert ada(table, "courage willpower max_willpower") == (2, 4, 7)
    assert (ada(table, FIGHT), ada(table, "traits")[0]["self_control"]) == ((5, 3, 1, 2, 3, 4, 0, 0), 1)


def test_what_a_migration_left_behind_is_not_read(table):
    export = classic()
    export["system"] |= {"willpower": {"permanent": 1, "temporary": 1}, "path": {"value": 1}}
    export["system"]["settings"]["version"] = "2.10.0"
    table(write(export))
    assert ada(table, "humanity max_willpower") == (6, 7)


def test_a_level_with_no_box_is_left_out_of_the_track(table, actor):
    export = actor()
    for level, total in {"hurt": 0, "injured": 2, "mauled": 0, "crippled": 0}.items():
        export["system"]["health"][level]["total"] = total
    assert table(write(export))["passed_over"] == []
    assert ada(table, "track level") == ("XX/..", "injured")
    table(write(actor()) + " --update")
    assert ada(table, "track") == ("XX/....",)


@pytest.mark.parametrize(
    ("path", "value", "named"),
    [
        ("health.mauled.penalty", "-3", "Wound penalties, for Ada: -3 at Mauled."),
        ("health.incapacitated.penalty", -5, "Wound penalties, for Ada: -5 at Incapacitated."),
        ("conditions.isfrenzy", True, "Conditions, for Ada: frenzy."),
        ("conditions.frenzy", True, "Conditions, for Ada: frenzy."),
        ("conditions.isignoringpain", True, "Conditions, for Ada: ignoring pain."),
        ("conditions.isstunned", True, "Conditions, for Ada: stunned."),
        ("advantages.rage.bonus", -2, "Bonuses, for Ada: frenzy -2."),
        ("attributes.strength.bonus", 2, "Bonuses, for Ada: strength +2."),
        ("initiative.bonus", 1, "Bonuses, for Ada: initiative +1."),
        ("settings.soak.lethal.bonus", 1, "Bonuses, for Ada: lethal soak +1."),
        ("settings.soak.aggravated.isrollable", True, "Soak that the sheet allows, for Ada: Stamina against aggr"),
    ],
)
def test_whatever_else_changes_the_actors_dice_is_named(table, path, value, named):
    export = classic()
    *keys, last = path.split(".")
    reduce(lambda place, key: place.setdefault(key, {}), keys, export["system"])[last] = value
    (remark,) = table(write(export))["passed_over"]
    assert remark.startswith(named)


def test_a_penalty_that_the_chronicle_shares_is_not_named(table, actor):
    export = actor()
    export["system"]["health"]["mauled"]["penalty"] = -3
    table("rules --set levels.mauled.penalty=-3")
    assert table(write(export))["passed_over"] == []


def test_effects_are_named(table, actor):
    effects = [{"name": "Blind"}, {"label": "Prone", "disabled": False}, {"name": "Off", "disabled": True}]
    (conditions,) = table(write(actor() | {"effects": effects}))["passed_over"]
    assert conditions.startswith("Conditions, for Ada: Blind, Prone.")


def test_the_armor_that_is_worn_brings_its_penalty(table, actor):
    items = [armor("Vest", 2, worn=True), armor("Helmet", 1, worn=True), armor("Riot suit", 5, worn=False)]
    for piece, penalty in zip(items, (-1, "2", -3), strict=True):
        piece["system"]["dexpenalty"] = penalty
    assert table(write(actor(items=items)))["passed_over"] == ["Armor not worn, for Ada: Riot suit."]
    assert ada(table, "armor armor_penalty dexterity") == (3, 3, 5)
    table(write(actor()) + " --update")
    assert ada(table, "armor armor_penalty") == (0, 0)


@pytest.mark.parametrize(
    ("stored", "clan"),
    [
        ("Ventrue", "Ventrue"),
        ("wod.bio.vampire.tremere", "Tremere"),
        ("wod.bio.vampire.set", "Followers of Set"),
        ("custom", "Daughters of Cacophony"),
        ("", "Typed here"),
    ],
)
def test_a_clan_is_a_label_a_translation_key_or_custom_text(table, actor, stored, clan):
    table('add Ada --clan "Typed here"')
    export = actor()
    export["system"]["custom"] = {"clan": "Daughters of Cacophony"}
    if actor is pc:
        export["system"]["bio"]["splatfields"]["clan"] = {"label": "wod.bio.vampire.clan", "value": stored}
    else:
        export["system"]["clan"] = stored
    table(write(export) + " --update")
    assert ada(table, "clan") == (clan,)


def test_numbers_may_be_strings(table, actor):
    table(write(json.loads(json.dumps(actor()), parse_int=str)))
    assert ada(table, "generation stamina blood track") == (10, 3, 2, "XX/....")


def test_an_export_is_known_by_its_content(table):
    table(write(classic(), "actor.txt"))
    assert ada(table, "stamina") == (3,)


def test_fortitude_is_the_discipline_and_not_the_power_of_that_name(table, actor):
    power = item("Power", "Fortitude", type="wod.types.disciplinepower", value=0)
    answer = table(write(actor(items=[power, discipline("fortitude", 2), discipline("Auspex", 1)])))
    assert ada(table, "fortitude") == (2,)
    (remark,) = answer["passed_over"]
    assert remark.startswith("Disciplines, for Ada: Auspex 1. None is called Celerity or Potence,")


def test_a_translated_fortitude_is_named_and_not_guessed(table, actor):
    (remark,) = table(write(actor(items=[discipline("Fortaleza", 2)])))["passed_over"]
    assert "Fortaleza 2" in remark
    assert "--fortitude" in remark
    assert ada(table, "fortitude") == (0,)


def test_only_worn_armor_counts(table, actor):
    wardrobe = [armor("Coat", 1, worn=True), armor("Vest", 2, worn=True), armor("Plate", 5, worn=False)]
    assert table(write(actor(items=wardrobe)))["passed_over"] == ["Armor not worn, for Ada: Plate."]
    assert ada(table, "armor") == (3,)


def test_extra_boxes_are_kept_and_impossible_ones_are_named(table, actor):
    export = actor()
    export["system"]["health"] |= {"bruised": {"total": 3}, "incapacitated": {"total": 2}}
    assert "2 at Incapacitated" in table(write(export))["passed_over"][0]
    assert ada(table, "track level") == ("XX/......", "bruised")


@pytest.mark.parametrize(
    ("label", "path"),
    [
        ("wod.advantages.path.night", "Night"),
        ("wod.advantages.path.accord", "Honorable Accord"),
        ("wod.advantages.path.feralheart", "Feral Heart"),
        ("wod.advantages.path.innervoice", "Power and the Inner Voice"),
        ("wod.advantages.path.humanity", ""),
        ("custom", "Road of Kings"),
    ],
)
def test_a_path_keeps_its_name_and_custom_text_counts_only_when_chosen(table, label, path):
    export = classic()
    export["system"]["advantages"]["path"] |= {"label": label, "custom": "Road of Kings"}
    table(write(export))
    assert ada(table, "path humanity") == (path, 6)


def test_self_control_is_one_of_the_virtues(table):
    old = classic()
    old["system"]["advantages"]["virtues"]["selfcontrol"] = {"permanent": 5}
    new = pc(items=[item("Advantage", "Autocontrol", id="selfcontrol", permanent=1)]) | {"name": "Bo"}
    assert [one["traits"]["self_control"] for one in table(write([old, new]))["characters"]] == [5, 1]


def test_update_leaves_a_fortitude_that_may_be_translated(table, actor):
    table("add Ada --fortitude 3 --celerity 2 --potence 1")
    (remark,) = table(write(actor(items=[discipline("Fortaleza", 3)])) + " --update")["passed_over"]
    assert "left alone" in remark
    assert ada(table, "fortitude celerity potence") == (3, 2, 1)


def test_active_bonuses_are_named_wherever_they_are_kept(table, actor):
    listed = [{"name": "Soak", "value": 2, "isactive": True}, {"name": "Idle", "value": 1, "isactive": False}]
    items = [item("Bonus", "Ward", isactive=True), item("Feature", "Tough Hide", bonuslist=listed)]
    assert table(write(actor(items=items)))["passed_over"] == ["Bonuses, for Ada: Ward, Tough Hide (Soak)."]


@pytest.mark.parametrize(("splat", "variant", "blood"), [("mortal", "ghoul", 3), ("vampire", "general", 15)])
def test_a_pool_grows_to_hold_the_actors_blood(table, actor, splat, variant, blood):
    (remark,) = table(write(actor(splat, variant, blood=blood)))["passed_over"]
    assert f"it is now {blood}" in remark
    assert ada(table, "blood max_blood") == (blood, blood)


def test_a_pool_that_was_set_larger_stays(table, actor):
    table("add Ada --kind ghoul --max-blood 5")
    assert table(write(actor("mortal", "ghoul", blood=3)) + " --update")["passed_over"] == []
    assert ada(table, "blood max_blood") == (3, 5)


def test_the_advice_for_a_generation_with_no_row_can_be_followed(table):
    export = classic()
    export["system"]["generation"] = 4
    advice = re.search("`(.*)`", table.fails(write(export)))[1]
    table(advice.replace("=N", "=9"))
    table(write(export))
    assert ada(table, "generation max_blood") == (3, 9)


def test_an_actor_whom_the_rules_refuse_is_to_be_corrected_in_foundry(table):
    export = classic()
    export["system"]["health"]["damage"]["lethal"] = 9
    assert table.fails(write(export)).endswith("Correct the actor in Foundry, and export it again.")


def test_the_thin_blooded_have_the_pool_of_the_rules(table):
    export = classic(blood=8)
    export["system"] |= {"generation": 14, "generationmod": 0}
    table(write(export))
    assert ada(table, "blood max_blood") == (8, 10)


def test_blood_and_path_mean_nothing_on_a_mortal(table, actor):
    table(write(actor("mortal", blood=10)))
    assert ada(table, "kind blood humanity stamina") == ("mortal", 0, 7, 3)


def test_a_ghoul_is_a_variant_of_mortal(table, actor):
    table(write(actor("mortal", "ghoul", blood=1)))
    assert ada(table, "kind blood max_blood") == ("ghoul", 1, 2)


@pytest.mark.parametrize(
    ("splat", "variant", "what"),
    [("werewolf", "general", "a werewolf"), ("exalted", "", "an exalted"), ("vampire", "kindredeast", "of the East")],
)
def test_other_splats_are_refused_for_what_they_are(table, actor, splat, variant, what):
    assert what in table.fails(write(actor(splat, variant)))


def test_a_list_of_actors_is_one_entry(table):
    assert table(write([classic(), pc() | {"name": "Bo"}]))["entry"] == 2
    assert [one["name"] for one in table("status")["characters"]] == ["Ada", "Bo"]


def test_update_takes_away_what_the_actor_no_longer_has(table, actor):
    table("add Ada --fortitude 2 --armor 3 --extra-boxes hurt --path Night --track ***** --player Kim")
    table(write(actor(blood=0)) + " --update")
    assert ada(table, "fortitude armor path track blood player") == (0, 0, "", "XX/....", 0, "Kim")


def test_a_value_that_the_export_lacks_is_named(table):
    export = classic()
    del export["system"]["advantages"]["virtues"]
    assert table(write(export))["passed_over"] == ["Not in the file, for Ada: courage."]


@pytest.mark.parametrize("value", ["lots", 2.5, True, float("nan"), 10**40, [3], {"a": 3}, None])
def test_a_value_that_is_no_number_is_named_by_its_path(table, value):
    export = classic()
    export["system"]["attributes"]["stamina"]["value"] = value
    assert "system.attributes.stamina.value" in table.fails(write(export), "usage")


UNREADABLE = {
    "line 1 column": '{"name": "Ada",',
    "no actor": {"name": "Ada", "type": "Vampire", "data": {}},
    "no name": classic() | {"name": None},
    "WoD20": {"name": "Ada", "type": "vampire", "system": {"health": {"superficial": 1}}, "items": []},
    "items must be a list": classic() | {"items": 3},
    "at most 10,000": classic(items=[{}] * 10_001),
    "both Fortitude": classic(items=[discipline("Fortitude", 1), discipline("Fortitude", 2)]),
    "fortitude cannot be 11": classic(items=[discipline("Fortitude", 11)]),
    "actor 2: Ada is listed twice": [classic(), pc()],
    "control characters": classic() | {"name": "Ada\ud800"},
    "can be seen": classic() | {"name": "\u200b"},
    "nested too deeply": "[" * 1_000_000,
    "too long a number": '{"name": ' + "9" * 100_000 + "}",
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_what_is_no_readable_actor_is_refused_with_the_cause(table, cause):
    assert cause in table.fails(write(UNREADABLE[cause]), "usage")
