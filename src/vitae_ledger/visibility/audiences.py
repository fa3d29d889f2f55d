"""The few players who may read something otherwise than the table does. All the others can share its reading."""

from collections.abc import Iterable

from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import Event
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.facts import involved
from vitae_ledger.visibility.getting import Getting
from vitae_ledger.visibility.viewer import Viewer


def viewers_of(table: Getting, entries: Iterable[Entry]) -> list[Getting]:
    """The table, and then each player who may read these otherwise."""
    facts, group = table.clearance.facts, table.clearance.viewer.group
    players = (Viewer.player(name, group) for name in sorted(players_in(table.clearance, entries)))
    return [table, *(Getting(Clearance(facts, one)) for one in players if not (one.person and one.person.storyteller))]


def players_in(table: Clearance, entries: Iterable[Entry], events: Iterable[Event] = ()) -> set[str]:
    """Folded names, seated or not. `events` are those that corrections have brought."""
    facts, players = table.facts, _in_unseen_scenes(table)
    ids = {event.who for event in events}
    for entry in facts.lineage(entries):
        ids |= involved(entry)
        ids.update(who for step in facts.steps.get(entry.number, ()) for who, _, _ in step.changed())
        players.add(fold(entry.seat))
        if table.access(entry) != "whole":
            players.update(_player_of(table, who) for who in (*entry.subjects, entry.added.attacker))
    return players.union(*(players_of(table, who) for who in ids if who)) - {""}


def players_of(table: Clearance, who: str) -> set[str]:
    """Likewise, for a character."""
    facts = table.facts
    givers = [facts.entries[number] for numbers in facts.givers.get(who, {}).values() for number in numbers]
    players = {fold(entry.seat) for entry in facts.lineage(givers)}
    sees_less = table.extent(who) != "whole" or not all(map(table.sees_wholly, givers))
    if sees_less or who in facts.present.secrecy.characters:
        players.add(_player_of(table, who))
    character = facts.character(who)
    return (players | _in_unseen_scenes(table) if character and character.scene else players) - {""}


def _in_unseen_scenes(table: Clearance) -> set[str]:
    facts = table.facts
    unseen = (facts.entries[openings[0]] for scene, openings in facts.openings.items() if not table.sees_scene(scene))
    return {_player_of(table, who) for opening in unseen for who in table.cast_of(opening)}


def _player_of(table: Clearance, who: str) -> str:
    character = table.facts.character(who)
    return fold(character.traits.player) if character else ""
