"""Drinking blood: offstage, from a pool, or from a living body."""

from math import ceil
from typing import Self

from msgspec.structs import replace

from vitae_ledger.ledger.errors import Refusal, UnknownName
from vitae_ledger.ledger.limits import Count, Key
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.blood.collapse import die, rise
from vitae_ledger.ledger.rules.blood.spending import require_blood_pool
from vitae_ledger.ledger.rules.events import (
    BloodDrained,
    BloodGained,
    CareChanged,
    DamageTaken,
    NothingHappened,
    VitaeAged,
)
from vitae_ledger.ledger.rules.ruling import CharacterAction, Finder, Ruling, TwoCharacterAction
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character


class Feed(CharacterAction, frozen=True, tag="feed"):
    """Drinks up to `points` of blood, as far as the pool has room: offstage, or from a `donor` in the chronicle."""

    points: Count
    donor: Key | None = None

    @property
    def subjects(self) -> tuple[str, ...]:
        return (self.who,) if self.donor is None else (self.who, self.donor)

    def bound(self, find: Finder) -> Self:
        action = super().bound(find)
        try:
            return action if self.donor is None else replace(action, donor=find(self.donor))
        except UnknownName as unknown:
            remedy = "For a vessel who is not in the chronicle, leave out {from}, and say who it was in {note}."
            raise UnknownName(unknown.cause, unknown.typed, remedy) from None

    def decide(self, ruling: Ruling) -> None:
        drinker = require_blood_pool(ruling, self.who)
        points = min(self.points, _room_in_pool(ruling, drinker))
        if self.donor is None:
            _swallow(ruling, drinker, points)
            _renew_vitae(ruling, drinker)
            return
        donor = _require_donor(ruling, drinker, self.donor)
        if ruling.first_hearing and not drinker.vampire and not donor.has_a_pool(ruling.rules):
            raise Refusal(
                f"{drinker.name} is a {drinker.traits.kind}, and needs a vampire's blood. "
                f"{donor.name} is a {donor.traits.kind}.",
                "not_vitae",
                "Name a vampire, or leave out {from}.",
                name=drinker.name,
                donor=donor.name,
            )
        if not drinker.vampire and donor.vampire:
            points = max(1, points)
        _drink(ruling, drinker, donor, _capped_drink(ruling, drinker, donor, points))
        if donor.vampire and not points:
            ruling.emit(NothingHappened(donor.id, "gives nothing, so this made no bond: `drain` goes past a full pool"))


class Drain(TwoCharacterAction, frozen=True, tag="drain"):
    """A vampire drinks from a `victim`, even past a full pool. By default they take all of the victim's blood."""

    victim: Key
    points: Count | None = None

    second_character = "victim"

    def decide(self, ruling: Ruling) -> None:
        drinker = ruling.vampire(self.who, "drain a victim", "A ghoul can `feed`.")
        victim = _require_donor(ruling, drinker, self.victim)
        if self.points is not None:
            _drink(ruling, drinker, victim, _capped_drink(ruling, drinker, victim, self.points))
        elif victim.vampire and not victim.blood:
            ruling.emit(NothingHappened(self.who, "finds no blood left to take"))
        else:
            _drink(ruling, drinker, victim, victim.blood + body_blood(ruling.rules, victim))


def _room_in_pool(ruling: Ruling, drinker: Character) -> int:
    return drinker.blood_pool(ruling.rules).pool - drinker.blood


def body_blood(rules: Rules, vessel: Character) -> int:
    """Return the blood points in a living character's body, not counting vitae in their pool. A vampire has none."""
    if vessel.vampire:
        return 0
    kind, track = vessel.kind(rules), vessel.track
    unhurt = kind.blood if kind.vitae or vessel.traits.max_blood is None else vessel.traits.max_blood
    if unhurt == "boxes":
        return vessel.boxes - track.marked + 1
    return max(1, unhurt - track.lethal - track.aggravated)


def _can_be_bitten(rules: Rules, drinker: Character, donor: Character) -> bool:
    """Whether the drinker can take blood from the donor's body, and not only from their pool."""
    return not donor.has_a_pool(rules) or (drinker.vampire and not donor.vampire)


def _require_donor(ruling: Ruling, drinker: Character, donor: str) -> Character:
    if donor == drinker.id:
        raise Refusal(
            f"{drinker.name} cannot feed from themselves.", "same_character", "Name another donor.", name=drinker.name
        )
    return ruling.in_play(donor)


def _capped_drink(ruling: Ruling, drinker: Character, donor: Character, points: int) -> int:
    """Return `points`, capped at what a living donor holds and at what was taken at the first hearing.

    Without the second cap, undoing a hunt could make the next drink deadly.
    """
    if _can_be_bitten(ruling.rules, drinker, donor):
        points = min(points, donor.blood + body_blood(ruling.rules, donor))
    if ruling.first_hearing:
        ruling.remember(taken=points)
    return points if ruling.added.taken is None else min(points, ruling.added.taken)


def _drink(ruling: Ruling, drinker: Character, donor: Character, points: int) -> None:
    """Move `points` of blood to the drinker: from the donor's pool first, and then from their body."""
    vitae = min(points, donor.blood)
    if points > vitae and not _can_be_bitten(ruling.rules, drinker, donor):
        raise Refusal(
            f"{drinker.name} would take {points} blood, and {donor.name} has {donor.blood}.",
            "donor_has_too_little",
            "A donor must have what is taken: take less, or feed elsewhere.",
            name=drinker.name,
            donor=donor.name,
            needed=points,
            available=donor.blood,
        )
    _swallow(ruling, drinker, points)
    if vitae:
        _renew_vitae(ruling, drinker)
        ruling.emit(BloodDrained(donor.id, vitae))
    if points > vitae:
        _bite(ruling, donor, points - vitae)


def _swallow(ruling: Ruling, drinker: Character, points: int) -> None:
    """Add `points` to the drinker's pool, wasting any excess, and end a torpor that lasts until they are fed."""
    kept = min(points, _room_in_pool(ruling, drinker))
    ruling.emit(BloodGained(drinker.id, kept, points - kept))
    # Under the older rules, nothing says how many turns a drink takes.
    if points and ruling.in_a_fight(drinker.id) and not ruling.added.older_rules:
        rate = ruling.rules.drink_per_turn
        ruling.emit(NothingHappened(drinker.id, f"drinks for {count(ceil(points / rate), 'turn')}, at {rate} a turn"))
    if drinker.torpor and drinker.torpor.rises_on is None:
        rise(ruling, drinker.id)


def _renew_vitae(ruling: Ruling, drinker: Character) -> None:
    """Restart a ghoul's count of nights without vitae."""
    if drinker.unfed_nights:
        ruling.emit(VitaeAged(drinker.id, 0))


def _bite(ruling: Ruling, vessel: Character, points: int) -> None:
    """Take `points` from a living body as lethal damage, which kills if the track overflows or no blood is left."""
    marks = vessel.track.pushed_down("lethal", vessel.boxes, points) - vessel.track
    ruling.emit(DamageTaken(vessel.id, "lethal", points, points, marks, source="bite"))
    if vessel.track.marked + points > vessel.boxes or points >= body_blood(ruling.rules, vessel):
        die(ruling, vessel.id)
    elif not vessel.track.lethal and not vessel.track.aggravated:
        # The bite is licked closed.
        ruling.emit(CareChanged(vessel.id, "first-aid"))
