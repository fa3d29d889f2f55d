"""Previews the earlier entries that a `reveal`, or the opening of a sheet, would let players read.

It also resolves the entry numbers that a `reveal` or a `hide` applies to.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice

from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.corrections.proposal import Proposal
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import AMENDING, MILESTONE, SHARED, Entry
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.events import Remark
from vitae_ledger.ledger.rules.people.roster import SetTraits
from vitae_ledger.ledger.rules.people.seats import Sheets
from vitae_ledger.ledger.rules.reviews import Disclosure, Hide, Reveal
from vitae_ledger.ledger.rules.scenes import Scene, opens
from vitae_ledger.ledger.rules.state import Character, State, arrival_order
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.loading.facts import BATCH, Facts, involved, refers_back
from vitae_ledger.loading.stream_loader import StreamLoader
from vitae_ledger.recording import privacy
from vitae_ledger.visibility.entries import redact
from vitae_ledger.visibility.entry_clearance import INWARD, EntryClearance
from vitae_ledger.visibility.seen import ViewChange
from vitae_ledger.visibility.texts import SafetyNet, secret_in_an_open_scene, secret_names
from vitae_ledger.visibility.viewer import Viewer
from vitae_ledger.wording.disclosed import newly_read, prose_of, unread_texts

EntryRange = tuple[int, int]
_MOST_LINES = 20
# The traits whose change can close a sheet.
_CLOSING_TRAITS = {"open", "npc", "secret"}
_LARGEST_BATCH = 64 * MILESTONE


def spans(timeline: Timeline, action: Disclosure) -> tuple[EntryRange, ...]:
    """Return the ranges of entry numbers that a `reveal` or `hide` applies to, sorted and merged.

    A range in a `reveal` skips the entries that name a secret character or are about one.
    """
    single, ranges = _named_spans(timeline, action)
    if isinstance(action, Reveal):
        ranges = [(number, number) for span in ranges for number in _free_of_secrets(timeline, span)]
    if not single and not ranges:
        raise Refusal(
            "Each of those entries names a secret character, or is about one.",
            "nothing_to_reveal",
            "To show one anyway, `reveal` it by its own number.",
        )
    return _merged([*single, *ranges])


def _named_spans(timeline: Timeline, action: Disclosure) -> tuple[list[EntryRange], list[EntryRange]]:
    """Return the entries that an action gives by their own numbers, and separately its ranges."""
    single = [(timeline.entry(number).number, number) for number in action.entries if isinstance(number, int)]
    ranges = [
        (timeline.entry(span[0]).number, min(span[1], timeline.head))
        for span in action.entries
        if not isinstance(span, int)
    ]
    if action.older:
        # The entries from before the safety net all come first.
        last = bisect_left(range(1, timeline.head + 1), True, key=lambda number: timeline.entry(number).was_screened)
        if not last:
            raise Refusal("This chronicle has no entries from before Vitae had seats.", "nothing_to_reveal")
        ranges.append((1, last))
    return single, ranges


def _merged(found: list[EntryRange]) -> tuple[EntryRange, ...]:
    """Sort spans, and merge those that overlap or touch."""
    joined: list[EntryRange] = []
    for first, last in sorted(found):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
        else:
            joined.append((first, last))
    return tuple(joined)


def _size(found: Iterable[EntryRange]) -> int:
    return sum(last - first + 1 for first, last in found)


def _free_of_secrets(timeline: Timeline, span: EntryRange) -> Iterator[int]:
    """Yield the numbers of the entries in `span` that neither name a secret character nor are about one."""
    present = privacy.present_with_all_secrets(timeline)
    facts, net = Facts(StreamLoader(timeline)), SafetyNet(secret_names(present))
    elsewhere = {character.id for character in secret_in_an_open_scene(present)}
    for entries in batched(timeline.stream.entries(span[0] - 1, span[1]), BATCH):
        facts.prefetch_characters(who for entry in entries for who in entry.subjects)
        yield from (
            one.number for one in entries if not (net.catches(one) or _is_about_a_secret(facts, one, elsewhere))
        )


def _is_about_a_secret(facts: Facts, entry: Entry, secret_elsewhere: set[str]) -> bool:
    """Whether any subject of an entry is secret. For an entry shown character by character, all must be secret."""
    found = filter(None, map(facts.character, entry.subjects))
    secret = [one.traits.secret or one.id in secret_elsewhere for one in found]
    return bool(secret) and (all if entry.action.shown_by_character else any)(secret)


def question(entry: Entry) -> tuple[str, str]:
    """Return the code and text of the question to ask when an entry's `preview` is not empty."""
    if isinstance(entry.action, Reveal):
        return "reveals", "Players will be able to read this."
    return "opens_the_past", "Players will be able to read what was kept from them."


def preview(timeline: Timeline, proposal: Proposal, *, in_full: bool) -> list[Sentence]:
    """Return a line for each earlier entry that players would read more of. A `reveal` that shows nothing is refused.

    The proposal must not be appended yet.
    """
    entry = proposal.entry
    if not isinstance(entry.action, Reveal):
        return _limited(_disclosed_by_opening_sheets(timeline, proposal), in_full)
    if not (lines := _limited(_disclosed_by_reveal(timeline, entry), in_full)):
        raise _nothing_new_error(timeline, entry)
    single, ranges = _named_spans(timeline, entry.action)
    named, reached = _size(_merged(single + ranges)), _size(entry.added.spans)
    passed = f"Passed over, for a secret character's sake: {count(named - reached, 'entry', 'entries')}"
    return [*lines, Sentence("disclosed", passed)] if named > reached else lines


def _limited(found: Iterable[Sentence | None], in_full: bool) -> list[Sentence]:
    """Return the lines that are not None, cut off after `_MOST_LINES` unless `in_full`."""
    lines = list(islice(filter(None, found), None if in_full else _MOST_LINES + 1))
    if not in_full and lines[_MOST_LINES:]:
        lines[_MOST_LINES:] = [Sentence("disclosed", "... and more. A dry run lists them all")]
    return lines


def _disclosed_by_reveal(timeline: Timeline, reveal: Entry) -> Iterator[Sentence | None]:
    """Yield how each entry would read after a `reveal`, or None for an entry that reads as before.

    The entries in its spans come first, and then the other entries of each side scene whose opening it reveals.
    """
    now, then = (Facts(StreamLoader(timeline), disclosed) for disclosed in ([], [reveal]))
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


def _nothing_new_error(timeline: Timeline, reveal: Entry) -> Refusal:
    first = timeline.entry(reveal.added.spans[0][0])
    if any(one and one.traits.secret for one in map(Facts(StreamLoader(timeline)).character, involved(first))):
        why, remedy = f"#{first.number} has a character in it who is secret now", "First `set` them {public}."
    else:
        why, remedy = "they read it already, or all that is left is inside a closed sheet", ""
    return Refusal(f"That would show no player anything new: {why}.", "nothing_to_reveal", remedy)


def _disclosed_by_opening_sheets(timeline: Timeline, proposal: Proposal) -> Iterator[Sentence | None]:
    """Yield, newest first, how each entry would read once a proposal opens a sheet, or None if nothing new shows.

    Opening a sheet shows text that was withheld while it was closed, and what private entries changed on it.
    """
    entry, before, after = proposal.entry, proposal.before, proposal.after
    if not (entry.correction or entry.action.reads_the_roster or entry.action.outside_the_story):
        return
    opened, all_sheets = _opened_sheets(before, after), before.group.sheets_closed and not after.group.sheets_closed
    if proposal.in_scene:
        # A character who exists only in a scene in the past is judged by their state there.
        there = _opened_sheets(proposal.in_scene.before, proposal.in_scene.after).items()
        extras = {
            who: one for who, one in there if timeline.entry(arrival_order(who)[0]).held_in == proposal.in_scene.scene
        }
        opened, after = opened | extras, after.copy()
        after.characters |= extras
    if not (opened or all_sheets):
        return
    now, then = Facts(StreamLoader(timeline)), Facts(StreamLoader(timeline))
    then.present = after
    staying = {who for who, one in after.characters.items() if not _is_whole(one, after)}
    for batch in _candidates_while_closed(timeline, set(opened), staying, all_sheets):
        # The story is opened once for the whole batch, and not again for each older entry.
        timeline.story(min(one.place[0] for one in batch))
        for entries in batched(batch, MILESTONE):
            for facts in (now, then):
                facts.forget()
                facts.readings.fetch(one.number for one in entries)
            yield from (newly_read(now, then, one.number, _was_kept_back) for one in entries)


def _is_whole(character: Character | None, state: State) -> bool:
    """Whether the table sees a character's whole sheet."""
    return character is not None and Viewer("table", state.group).extent(character) == "whole"


def _opened_sheets(before: State, after: State) -> dict[str, Character]:
    """Return, by id, the characters whose whole sheet the table sees in `after` but not in `before`."""
    both = ((was, after.characters.get(who)) for who, was in before.characters.items())
    return {was.id: now for was, now in both if now and _is_whole(now, after) and not _is_whole(was, before)}


def _was_kept_back(now: EntryClearance, then: EntryClearance, entry: Entry) -> bool:
    """Whether a viewer would newly read some of an entry's text or, if the entry stays private, what it changed."""
    if then.shown_as(entry) in (None, "correction"):
        return then.access(entry) == "private" and _visible_changes(then, entry) not in (
            [],
            _visible_changes(now, entry),
        )
    return bool(unread_texts(now, entry) - unread_texts(then, entry))


def _visible_changes(viewer: EntryClearance, entry: Entry) -> list[ViewChange]:
    """Return the changes to characters that a viewer sees in an entry, apart from coming into view or leaving it."""
    seen = redact(viewer, viewer, viewer.facts.readings[entry.number][0])
    changes = (*seen.happened.characters, *seen.standing.characters) if seen else ()
    return [change for change in changes if change.before and change.after]


def _candidates_while_closed(
    timeline: Timeline, closed: set[str], staying: set[str], all_sheets: bool
) -> Iterator[list[Entry]]:
    """Yield the entries that opening the sheets `closed` might disclose, newest first, in batches that grow.

    The search goes back to when each sheet was closed, since the table has read what is older. With `all_sheets` it
    covers everyone, back to when all sheets were closed. The characters in `staying` remain closed, so only what shows
    from outside counts for them.
    """
    stream, secrecy = timeline.stream, timeline.present().secrecy
    ever_secret = set(secrecy.characters).union(*secrecy.in_scenes.values())
    upto, size, hidden = timeline.head, MILESTONE, list[tuple[int, int]]()

    def could_disclose(entry: Entry) -> bool:
        """Whether the entry may show players anything new: a cheap test, since redacting it for each is slow."""
        stays_closed = entry.subjects and not isinstance(entry.action, Scene) and involved(entry) <= staying
        if entry.audience != "storytellers" and not stays_closed and prose_of(entry):
            return True
        is_kept_back = entry.audience != "table" or entry.played_in or refers_back(entry)
        is_kept_back = is_kept_back or any(first <= entry.number <= last for first, last in hidden)
        if not is_kept_back and ever_secret.isdisjoint(entry.subjects):
            return False
        showing = (one for one in entry.events if not (one.who in staying and type(one) in INWARD))
        return bool(entry.correction) or not all(isinstance(event, Remark) for event in showing)

    while upto and (closed or all_sheets):
        after, batch = max(0, upto - size), []
        topics = [AMENDING, SHARED, *closed]
        entries = stream.entries(after, upto) if all_sheets else stream.on_topics(topics, after, upto)
        for entry in reversed(list(entries)):
            action = entry.action
            hidden += entry.added.spans if isinstance(action, Hide) else ()
            corrected = entry.correction.in_play.characters if entry.correction else ()
            if (all_sheets or closed & involved(entry).union(corrected)) and could_disclose(entry):
                batch.append(entry)
            closes = isinstance(action, SetTraits) and action.who in closed and _CLOSING_TRAITS & action.traits.keys()
            if closes or isinstance(action, Sheets):
                earlier = timeline.seen_at(entry.number - 1)
                closed = {who for who in closed if not _is_whole(earlier.characters.get(who), earlier)}
                all_sheets = all_sheets and earlier.group.sheets_closed
        if batch:
            yield batch
        closed = {who for who in closed if arrival_order(who)[0] <= after}
        upto, size = after, min(size * 4, _LARGEST_BATCH)
