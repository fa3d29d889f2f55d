"""What a character file means in one chronicle: its rules, and those who are already there."""

from dataclasses import replace
from typing import Any

from vitae_ledger import CharacterView, Handle, Import, Refusal, Sheet
from vitae_ledger.files import cells, columns
from vitae_ledger.files.found import Found, Listing
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.remedies import Advice, Terms
from vitae_ledger.ledger.rules.state import SHEET_TEXTS
from vitae_ledger.text import plain


def fitted(found: Found, chronicle: Handle, *, update: bool) -> tuple[tuple[Sheet, ...], list[Advice]]:
    """The sheets to record, and remarks on any that differ from the file."""
    listings = list(found.listings.values())
    if not update and not found.from_foundry:
        return tuple(listing.sheet() for listing in listings), []
    if update:
        # A roster shows a name's control characters as escapes.
        names = {fold(plain(name)): name for name in chronicle.names if plain(name) != name}
        listings = [replace(one, name=names[key]) if key in names else one for key, one in found.listings.items()]
    # A full pool, and the wounds that a file leaves alone, depend on the chronicle. A dry run finds them.
    traits_only = tuple(Sheet(listing.name, listing.traits) for listing in listings)
    trial = chronicle.record(Import(traits_only, update=True), dry_run=True)
    before, after = (
        {fold(view.name): view for view in views if isinstance(view, CharacterView)}
        for views in (trial.before, trial.characters)
    )
    sheets, remarks = [], []
    for listing in listings:
        known, view = before.get(fold(listing.name)), after[fold(listing.name)]
        values: dict[str, Any] = dict(listing.values) | (_same_text(listing, known) if known else {})
        # Foundry's own maximum is not to be trusted, and its export has no other way to give one.
        if found.from_foundry and (blood := values.get("blood", 0)) > view.max_blood:
            values["max_blood"] = blood
            remark = f"The pool of {view.max_blood}, for {view.name}: it is now {blood}, to hold the actor's blood."
            remarks.append(Advice(remark, "Change it with `set NAME {max-blood} N`."))
        as_fitted = listing if values == listing.values else replace(listing, values=values)
        sheets.append(as_fitted.sheet(view if known else None))
    return tuple(sheets), remarks


def _same_text(listing: Listing, known: CharacterView) -> dict[str, str]:
    """Text that differs from the chronicle's only as a cell must, in spaces and escapes, is no change."""
    held = {key: getattr(known.traits, key) for key in SHEET_TEXTS}
    return {key: text for key, text in held.items() if text and listing.values.get(key) == cells.tidy(plain(text))}


def with_remedy_for_a_file(refusal: Refusal, found: Found) -> Refusal:
    """The rules name options of `add`, which an import does not have."""
    keys = [field.replace("-", "_") for field in refusal.fields]
    if not keys or not set(keys) <= set(columns.WRITTEN):
        return refusal
    if not found.from_foundry:
        remedy = Terms(field=lambda field: f"'{columns.title(field.replace('-', '_'))}'").word(refusal.remedy)
        remedy += " That is a column of the roster." if len(keys) == 1 else " Those are columns of the roster."
    elif "per_turn" in keys:
        row = f"generations.{refusal.facts.get('generation', 'N')}"
        remedy = f"Give it one with `rules {{set}} {row}.pool=N {{set}} {row}.per_turn=N`, and import again."
    else:
        remedy = "Correct the actor in Foundry, and export it again."
    return Refusal(refusal.cause, refusal.code, remedy, **refusal.facts)
