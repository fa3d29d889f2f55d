"""What a correction would change, in words: the net effect first, and in short unless all of it is asked for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest

from vitae_ledger.answers.sentences import Kind, Sentence
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.corrections.rewriting.side_by_side import Change
from vitae_ledger.ledger.format.entries import Entry, by_character
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.events import AwakeningAttempted, Rolled
from vitae_ledger.ledger.rules.fights.rolls import ANY_ROLL
from vitae_ledger.ledger.rules.fights.scenes import titled
from vitae_ledger.ledger.rules.reviews import Undo
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.wording import headlines, net_effects
from vitae_ledger.wording.dates import named_in
from vitae_ledger.wording.differences import MOST_CHARACTERS
from vitae_ledger.wording.events import nights_in, told

_MOST_CHANGES = 10
_MOST_MOVED = 20
_MOST_ROLLS = 5
_MOVES = {"stands": "stands again", "undone": "is undone", "replaced": "is replaced", "held": "is held again"}
_MOVES_OF_MANY = {"stands": "stand again", "undone": "are undone", "replaced": "are replaced", "held": "are held again"}


def _gravity(change: Change) -> int:
    """The lower, the sooner a changed entry is listed."""
    if net_effects.changes_a_fate(change.was.events if change.was.status != "void" else (), change.now):
        return 0
    if any(isinstance(event, AwakeningAttempted) for event in (*change.was.events, *change.now)):
        return 1
    return 2 if change.revision.effect == "voided" else 3


class Preview:
    """The sentences for one proposal. `left_out` tells afterwards whether any list of them was shortened."""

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

    def moved(self, moved: list[CorrectedEntry], *, brought_in: bool = False) -> list[Sentence]:
        """The entries that leave the story or come back into it."""
        listed = [one for one in moved if not isinstance(one.entry.action, Undo)] or moved
        if brought_in and listed:
            return [
                Sentence("moved", f"{count(len(listed), 'held entry is', 'held entries are')} brought into the story")
            ]
        shown = listed[: self._most(_MOST_MOVED, len(listed))]
        rest = Counter(one.status for one in listed[len(shown) :])
        return [
            *(
                Sentence("moved", f"{self._called(entry)} {_MOVES[status]}", dates=headlines.nights_named(entry.action))
                for entry, status in ((one.entry, one.status) for one in shown)
            ),
            *(
                Sentence("moved", f"... and {n:,} more {(_MOVES_OF_MANY if n > 1 else _MOVES)[to]}")
                for to, n in rest.items()
            ),
        ]

    def net_effect(self, recorded: Sequence[Entry]) -> list[Sentence]:
        """`recorded` are the new entries that bring it about."""
        found = net_effects.of_the_characters(self._proposal, recorded)
        shown = found[: self._most(MOST_CHARACTERS, len(found))]
        return [*shown, *_the_rest("effect", len(found) - len(shown)), *net_effects.of_the_calendar(self._proposal)]

    def later_entries(self) -> list[Sentence]:
        """One sentence for each that comes out differently: deaths, torpors and stakes first."""
        listed = [change for change in self._proposal.changes if change.revision.effect]
        gravest = nsmallest(self._most(_MOST_CHANGES, len(listed)), listed, key=_gravity)
        return [*map(self._later, gravest), *_the_rest("later", len(listed) - len(gravest))]

    def _later(self, change: Change) -> Sentence:
        proposal, revision, entry = self._proposal, change.revision, change.was.entry
        elsewhere = revision.status == "held" and not proposal.in_scene
        lead = f"In the scene {proposal.titles[entry.held_in]}, " if elsewhere else ""
        dates = headlines.nights_named(entry.action)
        if revision.effect == "voided":
            text = f"{lead}{self._called(entry)} is void. {revision.refusal}"
            return Sentence("later", text, dates=dates + named_in(revision.refusal), notable=True)
        if change.was.status == "void":
            return Sentence("later", f"{lead}{self._called(entry)} stands again", dates=dates)
        before, after = by_character(change.was.events), by_character(change.now)
        changed = sorted(
            change.differs_for, key=lambda who: not net_effects.changes_a_fate(before.get(who, ()), after.get(who, ()))
        )
        shown, parts = changed[: self._most(1, len(changed))], []
        for who in shown:
            was, now = (events.get(who, ()) for events in (before, after))
            dates += nights_in((*was, *now))
            whose = f"for {self._name(who)}, " if who else ""
            parts.append(f"{whose}was: {told(was) or 'no effect'}. Now: {told(now) or 'no effect'}.")
        if rest := len(changed) - len(shown):
            parts.append(f"It also changes for {count(rest, 'other character')}.")
        parts[1:] = (part[0].upper() + part[1:] for part in parts[1:])
        return Sentence("later", f"{lead}#{revision.entry}, {' '.join(parts)}", dates=dates)

    def changed_pools(self) -> list[Sentence]:
        """The rolls that stand as they were thrown, though their pool is now another."""
        pools = [(change.revision.entry, *pool) for change in self._proposal.changes for pool in _changed_pools(change)]
        shown = [
            Sentence(
                "pool", f"#{entry} {self._name(who)}'s {purpose} pool is now {new}, not {old}. Nothing is rolled again"
            )
            for entry, who, purpose, old, new in pools[: self._most(_MOST_ROLLS, len(pools))]
        ]
        return shown + _the_rest("pool", len(pools) - len(shown))


def _changed_pools(change: Change) -> Iterator[tuple[str, str, int, int]]:
    if not change.revision.refusal:
        was, now = (
            {(e.who, e.purpose): e.pool or 0 for e in events if isinstance(e, Rolled)}
            for events in (change.was.events, change.now)
        )
        for who, purpose in was | now:
            if (old := was.get((who, purpose), 0)) != (new := now.get((who, purpose), 0)):
                yield who, "dice" if purpose == ANY_ROLL else purpose, old, new


def _the_rest(kind: Kind, more: int) -> list[Sentence]:
    return [Sentence(kind, f"... and {more:,} more")] if more > 0 else []
