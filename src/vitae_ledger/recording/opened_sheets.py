"""What opening a sheet gives away of the time when it was closed: withheld text, and what private entries changed."""

from collections.abc import Iterator

from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.format.entries import AMENDING, MILESTONE, SHARED, Entry
from vitae_ledger.ledger.rules.events import Remark
from vitae_ledger.ledger.rules.fights.scenes import Scene
from vitae_ledger.ledger.rules.people.roster import SetTraits
from vitae_ledger.ledger.rules.people.seats import Sheets
from vitae_ledger.ledger.rules.reviews import Hide
from vitae_ledger.ledger.rules.state import Character, State, arrival_order
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.loading.facts import Facts, involved, refers_back
from vitae_ledger.loading.source import Source
from vitae_ledger.visibility.characters import Change
from vitae_ledger.visibility.entries import redact
from vitae_ledger.visibility.getting import Getting
from vitae_ledger.visibility.outside import INWARD
from vitae_ledger.visibility.viewer import Viewer
from vitae_ledger.wording.disclosed import newly_read, prose_of, unread_texts

_CLOSING_TRAITS = {"open", "npc", "secret"}
_LONGEST_LOOK = 64 * MILESTONE


def given_away(timeline: Timeline, proposal: Proposal) -> Iterator[Sentence | None]:
    """Newest first, how each entry that a proposal gives away would read, or None for one that it does not.

    The proposal must not be appended yet.
    """
    entry, before, after = proposal.entry, proposal.before, proposal.after
    if not (entry.correction or entry.action.reads_the_roster or entry.action.outside_the_story):
        return
    opened, all_sheets = _opened(before, after), before.group.sheets_closed and not after.group.sheets_closed
    if proposal.in_scene:
        # One who is only in a scene in the past is judged as they stand there.
        there = _opened(*proposal.in_scene[1:]).items()
        extras = {
            who: one for who, one in there if timeline.entry(arrival_order(who)[0]).held_in == proposal.in_scene[0]
        }
        opened, after = opened | extras, after.copy()
        after.characters |= extras
    if not (opened or all_sheets):
        return
    now, then = Facts(Source(timeline)), Facts(Source(timeline))
    then.present = after
    staying = {who for who, one in after.characters.items() if not _is_whole(one, after)}
    for look in _while_closed(timeline, set(opened), staying, all_sheets):
        # The story is opened once for the whole look, and not again for each older entry.
        timeline.story(min(one.place[0] for one in look))
        for entries in batched(look, MILESTONE):
            for facts in (now, then):
                facts.forget()
                facts.readings.fetch(one.number for one in entries)
            yield from (newly_read(now, then, one.number, _was_kept_back) for one in entries)


def _is_whole(character: Character | None, state: State) -> bool:
    return character is not None and Viewer("table", state.group).extent(character) == "whole"


def _opened(before: State, after: State) -> dict[str, Character]:
    """Those whom the table comes to see whole, by id."""
    both = ((was, after.characters.get(who)) for who, was in before.characters.items())
    return {was.id: now for was, now in both if now and _is_whole(now, after) and not _is_whole(was, before)}


def _was_kept_back(now: Getting, then: Getting, entry: Entry) -> bool:
    """Whether a viewer would come to read some text of an entry, or what it changed if it stays private."""
    if then.got(entry) in (None, "correction"):
        return then.clearance.access(entry) == "private" and _changes(then, entry) not in ([], _changes(now, entry))
    return bool(unread_texts(now, entry) - unread_texts(then, entry))


def _changes(viewer: Getting, entry: Entry) -> list[Change]:
    """What a viewer sees an entry change, other than that someone comes into view or leaves it."""
    seen = redact(viewer, viewer, viewer.clearance.facts.readings[entry.number][0])
    changes = (*seen.happened.characters, *seen.standing.characters) if seen else ()
    return [change for change in changes if change.before and change.after]


def _while_closed(timeline: Timeline, closed: set[str], staying: set[str], all_sheets: bool) -> Iterator[list[Entry]]:
    """Newest first and in growing runs, the entries with anything to give away since these characters were closed.

    With `all_sheets`, those about anyone at all since the sheets were. What is older, the table has read.
    Those who are `staying` closed can give away only what shows from outside.
    """
    stream, secrecy = timeline.stream, timeline.present().secrecy
    ever_secret = set(secrecy.characters).union(*secrecy.in_scenes.values())
    upto, size, hidden = timeline.head, MILESTONE, list[tuple[int, int]]()

    def could_give_away(entry: Entry) -> bool:
        """A quick test, since reading an entry as each player would takes far longer than loading it."""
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
        after, look = max(0, upto - size), []
        topics = [AMENDING, SHARED, *closed]
        for entry in reversed(
            list(stream.entries(after, upto) if all_sheets else stream.on_topics(topics, after, upto))
        ):
            action = entry.action
            hidden += entry.added.spans if isinstance(action, Hide) else ()
            corrected = entry.correction.in_play.characters if entry.correction else ()
            if (all_sheets or closed & involved(entry).union(corrected)) and could_give_away(entry):
                look.append(entry)
            closes = isinstance(action, SetTraits) and action.who in closed and _CLOSING_TRAITS & action.traits.keys()
            if closes or isinstance(action, Sheets):
                earlier = timeline.seen_at(entry.number - 1)
                closed = {who for who in closed if not _is_whole(earlier.characters.get(who), earlier)}
                all_sheets = all_sheets and earlier.group.sheets_closed
        yield from [look] if look else ()
        closed = {who for who in closed if arrival_order(who)[0] <= after}
        upto, size = after, min(size * 4, _LONGEST_LOOK)
