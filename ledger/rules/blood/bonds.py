"""The blood bonds that follow from drinks and deaths."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from vitae_ledger.ledger.rules.spans import later

# Where in the story something happened. Only its order matters here.
Place = tuple[int, ...]
FULL_BOND = 3
# A step lasts this many months, less the thrall's Willpower.
_MONTHS = 12


class Drink(NamedTuple):
    thrall: str
    regnant: str
    entry: int
    place: Place
    date: datetime.date
    willpower: int  # The thrall's rating then.
    by_a_ghoul: bool = False
    # The nights for which a ghoul's vitae keeps its bond from fading. None while that may be for ever.
    kept_for: int | None = 0

    def fades_on(self, steps: int) -> datetime.date | None:
        """When so many steps have gone. Each is counted from the start, so that a short month costs no days."""
        if self.kept_for is None:
            return None
        start = self.date + datetime.timedelta(self.kept_for)
        return later(start, steps * max(1, _MONTHS - self.willpower), "months")


class Death(NamedTuple):
    who: str
    entry: int
    place: Place


class BloodBond(NamedTuple):
    thrall: str
    regnant: str
    step: int
    fades_on: datetime.date | None  # The night on which the next step goes.


class _Kept(NamedTuple):
    """A bond as its last drink left it."""

    step: int
    drink: Drink

    def on(self, night: datetime.date) -> BloodBond | None:
        drink = self.drink
        for step in range(self.step, 0, -1):
            fades_on = drink.fades_on(self.step - step + 1)
            if fades_on is None or night < fades_on:
                return BloodBond(drink.thrall, drink.regnant, step, fades_on)
        return None


def bonds_of(drinks: Iterable[Drink], deaths: Iterable[Death], tonight: datetime.date) -> list[BloodBond]:
    """The bonds that hold tonight. One that a death has ended stays ended, though the regnant be brought back."""
    kept, _ = _follow(drinks, deaths)
    return [bond for regnants in kept.values() for one in regnants.values() if (bond := one.on(tonight))]


def steps_reached(drinks: Iterable[Drink], deaths: Iterable[Death]) -> dict[int, int]:
    """By the entry of each drink that deepened a bond: the step that it took the bond to."""
    return _follow(drinks, deaths)[1]


def _follow(drinks: Iterable[Drink], deaths: Iterable[Death]) -> tuple[dict[str, dict[str, _Kept]], dict[int, int]]:
    """The bonds as their last drinks left them, by thrall and regnant, and the steps that were reached on the way."""
    kept: dict[str, dict[str, _Kept]] = defaultdict(dict)
    reached: dict[int, int] = {}
    story: list[Drink | Death] = [*drinks, *deaths]
    # The sort is stable, so a drink comes before a death in the same entry.
    for happening in sorted(story, key=attrgetter("place")):
        if isinstance(happening, Drink):
            former = kept[happening.thrall].get(happening.regnant)
            held = former and former.on(happening.date)
            kept[happening.thrall] = _after(happening, kept[happening.thrall])
            now = kept[happening.thrall].get(happening.regnant)
            if now and now.drink is happening and now.step > (held.step if held else 0):
                reached[happening.entry] = now.step
        else:
            for regnants in kept.values():
                regnants.pop(happening.who, None)
    return kept, reached


def _after(drink: Drink, regnants: dict[str, _Kept]) -> dict[str, _Kept]:
    """One thrall's bonds, by regnant."""
    steps = {regnant: bond.step for regnant, one in regnants.items() if (bond := one.on(drink.date))}
    step = steps.pop(drink.regnant, 0)
    if FULL_BOND in steps.values():
        return regnants
    if not step or regnants[drink.regnant].drink.date != drink.date:
        step = min(step + 1, FULL_BOND)
    others = {} if step == FULL_BOND else {regnant: regnants[regnant] for regnant in steps}
    return others | {drink.regnant: _Kept(step, drink)}
