"""Every command that a line can hold: the catalogue's, those that use files, and the questions."""

import datetime
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any

from msgspec import Struct

from vitae_ledger.answers import Outcome, SeatView
from vitae_ledger.ledger.catalogue.actions import CATALOGUE
from vitae_ledger.ledger.catalogue.fields import Command, Field, argument
from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.overrides import PRESETS, preset
from vitae_ledger.ledger.rules.people.table import ChangeRules
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.library.chronicle import Chronicle
from vitae_ledger.recording.options import check_author
from vitae_ledger.scripts.caller import Caller
from vitae_ledger.scripts.line_command import CONSENT, ENCODING, NOT_ON_THE_PAGE, FileField, LineCommand, line_command
from vitae_ledger.scripts.questions import QUESTIONS

_KEEPING = "Keeping the ledger"


class Sealed(Struct, frozen=True):
    entries: int
    seal: str


class Link(Struct, frozen=True):
    name: str
    # To put after the server's address.
    path: str
    # The id of its chronicle.
    chronicle: str = ""


def _record(caller: Caller, action: Action, **options: Any) -> Outcome:
    return caller.handle.record(action, **caller.options(options))


def _recording(listed: Command) -> LineCommand:
    fields = (*listed.fields, *listed.short_fields, *listed.options, *CONSENT)
    return LineCommand(listed.name, listed.task, listed.help, listed.example, fields, _record, listed=listed)


def _rules_named(caller: Caller, source: str, encoding: str | None, options: dict[str, Any]) -> Rules:
    if fold(source) in PRESETS:
        return preset(source)
    if caller.venue == "page":
        raise BadInput(f"The command box reads no files. The presets are {' and '.join(PRESETS)}.")
    from vitae_ledger import files

    caller.check_is_a_storyteller()
    return files.read_rules(source, encoding=encoding, yes=caller.options(options)["yes"])


@line_command(
    "Starting out",
    CATALOGUE["init"].example,
    argument("title", "text", "The chronicle's name."),
    Field("date", "date", "The first night. Today, by default."),
    FileField("rules", help="v20, by default.", sets="source", shown_as="v20|house|FILE"),
    ENCODING,
    *CATALOGUE["init"].options,
    *CONSENT,
    venues=("terminal", "script"),
)
def _init(
    caller: Caller,
    title: str,
    date: datetime.date | None = None,
    source: str = "v20",
    encoding: str | None = None,
    **options: Any,
) -> Outcome:
    """Start a chronicle, and its ledger if there is none."""
    ledger, rules = caller.ledger, _rules_named(caller, source, encoding, options)
    options.pop("yes", None)
    check_author(caller.seat, options.get("author"))
    options.setdefault("author", caller.seat or caller.author)
    return ledger.begin(title, date=date, rules=rules, **options)


@line_command(
    "Starting out",
    CATALOGUE["rules"].example,
    FileField("source", help="v20, house, or a TOML file.", positional=True, shown_as="PRESET|FILE"),
    Field("set", help="Change one key, like fire.torch=6.", sets="settings", repeated=True, shown_as="KEY=VALUE"),
    ENCODING,
    *CATALOGUE["rules"].options,
    *CONSENT,
)
def _rules(
    caller: Caller,
    source: str | None = None,
    settings: tuple[str, ...] = (),
    encoding: str | None = None,
    **options: Any,
) -> Rules | Outcome:
    """Print the rules in force as TOML, or change them from now on.

    A preset (v20 or house) or a file replaces everything, and --set only the keys that it names.
    """
    from vitae_ledger import files

    if source is None and not settings:
        if options.keys() & {"replace", "after", "on"}:
            raise BadInput("", "missing_field", "Name the rules to put there: a preset, a file or {set}.")
        return caller.handle.rules
    whole = None if source is None else _rules_named(caller, source, encoding, options)
    return _record(caller, ChangeRules(whole, files.parse_settings(settings)), **options)


@line_command(
    "Characters",
    CATALOGUE["import"].example,
    FileField("file", help="An actor's JSON, or a CSV roster.", positional=True, required=True),
    Field("update", "flag", "Bring characters who are already here into line with the file."),
    ENCODING,
    *CATALOGUE["import"].options,
    *CONSENT,
    venues=NOT_ON_THE_PAGE,
)
def _import(caller: Caller, file: str, **options: Any) -> Outcome:
    """Add characters from a Foundry VTT actor export or a CSV roster.

    A roster's columns are Name, any options of `add`, and Bashing, Lethal and Aggravated. An empty cell is
    the default. With --update, a column that is absent leaves its value alone.
    """
    from vitae_ledger import files

    caller.check_is_a_storyteller()
    return files.import_characters(caller.handle, file, **caller.options(options))


@line_command("Players", "seats")
def _seats(caller: Caller) -> list[SeatView]:
    """List the seats, and each player's characters."""
    return caller.handle.seats()


@line_command("Players", "link Ana", argument("name", "seat", "The person."), venues=NOT_ON_THE_PAGE)
def _link(caller: Caller, name: str) -> Link:
    """Make a seat's own link to the page, and end its older one."""
    return Link(name, f"/{caller.chronicle.link(name)}/", caller.chronicle.id)


@line_command(
    _KEEPING,
    "verify",
    Field("seal", help="Also prove that this earlier seal is part of the history.", shown_as="HASH"),
    venues=NOT_ON_THE_PAGE,
)
def _verify(caller: Caller, seal: str | None = None) -> Sealed:
    """Check the hash chain, snapshots and projections; print the seal."""
    return Sealed(*caller.chronicle.verify(seal))


@line_command(_KEEPING, "rebuild", venues=NOT_ON_THE_PAGE)
def _rebuild(caller: Caller) -> int:
    """Make the projections and snapshots anew from the entries."""
    return caller.chronicle.rebuild()


@line_command(
    _KEEPING,
    "export chicago.jsonl",
    FileField("file", help="Where to write it. The output, by default.", positional=True),
    Field("yes", "flag", "Write over FILE even if it is not an earlier export of this chronicle."),
    venues=NOT_ON_THE_PAGE,
)
def _export(caller: Caller, file: str = "-", yes: bool = False) -> Sealed | Chronicle:
    """Write the whole chronicle as JSON Lines, to FILE or the output."""
    from vitae_ledger import files

    chronicle, path = caller.chronicle, Path(file)
    if file == "-":
        if caller.venue == "script":
            raise BadInput("In a script, `export` needs a FILE.", "missing_field")
        # The output is the front end's to write.
        return chronicle
    files.check_apart(str(caller.ledger), path)
    files.check_target(chronicle, path, overwrite=yes or caller.yes)
    if caller.what_if:
        return Sealed(chronicle.entries, chronicle.seal)
    with nullcontext(caller.until_saved) if caller.until_saved else ExitStack() as until_saved:
        return Sealed(*until_saved.enter_context(files.writing(chronicle, path)))


COMMANDS = {
    command.name: command
    for command in (
        *(_init, _rules),
        *(_recording(listed) for listed in CATALOGUE.values() if not listed.from_file),
        *(_import, _seats, _link),
        *QUESTIONS,
        *(_verify, _rebuild, _export),
    )
}
