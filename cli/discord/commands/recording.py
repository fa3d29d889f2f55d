"""The commands that record, made from the catalogue, and the previews that wait for an answer."""

from functools import partial
from typing import Any

import discord
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger import (
    CATALOGUE,
    Action,
    Attack,
    Command,
    Dispute,
    Field,
    Handle,
    NeedsConfirmation,
    Refusal,
    Seat,
    by_id,
)
from vitae_ledger.cli.discord import posts
from vitae_ledger.cli.discord.caller import Answer, Caller
from vitae_ledger.cli.discord.commands.slash import USER, SlashCommand
from vitae_ledger.cli.discord.messages import TERMS, Button, Message, said
from vitae_ledger.text import fold
from vitae_ledger.wording import outcomes
from vitae_ledger.wording.lines import Line

_DRY_RUN = Field("dry-run", "flag", "Show what would happen, and ask before recording it.")
# No commands, but buttons that approve an attack with a defense. Each is the attack's field of that name.
DEFENSE_POOL = "defense-pool"
DEFENSES = ("dodge", "parry", DEFENSE_POOL)


def slash_command(listed: Command) -> SlashCommand:
    fields = list(listed.fields)
    if listed.action is Seat:
        fields.insert(1, USER)
    # The seat signs each entry, so there is no author to give.
    fields += [*(field for field in listed.options if field.name != "author"), _DRY_RUN]
    own_character = listed.takes_a_character and listed.players != "never"
    return SlashCommand(listed.name, listed.summary, fields, own_character=own_character)


RECORDING = {name: slash_command(listed) for name, listed in CATALOGUE.items() if not listed.from_file}


class _Preview(Struct):
    command: str
    given: dict[str, Any]
    token: str
    channel: int


def record(
    caller: Caller, name: str, given: dict[str, Any], confirmed: str | None = None, channel: int | None = None
) -> Answer:
    """Call it inside `atomically`, with a `Caller` made there. `channel` is where to post, if that is settled."""
    asked = {key: value for key, value in given.items() if key != _DRY_RUN.name}
    handle, action, options = _prepared(caller, name, asked)
    target = getattr(action, "entry", None)
    # A settlement is posted where the matter was raised, and not where the Storyteller happens to be.
    channel = channel or (target and not isinstance(action, Dispute) and caller.channels.raised_in(target))
    channel = channel or caller.channel
    dry_run = bool(given.get(_DRY_RUN.name))
    try:
        outcome = handle.record(action, **options, dry_run=dry_run, confirmed=confirmed, key=str(caller.interaction.id))
    except NeedsConfirmation as question:
        shown = outcomes.outcome(question.preview, TERMS, asking=True)
        return _ask(caller, _Preview(name, asked, question.preview.token, channel), shown, question.cause)
    if dry_run:
        shown = outcomes.outcome(outcome, TERMS, dry_run=True)
        return _ask(caller, _Preview(name, asked, outcome.token, channel), shown, "A dry run.")
    if outcome.pending or isinstance(action, Dispute):
        caller.channels.keep_raised_in(action.entry if isinstance(action, Dispute) else outcome.entry, channel)
    if outcome.pending:
        caller.channels.keep_unanswered(caller.channels.unanswered() | {outcome.entry})
    private = posts.recorded(outcome)
    if isinstance(action, Seat) and action.discord is None and not _is_bound(caller, action.name):
        private.lines.append(Line("Nobody on Discord holds this seat. Use /seat again, with the option 'user'."))
    # The log would post it a second time, and the Storytellers' channel is not the table.
    public = None if caller.channels.feed_in(channel) else partial(posts.announcement, outcome.entry)
    request = target or options.get("replace")
    if outcome.entries and (request is None or caller.channels.raised_in(request)):
        # `Notices` answers each request in its own channel.
        public = None
    return Answer(private, public, channel, recorded=True)


def _prepared(caller: Caller, name: str, given: dict[str, Any]) -> tuple[Handle, Action, dict[str, Any]]:
    if name in DEFENSES:
        return caller.handle, *_defended(caller, int(given["entry"]), name, given.get("text", ""))
    listed = CATALOGUE[name]
    first_storyteller = listed.action is Seat and given.get("storyteller") and _may_seat_the_first(caller)
    if not first_storyteller:
        caller.seated()
    RECORDING[name].check_complete(given)
    action, options = listed.read({key: value for key, value in given.items() if key != USER.name})
    if isinstance(action, Seat):
        action = replace(action, discord=given.get(USER.name, caller.user if first_storyteller else None))
    if first_storyteller:
        return caller.chronicle, action, options | {"author": caller.interaction.user.name}
    return caller.handle, action, options


def _defended(caller: Caller, request: int, way: str, dice: str) -> tuple[Action, dict[str, Any]]:
    """A player's attack as they asked for it, with a dodge, a parry or so many defense dice."""
    caller.seated()
    if not caller.is_storyteller:
        raise Refusal("Only a Storyteller answers a request.", "not_allowed", "For your own character, use `defend`.")
    asked = caller.handle.show(request).action
    assert isinstance(asked, Attack)
    pool = Field(DEFENSE_POOL, "number").read(dice.strip()) if way == DEFENSE_POOL else None
    named = replace(asked, who=by_id(asked.who), target=by_id(asked.target), defense=None, undefended=False)
    return replace(named, dodge=way == "dodge", parry=way == "parry", defense_pool=pool), {"replace": request}


def _may_seat_the_first(caller: Caller) -> bool:
    return caller.interaction.permissions.manage_guild and not caller.any_storyteller()


def _is_bound(caller: Caller, name: str) -> bool:
    return any(seat.discord and fold(seat.name) == fold(name) for seat in caller.chronicle.seats())


def _memo_name(caller: Caller, number: int) -> str:
    """It holds the user's id, so nobody else's press can find the preview."""
    return f"discord/preview/{caller.user}/{number}"


def _ask(caller: Caller, preview: _Preview, shown: Line, cause: str) -> Answer:
    number = caller.interaction.id
    caller.chronicle.keep_memo(_memo_name(caller, number), msgspec.json.encode(preview))
    buttons = [Button("Record it", "confirm", number, discord.ButtonStyle.danger), Button("Cancel", "cancel", number)]
    # It has no number until it is recorded.
    return Answer(Message([Line(f"{cause} Nothing is recorded yet.", "strong"), replace(shown, number=0)], buttons))


def _taken(caller: Caller, number: int) -> _Preview:
    kept = caller.chronicle.memo(_memo_name(caller, number))
    if not kept:
        raise Refusal("That preview has been answered already, or is not yours.", "no_preview")
    caller.chronicle.keep_memo(_memo_name(caller, number), b"")
    return msgspec.json.decode(kept, type=_Preview)


def confirm(caller: Caller, number: int) -> Answer:
    preview = _taken(caller, number)
    return record(caller, preview.command, preview.given, preview.token, preview.channel)


def cancel(caller: Caller, number: int) -> Answer:
    _taken(caller, number)
    return Answer(said("Nothing was recorded."))
