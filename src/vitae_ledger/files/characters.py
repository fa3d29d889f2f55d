"""Importing a character file: telling the formats apart, and fitting the file to the chronicle."""

from __future__ import annotations

import re
from pathlib import PurePath
from typing import TYPE_CHECKING, Unpack

from msgspec.structs import asdict

from vitae_ledger import BadInput, Handle, Import, NeedsConfirmation, Outcome, Refusal, Rules
from vitae_ledger.files.reading import NAMELESS, Source, located, name_of, read_bytes, read_text
from vitae_ledger.ledger.limits import MAX_NAME
from vitae_ledger.ledger.remedies import Advice
from vitae_ledger.recording.options import OptionValues
from vitae_ledger.text import plain

if TYPE_CHECKING:
    from vitae_ledger.files.found import Found

_AS_A_ROSTER = "Put the characters in a spreadsheet with a column called Name, and save it as CSV."
# How each starts, what it is, and what to do. Zipped and other binary files are refused as no text.
_OTHER_FORMATS = (
    (r"(<.*)?<grapevine\b|\x04GVB", "a Grapevine file", _AS_A_ROSTER),
    (r"<(\?xml|!doctype|!--|html|table)|<\w+[^<>]*>\s*<\w", "XML or a web page", _AS_A_ROSTER),
    (r"%PDF-|\{\\rtf", "a document", _AS_A_ROSTER),
    (r'\{"vitae_export"', "a whole chronicle", "Take it in with `restore`."),
    (r"(#[^\n]*\n\s*)*+extends *=", "a rules file", "Load it with `rules FILE`."),
)


class ImportOutcome(Outcome, frozen=True, kw_only=True):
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
    from vitae_ledger.files.fitting import fitted, with_remedy_for_a_file

    if not chronicle.sees_everything:
        raise Refusal("Only a Storyteller can import characters.", "not_allowed")
    called = name_of(source, name)
    data = read_bytes(source, called)
    _refuse_other_formats(data, called)
    text = read_text(data, name=called, encoding=encoding, yes=options.get("yes", False))
    found = _parsed(text, called, chronicle.rules)
    file_name = "" if called == NAMELESS else plain(PurePath(called).name)[:MAX_NAME]

    def record() -> ImportOutcome:
        sheets, remarks = fitted(found, chronicle, update=update)

        def reported(outcome: Outcome) -> ImportOutcome:
            read = [str(listing) for listing in found.listings.values()]
            return ImportOutcome(**asdict(outcome), read=read, passed_over=[*found.passed_over, *remarks])

        try:
            return reported(chronicle.record(Import(sheets, file_name, update), **options))
        except NeedsConfirmation as question:
            question.preview = reported(question.preview)
            raise

    try:
        return chronicle.atomically(record)
    except Refusal as refusal:
        raise with_remedy_for_a_file(refusal, found) from None


def _refuse_other_formats(data: bytes, name: str) -> None:
    """Before the file is decoded, so that nobody is asked about the letters of a file that cannot be read."""
    # Without its zero bytes and its byte-order mark, text in UTF-16 starts as any other does.
    start = data[:2_000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n").decode("latin-1")
    for pattern, what, remedy in _OTHER_FORMATS:
        if re.match(pattern, start, re.IGNORECASE | re.DOTALL):
            raise BadInput(f"{name} is {what}, and not a CSV roster or a Foundry actor.", "other_format", remedy)


def _parsed(text: str, name: str, rules: Rules) -> Found:
    from vitae_ledger.files.foundry import read_actors
    from vitae_ledger.files.roster import read_roster

    if not text.strip():
        raise BadInput(f"{name} is empty.")
    is_json = re.match(r"\s*+(?:\[\s*+)?\{", text) or name.lower().endswith(".json")
    with located(name):
        return read_actors(text, rules) if is_json else read_roster(text, rules)
