"""How much of each character and each entry a viewer may see. Nothing here looks at the words of any text."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal, TypeVar

from vitae_ledger.ledger.format.entries import ALL_TEXT, Entry
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import ConditionCleared
from vitae_ledger.ledger.rules.fights.attacks import Attack
from vitae_ledger.ledger.rules.fights.initiative import Initiative
from vitae_ledger.ledger.rules.fights.scenes import Scene, Turn
from vitae_ledger.ledger.rules.people.roster import Condition, Import
from vitae_ledger.ledger.rules.people.table import Note
from vitae_ledger.ledger.rules.reviews import Disclosure, Reveal, Review, Undo
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.visibility.facts import Departure, Facts, Point, is_vast, targets
from vitae_ledger.visibility.texts import is_rules_word, scene_field, secret_names
from vitae_ledger.visibility.viewer import Extent, Viewer

T = TypeVar("T")
# Of an entry: all of it; the part of their own character, or of an attacker whom they see whole;
# what shows from outside; or only what it changes.
Access = Literal["whole", "own-part", "outside", "private"]


class Clearance:
    def __init__(self, facts: Facts, viewer: Viewer) -> None:
        self.facts, self.viewer, self.everything = facts, viewer, viewer.sees_everything
        self._extents: dict[str, Extent | None] = {}
        self._access: dict[int, Access] = {}
        self._wholly: dict[int, bool] = {}

    # Characters

    def extent(self, who: str) -> Extent | None:
        if self.everything:
            return "whole"
        if who not in self._extents:
            if character := self.facts.present.characters.get(who):
                self._extents[who] = self.viewer.extent(character)
            elif departure := self.facts.departed.get(who):
                self._extents[who] = self._extent_of_one_gone(departure)
        return self._extents.get(who)

    def _extent_of_one_gone(self, departure: Departure) -> Extent | None:
        character, undo = departure.character, departure.erased_by
        extent = self.viewer.extent(character)
        if undo is None:
            namesake = not character.traits.secret and fold(character.name) in self._secret_names
            return None if namesake and departure.added_by.unscreened else extent
        # One whose own `add` was taken back was never there. Often that was a secret character, added openly by a slip.
        if not isinstance(undo.action, Undo) or (undo.action.scene, undo.action.session) == (None, None):
            return None
        return "outside" if extent and undo.guarded else extent

    @cached_property
    def _secret_names(self) -> set[str]:
        return secret_names(self.facts.present)

    def owns(self, who: str) -> bool:
        character = self.facts.character(who)
        return self.everything or bool(character and self.extent(who) and self.viewer.owns(character))

    def shows(self, character: Character, entry: Entry | None = None) -> bool:
        """As they are in some state. Coming into the open does not show the time in secret, but revealing it does."""
        who = character.id
        return bool(self.extent(who)) and (not character.traits.secret or self.owns(who) or self.is_revealed(entry))

    def has_part(self, who: str, entry: Entry) -> bool:
        """Whether this character may be named with the entry."""
        was_secret = self.facts.present.secrecy.was_secret(who, entry.number)
        return bool(self.extent(who)) and (not was_secret or self.owns(who) or self.is_revealed(entry))

    def is_whole_in(self, who: str, entry: Entry) -> bool:
        return self.extent(who) == "whole" and self.has_part(who, entry)

    def sees_the_part_of(self, who: str, entry: Entry) -> bool:
        """In an entry that they do not see whole."""
        attacks = isinstance(entry.action, Attack) and who == entry.action.who
        return self.is_whole_in(who, entry) if attacks or self.is_public(entry) else self.owns(who)

    def sees_the_order(self, action: Action) -> bool:
        """Whether it is an `initiative` in which closed characters are named, as they are in the order."""
        return isinstance(action, Initiative) and not self.viewer.group.sheets_closed

    # Entries

    def is_their_own(self, entry: Entry) -> bool:
        """Whether they recorded it as a player, since their name was last seated anew."""
        person = self.viewer.person
        if not (person and self.viewer.is_called(entry.seat) and entry.number > person.since):
            return False
        return not self.facts.present.secrecy.was_storyteller(entry.seat, entry.number)

    def is_revealed(self, entry: Entry | None) -> bool:
        disclosure = self.facts.disclosures.get(entry.number) if entry else None
        return disclosure is not None and isinstance(disclosure.action, Reveal) and not disclosure.guarded

    def is_public(self, entry: Entry) -> bool:
        """Whether its text is shown, whoever it is about."""
        return self.is_revealed(entry) if entry.number in self.facts.disclosures else entry.public

    def _was_let_through(self, entry: Entry) -> bool:
        """As `is_public`, and by a guarded reveal too."""
        disclosure = self.facts.disclosures.get(entry.number)
        return isinstance(disclosure.action, Reveal) if disclosure else entry.public

    def is_for_them(self, entry: Entry) -> bool:
        """Whether it is not private from them in itself."""
        if self.everything or self.is_their_own(entry):
            return True
        if isinstance(entry.action, Disclosure):
            return False
        if entry.number in self.facts.disclosures:
            return self._was_let_through(entry)
        return entry.audience == "table" or (entry.audience == "actor" and self.owns(entry.subjects[0]))

    def access(self, entry: Entry) -> Access:
        """To an entry that is no review."""
        if self.everything:
            return "whole"
        access = self._own_access(entry)
        return "private" if access in ("whole", "own-part") and not self._sees_what_it_names(entry) else access

    def _own_access(self, entry: Entry) -> Access:
        return self.remembered(self._access, self._work_out_access, entry)

    def remembered(self, known: dict[int, T], work_out: Callable[[Entry], T], entry: Entry) -> T:
        """Targets are worked out first and with no recursion, since corrections of corrections can run to any depth."""
        if entry.number not in known:
            for one in self.facts.lineage([entry], known):
                known[one.number] = work_out(one)
        return known[entry.number]

    def _work_out_access(self, entry: Entry) -> Access:
        action, own = entry.action, self.is_their_own(entry)
        # A request is about the attacker too, since it has their player for its author.
        subjects = entry.reads if entry.request else entry.subjects
        if isinstance(action, Review) or not self.is_for_them(entry):
            return "private"
        let_through = self._was_let_through(entry)
        if not (own or let_through) and any(self._access[number] == "private" for number in targets(entry)):
            return "private"
        # Nobody checked an unscreened import for secret characters, so it is shown whole or not at all.
        if action.shown_by_character and not (entry.unscreened and isinstance(action, Import)):
            extents = {self.extent(who) for who in subjects if self.has_part(who, entry)}
            if isinstance(action, Scene) and subjects:
                seen = any(map(self.owns, self.cast_of(entry))) if self.viewer.group.sheets_closed else extents
                return "whole" if seen or let_through else "private"
            if "whole" in extents or not subjects:
                return "whole"
            return "private" if not extents else "own-part" if self.sees_the_order(action) else "outside"
        by_the_attacker = isinstance(action, Attack) and not entry.request and self.is_whole_in(action.who, entry)
        if not all(self._admits(who, entry) for who in subjects):
            return "own-part" if by_the_attacker else "private"
        if (own and entry.request) or all(self.extent(who) == "whole" for who in subjects):
            return "whole"
        return "own-part" if by_the_attacker or (any(map(self.owns, subjects)) and not entry.request) else "outside"

    def _admits(self, who: str, entry: Entry) -> bool:
        """Whether an entry about this character is open to them, as far as secrecy goes."""
        character = self.facts.character(who)
        if character is None or self.extent(who) is None:
            return False
        if self.is_their_own(entry) or entry.number in self.facts.disclosures:
            return True
        secret = character.traits.secret or self.facts.present.secrecy.was_secret(who, entry.number)
        return not secret or (self.owns(who) and not isinstance(entry.action, Note))

    def _sees_what_it_names(self, entry: Entry) -> bool:
        """A `condition` entry says nothing without its condition, nor a scene's entry without its scene."""
        action = entry.action
        if isinstance(action, Condition) and not self.is_their_own(entry):
            for cleared in (event for event in entry.events if isinstance(event, ConditionCleared)):
                before = Point(entry.place, self.facts.head)
                return self.is_public(entry) or self.sees_condition(action.who, cleared.condition, before)
            return is_rules_word(action.text, entry) or self.reads(entry, "text")
        in_a_scene = scene_field(action) if isinstance(action, Turn | Scene) else isinstance(action, Initiative)
        return not (in_a_scene and entry.added.scene) or self.sees_scene(entry.added.scene)

    def sees_wholly(self, entry: Entry) -> bool:
        """Whether they see it whole, and its targets, and theirs."""
        return self.remembered(self._wholly, self._work_out_wholly, entry)

    def _work_out_wholly(self, entry: Entry) -> bool:
        of_targets = not is_vast(entry) and all(self._wholly[number] for number in targets(entry))
        if isinstance(entry.action, Review):
            return self.is_for_them(entry) and (of_targets or self.is_their_own(entry))
        return self._own_access(entry) == "whole" and (of_targets or self._was_let_through(entry))

    # Text

    def reads(self, entry: Entry, text: str) -> bool:
        """Whether the entry's text of that name is open to them in itself. Their access to it is another question."""
        if self.everything or self.is_their_own(entry):
            return True
        if disclosure := self.facts.disclosures.get(entry.number):
            is_open = isinstance(disclosure.action, Reveal)
        else:
            is_open = text not in entry.private_texts and ALL_TEXT not in entry.private_texts
        if is_open and (disclosure or entry).guarded and text != "author" and (is_vast(entry) or targets(entry)):
            return self.sees_wholly(entry)
        return is_open

    def sees_condition(self, who: str, condition: str, point: Point) -> bool:
        """A condition is seen by those who see an entry that gave it."""
        return self.everything or any(
            self._own_access(entry) == "whole"
            and self.has_part(who, entry)
            and (is_rules_word(condition, entry) or self.reads(entry, "text"))
            for entry in self.facts.givers_of(who, "condition", condition, point)
        )

    # Side scenes

    def cast_of(self, opening: Entry) -> list[str]:
        """Those with whom it opened, and those who are in it now."""
        members = (c.id for c in self.facts.present.characters.values() if c.scene == opening.added.scene)
        return [*opening.subjects, *members, *self.facts.past_casts.get(opening.added.scene, ())]

    def sees_scene(self, scene: str) -> bool:
        openings = self.facts.openings.get(scene)
        return self.everything or bool(openings and self._own_access(self.facts.entries[openings[0]]) == "whole")

    def scene_title(self, scene: str, title: str | None = None) -> str:
        """Its `title`, or by default the newest, if they can read an entry that gave it."""
        for entry in (self.facts.entries[number] for number in reversed(self.facts.openings.get(scene, ()))):
            given = entry.action.title.strip() if isinstance(entry.action, Scene) else ""
            if title in (None, given) and self._own_access(entry) == "whole" and self.reads(entry, "title"):
                return given
        return ""
