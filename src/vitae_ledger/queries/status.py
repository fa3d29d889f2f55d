"""Reading characters: health tracks, the torpor countdown, awakenings and blood bonds."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from vitae_ledger.answers import Attempt, Status
from vitae_ledger.ledger import names
from vitae_ledger.ledger.errors import Refusal, UnknownName
from vitae_ledger.ledger.format.entries import Place
from vitae_ledger.ledger.rules.events import AwakeningAttempted
from vitae_ledger.ledger.rules.state import MAIN_SCENE, Character, State
from vitae_ledger.loading.projected import At
from vitae_ledger.queries.bonds import known_bonds
from vitae_ledger.queries.reader import Reader
from vitae_ledger.visibility.facts import Point

Attempts = list[tuple[int, AwakeningAttempted]]


def find(reader: Reader, name: str, state: State) -> Character:
    return state.characters[names.find(name, reader.names(state.characters.values()))]


def _meant(name: str, known: dict[str, str]) -> set[str]:
    """Everyone who has gone by the one name that `name` means: the retired can share theirs."""
    if len(found := names.matches(name, known)) == 1:
        return set(found)
    folded = names.find(name, {names.fold(full): full for full in known.values()})
    return {who for who, full in known.items() if names.fold(full) == folded}


def _retired_called(reader: Reader, name: str) -> dict[str, str]:
    with reader.source.queries() as queries:
        retired = queries.called(names.fold(name).split())
    return reader.names(retired)


def ever_called(reader: Reader, name: str, then: State | None = None) -> set[str]:
    """The character in play by that name, or else those who once were."""
    then = then or reader.present
    known = reader.names(then.characters.values())
    if not names.matches(name, known):
        known |= _retired_called(reader, name)
    if not names.matches(name, known):
        with reader.source.queries() as queries:
            everyone = queries.names()
        erased = names.matches(name, everyone)
        reader.loader.characters(erased)
        in_view = {who: reader.name(who) for who in erased if reader.clearance.extent(who)}
        known = everyone if reader.viewer.sees_everything else known | in_view
    return _meant(name, known)


def _status(reader: Reader, state: State, point: Point, characters: Collection[Character]) -> Status:
    clock, views = state.clock, reader.views(characters, state, point)
    scenes = [replace(side, order=reader.order(state, key)) for key, side in reader.scenes(state).items()]
    if point.place >= reader.now.place:
        scenes += (replace(one.scene, order=reader.order(one.state, key)) for key, one in reader.past_scenes().items())
    order = reader.order(state, MAIN_SCENE)
    return Status(reader.source.title, clock.date, clock.session, clock.turn, views, scenes, order=order)


def of_everyone(reader: Reader) -> Status:
    state, point = reader.once("present", lambda: reader.source.state(None, as_seen=False))
    return _status(reader, state, point, state.characters.values())


def status(
    reader: Reader,
    wanted: Sequence[str],
    player: str | None,
    scene: str | None,
    at: At,
    as_seen: bool,
    with_retired: bool,
) -> Status:
    stage = reader.stage(scene) if scene is not None and at is None else None
    state, point = (
        stage[:2] if stage and stage.scene.past else reader.source.state(at, as_seen, with_retired=with_retired)
    )
    characters = [*state.characters.values(), *(c for c in state.gone.values() if c and with_retired)]
    if wanted:
        known, meant = reader.names(characters), set[str]()
        for name in wanted:
            try:
                meant |= _meant(name, known)
            except UnknownName:
                retired = _retired_called(reader, name) if at is None and not with_retired else {}
                for who in names.matches(name, retired):
                    raise Refusal(f"{retired[who]} has retired.", "retired", "{all} shows the retired.") from None
                raise
        characters = [character for character in characters if character.id in meant]
    if scene is not None:
        scenes = reader.scenes(state)
        titles = {key: view.title for key, view in scenes.items()}
        chosen = stage.scene.id if stage else names.find(scene, titles, "side scene")
        cast = [c for c in characters if c.scene == chosen]
        found = replace(
            _status(reader, state, point, cast), turn=scenes[chosen].turn, order=reader.order(state, chosen)
        )
        found = (
            replace(found, scenes=[replace(stage.scene, order=found.order)]) if stage and stage.scene.past else found
        )
    else:
        found = _status(reader, state, point, characters)
    if player is None:
        return found
    # A player knows which are their own, though the text that says so be private.
    own = reader.viewer.is_called(player) and not reader.viewer.sees_everything
    played = [
        v
        for v in found.characters
        if (reader.clearance.owns(v.id) if own else names.fold(v.player or "") == names.fold(player))
    ]
    return replace(found, characters=played)


def countdown(reader: Reader, name: str | None, at: At, as_seen: bool) -> Status:
    state, point = reader.source.state(at, as_seen)
    characters = state.characters.values() if name is None else [find(reader, name, state)]
    sleepers = [c for c in characters if c.torpor and reader.clearance.extent(c.id) == "whole"]
    found = _status(reader, state, point, sleepers)
    bonded = {bond.thrall for bond in known_bonds(reader, [view.id for view in found.characters], state, point)}
    return replace(found, dreamers=[view.id for view in found.characters if view.id in bonded])


def awakenings(reader: Reader, name: str | None, at: At, as_seen: bool) -> list[Attempt]:
    then, point = reader.source.state(at, as_seen)
    found = attempts(reader, point.place) if point.head >= reader.now.head else _attempts_as_of(reader, point.head)
    meant = None if name is None else ever_called(reader, name, then)
    return attempts_seen(reader, [(n, event) for n, event in found if meant is None or event.who in meant], then)


def attempts(reader: Reader, before: Place | None = None, newest: int | None = None) -> Attempts:
    with reader.source.queries() as queries:
        return queries.attempts(before, newest)


def attempts_seen(reader: Reader, found: Attempts, then: State) -> list[Attempt]:
    reader.loader.characters({event.who for _, event in found})
    got = reader.got([number for number, event in found if reader.clearance.extent(event.who) == "whole"])
    return [
        Attempt(number, e.who, reader.name(e.who, then), e.date, list(e.dice), e.successes, e.result)
        for number, e in found
        if got.get(number) == "whole"
    ]


def _attempts_as_of(reader: Reader, head: int) -> Attempts:
    with reader.source.queries() as queries:
        numbers = queries.awakening_entries(head)
    stream = reader.history.stream
    amendments = reader.source.amendments(numbers or [head], head)
    entries = sorted(map(amendments.corrected, stream.numbered(numbers).values()), key=lambda c: c.entry.place)
    return [(c.entry.number, e) for c in entries for e in c.happened if isinstance(e, AwakeningAttempted)]
