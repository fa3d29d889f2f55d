import json
import re
from pathlib import Path

import pytest

LEVELS = ("bruised", "hurt", "injured", "wounded", "mauled", "crippled", "incapacitated")


def item(item_type, name, **system):
    return {"type": item_type, "name": name, "system": system}


def discipline(name, dots):
    return item("Power", name, type="wod.types.discipline", value=dots)


def armor(name, soak, *, worn):
    return item("Armor", name, isequipped=worn, soak={"bashing": soak, "lethal": soak, "aggravated": 0})


def body(variant):
    return {
        "settings": {"variant": variant, "game": "mage"},
        "attributes": {"stamina": {"value": 3, "total": 5}, "strength": {"value": 4}, "appearance": {"value": 1}},
        "soak": {"lethal": 9},
        "health": {"damage": {"bashing": 1, "lethal": 2, "aggravated": 0}} | {level: {"total": 1} for level in LEVELS},
    }


def classic(splat="vampire", variant="general", items=(), blood=2):
    advantages = {
        "path": {"permanent": 6, "value": 0, "label": "wod.advantages.path.humanity"},
        "virtues": {"courage": {"permanent": 2}},
        "willpower": {"permanent": 7, "temporary": 4},
        "bloodpool": {"temporary": blood, "max": 8},
    }
    system = body(variant) | {"generation": 11, "generationmod": 1, "path": {"permanent": 1}, "advantages": advantages}
    return {"name": "Ada", "type": splat.title(), "system": system, "items": list(items)}


def pc(splat="vampire", variant="general", items=(), blood=2):
    system = body(variant) | {"bio": {"splatfields": {"generation": {"value": 11, "mod": 1}}}}
    system["settings"]["splat"] = splat
    advantages = [
        item("Advantage", "Senda", id="path", permanent=6, temporary=0, label="wod.advantages.path.humanity"),
        item("Advantage", "Coraje", id="courage", permanent=2),
        item("Advantage", "Voluntad", id="willpower", permanent=7, temporary=4),
        item("Advantage", "Sangre", id="bloodpool", permanent=0, temporary=blood),
    ]
    return {"name": "Ada", "type": "PC", "system": system, "items": [*advantages, *items]}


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
    assert answer["passed_over"] == ["Disciplines, for Ada: Auspex 1."]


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
    export["system"]["health"] |= {"bruised": {"total": 3}, "hurt": {"total": 0}}
    assert "0 at Hurt" in table(write(export))["passed_over"][0]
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
    table("add Ada --fortitude 3")
    (remark,) = table(write(actor(items=[discipline("Fortaleza", 3)])) + " --update")["passed_over"]
    assert "left alone" in remark
    assert ada(table, "fortitude") == (3,)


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
