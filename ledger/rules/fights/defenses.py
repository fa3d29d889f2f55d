"""Dodging and parrying, and the actions that a turn counts."""

from typing import Literal

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.rules.events import Acted, DefenseDeclared, Terms
from vitae_ledger.ledger.rules.fights.pools import dexterity, rated, terms_of, wounded
from vitae_ledger.ledger.rules.ruling import CharacterAction, Ruling
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character, Defense


class Defend(CharacterAction, frozen=True, tag="defend"):
    """For the rest of the turn, an attack on them that names no defense meets this one."""

    defense: Literal["dodge", "parry", "none"] = "dodge"

    def decide(self, ruling: Ruling) -> None:
        defender = ruling.able(self.who, "defend")
        if not ruling.in_a_fight(self.who):
            raise Refusal(f"{defender.name} is in no fight.", "no_fight", name=defender.name)
        ruling.emit(DefenseDeclared(self.who, None if self.defense == "none" else self.defense))


def defense_terms(rules: Rules, defender: Character, defense: Defense) -> Terms:
    if not defender.can_act:
        return terms_of(("helpless", 0))
    return wounded(
        rules, defender, *dexterity(defender), rated(defender, "melee" if defense == "parry" else "athletics")
    )


def count_an_action(ruling: Ruling, who: str) -> None:
    if ruling.in_a_fight(who) and ruling[who].can_act and not ruling.added.older_rules:
        ruling.emit(Acted(who))
