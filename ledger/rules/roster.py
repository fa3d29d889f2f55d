"""Who is in the chronicle: adding, changing, adjusting and retiring characters."""

from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import MAX_AMOUNT, Amount, Count, EntryNumber, Label, Name
from vitae_ledger.ledger.names import count, fold, suggestion
from vitae_ledger.ledger.rules.events import (
    Adjusted,
    CareChanged,
    CharacterAdded,
    ConditionCleared,
    ConditionGained,
    Retired,
    TorporEnded,
    TraitsChanged,
)
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Namer, Ruling
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import BLINDED, PARALYZED, ROTSCHRECK, Character, State, Traits
from vitae_ledger.ledger.rules.track import UNHURT, Track

KNOWN_CONDITIONS = {PARALYZED: PARALYZED, "paralysed": PARALYZED, BLINDED: BLINDED, ROTSCHRECK: ROTSCHRECK}


def check_points(
    rules: Rules,
    character: Character,
    *,
    blood: int | None = None,
    willpower: int | None = None,
    track: Track | None = None,
) -> None:
    name, pool = character.name, character.blood_pool(rules).pool
    if blood is not None and blood > pool:
        hint = "A mortal has no pool." if character.traits.kind == "mortal" else "--max-blood changes the pool."
        raise Refusal(f"{name}'s pool holds {pool} blood, so cannot hold {blood}. {hint}")
    if willpower is not None and willpower > character.traits.willpower:
        raise Refusal(
            f"{name}'s Willpower is {character.traits.willpower}, so {willpower} cannot be left. "
            "--willpower changes the rating."
        )
    if track is not None and track.marked > character.boxes:
        raise Refusal(f"{name} has {character.boxes} boxes, too few for {track.marked} marks. --extra-boxes adds some.")


def cut_to_fit(ruling: Ruling, who: str) -> None:
    """After a change of traits or rules: a lower maximum cuts, and a higher one adds nothing."""
    character = ruling[who]
    pool, willpower = character.blood_pool(ruling.rules).pool, character.traits.willpower
    cuts = Adjusted(
        who,
        track=character.track.fitted(character.boxes) if character.track.marked > character.boxes else None,
        blood=pool if character.blood > pool else None,
        willpower=willpower if character.willpower > willpower else None,
        staked=False if character.staked and not character.vampire else None,
    )
    if cuts != Adjusted(who):
        ruling.emit(cuts)
    if character.torpor and not character.vampire:
        ruling.emit(TorporEnded(who))
    if character.vampire and character.care != "none":
        ruling.emit(CareChanged(who, "none"))


def _holders(state: State) -> dict[str, str]:
    return {fold(name): who for who, name in state.names().items()}


def _claim_name(holders: dict[str, str], name: str, who: str, advice: str = "Choose another name") -> None:
    if holders.setdefault(fold(name), who) != who:
        raise Refusal(f"{name} is already in the chronicle. {advice}, or `retire` them first.")


def _change_traits(ruling: Ruling, who: str, changes: dict[str, Any]) -> None:
    traits = ruling[who].traits.changed(changes)
    values = {key: getattr(traits, key) for key in changes}
    ruling.emit(TraitsChanged(who, msgspec.json.decode(msgspec.json.encode(values))))
    cut_to_fit(ruling, who)


def _aside(word: str, other_name: str, name: str) -> str:
    return f" ({word} {other_name})" if other_name not in ("", name) else ""


class Sheet(Struct, frozen=True, omit_defaults=True):
    """A character as a file or `add` gives them. `traits` holds any of the fields of `Traits`."""

    name: Name
    traits: dict[str, Any] = {}
    blood: Amount | None = None
    track: str | None = None
    willpower_left: Amount | None = None
    id: str = ""
    known: bool = False  # Already in the chronicle, so brought into line.

    def enter(self, ruling: Ruling, *, extra: bool = False) -> None:
        traits = Traits(self.name).changed(self.traits | {"npc": True} if extra else self.traits)
        newcomer = Character(self.id, traits)
        track = UNHURT if self.track is None else Track.parse(self.track)
        check_points(ruling.rules, newcomer, blood=self.blood, willpower=self.willpower_left, track=track)
        blood = newcomer.blood_pool(ruling.rules).pool if self.blood is None else self.blood
        willpower = traits.willpower if self.willpower_left is None else self.willpower_left
        ruling.emit(CharacterAdded(self.id, traits, blood, willpower, track, extra))

    def bring_into_line(self, ruling: Ruling) -> None:
        _change_traits(ruling, self.id, self.traits)
        if (self.track, self.blood, self.willpower_left) != (None, None, None):
            Adjust(self.id, self.track, self.blood, self.willpower_left).decide(ruling)


class Add(Action, frozen=True, tag="add"):
    """A new character, or with `count` that many extras, who retire when the scene ends."""

    name: Name
    traits: dict[str, Any] = {}
    blood: Amount | None = None
    track: str | None = None
    willpower_left: Amount | None = None
    count: Count | None = None
    id: str = ""

    reads_the_roster = True

    @property
    def subjects(self) -> tuple[str, ...]:
        return (self.id, *(f"{self.id}.{number}" for number in range(2, (self.count or 1) + 1)))

    def bound(self, state: State, new_id: str) -> Self:
        return replace(self, id=new_id, name=self.name.strip())

    def decide(self, ruling: Ruling) -> None:
        holders = _holders(ruling.state)
        for number, who in enumerate(self.subjects, 1):
            name = f"{self.name}{number}" if self.count else self.name
            sheet = Sheet(name, self.traits, self.blood, self.track, self.willpower_left, who)
            sheet.enter(ruling, extra=self.count is not None)
            _claim_name(holders, ruling[who].name, who)

    def headline(self, name: Namer) -> str:
        if self.count:
            return f"Extras join the scene: {self.count}{self.name and ' of '}{self.name}"
        return f"{name(self.id)} joins the chronicle{_aside('as', self.name, name(self.id))}"


class Import(Action, frozen=True, tag="import"):
    """Several characters at once. With `update`, those already there are brought into line."""

    sheets: Annotated[tuple[Sheet, ...], Meta(max_length=MAX_AMOUNT)]
    source: Label = ""
    update: bool = False

    reads_the_roster = True

    @property
    def subjects(self) -> tuple[str, ...]:
        return tuple(sheet.id for sheet in self.sheets)

    def bound(self, state: State, new_id: str) -> Self:
        known = _holders(state) if self.update else {}
        sheets: dict[str, Sheet] = {}
        for number, sheet in enumerate(self.sheets, 1):
            key = fold(sheet.name)
            if key in sheets:
                raise BadInput(f"{sheet.name} is listed twice.")
            sheets[key] = replace(sheet, id=known.get(key, f"{new_id}.{number}"), known=key in known)
        return replace(self, sheets=tuple(sheets.values()))

    def decide(self, ruling: Ruling) -> None:
        holders = _holders(ruling.state)
        for sheet in self.sheets:
            if sheet.known:
                sheet.bring_into_line(ruling)
            else:
                sheet.enter(ruling)
            _claim_name(holders, ruling[sheet.id].name, sheet.id, "Import with --update")

    def headline(self, name: Namer) -> str:
        return f"Import of {count(len(self.sheets), 'character')}{self.source and ' from '}{self.source}"


class SetTraits(CharacterAction, frozen=True, tag="set"):
    """`traits` holds any of the fields of `Traits`, the name among them."""

    traits: dict[str, Any]
    formerly: Label = ""

    reads_the_roster = True

    def bound(self, state: State, new_id: str) -> Self:
        action = super().bound(state, new_id)
        return replace(action, formerly=state.characters[action.who].name if "name" in self.traits else "")

    def decide(self, ruling: Ruling) -> None:
        if not self.traits:
            raise BadInput("Name a trait to change, as in --stamina 3.")
        holders = _holders(ruling.state)
        _change_traits(ruling, self.who, self.traits)
        _claim_name(holders, ruling[self.who].name, self.who)

    def headline(self, name: Namer) -> str:
        return f"{name(self.who)}'s sheet changes{_aside('formerly', self.formerly, name(self.who))}"


class Retire(CharacterAction, frozen=True, tag="retire"):
    """Out of play and out of time, with the name free again."""

    reads_the_roster = True

    def decide(self, ruling: Ruling) -> None:
        ruling.emit(Retired(ruling[self.who].id))

    def headline(self, name: Namer) -> str:
        return f"{name(self.who)} retires"


class Adjust(CharacterAction, frozen=True, tag="adjust"):
    """The Storyteller's word, from now on. `overrules` settles the dispute on that entry."""

    track: str | None = None
    blood: Amount | None = None
    willpower_left: Amount | None = None
    staked: bool | None = None
    alive: bool = False
    overrules: EntryNumber | None = None

    def decide(self, ruling: Ruling) -> None:
        character = ruling[self.who]
        if self == Adjust(self.who):
            raise BadInput("Say what to adjust, as in --blood 5 or --track XX/.")
        track = None if self.track is None else Track.parse(self.track)
        check_points(ruling.rules, character, blood=self.blood, willpower=self.willpower_left, track=track)
        if self.staked and (not character.vampire or (character.dead and not self.alive)):
            raise Refusal(f"A stake paralyzes only a vampire who is not dead, so not {character.name}.")
        dead = False if self.alive else None
        ruling.emit(Adjusted(self.who, track, self.blood, self.willpower_left, self.staked, dead))

    def headline(self, name: Namer) -> str:
        overruling = f", overruling #{self.overrules}" if self.overrules else ""
        return f"The Storyteller adjusts {name(self.who)}{overruling}"


class Condition(CharacterAction, frozen=True, tag="condition"):
    """Any text. The rules know `paralyzed`, `blinded` and `rotschreck`."""

    text: Name
    clear: bool = False

    def decide(self, ruling: Ruling) -> None:
        character = ruling.in_play(self.who)
        held = {fold(condition): condition for condition in character.conditions}
        text = KNOWN_CONDITIONS.get(fold(self.text), self.text.strip())
        text = held.get(fold(text), text)
        if self.clear and text not in character.conditions:
            raise Refusal(
                f"{character.name} has no condition '{text}' to clear.{suggestion(text, character.conditions)}"
            )
        ruling.emit((ConditionCleared if self.clear else ConditionGained)(self.who, text))

    def headline(self, name: Namer) -> str:
        return f"{name(self.who)}'s condition changes"
