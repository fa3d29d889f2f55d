"""Working out a `reveal` or a `hide`: which entries it reaches, and what players would then see."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from vitae_ledger.answers import LogEntry
from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import count
from vitae_ledger.ledger.rules.reviews import Disclosure, Reveal
from vitae_ledger.log_query import Query
from vitae_ledger.reading.journal import Journal
from vitae_ledger.reading.players_sight import PlayersSight
from vitae_ledger.reading.sources import BATCH, Sources
from vitae_ledger.recording.privacy import is_about_a_secret
from vitae_ledger.visibility.texts import SafetyNet, secret_names
from vitae_ledger.visibility.viewer import Viewer

Span = tuple[int, int]
_MOST_LINES = 20


class Disclosing:
    def __init__(self, sources: Sources, action: Disclosure) -> None:
        self._sources, self._history = sources, sources.history
        self._players = Viewer("players", self._history.present().group)
        self.passed_over = 0
        single = [self._history.entry(number).number for number in action.entries if isinstance(number, int)]
        ranges = [self._clamped(*span) for span in action.entries if not isinstance(span, int)]
        ranges += [self._format_1()] if action.older else []
        if isinstance(action, Reveal):
            ranges = [(number, number) for span in ranges for number in self._harmless(span)]
        self.spans = _joined([*((number, number) for number in single), *ranges])
        if not self.spans:
            raise Refusal(
                "Each of those entries names a secret character, or is about one.",
                "nothing_to_reveal",
                "To show one anyway, `reveal` it by its own number.",
            )

    def _clamped(self, first: int, last: int) -> Span:
        return self._history.entry(first).number, min(last, self._history.head)

    def _format_1(self) -> Span:
        stream = self._history.stream
        last = bisect_left(range(1, stream.head + 1), True, key=lambda number: stream.entry(number).format > 1)
        if not last:
            raise Refusal("This chronicle has no entries from before Vitae had seats.", "nothing_to_reveal")
        return 1, last

    def _harmless(self, span: Span) -> Iterator[int]:
        with self._sources.queries() as queries:
            net = SafetyNet(secret_names(self._history.present(), former=queries.secret_names()))
        for entries in batched(self._history.stream.entries(span[0] - 1, span[1]), BATCH):
            self._sources.load_characters(who for entry in entries for who in entry.subjects)
            for entry in entries:
                if net.catches(entry) or self._about_a_secret(entry):
                    self.passed_over += 1
                else:
                    yield entry.number

    def _about_a_secret(self, entry: Entry) -> bool:
        return is_about_a_secret(entry, filter(None, map(self._sources.character, entry.subjects)))

    def preview(self, *, in_full: bool) -> list[str]:
        """What players would read that they cannot now."""
        lines = list(islice(self._newly_seen(), None if in_full else _MOST_LINES + 1))
        if not in_full and lines[_MOST_LINES:]:
            lines[_MOST_LINES:] = ["... and more. A dry run lists them all"]
        passed = f"Passed over, for a secret character's sake: {count(self.passed_over, 'entry', 'entries')}"
        return (lines or ["Players would see nothing new"]) + ([passed] if self.passed_over else [])

    def _newly_seen(self) -> Iterator[str]:
        now = Journal(PlayersSight(self._sources, self._players))
        then = Journal(PlayersSight(self._sources, self._players, revealed=self.spans))
        first, last = self.spans[0][0], self.spans[-1][1]
        for shown in then.pages(Query(after=first - 1, before=last + 1), newest_first=False):
            span = Query(after=shown[0].entry - 1, before=shown[-1].entry + 1)
            already = {entry.entry: _words(entry) for page in now.pages(span) for entry in page}
            yield from (_words(entry) for entry in shown if already.get(entry.entry) != _words(entry))


def _words(entry: LogEntry) -> str:
    texts = (("Note", entry.note), ("Reason", entry.reason), ("By", entry.author))
    parts = [entry.headline, *entry.details, *(f"{label}: {text}" for label, text in texts if text)]
    return f"#{entry.entry} {'; '.join(parts)}"


def _joined(spans: list[Span]) -> tuple[Span, ...]:
    joined: list[Span] = []
    for first, last in sorted(spans):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
        else:
            joined.append((first, last))
    return tuple(joined)
