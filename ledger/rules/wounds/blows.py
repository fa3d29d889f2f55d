"""Applying a blow: soak, halving, marking the track, and the torpor or death that may follow."""

from collections.abc import Collection
from typing import Literal, Self

from msgspec.structs import replace

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import Amount, Keys, Label, Name, RowName
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.blood.collapse import collapse_if_spent, die, fall_into_torpor
from vitae_ledger.ledger.rules.blood.spending import pay_blood
from vitae_ledger.ledger.rules.events import CareChanged, DamageTaken, Engaged
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Finder, Ruling
from vitae_ledger.ledger.rules.settings import Rules, Weapon, row
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.ledger.rules.track import SHORT_SEVERITIES, WORST_FIRST, Severity, Track
from vitae_ledger.ledger.rules.wounds.soak import SoakedAction

Fate = Literal["torpor", "death"] | None

_PLAIN_KINDS: dict[str, Weapon] = {severity: Weapon(severity, severity) for severity in reversed(WORST_FIRST)}


def _mark(rules: Rules, track: Track, severity: Severity, boxes: int) -> Track:
    return track.overwritten(severity, boxes) if rules.marking == "overwrite" else track.pushed_down(severity, boxes)


def overflow(rules: Rules, target: Character, track: Track, severity: Severity) -> tuple[Track, Fate]:
    """Apply one level of damage to a full track. Return the new track, and any torpor or death that it causes."""
    if severity == "aggravated":
        return _mark(rules, track, severity, target.boxes), "death"
    falls: Fate = "torpor" if target.vampire else "death"
    if track.bashing:
        spared = rules.full_track == "upgrades" or (severity == "bashing" and not target.vampire)
        return track.upgraded("bashing", "lethal"), None if spared else falls
    if severity == "lethal" and target.vampire and rules.lethal_upgrades and track.lethal:
        return track.upgraded("lethal", "aggravated"), falls
    return track, falls


def _mark_levels(rules: Rules, target: Character, severity: Severity, levels: int) -> tuple[Track, Fate]:
    """Apply `levels` of damage one by one. Return the new track, and any torpor or death that they cause."""
    track, boxes = target.track, target.boxes
    stops = rules.excess == "stops" and not target.incapacitated
    fate: Fate = None
    for _ in range(levels):
        if track.marked < boxes or stops:
            track = _mark(rules, track, severity, boxes)
        else:
            track, overflowed = overflow(rules, target, track, severity)
            fate = overflowed or fate
        in_torpor = severity == "aggravated" and target.torpor is not None
        all_aggravated = rules.full_aggravated == "death" and track.aggravated == boxes
        if fate == "death" or in_torpor or all_aggravated:
            return track, "death"
    return track, fate


def strike(
    ruling: Ruling,
    who: str,
    severity: Severity,
    dealt: int,
    soak: int = 0,
    *,
    heal: int = 0,
    exact: bool = False,
) -> int:
    """Land one blow of `dealt` levels with all its consequences, and return the levels that landed.

    `soak` successes come off first. A vampire then halves bashing damage, unless it is `exact`. Last, blood prevents up
    to `heal` levels.
    """
    target = ruling[who]
    soaked = min(soak, dealt)
    halved = severity == "bashing" and target.vampire and not exact and dealt > soaked
    left = (dealt - soaked) // (2 if halved else 1)
    prevented = min(heal, left)
    if prevented:
        pay_blood(ruling, who, prevented, "healing")
    landed = left - prevented
    track, fate = _mark_levels(ruling.rules, target, severity, landed)
    ruling.emit(DamageTaken(who, severity, dealt, landed, track - target.track, soaked, halved, prevented))
    if not target.engaged:
        ruling.emit(Engaged(who))
    if landed and severity != "bashing" and target.care != "none":
        ruling.emit(CareChanged(who, "none"))
    if fate == "death":
        die(ruling, who)
    elif fate == "torpor" and (target.torpor is None or target.torpor.cause == "voluntary"):
        fall_into_torpor(ruling, who, "wounds")
    elif landed:
        collapse_if_spent(ruling, who, "wounds")
    return landed


class Blow(SoakedAction, frozen=True, kw_only=True):
    """An action that harms `who`, and equally each character in `also`. A subclass implements `hit`."""

    also: Keys = ()

    @property
    def subjects(self) -> tuple[str, ...]:
        return (self.who, *self.also)

    @property
    def shown_by_character(self) -> bool:
        return bool(self.also)

    def limited_to(self, ids: Collection[str]) -> Self:
        seen = [who for who in self.subjects if who in ids]
        return replace(self, who=seen[0] if seen else self.who, also=tuple(seen[1:]))

    def bound(self, find: Finder) -> Self:
        first, *others = dict.fromkeys(map(find, self.subjects))
        return replace(self, who=first, also=tuple(others))

    def decide(self, ruling: Ruling) -> None:
        # If a correction takes some subjects out of play, the blow still lands on the others.
        left = [who for who in self.subjects if (target := ruling.state.characters.get(who)) and not target.dead]
        for who in self.subjects if ruling.first_hearing or not left else left:
            self.hit(ruling, ruling.in_play(who).id)

    def hit(self, ruling: Ruling, who: str) -> None:
        """Apply the harm to one of the subjects."""
        raise NotImplementedError


def severity_of(ruling: Ruling, weapon: Weapon, who: str, heal: int) -> Severity:
    """Return the severity that `weapon` deals to the character. Refuses a `heal` as it lands that is not allowed."""
    severity = weapon.vampire if ruling[who].vampire else weapon.living
    if heal and not ruling.rules.reflexive_healing:
        raise Refusal(
            "Healing a blow as it lands needs the rule of reflexive healing.",
            "not_in_these_rules",
            "Record the blow, then `heal`.",
            setting="reflexive_healing",
        )
    if heal and severity == "aggravated":
        raise Refusal("Blood cannot heal aggravated damage as it lands.", "aggravated", "See `rest` and `mend`.")
    return severity


class Damage(Blow, frozen=True, tag="damage"):
    """A blow of `levels` before soak. `kind` is a severity or a weapon."""

    levels: Amount
    kind: RowName
    heal: Amount = 0
    exact: bool = False
    attacker: Label = ""

    rolls_the_soak = False

    @property
    def full_kind(self) -> str:
        """`kind`, folded, with an abbreviation like "agg" spelt out."""
        return SHORT_SEVERITIES.get(fold(self.kind), fold(self.kind))

    def check(self) -> None:
        if self.exact and (self.soak or self.bonus or self.soak_difficulty or self.specialty):
            raise BadInput("Exact damage is already soaked and halved, so it takes no soak.", "conflicting_fields")
        if self.heal and self.also:
            raise BadInput(
                "", "conflicting_fields", "{heal} is for one character. Leave out {also}, or `heal` afterwards."
            )

    def with_rolls_of(self, former: Action) -> Self:
        return self if self.exact else super().with_rolls_of(former)

    def hit(self, ruling: Ruling, who: str) -> None:
        kind, weapons = ruling.rules.weapon_name(self.full_kind), ruling.rules.weapons
        weapon = _PLAIN_KINDS.get(kind) or weapons.get(kind) or row(weapons | _PLAIN_KINDS, kind, "kind of damage")
        if weapon.stakes and ruling.first_hearing:
            raise BadInput(
                f"'{kind}' is a weapon only for an attack.", "only_for_attack", "Use `attack` or `stake`.", typed=kind
            )
        severity = severity_of(ruling, weapon, who, self.heal)
        soak = self.roll_soak(ruling, who, severity, armored=weapon.armor)
        strike(ruling, who, severity, self.levels, soak, heal=self.heal, exact=self.exact)


class Destroy(CharacterAction, frozen=True, tag="destroy"):
    """Kills a character outright, whatever their health."""

    cause: Name
    attacker: Label = ""

    def decide(self, ruling: Ruling) -> None:
        die(ruling, ruling.in_play(self.who).id)
