"""An entry's events as sentences: what came of it for each character, and then the dice that decided it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from msgspec.structs import replace

from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.format.entries import by_character
from vitae_ledger.ledger.prose import count, each, in_turn
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.events import Event, Hunted
from vitae_ledger.ledger.rules.fights.attacks import NOT_HIT, Attack
from vitae_ledger.ledger.rules.rolls import ANY_ROLL
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Namer
from vitae_ledger.ledger.rules.wounds.resisting import Resist
from vitae_ledger.wording.events import (
    DAMAGE_SOURCES,
    blow_arithmetic,
    event_dates,
    event_phrases,
    events_in_words,
    roll_in_words,
    shortened,
)

# These events are reported first, in one sentence with the character's wounds.
_GRAVE_EVENTS: set[type[e.Event]] = {
    e.Staked,
    e.TorporEntered,
    e.TorporRescheduled,
    e.TorporEnded,
    e.Died,
    e.FinalDeath,
}
# Where an action has any of these events, its headline cannot tell how it came out.
_DECIDING = {e.Rolled, e.DamageTaken, e.AwakeningAttempted, e.ContactTested, *_GRAVE_EVENTS} - {e.TorporEnded}
# The group in which `_of_a_character` reports each kind of event. All other kinds make one more group.
_PARTS: dict[type[e.Event], str] = {
    e.DamageTaken: "blows",
    **dict.fromkeys(_GRAVE_EVENTS, "fates"),
    **dict.fromkeys((e.BloodSpent, e.WillpowerSpent), "costs"),
    e.NothingHappened: "remarks",
    e.Rolled: "rolls",
    e.Attacked: "verdict",
}
_STEPS_OF_AN_ATTACK = ("attack", "defense", "damage", "soak")
_MOST_NAMES = 6
_FEWEST_HUNTS_SUMMED = 4
# The singular and the plural phrase for each result.
_HUNT_RESULTS = {"found": ("finds blood", "find blood"), "failed": ("finds no prey", "find no prey")}


def leads_with_result(action: Action, events: Sequence[e.Event]) -> bool:
    """Return whether dice or the rules decided how an action came out, so that its answer begins with the result."""
    if isinstance(action, (Attack, Resist)):
        return True
    kinds = set(map(type, events))
    return isinstance(action, CharacterAction) and e.Embraced not in kinds and not _DECIDING.isdisjoint(kinds)


def result_sentences(
    action: Action,
    subjects: tuple[str, ...],
    events: Sequence[e.Event],
    name: Namer,
    *,
    announced: Sequence[e.Event] = (),
    from_outside: Sequence[Sentence] = (),
) -> list[Sentence]:
    """Return the sentences for an entry's events: the results, gravest first, and then the rolls.

    `subjects` are the ids of the characters whom the action is about. `announced` are the events as first recorded, to
    tell where a correction has changed a dice pool. `from_outside` are ready-made sentences about the characters whose
    events were redacted.
    """
    if not leads_with_result(action, events):
        initiative = _initiative(events, name)
        return [*initiative[:1], *_plain_results(subjects, events, name), *from_outside, *initiative[1:]]
    parts, is_an_attack = by_character(events), isinstance(action, Attack)
    harm, others, costs = list[Sentence](), list[Sentence](), list[Sentence]()
    for who, own in parts.items():
        for tier, sentences in zip((harm, others, costs), _of_a_character(name(who), own, is_an_attack), strict=True):
            tier += sentences
    harm += from_outside
    verdict = _hit_or_miss(action, events, name, shows_harm=bool(harm)) if isinstance(action, Attack) else []
    named = is_an_attack or tuple(parts) != subjects[:1]
    return [*verdict, *harm, *others, *costs, *_roll_sentences(action, events, announced, name if named else None)]


def with_health_levels(
    sentences: Iterable[Sentence], levels: Mapping[str, str | None], *, is_past: bool = False
) -> list[Sentence]:
    """Return the sentences with the resulting health level added to each wound, like ", and is Hurt".

    `levels` has the levels by character id. `is_past` adds "at that moment".
    """
    when = " at that moment" if is_past else ""
    return [
        replace(one, text=f"{one.text}, and is {level.title()}{when}")
        if one.kind == "wound" and (level := levels.get(one.who))
        else one
        for one in sentences
    ]


def _plain_results(subjects: tuple[str, ...], events: Sequence[e.Event], name: Namer) -> Iterator[Sentence]:
    """Yield a sentence for each character's events, with characters who fared alike named together."""
    alike: dict[str, list[str]] = {}
    # The headline names the scene. Only a preview, which has no headline, needs words for joining it.
    parts = by_character(event for event in events if type(event) not in (e.SceneJoined, e.InitiativeRolled))
    for who, own in parts.items():
        if text := events_in_words(own):
            alike.setdefault(text, []).append(who)
    for text, characters in alike.items():
        if characters != [e.TABLE] and not tuple(characters) == subjects[:1] == subjects:
            more = len(characters) - _MOST_NAMES
            names = ", ".join(map(name, characters[:_MOST_NAMES])) + (f" and {more} more" if more > 0 else "")
            text = f"{names}: {text}"
        yield Sentence("result", text, dates=event_dates(parts[characters[0]]))


def _initiative(events: Sequence[e.Event], name: Namer) -> list[Sentence]:
    """Return one sentence with the initiative totals, highest first, and then a sentence for each roll."""
    rolled = [event for event in events if type(event) is e.InitiativeRolled]
    if not rolled:
        return []
    rolled.sort(key=lambda one: (-one.rating - one.die, -one.rating))
    totals = ", ".join(f"{name(one.who)} {one.rating + one.die}" for one in rolled)
    dice = (Sentence("roll", f"{name(one.who)}: {events_in_words([one])}") for one in rolled if not one.stated)
    return [Sentence("result", f"Initiative: {totals}"), *dice]


def _hit_or_miss(attack: Attack, events: Sequence[e.Event], name: Namer, *, shows_harm: bool) -> list[Sentence]:
    """Return a sentence that says whether an attack hit, or none where a wound shows that already.

    There is also none if the viewer's events do not say, since a viewer may see only one side's.
    """
    hits = [event.hit for event in events if type(event) is e.Attacked]
    if shows_harm or not (hits or any(type(event) is e.NothingHappened for event in events)):
        return []
    attacker = name(attack.who) if attack.who else "Someone"
    return [Sentence("result", f"{attacker} {'hits' if any(hits) else 'misses'} {name(attack.target)}")]


def _sentence(name: str, phrases: Sequence[str], events: Sequence[e.Event], *, notable: bool = False) -> list[Sentence]:
    """Return one result that joins a character's name to the phrases, or none if there are no phrases."""
    if not phrases:
        return []
    text = in_turn(phrases)
    return [Sentence("result", f"{name} {text}", events[0].who, dates=event_dates(events), notable=notable)]


def _of_a_character(name: str, events: Sequence[e.Event], is_an_attack: bool) -> tuple[list[Sentence], ...]:
    """Return one character's results as three lists: wounds and grave events, anything else, and points spent."""
    parts: dict[str, list[Any]] = {}
    for event in events:
        parts.setdefault(_PARTS.get(type(event), "others"), []).append(event)
    blows, harm = parts.get("blows", ()), []
    if fates := parts.get("fates"):
        # The stake goes in before its victim falls.
        fates.sort(key=lambda one: type(one) is not e.Staked)
        harm = _sentence(name, [*([_damage(blows)] if blows else ()), *event_phrases(fates)], fates, notable=True)
    elif blows:
        harm = [
            Sentence(
                "wound" if any(one.landed for one in blows) else "result", f"{name} {_damage(blows)}", blows[0].who
            )
        ]
    others = _sentence(name, event_phrases(rest), rest) if (rest := parts.get("others")) else []
    # A miss is reported by `_hit_or_miss` instead.
    if "remarks" in parts and (blows or not is_an_attack):
        others += (Sentence("result", f"{name}: {events_in_words([one])}") for one in parts["remarks"])
    if not (harm or others or is_an_attack) and (rolls := parts.get("rolls")):
        others = _sentence(name, [_score(rolls[-1])], rolls)
    return harm, others, _sentence(name, event_phrases(costs), costs) if (costs := parts.get("costs")) else []


def _damage(blows: Sequence[e.DamageTaken]) -> str:
    """Return the total that some blows did, like "takes 2 lethal and 1 bashing"."""
    levels: dict[str, int] = {}
    for one in blows:
        kind = one.severity + DAMAGE_SOURCES.get(one.source, "")
        levels[kind] = levels.get(kind, 0) + one.landed
    taken = [f"{landed} {kind}" for kind, landed in levels.items() if landed]
    return f"takes {each(taken) if taken else 'no damage'}"


def _score(rolled: e.Rolled) -> str:
    """Return how a roll went, like "gets 2 successes", for when nothing else came of it."""
    if rolled.purpose == "soak":
        return "takes no damage"
    which = "" if rolled.purpose == ANY_ROLL else f" the {rolled.purpose} roll"
    if not rolled.successes:
        return f"{'botches' if rolled.botch else 'fails'}{which}"
    return f"gets {count(rolled.successes, 'success', 'successes')}{which and ' on'}{which}"


def _roll_sentences(
    action: Action, events: Sequence[e.Event], announced: Sequence[e.Event], name: Namer | None
) -> list[Sentence]:
    """Return a sentence for each roll, and for the arithmetic of each blow.

    `name` is None where they are all one character's, who then goes unnamed.
    """
    first_pools: dict[tuple[str, str], list[int | None]] = {}
    for event in announced if announced is not events else ():
        if type(event) is e.Rolled:
            first_pools.setdefault((event.who, event.purpose), []).append(event.pool)

    def rolled(one: e.Rolled) -> str:
        """Word a roll, and say so if a correction has changed its pool since it was thrown."""
        pools = first_pools.get((one.who, one.purpose), [one.pool])
        thrown_as = len(one.dice) if one.dice else one.pool if one.pool in pools else pools[0]
        if thrown_as is None or one.pool in (None, thrown_as):
            return roll_in_words(one)
        dice = count(thrown_as, "die", "dice")
        return f"{roll_in_words(one)}. It is kept as rolled with {dice}, and the pool is now {one.pool}"

    rolls = [event for event in events if type(event) is e.Rolled]
    soaking = {one.who for one in rolls if one.purpose == "soak"}
    struck = {event.who for event in events if type(event) is e.DamageTaken and event.dealt}
    if isinstance(action, Attack):
        events = [*sorted(rolls, key=_step_of_an_attack), *(event for event in events if type(event) is not e.Rolled)]
    lines: list[tuple[str, str]] = []
    for event in events:
        if type(event) is e.Rolled:
            # A soak that was given as a number shows in its blow's arithmetic, and a soak against no damage is left
            # out.
            if event.purpose != "soak" or (event.who in struck and (event.dice or event.terms)):
                lines.append((event.who, rolled(event)))
        elif type(event) is e.Hunted and event.die:
            lines.append((event.who, f"a die for the blood: {event.die}"))
        elif type(event) is e.DamageTaken and event.source == "blow" and event.dealt:
            lines.append((event.who, blow_arithmetic(event, soaked_against=event.who in soaking)))
        elif type(event) is e.NothingHappened and isinstance(action, Attack) and event.who not in soaking:
            lines += [] if event.why == NOT_HIT else [(event.who, event.why)]
    if len(lines) > 1:
        runs = groupby(lines, itemgetter(0))
        lines = [(who, text) for who, own in runs for text in shortened([text for _, text in own])]
    return [Sentence("roll", f"{name(who)}: {text}" if name else text) for who, text in lines]


def _step_of_an_attack(rolled: e.Rolled) -> int:
    """Return a sort key that puts an attack's rolls in order. Any other roll, such as one to heal, comes last."""
    return (*_STEPS_OF_AN_ATTACK, rolled.purpose).index(rolled.purpose)


def hunts_summary(events: Iterable[Event], name: Callable[[str], str]) -> list[Sentence]:
    """Return a sentence that sums up many hunts approved together, since a botch would be lost among forty lines.

    There is none for a few hunts, whose own lines are read at a glance.
    """
    hunts = [event for event in events if isinstance(event, Hunted)]
    if len(hunts) < _FEWEST_HUNTS_SUMMED:
        return []
    counts = {result: sum(hunt.result == result for hunt in hunts) for result in _HUNT_RESULTS}
    clauses = [count(counts[result], *words) for result, words in _HUNT_RESULTS.items() if counts[result]]
    if botched := [name(hunt.who) for hunt in hunts if hunt.result == "botch"]:
        clauses.append(f"{count(len(botched), 'botches', 'botch')}: {each(dict.fromkeys(botched))}")
    return [Sentence("result", f"Of {count(len(hunts), 'hunt')}, {in_turn(clauses)}")]
