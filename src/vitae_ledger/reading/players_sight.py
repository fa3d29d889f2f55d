"""What a player or the table gets. Everything is built from a list of what may be shown."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from vitae_ledger.answers import AnyView, OutsideView, SceneView
from vitae_ledger.ledger.corrections.amendments import CorrectedEntry
from vitae_ledger.ledger.format.entries import Entry, Place
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.overrides import preset
from vitae_ledger.ledger.rules.people.roster import Add, SetTraits
from vitae_ledger.ledger.rules.people.table import ChangeRules
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import SHEET_TEXTS, Character, State, Traits, arrival_order
from vitae_ledger.ledger.rules.track import Level
from vitae_ledger.reading.differences import character_changes, table_changes
from vitae_ledger.reading.entry_access import EntryAccess
from vitae_ledger.reading.lasting_texts import LastingTexts
from vitae_ledger.reading.sight import Access, Effect, Sight, involved
from vitae_ledger.reading.sources import Point, Sources
from vitae_ledger.views import CharacterView, character_view
from vitae_ledger.visibility import allowed
from vitae_ledger.visibility.texts import OPEN_TABLES, action_texts, is_rules_word, scene_field
from vitae_ledger.visibility.viewer import Extent, Viewer

UNTITLED = "A side scene"


class PlayersSight(Sight):
    def __init__(self, sources: Sources, viewer: Viewer, revealed: Sequence[tuple[int, int]] = ()) -> None:
        """`revealed` are entries to take as revealed, for a preview."""
        super().__init__(sources, viewer)
        self._entries = EntryAccess(sources, viewer, revealed)
        self._texts = LastingTexts(sources, self._entries)

    def prepare(self, entries: Collection[CorrectedEntry]) -> None:
        self.sources.load_characters(who for corrected in entries for who in involved(corrected))
        self._entries.prepare([corrected.entry for corrected in entries])

    def prepare_names(self, ids: set[str]) -> None:
        self.sources.load_characters(ids)

    def seen(self, numbers: Collection[int], *access: Access) -> Collection[int]:
        self.sources.load_entries(numbers)
        entries = [self.sources.entry(number) for number in numbers]
        self._entries.prepare(entries)
        return {entry.number for entry in entries if self.access(entry) in access}

    def extent(self, who: str) -> Extent | None:
        return self._entries.extent(who)

    def owns(self, who: str) -> bool:
        return self._entries.owns(who)

    def shows(self, character: Character) -> bool:
        # Coming into the open does not show the time in secret.
        return self.extent(character.id) is not None and (not character.traits.secret or self.owns(character.id))

    def shows_wounds(self, character: Character) -> bool:
        return self.shows(character) and (self.extent(character.id) == "whole" or not self.viewer.group.sheets_closed)

    def name(self, who: str, then: State | None = None) -> str:
        # Always the present name, since a former one may have been secret.
        character = self.sources.character(who)
        return character.name if character and self.extent(who) else "someone"

    def shown(self, characters: Iterable[Character]) -> list[Character]:
        characters = list(characters)
        self.sources.load_characters(character.id for character in characters)
        return super().shown(characters)

    def views(self, characters: Iterable[Character], state: State, point: Point) -> list[AnyView]:
        shown = self.shown(characters)
        self._texts.prepare([character for character in shown if self.extent(character.id) == "whole"], point)
        return [self.view(character, state, point) for character in shown]

    def names(self, characters: Iterable[Character], then: State) -> dict[str, str]:
        return {character.id: self.name(character.id) for character in self.shown(characters)}

    def view(self, character: Character, state: State, point: Point) -> AnyView:
        who, full = character.id, character_view(character, state)
        if self.extent(who) != "whole":
            keys = () if self.viewer.group.sheets_closed else allowed.FROM_OUTSIDE
            return OutsideView(id=who, name=self.name(who), **{key: getattr(full, key) for key in keys})
        texts = {key: self._texts.of_the_sheet(character, key, point) for key in SHEET_TEXTS}
        shown = {key: getattr(full, key) if key in allowed.OF_A_SHEET else None for key in full.__struct_fields__}
        built = {
            "name": self.name(who),
            "movement": self._movement(character.level, full.movement) if character.level else full.movement,
            "traits": self._traits(who, character.traits, texts),
            "conditions": [c for c in full.conditions if self._texts.shows_condition(who, c, point)],
            "scene": self.scenes(state).get(character.scene, SceneView(UNTITLED, 0)).title if character.scene else None,
        }
        return CharacterView(**shown | texts | built)  # type: ignore[arg-type]

    def _traits(self, who: str, traits: Traits, texts: dict[str, str]) -> Traits:
        return Traits(self.name(who), **{key: getattr(traits, key) for key in allowed.TRAITS}, **texts)  # type: ignore[arg-type]

    def scenes(self, state: State) -> dict[str, SceneView]:
        return {
            scene.id: SceneView(self._texts.scene_title(scene.id, scene.title) or UNTITLED, scene.turn)
            for scene in state.clock.scenes
            if self._texts.shows_scene(scene.id)
        }

    def rules(self) -> Rules:
        rules, shows, usual = super().rules(), self._texts.shows_in_the_rules, preset()
        tables = {
            table: {name: row for name, row in getattr(rules, table).items() if shows(name)} for table in OPEN_TABLES
        }
        return replace(
            rules,
            **tables,
            heat=rules.heat if shows(rules.heat.acts_as) else usual.heat,
            levels={
                key: replace(level, movement=self._movement(key, level.movement)) for key, level in rules.levels.items()
            },
            beyond_the_limit=tuple(filter(shows, rules.beyond_the_limit)),
        )

    def _movement(self, level: Level, text: str) -> str:
        return text if self._texts.shows_in_the_rules(text) else preset().levels[level].movement

    def known_state(self) -> State:
        state, now = self.sources.history.present().copy(), self.sources.now
        state.rules = self.rules()
        state.characters = {
            who: self._texts.without_unseen_conditions(character, now)
            for who, character in state.characters.items()
            if self.extent(who) == "whole"
        }
        return state

    def access(self, entry: Entry) -> Access:
        access = self._entries.access(entry)
        if access == "whole" and not self._texts.shows_what_it_names(entry):
            return "private"
        return access

    def reads(self, entry: Entry, text: str) -> bool:
        return self._entries.reads(entry, text)

    def has_part(self, who: str, entry: Entry) -> bool:
        return self._entries.has_part(who, entry.number)

    def _whole_in(self, who: str, entry: Entry) -> bool:
        return self.extent(who) == "whole" and self.has_part(who, entry)

    def declared(self, entry: Entry, *, with_text: bool = True) -> tuple[Action, Added]:
        action, added = entry.action, entry.added
        unread = (name for name in action_texts(entry) if not (with_text and self.reads(entry, name)))
        action = replace(action, **dict.fromkeys(unread, ""))
        if action.shown_by_character:
            action = action.limited_to([who for who in action.subjects if self._whole_in(who, entry)])
        if isinstance(action, ChangeRules) and not self.reads(entry, "settings"):
            action = ChangeRules()
        if added.scene and (field := scene_field(action)):
            action = replace(action, **{field: self._texts.scene_title(added.scene)})
        ids = tuple(who for who in added.ids if self._whole_in(who, entry))
        if isinstance(action, Add):
            name = self.name(ids[0])
            action = replace(action, name=action.name if action.count and name.startswith(action.name) else name)
        if isinstance(action, SetTraits):
            action = replace(action, traits={})
        attacker = added.attacker if added.attacker and self.has_part(added.attacker, entry) else ""
        if added.attacker and not attacker:
            action = replace(action, attacker="someone")
        formerly = added.formerly if self.reads(entry, "formerly") else ""
        return action, Added(
            ids=ids,
            attacker=attacker,
            formerly=formerly,
            restores=added.restores,
            scene=added.scene,
            ends_scene=added.ends_scene,
        )

    def events(self, entry: Entry, events: Sequence[e.Event]) -> list[e.Event]:
        own_only = self.access(entry) != "whole"
        shown = (
            self._event(entry, event)
            for event in events
            if type(event) in allowed.EVENTS
            and (self.owns(event.who) if own_only else not event.who or self._whole_in(event.who, entry))
        )
        return [event for event in shown if event is not None]

    def _event(self, entry: Entry, event: e.Event) -> e.Event | None:
        match event:
            case e.SceneOpened():
                return event if self.reads(entry, "title") else replace(event, title="")
            case e.SceneEnded() if event.scene:
                return event if self._texts.shows_scene(event.scene) else None
            case e.ConditionGained():
                return event if is_rules_word(event.condition, entry) or self.reads(entry, "text") else None
            case e.ConditionCleared():
                return event if self._texts.shows_condition(event.who, event.condition, self._at(entry.place)) else None
            case e.CharacterAdded():
                texts = {key: getattr(event.traits, key) if self.reads(entry, key) else "" for key in SHEET_TEXTS}
                return replace(event, traits=self._traits(event.who, event.traits, texts))
            case e.TraitsChanged():
                keys = [*allowed.TRAITS, *(key for key in SHEET_TEXTS if self.reads(entry, key))]
                if event.changes.get("name") == self.name(event.who):
                    keys.append("name")
                return replace(event, changes={key: value for key, value in event.changes.items() if key in keys})
        return event

    def _at(self, place: Place) -> Point:
        return Point(place, self.sources.history.head)

    def needs_effects(self, corrected: CorrectedEntry) -> bool:
        entry = corrected.entry
        if self.access(entry) == "whole":
            return any(event.who and self.extent(event.who) == "outside" for event in corrected.events)
        visible = (
            not event.who or self.extent(event.who) for event in corrected.events if not isinstance(event, e.Remark)
        )
        return bool(entry.correction or entry.reviewed) or any(visible)

    def changes(self, entry: Entry, effects: Iterable[Effect]) -> dict[str, list[str]]:
        access, found = self.access(entry), dict[str, list[str]]()
        for effect in effects:
            before, after = effect.before, effect.after
            if access != "whole" and (words := table_changes(before.clock, after.clock)):
                found.setdefault(e.TABLE, []).extend(words)
            differing = [
                character
                for who, character in (before.characters | after.characters).items()
                if before.characters.get(who) is not after.characters.get(who)
            ]
            self.sources.load_characters(character.id for character in differing)
            for who in sorted((character.id for character in differing), key=arrival_order):
                told_by_events = (
                    self._whole_in(who, entry) if access == "whole" else access == "own-part" and self.owns(who)
                )
                if not told_by_events and (words := self._change(who, effect)):
                    found.setdefault(who, []).extend(words)
        return found

    def _change(self, who: str, effect: Effect) -> list[str]:
        def seen(state: State, point: Point) -> AnyView | None:
            character = state.characters.get(who)
            # Both under one clock, so that a passing night alone is no change.
            return self.view(character, effect.after, point) if character and self.shows(character) else None

        return character_changes(seen(effect.before, effect.start), seen(effect.after, effect.end))
