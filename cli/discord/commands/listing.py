"""Every slash command, and what may be left out of one."""

from typing import Any

from vitae_ledger import Refusal
from vitae_ledger.cli.discord.caller import Answer, Caller
from vitae_ledger.cli.discord.commands.channel import CHANNEL
from vitae_ledger.cli.discord.commands.reading import READING
from vitae_ledger.cli.discord.commands.recording import RECORDING
from vitae_ledger.cli.discord.commands.slash import SlashCommand
from vitae_ledger.cli.discord.messages import Message
from vitae_ledger.wording.lines import Line

LINK = SlashCommand("link", "Get a new personal link to the web page, in private. It ends your older one.", ())
COMMANDS = RECORDING | READING | {"link": LINK, "channel": CHANNEL}


def with_defaults(caller: Caller, command: SlashCommand, given: dict[str, Any]) -> dict[str, Any]:
    """Fills in a player's only character, and the side scene that the channel is tied to."""
    defaults = {}
    if command.own_character:
        defaults[command.fields[0].name] = caller.only_character
    for field in command.fields:
        # A title opens a new scene, and a name or a point in time asks about more than this one.
        opens_a_scene = field.name == "end" and given.keys() & {"title", "with"}
        looks_elsewhere = command.name in READING and given.keys() & {"name", "player", "at"}
        if field.kind == "scene" and not (opens_a_scene or looks_elsewhere):
            defaults[field.name] = caller.scene
    return {name: value for name, value in defaults.items() if value} | given


def personal_link(caller: Caller, page: str) -> Answer:
    seat = caller.seated()
    if not page:
        raise Refusal("The bot does not know the page's address. It must be started with --public-url.", "no_page")
    link = Line(f"{page}/{caller.chronicle.link(seat.name)}/", "link")
    warning = Line(f"Whoever has this link acts as {seat.name}. Your older link has stopped working.")
    return Answer(Message([link, warning]))
