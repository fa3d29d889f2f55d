"""What a correction would change, in words: the gravest first, and in short unless all of it is asked for."""

from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest

from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.corrections.rewriting.side_by_side import Change
from vitae_ledger.ledger.format.entries import Entry, by_character
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.events import AwakeningAttempted, Died, Event, Rolled, Staked, TorporEntered
from vitae_ledger.ledger.rules.fights.scenes import titled
from vitae_ledger.ledger.rules.reviews import Undo
from vitae_ledger.ledger.rules.state import Clock
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.wording import headlines
from vitae_ledger.wording.events import told

_MOST_CHANGES = 10
_MOST_MOVED = 20
_MOST_ROLLS = 5
_MOST_SESSIONS = 3
_MOST_TURNING_POINTS = 4
_MOVES = {"stands": "stands again", "undone": "is undone", "replaced": "is replaced", "held": "is held again"}
_MOVES_OF_MANY = {"stands": "stand again", "undone": "are undone", "replaced": "are replaced", "held": "are held again"}
_FATES = {"dead": "dead", "torpor": "in torpor"}
# Gravest first.
_TURNING_POINTS: dict[type[Event], str] = {
    Died: "kills {}",
    TorporEntered: "sends {} into torpor",
    Staked: "stakes {}",
}


def _as_it_was(change: Change) -> tuple[Event, ...]:
    """What had happened in an entry: in the story, or in the scene in the past where it stays held."""
    return change.was.events if change.was.status == change.revision.status else change.was.happened


def _turning_points(change: Change) -> Iterator[tuple[int, str, str]]:
    """Gravity, character and phrase for each death, torpor or staking that comes or goes."""
    for gravity, (kind, phrase) in enumerate(_TURNING_POINTS.items()):
        was = {event.who for event in _as_it_was(change) if isinstance(event, kind)}
        now = {event.who for event in change.now if isinstance(event, kind)}
        for who in sorted(was ^ now):
            yield gravity, who, f"{'now' if who in now else 'no longer'} {phrase}"


def _gravity(change: Change) -> int:
    wakes = any(isinstance(event, AwakeningAttempted) for event in (*change.was.events, *change.now))
    ordinary = len(_TURNING_POINTS) + (0 if wakes else 1 if change.revision.effect == "voided" else 2)
    return next((gravity for gravity, _, _ in _turning_points(change)), ordinary)


class Preview:
    """`left_out` tells afterwards whether any of its answers was shortened."""

    def __init__(self, proposal: Proposal, *, in_full: bool) -> None:
        self._proposal, self._name = proposal, proposal.name
        self._in_full = in_full
        self.left_out = False

    def _most(self, usual: int, found: int) -> int:
        self.left_out |= found > usual and not self._in_full
        return found if self._in_full else min(usual, found)

    def _called(self, entry: Entry) -> str:
        action = titled(entry.action, self._proposal.titles.get(entry.added.scene, ""))
        return f"#{entry.number} ({headlines.headline(action, entry.added, self._name)[:120]})"

    def moved(self, moved: list[CorrectedEntry], *, brought_in: bool = False) -> list[str]:
        """The entries that leave the story or come back into it."""
        listed = [one for one in moved if not isinstance(one.entry.action, Undo)] or moved
        if brought_in and listed:
            return [f"{count(len(listed), 'held entry is', 'held entries are')} brought into the story"]
        shown = listed[: self._most(_MOST_MOVED, len(listed))]
        lines = [f"{self._called(one.entry)} {_MOVES[one.status]}" for one in shown]
        rest = Counter(one.status for one in listed[len(shown) :])
        return lines + [f"... and {n:,} more {(_MOVES_OF_MANY if n > 1 else _MOVES)[to]}" for to, n in rest.items()]

    def consequences(self) -> list[str]:
        """Deaths, torpors and stakes come first, and then whatever moves on the calendar."""
        proposal = self._proposal

        def sentence(change: Change) -> str:
            elsewhere = change.revision.status == "held" and not proposal.in_scene
            return ("In a scene in the past, " if elsewhere else "") + self._sentence(change)

        listed = [change for change in proposal.changes if change.revision.effect]
        gravest = nsmallest(self._most(_MOST_CHANGES, len(listed)), listed, key=_gravity)
        turning = [change for change in gravest if _gravity(change) < len(_TURNING_POINTS)]
        in_the_story = (change for change in turning if change.revision.status != "held")
        told_of = {who for change in in_the_story for _, who, _ in _turning_points(change)}
        sessions = proposal.moved_sessions[: self._most(_MOST_SESSIONS, len(proposal.moved_sessions))]
        more = len(proposal.moved_sessions) - len(sessions)
        return [
            *(line for who, line in _fates(proposal) if who not in told_of),
            *map(sentence, turning),
            *(f"Game session {one.number} moves from {one.was_on} to {one.now_on}" for one in sessions),
            *([f"... and so {'do' if more > 1 else 'does'} {count(more, 'later game session')}"] if more else ()),
            *moved_clock(proposal.before.clock, proposal.after.clock),
            *map(sentence, gravest[len(turning) :]),
            *_the_rest(len(listed) - len(gravest)),
        ]

    def _sentence(self, change: Change) -> str:
        revision, called = change.revision, self._called(change.was.entry)
        points = list(_turning_points(change))
        told_of = points[: self._most(_MOST_TURNING_POINTS, len(points))]
        turns = " and ".join(phrase.format(self._name(who)) for _, who, phrase in told_of)
        if revision.effect == "voided":
            return f"{called} is void{turns and ', so it '}{turns}. {revision.refusal}"
        if change.was.status == "void":
            return f"{called} stands again{turns and ', and '}{turns}"
        others = [who for who in change.differs_for if who not in {who for _, who, _ in told_of}]
        shown = others[: self._most(0 if turns else 1, len(others))]
        before, after = by_character(change.was.events), by_character(change.now)
        sentences = [f"#{revision.entry} {turns}"] if turns else []
        for who in shown:
            was, now = (told(events.get(who, ())) or "no effect" for events in (before, after))
            lead = "For" if sentences else f"#{revision.entry}, for"
            sentences.append(f"{lead} {self._name(who)}, was: {was}. Now: {now}")
        if rest := len(others) - len(shown):
            sentences.append(f"It also changes for {count(rest, 'other character')}")
        return ". ".join(sentences) + ("." if others else "")

    def changed_pools(self) -> list[str]:
        """The rolls that stand as they were thrown, though their pool is now another."""
        pools = [(change.revision.entry, *pool) for change in self._proposal.changes for pool in _changed_pools(change)]
        lines = [
            f"#{entry} {self._name(who)}'s {purpose} pool is now {new}, not {old}. Nothing is rolled again"
            for entry, who, purpose, old, new in pools[: self._most(_MOST_ROLLS, len(pools))]
        ]
        return lines + _the_rest(len(pools) - len(lines))


def _fates(proposal: Proposal) -> Iterator[tuple[str, str]]:
    """Whoever is dead or in torpor tonight and was not, or the other way round."""
    for who, now in proposal.after.characters.items():
        if (was := proposal.before.characters.get(who)) and was.state != now.state:
            if now.state in _FATES:
                yield who, f"{now.name} is now {_FATES[now.state]}"
            elif was.state in _FATES:
                yield who, f"{now.name} is no longer {_FATES[was.state]}"


def _changed_pools(change: Change) -> Iterator[tuple[str, str, int, int]]:
    if not change.revision.refusal:
        was, now = (
            {(e.who, e.purpose): e.pool or 0 for e in events if isinstance(e, Rolled)}
            for events in (change.was.events, change.now)
        )
        for roll in was | now:
            if was.get(roll, 0) != now.get(roll, 0):
                yield *roll, was.get(roll, 0), now.get(roll, 0)


def moved_clock(before: Clock, after: Clock) -> list[str]:
    lines = [f"Tonight becomes {after.date}, not {before.date}"] if after.date != before.date else []
    if after.session != before.session:
        lines.append(f"The newest game session becomes number {after.session}, not {before.session}")
    return lines


def _the_rest(more: int) -> list[str]:
    return [f"... and {more:,} more"] if more > 0 else []
