"""Which earlier entries may read differently, for one viewer, because of later ones. It can name too many."""

from collections.abc import Iterator

from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.format.entries import AMENDING
from vitae_ledger.ledger.rules.state import Character, State, arrival_order
from vitae_ledger.visibility.viewer import Viewer


def outdated_since(history: AsSeen, viewer: Viewer, position: int, head: int) -> tuple[int, set[int]]:
    """Every entry from the first number on, and those in the set.

    An entry's text depends only on what is before it in the story or in the log, and on who is who now.
    """
    state = history.seen_at(position)
    before, revised, firsts = state.copy(), set[int](), [position + 1]
    state.gone.clear()
    for entry in history.stream.entries(position, head):
        entry.apply_as_seen(state)
        revisions = entry.correction.revisions_after() if entry.correction else []
        revised.update(revision.entry for revision in revisions)
        # A Storyteller reads events, but a player also reads how the states on each side of an entry differ.
        if entry.is_only_held and not viewer.sees_everything:
            firsts.append(int(entry.held_in))
        elif entry.correction and not viewer.sees_everything:
            firsts += entry.place[0], min((revision.place[0] for revision in revisions), default=head)
    beginnings = list(_arrivals_of_the_changed(viewer, before, state, position))
    if not viewer.sees_everything:
        beginnings += _scenes_entered_or_left(viewer, before, state)
        firsts += _disclosed(history, position, head, revised)
    firsts += (entry.place[0] for entry in history.stream.numbered(beginnings).values())
    return min(firsts), revised


def _arrivals_of_the_changed(viewer: Viewer, before: State, after: State, position: int) -> Iterator[int]:
    def identity(character: Character | None) -> object:
        if character is None or viewer.sees_everything:
            return character and character.name
        traits = character.traits
        return character.name, traits.secret, traits.npc, viewer.group.is_open(traits), viewer.owns(character)

    for who, character in (after.gone | after.characters).items():
        was, arrival = before.characters.get(who), arrival_order(who)[0]
        if arrival <= position and (was is None or identity(was) != identity(character)):
            yield arrival


def _scenes_entered_or_left(viewer: Viewer, before: State, after: State) -> list[int]:
    """Where sheets are closed, a player sees a side scene while their character is in it."""
    if not viewer.group.sheets_closed:
        return []
    was, now = ({c.scene for c in state.characters.values() if viewer.owns(c)} for state in (before, after))
    return [int(scene) for scene in was ^ now if scene]


def _disclosed(history: AsSeen, position: int, head: int, revised: set[int]) -> Iterator[int]:
    """Where the story is first reached by each `reveal` or `hide` that was since recorded, undone or redone."""
    stream = history.stream
    for entry in stream.on_topics([AMENDING], min(position, min(revised, default=head) - 1), head):
        if (spans := entry.added.spans) and (entry.number > position or entry.number in revised):
            first, last = min(span[0] for span in spans), max(span[1] for span in spans)
            yield min([first, *(one.place[0] for one in stream.on_topics([AMENDING], first - 1, last))])
