"""The commands that read. The library runs them and words their answers, as it does for the terminal."""

from functools import partial
from itertools import islice
from typing import Any

from vitae_ledger import BadInput, Field, Handle, Refusal, commands
from vitae_ledger.cli.discord.caller import BotResponse, DiscordCaller
from vitae_ledger.cli.discord.commands.slash import SlashCommand
from vitae_ledger.cli.discord.messages import TERMS, Message
from vitae_ledger.wording.lines import Line
from vitae_ledger.wording.reads import READS, Question

MOST_ENTRIES = 2_000
_ONLY_IN_A_TERMINAL = ("format", "step")
_SHARE = Field("share", "flag", "Also post it in this channel, as the table may see it.")

# The values that a command was given, by attribute.
Arguments = dict[str, Any]


def read(caller: DiscordCaller, name: str, given: dict[str, Any]) -> BotResponse:
    READING[name].check_complete(given)
    arguments = commands.COMMANDS[name].read({key: value for key, value in given.items() if value is not False})
    if arguments.get("limit", 0) > MOST_ENTRIES:
        raise BadInput("", "past_limit", f"On Discord, {{limit}} goes up to {MOST_ENTRIES:,}.")
    answer = partial(_query_message, name, arguments)
    if not given.get(_SHARE.name):
        return BotResponse(answer(caller.handle))
    caller.require_seat()
    if caller.memos.feed_in(caller.channel):
        raise Refusal("The bot keeps this channel for its own posts. Share it in another.", "not_allowed")
    return BotResponse(answer(caller.handle), answer, caller.channel)


def _query_message(name: str, arguments: Arguments, handle: Handle) -> Message:
    bounds = {"most_frames": MOST_ENTRIES} if name == "replay" else {}
    found = commands.COMMANDS[name].run(commands.Caller(handle), **arguments, **bounds)
    lines = []
    if isinstance(found, commands.WholeLog):
        first = list(islice(found, MOST_ENTRIES + 1))
        if first[MOST_ENTRIES:]:
            lines = [Line(f"Only the first {MOST_ENTRIES:,} entries. Narrow it down to get the rest.", "strong")]
        found = iter(first[:MOST_ENTRIES])
    return Message([*lines, *READS[name](found, Question(arguments, TERMS, handle.sees_everything, commands.LOG_PAGE))])


def _slash_command(listed: commands.LineCommand) -> SlashCommand:
    fields = [*(field for field in listed.fields if field.name not in _ONLY_IN_A_TERMINAL), _SHARE]
    own_character = fields[0].kind == "character" and fields[0].required
    return SlashCommand(listed.name, listed.help.partition("\n")[0], fields, own_character=own_character)


READING = {name: _slash_command(commands.COMMANDS[name]) for name in READS}
