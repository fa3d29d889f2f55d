"""A stretch of the chronicle, one frame an entry. A frame shows only what its own entry changed."""

import heapq
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import astuple, replace

from vitae_ledger.answers import AnyView, Frame, LogEntry, Replay, SceneView
from vitae_ledger.commands.log_query import Query
from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.corrections.amendments import CorrectedEntry
from vitae_ledger.ledger.corrections.cache import cached
from vitae_ledger.ledger.corrections.making.past_scenes import played
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import Place
from vitae_ledger.ledger.names import by_id, find, fold
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.fights.scenes import Session, scene_of
from vitae_ledger.ledger.rules.people.table import Note
from vitae_ledger.ledger.rules.state import Character, State
from vitae_ledger.loading import steps
from vitae_ledger.loading.loader import BATCH
from vitae_ledger.queries import log
from vitae_ledger.queries.reader import Reader
from vitae_ledger.views import CharacterView, differs
from vitae_ledger.visibility.characters import UNTITLED, shows_wounds
from vitae_ledger.visibility.entries import redact
from vitae_ledger.visibility.facts import Point, Step
from vitae_ledger.visibility.seen import SeenEntry
from vitae_ledger.wording.entries import log_entry

# How much an entry matters, by the most that can be seen to come of it.
_QUIET, _ORDINARY, _WOUND, _TURNING_POINT = range(4)
# In entries.
_FIRST_PART, _LONGEST_PART = 500, 10_000
_POOLS = (e.BloodSpent, e.BloodGained, e.BloodDrained, e.WillpowerSpent, e.WillpowerRegained)


class _Moment(Struct, frozen=True):
    corrected: CorrectedEntry
    step: Step
    weight: int
    index: int  # Among the entries that the viewer is told of.
    whole: bool
    previous: int  # The number of the one before it, among those.


def replay(
    reader: Reader, session: int | None, last: int | None, *, whole: bool, as_seen: bool, brief: bool, most: int | None
) -> Replay:
    number, start, end = (None, (1,), None) if whole else reader.source.sessions(session, last)
    replayed = _between(reader, start, end, as_seen=as_seen, brief=brief, most=most)
    past = [] if whole else _played_during(reader, start, end)
    return replace(replayed, session=number, last=None if last == number else last, scenes=past)


def of_a_part(reader: Reader, after: int, *, as_seen: bool, brief: bool, most: int | None) -> Replay:
    """A part is named by the entry before it. The first is short, so that its frames come at once."""
    head = reader.now.head
    if not 0 <= after < head:
        raise BadInput(f"The replay has no part {after}.", "bad_value")
    upto = min(head, after + min(max(_FIRST_PART, 3 * after), _LONGEST_PART))
    if most and (after, upto) != (0, head):
        of_the_first = max(most // 10, most * _FIRST_PART // head)
        share = (most - of_the_first) * (upto - after) // max(1, head - _FIRST_PART) if after else of_the_first
        most = max(1, min(share, most))
    end = (upto + 1,) if upto < head else None
    replayed = _between(reader, (after + 1,), end, as_seen=as_seen, brief=brief, most=most)
    return replace(replayed, next_part=upto if end else None)


def _between(
    reader: Reader, start: Place, end: Place | None, *, as_seen: bool, brief: bool, most: int | None
) -> Replay:
    history = reader.history
    if as_seen:
        after, upto = steps.entries_between(history, start, end)
        (opening, walk), point = steps.walk_as_seen(history, after, upto), Point.now(after)
    else:
        story = reader.source.story(start[0], end[0] if end else None, history.head)
        (opening, walk), point = steps.walk_as_corrected(story, start, end), Point(start, history.head)
    return replace(_replayed(reader, opening, point, walk, brief=brief, most=most), as_seen=as_seen)


def _played_during(reader: Reader, start: Place, end: Place | None) -> list[SceneView]:
    nights = {entry.held_in: entry.on for entry in log.played_in_the_past(reader, start, end) if entry.on}
    reader.loader.scenes(nights)
    titles = {scene: _title(reader, scene) for scene in nights if reader.clearance.sees_scene(scene)}
    return [SceneView(title, 0, id=scene, date=nights[scene], past=True) for scene, title in titles.items()]


def _title(reader: Reader, scene: str) -> str:
    return reader.clearance.scene_title(scene) or UNTITLED


def of_a_scene(reader: Reader, title: str, *, brief: bool, most: int | None) -> Replay:
    """Any side scene, open or ended, in the present or the past. Of several with one title, the newest."""
    history, opened = reader.history, log.newest(reader, Query(event="SceneOpened"), None)
    events = (event for told in opened if told.status in ("stands", "held") for event in told.events)
    titles = {event.scene: event.title or UNTITLED for event in events if isinstance(event, e.SceneOpened)}
    newest = dict({fold(one): (scene, one) for scene, one in titles.items()}.values())
    scene = find(title, titles if title in map(by_id, titles) else newest, "side scene")
    taken, start = list[tuple[CorrectedEntry, Step]](), history.entry(int(scene)).place
    past = reader.present.past_scene(scene)
    if not (past and past.place == start):
        for corrected, step in steps.walk_as_corrected(cached(history, start[0]), start, None)[1]:
            entry = corrected.entry
            if scene == (entry.held_in or scene_of(entry.action, entry.added, step.before)):
                taken.append((corrected, step))
            if not step.after.clock.side_scene(scene):
                break
    for beat in played(history, past).beats if past else ():
        step = steps.step_in_place(beat.entry.place, beat.before, beat.after, history.head)
        taken.append((CorrectedEntry(beat.entry, "held", beat.events), step))
    if not taken:
        raise Refusal("That side scene is no longer part of the story.", "no_scene")
    cast = {who for _, step in taken for who, character in step.after.characters.items() if character.scene == scene}
    replayed = _replayed(
        reader, taken[0][1].before, taken[0][1].start, iter(taken), brief=brief, most=most, scene=scene
    )
    opening, closing = ([view for view in views if view.id in cast] for views in (replayed.opening, replayed.closing))
    return replace(replayed, opening=opening, closing=closing, scene=titles[scene])


def _replayed(
    reader: Reader, opening: State, point: Point, walk: steps.Walk, *, brief: bool, most: int | None, scene: str = ""
) -> Replay:
    framer = _Framer(reader, opening, point, scene)
    moments = framer.moments(walk)
    if brief:
        frames = framer.recap(moments)[:most]
    elif most is None:
        frames = framer.frames(moments)
    else:
        frames = framer.shortened(moments, most)
    views = reader.views(opening.characters.values(), opening, point)
    closing = reader.views(framer.end.after.characters.values(), framer.end.after, framer.end.end)
    return Replay(reader.source.title, None, False, views, frames, closing=closing)


class _Framer:
    def __init__(self, reader: Reader, opening: State, point: Point, scene: str) -> None:
        self._reader, self._scene = reader, scene
        self._start = self.end = Step(opening, opening, point, point)
        self._last: _Moment | None = None

    def _load(self, batch: Iterable[tuple[CorrectedEntry, Step]]) -> None:
        self._reader = reader = self._reader.for_the_next_batch()
        taken = list(batch)
        reader.loader.facts.steps |= {c.entry.number: [step] for c, step in taken if not step.corrects}
        reader.loader.frames([corrected for corrected, _ in taken])
        if not reader.viewer.sees_everything:
            reader.loader.changes(step for _, step in taken)

    def _seen(self, corrected: CorrectedEntry, step: Step) -> SeenEntry | None:
        return redact(self._reader.getting, self._reader.loader.table, corrected, [step], then=step.after)

    def moments(self, walk: steps.Walk) -> Iterator[_Moment]:
        """The entries of which the viewer is told anything."""
        index = 0
        for batch in batched(walk, BATCH):
            if not self._reader.viewer.sees_everything:
                self._load(batch)
            found = []
            for corrected, self.end in batch:
                got = self._reader.getting.got(corrected.entry)
                if got or self._seen(corrected, self.end):
                    index += 1
                    weight, previous = self._weight(corrected, self.end), self._last_number()
                    self._last = _Moment(corrected, self.end, weight, index, got == "whole", previous)
                    found.append(self._last)
            # Only now, since whoever takes them may load other facts.
            yield from found

    def _last_number(self) -> int:
        return self._last.corrected.entry.number if self._last else 0

    def _touched(self, corrected: CorrectedEntry, step: Step) -> Iterator[tuple[Character | None, Character]]:
        correction = corrected.entry.correction
        for who in {*(event.who for event in corrected.events), *(correction.present.characters if correction else ())}:
            before, after = step.before.characters.get(who), step.after.characters.get(who)
            if after and after is not before and shows_wounds(self._reader.clearance, after):
                yield before if before and self._reader.clearance.shows(before) else None, after

    def _weight(self, corrected: CorrectedEntry, step: Step) -> int:
        weight = _WOUND if isinstance(corrected.entry.action, Session) else _QUIET
        for before, after in self._touched(corrected, step):
            if before is None:
                weight = max(weight, _ORDINARY)
            elif (before.dead, before.staked, not before.torpor) != (after.dead, after.staked, not after.torpor):
                return _TURNING_POINT
            elif before.track != after.track:
                worse = astuple(after.track) > astuple(before.track)  # A track's counts are worst first.
                weight = max(weight, _WOUND if worse else _ORDINARY)
        return weight

    def frames(self, moments: Iterable[_Moment]) -> list[Frame]:
        frames = []
        for batch in batched(moments, BATCH):
            self._load((moment.corrected, moment.step) for moment in batch)
            for moment in batch:
                seen, clock = self._seen(moment.corrected, moment.step), moment.step.after.clock
                assert seen
                frame = self._frame(log_entry(seen, clock.date, clock.session), moment.step)
                moved = seen.replaces.in_all or seen.after.in_all or seen.on
                spot = moment.corrected.entry.place[0] if moved else seen.number
                frames.append(replace(frame, upto=seen.number, spot=spot))
        return frames

    def _frame(self, told: LogEntry, step: Step, stands_for: int = 1) -> Frame:
        before, after = step.before, step.after
        everyone = before.rules is not after.rules or before.clock.date != after.clock.date

        def views(state: State, other: State, point: Point) -> dict[str, AnyView]:
            stale = [
                c
                for who, c in state.characters.items()
                if other.characters.get(who) is not c or (everyone and _reads_the_clock(c, before, after))
            ]
            return {view.id: view for view in self._reader.views(stale, state, point)}

        was, now = views(before, after, step.start), views(after, before, step.end)
        changed = [view for who, view in now.items() if _differs(view, was.get(who))]
        formerly = [view for who, view in was.items() if _differs(view, now.get(who))]
        return Frame(
            told,
            after.clock.turn_in(self._scene),
            changed,
            [who for who in was if who not in now],
            formerly,
            stands_for,
        )

    def recap(self, moments: Iterable[_Moment]) -> list[Frame]:
        """Blows, deaths, torpors, stakes and public notes."""
        kept = (_without_pools(m) for m in moments if m.weight >= _WOUND or _is_news(m))
        frames = [frame for frame in self.frames(kept) if not (frame.beat.command == "note" and frame.beat.private)]
        # It is read aloud, so a note that the table may not read stays out.
        return [replace(f, beat=replace(f.beat, note="")) if f.beat.withheld else f for f in frames]

    def shortened(self, moments: Iterable[_Moment], most: int) -> list[Frame]:
        """The entries that matter most, with one frame for each run of the others."""
        # Among equals, those whose index has the most trailing zeros are evenly spread.
        best = heapq.nlargest(most, moments, key=lambda moment: (moment.weight, moment.index & -moment.index))
        if self._last is None:
            return []
        in_all = self._last.index
        chosen, frames_needed = {0, in_all + 1}, 1
        for moment in best:
            needed = frames_needed + (moment.index - 1 not in chosen) + (moment.index + 1 not in chosen)
            if needed <= most:
                chosen.add(moment.index)
                frames_needed = needed
        kept = sorted((moment for moment in best if moment.index in chosen), key=lambda moment: moment.index)
        frames, index, since = [], 0, self._start
        for moment, frame in zip(kept, self.frames(kept), strict=True):
            step = moment.step
            between = Step(since.after, step.before, since.end, step.start)
            frames += [*self._summary(between, moment.index - index - 1, frame.beat.entry, moment.previous), frame]
            index, since = moment.index, step
        rest = Step(since.after, self.end.after, since.end, self.end.end)
        return frames + self._summary(rest, in_all - index, self._last_number(), self._last_number())

    def _summary(self, step: Step, entries: int, number: int, upto: int) -> list[Frame]:
        if not entries:
            return []
        clock = step.after.clock
        headline = f"{count(entries, 'entry', 'entries')} {'up to' if upto == number else 'before'} #{number}, in short"
        told = LogEntry(entry=number, command="several", date=clock.date, session=clock.session, headline=headline)
        return [replace(self._frame(told, step, entries), upto=upto, spot=upto)]


def _is_news(moment: _Moment) -> bool:
    """A note, or a blow that left no mark."""
    entry, events = moment.corrected.entry, moment.corrected.events
    blow = any(isinstance(event, e.DamageTaken) and event.source == "blow" for event in events)
    public_note = entry.note and "note" not in entry.private_texts and not entry.unscreened
    if isinstance(entry.action, Note) or public_note:
        return moment.whole or entry.public
    return moment.whole and blow and not entry.action.reads_each_character


def _without_pools(moment: _Moment) -> _Moment:
    events = tuple(event for event in moment.corrected.events if not isinstance(event, _POOLS))
    return replace(moment, corrected=replace(moment.corrected, events=events))


def _differs(view: AnyView, other: AnyView | None) -> bool:
    return (
        differs(view, other) if isinstance(view, CharacterView) and isinstance(other, CharacterView) else view != other
    )


def _reads_the_clock(character: Character, before: State, after: State) -> bool:
    """Whether the view of an unchanged character can differ between these states."""
    if before.rules is not after.rules:
        return True
    return before.clock.date != after.clock.date and (character.torpor is not None or not character.vampire)
