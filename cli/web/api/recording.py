"""The routes that record: a form or a button, several corrections at once, the command box and the table's disputes."""

from contextlib import suppress
from typing import Annotated, Any

from msgspec import Meta, Struct

from vitae_ledger import (
    BadInput,
    Options,
    Outcome,
)
from vitae_ledger.cli.terminal.command_box import run_typed
from vitae_ledger.cli.web.api.disputes import SharedDispute
from vitae_ledger.cli.web.markup import answers, forms
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Key, Rejected, Request
from vitae_ledger.cli.web.transport.routes import Routes, Work
from vitae_ledger.scripts import record_batch

routes = Routes()

MOST_GATHERED = 50
_PLACINGS = {"replace", "after", "on"}
_REACH_BACK = {"undo", "redo", "overturn", "reveal", "hide"}


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    """A form: its command, and its values by field name."""

    command: str
    values: dict[str, Any] = {}


class Form(Step, frozen=True, forbid_unknown_fields=True):
    key: Key | None = None
    confirmed: str | None = None
    # A defense against a request: its dice fall at once, as at any approval, so it has no preview.
    approves: bool = False


class Gathered(Struct, frozen=True, forbid_unknown_fields=True):
    steps: Annotated[list[Step], Meta(min_length=1, max_length=MOST_GATHERED)]
    key: Key
    confirmed: str | None = None


class Line(Struct, frozen=True, forbid_unknown_fields=True):
    command: str
    key: Key | None = None
    confirmed: str | None = None


def _record_work(request: Request) -> Work:
    """A Storyteller's correction can reach back through the whole chronicle, and a tap must not wait behind it."""
    with suppress(BadInput):
        form = request.body(Form)
        reaches_back = form.command in _REACH_BACK or any(map(form.values.get, (*_PLACINGS, "end")))
        if reaches_back and request.visitor.storyteller:
            return Work.CORRECTING
    return Work.RECORDING


@routes.add("GET ready", Work.RECORDING, "seats")
def ready(request: Request) -> Answer:
    """A page that can record asks as it opens, so that its first tap need not wait for a worker to start."""
    return {"head": request.handle().entries}


@routes.add("POST record", _record_work, "seats")
def record(request: Request) -> Answer:
    form = request.body(Form)
    action, options = forms.read(form.command, form.values)
    # A tap whose question is put again, as after a reload, keeps its dice. The library ignores a player's seed.
    options |= {"author": request.author, "key": form.key, "seed": form.key, "confirmed": form.confirmed}
    viewer, given = request.handle(), Options(**options)
    return {"outcome": answers.outcome(request.record(lambda: viewer.submit(action, given, careful=not form.approves)))}


@routes.add("POST corrections", Work.CORRECTING, "storytellers")
def several_corrections(request: Request) -> Answer:
    asked = request.body(Gathered)
    viewer, _ = request.as_a_storyteller()
    read = (forms.read(step.command, step.values) for step in asked.steps)
    steps = [(action, Options(**options, author=request.author)) for action, options in read]
    outcomes = record_batch(viewer, steps, key=asked.key, confirmed=asked.confirmed)
    return {"outcomes": list(map(answers.outcome, outcomes))}


@routes.add("POST command", Work.CORRECTING, "storytellers")
def command(request: Request) -> Answer:
    line = request.body(Line)
    viewer, _ = request.as_a_storyteller()
    done = request.record(
        lambda: run_typed(viewer, line.command, author=request.author, confirmed=line.confirmed, key=line.key)
    )
    return {"outcome": answers.outcome(done)} if isinstance(done, Outcome) else {"text": done}


@routes.add("POST dispute", Work.RECORDING, "anyone")
def dispute(request: Request) -> Answer:
    if not request.visitor.shares_a_link:
        raise Rejected(403, "This link signs its own disputes, on the Dispute form.")
    raised, table = request.body(SharedDispute), request.handle()
    return {"entry": request.record(lambda: raised.record(table)).entry}
