"""The answer to a recording, and the end of a what-if, as lines."""

from collections.abc import Iterator, Sequence

from vitae_ledger.answers import Outcome, Status
from vitae_ledger.ledger.remedies import Terms
from vitae_ledger.text import count
from vitae_ledger.wording.differences import MOST_CHARACTERS, Difference, in_detail, paired, rows
from vitae_ledger.wording.journal import changes_nobody, names_its_character
from vitae_ledger.wording.lines import Line, each

_MOST_MOVED = 3
# These touch many whom they do not change, or are told in full by their dice.
_ONLY_THE_CHANGED = ("night", "advance", "turn", "initiative", "attack", "roll")


def _for_the_players(done: Outcome, terms: Terms) -> Iterator[str]:
    yield from done.visibility
    if done.pending:
        yield terms.word(f"Nothing changes until a Storyteller gives `approve {done.entry}`.")
    if done.waiting:
        yield terms.word("`log {pending}` lists the requests.")
    if done.withheld:
        offer = f" `reveal {'N' if done.entries[1:] else done.entry}` shows it to them." if done.revealable else ""
        yield terms.word(f"Its text may name a secret character, so players do not see it.{offer}")


def _folded(moved: list[str], terms: Terms) -> list[str]:
    return [*moved[:_MOST_MOVED], terms.word("... and more, which {dry-run} lists before it is recorded.")]


def outcome(done: Outcome, terms: Terms, *, asking: bool = False, dry_run: bool = False) -> Line:
    """`asking` is for a preview, which gives advice. A dry run does too, and leaves nobody out."""
    later = len(done.revised) + len(done.voided)
    under = each(done.details)
    if consequences := each((*done.consequences, *done.changed_pools), label="-"):
        heading = f"This changes {count(later, 'later entry', 'later entries')}:" if later else ""
        under.append(Line(heading, "warning", under=consequences))
    if not done.pending and (done.command == "approve" or not changes_nobody(done.command)):
        touched = paired(done.before, done.characters)
        if done.command in _ONLY_THE_CHANGED:
            touched = [difference for difference in touched if difference.shows_in_a_row]
        named = bool(done.moved or later) or done.command == "attack" or not names_its_character(done.command)
        under += rows(touched, named=named, in_full=dry_run)
        if asking and not dry_run and len(touched) > MOST_CHARACTERS:
            under.append(Line(terms.word("{dry-run} shows them all."), "quiet"))
    under += each(done.moved if dry_run or len(done.moved) <= _MOST_MOVED + 1 else _folded(done.moved, terms))
    # A dry run asks nothing, so it says here what would be asked.
    under += each(done.questions if dry_run else (), "warning")
    under += each(_for_the_players(done, terms), "quiet")
    under += each((advice.worded(terms) for advice in done.advice if asking or dry_run), "quiet")
    title = done.headline.replace("turn", f"turn ({done.turn})", 1) if done.command == "turn" else done.headline
    # Where it stands for several entries, each has its number below.
    return Line(
        title, "strong", 0 if done.entries[1:] else done.entry, marks=["private"] if done.private else [], under=under
    )


def what_if(before: Status | None, after: Status, differences: Sequence[Difference]) -> Line:
    moved = before and before.date != after.date and f"It would be the night of {after.date}, not {before.date}."
    heading = "How things would differ from now:" if differences else "Nobody would differ."
    return Line(heading, "strong", under=[*each([moved or ""]), *map(in_detail, differences)])
