"""Groups of entries that one tap recorded, which the Undo button takes back together."""

from collections.abc import Iterator, Sequence

import msgspec

from vitae_ledger import CATALOGUE, Chronicle, LogEntry, Outcome, Undo
from vitae_ledger.cli.web.transport.late_taps import UNDOING_COMMANDS

_PAGE_SIZE = 20
_MOST_PAGES = 25


def _memo_name(last: int) -> str:
    return f"together {last}"


def remember(chronicle: Chronicle, outcomes: Sequence[Outcome]) -> None:
    """Store the outcomes' entries as a group, if there are several.

    The group is a memo in the ledger, so that it holds for every Storyteller and browser.
    """
    numbers = [number for outcome in outcomes for number in outcome.entries or [outcome.entry]]
    if numbers[1:]:
        chronicle.keep_memo(_memo_name(numbers[-1]), msgspec.json.encode(numbers))


def undo_newest(chronicle: Chronicle) -> Undo:
    """Return the action for the Undo button: an undo of the newest group's entries that are not undone or replaced.

    It is a plain `Undo()` if there is no such group, or if a newer entry outside any group can be undone.
    """
    for logged in _newest_first(chronicle):
        if stored := chronicle.memo(_memo_name(logged.entry)):
            numbers = msgspec.json.decode(stored, type=list[int])
            group = chronicle.log(after=numbers[0] - 1, before=logged.entry + 1, limit=None)
            named = (one for one in group if one.entry in numbers and not _is_outside_the_story(one))
            if left := tuple(one.entry for one in named if one.status not in ("undone", "replaced")):
                return Undo(entries=left)
        elif logged.status in ("stands", "held") and not (
            logged.command in UNDOING_COMMANDS or _is_outside_the_story(logged)
        ):
            break
    return Undo()


def _is_outside_the_story(logged: LogEntry) -> bool:
    return CATALOGUE[logged.command].action.outside_the_story


def _newest_first(chronicle: Chronicle) -> Iterator[LogEntry]:
    """Yield the newest entries, newest first, fetching at most `_MOST_PAGES` pages."""
    before = None
    for _ in range(_MOST_PAGES):
        if not (page := chronicle.log(limit=_PAGE_SIZE, before=before)):
            return
        yield from reversed(page)
        before = page[0].entry
