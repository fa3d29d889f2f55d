"""What one viewer may see of characters, entries and side scenes, going by privacy marks, secrecy and closed sheets.

Nothing here searches text for secret names. That is done once, when an entry is recorded.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import Literal, TypeVar

from vitae_ledger.ledger.format.entries import ALL_TEXT, Audience, Entry
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import ConditionCleared
from vitae_ledger.ledger.rules.fights.attacks import Attack
from vitae_ledger.ledger.rules.fights.turns import Initiative, Turn
from vitae_ledger.ledger.rules.people.roster import Condition
from vitae_ledger.ledger.rules.people.table import Note
from vitae_ledger.ledger.rules.reviews import Disclosure, Reveal, Review, Undo
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.scenes import Scene
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.loading.facts import Facts, is_vast, refers_back, targets
from vitae_ledger.loading.stream_loader import Departure
from vitae_ledger.visibility.allowed import HIDDEN_TEXTS
from vitae_ledger.visibility.texts import is_rules_word, scene_field, secret_names
from vitae_ledger.visibility.viewer import Extent, Viewer

T = TypeVar("T")
# How much of an entry a viewer may see. "own-part" is the part of the viewer's own character, or of an attacker who is
# seen whole. "outside" is what shows of a closed character. "private" is only the difference that the entry makes.
Access = Literal["whole", "own-part", "outside", "private"]
_MOST_GIVERS = 8


class Clearance:
    """Decides what one viewer may see, and caches each decision. `who` is always a character's id."""

    def __init__(self, facts: Facts, viewer: Viewer) -> None:
        self.facts, self.viewer, self.sees_everything = facts, viewer, viewer.sees_everything
        self._extents: dict[str, Extent | None] = {}
        self._access: dict[int, Access] = {}
        self._wholly: dict[int, bool] = {}
        self._let_into: dict[str, bool] = {}
        # By character and condition: whether the viewer sees the condition, where that is the same at every point.
        self._conditions: dict[str, dict[str, bool]] = {}

    # Characters

    def extent(self, who: str) -> Extent | None:
        """Return how much of a character, in play or not, the viewer may see: "whole", from "outside", or None."""
        if self.sees_everything:
            return "whole"
        if who not in self._extents:
            if character := self.facts.present.characters.get(who):
                self._extents[who] = self.viewer.extent(character)
            else:
                self._extents[who] = self._extent_of_departed(self.facts.departed[who]) if who else None
        return self._extents[who]

    def _extent_of_departed(self, departure: Departure) -> Extent | None:
        """Return `extent` for a character who has retired, been erased, or exists only in a scene in the past."""
        character, undo = departure.character, departure.erased_by
        extent, added = self.viewer.extent(character), departure.added_by
        # A character who only ever existed in a private scene in the past has changed nothing in the present.
        only_there = undo or character.extra or self.facts.present.past_scene(added.held_in)
        if added.held_in and only_there and self.is_shut_out_of(added):
            return None
        if undo is None:
            namesake = not character.traits.secret and fold(character.name) in self._secret_names
            return None if namesake and not added.was_screened else extent
        # A character whose own `add` was undone never existed. Often it was a secret one, added openly by mistake.
        if not isinstance(undo.action, Undo) or (undo.action.scene, undo.action.session) == (None, None):
            return None
        return "outside" if extent and undo.closes_erased_sheets else extent

    @cached_property
    def _secret_names(self) -> set[str]:
        return secret_names(self.facts.present)

    def owns(self, who: str) -> bool:
        """Whether the viewer plays this character. A Storyteller counts as playing them all."""
        if self.sees_everything:
            return True
        character = self.facts.character(who)
        return bool(character and self.extent(who) and self.viewer.owns(character))

    def shows(self, character: Character, entry: Entry | None = None) -> bool:
        """Whether the viewer may see a character as that character is in some past or present state.

        A state in which the character was secret stays hidden after the secrecy ends, unless `entry` has been revealed.
        """
        who = character.id
        return bool(self.extent(who)) and (not character.traits.secret or self.owns(who) or self.is_revealed(entry))

    def may_name(self, who: str, entry: Entry) -> bool:
        """Whether the viewer may learn that this character took part in the entry."""
        was_secret = self.facts.present.secrecy.was_secret(who, entry.number, entry.held_in)
        return bool(self.extent(who)) and (not was_secret or self.owns(who) or self.is_revealed(entry))

    def is_whole_in(self, who: str, entry: Entry) -> bool:
        """Whether the viewer sees this character whole, and may learn of the character's part in the entry."""
        return self.extent(who) == "whole" and self.may_name(who, entry)

    def sees_the_part_of(self, who: str, entry: Entry) -> bool:
        """Whether the viewer sees this character's events, in an entry whose access is "own-part"."""
        attacks = isinstance(entry.action, Attack) and who == entry.action.who
        return self.is_whole_in(who, entry) if attacks or self.is_public(entry) else self.owns(who)

    def sees_the_order(self, action: Action) -> bool:
        """Whether the action is an `initiative` that may name closed characters, as the fight's order does."""
        return isinstance(action, Initiative) and not self.viewer.group.sheets_closed

    # Entries

    def is_own_entry(self, entry: Entry) -> bool:
        """Whether the viewer recorded the entry as a player. An earlier holder of the seat does not count."""
        person = self.viewer.person
        if not (entry.seat and self.viewer.is_called(entry.seat) and person and entry.number > person.since):
            return False
        return not self.facts.present.secrecy.was_storyteller(entry.seat, entry.number)

    def is_revealed(self, entry: Entry | None) -> bool:
        """Whether the newest `reveal` or `hide` that covers the entry is a reveal that lifts secrecy."""
        disclosure = self.facts.disclosures[entry.number] if entry else None
        return disclosure is not None and disclosure.lifts_secrecy

    def is_public(self, entry: Entry) -> bool:
        """Whether `--public` or a `reveal` opens the entry's text to players, even about a closed character."""
        return self.is_revealed(entry) if self.facts.disclosures[entry.number] else entry.public

    def _overrides_privacy(self, entry: Entry) -> bool:
        """Whether the entry was recorded as public or has been revealed, and has not been hidden since.

        Unlike `is_public`, this counts a reveal that does not lift secrecy.
        """
        disclosure = self.facts.disclosures[entry.number]
        return isinstance(disclosure.action, Reveal) if disclosure else entry.public

    def is_in_audience(self, entry: Entry) -> bool:
        """Whether the entry's own privacy mark, and that of its side scene, let the viewer see it."""
        if self.sees_everything or self.is_own_entry(entry):
            return True
        if isinstance(entry.action, Disclosure) or (entry.played_in and self.is_shut_out_of(entry)):
            return False
        if self.facts.disclosures[entry.number]:
            return self._overrides_privacy(entry)
        if entry.audience == "cast":
            return self._is_in_the_cast(entry.added.scene)
        return entry.audience == "table" or (entry.audience == "actor" and self.owns(entry.subjects[0]))

    def is_shut_out_of(self, entry: Entry) -> bool:
        """Whether the entry is hidden from the viewer because its side scene is private."""
        if not entry.played_in or self.is_let_into(entry.played_in):
            return False
        return not (self.is_own_entry(entry) or self.is_revealed(entry))

    def is_only_for_the_cast(self, entry: Entry) -> bool:
        """Whether the entry is part of a private side scene, and has no privacy mark of its own."""
        has_a_mark = entry.audience not in ("table", "cast") or self.facts.disclosures[entry.number]
        return bool(entry.played_in) and not has_a_mark and self.audience_of(entry.played_in) == "cast"

    def access(self, entry: Entry) -> Access:
        """Return how much of an entry the viewer may see, going by its marks and by the characters that it is about.

        A review is "private" to every player here. `EntryClearance.shown_as` judges a review by its targets.
        """
        if self.sees_everything:
            return "whole"
        access = self._own_access(entry)
        return "private" if access in ("whole", "own-part") and not self._sees_what_it_names(entry) else access

    def _own_access(self, entry: Entry) -> Access:
        """Return `access`, without checking that the viewer sees the condition or scene that the entry names."""
        return self._cached(self._access, self._compute_access, entry)

    def _cached(self, known: dict[int, T], compute: Callable[[Entry], T], entry: Entry) -> T:
        """Return `compute(entry)`, cached by entry number in `known`.

        The entry's targets are computed first, oldest first and without recursion, since corrections of corrections can
        run to any depth.
        """
        if entry.number not in known:
            for one in self.facts.lineage([entry], known) if refers_back(entry) else (entry,):
                known[one.number] = compute(one)
        return known[entry.number]

    def _compute_access(self, entry: Entry) -> Access:
        action, own = entry.action, self.is_own_entry(entry)
        # A request is about the attacker too, since its author is the attacker's player.
        subjects = entry.reads if entry.request else entry.subjects
        if isinstance(action, Review) or not self.is_in_audience(entry):
            return "private"
        if not (own or self._overrides_privacy(entry)) and "private" in map(self._access.get, targets(entry)):
            return "private"
        if entry.shown_by_character:
            return self._access_by_character(entry, subjects)
        by_the_attacker = isinstance(action, Attack) and not entry.request and self.is_whole_in(action.who, entry)
        if not all(self._secrecy_allows(who, entry) for who in subjects):
            return "own-part" if by_the_attacker else "private"
        if (own and entry.request) or all(self.extent(who) == "whole" for who in subjects):
            return "whole"
        return "own-part" if by_the_attacker or (any(map(self.owns, subjects)) and not entry.request) else "outside"

    def _access_by_character(self, entry: Entry, subjects: tuple[str, ...]) -> Access:
        """Return the access to an entry that is shown one character at a time, so that one visible subject will do."""
        if not subjects:
            return "whole"
        extents = {self.extent(who) for who in subjects if self.may_name(who, entry)}
        if isinstance(entry.action, Scene):
            scene = entry.added.scene
            only_the_cast = self.viewer.group.sheets_closed or self.audience_of(scene) == "cast"
            is_seen = self._overrides_privacy(entry) or (self._is_in_the_cast(scene) if only_the_cast else extents)
            return "whole" if is_seen else "private"
        if not extents:
            return "private"
        if "whole" in extents:
            return "whole"
        return "own-part" if self.sees_the_order(entry.action) else "outside"

    def _secrecy_allows(self, who: str, entry: Entry) -> bool:
        """Whether a character's secrecy, then or now, lets the viewer see this entry about the character."""
        character = self.facts.character(who)
        if character is None or self.extent(who) is None:
            return False
        if self.is_own_entry(entry) or self.facts.disclosures[entry.number]:
            return True
        secret = character.traits.secret or self.facts.present.secrecy.was_secret(who, entry.number, entry.held_in)
        return not secret or (self.owns(who) and not isinstance(entry.action, Note))

    def _sees_what_it_names(self, entry: Entry) -> bool:
        """Whether the viewer sees the condition or side scene that the entry names. True if it names neither."""
        action = entry.action
        if isinstance(action, Condition) and not self.is_own_entry(entry):
            if cleared := next((event for event in entry.events if isinstance(event, ConditionCleared)), None):
                return self.is_public(entry) or self.sees_cleared(entry, cleared)
            return is_rules_word(action.text, entry) or self.is_text_open(entry, "text")
        in_a_scene = scene_field(action) if isinstance(action, Turn | Scene) else isinstance(action, Initiative)
        return not (in_a_scene and entry.added.scene) or self.sees_scene(entry.added.scene)

    def sees_wholly(self, entry: Entry) -> bool:
        """Whether the viewer sees the entry whole, and likewise its targets and their targets."""
        return self._cached(self._wholly, self._compute_wholly, entry)

    def _compute_wholly(self, entry: Entry) -> bool:
        of_targets = not is_vast(entry) and all(self._wholly[number] for number in targets(entry))
        if isinstance(entry.action, Review):
            return self.is_in_audience(entry) and (of_targets or self.is_own_entry(entry))
        return self._own_access(entry) == "whole" and (of_targets or self._overrides_privacy(entry))

    # Text

    def is_text_open(self, entry: Entry, text: str) -> bool:
        """Whether the marks on the entry's text called `text`, such as "note", let the viewer read it.

        This does not check that the viewer sees the entry. `EntryClearance.may_read` checks both.
        """
        if self.sees_everything or self.is_own_entry(entry):
            return True
        if text in HIDDEN_TEXTS:
            return False
        if disclosure := self.facts.disclosures[entry.number]:
            is_open = isinstance(disclosure.action, Reveal)
        else:
            is_open = text not in entry.private_texts and ALL_TEXT not in entry.private_texts
        if is_open and (disclosure or entry).needs_whole_targets and text != "author":
            return not (is_vast(entry) or targets(entry)) or self.sees_wholly(entry)
        return is_open

    def conditions(self, who: str, held: Collection[str], point: Point) -> list[str]:
        """Return those of the conditions `held` by a character at `point` that the viewer may see.

        A condition is visible if the viewer sees any of the entries that gave it since the character last lacked it.
        """
        if self.sees_everything or not held:
            return list(held)
        settled = self._conditions.setdefault(who, {})
        if unsettled := set(held).difference(settled):
            self._cache_constant_conditions(who, unsettled, settled)
            if givers := self.facts.givers(who, "condition", unsettled.difference(settled), point):
                settled = settled | {
                    text: any(self._sees_given(one, who, text) for one in givers[text]) for text in givers
                }
        return list(filter(settled.get, held))

    def _cache_constant_conditions(self, who: str, conditions: set[str], settled: dict[str, bool]) -> None:
        """Add to `settled` each condition for which the viewer sees all of the entries that gave it, or none.

        The answer is then the same at every point, which keeps a long replay linear.
        """
        facts = self.facts
        # The rules' own conditions are skipped: they can also come from events that a correction took out of the index.
        ever = {text: facts.loader.every_giver(who, text) for text in conditions if not is_rules_word(text)}
        few = {text: numbers for text, numbers in ever.items() if len(numbers) <= _MOST_GIVERS}
        facts.prefetch(facts.numbered([number for numbers in few.values() for number in numbers]))
        for text, numbers in few.items():
            if len(verdicts := {self._sees_given(entry, who, text) for entry in facts.numbered(numbers)}) == 1:
                settled[text] = verdicts.pop()

    def _sees_given(self, entry: Entry, who: str, condition: str) -> bool:
        """Whether the viewer sees that this entry gave the character this condition."""
        is_seen = self._own_access(entry) == "whole" and self.may_name(who, entry)
        return is_seen and (is_rules_word(condition, entry) or self.is_text_open(entry, "text"))

    def sees_cleared(self, entry: Entry, cleared: ConditionCleared) -> bool:
        """Whether the viewer could see the condition that this entry clears, just before the entry."""
        before = Point(entry.place, self.facts.head, entry.held_in)
        return bool(self.conditions(cleared.who, [cleared.condition], before))

    # Side scenes

    def _is_in_the_cast(self, scene: str) -> bool:
        """Whether one of the viewer's characters is in the side scene, or has been."""
        self.facts.prefetch_characters(cast := self.facts.casts[scene])
        return any(map(self.viewer.owns, filter(None, map(self.facts.character, cast))))

    def _deciding_openings(self, scene: str) -> Iterator[Entry]:
        """Yield the versions of a side scene's opening entry whose privacy marks apply, newest first.

        A replacement is as private as the entry that it replaces, unless the replacement is public.
        """
        versions = {one.number: one for one in self.facts.openings[scene]}
        opening: Entry | None = self.facts.openings[scene][-1]
        while opening:
            yield opening
            opening = None if self._overrides_privacy(opening) else versions.get(opening.replaces)

    def audience_of(self, scene: str) -> Audience:
        """Return who may see a side scene, going by how it was opened and by any later `reveal` or `hide`."""
        marking = (one for one in self._deciding_openings(scene) if not self._overrides_privacy(one))
        marks = {"storytellers" if self.facts.disclosures[one.number] else one.audience for one in marking}
        return "storytellers" if "storytellers" in marks else "cast" if "cast" in marks else "table"

    def is_let_into(self, scene: str) -> bool:
        """Whether a side scene's privacy mark admits the viewer. Secrecy and closed sheets are not checked."""
        if scene not in self._let_into:
            audience = "table" if self.sees_everything else self.audience_of(scene)
            self._let_into[scene] = self._is_in_the_cast(scene) if audience == "cast" else audience == "table"
        return self._let_into[scene]

    def sees_scene(self, scene: str) -> bool:
        """Whether the viewer sees a side scene, which takes seeing its opening entry whole."""
        return self.sees_everything or self._own_access(self.facts.openings[scene][-1]) == "whole"

    def scene_title(self, scene: str, title: str | None = None) -> str:
        """Return a side scene's title if the viewer may read an opening entry that gave it, and otherwise "".

        `title` is the title that the scene had at some earlier point. The default is the present title.
        """
        versions = self.facts.openings[scene]
        for entry in versions[-1:] if title is None else versions:
            given = entry.action.title.strip() if isinstance(entry.action, Scene) else ""
            is_seen = self.sees_everything or self._own_access(entry) == "whole"
            if title in (None, given) and is_seen and self.is_text_open(entry, "title"):
                return given
        return ""
