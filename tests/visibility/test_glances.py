"""A glance shares its work among viewers, and keeps some from entry to entry. It must still be each one's own view."""

from contextlib import ExitStack, suppress

import pytest

import vitae_ledger as v
from tests.simulation.run import milestones_every
from tests.visibility.twins import START, Twins
from vitae_ledger.ledger.rules.state import NEWEST_ASKED
from vitae_ledger.projections.indexes.position import PositionTrackingRows
from vitae_ledger.queries import glance as glances
from vitae_ledger.redacted import moments, reader


def own_questions(handle):
    newest = handle.log(mine=True, limit=NEWEST_ASKED)
    return [told for told in handle.log(mine=True, limit=None) if told.pending or told in newest]


def read_one_by_one(handle):
    log, attempts = handle.log(limit=glances.MOST_ENTRIES + 1), handle.awakenings()
    shown = log[-glances.MOST_ENTRIES :]
    mine = own_questions(handle) if handle.seat and not handle.sees_everything else []
    related = filter(None, (handle.entry(number) for told in shown for number in told.related))
    return v.Glance(
        head=handle.entries,
        seal=handle.seal,
        status=handle.status(),
        rules=handle.rules,
        seat=handle.seat,
        offers=handle.offers(),
        attempts=attempts[-glances.MOST_ATTEMPTS :],
        earlier_attempts=len(attempts) > glances.MOST_ATTEMPTS,
        log=shown,
        earlier_entries=len(log) > len(shown),
        mine=mine,
        waiting=[told.entry for told in handle.log(pending=True, limit=None)] if handle.sees_everything else [],
        related={told.entry: told for told in related},
        own_in_the_past={
            side.id: [view.id for view in handle.status(scene=v.by_id(side.id), player=handle.seat.name).characters]
            for side in handle.status().scenes
            if side.past and handle.seat and not handle.sees_everything
        },
    )


def change_who_sees_what(chronicle, rng):
    pick, entry = rng.choice, rng.randint(2, chronicle.entries)
    disputed = [told.entry for told in chronicle.log(disputed=True)] or [entry]
    pending = [told.entry for told in chronicle.log(pending=True)] or [entry]
    action = pick([
        v.SetTraits("Zoë", {"secret": pick([True, False])}), v.SetTraits("Lucian", {"open": pick([True, False])}),
        v.SetTraits(pick(["Sheriff", "Lodin"]), {"player": pick(["Ana", "Sam", "Kim"])}), v.Sheets(pick([True, False])),
        v.Reveal((entry,)), v.Hide((entry,)), v.Seat("Kim", storyteller=pick([True, False])),
        v.Uphold(pick(disputed)), v.Uphold(pick(disputed)), v.Decline(pick(pending), "No"), v.Approve(pick(pending)),
        v.Condition("Lucian", "marked"), v.Scene("Haven", cast=("Lucian",)),
        v.Undo(), v.Undo(), v.Undo(entry), v.Redo(), v.SetTraits("Zoë", {"courage": rng.randint(1, 5)}), v.Night(),
    ])  # fmt: skip
    by = pick([chronicle, chronicle.as_seat("Kim")])
    with suppress(v.Refusal, v.BadInput):
        by.record(action, yes=True, private=isinstance(action, v.Condition | v.Scene))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 22])
def test_a_glance_is_what_each_viewer_reads_one_question_at_a_time(seed, monkeypatch):
    for name, most in (("MOST_ENTRIES", 8), ("MOST_ATTEMPTS", 1)):
        monkeypatch.setattr(glances, name, most)
    monkeypatch.setattr(moments, "_FIRST_FETCH", 2)
    with ExitStack() as stack:
        stack.enter_context(milestones_every(20))
        # Both twins get every move, so that `Twins` can go on, but only the first is read.
        twins = Twins([stack.enter_context(v.Ledger(f"{side}.vitae")) for side in (0, 1)], seed)
        for chronicle in twins.chronicles:
            chronicle.record(v.Seat("Kim", storyteller=True))
        twins.play(25)
        chronicle, rng = twins.chronicles[0], twins.rng
        handles = [chronicle, chronicle.as_table(), *map(chronicle.as_seat, ("Ana", "Sam", "Kim"))]
        for step in range(36):
            if step < 6:
                twins.play(1)
            elif rng.random() < 0.5:
                change_who_sees_what(chronicle, rng)
            else:
                actions = [v.Feed("Zoë", 1), v.Dispute(rng.randint(1, chronicle.entries), "No"), v.Spend("Zoë", 1)]
                with suppress(v.Refusal):
                    rng.choice(handles[:1] + handles[2:]).record(rng.choice(actions))
            for handle in (handles[2], rng.choice(handles)):
                assert handle.glance() == read_one_by_one(handle), (step, handle.seat)


def test_a_glance_has_the_back_dated_entry_that_changed_only_what_came_after(coterie):
    coterie("adjust Sheriff --blood 1\nadjust Sheriff --track XX\nheal Sheriff")
    coterie("spend Sheriff 1 --after 7 --yes")
    with v.Ledger(coterie.location) as ledger:
        ana = ledger.chronicle().as_seat("Ana")
        assert ana.glance() == read_one_by_one(ana) and ana.glance().log[-1].entry == 10


def test_after_an_entry_more_players_need_no_more_queries_and_no_more_telling(monkeypatch):
    calls = []

    def counted(method):
        return lambda *arguments, **options: calls.append(method) or method(*arguments, **options)

    monkeypatch.setattr(reader, "redact", counted(reader.redact))
    monkeypatch.setattr(PositionTrackingRows, "__init__", counted(PositionTrackingRows.__init__))
    with v.Ledger("room.vitae") as ledger:
        ledger.begin("Room", date=START)
        chronicle = ledger.chronicle()
        for name in "ABCDEF":
            chronicle.record(v.Add(f"Hero {name}", {"player": name}))
            chronicle.record(v.Seat(name))
        players = list(map(chronicle.as_seat, "ABCDEF"))
        for player in players:
            player.glance()
        chronicle.record(v.Damage("Hero C", 1, "blade"))
        players[0].glance()
        assert calls
        calls.clear()
        assert {player.glance().log[-1].command for player in players} == {"damage"}
        assert calls == []
