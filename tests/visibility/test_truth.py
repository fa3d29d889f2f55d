"""The twins show that players learn nothing that they should not. This shows that they are told nothing false."""

import random
import re
from contextlib import suppress

import pytest

import vitae_ledger as v
from tests.simulation.run import milestones_every
from tests.visibility.twins import START

SEATS = {"Ana": "Vera", "Sam": "Lucian", "Kim": "Mole"}
CAST = {
    "Vera": {"player": "Ana"},
    "Lucian": {"player": "Sam"},
    "Mole": {"player": "Kim", "open": False},
    "Sheriff": {"npc": True},
    "Tom": {"npc": True, "kind": "mortal"},
    "Lodin": {"npc": True, "secret": True},
}
# The words of a recap, and the events that they need.
FATES = {
    "died|killed|to death": {"Died", "FinalDeath"},
    "(?<!had )met Final Death|destroyed": {"FinalDeath"},
    "into torpor": {"TorporEntered"},
    "rose from torpor": {"TorporEnded"},
    "frenzied": {"ConditionGained"},
    "drank from": {"BloodDrained"},
    "(was|were)( fully)? blood bound|from the blood bond": {"BondStated"},
    "botched a hunt": {"Hunted"},
    "passed": {"TimePassed"},
    "(was|were) hurt": {"DamageTaken"},
}
WOUND_OR_HEALING = re.compile(r"\b(takes \d|heals|gains|loses|falls into|dies|out of sight)")


class Chronicle:
    def __init__(self, ledger, seed):
        self.rng = random.Random(seed)
        ledger.begin("Truth", date=START)
        self.storyteller = ledger.chronicle()
        for name, traits in CAST.items():
            self.storyteller.record(v.Add(name, traits))
        for seat in SEATS:
            self.storyteller.record(v.Seat(seat))
        self.storyteller.record(v.Scene())
        self.table = self.storyteller.as_table()
        self.viewers = {"": self.table} | {seat: self.storyteller.as_seat(seat) for seat in SEATS}
        self.first, self.checked = self.storyteller.entries + 1, {"correction": 0, "answer": 0, "held": 0}

    def any_entry(self):
        head = self.storyteller.entries
        return self.rng.randint(max(self.first, head - self.rng.choice([3, 10, 100])), max(self.first, head))

    def action(self):
        pick, names = self.rng.choice, self.storyteller.names
        who, other, levels = pick(names), pick(names), self.rng.randint(1, 3)
        blow = v.Damage(who, levels, "blade", soak=pick([0, 1]), attacker=other)
        return pick([
            blow, blow, blow, v.Heal(who), v.Spend(who, 1, purpose="Auspex"), v.Feed(who, 1, other), v.Turn(),
            v.Note("a word", who), v.Condition(who, "cursed", clear=pick([True, False])), v.Frenzy(who), v.Night(),
            v.Add("Thug", {"kind": "mortal"}, count=2), v.Scene(), v.Advance(3, "days", downtime=True), v.Session(),
            v.Scene("Roof", cast=(who, other)), v.Turn(scene="Roof"), v.Join(who, "Roof"), v.Scene(end="Roof"),
            v.Attack(who, other, "knife"), v.Attack(other, who, "fist", dodge=True), v.Night(keep_scenes=True),
            v.Adjust(who, track="X"), v.SetTraits(pick(["Lodin", "Sheriff"]), {"secret": pick([True, False])}),
            v.Hunt(who, 2, difficulty=9), v.SetBond(who, other, levels - pick([0, 1])), v.Defend(who), v.Initiative(),
            v.Attack(who, other, "smg", maneuvers=("burst",)), v.Advance(9, "days", steady=True),
        ])  # fmt: skip

    def record(self, action, seat=None, **options):
        handle = self.storyteller if seat is None else self.viewers[seat]
        if seat is None:
            options = {"author": "Morgan", "yes": True, "reason": "because"} | options
        outcome = handle.record(action, **options)
        assert outcome.told == self.table.entry(outcome.entry)
        marked = self.storyteller.entry(outcome.entry)
        assert marked.private == (not gets(self.table, outcome.entry))
        assert seat is not None or outcome.private == marked.private
        return outcome

    def visibility(self):
        return self.rng.choice([{}] * 5 + [{"private": True}, {"public": True}])

    def play(self):
        action = self.action()
        where = self.rng.choice([{}] * 7 + [{"after": self.any_entry()}])
        self.record(action, **where, **({} if isinstance(action, v.Add | v.SetTraits) else self.visibility()))

    def look_back(self):
        pick, status = self.rng.choice, self.storyteller.status()
        if not (past := [scene.title for scene in status.scenes if scene.past]):
            self.record(v.Night())
            cast = (pick(list(SEATS.values())), *self.rng.sample(list(CAST), 2))
            self.record(v.Scene("Canal", cast), on=status.date)
            return
        title = pick(past)
        cast = [view.name for view in self.storyteller.status(scene=title).characters] or ["Vera"]
        who, other, there = pick(cast), pick(cast), {"scene": title}
        seat = pick([None, next((seat for seat, name in SEATS.items() if name == who), None)])
        action, where = pick([
            (v.Damage(who, 1, "blade"), there), (v.Heal(who), there), (v.Attack(who, other, "fist"), there),
            (v.Spend(who, 1), there), (v.Add("Spy", {"secret": True}, scene=title), {}),
            (v.Scene(end=title, discard=self.rng.random() < 0.3), {}),
        ])  # fmt: skip
        present = [viewer.status().characters for viewer in self.viewers.values()]
        outcome = self.record(action, seat, **where)
        if outcome.pending:
            outcome = self.record(v.Approve(outcome.entry))
        if isinstance(action, v.Scene):
            return
        true = {view.id: view for view in self.storyteller.status(scene=title).characters}
        for viewer, before in zip(self.viewers.values(), present, strict=True):
            assert viewer.status().characters == before
            assert (told := viewer.entry(outcome.entry)) is None or told.status == "held"
            if any(scene.title == title and scene.past for scene in viewer.status().scenes):
                whole = [view for view in viewer.status(scene=title).characters if isinstance(view, v.CharacterView)]
                assert all((view.track, view.blood) == (true[view.id].track, true[view.id].blood) for view in whole)
                assert viewer.replay(scene=title).frames
        self.checked["held"] += 1

    def let_lapse(self):
        seat = self.rng.choice(list(SEATS))
        asked = self.record(v.Attack(SEATS[seat], "Sheriff", "fist"), seat).entry
        number = self.record(v.Night(), **self.visibility()).entry
        told = self.viewers[seat].entry(asked)
        assert (told.settlement, told.settled_by) == ("lapsed", number)
        assert "scene" in told.remarks[-1]

    def disclose(self):
        entry, mode = (self.any_entry(),), self.rng.choice(["open", "open", "closed"])
        before = [viewer.entry(entry[0]) for viewer in self.viewers.values()]
        outcome = self.record(self.rng.choice([v.Reveal(entry), v.Reveal(entry), v.Hide(entry), v.Sheets(mode)]))
        assert outcome.command != "reveal" or before != [viewer.entry(entry[0]) for viewer in self.viewers.values()]

    def correct(self):
        target, options = self.any_entry(), self.visibility()
        action = self.rng.choice([v.Undo(target), v.Undo(target), v.Undo(scene=target), v.Redo(), None])
        if action is None:
            action, options = v.Damage(self.rng.choice(list(CAST)), 2, "claws"), options | {"replace": target}
        dry = self.storyteller.record(action, dry_run=True, **options)
        targets = [target] if "replace" in options else [event.entry for event in dry.events]
        got = {seat: [n for n in targets if gets(viewer, n)] for seat, viewer in self.viewers.items()}
        number = self.record(action, **options).entry
        for seat, viewer in self.viewers.items():
            told = viewer.entry(number)
            # Taking out a change of secrecy, or an `add`, can take its target out of view.
            if any(gets(viewer, n) for n in got[seat]) and not options.get("private"):
                assert gets(viewer, number) and told.author == "Morgan", (seat, told)
                self.checked["correction"] += 1
            if told and (told.command == "hidden" or "replace" not in options):
                assert not WOUND_OR_HEALING.search(" ".join([told.headline, *told.details])), (seat, told)
            if told and told.command in ("undo", "redo"):
                assert all(gets(viewer, event.entry) for event in told.events)
            if told and told.command == "outside" and not options.get("public"):
                ruled_again = "replace" in options and got[seat] and told.headline.startswith("Ruled again")
                assert ruled_again or told.headline == "The record was corrected", (seat, told)

    def ask(self):
        seat, pick = self.rng.choice(list(self.viewers)), self.rng.choice
        if seat and pick([True, False]):
            asked = self.record(v.Feed(SEATS[seat], 1, pick([None, "Sheriff", "Tom"])), seat).entry
            if pick([True, False]):
                self.record(v.Night())
            answer, way = pick([(v.Approve(asked), "approved"), (v.Decline(asked, "my answer"), "declined")])
        else:
            target = self.any_entry()
            asked = self.record(v.Dispute(target, "not so"), seat).entry
            answer, way = pick(
                [(v.Uphold(target, "my answer"), "upheld"), (v.Overturn(target, "my answer"), "overturned")]
            )
        private = pick([False, False, True])
        number = self.record(answer, private=private).entry
        told = self.viewers[seat].entry(asked)
        assert (told.settlement, told.settled_by) == (way, number)
        assert "Morgan" in told.remarks[-1]
        assert ("my answer" in told.remarks[-1]) == (not private and way != "approved")
        self.checked["answer"] += 1


def gets(viewer, number):
    told = viewer.entry(number)
    return told is not None and told.command != "hidden"


def check_the_recaps(storyteller, viewer, readable):
    """Each fate that a line tells is in that line's entries, and no figure is more than the true one."""
    whole = viewer.recap(whole=True)
    sessions = [viewer.recap(session) for session in range(storyteller.status().session + 1)]
    assert len(whole.lines) <= 30 and all(len(recap.lines) <= 12 for recap in sessions)
    for line in (line for recap in (whole, *sessions) for line in recap.lines):
        assert len(line.text) <= 200 and readable.issuperset(line.entries), line
        entries = [storyteller.entry(number) for number in line.entries]
        happened = {type(e).__name__ for told in entries if told.status in ("stands", "held") for e in told.events}
        for words, events in FATES.items():
            assert not re.search(words, line.text) or happened & {*events, "Adjusted"}, line
        if "overturned" in line.text:
            assert any(told.settlement == "overturned" or (told.command == "undo" and told.reason) for told in entries)
    true = {row.id: row for row in storyteller.recap(whole=True).tally}
    for row in (row for row in whole.tally if row.id in true):
        assert (row.nights_in_torpor or 0) <= true[row.id].nights_in_torpor
        assert row.rulings_disputed <= true[row.id].rulings_disputed
        assert row.rulings_overturned <= true[row.id].rulings_overturned
        if row.blood_gained is not None and row.name in SEATS.values():
            assert row.blood_gained - row.blood_spent == true[row.id].blood_gained - true[row.id].blood_spent
    assert whole.tally


def play(seed, steps):
    with milestones_every(20), v.Ledger(f"truth-{seed}.vitae") as ledger:
        chronicle = Chronicle(ledger, seed)
        moves = [
            chronicle.play,
            chronicle.correct,
            chronicle.ask,
            chronicle.disclose,
            chronicle.look_back,
            chronicle.let_lapse,
        ]
        for _ in range(steps):
            with suppress(v.Refusal, v.BadInput):
                chronicle.rng.choices(moves, [6, 3, 2, 1, 3, 0.5])[0]()
        for viewer in chronicle.viewers.values():
            log = viewer.log(limit=None)
            assert log[-40:] == viewer.glance().log
            assert log == list(filter(None, map(viewer.entry, range(1, viewer.entries + 1))))
            assert all(viewer.replay(whole=True, as_seen=as_seen).frames for as_seen in (False, True))
            check_the_recaps(chronicle.storyteller, viewer, {told.entry for told in log})
        chronicle.storyteller.verify()
    return chronicle.checked


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_no_player_is_told_what_did_not_happen(seed):
    assert all(play(seed, 90).values())
