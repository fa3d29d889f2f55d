"""A trait is declared once, and the armor penalty and the clan show what that brings."""

import json

from tests.source_copy import SourceCopy

# Run in a copy of the source that has two more traits. It prints what each part of Vitae makes of them.
TRIAL = """
import csv, json
import vitae_ledger as vitae
from tests.files.test_import_foundry import classic, write
from tests.table import Table
from vitae_ledger import files
from vitae_ledger.cli.web.markup import forms

table, found = Table.begun("trial.vitae"), {}
table("add Ada --occult 3 --sire Mithras --player Kim \\n seat Kim")
found["added"] = table.character("ada")["occult"]
found["set"] = table("set ada --occult 7")["details"]
found["given"] = table("condition ada inspired --gives occult=2")["characters"][0]["effects"][0]["gives"]
found["sheet"] = table.text("status ada")
roster = table("roster")["text"]
found["columns"] = [title for title in next(csv.reader(roster.splitlines())) if title in ("Occult", "Sire")]
mine = table.character("ada --seat Kim")
found["player"] = [mine["occult"], mine["sire"], mine["traits"].get("occult")]
row = next(csv.DictReader(table("roster --seat Kim")["text"].splitlines()))
found["player's roster"] = [row["Occult"], row["Sire"]]
reads = ("status ada", "log --all", "show 2", "show 4", "replay")
found["player reads"] = "".join(table.text(f"{read} --seat Kim") for read in reads)
found["player's log"] = json.dumps(table("log --all --seat Kim"))
with vitae.Ledger("trial.vitae") as ledger:
    chronicle = ledger.chronicle()
    found["form"] = next(field for field in forms.described(chronicle)["set"]["fields"] if field["name"] == "occult")
    first, again = (chronicle.as_seat("Kim").record(vitae.Spend("ada", 1), key="once") for _ in range(2))
    found["retried"] = first.characters == again.characters != []
with vitae.Ledger("other.vitae") as ledger:
    (moved,) = files.import_characters(ledger.begin("Other") and ledger.chronicle(), roster.encode()).characters
    found["moved"] = [moved.occult, moved.sire]
actor = classic()
actor["system"]["abilities"]["occult"] = {"value": 5}
found["from Foundry"] = table(write(actor) + " --update")["characters"][0]["occult"]
print(json.dumps(found))
"""


def test_a_new_trait_takes_one_declaration_and_a_line_if_players_may_see_it(tmp_path):
    source = SourceCopy(tmp_path)
    declared = '    occult: Annotated[Rating, About(group="ability")] = 0\n    sire: Label = ""\n'
    source.insert("ledger/rules/state/sheet.py", declared, before="\n\nclass Traits(")

    found = json.loads(source.run(TRIAL))
    assert (found["added"], found["set"], found["given"]) == (3, ["has Occult 7"], [["occult", 2]])
    assert "Occult 7" in found["sheet"] and "sire Mithras" in found["sheet"]
    assert (found["columns"], found["moved"], found["from Foundry"]) == (["Sire", "Occult"], [7, "Mithras"], 5)
    assert found["form"].items() >= {"label": "Occult", "kind": "number", "default": 0, "folded": True}.items()
    assert (found["player"], found["player's roster"], found["retried"]) == ([None, "", None], ["", ""], True)
    for secret in ("Mithras", "Occult 7", '"occult": 3', '"occult": 7'):
        assert secret not in found["player reads"] + found["player's log"]

    source.insert("visibility/allowed.py", '    "occult", "sire",\n', before=")\nTRAITS = ")
    found = json.loads(source.run(TRIAL))
    assert (found["player"], found["player's roster"]) == ([7, "Mithras", 7], ["7", "Mithras"])
    assert "Occult 7" in found["player reads"] and "sire Mithras" in found["player reads"]


def test_the_sheet_has_the_clan_and_the_armor_penalty(table):
    table("add Ada --clan Tremere --armor 3 --armor-penalty 1")
    sheet = " ".join(table.text("status ada").split())
    assert "Humanity 7, clan Tremere" in sheet and "Armor penalty 1" in sheet
    assert table("set ada --clan Caitiff --armor-penalty 2")["details"] == ["has Armor penalty 2, is of clan Caitiff"]


def test_a_clan_is_seen_by_those_who_see_the_character_whole(table):
    table("add Ada --clan Brujah --player Kim --closed \n add Bo --clan Gangrel \n add Prince --npc --clan Ventrue")
    table("seat Kim")
    for viewer, clans in (("--seat Kim", ["Brujah", "Gangrel", None]), ("--for-players", [None, "Gangrel", None])):
        assert [one["clan"] for one in table(f"status {viewer}")["characters"]] == clans
        assert "Ventrue" not in json.dumps(table(f"log --all {viewer}"))


def test_a_clan_that_names_a_secret_character_is_withheld(table):
    table("add Lodin --secret \n add Ada --clan Ventrue --player Kim \n seat Kim")
    assert table('set ada --clan "Brood of Lodin"')["withheld"]
    for read in ("status", "log --all", "roster", "replay"):
        assert "Lodin" not in json.dumps(table(f"{read} --seat Kim"))
    table("undo --yes")
    assert table.character("ada --seat Kim")["clan"] == "Ventrue"
