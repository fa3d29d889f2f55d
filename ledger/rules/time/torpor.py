"""The actions that put a vampire into torpor, and that awaken one."""

import datetime
from typing import Self

from msgspec.structs import replace

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.limits import Amount, check_date
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.blood.collapse import fill_with_lethal, new_torpor, rise, torpor_of
from vitae_ledger.ledger.rules.blood.spending import pay_blood
from vitae_ledger.ledger.rules.dice import GivenRoll
from vitae_ledger.ledger.rules.events import (
    Adjusted,
    AwakeningAttempted,
    AwakeningResult,
    TorporEntered,
    TorporRescheduled,
)
from vitae_ledger.ledger.rules.people.traits import check_points
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Ruling, check_roll_excludes
from vitae_ledger.ledger.rules.state import Character, Torpor, TorporCause


class EnterTorpor(CharacterAction, frozen=True, tag="torpor"):
    """Puts a vampire into torpor, voluntary by default. For a vampire in torpor, `since` or `until` moves its dates."""

    cause: TorporCause | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None
    blood: Amount | None = None

    reads_the_date = True

    def decide(self, ruling: Ruling) -> None:
        check_date(self.since)
        check_date(self.until)
        sleeper = ruling.vampire(self.who, "enter torpor", "Record any other sleep with `condition`.")
        torpor = self._torpor_for(ruling, sleeper)
        if self.cause in ("wounds", "hunger"):
            fill_with_lethal(ruling, self.who, sleeper.boxes)
        blood = 0 if self.blood is None and self.cause == "hunger" else self.blood
        if blood is not None:
            check_points(ruling.rules, sleeper, blood=blood)
            ruling.emit(Adjusted(self.who, blood=blood))
        ruling.emit((TorporRescheduled if sleeper.torpor else TorporEntered)(self.who, torpor))

    def _torpor_for(self, ruling: Ruling, sleeper: Character) -> Torpor:
        """Return the torpor that this action begins or reschedules, and refuse impossible dates."""
        if self.since and self.since > ruling.tonight:
            raise Refusal(
                f"A torpor cannot start after tonight, {ruling.tonight}.",
                "future_date",
                "`advance` to that night first.",
                tonight=ruling.tonight,
            )
        if (torpor := sleeper.torpor) is None:
            cause = self.cause or "voluntary"
            if cause == "voluntary" and sleeper.incapacitated:
                raise Refusal(
                    f"{sleeper.name} is Incapacitated, and cannot choose torpor.",
                    "incapacitated",
                    "Use {cause} wounds.",
                    name=sleeper.name,
                )
            torpor = new_torpor(ruling, self.who, cause, self.since)
        elif not self.since and not self.until:
            raise Refusal(
                f"{sleeper.name} is already in torpor.",
                "in_torpor",
                "{since} or {until} changes the count.",
                name=sleeper.name,
            )
        else:
            moved = torpor_of(ruling.rules, torpor.length, self.cause or torpor.cause, self.since or torpor.since)
            torpor = replace(moved, last_attempt=torpor.last_attempt, already_down=torpor.already_down)
        if self.until and self.until < torpor.since:
            raise Refusal(
                f"A torpor cannot end before it starts, on {torpor.since}.",
                "ends_before_it_starts",
                "Give a later {until}.",
                since=torpor.since,
            )
        return replace(torpor, rises_on=self.until) if self.until else torpor


def obstacles(sleeper: Character, tonight: datetime.date) -> list[str]:
    """Return every reason that the sleeper cannot roll to awaken tonight, as phrases to follow their name.

    Any wait for a date comes first.
    """
    torpor = sleeper.torpor
    if torpor is None:
        return ["is not in torpor"]
    found = []
    if torpor.rises_on is None:
        found.append("rises only when fed")
    elif tonight < torpor.rises_on:
        found.append(f"may rise on {torpor.rises_on}, in {count((torpor.rises_on - tonight).days, 'night')}")
    if torpor.last_attempt == tonight:
        found.append("has tried tonight, and may try again on the next night")
    if sleeper.staked:
        found.append("must be unstaked first")
    if torpor.rises_on and sleeper.blood == 0:
        found.append("has no blood, and must be fed first")
    if torpor.rises_on and sleeper.traits.humanity == 0:
        found.append("has no dice at a rating of 0, and can only be roused by the Storyteller")
    return found


class Awaken(CharacterAction, frozen=True, tag="awaken"):
    """Tries to rise from torpor, for one blood and a roll of Humanity or Path.

    With `force`, the Storyteller rouses the sleeper outright.
    """

    roll: GivenRoll = None
    force: bool = False

    reads_the_date = True

    def check(self) -> None:
        check_roll_excludes(self.roll, "force", self.force)

    def with_rolls_of(self, former: Action) -> Self:
        return self if self.force else super().with_rolls_of(former)

    def decide(self, ruling: Ruling) -> None:
        sleeper = ruling.in_play(self.who)
        if self.force and sleeper.torpor:
            ruling.emit(AwakeningAttempted(self.who, ruling.tonight, "roused"))
            rise(ruling, self.who)
            return
        if found := obstacles(sleeper, ruling.tonight):
            remedy = "{force} rouses them anyway." if sleeper.torpor else ""
            if sleeper.torpor and sleeper.torpor.cause == "hunger":
                remedy += " Feeding ends a torpor of hunger only where `rules` has hunger torpor last until fed."
            raise Refusal(
                f"{sleeper.name} {'; '.join(found)}.", "cannot_awaken", remedy, name=sleeper.name, obstacles=found
            )
        pay_blood(ruling, self.who, 1, "awakening")
        difficulty = ruling.rules.difficulty.awakening
        rolled = ruling.roll(self.who, "Awakening", self.roll, sleeper.traits.humanity, difficulty)
        result: AwakeningResult = "rose" if rolled.successes else "botch" if rolled.botch else "failed"
        ruling.emit(AwakeningAttempted(self.who, ruling.tonight, result, rolled.successes, rolled.dice))
        if rolled.successes:
            rise(ruling, self.who)
