"""Verifies a chronicle: its hash chain, its snapshots, and that it ends in the same state as seen and as corrected."""

import re

from vitae_ledger.ledger.errors import DamagedEntry, Refusal
from vitae_ledger.ledger.format.chain import Chain, blame_entry
from vitae_ledger.ledger.format.entries import MILESTONE
from vitae_ledger.ledger.progress import Progress
from vitae_ledger.ledger.rules.events import evolve
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.store.snapshots import is_due
from vitae_ledger.ledger.timeline.story import Story
from vitae_ledger.ledger.timeline.timeline import Timeline

# Corrections are held in memory for this many entries at a time.
_AT_ONCE = 200 * MILESTONE


def check_history(timeline: Timeline, earlier_seal: str | None, progress: Progress) -> None:
    """Check every entry and snapshot, and raise at the first fault.

    `earlier_seal` must be some entry's hash, if given.
    """
    chain = Chain(timeline.stream.chronicle)
    sealed_entry = bad_snapshot = None
    for row in timeline.stream.rows(0, timeline.head):
        entry = chain.replay(row.state)
        if row.topic != entry.topic:
            raise DamagedEntry(entry.number, "it is filed under the wrong subject")
        if chain.seal == earlier_seal:
            sealed_entry = entry.number
        if is_due(entry):
            progress("Checking entries", entry.number, timeline.head)
            if timeline.snapshots.check(entry.number, chain.state) is False:
                bad_snapshot = bad_snapshot or entry.number
    if earlier_seal is not None and sealed_entry is None:
        if not re.fullmatch("[0-9a-f]{64}", earlier_seal):
            raise Refusal(f"'{earlier_seal[:80]}' is no seal: a seal is 64 hexadecimal digits. Paste it whole.")
        raise Refusal(f"The seal {earlier_seal} is not part of this history: it was rewritten, cut off, or another's.")
    if bad_snapshot:
        raise Refusal(f"The snapshot at entry #{bad_snapshot} is damaged. The entries are sound: `rebuild` mends it.")
    try:
        _check_story(timeline, chain.state, progress)
    except DamagedEntry:
        # The story is read by an index, so the fault may be the file's and no entry's.
        if timeline.stream.store:
            timeline.stream.store.database.check_integrity()
        raise


def _check_story(timeline: Timeline, as_seen: State, progress: Progress) -> None:
    """Replay the story, comparing it with the stored state at each milestone and with `as_seen` at the end."""
    state = timeline.opening()
    for start in range(0, timeline.head, _AT_ONCE):
        story = Story(timeline, start + 1, start + _AT_ONCE)
        for milestone in range(start, story.last, MILESTONE):
            progress("Checking corrections", milestone, timeline.head)
            if state.copy() != story.opening(milestone).copy():
                raise DamagedEntry(milestone, "the corrections do not add up to the state recorded for it")
            for corrected in story.placed(milestone, with_reviews=True):
                with blame_entry(corrected.entry.number):
                    evolve(state, corrected.happened)
            state.gone.clear()
    if state != as_seen:
        raise DamagedEntry(timeline.head, "the corrected story does not end in the state that the table saw")
