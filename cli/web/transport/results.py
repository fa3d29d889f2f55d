"""What a route returns to the server: JSON, a download, or an error in the words that this visitor may hear."""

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
from vitae_ledger.cli.web.reach.state import ReachChoice
from vitae_ledger.cli.web.shelf import ChronicleRef
from vitae_ledger.cli.web.transport.access import Visitor
from vitae_ledger.cli.web.transport.requests import HttpError
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.files import AmbiguousText
from vitae_ledger.scripts import BatchNeedsConfirmation

_STATUS = {"usage": 400, "confirm": 409, "refused": 422, "storage": 503}


@dataclass(frozen=True)
class RouteResult:
    """The content of a response, and anything that the server must do before it responds."""

    # The bytes to send, or a temporary file, which is removed once it is sent.
    content: bytes | Path
    status: int = 200
    # The file name to download the content as. With none, the content is JSON.
    download: str | None = None
    # A change for the server to make to its `Site`, of which a worker has only a copy.
    update_site: Callable[[Site], None] | None = None
    # The location of a ledger. The server is to close it in every process, and then repeat the request.
    needs_closed: str | None = None
    # The server is to back up and quit, and to answer with how that went.
    quits: Literal["anyway", "if backed up"] | None = None
    # The server is to change its reach to this, and to answer with how that went.
    reach: ReachChoice | None = None
    # Whether the worker's process has used much memory, which only ending the process gives back.
    bloated: bool = False


def json_result(answer: Answer, status: int = 200) -> RouteResult:
    """Encode an answer as JSON, with an `ok` key. The answer may hold the library's structs."""
    return RouteResult(msgspec.json.encode({"ok": status == 200} | answer), status)


def as_result(answer: Answer | RouteResult) -> RouteResult:
    return answer if isinstance(answer, RouteResult) else json_result(answer)


def chronicle_opened(
    ref: ChronicleRef, chronicle_id: str, settings: Settings, answer: Answer | None = None
) -> RouteResult:
    """Return a result that carries the Storyteller's token, and makes the server open the chronicle with `settings`."""
    result = json_result({"token": settings.storyteller_token} | (answer or {}))
    return replace(result, update_site=partial(Site.open, ref=ref, chronicle_id=chronicle_id, stored=settings))


def error_result(error: VitaeError | HttpError, visitor: Visitor) -> RouteResult:
    """Return an error as JSON, with its HTTP status. An error that asks for consent carries its preview."""
    if isinstance(error, HttpError):
        return json_result({"error": "http", "message": error.message}, error.status)
    if isinstance(error, StorageError) and not visitor.is_owner:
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
        answer["preview"] = {"token": error.token} | answers.batch(error.previews, asking=True)
    return json_result(answer, 429 if error.code == "too_fast" else _STATUS[error.kind])
