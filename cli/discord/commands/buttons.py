"""What each button does. It carries only a verb and a number, and the rest is read when it is pressed."""

import discord

from vitae_ledger import CATALOGUE, Refusal
from vitae_ledger.cli.discord.caller import Answer, Caller
from vitae_ledger.cli.discord.commands.recording import cancel, confirm, record
from vitae_ledger.wording.journal import settlement

ON_A_REQUEST = ("approve", "decline")
# These carry a dispute's number, and act on its `disputed_entry`.
ON_A_DISPUTE = ("uphold", "overturn")
# The answer to these takes the preview's place.
ON_A_PREVIEW = ("confirm", "cancel")
# Once one of these has recorded, its message has no more use for buttons.
SETTLING = (*ON_A_REQUEST, *ON_A_DISPUTE)


def press(caller: Caller, verb: str, number: int) -> Answer:
    if verb in ON_A_PREVIEW:
        return (confirm if verb == "confirm" else cancel)(caller, number)
    command = "undo" if verb == "withdraw" else verb
    return record(caller, command, {CATALOGUE[command].fields[0].name: number})


def disputed_entry(caller: Caller, dispute: int) -> int:
    caller.seated()
    if not caller.is_storyteller:
        raise Refusal("Only a Storyteller settles a dispute.", "not_allowed")
    found = caller.handle.show(dispute)
    if found.settlement or found.target is None:
        raise Refusal(f"The dispute #{dispute} is settled already: {settlement(found) or 'closed'}.", "settled")
    return found.target


def dispute_form(entry: int) -> discord.ui.Modal:
    form = discord.ui.Modal(title=f"Dispute #{entry}", custom_id=f"dispute:{entry}")
    text: discord.ui.TextInput[discord.ui.Modal] = discord.ui.TextInput(custom_id="text", style=discord.TextStyle.long)
    form.add_item(discord.ui.Label(text="What is wrong with it?", component=text))
    # Like a button, it is answered from its id.
    form.stop()
    return form
