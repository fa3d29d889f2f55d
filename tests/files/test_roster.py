"""The characters written out again."""

import csv
import io
import random
import re

import pytest

import vitae_ledger as vitae
from vitae_ledger import files
from vitae_ledger.text import fold

AWKWARD = [
    *("=1+1", "+A", "-Bo", "@cy", "\uff1dwide", "'=quoted", "''+twice", "a;=b", "c; '@d", "'Ndrangheta", "'", "D'Arcy"),
    *('"Mad" Tom', "Vane, Lucian", "a;b;c", "Total", "'Total", "Sum:", "Name", "Character name", "# 1", "#REF!", "-"),
    *("007", "3/4", "TRUE", "No", "none", "???", "two  spaces", "Zoe\u0308", "tab\tand\nline", "\x1b[2J", "Zo\ufffd"),
]


@pytest.fixture
def chronicle(table):
    with vitae.Ledger(table.location) as ledger:
        yield ledger.chronicle()


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def any_character(rng, name):
    ratings = ("humanity", "stamina", "fortitude", "strength", "appearance", "courage", "self_control", "armor")
    ratings += ("dexterity", "wits", "celerity", "potence", "brawl", "melee", "firearms", "athletics", "armor_penalty")
    traits = {rating: rng.randint(0, 10) for rating in ratings} | {
        "kind": rng.choice(["vampire", "vampire", "ghoul", "mortal"]),
        "generation": rng.randint(4, 15),
        "willpower": rng.randint(3, 10),
        "max_blood": rng.choice([None, 0, 10, 1000]),
        "per_turn": rng.choice([None, 0, 3]),
        "extra_boxes": rng.choices(["bruised", "hurt", "crippled"], k=rng.randint(0, 3)),
        "boxes": rng.choice([(), ("bruised", "hurt", "hurt", "wounded", "mauled")]),
        "embraced": rng.choice([None, -500, 1850]),
        "path": rng.choice(["", *AWKWARD]),
        "clan": rng.choice(["", *AWKWARD]),
        "player": rng.choice(["", *AWKWARD]),
        **{flag: rng.random() < 0.5 for flag in ("npc", "secret")},
        **{flag: rng.choice([None, True, False]) for flag in ("open", "offstage")},
    }
    track = "".join(rng.choices("*X/", k=rng.randint(0, 5)))
    return vitae.Sheet(name, traits, rng.choice([None, 0]), track, rng.randint(0, 3))


def any_name(rng):
    return "".join(rng.choices([*"=+-@'\";,# \t1é", "Total", "Name"], k=rng.randint(1, 4))).strip() or "Ada"


@pytest.mark.parametrize("seed", range(5))
def test_a_roster_is_read_back_with_no_change_and_holds_no_formula(chronicle, seed):
    rng = random.Random(seed)
    names = {fold(name): name for name in [*AWKWARD, *(any_name(rng) for _ in range(60))]}
    chronicle.record(vitae.Import(tuple(any_character(rng, name) for name in names.values())))
    before = chronicle.status()
    text = files.roster_csv(before)

    outcome = files.import_characters(chronicle, text.encode(), update=True)
    assert (len(outcome.read), outcome.passed_over) == (len(names), [])
    assert chronicle.status() == before
    for row in rows(text):
        for cell in (row["Name"], row["Path"], row["Player"], row["Clan"]):
            assert not re.search(r"(^|;)\s*[=+\-@\uff1d]|^[\d/]+$|^TRUE$|[\x00-\x1f]", cell)


def test_a_roster_gives_the_sheet_and_not_what_burns_or_the_rules_make_of_it(table, chronicle):
    table("add Ada --appearance 4 --generation 8\nfire ada chemical --cover all --turns 2 --soak 0\nadd Bo\nretire bo")
    assert table.character("Ada")["appearance"] == 2
    (row,) = rows(files.roster_csv(chronicle.status(with_retired=True)))
    assert [row[key] for key in ("Name", "Appearance", "Max blood", "Blood", "Aggravated")] == [
        "Ada",
        "4",
        "",
        "15",
        "6",
    ]


def test_reading_a_roster_back_does_not_restart_a_wounds_healing(table, chronicle):
    table("add Tom --kind mortal --track XX\ntreat tom\nadvance 2 days")
    files.import_characters(chronicle, files.roster_csv(chronicle.status()).encode(), update=True)
    table("advance 1 day")
    assert table.character("Tom")["track"] == "X......"


def test_reading_a_roster_back_restarts_no_count_of_nights(table, chronicle):
    table("add Gus --kind ghoul\nadd Elder --npc --track * --blood 1\nadvance 3 days\nfrenzy elder --successes 1")
    before = chronicle.status()
    files.import_characters(chronicle, files.roster_csv(before).encode(), update=True)
    assert chronicle.status() == before
    table("advance 2 days")
    assert table.character("Elder")["track"] == "......."


def test_a_roster_moves_the_characters_to_another_chronicle(table, chronicle):
    table("add Total --path =Night --extra-boxes hurt --track *X/ --blood 3 --npc --open")
    with vitae.Ledger("other.vitae") as ledger:
        ledger.begin("Other")
        (moved,) = files.import_characters(ledger.chronicle(), files.roster_csv(chronicle.status()).encode()).characters
    assert (moved.name, moved.path, moved.track, moved.blood) == ("Total", "=Night", "*X/.....", 3)
    assert (moved.npc, moved.traits.open, moved.traits.offstage) == (True, True, None)


def test_the_terminal_writes_both_formats(table, chronicle):
    table("add Zoë --blood 3")
    assert table.text("roster") == files.roster_csv(chronicle.status())
    assert table.text("roster --format foundry") == files.foundry_macro(chronicle.status())


def test_players_get_only_those_whom_they_see_whole(table, chronicle):
    table("add Ada\nadd Bo --player Kim --closed\nadd Prince --npc\nadd Lodin --secret\nseat Kim")
    for viewer, names in ((chronicle.as_table(), ["Ada"]), (chronicle.as_seat("Kim"), ["Ada", "Bo"])):
        assert [row["Name"] for row in rows(files.roster_csv(viewer.status()))] == names
        assert re.findall('"name": "(.*?)"', files.foundry_macro(viewer.status())) == names


def test_columns_are_grouped_as_on_a_character_sheet(table):
    assert table.text("roster").strip() == (
        "Name,Kind,Path,Clan,Player,Stamina,Strength,Appearance,Dexterity,Wits,Brawl,Melee,Firearms,Athletics,"
        "Fortitude,Celerity,Potence,Generation,Humanity,Courage,Self control,Willpower,Armor,Armor penalty,"
        "Max blood,Per turn,Embraced,Boxes,Extra boxes,NPC,Secret,Open,Offstage,"
        "Blood,Willpower left,Aggravated,Lethal,Bashing"
    )


def test_a_roster_without_some_columns_leaves_those_traits_alone(table, chronicle):
    table("add Ada --dexterity 4 --celerity 2 --boxes hurt,mauled --track X")
    before = chronicle.status()
    (row,) = rows(table.text("roster"))
    kept = {title: cell for title, cell in row.items() if title not in ("Dexterity", "Celerity", "Boxes")}
    fewer = f"{','.join(kept)}\n{','.join(kept.values())}"
    assert files.import_characters(chronicle, fewer.encode(), update=True).passed_over == []
    assert chronicle.status() == before
