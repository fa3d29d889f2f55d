"""What a worker sends back: an answer, a download, or a failure as this visitor may hear of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

import msgspec

from vitae_ledger import NeedsConfirmation, StorageError, VitaeError
from vitae_ledger.cli.settings import Settings
from vitae_ledger.cli.web.markup import answers, labels
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.reach.state import Choice
from vitae_ledger.cli.web.shelf import Place
from vitae_ledger.cli.web.transport.access import Visitor
from vitae_ledger.cli.web.transport.requests import Rejected
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.files import AmbiguousText
from vitae_ledger.scripts import BatchNeedsConfirmation

_STATUS = {"usage": 400, "confirm": 409, "refused": 422, "storage": 503}


@dataclass(frozen=True)
class Reply:
    # A path is a temporary file, which is removed once it is sent.
    content: bytes | Path
    status: int = 200
    # The name to save it under. With none, it is JSON.
    download: str | None = None
    # What the server is to change in its site, of which a worker has only a copy.
    then: Callable[[Site], None] | None = None
    # The location of a ledger. The server is to close it everywhere, and then ask again.
    needs_closed: str | None = None
    # The server is to back up and quit, and to answer with how that went.
    quits: Literal["anyway", "if backed up"] | None = None
    # The server is to change its reach to this, and to answer with how that went.
    reach: Choice | None = None
    # Its worker's process has taken much memory, which only ending it gives back.
    bloated: bool = False


def json_reply(answer: Answer, status: int = 200) -> Reply:
    """The answer may hold the library's views."""
    return Reply(msgspec.json.encode({"ok": status == 200} | answer), status)


def as_reply(answer: Answer | Reply) -> Reply:
    return answer if isinstance(answer, Reply) else json_reply(answer)


def opening(place: Place, chronicle_id: str, kept: Settings, answer: Answer | None = None) -> Reply:
    """The Storyteller's link to a chronicle, whose settings are these from now on."""
    reply = json_reply({"token": kept.storyteller_token} | (answer or {}))
    return replace(reply, then=partial(Site.open, place=place, chronicle_id=chronicle_id, kept=kept))


def failure(error: VitaeError | Rejected, visitor: Visitor) -> Reply:
    if isinstance(error, Rejected):
        return json_reply({"error": "http", "message": error.message}, error.status)
    if isinstance(error, StorageError) and not visitor.host:
        # The real message names the ledger's path or server.
        error = StorageError("The ledger is out of reach. Tell the Storyteller.")
    message, fields = labels.worded(error)
    answer: Answer = {
        "error": error.kind,
        "code": error.code,
        "message": message,
        "fields": fields,
    }
    if error.code == "key_reused":
        answer["entry"] = error.facts["entry"]
    if error.code == "several_chronicles":
        answer["titles"] = error.facts.get("titles")
    if isinstance(error, AmbiguousText):
        answer["samples"] = error.samples
    if isinstance(error, NeedsConfirmation):
        answer["preview"] = answers.preview(error.preview, error.reasons)
    if isinstance(error, BatchNeedsConfirmation):
        answer["preview"] = {"token": error.token} | answers.several(error.previews, asking=True)
    return json_reply(answer, 429 if error.code == "too_fast" else _STATUS[error.kind])
