"""Following one character through the story: the causes of wounds, the blood pool, blood bonds, and habits."""

import datetime
from collections.abc import Collection, Iterator
from itertools import islice, zip_longest

from msgspec.structs import replace

from vitae_ledger.answers import Cause, Habits, StatementLine
from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.corrections.waiting import waiting
from vitae_ledger.ledger.format.entries import MILESTONE, Entry, Place, milestone_before
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.blood.bonds import Death, Drink
from vitae_ledger.ledger.rules.events import Attacked, Hunted
from vitae_ledger.ledger.rules.fights.attacks import Attack
from vitae_ledger.ledger.rules.rolls import Hunt
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import Character, State, arrival_order
from vitae_ledger.ledger.rules.track import WORST_FIRST
from vitae_ledger.ledger.rules.wounds.living import vitae_nights_left
from vitae_ledger.ledger.timeline.amendments import IN_FORCE
from vitae_ledger.ledger.timeline.steps import Point, Step
from vitae_ledger.loading.facts import BATCH
from vitae_ledger.projections.indexes.drinks import deaths_of, drinks_of
from vitae_ledger.projections.indexes.search import Search, find
from vitae_ledger.redacted.reader import Reader
from vitae_ledger.visibility.characters import shows_wounds
from vitae_ledger.visibility.entries import redact_action_only
from vitae_ledger.visibility.entry_clearance import WITH_EVENTS

# A harm, whose cause `why` reports: the nth mark of a severity, or the torpor, the stake or the death.
Harm = tuple[str, int]
TORPOR, STAKE, DEATH = ("torpor", 0), ("stake", 0), ("death", 0)
_BY_EVENT: dict[type[e.Event], Harm] = {
    e.TorporEntered: TORPOR,
    e.TorporRescheduled: TORPOR,
    e.Staked: STAKE,
    e.Died: DEATH,
    e.FinalDeath: DEATH,
}
# These events can cause any harm. For a player, a change of traits does so by ending a secrecy.
_ANYTHING = (e.Adjusted, e.CharacterAdded, e.TraitsChanged)
_CAN_HARM: tuple[type[e.Event], ...] = (e.DamageTaken, *_BY_EVENT, *_ANYTHING)
_CAN_EMPTY_A_POOL = (e.BloodSpent, e.BloodDrained, e.VitaeFaded, e.Adjusted, e.TraitsChanged)
_FIRST_LOOK = 20
# `habits` looks no further back than this, so that it costs the same in a chronicle of any length.
LATELY_ENTRIES = 5_000
MOST_ATTACKS = 20


class History:
    """One character's past up to a point, as one viewer may see it."""

    def __init__(self, reader: Reader, character: Character, state: State, point: Point) -> None:
        self._reader, self._character, self._state, self._point = reader, character, state, point
        self._who = character.id

    def _sides(self, step: Step) -> tuple[Character | None, Character | None]:
        """Return the character before and after a step, with None where the character was out of play or hidden."""
        was, now = step.before.characters.get(self._who), step.after.characters.get(self._who)
        shows = self._reader.clearance.shows
        return was if was and shows(was) else None, now if now and shows(now) else None

    def causes(self) -> dict[Harm, Cause]:
        """Return the entry that caused each visible harm. The marks come first, in the order of their boxes."""
        reader, entries = self._reader, dict[Harm, Entry]()
        harms = _harms(self._character) if shows_wounds(reader.clearance, self._character) else []
        unexplained, is_whole = set(harms), reader.clearance.extent(self._who) == "whole"
        for milestone in self._milestones(unexplained) if harms else ():
            for step in reversed(list(_steps_in_stretch(reader, self._who, milestone, (), self._point))):
                before, after = self._sides(step)
                brought = set(_harms(after)) - set(_harms(before))
                if is_whole and before and after and before.torpor and after.torpor:
                    brought |= {TORPOR} if before.torpor.cause != after.torpor.cause else set()
                entries |= dict.fromkeys(brought & unexplained, step.corrected.entry)
                unexplained -= brought
            if not unexplained:
                break
        headlines = reader.headlines(list(entries.values()), self._state)
        return {harm: Cause(entries[harm].number, headlines[entries[harm].number]) for harm in harms if harm in entries}

    def level_of_box(self, box: int) -> str:
        """Return the health level of one box of the character's track, counting from 1."""
        return self._character.level_of_box(box)

    def _milestones(self, unexplained: Collection[Harm]) -> Iterator[int]:
        """Yield the milestones whose stretches may hold the cause of an `unexplained` harm, newest first.

        The caller shrinks `unexplained` between one milestone and the next.
        """
        point = self._point
        yield (newest := milestone_before(min(point.place[0], point.head)))
        before, size = point.head + 1, _FIRST_LOOK
        waiting: dict[int, list[e.Event]] = {}
        while before:
            entries = _newest_with(self._reader, self._who, _CAN_HARM, before, size)
            before, size = min(entries) if len(entries) == size else 0, min(size * 4, BATCH)
            story = self._reader.facts.story(entries or [point.head], point.head)
            for entry in entries.values():
                events = (event for event in story.amendments.corrected(entry).happened if event.who == self._who)
                waiting.setdefault(milestone_before(entry.place[0]), []).extend(events)
            # An entry is never placed after its own number, so no entry still to be found can fall in these stretches.
            for milestone in sorted((m for m in waiting if m + MILESTONE + 1 >= before), reverse=True):
                events_there = waiting.pop(milestone)
                if milestone < newest and any(_could_cause(event, unexplained) for event in events_there):
                    yield milestone

    def statement(self, session: int | None, *, as_seen: bool) -> list[StatementLine]:
        """Return each change to the character's blood pool, or nothing unless the viewer sees the character whole."""
        reader, end, lines = self._reader, self._point, list[StatementLine]()
        if reader.clearance.extent(self._who) != "whole":
            return []
        first: Place = (reader.timeline.entry(arrival_order(self._who)[0]).place[0],)
        if session is not None:
            _, first, following = reader.loader.sessions(session)
            if following is not None and following <= end.place:
                end = Point.seen_before(following) if as_seen else Point(following, end.head)
        start = Point.seen_before(first) if as_seen else Point(first, end.head)
        sides = (
            (step, *self._sides(step)) for step in reader.timeline.steps(start, end, self._who, reader.facts.story)
        )
        changes = ((step, was, now) for step, was, now in sides if now and not (was and was.blood == now.blood))
        for batch in batched(changes, BATCH):
            headlines = reader.headlines([step.corrected.entry for step, _, _ in batch])
            for step, was, now in batch:
                # Count from the previous line, since the character may have been erased or secret in between.
                former, number = lines[-1].balance if lines else was and was.blood, step.corrected.entry.number
                if now.blood != former:
                    change = now.blood - (former or 0)
                    lines.append(StatementLine(number, step.after.clock.date, headlines[number], change, now.blood))
            reader.forget()
        return lines


def _harms(character: Character | None) -> list[Harm]:
    """Return a character's harms. The newest mark of a severity heals first, so each mark keeps its number."""
    if character is None:
        return []
    marks = [(severity, n) for severity in WORST_FIRST for n in range(character.track[severity])]
    others = {TORPOR: character.torpor, STAKE: character.staked, DEATH: character.dead}
    return [*marks, *(harm for harm, held in others.items() if held)]


def _could_cause(event: e.Event, harms: Collection[Harm]) -> bool:
    """Whether an event could have caused any of these harms."""
    if isinstance(event, e.DamageTaken):
        return any(event.marks[severity] > 0 and (severity, n) in harms for severity in WORST_FIRST for _, n in harms)
    return isinstance(event, _ANYTHING) or _BY_EVENT.get(type(event)) in harms


def _newest_with(reader: Reader, who: str, kinds: Collection[type], before: int, most: int) -> dict[int, Entry]:
    """Return the newest `most` entries before number `before` that may hold one of these kinds of event for `who`."""
    search = Search(subjects=[who], events=[kind.__name__ for kind in kinds])
    rows = reader.loader.query(find, search, 0, before, most, True)
    return reader.timeline.stream.numbered(number for number, _, _ in rows)


def _steps_in_stretch(reader: Reader, who: str, milestone: int, start: Place, end: Point) -> Iterator[Step]:
    """Return the steps between `start` and `end` that change a character, within the stretch after `milestone`."""
    following = (milestone + MILESTONE + 1,)
    end = end if end.place < following or (end.partial and end.place[0] > end.head) else Point(following, end.head)
    return reader.timeline.steps(Point(max(start, (milestone + 1,)), end.head), end, who, reader.facts.story)


# Blood bonds


def drinks_and_deaths(
    reader: Reader, thralls: Collection[str], state: State, point: Point
) -> tuple[list[Drink], list[Death]]:
    """Return these thralls' drinks up to `point`, and the visible deaths of their regnants.

    A player is given only the drinks of that player's own characters.
    """
    facts = reader.facts
    if not (thralls := list(filter(reader.clearance.owns, thralls))):
        return [], []
    drinks = [drink for drink in reader.loader.query(drinks_of, thralls, point.place) if drink.entry <= point.head]
    regnants = {drink.regnant for drink in drinks}
    shown_as = reader.shown_as([drink.entry for drink in drinks])
    facts.prefetch_characters(regnants)
    by_thrall: dict[str, list[Drink]] = {}
    for drink in (drink for drink in drinks if shown_as[drink.entry] in WITH_EVENTS):
        by_thrall.setdefault(drink.thrall, []).append(drink)
    in_view = [who for who in regnants if (one := facts.character(who)) and shows_wounds(reader.clearance, one)]
    deaths = reader.loader.query(deaths_of, in_view, point.place) if in_view else []
    return [drink for own in by_thrall.values() for drink in _with_ghoul_delays(reader, own, state, point)], deaths


def _with_ghoul_delays(reader: Reader, drinks: list[Drink], state: State, point: Point) -> Iterator[Drink]:
    """Yield one thrall's drinks, with `kept_for` set on those that were drunk as a ghoul.

    A ghoul's drink begins to fade only when the pool is empty, or when the ghoul drinks from someone else.
    """
    if not any(drink.by_a_ghoul for drink in drinks):
        yield from drinks
        return
    who = drinks[0].thrall
    # Breaking one bond does not count as drinking from someone else.
    yield from (drink for drink in drinks if drink.stated == 0)
    drinks = [drink for drink in drinks if drink.stated != 0]
    # Only the stretches in which the pool may empty are read, and not the years in which a ghoul is idle.
    draining = _newest_with(reader, who, _CAN_EMPTY_A_POOL, point.head + 1, point.head)
    milestones = {milestone_before(entry.place[0]) for entry in draining.values()}
    for drink, then in zip_longest(drinks, drinks[1:]):
        renewed = then and then.regnant == drink.regnant and then.date < (drink.fades_on(1) or then.date)
        if renewed or not drink.by_a_ghoul or (drink.stated and not _has_vitae(reader, drink, point)):
            yield drink
            continue
        end, first = Point(then.place, point.head) if then else point, milestone_before(drink.place[0])
        within = (one for one in sorted({first, *milestones}) if first <= one < min(end.place[0], point.head))
        steps = (step for milestone in within for step in _steps_in_stretch(reader, who, milestone, drink.place, end))
        night = next(filter(None, (_ran_out(step, who) for step in steps)), None)
        night = night or (then.date if then else _will_run_out(state, who))
        yield drink._replace(kept_for=(night - drink.date).days if night else None)


def _has_vitae(reader: Reader, drink: Drink, point: Point) -> bool:
    """Whether the thrall held vitae when a bond was stated. Without vitae, nothing delays the bond's fading."""
    then = reader.timeline.state_at(Point(drink.place, point.head), reader.facts.story)
    thrall = then.characters[drink.thrall]
    return bool(thrall.blood and thrall.kind(then.rules).vitae)


def _ran_out(step: Step, who: str) -> datetime.date | None:
    """Return the night on which a step leaves a ghoul with no vitae or a ghoul no longer, or else None.

    The night can lie inside a jump.
    """
    ghoul, night = step.after.characters.get(who), step.after.clock.date
    if ghoul and ghoul.blood and not ghoul.vampire:
        return None
    due = _will_run_out(step.before, who)
    return min(night, due) if due and due > step.before.clock.date else night


def _will_run_out(state: State, who: str) -> datetime.date | None:
    """Return the night on which a ghoul's vitae will run out, or None if it will not."""
    left = vitae_nights_left(state.rules, state.characters[who]) if who in state.characters else None
    return None if left is None else state.clock.date + datetime.timedelta(left)


# Habits


def habits(reader: Reader, who: str) -> Habits:
    """Return the weapons and the hunting roll that a character has lately used, for a front end to offer again.

    They come from the visible entries that stand and the visible requests that wait.
    """
    own, asked = Search(subjects=(who,)), tuple(waiting(reader.timeline))
    requested = list(_attacks_and_hunts(reader, who, replace(own, numbers=asked), requests=True)) if asked else []
    attacked = islice(_attacks_and_hunts(reader, who, replace(own, events=(Attacked.__name__,))), MOST_ATTACKS)
    hunted = islice(_attacks_and_hunts(reader, who, replace(own, events=(Hunted.__name__,))), 1)
    actions = [action for _, action in sorted((*requested, *attacked, *hunted), key=lambda pair: -pair[0])]
    weapons = (reader.present.rules.weapon_name(one.weapon) for one in actions if isinstance(one, Attack))
    hunt = next((one for one in actions if isinstance(one, Hunt)), None)
    return Habits(list(filter(None, dict.fromkeys(weapons))), *((hunt.pool, hunt.difficulty) if hunt else ()))


def _attacks_and_hunts(
    reader: Reader, who: str, search: Search, *, requests: bool = False
) -> Iterator[tuple[int, Action]]:
    """Yield (entry number, action) for the character's visible attacks and hunts that `search` finds, newest first."""
    after, before = max(0, reader.now.head - LATELY_ENTRIES), reader.now.head + 1
    while numbers := [row[0] for row in reader.loader.query(find, search, after, before, MOST_ATTACKS, True)]:
        reader.facts.readings.fetch(numbers)
        for number in numbers:
            reading = reader.facts.corrected(number)
            if getattr(reading.entry.action, "who", "") == who and (requests or reading.status in IN_FORCE):
                action = redact_action_only(reader.clearance, reading).action
                if isinstance(action, Attack | Hunt) and action.who == who:
                    yield number, action
        before = numbers[-1]
