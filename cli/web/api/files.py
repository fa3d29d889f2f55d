"""The routes that upload and download files, and the one that verifies the chronicle."""

import datetime
import re
from pathlib import Path
from secrets import token_hex
from tempfile import NamedTemporaryFile, gettempdir
from typing import BinaryIO, cast

import msgspec
from msgspec import Struct

from vitae_ledger import ChangeRules, files
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Key, Request
from vitae_ledger.cli.web.transport.results import RouteResult
from vitae_ledger.cli.web.transport.routes import WorkerKind, route
from vitae_ledger.text import fold
from vitae_ledger.wording.characters import left_out_of_all


class UploadQuery(Struct, frozen=True):
    """The query that comes with an uploaded file."""

    name: str = "the file"
    update: bool = False
    encoding: str | None = None
    key: Key | None = None
    confirmed: str | None = None


class VerifyBody(Struct, frozen=True, forbid_unknown_fields=True):
    seal: str | None = None


@route("POST rules-file", WorkerKind.LONG_WORK, "storytellers", upload=files.MAX_FILE_BYTES)
def load_rules(request: Request) -> Answer:
    """Change the rules to those of an uploaded file."""
    params = request.query(UploadQuery)
    handle = request.storyteller_handle()
    action = ChangeRules(files.read_rules(request.data, name=params.name, encoding=params.encoding))
    outcome = request.record(
        lambda: handle.record(action, author=request.author, key=params.key, confirmed=params.confirmed)
    )
    return {"outcome": answers.outcome(outcome)}


@route("POST import", WorkerKind.LONG_WORK, "storytellers", upload=files.MAX_FILE_BYTES)
def import_characters(request: Request) -> Answer:
    params = request.query(UploadQuery)
    handle = request.storyteller_handle()
    options = msgspec.structs.asdict(params)
    outcome = request.record(lambda: files.import_characters(handle, request.data, author=request.author, **options))
    return {"outcome": answers.outcome(outcome)}


@route("GET export", WorkerKind.LONG_WORK, "storytellers")
def export(request: Request) -> RouteResult:
    chronicle = request.storyteller_chronicle()
    with NamedTemporaryFile(prefix="vitae-export-", delete=False) as file:
        try:
            chronicle.export(cast(BinaryIO, file))
        except BaseException:
            file.close()
            Path(file.name).unlink()
            raise
    return RouteResult(Path(file.name), download=_file_name(chronicle.title, ".jsonl"))


@route("GET backup", WorkerKind.LONG_WORK, "storytellers")
def backup(request: Request) -> RouteResult:
    chronicle = request.storyteller_chronicle()
    path = Path(gettempdir(), f"vitae-backup-{token_hex(8)}")
    with files.stored_copy(request.ref.location, chronicle.id) as copy:
        files.write_copy(copy, path)
    return RouteResult(path, download=_file_name(chronicle.title, f"-{datetime.date.today()}.vitae"))


@route("GET download/rules", WorkerKind.LIVE, "storytellers")
def download_rules(request: Request) -> RouteResult:
    handle = request.storyteller_handle()
    return RouteResult(files.rules_toml(handle.rules).encode(), download=_file_name(handle.title, "-rules.toml"))


@route("GET download/roster", WorkerKind.LIVE, "storytellers")
def download_roster(request: Request) -> RouteResult:
    handle = request.storyteller_handle()
    return RouteResult(files.roster_csv(handle.status()).encode(), download=_file_name(handle.title, "-roster.csv"))


@route("GET left-out", WorkerKind.LOOKUPS, "storytellers")
def left_out(request: Request) -> Answer:
    """List what a downloaded roster would leave out, for each character who has any such thing."""
    handle = request.storyteller_handle()
    found = files.left_out(handle)
    return {"left_out": found, "note": left_out_of_all(len(found))}


@route("GET download/macro", WorkerKind.LIVE, "storytellers")
def download_macro(request: Request) -> RouteResult:
    handle = request.storyteller_handle()
    return RouteResult(
        files.foundry_macro(handle.status()).encode(), download=_file_name(handle.title, "-foundry-macro.txt")
    )


def _file_name(title: str, ending: str) -> str:
    """Return a download's file name, made of the chronicle's title in plain letters and `ending`."""
    return ("-".join(re.findall("[a-z0-9]+", fold(title))) or "chronicle") + ending


@route("POST verify", WorkerKind.LONG_WORK, "storytellers")
def verify(request: Request) -> Answer:
    """Verify the chronicle, against an earlier seal if one is given, and return its number of entries and its seal."""
    earlier = request.body(VerifyBody).seal
    chronicle = request.storyteller_chronicle()
    entries, seal = chronicle.verify(earlier)
    return {"entries": entries, "seal": seal}
