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
from vitae_ledger.cli.web.transport.routes import Work, route
from vitae_ledger.scripts import record_batch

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
        reaches_back = reaches_back or (form.command == "night" and "in" in form.values)
        if reaches_back and request.visitor.storyteller:
            return Work.CORRECTING
    return Work.RECORDING


@route("GET ready", Work.RECORDING, "seats")
def ready(request: Request) -> Answer:
    """A page that can record asks as it opens, so that its first tap need not wait for a worker to start."""
    return {"head": request.handle().entries}


@route("POST record", _record_work, "seats")
def record(request: Request) -> Answer:
    form, viewer = request.body(Form), request.handle()
    values, scene = _resolve_scene(viewer, form.command, form.values)
    action, options = forms.read(form.command, values)
    if action == Undo() and viewer.sees_everything:
        action = undo_groups.undo(request.chronicle())
    # A tap whose question is put again, as after a reload, keeps its dice. The library ignores a player's seed.
    options |= {"author": request.author, "key": form.key, "seed": form.key, "confirmed": form.confirmed}
    given = Options(**options)
    tonight = scene == "tonight" and CATALOGUE[form.command].back_dated and not given.back_dated
    try:
        done = request.record(lambda: viewer.submit(action, given, careful=not form.approves), tonight=tonight)
    except Refusal as refusal:
        # It is tried all the same, since it may have been saved before the scene ended.
        if scene == "ended" and not given.back_dated and refusal.code != "key_reused":
            raise Refusal("The scene that it was meant for has ended.", "scene_ended") from None
        raise
    undo_groups.remember(request.chronicle(), [done])
    return {"outcome": answers.outcome(done)}


@route("POST corrections", Work.CORRECTING, "storytellers")
def several_corrections(request: Request) -> Answer:
    asked = request.body(Gathered)
    viewer, chronicle = request.as_a_storyteller()
    read = (forms.read(step.command, _resolve_scene(viewer, step.command, step.values)[0]) for step in asked.steps)
    steps = [(action, Options(**options, author=request.author)) for action, options in read]
    outcomes = record_batch(viewer, steps, key=asked.key, confirmed=asked.confirmed)
    undo_groups.remember(chronicle, outcomes)
    return answers.several(outcomes)


@route("POST command", Work.CORRECTING, "storytellers")
def command(request: Request) -> Answer:
    line = request.body(Line)
    viewer, chronicle = request.as_a_storyteller()
    done = request.record(
        lambda: run_typed(viewer, line.command, author=request.author, confirmed=line.confirmed, key=line.key)
    )
    if not isinstance(done, Outcome):
        return {"text": done}
    undo_groups.remember(chronicle, [done])
    return {"outcome": answers.outcome(done)}


def _resolve_scene(
    viewer: Handle, name: str, values: dict[str, Any]
) -> tuple[dict[str, Any], Literal["tonight", "past", "ended"]]:
    """A form's values as they are to be recorded, and what has become of the scene that they name by its id."""
    field = "end" if values.get("end") else "in"
    meant, command = values.get(field), CATALOGUE.get(name)
    if not (command and isinstance(meant, str) and meant.startswith(by_id(""))):
        return values, "tonight"
    side = next((side for side in viewer.status().scenes if by_id(side.id) == meant), None)
    if side is None or side.past:
        return values, "past" if side else "ended"
    # Tonight a character acts wherever they are, and may feed from someone who is elsewhere.
    acts_anywhere = command.takes_a_character and all(one.name != field for one in command.fields)
    return values | ({field: None} if acts_anywhere else {}), "tonight"
