"""Computing blood bonds from the story's drinks, deaths and stated bonds. Bonds are not part of the state."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from vitae_ledger.ledger.rules.spans import later

# An entry's place in the story. Only its sort order matters here.
Place = tuple[int, ...]
FULL_BOND = 3
# A step lasts this many months, less the thrall's Willpower.
_MONTHS = 12


class Drink(NamedTuple):
    """One drink of a vampire's blood: the `thrall` drank from the `regnant`."""

    thrall: str
    regnant: str
    entry: int
    place: Place
    date: datetime.date
    willpower: int  # The thrall's rating at the time.
    by_a_ghoul: bool = False  # Whether the thrall was living, and not a vampire, at the time.
    # The nights for which a ghoul's vitae keeps the bond from fading. None if that may be for ever.
    kept_for: int | None = 0
    # For a bond that the Storyteller states: its step. The statement counts as a drink that reached that step.
    stated: int | None = None

    def fades_on(self, steps: int) -> datetime.date | None:
        """Return the night by which the bond has lost `steps` steps, or None if it is not fading.

        Each step is counted from the start, so that a short month costs no days.
        """
        if self.kept_for is None:
            return None
        start = self.date + datetime.timedelta(self.kept_for)
        return later(start, steps * max(1, _MONTHS - self.willpower), "months")


class Death(NamedTuple):
    """A character's death, which ends every bond that has them as its regnant."""

    who: str
    entry: int
    place: Place


class BloodBond(NamedTuple):
    thrall: str
    regnant: str
    step: int
    fades_on: datetime.date | None  # The night on which the bond next loses a step.


class _BondAtLastDrink(NamedTuple):
    """A bond's step just after its latest drink, from which its step on any later night follows."""

    step: int
    drink: Drink

    def step_on(self, night: datetime.date) -> int:
        for gone in range(self.step):
            fades_on = self.drink.fades_on(gone + 1)
            if fades_on is None or night < fades_on:
                return self.step - gone
        return 0

    def on(self, night: datetime.date) -> BloodBond | None:
        """Return the bond as it stands on `night`, or None if it has faded away."""
        drink, step = self.drink, self.step_on(night)
        return BloodBond(drink.thrall, drink.regnant, step, drink.fades_on(self.step - step + 1)) if step else None


def bonds_of(drinks: Iterable[Drink], deaths: Iterable[Death], tonight: datetime.date) -> list[BloodBond]:
    """Return the bonds that hold tonight. A bond that a death ended stays ended, even if the regnant is revived."""
    kept, _ = _replay_bonds(drinks, deaths)
    return [bond for regnants in kept.values() for one in regnants.values() if (bond := one.on(tonight))]


def steps_reached(drinks: Iterable[Drink], deaths: Iterable[Death]) -> dict[int, int]:
    """Return the step that each drink took its bond to, by entry number, for the drinks that deepened a bond."""
    return _replay_bonds(drinks, deaths)[1]


def _replay_bonds(
    drinks: Iterable[Drink], deaths: Iterable[Death]
) -> tuple[dict[str, dict[str, _BondAtLastDrink]], dict[int, int]]:
    """Replay drinks and deaths in story order.

    Return the bonds by thrall and regnant, and by entry number the step that each deepening drink reached.
    """
    kept: dict[str, dict[str, _BondAtLastDrink]] = defaultdict(dict)
    reached: dict[int, int] = {}
    story: list[Drink | Death] = [*drinks, *deaths]
    # The sort is stable, so a drink comes before a death in the same entry.
    for happening in sorted(story, key=attrgetter("place")):
        if not isinstance(happening, Drink):
            for regnants in kept.values():
                regnants.pop(happening.who, None)
        elif step := _apply_drink(happening, kept[happening.thrall]):
            reached[happening.entry] = step
    return kept, reached


def _apply_drink(drink: Drink, regnants: dict[str, _BondAtLastDrink]) -> int:
    """Update one thrall's bonds, `regnants`, with a drink. Return the new step if it deepens a bond, or else 0.

    A second drink on one night deepens nothing, nor does a drink while the thrall is fully bound to another. Reaching a
    full bond breaks all the others.
    """
    former = regnants.pop(drink.regnant, None)
    held = former.step_on(drink.date) if former else 0
    if drink.stated is not None:
        step = drink.stated
    elif (former and held and former.drink.date == drink.date) or _is_fully_bound(regnants, drink.date):
        step = held
    else:
        step = min(held + 1, FULL_BOND)
    if step == FULL_BOND and (step > held or drink.stated):
        regnants.clear()
    if step:
        regnants[drink.regnant] = _BondAtLastDrink(step, drink)
    return step if step > held else 0


def _is_fully_bound(regnants: dict[str, _BondAtLastDrink], night: datetime.date) -> bool:
    return any(one.step == FULL_BOND and one.step_on(night) == FULL_BOND for one in regnants.values())
