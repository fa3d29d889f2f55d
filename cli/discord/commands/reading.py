"""The slash commands that read, such as /status. They run the same shared commands as the terminal."""

from functools import partial
from itertools import islice
from typing import Any

from vitae_ledger import BadInput, Field, Handle, Refusal, commands
from vitae_ledger.cli.discord.caller import BotResponse, DiscordCaller
from vitae_ledger.cli.discord.commands.slash import SlashCommand
from vitae_ledger.cli.discord.messages import TERMS, Message
from vitae_ledger.wording.lines import Line
from vitae_ledger.wording.query_lines import LINES_BY_COMMAND, ReadCommand

MOST_ENTRIES = 2_000
# The options that the slash commands leave out.
_ONLY_IN_A_TERMINAL = ("format", "step")
_SHARE = Field("share", "flag", "Also post it in this channel, as the table may see it.")

# A command's keyword arguments, as `LineCommand.read` returns them.
Arguments = dict[str, Any]


def read(caller: DiscordCaller, name: str, given: dict[str, Any]) -> BotResponse:
    """Run the reading command `name` for the caller. With the option `share`, the table's view is also posted."""
    READING[name].check_complete(given)
    arguments = commands.COMMANDS[name].read({key: value for key, value in given.items() if value is not False})
    if arguments.get("limit", 0) > MOST_ENTRIES:
        raise BadInput("", "past_limit", f"On Discord, {{limit}} goes up to {MOST_ENTRIES:,}.")
    render = partial(_query_message, name, arguments)
    if not given.get(_SHARE.name):
        return BotResponse(render(caller.handle))
    caller.require_seat()
    if caller.memos.feed_in(caller.channel):
        raise Refusal("The bot keeps this channel for its own posts. Share it in another.", "not_allowed")
    return BotResponse(render(caller.handle), render, caller.channel)


def _query_message(name: str, arguments: Arguments, handle: Handle) -> Message:
    """Run a reading command on `handle`, and return its result as a message.

    A log is cut at `MOST_ENTRIES` entries, and a replay gets at most as many frames.
    """
    bounds = {"most_frames": MOST_ENTRIES} if name == "replay" else {}
    result = commands.COMMANDS[name].run(commands.Caller(handle), **arguments, **bounds)
    lines = []
    if isinstance(result, commands.WholeLog):
        first = list(islice(result, MOST_ENTRIES + 1))
        if first[MOST_ENTRIES:]:
            lines = [Line(f"Only the first {MOST_ENTRIES:,} entries. Narrow it down to get the rest.", "strong")]
        result = iter(first[:MOST_ENTRIES])
    return Message(
        [
            *lines,
            *LINES_BY_COMMAND[name](result, ReadCommand(arguments, TERMS, handle.sees_everything, commands.LOG_PAGE)),
        ]
    )


def _slash_command(shared: commands.LineCommand) -> SlashCommand:
    """Return the slash command for a shared command that reads."""
    fields = [*(field for field in shared.fields if field.name not in _ONLY_IN_A_TERMINAL), _SHARE]
    own_character = fields[0].kind == "character" and fields[0].required
    return SlashCommand(shared.name, shared.help.partition("\n")[0], fields, own_character=own_character)


READING = {name: _slash_command(commands.COMMANDS[name]) for name in LINES_BY_COMMAND}
