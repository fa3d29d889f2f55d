"""Writing the characters out as they stand: as a CSV roster, or as a macro for Foundry VTT."""

import csv
import datetime
import io
import json
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from vitae_ledger import Bond, CharacterView, Handle, Status
from vitae_ledger.files.roster import COLUMNS, as_cell, column_title
from vitae_ledger.ledger.rules.state import PlainTraits
from vitae_ledger.ledger.rules.track import Track
from vitae_ledger.wording.characters import left_out_of_one, not_in_a_roster


class LeftOut(Struct, frozen=True):
    """What a roster cannot carry of one character: a phrase for each of the `parts`, and all as one line of `text`."""

    id: str
    name: str
    parts: list[str]
    text: str


def _exported_characters(status: Status) -> list[CharacterView]:
    """Return the characters who have not retired, and whose whole sheets the viewer sees."""
    return [view for view in status.characters if isinstance(view, CharacterView) and not view.retired]


def _sheets(status: Status) -> list[dict[str, Any]]:
    """Return the traits and points of each exported character, by column key."""
    return [
        asdict(view.traits)
        | asdict(Track.parse(view.track))
        # A player gets an empty cell for a trait that is hidden, and not its default.
        | {key: None for key in PlainTraits.__struct_fields__ if getattr(view, key) is None}
        | {"blood": view.blood, "willpower_left": view.willpower}
        | {"has_a_pool": view.kind == "vampire" or view.max_blood > 0}
        for view in _exported_characters(status)
    ]


def roster_csv(status: Status) -> str:
    """Return the characters as a CSV roster, which an import with `update` reads back with no change."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(column_title, COLUMNS))
    writer.writerows([as_cell(sheet[key]) for key in COLUMNS] for sheet in _sheets(status))
    return output.getvalue()


def foundry_macro(status: Status) -> str:
    """Return a Foundry script macro that sets the wounds, blood and Willpower of each character's actor."""
    keys = ("name", "kind", "bashing", "lethal", "aggravated", "blood", "willpower_left")
    # A body's blood is no pool, and Foundry does not keep it.
    sheets = [sheet if sheet["has_a_pool"] else sheet | {"blood": None} for sheet in _sheets(status)]
    # JSON in ASCII is a JavaScript literal, whatever a name holds.
    rows = "".join(f"  {json.dumps({key: sheet[key] for key in keys})},\n" for sheet in sheets)
    script = Path(__file__).with_name("macro.js").read_text(encoding="utf-8")
    return f"// From Vitae, on the night of {status.date}.\nconst characters = [\n{rows}];\n\n{script}"


def left_out(chronicle: Handle) -> list[LeftOut]:
    """Return what a roster cannot carry of each character, as far as the viewer sees. A bond is under its thrall."""
    status = chronicle.status()
    bonds: dict[str, list[Bond]] = {}
    for bond in chronicle.bonds():
        bonds.setdefault(bond.thrall, []).append(bond)
    nights = chronicle.rules.ghoul_vitae_nights
    fed_until = None if nights == "none" else status.date + datetime.timedelta(nights)
    return [
        LeftOut(view.id, view.name, parts, left_out_of_one(view.name, parts))
        for view in _exported_characters(status)
        if (parts := not_in_a_roster(view, bonds.get(view.name, []), fed_until))
    ]
