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
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from itertools import accumulate
from unittest import mock

from msgspec.structs import replace

import vitae_ledger as v
from tests.simulation import oracle
from tests.simulation.actions import (
    KINDS_OF_TIME,
    NAMES,
    PLAYERS,
    SCENES,
    START,
    newcomer,
    random_action,
    random_request,
)
from vitae_ledger.answers.characters import character_views, differs
from vitae_ledger.ledger.corrections.past_scenes import title_of
from vitae_ledger.ledger.format import entries
from vitae_ledger.ledger.rules.blood.bonds import bonds_of
from vitae_ledger.ledger.rules.events import AwakeningAttempted, evolve
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.ledger.timeline.story import Story
from vitae_ledger.ledger.timeline.timeline import Timeline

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
        # Each chronicle leans one way, so that there is time for its requests or its scenes to meet corrections.
        self.asks, self.looks_back = [(0, 0), (1, 0.1), (0, 1), (0.7, 0.7), (0, 1)][seed % 5]
        ledger.begin(f"Seed {seed}", date=START, rules=self.rng.choice(["v20", "house"]))
        self.chronicle = ledger.chronicle(f"Seed {seed}")
        self.timeline = self.chronicle._open.timeline
        first = self.timeline.entry(1)
        self.oracle = oracle.Chronicle(self.timeline.opening(), oracle.Declared(1, first.action, first.added))
        self.seen = {1: self.truth.state}
        self.attempts_shown, self.answers = {1: []}, []

    @property
    def truth(self):
        return self.oracle.replayed

    @property
    def head(self):
        return len(self.oracle.declared)

    def play(self, steps):
        while self.counts["steps"] < steps:
            self.step(*self.next_move())
        self.counts["lapses"] = self.oracle.lapses
        self.check_the_status()
        self.check_every_place()
        self.check_the_journal()
        self.check_the_blood()
        self.check_the_bonds()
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
            added = newcomer(rng, NAMES[head])
            if self.asks and (player := PLAYERS.get(NAMES[head])):
                added = v.Add(NAMES[head], {"player": player}, blood=rng.randint(1, 6))
            return added, {}
        if head < 6 and self.asks:
            return v.Seat(sorted(PLAYERS.values())[head - 4]), {}
        if rng.random() < 0.45 * self.looks_back:
            return self.move_in_the_past()
        if rng.random() < 0.45 * self.asks:
            return self.move_with_a_request()
        entry, recent = rng.randint(1, head), rng.randint(max(1, head - 4), head)
        jump = rng.choice([*sorted(truth.cut_jumps), entry])
        stretch = (entry, min(head, entry + rng.randint(0, 6)))
        action = random_action(rng, list(truth.state.names().values()))
        moves = [
            (70, action, {}),
            (3, v.Advance(rng.randint(30, 300), "hours", **rng.choice(KINDS_OF_TIME)), {}),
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
            (0.5, v.Undo(session=rng.randint(0, truth.state.clock.session + 1), keep_time=rng.random() < 0.5), {}),
            (2, v.Undo(), {}),
            (4, v.Redo(), {}),
            (2, v.Dispute(entry, "No"), {}),
            (2, v.Uphold(rng.choice([*sorted(truth.disputed()), entry])), {}),
            (2, v.Overturn(rng.choice([*sorted(truth.disputed()), entry])), {}),
            (1, v.Adjust(rng.choice(NAMES), blood=1, overrules=entry), {}),
        ]
        return self.one_of(moves)

    def one_of(self, moves):
        return self.rng.choices(moves, [weight for weight, _, _ in moves])[0][1:]

    def move_in_the_past(self):
        pick, truth = self.rng.choice, self.truth
        names = list(truth.state.names().values()) or NAMES
        title, cast = pick([*SCENES, "Venice"]), tuple(self.rng.sample(names, min(2, len(names))))
        keeping = pick([v.Night(), v.Session(), v.Advance(3, "days"), v.Advance(3, "days", steady=True)])
        moves = [
            (3, v.Scene(title, cast=cast), {"on": self.some_night()}),
            (1, v.Scene(title, cast=cast), {}),
            (3 if truth.state.clock.scenes else 0.3, replace(keeping, keep_scenes=True), {}),
        ]
        mine = [n for n, place in self.oracle.place_of.items() if place.scene or self.oracle.declared[n - 1].leaves]
        if truth.open:
            scene = pick(sorted(truth.open))
            title, there = truth.open[scene][0], truth.scene_state(scene).characters.values()
            names = [character.name for character in there if character.scene == scene] or names
            action = random_action(self.rng, names)
            in_it = (replace(action, scene=title), {}) if hasattr(action, "scene") else (action, {"scene": title})
            moves += [(30, *in_it), (2, v.Scene(end=title), {}), (0.7, v.Scene(end=title, discard=True), {})]
            moves += [(1.5, v.Scene(end=title, wake=True), {}), (1.5, v.Night(), {"scene": title})]
            moves += [(1, v.EnterTorpor(pick(names), "wounds"), {"scene": title})]
            moves += [(0.7, v.Scene(pick(["Pier", title]), cast=cast), {"replace": int(scene)})]
        if mine:
            entry, action = pick(mine), random_action(self.rng, names)
            moves += [
                (2, v.Undo(entry), {}),
                (1, v.Undo(), {}),
                (2, v.Redo(), {}),
                (0.7, v.Undo(scene=entry), {}),
                (2, action, {"replace": entry}),
                (0.3, v.Scene("Canal", cast=cast), {"replace": entry}),
                (0.3, replace(keeping, keep_scenes=True), {pick(["replace", "after"]): entry}),
                (2, action, {"after": entry}),
                (0.5, v.Dispute(entry, "No"), {}),
            ]
        return self.one_of(moves)

    def move_with_a_request(self):
        pick, truth = self.rng.choice, self.truth
        (who, seat), other = pick(sorted(PLAYERS.items())), pick(NAMES[1:4])
        title = pick(["", *(title for title, _ in truth.open.values())])
        asking = random_request(self.rng, who, other)
        moves = [
            (14, asking, {"seat": seat, "scene": title}),
            (2, v.Night(), {}),
            (0.4, v.Unseat(seat), {}),
            (0.5 if truth.state.group.seat(seat) else 8, v.Seat(seat), {}),
            (1, v.SetTraits(who, {"player": pick([seat, seat, "Kim"])}), {}),
            (1, v.Undo(), {}),
        ]
        if waiting := sorted(self.oracle.waiting):
            request, span = pick(waiting), (waiting[0], pick(waiting))
            its_scene = truth.open.get(self.oracle.inbox.requests[request].scene, [""])[0]
            moves += [
                (4, v.Turn(its_scene), {}),
                (5, v.Approve(request, now=self.rng.random() < 0.2), {}),
                (1, pick([v.Approve(all=True), v.Approve(entries=(span,))]), {}),
                (1, pick([v.Decline(request), v.Decline(entries=(span,))]), {}),
                (1.5, asking, {"replace": request, "now": self.rng.random() < 0.2}),
                (0.5, v.Undo(request), pick([{}, {"seat": self.oracle.inbox.requests[request].seat}])),
            ]
        if self.answers:
            moves += [(2, v.Undo(pick(self.answers)), {}), (1.5, asking, {"replace": pick(self.answers)})]
            disputed = sorted(truth.disputed().intersection(self.answers))
            moves += [(1, v.Dispute(pick(self.answers), "No"), {}), *((3, v.Overturn(n), {}) for n in disputed)]
        return self.one_of(moves)

    def step(self, action, where):
        undoes = frozenset(self.oracle.taken_by(action) if isinstance(action, v.Undo) else ())
        if isinstance(action, v.Scene) and action.discard:
            undoes = frozenset(self.oracle.discarded_with(action.end))
        seat, former = where.pop("seat", None), self.truth
        try:
            outcome = (self.chronicle.as_seat(seat).record if seat else self.as_previewed)(action, **where)
        except (v.Refusal, v.BadInput) as refusal:
            assert not undoes or refusal.code in self.grounds_to_refuse(undoes), refusal
            assert self.chronicle.entries == self.head
            self.counts["refused"] += 1
            return
        is_in_steps = getattr(action, "wake", False) or (isinstance(action, v.Night) and where.get("scene"))
        if is_in_steps or (isinstance(action, v.Approve | v.Decline) and action.entry is None):
            (self.end_in_steps if is_in_steps else self.several_answers)(action, outcome)
            self.check_the_present()
            self.check_what_was_announced(outcome, former)
            return
        entry = self.timeline.entry(outcome.entry)
        if isinstance(entry.action, v.Undo):
            assert undoes == set(entry.reviewed)
        self.declare(entry, action, where, undoes)
        self.counts.update(revised=len(outcome.revised), voided=len(outcome.voided))
        self.check_the_present()
        if entry.correction and not seat:
            self.check_what_was_announced(outcome, former)
        # Reading through the library costs several steps, so these take turns.
        if self.rng.random() < (0.8 if entry.correction and not entry.is_only_held else 0.1):
            turns = self.check_the_status, self.check_the_past, self.check_a_night, self.check_undo_then_redo
            self.rng.choice(turns)()

    def as_previewed(self, action, **where):
        """Some are previewed first. Unless dice decide a request, the preview must list the same changes."""
        options = where | {"seed": str(self.rng.random())}
        preview = self.chronicle.record(action, dry_run=True, **options) if self.rng.random() < 0.2 else None
        outcome = self.chronicle.record(action, yes=True, **options)
        if preview and not preview.rolled:
            assert (preview.revised, preview.voided) == (outcome.revised, outcome.voided)
        return outcome

    def end_in_steps(self, action, outcome):
        """The end of a scene in the past, and then its next night's opening, or each rousing."""
        end, *rest = map(self.timeline.entry, outcome.entries)
        title = self.truth.open[end.held_in][0]
        night = self.truth.scene_state(end.held_in).clock.date
        self.declare(end, v.Scene(end=title), {}, frozenset())
        for entry in rest:
            on = night + datetime.timedelta(1)
            if isinstance(action, v.Scene):
                on = max(night, self.truth.state_on(entry.on).characters[entry.action.who].torpor.rises_on)
            self.declare(entry, entry.action, {"on": on}, frozenset())
            self.counts["roused" if isinstance(action, v.Scene) else "threads moved on"] += 1

    def grounds_to_refuse(self, undoes):
        asked = self.oracle.inbox.requests
        # A player no longer sees what they asked for a character whom a correction has erased.
        if any(asked[number].action.who not in self.truth.state.characters for number in undoes & asked.keys()):
            yield "no_entry"
        if undoes & (asked.keys() - self.oracle.waiting):
            yield "request_settled"
        left = [scene for entry in self.oracle.declared for scene in entry.leaves]
        if len(left) > len(set(left)):
            yield "left_twice"
        if any(place.scene for place in self.oracle.place_of.values()):
            yield "still_held"

    def several_answers(self, action, outcome):
        named = {n for n in self.oracle.waiting if action.all or action.entries[0][0] <= n <= action.entries[0][1]}
        entries = list(map(self.timeline.entry, outcome.entries))
        answered = [entry.reviews for entry in entries]
        assert sorted(answered) == sorted(named - set(outcome.left))
        others = [entry.reviews for entry in entries if not isinstance(entry.action, v.Attack)]
        assert others == sorted(others)
        for entry in entries:
            self.declare(entry, type(action)(entry.reviews), {}, frozenset())

    def declare(self, entry, action, where, undoes):
        chronicle = self.oracle
        declared = oracle.Declared(entry.number, entry.action, entry.added, undoes)
        declared.fixed = None if entry.can_be_revised else entry.events
        title = where.get("scene") or (action.end if isinstance(action, v.Scene) else getattr(action, "scene", ""))
        placing = {key: value for key, value in where.items() if key not in ("same_dice", "now")}
        placing["scene"] = "" if isinstance(action, v.Undo) else title
        if isinstance(action, v.Decline):
            placing = {"answers": action.entry}
        elif isinstance(action, v.Approve) or where.get("replace") in chronicle.inbox.requests:
            request = where.get("replace") or action.entry
            asked = {} if where.get("now") or getattr(action, "now", False) else chronicle.where_it_was_asked(request)
            self.counts.update({"late approvals": bool(asked), "own turns": "before" in asked})
            # What is approved in its place can name a scene of its own.
            placing = {"scene": placing["scene"], "answers": request} | asked
        if entry.request:
            chronicle.ask(declared, entry.seat, title)
        else:
            chronicle.declare(declared, **placing)
        self.answers += [entry.number] if entry.settles else []
        self.counts.update(steps=1, corrections=bool(entry.correction), requests=entry.request)
        self.counts.update({"undos of several": len(undoes) > 1, "held": self.truth.statuses[entry.number] == "held"})
        self.counts.update({"inside jumps": chronicle.place_of[entry.number].is_inside})
        self.counts.update({"scenes closed": bool(declared.closes)})
        self.seen[self.head] = self.truth.state
        self.attempts_shown[self.head] = [
            (step.entry.number, event.date, event.result)
            for step in self.truth.steps
            for event in step.events or ()
            if isinstance(event, AwakeningAttempted)
        ]

    def check_the_present(self):
        truth, present = self.truth, Timeline(self.chronicle.id, self.timeline.stream.store).present()
        assert present == truth.state
        assert set(present.inbox.waiting) == self.oracle.waiting
        titles = {one.id: title_of(self.timeline, one) for one in present.past_scenes}
        assert titles == {scene: title for scene, (title, _) in truth.open.items()}
        for scene in present.past_scenes:
            expected = replace(truth.scene_state(scene.id), group=present.group)
            assert self.timeline.scene(scene).closing() == expected, scene
        for number, place in self.oracle.place_of.items():
            if place.scene and truth.statuses[number] in ("stands", "void"):
                assert truth.ends_of(place.scene), "An entry stands, though its scene was never brought in."

    def check_the_status(self):
        truth, status = self.truth.state, self.chronicle.status(with_retired=True)
        assert status.characters == character_views([*truth.characters.values(), *truth.gone.values()], truth)
        assert (status.date, status.session, status.turn) == (truth.clock.date, truth.clock.session, truth.clock.turn)
        for scene, (title, _) in self.truth.open.items():
            then = self.truth.scene_state(scene)
            if then.clock.side_scene(scene) and self.truth.past_scene(title) == scene:
                there = self.chronicle.status(scene=title)
                cast = [character for character in then.characters.values() if character.scene == scene]
                assert (there.date, there.turn) == (then.clock.date, then.clock.turn_in(scene))
                assert [(c.id, c.track, c.blood) for c in there.characters] == [
                    (c.id, c.track, c.blood) for c in character_views(cast, then)
                ]
        for view in status.characters:
            assert view.retired or 0 <= view.blood <= view.max_blood

    def check_what_was_announced(self, outcome, former):
        """Its changes are exactly the difference that recording made, in the story and in scenes that stay open."""
        now = self.truth
        staying = (set(former.holders) & set(now.holders)) | (former.held.keys() & now.held.keys())
        changed = {n for n in staying if former.outcome(n) != now.outcome(n)}
        voided = {n for n in changed if now.outcome(n) is None}
        assert set(outcome.voided) & staying == voided
        # A jump in parts is compared by its sums, which the oracle has no need of.
        uncut = {n for n in staying if not self.oracle.place_of[n].inside}
        assert set(outcome.revised) & uncut == (changed - voided) & uncut
        self.counts["changed while held"] += len(changed & now.held.keys())

    def check_undo_then_redo(self):
        first = self.rng.randint(2, self.head)
        undo = self.rng.choice([v.Undo(first), v.Undo(entries=((first, self.rng.randint(first, self.head)),))])

        def there_and_back():
            self.chronicle.record(undo, yes=True)
            self.chronicle.record(v.Redo(self.head + 1), yes=True)
            assert self.timeline.present() == self.truth.state
            assert {one.id for one in self.timeline.present().past_scenes} == self.truth.open.keys()
            raise _RollBack

        if undoes := self.oracle.taken_by(undo):
            try:
                self.ledger.atomically(there_and_back)
            except v.Refusal as refusal:
                assert refusal.code in self.grounds_to_refuse(undoes)
            except _RollBack:
                pass

    def check_the_past(self):
        number = self.rng.randint(1, self.head)
        assert _shows(self.chronicle.status(at=number, as_seen=True), self.seen[number])
        assert _shows(self.chronicle.status(at=number), self.truth.state_after[number])

    def check_every_place(self):
        for number, state in self.seen.items():
            assert self.timeline.seen_at(number) == state
        past = Story(self.timeline, 1)
        for milestone in range(0, self.head, entries.MILESTONE):
            state = past.opening(milestone)
            for corrected in past.placed(milestone, with_reviews=True):
                evolve(state, corrected.happened)
                if not self.oracle.place_of[corrected.entry.number].inside:
                    assert state == self.truth.state_after[corrected.entry.number]
        for step in self.timeline.steps(Point((1,), self.head), Point.now(self.head)):
            if not self.oracle.place_of[number := step.corrected.entry.number].inside:
                assert step.after == self.truth.state_after[number]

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
                assert lines[-1].balance == character.blood, (who, as_seen, lines[-2:])

    def check_the_bonds(self):
        """Those of the living are left out, since a ghoul's vitae keeps a bond from fading."""
        drinks, deaths = self.truth.drinks_and_deaths()
        names, living = self.truth.state.names(), {drink.thrall for drink in drinks if drink.by_a_ghoul}
        plain = {names[who] for who in names.keys() - living}
        held = bonds_of(drinks, deaths, self.truth.state.clock.date)
        expected = [(names[one.thrall], one.step, one.fades_on) for one in held if names.get(one.thrall) in plain]
        found = [(one.thrall, one.step, one.fades_on) for one in self.chronicle.bonds() if one.thrall in plain]
        assert sorted(found) == sorted(expected)
        self.counts["stated bonds"] += sum(drink.stated is not None for drink in drinks)

    def check_the_journal(self):
        log, truth = self.chronicle.log(limit=None), self.truth
        assert {entry.entry: entry.status for entry in log} == truth.statuses
        assert {entry.entry for entry in self.chronicle.log(disputed=True, limit=None)} == truth.disputed()
        assert {entry.entry for entry in self.chronicle.log(pending=True, limit=None)} == self.oracle.waiting
        for entry in log:
            clock = truth.state_after[entry.entry].clock
            # A place with entries inside it spans several nights, and perhaps game sessions.
            if (request := self.oracle.inbox.requests.get(entry.entry)) and request.in_the_past:
                assert request.scene not in truth.open or entry.date == truth.scene_state(request.scene).clock.date
                assert entry.entry in {
                    one.entry for one in self.chronicle.log(since=entry.date, until=entry.date, limit=None)
                }
            elif (place := self.oracle.place_of[entry.entry]).scene and entry.status != "stands":
                assert entry.status != "held" or entry.date == truth.scene_state(place.scene).clock.date
            elif not place.inside:
                assert (entry.date, entry.session) == (clock.date, clock.session)
            elif entry.entry in truth.cut_jumps:
                assert entry.date == truth.last_night_of(entry.entry)
            if entry.status == "held":
                assert entries.by_character(entry.events) == entries.by_character(truth.held[entry.entry] or ())
            if entry.status == "stands" and not isinstance(self.oracle.declared[entry.entry - 1].action, v.Undo):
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
