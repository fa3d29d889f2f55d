"""What was stored in an older format keeps its meaning under today's rules and corrections."""

import io
import json
import lzma
import random
from contextlib import suppress
from pathlib import Path

import pytest

import vitae_ledger as vitae
from tests.released import released_table
from tests.rules.checks import assert_shows, events
from tests.simulation.actions import random_action
from tests.slow import slow_after
from tests.table import Table


def test_the_settings_that_it_lacks_are_as_it_was_played():
    table = released_table()
    with vitae.Ledger(table.location) as ledger:
        rules = ledger.chronicle().rules
    assert (rules.offstage, rules.ghoul_vitae_nights, rules.resist_successes) == ("holds", "none", 1)
    assert (rules.penalty_on, rules.rises) == (("break-free",), "as-hurt")
    assert rules.weapons == vitae.preset().weapons
    table("add Fresh --celerity 3\nturn\nspend Fresh 3 --for Celerity")
    assert_shows(table("damage Fresh 2 knife"), track="XX.....")


def _fight_of_format_3(location):
    """The chronicle that tests/format-3/fight.txt made, and what its release answered."""
    folder = Path(__file__).parents[1] / "format-3"
    Path("fight.jsonl").write_bytes(lzma.decompress((folder / "fight.jsonl.xz").read_bytes()))
    (table := Table(location))("restore fight.jsonl")
    return table, json.loads(lzma.decompress((folder / "fight-answers.json.xz").read_bytes()))


def test_an_older_fight_keeps_the_rules_that_it_was_played_under_even_in_an_open_scene(location):
    table, then = _fight_of_format_3(location)
    for correction in ("note nothing", "set Ivo --wits 3 --after 5 --yes"):
        table(correction)
        # The first two hold the rules.
        entries = table("log --all")["entries"][2:20]
        assert [one["events"] for one in entries] == [one["events"] for one in then["log --all"]["entries"][2:]]
    pairs = zip(table("status --in Cellar")["characters"], then["status --in Cellar"]["characters"], strict=True)
    for now, was in pairs:
        assert now["this_turn"].items() >= was["this_turn"].items()
        assert all(now[key] == was[key] for key in ("track", "blood", "willpower", "humanity", "state"))
    table("scene --end Cellar --yes \n verify")


def test_an_older_chronicle_gets_the_new_rows_and_keeps_its_own_and_a_requests_bonus_stays_the_soaks(location):
    table, _ = _fight_of_format_3(location)
    approved = {roll["purpose"]: roll for roll in events(table("approve 20 --yes"), "Rolled")}
    assert (approved["attack"]["pool"], approved["damage"]["pool"], approved["soak"]["successes"]) == (3, 9, 4)
    table("attack Ivo Mara heavy-pistol --maneuver burst --successes 0 \n attack Ivo Mara clinch --successes 0")
    assert_shows(table("attack Ivo Voss sword --successes 0 --damage 1 --soak 0"), "Voss", track="XXXXX..")


def test_an_older_scenes_end_also_ends_what_a_correction_puts_before_it():
    table = released_table()
    with vitae.Ledger(table.location) as ledger:
        scene = next(entry.entry for entry in ledger.chronicle().log(limit=None) if entry.command == "scene")
    table(f"add Newcomer --count 3 --after {scene - 1} --yes")
    last = table("log")["entries"][-1]["entry"]
    for line in ("condition Newcomer1 frenzy", "stake Newcomer1 3", "fire Newcomer2 candle"):
        last = table(f"{line} --after {last} --yes")["entry"]
    last = table(f"scene Attic --with Newcomer3 --after {last} --yes")["entry"]
    then = table(f"status --at {scene}")
    assert_shows(then, "Newcomer1", conditions=[], staked=True, extra=False)
    assert_shows(then, "Newcomer3", scene="Attic", extra=True)
    assert "Newcomer2" not in [character["name"] for character in then["characters"]]
    table("verify")


def play_on(table: Table, rng, steps):
    with vitae.Ledger(table.location) as ledger:
        chronicle = ledger.chronicle()
        for _ in range(steps):
            entry = rng.randint(2, chronicle.entries)
            action = random_action(rng, [character.name for character in chronicle.status(at=entry).characters])
            action, where = rng.choice(
                [(action, {}), (action, {"after": entry}), (action, {"replace": entry}), (vitae.Undo(entry), {})]
            )
            with suppress(vitae.Refusal, vitae.BadInput):
                chronicle.record(action, yes=True, seed="1", **where)
        return chronicle.verify()[0]


@pytest.mark.parametrize("seed", slow_after(1, range(2)))
def test_random_play_and_corrections_on_top_of_it_verify(seed):
    assert play_on(released_table(), random.Random(seed), 40) > 524 + 10


def restore_format_2(location):
    export = lzma.decompress((Path(__file__).parents[1] / "format-2/rules.jsonl.xz").read_bytes())
    with vitae.Ledger(location) as ledger:
        ledger.restore(io.BytesIO(export))


@pytest.fixture
def format_2(prepare):
    """Made by the release of format 2. It has rules in an action, in events, in a revision and in checkpoints.

    #2 adds Vera with no blood, and #3 the mortal Tom. #5 makes knives bashing and adds a whip, #6 is `rules house`,
    and #7 makes swords bashing. #8 changes a setting after #6, and #270 replaces it. In #9 Vera drains Tom.
    """
    return prepare(restore_format_2)


@pytest.mark.parametrize("where", slow_after(2, ["", "--after 4", "--after 5", "--after 7", "--after 255"]))
def test_a_fight_works_at_once_anywhere_in_a_chronicle_of_format_2(format_2, where):
    last = format_2(f"add Fang --kind werewolf {where} --yes")["entry"]
    for line in ("initiative", "attack Vera Fang crossbow --successes 1 --damage 2 --soak 0", "turn"):
        answer = format_2(f"{line} --after {last} --yes")
        last = answer["entry"]
    assert {"InitiativeRolled", "Healed"} < {event["type"] for event in answer["events"]}
    format_2("verify")


def test_its_own_weapons_keep_their_severity_and_get_the_presets_columns(format_2):
    format_2("add Otto --after 3 --yes")
    hit = format_2("attack Vera Otto sword --successes 1 --damage-dice 6,6,6,6 --soak 0")
    assert_shows(hit, "Otto", track="//.....")
    assert "no dice" in format_2.fails("attack Vera Otto whip --after 5 --yes")


def test_a_person_there_holds_what_they_did_until_the_rules_are_renewed(format_2):
    assert format_2("set Tom --stamina 3 --after 3")["revised"] == []
    drain = "adjust Vera --blood 0 \n add {0} --kind mortal \n drain Vera {0}"
    assert_shows(format_2(drain.format("Ann")), "Vera", blood=8)
    assert_shows(format_2(drain.format("Dog").replace("mortal", "mortal --max-blood 2")), "Vera", blood=2)
    assert_shows(format_2("rules v20 \n" + drain.format("Bob")), "Vera", blood=10)
