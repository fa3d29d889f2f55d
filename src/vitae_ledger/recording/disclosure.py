"""Working out a `reveal` or a `hide`: which entries it reaches, and what players would then read."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from itertools import islice

from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.reviews import Disclosure, Reveal
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.loading.facts import BATCH, Facts, involved
from vitae_ledger.loading.source import Source
from vitae_ledger.visibility.entries import redact
from vitae_ledger.visibility.getting import Getting, for_every_player
from vitae_ledger.visibility.texts import SafetyNet, secret_names
from vitae_ledger.wording.entries import in_one_line, log_entry

Span = tuple[int, int]
_MOST_LINES = 20


def spans(timeline: Timeline, action: Disclosure) -> tuple[Span, ...]:
    single, ranges = _named(timeline, action)
    if isinstance(action, Reveal):
        ranges = [(number, number) for span in ranges for number in _harmless(timeline, span)]
    if not single and not ranges:
        raise Refusal(
            "Each of those entries names a secret character, or is about one.",
            "nothing_to_reveal",
            "To show one anyway, `reveal` it by its own number.",
        )
    return _joined([*single, *ranges])


def _named(timeline: Timeline, action: Disclosure) -> tuple[list[Span], list[Span]]:
    """Those that are named by their own numbers, and the ranges."""
    single = [(timeline.entry(number).number, number) for number in action.entries if isinstance(number, int)]
    ranges = [
        (timeline.entry(span[0]).number, min(span[1], timeline.head))
        for span in action.entries
        if not isinstance(span, int)
    ]
    if action.older:
        last = bisect_left(range(1, timeline.head + 1), True, key=lambda number: not timeline.entry(number).unscreened)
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


def _harmless(timeline: Timeline, span: Span) -> Iterator[int]:
    facts, net = Facts(Source(timeline)), SafetyNet(secret_names(timeline.present()))
    for entries in batched(timeline.stream.entries(span[0] - 1, span[1]), BATCH):
        facts.prefetch_characters(who for entry in entries for who in entry.subjects)
        yield from (one.number for one in entries if not net.catches(one) and not _is_about_a_secret(facts, one))


def _is_about_a_secret(facts: Facts, entry: Entry) -> bool:
    """One that is shown character by character is so only if there is nobody else in it."""
    secret = [character.traits.secret for character in filter(None, map(facts.character, entry.subjects))]
    return bool(secret) and (all if entry.action.shown_by_character else any)(secret)


def preview(timeline: Timeline, reveal: Entry, *, in_full: bool) -> list[str]:
    """What players would read that they cannot now. It refuses a reveal that would show nothing."""
    assert isinstance(reveal.action, Reveal)
    lines = list(islice(_newly_read(timeline, reveal), None if in_full else _MOST_LINES + 1))
    if not lines:
        raise _nothing_new(timeline, reveal)
    if not in_full and lines[_MOST_LINES:]:
        lines[_MOST_LINES:] = ["... and more. A dry run lists them all"]
    single, ranges = _named(timeline, reveal.action)
    named, reached = (
        sum(last - first + 1 for first, last in one) for one in (_joined(single + ranges), reveal.added.spans)
    )
    passed = f"Passed over, for a secret character's sake: {count(named - reached, 'entry', 'entries')}"
    return [*lines, passed] if named > reached else lines


def _newly_read(timeline: Timeline, reveal: Entry) -> Iterator[str]:
    now, then = (Facts(Source(timeline), disclosed) for disclosed in ([], [reveal]))

    def news(number: int, viewer: Getting) -> str:
        read = _reading(viewer, number)
        return read if read and read != _reading(Getting(now, viewer.clearance.viewer), number) else ""

    for numbers in batched((n for first, last in reveal.added.spans for n in range(first, last + 1)), BATCH):
        for facts in (now, then):
            facts.forget()
            facts.readings.fetch(numbers)
        for number in numbers:
            for viewer, read in for_every_player(then, partial(news, number)):
                if read:
                    yield f"#{number} {read}" + (f" (read by {viewer.seat} alone)" if viewer.seat else "")
                    break


def _reading(viewer: Getting, number: int) -> str:
    """An entry in one line, which has none of the marks that tell what the table gets."""
    facts = viewer.clearance.facts
    seen, clock = redact(viewer, viewer, facts.readings[number][0]), facts.present.clock
    return in_one_line(log_entry(seen, clock.date, clock.session), in_full=True) if seen else ""


def _nothing_new(timeline: Timeline, reveal: Entry) -> Refusal:
    first = timeline.entry(reveal.added.spans[0][0])
    if any(one and one.traits.secret for one in map(Facts(Source(timeline)).character, involved(first))):
        why, remedy = f"#{first.number} has a character in it who is secret now", "First `set` them {public}."
    else:
        why, remedy = "they read it already, or all that is left is inside a closed sheet", ""
    return Refusal(f"That would show no player anything new: {why}.", "nothing_to_reveal", remedy)
