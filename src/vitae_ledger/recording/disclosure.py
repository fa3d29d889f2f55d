"""Working out a `reveal` or a `hide`: which entries it reaches, and what players would then read."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.reviews import Disclosure, Reveal
from vitae_ledger.loading.loader import BATCH, Loader
from vitae_ledger.loading.source import Source
from vitae_ledger.visibility.audiences import viewers_of
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.entries import redact
from vitae_ledger.visibility.facts import Facts, involved
from vitae_ledger.visibility.getting import Getting
from vitae_ledger.visibility.texts import SafetyNet, secret_names
from vitae_ledger.wording.entries import in_one_line, log_entry

Span = tuple[int, int]
_MOST_LINES = 20


def spans(history: AsSeen, action: Disclosure) -> tuple[Span, ...]:
    single, ranges = _named(history, action)
    if isinstance(action, Reveal):
        ranges = [(number, number) for span in ranges for number in _harmless(history, span)]
    if not single and not ranges:
        raise Refusal(
            "Each of those entries names a secret character, or is about one.",
            "nothing_to_reveal",
            "To show one anyway, `reveal` it by its own number.",
        )
    return _joined([*single, *ranges])


def _named(history: AsSeen, action: Disclosure) -> tuple[list[Span], list[Span]]:
    """Those that are named by their own numbers, and the ranges."""
    single = [(history.entry(number).number, number) for number in action.entries if isinstance(number, int)]
    ranges = [
        (history.entry(span[0]).number, min(span[1], history.head))
        for span in action.entries
        if not isinstance(span, int)
    ]
    if action.older:
        last = bisect_left(range(1, history.head + 1), True, key=lambda number: not history.entry(number).unscreened)
        if not last:
            raise Refusal("This chronicle has no entries from before Vitae had seats.", "nothing_to_reveal")
        ranges.append((1, last))
    return single, ranges


def _joined(found: list[Span]) -> tuple[Span, ...]:
    joined: list[Span] = []
    for first, last in sorted(found):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
        else:
            joined.append((first, last))
    return tuple(joined)


def _harmless(history: AsSeen, span: Span) -> Iterator[int]:
    loader, net = Loader(Source(history), for_players=False), SafetyNet(secret_names(history.present()))
    for entries in batched(history.stream.entries(span[0] - 1, span[1]), BATCH):
        loader.characters(who for entry in entries for who in entry.subjects)
        yield from (one.number for one in entries if not net.catches(one) and not _is_about_a_secret(loader.facts, one))


def _is_about_a_secret(facts: Facts, entry: Entry) -> bool:
    """One that is shown character by character is so only if there is nobody else in it."""
    secret = [character.traits.secret for character in filter(None, map(facts.character, entry.subjects))]
    return bool(secret) and (all if entry.action.shown_by_character else any)(secret)


def preview(history: AsSeen, reveal: Entry, *, in_full: bool) -> list[str]:
    """What players would read that they cannot now. It refuses a reveal that would show nothing."""
    assert isinstance(reveal.action, Reveal)
    lines = list(islice(_newly_read(history, reveal), None if in_full else _MOST_LINES + 1))
    if not lines:
        raise _nothing_new(history, reveal)
    if not in_full and lines[_MOST_LINES:]:
        lines[_MOST_LINES:] = ["... and more. A dry run lists them all"]
    single, ranges = _named(history, reveal.action)
    named, reached = (
        sum(last - first + 1 for first, last in one) for one in (_joined(single + ranges), reveal.added.spans)
    )
    passed = f"Passed over, for a secret character's sake: {count(named - reached, 'entry', 'entries')}"
    return [*lines, passed] if named > reached else lines


def _newly_read(history: AsSeen, reveal: Entry) -> Iterator[str]:
    for numbers in batched((n for first, last in reveal.added.spans for n in range(first, last + 1)), BATCH):
        now, then = (Loader(Source(history), for_players=True, disclosed=one) for one in ([], [reveal]))
        now.page(numbers)
        then.page(numbers)
        for number in numbers:
            for viewer in viewers_of(then.table, then.fetched([number])):
                looking = viewer.clearance.viewer
                read = _reading(then, viewer, number)
                if read and read != _reading(now, Getting(Clearance(now.facts, looking)), number):
                    yield f"#{number} {read}" + (f" (read by {looking.seat} alone)" if looking.seat else "")
                    break


def _reading(loader: Loader, viewer: Getting, number: int) -> str:
    seen = redact(viewer, loader.table, loader.told[number][0], loader.facts.steps.get(number, ()))
    clock = loader.facts.present.clock
    return in_one_line(log_entry(seen, clock.date, clock.session), in_full=True) if seen else ""


def _nothing_new(history: AsSeen, reveal: Entry) -> Refusal:
    loader = Loader(Source(history), for_players=False)
    first = history.entry(reveal.added.spans[0][0])
    loader.characters(involved(first))
    if any(one and one.traits.secret for one in map(loader.facts.character, involved(first))):
        why, remedy = f"#{first.number} has a character in it who is secret now", "First `set` them {public}."
    else:
        why, remedy = "they read it already, or all that is left is inside a closed sheet", ""
    return Refusal(f"That would show no player anything new: {why}.", "nothing_to_reveal", remedy)
