"""Time passing: nights, jumps, steady nights and downtime.

Whole nights give the same state whether they pass in one jump, in several, or one by one. The work of deciding a jump
depends on how much changes, not on the jump's length.
"""

import datetime
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import LAST_DATE, check_date
from vitae_ledger.ledger.rules import spans
from vitae_ledger.ledger.rules.blood.collapse import collapse_if_spent, fall_into_torpor
from vitae_ledger.ledger.rules.events import (
    TABLE,
    BloodGained,
    BloodSpent,
    ConditionEnded,
    DamageTaken,
    Event,
    Healed,
    RecoveryProgressed,
    TimePassed,
    WastingChanged,
    WillpowerRegained,
)
from vitae_ledger.ledger.rules.ruling import Ruling
from vitae_ledger.ledger.rules.scenes import SceneBreak
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.ledger.rules.track import Track
from vitae_ledger.ledger.rules.wounds.hazards import lift_burns
from vitae_ledger.ledger.rules.wounds.healing import finish_rest
from vitae_ledger.ledger.rules.wounds.living import TimeMode, live_through


def _past_the_limit() -> Refusal:
    return Refusal(f"That goes past the limit: game dates end with the year {LAST_DATE.year}.", "past_limit")


class Passage(SceneBreak, frozen=True, kw_only=True):
    """An action that passes time: `Night` or `Advance`. It ends every scene, and applies each dusk to everyone."""

    # Free vampires feed and heal, and the living get care.
    downtime: bool = False
    # Free vampires who are onstage hunt just enough to wake, and the wounds of the living do not worsen.
    steady: bool = False

    reads_the_date = True

    @property
    def time_mode(self) -> TimeMode:
        return "downtime" if self.downtime else "steady" if self.steady else "ordinary"

    def check(self) -> None:
        if self.downtime and self.steady:
            raise BadInput("", "conflicting_fields", "Give only one of {steady} and {downtime}.")

    def length(self, start: datetime.date) -> tuple[int, int]:
        """Return the whole nights and the leftover hours that pass, beginning on the night `start`."""
        raise NotImplementedError

    def part(self, nights: int, hours: int = 0) -> "Passage":
        """Return a shorter passage of the same kind, to be decided with the same `Added`.

        Deciding consecutive parts gives the same state as deciding the whole.
        """
        return _PartOfPassage(nights, hours, downtime=self.downtime, steady=self.steady)

    def decide(self, ruling: Ruling) -> None:
        nights, hours = self.length(ruling.tonight)
        if not nights and not hours:
            return
        # Read these first, since `TimePassed` clears `resting`.
        rests = {who: character.resting if nights else 0 for who, character in ruling.state.characters.items()}
        self.end_every_scene(ruling, TimePassed(TABLE, ruling.tonight + datetime.timedelta(nights), nights, hours))
        if nights:
            _end_nightlong_conditions(ruling)
        unable, before = [], ruling.state.characters.copy()
        for who, character in before.items():
            first_event = len(ruling.events)
            awake = not character.dead and not character.torpor
            if awake and character.vampire:
                # The rest comes first, since it can put the Incapacitated back on their feet.
                finish_rest(ruling, who, rests[who])
                lift_burns(ruling, who)
            if not ruling[who].can_act:
                unable.append(who)
            if awake and not character.vampire:
                live_through(ruling, who, nights, hours, rest=rests[who], time_mode=self.time_mode)
            elif awake and nights:
                self._pass_nights(ruling, ruling[who], nights, character)
            if nights:
                wounded = any(isinstance(event, DamageTaken) for event in ruling.events[first_event:])
                _note_wasting(ruling, ruling[who], wounded=wounded)
        if ruling.first_hearing:
            starved = (who for who in unable if before[who].only_starved)
            ruling.remember(unable=tuple(unable), starved=tuple(starved))

    def _pass_nights(self, ruling: Ruling, vampire: Character, nights: int, before_resting: Character) -> None:
        """Apply `nights` dusks to a vampire who is not in torpor: they recover, hold steady or go hungry."""
        if self.steady and vampire.free and not vampire.offstage:
            return
        # A vampire who could not hunt at the first hearing, and whom a correction has freed, is not starved.
        # An entry with `sweeps` noted who was unable before their rest healed them, so it is compared likewise.
        freed = (before_resting if ruling.added.sweeps else vampire).can_act and vampire.id in ruling.added.unable
        if self.downtime and vampire.free:
            _recover(ruling, vampire, nights, in_downtime=True)
        elif vampire.offstage and vampire.can_act:
            if ruling.rules.offstage == "recovers":
                _recover(ruling, vampire, nights, in_downtime=False)
        elif not freed:
            _go_hungry(ruling, vampire, nights)
        elif vampire.id in ruling.added.starved:
            _pay_for_dusks(ruling, vampire, nights)


class _PartOfPassage(Passage, frozen=True):
    nights: int
    hours: int

    def length(self, start: datetime.date) -> tuple[int, int]:
        return self.nights, self.hours


class Night(Passage, frozen=True, tag="night"):
    """Moves on to the next dusk."""

    def length(self, start: datetime.date) -> tuple[int, int]:
        if start >= LAST_DATE:
            raise _past_the_limit()
        return 1, 0


class Advance(Passage, frozen=True, tag="advance"):
    """Jumps forward in time: by an `amount` of some `unit`, or `to` a date."""

    amount: Annotated[int, Meta(ge=1, le=100_000_000)] | None = None
    unit: spans.Unit = "days"
    to: datetime.date | None = None

    def length(self, start: datetime.date) -> tuple[int, int]:
        check_date(self.to)
        if self.to and not self.amount:
            if self.to <= start:
                raise Refusal(
                    f"Time only moves forward, and tonight is {start}.",
                    "past_date",
                    "To record something earlier, give that command {after} N or {on} DATE.",
                    tonight=start,
                )
            return (self.to - start).days, 0
        if self.to or not self.amount:
            raise BadInput(
                "", "missing_field", "Say how far, as in `advance 2 weeks`, or give {to} DATE, but not both."
            )
        try:
            end = spans.later(start, self.amount, self.unit)
        except (OverflowError, ValueError):
            raise _past_the_limit() from None
        if end > LAST_DATE:
            raise _past_the_limit()
        return (end - start).days, self.amount % 24 if self.unit == "hours" else 0


def _end_nightlong_conditions(ruling: Ruling) -> None:
    for character in list(ruling.state.characters.values()):
        for effect in character.effects:
            if effect.lasts == "night":
                ruling.emit(ConditionEnded(character.id, effect.condition, ran_out=True))


def _recover(ruling: Ruling, vampire: Character, nights: int, *, in_downtime: bool) -> None:
    """Restore a vampire's blood, Willpower and lighter wounds: one of each a night offstage, or all in downtime.

    Either way, an aggravated level heals every `downtime_aggravated_nights`.
    """

    def regained(missing: int) -> int:
        return missing if in_downtime else min(missing, nights)

    who, track = vampire.id, vampire.track
    levels, progress = divmod(vampire.recovery_nights + nights, ruling.rules.downtime_aggravated_nights)
    lighter = track.lightest(regained(track.lethal + track.bashing))
    if (healed := lighter + Track(min(track.aggravated, levels))).marked:
        ruling.emit(Healed(who, healed, "downtime" if in_downtime else "offstage"))
    if ruling[who].track.aggravated and progress != vampire.recovery_nights:
        ruling.emit(RecoveryProgressed(who, progress))
    if points := regained(vampire.blood_pool(ruling.rules).pool - vampire.blood):
        ruling.emit(BloodGained(who, points))
    if points := regained(vampire.traits.willpower - vampire.willpower):
        ruling.emit(WillpowerRegained(who, points))


def _pay_for_dusks(ruling: Ruling, vampire: Character, nights: int) -> int:
    """Spend a point of blood for each dusk, while there is any. Return how many dusks were paid for."""
    if paid := min(vampire.blood, nights):
        ruling.emit(BloodSpent(vampire.id, paid, "night"))
        collapse_if_spent(ruling, vampire.id, "hunger", ruling.tonight + datetime.timedelta(paid))
    return paid


def _go_hungry(ruling: Ruling, vampire: Character, nights: int) -> None:
    """Pass `nights` without feeding: each dusk costs a point of blood, or else a lethal level, until torpor."""
    who, paid = vampire.id, _pay_for_dusks(ruling, vampire, nights)
    if paid == nights or ruling[who].torpor:
        return
    withered = min(nights - paid, max(1, vampire.boxes - vampire.track.marked))
    marks = vampire.track.pushed_down("lethal", vampire.boxes, withered) - vampire.track
    ruling.emit(DamageTaken(who, "lethal", withered, withered, marks, source="hunger"))
    if ruling[who].incapacitated:
        since = ruling.tonight + datetime.timedelta(paid + withered)
        fall_into_torpor(ruling, who, "hunger", since, already_down=vampire.incapacitated)


def _note_wasting(ruling: Ruling, character: Character, *, wounded: bool) -> None:
    """Update `wasting`, which says whether the last dusk wounded the character."""
    # Once dusks start to wound someone, every dusk does, until torpor or death. So any wound means that the last did.
    wasting = wounded and not character.dead and not character.torpor
    if wasting != character.wasting:
        ruling.emit(WastingChanged(character.id, wasting))


def length_of(events: Iterable[Event]) -> tuple[int, int]:
    """Return the whole nights and the leftover hours that pass in `events`."""
    passed = [event for event in events if isinstance(event, TimePassed)]
    return sum(event.nights for event in passed), sum(event.hours for event in passed)
