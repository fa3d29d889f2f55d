"""Random chronicles with random corrections, through the real store, checked against a plain replay after every step.

python -m tests.simulation.run --steps 100000
"""

import argparse
import datetime
import os
import pkgutil
import random
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from itertools import accumulate
from unittest import mock

import vitae_ledger as v
from tests.simulation import oracle
from tests.simulation.actions import NAMES, START, newcomer, random_action
from vitae_ledger.ledger.corrections.as_corrected import AsCorrected
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.format import entries
from vitae_ledger.ledger.rules.events import AwakeningAttempted, evolve
from vitae_ledger.views import character_views, differs

STEPS_A_CHRONICLE = 60


@cache
def _modules():
    """Also those that are loaded late, which would otherwise keep a patched value."""
    names = (found.name for found in pkgutil.walk_packages(v.__path__, "vitae_ledger."))
    return [import_module(name) for name in names if name.split(".")[1] not in ("cli", "migrations", "__main__")]


@contextmanager
def _constant(name, value):
    with ExitStack() as patches:
        for module in (module for module in _modules() if name in vars(module)):
            patches.enter_context(mock.patch.object(module, name, value))
        yield


def milestones_every(interval):
    """So that a short chronicle crosses many snapshots and checkpoints."""
    return _constant("MILESTONE", interval)


def large_from(size):
    """So that a short chronicle has corrections that are stored in two parts."""
    return _constant("LARGE", size)


def _shows(status, state):
    shown = status.date, status.session, status.turn, status.characters
    clock = state.clock
    return shown == (clock.date, clock.session, clock.turn, character_views(state.characters.values(), state))


class _RollBack(Exception):
    pass


class Simulation:
    def __init__(self, ledger, seed):
        self.rng = random.Random(seed)
        self.ledger, self.counts = ledger, Counter()
        ledger.begin(f"Seed {seed}", date=START, rules=self.rng.choice(["v20", "house"]))
        self.chronicle = ledger.chronicle(f"Seed {seed}")
        self.history = self.chronicle._open.history
        first = self.history.entry(1)
        self.oracle = oracle.Chronicle(self.history.opening(), oracle.Declared(1, first.action, first.added))
        self.seen = {1: self.truth.state}
        self.attempts_shown = {1: []}

    @property
    def truth(self):
        return self.oracle.replayed

    @property
    def head(self):
        return len(self.oracle.declared)

    def play(self, steps):
        while self.counts["steps"] < steps:
            self.step(*self.next_move())
        self.check_the_status()
        self.check_every_place()
        self.check_the_journal()
        self.check_the_blood()
        assert self.chronicle.verify()[0] == self.head
        return self.counts

    def some_night(self):
        """Often the first or last of a jump, where the mistakes would be."""
        jumps = [step for step in self.truth.steps if step.nights]
        if not jumps or self.rng.random() < 0.05:
            return self.truth.state.clock.date
        (jump,) = self.rng.choices(jumps, [min(step.nights, 5) for step in jumps])
        nights = self.rng.choice([0, 1, 2 % jump.nights, jump.nights - 1, self.rng.randint(0, jump.nights)])
        return jump.before.clock.date + datetime.timedelta(nights)

    def next_move(self):
        rng, head, truth = self.rng, self.head, self.truth
        if head < 4:
            return newcomer(rng, NAMES[head]), {}
        entry, recent = rng.randint(1, head), rng.randint(max(1, head - 4), head)
        jump = rng.choice([*sorted(truth.cut_jumps), entry])
        stretch = (entry, min(head, entry + rng.randint(0, 6)))
        action = random_action(rng, list(truth.state.names().values()))
        moves = [
            (70, action, {}),
            (3, v.Advance(rng.randint(30, 300), "hours", downtime=rng.random() < 0.3), {}),
            (5, action, {"replace": entry}),
            (3, action, {"replace": recent, "same_dice": True}),
            (1, v.Advance(rng.randint(1, 200), "hours"), {"replace": jump}),
            (5, action, {"after": entry}),
            (3, action, {"after": recent}),
            (12, action, {"on": self.some_night()}),
            (6, v.Undo(entry), {}),
            (1, v.Undo(jump), {}),
            (1.5, v.Undo(entries=(stretch,)), {}),
            (1, v.Undo(entries=(recent, rng.randint(1, head), stretch)), {}),
            (1.5, v.Undo(scene=entry), {}),
            (0.5, v.Undo(session=rng.randint(0, truth.state.clock.session + 1)), {}),
            (2, v.Undo(), {}),
            (4, v.Redo(), {}),
            (2, v.Dispute(entry, "No"), {}),
            (2, v.Uphold(rng.choice([*sorted(truth.disputed()), entry])), {}),
            (2, v.Overturn(rng.choice([*sorted(truth.disputed()), entry])), {}),
            (1, v.Adjust(rng.choice(NAMES), blood=1, overrules=entry), {}),
        ]
        return rng.choices(moves, [weight for weight, _, _ in moves])[0][1:]

    def step(self, action, where):
        undoes = frozenset(self.oracle.taken_by(action) if isinstance(action, v.Undo) else ())
        try:
            outcome = self.chronicle.record(action, yes=True, seed=str(self.rng.random()), **where)
        except (v.Refusal, v.BadInput):
            assert not undoes
            assert self.chronicle.entries == self.head
            self.counts["refused"] += 1
            return
        entry, former = self.history.entry(outcome.entry), self.truth
        if isinstance(action, v.Undo):
            assert undoes == set(entry.reviewed)
        placing = {key: value for key, value in where.items() if key != "same_dice"}
        self.oracle.declare(oracle.Declared(entry.number, entry.action, entry.added, undoes), **placing)
        self.counts.update(steps=1, corrections=bool(entry.correction), revised=len(outcome.revised))
        self.counts.update({"voided": len(outcome.voided), "undos of several": len(undoes) > 1})
        self.counts["inside jumps"] += self.oracle.place_of[entry.number].is_inside
        self.check_the_present()
        if entry.correction:
            self.check_what_was_announced(outcome, former)
        # Reading through the library costs several steps, so these take turns.
        if self.rng.random() < (0.8 if entry.correction else 0.1):
            turns = self.check_the_status, self.check_the_past, self.check_a_night, self.check_undo_then_redo
            self.rng.choice(turns)()

    def check_the_present(self):
        truth = self.truth.state
        assert AsSeen(self.chronicle.id, self.history.stream.store).present() == truth
        self.seen[self.head] = truth
        self.attempts_shown[self.head] = [
            (step.entry.number, event.date, event.result)
            for step in self.truth.steps
            for event in step.events or ()
            if isinstance(event, AwakeningAttempted)
        ]

    def check_the_status(self):
        truth, status = self.truth.state, self.chronicle.status(with_retired=True)
        assert status.characters == character_views([*truth.characters.values(), *truth.gone.values()], truth)
        assert (status.date, status.session, status.turn) == (truth.clock.date, truth.clock.session, truth.clock.turn)
        for view in status.characters:
            assert view.retired or 0 <= view.blood <= view.max_blood

    def check_what_was_announced(self, outcome, former):
        now = self.truth
        held_throughout = set(former.holders) & set(now.holders)
        voided = {n for n in held_throughout if (former.statuses[n], now.statuses[n]) == ("stands", "void")}
        assert set(outcome.voided) & held_throughout == voided
        # A jump in parts is compared by its sums, which the oracle has no need of.
        uncut = {n for n in held_throughout if not self.oracle.place_of[n].inside}
        revised = {
            n
            for n in uncut
            if now.statuses[n] == "stands" and (former.statuses[n] == "void" or former.outcome(n) != now.outcome(n))
        }
        assert set(outcome.revised) & uncut == revised

    def check_undo_then_redo(self):
        first = self.rng.randint(2, self.head)
        undo = self.rng.choice([v.Undo(first), v.Undo(entries=((first, self.rng.randint(first, self.head)),))])

        def there_and_back():
            self.chronicle.record(undo, yes=True)
            self.chronicle.record(v.Redo(self.head + 1), yes=True)
            assert self.history.present() == self.truth.state
            raise _RollBack

        if self.oracle.taken_by(undo):
            with suppress(_RollBack):
                self.ledger.atomically(there_and_back)

    def check_the_past(self):
        number = self.rng.randint(1, self.head)
        assert _shows(self.chronicle.status(at=number, as_seen=True), self.seen[number])
        assert _shows(self.chronicle.status(at=number), self.truth.state_after[number])

    def check_every_place(self):
        for number, state in self.seen.items():
            assert self.history.seen_at(number) == state
        past = AsCorrected(self.history, 1)
        for milestone in range(0, self.head, entries.MILESTONE):
            state = past.state_at(milestone)
            for corrected in past.stretch(milestone):
                evolve(state, corrected.happened)
                if not self.oracle.place_of[corrected.entry.number].inside:
                    assert state == self.truth.state_after[corrected.entry.number]

    def check_a_night(self):
        date = self.some_night()
        status = self.chronicle.status(at=date)
        assert status.date == date
        assert _shows(status, self.truth.state_on(date))
        for view in status.characters[:1]:
            assert self.chronicle.blood(v.by_id(view.id), at=date).lines[-1].balance == view.blood

    def check_the_blood(self):
        for who, character in self.truth.state.characters.items():
            for as_seen in (False, True):
                lines = self.chronicle.blood(v.by_id(who), as_seen=as_seen).lines
                assert [line.balance for line in lines] == list(accumulate(line.change for line in lines))
                assert lines[-1].balance == character.blood

    def check_the_journal(self):
        log, truth = self.chronicle.log(limit=None), self.truth
        assert {entry.entry: entry.status for entry in log} == truth.statuses
        assert {entry.entry for entry in self.chronicle.log(disputed=True, limit=None)} == truth.disputed()
        for entry in log:
            clock = truth.state_after[entry.entry].clock
            # A place with entries inside it spans several nights, and perhaps game sessions.
            if not self.oracle.place_of[entry.entry].inside:
                assert (entry.date, entry.session) == (clock.date, clock.session)
            elif entry.entry in truth.cut_jumps:
                assert entry.date == truth.last_night_of(entry.entry)
            if entry.status == "stands" and not self.oracle.declared[entry.entry - 1].undoes:
                assert entries.by_character(entry.events) == entries.by_character(truth.events[entry.entry])
        for number in (len(log), self.rng.randint(1, len(log))):
            attempts = self.chronicle.awakenings(at=number, as_seen=True)
            assert [(one.entry, one.date, one.outcome) for one in attempts] == self.attempts_shown[number]
        final = character_views(truth.state.characters.values(), truth.state)
        for as_seen in (False, True):
            replay = self.chronicle.replay(whole=True, as_seen=as_seen)
            views = {}
            for frame in replay.frames:
                views = {who: view for who, view in views.items() if who not in frame.left}
                views |= {view.id: view for view in frame.characters}
            assert len(views) == len(final)
            assert not any(differs(view, views.get(view.id)) for view in final)
        for view in final:
            assert len(self.chronicle.why(view.name).boxes) == len(view.track.rstrip("."))


def simulate(location, seeds, steps=STEPS_A_CHRONICLE):
    """One chronicle for each seed, all in one ledger."""
    counts = Counter()
    for seed in seeds:
        with milestones_every([3, 8, 20, 250][seed % 4]), large_from(2_000), v.Ledger(location) as ledger:
            try:
                counts += Simulation(ledger, seed).play(steps)
            except Exception as error:
                error.add_note(f"In the chronicle of seed {seed}")
                raise
    return counts


def _in_a_new_ledger(seeds):
    # In memory where the system offers that, since each step would otherwise wait for the disk.
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as folder:
        return simulate(f"{folder}/simulation.vitae", seeds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=6_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--processes", type=int, default=None)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed - (-options.steps // STEPS_A_CHRONICLE))
    with ProcessPoolExecutor(options.processes) as pool:
        batches = [seeds[start : start + 10] for start in range(0, len(seeds), 10)]
        counts = sum(pool.map(_in_a_new_ledger, batches), Counter())
    print(f"{len(seeds):,} chronicles, no fault:", ", ".join(f"{n:,} {what}" for what, n in counts.items()))


if __name__ == "__main__":
    main()
