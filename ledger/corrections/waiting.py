"""Tracks the requests that wait for a Storyteller's answer, and which of them a new entry opens or closes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from vitae_ledger.ledger.format.bookkeeping import Lapse, Pending
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import SceneEnded
from vitae_ledger.ledger.rules.fights.attacks import Attack
from vitae_ledger.ledger.rules.reviews import Decline, Overturn, Undo
from vitae_ledger.ledger.rules.scenes import ends
from vitae_ledger.ledger.rules.state import MAIN_SCENE, State, WaitingRequest
from vitae_ledger.ledger.timeline.amendments import IN_STORY, CorrectedEntry
from vitae_ledger.ledger.timeline.timeline import Timeline

_SCENE: Lapse = "scene"


def waiting(timeline: Timeline) -> dict[int, WaitingRequest]:
    """Return the waiting requests by entry number. If the state does not list them, the whole chronicle is scanned."""
    present = timeline.present()
    if present.inbox.waiting is None:
        amendments = timeline.story(1).amendments
        requests = (entry for entry in timeline.stream.entries(0, timeline.head) if entry.request)
        return {one.number: _as_waiting(one, present) for one in requests if not amendments.settlement(one)}
    return present.inbox.waiting


def _as_waiting(request: Entry, state: State) -> WaitingRequest:
    """Return the inbox's record of a request: the one stored in its entry, or else one worked out from `state`."""
    if request.pending and request.number in request.pending.waits:
        return request.pending.waits[request.number]
    who = getattr(request.action, "who", "")
    scene = request.held_in or (state.characters[who].scene if who in state.characters else MAIN_SCENE)
    return WaitingRequest(request.seat, who, scene, isinstance(request.action, Attack))


def pending_after(timeline: Timeline, entry: Entry, after: State, moved: Sequence[CorrectedEntry]) -> Pending | None:
    """Return the `pending` to store in a new entry, with the requests that the entry opens, settles and lets lapse.

    `moved` are the entries that the new entry takes out or brings back. Returns None if there is nothing to store.
    """
    before = timeline.present() if timeline.head else after
    pending = entry.pending or Pending()
    # If the state does not list the waiting requests, this entry stores them all.
    known = before.inbox.waiting is not None
    waits = {} if known else waiting(timeline)
    reopened, settles = _reopened(timeline, moved) if isinstance(entry.action, Undo) else ([], [])
    if isinstance(entry.action, Overturn) and (overturned := timeline.entry(entry.reviews or 0).approves):
        # Unlike an undo of an approval, an overturn does not make the request wait again.
        reopened, pending = [], replace(pending, overturns=(overturned,))
    waits |= {request.number: _as_waiting(request, after) for request in ([entry] if entry.request else reopened)}
    if entry.approves or isinstance(entry.action, Decline):
        settles.append(entry.reviews or 0)
    ends_a_scene = any(isinstance(event, SceneEnded) for event in entry.events)
    may_change_players = entry.action.reads_the_roster or after.group is not before.group
    lapses = {}
    if not known or ends_a_scene or may_change_players or entry.correction:
        still = {number: one for number, one in ((before.inbox.waiting or {}) | waits).items() if number not in settles}
        over = _lapsed_with_their_scenes(timeline, entry, after, still, reopened, moved)
        lapses = dict.fromkeys(over, _SCENE) | lapsed(still, after)
    pending = replace(pending, waits=waits, settles=tuple(settles), lapses=lapses)
    return None if known and pending == Pending() else pending


def _reopened(timeline: Timeline, moved: Iterable[CorrectedEntry]) -> tuple[list[Entry], list[int]]:
    """Return the requests that wait again after an undo, and the numbers of the affected requests that do not wait."""
    statuses = {one.entry.number: one.status for one in moved}
    asked = {number for one in moved for number in ([one.entry.number] if one.entry.request else one.entry.settles)}
    if not asked:
        return [], []
    amendments = timeline.story(min(asked)).amendments

    def is_undone(number: int) -> bool:
        return statuses.get(number, amendments.status(number)) == "undone"

    again = {n for n in asked if not is_undone(n) and all(is_undone(by.number) for by in amendments.answers.get(n, ()))}
    return list(timeline.stream.numbered(again).values()), sorted(asked - again)


def _lapsed_with_their_scenes(
    timeline: Timeline,
    entry: Entry,
    after: State,
    requests: dict[int, WaitingRequest],
    reopened: list[Entry],
    moved: Sequence[CorrectedEntry],
) -> Iterator[int]:
    """Yield the numbers of the attacks whose scene has ended, and of all requests whose scene in the past is undone."""
    gone = {scene.id for scene in entry.pending.closes} if entry.pending and isinstance(entry.action, Undo) else ()
    for number, request in requests.items():
        if request.scene != MAIN_SCENE:
            is_open = after.clock.side_scene(request.scene) or after.past_scene(request.scene)
            if not is_open and (request.is_an_attack or request.scene in gone):
                yield number
        elif request.is_an_attack:
            since = _standing_since(timeline, number, moved) if any(one.number == number for one in reopened) else ()
            if any(ends(one.action, one.added, MAIN_SCENE) and one.place > (number,) for one in chain([entry], since)):
                yield number


def _standing_since(timeline: Timeline, number: int, moved: Sequence[CorrectedEntry]) -> Iterator[Entry]:
    """Yield the entries after `number` that hold their places once the statuses in `moved` apply."""
    amendments, statuses = timeline.story(number).amendments, {one.entry.number: one.status for one in moved}
    later = timeline.stream.entries(number, timeline.head)
    return (one for one in later if statuses.get(one.number, amendments.status(one.number)) in IN_STORY)


def lapsed(requests: dict[int, WaitingRequest], state: State) -> dict[int, Lapse]:
    """Return why each request has lapsed, for those whose seat has ended or whose character has changed player."""
    seated = {fold(person.name): person.since for person in state.group.seats}
    found: dict[int, Lapse] = {}
    for number, request in requests.items():
        character = state.characters.get(request.who)
        if seated.get(fold(request.seat), number) >= number:
            found[number] = "seat"
        elif character and fold(character.traits.player) != fold(request.seat):
            found[number] = "player"
    return found
