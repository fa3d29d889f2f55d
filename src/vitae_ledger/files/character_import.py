"""Importing characters from a file: telling its format, and fitting what it says to the chronicle."""

import re
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Unpack

from msgspec.structs import asdict

from vitae_ledger import BadInput, CharacterView, Handle, Import, NeedsConfirmation, Outcome, Refusal, Rules, Sheet
from vitae_ledger.files import cells
from vitae_ledger.files.file_io import NAMELESS, Source, located, name_of, read_bytes, read_text
from vitae_ledger.files.foundry import read_actors
from vitae_ledger.files.parsed import ParsedCharacter, ParsedFile
from vitae_ledger.files.roster import COLUMNS, column_title, read_roster
from vitae_ledger.ledger.errors import Advice, Terms
from vitae_ledger.ledger.limits import MAX_NAME
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.state import SHEET_TEXTS
from vitae_ledger.recording.options import OptionValues
from vitae_ledger.text import plain

_AS_A_ROSTER = "Put the characters in a spreadsheet with a column called Name, and save it as CSV."
# Each format's opening bytes, its name, and the remedy. Zipped and other binary files are refused later, as no text.
_OTHER_FORMATS = (
    (r"(<.*)?<grapevine\b|\x04GVB", "a Grapevine file", _AS_A_ROSTER),
    (r"<(\?xml|!doctype|!--|html|table)|<\w+[^<>]*>\s*<\w", "XML or a web page", _AS_A_ROSTER),
    (r"%PDF-|\{\\rtf", "a document", _AS_A_ROSTER),
    (r'\{"vitae_export"', "a whole chronicle", "Take it in with `restore`."),
    (r"(#[^\n]*\n\s*)*+extends *=", "a rules file", "Load it with `rules FILE`."),
)


class ImportOutcome(Outcome, frozen=True, kw_only=True):
    """The outcome of an import, with what was read from the file and what was passed over."""

    read: list[str]  # A line for each character.
    passed_over: list[Advice]


def import_characters(
    chronicle: Handle,
    source: Source,
    *,
    name: str = "",
    update: bool = False,
    encoding: str | None = None,
    **options: Unpack[OptionValues],
) -> ImportOutcome:
    """Record a CSV roster or Foundry actors as one entry. `options` are those of `Chronicle.record`.

    `name` is what the entry and any error call the file. `encoding` and `yes` are as for `read_text`.
    """
    if not chronicle.sees_everything:
        raise Refusal("Only a Storyteller can import characters.", "not_allowed")
    called = name_of(source, name)
    data = read_bytes(source, called)
    _refuse_other_formats(data, called)
    text = read_text(data, name=called, encoding=encoding, yes=options.get("yes", False))
    parsed = _parse(text, called, chronicle.rules)
    file_name = "" if called == NAMELESS else plain(PurePath(called).name)[:MAX_NAME]

    def record() -> ImportOutcome:
        sheets, remarks = _sheets_to_record(parsed, chronicle, update=update)

        def reported(outcome: Outcome) -> ImportOutcome:
            read = [str(character) for character in parsed.characters.values()]
            return ImportOutcome(**asdict(outcome), read=read, passed_over=[*parsed.passed_over, *remarks])

        try:
            return reported(chronicle.record(Import(sheets, file_name, update), **options))
        except NeedsConfirmation as question:
            question.preview = reported(question.preview)
            raise

    try:
        return chronicle.atomically(record)
    except Refusal as refusal:
        raise _with_remedy_for_a_file(refusal, parsed) from None


def _refuse_other_formats(data: bytes, name: str) -> None:
    """Raise `BadInput` for a known format that holds no characters to import, such as a PDF or a rules file.

    It looks at bytes, so that nobody is asked about the encoding of a file that cannot be imported anyway.
    """
    # Without its zero bytes and its byte-order mark, text in UTF-16 starts as any other does.
    start = data[:2_000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n").decode("latin-1")
    for pattern, what, remedy in _OTHER_FORMATS:
        if re.match(pattern, start, re.IGNORECASE | re.DOTALL):
            raise BadInput(f"{name} is {what}, and not a CSV roster or a Foundry actor.", "other_format", remedy)


def _parse(text: str, name: str, rules: Rules) -> ParsedFile:
    if not text.strip():
        raise BadInput(f"{name} is empty.")
    is_json = re.match(r"\s*+(?:\[\s*+)?\{", text) or name.lower().endswith(".json")
    with located(name):
        return read_actors(text, rules) if is_json else read_roster(text, rules)


def _sheets_to_record(parsed: ParsedFile, chronicle: Handle, *, update: bool) -> tuple[tuple[Sheet, ...], list[Advice]]:
    """Return the sheets to import into this chronicle, and a remark for each pool that had to be enlarged."""
    characters = list(parsed.characters.values())
    if not update and not parsed.from_foundry:
        return tuple(character.sheet() for character in characters), []
    if update:
        # A roster shows a name's control characters as escapes.
        names = {fold(plain(name)): name for name in chronicle.names if plain(name) != name}
        characters = [replace(one, name=names[key]) if key in names else one for key, one in parsed.characters.items()]
    # A full pool, and the wounds that a file leaves alone, depend on the chronicle. A dry run finds them.
    traits_only = tuple(Sheet(character.name, character.traits) for character in characters)
    dry_run = chronicle.record(Import(traits_only, update=True), dry_run=True)
    before, after = (
        {fold(view.name): view for view in views if isinstance(view, CharacterView)}
        for views in (dry_run.before, dry_run.characters)
    )
    sheets, remarks = [], []
    for character in characters:
        known, view = before.get(fold(character.name)), after[fold(character.name)]
        values: dict[str, Any] = dict(character.values) | (_unchanged_texts(character, known) if known else {})
        # Foundry's own maximum is not to be trusted, and its export has no other way to give one.
        if parsed.from_foundry and (blood := values.get("blood", 0)) > view.max_blood:
            values["max_blood"] = blood
            remark = f"The pool of {view.max_blood}, for {view.name}: it is now {blood}, to hold the actor's blood."
            remarks.append(Advice(remark, "Change it with `set NAME {max-blood} N`."))
        as_fitted = character if values == character.values else replace(character, values=values)
        sheets.append(as_fitted.sheet(view if known else None))
    return tuple(sheets), remarks


def _unchanged_texts(character: ParsedCharacter, known: CharacterView) -> dict[str, str]:
    """Return the known character's texts that the file repeats, so that an update keeps them exactly.

    Writing a cell tidies spaces and escapes control characters, which must not count as a change.
    """
    stored = {key: getattr(known.traits, key) for key in SHEET_TEXTS}
    return {key: text for key, text in stored.items() if text and character.values.get(key) == cells.tidy(plain(text))}


def _with_remedy_for_a_file(refusal: Refusal, parsed: ParsedFile) -> Refusal:
    """Return the refusal with a remedy that fits a file, if the original remedy names options of `add`."""
    keys = [field.replace("-", "_") for field in refusal.fields]
    if not keys or not set(keys) <= set(COLUMNS):
        return refusal
    if not parsed.from_foundry:
        remedy = Terms(field=lambda field: f"'{column_title(field.replace('-', '_'))}'").word(refusal.remedy)
        remedy += " That is a column of the roster." if len(keys) == 1 else " Those are columns of the roster."
    elif "per_turn" in keys:
        row = f"generations.{refusal.facts.get('generation', 'N')}"
        remedy = f"Give it one with `rules {{set}} {row}.pool=N {{set}} {row}.per_turn=N`, and import again."
    else:
        remedy = "Correct the actor in Foundry, and export it again."
    return Refusal(refusal.cause, refusal.code, remedy, **refusal.facts)
