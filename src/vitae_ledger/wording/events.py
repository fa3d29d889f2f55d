"""Events in words, with the arithmetic of each ruling."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec.structs import replace

from vitae_ledger.ledger.format.entries import by_character
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.fights.rolls import ANY_ROLL
from vitae_ledger.ledger.rules.people.seats import SeatEnded, SeatTaken, SheetsChanged
from vitae_ledger.ledger.rules.ruling import Namer
from vitae_ledger.ledger.rules.state import BLINDED, DAZED, PARALYZED, Duration, Torpor, Trait
from vitae_ledger.ledger.rules.track import WORST_FIRST, Track
from vitae_ledger.ledger.rules.wounds.resisting import RESISTED_CONDITIONS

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
_SOURCES = {"bite": " from the bite", "hunger": " from hunger", "bleeding": " for want of care"}
_RESULTS = {"rose": "", "roused": "", "failed": "sleeps on", "botch": "sleeps on"}
_CARE = {"none": "the care given so far lapses", "first-aid": "has first aid"}
_CONDITIONS = {BLINDED: "is blinded", PARALYZED: "is paralyzed", DAZED: "is dazed"}
# These have no words: the headline has said it all, or they only keep count.
_SILENT = {
    *(e.RulesChanged, e.TurnBegan, e.SceneOpened, e.SceneEnded, e.Noted, e.Retired, e.ExtraRetired),
    *(e.EntryUndone, e.EntryDisputed, e.EntryUpheld, SeatTaken, SeatEnded, SheetsChanged),
    *(e.HealingProgressed, e.RecoveryProgressed, e.WastingChanged, e.VitaeAged),
    *(e.BoxesChanged, e.TurnCounted, e.Engaged),
}
_STEPS_OF_AN_ATTACK = ("attack", "defense", "damage", "soak")
_MOST_CLAUSES = 12
_MOST_NAMES = 6


def details(command: str, subjects: tuple[str, ...], events: Iterable[e.Event], name: Namer) -> list[str]:
    """One line for each thing that happened, with those who shared it named together."""
    steps: list[e.Rolled] = []
    rolled: list[e.InitiativeRolled] = []
    rest: dict[str, list[e.Event]] = {}
    for event in events:
        if type(event) is e.Rolled and _is_a_step(event):
            steps.append(event)
        elif type(event) is e.InitiativeRolled:
            rolled.append(event)
        else:
            # The headline names the scene. Only a preview, which has no headline, needs words for joining it.
            rest.setdefault(event.who, []).extend(() if type(event) is e.SceneJoined else (event,))
    lines = []
    if steps or rolled:
        # An attack's rolls have a line each, in the order in which they are made.
        steps.sort(key=lambda roll: _STEPS_OF_AN_ATTACK.index(roll.purpose))
        lines += [f"{name(roll.who)}: {_roll(roll)}" for roll in steps]
        lines += [f"{name(one.who)}: {_clause(one)}" for one in sorted(rolled, key=_first_to_last)]
        # The blow still says that it was soaked against.
        soaks = by_character(replace(roll, dice=()) for roll in steps if roll.purpose == "soak")
        rest = {who: [*soaks.get(who, ()), *rest.get(who, ())] for who in (*soaks, *rest)}
    alike: dict[str, list[str]] = {}
    for who, group in rest.items():
        if text := told(group):
            alike.setdefault(text, []).append(who)
    # An attack's headline begins with the attacker, so a line without a name would read as theirs.
    all_named = bool(steps) or command == "attack"
    for text, characters in alike.items():
        if characters == [e.TABLE] or (tuple(characters) == subjects[:1] == subjects and not all_named):
            lines.append(text)
        else:
            more = len(characters) - _MOST_NAMES
            names = ", ".join(map(name, characters[:_MOST_NAMES])) + (f" and {more} more" if more > 0 else "")
            lines.append(f"{names}: {text}")
    return lines


def _is_a_step(roll: e.Rolled) -> bool:
    return roll.purpose != ANY_ROLL and (bool(roll.terms) or (roll.pool is None and roll.purpose == "defense"))


def _first_to_last(rolled: e.InitiativeRolled) -> tuple[int, int]:
    return -rolled.rating - rolled.die, -rolled.rating


def told(events: Sequence[e.Event]) -> str:
    """One character's events."""
    kinds = set(map(type, events))
    events = events if len(kinds) == len(events) else _summed(events)
    if e.Embraced in kinds:
        clauses = [_rising(events), *_clauses(event for event in events if isinstance(event, e.ExtraStayed))]
    else:
        clauses = _clauses(events)
    if len(set(clauses)) < len(clauses):
        runs = [(clause, len(list(run))) for clause, run in groupby(clauses)]
        clauses = [clause if times == 1 else f"{clause} ({times:,} times)" for clause, times in runs]
    if len(clauses) > _MOST_CLAUSES:
        half = _MOST_CLAUSES // 2
        clauses = [*clauses[:half], f"({len(clauses) - 2 * half:,} more)", *clauses[-half:]]
    return "; ".join(clauses)


def _summed(events: Iterable[e.Event]) -> list[e.Event]:
    """A jump with entries inside it is decided in parts. What each part did is told once, for the whole."""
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


def _clauses(events: Iterable[e.Event]) -> list[str]:
    """A soak roll is told with its blow, and not at all if nothing came at them."""
    clauses, soak = [], None
    for event in events:
        if type(event) is e.Rolled and event.purpose == "soak":
            soak = event
        elif type(event) is e.DamageTaken:
            clauses.append(_blow(event, soak))
            soak = None
        elif type(event) not in _SILENT and (clause := _clause(event)):
            clauses.append(clause)
    return clauses


def _condition_name(condition: str) -> str:
    return RESISTED_CONDITIONS[condition].against if condition in RESISTED_CONDITIONS else condition


def marks_in_words(track: Track) -> str:
    return " and ".join(f"{track[severity]} {severity}" for severity in WORST_FIRST if track[severity])


def _until(torpor: Torpor) -> str:
    return f"may rise on {torpor.rises_on}" if torpor.rises_on else "sleeps until fed"


def _rising(events: Iterable[e.Event]) -> str:
    """All that the Embrace does to the childe."""
    generation = closed = blood = ""
    for event in events:
        if isinstance(event, e.TraitsChanged):
            generation = f" of generation {event.changes['generation']}"
        elif isinstance(event, e.Healed):
            closed = f", healed of {marks_in_words(event.marks)}"
        elif isinstance(event, e.Adjusted) and event.blood is not None:
            blood = f", with {event.blood} blood"
    return f"rises as a vampire{generation}{closed}{blood}"


def _blow(blow: e.DamageTaken, soak: e.Rolled | None) -> str:
    if blow.source != "blow":
        return f"takes {blow.dealt} {blow.severity}{_SOURCES.get(blow.source, '')}"
    if not blow.dealt:
        return "takes no damage"
    steps = [f"{blow.dealt} {blow.severity}", f"soaks {blow.soaked or 'none'}" if blow.soaked or soak else "no soak"]
    if blow.halved:
        steps.append(f"halved to {blow.landed + blow.prevented}")
    if blow.prevented:
        steps.append(f"heals {blow.prevented} as it lands")
    if blow.prevented or (blow.soaked and not blow.halved):
        steps.append(f"takes {blow.landed}")
    if blow.marks.marked < blow.landed:
        steps.append(_crowding(blow))
    return (f"{_roll(soak)}; " if soak and soak.dice else "") + ", ".join(steps)


def _crowding(blow: e.DamageTaken) -> str:
    """What became of the levels, when they did not each take an empty box."""
    marks, rank = blow.marks, WORST_FIRST.index(blow.severity)
    if worse := next((severity for severity in WORST_FIRST[:rank] if marks[severity]), None):
        return f"overflows the track and turns {count(marks[worse], 'mark')} {worse}"
    added = marks[blow.severity]
    displaced = marks_in_words(Track.of(blow.severity, added) - marks)
    parts = [f"marks only {added}"] if added < blow.landed else []
    parts += [f"displaces {displaced}"] if displaced else []
    return " and ".join(parts) if added else "finds no box left to mark"


def _pool(roll: e.Rolled) -> str:
    """Like "4 dice (Dexterity 3 + Melee 2 - wounds 1)"."""
    (first, dots), *more = roll.terms
    dice = count(roll.pool or 0, "die", "dice") if roll.pool else "no dice"
    if first == "pool" and not more:
        return dice
    terms = "".join(f" {'-' if added < 0 else '+'} {name} {abs(added)}" for name, added in more)
    return f"{dice} ({first if first == 'helpless' else f'{first} {dots}'}{terms})"


def _roll(roll: e.Rolled) -> str:
    faces = f" {' '.join(map(str, roll.dice))} at difficulty {roll.difficulty}" if roll.dice else ""
    faces += ", with a specialty" if roll.dice and roll.specialty else ""
    result = "botch" if roll.botch else count(roll.successes, "success", "successes")
    if roll.automatic:
        result += f", {roll.automatic} from {'Potence' if roll.purpose == 'damage' else 'Willpower'}"
    what = "roll" if roll.purpose == ANY_ROLL else f"{roll.purpose} roll"
    return f"{what} of {_pool(roll)}{faces and ','}{faces}: {result}" if roll.terms else f"{what}{faces}: {result}"


def what_it_gives(gives: Iterable[tuple[Trait, int]]) -> str:
    return ", ".join(f"{dots:+} {trait.title().replace('_', '-')}" for trait, dots in gives)


def how_long(lasts: Duration) -> str:
    if isinstance(lasts, int):
        return f"for {count(lasts, 'turn')}"
    return "until dusk" if lasts == "night" else "until the scene ends"


def _condition(gained: e.ConditionGained) -> str:
    condition, lasts = gained.condition, gained.lasts or ("scene" if gained.for_the_scene else None)
    if lasts and condition in RESISTED_CONDITIONS:
        words = f"is in {_condition_name(condition)}"
    else:
        words = _CONDITIONS.get(condition, f"gains the condition '{condition}'")
    words += f" {how_long(lasts)}" if lasts else ""
    return f"{words} ({what_it_gives(gained.gives)})" if gained.gives else words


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


def _trait(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (",".join(value) if isinstance(value, list) else "" if value is None else str(value)) or "none"


def _clause(event: e.Event) -> str:
    match event:
        case e.Rolled():
            return _roll(event)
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
            return f"{event.levels} aggravated will close at dusk"
        case e.MendPaid():
            return f"has paid {event.paid} towards the wound" if event.paid else ""
        case e.Buffed():
            return f"+{event.dots} {event.attribute.title()} for the scene"
        case e.Staked():
            return "is staked and paralyzed"
        case e.Unstaked():
            return "the stake comes out"
        case e.TorporRescheduled():
            return f"has slept since {event.torpor.since}, and {_until(event.torpor)}"
        case e.TorporEntered():
            return f"falls into torpor ({event.torpor.cause}), and {_until(event.torpor)}"
        case e.AwakeningAttempted():
            return _RESULTS[event.result]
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
            against = _condition_name(event.roll)
            return f"has {event.successes} of {event.needed} successes against {against}, and rolls again"
        case e.RollSettled():
            return f"resists {_condition_name(event.roll)}" if event.resisted else ""
        case e.BurnsChanged():
            return f"is burned: Appearance -{event.appearance_lost}" if event.appearance_lost else "the burns are gone"
        case e.CourageCalled():
            return f"roll Courage against Rötschreck at difficulty {event.difficulty}"
        case e.ContactTested():
            return "breaks contact" if event.broken else "cannot let go"
        case e.NothingHappened():
            return event.why
        case e.CareChanged():
            return _CARE.get(event.care, f"has {event.care} care")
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
            return f"the condition '{event.condition}' ends" if event.ran_out else ""
        case e.ConditionCleared():
            return f"loses the condition '{event.condition}'"
        case e.Adjusted():
            return _adjustment(event)
        case e.TraitsChanged():
            return ", ".join(f"{key.replace('_', ' ')} {_trait(value)}" for key, value in event.changes.items())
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
