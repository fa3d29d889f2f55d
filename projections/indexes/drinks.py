"""The index of what blood bonds are computed from: who drank from whom, their traits at the time, and who has died."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from operator import attrgetter

from sqlalchemy import Boolean, Column, Index, Integer, Text

from vitae_ledger.ledger.format.entries import Entry, Place
from vitae_ledger.ledger.rules.blood.bonds import Death, Drink
from vitae_ledger.ledger.rules.events import (
    Adjusted,
    BloodDrained,
    BondStated,
    CharacterAdded,
    Died,
    Embraced,
    TraitsChanged,
)
from vitae_ledger.projections.indexes.calendar import date_at
from vitae_ledger.projections.indexes.journal import standing, story_order
from vitae_ledger.projections.projection import EventProjection, event_table
from vitae_ledger.projections.tables import Rows, Values, among, damaged, place_key, place_of

# Drinks from anyone who has a blood pool. `drinks_of` looks up whether the donor was then a vampire.
drinks = event_table(
    "drinks",
    Column("drinker", Text, nullable=False),
    Column("donor", Text, nullable=False),
    Column("stated", Integer),  # The step of a bond that the Storyteller states. NULL for a real drink.
    Index("drinks_by_drinker", "chronicle", "drinker"),
)
# The traits that bonds depend on. NULL where the entry left one alone.
bond_traits = event_table(
    "bond_traits",
    Column("vampire", Boolean),
    Column("willpower", Integer),
    Index("bond_traits_by_character", "chronicle", "who"),
)
deaths = event_table("deaths", Index("deaths_by_character", "chronicle", "who"))


class Drinks(EventProjection):
    table = drinks
    handles = (BloodDrained, Embraced, BondStated)

    def rows_of(self, event: BloodDrained | Embraced | BondStated, load_entry: Callable[[], Entry]) -> Iterator[Values]:
        if isinstance(event, Embraced):
            yield {"drinker": event.who, "donor": event.sire, "stated": None}
        elif isinstance(event, BondStated):
            yield {"drinker": event.who, "donor": event.regnant, "stated": event.step}
        elif event.points > 0 and (drinker := load_entry().subjects[0]) != event.who:
            yield {"drinker": drinker, "donor": event.who, "stated": None}


class BondTraits(EventProjection):
    table = bond_traits
    handles = (CharacterAdded, TraitsChanged)

    def rows_of(self, event: CharacterAdded | TraitsChanged, load_entry: object) -> Iterator[Values]:
        if isinstance(event, CharacterAdded):
            yield {"vampire": event.traits.kind == "vampire", "willpower": event.traits.willpower}
        elif event.changes.keys() & {"kind", "willpower"}:
            kind = event.changes.get("kind")
            yield {"vampire": kind and kind == "vampire", "willpower": event.changes.get("willpower")}


class Deaths(EventProjection):
    table = deaths
    handles = (Died, Adjusted)

    def rows_of(self, event: Died | Adjusted, load_entry: object) -> Iterator[Values]:
        if isinstance(event, Died) or event.dead:
            yield {}


def drinks_of(rows: Rows, thralls: Collection[str], before: Place) -> list[Drink]:
    """Return the standing drinks that `thralls` took from vampires before a place, and stated bonds, in story order."""
    own = drinks.c.place, drinks.c.drinker, drinks.c.donor, drinks.c.entry, drinks.c.stated
    query = standing(rows, drinks, *own, date_at(rows, drinks))
    found = sorted(rows.all(query.where(among(drinks.c.drinker, thralls), drinks.c.place < place_key(before))))
    if not found:
        return []
    # Matched here, since SQLite would read all of `bond_traits` for each drink.
    columns = bond_traits.c.place, bond_traits.c.who, bond_traits.c.vampire, bond_traits.c.willpower
    involved = among(bond_traits.c.who, {who for _, thrall, donor, *_ in found for who in (thrall, donor)})
    changes = deque(rows.all(standing(rows, bond_traits, *columns).where(involved).order_by(*story_order(bond_traits))))
    vampires, willpower, listed = dict[str, bool](), dict[str, int](), []
    for key, thrall, donor, entry, stated, date in found:
        while changes and changes[0][0] < key:
            _, who, vampire, rating = changes.popleft()
            vampires |= {} if vampire is None else {who: vampire}
            willpower |= {} if rating is None else {who: rating}
        if date is None or thrall not in willpower:
            raise damaged()
        if vampires.get(donor) or stated == 0:
            place, is_living = place_of(key), not vampires[thrall]
            listed.append(Drink(thrall, donor, entry, place, date, willpower[thrall], is_living, stated=stated))
    return listed


def deaths_of(rows: Rows, ids: Collection[str], before: Place) -> list[Death]:
    """Return these characters' standing deaths before a place, in story order, even if they were brought back since."""
    query = standing(rows, deaths, deaths.c.who, deaths.c.entry, deaths.c.place)
    query = query.where(among(deaths.c.who, ids), deaths.c.place < place_key(before))
    return sorted((Death(who, entry, place_of(key)) for who, entry, key in rows.all(query)), key=attrgetter("place"))
