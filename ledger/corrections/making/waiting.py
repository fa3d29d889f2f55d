"""Which requests wait, and how a new entry changes that."""

from collections.abc import Iterable

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.amendments import CorrectedEntry
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.cache import cached
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.pending import Lapse, Pending
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import SceneEnded
from vitae_ledger.ledger.rules.fights.attacks import Attack
from vitae_ledger.ledger.rules.reviews import Decline, Undo
from vitae_ledger.ledger.rules.state import MAIN_SCENE, State, Waiting


def waiting(history: AsSeen) -> dict[int, Waiting]:
    """By number. In a chronicle with older requests and no newer entry, that takes one pass over all of it."""
    present = history.present()
    if present.inbox.waiting is None:
        amendments = cached(history, 1).amendments
        requests = (entry for entry in history.stream.entries(0, history.head) if entry.request)
        return {one.number: _as_waiting(one, present) for one in requests if not amendments.settlement(one)}
    return present.inbox.waiting


def _as_waiting(request: Entry, state: State) -> Waiting:
    who = getattr(request.action, "who", "")
    scene = request.held_in or (state.characters[who].scene if who in state.characters else MAIN_SCENE)
    return Waiting(request.seat, who, scene, isinstance(request.action, Attack))


def pending_after(history: AsSeen, entry: Entry, after: State, moved: Iterable[CorrectedEntry]) -> Pending | None:
    """`moved` are the entries that it takes out or brings back. None if it leaves all as it is."""
    before, pending = history.present() if history.head else after, entry.pending or Pending()
    known = before.inbox.waiting is not None
    waits = {} if known else waiting(history)
    reopened, settles = _reopened(history, moved) if isinstance(entry.action, Undo) else ([], [])
    waits |= {request.number: _as_waiting(request, after) for request in ([entry] if entry.request else reopened)}
    if entry.approves or isinstance(entry.action, Decline):
        settles.append(entry.reviews or 0)
    ended, lapses = _scenes_ended(entry), {}
    if not known or ended or entry.correction or entry.action.reads_the_roster or after.group is not before.group:
        still = {number: one for number, one in ((before.inbox.waiting or {}) | waits).items() if number not in settles}
        lapses = lapsed(still, after, ended, discarded=isinstance(entry.action, Undo))
    pending = replace(pending, waits=waits, settles=tuple(settles), lapses=lapses)
    return None if known and pending == Pending() else pending


def _reopened(history: AsSeen, moved: Iterable[CorrectedEntry]) -> tuple[list[Entry], list[int]]:
    """The requests that wait again, and the numbers of those that no longer do."""
    statuses = {one.entry.number: one.status for one in moved}
    asked = {number for one in moved for number in ([one.entry.number] if one.entry.request else one.entry.settles)}
    if not asked:
        return [], []
    amendments = cached(history, min(asked)).amendments

    def is_undone(number: int) -> bool:
        return statuses.get(number, amendments.status(number)) == "undone"

    again = {n for n in asked if not is_undone(n) and all(is_undone(by.number) for by in amendments.answers.get(n, ()))}
    return list(history.stream.numbered(again).values()), sorted(asked - again)


def _scenes_ended(entry: Entry) -> set[str]:
    pending = entry.pending or Pending()
    ended = {event.scene for event in entry.events if isinstance(event, SceneEnded) and not entry.put_at}
    return (ended | {scene.id for scene in pending.closes}) - {scene.id for scene in pending.opens}


def lapsed(
    requests: dict[int, Waiting], state: State, ended: Iterable[str] = (), *, discarded: bool = False
) -> dict[int, Lapse]:
    """An attack lapses when its scene ends, and any request when its scene is discarded."""
    seated = {fold(person.name): person.since for person in state.group.seats}
    found: dict[int, Lapse] = {}
    for number, request in requests.items():
        character = state.characters.get(request.who)
        if seated.get(fold(request.seat), number) >= number:
            found[number] = "seat"
        elif character and fold(character.traits.player) != fold(request.seat):
            found[number] = "player"
        elif request.scene in ended and (request.is_an_attack or discarded):
            found[number] = "scene"
    return found
