"""Looking things up in the entries alone, which is all that a recording may use. It is quick for the recent past."""

from collections.abc import Collection, Iterable

from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.cache import StoryCache, cached
from vitae_ledger.ledger.format.entries import AMENDING, MILESTONE, Entry, milestone_before
from vitae_ledger.ledger.rules.events import ConditionCleared, ConditionGained, Event
from vitae_ledger.ledger.rules.state import Character, arrival_order
from vitae_ledger.visibility.facts import Departure, Point

# By id: a character as they last were, and the correction that erased them.
_LastSeen = dict[str, tuple[Character, Entry | None]]


class Source:
    """`ProjectedSource` gives the same answers from the indexes."""

    def __init__(self, history: AsSeen) -> None:
        self.history = history

    def story_around(self, numbers: Collection[int], head: int) -> StoryCache:
        """It is right for these entries, and for the stretches that they are in."""
        if head == self.history.head:
            return cached(self.history, min(numbers))
        return StoryCache(self.history, min(numbers), max(numbers), head)

    def disclosures(self, first: int) -> list[Entry]:
        """Each `reveal` and `hide` that stands and may reach this entry or a later one, oldest first."""
        if first >= self.history.head:
            return []
        amendments = cached(self.history, first).amendments
        return [entry for entry in amendments.disclosures if amendments.status(entry.number) == "stands"]

    def departures(self, ids: Collection[str]) -> dict[str, Departure]:
        return self._departures_by(ids, self.history.head)

    def _departures_by(self, ids: Collection[str], head: int) -> dict[str, Departure]:
        history = self.history
        arrivals = history.stream.numbered(arrival_order(who)[0] for who in ids)
        touching, erasers = dict[str, list[int]](), dict[str, Entry | None]()
        for entry in history.stream.on_topics([AMENDING], min(arrivals), head):
            changed = entry.correction.present.characters if entry.correction else {}
            for who in changed.keys() & ids:
                touching.setdefault(who, []).append(entry.number)
                erasers[who] = None if changed[who] else entry
        last: _LastSeen = {}
        for who, eraser in erasers.items():
            if eraser and (sheet := history.seen_at(eraser.number - 1).characters.get(who)):
                last[who] = sheet, eraser
        if rest := set(ids) - last.keys():
            last |= self._last_seen(rest, (n for who in rest for n in touching.get(who, ())), head)
        return {who: Departure(sheet, arrivals[arrival_order(who)[0]], by) for who, (sheet, by) in last.items()}

    def _last_seen(self, wanted: set[str], corrections: Iterable[int], head: int) -> _LastSeen:
        """It walks only the stretches in which one of them comes, goes or is corrected."""
        history, arrivals = self.history, {arrival_order(who)[0] for who in wanted}
        eventful = set(map(milestone_before, (*arrivals, *corrections)))
        last: _LastSeen = {}
        in_play = set[str]()
        for milestone in range(min(eventful), head, MILESTONE):
            stop = min(milestone + MILESTONE, head)
            if milestone in eventful or (in_play and not in_play <= history.seen_at(stop).characters.keys()):
                state = history.seen_at(milestone)
                last |= {who: (state.characters[who], None) for who in in_play}
                for entry in history.walk(state, milestone, stop):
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

    def prepare_givers(self, ids: Iterable[str]) -> None:
        """Ahead of `givers`, where many cost no more than one."""

    def givers(self, who: str, slot: str, text: str, point: Point) -> list[int]:
        """The entries that have given a character this text since they were last without it."""
        assert slot == "condition", "A recording tells of no text on a sheet."
        end, back = min(point.place[0], point.head), 0
        while True:
            start = milestone_before(max(1, end - back))
            story = self.story_around([start + 1, end], point.head)
            holder = story.opened(start).state_before(()).characters.get(who)
            if not holder or text not in holder.conditions:
                break
            back = max(MILESTONE, back * 4)
        story_so_far = (one for at in range(start, end, MILESTONE) for one in story.opened(at).since(()))
        return givers_after(
            [], ((one.entry.number, one.happened) for one in story_so_far if one.place < point.place), who, text
        )


def givers_after(
    givers: list[int], entries: Iterable[tuple[int, Iterable[Event]]], who: str, condition: str
) -> list[int]:
    """The entries that have given someone a condition, once these others have happened."""
    for number, events in entries:
        for event in events:
            if isinstance(event, ConditionGained | ConditionCleared) and (event.who, event.condition) == (
                who,
                condition,
            ):
                givers = [*givers, number] if isinstance(event, ConditionGained) else []
    return givers
