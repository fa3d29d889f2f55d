"""The fields of a sheet, which `add` and `set` take."""

from typing import Any

from msgspec.structs import asdict

from vitae_ledger.ledger.catalogue.fields import Field, FieldKind
from vitae_ledger.ledger.catalogue.values import parse_number
from vitae_ledger.ledger.rules.state import Traits

_USUAL = asdict(Traits(""))
_RATINGS = (
    "generation humanity stamina fortitude strength appearance courage self-control willpower armor "
    "dexterity wits celerity potence brawl melee firearms athletics armor-penalty"
)


def _trait(name: str, kind: FieldKind, help: str, **settings: Any) -> Field:
    return Field(name, kind, help, sets=f"traits.{name.replace('-', '_')}", **settings)


def _outright(name: str, meaning: str) -> Field:
    return _trait(
        name, "text", meaning, shown_as="N|none", parse=lambda t: None if t.lower() == "none" else parse_number(t)
    )


def _boxes(text: str) -> list[str]:
    return [box for box in text.lower().replace(",", " ").split() if box != "none"]


TRAITS = (
    _trait("kind", "choice", "A vampire, on adding.", choices=("vampire", "ghoul", "mortal"), table="kinds"),
    *(_trait(name, "number", f"{_USUAL[name.replace('-', '_')]}, on adding.") for name in _RATINGS.split()),
    _trait("path", "text", "A Path, whose rating goes in Humanity.", shown_as="NAME"),
    _outright("max-blood", "The pool, outright, or what a mortal's body holds."),
    _outright("per-turn", "Blood a turn, outright."),
    _outright("embraced", "The year."),
    _trait("boxes", "text", "A track of just these, and Incapacitated.", shown_as="LEVELS|none", parse=_boxes),
    _trait("extra-boxes", "text", "Like bruised,hurt.", shown_as="LEVELS|none", parse=_boxes),
    _trait("player", "seat", "Who plays them."),
    _trait("npc", "toggle", "An NPC is closed and offstage, unless set otherwise.", opposite="pc"),
    _trait("secret", "toggle", "A secret character is hidden from players.", opposite="public"),
    _trait("open", "toggle", "Players see an open sheet whole, and a closed one from outside.", opposite="closed"),
    _trait("offstage", "toggle", "The offstage feed and heal by themselves.", opposite="onstage"),
)
