"""The actions that run the chronicle itself: starting it, changing its rules, and taking notes."""

from typing import Any, Self

from msgspec.structs import replace

from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.limits import Key, Name, Text, check_date
from vitae_ledger.ledger.rules.blood.collapse import collapse_if_spent
from vitae_ledger.ledger.rules.events import TABLE, ChronicleBegan, Noted, RulesChanged
from vitae_ledger.ledger.rules.overrides import overridden
from vitae_ledger.ledger.rules.people.traits import cut_to_fit
from vitae_ledger.ledger.rules.ruling import Action, Finder, Ruling
from vitae_ledger.ledger.rules.settings import Rules


class Init(Action, frozen=True, tag="init"):
    """Starts a chronicle, as its first entry. The date and the rules come from the state in which it is decided."""

    title: Name

    def decide(self, ruling: Ruling) -> None:
        check_date(ruling.tonight)
        ruling.emit(ChronicleBegan(TABLE, ruling.tonight, ruling.rules))


class ChangeRules(Action, frozen=True, tag="rules"):
    """Changes the rules from now on. `rules` replaces them all, and `settings` only the keys that it names."""

    rules: Rules | None = None
    settings: dict[str, Any] = {}

    reads_each_character = True
    reads_the_roster = True

    def decide(self, ruling: Ruling) -> None:
        ruling.rules = overridden(self.rules or ruling.rules, self.settings, catch_slips=ruling.first_hearing)
        ruling.emit(RulesChanged(TABLE, ruling.rules))
        for who in list(ruling.state.characters):
            cut_to_fit(ruling, who)
            collapse_if_spent(ruling, who, "hunger")


class Note(Action, frozen=True, tag="note"):
    """Puts text on the record, optionally `about` a character."""

    text: Text
    about: Key | None = None

    @property
    def subjects(self) -> tuple[str, ...]:
        return () if self.about is None else (self.about,)

    def check(self) -> None:
        if not self.text.strip():
            raise BadInput("A note cannot be empty.", "empty_text")

    def bound(self, find: Finder) -> Self:
        return self if self.about is None else replace(self, about=find(self.about))

    def decide(self, ruling: Ruling) -> None:
        ruling.emit(Noted(TABLE if self.about is None else ruling[self.about].id))
