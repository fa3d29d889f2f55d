"""An entry in words. It is given only what its reader may see, and never asks who that is."""

import datetime
from collections.abc import Iterator

from msgspec.structs import replace

from vitae_ledger.answers import LogEntry
from vitae_ledger.ledger.prose import each, first_few
from vitae_ledger.ledger.rules.reviews import Undo
from vitae_ledger.visibility.seen import Comment, Mentions, SeenEntry, Verb
from vitae_ledger.wording.changes import how_things_stand, what_happened
from vitae_ledger.wording.events import details
from vitae_ledger.wording.headlines import headline
from vitae_ledger.wording.requests import asked_for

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
LAPSES = {"seat": "the seat has ended", "player": "the character has changed player", "scene": "the scene has ended"}
_REQUEST = "Request: "
_LEADS = {"attacker": "from ", "purpose": "for "}
_LONGEST_MENTION = 80
_MOST_DETAILS = 6


def log_entry(seen: SeenEntry, date: datetime.date, session: int) -> LogEntry:
    title, lines = in_words(seen)
    approved = _as_approved(seen, seen.approved) if seen.approved else ""
    as_approved = [f"Approved as: {approved}"] if approved else []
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
        headline=title,
        details=lines,
        note=seen.note,
        reason=seen.reason,
        remarks=[*_what_it_did(seen), *map(_comment, seen.comments), *as_approved],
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
        scene=seen.scene,
        approved=approved,
    )


def _as_approved(request: SeenEntry, approval: SeenEntry) -> str:
    """An approval in the words of a request, if those differ. Its headline is left out where only the values do."""
    (asked, asked_values), (title, values) = in_words(request), in_words(replace(approval, request=True))
    if (asked, asked_values) == (title, values):
        return ""
    return ", ".join(values if values and asked == title else [title.removeprefix(_REQUEST), *values])


def in_words(seen: SeenEntry) -> tuple[str, list[str]]:
    """Its headline and its details."""

    def name(who: str) -> str:
        return seen.names.get(who, "someone")

    changes = what_happened(seen.happened, seen.names) if seen.happened else []
    changes += how_things_stand(seen.standing, seen.names) if seen.standing else ()
    if isinstance(seen.action, Undo) and seen.action.bare:
        return CORRECTED, changes
    if seen.action:
        title = headline(seen.action, seen.added, name)
        if seen.request:
            return _REQUEST + title, asked_for(seen.action)
        return title, [*details(seen.command, seen.subjects, seen.events, name), *changes]
    if seen.command == "hidden":
        return CORRECTED if seen.corrects else OUT_OF_SIGHT, changes
    texts = [f"{_LEADS.get(field, '')}{text}" for field, text in seen.texts.items()]
    dealt = [f"dealt by {name(seen.added.attacker)}"] if seen.added.attacker else []
    if seen.corrects:
        anew = what_happened(seen.happened, seen.names)
        title = f"Ruled again: {anew[0]}" if anew else CORRECTED
        return title, [*changes[bool(anew) :], *texts, *dealt]
    if changes:
        return changes[0], [*changes[1:], *texts, *dealt]
    about = f"{'Request about' if seen.request else 'About'} {each(map(name, seen.subjects))}" if seen.subjects else ""
    return about or FROM_OUTSIDE, [*texts, *dealt]


def in_one_line(told: LogEntry, *, in_full: bool = False) -> str:
    shown = told.details if in_full or not told.details[_MOST_DETAILS:] else [*told.details[:_MOST_DETAILS], "..."]
    texts = {"Note": told.note, "Reason": told.reason, "By": told.author if in_full else ""}
    labelled = (f"{label}: {text}" for label, text in texts.items() if text)
    return "; ".join([told.headline, *shown, *labelled, *(told.remarks if in_full else ())])


def _number(mentioned: SeenEntry | int) -> int:
    return mentioned if isinstance(mentioned, int) else mentioned.number


def _mention(mentioned: SeenEntry | int) -> str:
    if isinstance(mentioned, int):
        return f"#{mentioned}"
    title = in_words(mentioned)[0]
    return f"#{mentioned.number} ({title if len(title) <= _LONGEST_MENTION else title[: _LONGEST_MENTION - 3] + '...'})"


def _listed(verb: str, mentions: Mentions) -> list[str]:
    return [f"{verb} {first_few(list(map(_mention, mentions.first)), mentions.in_all)}"] if mentions.in_all else []


def _what_it_did(seen: SeenEntry) -> Iterator[str]:
    if seen.approves:
        yield f"Approves request #{seen.approves}, from {seen.requested_by}"
    elif seen.scene:
        yield f"Asked in {'a scene in the past' if seen.in_the_past else 'a side scene'}: {seen.scene}"
    elif seen.restores.in_all:
        yield from _listed("Brings back", seen.restores)
    elif seen.targets.in_all:
        takes_out = isinstance(seen.action, Undo) and not seen.action.bare
        yield from _listed("Takes out" if takes_out else "About", seen.targets)
    if seen.on or seen.replaces.in_all or seen.after.in_all or seen.revised.in_all or seen.voided.in_all:
        yield from _listed("Replaces", seen.replaces)
        yield from [f"Put on the night of {seen.on}"] if seen.on else _listed("Put after", seen.after)
        yield from (*_listed("Revises", seen.revised), *_listed("Voids", seen.voided))


def _comment(comment: Comment) -> str:
    signed = f"{_VERBS.get(comment.verb, comment.verb.capitalize())} in #{comment.entry}"
    if comment.verb == "lapsed":
        return f"{signed}: {LAPSES[comment.text]}"
    return signed + (f" by {comment.author}" if comment.author else "") + (f": {comment.text}" if comment.text else "")
