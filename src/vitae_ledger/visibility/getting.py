"""Which entries a viewer gets, and which of their texts. A review or a correction is got through its targets."""

from collections.abc import Callable, Iterator
from typing import Literal, TypeVar

from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules.reviews import Decline, Dispute, Overturn, Review, Undo
from vitae_ledger.loading.facts import Facts, is_vast, targets
from vitae_ledger.visibility import allowed
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.outside import shows_from_outside
from vitae_ledger.visibility.texts import action_texts
from vitae_ledger.visibility.viewer import Viewer

T = TypeVar("T")
# As for `Access`. Of a replacement, they can get that it corrects its target, and nothing of its new action.
Got = Literal["whole", "own-part", "outside", "correction"] | None
# The ways of getting an entry in which its events are read.
WITH_EVENTS = ("whole", "own-part")


class Getting:
    """To get an entry is to be told it as itself. That something happens out of sight is not getting it."""

    def __init__(self, facts: Facts, viewer: Viewer) -> None:
        self.clearance, self._facts = Clearance(facts, viewer), facts
        self._got: dict[int, Got] = {}

    def got(self, entry: Entry) -> Got:
        if self.clearance.everything:
            return "whole"
        return self._got.get(entry.number) or self.clearance.remembered(self._got, self._work_out, entry)

    def _work_out(self, entry: Entry) -> Got:
        clearance = self.clearance
        if not clearance.is_for_them(entry):
            return None
        if isinstance(entry.action, Review):
            return "whole" if self._gets_the_review(entry) else None
        access = clearance.access(entry)
        if entry.replaces and self._got[entry.replaces]:
            return "correction" if access == "private" else access
        if access == "private" or (entry.replaces and not clearance.is_public(entry)):
            return None
        if access == "outside" and not (self.public_texts(entry) or shows_from_outside(clearance, entry)):
            return None
        is_named = clearance.is_public(entry) and type(entry.action) in allowed.WHEN_PUBLIC and not entry.request
        return "own-part" if access == "outside" and is_named else access

    def _gets_the_review(self, entry: Entry) -> bool:
        clearance, action = self.clearance, entry.action
        if self.asked(entry) or is_vast(entry):
            return True
        if clearance.is_public(entry) and all(map(clearance.extent, entry.subjects)):
            return True
        if isinstance(action, Undo):
            return bool(self.targets(entry)) or self._reads_what_it_answers(entry)
        if entry.needs_whole_targets:
            return clearance.sees_wholly(entry)
        if isinstance(action, Dispute):
            return bool(self._got[action.entry]) and not any(map(self._is_a_closed_player_character, entry.subjects))
        return (
            self._got[targets(entry)[0]] == "whole"
            if isinstance(action, Decline)
            else self._reads_what_it_answers(entry)
        )

    def _is_a_closed_player_character(self, who: str) -> bool:
        character = self._facts.character(who)
        return bool(
            character and not character.traits.npc and not self.clearance.viewer.group.is_open(character.traits)
        )

    def _reads_what_it_answers(self, entry: Entry) -> bool:
        return any(self.got(self._facts.entries[number]) for number in entry.added.answers)

    def asked(self, entry: Entry) -> bool:
        """Whether they recorded it. What comes from the shared link is everyone's own."""
        return entry.by_the_table or self.clearance.is_their_own(entry)

    def targets(self, entry: Entry) -> list[Entry]:
        """Those that they get. In the place of an undo that they do not get stand its own."""
        found, waiting = dict[int, Entry](), list(targets(entry))
        while waiting:
            target = self._facts.entries[waiting.pop()]
            if self.got(target):
                found[target.number] = target
            elif isinstance(target.action, Undo) and isinstance(entry.action, Undo):
                waiting += targets(target)
        return [found[number] for number in sorted(found)]

    def reads(self, entry: Entry, text: str) -> bool:
        """Whether they read its "author", "note" or "reason", or a text of its action, in an entry that they get."""
        clearance, got = self.clearance, self.got(entry)
        if clearance.everything or not (got and clearance.reads(entry, text)):
            return clearance.everything
        if clearance.is_public(entry) or self.asked(entry):
            return True
        if text == "author":
            return got != "outside" or bool(entry.replaces)
        is_about_others = entry.replaces or isinstance(entry.action, Review)
        if text == "reason" and is_about_others and not entry.needs_whole_targets:
            return self._sees_whole_whom_it_corrects(entry)
        if text == "text" and isinstance(entry.action, Overturn):
            return self._reads_what_it_answers(entry)
        return got == "whole"

    def _sees_whole_whom_it_corrects(self, entry: Entry) -> bool:
        """Targets that are about nobody, like a turn, keep nothing back."""
        corrected = self.corrected_by(entry)
        whole = [self.clearance.is_whole_in(who, target) for target in corrected for who in target.subjects]
        return any(whole) if whole else bool(corrected)

    def corrected_by(self, entry: Entry) -> list[Entry]:
        """The entry's targets that the viewer gets, oldest first. A review among them stands for its own."""
        corrected, waiting = dict[int, Entry](), self.targets(entry)
        while waiting:
            if isinstance((target := waiting.pop()).action, Review):
                waiting += self.targets(target)
            else:
                corrected[target.number] = target
        return [corrected[number] for number in sorted(corrected)]

    def public_texts(self, entry: Entry) -> dict[str, str]:
        """What is shown of an entry about a closed character, though its action is not."""
        if not self.clearance.is_public(entry):
            return {}
        texts = action_texts(entry) | {"note": entry.note, "reason": entry.reason}
        return {name: text for name, text in texts.items() if text and self.clearance.reads(entry, name)}


def as_the_table(facts: Facts, work: Callable[[Getting], T]) -> tuple[T, set[str]]:
    """What `work` gives for the table, and the folded names of the only players for whom it could differ."""
    players = set[str]()
    return work(Getting(facts, Viewer("table", facts.present.group, compared_with=players))), players


def for_every_player(facts: Facts, work: Callable[[Getting], T]) -> Iterator[tuple[Viewer, T]]:
    """What `work` gives for the table, and then for each player who may differ, seated or not."""
    group, (found, players) = facts.present.group, as_the_table(facts, work)
    yield Viewer("table", group), found
    for viewer in (Viewer.player(name, group) for name in sorted(players)):
        if not (viewer.person and viewer.person.storyteller):
            yield viewer, work(Getting(facts, viewer))
