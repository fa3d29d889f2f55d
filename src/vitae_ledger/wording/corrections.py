"""What a correction changes, in words: its net effect, the later entries that it revises, and those that it moves.

A "fate" here is a death, a torpor or a staking.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from typing import NamedTuple

from vitae_ledger.answers.sentences import Kind, Sentence
from vitae_ledger.ledger.corrections.proposal import Proposal
from vitae_ledger.ledger.corrections.side_by_side import EntryChange
from vitae_ledger.ledger.format.entries import Entry, Place, Status, by_character
from vitae_ledger.ledger.prose import count, each, in_turn
from vitae_ledger.ledger.rules.events import AwakeningAttempted, Died, Event, FinalDeath, Rolled, Staked, TorporEntered
from vitae_ledger.ledger.rules.reviews import Undo
from vitae_ledger.ledger.rules.rolls import ANY_ROLL
from vitae_ledger.ledger.rules.scenes import with_scene_title
from vitae_ledger.ledger.rules.state import Character, arrival_order
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.wording.character_rows import MOST_CHARACTERS
from vitae_ledger.wording.dates import dates_in
from vitae_ledger.wording.events import event_dates, events_in_words
from vitae_ledger.wording.headlines import headline, headline_dates

_MOST_CHANGES = 10
_MOST_MOVED = 20
_MOST_ROLLS = 5
_MOVES = {"stands": "stands again", "undone": "is undone", "replaced": "is replaced", "held": "is held again"}
_MOVES_OF_MANY = {"stands": "stand again", "undone": "are undone", "replaced": "are replaced", "held": "are held again"}
# The fates, the gravest first.
_DEATH, _TORPOR, _STAKE = range(3)
_FATES = {Died: _DEATH, FinalDeath: _DEATH, TorporEntered: _TORPOR, Staked: _STAKE}
# By fate: the phrases for when it moves to another entry, is added, and is removed.
_FATE_PHRASES = (
    ("dies", "now dies", "no longer dies"),
    ("falls into torpor", "now falls into torpor", "no longer falls into torpor"),
    ("is staked", "is now staked", "is no longer staked"),
)
_MOST_ENTRIES = 3
# An entry, with the status and the events that it has in one version of the story.
_Reading = tuple[Entry, Status, Sequence[Event]]
# By scene and fate: the entries where it no longer happens, and those where it now does.
_FateChanges = dict[tuple[str, int], tuple[list[int], list[int]]]


def _listing_rank(change: EntryChange) -> int:
    """Return a sort key for a changed entry: changed fates first, then awakenings, void entries and the rest."""
    if _changes_a_fate(change.was.events if change.was.status != "void" else (), change.now):
        return 0
    if any(isinstance(event, AwakeningAttempted) for event in (*change.was.events, *change.now)):
        return 1
    return 2 if change.revision.effect == "voided" else 3


class CorrectionPreview:
    """Makes the sentences for what one proposal changes.

    Long lists are shortened unless `in_full`, and `left_out` tells afterwards whether any was.
    """

    def __init__(self, proposal: Proposal, *, in_full: bool) -> None:
        self._proposal, self._name = proposal, proposal.name
        self._in_full = in_full
        self.left_out = False

    def _limit(self, usual: int, available: int) -> int:
        """Return how many of the `available` items to show, and note in `left_out` if that is not all of them."""
        self.left_out |= available > usual and not self._in_full
        return available if self._in_full else min(usual, available)

    def _entry_label(self, entry: Entry) -> str:
        action = with_scene_title(entry.action, self._proposal.titles.get(entry.added.scene, ""))
        return f"#{entry.number} ({headline(action, entry.added, self._name)[:120]})"

    def moved(self, moved: list[CorrectedEntry], *, brought_in: bool = False) -> list[Sentence]:
        """Return a sentence for each entry that leaves the story or comes back into it.

        With `brought_in`, the entries are the held entries of a scene in the past, and are only counted.
        """
        listed = [one for one in moved if not isinstance(one.entry.action, Undo)] or moved
        if brought_in and listed:
            return [
                Sentence("moved", f"{count(len(listed), 'held entry is', 'held entries are')} brought into the story")
            ]
        shown = listed[: self._limit(_MOST_MOVED, len(listed))]
        rest = Counter(one.status for one in listed[len(shown) :])
        return [
            *(
                Sentence("moved", f"{self._entry_label(entry)} {_MOVES[status]}", dates=headline_dates(entry.action))
                for entry, status in ((one.entry, one.status) for one in shown)
            ),
            *(
                Sentence("moved", f"... and {n:,} more {(_MOVES_OF_MANY if n > 1 else _MOVES)[to]}")
                for to, n in rest.items()
            ),
        ]

    def net_effect(self, recorded: Sequence[Entry]) -> list[Sentence]:
        """Return a sentence for each character whose fate changes, and one for any change to the calendar.

        `recorded` are the new entries that bring the change about.
        """
        effects = _effects_on_characters(self._proposal, recorded)
        shown = effects[: self._limit(MOST_CHARACTERS, len(effects))]
        return [*shown, *_and_more("effect", len(effects) - len(shown)), *_effect_on_the_calendar(self._proposal)]

    def later_entries(self) -> list[Sentence]:
        """Return a sentence for each later entry that comes out differently, with changed fates first."""
        listed = [change for change in self._proposal.changes if change.revision.effect]
        gravest = nsmallest(self._limit(_MOST_CHANGES, len(listed)), listed, key=_listing_rank)
        return [*map(self._later, gravest), *_and_more("later", len(listed) - len(gravest))]

    def _later(self, change: EntryChange) -> Sentence:
        """Return a sentence that says how one later entry read before the correction, and how it reads now."""
        proposal, revision, entry = self._proposal, change.revision, change.was.entry
        elsewhere = revision.status == "held" and not proposal.in_scene
        lead = f"In the scene {proposal.titles[entry.held_in]}, " if elsewhere else ""
        dates = headline_dates(entry.action)
        if revision.effect == "voided":
            text = f"{lead}{self._entry_label(entry)} is void. {revision.refusal}"
            return Sentence("later", text, dates=dates + dates_in(revision.refusal), notable=True)
        if change.was.status == "void":
            return Sentence("later", f"{lead}{self._entry_label(entry)} stands again", dates=dates)
        before, after = by_character(change.was.events), by_character(change.now)
        changed = sorted(
            change.differs_for, key=lambda who: not _changes_a_fate(before.get(who, ()), after.get(who, ()))
        )
        shown, parts = changed[: self._limit(1, len(changed))], []
        for who in shown:
            was, now = (events.get(who, ()) for events in (before, after))
            dates += event_dates((*was, *now))
            whose = f"for {self._name(who)}, " if who else ""
            parts.append(
                f"{whose}was: {events_in_words(was) or 'no effect'}. Now: {events_in_words(now) or 'no effect'}."
            )
        if rest := len(changed) - len(shown):
            parts.append(f"It also changes for {count(rest, 'other character')}.")
        parts[1:] = (part[0].upper() + part[1:] for part in parts[1:])
        return Sentence("later", f"{lead}#{revision.entry}, {' '.join(parts)}", dates=dates)

    def changed_pools(self) -> list[Sentence]:
        """Return a sentence for each later roll that is kept as thrown, though its dice pool has changed."""
        pools = [(change.revision.entry, *pool) for change in self._proposal.changes for pool in _changed_pools(change)]
        shown = [
            Sentence(
                "pool", f"#{entry} {self._name(who)}'s {purpose} pool is now {new}, not {old}. Nothing is rolled again"
            )
            for entry, who, purpose, old, new in pools[: self._limit(_MOST_ROLLS, len(pools))]
        ]
        return shown + _and_more("pool", len(pools) - len(shown))


def _changed_pools(change: EntryChange) -> Iterator[tuple[str, str, int, int]]:
    """Yield the character's id, the purpose, and the old and new pool of each roll whose pool has changed."""
    if not change.revision.refusal:
        was, now = (
            {(e.who, e.purpose): e.pool or 0 for e in events if isinstance(e, Rolled)}
            for events in (change.was.events, change.now)
        )
        for who, purpose in was | now:
            if (old := was.get((who, purpose), 0)) != (new := now.get((who, purpose), 0)):
                yield who, "dice" if purpose == ANY_ROLL else purpose, old, new


def _and_more(kind: Kind, more: int) -> list[Sentence]:
    """Return the sentence that ends a shortened list, or none if nothing was left out."""
    return [Sentence(kind, f"... and {more:,} more")] if more > 0 else []


class _FateEvent(NamedTuple):
    """One death, torpor or staking. `scene` is the id of the scene in the past that holds it, or "" in the story."""

    who: str
    scene: str
    fate: int
    # A replacement has the place of what it replaces, so the same event in both is no change.
    place: Place


def _changes_a_fate(was: Iterable[Event], now: Iterable[Event]) -> bool:
    """Return whether two versions of an entry's events differ in who dies, falls into torpor or is staked."""
    before, after = ({(one.who, _FATES[type(one)]) for one in side if type(one) in _FATES} for side in (was, now))
    return before != after


def _fate_events(readings: Iterable[_Reading], open_scenes: set[str]) -> dict[_FateEvent, list[int]]:
    """Map each fate event in the story or in an open scene in the past to a list of its entry's number.

    The number is listed once for each time that the event happens, since an event can happen twice in a jump.
    """
    numbers: dict[_FateEvent, list[int]] = {}
    for entry, status, events in readings:
        if status == "stands" or (status == "held" and entry.held_in in open_scenes):
            scene = entry.held_in if status == "held" else ""
            for event in (event for event in events if type(event) in _FATES):
                numbers.setdefault(_FateEvent(event.who, scene, _FATES[type(event)], entry.place), []).append(
                    entry.number
                )
    return numbers


def _fate_changes(proposal: Proposal, recorded: Sequence[Entry]) -> dict[str, _FateChanges]:
    """Return, by character id, the deaths, torpors and stakings that the proposal adds or removes."""
    changed = {change.revision.entry for change in proposal.changes}
    open_scenes = {one.id for one in proposal.before.past_scenes} & {one.id for one in proposal.after.past_scenes}
    was: list[_Reading] = [
        (one.entry, one.status, one.events) for one in proposal.formerly if one.entry.number not in changed
    ]
    was += [(change.was.entry, change.was.status, change.was.events) for change in proposal.changes]
    now: list[_Reading] = [
        (one.entry, one.status, one.events) for one in proposal.moved if one.entry.number not in changed
    ]
    now += [(change.was.entry, change.revision.status, change.now) for change in proposal.changes]
    now += [(entry, "held" if entry.is_only_held else "stands", entry.events) for entry in recorded]
    before, after = _fate_events(was, open_scenes), _fate_events(now, open_scenes)
    changes: dict[str, _FateChanges] = {}
    for event in sorted(before | after):
        old, new = before.get(event, []), after.get(event, [])
        if len(old) != len(new):
            removed, added = changes.setdefault(event.who, {}).setdefault((event.scene, event.fate), ([], []))
            if len(old) > len(new):
                removed.append(old[len(new)])
            else:
                added.append(new[len(old)])
    return changes


def _effects_on_characters(proposal: Proposal, recorded: Sequence[Entry]) -> list[Sentence]:
    """Return a sentence for each character whose fate changes, the gravest first. `recorded` are the new entries."""
    changes = _fate_changes(proposal, recorded)
    erased = {one.entry.number for one in proposal.moved if one.status == "undone"}
    new_numbers, ranked = {entry.number for entry in recorded}, []
    # Where this is false, the answer begins with the new entries' own results, so their fates are not repeated.
    includes_new_results = not recorded[1:] and bool(proposal.changes or proposal.moved)
    for who in dict.fromkeys([*changes, *proposal.after.characters]):
        # A character whose own joining is undone has no fate to report.
        if arrival_order(who)[0] in erased:
            continue
        by_fate = {
            (scene, fate): _fate_phrase(proposal, scene, fate, removed, added, new_numbers)
            for (scene, fate), (removed, added) in changes.get(who, {}).items()
            if removed or includes_new_results or not new_numbers.issuperset(added)
        }
        tonight = _changes_tonight(proposal.before.characters.get(who), proposal.after.characters.get(who))
        # A phrase about a death in the story already says whether the character is dead tonight.
        tonight = [(fate, phrase) for fate, phrase in tonight if not (fate == _DEATH and ("", fate) in by_fate)]
        phrases = [*by_fate.values(), *([f"is {each(phrase for _, phrase in tonight)} tonight"] if tonight else ())]
        if phrases:
            text = in_turn(phrases)
            gravity = min([*(fate for _, fate in by_fate), *(fate for fate, _ in tonight)])
            ranked.append((gravity, Sentence("effect", f"{proposal.name(who)} {text}", who, notable=True)))
    return [sentence for _, sentence in sorted(ranked, key=lambda pair: pair[0])]


def _fate_phrase(
    proposal: Proposal, scene: str, fate: int, removed: list[int], added: list[int], new_numbers: set[int]
) -> str:
    """Return how one fate of one character changes, like "dies at #9 instead of #5".

    `removed` and `added` are the entries where it no longer happens and now happens. `new_numbers` are the entries
    being recorded.
    """

    def at(numbers: list[int]) -> str:
        return each(("this entry" if new_numbers == {number} else f"#{number}" for number in numbers), _MOST_ENTRIES)

    happens, now_happens, no_longer = _FATE_PHRASES[fate]
    is_elsewhere = scene and not (proposal.in_scene and proposal.in_scene[0] == scene)
    where = f" in the scene {proposal.titles[scene]}" if is_elsewhere and scene in proposal.titles else ""
    if removed and added:
        return f"{happens} at {at(added)} instead of {at(removed)}{where}"
    return f"{no_longer if removed else now_happens} at {at(removed or added)}{where}"


def _changes_tonight(was: Character | None, now: Character | None) -> list[tuple[int, str]]:
    """Return a fate and a phrase for each change in whether a character is dead, in torpor or staked tonight."""
    if was is None or now is None:
        return []
    if now.dead:
        return [] if was.dead else [(_DEATH, "dead")]
    changes = [(_DEATH, "not dead")] if was.dead else []
    if bool(was.torpor) != bool(now.torpor):
        changes.append((_TORPOR, "in torpor" if now.torpor else "out of torpor"))
    if was.staked != now.staked:
        changes.append((_STAKE, "staked" if now.staked else "free of the stake"))
    return changes


def _effect_on_the_calendar(proposal: Proposal) -> Iterator[Sentence]:
    """Yield one sentence if tonight's date changes, or any game session's date or number."""
    moved, before, after = proposal.moved_sessions, proposal.before.clock, proposal.after.clock
    phrases, dates = [], [before.date, after.date]
    if moved:
        first = moved[0]
        dates += first.was_on, first.now_on
        also = f", and {count(len(moved) - 1, 'later one moves', 'later ones move')} too" if moved[1:] else ""
        phrases.append(f"Game session {first.number} moves from {first.was_on} to {first.now_on}{also}")
    if after.date != before.date:
        phrases.append(f"Tonight becomes {after.date}, not {before.date}")
    if after.session != before.session:
        phrases.append(f"The newest game session becomes number {after.session}, not {before.session}")
    if phrases:
        yield Sentence("effect", ". ".join(phrases), dates=tuple(dates))
