"""Joining a fight's order, and leaving it."""

from collections.abc import Collection, Mapping
from typing import Annotated, Self

from msgspec import Meta
from msgspec.structs import replace

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import Keys, Label
from vitae_ledger.ledger.prose import count, each
from vitae_ledger.ledger.rules.dice import Faces
from vitae_ledger.ledger.rules.events import (
    TABLE,
    NothingHappened,
    OrderLeft,
    TurnBegan,
)
from vitae_ledger.ledger.rules.fights.order import INITIATIVE, cast_of, likely_to_fight, note_ratings, roll_initiative
from vitae_ledger.ledger.rules.fights.scenes import InAScene, open_scene
from vitae_ledger.ledger.rules.ruling import Finder, Ruling, only_one
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character


class Initiative(InAScene, frozen=True, tag=INITIATIVE):
    """Puts `names` in the fight's order, with one of the `dice` for each, and takes those in `out` out of it.

    With neither, it takes all in the scene who are likely to fight. A `total` takes the place of the roll.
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
        only_one(self.dice, "total", self.total is not None)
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
        scene = open_scene(ruling, self.scene)
        cast = {character.id: character for character in cast_of(ruling, scene)}
        if (self.names or not self.out) and not ruling.state.clock.turn_in(scene):
            ruling.emit(TurnBegan(TABLE, scene))
        if ruling.first_hearing:
            note_ratings(ruling, self._joining(ruling, cast))
        # If a correction takes some of them away, it goes on for the others.
        roll_initiative(ruling, cast, dict(zip(ruling.added.ratings, self.dice or (), strict=False)), self.total)
        for character in filter(None, map(cast.get, self.out)):
            who = character.id
            ruling.emit(OrderLeft(who) if character.in_the_order else NothingHappened(who, "is not in the order"))

    def _joining(self, ruling: Ruling, cast: Mapping[str, Character]) -> list[Character]:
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
