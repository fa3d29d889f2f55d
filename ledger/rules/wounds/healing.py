"""Healing with blood, for vampires and ghouls."""

from typing import Literal

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import Count
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.blood.spending import pay_blood, pay_willpower, require_blood_pool, spendable
from vitae_ledger.ledger.rules.events import Healed, MendPaid, RestPaid
from vitae_ledger.ledger.rules.ruling import CharacterAction, Ruling
from vitae_ledger.ledger.rules.track import Track


class Heal(CharacterAction, frozen=True, tag="heal"):
    """Heals bashing and then lethal levels, for one blood each.

    `free` healing is by another's power: it costs nothing, and can heal `aggravated` levels instead.
    """

    levels: Count | Literal["all"] = 1
    acting: bool = False
    free: bool = False
    aggravated: bool = False

    def check(self) -> None:
        if self.aggravated and not self.free:
            raise BadInput("", "missing_field", "{aggravated} needs {free}. With blood, such wounds take `rest`.")

    def decide(self, ruling: Ruling) -> None:
        patient = ruling.in_play(self.who) if self.free else require_blood_pool(ruling, self.who)
        track = patient.track
        wounds = track.aggravated if self.aggravated else track.bashing + track.lethal
        if not wounds:
            remedy = f"Aggravated wounds take {'{aggravated}' if self.free else '`rest`'}." if track.aggravated else ""
            kind = "aggravated" if self.aggravated else "bashing or lethal"
            raise Refusal(f"{patient.name} has no {kind} wound to heal.", "no_wound", remedy, name=patient.name)
        if self.free:
            levels = wounds if self.levels == "all" else min(wounds, self.levels)
            ruling.emit(Healed(self.who, Track(levels) if self.aggravated else track.lightest(levels), "power"))
            return
        if self.acting and not ruling.rules.reflexive_healing and patient.blood_pool(ruling.rules).per_turn <= 1:
            raise Refusal(
                f"To heal and act in one turn takes a limit over 1 blood a turn, so {patient.name} must choose.",
                "cannot_heal_and_act",
                "Leave out {acting} if they only heal.",
                name=patient.name,
            )
        # At least one level, so that `pay_blood` says why if nothing can be paid.
        levels = min(wounds, max(1, spendable(ruling.state, patient)) if self.levels == "all" else self.levels)
        pay_blood(ruling, self.who, levels, "healing")
        ruling.emit(Healed(self.who, track.lightest(levels), "blood"))


class Rest(CharacterAction, frozen=True, tag="rest"):
    """Pays for aggravated `levels` on going to sleep. They heal at the next dusk."""

    levels: Count = 1

    def decide(self, ruling: Ruling) -> None:
        rules, sleeper = ruling.rules, require_blood_pool(ruling, self.who)
        if ruling.in_a_fight(self.who):
            remedy = (
                "End it with `scene {end}`, or move them out with `join`." if sleeper.scene else "End it with `scene`."
            )
            raise Refusal("Nobody can rest in a fight.", "in_a_fight", remedy, name=sleeper.name)
        levels = min(self.levels, sleeper.track.aggravated - sleeper.resting)
        if levels <= 0:
            remedy = "What is paid for closes at the next `night`." if sleeper.resting else "Other wounds take `heal`."
            raise Refusal(
                f"{sleeper.name} has no aggravated wound left to rest for.", "no_wound", remedy, name=sleeper.name
            )
        if rules.rest_extra_limit != "none" and sleeper.resting + levels > 1 + rules.rest_extra_limit:
            most = count(1 + rules.rest_extra_limit, "aggravated level")
            raise Refusal(
                f"A day's rest heals at most {most}.",
                "rest_limit",
                "Rest again after the next `night`.",
                limit=1 + rules.rest_extra_limit,
            )
        first = 0 if sleeper.resting else 1
        further = levels - first
        pay_blood(ruling, self.who, first * rules.rest_blood + further * rules.rest_extra_blood, "rest")
        pay_willpower(ruling, self.who, further * rules.rest_extra_willpower)
        ruling.emit(RestPaid(self.who, levels))


class Mend(CharacterAction, frozen=True, tag="mend"):
    """Pays `blood` towards healing one aggravated level while awake. By default it pays all that is still owed."""

    blood: Count | None = None

    def decide(self, ruling: Ruling) -> None:
        rules, patient = ruling.rules, require_blood_pool(ruling, self.who)
        if rules.mend_blood == "none":
            raise Refusal(
                "These rules have no mending while awake.",
                "not_in_these_rules",
                "Aggravated wounds take `rest`.",
                setting="mend_blood",
            )
        if not patient.track.aggravated:
            raise Refusal(
                f"{patient.name} has no aggravated wound to mend.",
                "no_wound",
                "Other wounds take `heal`.",
                name=patient.name,
            )
        owed = max(0, rules.mend_blood - patient.mend_paid)
        points = min(self.blood or owed, owed)
        pay_blood(ruling, self.who, points, "mending")
        if points < owed:
            ruling.emit(MendPaid(self.who, patient.mend_paid + points))
            return
        pay_willpower(ruling, self.who, rules.mend_willpower)
        ruling.emit(MendPaid(self.who, 0))
        ruling.emit(Healed(self.who, Track(aggravated=1), "mending"))


def finish_rest(ruling: Ruling, who: str, paid: int) -> None:
    """Heal the aggravated levels that the character `paid` for with `Rest`."""
    if levels := min(paid, ruling[who].track.aggravated):
        ruling.emit(Healed(who, Track(aggravated=levels), "rest"))
