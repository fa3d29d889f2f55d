"""The characters as they stand, for a spreadsheet or for Foundry VTT."""

import datetime
import io
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from vitae_ledger import Bond, CharacterView, Handle, Status
from vitae_ledger.ledger.rules.state import PlainTraits
from vitae_ledger.ledger.rules.track import Track


class LeftOut(Struct, frozen=True):
    """What a roster cannot carry of one character: a phrase for each part, and all of it as one line."""

    id: str
    name: str
    parts: list[str]
    text: str


class Roster(str):
    """The text of a roster or a macro, with what it could not carry."""

    left_out: list[LeftOut]


def _written(status: Status) -> list[CharacterView]:
    """Those who are in play, and whom the viewer sees whole."""
    return [view for view in status.characters if isinstance(view, CharacterView) and not view.retired]


def _sheets(status: Status) -> list[dict[str, Any]]:
    """The traits and points of each character who is written."""
    return [
        asdict(view.traits)
        | asdict(Track.parse(view.track))
        # A player gets an empty cell for a trait that is hidden, and not its default.
        | {key: None for key in PlainTraits.__struct_fields__ if getattr(view, key) is None}
        | {"blood": view.blood, "willpower_left": view.willpower}
        | {"has_a_pool": view.kind == "vampire" or view.max_blood > 0}
        for view in _written(status)
    ]


def roster_csv(status: Status) -> str:
    """A roster that an import with `update` reads back with no change."""
    import csv

    from vitae_ledger.files import columns, roster

    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(columns.title, columns.WRITTEN))
    writer.writerows([roster.as_cell(sheet[key]) for key in columns.WRITTEN] for sheet in _sheets(status))
    return output.getvalue()


def foundry_macro(status: Status) -> str:
    """A script macro that sets the wounds, blood and Willpower of each character's actor."""
    import json

    keys = ("name", "kind", "bashing", "lethal", "aggravated", "blood", "willpower_left")
    # A body's blood is no pool, and Foundry does not keep it.
    sheets = [sheet if sheet["has_a_pool"] else sheet | {"blood": None} for sheet in _sheets(status)]
    # JSON in ASCII is a JavaScript literal, whatever a name holds.
    rows = "".join(f"  {json.dumps({key: sheet[key] for key in keys})},\n" for sheet in sheets)
    script = Path(__file__).with_name("macro.js").read_text(encoding="utf-8")
    return f"// From Vitae, on the night of {status.date}.\nconst characters = [\n{rows}];\n\n{script}"


def left_out(chronicle: Handle, status: Status | None = None) -> list[LeftOut]:
    """Each character of whom a roster loses something, as far as this viewer can see. A bond is its thrall's."""
    from vitae_ledger.wording import rosters

    status = status or chronicle.status()
    bonds: dict[str, list[Bond]] = {}
    for bond in chronicle.bonds():
        bonds.setdefault(bond.thrall, []).append(bond)
    nights = chronicle.rules.ghoul_vitae_nights
    fed_until = None if nights == "none" else status.date + datetime.timedelta(nights)
    return [
        LeftOut(view.id, view.name, parts, rosters.left_out_of_one(view.name, parts))
        for view in _written(status)
        if (parts := rosters.not_carried(view, bonds.get(view.name, []), fed_until))
    ]


def write_roster(chronicle: Handle, *, for_foundry: bool = False) -> Roster:
    """The answer of `roster`."""
    status = chronicle.status()
    roster = Roster(foundry_macro(status) if for_foundry else roster_csv(status))
    roster.left_out = left_out(chronicle, status)
    return roster
