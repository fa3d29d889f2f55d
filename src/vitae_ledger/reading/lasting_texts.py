"""Typed text that lives on in the state, such as a condition. It is seen by those who see the entry that gave it."""

from collections.abc import Collection, Iterable
from functools import cached_property

from msgspec.structs import replace

from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.fights.scenes import Scene, Turn
from vitae_ledger.ledger.rules.people.roster import Condition
from vitae_ledger.ledger.rules.state import SHEET_TEXTS, Character
from vitae_ledger.projections.queries import TextChange
from vitae_ledger.reading.entry_access import EntryAccess
from vitae_ledger.reading.sources import Point, Sources
from vitae_ledger.visibility.texts import is_rules_word, scene_field, typed_words


class LastingTexts:
    def __init__(self, sources: Sources, entries: EntryAccess) -> None:
        self._sources, self._entries = sources, entries
        self._changes: dict[str, list[TextChange]] = {}
        self._openings: dict[str, list[Entry]] = {}

    def _load(self, ids: Iterable[str]) -> None:
        if missing := [who for who in ids if who not in self._changes]:
            self._changes |= {who: [] for who in missing}
            with self._sources.queries() as queries:
                for change in queries.texts(missing):
                    if change.who in missing:
                        self._changes[change.who].append(change)

    def prepare(self, characters: Collection[Character], point: Point) -> None:
        with_text = [c for c in characters if c.conditions or c.traits.path or c.traits.player]
        self._load(character.id for character in with_text)
        numbers = [
            number
            for character in with_text
            for slot, text in (
                *((key, getattr(character.traits, key)) for key in SHEET_TEXTS),
                *(("condition", condition) for condition in character.conditions),
            )
            for number in self._givers(character.id, slot, text, point)
        ]
        self._sources.load_entries(numbers)
        self._entries.prepare([self._sources.entry(number) for number in numbers])

    def _givers(self, who: str, slot: str, text: str, point: Point) -> list[int]:
        """The entries that have given this text since it last changed."""
        self._load([who])
        givers = []
        for change in reversed(self._changes[who]):
            gives = (change.slot, change.value) == (slot, text)
            ends = (change.slot, change.value) == ("cleared", text) if slot == "condition" else change.slot == slot
            if (gives or ends) and change.place < point.place and self._stood(change, point.head):
                if not gives:
                    break
                givers.append(change.entry)
        return givers

    def _stood(self, change: TextChange, head: int) -> bool:
        """What the table saw at the time may have been undone since, or brought back."""
        if head == self._sources.history.head or change.entry > head:
            return change.stands and change.entry <= head
        revisions = self._sources.amendments_of(change.entry).revisions.get(change.entry, ())
        return (
            next((revision.status for by, revision in reversed(revisions) if by.number <= head), "stands") == "stands"
        )

    def of_the_sheet(self, character: Character, key: str, point: Point) -> str:
        text: str = getattr(character.traits, key)
        givers = self._givers(character.id, key, text, point) if text else []
        return text if any(self._entries.reads(self._sources.entry(number), key) for number in givers) else ""

    def shows_condition(self, who: str, condition: str, point: Point) -> bool:
        for entry in map(self._sources.entry, self._givers(who, "condition", condition, point)):
            seen = self._entries.access(entry) == "whole" and self._entries.has_part(who, entry.number)
            if seen and (is_rules_word(condition, entry) or self._entries.reads(entry, "text")):
                return True
        return False

    def without_unseen_conditions(self, character: Character, point: Point) -> Character:
        seen = tuple(text for text in character.conditions if self.shows_condition(character.id, text, point))
        return replace(character, conditions=seen)

    def shows_what_it_names(self, entry: Entry) -> bool:
        """A `condition` entry says nothing without its condition, nor a scene's entry without its scene."""
        action = entry.action
        if isinstance(action, Condition) and not self._entries.is_their_own(entry):
            for cleared in (event for event in entry.events if isinstance(event, e.ConditionCleared)):
                return self.shows_condition(
                    action.who, cleared.condition, Point(entry.place, self._sources.history.head)
                )
            return is_rules_word(action.text, entry) or self._entries.reads(entry, "text")
        if isinstance(action, Turn | Scene) and scene_field(action):
            return self.shows_scene(entry.added.scene)
        return True

    def shows_scene(self, scene: str) -> bool:
        return self._entries.access(self._sources.entry(int(scene))) == "whole"

    def scene_title(self, scene: str, title: str | None = None) -> str:
        """Its `title`, or by default the newest, if they can read an entry that gave it."""
        if scene not in self._openings:
            revisers = (by for by, _ in self._sources.amendments_of(int(scene)).revisions.get(int(scene), ()))
            self._openings[scene] = [
                self._sources.entry(int(scene)),
                *(by for by in revisers if by.added.scene == scene),
            ]
        for entry in reversed(self._openings[scene]):
            given = entry.action.title.strip() if isinstance(entry.action, Scene) else ""
            if (
                title in (None, given)
                and self._entries.access(entry) == "whole"
                and self._entries.reads(entry, "title")
            ):
                return given
        return ""

    @cached_property
    def _rule_changes(self) -> list[Entry]:
        self._load([e.TABLE])
        numbers = [change.entry for change in self._changes[e.TABLE] if change.stands]
        self._sources.load_entries(numbers)
        return [self._sources.entry(number) for number in numbers]

    def shows_in_the_rules(self, word: str) -> bool:
        """A word of the table's own, which is seen with the entry that first brought it in."""
        for entry in () if is_rules_word(word) else self._rule_changes:
            sets = (event.rules for event in entry.events if isinstance(event, e.ChronicleBegan | e.RulesChanged))
            if any(word in typed_words(rules) for rules in sets):
                return self._entries.access(entry) == "whole" and self._entries.reads(entry, "settings")
        return is_rules_word(word)
