"""Falling into torpor, rising from it, and dying: the consequences that many other rules share."""

import datetime

from msgspec.structs import replace

from vitae_ledger.ledger.rules import spans
from vitae_ledger.ledger.rules.events import (
    ConditionEnded,
    DamageTaken,
    Died,
    FinalDeath,
    Healed,
    TorporEnded,
    TorporEntered,
)
from vitae_ledger.ledger.rules.ruling import Ruling
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import PARALYZED, Torpor, TorporCause
from vitae_ledger.ledger.rules.track import Track


def torpor_of(rules: Rules, length: str, cause: TorporCause, since: datetime.date) -> Torpor:
    """Return a torpor that begins on `since`, with the night that it may end.

    A voluntary torpor lasts half its `length`.
    """
    if cause == "hunger" and rules.hunger_torpor == "until-fed":
        return Torpor(cause, since, length, None)
    days = (spans.later(since, *spans.parse(length)) - since).days
    if cause == "voluntary":
        days = (days + 1) // 2
    return Torpor(cause, since, length, since + datetime.timedelta(days))


def new_torpor(ruling: Ruling, who: str, cause: TorporCause, since: datetime.date | None = None) -> Torpor:
    """Return a torpor of the length for the character's Humanity or Path. It starts tonight, by default."""
    length = ruling.rules.torpor[str(ruling[who].traits.humanity)]
    return torpor_of(ruling.rules, length, cause, since or ruling.tonight)


def fall_into_torpor(
    ruling: Ruling, who: str, cause: TorporCause, since: datetime.date | None = None, *, already_down: bool = False
) -> None:
    """Put the character into a `new_torpor`. `already_down` is as for `Torpor`."""
    ruling.emit(TorporEntered(who, replace(new_torpor(ruling, who, cause, since), already_down=already_down)))


def collapse_if_spent(ruling: Ruling, who: str, cause: TorporCause, since: datetime.date | None = None) -> None:
    """Put the character into torpor if they are an Incapacitated vampire with no blood, and the rules say so."""
    character = ruling[who]
    spent = character.blood == 0 and character.vampire and character.incapacitated
    if spent and ruling.rules.empty_pool_torpor and not character.torpor and not character.dead:
        fall_into_torpor(ruling, who, cause, since, already_down=cause == "hunger")


def fill_with_lethal(ruling: Ruling, who: str, boxes: int) -> None:
    """Mark lethal damage in the empty boxes among the character's first `boxes`, as torpor's own wounds."""
    if (empty := boxes - ruling[who].track.marked) > 0:
        ruling.emit(DamageTaken(who, "lethal", empty, empty, Track(lethal=empty), source="torpor"))


def rise(ruling: Ruling, who: str) -> None:
    """End the character's torpor. The Incapacitated heal one level, and the rules may leave the others Crippled."""
    sleeper = ruling[who]
    ruling.emit(TorporEnded(who))
    if sleeper.incapacitated:
        ruling.emit(Healed(who, sleeper.track - sleeper.track.fitted(sleeper.boxes - 1), "rising"))
    elif ruling.rules.rises == "crippled":
        fill_with_lethal(ruling, who, sleeper.boxes - 1)


def die(ruling: Ruling, who: str, on: datetime.date | None = None) -> None:
    """Kill the character: Final Death for a vampire, and for the living a death `on` a date, by default tonight."""
    victim = ruling[who]
    if not victim.vampire:
        ruling.emit(Died(who, on or ruling.tonight))
    elif victim.traits.embraced is None:
        ruling.emit(FinalDeath(who))
    else:
        old = ruling.tonight.year - victim.traits.embraced >= ruling.rules.ash_after_years
        ruling.emit(FinalDeath(who, remains="ash" if old else "corpse"))
    if PARALYZED in victim.conditions:
        ruling.emit(ConditionEnded(who, PARALYZED))
