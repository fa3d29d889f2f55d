"""Which entry is behind each of a character's marks, their torpor, their stake and their death."""

from collections.abc import Collection, Iterator

from vitae_ledger.answers import BoxCause, Cause, Why
from vitae_ledger.ledger.format.entries import MILESTONE, Entry, milestone_before
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.ledger.rules.track import WORST_FIRST
from vitae_ledger.loading import life
from vitae_ledger.loading.loader import BATCH
from vitae_ledger.loading.projected import At
from vitae_ledger.projections.queries import Search
from vitae_ledger.queries.reader import Reader
from vitae_ledger.queries.status import find
from vitae_ledger.visibility.facts import Point

# One thing to explain: the nth mark of a severity, or the torpor, the stake or the death.
Harm = tuple[str, int]
_TORPOR, _STAKE, _DEATH = ("torpor", 0), ("stake", 0), ("death", 0)
_BY_EVENT: dict[type[e.Event], Harm] = {
    e.TorporEntered: _TORPOR,
    e.TorporRescheduled: _TORPOR,
    e.Staked: _STAKE,
    e.Died: _DEATH,
    e.FinalDeath: _DEATH,
}
# These can bring any harm. A change of traits does so for a player, by ending a secrecy.
_ANYTHING = (e.Adjusted, e.CharacterAdded, e.TraitsChanged)
_KINDS: tuple[type[e.Event], ...] = (e.DamageTaken, *_BY_EVENT, *_ANYTHING)
_FIRST_LOOK = 20


def _harms(character: Character | None) -> list[Harm]:
    """The newest mark of a kind is in its last box, and is the first to go, so a mark keeps its number."""
    if character is None:
        return []
    marks = [(severity, n) for severity in WORST_FIRST for n in range(character.track[severity])]
    others = {_TORPOR: character.torpor, _STAKE: character.staked, _DEATH: character.dead}
    return [*marks, *(harm for harm, held in others.items() if held)]


def _could_bring(event: e.Event, harms: Collection[Harm]) -> bool:
    if isinstance(event, e.DamageTaken):
        return any(event.marks[severity] > 0 and (severity, n) in harms for severity in WORST_FIRST for _, n in harms)
    return isinstance(event, _ANYTHING) or _BY_EVENT.get(type(event)) in harms


def _milestones(reader: Reader, who: str, point: Point, unexplained: Collection[Harm]) -> Iterator[int]:
    """Newest first, those after which something still `unexplained` may have come about."""
    source, newest = reader.source, milestone_before(min(point.place[0], point.head))
    yield newest
    search = Search(subjects=[who], events=[kind.__name__ for kind in _KINDS])
    before, size = point.head + 1, _FIRST_LOOK
    waiting: dict[int, list[e.Event]] = {}
    while before:
        with source.queries() as queries:
            numbers = [number for number, _, _ in queries.journal(search, 0, before, size, True)]
        before, size = numbers[-1] if len(numbers) == size else 0, min(size * 4, BATCH)
        if numbers:
            amendments = source.amendments(numbers, point.head)
            for entry in source.history.stream.numbered(numbers).values():
                events = (event for event in amendments.corrected(entry).happened if event.who == who)
                waiting.setdefault(milestone_before(entry.place[0]), []).extend(events)
        # An entry is never placed past its own number, so those still to be found cannot fall after these milestones.
        for milestone in sorted((m for m in waiting if m + MILESTONE + 1 >= before), reverse=True):
            events_there = waiting.pop(milestone)
            if milestone < newest and any(_could_bring(event, unexplained) for event in events_there):
                yield milestone


def _trace(reader: Reader, character: Character, point: Point) -> dict[Harm, Entry]:
    who, causes, unexplained = character.id, dict[Harm, Entry](), set(_harms(character))
    for milestone in _milestones(reader, who, point, unexplained) if unexplained else ():
        last = min(milestone + MILESTONE, point.place[0])
        end = point if last == point.place[0] else Point(point.place, point.head)
        story = reader.source.story(milestone + 1, last, point.head)
        for change in reversed(list(life.as_corrected(story, who, (), end))):
            before, after = (c if c and reader.clearance.shows(c) else None for c in (change.before, change.after))
            brought = set(_harms(after)) - set(_harms(before))
            if before and after and before.torpor and after.torpor and reader.clearance.extent(who) == "whole":
                brought |= {_TORPOR} if before.torpor.cause != after.torpor.cause else set()
            causes |= dict.fromkeys(brought & unexplained, change.entry)
            unexplained -= brought
        if not unexplained:
            break
    return causes


def why(reader: Reader, name: str, at: At, as_seen: bool) -> Why:
    state, point = reader.source.state(at, as_seen)
    character = find(reader, name, state)
    view = reader.views([character], state, point)[0]
    if view.track is None:
        return Why(view, [], None, None, None)
    entries = _trace(reader, character, point)
    headlines = reader.headlines(list(entries.values()), state)
    causes = {harm: Cause(entry.number, headlines[entry.number]) for harm, entry in entries.items()}
    marks = [(severity, causes[severity, n]) for severity in WORST_FIRST for n in range(character.track[severity])]
    boxes = [
        BoxCause(mark.entry, mark.headline, box, character.level_of_box(box), severity)
        for box, (severity, mark) in enumerate(marks, 1)
    ]
    return Why(view, boxes, causes.get(_TORPOR), causes.get(_STAKE), causes.get(_DEATH))
