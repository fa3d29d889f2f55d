"""Blood bonds, from the drinks that a viewer can see."""

import datetime
from collections.abc import Collection, Iterator
from itertools import zip_longest

from vitae_ledger.answers import Bond
from vitae_ledger.ledger import names
from vitae_ledger.ledger.format.entries import MILESTONE, milestone_before
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.blood.bonds import BloodBond, Drink, bonds_of
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.rules.wounds.living import vitae_nights_left
from vitae_ledger.loading import life
from vitae_ledger.projections.queries import Search
from vitae_ledger.queries.reader import Reader
from vitae_ledger.visibility.characters import shows_wounds
from vitae_ledger.visibility.facts import Point

_CAN_EMPTY_A_POOL = (e.BloodSpent, e.BloodDrained, e.VitaeFaded, e.Adjusted, e.TraitsChanged)


def known_bonds(reader: Reader, thralls: Collection[str], state: State, point: Point) -> list[BloodBond]:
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
    by_thrall: dict[str, list[Drink]] = {}
    for drink in (drink for drink in drinks if drink.entry in seen):
        by_thrall.setdefault(drink.thrall, []).append(drink)
    known_drinks = (drink for own in by_thrall.values() for drink in _kept_by_vitae(reader, own, state, point))
    return bonds_of(known_drinks, known_deaths, state.clock.date)


def _kept_by_vitae(reader: Reader, drinks: list[Drink], state: State, point: Point) -> Iterator[Drink]:
    """One thrall's drinks. A ghoul's begins to fade when their pool is empty, or they drink from someone else."""
    who, source = drinks[0].thrall, reader.source
    milestones = _where_the_pool_may_empty(reader, who, point) if any(one.by_a_ghoul for one in drinks) else set()
    for drink, then in zip_longest(drinks, drinks[1:]):
        renewed = then and then.regnant == drink.regnant and then.date < (drink.fades_on(1) or then.date)
        if renewed or not drink.by_a_ghoul:
            yield drink
            continue
        end, first = Point(then.place, point.head) if then else point, milestone_before(drink.place[0])
        top = min(end.place[0], point.head)
        stories = (
            (source.story(m + 1, min(m + MILESTONE, top), point.head), m + MILESTONE >= top)
            for m in sorted({first, *milestones})
            if first <= m < top
        )
        nights = (
            life.out_of_vitae(story, who, drink.place, end if is_last else Point(end.place, end.head))
            for story, is_last in stories
        )
        night = next(filter(None, nights), None) or (then.date if then else _will_be_empty(state, who))
        yield drink._replace(kept_for=(night - drink.date).days if night else None)


def _where_the_pool_may_empty(reader: Reader, who: str, point: Point) -> set[int]:
    """Milestones, so that the years in which a ghoul is kept and idle are never read."""
    search = Search(subjects=[who], events=[kind.__name__ for kind in _CAN_EMPTY_A_POOL])
    with reader.source.queries() as queries:
        numbers = [number for number, _, _ in queries.journal(search, 0, point.head + 1, point.head, True)]
    return {milestone_before(entry.place[0]) for entry in reader.history.stream.numbered(numbers).values()}


def _will_be_empty(state: State, who: str) -> datetime.date | None:
    left = vitae_nights_left(state.rules, state.characters[who])
    return None if left is None else state.clock.date + datetime.timedelta(left)


def bonds(reader: Reader, name: str | None) -> list[Bond]:
    state = reader.present
    who = None if name is None else names.find(name, reader.names(state.characters.values()))
    found = known_bonds(reader, state.characters, state, reader.now)
    reader.loader.characters({bond.regnant for bond in found})
    listed = (
        Bond(reader.name(bond.thrall), reader.name(bond.regnant), bond.step, bond.fades_on)
        for bond in found
        if who in (None, bond.thrall, bond.regnant)
    )
    return sorted(listed, key=lambda bond: (names.fold(bond.thrall), names.fold(bond.regnant)))
