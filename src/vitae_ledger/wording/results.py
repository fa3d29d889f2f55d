"""An entry's events as sentences: what came of it for each character, and then the dice that decided it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

from msgspec.structs import replace

from vitae_ledger.ledger.format.entries import by_character
from vitae_ledger.ledger.prose import count, each
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.fights.attacks import NOT_HIT, Attack
from vitae_ledger.ledger.rules.fights.rolls import ANY_ROLL
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Namer
from vitae_ledger.ledger.rules.wounds.resisting import Resist
from vitae_ledger.sentences import Sentence
from vitae_ledger.wording.events import SOURCES, blow, clauses, nights_in, roll, shortened, told

# Where an action has any of these, its headline cannot tell how it came out.
_DECIDING = (e.Rolled, e.DamageTaken, e.Died, e.Staked, e.TorporEntered, e.AwakeningAttempted, e.ContactTested)
_FATES = (e.Staked, e.TorporEntered, e.TorporEnded, e.Died)
_COSTS = (e.BloodSpent, e.WillpowerSpent)
_STEPS_OF_AN_ATTACK = ("attack", "defense", "damage", "soak")
_MOST_NAMES = 6


def is_decided(action: Action, events: Sequence[e.Event]) -> bool:
    """Whether dice or the rules decided how an action came out, so that its answer begins with the result."""
    if isinstance(action, Attack | Resist):
        return True
    if not isinstance(action, CharacterAction) or any(type(event) is e.Embraced for event in events):
        return False
    return any(isinstance(event, _DECIDING) for event in events)


def results(
    action: Action,
    subjects: tuple[str, ...],
    events: Sequence[e.Event],
    name: Namer,
    *,
    announced: Sequence[e.Event] = (),
    from_outside: Sequence[Sentence] = (),
) -> list[Sentence]:
    """`announced` are the events as first recorded, and `from_outside` is what shows of those who have none here."""
    if not is_decided(action, events):
        initiative = _initiative(events, name)
        return [*initiative[:1], *_listed(subjects, events, name), *from_outside, *initiative[1:]]
    parts = by_character(events)
    tiers = [_of_a_character(name(who), own, is_an_attack=isinstance(action, Attack)) for who, own in parts.items()]
    harm, others, costs = ([one for tier in tiers for one in tier[index]] for index in range(3))
    harm += from_outside
    verdict = _verdict(action, events, name, shows_harm=bool(harm)) if isinstance(action, Attack) else []
    named = isinstance(action, Attack) or tuple(parts) != subjects[:1]
    return [*verdict, *harm, *others, *costs, *_dice(action, events, announced, name if named else None)]


def with_levels(
    sentences: Iterable[Sentence], levels: Mapping[str, str | None], *, is_past: bool = False
) -> list[Sentence]:
    """The sentences, each wound with the health level that it leaves, where `levels` has that by character id."""
    when = " at that moment" if is_past else ""
    return [
        replace(one, text=f"{one.text}, and is {level.title()}{when}")
        if one.kind == "wound" and (level := levels.get(one.who))
        else one
        for one in sentences
    ]


def _listed(subjects: tuple[str, ...], events: Sequence[e.Event], name: Namer) -> Iterator[Sentence]:
    """A sentence for each thing that happened, with those who shared it named together."""
    alike: dict[str, list[str]] = {}
    # The headline names the scene. Only a preview, which has no headline, needs words for joining it.
    parts = by_character(event for event in events if type(event) not in (e.SceneJoined, e.InitiativeRolled))
    for who, own in parts.items():
        if text := told(own):
            alike.setdefault(text, []).append(who)
    for text, characters in alike.items():
        if characters != [e.TABLE] and not tuple(characters) == subjects[:1] == subjects:
            more = len(characters) - _MOST_NAMES
            names = ", ".join(map(name, characters[:_MOST_NAMES])) + (f" and {more} more" if more > 0 else "")
            text = f"{names}: {text}"
        yield Sentence("result", text, dates=nights_in(parts[characters[0]]))


def _initiative(events: Sequence[e.Event], name: Namer) -> list[Sentence]:
    """The totals in one sentence, first to last, and then each roll."""
    rolled = [event for event in events if type(event) is e.InitiativeRolled]
    if not rolled:
        return []
    rolled.sort(key=lambda one: (-one.rating - one.die, -one.rating))
    totals = ", ".join(f"{name(one.who)} {one.rating + one.die}" for one in rolled)
    dice = (Sentence("roll", f"{name(one.who)}: {told([one])}") for one in rolled)
    return [Sentence("result", f"Initiative: {totals}"), *dice]


def _verdict(attack: Attack, events: Sequence[e.Event], name: Namer, *, shows_harm: bool) -> list[Sentence]:
    """That an attack missed, or that it hit where no wound tells of that. A viewer may see only one side's events."""
    hits = [event.hit for event in events if type(event) is e.Attacked]
    if shows_harm or not (hits or any(type(event) is e.NothingHappened for event in events)):
        return []
    attacker = name(attack.who) if attack.who else "Someone"
    return [Sentence("result", f"{attacker} {'hits' if any(hits) else 'misses'} {name(attack.target)}")]


def _sentence(name: str, phrases: Sequence[str], events: Sequence[e.Event]) -> list[Sentence]:
    if not phrases:
        return []
    text = phrases[0] if len(phrases) == 1 else f"{', '.join(phrases[:-1])}, and {phrases[-1]}"
    notable = any(isinstance(event, _FATES) for event in events)
    return [Sentence("result", f"{name} {text}", events[0].who, dates=nights_in(events), notable=notable)]


def _of_a_character(name: str, events: Sequence[e.Event], *, is_an_attack: bool) -> tuple[list[Sentence], ...]:
    """What befell one character in three tiers: wounds and fates, anything else, and what it cost them."""
    blows = [event for event in events if type(event) is e.DamageTaken]
    # The stake goes in before its victim falls.
    fates = sorted((event for event in events if isinstance(event, _FATES)), key=lambda one: type(one) is not e.Staked)
    costs = [event for event in events if isinstance(event, _COSTS)]
    apart = (e.DamageTaken, e.Rolled, e.Attacked, e.NothingHappened, *_FATES, *_COSTS)
    rest = [event for event in events if not isinstance(event, apart)]
    harm = _sentence(name, [*_damage(blows), *clauses(fates)], [*blows, *fates])
    if not fates and any(one.landed for one in blows):
        harm = [replace(harm[0], kind="wound")]
    others = _sentence(name, clauses(rest), rest)
    # An attack that misses has its verdict instead.
    if blows or not is_an_attack:
        others += (Sentence("result", f"{name}: {told([one])}") for one in events if type(one) is e.NothingHappened)
    if not (harm or others or is_an_attack):
        rolls = [event for event in events if type(event) is e.Rolled][-1:]
        others = _sentence(name, list(map(_score, rolls)), rolls)
    return harm, others, _sentence(name, clauses(costs), costs)


def _damage(blows: Sequence[e.DamageTaken]) -> list[str]:
    levels = Counter[str]()
    for one in blows:
        levels[one.severity + SOURCES.get(one.source, "")] += one.landed
    taken = [f"{landed} {kind}" for kind, landed in levels.items() if landed]
    return [f"takes {each(taken) if taken else 'no damage'}"] if blows else []


def _score(rolled: e.Rolled) -> str:
    if rolled.purpose == "soak":
        return "takes no damage"
    which = "" if rolled.purpose == ANY_ROLL else f" the {rolled.purpose} roll"
    if not rolled.successes:
        return f"{'botches' if rolled.botch else 'fails'}{which}"
    return f"gets {count(rolled.successes, 'success', 'successes')}{which and ' on'}{which}"


def _dice(
    action: Action, events: Sequence[e.Event], announced: Sequence[e.Event], name: Namer | None
) -> list[Sentence]:
    """A sentence for each roll, and for the arithmetic of each blow. Without `name`, they are all one character's."""
    first_pools: dict[tuple[str, str], list[int | None]] = {}
    for event in announced if announced is not events else ():
        if type(event) is e.Rolled:
            first_pools.setdefault((event.who, event.purpose), []).append(event.pool)

    def rolled(one: e.Rolled) -> str:
        pools = first_pools.get((one.who, one.purpose), [one.pool])
        thrown_as = len(one.dice) if one.dice else one.pool if one.pool in pools else pools[0]
        if thrown_as is None or one.pool in (None, thrown_as):
            return roll(one)
        return (
            f"{roll(one)}. It is kept as rolled with {count(thrown_as, 'die', 'dice')}, and the pool is now {one.pool}"
        )

    rolls = [event for event in events if type(event) is e.Rolled]
    soaking = {one.who for one in rolls if one.purpose == "soak"}
    struck = {event.who for event in events if type(event) is e.DamageTaken and event.dealt}
    if isinstance(action, Attack):
        events = [*sorted(rolls, key=_step_of_an_attack), *(event for event in events if type(event) is not e.Rolled)]
    lines: list[tuple[str, str]] = []
    for event in events:
        if type(event) is e.Rolled:
            # A soak that was given as a number is told with its blow, and none is told if nothing came at them.
            if event.purpose != "soak" or (event.who in struck and (event.dice or event.terms)):
                lines.append((event.who, rolled(event)))
        elif type(event) is e.DamageTaken and event.source == "blow" and event.dealt:
            lines.append((event.who, blow(event, soaked_against=event.who in soaking)))
        elif type(event) is e.NothingHappened and isinstance(action, Attack) and event.who not in soaking:
            lines += [] if event.why == NOT_HIT else [(event.who, event.why)]
    return [
        Sentence("roll", f"{name(who)}: {text}" if name else text)
        for who, own in groupby(lines, itemgetter(0))
        for text in shortened([text for _, text in own])
    ]


def _step_of_an_attack(rolled: e.Rolled) -> int:
    """Any other roll, such as one to heal a blow as it lands, comes last."""
    return (*_STEPS_OF_AN_ATTACK, rolled.purpose).index(rolled.purpose)
