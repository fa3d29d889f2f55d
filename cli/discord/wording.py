"""Characters and entries as lines of a message."""

from collections.abc import Sequence
from functools import partial

from discord import ButtonStyle

from vitae_ledger import AnyView, CharacterView, Handle, LogEntry, Outcome, Status
from vitae_ledger.cli.discord.messages import Button, Line, Message, Piece, Styled
from vitae_ledger.cli.discord.terms import TERMS
from vitae_ledger.wording import characters as character_words
from vitae_ledger.wording import journal as entry_words

_MOST_CHARACTERS = 12
_points = partial(character_words.points, arrow="→")
# These change nobody, and a dispute belongs on the ruling that they speak of.
_ABOUT_OTHER_ENTRIES = ("dispute", "uphold", "decline", "seat", "unseat", "sheets")


def track(marks: str) -> Styled:
    return Styled("code", marks if len(marks) > character_words.MOST_BOXES_DRAWN else character_words.boxed(marks))


def character(view: AnyView, before: AnyView | None = None) -> list[Piece]:
    """One line, which shows what has changed since `before`."""
    pieces: list[Piece] = [Styled("bold", view.name)]
    if view.track is None:
        return pieces
    if before and before.track and before.track != view.track:
        pieces += [track(before.track), "→"]
    facts = [character_words.health(view)] + (["staked"] if view.staked else [])
    if isinstance(view, CharacterView):
        old = before if isinstance(before, CharacterView) else view
        facts += [_points("blood", old.blood, view.blood, view.max_blood)] if view.max_blood else []
        facts += [_points("Willpower", old.willpower, view.willpower, view.max_willpower)]
        facts += [flag for flag, on in (("secret", view.secret), ("retired", view.retired)) if on]
    return [*pieces, track(view.track), " · ".join(facts)]


def characters(views: Sequence[AnyView], before: Sequence[AnyView] = ()) -> list[Line]:
    was = {view.id: view for view in before}
    return [character(view, was.get(view.id)) for view in views]


def turns(status: Status) -> str:
    """Where each fight stands."""
    sides = [f"{scene.title}: turn {scene.turn}" for scene in status.scenes if scene.turn]
    return " · ".join([f"Turn {status.turn}", *sides] if status.turn else sides)


def numbered(number: int, *pieces: Piece) -> list[Piece]:
    return [Styled("bold", f"#{number}"), *pieces]


def entry(found: LogEntry, more: Sequence[Line] = ()) -> list[Line]:
    marks = {
        found.status: found.status != "stands" and not found.settlement,
        "disputed": found.disputed,
        "waiting": found.pending,
        found.settlement: bool(found.settlement),
        "private": found.private,
    }
    texts = [found.headline, *found.details]
    headline, *details = texts if found.status == "stands" else [Styled("struck", text) for text in texts]
    return [
        numbered(found.entry, headline, *(Styled("italic", f"({mark})") for mark, on in marks.items() if on)),
        *details,
        *more,
        *(Styled("italic", text) for text in (*entry_words.asides(found), *found.remarks)),
        Styled("small", f"{found.date} · {found.author}" if found.author else str(found.date)),
    ]


def is_an_open_dispute(found: LogEntry) -> bool:
    return found.command == "dispute" and found.status == "stands" and not found.settlement


def buttons_for(found: LogEntry) -> list[Button]:
    number = found.entry
    if found.pending:
        return [Button("Approve", "approve", number, ButtonStyle.success), Button("Decline", "decline", number)]
    if is_an_open_dispute(found):
        return [Button("Uphold", "uphold", number), Button("Overturn", "overturn", number, ButtonStyle.danger)]
    return [] if found.command in _ABOUT_OTHER_ENTRIES else [Button("Dispute", "dispute", number)]


def announcement(number: int, table: Handle) -> Message | None:
    """An entry for everyone to read, with how its characters stand now."""
    if (found := table.entry(number)) is None:
        return None
    more: list[Line] = []
    if found.command == "turn":
        more = [turns(table.status())]
    elif found.characters and not found.pending and found.command not in (*_ABOUT_OTHER_ENTRIES, "note"):
        views = [view for view in table.status().characters if view.id in found.characters]
        more = characters(views[:_MOST_CHARACTERS])
        if len(views) > _MOST_CHARACTERS:
            more.append(f"And {len(views) - _MOST_CHARACTERS} more.")
    return Message(entry(found, more), buttons_for(found))


def to_settle(storyteller: Handle, found: LogEntry) -> Message:
    """A request, or a dispute with the ruling that it is about."""
    ruling = storyteller.entry(found.target) if found.target else None
    details = [f"The ruling: {'; '.join(ruling.details)}"] if ruling and ruling.details else []
    return Message(entry(found, details), buttons_for(found))


def outcome(done: Outcome, *, asking: bool = False) -> list[Line]:
    lines: list[Line] = [done.headline if asking else numbered(done.entry, done.headline), *done.details, *done.moved]
    if changed := entry_words.later_changes(done):
        lines.append(Styled("italic", changed))
    lines += [f"• {text}" for text in (*done.consequences, *done.changed_pools)]
    if not done.pending and done.command not in (*_ABOUT_OTHER_ENTRIES, "note"):
        lines += characters(done.characters, done.before)
    lines += [Styled("small", text) for text in done.visibility]
    return lines + [Styled("small", advice.worded(TERMS)) for advice in done.advice if asking]


def recorded(done: Outcome) -> Message:
    """For the person who recorded it."""
    lines = outcome(done)
    if done.pending:
        lines.append(Styled("italic", "This is a request. Nothing changes until a Storyteller approves it."))
        return Message(lines, [Button("Withdraw", "withdraw", done.entry)])
    if done.withheld:
        lines.append(Styled("italic", "Its text names a secret character, so it is kept from the players."))
        return Message(lines, [Button("Reveal", "reveal", done.entry)])
    if done.private:
        lines.append(Styled("small", "This entry is private."))
    return Message(lines)
