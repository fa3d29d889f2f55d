"""A fight's turns, and its order of initiative."""

from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Self

from msgspec import Meta
from msgspec.structs import replace

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import Keys, Label
from vitae_ledger.ledger.prose import count, each
from vitae_ledger.ledger.rules.dice import Faces
from vitae_ledger.ledger.rules.events import (
    TABLE,
    ConditionEnded,
    InitiativeRolled,
    NothingHappened,
    OrderLeft,
    TurnBegan,
    TurnCounted,
)
from vitae_ledger.ledger.rules.pools import dexterity, total
from vitae_ledger.ledger.rules.ruling import Finder, Ruling, check_roll_excludes
from vitae_ledger.ledger.rules.scenes import FightAction, require_open_scene
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import MAIN_SCENE, Character, arrival_order
from vitae_ledger.ledger.rules.wounds.living import regenerate, regeneration

INITIATIVE = "initiative"


def order_of(characters: Iterable[Character], scene: str) -> list[Character]:
    """Return the characters in the scene's order of initiative who can act, first to last."""
    ranked = [
        ((-standing.total, -standing.rating, arrival_order(character.id)), character)
        for character in characters
        if (standing := character.initiative) and not standing.out and character.scene == scene and character.can_act
    ]
    return [character for _, character in sorted(ranked, key=lambda pair: pair[0])]


def likely_to_fight(character: Character) -> bool:
    """Whether `initiative` with no names includes this character."""
    return character.can_act and (character.scene != MAIN_SCENE or character.extra or not character.offstage)


def _initiative_rating(rules: Rules, character: Character) -> int:
    """Return the character's initiative before the die: Dexterity plus Wits, less the wound penalty."""
    penalty = character.penalty(rules)
    if penalty is None:
        # The Incapacitated can act only once they have healed a level, so use the penalty that they will have then.
        penalty = replace(character, track=character.track.fitted(character.boxes - 1)).penalty(rules) or 0
    return total(dexterity(character)) + character.rating("wits") + penalty


def cast_of(ruling: Ruling, scene: str) -> list[Character]:
    """Return the characters in a scene, in the order that they were added to the chronicle."""
    cast = (character for character in ruling.state.characters.values() if character.scene == scene)
    return sorted(cast, key=lambda character: arrival_order(character.id))


def remember_ratings(ruling: Ruling, characters: Iterable[Character]) -> None:
    """Store who rolls initiative, and each one's rating, so that no correction changes their totals."""
    ruling.remember(ratings={character.id: _initiative_rating(ruling.rules, character) for character in characters})


def roll_initiative(
    ruling: Ruling, present: Collection[str], given: Mapping[str, int], stated: int | None = None
) -> None:
    """Roll initiative for the characters that `remember_ratings` stored, if they are still `present`.

    `given` has the faces thrown at the table, by character. `stated` is a total that takes the place of a roll.
    """
    for who, rating in ruling.added.ratings.items():
        if who in present:
            if stated is not None:
                ruling.emit(InitiativeRolled(who, rating, stated - rating, stated=True))
            else:
                die = given[who] if given else ruling.throw_a_die(who, INITIATIVE, f"{INITIATIVE} for {who}")
                ruling.emit(InitiativeRolled(who, rating, die))


class Initiative(FightAction, frozen=True, tag=INITIATIVE):
    """Puts `names` in the fight's order, with one of the `dice` for each, and removes the characters in `out`.

    With neither list, it rolls for everyone in the scene who is likely to fight. A `total` takes the place of the roll.
    It starts the fight if none is under way.
    """

    names: Keys = ()
    dice: Faces | None = None
    out: Keys = ()
    scene: Label = ""
    total: Annotated[int, Meta(ge=-100, le=100)] | None = None

    @property
    def subjects(self) -> tuple[str, ...]:
        return (*self.names, *self.out)

    def limited_to(self, ids: Collection[str]) -> Self:
        names, out = (tuple(who for who in listed if who in ids) for listed in (self.names, self.out))
        return replace(self, names=names, out=out, dice=None, total=None)

    def notices(self, was: Character | None, now: Character | None, rules: Rules) -> bool:
        return was is None or now is None or (was.scene, was.in_the_order) != (now.scene, now.in_the_order)

    def check(self) -> None:
        if self.dice is not None and self.out and not self.names:
            raise BadInput("", "conflicting_fields", "{dice} are for those who join the order, and {out} takes none.")
        check_roll_excludes(self.dice, "total", self.total is not None)
        if self.total is not None and not self.names:
            raise BadInput("", "missing_field", "Name those whose {total} it is.")

    def bound(self, find: Finder) -> Self:
        names, out = (tuple(dict.fromkeys(map(find, listed))) for listed in (self.names, self.out))
        if not set(names).isdisjoint(out):
            raise BadInput("", "conflicting_fields", "Nobody can both join the order and be taken {out}.")
        return replace(self, names=names, out=out)

    def decide(self, ruling: Ruling) -> None:
        if ruling.first_hearing and self.subjects and not self.scene:
            ruling.remember(scene=ruling[self.subjects[0]].scene)
        scene = require_open_scene(ruling, self.scene)
        cast = {character.id: character for character in cast_of(ruling, scene)}
        if (self.names or not self.out) and not ruling.state.clock.turn_in(scene):
            ruling.emit(TurnBegan(TABLE, scene))
        if ruling.first_hearing:
            remember_ratings(ruling, self._joining(ruling, cast))
        # If a correction takes some of the rollers out of the scene, the others still roll.
        roll_initiative(ruling, cast, dict(zip(ruling.added.ratings, self.dice or (), strict=False)), self.total)
        for character in filter(None, map(cast.get, self.out)):
            who = character.id
            ruling.emit(OrderLeft(who) if character.in_the_order else NothingHappened(who, "is not in the order"))

    def _joining(self, ruling: Ruling, cast: Mapping[str, Character]) -> list[Character]:
        """Return the characters who are to roll, and refuse if any is elsewhere, or if the dice do not match them."""
        for who in self.subjects:
            if who not in cast:
                name = ruling[who].name
                raise Refusal(f"{name} is in another scene.", "elsewhere", "Move them first, with `join`.", name=name)
        likely = () if self.subjects else filter(likely_to_fight, cast.values())
        joining = [*map(ruling.in_play, self.names), *likely]
        if not joining and not self.out:
            offstage = [character.name for character in cast.values() if character.can_act]
            left_out = f" Left out for being offstage: {each(offstage)}." if offstage else ""
            raise Refusal(f"Nobody onstage in the scene can act.{left_out}", "nobody_to_roll", "Name those who fight.")
        if self.dice is not None and len(self.dice) != len(joining):
            raise Refusal(
                f"Initiative is rolled for {count(len(joining), 'character')}, "
                f"and {count(len(self.dice), 'face was', 'faces were')} given.",
                "wrong_number_of_dice",
                "Give one face for each name.",
                pool=len(joining),
                given=len(self.dice),
            )
        return joining


def _turn_inputs(character: Character | None, rules: Rules) -> object:
    """Return the parts of a character that a `Turn` depends on, for comparison, or None if a turn ignores them."""
    if character is None:
        return None
    wounds = character.track if not character.vampire and regeneration(rules, character) else None
    if wounds is None and not character.effects and not character.in_the_order:
        return None
    return character.scene, character.in_the_order, character.effects, wounds and (wounds, character.traits.kind)


class Turn(FightAction, frozen=True, tag="turn"):
    """Starts the next turn, in the main scene or in the side scene titled `scene`. The first turn starts a fight."""

    scene: Label = ""

    def notices(self, was: Character | None, now: Character | None, rules: Rules) -> bool:
        return _turn_inputs(was, rules) != _turn_inputs(now, rules)

    def decide(self, ruling: Ruling) -> None:
        scene = require_open_scene(ruling, self.scene)
        under_way = ruling.state.clock.turn_in(scene)
        ruling.emit(TurnBegan(TABLE, scene))
        cast = cast_of(ruling, scene)
        for character in cast:
            if under_way:
                _count_down(ruling, character)
            if rate := regeneration(ruling.rules, character):
                regenerate(ruling, character.id, character.track.lightest(rate.turn))
        in_the_order = {character.id: ruling[character.id] for character in cast if character.in_the_order}
        if ruling.first_hearing and in_the_order and ruling.rules.initiative == "each-turn":
            remember_ratings(
                ruling, (one for one in in_the_order.values() if not (one.dead or one.torpor or one.staked))
            )
        roll_initiative(ruling, in_the_order, {})


def _count_down(ruling: Ruling, character: Character) -> None:
    """Take a turn off the character's timed conditions, and end those that run out."""
    for effect in character.effects:
        if effect.turns == 1:
            ruling.emit(ConditionEnded(character.id, effect.condition, ran_out=True))
    if any(effect.turns > 1 for effect in character.effects):
        ruling.emit(TurnCounted(character.id))
