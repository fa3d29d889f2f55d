"""A proposal: an entry that is decided but not yet appended, with everything needed to preview it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.corrections.jumps import differing_in_sum
from vitae_ledger.ledger.corrections.side_by_side import EntryChange, MovedSession, entry_change
from vitae_ledger.ledger.errors import Advice
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules.confirmations import ReasonToConfirm
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.rules.time.dusk import Passage
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry


class StatePair(NamedTuple):
    """The states just before and just after an entry."""

    before: State
    after: State


class SceneStates(NamedTuple):
    """The id of a scene in the past, and the state at the scene's end before and after an entry is recorded."""

    scene: str
    before: State
    after: State


class Proposal(Struct):
    """A decided entry that is not yet appended, with its effects on the present and on other entries."""

    entry: Entry
    # The present state, before and after the entry.
    before: State
    after: State
    # By id, the name of every character whom a preview may mention.
    names: dict[str, str]
    # The other entries whose events the entry changes.
    changes: list[EntryChange] = []
    # What must be confirmed before the entry is recorded.
    asked: list[ReasonToConfirm] = []
    # The entries that leave the story or come back into it, with their new status.
    moved: list[CorrectedEntry] = []
    # The moved entries that may hold a death, torpor or staking, as they read before this entry.
    formerly: list[CorrectedEntry] = []
    moved_sessions: list[MovedSession] = []
    # For an entry that is put in the past: the state at its place, before and after it.
    in_place: StatePair | None = None
    # For an entry that changes only a scene in the past, and not the story.
    in_scene: SceneStates | None = None
    # By id, the titles of the side scenes that the changed and moved entries name or are held in.
    titles: dict[str, str] = {}
    # For an approval that goes at the end of a turn that is over: that turn's number.
    own_turn: int = 0

    def name(self, who: str) -> str:
        """Return the name of the character with the id `who`."""
        return self.names.get(who, "someone")

    def set_scene_states(self, scene: str, before: State, after: State) -> None:
        """Set `in_scene`, and add the scene's characters to `names`."""
        self.in_scene = SceneStates(scene, before, after)
        self.names |= before.names() | after.names()

    @property
    def advice(self) -> list[Advice]:
        """The advice that comes with the questions in `asked`."""
        return [advice for question in self.asked for advice in question.advice]

    @property
    def questions(self) -> list[tuple[str, str]]:
        """The code and the text of each question in `asked`."""
        return [(question.code, question.text) for question in self.asked]


def net_effect(proposals: Sequence[Proposal]) -> Proposal:
    """Merge consecutive proposals into one that has their net changes to the entries recorded before them.

    A change that one proposal makes and a later one reverses stays in `changes`, but its revision has no `effect`.
    """
    first, by_entry = proposals[0], defaultdict[int, list[EntryChange]](list)
    for change in (change for proposal in proposals for change in proposal.changes):
        if change.revision.entry < first.entry.number:
            by_entry[change.revision.entry].append(change)
    return replace(
        first,
        after=proposals[-1].after,
        titles={scene: title for proposal in proposals for scene, title in proposal.titles.items()},
        names={who: name for proposal in proposals for who, name in proposal.names.items()},
        changes=[net for _, changes in sorted(by_entry.items()) if (net := _net_change(changes[0], changes[-1]))],
    )


def _net_change(first: EntryChange, last: EntryChange) -> EntryChange | None:
    """Combine the first and the last change to one entry. Returns None if the entry is void both before and after."""
    was, revision = first.was, last.revision
    if first is last:
        return first
    if revision.refusal:
        return None if was.status == "void" else EntryChange(revision, was, ())
    if not isinstance(was.entry.action, Passage):
        return entry_change(was, last.now, revision.status)
    differs_for = differing_in_sum(was.events, last.now)
    matters = differs_for or was.status == "void"
    return EntryChange(replace(revision, effect="revised" if matters else None), was, last.now, differs_for)
