"""Who is in the chronicle: adding, changing, adjusting and retiring characters."""

import re
from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import MAX_AMOUNT, Amount, Count, EntryNumber, Label, Name
from vitae_ledger.ledger.names import check_name, fold, suggestion
from vitae_ledger.ledger.rules.events import (
    Adjusted,
    CharacterAdded,
    ConditionCleared,
    ConditionGained,
    ExtraStayed,
    NothingHappened,
    Retired,
    RollSettled,
    SceneJoined,
)
from vitae_ledger.ledger.rules.people.traits import change_traits, check_points
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Ruling
from vitae_ledger.ledger.rules.scenes import named_scene
from vitae_ledger.ledger.rules.state import BLINDED, PARALYZED, Character, Duration, GivenTraits, State, Trait, Traits
from vitae_ledger.ledger.rules.track import UNHURT, Track
from vitae_ledger.ledger.rules.wounds.resisting import RESISTED_CONDITIONS

# The spelling that the rules use for each condition that they know, by its folded text.
KNOWN_CONDITIONS = {PARALYZED: PARALYZED, "paralysed": PARALYZED, BLINDED: BLINDED}
KNOWN_CONDITIONS |= {condition: condition for condition in RESISTED_CONDITIONS}


def _ids_by_name(state: State) -> dict[str, str]:
    """Return the id of each character in the chronicle, by folded name."""
    return {fold(name): who for who, name in state.names().items()}


def _claim_name(holders: dict[str, str], name: str, who: str, advice: str = "Choose another name") -> None:
    """Add the character's name to `holders` (folded name to id), and refuse a name that another character has."""
    if holders.setdefault(fold(name), who) != who:
        raise Refusal(
            f"{name} is already in the chronicle.", "name_taken", f"{advice}, or `retire` them first.", name=name
        )


class Sheet(Struct, frozen=True, omit_defaults=True):
    """A character as a file or `add` describes them. `traits` holds any of the fields of `Traits`."""

    name: Name
    traits: GivenTraits = {}
    blood: Amount | None = None
    track: str | None = None
    willpower_left: Amount | None = None

    def add_character(self, ruling: Ruling, who: str, *, extra: bool = False) -> None:
        """Add this character with the id `who`. By default they are unhurt, with full blood and Willpower."""
        traits = Traits(self.name).changed({**self.traits, "npc": True} if extra else self.traits)
        if ruling.first_hearing:
            check_name(traits.name)
        boxes = Character(who, traits).kind(ruling.rules).boxes
        traits.check_boxes(boxes)
        newcomer = Character(who, traits, boxes_of_kind=boxes)
        track = UNHURT if self.track is None else Track.parse(self.track)
        check_points(ruling.rules, newcomer, blood=self.blood, willpower=self.willpower_left, track=track)
        blood = newcomer.blood_pool(ruling.rules).pool if self.blood is None else self.blood
        willpower = traits.willpower if self.willpower_left is None else self.willpower_left
        ruling.emit(CharacterAdded(who, traits, blood, willpower, track, extra, boxes))

    def update_character(self, ruling: Ruling, who: str) -> None:
        """Change the existing character `who` to match whatever this sheet gives."""
        change_traits(ruling, who, self.traits)
        track = None if self.track is None or Track.parse(self.track) == ruling[who].track else self.track
        if (track, self.blood, self.willpower_left) != (None, None, None):
            Adjust(who, track, self.blood, self.willpower_left).decide(ruling)


class Add(Action, frozen=True, tag="add"):
    """Adds a character, or with `count` that many extras, who retire when the scene ends.

    `scene` is the title of a side scene to put them in.
    """

    name: Name
    traits: GivenTraits = {}
    blood: Amount | None = None
    track: str | None = None
    willpower_left: Amount | None = None
    count: Count | None = None
    scene: Label = ""

    reads_the_roster = True

    def check(self) -> None:
        check_name(self.name)

    def decide(self, ruling: Ruling) -> None:
        if ruling.first_hearing:
            others = (f"{ruling.new_id}.{number}" for number in range(2, (self.count or 1) + 1))
            ruling.remember(ids=(ruling.new_id, *others))
        holders = _ids_by_name(ruling.state)
        scene = named_scene(ruling, self.scene)
        for number, who in enumerate(ruling.added.ids, self._numbered_from(ruling, holders) + 1):
            name = f"{self.name.strip()}{number}" if self.count else self.name
            sheet = Sheet(name, self.traits, self.blood, self.track, self.willpower_left)
            sheet.add_character(ruling, who, extra=self.count is not None or ruling.added.as_extras)
            _claim_name(holders, ruling[who].name, who)
            # If a correction has taken the side scene away, the newcomer is in the main one.
            if ruling.state.clock.side_scene(scene):
                ruling.emit(SceneJoined(who, scene))

    def _numbered_from(self, ruling: Ruling, holders: Mapping[str, str]) -> int:
        """Return the number after which the new extras are numbered: the highest in play with the same name.

        A later hearing keeps the first hearing's numbers, unless a correction has given one of them to another extra.
        """
        if not self.count:
            return 0
        pattern = re.compile(re.escape(fold(self.name)) + "([0-9]{1,9})")
        in_use = {int(found[1]) for found in map(pattern.fullmatch, holders) if found}
        if ruling.first_hearing:
            ruling.remember(numbered_from=max(in_use, default=0))
        stored = ruling.added.numbered_from
        return stored if in_use.isdisjoint(range(stored + 1, stored + self.count + 1)) else max(in_use)


class Import(Action, frozen=True, tag="import"):
    """Adds several characters at once. With `update`, a sheet whose name is taken updates that character."""

    sheets: Annotated[tuple[Sheet, ...], Meta(max_length=MAX_AMOUNT)]
    source: Label = ""
    update: bool = False

    reads_the_roster = True

    @property
    def shown_by_character(self) -> bool:
        return True

    def check(self) -> None:
        listed = set()
        for sheet in self.sheets:
            if fold(sheet.name) in listed:
                raise BadInput(f"{sheet.name} is listed twice.", "listed_twice", name=sheet.name)
            listed.add(fold(sheet.name))

    def decide(self, ruling: Ruling) -> None:
        holders = _ids_by_name(ruling.state)
        if ruling.first_hearing:
            found = [holders.get(fold(sheet.name)) if self.update else None for sheet in self.sheets]
            ids = tuple(who or f"{ruling.new_id}.{number}" for number, who in enumerate(found, 1))
            ruling.remember(ids=ids, known=tuple(filter(None, found)))
        known = set(ruling.added.known)
        for sheet, who in zip(self.sheets, ruling.added.ids, strict=True):
            if who in known:
                sheet.update_character(ruling, who)
            else:
                sheet.add_character(ruling, who)
            _claim_name(holders, ruling[who].name, who, "Import with {update}")


class SetTraits(CharacterAction, frozen=True, tag="set"):
    """Changes a character's `traits`: any fields of `Traits`, the name too.

    With `stay`, an extra outlasts the scene.
    """

    traits: GivenTraits = {}
    stay: bool = False

    reads_the_roster = True

    def decide(self, ruling: Ruling) -> None:
        if not self.traits and not self.stay:
            raise BadInput("", "missing_field", "Name a trait to change, as in {stamina} 3.")
        if self.stay:
            is_extra = ruling[self.who].extra
            ruling.emit(
                ExtraStayed(self.who) if is_extra else NothingHappened(self.who, "is no extra, and stays anyway")
            )
        if not self.traits:
            return
        if ruling.first_hearing and "name" in self.traits:
            ruling.remember(formerly=ruling[self.who].name)
        holders = _ids_by_name(ruling.state)
        change_traits(ruling, self.who, self.traits)
        _claim_name(holders, ruling[self.who].name, self.who)


class Retire(CharacterAction, frozen=True, tag="retire"):
    """Takes a character out of play. Time no longer affects them, and their name is free again."""

    reads_the_roster = True

    def decide(self, ruling: Ruling) -> None:
        ruling.emit(Retired(ruling[self.who].id))


class Adjust(CharacterAction, frozen=True, tag="adjust"):
    """Sets a character's wounds, points, stake or life outright. `overrules` settles the dispute on that entry."""

    track: str | None = None
    blood: Amount | None = None
    willpower_left: Amount | None = None
    staked: bool | None = None
    alive: bool = False
    overrules: EntryNumber | None = None

    def decide(self, ruling: Ruling) -> None:
        character = ruling[self.who]
        if self == Adjust(self.who):
            raise BadInput("", "missing_field", "Say what to adjust, as in {blood} 5 or {track} XX/.")
        track = None if self.track is None else Track.parse(self.track)
        check_points(ruling.rules, character, blood=self.blood, willpower=self.willpower_left, track=track)
        if self.staked and (not character.vampire or (character.dead and not self.alive)):
            raise Refusal(
                f"A stake paralyzes only a vampire who is not dead, so not {character.name}.",
                "not_a_vampire",
                name=character.name,
            )
        dead = False if self.alive else None
        ruling.emit(Adjusted(self.who, track, self.blood, self.willpower_left, self.staked, dead))


class Condition(CharacterAction, frozen=True, tag="condition"):
    """Gives a character a condition, or with `clear` removes it.

    `text` can be anything, but rules read or set `paralyzed`, `blinded`, `dazed`, `frenzy` and `rotschreck`. The
    condition `lasts` a number of turns, the scene or the night, and meanwhile `gives` or takes dots of ratings.
    """

    text: Name
    clear: bool = False
    lasts: Duration | None = None
    gives: dict[Trait, Annotated[int, Meta(ge=-10, le=10)]] = {}

    def check(self) -> None:
        if self.clear and (self.lasts or self.gives):
            raise BadInput("", "conflicting_fields", "{clear} takes neither {lasts} nor {gives}.")

    def decide(self, ruling: Ruling) -> None:
        character = ruling.in_play(self.who)
        if ruling.first_hearing:
            ruling.remember(for_the_scene=fold(self.text) in RESISTED_CONDITIONS)
        for_the_scene = ruling.added.for_the_scene
        text = self._spelling(for_the_scene)
        held = [condition for condition in character.conditions if fold(condition) == fold(text)]
        if not self.clear:
            if for_the_scene and character.owes(text):
                ruling.emit(RollSettled(self.who, text))
            # A condition that is given again keeps the spelling that the character has.
            text = held[0] if held and not for_the_scene else text
            with_the_scene = self.lasts != "night" if self.lasts else for_the_scene
            ruling.emit(ConditionGained(self.who, text, with_the_scene, self.lasts, tuple(sorted(self.gives.items()))))
        elif held:
            for condition in held:
                ruling.emit(ConditionCleared(self.who, condition))
        else:
            raise Refusal(
                f"{character.name} has no condition '{text}' to clear.{suggestion(text, character.conditions)}",
                "no_such_condition",
                name=character.name,
            )

    def _spelling(self, for_the_scene: bool) -> str:
        """Return the rules' own spelling of a condition that they know, and otherwise the text as it was typed."""
        if fold(self.text) in RESISTED_CONDITIONS and not for_the_scene:
            # The entry was recorded before the rules knew this condition.
            return self.text.strip()
        return KNOWN_CONDITIONS.get(fold(self.text), self.text.strip())
