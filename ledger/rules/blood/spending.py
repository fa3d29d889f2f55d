"""Spending blood and Willpower, and regaining Willpower."""

import re
from typing import Literal

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.limits import Count, Text
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import (
    BloodSpent,
    Buffed,
    NothingHappened,
    PowerUsed,
    Purpose,
    SuccessBought,
    WillpowerRegained,
    WillpowerSpent,
)
from vitae_ledger.ledger.rules.ruling import CharacterAction, Ruling
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Attribute, Character, State

_HEALING: tuple[Purpose, ...] = ("healing", "rest", "mending")
_MAX_DOTS = 10


def require_blood_pool(ruling: Ruling, who: str) -> Character:
    """Return the character, and refuse one who is dead or has no blood pool."""
    character = ruling.in_play(who)
    if not character.has_a_pool(ruling.rules):
        raise Refusal(
            f"{character.name} is a {character.traits.kind}, and has no blood pool.",
            "no_blood_pool",
            "They heal with time and `treat`, or by another's power with `heal {free}`.",
            name=character.name,
        )
    return character


def left_this_turn(state: State, character: Character) -> int | None:
    """Return how much more blood the turn's limit lets the character spend, or None outside a fight."""
    if not state.clock.turn_in(character.scene):
        return None
    return max(0, character.blood_pool(state.rules).per_turn - character.spent_this_turn)


def spendable(state: State, character: Character) -> int:
    """Return the most blood that the character can spend now, given both their pool and the turn's limit."""
    usable = max(0, character.blood - character.blood_pool(state.rules).reserve)
    left = left_this_turn(state, character)
    return usable if left is None else min(usable, left)


def pay_blood(
    ruling: Ruling,
    who: str,
    points: int,
    purpose: Purpose,
    *,
    up_to_available: bool = False,
    beyond_the_limit: bool = False,
) -> None:
    """Spend `points` of the character's blood, or refuse with the reason that they cannot.

    `up_to_available` spends as much of `points` as the pool has, whatever the turn's limit. `beyond_the_limit` makes
    the payment exempt from that limit.
    """
    payer = require_blood_pool(ruling, who)
    name = payer.name
    if payer.staked:
        raise Refusal(f"{name} is staked, and can spend no blood.", "staked", "`unstake` them first.", name=name)
    if payer.torpor and purpose != "awakening":
        raise Refusal(f"{name} is in torpor.", "in_torpor", "They can spend blood only to `awaken`.", name=name)
    if payer.incapacitated and not payer.torpor and purpose not in _HEALING:
        raise Refusal(f"{name} is Incapacitated.", "incapacitated", "They can spend blood only to `heal`.", name=name)
    pool = payer.blood_pool(ruling.rules)
    reserve = 0 if purpose == "awakening" else pool.reserve
    usable = max(0, payer.blood - reserve)
    left = None if beyond_the_limit or up_to_available else left_this_turn(ruling.state, payer)
    if up_to_available:
        points = min(points, usable)
    if points > usable:
        kept = f", and thin blood keeps the last {reserve} for the night and Awakening" if reserve else ""
        raise Refusal(
            f"That takes {points} blood. {name} has {payer.blood}{kept}.",
            "not_enough_blood",
            "Spend less, or `feed` them first.",
            name=name,
            needed=points,
            available=usable,
        )
    if left is not None and points > left:
        move_on = "`turn {in} TITLE`" if payer.scene else "`turn` or `scene`"
        lift = " {over-limit} lifts the limit." if purpose == "power" else ""
        raise Refusal(
            f"That takes {points} blood. {name} can spend {pool.per_turn} a turn, and has {left} left in this one.",
            "over_the_turn_limit",
            f"Spend less, or move on with {move_on}.{lift}",
            name=name,
            needed=points,
            available=left,
        )
    ruling.emit(BloodSpent(who, points, purpose, beyond_the_limit))


def pay_willpower(ruling: Ruling, who: str, points: int) -> None:
    """Spend `points` of the character's Willpower, or refuse with the reason that they cannot."""
    payer = ruling.in_play(who)
    if payer.torpor:
        raise Refusal(
            f"{payer.name} is in torpor, and can spend no Willpower.",
            "in_torpor",
            "They must `awaken` first.",
            name=payer.name,
        )
    if points > payer.willpower:
        raise Refusal(
            f"That takes {points} Willpower, and {payer.name} has {payer.willpower}.",
            "not_enough_willpower",
            "`regain` restores it.",
            name=payer.name,
            needed=points,
            available=payer.willpower,
        )
    if points:
        ruling.emit(WillpowerSpent(who, points))


def buy_a_success(ruling: Ruling, who: str) -> int:
    """Spend a point of Willpower on a roll, at most once in a turn of a fight. Return the successes that it adds."""
    if ruling.first_hearing and ruling[who].turn.bought_a_success and ruling.in_a_fight(who):
        name = ruling[who].name
        cause = f"{name} has bought a success with Willpower in this turn already."
        raise Refusal(cause, "willpower_once_a_turn", "Leave out {willpower}, or wait for the next turn.", name=name)
    pay_willpower(ruling, who, 1)
    # Under the older rules, the purchase is not counted towards the limit of one a turn.
    if ruling.in_a_fight(who) and not ruling.added.older_rules:
        ruling.emit(SuccessBought(who))
    return 1


def _contains_word(text: str, word: str) -> bool:
    """Whether `text` has `word` as a whole word. Any non-letter ends a word, so "Celerity3" contains "Celerity"."""
    return re.search(rf"(?<![^\W\d_]){re.escape(fold(word))}(?![^\W\d_])", fold(text)) is not None


class Spend(CharacterAction, frozen=True, tag="spend"):
    """Spends blood or Willpower. `over_limit` lifts the turn's limit on blood.

    In a fight, some words in `purpose` switch on a power for the rest of the turn: "Celerity" or "Potence" with blood,
    and "pain" or "ignore wounds" with Willpower.
    """

    points: Count
    resource: Literal["blood", "willpower"] = "blood"
    purpose: Text = ""
    over_limit: bool = False

    def decide(self, ruling: Ruling) -> None:
        if self.resource == "willpower":
            pay_willpower(ruling, self.who, self.points)
            used = PowerUsed(self.who, ignores_wounds=self._is_for("pain", "ignore wounds"))
        else:
            beyond = self.over_limit or self._is_for(*ruling.rules.beyond_the_limit)
            # Whatever a correction does to the pool or the turn, the power was used, and the pool pays what it can.
            again = not ruling.first_hearing
            pay_blood(ruling, self.who, self.points, "power", up_to_available=again, beyond_the_limit=beyond)
            used = PowerUsed(self.who, self._actions_bought(ruling), self._is_for("potence"))
        if used == PowerUsed(self.who):
            return
        if ruling.in_a_fight(self.who):
            ruling.emit(used)
        elif used.potence or used.ignores_wounds:
            ruling.emit(NothingHappened(self.who, "is in no fight, so no later roll is changed"))

    def _actions_bought(self, ruling: Ruling) -> int:
        """Return the extra actions that this spend buys: one for each point spent on Celerity in a fight, or else 0.

        Blood past the dots left in this turn is refused. With `over_limit`, or in a correction, it buys nothing.
        """
        if not (self._is_for("celerity") and ruling.in_a_fight(self.who)):
            return 0
        payer = ruling[self.who]
        # Under the older rules, every point buys an action, whatever the rating.
        if self.points <= (left := payer.celerity_left) or ruling.added.older_rules:
            return self.points
        dots = payer.rating("celerity")
        if ruling.first_hearing and not self.over_limit:
            more = f"only {left}" if left else "no"
            allows = f"Celerity {dots}, and can spend {more} more blood on it in this turn" if dots else "no Celerity"
            remedy = f"{'Spend less. ' if left else ''}{{over-limit}} lets the blood be spent, but it buys no action."
            raise Refusal(f"{payer.name} has {allows}.", "over_celerity", remedy, name=payer.name, available=left)
        ruling.emit(NothingHappened(self.who, f"gets no action for {self.points - left} of it, past Celerity {dots}"))
        return left

    def _is_for(self, *words: str) -> bool:
        return bool(self.purpose) and any(_contains_word(self.purpose, word) for word in words)


class Regain(CharacterAction, frozen=True, tag="regain"):
    """Regains Willpower points, up to the rating."""

    points: Count

    def decide(self, ruling: Ruling) -> None:
        character = ruling.in_play(self.who)
        ruling.emit(WillpowerRegained(self.who, min(self.points, character.traits.willpower - character.willpower)))


def _trait_limit(rules: Rules, character: Character) -> int:
    """Return the highest rating that the character's generation allows. The living count as the last generation."""
    rows = [int(generation) for generation in rules.trait_limits]
    generation = character.traits.generation if character.vampire else max(rows)
    return rules.trait_limits[str(min(rows, key=lambda row: abs(row - generation)))]


class Buff(CharacterAction, frozen=True, tag="buff"):
    """Raises an attribute by one dot for each point of blood, until the scene ends.

    `over_limit` allows dots past the generation's limit.
    """

    attribute: Attribute
    points: Count
    over_limit: bool = False

    def decide(self, ruling: Ruling) -> None:
        character = require_blood_pool(ruling, self.who)
        name, title = character.name, self.attribute.title()
        pay_blood(ruling, self.who, self.points, "buff")
        dots = getattr(character.traits, self.attribute) + character.buff(self.attribute) + self.points
        lasting = _MAX_DOTS if self.attribute == "dexterity" else _trait_limit(ruling.rules, character) + 1
        if ruling.first_hearing and dots > _MAX_DOTS:
            raise Refusal(
                f"That takes {name}'s {title} to {dots}, and nothing passes {_MAX_DOTS}.",
                "over_maximum",
                "Buy fewer dots.",
                name=name,
                limit=_MAX_DOTS,
            )
        if ruling.first_hearing and dots > lasting and not self.over_limit:
            raise Refusal(
                f"That takes {name}'s {title} to {dots}, and dots past {lasting} last only three turns.",
                "over_the_trait_limit",
                "Buy fewer dots, or give {over-limit}.",
                name=name,
                limit=lasting,
            )
        ruling.emit(Buffed(self.who, self.attribute, self.points))
        if dots > lasting:
            ruling.emit(NothingHappened(self.who, f"dots past {lasting} last only three turns, for the table to count"))
