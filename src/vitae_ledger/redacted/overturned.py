"""What corrections add to a recap: the rulings that they overturn, and the deaths that they cause or take back."""

from collections.abc import Collection, Iterable

from vitae_ledger.ledger.catalogue.actions import (
    Attack,
    Damage,
    Diablerize,
    Drain,
    Embrace,
    Initiative,
    Scene,
    Session,
    SetBond,
    Stake,
)
from vitae_ledger.ledger.format.entries import MILESTONE, Entry
from vitae_ledger.ledger.rules.events import Adjusted, Died, EntryUndone, InitiativeRolled, TimePassed
from vitae_ledger.ledger.rules.reviews import Dispute, Redo, Undo
from vitae_ledger.loading.facts import targets
from vitae_ledger.projections.indexes.reviews import disputes_of
from vitae_ledger.redacted.reader import Reader
from vitae_ledger.visibility.entries import redact, redact_action_only
from vitae_ledger.visibility.entry_clearance import WITH_EVENTS
from vitae_ledger.visibility.recaps import DEEDS, HappeningCollector, SeenStep, Tallies, recap_character
from vitae_ledger.visibility.seen import UNSEEN, Happening, RecapCharacter, SeenEntry, Setting


def overturned(reader: Reader, corrections: list[Entry], last: int, tallies: Tallies | None) -> list[Happening]:
    """Return a happening for each of the `corrections` that the viewer sees overturn rulings, and add to `tallies`.

    A ruling is overturned when a dispute of it succeeds, or when a deed is undone with a reason. Entries after `last`
    are ignored.
    """
    recorded = {entry.number for entry in corrections}
    disputed, counted = set[int](), set[int]()
    # By the entry that reports the overturning: its reason, the rulings, and the disputes of those rulings.
    found: dict[int, tuple[str, list[int], list[int]]] = {}

    def count(figure: str, ruling: int, so_far: set[int], about: Iterable[str]) -> None:
        if tallies and ruling not in so_far:
            tallies.add_rulings(_recap_characters(reader, about), figure)
        so_far.add(ruling)

    for seen in _reviews(reader, corrections, last, with_every_dispute=bool(tallies)):
        if isinstance(seen.action, Dispute):
            ruling, settled = seen.action.entry, seen.settled
            if seen.number in recorded:
                count("disputed", ruling, disputed, seen.subjects)
            is_overturned = settled and settled.verb in ("overturned", "overruled") and settled.entry in recorded
            if settled and is_overturned and ruling not in counted:
                count("overturned", ruling, counted, seen.subjects)
                by = settled.entry if reader.shown_as([settled.entry])[settled.entry] else seen.number
                _, rulings, disputes = found.setdefault(by, (settled.text, [], []))
                rulings.append(ruling)
                disputes.append(seen.number)
        elif seen.reason and (deeds := _deeds_undone(reader, seen)):
            _, rulings, _ = found.setdefault(seen.number, (seen.reason, [], []))
            for deed in (deed for deed in deeds if deed.number not in rulings):
                count("overturned", deed.number, counted, deed.subjects)
                rulings.append(deed.number)
    return [_happening(reader, number, *parts) for number, parts in found.items()]


def lives_and_deaths(reader: Reader, corrections: list[Entry], first: int) -> list[Happening]:
    """Return the revivals and deaths that `corrections` cause by changing what was played up to entry `first`."""
    collector, facts = HappeningCollector(), reader.facts
    for entry in (one for one in corrections if one.correction and not one.is_only_held):
        earlier = [number for number in targets(entry) if number <= first]
        if (earlier or entry.place[0] <= first) and _may_bear_on_a_death(entry, facts.numbered(earlier)):
            for step in facts.effects[entry.number]:
                collector.watch(reader.clearance, reader.table, step, SeenStep(None, "", (), corrects=True))
    fates = (one for one in collector.happenings if one.kind in ("revived", "died", "final death"))
    found: list[Happening] = []
    for one in (one for one in fates if facts.corrected(one.entry).status == "stands"):
        # A death that was taken back and then restored is not reported.
        is_news = one.kind == "revived" or any(other.who == one.who for other in found)
        if is_news or not ((then := reader.timeline.seen_at(first).characters.get(one.who.id)) and then.dead):
            found.append(one)
    return found


def _may_bear_on_a_death(correcting: Entry, corrected: list[Entry]) -> bool:
    """Whether a correction could cause or take back a death. Most cannot, and their effects need not be computed."""
    assert correcting.correction
    later = correcting.correction.summary()
    dying = (isinstance(event, Died | Adjusted | EntryUndone) for one in corrected for event in one.events)
    kills = (isinstance(event, Died | Adjusted) for event in correcting.events)
    return bool(later.revised or later.voided or correcting.held_in) or any(dying) or any(kills)


def _reviews(reader: Reader, corrections: list[Entry], last: int, *, with_every_dispute: bool) -> list[SeenEntry]:
    """Return the standing, visible disputes that `corrections` may have settled, and the undos that have a reason.

    With `with_every_dispute`, the disputes among `corrections` are returned too. All are oldest first.
    """
    numbers = {entry.number for entry in corrections if with_every_dispute and isinstance(entry.action, Dispute)}
    numbers.update(entry.number for entry in corrections if entry.reason and isinstance(entry.action, Undo))
    if corrected := {n for entry in corrections for n in (*targets(entry), entry.reviews) if n}:
        numbers.update(reader.loader.query(disputes_of, corrected))
    reader.facts.readings.fetch(numbers)
    seen = (redact(reader.clearance, reader.table, *reader.facts.readings[n]) for n in sorted(numbers) if n <= last)
    return [one for one in seen if one and one.status == "stands"]


def _deeds_undone(reader: Reader, undo: SeenEntry) -> list[SeenEntry]:
    """Return the visible deeds that an undo took out of the story, and that are still undone."""
    if not isinstance(undo.action, Undo) or isinstance(undo.action, Redo) or undo.request:
        return []
    entry = reader.facts.entries[undo.number]
    reader.facts.entries.fetch(targets(entry))
    # A scene in the past that is discarded was never part of the story.
    discarded = {scene.id for scene in entry.pending.closes} if entry.pending else ()
    taken_out = _redacted_actions(
        reader, (n for n in targets(entry) if reader.facts.entries[n].held_in not in discarded)
    )
    return [one for one in taken_out if isinstance(one.action, DEEDS) and one.status == "undone" and not one.request]


def _redacted_actions(reader: Reader, numbers: Iterable[int]) -> list[SeenEntry]:
    """Return the entries with these numbers, oldest first, each with only its own fields redacted."""
    reader.facts.readings.fetch(numbers := sorted(numbers))
    return [redact_action_only(reader.clearance, reader.facts.corrected(number)) for number in numbers]


def _recap_characters(reader: Reader, ids: Iterable[str]) -> list[RecapCharacter]:
    return [recap_character(reader.clearance, one) for one in map(reader.facts.character, ids) if one]


def _happening(reader: Reader, number: int, words: str, rulings: list[int], disputes: list[int]) -> Happening:
    """Return the happening in which entry `number` overturns `rulings`, with each ruling's subjects and attacker."""
    tonight, parts, blows = reader.present.clock.date, [], []
    for ruling in _redacted_actions(reader, rulings):
        has_a_victim = isinstance(ruling.action, Drain | Embrace | Diablerize)
        ids = ruling.subjects[:1] if isinstance(ruling.action, SetBond) else ruling.subjects
        about = _recap_characters(reader, ids[1:] if has_a_victim else ids) or [UNSEEN]
        dealer = next(iter(_recap_characters(reader, [ruling.added.attacker])), None)
        parts += [Happening("overturned", number, tonight, who, dealer, command=ruling.command) for who in about]
        if isinstance(ruling.action, Attack | Damage | Stake):
            dealer = dealer or (UNSEEN if isinstance(ruling.action, Attack) else None)
            blows += [Happening("blow", number, tonight, who, dealer) for who in about]
    known = tuple(n for n, shown_as in reader.shown_as([*rulings, *disputes]).items() if shown_as)
    undo = _redacted_actions(reader, [number])[0].action
    command = "session" if isinstance(undo, Undo) and undo.session is not None else ""
    happening = Happening(
        "overturned", number, tonight, amount=len(rulings), text=words, command=command, also=known, rulings=parts
    )
    if rulings[1:] and blows[1:] and any(blow.other not in (None, blow.who) for blow in blows):
        is_of_a_scene = isinstance(undo, Undo) and undo.scene is not None
        taken_out = targets(reader.facts.entries[number]) if is_of_a_scene else ()
        happening.inside = [
            *(Happening("squared up", number, tonight, who) for who in _who_rolled_initiative(reader, taken_out)),
            *blows,
        ]
        happening.inside[0].setting = Setting(_setting_title(reader, min(rulings), taken_out) if is_of_a_scene else "")
    return happening


def _who_rolled_initiative(reader: Reader, numbers: Collection[int]) -> list[RecapCharacter]:
    """Return the characters whom the viewer saw roll initiative in these entries."""
    clearance = reader.clearance
    rolls = [one for one in reader.facts.numbered(numbers) if isinstance(one.action, Initiative) and not one.request]
    ids: list[str] = []
    for entry in rolls:
        if reader.shown_as([entry.number])[entry.number] in WITH_EVENTS:
            rolled = (event.who for event in entry.events if isinstance(event, InitiativeRolled))
            is_seen = clearance.may_name if clearance.sees_the_order(entry.action) else clearance.is_whole_in
            ids += [who for who in rolled if is_seen(who, entry)]
    return _recap_characters(reader, dict.fromkeys(ids))


def _setting_title(reader: Reader, number: int, taken_out: Collection[int]) -> str:
    """Return the visible title of the scene that entry `number` was played in, or else of its game session.

    An opening among the entries `taken_out` counts as if it still stood.
    """
    entry, clearance = reader.facts.entries[number], reader.clearance
    if entry.played_in and clearance.sees_scene(entry.played_in):
        return clearance.scene_title(entry.played_in)
    last, is_in_its_scene = entry.place[0], True
    for one in reversed(list(reader.timeline.stream.entries(max(0, last - MILESTONE), last))):
        if one.request or one.put_at:
            continue
        if isinstance(one.action, Session | Scene) and not one.added.scene:
            (seen,) = _redacted_actions(reader, [one.number])
            action, stands = seen.action, seen.status == "stands" or one.number in taken_out
            if isinstance(action, Session):
                return action.title.strip() if stands else ""
            if isinstance(action, Scene) and is_in_its_scene and stands and action.title.strip():
                return action.title.strip()
            is_in_its_scene &= action is None
        is_in_its_scene &= not any(isinstance(event, TimePassed) for event in one.events)
    return ""
