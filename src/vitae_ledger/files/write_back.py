"""The characters as they stand, for a spreadsheet or for Foundry VTT."""

import io
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from vitae_ledger import CharacterView, Status
from vitae_ledger.ledger.rules.state import PlainTraits
from vitae_ledger.ledger.rules.track import Track


def _sheets(status: Status) -> list[dict[str, Any]]:
    """The traits and points of those who are in play, and whom the viewer sees whole."""
    return [
        asdict(view.traits)
        | asdict(Track.parse(view.track))
        # A player gets an empty cell for a trait that is hidden, and not its default.
        | {key: None for key in PlainTraits.__struct_fields__ if getattr(view, key) is None}
        | {"blood": view.blood, "willpower_left": view.willpower}
        | {"has_a_pool": view.kind == "vampire" or view.max_blood > 0}
        for view in status.characters
        if isinstance(view, CharacterView) and not view.retired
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
