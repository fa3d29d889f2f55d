"""Turning a redacted entry into a `LogEntry`, with all its sentences. Nothing here decides who may see what."""

import datetime
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from vitae_ledger.answers import LogEntry
from vitae_ledger.answers.sentences import DETAILS, RESULTS, Kind, Sentence, as_kind, joined, of_kind
from vitae_ledger.ledger.prose import each, first_few
from vitae_ledger.ledger.rules.reviews import Decline, Dispute, Overturn, Undo, Uphold
from vitae_ledger.visibility.seen import Comment, Mentions, SeenEntry, Verb
from vitae_ledger.wording.headlines import headline, headline_dates, requested_values
from vitae_ledger.wording.results import leads_with_result, result_sentences
from vitae_ledger.wording.visible_changes import how_things_stand, what_happened

OUT_OF_SIGHT = "Something happens out of sight"
FROM_OUTSIDE = "Seen only from outside"
CORRECTED = "The record was corrected"
_VERBS: dict[Verb, str] = {
    "void": "Made void",
    "held": "Held again",
    "brought-in": "Brought into the story",
    "upheld": "The ruling stands,",
    "overturned": "The ruling is overturned,",
}
# Why a request lapsed, by the stored code.
LAPSES = {"seat": "the seat has ended", "player": "the character has changed player", "scene": "the scene has ended"}
_WITH_WORDS = (Dispute, Uphold, Overturn, Decline)
_PREPOSITIONS = {"attacker": "from ", "purpose": "for "}
_LONGEST_MENTION = 80
_MOST_DETAILS = 6


def log_entry(seen: SeenEntry, date: datetime.date, session: int) -> LogEntry:
    """Return a redacted entry in words. `date` and `session` are the night and game session to list it under."""
    sentences = _own_sentences(seen)
    approved = _as_approved(seen, seen.approved) if seen.approved else ""
    remarks = [*_remarks_on_other_entries(seen), *map(_comment, seen.comments)]
    remarks += [Sentence("remark", f"Approved as: {approved}")] if approved else []
    named = seen.targets if seen.action else seen.replaces
    return LogEntry(
        entry=seen.number,
        command=seen.command,
        author=seen.author,
        date=date,
        session=session,
        recorded_at=seen.recorded_at,
        status=seen.status,
        disputed=seen.disputed,
        sentences=sentences + remarks,
        headline=next(one.text for one in sentences if one.kind == "headline"),
        details=[one.text for one in sentences if one.kind != "headline"],
        words=seen.action.text if isinstance(seen.action, _WITH_WORDS) else "",
        asked_for=_asked_for(seen),
        note=seen.note,
        reason=seen.reason,
        remarks=[one.text for one in remarks],
        events=seen.events,
        via=seen.via,
        characters=sorted(seen.names),
        private=seen.private,
        closed=seen.closed,
        withheld=seen.withheld,
        partly=seen.partly,
        for_the_cast=seen.for_the_cast,
        pending=seen.request and seen.status == "stands" and not seen.settled and bool(seen.action),
        requested_by=seen.requested_by,
        target=_number(named.first[0]) if named.in_all == 1 else None,
        settlement=seen.settled.verb if seen.settled else "",  # type: ignore[arg-type]
        settled_by=seen.settled.entry if seen.settled else None,
        only_corrected=seen.corrects and seen.command == "hidden",
        scene=seen.scene,
        approved=approved,
    )


def _namer(seen: SeenEntry) -> Callable[[str], str]:
    return lambda who: seen.names.get(who, "someone")


def _asked_for(seen: SeenEntry) -> str:
    """Return a request's headline and values as one text. It is empty for any other entry."""
    if not (seen.request and seen.action):
        return ""
    return ", ".join([headline(seen.action, seen.added, _namer(seen)), *requested_values(seen.action)])


def _as_approved(request: SeenEntry, approval: SeenEntry) -> str:
    """Return what was approved, worded like a request, or nothing if that is just what was asked for.

    The headline is left out where only the values differ.
    """
    assert request.action and approval.action
    asked, title = (headline(one.action, one.added, _namer(one)) for one in (request, approval) if one.action)
    values = requested_values(approval.action)
    if (asked, requested_values(request.action)) == (title, values):
        return ""
    return ", ".join(values if values and asked == title else [title, *values])


def in_reading_order(declared: Sentence, outcome: list[Sentence], *, leads: bool) -> list[Sentence]:
    """Return an entry's headline, `declared`, and then its outcome. With `leads`, the first result goes in front."""
    if leads and outcome and outcome[0].kind in RESULTS:
        return [outcome[0], declared, *outcome[1:]]
    return [declared, *outcome]


def _own_sentences(seen: SeenEntry) -> list[Sentence]:
    """Return an entry's headline, results and rolls. Where its action is redacted, the visible changes stand in."""
    name, action = _namer(seen), seen.action
    happened = what_happened(seen.happened, seen.names) if seen.happened else []
    changes = happened + how_things_stand(seen.standing, seen.names) if seen.standing else happened
    if isinstance(action, Undo) and action.bare:
        return [Sentence("headline", CORRECTED), *changes]
    if action:
        declared = Sentence(
            "headline", headline(action, seen.added, name, seen.discarded), dates=headline_dates(action)
        )
        if seen.request:
            return [replace(declared, text=f"Request: {declared.text}"), *as_kind("result", requested_values(action))]
        outcome = result_sentences(
            action, seen.subjects, seen.events, name, announced=seen.announced, from_outside=changes
        )
        # An entry that is out of the story must not begin with a result that did not happen.
        return in_reading_order(
            declared, outcome, leads=seen.status in ("stands", "held") and leads_with_result(action, seen.events)
        )
    if seen.command == "hidden":
        return [Sentence("headline", CORRECTED if seen.corrects else OUT_OF_SIGHT), *changes]
    typed = [f"{_PREPOSITIONS.get(field, '')}{text}" for field, text in seen.texts.items()]
    rest = as_kind("result", typed + ([f"dealt by {name(seen.added.attacker)}"] if seen.added.attacker else []))
    if seen.corrects and not happened:
        return [Sentence("headline", CORRECTED), *changes, *rest]
    if changes:
        return [joined("headline", changes[:1], "Ruled again: " if seen.corrects else ""), *changes[1:], *rest]
    about = f"{'Request about' if seen.request else 'About'} {each(map(name, seen.subjects))}" if seen.subjects else ""
    return [Sentence("headline", about or FROM_OUTSIDE), *rest]


def headline_of(seen: SeenEntry) -> Sentence:
    return of_kind(_own_sentences(seen), "headline")[0]


def entry_in_one_sentence(kind: Kind, lead: str, entry: LogEntry, *, in_full: bool = False) -> Sentence:
    """Return an entry's headline, first details, note and reason as one sentence, which begins with `lead`.

    `in_full` adds the other details, the author and the remarks.
    """
    details = of_kind(entry.sentences, *DETAILS)
    if not in_full and details[_MOST_DETAILS:]:
        details[_MOST_DETAILS:] = [Sentence(kind, "...")]
    typed = {"Note": entry.note, "Reason": entry.reason, "By": entry.author if in_full else ""}
    labelled = as_kind(kind, (f"{label}: {text}" for label, text in typed.items() if text))
    remarks = of_kind(entry.sentences, "about", "remark") if in_full else []
    line = joined(kind, [*of_kind(entry.sentences, "headline"), *details, *labelled, *remarks], lead)
    return replace(line, notable=False)


def _number(mentioned: SeenEntry | int) -> int:
    return mentioned if isinstance(mentioned, int) else mentioned.number


def _mention(mentioned: SeenEntry | int) -> Sentence:
    """Return a reference to another entry: its number, and its headline unless only the number was given."""
    if isinstance(mentioned, int):
        return Sentence("remark", f"#{mentioned}")
    title = headline_of(mentioned)
    text = title.text if len(title.text) <= _LONGEST_MENTION else title.text[: _LONGEST_MENTION - 3] + "..."
    return Sentence("remark", f"#{mentioned.number} ({text})", dates=title.dates)


def _list_remark(verb: str, mentions: Mentions, kind: Kind = "remark") -> list[Sentence]:
    """Return one remark like "Revises #4 (...) and #7 (...)", or none if no entries are mentioned."""
    if not mentions.in_all:
        return []
    named = list(map(_mention, mentions.first))
    dates = tuple(date for one in named for date in one.dates)
    return [Sentence(kind, f"{verb} {first_few([one.text for one in named], mentions.in_all)}", dates=dates)]


def _remarks_on_other_entries(seen: SeenEntry) -> Iterator[Sentence]:
    """Yield remarks on what an entry did to other entries, and on where it was put in the story."""
    if seen.approves:
        yield Sentence("remark", f"Approves request #{seen.approves}, from {seen.requested_by}")
    elif seen.scene:
        yield Sentence(
            "remark", f"Asked in {'a scene in the past' if seen.in_the_past else 'a side scene'}: {seen.scene}"
        )
    elif seen.restores.in_all:
        yield from _list_remark("Brings back", seen.restores)
    elif isinstance(seen.action, Undo) and not seen.action.bare:
        yield from _list_remark("Takes out", seen.targets)
    elif seen.targets.in_all:
        yield from _list_remark("About", seen.targets, "about")
    if seen.on or seen.replaces.in_all or seen.after.in_all or seen.revised.in_all or seen.voided.in_all:
        yield from _list_remark("Replaces", seen.replaces)
        if seen.on:
            yield Sentence("remark", f"Put on the night of {seen.on}", dates=(seen.on,))
        elif seen.in_its_own_turn:
            yield Sentence("remark", "Put at the end of its own turn")
        else:
            yield from _list_remark("Put after", seen.after)
        yield from (*_list_remark("Revises", seen.revised), *_list_remark("Voids", seen.voided))


def _comment(comment: Comment) -> Sentence:
    """Return a remark on what a later entry did to this one, like "Undone in #9 by Kim: a mistake"."""
    signed = f"{_VERBS.get(comment.verb, comment.verb.capitalize())} in #{comment.entry}"
    if comment.verb == "lapsed":
        return Sentence("remark", f"{signed}: {LAPSES[comment.text]}")
    signed += f" by {comment.author}" if comment.author else ""
    return Sentence("remark", signed + (f": {comment.text}" if comment.text else ""))
