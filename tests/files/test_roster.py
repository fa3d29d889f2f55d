"""The characters written out again: as a roster, and as a macro for Foundry."""

import csv
import io
import json
import random
import re
import shutil
import subprocess

import pytest

import vitae_ledger as vitae
from tests.files.test_import_foundry import classic, pc
from tests.required import missing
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
    traits = {rating: rng.randint(0, 10) for rating in ratings} | {
        "kind": rng.choice(["vampire", "vampire", "ghoul", "mortal"]),
        "generation": rng.randint(4, 15),
        "willpower": rng.randint(3, 10),
        "max_blood": rng.choice([None, 0, 10, 1000]),
        "per_turn": rng.choice([None, 0, 3]),
        "extra_boxes": rng.choices(["bruised", "hurt", "crippled"], k=rng.randint(0, 3)),
        "embraced": rng.choice([None, -500, 1850]),
        "path": rng.choice(["", *AWKWARD]),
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
        for cell in (row["Name"], row["Path"], row["Player"]):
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


# As much of Foundry as a macro meets: documents that take dotted paths, and notifications.
FOUNDRY = """
const { macro, actors, runs } = JSON.parse(require("fs").readFileSync(0, "utf8"));
async function update(changes) {
  await null;
  if (this.locked) throw new Error("no permission");
  for (const [path, value] of Object.entries(changes)) {
    const keys = path.split("."), last = keys.pop();
    keys.reduce((place, key) => place[key], this)[last] = value;
  }
}
for (const actor of actors) for (const one of [actor, ...actor.items]) one.update = update;
const said = [], say = (text) => said.push(text);
const run = new (async () => {}).constructor("game", "ui", macro);
(async () => {
  for (let n = 0; n < runs; n++) await run({ actors }, { notifications: { info: say, warn: say } });
  console.log(JSON.stringify({ actors, said }));
})();
"""


def after_the_macro(chronicle, actors, runs=1):
    node = shutil.which("node") or missing("Node.js is not installed")
    world = json.dumps({"macro": files.foundry_macro(chronicle.status()), "actors": actors, "runs": runs})
    done = subprocess.run([node, "-e", FOUNDRY], input=world, capture_output=True, encoding="utf-8", check=True)
    return json.loads(done.stdout).values()


def test_the_macro_sets_five_numbers_and_no_more_however_often_it_is_run(table, chronicle):
    table("add 'Zoë Marsh' --track *X// --blood 6 --willpower-left 1\nadd Bo --track X --blood 0 --stamina 5")
    old, new = classic() | {"name": "zoe  marsh"}, pc() | {"name": "Bo"}
    actors, said = after_the_macro(chronicle, [old, new], runs=2)

    old["system"]["health"]["damage"] = {"bashing": 2, "lethal": 1, "aggravated": 1}
    old["system"]["advantages"]["bloodpool"]["temporary"] = 6
    old["system"]["advantages"]["willpower"]["temporary"] = 1
    new["system"]["health"]["damage"] = {"bashing": 0, "lethal": 1, "aggravated": 0}
    new["items"][2]["system"]["temporary"], new["items"][3]["system"]["temporary"] = 5, 0
    assert actors == [old, new]
    assert said == ["Vitae updated 2 of 2 characters."] * 2


def test_the_macro_skips_and_names_whoever_it_cannot_write(table, chronicle):
    table("add Ada\nadd Bo\nadd Cy\nadd Di\nadd Tom --kind mortal")
    mortal = pc("mortal") | {"name": "Tom"}
    del mortal["items"][3]
    untouched = [classic(), pc(), classic("werewolf") | {"name": "Cy"}, classic() | {"name": "Di", "locked": True}]
    actors, said = after_the_macro(chronicle, [*untouched, mortal])
    assert actors[:4] == untouched
    assert actors[4]["system"]["health"]["damage"]["lethal"] == 0
    assert said == [
        "Vitae skipped Ada: several actors have that name.",
        "Vitae skipped Bo: no actor has that name.",
        "Vitae skipped Cy: the actor is of type Werewolf.",
        "Vitae skipped Di: no permission.",
        "Vitae updated 1 of 5 characters.",
    ]


def test_names_are_data_in_the_macro_and_text_in_its_messages(chronicle):
    names = ['"}]; throw 1; //', "`${throw 1}`", "back\\", "line\u2028end", "*/ __proto__"]
    chronicle.record(vitae.Import(tuple(vitae.Sheet(name, blood=7) for name in [*names, "<b>Bo</b>"])))
    actors, said = after_the_macro(chronicle, [classic() | {"name": name} for name in names])
    assert [actor["system"]["advantages"]["bloodpool"]["temporary"] for actor in actors] == [7] * len(names)
    assert said[0] == "Vitae skipped &#60;b&#62;Bo&#60;/b&#62;: no actor has that name."
