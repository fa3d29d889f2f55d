"""What each button does. It carries only a verb and a number, and the rest is read when it is pressed."""

import discord

from vitae_ledger import CATALOGUE, Refusal
from vitae_ledger.cli.discord.caller import Answer, Caller
from vitae_ledger.cli.discord.commands.recording import DEFENSE_POOL, DEFENSES, cancel, confirm, record
from vitae_ledger.wording.journal import settlement

ON_A_REQUEST = ("approve", "decline")
# These carry a dispute's number, and act on its `disputed_entry`.
ON_A_DISPUTE = ("uphold", "overturn")
# The answer to these takes the preview's place.
ON_A_PREVIEW = ("confirm", "cancel")
# Once one of these has recorded, its message has no more use for buttons.
SETTLING = (*ON_A_REQUEST, *ON_A_DISPUTE, *DEFENSES)
# These open a form first: its title, its question, and the size of its box.
FORMS = {
    "dispute": ("Dispute", "What is wrong with it?", discord.TextStyle.long),
    DEFENSE_POOL: ("Defend against", "How many dice does the target roll?", discord.TextStyle.short),
}
# What the buttons of an earlier release's posts now mean.
FORMER_VERBS = {"defend": DEFENSE_POOL}


def press(caller: Caller, verb: str, number: int) -> Answer:
    if verb in ON_A_PREVIEW:
        return (confirm if verb == "confirm" else cancel)(caller, number)
    if verb in DEFENSES:
        return record(caller, verb, {"entry": number})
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


def form(verb: str, entry: int) -> discord.ui.Modal:
    title, question, style = FORMS[verb]
    modal = discord.ui.Modal(title=f"{title} #{entry}", custom_id=f"{verb}:{entry}")
    text = discord.ui.TextInput[discord.ui.Modal](custom_id="text", style=style)
    modal.add_item(discord.ui.Label(text=question, component=text))
    # Like a button, it is answered from its id.
    modal.stop()
    return modal
