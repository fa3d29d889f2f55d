import re
import tomllib
from pathlib import Path

import pytest
import tomli_w

import vitae_ledger as vitae
from tests.released import released_table
from vitae_ledger import files

OURS = '# Règles\nextends = "house"\nrest_blood = 4\nlethal_upgrades = false\n\n[torpor]\n7 = "10 days"\n'


def write(content):
    Path("ours.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "rules ours.toml"


def in_force(table):
    return table("rules")["rules"]


@pytest.mark.parametrize(
    "change",
    [
        "v20",
        "house",
        "--set weapons.Axe.vampire=lethal --set weapons.axe.living=lethal --set 'fire.Greek fire=9' "
        "--set generations.3.pool=100 --set generations.3.per_turn=20 --set electricity.lightning=9 "
        "--set sunlight.dawn=harmless",
        "--set generations.14.reserve=0 --set ghoul.reserve=1",
        "--set 'levels.hurt.movement=Limps,\u00a0\"hélas\"\u202e'",
    ],
)
def test_the_printed_rules_load_back_as_they_were(table, change):
    table(f"rules {change}")
    before, printed = in_force(table), table.text("rules")
    table("rules v20 --set rest_blood=9")
    table(write(printed))
    assert in_force(table) == before


BESTIARY = """
[kinds.mummy]
soak = { bashing = ["stamina"], lethal = ["stamina", "armor"], aggravated = [] }
blood = 4
regeneration = { turn = 2 }

[kinds."guard dog"]
boxes = ["hurt", "mauled"]
blood = "boxes"

[weapons.whip]
vampire = "bashing"
living = "lethal"
ability = "melee"
accuracy = -1
difficulty = 7
dice = 1
strength = true
armor = true
"""


def test_new_kinds_and_a_weapons_dice_are_printed_and_load_back(table):
    table(write(BESTIARY))
    before, printed = in_force(table), table.text("rules")
    assert (before["kinds"]["mummy"]["regeneration"]["turn"], before["weapons"]["whip"]["accuracy"]) == (2, -1)
    table("rules v20")
    table(write(printed))
    assert (in_force(table), table.text("rules")) == (before, printed)


def test_a_roster_carries_the_kinds_that_the_rules_define(table):
    table(write(BESTIARY))
    Path("pack.csv").write_text("Name,Kind,Lethal\nFang,Werewolf,2\nRex,Guard Dog,1\nAnkh,mummy,\n")
    table("import pack.csv")
    before = table("status")["characters"]
    assert [(one["kind"], one["track"]) for one in before] == [
        ("werewolf", "XX....."),
        ("guard dog", "X.."),
        ("mummy", "......."),
    ]
    Path("pack.csv").write_text(table.text("roster"))
    table("import pack.csv --update")
    assert table("status")["characters"] == before

    Path("pack.csv").write_text("Name,Kind\nBo,mumy\n")
    assert re.search("row 2: kind cannot be 'mumy'.* Did you mean mummy", table.fails("import pack.csv", "usage"))


@pytest.mark.parametrize("format", [1, 2])
def test_the_printed_rules_of_an_older_chronicle_load_back_as_they_were(format):
    table = released_table(format=format)
    before = in_force(table)
    table(write(table.text("rules")))
    assert in_force(table) == before


def test_each_printed_setting_and_table_has_a_comment(table):
    printed = table.text("rules")
    assert printed.count("\n\n# ") == len(tomllib.loads(printed))


OTHER_WORDS = {
    "push-down": "overwrite",
    "carries": "stops",
    "falls": "upgrades",
    "incapacitated": "death",
    "cancel": "ignore",
    "rest": "until-fed",
    "recovers": "holds",
    "as-hurt": "crippled",
    "none": 2,
    "harmless": {"soak": 2, "courage": 3},
    "torch": "candle",
    "bashing": "lethal",
    "lethal": "aggravated",
    "aggravated": "bashing",
    "first-aid": "medical",
    "medical": "hospital",
    "hospital": "first-aid",
    "each-turn": "once",
    "brawl": "melee",
    "melee": "firearms",
    "firearms": "athletics",
    "athletics": "brawl",
    "stake": 8,
    "weapon": 7,
    "dexterity": "strength",
    "strength": "dexterity",
    "vampire": "ghoul",
    "ghoul": "mortal",
    "mortal": "vampire",
}


def another(value):
    match value:
        case dict():
            return {key: another(item) for key, item in value.items()}
        case bool():
            return not value
        case int():
            return value - 1 if value > 2 or value < 0 else value + 1
        case list():
            return value[1:] if value else ["armor"]
    return OTHER_WORDS.get(value, "9 days")


def test_every_setting_and_every_cell_of_every_table_can_be_overridden(table):
    changed = another(tomllib.loads(table.text("rules"))) | {"extends": "v20"}
    changed["levels"]["bruised"]["penalty"], changed["levels"]["incapacitated"]["penalty"] = -1, "none"
    changed["weapons"]["explosion"]["ability"] = "athletics"
    for kind in changed["kinds"].values():
        kind |= {"boxes": ["hurt"], "regeneration": {"turn": 2, "dusk": 3}}
    changed["kinds"]["vampire"] |= {"blood": 10, "vitae": False, "regeneration": "none"}
    table(write(tomli_w.dumps(changed)))
    assert tomllib.loads(table.text("rules")) == changed


def test_harmless_light_can_be_made_to_burn_and_burning_light_harmless(table):
    table(write('[sunlight]\nmoon = { soak = 4, courage = 5 }\nfaint = "harmless"\n'))
    table("add Ada\nsun Ada faint --soak 0")
    assert table.character("Ada")["track"] == "......."
    table("sun Ada moon --soak 0")
    assert table.character("Ada")["track"] == "*......"


SAVED = {
    "clean": OURS,
    "byte-order mark": OURS.encode("utf-8-sig"),
    "UTF-16": OURS.replace("\n", "\r\n").encode("utf-16"),
    "Windows": OURS.replace("\n", "\r\n"),
    "old Mac line ends": OURS.replace("\n", "\r"),
    "capitals": OURS.upper().replace("FALSE", "false"),
    "no-break spaces": OURS.replace(" ", "\u00a0"),
    "all quoted": OURS.replace("4", '"4"').replace("false", '"False"'),
    "a decimal point": OURS.replace("4", "4.0"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_extends_its_preset_however_it_was_saved(table, way):
    table(write(SAVED[way]))
    rules = in_force(table)
    assert (rules["marking"], rules["rest_blood"], rules["lethal_upgrades"]) == ("overwrite", 4, False)
    assert (rules["torpor"]["7"], rules["torpor"]["6"]) == ("10 days", "2 weeks")


def test_a_file_replaces_everything_and_set_only_its_keys(table):
    table("rules house\nrules --set rest_blood=1")
    assert (in_force(table)["marking"], in_force(table)["rest_blood"]) == ("overwrite", 1)
    table(write("stake_levels = 4"))
    assert (in_force(table)["marking"], in_force(table)["rest_blood"]) == ("push-down", 5)


@pytest.mark.parametrize(
    ("content", "name", "help"),
    [
        ('ful_track = "falls"', "ful_track", "Did you mean full_track"),
        ('marking = "overwite"', "marking", "Did you mean overwrite?"),
        ('extends = "hous"', "extends", "Did you mean house?"),
        ('extends = "house"\nExtends = "v20"', "extends", "one preset"),
        ("rest_blood = -1", "rest_blood", "0 and 1,000"),
        ("rest_blood = 2.5", "rest_blood", "whole numbers"),
        ("rest_blood = nan", "rest_blood", "whole numbers"),
        ("rest_blood = 1\nREST_BLOOD = 2", "rest_blood", "twice"),
        ("mend_blood = 0", "mend_blood", "'none'"),
        ("lethal_upgrades = 1", "lethal_upgrades", "true or false"),
        ("fire = 3", "fire", "a table"),
        ("[fires]\ntorch = 6", "fires", "Did you mean fire"),
        ("[fire]\ntorhc = 6", "fire.torhc", "Did you mean torch?"),
        ("[fire]\ntorch = 11", "fire.torch", "2 and 10"),
        ("[fire]\nrest_blood = 3", "fire.rest_blood", "above the first [table]"),
        ("[difficulty]\nawakning = 7", "difficulty.awakning", "Did you mean awakening?"),
        ("[levels.hurt]\npenalti = -2", "levels.hurt.penalti", "Did you mean penalty?"),
        ('[torpor]\n7 = "a while"', "torpor.7", "'2 weeks'"),
        ('[torpor]\n7 = "5000 years"', "torpor.7", "1000 years"),
        ('[torpor]\n11 = "1 day"', "torpor.11", "Unknown key"),
        ("[sunlight.moon]\nsoak = 4", "sunlight.moon.courage", "missing"),
        ('[weapons.whip]\nvampire = "lethal"', "weapons.whip.living", "missing"),
        ('[weapons.lethal]\nvampire = "bashing"\nliving = "lethal"', "weapons", "cannot be called 'lethal'"),
        ("[generations.15]\npool = 3", "generations.15.reserve", "only 3"),
        ('[soak.mortal]\nlethal = ["armor", "armor"]', "soak.mortal.lethal", "twice"),
        ('[heat]\nacts_as = "tortch"', "heat.acts_as", "Did you mean torch?"),
        ("\nmarking = overwrite", "not valid TOML", "line 2"),
        ("# to do", "sets nothing", "extends"),
    ],
)
def test_a_wrong_key_or_value_is_refused_with_its_name_and_what_would_do(table, content, name, help):
    message = table.fails(write(content), "usage")
    assert message.startswith("ours.toml")
    assert name in message
    assert help in message


HOSTILE = {
    "too large": lambda: "#" * 21 * 2**20,
    "too many lines": lambda: "\n" * 1_000_000,
    "a huge value": lambda: f'marking = "{"a" * 2_000_000}"',
    "too many rows": lambda: "[fire]\n" + "".join(f"f{n} = 3\n" for n in range(2_000)),
    "a deep key": lambda: "a." * 100_000 + "a = 1",
    "deep tables": lambda: "a = " + "{a = " * 10_000 + "1" + "}" * 10_000,
    "deep lists": lambda: "a = " + "[" * 10_000 + "]" * 10_000,
    "lists that only just parse": lambda: "soak.mortal.lethal = " + "[" * 400 + "]" * 400,
    "a huge number": lambda: "rest_blood = " + "9" * 100_000,
    "a huge number in hexadecimal": lambda: "rest_blood = 0x" + "f" * 100_000,
    "a huge number in a list": lambda: "soak.mortal.lethal = [0x" + "f" * 100_000 + "]",
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_file_is_refused_in_a_few_words(table, kind):
    assert len(table.fails(write(HOSTILE[kind]()), "usage")) < 400


@pytest.mark.parametrize(
    "assignments",
    [
        ["rest_blood"],
        ["rest_blood=1", "REST_BLOOD=2"],
        ["fire=3", "fire.torch=6"],
        ["rest_blood=1\nmend_blood=2"],
        ["extends=house"],
        ["a." * 10_000 + "a=1"],
        ["rest_blood=" + "[" * 10_000],
        ["rest_blood=0x" + "f" * 10_000],
    ],
    ids=lambda assignments: assignments[0][:20],
)
def test_an_assignment_that_is_unclear_is_refused(table, assignments):
    table.fails(["rules", *(f"--set={assignment}" for assignment in assignments)], "usage")


def test_a_slip_in_a_presets_name_is_not_taken_for_a_missing_file(table):
    assert "Did you mean house?" in table.fails("rules hause", "usage")


def test_a_file_that_is_not_utf8_is_read_once_its_encoding_is_settled():
    data = OURS.encode("cp1252")
    with pytest.raises(files.AmbiguousText, match="# Règles"):
        files.read_rules(data)
    assert files.read_rules(data, yes=True).rest_blood == files.read_rules(data, encoding="latin-1").rest_blood == 4


def test_the_library_reads_back_the_rules_that_it_writes():
    rules = vitae.overridden(files.read_rules("house"), files.parse_settings(["fire.torch=6"]))
    assert rules.fire["torch"] == 6
    assert files.read_rules(files.rules_toml(rules).encode()) == rules
