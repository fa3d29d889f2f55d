"""What players would read of an entry that they cannot now, if the facts were otherwise."""

from collections.abc import Callable

from msgspec.structs import replace

from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.format.entries import FORMAT, Entry
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.reviews import Reveal
from vitae_ledger.ledger.rules.state import SHEET_TEXTS
from vitae_ledger.loading.facts import Facts
from vitae_ledger.visibility.entries import redact
from vitae_ledger.visibility.getting import Getting, for_every_player
from vitae_ledger.visibility.texts import entry_texts
from vitae_ledger.wording.entries import in_one_line, log_entry

# Whether a change of reading counts. It is given one viewer as they are now and as they would be, and the entry.
Counts = Callable[[Getting, Getting, Entry], bool]
_NOT_PROSE = {"author", "formerly", *SHEET_TEXTS}


def newly_read(now: Facts, then: Facts, number: int, counts: Counts = lambda *_: True) -> Sentence | None:
    """An entry in one line, as the table or else some player would read it. None if nobody would read it otherwise."""

    def news(later: Getting) -> Sentence | None:
        earlier = Getting(now, replace(later.clearance.viewer, group=now.present.group))
        read = _reading(later, number) if counts(earlier, later, then.entries[number]) else None
        return read if read and read != _reading(earlier, number) else None

    for viewer, read in for_every_player(then, news):
        if read:
            return replace(read, text=read.text + (f" (read by {viewer.seat} alone)" if viewer.seat else ""))
    return None


def _reading(viewer: Getting, number: int) -> Sentence | None:
    """An entry in one line, which has none of the marks that tell what the table gets."""
    facts = viewer.clearance.facts
    seen, clock = redact(viewer, viewer, facts.readings[number][0]), facts.present.clock
    if seen is None:
        return None
    return in_one_line("disclosed", f"#{number} ", log_entry(seen, clock.date, clock.session), in_full=True)


def reveal_of(entry: Entry) -> Entry:
    """A stand-in for a `reveal` of this entry, for `Facts` to take as recorded."""
    number = entry.number
    return replace(entry, format=FORMAT, action=Reveal((number,)), added=Added(spans=((number, number),)))


def prose_of(entry: Entry) -> set[str]:
    """The names of an entry's typed texts, other than its author and what it writes on a sheet."""
    return entry_texts(entry).keys() - _NOT_PROSE


def unread_texts(viewer: Getting, entry: Entry) -> set[str]:
    """The names of those texts of an entry's prose that the viewer does not read."""
    return {name for name in prose_of(entry) if not viewer.reads(entry, name)}
