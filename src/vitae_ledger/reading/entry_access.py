"""How much of each entry one player, or the table, may see. Nothing here looks at the words of any text."""

from bisect import bisect_right
from collections.abc import Collection, Sequence

from vitae_ledger.ledger.format.entries import ALL_TEXT, Entry
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.fights.scenes import Scene
from vitae_ledger.ledger.rules.people.roster import Import
from vitae_ledger.ledger.rules.people.table import Note
from vitae_ledger.ledger.rules.reviews import Disclosure, Dispute, Review
from vitae_ledger.ledger.rules.state import Character, arrival_order
from vitae_ledger.reading.sight import Access
from vitae_ledger.reading.sources import Sources
from vitae_ledger.visibility.texts import secret_names
from vitae_ledger.visibility.viewer import Extent, Viewer


def _targets(entry: Entry) -> tuple[int, ...]:
    """The entries that one must see, to see this one."""
    if isinstance(entry.action, Review) or entry.approves:
        return entry.reviewed
    return (entry.replaces,) if entry.replaces else ()


class EntryAccess:
    def __init__(self, sources: Sources, viewer: Viewer, revealed: Sequence[tuple[int, int]]) -> None:
        self._sources, self._viewer, self._revealed = sources, viewer, revealed
        self._extents: dict[str, Extent | None] = {}
        self._secrecy: dict[str, list[tuple[int, bool]]] = {}
        self._disclosed: dict[int, bool | None] = {}
        self._access: dict[int, Access] = {}
        self._secret_names = secret_names(sources.history.present())

    def extent(self, who: str) -> Extent | None:
        if who not in self._extents:
            character = self._sources.character(who)
            # One whom a correction erased was never there. Often that was a secret character, added openly by a slip.
            hidden = character is None or self._was_withheld_as_a_namesake(character)
            self._extents[who] = None if hidden or character is None else self._viewer.extent(character)
        return self._extents[who]

    def _was_withheld_as_a_namesake(self, character: Character) -> bool:
        """Format 1 hid the retired whose name a secret character has, and the upgrade must not show them."""
        namesake = character.retired and not character.traits.secret and fold(character.name) in self._secret_names
        return namesake and self._sources.entry(arrival_order(character.id)[0]).format == 1

    def owns(self, who: str) -> bool:
        character = self._sources.character(who) if who and self.extent(who) else None
        return character is not None and self._viewer.owns(character)

    def has_part(self, who: str, number: int) -> bool:
        return self.extent(who) is not None and (not self._was_secret(who, number) or self.owns(who))

    def _was_secret(self, who: str, number: int) -> bool:
        """Just before that entry was recorded, or just after."""
        self._load_secrecy([who])
        changes = self._secrecy[who]
        so_far = bisect_right(changes, (number, True))
        return so_far > 0 and (changes[so_far - 1][1] or changes[so_far - 1][0] == number)

    def _load_secrecy(self, ids: Collection[str]) -> None:
        if missing := [who for who in ids if who not in self._secrecy]:
            with self._sources.queries() as queries:
                found = queries.secrecy_changes(missing)
            self._secrecy |= {who: found.get(who, []) for who in missing}

    def prepare(self, entries: Collection[Entry]) -> None:
        """Settles these, and all that they depend on, oldest first."""
        unsettled = {entry.number: entry for entry in entries if entry.number not in self._access}
        newest = list(unsettled.values())
        while wanted := {
            n for entry in newest for n in _targets(entry) if n not in unsettled and n not in self._access
        }:
            self._sources.load_entries(wanted)
            newest = [self._sources.entry(number) for number in wanted]
            unsettled |= {entry.number: entry for entry in newest}
        if not unsettled:
            return
        ids = {who for entry in unsettled.values() for who in (*entry.subjects, entry.added.attacker) if who}
        self._sources.load_characters(ids)
        self._load_secrecy(ids | self._sources.history.present().characters.keys())
        numbers = sorted(unsettled)
        self._load_disclosures(numbers)
        for number in numbers:
            self._access[number] = self._settle(unsettled[number])

    def _load_disclosures(self, numbers: list[int]) -> None:
        with self._sources.queries() as queries:
            spans = [span[1:] for span in queries.disclosures(numbers[0], numbers[-1])]
        self._disclosed |= dict.fromkeys(numbers)
        for first, last, shown in (*spans, *((first, last, True) for first, last in self._revealed)):
            self._disclosed |= dict.fromkeys(
                numbers[bisect_right(numbers, first - 1) : bisect_right(numbers, last)], shown
            )

    def access(self, entry: Entry) -> Access:
        if entry.number not in self._access:
            self.prepare([entry])
        return self._access[entry.number]

    def is_their_own(self, entry: Entry) -> bool:
        return self._viewer.is_called(entry.seat)

    def reads(self, entry: Entry, text: str) -> bool:
        """Whether the text is open to them in itself. Their access to its entry is another question."""
        self.access(entry)
        if self.is_their_own(entry):
            return True
        if (disclosed := self._disclosed[entry.number]) is not None:
            return disclosed
        return text not in entry.private_texts and ALL_TEXT not in entry.private_texts

    def _settle(self, entry: Entry) -> Access:
        action, own = entry.action, self.is_their_own(entry)
        targets = [self._access[number] for number in _targets(entry)]
        if isinstance(action, Review):
            if isinstance(action, Disclosure) or not self._is_for_them(entry):
                return "private"
            # A former Storyteller's corrections can name what they may no longer see.
            theirs = own and (isinstance(action, Dispute) or not entry.correction)
            return "whole" if theirs or all(target == "whole" for target in targets) else "private"
        subjects, revealed = entry.subjects, self._disclosed[entry.number]
        if not self._is_for_them(entry) or ("private" in targets and not (own or revealed)):
            return "private"
        # Format 1 withheld the whole of an import that listed a secret character.
        if action.shown_by_character and not (entry.format == 1 and isinstance(action, Import)):
            extents = {self.extent(who) for who in subjects if self.has_part(who, entry.number)}
            # A scene is no secret for having closed characters in it, though they are not named.
            if isinstance(action, Scene) and (extents or revealed):
                return "whole"
            return "whole" if "whole" in extents or not subjects else "outside" if extents else "private"
        if not all(self._admits(who, entry) for who in subjects):
            return "private"
        if own and entry.request:
            return "whole"
        if all(self.extent(who) == "whole" for who in subjects) and (revealed or set(targets) <= {"whole"}):
            return "whole"
        return "own-part" if any(map(self.owns, subjects)) and not entry.request else "outside"

    def _is_for_them(self, entry: Entry) -> bool:
        if self.is_their_own(entry):
            return True
        if (disclosed := self._disclosed[entry.number]) is not None:
            return disclosed
        return entry.audience == "table" or (entry.audience == "actor" and self.owns(entry.subjects[0]))

    def _admits(self, who: str, entry: Entry) -> bool:
        """Whether an entry about this character is open to them, as far as secrecy goes."""
        character = self._sources.character(who)
        if character is None or self.extent(who) is None:
            return False
        if self.is_their_own(entry) or self._disclosed[entry.number]:
            return True
        secret = character.traits.secret or self._was_secret(who, entry.number)
        return not secret or (self.owns(who) and not isinstance(entry.action, Note))
