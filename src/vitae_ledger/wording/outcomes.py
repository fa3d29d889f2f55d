"""The answer to a recording, and the end of a what-if, as lines."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from vitae_ledger.answers import Outcome, Status
from vitae_ledger.answers.sentences import RESULTS, Sentence, of_kind
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.remedies import Advice, Terms
from vitae_ledger.wording.dates import named_in
from vitae_ledger.wording.differences import MOST_CHARACTERS, Difference, in_detail, paired, rows
from vitae_ledger.wording.journal import changes_nobody, names_its_character
from vitae_ledger.wording.lines import Line, Tone, said

# These touch many whom they do not change, or are told in full by their results.
_ONLY_THE_CHANGED = ("night", "advance", "turn", "initiative", "attack", "roll")
_MOST_MOVED = 3
_ALL_ARE_LISTED = Advice("", "{dry-run} shows them all.")


def touched(outcomes: Sequence[Outcome]) -> list[Difference]:
    """Each character before the first of these outcomes that changes them, and after the last."""
    found: dict[str, Difference] = {}
    for done in outcomes:
        if not done.pending and (done.command == "approve" or not changes_nobody(done.command)):
            for one in paired(done.before, done.characters):
                if one.shows_in_a_row or done.command not in _ONLY_THE_CHANGED:
                    found[one.view.id] = Difference(found.get(one.view.id, one).before, one.after)
    return list(found.values())


def _net_effect(done: Outcome, *, named: bool, in_full: bool) -> Iterator[Line]:
    """One line for each character: their fate in words with their figures under it, or else only the figures."""
    effects, others = of_kind(done.sentences, "effect"), {one.view.id: one for one in touched([done])}
    if of_kind(done.sentences, "later", "moved"):
        # A correction reaches many whom it leaves as they are tonight.
        others = {who: one for who, one in others.items() if one.shows_in_a_row} or others
    for effect in (effect for effect in effects if effect.who):
        own = [others.pop(effect.who)] if effect.who in others else []
        yield replace(said(effect, "grave"), under=rows(own, named=False))
    yield from rows(list(others.values()), named=named, in_full=in_full)
    yield from (said(effect, "warning") for effect in effects if not effect.who)


def _later_entries(done: Outcome) -> Iterator[Line]:
    later = len(done.revised) + len(done.voided)
    if listed := of_kind(done.sentences, "later"):
        heading = f"This changes {count(later, 'later entry', 'later entries')}:" if later else ""
        yield Line(heading, "warning", under=[said(one, label="-") for one in listed], kind="later")
    yield from (said(one, label="-") for one in of_kind(done.sentences, "pool", "disclosed"))


def _moved(done: Outcome, terms: Terms, *, in_full: bool) -> list[Line]:
    moved = list(map(said, of_kind(done.sentences, "moved")))
    if moved[_MOST_MOVED + 1 :] and not in_full:
        moved[_MOST_MOVED:] = [Line(terms.word("... and more, which {dry-run} lists before it is recorded."))]
    return moved


def _for_the_players(done: Outcome, terms: Terms, *, in_full: bool) -> Iterator[Line]:
    """What players read of it is left out where the Storyteller could guess it, unless all is asked for."""
    about_players = of_kind(done.sentences, "secrecy", "told")
    yield from (said(one, "quiet") for one in about_players if one.kind == "secrecy" or one.notable or in_full)
    if done.pending:
        yield Line("Nothing changes until a Storyteller approves it.", "quiet")
    if done.waiting:
        yield _advice(Advice("", "`log {pending}` lists the requests."), terms)
    if done.withheld:
        yield Line("Its text may name a secret character, so players do not see it.", "warning")
    if done.withheld and done.revealable:
        which = " ".join(map(str, done.entries or [done.entry]))
        yield _advice(Advice("", f"`reveal {which}` shows it to them."), terms)


def _advice(advice: Advice, terms: Terms) -> Line:
    return Line(advice.worded(terms), "quiet", dates=named_in(advice.text), kind="advice")


def outcome(
    done: Outcome, terms: Terms, *, asking: bool = False, dry_run: bool = False, can_fold: bool = False
) -> Line:
    """`asking` is for a preview, which gives advice. A dry run does too, and lists everything.

    A front end that `can_fold` lines away gets every character and moved entry, and all that the players read.
    """
    lead, *rest = done.sentences
    corrects = bool(of_kind(rest, "effect", "later", "moved"))

    def of(tone: Tone, sentences: list[Sentence]) -> list[Line]:
        return [said(one, tone) for one in sentences]

    named = corrects or done.command == "attack" or not names_its_character(done.command)
    effect = list(_net_effect(done, named=named or can_fold, in_full=dry_run or can_fold))
    if asking and not (dry_run or can_fold) and len(touched([done])) > MOST_CHARACTERS:
        effect.append(_advice(_ALL_ARE_LISTED, terms))
    own = [
        said(one, "quiet" if one.kind == "headline" else "plain")
        for one in of_kind(rest, "headline", *RESULTS, "step", "request", "placed")
    ]
    under = [
        *([*effect, *own] if corrects else [*own, *effect]),
        *of("quiet", of_kind(rest, "roll")),
        *_later_entries(done),
        *_moved(done, terms, in_full=dry_run or can_fold),
        # A dry run asks nothing, so it says here what would be asked.
        *of("warning", of_kind(rest, "question") if dry_run else []),
        *_for_the_players(done, terms, in_full=dry_run or can_fold),
        *(_advice(advice, terms) for advice in done.advice if asking or dry_run),
    ]
    marks = ["private"] if done.private else ["partly private"] if done.partly else []
    # Where it stands for several entries, each has its number below.
    number = 0 if done.entries[1:] else done.entry
    return Line(
        lead.text,
        "strong",
        number,
        marks=marks,
        under=[one for one in under if one.text or one.cells or one.under],
        dates=lead.dates,
    )


def what_if(before: Status | None, after: Status, differences: Sequence[Difference]) -> Line:
    heading = "How things would differ from now:" if differences else "Nobody would differ."
    under = list(map(in_detail, differences))
    if before and before.date != after.date:
        under.insert(0, Line(f"It would be the night of {after.date}, not {before.date}."))
    return Line(heading, "strong", under=under)


def forecast(trial: Outcome) -> tuple[str, list[Sentence]]:
    """What approving one request would do, in short: a lead, and the sentences that follow it."""
    placed = of_kind(trial.sentences, "placed")
    if trial.rolled:
        return "Dice decide.", [Sentence("result", "They are thrown when you approve."), *placed]
    found = [*of_kind(trial.sentences, "question"), *placed, *of_kind(trial.sentences, *RESULTS)]
    voided = (one for one in of_kind(trial.sentences, "later") if one.notable)
    found += [*of_kind(trial.sentences, "effect"), *voided][:1]
    if later := len({*trial.revised, *trial.voided}):
        found.append(Sentence("later", f"changes {count(later, 'later entry', 'later entries')}"))
    return "If approved:", found or [Sentence("result", "it is recorded")]
