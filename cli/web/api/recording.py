"""The routes that record: a form or a button, several corrections at once, the command box and the table's disputes."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from vitae_ledger import (
    CATALOGUE,
    BadInput,
    Handle,
    Options,
    Outcome,
    Refusal,
    Undo,
    by_id,
)
from vitae_ledger.cli.terminal.command_box import run_typed
from vitae_ledger.cli.web.api import undo_groups
from vitae_ledger.cli.web.markup import answers, forms
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Key, Request
from vitae_ledger.cli.web.transport.routes import WorkerKind, route
from vitae_ledger.scripts import record_batch

MOST_CORRECTIONS = 50
_BACK_DATING_FIELDS = {"replace", "after", "on"}
_CORRECTING_COMMANDS = {"undo", "redo", "overturn", "reveal", "hide"}


class FilledForm(Struct, frozen=True, forbid_unknown_fields=True):
    """A form: its command, and its values by field name."""

    command: str
    values: dict[str, Any] = {}


class RecordBody(FilledForm, frozen=True, forbid_unknown_fields=True):
    key: Key | None = None
    confirmed: str | None = None
    # A defense against a request: its dice fall at once, as at any approval, so it has no preview.
    approves: bool = False


class CorrectionsBody(Struct, frozen=True, forbid_unknown_fields=True):
    steps: Annotated[list[FilledForm], Meta(min_length=1, max_length=MOST_CORRECTIONS)]
    key: Key
    confirmed: str | None = None


class CommandBody(Struct, frozen=True, forbid_unknown_fields=True):
    command: str
    key: Key | None = None
    confirmed: str | None = None


def _worker_for_record(request: Request) -> WorkerKind:
    """A Storyteller's correction can reach back through the whole chronicle, and a tap must not wait behind it."""
    with suppress(BadInput):
        form = request.body(RecordBody)
        reaches_back = form.command in _CORRECTING_COMMANDS or any(map(form.values.get, (*_BACK_DATING_FIELDS, "end")))
        reaches_back = reaches_back or (form.command == "night" and "in" in form.values)
        if reaches_back and request.visitor.storyteller:
            return WorkerKind.LONG_WORK
    return WorkerKind.TAPS


@route("GET ready", WorkerKind.TAPS, "seats")
def warm_up(request: Request) -> Answer:
    """A page that can record asks as it opens, so that its first tap need not wait for a worker to start."""
    return {"head": request.handle().entries}


@route("POST record", _worker_for_record, "seats")
def record(request: Request) -> Answer:
    form, handle = request.body(RecordBody), request.handle()
    values, scene = _resolve_scene(handle, form.command, form.values)
    action, options = forms.read(form.command, values)
    if action == Undo() and handle.sees_everything:
        action = undo_groups.undo_newest(request.chronicle())
    # A tap whose question is put again, as after a reload, keeps its dice. The library ignores a player's seed.
    options |= {"author": request.author, "key": form.key, "seed": form.key, "confirmed": form.confirmed}
    submit_options = Options(**options)
    tonight = scene == "tonight" and CATALOGUE[form.command].back_dated and not submit_options.back_dated
    try:
        outcome = request.record(
            lambda: handle.submit(action, submit_options, careful=not form.approves), tonight=tonight
        )
    except Refusal as refusal:
        # It is tried all the same, since it may have been saved before the scene ended.
        if scene == "ended" and not submit_options.back_dated and refusal.code != "key_reused":
            raise Refusal("The scene that it was meant for has ended.", "scene_ended") from None
        raise
    undo_groups.remember(request.chronicle(), [outcome])
    return {"outcome": answers.outcome(outcome)}


@route("POST corrections", WorkerKind.LONG_WORK, "storytellers")
def several_corrections(request: Request) -> Answer:
    params = request.body(CorrectionsBody)
    handle = request.storyteller_handle()
    read = (forms.read(step.command, _resolve_scene(handle, step.command, step.values)[0]) for step in params.steps)
    steps = [(action, Options(**options, author=request.author)) for action, options in read]
    outcomes = record_batch(handle, steps, key=params.key, confirmed=params.confirmed)
    undo_groups.remember(request.chronicle(), outcomes)
    return answers.batch(outcomes)


@route("POST command", WorkerKind.LONG_WORK, "storytellers")
def command(request: Request) -> Answer:
    line = request.body(CommandBody)
    handle = request.storyteller_handle()
    outcome = request.record(
        lambda: run_typed(handle, line.command, author=request.author, confirmed=line.confirmed, key=line.key)
    )
    if not isinstance(outcome, Outcome):
        return {"text": outcome}
    undo_groups.remember(request.chronicle(), [outcome])
    return {"outcome": answers.outcome(outcome)}


def _resolve_scene(
    handle: Handle, name: str, values: dict[str, Any]
) -> tuple[dict[str, Any], Literal["tonight", "past", "ended"]]:
    """A form's values as they are to be recorded, and what has become of the scene that they name by its id."""
    field = "end" if values.get("end") else "in"
    scene_id, command = values.get(field), CATALOGUE.get(name)
    if not (command and isinstance(scene_id, str) and scene_id.startswith(by_id(""))):
        return values, "tonight"
    side = next((side for side in handle.status().scenes if by_id(side.id) == scene_id), None)
    if side is None or side.past:
        return values, "past" if side else "ended"
    # Tonight a character acts wherever they are, and may feed from someone who is elsewhere.
    acts_anywhere = command.takes_a_character and all(one.name != field for one in command.fields)
    return values | ({field: None} if acts_anywhere else {}), "tonight"
