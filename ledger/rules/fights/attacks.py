"""An attack, from its roll to the marked boxes."""

from typing import Self

from msgspec.structs import replace

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import MAX_DICE, Amount, Difficulty, Key, RowName
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.prose import either
from vitae_ledger.ledger.rules.blood.spending import pay_willpower
from vitae_ledger.ledger.rules.dice import Roll
from vitae_ledger.ledger.rules.events import Attacked, ConditionGained, NothingHappened, Terms
from vitae_ledger.ledger.rules.fights.pools import dexterity, rated, terms_of, total, wounded
from vitae_ledger.ledger.rules.ruling import Action, Finder, Ruling
from vitae_ledger.ledger.rules.settings import Dice, MoreDice, Weapon, row
from vitae_ledger.ledger.rules.state import DAZED, Character
from vitae_ledger.ledger.rules.track import Severity
from vitae_ledger.ledger.rules.wounds.blows import severity_of, strike
from vitae_ledger.ledger.rules.wounds.soak import SoakedAction, soak_terms
from vitae_ledger.ledger.rules.wounds.staking import drive_home, require_unstaked

NOT_HIT = "is not hit"


class Attack(SoakedAction, frozen=True, tag="attack"):
    """`who` attacks `target`. `roll`, `defense`, `damage` and `soak` are the four rolls, where the table gives them."""

    target: Key
    weapon: RowName
    roll: Roll = None
    pool: Dice | None = None
    difficulty: Difficulty | None = None
    willpower: bool = False
    dodge: bool = False
    defense_pool: Dice | None = None
    defense: Roll = None
    damage: Roll = None
    damage_bonus: MoreDice = 0
    heal: Amount = 0

    @property
    def subjects(self) -> tuple[str, ...]:
        return (self.target,)

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.target, self.who)

    @property
    def defended(self) -> bool:
        return self.dodge or self.defense_pool is not None or self.defense is not None

    def check(self) -> None:
        if self.dodge and self.defense_pool is not None:
            raise BadInput("", "conflicting_fields", "Give only one of {dodge} and {defense-pool}.")

    def bound(self, find: Finder) -> Self:
        return replace(super().bound(find), target=find(self.target))

    def with_rolls_of(self, former: Action) -> Self:
        action = super().with_rolls_of(former)
        if not isinstance(former, Attack):
            return action
        if former.defended and not self.defended:
            dodged = former.dodge or (former.defense_pool is None and isinstance(former.defense, tuple))
            action = replace(action, dodge=dodged, defense_pool=former.defense_pool)
        successes = {name: getattr(former, name) for name in ("defense", "damage") if getattr(self, name) is None}
        return replace(action, **{name: given for name, given in successes.items() if isinstance(given, int)})

    def decide(self, ruling: Ruling) -> None:
        attacker, target = ruling.in_play(self.who), ruling.in_play(self.target)
        weapon = self._weapon(ruling, attacker, target)
        severity = severity_of(ruling, weapon, target.id, self.heal)
        left = self._roll_attack(ruling, attacker, weapon) - self._roll_defense(ruling, target)
        ruling.emit(Attacked(self.who, left > 0, bool(ruling.state.clock.turn_in(attacker.scene))))
        if left <= 0:
            self._miss(ruling, attacker, weapon, severity)
            return
        levels = self._roll_damage(ruling, attacker, weapon, left - 1)
        landed = strike(ruling, target.id, severity, levels, self._roll_soak(ruling, weapon, severity), heal=self.heal)
        if weapon.stakes:
            drive_home(ruling, target.id, landed)
        _daze(ruling, ruling[target.id], landed)

    def _weapon(self, ruling: Ruling, attacker: Character, target: Character) -> Weapon:
        """If the attack can be made at all."""
        weapon = row(ruling.rules.weapons, self.weapon, "weapon")
        if not weapon.has_dice:
            raise Refusal(
                f"The rules give '{fold(self.weapon)}' no dice to attack with.",
                "no_weapon_dice",
                "Record the blow with `damage`, or give the weapon's row an ability and dice with `rules`.",
            )
        if attacker.id == target.id:
            raise Refusal(
                f"{target.name} cannot attack themselves.", "same_character", "Use `damage`.", name=target.name
            )
        if not attacker.can_act:
            raise Refusal(f"{attacker.name} can take no action, so cannot attack.", "helpless", name=attacker.name)
        if weapon.stakes:
            require_unstaked(target)
        return weapon

    def _roll_attack(self, ruling: Ruling, attacker: Character, weapon: Weapon) -> int:
        assert weapon.ability != "none"
        skill = (*dexterity(attacker), rated(attacker, weapon.ability), ("weapon", weapon.accuracy))
        terms = wounded(ruling.rules, attacker, *skill) if self.pool is None else terms_of(("pool", self.pool))
        pool = max(0, total(terms))
        thrown = ruling.throw(self.who, "attack", self.roll, pool)
        # With no dice it misses, so Willpower would buy nothing.
        bought = int(self.willpower and (bool(thrown) or (thrown == 0 and pool > 0)))
        pay_willpower(ruling, self.who, bought)
        usual = ruling.rules.difficulty.stake if isinstance(weapon.difficulty, str) else weapon.difficulty
        return ruling.tally(
            self.who, "attack", thrown, pool, self.difficulty or usual, automatic=bought, terms=terms
        ).successes

    def _roll_defense(self, ruling: Ruling, target: Character) -> int:
        if not self.defended:
            return 0
        terms: Terms
        if self.defense_pool is not None:
            terms = terms_of(("pool", self.defense_pool))
        elif not self.dodge and isinstance(self.defense, int):
            terms = ()
        elif target.can_act:
            terms = wounded(ruling.rules, target, *dexterity(target), rated(target, "athletics"))
        else:
            terms = terms_of(("helpless", 0))
        pool = max(0, total(terms)) if terms else None
        thrown = ruling.throw(target.id, "defense", self.defense, pool)
        return ruling.tally(target.id, "defense", thrown, pool, ruling.rules.difficulty.defense, terms=terms).successes

    def _damage_terms(self, ruling: Ruling, attacker: Character, weapon: Weapon, extra: int) -> Terms:
        terms = (("weapon", weapon.dice), ("extra successes", extra), ("bonus", self.damage_bonus))
        if not weapon.strength:
            return terms_of(*terms)
        potence = () if attacker.turn.potence else (rated(attacker, "potence"),)
        return wounded(ruling.rules, attacker, rated(attacker, "strength"), *potence, *terms)

    def _roll_damage(self, ruling: Ruling, attacker: Character, weapon: Weapon, extra: int) -> int:
        terms = self._damage_terms(ruling, attacker, weapon, extra)
        pool = max(1, total(terms))
        thrown = ruling.throw(self.who, "damage", self.damage, pool)
        # Levels that the table gives have Potence in them already.
        fueled = weapon.strength and attacker.turn.potence and isinstance(thrown, tuple)
        automatic, difficulty = attacker.rating("potence") if fueled else 0, ruling.rules.difficulty.damage
        return ruling.tally(
            self.who, "damage", thrown, pool, difficulty, can_botch=False, automatic=automatic, terms=terms
        ).successes

    def _roll_soak(self, ruling: Ruling, weapon: Weapon, severity: Severity) -> int:
        rules, who = ruling.rules, self.target
        pool = self.soak_pool(ruling, who, severity, armored=weapon.armor)
        traits = (*soak_terms(rules, ruling[who], severity, armored=weapon.armor), ("bonus", self.bonus))
        terms = terms_of(*traits, ("wounds", pool - total(traits))) if pool else ()
        thrown = self.throw_soak(ruling, who, severity, pool)
        return self.score_soak(ruling, who, thrown, pool, rules.difficulty.soak, terms=terms).successes

    def _miss(self, ruling: Ruling, attacker: Character, weapon: Weapon, severity: Severity) -> None:
        soak = None if self.soak == "roll" else self.soak
        # A correction of the rules may yet make it a hit, and no dice are thrown then.
        if self.damage is None:
            pool = max(1, total(self._damage_terms(ruling, attacker, weapon, 0)))
            ruling.throw(self.who, "damage", None, min(pool, MAX_DICE))
        if soak is None:
            pool = self.soak_pool(ruling, self.target, severity, armored=weapon.armor)
            ruling.throw(self.target, "soak", None, min(pool, MAX_DICE))
        unused = [name for name, given in (("damage", self.damage), ("soak", soak)) if given is not None]
        left_out = f", so no {either(unused)} is rolled, and what was given is left out" if unused else ""
        ruling.emit(NothingHappened(self.target, NOT_HIT + left_out))


def _daze(ruling: Ruling, target: Character, landed: int) -> None:
    turns = ruling.rules.dazed_turns
    hard = landed > target.rating("stamina") + target.kind(ruling.rules).toughness
    if not (hard and turns and ruling.state.clock.turn_in(target.scene)) or target.dead:
        return
    held = next((condition for condition in target.conditions if fold(condition) == DAZED), None)
    effect = target.effect(held) if held else None
    # It never cuts short a daze that the Storyteller gave.
    if held is None or (effect and 0 < effect.turns <= turns):
        ruling.emit(ConditionGained(target.id, held or DAZED, True, turns, effect.gives if effect else ()))
