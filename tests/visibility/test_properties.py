import random
from contextlib import ExitStack, suppress

import pytest

import vitae_ledger as v
from tests.simulation.actions import NAMES, newcomer, random_action
from tests.simulation.run import milestones_every
from tests.slow import slow_after
from tests.visibility.twins import CLOSED, SEEN, START, Twins, refusal_of, scrubbed


def questions(head, rng):
    """Each is a method of a handle with its arguments."""
    yield from (("log", (), {"limit": None}), ("seats", (), {}), ("offers", (), {}), ("bonds", (), {}))
    yield "log", (), {"search": "feint"}
    for only in ({"disputed": True}, {"pending": True}, {"mine": True}, {"search": "plot"}, {"event": "BloodSpent"}):
        yield "log", (), only
    for when in ({}, {"at": rng.randint(1, head)}, {"at": rng.randint(1, head), "as_seen": True}, {"at": START}):
        yield from ((view, (), when) for view in ("status", "countdown", "awakenings"))
        yield from ((view, (name,), when) for view in ("why", "blood") for name in (*SEEN, CLOSED[0]))
    for name in (*SEEN, *CLOSED, "Lodin", "Odil", v.by_id("6")):
        yield from ((view, (name,), {}) for view in ("log", "status", "bonds", "habits"))
    for title in ("Canal", "C", "Crypt", "Cathedral", "Docks", "Pact", "Pa"):
        yield from ((view, (), {"scene": title}) for view in ("status", "replay"))
    yield "log", (), {"session": 1}
    for how in ({}, {"as_seen": True}, {"brief": True}, {"most_frames": 9}):
        yield "replay", (), {"whole": True} | how
    for title in ("Canal", "Docks", "Pact"):
        yield "recap", (), {"scene": title}
    for as_seen in (False, True):
        yield "recap", (), {"whole": True, "as_seen": as_seen}
        yield from (("recap", (session,), {"as_seen": as_seen}) for session in range(3))
    yield from (("show", (number,), {}) for number in rng.sample(range(1, head + 2), 15))


def answer(handle, method, arguments, keywords):
    try:
        return scrubbed(getattr(handle, method)(*arguments, **keywords))
    except v.VitaeError as error:
        return f"{error.code} {error} {error.facts}"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_chronicles_that_differ_only_out_of_sight_give_a_player_the_same_answers(seed):
    with ExitStack() as stack:
        stack.enter_context(milestones_every(20))
        twins = Twins([stack.enter_context(v.Ledger(f"{side}.vitae")) for side in (0, 1)], seed)
        twins.play(40)
        first, second = twins.chronicles
        assert first.entries == second.entries > 50
        assert scrubbed(first.log(limit=None)) != scrubbed(second.log(limit=None))
        for handles in (
            [chronicle.as_seat("Ana") for chronicle in twins.chronicles],
            [first.as_table(), second.as_table()],
        ):
            assert handles[0].names == handles[1].names and handles[0].scenes == handles[1].scenes
            assert handles[0].rules == handles[1].rules
            for question in questions(first.entries, twins.rng):
                assert answer(handles[0], *question) == answer(handles[1], *question), question


@pytest.mark.parametrize("seed", slow_after(1, range(6)))
def test_a_turn_shows_nothing_of_private_attacks_and_defenses(seed):
    def turns(chronicle, **when):
        return [view.this_turn for view in chronicle.status(**when).characters]

    with ExitStack() as stack:
        stack.enter_context(milestones_every(8))
        twins = Twins([stack.enter_context(v.Ledger(f"{side}.vitae")) for side in (0, 1)], seed)
        first, second = twins.chronicles
        anas, differed = [chronicle.as_seat("Ana") for chronicle in twins.chronicles], 0
        twins.both(lambda side, rng: (v.Initiative(), {}))
        guess = v.Attack("Zoë", "Lucian", "fist", defense_difficulty=5)
        for _ in range(70):
            twins.in_a_fight()
            differed += turns(first) != turns(second)
            then = {"at": twins.rng.randint(8, first.entries), "as_seen": twins.rng.random() < 0.5}
            for when in ({}, then, {"scene": "Docks"}):
                assert answer(anas[0], "status", (), when) == answer(anas[1], "status", (), when), when
            assert refusal_of(first, guess) == refusal_of(second, guess)
        for question in (("log", (), {"limit": None}), ("replay", (), {"whole": True}), ("habits", ("Zoë",), {})):
            assert answer(anas[0], *question) == answer(anas[1], *question), question
    assert differed


@pytest.mark.parametrize("seed", slow_after(1, range(4)))
def test_no_action_by_a_player_changes_a_character_who_is_not_theirs(seed):
    rng, recorded = random.Random(seed), 0
    with v.Ledger("one.vitae") as ledger:
        ledger.begin("One", date=START)
        chronicle = ledger.chronicle()
        for name in NAMES:
            chronicle.record(newcomer(rng, name))
        chronicle.record(v.SetTraits("Ada", {"player": "Ana", "kind": "vampire"}))
        chronicle.record(v.Seat("Ana", trusted=seed % 2 == 0))
        ana = chronicle.as_seat("Ana")

        def all_else():
            status = chronicle.status(with_retired=True)
            return status.date, status.turn, status.scenes, [c for c in status.characters if c.player != "Ana"]

        for _ in range(150):
            own = [view.name for view in chronicle.status(player="Ana").characters]
            names = own * 6 + chronicle.names
            with suppress(v.Refusal, v.BadInput):
                action = random_action(rng, names)
                if rng.random() < 0.3 and not isinstance(action, v.Retire | v.Destroy):
                    chronicle.record(action, yes=True)
            before = all_else()
            undo = v.Undo(rng.choice([None, rng.randint(1, chronicle.entries)]))
            with suppress(v.Refusal, v.BadInput):
                recorded += not ana.record(undo if rng.random() < 0.2 else random_action(rng, names), yes=True).pending
            assert all_else() == before
    assert recorded > 3
