"""`Facts`, the cache of all that redacting needs, and the functions that say which entries an entry refers to."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, takewhile
from typing import Any, Generic, TypeVar
from weakref import WeakMethod

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.format.entries import AMENDING, MILESTONE, Entry, Place, Revision, Summary, milestone_before
from vitae_ledger.ledger.rules.events import (
    TABLE,
    Acted,
    Attacked,
    CharacterAdded,
    DefenseDeclared,
    Event,
    Retired,
    SceneEnded,
    SceneJoined,
    SuccessBought,
    TurnBegan,
)
from vitae_ledger.ledger.rules.reviews import Dispute, Review, Undo
from vitae_ledger.ledger.rules.scenes import opens
from vitae_ledger.ledger.rules.state import Character, PastScene, arrival_order
from vitae_ledger.ledger.timeline.amendments import IN_FORCE, CorrectedEntry, Resolution
from vitae_ledger.ledger.timeline.steps import Point, Step
from vitae_ledger.ledger.timeline.story import Story
from vitae_ledger.loading.stream_loader import Departure, StreamLoader, givers_after

K = TypeVar("K")
V = TypeVar("V")
MOST_TARGETS = 2_000
# A long read drops its cached facts after this many entries.
BATCH = 2_000
_MOST_STORIES = 8
# How many entries to fetch at a time, and how many to search at most, when looking for the start of a turn.
_A_FEW_TURNS, _LONGEST_TURN = 32, 2_000
# The events whose marks in `this_turn` show in no other part of a sheet.
_DEEDS = frozenset((Attacked, Acted, DefenseDeclared, SuccessBought))
_TURN_EVENTS = _DEEDS | {TurnBegan, SceneJoined, SceneEnded}


class FollowUps(Struct, frozen=True, gc=False):
    """The later entries that dispute, revise or settle one entry."""

    # The disputes, and the answers to them, that stand.
    reviews: list[Entry]
    open_disputes: list[Entry]
    revisions: Sequence[tuple[Entry, Revision, tuple[Event, ...]]]  # In the form of `Amendments.history`.
    settled: Resolution | None


class LazyDict(dict[K, V], Generic[K, V]):
    """A dict that loads a missing key on demand, by calling the bound method `load` with a set of keys."""

    def __init__(self, load: Callable[[set[K]], dict[K, V]]) -> None:
        # A weak reference, since a cycle would keep the owner of `load` in memory until the next garbage collection.
        self._load: Callable[[], Any] = WeakMethod(load)

    def fetch(self, keys: Iterable[K]) -> None:
        """Load all the missing keys among `keys` in one call."""
        if missing := {key for key in keys if key not in self}:
            self.update(self._load()(missing))

    def __missing__(self, key: K) -> V:
        loaded: dict[K, V] = self._load()({key})
        self.update(loaded)
        return loaded[key]


class Facts:
    """Unredacted entries, characters and steps as of the newest entry, each loaded on demand and then cached."""

    def __init__(self, loader: StreamLoader, disclosed: Sequence[Entry] = ()) -> None:
        """Start an empty cache. For a preview, `disclosed` holds reveals to treat as if they were recorded."""
        self.loader, self.timeline, self._disclosed = loader, loader.timeline, disclosed
        self.entries = LazyDict(self.timeline.stream.numbered)
        # By entry number: the entry as corrected, and its follow-ups.
        self.readings = LazyDict(self._readings)
        # By the id of a character who is not in play: the character's last state.
        self.departed = LazyDict(self._departures)
        # By entry number: the newest standing `reveal` or `hide` that covers the entry.
        self.disclosures = LazyDict(self._disclosures)
        # By entry number: the entry's steps at its place in the story, and a correction's steps in the present.
        self.steps = LazyDict(self._steps)
        self.effects = LazyDict(self._effects)
        # By side scene: each version of its opening entry. The version that stood most recently comes last.
        self.openings = LazyDict(self._openings)
        # By side scene: the ids of all the characters who are or have been in it.
        self.casts = LazyDict(self._casts)
        # By milestone and head: the events of that stretch that bear on anyone's turn, newest first.
        self._turns = LazyDict(self._turns_in)
        self._prefetched: set[int] = set()
        self.move_to_the_head()

    def move_to_the_head(self) -> None:
        """Advance to the newest entry and keep the cache. The caller must know that nothing in it is outdated."""
        self.present, self.head = self.timeline.present(), self.timeline.head
        self._stories: list[tuple[set[int], Story]] = []

    def forget(self) -> None:
        """Empty the cache, so that memory does not grow during a long read."""
        lookups = self.entries, self.readings, self.departed, self.disclosures, self.steps, self.effects, self.openings
        for loaded in (*lookups, self.casts, self._turns, self._stories, self._prefetched):
            loaded.clear()

    def story(self, numbers: Collection[int], head: int) -> Story:
        """Return the story at `head` around these entry numbers, reusing a recent one that covers them.

        The timeline takes this method as its `Opener`.
        """
        milestones = set(map(milestone_before, numbers))
        for covered, story in self._stories:
            if story.head == head and milestones <= covered:
                return story
        # The first story usually covers a whole page of the log, so it is never evicted.
        del self._stories[1:-_MOST_STORIES]
        self._stories.append((milestones, self.loader.story_around(numbers, head)))
        return self._stories[-1][1]

    # Entries

    def prefetch(self, entries: Collection[Entry]) -> None:
        """Load these entries' targets, characters and disclosures in a few queries, instead of several for each."""
        if not (entries := [entry for entry in entries if entry.number not in self._prefetched]):
            return
        self.entries |= {entry.number: entry for entry in entries}
        self.entries.fetch(n for entry in entries if entry.correction or entry.put_at for n in mentioned(entry))
        found = self.lineage(entries, self._prefetched)
        self._prefetched.update(numbers := [entry.number for entry in found])
        self.disclosures.fetch(numbers)
        in_events = {event.who for entry in found for event in entry.events}
        others = (one.subjects for one in found if one.request or (one.added.concerns and not is_vast(one)))
        self.prefetch_characters(in_events.union(*others))

    def take_in(self, as_seen: Step, in_place: Step | None) -> None:
        """Cache the newest entry and its steps, which the recording of that entry has already computed."""
        entry = as_seen.corrected.entry
        self.entries[entry.number] = entry
        retired = {who: one for who, one in as_seen.after.gone.items() if one and who in as_seen.before.characters}
        arrivals = self.numbered([arrival_order(who)[0] for who in retired])
        self.departed |= {who: Departure(retired[who], added) for who, added in zip(retired, arrivals, strict=True)}
        if as_seen.corrects:
            self.effects[entry.number] = [as_seen]
        if in_place and not in_place.corrects:
            self.steps[entry.number] = [in_place]

    def numbered(self, numbers: Collection[int]) -> list[Entry]:
        """Return the entries with these numbers, in the same order."""
        if len(numbers) > 1:
            self.entries.fetch(numbers)
        return list(map(self.entries.__getitem__, numbers))

    def corrected(self, number: int) -> CorrectedEntry:
        """Return an entry with its present status and events."""
        return self.readings[number][0]

    def lineage(self, entries: Iterable[Entry], known: Container[int] = ()) -> list[Entry]:
        """Return these entries and every entry that they target or answer, at any depth, oldest first.

        The search stops at entry numbers that are in `known`, and leaves those out.
        """
        found: dict[int, Entry] = {}
        while new := {one.number: one for one in entries if one.number not in found and one.number not in known}:
            found |= new
            referring = filter(refers_back, new.values())
            entries = self.numbered([n for entry in referring for n in (*targets(entry), *entry.added.answers)])
        return [found[number] for number in sorted(found)]

    def _readings(self, numbers: set[int]) -> dict[int, tuple[CorrectedEntry, FollowUps | None]]:
        """Load each entry as corrected, with its follow-ups, and prefetch the entries and characters in those."""
        entries = self.numbered(numbers)
        # The newest entry has no follow-ups, so a recording, which reads only that entry, needs no story.
        if all(entry.number == self.head and (entry.is_only_held or not entry.put_at) for entry in entries):
            self.prefetch(entries)
            return {e.number: (CorrectedEntry(e, "held" if e.put_at else "stands", e.events), None) for e in entries}
        disputed = self.numbered([entry.action.entry for entry in entries if isinstance(entry.action, Dispute)])
        story = self.story({n for entry in (*entries, *disputed) for n in (entry.number, entry.place[0])}, self.head)
        readings = {
            entry.number: (self.timeline.corrected(entry, story), _follow_ups(entry, story)) for entry in entries
        }
        followed_up = [follow_ups for _, follow_ups in readings.values() if follow_ups]
        related = {
            by.number
            for follow_ups in followed_up
            for by in (*follow_ups.reviews, *(by for by, _, _ in follow_ups.revisions))
        }
        answers = (follow_ups.settled for follow_ups in followed_up if follow_ups.settled)
        related.update(by.number for settled in answers for by in (settled.by, settled.as_approved) if by)
        self.prefetch([*entries, *self.numbered(related)])
        self.prefetch_characters(
            who for follow_ups in followed_up for _, one, _ in follow_ups.revisions for who in one.events
        )
        return readings

    def _disclosures(self, numbers: set[int]) -> dict[int, Entry | None]:
        found, ordered = dict[int, Entry | None].fromkeys(numbers), sorted(numbers)
        for disclosure in (*self.loader.disclosures(ordered[0]), *self._disclosed):
            for first, last in disclosure.added.spans:
                found |= dict.fromkeys(ordered[bisect_left(ordered, first) : bisect_right(ordered, last)], disclosure)
        return found

    def _steps(self, numbers: set[int]) -> dict[int, list[Step]]:
        found = ((n, self.timeline.steps_of(self.entries[n], self.head, self.story)) for n in numbers)
        return {number: [step.narrowed() for step in steps] for number, steps in found}

    def _effects(self, numbers: set[int]) -> dict[int, list[Step]]:
        return {n: [step.narrowed() for step in self.timeline.steps(Point.now(n - 1), Point.now(n))] for n in numbers}

    # Characters

    def character(self, who: str) -> Character | None:
        """Return a character's present state, or last state if no longer in play. An empty id gives None."""
        if character := self.present.characters.get(who):
            return character
        return self.departed[who].character if who else None

    def may_have_been_secret(self, who: str, place: Place) -> bool:
        """Whether a character was ever secret as seen, or a correction may have made them secret at this place."""
        secrecy = self.present.secrecy
        if who in secrecy.characters or any(who in turns for turns in secrecy.in_scenes.values()):
            return True
        amendments, milestone = self.story(place[:1], self.head).amendments, milestone_before(place[0])
        if any(entry.action.reads_the_roster for entry in amendments.acting.get(milestone, ())):
            return True
        corrected = amendments.checkpoint(milestone).characters.get(who)
        return corrected is not None and corrected.traits.secret

    def prefetch_characters(self, ids: Iterable[str]) -> None:
        self.departed.fetch(set(ids).difference(self.present.characters, [""]))

    def _departures(self, ids: set[str]) -> dict[str, Departure]:
        """Load the last states of characters who are not in play, including those who exist only in a past scene."""
        found = self.loader.departures(ids)
        everyone_in = cache(self._everyone_in)
        unknown = [who for who in ids if who not in found or found[who].erased_by]
        for who, added in zip(unknown, self.numbered([arrival_order(who)[0] for who in unknown]), strict=True):
            scene = self.present.past_scene(added.held_in)
            if scene and (character := everyone_in(scene).get(who)):
                found[who] = Departure(character, added)
            elif who not in found:
                sheet = next(event for event in added.events if isinstance(event, CharacterAdded) and event.who == who)
                # There is no revision if the `add` is still held, and fails only through a correction before its scene.
                revisions = self._revisions(added)
                found[who] = Departure(Character(who, sheet.traits), added, revisions[-1][0] if revisions else None)
        return found

    def _everyone_in(self, scene: PastScene) -> dict[str, Character]:
        """Return the last state of each character in a scene in the past, including those who retired in it."""
        played = self.timeline.scene(scene)
        retiring = (one for one in played.placed if any(isinstance(event, Retired) for event in one.events))
        left = (played.state_before(one.place).characters[one.entry.subjects[0]] for one in retiring)
        return {one.id: replace(one, retired=True) for one in left} | played.closing().characters

    def _revisions(self, entry: Entry) -> Sequence[tuple[Entry, Revision]]:
        return self.story((entry.number, entry.place[0]), self.head).amendments.revisions.get(entry.number, ())

    def givers(self, who: str, slot: str, texts: Iterable[str], point: Point) -> dict[str, list[Entry]]:
        """Return, for each text, the entries that have given it to a character since the character last lacked it.

        `slot` is "condition", the name of a typed trait, or "rules" for the table. Only entries before `point` count.
        """
        scene = self.present.past_scene(point.scene)
        held = [one for one in self.timeline.scene(scene).placed if one.place < point.place] if scene else []
        found = {text: givers_after(self.loader.givers(who, slot, text, point), held, who, text) for text in texts}
        self.prefetch(self.numbered({number for numbers in found.values() for number in numbers}))
        return {text: self.numbered(numbers) for text, numbers in found.items()}

    # Turns

    def deeds_this_turn(self, character: Character, point: Point) -> list[tuple[Entry, Event]]:
        """Return the attacks, acts, defenses and bought successes in a character's turn at `point`, in story order."""
        who, scene, newest_first = character.id, character.scene, list[tuple[Entry, Event]]()
        for corrected, event in self._turns_before(point):
            if event.who not in (who, TABLE):
                continue
            if type(event) in _DEEDS:
                newest_first.append((corrected.entry, event))
            elif isinstance(event, TurnBegan):
                if event.scene == scene:
                    break
            elif isinstance(event, SceneJoined) and not event.keeps_the_turn:
                break
            else:
                there = Point(corrected.place, point.head, point.scene if corrected.status == "held" else "")
                scene = self.timeline.state_at(there, self.story).characters.get(who, character).scene
                if isinstance(event, SceneEnded) and event.scene == scene:
                    break
        return newest_first[::-1]

    def _turns_before(self, point: Point) -> Iterator[tuple[CorrectedEntry, Event]]:
        """Yield the events before `point` that bear on turns, newest first, going back a limited way."""
        end = point.place
        if scene := self.present.past_scene(point.scene):
            held = [one for one in self.timeline.scene(scene).placed if one.place < end]
            yield from _turn_events(held)
            end = held[0].place if held else end
        elif point == Point.now(point.head):
            # The entries since the last correction stand as recorded, so most turns need no story.
            latest = batched(range(point.head, max(0, point.head - MILESTONE), -1), _A_FEW_TURNS)
            for entry in takewhile(_is_played_in_order, chain.from_iterable(map(self.numbered, latest))):
                if not _TURN_EVENTS.isdisjoint(map(type, entry.events)):
                    yield from _turn_events([CorrectedEntry(entry, "stands", entry.events)])
                end = entry.place
        newest = milestone_before(min(end[0], point.head))
        for milestone in range(newest, max(-1, newest - _LONGEST_TURN), -MILESTONE):
            yield from (found for found in self._turns[milestone, point.head] if found[0].place < end)

    def _turns_in(self, keys: set[tuple[int, int]]) -> dict[tuple[int, int], list[tuple[CorrectedEntry, Event]]]:
        # A replay as seen asks at every head in turn, so this cache must be bounded.
        if len(self._turns) > _MOST_STORIES:
            self._turns.clear()
        return {(start, head): _turn_events(self.story([start + 1], head).placed(start)) for start, head in keys}

    # Side scenes

    def _openings(self, scenes: set[str]) -> dict[str, list[Entry]]:
        found, firsts = {}, self.numbered(list(map(int, scenes)))
        story = self.story({n for first in firsts for n in (first.number, first.place[0])}, self.head)
        for first in firsts:
            versions = (one for one in story.versions(first)[::-1] if opens(one.action, one.added) == str(first.number))
            found[str(first.number)] = sorted(versions, key=self._last_stood)
        return found

    def _last_stood(self, entry: Entry) -> int:
        """Return the last head at which an entry stood or was held."""
        amendments = self.story((entry.number, entry.place[0]), self.head).amendments
        return amendments.last_stood(entry, self.head) or amendments.revisions[entry.number][0][0].number - 1

    def _casts(self, scenes: set[str]) -> dict[str, set[str]]:
        found = {}
        for scene in scenes:
            opening = self.openings[scene][-1]
            joins = (one for one in self._events_during(opening) if isinstance(one, SceneJoined) and one.scene == scene)
            found[scene] = {*opening.subjects, *(join.who for join in joins)}
        return found

    def _events_during(self, opening: Entry) -> Iterator[Event]:
        """Yield the events of the stretches that a side scene runs through, as of when its opening last stood."""
        head, scene = self._last_stood(opening), opening.added.scene
        for milestone in range(milestone_before(opening.place[0]), head, MILESTONE):
            story = self.story([milestone + 1], head)
            acting = map(story.amendments.first_part, story.amendments.acting.get(milestone, ()))
            yield from (event for one in acting if one.status == "held" for event in one.events)
            happened = [event for one in story.placed(milestone) for event in one.happened]
            yield from happened
            # A scene in the past lies at one place, and so in one stretch.
            if opening.held_in or any(isinstance(event, SceneEnded) and event.scene == scene for event in happened):
                return


def _is_played_in_order(entry: Entry) -> bool:
    """Whether the entry was played in order, and neither corrects nor reviews another."""
    return entry.topic != AMENDING and not entry.put_at


def _turn_events(placed: Sequence[CorrectedEntry]) -> list[tuple[CorrectedEntry, Event]]:
    """Return the events that bear on turns, newest first, skipping the entries that are not in force."""
    in_force = (one for one in placed if one.status in IN_FORCE)
    return [(one, event) for one in in_force for event in one.events if type(event) in _TURN_EVENTS][::-1]


def _follow_ups(entry: Entry, story: Story) -> FollowUps | None:
    amendments, number = story.amendments, entry.number
    settled = amendments.settlement(entry)
    if not (settled or amendments.revisions.get(number) or number in amendments.reviews):
        return None
    return FollowUps(
        amendments.debate(number), amendments.open_disputes(number), list(amendments.history(entry)), settled
    )


def mentioned(entry: Entry) -> Iterable[int]:
    """Return the numbers of the entries, other than its targets, that a correction's wording can mention."""
    summary = entry.correction.summary() if entry.correction else Summary()
    return filter(None, (entry.after, entry.added.restores, *summary.first_revised, *summary.first_voided))


def is_vast(entry: Entry) -> bool:
    """Whether the entry is an undo with too many targets to check at every read. Players see only "a correction"."""
    return len(entry.events) > MOST_TARGETS and isinstance(entry.action, Undo)


def refers_back(entry: Entry) -> bool:
    """Whether the entry is of a kind that can have targets."""
    return bool(entry.replaces or entry.approves) or isinstance(entry.action, Review)


def targets(entry: Entry) -> tuple[int, ...]:
    """Return the numbers of the entries that an entry corrects, disputes or answers.

    A vast undo counts as having none.
    """
    if isinstance(entry.action, Review) or entry.approves:
        return () if is_vast(entry) else (*entry.reviewed, entry.replaces) if entry.replaces else entry.reviewed
    return (entry.replaces,) if entry.replaces else ()


def involved(entry: Entry, events: Iterable[Event] = ()) -> set[str]:
    """Return the ids of all the characters in an entry, and in these further `events` of it."""
    every_event = entry.events if events is entry.events else (*entry.events, *events)
    return {*entry.subjects, entry.added.attacker, *[event.who for event in every_event]} - {""}
