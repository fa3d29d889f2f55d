"""The recap of a game session that has ended is worked out once, and kept for as long as it is true."""

from contextlib import suppress

import pytest

import vitae_ledger as v
from tests.simulation.actions import random_action
from tests.slow import slow_after
from tests.visibility.test_truth import Chronicle
from tests.visibility.twins import START
from vitae_ledger.redacted.recaps import RecapBuilder


@pytest.fixture
def workings(monkeypatch):
    """It gains an item each time a recap is worked out."""
    found, work_out = [], RecapBuilder.recap

    def counted(*arguments):
        found.append(None)
        return work_out(*arguments)

    monkeypatch.setattr(RecapBuilder, "recap", counted)
    return found


def kept(viewer, session):
    recap = viewer.recap(session)
    return recap.heading, recap.lines


def fresh(viewer, session):
    """A range is never kept, even a range of one."""
    recap = viewer.recap(session, last=session)
    return recap.heading, recap.lines


@pytest.mark.parametrize("seed", slow_after(1, range(4)))
def test_a_kept_recap_is_the_same_as_a_fresh_one_whatever_is_recorded_since(seed, workings):
    reused = 0
    with v.Ledger("kept.vitae") as ledger:
        story = Chronicle(ledger, seed)
        storyteller, rng = story.storyteller, story.rng

        def anything():
            storyteller.record(random_action(rng, storyteller.names), yes=True)

        moves = [story.play, anything, story.correct, story.ask, story.disclose, story.look_back]
        for step in range(60):
            if step % 20 == 19:
                with suppress(v.Refusal):
                    storyteller.record(v.Session(), yes=True)
            with suppress(v.Refusal, v.BadInput):
                rng.choices(moves, [6, 4, 2, 2, 1, 3])[0]()
            session = max(0, storyteller.status().session - 1)
            for viewer in (storyteller, *story.viewers.values()):
                workings.clear()
                told = kept(viewer, session)
                reused += not workings
                assert told == fresh(viewer, session), (step, viewer)
    assert reused > 50


@pytest.mark.parametrize(
    "since",
    [
        v.Approve(57),
        v.Overturn(56, "She dodged"),
        v.Hide((56,)),
        v.SetTraits("Prince", {"secret": True}),
        v.SetTraits("Prince", {"name": "Lodin"}),
    ],
)
def test_fifty_players_share_one_recap_until_it_is_stale(since, workings):
    with v.Ledger("room.vitae") as ledger:
        ledger.begin("Room", date=START)
        chronicle, seats = (
            ledger.chronicle(),
            [f"Player{letter}{other}" for letter in "abcde" for other in "abcdefghij"],
        )
        opening = [*map(v.Seat, seats), v.Add("Zoe", {"player": seats[0]}), v.Add("Prince", {"npc": True})]
        opening += [v.Session(), v.Turn(), v.Damage("Zoe", 1, "lethal", attacker="Prince")]
        ledger.atomically(lambda: [chronicle.record(action) for action in opening])
        players = [chronicle.as_seat(seat) for seat in seats]
        assert players[0].record(v.Damage("Zoe", 9, "aggravated")).entry == 57
        players[0].record(v.Dispute(56, "Not so"))
        chronicle.record(v.Night())
        chronicle.record(v.Session())
        (before,) = {str(kept(player, 1)) for player in players}
        assert len(workings) <= 2
        workings.clear()
        for ordinary in (v.Spend("Zoe", 1), v.Damage("Prince", 1, "lethal"), v.Night()):
            chronicle.record(ordinary)
            assert {str(kept(player, 1)) for player in players} == {before}
        assert not workings
        chronicle.record(since, yes=True)
        assert before != str(kept(players[1], 1)) == str(fresh(players[1], 1))
