"""Looking up facts in the stream of entries alone, as a recording must. This is quick only for the recent past."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from vitae_ledger.ledger.format.entries import AMENDING, MILESTONE, Entry, milestone_before
from vitae_ledger.ledger.rules.events import ConditionCleared, ConditionGained
from vitae_ledger.ledger.rules.state import Character, arrival_order
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.steps import Point, fold_as_seen
from vitae_ledger.ledger.timeline.story import Story
from vitae_ledger.ledger.timeline.timeline import Timeline

# By id: a character's last state, and the correction that erased the character, if any.
_LastSeen = dict[str, tuple[Character, Entry | None]]


class Departure(Struct, frozen=True):
    """The last state of a character who is not in play, with the entries that added and erased the character."""

    character: Character
    added_by: Entry
    erased_by: Entry | None = None


class StreamLoader:
    """The look-ups that `Facts` needs, made by reading entries. `IndexedLoader` makes them from the projections."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline

    def story_around(self, numbers: Collection[int], head: int) -> Story:
        """Return the story at `head`, over the stretches that hold these entry numbers."""
        return self.timeline.story_around(numbers, head)

    def disclosures(self, first: int) -> list[Entry]:
        """Return each standing `reveal` and `hide` that may cover entry `first` or a later one, oldest first."""
        if first >= self.timeline.head:
            return []
        amendments = self.timeline.story(first).amendments
        return [entry for entry in amendments.disclosures if amendments.status(entry.number) == "stands"]

    def departures(self, ids: Collection[str]) -> dict[str, Departure]:
        """Return the departures, by id, of these characters who are no longer in play."""
        return self._departures_by(ids, self.timeline.head)

    def _departures_by(self, ids: Collection[str], head: int) -> dict[str, Departure]:
        """Return the departures of these characters, reading no entry after `head`."""
        timeline = self.timeline
        arrivals = timeline.stream.numbered(arrival_order(who)[0] for who in ids)
        touching, erasers = dict[str, list[int]](), dict[str, Entry | None]()
        for entry in timeline.stream.on_topics([AMENDING], min(arrivals), head):
            changed = entry.correction.present.characters if entry.correction else {}
            for who in changed.keys() & ids:
                touching.setdefault(who, []).append(entry.number)
                erasers[who] = None if changed[who] else entry
        last: _LastSeen = {}
        for who, eraser in erasers.items():
            if eraser and (sheet := timeline.seen_at(eraser.number - 1).characters.get(who)):
                last[who] = sheet, eraser
        if rest := set(ids) - last.keys():
            last |= self._last_seen(rest, (n for who in rest for n in touching.get(who, ())), head)
        return {who: Departure(sheet, arrivals[arrival_order(who)[0]], by) for who, (sheet, by) in last.items()}

    def _last_seen(self, wanted: set[str], corrections: Iterable[int], head: int) -> _LastSeen:
        """Find each wanted character's last state.

        Only the stretches in which one of these characters arrives, leaves or is corrected are replayed.
        """
        timeline, arrivals = self.timeline, {arrival_order(who)[0] for who in wanted}
        eventful = set(map(milestone_before, (*arrivals, *corrections)))
        last: _LastSeen = {}
        in_play = set[str]()
        for milestone in range(min(eventful), head, MILESTONE):
            stop = min(milestone + MILESTONE, head)
            if milestone in eventful or (in_play and not in_play <= timeline.seen_at(stop).characters.keys()):
                state = timeline.seen_at(milestone)
                last |= {who: (state.characters[who], None) for who in in_play}
                for entry in fold_as_seen(state, timeline.stream.entries(milestone, stop)):
                    if entry.number in arrivals or entry.correction or state.gone:
                        in_play = wanted & state.characters.keys()
                    last |= {who: (state.characters[who], None) for who in in_play}
                    for who in wanted & state.gone.keys():
                        if retired := state.gone[who]:
                            last[who] = retired, None
                        elif who in last:
                            last[who] = last[who][0], last[who][1] or entry
                    state.gone.clear()
        return last

    def every_giver(self, who: str, condition: str) -> list[int]:
        """Return all the entries that ever gave a character this condition, or nothing if that is unknown.

        Only `IndexedLoader` can find those entries, so this class always returns nothing.
        """
        return []

    def givers(self, who: str, slot: str, text: str, point: Point) -> list[int]:
        """Return the entries before `point` that gave a character this text since the character last lacked it."""
        assert slot == "condition", "A recording tells of no text on a sheet."
        end, back = min(point.place[0], point.head), 0
        while True:
            first = milestone_before(max(1, end - back)) + 1
            story = self.story_around([first, end], point.head)
            holder = story.stretch(first).opening.characters.get(who)
            if not holder or text not in holder.conditions:
                placed = (one for at in range(first, end + 1, MILESTONE) for one in story.stretch(at).placed)
                return givers_after([], (one for one in placed if one.place < point.place and one.happened), who, text)
            back = max(MILESTONE, back * 4)


def givers_after(givers: list[int], story: Iterable[CorrectedEntry], who: str, condition: str) -> list[int]:
    """Return `givers`, the entries that gave a character a condition, updated by the entries in `story`."""
    for number, event in ((one.entry.number, event) for one in story for event in one.events if event.who == who):
        if isinstance(event, ConditionGained | ConditionCleared) and event.condition == condition:
            givers = [*givers, number] if isinstance(event, ConditionGained) else []
    return givers
