"""How time affects the living: they heal with care, worsen without it, or regenerate, and a ghoul's vitae fades."""

import datetime
from typing import Literal, get_args

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.rules import spans
from vitae_ledger.ledger.rules.blood.collapse import die
from vitae_ledger.ledger.rules.events import CareChanged, DamageTaken, Healed, HealingProgressed, VitaeAged, VitaeFaded
from vitae_ledger.ledger.rules.ruling import CharacterAction, Ruling
from vitae_ledger.ledger.rules.settings import Care, Regeneration, Rules
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.ledger.rules.track import Track
from vitae_ledger.ledger.rules.wounds.blows import overflow
from vitae_ledger.ledger.rules.wounds.healing import finish_rest

# How time passes: see the fields of `Passage`.
TimeMode = Literal["ordinary", "steady", "downtime"]
_LEAST_FIRST: tuple[Care, ...] = get_args(Care)


class Treat(CharacterAction, frozen=True, tag="treat"):
    """Gives a living character medical `care`, which lasts until their next lethal or aggravated blow."""

    care: Literal["first-aid", "medical", "hospital"] = "first-aid"

    def decide(self, ruling: Ruling) -> None:
        patient = ruling.in_play(self.who)
        if patient.vampire:
            raise Refusal(
                f"Medicine does nothing for a vampire like {patient.name}.",
                "not_living",
                "They can `heal` with blood.",
                name=patient.name,
            )
        ruling.emit(CareChanged(self.who, self.care))


def _grave_wounds(patient: Character) -> int:
    return patient.track.lethal + patient.track.aggravated


def regeneration(rules: Rules, character: Character) -> Regeneration | None:
    """Return the rate at which the character's kind regenerates, or None for no regeneration or a dead character."""
    rate = "none" if character.dead else character.kind(rules).regeneration
    return None if isinstance(rate, str) else rate


def regenerate(ruling: Ruling, who: str, marks: Track) -> None:
    """Heal the given `marks` by regeneration, if there are any."""
    if marks.marked:
        ruling.emit(Healed(who, marks, "regeneration"))


def bleeding(rules: Rules, patient: Character) -> bool:
    """Whether the next dusk will make a living character's untreated wounds worse."""
    if patient.vampire or patient.dead or patient.care != "none" or patient.offstage:
        return False
    return _grave_wounds(patient) >= rules.bleeding_from and not regeneration(rules, patient)


def live_through(ruling: Ruling, who: str, nights: int, hours: int, *, rest: int, time_mode: TimeMode) -> None:
    """Pass `nights` and `hours` for a living character. `rest` is the aggravated levels that they have paid to heal."""
    before = ruling[who]
    if rate := regeneration(ruling.rules, before):
        finish_rest(ruling, who, rest)
        regenerate(ruling, who, Track(min(ruling[who].track.aggravated, rate.dusk * nights)))
    else:
        nights = _heal_or_worsen(ruling, who, nights, hours, rest=rest, time_mode=time_mode)
    if nights and before.kind(ruling.rules).vitae:
        _age_vitae(ruling, before, nights, is_fed=time_mode != "ordinary")


def _heal_or_worsen(ruling: Ruling, who: str, nights: int, hours: int, *, rest: int, time_mode: TimeMode) -> int:
    """Heal or worsen a living character's wounds as time passes. Return the number of dusks that they survive."""
    if time_mode == "downtime" and _grave_wounds(ruling[who]) and ruling[who].care != "hospital":
        ruling.emit(CareChanged(who, "hospital"))

    def worsens() -> bool:
        return time_mode != "steady" and bleeding(ruling.rules, ruling[who])

    passed = 0
    # Only a paid rest or an open wound makes one dusk differ from the next.
    while passed < nights and (rest or worsens()):
        _convalesce(ruling, who, 24)
        finish_rest(ruling, who, rest)
        passed, rest = passed + 1, 0
        if worsens():
            _worsen(ruling, ruling[who], ruling.tonight + datetime.timedelta(passed))
    if ruling[who].dead:
        return passed - 1
    _convalesce(ruling, who, (nights - passed) * 24 + hours)
    return nights


def vitae_nights_left(rules: Rules, character: Character) -> int | None:
    """Return the dusks until an unfed ghoul's pool empties, or None if it will not."""
    needs_vitae = character.kind(rules).vitae and not character.dead and not character.offstage
    if not needs_vitae or not character.blood or rules.ghoul_vitae_nights == "none":
        return None
    return max(1, rules.ghoul_vitae_nights - character.unfed_nights)


def _age_vitae(ruling: Ruling, ghoul: Character, nights: int, *, is_fed: bool) -> None:
    """Count `nights` towards a ghoul's vitae fading, and empty their pool if the time runs out."""
    left = None if is_fed else vitae_nights_left(ruling.rules, ghoul)
    if left is not None and nights >= left:
        ruling.emit(VitaeFaded(ghoul.id, ghoul.blood))
    unfed = ghoul.unfed_nights + nights if left is not None and nights < left else 0
    if unfed != ghoul.unfed_nights:
        ruling.emit(VitaeAged(ghoul.id, unfed))


def _convalesce(ruling: Ruling, who: str, hours: int) -> None:
    """Heal a living character for `hours`, lightest mark first, as far as their care allows."""
    rules, patient = ruling.rules, ruling[who]
    untreated = bleeding(rules, patient)
    care: Care = "first-aid" if patient.care == "none" else patient.care
    if patient.offstage and rules.offstage == "recovers":
        care = "hospital"
    track, progress = patient.track, patient.healing_hours
    while track.marked and hours:
        level = rules.levels[patient.level_of_box(track.marked)]
        if not track.bashing and (untreated or _LEAST_FIRST.index(care) < _LEAST_FIRST.index(level.care)):
            break
        needed = max(0, spans.in_hours(level.bashing if track.bashing else level.lethal) - progress)
        if hours < needed:
            progress += hours
            break
        track, progress, hours = track.fitted(track.marked - 1), 0, hours - needed
    if track != patient.track:
        ruling.emit(Healed(who, patient.track - track, "time"))
    if progress != ruling[who].healing_hours:
        ruling.emit(HealingProgressed(who, progress))


def _worsen(ruling: Ruling, patient: Character, on: datetime.date) -> None:
    """Add the lethal level that an untreated wound costs at the dusk `on`, which may kill."""
    if patient.incapacitated:
        track, fate = overflow(ruling.rules, patient, patient.track, "lethal")
    else:
        track, fate = patient.track.pushed_down("lethal", patient.boxes), None
    ruling.emit(DamageTaken(patient.id, "lethal", 1, 1, track - patient.track, source="bleeding"))
    if fate:
        die(ruling, patient.id, on)
