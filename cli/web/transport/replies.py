"""What a worker sends back: an answer, a download, or a failure as this visitor may hear of it."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from vitae_ledger import NeedsConfirmation, StorageError, VitaeError
from vitae_ledger.cli.web.markup import answers, labels
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.access import Visitor
from vitae_ledger.cli.web.transport.requests import Rejected
from vitae_ledger.cli.web.transport.settings import Settings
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
    # A chronicle's title, and its settings from now on.
    opens: tuple[str, Settings] | None = None
    # Its worker's process has taken much memory, which only ending it gives back.
    bloated: bool = False


def json_reply(answer: Answer, status: int = 200, opens: tuple[str, Settings] | None = None) -> Reply:
    """The answer may hold the library's views."""
    return Reply(msgspec.json.encode({"ok": status == 200} | answer), status, opens=opens)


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
    if isinstance(error, AmbiguousText):
        answer["samples"] = error.samples
    if isinstance(error, NeedsConfirmation):
        answer["preview"] = answers.outcome(error.preview)
    if isinstance(error, BatchNeedsConfirmation):
        answer["preview"] = {"token": error.token, "outcomes": list(map(answers.outcome, error.previews))}
    return json_reply(answer, 429 if error.code == "too_fast" else _STATUS[error.kind])
