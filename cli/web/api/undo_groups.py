"""Entries that one tap recorded together, which the Undo button takes back together."""

from collections.abc import Iterator, Sequence

import msgspec

from vitae_ledger import CATALOGUE, Chronicle, LogEntry, Outcome, Undo

_UNDOS = {"undo", "redo", "overturn"}
_A_LOOK = 20
_MOST_LOOKS = 25


def _memo(last: int) -> str:
    return f"together {last}"


def remember(chronicle: Chronicle, outcomes: Sequence[Outcome]) -> None:
    """In the ledger, so that it holds for every Storyteller and browser."""
    numbers = [number for outcome in outcomes for number in outcome.entries or [outcome.entry]]
    if numbers[1:]:
        chronicle.keep_memo(_memo(numbers[-1]), msgspec.json.encode(numbers))


def undo(chronicle: Chronicle) -> Undo:
    """An undo of the newest entry that stands, with those that came with it."""
    for told in _newest_first(chronicle):
        if kept := chronicle.memo(_memo(told.entry)):
            numbers = msgspec.json.decode(kept, type=list[int])
            group = chronicle.log(after=numbers[0] - 1, before=told.entry + 1, limit=None)
            named = (one for one in group if one.entry in numbers and not _is_outside_the_story(one))
            if left := tuple(one.entry for one in named if one.status not in ("undone", "replaced")):
                return Undo(entries=left)
        elif told.status in ("stands", "held") and not (told.command in _UNDOS or _is_outside_the_story(told)):
            break
    return Undo()


def _is_outside_the_story(told: LogEntry) -> bool:
    return CATALOGUE[told.command].action.outside_the_story


def _newest_first(chronicle: Chronicle) -> Iterator[LogEntry]:
    before = None
    for _ in range(_MOST_LOOKS):
        if not (page := chronicle.log(limit=_A_LOOK, before=before)):
            return
        yield from reversed(page)
        before = page[0].entry
