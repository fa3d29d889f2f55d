"""What an entry would let players read: a `reveal`, or one that opens a sheet. Also what `reveal` and `hide` reach."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice

from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.fights.scenes import opens
from vitae_ledger.ledger.rules.reviews import Disclosure, Reveal
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.loading.facts import BATCH, Facts, involved
from vitae_ledger.loading.source import Source
from vitae_ledger.recording import opened_sheets, secrets
from vitae_ledger.visibility.texts import SafetyNet, secret_in_an_open_scene, secret_names
from vitae_ledger.wording.disclosed import newly_read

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
    present = secrets.the_present_with_them(timeline)
    facts, net = Facts(Source(timeline)), SafetyNet(secret_names(present))
    elsewhere = {character.id for character in secret_in_an_open_scene(present)}
    for entries in batched(timeline.stream.entries(span[0] - 1, span[1]), BATCH):
        facts.prefetch_characters(who for entry in entries for who in entry.subjects)
        yield from (
            one.number for one in entries if not (net.catches(one) or _is_about_a_secret(facts, one, elsewhere))
        )


def _is_about_a_secret(facts: Facts, entry: Entry, secret_elsewhere: set[str]) -> bool:
    """Whether an entry is about a secret character. One that is shown character by character must have no other."""
    found = filter(None, map(facts.character, entry.subjects))
    secret = [one.traits.secret or one.id in secret_elsewhere for one in found]
    return bool(secret) and (all if entry.action.shown_by_character else any)(secret)


def question(entry: Entry) -> tuple[str, str]:
    """What is asked before an entry whose `preview` has any lines."""
    if isinstance(entry.action, Reveal):
        return "reveals", "Players will be able to read this."
    return "opens_the_past", "Players will be able to read what was kept from them."


def preview(timeline: Timeline, proposal: Proposal, *, in_full: bool) -> list[Sentence]:
    """What players would read of earlier entries that they cannot now. It refuses a reveal that would show nothing."""
    entry = proposal.entry
    if not isinstance(entry.action, Reveal):
        return _listed(opened_sheets.given_away(timeline, proposal), in_full)
    if not (lines := _listed(_revealed(timeline, entry), in_full)):
        raise _nothing_new(timeline, entry)
    single, ranges = _named(timeline, entry.action)
    named, reached = (
        sum(last - first + 1 for first, last in one) for one in (_joined(single + ranges), entry.added.spans)
    )
    passed = f"Passed over, for a secret character's sake: {count(named - reached, 'entry', 'entries')}"
    return [*lines, Sentence("disclosed", passed)] if named > reached else lines


def _listed(found: Iterable[Sentence | None], in_full: bool) -> list[Sentence]:
    lines = list(islice(filter(None, found), None if in_full else _MOST_LINES + 1))
    if not in_full and lines[_MOST_LINES:]:
        lines[_MOST_LINES:] = [Sentence("disclosed", "... and more. A dry run lists them all")]
    return lines


def _revealed(timeline: Timeline, reveal: Entry) -> Iterator[Sentence | None]:
    """A line for each entry that it reaches, and then for the others of any side scene whose opening it reaches."""
    now, then = (Facts(Source(timeline), disclosed) for disclosed in ([], [reveal]))
    spans, scenes = reveal.added.spans, set[str]()

    def lines(numbers: Iterable[int]) -> Iterator[Sentence | None]:
        for batch in batched(numbers, BATCH):
            for facts in (now, then):
                facts.forget()
                facts.readings.fetch(batch)
            scenes.update(filter(None, (opens(one.action, one.added) for one in now.numbered(batch))))
            yield from (newly_read(now, then, number) for number in batch)

    yield from lines(number for first, last in spans for number in range(first, last + 1))
    later = timeline.stream.entries(min(map(int, scenes), default=timeline.head), timeline.head)
    played = (one.number for one in later if one.played_in in scenes)
    yield from lines(number for number in played if not any(first <= number <= last for first, last in spans))


def _nothing_new(timeline: Timeline, reveal: Entry) -> Refusal:
    first = timeline.entry(reveal.added.spans[0][0])
    if any(one and one.traits.secret for one in map(Facts(Source(timeline)).character, involved(first))):
        why, remedy = f"#{first.number} has a character in it who is secret now", "First `set` them {public}."
    else:
        why, remedy = "they read it already, or all that is left is inside a closed sheet", ""
    return Refusal(f"That would show no player anything new: {why}.", "nothing_to_reveal", remedy)
