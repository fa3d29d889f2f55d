"""The commands that read. The library runs them and words their answers, as it does for the terminal."""

from functools import partial
from itertools import islice
from typing import Any

from vitae_ledger import BadInput, Field, Handle, Refusal, commands
from vitae_ledger.cli.discord.caller import Answer, Caller
from vitae_ledger.cli.discord.commands.slash import SlashCommand
from vitae_ledger.cli.discord.messages import TERMS, Message
from vitae_ledger.wording.lines import Line
from vitae_ledger.wording.reads import READS, Question

MOST_ENTRIES = 2_000
_ONLY_IN_A_TERMINAL = ("format", "step")
_SHARE = Field("share", "flag", "Also post it in this channel, as the table may see it.")

# The values that a command was given, by attribute.
Asked = dict[str, Any]


def read(caller: Caller, name: str, given: dict[str, Any]) -> Answer:
    READING[name].check_complete(given)
    asked = commands.COMMANDS[name].read({key: value for key, value in given.items() if value is not False})
    if asked.get("limit", 0) > MOST_ENTRIES:
        raise BadInput("", "past_limit", f"On Discord, {{limit}} goes up to {MOST_ENTRIES:,}.")
    answer = partial(_answer, name, asked)
    if not given.get(_SHARE.name):
        return Answer(answer(caller.handle))
    caller.seated()
    if caller.channels.feed_in(caller.channel):
        raise Refusal("The bot keeps this channel for its own posts. Share it in another.", "not_allowed")
    return Answer(answer(caller.handle), answer, caller.channel)


def _answer(name: str, asked: Asked, handle: Handle) -> Message:
    bounds = {"most_frames": MOST_ENTRIES} if name == "replay" else {}
    found = commands.COMMANDS[name].run(commands.Caller(handle), **asked, **bounds)
    lines = []
    if isinstance(found, commands.WholeLog):
        first = list(islice(found, MOST_ENTRIES + 1))
        if first[MOST_ENTRIES:]:
            lines = [Line(f"Only the first {MOST_ENTRIES:,} entries. Narrow it down to get the rest.", "strong")]
        found = iter(first[:MOST_ENTRIES])
    return Message([*lines, *READS[name](found, Question(asked, TERMS, handle.sees_everything, commands.LOG_PAGE))])


def _slash_command(listed: commands.LineCommand) -> SlashCommand:
    fields = [*(field for field in listed.fields if field.name not in _ONLY_IN_A_TERMINAL), _SHARE]
    own_character = fields[0].kind == "character" and fields[0].required
    return SlashCommand(listed.name, listed.help.partition("\n")[0], fields, own_character=own_character)


READING = {name: _slash_command(commands.COMMANDS[name]) for name in READS}
