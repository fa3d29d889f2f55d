"""The queries about characters: their status, torpor, awakenings, wounds, blood, habits and bonds."""

from collections.abc import Sequence

from msgspec.structs import replace

from vitae_ledger.answers import AnyView, Attempt, Bond, BoxCause, Habits, Statement, Status, Why
from vitae_ledger.ledger import names
from vitae_ledger.ledger.errors import Refusal, UnknownName
from vitae_ledger.ledger.names import find, fold
from vitae_ledger.ledger.rules.blood.bonds import bonds_of
from vitae_ledger.ledger.rules.scenes import find_title
from vitae_ledger.ledger.rules.track import WORST_FIRST
from vitae_ledger.redacted import DEATH, STAKE, TORPOR, At, Moment, View


def _ids_named(name: str, known: dict[str, str]) -> set[str]:
    """Return the ids of all who bear the full name that the typed `name` matches. The retired can share a name."""
    if len(found := names.matches(name, known)) == 1:
        return set(found)
    folded = names.find(name, {names.fold(full): full for full in known.values()})
    return {who for who, full in known.items() if names.fold(full) == folded}


def ever_called(view: View, name: str, then: Moment) -> set[str]:
    """Return the ids that `name` means, trying the characters in play, then the retired, and then the erased."""
    known = then.names()
    for more in (view.retired_called, view.once_called):
        if not names.matches(name, known):
            known = more(name) | known
    return _ids_named(name, known)


def status_at(view: View, then: Moment, characters: list[AnyView]) -> Status:
    """Return the status at the moment `then`, with its visible side scenes and these `characters`."""
    scenes = [replace(side, order=then.order(key)) for key, side in then.scenes().items()]
    for past in view.past_scenes() if then.is_the_present else ():
        scenes += [replace(past.scene, order=past.order(past.scene.id))] if past.scene else []
    return Status(view.title, then.date, then.session, then.turn, characters, scenes, order=then.order())


def status(
    view: View, wanted: Sequence[str], player: str | None, scene: str | None, at: At, as_seen: bool, with_retired: bool
) -> Status:
    """Return the status now or `at` a past point, narrowed to the `wanted` names, a `player` or a side `scene`."""
    in_scene = view.moment_of_scene(scene) if scene is not None and at is None else None
    side = in_scene.scene if in_scene else None
    then = in_scene if in_scene and side and side.past else view.moment(at, as_seen=as_seen, with_retired=with_retired)
    meant = _named(view, wanted, then, hint=at is None and not with_retired) if wanted else None
    if scene is None:
        found = status_at(view, then, then.characters(meant))
    else:
        sides = then.scenes()
        side = side or sides[find_title(scene, {key: one.title for key, one in sides.items()})]
        found = status_at(view, then, then.characters(meant, side.id))
        found = replace(found, turn=side.turn, order=then.order(side.id))
        found = replace(found, scenes=[replace(side, order=found.order)]) if side.past else found
    if player is None:
        return found
    # A player knows which characters are their own, even if the text that says so is private.
    own = view.role == "player" and names.fold(view.seat) == names.fold(player)
    played = (
        v for v in found.characters if (view.owns(v.id) if own else names.fold(v.player or "") == names.fold(player))
    )
    return replace(found, characters=list(played))


def _named(view: View, wanted: Sequence[str], then: Moment, *, hint: bool) -> set[str]:
    """Return the ids that the `wanted` names mean. With `hint`, the refusal for a retired character says so."""
    known, meant = then.names(), set[str]()
    for name in wanted:
        try:
            meant |= _ids_named(name, known)
        except UnknownName:
            retired = view.retired_called(name) if hint else {}
            for who in names.matches(name, retired):
                raise Refusal(f"{retired[who]} has retired.", "retired", "{all} shows the retired.") from None
            raise
    return meant


def countdown(view: View, name: str | None, at: At, as_seen: bool) -> Status:
    """Return the status of the characters in torpor, with those who are blood bound listed as dreamers."""
    then = view.moment(at, as_seen=as_seen)
    who = None if name is None else names.find(name, then.names())
    sleepers = [one for one in then.sleepers() if who in (None, one.id)]
    bonded = {bond.thrall for bond in bonds_of(*then.drinks([one.id for one in sleepers]), then.date)}
    return replace(status_at(view, then, sleepers), dreamers=[one.id for one in sleepers if one.id in bonded])


def awakenings(view: View, name: str | None, at: At, as_seen: bool) -> list[Attempt]:
    """Return the attempts to awaken, by everyone or by one character."""
    then = view.moment(at, as_seen=as_seen)
    return then.attempts(None if name is None else ever_called(view, name, then))


# One character's past


def why(view: View, name: str, at: At, as_seen: bool) -> Why:
    """Return the entries that caused a character's wounds, torpor, staking and death."""
    then = view.moment(at, as_seen=as_seen)
    history = then.history(who := find(name, then.names()))
    causes = history.causes()
    marks = [(kind, cause) for (kind, _), cause in causes.items() if kind in WORST_FIRST]
    boxes = [
        BoxCause(cause.entry, cause.headline, box, history.level_of_box(box), severity)
        for box, (severity, cause) in enumerate(marks, 1)
    ]
    return Why(then.characters([who])[0], boxes, causes.get(TORPOR), causes.get(STAKE), causes.get(DEATH))


def habits(view: View, name: str) -> Habits:
    """Return a character's recent weapons and hunting roll. The character may exist only in a scene in the past."""
    known = {who: called for then in (*view.past_scenes(), view.now) for who, called in then.names().items()}
    return view.habits(find(name, known))


def statement(view: View, name: str, session: int | None, at: At, as_seen: bool) -> Statement:
    """Return each change to a character's blood pool, in one game session or in all."""
    then = view.moment(at, as_seen=as_seen)
    who = find(name, then.names())
    return Statement(then.characters([who])[0], then.history(who).statement(session, as_seen=as_seen))


def bonds(view: View, name: str | None) -> list[Bond]:
    """Return the blood bonds that the viewer knows of, or only those in which `name` is thrall or regnant."""
    known = view.now.names()
    who = None if name is None else find(name, known)
    listed = (
        Bond(view.name(bond.thrall), view.name(bond.regnant), bond.step, bond.fades_on)
        for bond in bonds_of(*view.now.drinks(known), view.now.date)
        if who in (None, bond.thrall, bond.regnant)
    )
    return sorted(listed, key=lambda bond: (fold(bond.thrall), fold(bond.regnant)))
