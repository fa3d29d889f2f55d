"""What came of an action. An event says what changed, and applying it needs no rule."""

import datetime
from collections.abc import Iterable
from typing import Any, Literal, cast

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.rules.settings import Care, Rules
from vitae_ledger.ledger.rules.state import (
    MAIN_SCENE,
    ROTSCHRECK,
    Attribute,
    Character,
    Clock,
    Duration,
    Effect,
    Owed,
    SideScene,
    Spending,
    Standing,
    State,
    Torpor,
    Trait,
    Traits,
)
from vitae_ledger.ledger.rules.track import UNHURT, ExtraBox, Severity, Track

TABLE = ""  # The `who` of an event that belongs to no one character.

Purpose = Literal["power", "healing", "rest", "mending", "buff", "awakening", "night", "embrace"]
HealedBy = Literal[
    "blood", "rest", "mending", "time", "downtime", "offstage", "rising", "embrace", "power", "regeneration"
]
# What a pool is the sum of, like (("Dexterity", 3), ("wounds", -1)).
Terms = tuple[tuple[str, int], ...]
AwakeningResult = Literal["rose", "failed", "botch", "roused"]


class Event(Struct, frozen=True, tag=True, omit_defaults=True, gc=False):
    who: str

    def apply(self, state: State) -> None:
        state.characters[self.who] = self.change(state.characters[self.who])

    def change(self, character: Character) -> Character:
        return character

    def outcome(self) -> object:
        """What a correction compares to tell a real revision from a new date or dice pool. None: nothing."""
        return self


class Detail(Event, frozen=True):
    """An event that is never, by itself, a different outcome."""

    def outcome(self) -> object:
        return None


class Remark(Detail, frozen=True):
    """An event that changes nothing."""

    def apply(self, state: State) -> None:
        pass


class Aftermath(Detail, frozen=True):
    """What a scene's end does to one character. They may be an extra whom the same entry has just retired."""

    def apply(self, state: State) -> None:
        state.put(self.who, self.change(state.characters.get(self.who) or cast(Character, state.gone[self.who])))


def evolve(state: State, events: Iterable[Event]) -> State:
    """In place, since a fold runs over years of events. Pass `state.copy()` to keep the old one."""
    for event in events:
        event.apply(state)
    return state


# The table


class ChronicleBegan(Detail, frozen=True):
    date: datetime.date
    rules: Rules

    def apply(self, state: State) -> None:
        state.clock, state.rules = Clock(self.date), self.rules


class RulesChanged(Detail, frozen=True):
    rules: Rules

    def apply(self, state: State) -> None:
        state.rules = self.rules


def _with_a_fresh_turn(character: Character, scene: str) -> Character:
    if (character.spent_this_turn or character.this_turn) and character.scene == scene:
        character = replace(character, spent_this_turn=0, this_turn=None)
    if character.spent_elsewhere and character.spent_elsewhere.scene == scene:
        character = replace(character, spent_elsewhere=None)
    return character


class TurnBegan(Detail, frozen=True):
    scene: str = MAIN_SCENE

    def apply(self, state: State) -> None:
        clock, scene = state.clock, self.scene
        sides = tuple(replace(side, turn=side.turn + 1) if side.id == scene else side for side in clock.scenes)
        state.clock = Clock(clock.date, clock.session, clock.turn + (scene == MAIN_SCENE), sides)
        for character in state.characters.values():
            if character.spent_this_turn or character.spent_elsewhere or character.this_turn:
                state.characters[character.id] = _with_a_fresh_turn(character, scene)


class SceneOpened(Detail, frozen=True):
    scene: str
    title: str

    def apply(self, state: State) -> None:
        state.clock = replace(state.clock, scenes=(*state.clock.scenes, SideScene(self.scene, self.title)))


class SceneEnded(Detail, frozen=True):
    """Ends its fight, order and buffs, and returns its cast to the main scene. Other events say what else ends."""

    scene: str = MAIN_SCENE
    # It also clears Rötschreck and retires every extra, with no other events. Only an upcast sets it.
    sweeps: bool = False

    def apply(self, state: State) -> None:
        clock, scene = state.clock, self.scene
        sides = tuple(side for side in clock.scenes if side.id != scene)
        state.clock = Clock(clock.date, clock.session, 0 if scene == MAIN_SCENE else clock.turn, sides)
        for before in list(state.characters.values()):
            has_acted = before.spent_this_turn or before.spent_elsewhere or before.this_turn
            character = _with_a_fresh_turn(before, scene) if has_acted else before
            if character.scene == scene:
                if character.buffs or character.engaged or scene != MAIN_SCENE:
                    character = replace(character, buffs=(), scene=MAIN_SCENE, initiative=None, engaged=False)
                if self.sweeps and ROTSCHRECK in character.conditions:
                    character = _without(character, ROTSCHRECK)
                if self.sweeps and character.extra:
                    character = replace(character, retired=True)
            if character is not before:
                state.put(character.id, character)


class SceneJoined(Event, frozen=True):
    scene: str = MAIN_SCENE
    spent_this_turn: int = 0
    spent_elsewhere: Spending | None = None
    keeps_the_turn: bool = False

    def change(self, character: Character) -> Character:
        return replace(
            character,
            scene=self.scene,
            spent_this_turn=self.spent_this_turn,
            spent_elsewhere=self.spent_elsewhere,
            this_turn=character.this_turn if self.keeps_the_turn else None,
            initiative=None,
            engaged=False,
        )

    def outcome(self) -> object:
        return SceneJoined, self.scene


class SessionOpened(Detail, frozen=True):
    session: int

    def apply(self, state: State) -> None:
        state.clock = replace(state.clock, session=self.session)


class TimePassed(Detail, frozen=True):
    date: datetime.date
    nights: int
    hours: int = 0

    def apply(self, state: State) -> None:
        state.clock = replace(state.clock, date=self.date)
        for character in state.characters.values():
            if character.resting and self.nights:
                state.characters[character.id] = replace(character, resting=0)


class Noted(Remark, frozen=True):
    pass


class EntryUndone(Remark, frozen=True):
    entry: int


class EntryDisputed(Remark, frozen=True):
    entry: int


class EntryUpheld(Remark, frozen=True):
    entry: int


# The roster


class CharacterAdded(Event, frozen=True):
    traits: Traits
    blood: int
    willpower: int
    track: Track = UNHURT
    extra: bool = False
    boxes_of_kind: tuple[ExtraBox, ...] = ()

    def apply(self, state: State) -> None:
        points = self.blood, self.willpower, self.track
        state.put(
            self.who, Character(self.who, self.traits, *points, extra=self.extra, boxes_of_kind=self.boxes_of_kind)
        )


class BoxesChanged(Detail, frozen=True):
    boxes_of_kind: tuple[ExtraBox, ...] = ()

    def change(self, character: Character) -> Character:
        return replace(character, boxes_of_kind=self.boxes_of_kind)


class TraitsChanged(Event, frozen=True):
    changes: dict[str, Any]

    def apply(self, state: State) -> None:
        state.put(self.who, self.change(state.characters[self.who]))

    def change(self, character: Character) -> Character:
        # JSON has no tuples.
        values = {key: tuple(value) if isinstance(value, list) else value for key, value in self.changes.items()}
        return replace(character, traits=replace(character.traits, **values))


class Retired(Event, frozen=True):
    def apply(self, state: State) -> None:
        state.put(self.who, replace(state.characters[self.who], retired=True))


class ExtraRetired(Aftermath, frozen=True):
    def change(self, character: Character) -> Character:
        return replace(character, retired=True)


class ExtraStayed(Aftermath, frozen=True):
    def change(self, character: Character) -> Character:
        return replace(character, extra=False, retired=False)


class Adjusted(Event, frozen=True):
    """Values set outright. None leaves one as it is."""

    track: Track | None = None
    blood: int | None = None
    willpower: int | None = None
    staked: bool | None = None
    dead: bool | None = None

    def change(self, character: Character) -> Character:
        values = {name: getattr(self, name) for name in ("blood", "willpower", "staked", "dead")}
        adjusted = replace(character, **{name: value for name, value in values.items() if value is not None})
        if self.dead is False:
            adjusted = replace(adjusted, died_on=None)
        return adjusted if self.track is None else adjusted.with_track(self.track)


def _without(character: Character, condition: str) -> Character:
    return replace(
        character,
        conditions=tuple(held for held in character.conditions if held != condition),
        scene_conditions=tuple(held for held in character.scene_conditions if held != condition),
        effects=tuple(effect for effect in character.effects if effect.condition != condition),
    )


class ConditionGained(Event, frozen=True):
    condition: str
    for_the_scene: bool = False
    lasts: Duration | None = None
    gives: tuple[tuple[Trait, int], ...] = ()

    def change(self, character: Character) -> Character:
        conditions = tuple(dict.fromkeys((*character.conditions, self.condition)))
        effects = (Effect(self.condition, self.lasts, self.gives),) if self.lasts or self.gives else ()
        # A condition that is given again has only its new length and effect.
        if effects or character.effect(self.condition):
            character = _without(character, self.condition)
        ending = (*character.scene_conditions, self.condition) if self.for_the_scene else character.scene_conditions
        return replace(
            character,
            conditions=conditions,
            scene_conditions=tuple(dict.fromkeys(ending)),
            effects=character.effects + effects,
        )


class ConditionCleared(Event, frozen=True):
    condition: str

    def change(self, character: Character) -> Character:
        return _without(character, self.condition)


class ConditionEnded(ConditionCleared, frozen=True):
    """A condition that ends by itself, with the scene or with a death. `ran_out`: it was given a length."""

    ran_out: bool = False

    apply = Aftermath.apply
    outcome = Aftermath.outcome


class TurnCounted(Detail, frozen=True):
    """Each of their conditions that lasts so many turns has one less to go."""

    def change(self, character: Character) -> Character:
        effects = (replace(effect, lasts=effect.turns - 1) if effect.turns else effect for effect in character.effects)
        return replace(character, effects=tuple(effects))


# Fights


class InitiativeRolled(Detail, frozen=True):
    rating: int
    die: int

    def change(self, character: Character) -> Character:
        return replace(character, initiative=Standing(self.rating, self.die), engaged=True)


class OrderLeft(Detail, frozen=True):
    def change(self, character: Character) -> Character:
        return replace(character, initiative=character.initiative and replace(character.initiative, out=True))


class Attacked(Event, frozen=True):
    """Of the attacker."""

    hit: bool
    in_a_fight: bool = False

    def change(self, character: Character) -> Character:
        this_turn = replace(character.turn, attacked=True) if self.in_a_fight else character.this_turn
        return replace(character, this_turn=this_turn, engaged=True)

    def outcome(self) -> object:
        return Attacked, self.hit


class Engaged(Detail, frozen=True):
    """The first hit on them in this scene."""

    def change(self, character: Character) -> Character:
        return replace(character, engaged=True)


class PowerUsed(Detail, frozen=True):
    """For the rest of the turn."""

    celerity: int = 0
    potence: bool = False
    ignores_wounds: bool = False

    def change(self, character: Character) -> Character:
        turn = character.turn
        this_turn = replace(
            turn,
            celerity=turn.celerity + self.celerity,
            potence=turn.potence or self.potence,
            ignores_wounds=turn.ignores_wounds or self.ignores_wounds,
        )
        return replace(character, this_turn=this_turn)


# Dice


class Rolled(Remark, frozen=True):
    purpose: str
    difficulty: int
    successes: int
    pool: int | None = None  # None where the ledger does not know it.
    dice: tuple[int, ...] = ()
    botch: bool = False
    specialty: bool = False
    automatic: int = 0  # How many of the successes came from Willpower or Potence, and not from dice.
    terms: Terms = ()


class CourageCalled(Remark, frozen=True):
    difficulty: int


class RollOwed(Detail, frozen=True):
    roll: str
    difficulty: int
    successes: int = 0  # In all, so far.
    needed: int = 1

    def change(self, character: Character) -> Character:
        owed = {owed.roll: owed for owed in (*character.owed, Owed(self.roll, self.difficulty, self.successes))}
        return replace(character, owed=tuple(owed.values()))


class RollSettled(Aftermath, frozen=True):
    """The roll is no longer owed: it was resisted, or it failed, or the cause has passed."""

    roll: str
    resisted: bool = False

    def change(self, character: Character) -> Character:
        return replace(character, owed=tuple(owed for owed in character.owed if owed.roll != self.roll))


class NothingHappened(Remark, frozen=True):
    why: str


class ContactTested(Event, frozen=True):
    broken: bool


# Wounds


class DamageTaken(Event, frozen=True):
    severity: Severity
    dealt: int
    landed: int
    marks: Track
    soaked: int = 0
    halved: bool = False
    prevented: int = 0
    source: Literal["blow", "bite", "hunger", "bleeding", "torpor"] = "blow"

    def change(self, character: Character) -> Character:
        return character.with_track(character.track + self.marks)

    def outcome(self) -> object:
        return self.marks if self.marks != UNHURT else None


class Healed(Event, frozen=True):
    marks: Track
    by: HealedBy

    def change(self, character: Character) -> Character:
        return character.with_track(character.track - self.marks)


class RestPaid(Event, frozen=True):
    levels: int

    def change(self, character: Character) -> Character:
        return replace(character, resting=character.resting + self.levels)


class MendPaid(Event, frozen=True):
    paid: int  # In all, towards the wound that is still open.

    def change(self, character: Character) -> Character:
        return replace(character, mend_paid=self.paid)


class BurnsChanged(Event, frozen=True):
    appearance_lost: int

    def change(self, character: Character) -> Character:
        return replace(character, burns=self.appearance_lost)


class CareChanged(Detail, frozen=True):
    care: Care

    def change(self, character: Character) -> Character:
        return replace(character, care=self.care)


class HealingProgressed(Detail, frozen=True):
    hours: int  # In all, towards the next mark.

    def change(self, character: Character) -> Character:
        return replace(character, healing_hours=self.hours)


class RecoveryProgressed(Detail, frozen=True):
    nights: int  # In all, towards the next aggravated level.

    def change(self, character: Character) -> Character:
        return replace(character, recovery_nights=self.nights)


class WastingChanged(Detail, frozen=True):
    wasting: bool

    def change(self, character: Character) -> Character:
        return replace(character, wasting=self.wasting)


# Blood and Willpower


class BloodSpent(Event, frozen=True):
    points: int
    purpose: Purpose
    beyond_the_limit: bool = False

    def change(self, character: Character) -> Character:
        this_turn = character.spent_this_turn + (0 if self.purpose == "night" or self.beyond_the_limit else self.points)
        return replace(character, blood=character.blood - self.points, spent_this_turn=this_turn)

    def outcome(self) -> object:
        return BloodSpent, self.points, self.purpose


class BloodGained(Event, frozen=True):
    points: int
    lost: int = 0  # What was drunk past a full pool.

    def change(self, character: Character) -> Character:
        return replace(character, blood=character.blood + self.points)


class BloodDrained(Event, frozen=True):
    points: int

    def change(self, character: Character) -> Character:
        return replace(character, blood=character.blood - self.points)


class VitaeFaded(Event, frozen=True):
    points: int

    def change(self, character: Character) -> Character:
        return replace(character, blood=character.blood - self.points)


class VitaeAged(Detail, frozen=True):
    nights: int  # In all, since the ghoul was fed.

    def change(self, character: Character) -> Character:
        return replace(character, unfed_nights=self.nights)


class WillpowerSpent(Event, frozen=True):
    points: int

    def change(self, character: Character) -> Character:
        return replace(character, willpower=character.willpower - self.points)


class WillpowerRegained(Event, frozen=True):
    points: int

    def change(self, character: Character) -> Character:
        return replace(character, willpower=character.willpower + self.points)


class Buffed(Event, frozen=True):
    attribute: Attribute
    dots: int

    def change(self, character: Character) -> Character:
        buffs = dict(character.buffs) | {self.attribute: character.buff(self.attribute) + self.dots}
        return replace(character, buffs=tuple(sorted(buffs.items())))


# The stake, torpor and death


class Staked(Event, frozen=True):
    def change(self, character: Character) -> Character:
        return replace(character, staked=True)


class Unstaked(Event, frozen=True):
    def change(self, character: Character) -> Character:
        return replace(character, staked=False)


class TorporEntered(Event, frozen=True):
    torpor: Torpor

    def change(self, character: Character) -> Character:
        return replace(character, torpor=self.torpor)

    def outcome(self) -> object:
        return type(self), self.torpor.cause, self.torpor.length


class TorporRescheduled(TorporEntered, frozen=True):
    pass


class AwakeningAttempted(Event, frozen=True):
    date: datetime.date
    result: AwakeningResult
    successes: int = 0
    dice: tuple[int, ...] = ()

    def change(self, character: Character) -> Character:
        return replace(character, torpor=character.torpor and replace(character.torpor, last_attempt=self.date))

    def outcome(self) -> object:
        return self.result


class TorporEnded(Event, frozen=True):
    def change(self, character: Character) -> Character:
        return replace(character, torpor=None)


class Died(Event, frozen=True):
    date: datetime.date | None = None

    def change(self, character: Character) -> Character:
        return replace(character, dead=True, torpor=None, staked=False, died_on=self.date)

    def outcome(self) -> object:
        return Died


class FinalDeath(Died, frozen=True):
    remains: Literal["ash", "corpse"] | None = None


class Embraced(Event, frozen=True):
    sire: str

    def change(self, character: Character) -> Character:
        return replace(character, dead=False, died_on=None)


# Every kind of event in the game. Nothing else is decoded.
GAME_EVENTS: tuple[type[Event], ...] = (
    ChronicleBegan,
    RulesChanged,
    TurnBegan,
    SceneOpened,
    SceneEnded,
    SceneJoined,
    SessionOpened,
    TimePassed,
    Noted,
    EntryUndone,
    EntryDisputed,
    EntryUpheld,
    CharacterAdded,
    BoxesChanged,
    TraitsChanged,
    Retired,
    ExtraRetired,
    ExtraStayed,
    Adjusted,
    ConditionGained,
    ConditionCleared,
    ConditionEnded,
    TurnCounted,
    InitiativeRolled,
    OrderLeft,
    Attacked,
    Engaged,
    PowerUsed,
    Rolled,
    CourageCalled,
    RollOwed,
    RollSettled,
    NothingHappened,
    ContactTested,
    DamageTaken,
    Healed,
    RestPaid,
    MendPaid,
    BurnsChanged,
    CareChanged,
    HealingProgressed,
    RecoveryProgressed,
    WastingChanged,
    BloodSpent,
    BloodGained,
    BloodDrained,
    VitaeFaded,
    VitaeAged,
    WillpowerSpent,
    WillpowerRegained,
    Buffed,
    Staked,
    Unstaked,
    TorporEntered,
    TorporRescheduled,
    AwakeningAttempted,
    TorporEnded,
    Died,
    FinalDeath,
    Embraced,
)
