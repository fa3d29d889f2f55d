"""Steady nights add up as all others do, through the real store."""

import datetime
import random
from contextlib import suppress

import pytest

import vitae_ledger as v
from tests.simulation.actions import NAMES, START, newcomer, random_action
from tests.slow import slow_after


def played(ledger, title, seed):
    """The same random chronicle each time, with wounds and thirst to pass the nights with."""
    rng = random.Random(seed)
    ledger.begin(title, date=START, rules=rng.choice(["v20", "house"]))
    chronicle = ledger.chronicle(title)
    actions = [*(newcomer(rng, name) for name in NAMES), *(random_action(rng, NAMES) for _ in range(25))]
    for index, action in enumerate([*actions, v.Damage("Ada", 3, "blade"), v.Rest("Ada", 1)]):
        with suppress(v.Refusal, v.BadInput):
            chronicle.record(action, yes=True, seed=str(index))
    return chronicle


def sheets(chronicle, **when):
    status = chronicle.status(**when)
    return status.date, status.characters


@pytest.mark.parametrize("seed", slow_after(2, range(20)))
def test_one_jump_is_as_several_and_as_single_nights_and_agrees_on_every_night_inside_it(tmp_path, seed):
    rng = random.Random(seed)
    nights = rng.choice([3, 9, 35])
    cut = rng.randint(1, nights - 1)
    with v.Ledger(tmp_path / "steady.vitae") as ledger:
        jump, several, single = (played(ledger, title, seed) for title in ("One jump", "Several", "Single nights"))
        night = jump.status().date + datetime.timedelta(cut)
        jump.record(v.Advance(nights, "days", steady=True), yes=True)
        for length in (cut, nights - cut):
            several.record(v.Advance(length, "days", steady=True), yes=True)
        for passed in range(1, nights + 1):
            single.record(v.Night(steady=True), yes=True)
            assert sheets(jump, at=night + datetime.timedelta(passed - cut)) == sheets(single)
        assert sheets(jump) == sheets(several) == sheets(single)

        for who in jump.names:
            action = rng.choice([v.Damage(who, rng.randint(2, 8), "blade"), v.Spend(who, 1), v.Stake(who, 3)])
            for chronicle in (jump, several, single):
                with suppress(v.Refusal):
                    chronicle.record(action, on=night, yes=True, seed="inside")
        assert sheets(jump, at=night) == sheets(several, at=night) == sheets(single, at=night)
        assert sheets(jump) == sheets(several) == sheets(single)
        assert jump.verify()[0] == jump.entries
