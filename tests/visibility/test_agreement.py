"""Every reading of an entry agrees with every other, for each viewer, in random chronicles.

python -m tests.visibility.test_agreement [--seeds 100] [--first 0] [--steps 90]
"""

import argparse
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from functools import cached_property
from itertools import chain
from pathlib import Path

import pytest
from msgspec.structs import replace

import vitae_ledger as v
from tests.visibility import troupe
from vitae_ledger.ledger.format.places import in_jump
from vitae_ledger.visibility.allowed import NEVER_SHOWN

VIEWERS = ("Storyteller", "table", *troupe.PLAYERS)
WHOLE = v.LogEntry.__struct_fields__
# A frame tells what happened, and not what was said of it later.
UNWORDED = ("command", "author", "date", "session", "status", "events", "note", "reason")
HAPPENED = (*UNWORDED, "headline", "details")
# The turn and `sheets` change these two, and not an entry about the character.
OF_A_CHARACTER = [key for key in v.CharacterView.__struct_fields__ if key not in ("blood_left_this_turn", "open")]
# How a player is told the fate of a closed character.
FATES = {"dies": {"Died", "FinalDeath"}, "falls into torpor": {"TorporEntered"}, "is staked": {"Staked"}}


def handle_of(chronicle, viewer):
    """None for a player who has lost their seat."""
    if viewer in troupe.PLAYERS:
        return chronicle.as_seat(viewer) if viewer in (seat.name for seat in chronicle.seats()) else None
    return chronicle.as_table() if viewer == "table" else chronicle


def kinds_in(told):
    return {type(event).__name__ for event in told.events}


def by_id(views):
    return {view.id: view for view in views}


def unlike(what, one, other):
    if one != other:
        yield what, f"{one!r:.400} against {other!r:.400}"


def unlike_fields(what, subject, one, other, fields):
    if differing := [field for field in fields if getattr(one, field) != getattr(other, field)]:
        values = (f"{key} {getattr(one, key)!r:.200} against {getattr(other, key)!r:.200}" for key in differing)
        yield what, f"{subject}: {'; '.join(values)}"


def unlike_views(what, where, views, others):
    yield from unlike(f"{what}: who is there", (where, sorted(views)), (where, sorted(others)))
    for who in views.keys() & others.keys():
        yield from unlike_fields(what, f"{views[who].name} {where}", views[who], others[who], OF_A_CHARACTER)


class Readings:
    """One viewer's readings, each held against their whole log. A check yields (what disagrees, how)."""

    def __init__(self, handle, rng, most, storyteller=None):
        self.handle, self._rng, self._most = handle, rng, most
        self.storyteller = storyteller or self
        self.log = {told.entry: told for told in handle.whole_log()}
        self.status = handle.status()

    def some(self, choices):
        choices = sorted(choices)
        return self._rng.sample(choices, min(self._most, len(choices)))

    @cached_property
    def replay(self):
        return self.handle.replay(whole=True)

    def changed_traits(self, trait):
        """Those whose trait any entry has set, even one that no longer stands."""
        sets = [self.handle.show(number) for number, told in self.log.items() if told.command == "set"]
        return {who for one in sets if trait in one.action.traits for who in one.characters}

    @cached_property
    def renamed(self):
        return self.changed_traits("name")

    @cached_property
    def ever_secret(self):
        added = (
            event for told in self.log.values() for event in told.events if type(event).__name__ == "CharacterAdded"
        )
        return {event.who for event in added if event.traits.secret} | self.changed_traits("secret")

    @cached_property
    def scene_replays(self):
        opened = (told for told in self.log.values() if told.status in ("stands", "held"))
        scenes = {event.scene for told in opened for event in told.events if type(event).__name__ == "SceneOpened"}
        return {scene: self.handle.replay(scene=v.by_id(scene)) for scene in sorted(scenes)}

    def stored(self, number):
        return self.handle._open.timeline.entry(number)

    def disagreements(self):
        checks = self.shown, self.filtered, self.by_session, self.searched, self.replayed, self.in_scenes, self.causes
        for check in checks if self is self.storyteller else (*checks, self.as_the_storyteller_reads):
            yield from check()

    def as_in_the_log(self, what, entries, fields=WHOLE):
        for told in entries:
            if logged := self.log.get(told.entry):
                yield from unlike_fields(f"{what} / log, {logged.status}", f"#{told.entry}", told, logged, fields)
            else:
                yield f"{what} has an entry that log lacks, {told.status}", f"#{told.entry} {told.headline}"

    def framed(self, what, frames):
        """A jump has a frame for each stretch between the entries inside it, and a frame has the names of its time."""
        beats = defaultdict(list)
        for frame in frames:
            beats[frame.beat.entry].append(frame.beat)
        for parts in beats.values():
            told, fields = replace(parts[-1], events=[event for part in parts for event in part.events]), HAPPENED
            if self.storyteller.is_cut(told.entry) and told.entry in self.log:
                events = (sorted(one.events, key=repr) for one in (told, self.log[told.entry]))
                yield from unlike(f"{what} / log, the events of a jump", *events)
                fields = ("command", "author", "status", "note", "reason")
            elif self.storyteller.renamed.intersection(told.characters):
                fields = UNWORDED
            elif self is not self.storyteller and told.status == "stands" and self.only_corrects(told):
                # A player's log adds how a correction left the present, which is no part of its own moment.
                fields, logged = (*UNWORDED, "headline"), self.log.get(told.entry, told)
                yield from unlike(f"{what} / log, its own details", set(told.details) - set(logged.details), set())
            yield from self.as_in_the_log(what, [told], fields)

    def only_corrects(self, told):
        """Whether a frame is of a correction that is told by no event, or of the end of a scene in the past."""
        return self.stored(told.entry).correction and (told.command == "scene" or not told.events)

    def is_cut(self, number):
        return sum(frame.beat.entry == number for frame in self.replay.frames) > 1

    def selects(self, what, found, numbers):
        yield from unlike(f"{what}: which entries", [told.entry for told in found], list(numbers))
        yield from self.as_in_the_log(what, found)

    def shown(self):
        held = [number for number, told in self.log.items() if told.status == "held"]
        numbers = {*self.some(held), *self.some(self.log)}
        yield from self.as_in_the_log("show", map(self.handle.show, numbers))
        for number in self.some(set(range(1, self.handle.entries + 1)) - set(self.log)):
            yield from unlike("entry / log", self.handle.entry(number), None)
        yield from self.selects("glance", self.handle.glance().log, list(self.log)[-40:])
        yield from unlike("glance / status", self.handle.glance().status, self.status)

    def filtered(self):
        def keeps(what, test, **only):
            found = self.handle.log(**{"limit": None} | only)
            return self.selects(what, found, (number for number, told in self.log.items() if test(told)))

        entries = self.log.values()
        for who in self.some(by_id(self.status.characters)):
            found = self.handle.log(v.by_id(who), limit=None)
            # The end of a scene is about nobody, though one who does not get it reads who leaves.
            unseen_ends = {n for n, told in self.log.items() if not told.events and self.stored(n).added.ends_scene}
            unlisted = unseen_ends - {told.entry for told in found}
            about = (number for number, told in self.log.items() if who in told.characters and number not in unlisted)
            yield from self.selects("log NAME", found, about)
        for kind in {*self.some(set().union(*map(kinds_in, entries))), "Died"}:
            kinds = {kind, "FinalDeath"} if kind == "Died" else {kind}
            yield from keeps("log --event", lambda told, kinds=kinds: kinds & kinds_in(told), event=kind)
        held = {told.date for told in entries if told.status == "held"}
        for night in {*self.some({told.date for told in entries}), *self.some(held)}:
            yield from keeps(
                "log --since --until", lambda told, night=night: told.date == night, since=night, until=night
            )
        for before in self.some(self.log):
            page = [number for number in self.log if number < before][-5:]
            yield from keeps("a page", lambda told, page=page: told.entry in page, before=before, limit=5)
        yield from keeps("log --author", lambda told: "Ana" in (told.author, told.requested_by), author="Ana")
        yield from keeps("log --disputed", lambda told: told.disputed, disputed=True)
        yield from keeps("log --pending", lambda told: told.pending, pending=True)

    def by_session(self):
        sessions = [self.handle.log(session=number, limit=None) for number in range(self.status.session + 1)]
        yield from self.as_in_the_log("log --session", chain(*sessions))
        yield from unlike(
            "log --session: entries in none", self.log.keys() - {t.entry for t in chain(*sessions)}, set()
        )
        for number in self.some(range(len(sessions))):
            odd = [frame.beat.entry for frame in self.handle.replay(number).frames if frame not in self.replay.frames]
            yield from unlike("replay N: frames that the whole replay lacks", odd, [])

    def searched(self):
        texts = {number: " ".join([told.headline, *told.details]).lower() for number, told in self.log.items()}
        for word in {*self.some(set(re.findall(r"\b[a-z]{4,}\b", " ".join(texts.values())))), "death"}:
            found = self.handle.log(search=word, limit=None)
            missed = {number for number, text in texts.items() if word in text} - {told.entry for told in found}
            yield from unlike("log --search: entries missed", (word, missed), (word, set()))
            yield from self.as_in_the_log("log --search", found)

    def replayed(self):
        frames, views = self.replay.frames, by_id(self.replay.opening)
        yield from self.framed("replay", frames)
        standing = (told for told in self.log.values() if told.status == "stands" and told.details and told.events)
        happened = {told.entry for told in standing if "EntryUndone" not in kinds_in(told)}
        yield from unlike("replay: entries missed", happened - {frame.beat.entry for frame in frames}, set())
        # `--at` an entry is after all that lies inside it, even once that entry is a jump no longer.
        places = (in_jump(self.stored(frame.upto).place) for frame in self.storyteller.replay.frames)
        cut = {jump for jump, nights in places if nights}
        stops = self.some(frame.upto for frame in frames if self.stored(frame.upto).place not in cut)
        for frame in frames:
            views = {who: view for who, view in views.items() if who not in frame.left} | by_id(frame.characters)
            if frame.upto in stops:
                then = by_id(self.handle.status(at=frame.upto).characters)
                yield from unlike_views("replay / status --at", f"at #{frame.upto}", views, then)
        yield from unlike_views("replay / status", "now", by_id(self.replay.closing), by_id(self.status.characters))

    def in_scenes(self):
        for replay in self.scene_replays.values():
            yield from self.framed("replay --in", replay.frames)
        for scene in self.status.scenes:
            if (replay := self.scene_replays.get(scene.id)) and replay.frames:
                # Until a scene has a held entry, a blow from outside it can follow its last frame.
                last = self.storyteller.scene_replays[scene.id].frames[-1]
                at = None if last.beat.status == "held" else last.upto
                cast = by_id(self.handle.status(scene=v.by_id(scene.id), at=at).characters)
                closing = by_id(view for view in replay.closing if view.id in cast)
                yield from unlike_views("replay --in / status --in", f"in {scene.title}", closing, cast)

    def causes(self):
        views = by_id(self.status.characters)
        for who in self.some(views):
            view, why, blood = views[who], self.handle.why(v.by_id(who)), self.handle.blood(v.by_id(who))
            yield from unlike("why and blood / status", (why.character, blood.character), (view, view))
            causes = [*why.boxes, *filter(None, (why.torpor, why.stake, why.death))]
            for what, line in [*(("why", cause) for cause in causes), *(("blood", line) for line in blood.lines)]:
                logged = self.log.get(line.entry)
                told = logged and (logged.entry, logged.status, logged.headline)
                yield from unlike(f"{what} / log", (line.entry, "stands", line.headline), told)
            changes = [(f.beat.entry, c) for f in self.replay.frames for c in f.characters if c.id == who]
            touching = {number for number, _ in changes}
            yield from unlike("why / replay", {cause.entry for cause in causes} - touching, set())
            pool = [(number, then.blood) for number, then in changes if then.blood is not None]
            moves = [now for now, before in zip(pool, [(0, None), *pool], strict=False) if now[1] != before[1]]
            yield from unlike("blood / replay", [(line.entry, line.balance) for line in blood.lines], moves)

    def is_in_full_view(self, told, seen_whole):
        """An undo, a `join` and the end of a condition can each tell of an earlier entry that is out of sight."""
        tells_of_another = told.command == "join" or kinds_in(told) & {
            "EntryUndone",
            "ConditionCleared",
            "ConditionEnded",
        }
        in_the_open = not (told.private or told.withheld or tells_of_another)
        return in_the_open and told.characters and seen_whole.issuperset(told.characters)

    def comparable(self, told):
        """A player gets an entry's characters in an order that gives nothing away, and no end of an unseen scene."""
        ends = [event for event in told.events if type(event).__name__ == "SceneEnded" and event.scene]
        unseen = [event for event in ends if event.scene not in self.scene_replays]
        events = sorted((one for one in told.events if one not in unseen and type(one) not in NEVER_SHOWN), key=repr)
        return replace(told, events=events, details=sorted(re.findall(r"\w+", str(told.details))))

    def as_the_storyteller_reads(self):
        truth = self.storyteller
        seen_whole = {view.id for view in self.status.characters if view.kind} - truth.ever_secret - truth.renamed
        for number, whole in truth.log.items():
            told, what = self.log.get(number), f"a player / a Storyteller, {whole.status}"
            if truth.is_in_full_view(whole, seen_whole):
                if told is None:
                    yield f"{what}: not told", f"#{number} {whole.headline}"
                    continue
                # A replacement's reason can be about its target, which may be out of sight.
                replaces = any(remark.startswith("Replaces") for remark in whole.remarks)
                fields = [key for key in HAPPENED if not (replaces and key == "reason")]
                yield from unlike_fields(what, f"#{number}", *map(self.comparable, (told, whole)), fields)
            elif told and told.command == "outside" and told.status in ("stands", "held") and whole.command == "damage":
                for words, kinds in FATES.items():
                    if words in told.headline and not kinds & kinds_in(whole):
                        yield f"{what}: a fate", f"#{number} {told.headline!r} against {whole.details}"
        for scene, replay in self.scene_replays.items():
            true = by_id(truth.scene_replays[scene].closing)
            for view in (view for view in replay.closing if view.track is not None):
                what = "a player's replay --in / a Storyteller's"
                yield from unlike_fields(what, view.name, view, true[view.id], ("track", "state", "staked"))


def watched(handle):
    """What a page that stays open asks again and again."""
    return {"glance": handle.glance(), "log": handle.log(), "log --search": handle.log(search="aggravated")}


def disagreements(path, seed, steps, *, most, filler=0, viewers=VIEWERS):
    """Plays a chronicle, and returns its lines and each (viewer, what disagrees, how).

    Each viewer asks `most` questions of each kind. The Storyteller comes first.
    """
    rng, found, kept = random.Random(seed), [], {}

    def watch():
        viewer = rng.choice(viewers)
        if rng.random() < most / 4 and (handle := handle_of(ledger.chronicle(), viewer)):
            answers = watched(kept.setdefault(viewer, handle))
            if rng.random() < 0.25:
                with v.Ledger(path) as anew:
                    for question, answer in watched(handle_of(anew.chronicle(), viewer)).items():
                        if answer != answers[question]:
                            found.append((viewer, f"a kept handle's {question} / a new one's", f"at {handle.entries}"))

    with v.Ledger(path) as ledger, v.Ledger(path) as opened_later:
        lines, readings = troupe.play(ledger, seed, steps, filler=filler, between=watch), {}
        for viewer in viewers:
            if handle := handle_of(ledger.chronicle(), viewer):
                own = readings[viewer] = Readings(kept.get(viewer, handle), rng, most, readings.get("Storyteller"))
                anew = list(handle_of(opened_later.chronicle(), viewer).whole_log())
                checks = own.disagreements(), own.selects("a new handle's log", anew, own.log)
                found += [(viewer, *one) for one in chain(*checks)]
    return lines, found


@pytest.mark.parametrize(
    ("seed", "filler", "player"), [(12, 0, "Dana"), (29, 200, "table")], ids=["short", "past a milestone"]
)
def test_every_reading_agrees_with_every_other(tmp_path, seed, filler, player):
    viewers = "Storyteller", player
    assert disagreements(tmp_path / "chronicle.vitae", seed, 45, most=1, filler=filler, viewers=viewers)[1] == []


def test_they_agree_on_held_blows_that_a_correction_has_made_deadly(table):
    table("""
        add Myca --player Ana
        add Ivo --npc
        advance 9 days --downtime
        scene Canal --with Myca --with Ivo --on 1999-03-04
        damage Myca 4 claws --in Canal
        damage Ivo 4 claws --in Canal
        damage Myca 4 claws --on 1999-03-03 --yes
        damage Ivo 4 claws --on 1999-03-03 --yes
    """)
    assert {view["state"] for view in table("status --in Canal")["characters"]} == {"dead"}
    with v.Ledger(table.location) as ledger:
        storyteller = Readings(ledger.chronicle(), random.Random(0), 2)
        players = Readings(ledger.chronicle().as_table(), random.Random(0), 2, storyteller)
        assert [*storyteller.disagreements(), *players.disagreements()] == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(6), 1156, 1159])
def test_they_agree_for_every_viewer_in_longer_chronicles(tmp_path, seed):
    assert disagreements(tmp_path / "chronicle.vitae", seed, 90, most=2, filler=180 * (seed == 5))[1] == []


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--steps", type=int, default=90)
    parser.add_argument("--most", type=int, default=3, help="of each kind of question, for each viewer")
    parser.add_argument("--filler", type=int, default=0, help="quiet entries in the middle, to pass a milestone")
    parser.add_argument("--lines", action="store_true", help="print the commands of a chronicle that disagrees")
    options, counts = parser.parse_args(), Counter()
    for seed in range(options.first, options.first + options.seeds):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "chronicle.vitae"
            lines, found = disagreements(path, seed, options.steps, most=options.most, filler=options.filler)
        for what, (viewer, how) in {what: (viewer, how) for viewer, what, how in reversed(found)}.items():
            print(f"Seed {seed}, {viewer}: {what}: {how}", flush=True)
        if found and options.lines:
            print(*lines, sep="\n")
        counts.update({what for _, what, _ in found})
    print(f"Of {options.seeds} chronicles, those that disagree: {dict(counts) or 'none'}")
    return bool(counts)


if __name__ == "__main__":
    sys.exit(main())
