"""Who has a seat, and what a viewer could record."""

from vitae_ledger.answers import SeatView
from vitae_ledger.commands.catalogue import CATALOGUE
from vitae_ledger.ledger.names import fold
from vitae_ledger.reading.sight import Sight


def seats(sight: Sight, *, only_their_own: bool = False) -> list[SeatView]:
    viewer, state = sight.viewer, sight.sources.history.present()
    played: dict[str, list[str]] = {}
    owned = [character for character in state.characters.values() if character.traits.player]
    owned = list(filter(viewer.owns, owned)) if only_their_own else owned
    for view in sight.views(owned, state, sight.sources.now):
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


def offers(sight: Sight) -> dict[str, list[str]]:
    viewer, state = sight.viewer, sight.known_state()
    if viewer.role == "table":
        return {"": ["dispute"]}
    commands = [c for c in CATALOGUE.values() if not c.from_file and (viewer.sees_everything or c.players != "never")]
    for_characters = [command for command in commands if command.takes_a_character]
    return {"": [command.name for command in commands if not command.takes_a_character]} | {
        who: [command.name for command in for_characters if command.offered(character, state)]
        for who, character in state.characters.items()
        if viewer.sees_everything or viewer.owns(character)
    }
