"""The routes for files, in and out, and for the seal."""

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
from vitae_ledger.cli.web.transport.results import Reply
from vitae_ledger.cli.web.transport.routes import Work, route
from vitae_ledger.text import fold
from vitae_ledger.wording.rosters import left_out_of_all


class Upload(Struct, frozen=True):
    name: str = "the file"
    update: bool = False
    encoding: str | None = None
    key: Key | None = None
    confirmed: str | None = None


class SealCheck(Struct, frozen=True, forbid_unknown_fields=True):
    seal: str | None = None


@route("POST rules-file", Work.CORRECTING, "storytellers", upload=files.MAX_FILE_BYTES)
def load_rules(request: Request) -> Answer:
    asked = request.query(Upload)
    viewer, _ = request.as_a_storyteller()
    action = ChangeRules(files.read_rules(request.data, name=asked.name, encoding=asked.encoding))
    done = request.record(
        lambda: viewer.record(action, author=request.author, key=asked.key, confirmed=asked.confirmed)
    )
    return {"outcome": answers.outcome(done)}


@route("POST import", Work.CORRECTING, "storytellers", upload=files.MAX_FILE_BYTES)
def import_characters(request: Request) -> Answer:
    asked = request.query(Upload)
    viewer, _ = request.as_a_storyteller()
    options = msgspec.structs.asdict(asked)
    done = request.record(lambda: files.import_characters(viewer, request.data, author=request.author, **options))
    return {"outcome": answers.outcome(done)}


@route("GET export", Work.CORRECTING, "storytellers")
def export(request: Request) -> Reply:
    _, chronicle = request.as_a_storyteller()
    with NamedTemporaryFile(prefix="vitae-export-", delete=False) as file:
        try:
            chronicle.export(cast(BinaryIO, file))
        except BaseException:
            file.close()
            Path(file.name).unlink()
            raise
    return Reply(Path(file.name), download=_named(chronicle.title, ".jsonl"))


@route("GET backup", Work.CORRECTING, "storytellers")
def backup(request: Request) -> Reply:
    _, chronicle = request.as_a_storyteller()
    path = Path(gettempdir(), f"vitae-backup-{token_hex(8)}")
    with files.stored_copy(request.place.location, chronicle.id) as copy:
        files.write_copy(copy, path)
    return Reply(path, download=_named(chronicle.title, f"-{datetime.date.today()}.vitae"))


@route("GET download/rules", Work.FOLLOWING, "storytellers")
def download_rules(request: Request) -> Reply:
    viewer, _ = request.as_a_storyteller()
    return Reply(files.rules_toml(viewer.rules).encode(), download=_named(viewer.title, "-rules.toml"))


@route("GET download/roster", Work.FOLLOWING, "storytellers")
def download_roster(request: Request) -> Reply:
    viewer, _ = request.as_a_storyteller()
    return Reply(files.roster_csv(viewer.status()).encode(), download=_named(viewer.title, "-roster.csv"))


@route("GET left-out", Work.LOOKING_UP, "storytellers")
def left_out(request: Request) -> Answer:
    viewer, _ = request.as_a_storyteller()
    found = files.left_out(viewer)
    return {"left_out": found, "note": left_out_of_all(len(found))}


@route("GET download/macro", Work.FOLLOWING, "storytellers")
def download_macro(request: Request) -> Reply:
    viewer, _ = request.as_a_storyteller()
    return Reply(files.foundry_macro(viewer.status()).encode(), download=_named(viewer.title, "-foundry-macro.txt"))


def _named(title: str, ending: str) -> str:
    return ("-".join(re.findall("[a-z0-9]+", fold(title))) or "chronicle") + ending


@route("POST verify", Work.CORRECTING, "storytellers")
def verify(request: Request) -> Answer:
    earlier = request.body(SealCheck).seal
    _, chronicle = request.as_a_storyteller()
    entries, seal = chronicle.verify(earlier)
    return {"entries": entries, "seal": seal}
