"""Events as phrases to follow a character's name, with the arithmetic of each roll and blow."""

import datetime
from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec.structs import replace

from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.people.seats import SeatEnded, SeatTaken, SheetsChanged
from vitae_ledger.ledger.rules.rolls import ANY_ROLL
from vitae_ledger.ledger.rules.state import BLINDED, DAZED, PARALYZED, Duration, Torpor, Trait
from vitae_ledger.ledger.rules.track import WORST_FIRST, Track
from vitae_ledger.ledger.rules.wounds.resisting import RESISTED_CONDITIONS
from vitae_ledger.wording.sheets import condition_name, trait_name, value_in_words

_PURPOSES = {
    "power": "",
    "healing": " on healing",
    "rest": " on rest",
    "mending": " on mending",
    "buff": "",
    "awakening": " to wake",
    "night": " at dusk",
    "embrace": " on the Embrace",
}
_HEALED_BY = {
    "rest": " by resting",
    "time": " with time",
    "downtime": " in downtime",
    "offstage": " offstage",
    "rising": " on rising",
    "power": " by another's power",
    "regeneration": " by regenerating",
}
DAMAGE_SOURCES = {"bite": " from the bite", "hunger": " from hunger", "bleeding": " for want of care"}
_AWAKENINGS = {"rose": "", "roused": "", "failed": "sleeps on", "botch": "botches, and sleeps on"}
_HUNTS = {"found": "", "failed": "finds no prey", "botch": "botches the hunt"}
_BONDS = (
    "is free of any such bond",
    "is at the first step of that bond",
    "is at the second step of that bond",
    "is fully bound, which ends any other bond",
)
_CONDITIONS = {BLINDED: "is blinded", PARALYZED: "is paralyzed", DAZED: "is dazed"}
# These events have no phrase: the headline has said it all, or they only keep count.
_SILENT = {
    *(e.RulesChanged, e.TurnBegan, e.SceneOpened, e.SceneEnded, e.Noted, e.Retired, e.ExtraRetired),
    *(e.EntryUndone, e.EntryDisputed, e.EntryUpheld, SeatTaken, SeatEnded, SheetsChanged),
    *(e.HealingProgressed, e.RecoveryProgressed, e.WastingChanged, e.VitaeAged),
    *(e.BoxesChanged, e.TurnCounted, e.Engaged, e.Acted, e.SuccessBought),
}
_MOST_PHRASES = 12


def events_in_words(events: Sequence[e.Event]) -> str:
    """Return one character's events as one text, with semicolons between the phrases."""
    if e.Embraced in map(type, events):
        return "; ".join(
            [_embrace(events), *event_phrases([event for event in events if type(event) is e.ExtraStayed])]
        )
    return "; ".join(event_phrases(events))


def event_dates(events: Iterable[e.Event]) -> tuple[datetime.date, ...]:
    """Return the dates that appear in the phrases for these events."""
    dates: list[datetime.date | None] = []
    for event in events:
        if isinstance(event, e.TorporEntered):
            dates += event.torpor.since, event.torpor.rises_on
        elif type(event) is e.TimePassed or type(event) is e.ChronicleBegan:
            dates.append(event.date)
    return tuple(filter(None, dates))


def event_phrases(events: Sequence[e.Event]) -> list[str]:
    """Return the phrases for one character's events, with like events summed and a long list shortened."""
    if len(events) < 2:
        return _phrases(events)
    return shortened(_phrases(events if len(set(map(type, events))) == len(events) else _summed(events)))


def shortened(phrases: list[str]) -> list[str]:
    """Return the phrases with each run of repeats counted, and with the middle of a long list left out."""
    if len(set(phrases)) < len(phrases):
        runs = [(phrase, len(list(run))) for phrase, run in groupby(phrases)]
        phrases = [phrase if times == 1 else f"{phrase} ({times:,} times)" for phrase, times in runs]
    if len(phrases) > _MOST_PHRASES:
        half = _MOST_PHRASES // 2
        phrases[half:-half] = [f"({len(phrases) - 2 * half:,} more)"]
    return phrases


def _summed(events: Iterable[e.Event]) -> list[e.Event]:
    """Add up the events that repeat through a jump, such as the blood spent at each dusk.

    A jump with entries inside it is decided in parts, and each part has events of its own.
    """
    summed: list[e.Event] = []
    latest: dict[type, int] = {}
    for event in events:
        index = latest.get(type(event))
        if index is not None and (both := _sum(summed[index], event)):
            summed[index] = both
        else:
            latest[type(event)] = len(summed)
            summed.append(event)
    return summed


def _sum(first: e.Event, then: e.Event) -> e.Event | None:
    """Return one event that does the work of both, or None if they are not of a kind that adds up."""
    match first, then:
        case e.TimePassed() as a, e.TimePassed() as b:
            return replace(b, nights=a.nights + b.nights)
        case e.BloodSpent(purpose="night") as a, e.BloodSpent(purpose="night") as b:
            return replace(a, points=a.points + b.points)
        case e.BloodGained() | e.WillpowerRegained() as a, e.BloodGained() | e.WillpowerRegained() as b:
            return replace(a, points=a.points + b.points)
        case e.Healed(by="offstage" | "downtime") as a, e.Healed() as b if a.by == b.by:
            return replace(a, marks=a.marks + b.marks)
        case e.DamageTaken(source="hunger") as a, e.DamageTaken(source="hunger") as b:
            return replace(a, dealt=a.dealt + b.dealt)
    return None


def _phrases(events: Iterable[e.Event]) -> list[str]:
    """Return a phrase for each event that has one. A soak roll has none, since its blow's phrase shows the soak."""
    phrases, soaks = [], False
    for event in events:
        if type(event) is e.Rolled and event.purpose == "soak":
            soaks = True
        elif type(event) is e.DamageTaken:
            phrases.append(blow_arithmetic(event, soaked_against=soaks))
            soaks = False
        elif type(event) not in _SILENT and (phrase := _phrase(event)):
            phrases.append(phrase)
    return phrases


def marks_in_words(track: Track) -> str:
    """Return a track's marks, like "1 aggravated and 2 lethal". It is empty for no marks."""
    return " and ".join(f"{track[severity]} {severity}" for severity in WORST_FIRST if track[severity])


def _torpor_length(torpor: Torpor) -> str:
    cause = "" if torpor.cause == "wounds" else f"({torpor.cause}) "
    return f"{cause}until {torpor.rises_on or 'fed'}"


def _embrace(events: Iterable[e.Event]) -> str:
    """Return one phrase for all that the Embrace does to the childe."""
    generation = closed = blood = ""
    for event in events:
        if isinstance(event, e.TraitsChanged):
            generation = f" of generation {event.changes['generation']}"
        elif isinstance(event, e.Healed):
            closed = f", healed of {marks_in_words(event.marks)}"
        elif isinstance(event, e.Adjusted) and event.blood is not None:
            blood = f", with {event.blood} blood"
    return f"rises as a vampire{generation}{closed}{blood}"


def blow_arithmetic(taken: e.DamageTaken, *, soaked_against: bool) -> str:
    """Return the arithmetic of one blow, like "7 bashing, soaks 2, halved to 2".

    `soaked_against` says that a soak was rolled, which tells "soaks none" from "no soak".
    """
    if taken.source != "blow":
        return f"takes {taken.dealt} {taken.severity}{DAMAGE_SOURCES.get(taken.source, '')}"
    if not taken.dealt:
        return "takes no damage"
    soak = f"soaks {taken.soaked or 'none'}" if taken.soaked or soaked_against else "no soak"
    steps = [f"{taken.dealt} {taken.severity}", soak]
    if taken.halved:
        steps.append(f"halved to {taken.landed + taken.prevented}")
    if taken.prevented:
        steps.append(f"heals {taken.prevented} as it lands")
    if taken.prevented or (taken.soaked and not taken.halved):
        steps.append(f"takes {taken.landed}")
    if taken.marks.marked < taken.landed:
        steps.append(_overflow(taken))
    return ", ".join(steps)


def _overflow(taken: e.DamageTaken) -> str:
    """Return what became of a blow's levels when they did not each mark an empty box."""
    marks, rank = taken.marks, WORST_FIRST.index(taken.severity)
    if worse := next((severity for severity in WORST_FIRST[:rank] if marks[severity]), None):
        return f"overflows the track and turns {count(marks[worse], 'mark')} {worse}"
    added = marks[taken.severity]
    displaced = marks_in_words(Track.of(taken.severity, added) - marks)
    parts = [f"marks only {added}"] if added < taken.landed else []
    parts += [f"displaces {displaced}"] if displaced else []
    return " and ".join(parts) if added else "finds no box left to mark"


def _pool(rolled: e.Rolled) -> str:
    """Return a roll's dice pool with its terms, like "4 dice (Dexterity 3 + Melee 2 - wounds 1)"."""
    (first, dots), *more = rolled.terms
    dice = count(rolled.pool or 0, "die", "dice") if rolled.pool else "no dice"
    if first == "pool" and not more:
        return dice
    terms = "".join(f" {'-' if added < 0 else '+'} {name} {abs(added)}" for name, added in more)
    return f"{dice} ({first if first == 'helpless' else f'{first} {dots}'}{terms})"


def roll_in_words(rolled: e.Rolled) -> str:
    """Return a roll with its pool, dice and result, like "soak roll 3 7 at difficulty 6: 1 success"."""
    faces = f" {' '.join(map(str, rolled.dice))} at difficulty {rolled.difficulty}" if rolled.dice else ""
    faces += ", with a specialty" if rolled.dice and rolled.specialty else ""
    result = "botch" if rolled.botch else count(rolled.successes, "success", "successes")
    if rolled.automatic:
        result += f", {rolled.automatic} from {'Potence' if rolled.purpose == 'damage' else 'Willpower'}"
    result += f", {rolled.potence} from Potence" if rolled.potence else ""
    result += ", since the helpless cannot be missed" if rolled.assured else ""
    what = "roll" if rolled.purpose == ANY_ROLL else f"{rolled.purpose} roll"
    return f"{what} of {_pool(rolled)}{faces and ','}{faces}: {result}" if rolled.terms else f"{what}{faces}: {result}"


def modifiers_in_words(gives: Iterable[tuple[Trait, int]]) -> str:
    """Return a condition's changes to traits, like "+2 Strength, -1 Wits"."""
    return ", ".join(f"{dots:+} {trait_name(trait)}" for trait, dots in gives)


def duration_in_words(lasts: Duration) -> str:
    if isinstance(lasts, int):
        return f"for {count(lasts, 'turn')}"
    return "until dusk" if lasts == "night" else "until the scene ends"


def condition_gained(condition: str) -> str:
    if condition in RESISTED_CONDITIONS:
        return f"is in {condition_name(condition)}"
    return _CONDITIONS.get(condition, f"gains the condition '{condition}'")


def condition_lost(condition: str) -> str:
    if condition in RESISTED_CONDITIONS:
        return f"comes out of {condition_name(condition)}"
    return f"is no longer {condition}" if condition in _CONDITIONS else f"loses the condition '{condition}'"


def _condition(gained: e.ConditionGained) -> str:
    lasts = gained.lasts or ("scene" if gained.for_the_scene else None)
    words = condition_gained(gained.condition) + (f" {duration_in_words(lasts)}" if lasts else "")
    return f"{words} ({modifiers_in_words(gained.gives)})" if gained.gives else words


def _power(used: e.PowerUsed) -> str:
    effects = [
        used.celerity and f"takes {count(used.celerity, 'more action')}, each for a die of Celerity",
        used.potence and "has Potence as successes",
        used.ignores_wounds and "ignores their wounds",
    ]
    return f"{' and '.join(effect for effect in effects if effect)}, for this turn"


def _adjustment(adjusted: e.Adjusted) -> str:
    parts = [
        adjusted.dead is False and "is alive",
        adjusted.track is not None and f"has {marks_in_words(adjusted.track) or 'no wounds'}",
        adjusted.blood is not None and f"has {adjusted.blood} blood",
        adjusted.willpower is not None and f"has {adjusted.willpower} Willpower",
        adjusted.staked is not None and ("is staked" if adjusted.staked else "is not staked"),
    ]
    return ", ".join(part for part in parts if part)


def _phrase(event: e.Event) -> str:
    """Return the phrase for one event, which may be empty. Every kind of event but the silent must have a case."""
    match event:
        case e.Rolled():
            return roll_in_words(event)
        case e.BloodSpent(purpose="night") if event.points > 1:
            return f"spends {event.points} blood over {event.points} nights"
        case e.BloodSpent():
            return f"spends {event.points} blood{_PURPOSES[event.purpose]}"
        case e.BloodGained(lost=lost) if lost:
            return f"drinks {event.points + lost} blood, and has room for {event.points or 'none'}"
        case e.BloodGained():
            return f"gains {event.points} blood" if event.points else "is full, and takes nothing"
        case e.BloodDrained():
            return f"loses {event.points} blood"
        case e.VitaeFaded():
            return f"has gone too long unfed, and loses {event.points} blood"
        case e.WillpowerSpent():
            return f"spends {event.points} Willpower"
        case e.WillpowerRegained():
            return f"regains {event.points} Willpower" if event.points else "already has full Willpower"
        case e.Healed():
            return f"heals {marks_in_words(event.marks)}{_HEALED_BY.get(event.by, '')}"
        case e.RestPaid():
            return value_in_words("resting", event.levels)
        case e.MendPaid():
            return f"has paid {event.paid} towards the wound" if event.paid else ""
        case e.Buffed():
            return f"gains +{event.dots} {event.attribute.title()} for the scene"
        case e.Staked():
            return "is staked"
        case e.Unstaked():
            return "is freed from the stake"
        case e.TorporRescheduled():
            return f"has slept since {event.torpor.since}, and {value_in_words('torpor', event.torpor)}"
        case e.TorporEntered():
            return f"falls into torpor {_torpor_length(event.torpor)}"
        case e.AwakeningAttempted():
            return _AWAKENINGS[event.result]
        case e.TorporEnded():
            return "rises from torpor"
        case e.FinalDeath():
            return (
                "meets Final Death" + {"ash": ", leaving ash", "corpse": ", leaving a corpse", None: ""}[event.remains]
            )
        case e.Died():
            return "dies"
        case e.SceneJoined():
            return f"joins the {'side' if event.scene else 'main'} scene"
        case e.ExtraStayed():
            return "stays on after the scene"
        case e.RollOwed() if not event.successes:
            return ""
        case e.RollOwed():
            against = condition_name(event.roll)
            return f"has {event.successes} of {event.needed} successes against {against}, and rolls again"
        case e.RollSettled():
            return f"resists {condition_name(event.roll)}" if event.resisted else ""
        case e.BurnsChanged():
            return f"is burned: Appearance -{event.appearance_lost}" if event.appearance_lost else "is rid of the burns"
        case e.CourageCalled():
            return f"must roll Courage against Rötschreck at difficulty {event.difficulty}"
        case e.ContactTested():
            return "breaks contact" if event.broken else "cannot let go"
        case e.NothingHappened():
            # Backticks mark a command for one front end to word, but an entry is read in every front end.
            return event.why.replace("`", "")
        case e.CareChanged():
            return "needs care anew" if event.care == "none" else value_in_words("care", event.care)
        case e.Hunted():
            return _HUNTS[event.result]
        case e.BondStated():
            return _BONDS[event.step]
        case e.DefenseDeclared():
            return f"will {event.defense or 'neither dodge nor parry'} in this turn"
        case e.InitiativeRolled() if event.stated:
            return f"has an initiative of {event.rating + event.die}"
        case e.InitiativeRolled():
            return f"initiative {event.rating + event.die} ({event.rating} + a roll of {event.die})"
        case e.OrderLeft():
            return "leaves the order"
        case e.Attacked():
            return "" if event.hit else "misses"
        case e.PowerUsed():
            return _power(event)
        case e.ConditionGained():
            return _condition(event)
        case e.ConditionEnded():
            return condition_lost(event.condition) if event.ran_out else ""
        case e.ConditionCleared():
            return condition_lost(event.condition)
        case e.Adjusted():
            return _adjustment(event)
        case e.TraitsChanged():
            return ", ".join(value_in_words(key, value) for key, value in event.changes.items())
        case e.CharacterAdded():
            traits = event.traits
            if traits.kind != "vampire":
                return traits.kind
            return f"vampire, generation {traits.generation}, {traits.path or 'Humanity'} {traits.humanity}"
        case e.TimePassed():
            return f"it is {'now' if event.nights else 'still'} the night of {event.date}"
        case e.SessionOpened():
            return f"this is game session {event.session}"
        case e.ChronicleBegan():
            return f"on the night of {event.date}, under rules based on {event.rules.extends}"
    raise NotImplementedError(f"{type(event).__name__} has no wording.")
