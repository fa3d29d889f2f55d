"""The rulings that a run of entries overturned, as one viewer is told of them, for a recap and its tally."""

from collections.abc import Iterable

from vitae_ledger.commands.catalogue import Diablerize, Drain, Embrace
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules.events import Adjusted, Died, EntryUndone
from vitae_ledger.ledger.rules.reviews import Dispute, Redo, Undo
from vitae_ledger.loading.facts import targets
from vitae_ledger.projections.indexes.reviews import disputes_of
from vitae_ledger.redacted.reader import Reader
from vitae_ledger.visibility.entries import bare, redact
from vitae_ledger.visibility.happenings import DEEDS, UNSEEN, Happening, Person, Told, Witness, person
from vitae_ledger.visibility.seen import SeenEntry
from vitae_ledger.visibility.tallies import Tallies


def overturned(reader: Reader, meanwhile: list[Entry], last: int, tallies: Tallies | None) -> list[Happening]:
    """A ruling is overturned when a dispute of it succeeds, or when a deed is undone with a reason."""
    recorded = {entry.number for entry in meanwhile}
    disputed, counted = set[int](), set[int]()
    # By the entry that tells of it: the words, the rulings, and the other entries that tell of it.
    found: dict[int, tuple[str, list[int], list[int]]] = {}

    def count(figure: str, ruling: int, so_far: set[int], about: Iterable[str]) -> None:
        if tallies and ruling not in so_far:
            tallies.add_rulings(_people(reader, about), [figure])
        so_far.add(ruling)

    for seen in _reviews(reader, meanwhile, last, with_every_dispute=bool(tallies)):
        if isinstance(seen.action, Dispute):
            ruling, settled = seen.action.entry, seen.settled
            if seen.number in recorded:
                count("disputed", ruling, disputed, seen.subjects)
            is_overturned = settled and settled.verb in ("overturned", "overruled") and settled.entry in recorded
            if settled and is_overturned and ruling not in counted:
                count("overturned", ruling, counted, seen.subjects)
                by = settled.entry if reader.got([settled.entry])[settled.entry] else seen.number
                _, rulings, disputes = found.setdefault(by, (settled.text, [], []))
                rulings.append(ruling)
                disputes.append(seen.number)
        elif seen.reason and (deeds := _deeds_undone(reader, seen)):
            _, rulings, _ = found.setdefault(seen.number, (seen.reason, [], []))
            for deed in (deed for deed in deeds if deed.number not in rulings):
                count("overturned", deed.number, counted, deed.subjects)
                rulings.append(deed.number)
    return [_told(reader, number, *told) for number, told in found.items()]


def alive_after_all(reader: Reader, meanwhile: list[Entry], first: int) -> list[Happening]:
    """Those whom these entries bring back, by correcting what was played before entry `first`."""
    witness, facts = Witness(), reader.facts
    for entry in meanwhile:
        earlier = [number for number in targets(entry) if number <= first] if entry.correction else []
        if earlier and _may_undo_a_death(entry, facts.numbered(earlier)):
            for step in facts.effects[entry.number]:
                witness.watch(reader.getting, reader.table, step, Told(None, "", (), corrects=True))
    revived = (one for one in witness.happenings if one.kind == "revived")
    return [one for one in revived if facts.readings[one.entry][0].status == "stands"]


def _may_undo_a_death(correcting: Entry, corrected: list[Entry]) -> bool:
    """False for most corrections, whose effects then need not be worked out."""
    assert correcting.correction
    later = correcting.correction.summary()
    dying = (isinstance(event, Died | Adjusted | EntryUndone) for one in corrected for event in one.events)
    return bool(later.revised or later.voided) or any(dying)


def _reviews(reader: Reader, meanwhile: list[Entry], last: int, *, with_every_dispute: bool) -> list[SeenEntry]:
    """In order, the disputes that these entries may have settled, and those of them that are undos with a reason."""
    numbers = {entry.number for entry in meanwhile if with_every_dispute and isinstance(entry.action, Dispute)}
    numbers.update(entry.number for entry in meanwhile if entry.reason and isinstance(entry.action, Undo))
    if corrected := {n for entry in meanwhile for n in (*targets(entry), entry.reviews) if n}:
        numbers.update(reader.source.ask(disputes_of, corrected))
    reader.facts.readings.fetch(numbers)
    seen = (redact(reader.getting, reader.table, *reader.facts.readings[n]) for n in sorted(numbers) if n <= last)
    return [one for one in seen if one and one.status == "stands"]


def _deeds_undone(reader: Reader, undo: SeenEntry) -> list[SeenEntry]:
    if not isinstance(undo.action, Undo) or isinstance(undo.action, Redo) or undo.request:
        return []
    taken_out = _as_seen(reader, targets(reader.facts.entries[undo.number]))
    return [one for one in taken_out if isinstance(one.action, DEEDS) and one.status == "undone" and not one.request]


def _as_seen(reader: Reader, numbers: Iterable[int]) -> list[SeenEntry]:
    reader.facts.readings.fetch(numbers := sorted(numbers))
    return [bare(reader.getting, reader.facts.readings[number][0]) for number in numbers]


def _people(reader: Reader, ids: Iterable[str]) -> list[Person]:
    return [person(reader.clearance, one, reader.present) for one in map(reader.facts.character, ids) if one]


def _told(reader: Reader, number: int, words: str, rulings: list[int], disputes: list[int]) -> Happening:
    """It holds each ruling, with whom it was about and whoever dealt it."""
    tonight, parts = reader.present.clock.date, []
    for ruling in _as_seen(reader, rulings):
        has_a_victim = isinstance(ruling.action, Drain | Embrace | Diablerize)
        about = _people(reader, ruling.subjects[1:] if has_a_victim else ruling.subjects) or [UNSEEN]
        dealer = next(iter(_people(reader, [ruling.added.attacker])), None)
        parts += [Happening("overturned", number, tonight, who, dealer, command=ruling.command) for who in about]
    known = tuple(n for n, got in reader.got([*rulings, *disputes]).items() if got)
    undo = _as_seen(reader, [number])[0].action
    command = "session" if isinstance(undo, Undo) and undo.session is not None else ""
    return Happening(
        "overturned", number, tonight, amount=len(rulings), text=words, command=command, also=known, rulings=parts
    )
