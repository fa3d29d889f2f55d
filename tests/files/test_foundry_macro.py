"""The macro that takes a night's results back to Foundry, run in Node against an imitation of it."""

import json
import shutil
import subprocess

import pytest

import vitae_ledger as vitae
from tests.files.test_import_foundry import classic, early, pc
from tests.required import missing
from vitae_ledger import files

# As much of Foundry as a macro meets: documents that take dotted paths, one setting, and notifications.
FOUNDRY = """
const { macro, actors, scenes, runs, rollsInFull } = JSON.parse(require("fs").readFileSync(0, "utf8"));
async function update(changes) {
  await null;
  if (this.locked) throw new Error("no permission");
  for (const [path, value] of Object.entries(changes)) {
    const keys = path.split("."), last = keys.pop();
    keys.reduce((place, key) => place[key], this)[last] = value;
  }
}
const sheets = [...actors, ...scenes.flatMap((scene) => scene.tokens.flatMap((token) => token.actor ?? []))];
for (const sheet of sheets) for (const one of [sheet, ...sheet.items]) one.update = update;
const settings = { get: (system, key) => ({ worldofdarkness: { advantageRolls: rollsInFull } })[system][key] };
const said = [], say = (text) => said.push(text);
const run = new (async () => {}).constructor("game", "ui", macro);
(async () => {
  for (let n = 0; n < runs; n++) await run({ actors, scenes, settings }, { notifications: { info: say, warn: say } });
  console.log(JSON.stringify({ actors, scenes, said }));
})();
"""


@pytest.fixture
def chronicle(table):
    with vitae.Ledger(table.location) as ledger:
        yield ledger.chronicle()


def world_after(chronicle, actors, scenes=(), runs=1, rolls_in_full=False):
    node = shutil.which("node") or missing("Node.js is not installed")
    world = {"actors": actors, "scenes": scenes, "runs": runs, "rollsInFull": rolls_in_full}
    given = json.dumps(world | {"macro": files.foundry_macro(chronicle.status())})
    done = subprocess.run([node, "-e", FOUNDRY], input=given, capture_output=True, encoding="utf-8", check=True)
    return json.loads(done.stdout)


def after_the_macro(chronicle, actors, **settings):
    world = world_after(chronicle, actors, **settings)
    return world["actors"], world["said"]


def test_the_macro_sets_five_numbers_and_what_follows_from_them_however_often_it_is_run(table, chronicle):
    table("add 'Zoë Marsh' --track *X// --blood 6 --willpower-left 1\nadd Bo --blood 0 --stamina 5")
    table("add Cy --track XX --blood 9 --willpower-left 0")
    old, new, oldest = classic() | {"name": "zoe  marsh"}, pc() | {"name": "Bo"}, early() | {"name": "Cy"}
    actors, said = after_the_macro(chronicle, [old, new, oldest], runs=2)

    def wounded(actor, *values):
        keys = ("bashing", "lethal", "aggravated", "woundlevel", "woundpenalty")
        actor["system"]["health"]["damage"] = dict(zip(keys, values, strict=True))
        actor["system"]["settings"]["isupdated"] = False

    wounded(old, 2, 1, 1, "wounded", -2)
    old["system"]["advantages"]["bloodpool"]["temporary"] = 6
    old["system"]["advantages"]["willpower"] |= {"temporary": 1, "roll": 1}
    wounded(new, 0, 0, 0, "", 0)
    new["items"][2]["system"] |= {"temporary": 5, "roll": 5}
    new["items"][3]["system"]["temporary"] = 0
    wounded(oldest, 0, 2, 0, "hurt", -1)
    oldest["system"]["bloodpool"]["temporary"] = 9
    oldest["system"]["willpower"] |= {"temporary": 0, "roll": 0}
    assert actors == [old, new, oldest]
    assert said == ["Vitae updated 3 of 3 characters."] * 2


def test_willpowers_roll_follows_the_worlds_setting(table, chronicle):
    table("add Ada --willpower-left 1")
    (actor,), _ = after_the_macro(chronicle, [classic()], rolls_in_full=True)
    assert actor["system"]["advantages"]["willpower"] == {"permanent": 7, "temporary": 1, "roll": 7}


def test_a_werewolfs_wounds_go_to_a_werewolf_actor_and_no_blood(table, chronicle):
    table("add Ada --kind werewolf --track XX")
    (actor,), said = after_the_macro(chronicle, [classic("werewolf", blood=3)])
    assert actor["system"]["health"]["damage"]["bashing"] == 0
    assert actor["system"]["advantages"]["bloodpool"]["temporary"] == 3
    assert said == ["Vitae updated 1 of 1 characters."]


def base(name, token_name=None):
    return classic() | {"name": name, "id": name, "prototypeToken": {"name": token_name or name}}


def token(name, of, **fields):
    return {"name": name, "actorId": of, "actorLink": False, "actor": classic()} | fields


def blood_of_tokens(world):
    tokens = [token for scene in world["scenes"] for token in scene["tokens"] if token["actor"]]
    return [token["actor"]["system"]["advantages"]["bloodpool"]["temporary"] for token in tokens]


def test_unlinked_tokens_are_written_in_every_scene(table, chronicle):
    table("add 'Ada Vane' --blood 7\nadd Thug1 --blood 5\nadd Thug2 --blood 4")
    docks = [token("ada vane", "Ada Vane"), token("Thug1", "Thug"), token("Thug2", "Thug"), token("Thug3", "Thug")]
    haven = [token("Ada", "Ada Vane"), token("Ada Vane", "Ada Vane", actorLink=True), token("Thug1", "", actor=None)]
    scenes = [{"name": "Docks", "tokens": docks}, {"name": "Haven", "tokens": haven}]
    world = world_after(chronicle, [base("Ada Vane", "Ada"), base("Thug")], scenes)
    assert blood_of_tokens(world) == [7, 5, 4, 2, 7, 2]
    assert [actor["system"]["advantages"]["bloodpool"]["temporary"] for actor in world["actors"]] == [7, 2]
    assert world["said"] == ["Vitae updated 3 of 3 characters."]


def test_tokens_that_may_be_someone_else_or_cannot_be_written_are_named(table, chronicle):
    table("add Guard --blood 7\nadd Sheriff --blood 6\nadd Cy --blood 5")
    tokens = [token("Guard", "Guard"), token("Guard", "Guard"), token("Deputy", "Sheriff")]
    tokens.append(token("Cy", "Cy", actor=classic() | {"locked": True}))
    world = world_after(chronicle, [base("Guard"), base("Sheriff"), base("Cy")], [{"name": "Docks", "tokens": tokens}])
    assert (blood_of_tokens(world), world["actors"][0]) == ([2, 2, 2, 2], base("Guard"))
    assert world["said"] == [
        "Vitae skipped Guard: several unlinked tokens in Docks have that name.",
        "Vitae left these unlinked tokens of Sheriff alone: Deputy in Docks.",
        "Vitae updated only part of Cy: no permission.",
        "Vitae updated 1 of 3 characters.",
    ]


def test_a_sheet_that_cannot_hold_the_numbers_is_not_counted_as_updated(table, chronicle):
    table("add Ada --generation 6 --willpower 9 --extra-boxes hurt --track ////////\nadd Bo")
    bloodless = pc() | {"name": "Bo"}
    del bloodless["items"][3]
    _, said = after_the_macro(chronicle, [classic(), bloodless])
    assert said == [
        "Vitae updated only part of Ada: the sheet has only 7 boxes, and has room for only 7 of 9 in its willpower, "
        "and has room for only 15 of 30 in its bloodpool.",
        "Vitae updated only part of Bo: the sheet has no bloodpool to set.",
        "Vitae updated 0 of 2 characters.",
    ]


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
