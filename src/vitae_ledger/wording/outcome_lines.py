"""An `Outcome` laid out as lines, the summary of a what-if (a script's dry run), and the forecast for a request."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from vitae_ledger.answers import Outcome, Status
from vitae_ledger.answers.sentences import RESULTS, Sentence, of_kind
from vitae_ledger.ledger.errors import Advice, Terms
from vitae_ledger.ledger.prose import count
from vitae_ledger.wording.character_rows import (
    MOST_CHARACTERS,
    Difference,
    detailed_row,
    difference_rows,
    differences_between,
)
from vitae_ledger.wording.dates import dates_in
from vitae_ledger.wording.lines import Line, sentence_line
from vitae_ledger.wording.log_lines import changes_nobody, names_its_character

# These commands touch many characters without changing them, so only a changed character gets a row.
_ONLY_THE_CHANGED = ("night", "advance", "turn", "initiative", "attack", "roll")
_MOST_MOVED = 3
_ALL_ARE_LISTED = Advice("", "{dry-run} shows them all.")


def affected_characters(outcomes: Sequence[Outcome]) -> list[Difference]:
    """Return each character whom these outcomes affect, as they were before the first and after the last."""
    differences: dict[str, Difference] = {}
    for outcome in outcomes:
        if not outcome.pending and (outcome.command == "approve" or not changes_nobody(outcome.command)):
            for one in differences_between(outcome.before, outcome.characters):
                if one.shows_in_a_row or outcome.command not in _ONLY_THE_CHANGED:
                    differences[one.view.id] = Difference(differences.get(one.view.id, one).before, one.after)
    return list(differences.values())


def _net_effect(outcome: Outcome, *, named: bool, in_full: bool) -> Iterator[Line]:
    """Yield a line for each affected character, and then any for the calendar.

    A character whose fate changes gets a sentence with their row under it, and any other only the row.
    """
    effects, others = of_kind(outcome.sentences, "effect"), {one.view.id: one for one in affected_characters([outcome])}
    if of_kind(outcome.sentences, "later", "moved"):
        # A correction touches many characters whom it leaves as they are tonight.
        others = {who: one for who, one in others.items() if one.shows_in_a_row} or others
    for effect in (effect for effect in effects if effect.who):
        own = [others.pop(effect.who)] if effect.who in others else []
        yield replace(sentence_line(effect, "grave"), under=difference_rows(own, named=False))
    yield from difference_rows(list(others.values()), named=named, in_full=in_full)
    yield from (sentence_line(effect, "warning") for effect in effects if not effect.who)


def _later_entries(outcome: Outcome) -> Iterator[Line]:
    """Yield lines for the later entries and dice pools that a correction changes, and for what it discloses."""
    later = len(outcome.revised) + len(outcome.voided)
    if listed := of_kind(outcome.sentences, "later"):
        heading = f"This changes {count(later, 'later entry', 'later entries')}:" if later else ""
        yield Line(heading, "warning", under=[sentence_line(one, label="-") for one in listed], kind="later")
    yield from (sentence_line(one, label="-") for one in of_kind(outcome.sentences, "pool", "disclosed"))


def _moved(outcome: Outcome, terms: Terms, *, in_full: bool) -> list[Line]:
    """Return lines for the entries that leave the story or come back: only the first few, unless `in_full`."""
    moved = list(map(sentence_line, of_kind(outcome.sentences, "moved")))
    if moved[_MOST_MOVED + 1 :] and not in_full:
        moved[_MOST_MOVED:] = [Line(terms.word("... and more, which {dry-run} lists before it is recorded."))]
    return moved


def _for_the_players(outcome: Outcome, terms: Terms, *, in_full: bool) -> Iterator[Line]:
    """Yield lines about what players see of the outcome, and about requests that wait.

    The entry as players read it is left out where the Storyteller could guess it, unless `in_full`.
    """
    about_players = of_kind(outcome.sentences, "secrecy", "told")
    yield from (sentence_line(one, "quiet") for one in about_players if one.kind == "secrecy" or one.notable or in_full)
    if outcome.pending:
        yield Line("Nothing changes until a Storyteller approves it.", "quiet")
    if outcome.waiting:
        yield _advice(Advice("", "`log {pending}` lists the requests."), terms)
    if outcome.withheld:
        yield Line("Its text may name a secret character, so players do not see it.", "warning")
    if outcome.withheld and outcome.revealable:
        which = " ".join(map(str, outcome.entries or [outcome.entry]))
        yield _advice(Advice("", f"`reveal {which}` shows it to them."), terms)


def _advice(advice: Advice, terms: Terms) -> Line:
    return Line(advice.worded(terms), "quiet", dates=dates_in(advice.text), kind="advice")


def outcome_line(
    outcome: Outcome, terms: Terms, *, asking: bool = False, dry_run: bool = False, can_fold: bool = False
) -> Line:
    """Return a whole outcome as one line, with its results, rows, rolls and consequences under it.

    `asking` is for a preview that awaits consent, and adds advice. So does `dry_run`, which also shortens no list. A
    front end that `can_fold` lines away gets every character and moved entry, and all that the players read.
    """
    lead, *rest = outcome.sentences
    corrects = bool(of_kind(rest, "effect", "later", "moved"))
    in_full = dry_run or can_fold
    named = corrects or outcome.command == "attack" or not names_its_character(outcome.command)
    effect = list(_net_effect(outcome, named=named or can_fold, in_full=in_full))
    if asking and not in_full and len(affected_characters([outcome])) > MOST_CHARACTERS:
        effect.append(_advice(_ALL_ARE_LISTED, terms))
    own = [
        sentence_line(one, "quiet" if one.kind == "headline" else "plain")
        for one in of_kind(rest, "headline", *RESULTS, "step", "request", "placed")
    ]
    under = [
        *([*effect, *own] if corrects else [*own, *effect]),
        *(sentence_line(one, "quiet") for one in of_kind(rest, "roll")),
        *_later_entries(outcome),
        *_moved(outcome, terms, in_full=in_full),
        # A dry run asks nothing, so it says here what would be asked.
        *(sentence_line(one, "warning") for one in of_kind(rest, "question") if dry_run),
        *_for_the_players(outcome, terms, in_full=in_full),
        *(_advice(advice, terms) for advice in outcome.advice if asking or dry_run),
    ]
    marks = ["private"] if outcome.private else ["partly private"] if outcome.partly else []
    # Where several entries were recorded, each has its number on a line below.
    number = 0 if outcome.entries[1:] else outcome.entry
    return Line(
        lead.text,
        "strong",
        number,
        marks=marks,
        under=[one for one in under if one.text or one.cells or one.under],
        dates=lead.dates,
    )


def what_if_line(before: Status | None, after: Status, differences: Sequence[Difference]) -> Line:
    """Return the summary that ends a what-if: how the date and each character would differ from now."""
    heading = "How things would differ from now:" if differences else "Nobody would differ."
    under = list(map(detailed_row, differences))
    if before and before.date != after.date:
        under.insert(0, Line(f"It would be the night of {after.date}, not {before.date}."))
    return Line(heading, "strong", under=under)


def approval_forecast(dry_run: Outcome) -> tuple[str, list[Sentence]]:
    """Return what approving one request would do, in short, from its dry run: a label, and the sentences after it."""
    placed = of_kind(dry_run.sentences, "placed")
    if dry_run.rolled:
        return "Dice decide.", [Sentence("result", "They are thrown when you approve."), *placed]
    sentences = [*of_kind(dry_run.sentences, "question"), *placed, *of_kind(dry_run.sentences, *RESULTS)]
    voided = (one for one in of_kind(dry_run.sentences, "later") if one.notable)
    sentences += [*of_kind(dry_run.sentences, "effect"), *voided][:1]
    if later := len({*dry_run.revised, *dry_run.voided}):
        sentences.append(Sentence("later", f"changes {count(later, 'later entry', 'later entries')}"))
    return "If approved:", sentences or [Sentence("result", "it is recorded")]
