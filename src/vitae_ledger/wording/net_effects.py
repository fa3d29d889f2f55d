"""What a correction comes to: one sentence for each character whose fate it changes, and one for the calendar."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.format.entries import Entry, Place, Status
from vitae_ledger.ledger.prose import count, each, in_turn
from vitae_ledger.ledger.rules.events import Died, Event, FinalDeath, Staked, TorporEntered
from vitae_ledger.ledger.rules.state import Character, arrival_order

_DEATH, _TORPOR, _STAKE = range(3)
_FATES = {Died: _DEATH, FinalDeath: _DEATH, TorporEntered: _TORPOR, Staked: _STAKE}
# By fate: as it happens, as it now happens, and as it no longer does.
_BEFALLS = (
    ("dies", "now dies", "no longer dies"),
    ("falls into torpor", "now falls into torpor", "no longer falls into torpor"),
    ("is staked", "is now staked", "is no longer staked"),
)
_MOST_ENTRIES = 3
_Reading = tuple[Entry, Status, Sequence[Event]]
# By scene and fate: the entries where it no longer happens, and those where it now does.
_Shifts = dict[tuple[str, int], tuple[list[int], list[int]]]


class _Fall(NamedTuple):
    """A death, torpor or staking. `scene` is the id of the scene in the past that holds it, or "" in the story."""

    who: str
    scene: str
    fate: int
    # A replacement has the place of what it replaces, so the same fall in both is no change.
    place: Place


def changes_a_fate(was: Iterable[Event], now: Iterable[Event]) -> bool:
    before, after = ({(one.who, _FATES[type(one)]) for one in side if type(one) in _FATES} for side in (was, now))
    return before != after


def _falls(readings: Iterable[_Reading], open_scenes: set[str]) -> dict[_Fall, list[int]]:
    """Each with its entry's number, once for each time that it happens there, as it can twice in a jump."""
    found: dict[_Fall, list[int]] = {}
    for entry, status, events in readings:
        if status == "stands" or (status == "held" and entry.held_in in open_scenes):
            scene = entry.held_in if status == "held" else ""
            for event in (event for event in events if type(event) in _FATES):
                found.setdefault(_Fall(event.who, scene, _FATES[type(event)], entry.place), []).append(entry.number)
    return found


def _shifts(proposal: Proposal, recorded: Sequence[Entry]) -> dict[str, _Shifts]:
    """By character, the deaths, torpors and stakings that come or go."""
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
    before, after = _falls(was, open_scenes), _falls(now, open_scenes)
    found: dict[str, _Shifts] = {}
    for fall in sorted(before | after):
        old, new = before.get(fall, []), after.get(fall, [])
        if len(old) != len(new):
            gone, come = found.setdefault(fall.who, {}).setdefault((fall.scene, fall.fate), ([], []))
            gone += old[len(new) :][:1]
            come += new[len(old) :][:1]
    return found


def of_the_characters(proposal: Proposal, recorded: Sequence[Entry]) -> list[Sentence]:
    """The gravest first. `recorded` are the new entries."""
    shifts = _shifts(proposal, recorded)
    erased = {one.entry.number for one in proposal.moved if one.status == "undone"}
    own, found = {entry.number for entry in recorded}, []
    # Otherwise the answer begins with the new entries' own results.
    tells_its_own = not recorded[1:] and bool(proposal.changes or proposal.moved)
    for who in dict.fromkeys([*shifts, *proposal.after.characters]):
        if arrival_order(who)[0] in erased:
            continue
        its = {
            (scene, fate): _shift(proposal, scene, fate, gone, new, own)
            for (scene, fate), (gone, new) in shifts.get(who, {}).items()
            if gone or tells_its_own or not own.issuperset(new)
        }
        tonight = _tonight(proposal.before.characters.get(who), proposal.after.characters.get(who))
        # A death that comes or goes says as much about tonight.
        tonight = [(fate, phrase) for fate, phrase in tonight if not (fate == _DEATH and ("", fate) in its)]
        phrases = [*its.values(), *([f"is {each(phrase for _, phrase in tonight)} tonight"] if tonight else ())]
        if phrases:
            text = in_turn(phrases)
            gravity = min([*(fate for _, fate in its), *(fate for fate, _ in tonight)])
            found.append((gravity, Sentence("effect", f"{proposal.name(who)} {text}", who, notable=True)))
    return [sentence for _, sentence in sorted(found, key=lambda pair: pair[0])]


def _shift(proposal: Proposal, scene: str, fate: int, gone: list[int], new: list[int], own: set[int]) -> str:
    """How one fate of one character moves, in the story or in one scene in the past."""

    def at(numbers: list[int]) -> str:
        return each(("this entry" if own == {number} else f"#{number}" for number in numbers), _MOST_ENTRIES)

    happens, now_happens, no_longer = _BEFALLS[fate]
    is_elsewhere = scene and not (proposal.in_scene and proposal.in_scene[0] == scene)
    where = f" in the scene {proposal.titles[scene]}" if is_elsewhere and scene in proposal.titles else ""
    if gone and new:
        return f"{happens} at {at(new)} instead of {at(gone)}{where}"
    return f"{no_longer if gone else now_happens} at {at(gone or new)}{where}"


def _tonight(was: Character | None, now: Character | None) -> list[tuple[int, str]]:
    """What has changed in whether they are dead, in torpor or staked tonight."""
    if was is None or now is None:
        return []
    if now.dead:
        return [] if was.dead else [(_DEATH, "dead")]
    found = [(_DEATH, "not dead")] if was.dead else []
    if bool(was.torpor) != bool(now.torpor):
        found.append((_TORPOR, "in torpor" if now.torpor else "out of torpor"))
    if was.staked != now.staked:
        found.append((_STAKE, "staked" if now.staked else "free of the stake"))
    return found


def of_the_calendar(proposal: Proposal) -> Iterator[Sentence]:
    """One sentence for all the game sessions that move to other nights, and for tonight."""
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
