"""What was stored in format 1 keeps its meaning under today's rules and corrections."""

import random
from contextlib import suppress

import pytest

import vitae_ledger as vitae
from tests.released import released_table
from tests.rules.checks import assert_shows
from tests.simulation.actions import random_action
from tests.table import Table


def test_the_settings_that_it_lacks_are_as_it_was_played():
    table = released_table()
    with vitae.Ledger(table.location) as ledger:
        rules = ledger.chronicle().rules
    assert (rules.offstage, rules.ghoul_vitae_nights, rules.resist_successes) == ("holds", "none", 1)
    assert (rules.penalty_on, rules.rises) == (("break-free",), "as-hurt")
    assert rules.weapons == vitae.preset().weapons
    table("add Fresh\nturn\nspend Fresh 3 --for Celerity")
    assert_shows(table("damage Fresh 2 knife"), track="XX.....")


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


@pytest.mark.parametrize("seed", range(2))
def test_random_play_and_corrections_on_top_of_it_verify(seed):
    assert play_on(released_table(), random.Random(seed), 40) > 524 + 10
