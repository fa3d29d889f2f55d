"""Recording from Discord: the catalogue's slash commands, the buttons and their forms, and confirming a preview."""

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
from vitae_ledger.cli.discord.caller import BotResponse, DiscordCaller
from vitae_ledger.cli.discord.commands.slash import USER, SlashCommand
from vitae_ledger.cli.discord.messages import (
    DEFENSE_POOL,
    DEFENSES,
    TERMS,
    Button,
    Message,
    announcement,
    outcome_message,
    text_message,
)
from vitae_ledger.text import fold
from vitae_ledger.wording.lines import Line
from vitae_ledger.wording.log_lines import settlement_in_words
from vitae_ledger.wording.outcome_lines import outcome_line

_DRY_RUN = Field("dry-run", "flag", "Show what would happen, and ask before recording it.")

# A button's id is a verb and a number, and all else is read from the ledger when it is pressed.
# The verbs of the buttons on a request.
ON_A_REQUEST = ("approve", "decline")
# These buttons carry a dispute's number, and act on its `disputed_entry`.
ON_A_DISPUTE = ("uphold", "overturn")
# The response to these buttons replaces the preview.
ON_A_PREVIEW = ("confirm", "cancel")
# Once one of these buttons has recorded, the buttons are removed from its message.
SETTLING = (*ON_A_REQUEST, *ON_A_DISPUTE, *DEFENSES)
# The buttons that open a form first, each with the form's title, its question, and the size of its box.
FORMS = {
    "dispute": ("Dispute", "What is wrong with it?", discord.TextStyle.long),
    DEFENSE_POOL: ("Defend against", "How many dice does the target roll?", discord.TextStyle.short),
}
# The verbs on buttons that release 0.3 posted, which can still be pressed, and the verbs that they stand for.
FORMER_VERBS = {"defend": DEFENSE_POOL}


def slash_command(listed: Command) -> SlashCommand:
    """Return the slash command for one of the catalogue's commands."""
    fields = list(listed.fields)
    if listed.action is Seat:
        fields.insert(1, USER)
    # The seat signs each entry, so there is no author to give.
    fields += [*(field for field in listed.options if field.name != "author"), _DRY_RUN]
    own_character = listed.takes_a_character and listed.players != "never"
    return SlashCommand(listed.name, listed.summary, fields, own_character=own_character)


RECORDING = {name: slash_command(listed) for name, listed in CATALOGUE.items() if not listed.from_file}


class _StoredPreview(Struct):
    """A command that waits in a memo for its user to press Record it or Cancel."""

    command: str
    given: dict[str, Any]
    token: str
    channel: int


def record(
    caller: DiscordCaller, name: str, given: dict[str, Any], confirmed: str | None = None, channel: int | None = None
) -> BotResponse:
    """Record the command `name`, or return its preview if it needs confirmation or is a dry run.

    Call this inside `atomically`, with a `DiscordCaller` made there. A confirmed preview passes its token as
    `confirmed`, and the `channel` that it chose for the post.
    """
    asked = {key: value for key, value in given.items() if key != _DRY_RUN.name}
    handle, action, options = _build_action(caller, name, asked)
    target = getattr(action, "entry", None)
    # A settlement is posted where the matter was raised, and not where the Storyteller happens to be.
    channel = channel or (target and not isinstance(action, Dispute) and caller.memos.raised_in(target))
    channel = channel or caller.channel
    dry_run = bool(given.get(_DRY_RUN.name))
    try:
        outcome = handle.record(action, **options, dry_run=dry_run, confirmed=confirmed, key=str(caller.interaction.id))
    except NeedsConfirmation as question:
        shown = outcome_line(question.preview, TERMS, asking=True)
        return _preview_response(
            caller, _StoredPreview(name, asked, question.preview.token, channel), shown, question.cause
        )
    if dry_run:
        shown = outcome_line(outcome, TERMS, dry_run=True)
        return _preview_response(caller, _StoredPreview(name, asked, outcome.token, channel), shown, "A dry run.")
    if outcome.pending or isinstance(action, Dispute):
        caller.memos.save_raised_in(action.entry if isinstance(action, Dispute) else outcome.entry, channel)
    if outcome.pending:
        caller.memos.save_unanswered(caller.memos.unanswered() | {outcome.entry})
    private = outcome_message(outcome)
    if isinstance(action, Seat) and action.discord is None and not _seat_has_discord_user(caller, action.name):
        private.lines.append(Line("Nobody on Discord holds this seat. Use /seat again, with the option 'user'."))
    # The log feed would post the entry a second time, and the Storytellers' channel is not the table.
    public = None if caller.memos.feed_in(channel) else partial(announcement, outcome.entry)
    request = target or options.get("replace")
    if outcome.entries and (request is None or caller.memos.raised_in(request)):
        # `NoticeDispatcher` posts each request's answer in the request's own channel.
        public = None
    return BotResponse(private, public, channel, recorded=True)


def _build_action(caller: DiscordCaller, name: str, given: dict[str, Any]) -> tuple[Handle, Action, dict[str, Any]]:
    """Return the handle to record with, the action and its options. `name` is a command or one of `DEFENSES`.

    Seating the first Storyteller needs no seat, and so gets the unrestricted chronicle as its handle.
    """
    if name in DEFENSES:
        return caller.handle, *_attack_with_defense(caller, int(given["entry"]), name, given.get("text", ""))
    listed = CATALOGUE[name]
    first_storyteller = listed.action is Seat and given.get("storyteller") and _may_seat_the_first(caller)
    if not first_storyteller:
        caller.require_seat()
    RECORDING[name].check_complete(given)
    action, options = listed.read({key: value for key, value in given.items() if key != USER.name})
    if isinstance(action, Seat):
        action = replace(action, discord=given.get(USER.name, caller.user if first_storyteller else None))
    if first_storyteller:
        return caller.chronicle, action, options | {"author": caller.interaction.user.name}
    return caller.handle, action, options


def _attack_with_defense(caller: DiscordCaller, request: int, way: str, dice: str) -> tuple[Action, dict[str, Any]]:
    """Return a requested attack with a defense added, and the options that make it replace the `request`.

    `way` is one of `DEFENSES`, and `dice` is the size of the pool as it was typed into the form.
    """
    caller.require_seat()
    if not caller.is_storyteller:
        raise Refusal("Only a Storyteller answers a request.", "not_allowed", "For your own character, use `defend`.")
    asked = caller.handle.show(request).action
    assert isinstance(asked, Attack)
    pool = Field(DEFENSE_POOL, "number").read(dice.strip()) if way == DEFENSE_POOL else None
    named = replace(asked, who=by_id(asked.who), target=by_id(asked.target), defense=None, undefended=False)
    return replace(named, dodge=way == "dodge", parry=way == "parry", defense_pool=pool), {"replace": request}


def _may_seat_the_first(caller: DiscordCaller) -> bool:
    """Whether the caller may seat the first Storyteller: they manage the server, and no Storyteller is on Discord."""
    return caller.interaction.permissions.manage_guild and not caller.any_storyteller()


def _seat_has_discord_user(caller: DiscordCaller, name: str) -> bool:
    return any(seat.discord and fold(seat.name) == fold(name) for seat in caller.chronicle.seats())


def _memo_name(caller: DiscordCaller, number: int) -> str:
    """Return the name of a preview's memo. It includes the user's id, so that nobody else can confirm the preview."""
    return f"discord/preview/{caller.user}/{number}"


def _preview_response(caller: DiscordCaller, preview: _StoredPreview, shown: Line, cause: str) -> BotResponse:
    """Store a preview in a memo, and return the response that shows it with Record it and Cancel buttons."""
    number = caller.interaction.id
    caller.chronicle.keep_memo(_memo_name(caller, number), msgspec.json.encode(preview))
    buttons = [Button("Record it", "confirm", number, discord.ButtonStyle.danger), Button("Cancel", "cancel", number)]
    # The entry has no number until it is recorded.
    return BotResponse(
        Message([Line(f"{cause} Nothing is recorded yet.", "strong"), replace(shown, number=0)], buttons)
    )


def _pop_preview(caller: DiscordCaller, number: int) -> _StoredPreview:
    """Return the caller's stored preview, and clear its memo. Raises `Refusal` if there is no such preview."""
    stored = caller.chronicle.memo(_memo_name(caller, number))
    if not stored:
        raise Refusal("That preview has been answered already, or is not yours.", "no_preview")
    caller.chronicle.keep_memo(_memo_name(caller, number), b"")
    return msgspec.json.decode(stored, type=_StoredPreview)


def press(caller: DiscordCaller, verb: str, number: int) -> BotResponse:
    """Do what the button `verb` says to the entry or the preview `number`."""
    if verb in ON_A_PREVIEW:
        preview = _pop_preview(caller, number)
        if verb == "cancel":
            return BotResponse(text_message("Nothing was recorded."))
        return record(caller, preview.command, preview.given, preview.token, preview.channel)
    if verb in DEFENSES:
        return record(caller, verb, {"entry": number})
    command = "undo" if verb == "withdraw" else verb
    return record(caller, command, {CATALOGUE[command].fields[0].name: number})


def disputed_entry(caller: DiscordCaller, dispute: int) -> int:
    """Return the number of the entry that an open dispute is about. Refuses anyone but a Storyteller."""
    caller.require_seat()
    if not caller.is_storyteller:
        raise Refusal("Only a Storyteller settles a dispute.", "not_allowed")
    found = caller.handle.show(dispute)
    if found.settlement or found.target is None:
        raise Refusal(
            f"The dispute #{dispute} is settled already: {settlement_in_words(found) or 'closed'}.", "settled"
        )
    return found.target


def form(verb: str, entry: int) -> discord.ui.Modal:
    """Return the form that the button `verb` opens for an entry."""
    title, question, style = FORMS[verb]
    modal = discord.ui.Modal(title=f"{title} #{entry}", custom_id=f"{verb}:{entry}")
    text = discord.ui.TextInput[discord.ui.Modal](custom_id="text", style=style)
    modal.add_item(discord.ui.Label(text=question, component=text))
    # A form is answered from its id, like a button, so discord.py need not remember it.
    modal.stop()
    return modal
