"""Who has a seat, and what a viewer could record."""

from vitae_ledger.answers import SeatView
from vitae_ledger.commands.catalogue import CATALOGUE
from vitae_ledger.ledger.names import fold
from vitae_ledger.queries.reader import Reader


def seats(reader: Reader, *, only_their_own: bool = False) -> list[SeatView]:
    viewer, state = reader.viewer, reader.present
    played: dict[str, list[str]] = {}
    owned = [character for character in state.characters.values() if character.traits.player]
    owned = list(filter(viewer.owns, owned)) if only_their_own else owned
    for view in reader.views(owned, state, reader.now):
        player = viewer.seat if viewer.owns(state.characters[view.id]) else view.player
        played.setdefault(fold(player or ""), []).append(view.name)
    return [
        SeatView(
            name=person.name,
            role="storyteller" if person.storyteller else "player",
            trusted=person.trusted,
            characters=played.get(fold(person.name), []),
            discord=person.discord if viewer.sees_everything else "",
        )
        for person in state.group.seats
        if not only_their_own or person == viewer.person
    ]


def offers(reader: Reader, scene: str | None = None) -> dict[str, list[str]]:
    viewer = reader.viewer
    if viewer.role == "table":
        return {"": ["dispute"]}
    stage = None if scene is None else reader.stage(scene)
    cast = stage.state.characters if stage else reader.present.characters
    reader.loader.characters(cast)
    state = reader.known_state(list(filter(reader.clearance.owns, cast)), stage)
    commands = [c for c in CATALOGUE.values() if not c.from_file and (viewer.sees_everything or c.players != "never")]
    for_characters = [command for command in commands if command.takes_a_character]
    return {"": [command.name for command in commands if not command.takes_a_character]} | {
        who: [command.name for command in for_characters if command.offered(character, state)]
        for who, character in state.characters.items()
    }
