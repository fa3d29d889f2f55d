"""Wording what a proposed entry, such as a `reveal`, would let players read of another entry."""

from collections.abc import Callable

from msgspec.structs import replace

from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules.state import SHEET_TEXTS
from vitae_ledger.loading.facts import Facts
from vitae_ledger.visibility.entries import redact
from vitae_ledger.visibility.entry_clearance import EntryClearance, for_every_player
from vitae_ledger.visibility.texts import entry_texts
from vitae_ledger.wording.entries import entry_in_one_sentence, log_entry

# Says whether a changed reading counts, given one viewer before and after the change, and the entry.
DisclosureFilter = Callable[[EntryClearance, EntryClearance, Entry], bool]
_NOT_PROSE = {"author", "formerly", *SHEET_TEXTS}


def newly_read(now: Facts, then: Facts, number: int, counts: DisclosureFilter = lambda *_: True) -> Sentence | None:
    """Return entry `number` as players would read it after a proposed entry, if they do not read it so already.

    `now` has the facts without the proposed entry, and `then` the facts with it. The table's reading is preferred, and
    otherwise a single player's is given with their name. None means that nobody's reading changes in a way that
    `counts`.
    """

    def news(later: EntryClearance) -> Sentence | None:
        earlier = EntryClearance(now, replace(later.viewer, group=now.present.group))
        read = _as_read_by(later, number) if counts(earlier, later, then.entries[number]) else None
        return read if read and read != _as_read_by(earlier, number) else None

    for viewer, read in for_every_player(then, news):
        if read:
            return replace(read, text=read.text + (f" (read by {viewer.seat} alone)" if viewer.seat else ""))
    return None


def _as_read_by(viewer: EntryClearance, number: int) -> Sentence | None:
    """Return entry `number` as one sentence, as this viewer reads it, or None if they do not see it.

    The sentence has no privacy marks, so two readings differ only if their content does.
    """
    facts = viewer.facts
    seen, clock = redact(viewer, viewer, facts.readings[number][0]), facts.present.clock
    if seen is None:
        return None
    return entry_in_one_sentence("disclosed", f"#{number} ", log_entry(seen, clock.date, clock.session), in_full=True)


def prose_of(entry: Entry) -> set[str]:
    """Return the names of an entry's fields of typed text, other than its author and what it writes on a sheet."""
    return entry_texts(entry).keys() - _NOT_PROSE


def unread_texts(viewer: EntryClearance, entry: Entry) -> set[str]:
    """Return the names, among `prose_of(entry)`, of the texts that the viewer may not read."""
    return {name for name in prose_of(entry) if not viewer.may_read(entry, name)}
