"""An entry's events as sentences: what came of it for each character, and then the dice that decided it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from msgspec.structs import replace

from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.format.entries import by_character
from vitae_ledger.ledger.prose import count, each, in_turn
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.fights.attacks import NOT_HIT, Attack
from vitae_ledger.ledger.rules.fights.rolls import ANY_ROLL
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Namer
from vitae_ledger.ledger.rules.wounds.resisting import Resist
from vitae_ledger.wording.events import SOURCES, blow, clauses, nights_in, roll, shortened, told

_FATES: set[type[e.Event]] = {e.Staked, e.TorporEntered, e.TorporRescheduled, e.TorporEnded, e.Died, e.FinalDeath}
# Where an action has any of these, its headline cannot tell how it came out.
_DECIDING = {e.Rolled, e.DamageTaken, e.AwakeningAttempted, e.ContactTested, *_FATES} - {e.TorporEnded}
# Which part of a character's sentences tells of each kind of event. The others go together.
_PARTS: dict[type[e.Event], str] = {
    e.DamageTaken: "blows",
    **dict.fromkeys(_FATES, "fates"),
    **dict.fromkeys((e.BloodSpent, e.WillpowerSpent), "costs"),
    e.NothingHappened: "remarks",
    e.Rolled: "rolls",
    e.Attacked: "verdict",
}
_STEPS_OF_AN_ATTACK = ("attack", "defense", "damage", "soak")
_MOST_NAMES = 6


def is_decided(action: Action, events: Sequence[e.Event]) -> bool:
    """Whether dice or the rules decided how an action came out, so that its answer begins with the result."""
    if isinstance(action, (Attack, Resist)):
        return True
    kinds = set(map(type, events))
    return isinstance(action, CharacterAction) and e.Embraced not in kinds and not _DECIDING.isdisjoint(kinds)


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
    parts, is_an_attack = by_character(events), isinstance(action, Attack)
    harm, others, costs = list[Sentence](), list[Sentence](), list[Sentence]()
    for who, own in parts.items():
        for tier, sentences in zip((harm, others, costs), _of_a_character(name(who), own, is_an_attack), strict=True):
            tier += sentences
    harm += from_outside
    verdict = _verdict(action, events, name, shows_harm=bool(harm)) if isinstance(action, Attack) else []
    named = is_an_attack or tuple(parts) != subjects[:1]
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
    dice = (Sentence("roll", f"{name(one.who)}: {told([one])}") for one in rolled if not one.stated)
    return [Sentence("result", f"Initiative: {totals}"), *dice]


def _verdict(attack: Attack, events: Sequence[e.Event], name: Namer, *, shows_harm: bool) -> list[Sentence]:
    """That an attack missed, or that it hit where no wound tells of that. A viewer may see only one side's events."""
    hits = [event.hit for event in events if type(event) is e.Attacked]
    if shows_harm or not (hits or any(type(event) is e.NothingHappened for event in events)):
        return []
    attacker = name(attack.who) if attack.who else "Someone"
    return [Sentence("result", f"{attacker} {'hits' if any(hits) else 'misses'} {name(attack.target)}")]


def _sentence(name: str, phrases: Sequence[str], events: Sequence[e.Event], *, notable: bool = False) -> list[Sentence]:
    if not phrases:
        return []
    text = in_turn(phrases)
    return [Sentence("result", f"{name} {text}", events[0].who, dates=nights_in(events), notable=notable)]


def _of_a_character(name: str, events: Sequence[e.Event], is_an_attack: bool) -> tuple[list[Sentence], ...]:
    """What befell one character in three tiers: wounds and fates, anything else, and what it cost them."""
    parts: dict[str, list[Any]] = {}
    for event in events:
        parts.setdefault(_PARTS.get(type(event), "others"), []).append(event)
    blows, harm = parts.get("blows", ()), []
    if fates := parts.get("fates"):
        # The stake goes in before its victim falls.
        fates.sort(key=lambda one: type(one) is not e.Staked)
        harm = _sentence(name, [*([_damage(blows)] if blows else ()), *clauses(fates)], fates, notable=True)
    elif blows:
        harm = [
            Sentence(
                "wound" if any(one.landed for one in blows) else "result", f"{name} {_damage(blows)}", blows[0].who
            )
        ]
    others = _sentence(name, clauses(rest), rest) if (rest := parts.get("others")) else []
    # An attack that misses has its verdict instead.
    if "remarks" in parts and (blows or not is_an_attack):
        others += (Sentence("result", f"{name}: {told([one])}") for one in parts["remarks"])
    if not (harm or others or is_an_attack) and (rolls := parts.get("rolls")):
        others = _sentence(name, [_score(rolls[-1])], rolls)
    return harm, others, _sentence(name, clauses(costs), costs) if (costs := parts.get("costs")) else []


def _damage(blows: Sequence[e.DamageTaken]) -> str:
    levels: dict[str, int] = {}
    for one in blows:
        kind = one.severity + SOURCES.get(one.source, "")
        levels[kind] = levels.get(kind, 0) + one.landed
    taken = [f"{landed} {kind}" for kind, landed in levels.items() if landed]
    return f"takes {each(taken) if taken else 'no damage'}"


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
        elif type(event) is e.Hunted and event.die:
            lines.append((event.who, f"a die for the blood: {event.die}"))
        elif type(event) is e.DamageTaken and event.source == "blow" and event.dealt:
            lines.append((event.who, blow(event, soaked_against=event.who in soaking)))
        elif type(event) is e.NothingHappened and isinstance(action, Attack) and event.who not in soaking:
            lines += [] if event.why == NOT_HIT else [(event.who, event.why)]
    if len(lines) > 1:
        runs = groupby(lines, itemgetter(0))
        lines = [(who, text) for who, own in runs for text in shortened([text for _, text in own])]
    return [Sentence("roll", f"{name(who)}: {text}" if name else text) for who, text in lines]


def _step_of_an_attack(rolled: e.Rolled) -> int:
    """Any other roll, such as one to heal a blow as it lands, comes last."""
    return (*_STEPS_OF_AN_ATTACK, rolled.purpose).index(rolled.purpose)
