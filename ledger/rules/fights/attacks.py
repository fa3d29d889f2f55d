"""Attacks and defenses. An attack is four rolls: attack, defense, damage and soak."""

from typing import Literal, Self

from msgspec.structs import replace

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import MAX_DICE, Amount, Difficulty, Key, RowName, RowNames
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.prose import either
from vitae_ledger.ledger.rules.blood.spending import buy_a_success
from vitae_ledger.ledger.rules.dice import GivenRoll
from vitae_ledger.ledger.rules.events import (
    Acted,
    Attacked,
    ConditionGained,
    DefenseDeclared,
    NothingHappened,
    PoolTerms,
)
from vitae_ledger.ledger.rules.fights.weapons import AttackProfile, attack_profile
from vitae_ledger.ledger.rules.pools import dexterity, nonzero_terms, strength, total, trait_term, with_wound_penalty
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction, Finder, Ruling
from vitae_ledger.ledger.rules.settings import Dice, MoreDice, Rules, Weapon
from vitae_ledger.ledger.rules.state import DAZED, Character, Defense
from vitae_ledger.ledger.rules.track import Severity
from vitae_ledger.ledger.rules.wounds.blows import severity_of, strike
from vitae_ledger.ledger.rules.wounds.soak import SoakedAction, soak_terms
from vitae_ledger.ledger.rules.wounds.staking import require_unstaked, resolve_stake

NOT_HIT = "is not hit"


class Attack(SoakedAction, frozen=True, tag="attack"):
    """`who` attacks `target` with a `weapon`, from the attack roll to the marked boxes.

    `roll`, `defense`, `damage` and `soak` are the four rolls, where the user gives them. `bonus` and `specialty` belong
    to the soak, as for any blow.
    """

    target: Key
    weapon: RowName
    roll: GivenRoll = None
    pool: Dice | None = None
    difficulty: Difficulty | None = None
    willpower: bool = False
    dodge: bool = False
    defense_pool: Dice | None = None
    defense: GivenRoll = None
    damage: GivenRoll = None
    damage_bonus: MoreDice = 0
    heal: Amount = 0
    maneuvers: RowNames = ()
    attack_bonus: MoreDice = 0
    attack_specialty: bool = False
    parry: bool = False
    defense_difficulty: Difficulty | None = None
    # No defense, even if the target has declared one.
    undefended: bool = False

    @property
    def subjects(self) -> tuple[str, ...]:
        return (self.target,)

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.target, self.who)

    @property
    def defended(self) -> bool:
        """Whether the action itself asks for a defense. The target may also have declared one."""
        return self.dodge or self.parry or self.defense_pool is not None or self.defense is not None

    def check(self) -> None:
        for exclusive in (
            {"dodge": self.dodge, "parry": self.parry, "defense-pool": self.defense_pool is not None},
            {"pool": self.pool is not None, "attack-bonus": self.attack_bonus},
        ):
            if (given := list(filter(exclusive.get, exclusive)))[1:]:
                raise BadInput("", "conflicting_fields", f"Give only one of {{{given[0]}}} and {{{given[1]}}}.")
        if self.undefended and self.defended:
            raise BadInput("", "conflicting_fields", "Give {undefended} or a defense, not both.")

    def bound(self, find: Finder) -> Self:
        maneuvers = tuple(dict.fromkeys(map(fold, self.maneuvers)))
        return replace(super().bound(find), target=find(self.target), maneuvers=maneuvers)

    def own_side(self) -> "Attack":
        """Return the attack with only the fields that decide whether the attacker can make the attack roll."""
        own = ("roll", "pool", "willpower", "maneuvers", "attack_bonus")
        return Attack(self.who, self.target, self.weapon, **{name: getattr(self, name) for name in own})

    def with_rolls_of(self, former: Action) -> Self:
        action = super().with_rolls_of(former)
        if not isinstance(former, Attack):
            return action
        if not (self.defended or self.undefended):
            way = former._way_of_defending
            action = replace(
                action,
                dodge=way == "dodge",
                parry=way == "parry",
                defense_pool=former.defense_pool,
                undefended=former.undefended,
            )
        unsaid = [name for name in ("defense", "damage") if getattr(self, name) is None]
        successes = {name: getattr(former, name) for name in unsaid if not (name == "defense" and self.undefended)}
        return replace(action, **{name: given for name, given in successes.items() if isinstance(given, int)})

    @property
    def _way_of_defending(self) -> Defense | None:
        """The defense that the action names, if any. Defense faces with no defense or pool named mean a dodge."""
        only_faces = self.defense_pool is None and isinstance(self.defense, tuple)
        return "parry" if self.parry else "dodge" if self.dodge or only_faces else None

    def decide(self, ruling: Ruling) -> None:
        attacker, target = ruling.able(self.who, "attack"), ruling.in_play(self.target)
        profile = attack_profile(ruling.rules, self.weapon, self.maneuvers)
        weapon, sure = profile.weapon, ruling.cannot_be_missed(target.id)
        _check_attack(ruling, attacker, target, weapon)
        severity = severity_of(ruling, weapon, target.id, self.heal)
        left = self._roll_attack(ruling, attacker, profile, sure=sure) - self._roll_defense(ruling, target)
        hit = left > 0 or sure
        ruling.emit(Attacked(self.who, hit, ruling.in_a_fight(self.who)))
        count_an_action(ruling, self.who)
        if not hit:
            self._miss(ruling, attacker, profile, severity)
            return
        levels = self._roll_damage(ruling, attacker, profile, max(0, left - 1))
        landed = strike(ruling, target.id, severity, levels, self._roll_soak(ruling, weapon, severity), heal=self.heal)
        if weapon.stakes:
            resolve_stake(ruling, target.id, landed)
        _daze(ruling, ruling[target.id], landed)

    def _attack_terms(self, ruling: Ruling, attacker: Character, profile: AttackProfile) -> PoolTerms:
        weapon = profile.weapon
        assert weapon.ability != "none"
        if self.pool is not None:
            return nonzero_terms(("pool", self.pool))
        attribute = strength(attacker) if weapon.attribute == "strength" else dexterity(attacker)
        more = ("weapon", weapon.accuracy), ("maneuver", profile.accuracy), ("bonus", self.attack_bonus)
        return with_wound_penalty(ruling.rules, attacker, *attribute, trait_term(attacker, weapon.ability), *more)

    def _roll_attack(self, ruling: Ruling, attacker: Character, profile: AttackProfile, *, sure: bool) -> int:
        terms = self._attack_terms(ruling, attacker, profile)
        pool = max(0, total(terms))
        thrown = ruling.throw(self.who, "attack", self.roll, pool)
        # An attack with no dice misses, so Willpower would buy nothing.
        bought = self.willpower and (bool(thrown) or (thrown == 0 and pool > 0))
        return ruling.tally(
            self.who,
            "attack",
            thrown,
            pool,
            self.difficulty or profile.difficulty,
            specialty=self.attack_specialty,
            automatic=buy_a_success(ruling, self.who) if bought else 0,
            potence=attacker.potence_successes(thrown) if profile.weapon.attribute == "strength" else 0,
            sure=sure,
            terms=terms,
        ).successes

    def _roll_defense(self, ruling: Ruling, target: Character) -> int:
        """Roll the defense that the action asks for or the target has declared, and return its successes, or 0."""
        unsaid = not (self.dodge or self.parry or self.undefended) and self.defense_pool is None
        if ruling.first_hearing and unsaid and target.turn.defense:
            ruling.remember(defense=target.turn.defense)
        way = ruling.added.defense or self._way_of_defending
        if not (way or self.defended):
            if ruling.first_hearing and self.defense_difficulty:
                remedy = "Leave out {defense-difficulty}, or give {dodge} or {parry}."
                raise BadInput("No defense is rolled here.", "conflicting_fields", remedy)
            return 0
        if self.defense_pool is not None:
            terms = nonzero_terms(("pool", self.defense_pool))
        else:
            terms = defense_terms(ruling.rules, target, way) if way else ()
        pool = max(0, total(terms)) if terms else None
        thrown = ruling.throw(target.id, "defense", self.defense, pool)
        count_an_action(ruling, target.id)
        difficulty = self.defense_difficulty or ruling.rules.difficulty.defense
        return ruling.tally(target.id, "defense", thrown, pool, difficulty, terms=terms).successes

    def _damage_terms(self, ruling: Ruling, attacker: Character, profile: AttackProfile, extra: int) -> PoolTerms:
        more = ("maneuver", profile.damage), ("extra successes", extra), ("bonus", self.damage_bonus)
        terms = (("weapon", profile.weapon.dice), *more)
        return (
            with_wound_penalty(ruling.rules, attacker, *strength(attacker), *terms)
            if profile.weapon.strength
            else nonzero_terms(*terms)
        )

    def _roll_damage(self, ruling: Ruling, attacker: Character, profile: AttackProfile, extra: int) -> int:
        terms = self._damage_terms(ruling, attacker, profile, extra)
        pool = max(1, total(terms))
        thrown = ruling.throw(self.who, "damage", self.damage, pool)
        automatic = attacker.potence_successes(thrown) if profile.weapon.strength else 0
        difficulty = ruling.rules.difficulty.damage
        return ruling.tally(
            self.who, "damage", thrown, pool, difficulty, can_botch=False, automatic=automatic, terms=terms
        ).successes

    def _roll_soak(self, ruling: Ruling, weapon: Weapon, severity: Severity) -> int:
        rules, who = ruling.rules, self.target
        pool = self.soak_pool(ruling, who, severity, armored=weapon.armor)
        traits = (*soak_terms(rules, ruling[who], severity, armored=weapon.armor), ("bonus", self.bonus))
        terms = nonzero_terms(*traits, ("wounds", pool - total(traits))) if pool else ()
        thrown = self.throw_soak(ruling, who, severity, pool)
        return self.score_soak(ruling, who, thrown, pool, rules.difficulty.soak, terms=terms).successes

    def _miss(self, ruling: Ruling, attacker: Character, profile: AttackProfile, severity: Severity) -> None:
        """Record a miss, and store dice for the damage and the soak without scoring them."""
        soak = None if self.soak == "roll" else self.soak
        # A correction may yet turn the miss into a hit, and only the first hearing can throw dice.
        if self.damage is None:
            pool = max(1, total(self._damage_terms(ruling, attacker, profile, 0)))
            ruling.throw(self.who, "damage", None, min(pool, MAX_DICE))
        if soak is None:
            pool = self.soak_pool(ruling, self.target, severity, armored=profile.weapon.armor)
            ruling.throw(self.target, "soak", None, min(pool, MAX_DICE))
        unused = [name for name, given in (("damage", self.damage), ("soak", soak)) if given is not None]
        left_out = f", so no {either(unused)} is rolled, and what was given is left out" if unused else ""
        ruling.emit(NothingHappened(self.target, NOT_HIT + left_out))


def elsewhere(attacker: str, target: str) -> Refusal:
    """Return the refusal of an attack on a target in another scene. The arguments are names."""
    cause = f"{target} is in another scene than {attacker}."
    return Refusal(cause, "elsewhere", "Move one of them first, with `join`.", name=target)


def _check_attack(ruling: Ruling, attacker: Character, target: Character, weapon: Weapon) -> None:
    if attacker.id == target.id:
        raise Refusal(f"{target.name} cannot attack themselves.", "same_character", "Use `damage`.", name=target.name)
    if ruling.first_hearing and attacker.scene != target.scene:
        raise elsewhere(attacker.name, target.name)
    if weapon.stakes:
        require_unstaked(target)


def _daze(ruling: Ruling, target: Character, landed: int) -> None:
    """Daze a target in a fight if the levels that `landed` exceed their Stamina plus their kind's toughness."""
    turns = ruling.rules.dazed_turns
    hard = landed > target.rating("stamina") + target.kind(ruling.rules).toughness
    if not (hard and turns and ruling.in_a_fight(target.id)) or target.dead:
        return
    held = next((condition for condition in target.conditions if fold(condition) == DAZED), None)
    effect = target.effect(held) if held else None
    # Never cut short a longer daze, such as one that the Storyteller gave.
    if held is None or (effect and 0 < effect.turns <= turns):
        ruling.emit(ConditionGained(target.id, held or DAZED, True, turns, effect.gives if effect else ()))


class Defend(CharacterAction, frozen=True, tag="defend"):
    """Declares a defense for the rest of the turn, which meets any attack that names no defense of its own."""

    defense: Literal["dodge", "parry", "none"] = "dodge"

    def decide(self, ruling: Ruling) -> None:
        defender = ruling.able(self.who, "defend")
        if not ruling.in_a_fight(self.who):
            raise Refusal(f"{defender.name} is in no fight.", "no_fight", name=defender.name)
        ruling.emit(DefenseDeclared(self.who, None if self.defense == "none" else self.defense))


def defense_terms(rules: Rules, defender: Character, defense: Defense) -> PoolTerms:
    """Return the pool for a dodge or a parry. A defender who cannot act has no dice."""
    if not defender.can_act:
        return nonzero_terms(("helpless", 0))
    return with_wound_penalty(
        rules, defender, *dexterity(defender), trait_term(defender, "melee" if defense == "parry" else "athletics")
    )


def count_an_action(ruling: Ruling, who: str) -> None:
    """Count an attack or a defense among the character's actions in this turn. The older rules count none."""
    if ruling.in_a_fight(who) and ruling[who].can_act and not ruling.added.older_rules:
        ruling.emit(Acted(who))
