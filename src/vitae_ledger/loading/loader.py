"""Gathering the facts that it takes to redact some entries or characters for any viewer, in few queries."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence

from vitae_ledger.ledger.corrections.amendments import Amendments, CorrectedEntry
from vitae_ledger.ledger.corrections.cache import StoryCache
from vitae_ledger.ledger.corrections.making.past_scenes import played
from vitae_ledger.ledger.format.entries import Entry, milestone_before
from vitae_ledger.ledger.format.places import just_after
from vitae_ledger.ledger.rules.events import CharacterAdded, ConditionCleared, Event, Remark
from vitae_ledger.ledger.rules.reviews import Dispute, Review
from vitae_ledger.ledger.rules.state import SHEET_TEXTS, Character, Clock, arrival_order
from vitae_ledger.loading import steps
from vitae_ledger.loading.source import Source, givers_after
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.entries import MOST_MENTIONED
from vitae_ledger.visibility.facts import Departure, Facts, Point, Said, Step, involved, is_vast, targets
from vitae_ledger.visibility.getting import Getting
from vitae_ledger.visibility.viewer import Viewer

# A long read takes a new loader for each so many entries.
BATCH = 2_000


class Loader:
    """Its facts hold for one head. Unless it is `for_players`, it loads only enough to mark what the table gets."""

    def __init__(self, source: Source, *, for_players: bool, disclosed: Sequence[Entry] = ()) -> None:
        """`disclosed` is for a preview: a `reveal` to take as recorded."""
        self._disclosed = disclosed
        self._source, self._history, self._for_players = source, source.history, for_players
        self.facts = Facts(self._history.present(), self._history.head)
        self.table = Getting(Clearance(self.facts, Viewer("table", self.facts.present.group)))
        # By number: what `page` has loaded.
        self.told: dict[int, tuple[CorrectedEntry, Said]] = {}
        self._with_access: set[int] = set()
        self._with_getting: set[int] = set()
        self._stories: dict[int, tuple[set[int], int, StoryCache]] = {}

    def characters(self, ids: Iterable[str]) -> None:
        facts = self.facts
        if missing := {who for who in ids if who and who not in facts.present.characters and who not in facts.departed}:
            facts.departed |= self._source.departures(missing)
            unknown = [who for who in missing if who not in facts.departed or facts.departed[who].erased_by]
            for who, added in zip(unknown, self.fetched(arrival_order(who)[0] for who in unknown), strict=True):
                if added.held_in:
                    self._extra_in_the_past(who, added)

    def _extra_in_the_past(self, who: str, added: Entry) -> None:
        scene = self.facts.present.past_scene(added.held_in)
        if scene and (character := played(self._history, scene).state.anyone(who)):
            self.facts.departed[who] = Departure(character, added)
        elif who not in self.facts.departed:
            sheet = next(event for event in added.events if isinstance(event, CharacterAdded) and event.who == who)
            # There is none if the `add` is still held, and only a correction before its scene has made it fail.
            revisions = self._story([added], self.facts.head).amendments.revisions.get(added.number)
            erased_by = revisions[-1][0] if revisions else None
            self.facts.departed[who] = Departure(Character(who, sheet.traits), added, erased_by)

    def views(self, characters: Collection[Character], point: Point) -> None:
        self.characters(character.id for character in characters)
        if self._for_players:
            texts = [
                (c.id, key, text, point) for c in characters for key in SHEET_TEXTS if (text := getattr(c.traits, key))
            ]
            self._givers([*texts, *((c.id, "condition", text, point) for c in characters for text in c.conditions)])
            self.scenes(character.scene for character in characters)

    def scenes(self, ids: Iterable[str]) -> None:
        if missing := {scene for scene in ids if scene} - self.facts.openings.keys():
            openings = self.fetched(map(int, missing))
            # Only a title needs the replacements, and only a player's own reading has one.
            revisions = self._story(openings, self.facts.head).amendments.revisions if self._for_players else {}
            for opening in list(openings):
                scene = str(opening.number)
                revising = (by for by, _ in revisions.get(opening.number, ()))
                later = [by for by in revising if by.added.scene == scene and not by.added.ends_scene]
                self.facts.openings[scene] = [entry.number for entry in (opening, *later)]
                openings += later
                if self.facts.present.group.sheets_closed and (past := self.facts.present.past_scene(scene)):
                    cast = played(self._history, past).state.characters.values()
                    self.facts.past_casts[scene] = [character.id for character in cast if character.scene == scene]
                    self.characters(self.facts.past_casts[scene])
            self.access(openings)

    def rule_changes(self, numbers: list[int]) -> None:
        self.facts.rule_changes = numbers
        self.access(self.fetched(numbers))

    def fetched(self, numbers: Iterable[int]) -> list[Entry]:
        entries, wanted = self.facts.entries, list(filter(None, numbers))
        if missing := [number for number in wanted if number not in entries]:
            entries |= self._history.stream.numbered(missing)
        return [entries[number] for number in wanted]

    def access(self, entries: Iterable[Entry]) -> None:
        """These and their targets, with everyone in them and what has revealed or hidden them."""
        new: dict[int, Entry] = {}
        while found := {entry.number: entry for entry in entries if entry.number not in self._with_access}:
            new |= found
            self.facts.entries |= found
            self._with_access.update(found)
            entries = self.fetched(n for entry in found.values() for n in (*targets(entry), *entry.added.answers))
        if new:
            self.characters(who for entry in new.values() if not is_vast(entry) for who in involved(entry))
            numbers = sorted(new)
            for disclosure in (*self._source.disclosures(numbers[0]), *self._disclosed):
                for first, last in disclosure.added.spans:
                    reached = numbers[bisect_left(numbers, first) : bisect_right(numbers, last)]
                    self.facts.disclosures |= dict.fromkeys(reached, disclosure)

    def getting(self, entries: Collection[Entry], stepped: Collection[CorrectedEntry] = ()) -> None:
        """All that settles who gets these. Those that are `stepped` also get the steps that a player may be told."""
        self.access(entries)
        new = self.facts.lineage(entries, self._with_getting)
        self._with_getting.update(entry.number for entry in new)
        self.scenes(entry.held_in if entry.request and entry.held_in else entry.added.scene for entry in new)
        self._what_events_name((entry, entry.events) for entry in new)
        wanted = {entry.number: entry for entry in new if self.table.clearance.access(entry) == "outside"}
        if self._for_players:
            wanted |= {c.entry.number: c.entry for c in stepped if self._is_told_by_its_changes(c)}
        self._steps([entry for entry in wanted.values() if not entry.request], stepped)

    def _what_events_name(self, happened: Iterable[tuple[Entry, Sequence[Event]]]) -> None:
        cleared, scenes = [], []
        for entry, events in happened:
            if self._for_players or entry.action.command == "condition":
                ended = (event for event in events if isinstance(event, ConditionCleared))
                cleared += [(e.who, "condition", e.condition, Point(entry.place, self.facts.head)) for e in ended]
                scenes += [getattr(event, "scene", "") for event in events]
        self._givers(cleared)
        self.scenes(scenes)

    def _is_told_by_its_changes(self, corrected: CorrectedEntry) -> bool:
        entry, table = corrected.entry, self.table.clearance
        changing = [event.who for event in corrected.events if not isinstance(event, Remark)]
        if not changing or isinstance(entry.action, Review):
            return False
        if entry.replaces or table.access(entry) != "whole":
            return True
        return not all(table.is_whole_in(who, entry) for who in changing if who)

    def _steps(self, entries: list[Entry], stepped: Collection[CorrectedEntry]) -> None:
        known = self.facts.steps
        in_place = [entry for entry in entries if all(step.corrects for step in known.get(entry.number, ()))]
        corrections = [
            corrected.entry.number
            for corrected in (stepped if self._for_players else ())
            if corrected.entry.correction and not any(step.corrects for step in known.get(corrected.entry.number, ()))
        ]
        found = list(steps.in_place(self._history, in_place, self._story)) if in_place else []
        found += steps.as_seen(self._history, corrections)
        for number, step in found:
            known.setdefault(number, []).append(step)
        numbers = {*(entry.number for entry in entries), *(c.entry.number for c in stepped if c.entry.correction)}
        self.changes(step for number in numbers for step in known.get(number, ()))

    def changes(self, taken: Iterable[Step]) -> None:
        """All that it takes to compare the two sides of each step."""
        ids, texts, scenes = set[str](), list[tuple[str, str, str, Point]](), set[str]()
        for step in taken:
            for who, was, now in step.changed():
                ids.add(who)
                for one, other, point in ((was, now, step.start), (now, was, step.end)):
                    if one and other:
                        texts += [(who, "condition", c, point) for c in one.conditions if c not in other.conditions]
                        scenes.update([one.scene] if one.scene != other.scene else ())
        self.characters(ids)
        self._givers(texts)
        self.scenes(scenes)

    def _givers(self, texts: list[tuple[str, str, str, Point]]) -> None:
        givers, numbers = self.facts.givers, list[int]()
        self._source.prepare_givers(who for who, *_ in texts)
        for who, slot, text, point in texts:
            if (key := (slot, text, point.place, point.head)) not in givers.setdefault(who, {}):
                in_the_story = self._source.givers(who, slot, text, point)
                givers[who][key] = givers_after(in_the_story, self._held_before(point), who, text)
                numbers += givers[who][key]
        self.access(self.fetched(numbers))

    def _held_before(self, point: Point) -> Iterator[tuple[int, Sequence[Event]]]:
        """Where the point lies in a scene in the past: what has happened in it so far."""
        for scene in (scene for scene in self.facts.present.past_scenes if point.place[0] <= scene.place[0]):
            beats = played(self._history, scene).beats
            if beats and point.place <= just_after(beats[-1].entry.place):
                yield from ((beat.entry.number, beat.events) for beat in beats if beat.entry.place < point.place)

    def frames(self, entries: Collection[CorrectedEntry], stepped: Collection[CorrectedEntry] = ()) -> None:
        """All that it takes to tell these, without what was said of them since."""
        self.facts.entries |= {corrected.entry.number: corrected.entry for corrected in entries}
        revised = [(c.entry, c.events) for c in entries if c.events is not c.entry.events]
        self.characters(event.who for _, events in revised for event in events)
        self.getting([corrected.entry for corrected in entries], stepped)
        self._what_events_name(revised)
        stored = [corrected.entry for corrected in entries]
        mentioned = [
            number
            for one in stored
            for number in (0 if one.held_in else one.after, one.added.restores, one.reviews or 0)
        ]
        if self._for_players:
            self.getting(self.fetched(mentioned))
        # Only a Storyteller is told of these, and needs no more than their names.
        mentioned += (number for one in stored if is_vast(one) for number in one.reviewed[:MOST_MENTIONED])
        for summary in (entry.correction.summary() for entry in stored if entry.correction):
            mentioned += (*summary.first_revised[:MOST_MENTIONED], *summary.first_voided[:MOST_MENTIONED])
        self.characters(who for entry in self.fetched(mentioned) if not is_vast(entry) for who in involved(entry))

    def page(self, numbers: Iterable[int]) -> None:
        """Fills `told`."""
        entries = self.fetched(number for number in numbers if number not in self.told)
        disputed = self.fetched(entry.action.entry for entry in entries if isinstance(entry.action, Dispute))
        # Nothing has been said of the newest entry, and that is the one that a recording tells.
        newest = [
            entry for entry in entries if entry.number == self.facts.head and (entry.is_only_held or not entry.put_at)
        ]
        if len(newest) < len(entries):
            amendments = self._story([*entries, *disputed], self.facts.head).amendments
            told = [(amendments.corrected(entry), _said(entry, amendments)) for entry in entries]
        else:
            told = [(CorrectedEntry(one, "held" if one.put_at else "stands", one.events), Said()) for one in newest]
        corrected = [one for one, _ in told]
        self.frames(corrected, corrected)
        if self._for_players:
            self.getting([speaker for _, said in told for speaker in said.speakers])
        self.told |= {one.entry.number: (one, said) for one, said in told}

    def clock_after(self, newest: Entry) -> Clock:
        """Where the newest entry falls in the story."""
        if not newest.put_at:
            return self.facts.present.clock
        self._steps([newest], ())
        return [step for step in self.facts.steps[newest.number] if not step.corrects][-1].after.clock

    def _story(self, entries: Collection[Entry], head: int) -> StoryCache:
        numbers = {number for entry in entries for number in (entry.number, entry.place[0])}
        milestones = set(map(milestone_before, numbers))
        covered, last, story = self._stories.get(head, (set(), 0, None))
        if story is None or not milestones <= covered or max(numbers) > last:
            story = self._source.story_around(numbers, head)
            self._stories[head] = milestones, max(numbers), story
        return story


def _said(entry: Entry, amendments: Amendments) -> Said:
    number = entry.number
    revisions, settled = amendments.revisions.get(number, []), amendments.settlement(entry)
    return Said(amendments.debate(number), amendments.open_disputes(number), list(revisions), settled)
