"""Resisting frenzy and Rötschreck. Successes add up over several rolls, and a failure is a condition for the scene."""

from typing import ClassVar

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.limits import Difficulty
from vitae_ledger.ledger.rules.dice import GivenRoll
from vitae_ledger.ledger.rules.events import ConditionGained, NothingHappened, RollOwed, RollSettled
from vitae_ledger.ledger.rules.ruling import CharacterAction, Ruling
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import FRENZY, ROTSCHRECK, Character


def can_owe(character: Character, roll: str) -> bool:
    """Whether the character can owe this roll: a vampire who is awake, and for Rötschreck not in frenzy."""
    awake = character.vampire and not character.dead and not character.torpor
    return awake and not (roll == ROTSCHRECK and character.frenzied)


def owe(ruling: Ruling, who: str, roll: str, difficulty: int, successes: int = 0) -> None:
    """Make the character owe a `roll`, and add `successes` to any that they have gathered for it."""
    owed = ruling[who].owes(roll)
    gathered = successes + (owed.successes if owed else 0)
    ruling.emit(RollOwed(who, roll, difficulty, gathered, ruling.rules.resist_successes))


def drop_needless_rolls(ruling: Ruling, who: str) -> None:
    """Cancel any roll that the character can no longer owe, as after torpor or death."""
    character = ruling[who]
    for owed in character.owed:
        if not can_owe(character, owed.roll):
            ruling.emit(RollSettled(who, owed.roll))


class Resist(CharacterAction, frozen=True):
    """A roll to resist a condition. The subclass's tag names the command, the owed roll and the condition alike."""

    roll: GivenRoll = None
    difficulty: Difficulty | None = None

    # The display names of the trait that is rolled and of the condition, like "Courage" and "Rötschreck".
    trait: ClassVar[str]
    against: ClassVar[str]

    def pool(self, rules: Rules, vampire: Character) -> int:
        """Return the dice to roll, before `decide` caps them at Humanity."""
        raise NotImplementedError

    def usual_difficulty(self, rules: Rules) -> int:
        """Return the difficulty to use when neither the action nor an owed roll gives one."""
        raise NotImplementedError

    def decide(self, ruling: Ruling) -> None:
        rules, condition = ruling.rules, self.command
        vampire = ruling.vampire(self.who, f"suffer {self.against}", "Record any other fit with `condition`.")
        if ruling.first_hearing and vampire.torpor:
            raise Refusal(f"{vampire.name} is in torpor, and feels nothing.", "in_torpor", name=vampire.name)
        owed = vampire.owes(condition)
        difficulty = self.difficulty or (owed.difficulty if owed else self.usual_difficulty(rules))
        pool = min(self.pool(rules, vampire), vampire.traits.humanity)
        successes = ruling.roll(self.who, self.trait, self.roll, pool, difficulty).successes
        if not successes:
            if not pool:
                ruling.emit(NothingHappened(self.who, f"has no {self.trait} dice left to roll"))
            ruling.emit(RollSettled(self.who, condition))
            ruling.emit(ConditionGained(self.who, condition, for_the_scene=True))
        elif successes + (owed.successes if owed else 0) >= rules.resist_successes:
            ruling.emit(RollSettled(self.who, condition, resisted=True))
        elif can_owe(vampire, condition):
            owe(ruling, self.who, condition, difficulty, successes)


class Frenzy(Resist, frozen=True, tag=FRENZY):
    """A Self-Control roll against frenzy, with no more dice than the vampire has blood."""

    trait, against = "Self-Control", "frenzy"

    def pool(self, rules: Rules, vampire: Character) -> int:
        return min(vampire.dice(rules, FRENZY, vampire.rating("self_control")), vampire.blood)

    def usual_difficulty(self, rules: Rules) -> int:
        return rules.difficulty.frenzy


class Rotschreck(Resist, frozen=True, tag=ROTSCHRECK):
    """A Courage roll against Rötschreck."""

    trait, against = "Courage", "Rötschreck"

    def pool(self, rules: Rules, vampire: Character) -> int:
        return vampire.dice(rules, ROTSCHRECK, vampire.rating("courage"))

    def usual_difficulty(self, rules: Rules) -> int:
        return rules.difficulty.rotschreck


# The conditions that a failed roll gives, each with the action that resists it.
RESISTED_CONDITIONS: dict[str, type[Resist]] = {FRENZY: Frenzy, ROTSCHRECK: Rotschreck}
