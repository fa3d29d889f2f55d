"""The one rule for stale caches: which entries may read differently because of entries recorded since."""

from collections.abc import Iterator

from vitae_ledger.ledger.format.entries import AMENDING, Entry, Place
from vitae_ledger.ledger.rules.events import SceneJoined
from vitae_ledger.ledger.rules.scenes import opens
from vitae_ledger.ledger.rules.state import Character, State, arrival_order
from vitae_ledger.ledger.timeline.steps import Point, fold_as_seen
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.loading.facts import mentioned
from vitae_ledger.projections.indexes.texts import Texts
from vitae_ledger.visibility.texts import secret_names


def outdated(timeline: Timeline, position: int, *, for_players: bool) -> Iterator[range]:
    """Yield the ranges of entry numbers that the entries after `position` have made stale.

    The ranges may cover too much, but ordinary play yields none. They are found lazily, so testing for any is cheap.
    """
    stale = []
    for numbers in _directly_outdated(timeline, position, for_players):
        stale.append(numbers)
        yield numbers
    if stale:
        linked = _linked_entries(timeline, position, stale, for_players)
        yield from (range(number, number + 1) for number in linked)


def _linked_entries(timeline: Timeline, position: int, stale: list[range], for_players: bool) -> set[int]:
    """Return the entries that quote or are quoted by `stale` ones, as an answer quotes its dispute."""
    stream, head = timeline.stream, timeline.head
    # Every entry from `tail` on is stale.
    tail = min([position + 1, *(numbers.start for numbers in stale if numbers.stop > head)])
    found = {number for numbers in stale for number in range(numbers.start, min(numbers.stop, tail))}
    earlier, answering = set[int](), set[int]()
    for entry in stream.on_topics([AMENDING], min(found, default=tail) - 1, head):
        if entry.number >= tail or entry.number in found:
            answering.update(_answered_by(entry))
            if for_players and entry.correction and entry.number <= position:
                # A correction's author and reason show on each entry that it revised, if the player may read them.
                earlier.update(revision.entry for revision in entry.correction.revisions_after())
    # The replacement of an approval shows on the request too, which is further back still.
    while answering := {number for number in answering - found if number < tail}:
        found |= answering
        answering = {number for entry in stream.numbered(answering).values() for number in _answered_by(entry)}
    found |= {number for number in earlier if number < tail}
    for entry in stream.on_topics([AMENDING], min(found), tail - 1) if found else ():
        if not found.isdisjoint((*_answered_by(entry), *mentioned(entry))):
            found.add(entry.number)
    return found


def _answered_by(entry: Entry) -> Iterator[int]:
    """Yield the numbers of the entries that an entry disputes, settles, undoes or replaces."""
    return filter(None, (*entry.reviewed, *entry.settles, entry.replaces))


def _directly_outdated(timeline: Timeline, position: int, for_players: bool) -> Iterator[range]:
    """Yield the ranges of entries that may read differently, apart from what they quote of other entries.

    An entry's own words depend only on what precedes it in the story or the log, and on the characters' names and
    secrecy.
    """
    head = timeline.head
    if position == head:
        return
    state = timeline.seen_at(position)
    before, revised = state.copy(), set[int]()
    # The first place that has changed, by scene in the past. The key "" is for the story itself.
    changed: dict[str, Place] = {}
    joined = set[str]()
    for entry in fold_as_seen(state, timeline.stream.entries(position, head)):
        if for_players and entry.played_in and entry.played_in != str(entry.number):
            joined.update(_joined_by_players(entry, state))
        if not _outdates_nothing(entry, for_players):
            yield range(entry.number, entry.number + 1)
            if for_players and entry.is_only_held:
                yield range(int(entry.held_in), head + 1)
        if entry.correction:
            revisions, scene = entry.correction.revisions_after(), entry.held_in if entry.is_only_held else ""
            revised.update(revision.entry for revision in revisions if revision.entry <= position)
            changed[scene] = min(changed.get(scene, entry.place), entry.place, *(one.place for one in revisions))
    # A side scene's entries are worded with its present title.
    yield from (range(first, head + 1) for first in _retitled(timeline, position, revised))
    for past in timeline.present().past_scenes:
        if places := [changed[key] for key in ("", past.id) if key in changed]:
            held = (one.entry.number for one in timeline.scene(past).since(min(places)))
            revised.update(number for number in held if number <= position)
    yield from (range(number, number + 1) for number in revised)
    beginnings = _arrivals_of_the_changed(before, state, for_players)
    if for_players:
        beginnings += [*map(int, joined), *([1] if _changes_everything(timeline, before, state) else ())]
    places = [entry.place for entry in timeline.stream.numbered(beginnings).values()]
    if for_players:
        # A Storyteller reads events, but a player also reads how the states on each side of an entry differ.
        places += [*((first,) for first in _disclosed(timeline, position, revised)), *filter(None, [changed.get("")])]
    if places:
        yield range(min(places)[0], head + 1)
    if places and for_players:
        # A player whose character joins or leaves a side scene's cast gains or loses the whole scene.
        under_way = timeline.state_at(Point(min(places), head)).clock.scenes
        yield from (
            range(one.place[0], head + 1) for one in timeline.stream.numbered(int(s.id) for s in under_way).values()
        )


def _joined_by_players(entry: Entry, after: State) -> Iterator[str]:
    """Yield the ids of the side scenes that player characters join in an entry."""
    for join in (event for event in entry.events if isinstance(event, SceneJoined) and event.scene):
        if (character := after.characters.get(join.who)) and character.traits.player:
            yield join.scene


def _outdates_nothing(entry: Entry, for_players: bool) -> bool:
    """Whether an entry only extends the story or a scene in the past, and so makes nothing stale."""
    if (
        (entry.topic == AMENDING and not entry.is_only_held)
        or entry.approves
        or (entry.pending and entry.pending.opens)
    ):
        return False
    kinds = (*Texts.handles, SceneJoined) if entry.held_in else Texts.handles
    names_something = entry.action.reads_the_roster or any(isinstance(event, kinds) for event in entry.events)
    return not (for_players and (names_something or entry.action.outside_the_story))


def _retitled(timeline: Timeline, position: int, revised: set[int]) -> Iterator[int]:
    """Yield the id of each side scene whose opening's replacement was recorded, undone or redone after `position`."""
    stream = timeline.stream
    for entry in stream.on_topics([AMENDING], min(position, min(revised) - 1), stream.head) if revised else ():
        is_new = entry.number > position or entry.number in revised
        if is_new and entry.replaces and (scene := opens(entry.action, entry.added)):
            yield int(scene)


def _arrivals_of_the_changed(before: State, after: State, for_players: bool) -> list[int]:
    """Return the entries that added the characters whose name, or whose visibility to players, has changed."""

    def identity(character: Character | None) -> object:
        if character is None or not for_players:
            return character and character.name
        traits = character.traits
        return character.name, traits.secret, traits.npc, traits.open, traits.player

    now = (after.gone | after.characters).items()
    changed = (who for who, one in now if (was := before.characters.get(who)) is None or identity(was) != identity(one))
    return [arrival for who in changed if (arrival := arrival_order(who)[0]) <= before.number]


def _changes_everything(timeline: Timeline, before: State, after: State) -> bool:
    """Whether a change that is not about one character's own sheet may make players read any entry differently."""
    # A departed character whose `add` was not screened is hidden while a secret character has the same name.
    namesakes = secret_names(before) != secret_names(after) and not timeline.entry(1).was_screened
    return namesakes or before.group.sheets_closed != after.group.sheets_closed


def _disclosed(timeline: Timeline, position: int, revised: set[int]) -> Iterator[int]:
    """Yield the earliest place covered by each `reveal` or `hide` recorded, undone or redone after `position`."""
    stream = timeline.stream
    for entry in stream.on_topics([AMENDING], min(position, min(revised, default=stream.head) - 1), stream.head):
        if (spans := entry.added.spans) and (entry.number > position or entry.number in revised):
            first, last = min(span[0] for span in spans), max(span[1] for span in spans)
            yield min([first, *(one.place[0] for one in stream.on_topics([AMENDING], first - 1, last))])
