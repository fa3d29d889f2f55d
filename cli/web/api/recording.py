"""The routes that record: a form or a button, several corrections at once, and the command box."""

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
    """A form as it was filled in: its command, and its values by field name."""

    command: str
    values: dict[str, Any] = {}


class RecordBody(FilledForm, frozen=True, forbid_unknown_fields=True):
    key: Key | None = None
    confirmed: str | None = None
    # Set for a defense against a request. Its dice fall at once, as at any approval, so it has no preview.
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
    """Pick the worker for long work if a Storyteller's form may rewrite the past, so that no tap waits behind it."""
    with suppress(BadInput):
        form = request.body(RecordBody)
        reaches_back = form.command in _CORRECTING_COMMANDS or any(map(form.values.get, (*_BACK_DATING_FIELDS, "end")))
        reaches_back = reaches_back or (form.command == "night" and "in" in form.values)
        if reaches_back and request.visitor.storyteller:
            return WorkerKind.LONG_WORK
    return WorkerKind.TAPS


@route("GET ready", WorkerKind.TAPS, "seats")
def warm_up(request: Request) -> Answer:
    """Start the worker for taps. A page that can record asks this as it opens, so that its first tap is quick."""
    return {"head": request.handle().entries}


@route("POST record", _worker_for_record, "seats")
def record(request: Request) -> Answer:
    """Record one form's or button's action, and return its outcome.

    A Storyteller's undo that names no entry takes back all that the last tap recorded.
    """
    form, handle = request.body(RecordBody), request.handle()
    values, scene = _resolve_scene(handle, form.command, form.values)
    action, options = forms.read(form.command, values)
    if action == Undo() and handle.sees_everything:
        action = undo_groups.undo_newest(request.chronicle())
    # The key is also the seed, so a tap keeps its dice if it is previewed again. The library ignores a player's seed.
    options |= {"author": request.author, "key": form.key, "seed": form.key, "confirmed": form.confirmed}
    submit_options = Options(**options)
    tonight = scene == "tonight" and CATALOGUE[form.command].back_dated and not submit_options.back_dated
    try:
        outcome = request.record(
            lambda: handle.submit(action, submit_options, careful=not form.approves), tonight=tonight
        )
    except Refusal as refusal:
        # A tap for an ended scene is still submitted, since it may have been saved before the scene ended.
        if scene == "ended" and not submit_options.back_dated and refusal.code != "key_reused":
            raise Refusal("The scene that it was meant for has ended.", "scene_ended") from None
        raise
    undo_groups.remember(request.chronicle(), [outcome])
    return {"outcome": answers.outcome(outcome)}


@route("POST corrections", WorkerKind.LONG_WORK, "storytellers")
def several_corrections(request: Request) -> Answer:
    """Record several forms as one batch, with one preview."""
    params = request.body(CorrectionsBody)
    handle = request.storyteller_handle()
    read = (forms.read(step.command, _resolve_scene(handle, step.command, step.values)[0]) for step in params.steps)
    steps = [(action, Options(**options, author=request.author)) for action, options in read]
    outcomes = record_batch(handle, steps, key=params.key, confirmed=params.confirmed)
    undo_groups.remember(request.chronicle(), outcomes)
    return answers.batch(outcomes)


@route("POST command", WorkerKind.LONG_WORK, "storytellers")
def command(request: Request) -> Answer:
    """Run a line from the command box, and return its outcome, or its text if it was a question."""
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
    """Look up the side scene that a form names by its id, and return the values to record and the scene's state.

    The state is "tonight" also for a form that names no scene by id.
    """
    field = "end" if values.get("end") else "in"
    scene_id, command = values.get(field), CATALOGUE.get(name)
    if not (command and isinstance(scene_id, str) and scene_id.startswith(by_id(""))):
        return values, "tonight"
    side = next((side for side in handle.status().scenes if by_id(side.id) == scene_id), None)
    if side is None or side.past:
        return values, "past" if side else "ended"
    # Tonight a character acts wherever they are, and may feed from someone elsewhere, so the scene is dropped.
    acts_anywhere = command.takes_a_character and all(one.name != field for one in command.fields)
    return values | ({field: None} if acts_anywhere else {}), "tonight"
