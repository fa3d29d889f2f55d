import random

import pytest

import vitae_ledger as v
from tests.simulation.actions import random_action
from tests.simulation.run import simulate

ON_OTHER_ENTRIES = {"undo", "redo", "dispute", "uphold", "overturn"}


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [range(3), range(3, 6)], ids=str)
def test_random_chronicles_with_random_corrections_equal_a_plain_replay(location, seeds):
    counts = simulate(location, seeds)
    assert counts["corrections"] > 10
    assert all(counts[kind] for kind in ("revised", "voided", "undos of several", "inside jumps"))


@pytest.mark.slow
def test_requests_and_scenes_in_the_past_equal_a_plain_replay(location):
    counts = simulate(location, [33, 41, 48])
    assert all(counts[kind] for kind in ("late approvals", "lapses", "held", "scenes closed"))


def test_the_simulation_plays_every_command():
    rng = random.Random(0)
    played = {random_action(rng, []).command for _ in range(2_000)} | ON_OTHER_ENTRIES | {"init"}
    assert played == {name for name, command in v.CATALOGUE.items() if command.task != "Players"}
