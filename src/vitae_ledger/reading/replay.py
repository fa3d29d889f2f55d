"""A stretch of the chronicle, one frame an entry. A frame shows only what its own entry changed."""

import heapq
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import astuple, replace

from vitae_ledger.answers import AnyView, Frame, LogEntry, Replay
from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.corrections.amendments import CorrectedEntry
from vitae_ledger.ledger.names import count
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.fights.scenes import Session
from vitae_ledger.ledger.rules.people.table import Note
from vitae_ledger.ledger.rules.state import Character, State
from vitae_ledger.reading import effects
from vitae_ledger.reading.effects import Step
from vitae_ledger.reading.sight import Effect, Sight
from vitae_ledger.reading.sources import BATCH, Point
from vitae_ledger.reading.telling import Teller
from vitae_ledger.views import CharacterView, differs

# How much an entry matters, by the most that can be seen to come of it.
_QUIET, _ORDINARY, _WOUND, _TURNING_POINT = range(4)
_POOLS = (e.BloodSpent, e.BloodGained, e.BloodDrained, e.WillpowerSpent, e.WillpowerRegained)


class _Moment(Struct, frozen=True):
    corrected: CorrectedEntry
    effect: Effect
    weight: int
    index: int  # Among the entries that the viewer gets.


def replay(
    sight: Sight, session: int | None, last: int | None, *, whole: bool, as_seen: bool, brief: bool, most: int | None
) -> Replay:
    sources, history = sight.sources, sight.sources.history
    number, start, end = (None, (1,), None) if whole else sources.sessions(session, last)
    if as_seen:
        after, upto = effects.entries_between(history, start, end)
        (opening, steps), point = effects.as_seen(history, after, upto), Point((after + 1,), after)
    else:
        (opening, steps), point = effects.as_corrected(sources, start, end, history.head), Point(start, history.head)
    framer = _Framer(sight, opening, point)
    moments = framer.moments(steps)
    if brief:
        frames = framer.recap(moments)[:most]
    elif most is None:
        frames = framer.frames(moments)
    else:
        frames = framer.shortened(moments, most)
    views = sight.views(opening.characters.values(), opening, point)
    closing = sight.views(framer.end.after.characters.values(), framer.end.after, framer.end.end)
    return Replay(sources.title, number, as_seen, views, frames, None if last == number else last, closing)


class _Framer:
    def __init__(self, sight: Sight, opening: State, point: Point) -> None:
        self._sight, self._teller = sight, Teller(sight)
        self._start = self.end = Effect(opening, opening, point, point)
        self._last: _Moment | None = None

    def moments(self, steps: Iterable[Step]) -> Iterator[_Moment]:
        """The entries of which the viewer gets anything."""
        sight, index = self._sight, 0
        for batch in batched(steps, BATCH):
            if not sight.viewer.sees_everything:
                sight.prepare([corrected for corrected, _ in batch])
            for corrected, self.end in batch:
                entry = corrected.entry
                if sight.access(entry) in ("whole", "own-part") or sight.changes(entry, [self.end]):
                    index += 1
                    self._last = _Moment(corrected, self.end, self._weight(corrected, self.end), index)
                    yield self._last

    def _touched(self, corrected: CorrectedEntry, effect: Effect) -> Iterator[tuple[Character | None, Character]]:
        correction = corrected.entry.correction
        for who in {*(event.who for event in corrected.events), *(correction.present.characters if correction else ())}:
            before, after = effect.before.characters.get(who), effect.after.characters.get(who)
            if after and after is not before and self._sight.shows_wounds(after):
                yield before if before and self._sight.shows(before) else None, after

    def _weight(self, corrected: CorrectedEntry, effect: Effect) -> int:
        weight = _WOUND if isinstance(corrected.entry.action, Session) else _QUIET
        for before, after in self._touched(corrected, effect):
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
            self._teller.prepare([moment.corrected for moment in batch])
            for moment in batch:
                effect, clock = moment.effect, moment.effect.after.clock
                told = self._teller.tell(moment.corrected, clock.date, clock.session, [effect], then=effect.after)
                assert told
                frames.append(self._frame(told, effect))
        return frames

    def _frame(self, told: LogEntry, effect: Effect, stands_for: int = 1) -> Frame:
        before, after = effect.before, effect.after
        everyone = before.rules is not after.rules or before.clock.date != after.clock.date

        def views(state: State, other: State, point: Point) -> dict[str, AnyView]:
            stale = [
                c
                for who, c in state.characters.items()
                if other.characters.get(who) is not c or (everyone and _reads_the_clock(c, before, after))
            ]
            return {view.id: view for view in self._sight.views(stale, state, point)}

        was, now = views(before, after, effect.start), views(after, before, effect.end)
        changed = [view for who, view in now.items() if _differs(view, was.get(who))]
        formerly = [view for who, view in was.items() if _differs(view, now.get(who))]
        return Frame(told, after.clock.turn, changed, [who for who in was if who not in now], formerly, stands_for)

    def recap(self, moments: Iterable[_Moment]) -> list[Frame]:
        """Blows, deaths, torpors, stakes and public notes."""
        kept = (_without_pools(m) for m in moments if m.weight >= _WOUND or self._is_news(m.corrected))
        frames = [frame for frame in self.frames(kept) if not (frame.beat.command == "note" and frame.beat.private)]
        # It is read aloud, so a note that the table may not read stays out.
        return [replace(f, beat=replace(f.beat, note="")) if f.beat.withheld else f for f in frames]

    def _is_news(self, corrected: CorrectedEntry) -> bool:
        """A note, or a blow that left no mark."""
        entry = corrected.entry
        blow = any(isinstance(event, e.DamageTaken) and event.source == "blow" for event in corrected.events)
        public_note = entry.note and "note" not in entry.private_texts and entry.format > 1
        return self._sight.access(entry) == "whole" and bool(
            isinstance(entry.action, Note) or public_note or (blow and not entry.action.reads_each_character)
        )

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
            effect = moment.effect
            between = Effect(since.after, effect.before, since.end, effect.start)
            frames += [*self._summary(between, moment.index - index - 1, frame.beat.entry), frame]
            index, since = moment.index, effect
        rest = Effect(since.after, self.end.after, since.end, self.end.end)
        return frames + self._summary(rest, in_all - index, self._last.corrected.entry.number, to_the_end=True)

    def _summary(self, effect: Effect, entries: int, number: int, *, to_the_end: bool = False) -> list[Frame]:
        if not entries:
            return []
        clock = effect.after.clock
        headline = f"{count(entries, 'entry', 'entries')} {'up to' if to_the_end else 'before'} #{number}, in short"
        told = LogEntry(entry=number, command="several", date=clock.date, session=clock.session, headline=headline)
        return [self._frame(told, effect, entries)]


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
