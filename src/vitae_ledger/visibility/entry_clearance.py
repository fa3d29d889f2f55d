"""Which entries a viewer may see, in what form, and with which of their texts.

This is a layer above `Clearance` because it compares redacted characters, and those are built with a `Clearance`.
"""

from collections.abc import Callable, Iterator
from typing import Literal, TypeVar

from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.reviews import Decline, Dispute, Overturn, Review, Undo
from vitae_ledger.ledger.rules.track import UNHURT
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.loading.facts import Facts, is_vast, targets
from vitae_ledger.visibility import allowed, characters
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.texts import action_texts
from vitae_ledger.visibility.viewer import Viewer

T = TypeVar("T")
# The form in which an entry is shown. The first three are as in `Access`. "correction" shows that a replacement
# corrects its target, and nothing of its new action. None is hidden, though the viewer may still see what the entry
# changes.
ShownAs = Literal["whole", "own-part", "outside", "correction"] | None
# The forms that include events.
WITH_EVENTS = ("whole", "own-part")
# A harm or a relief shows from outside, unless the same entry has one of the other kind that may cancel it.
_HARMS = {e.DamageTaken, e.Staked, e.TorporEntered, e.Died, e.FinalDeath, e.CharacterAdded}
_RELIEFS = {e.Healed, e.Unstaked, e.TorporEnded}
# The events that change only what is inside a sheet, and so never show from outside.
# fmt: off
INWARD = {
    e.BloodSpent, e.BloodGained, e.BloodDrained, e.VitaeAged, e.WillpowerSpent, e.WillpowerRegained, e.Buffed,
    e.Engaged, e.Attacked, e.PowerUsed, e.RollOwed, e.RestPaid, e.MendPaid, e.AwakeningAttempted, e.ConditionGained,
    e.CareChanged, e.BurnsChanged, e.Acted, e.SuccessBought, e.DefenseDeclared, e.BondStated,
}
# fmt: on


class EntryClearance(Clearance):
    """A `Clearance` that also decides how each entry is shown. Reviews and corrections follow their targets."""

    def __init__(self, facts: Facts, viewer: Viewer) -> None:
        super().__init__(facts, viewer)
        self._shown_as: dict[int, ShownAs] = {}

    def shown_as(self, entry: Entry) -> ShownAs:
        """Return the form in which the viewer is shown an entry, or None if the entry is hidden."""
        if self.sees_everything:
            return "whole"
        return self._shown_as.get(entry.number) or self._cached(self._shown_as, self._compute_shown_as, entry)

    def _compute_shown_as(self, entry: Entry) -> ShownAs:
        if not self.is_in_audience(entry):
            return None
        if isinstance(entry.action, Review):
            return "whole" if self._sees_review(entry) else None
        access = self.access(entry)
        if entry.replaces and self._shown_as[entry.replaces]:
            return "correction" if access == "private" else access
        if access == "private" or (entry.replaces and not self.is_public(entry)):
            return None
        if access == "outside" and not (self.public_texts(entry) or shows_from_outside(self, entry)):
            return None
        is_named = self.is_public(entry) and type(entry.action) in allowed.WHEN_PUBLIC and not entry.request
        return "own-part" if access == "outside" and is_named else access

    def _sees_review(self, entry: Entry) -> bool:
        """Whether the viewer sees a review, given that its own privacy mark allows that."""
        action = entry.action
        if self.is_author_of(entry) or is_vast(entry):
            return True
        if self.is_public(entry) and all(map(self.extent, entry.subjects)):
            return True
        if isinstance(action, Undo):
            return bool(self.visible_targets(entry)) or self._sees_what_it_answers(entry)
        if entry.needs_whole_targets:
            return self.sees_wholly(entry)
        if isinstance(action, Dispute):
            closed = map(self._is_a_closed_player_character, entry.subjects)
            return bool(self._shown_as[action.entry]) and not any(closed)
        if isinstance(action, Decline):
            return self._shown_as[targets(entry)[0]] == "whole"
        return self._sees_what_it_answers(entry)

    def _is_a_closed_player_character(self, who: str) -> bool:
        character = self.facts.character(who)
        return bool(character and not character.traits.npc and not self.viewer.group.is_open(character.traits))

    def _sees_what_it_answers(self, entry: Entry) -> bool:
        """Whether the viewer sees any of the disputes or requests that the entry answers."""
        return any(self.shown_as(self.facts.entries[number]) for number in entry.added.answers)

    def is_author_of(self, entry: Entry) -> bool:
        """Whether the viewer recorded the entry. An entry from the shared link counts as every player's own."""
        return entry.by_the_table or self.is_own_entry(entry)

    def visible_targets(self, entry: Entry) -> list[Entry]:
        """Return the entry's targets that the viewer sees, oldest first.

        Where an undo's target is a hidden undo, that undo's own targets are used instead.
        """
        found, waiting = dict[int, Entry](), list(targets(entry))
        while waiting:
            target = self.facts.entries[waiting.pop()]
            if self.shown_as(target):
                found[target.number] = target
            elif isinstance(target.action, Undo) and isinstance(entry.action, Undo):
                waiting += targets(target)
        return [found[number] for number in sorted(found)]

    def may_read(self, entry: Entry, text: str) -> bool:
        """Whether the viewer may read one text of an entry: "author", "note", "reason", or a field of its action."""
        if self.sees_everything:
            return True
        shown_as = self.shown_as(entry)
        if not (shown_as and self.is_text_open(entry, text)):
            return False
        if self.is_public(entry) or self.is_author_of(entry):
            return True
        if text == "author":
            return shown_as != "outside" or bool(entry.replaces)
        is_about_others = entry.replaces or isinstance(entry.action, Review)
        if text == "reason" and is_about_others and not entry.needs_whole_targets:
            return self._sees_whole_whom_it_corrects(entry)
        if text == "text" and isinstance(entry.action, Overturn):
            return self._sees_what_it_answers(entry)
        return shown_as == "whole"

    def _sees_whole_whom_it_corrects(self, entry: Entry) -> bool:
        """Whether any character whom the entry's visible targets are about is seen whole by the viewer.

        It is also true if there are such targets and all are about nobody, like a turn.
        """
        corrected = self.corrected_by(entry)
        whole = [self.is_whole_in(who, target) for target in corrected for who in target.subjects]
        return any(whole) if whole else bool(corrected)

    def corrected_by(self, entry: Entry) -> list[Entry]:
        """Return the entry's visible targets, oldest first, with each review among them replaced by its targets."""
        corrected, waiting = dict[int, Entry](), self.visible_targets(entry)
        while waiting:
            if isinstance((target := waiting.pop()).action, Review):
                waiting += self.visible_targets(target)
            else:
                corrected[target.number] = target
        return [corrected[number] for number in sorted(corrected)]

    def public_texts(self, entry: Entry) -> dict[str, str]:
        """Return the texts of a public entry that the viewer may read even though its action is hidden, by name."""
        if not self.is_public(entry):
            return {}
        texts = action_texts(entry) | {"note": entry.note, "reason": entry.reason}
        return {name: text for name, text in texts.items() if text and self.is_text_open(entry, name)}


def as_the_table(facts: Facts, work: Callable[[EntryClearance], T]) -> tuple[T, set[str]]:
    """Run `work` for the table. Return its result, and the folded names of the only players for whom it may differ."""
    players = set[str]()
    return work(EntryClearance(facts, Viewer("table", facts.present.group, compared_with=players))), players


def for_every_player(facts: Facts, work: Callable[[EntryClearance], T]) -> Iterator[tuple[Viewer, T]]:
    """Yield the table with the result of `work`, and then each player, seated or not, whose result may differ."""
    group, (found, players) = facts.present.group, as_the_table(facts, work)
    yield Viewer("table", group), found
    for viewer in (Viewer.player(name, group) for name in sorted(players)):
        if not (viewer.person and viewer.person.storyteller):
            yield viewer, work(EntryClearance(facts, viewer))


# Entries about closed characters


def shows_from_outside(clearance: Clearance, entry: Entry) -> bool:
    """Whether an entry about a closed character changes anything that the viewer can see.

    That is decided by comparing views before and after the entry. Those views take a replay of the entry's whole
    stretch, so the events are tried first.
    """
    if entry.request:
        return False
    facts = clearance.facts
    reading = facts.readings.get(entry.number)
    if reading and (shows := _shows_by_events(clearance, reading[0])) is not None:
        return shows
    return any(True for step in facts.steps[entry.number] for _ in characters.changes(clearance, entry, step))


def _shows_by_events(clearance: Clearance, corrected: CorrectedEntry) -> bool | None:
    """Answer `shows_from_outside` from the entry's events alone, or return None if they cannot tell."""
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
