"""Whether an entry about a closed character shows from outside."""

from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.track import UNHURT
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.visibility import characters
from vitae_ledger.visibility.clearance import Clearance

# Each of these shows, unless one of the other sort takes it back.
_HARMS = {e.DamageTaken, e.Staked, e.TorporEntered, e.Died, e.FinalDeath, e.CharacterAdded}
_RELIEFS = {e.Healed, e.Unstaked, e.TorporEnded}
# fmt: off
INWARD = {
    e.BloodSpent, e.BloodGained, e.BloodDrained, e.VitaeAged, e.WillpowerSpent, e.WillpowerRegained, e.Buffed,
    e.Engaged, e.Attacked, e.PowerUsed, e.RollOwed, e.RestPaid, e.MendPaid, e.AwakeningAttempted, e.ConditionGained,
    e.CareChanged, e.BurnsChanged, e.Acted, e.SuccessBought, e.DefenseDeclared, e.BondStated,
}
# fmt: on


def shows_from_outside(clearance: Clearance, entry: Entry) -> bool:
    """The views on each side of it decide. They take its whole stretch to work out, so its events are asked first."""
    if entry.request:
        return False
    facts = clearance.facts
    reading = facts.readings.get(entry.number)
    if reading and (shows := _by_its_events(clearance, reading[0])) is not None:
        return shows
    return any(True for step in facts.steps[entry.number] for _ in characters.changes(clearance, entry, step))


def _by_its_events(clearance: Clearance, corrected: CorrectedEntry) -> bool | None:
    """None where the events alone cannot tell."""
    harmed, relieved, unclear, is_inward = set[str](), set[str](), set[str](), True
    for event in corrected.events:
        kind, amount = type(event), getattr(event, "marks", None) or getattr(event, "points", None)
        if isinstance(event, e.Remark) or amount in (0, UNHURT):
            continue
        is_whole = clearance.extent(event.who) == "whole"
        if kind in _HARMS or (is_whole and kind in (e.BloodSpent, e.BloodDrained)):
            harmed.add(event.who)
        elif kind in _RELIEFS or (is_whole and kind is e.BloodGained):
            relieved.add(event.who)
        elif kind not in INWARD:
            unclear.add(event.who)
        is_inward = is_inward and kind in INWARD and not is_whole
    if is_inward:
        return False
    entry, facts = corrected.entry, clearance.facts
    as_announced = corrected.events is entry.events and not entry.put_at
    if clearance.viewer.group.sheets_closed or not (as_announced or corrected.status == "stands"):
        return None
    changed = filter(clearance.extent, (harmed ^ relieved) - unclear)
    return any(not facts.may_have_been_secret(who, entry.place) for who in changed) or None
