"""The fields of a sheet, which `add` and `set` take. They are made from the declarations of the traits."""

from typing import Any

from vitae_ledger.ledger.catalogue.fields import Field
from vitae_ledger.ledger.catalogue.values import parse_number
from vitae_ledger.ledger.rules.state import DECLARED, Declared


def _number_or_none(text: str) -> int | None:
    return None if text.lower() == "none" else parse_number(text)


def _boxes(text: str) -> list[str]:
    return [box for box in text.lower().replace(",", " ").split() if box != "none"]


# How a trait is typed, by what it holds. Help lists the traits in this order.
_TYPED_AS: dict[str, dict[str, Any]] = {
    "row": {"kind": "choice", "choices": ("vampire", "ghoul", "mortal"), "table": "kinds"},
    "rating": {"kind": "number"},
    "text": {"shown_as": "NAME"},
    "number": {"shown_as": "N|none", "parse": _number_or_none},
    "boxes": {"shown_as": "LEVELS|none", "parse": _boxes},
    "player": {"kind": "seat"},
    "switch": {"kind": "toggle"},
}


def _field(key: str, trait: Declared, typed_as: dict[str, Any]) -> Field:
    help = trait.about.help or (f"{trait.default}, on adding." if trait.holds == "rating" else "")
    return Field(key.replace("_", "-"), help=help, sets=f"traits.{key}", opposite=trait.about.opposite, **typed_as)


TRAITS = tuple(
    _field(key, trait, typed_as)
    for way, typed_as in _TYPED_AS.items()
    for key, trait in DECLARED.items()
    if way == (key if key == "player" else trait.holds)
)
