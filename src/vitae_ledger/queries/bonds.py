"""Blood bonds, from the drinks that a viewer can see."""

from collections.abc import Collection

from vitae_ledger.answers import Bond
from vitae_ledger.ledger import names
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.projections.bonds import BloodBond, bonds_of
from vitae_ledger.queries.reader import Reader
from vitae_ledger.visibility.characters import shows_wounds
from vitae_ledger.visibility.facts import Point


def held(reader: Reader, thralls: Collection[str], state: State, point: Point) -> list[BloodBond]:
    """A player knows only the bonds in which their own character is the thrall."""
    thralls = [who for who in thralls if reader.clearance.owns(who)]
    if not thralls:
        return []
    with reader.source.queries() as queries:
        drinks = [drink for drink in queries.drinks(thralls) if drink.place < point.place and drink.entry <= point.head]
        deaths = queries.deaths({drink.regnant for drink in drinks}) if drinks else []
    seen = {n for n, got in reader.got([drink.entry for drink in drinks]).items() if got in ("whole", "own-part")}
    reader.loader.characters(drink.regnant for drink in drinks)
    facts = reader.loader.facts
    known_deaths = (
        death
        for death in deaths
        if death.place < point.place and (dead := facts.character(death.who)) and shows_wounds(reader.clearance, dead)
    )
    return bonds_of((drink for drink in drinks if drink.entry in seen), known_deaths, state.clock.date)


def bonds(reader: Reader, name: str | None) -> list[Bond]:
    state = reader.present
    who = None if name is None else names.find(name, reader.names(state.characters.values()))
    found = held(reader, state.characters, state, reader.now)
    reader.loader.characters({bond.regnant for bond in found})
    listed = (
        Bond(reader.name(bond.thrall), reader.name(bond.regnant), bond.step, bond.fades_on)
        for bond in found
        if who in (None, bond.thrall, bond.regnant)
    )
    return sorted(listed, key=lambda bond: (names.fold(bond.thrall), names.fold(bond.regnant)))
