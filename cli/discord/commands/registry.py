"""`COMMANDS`: every slash command. Also the defaults of their options, and /link."""

from typing import Any

from vitae_ledger import CATALOGUE, Field, Refusal, SceneView
from vitae_ledger.cli.discord.caller import BotResponse, DiscordCaller
from vitae_ledger.cli.discord.commands.channel import CHANNEL
from vitae_ledger.cli.discord.commands.completion import resolve_suggestions
from vitae_ledger.cli.discord.commands.reading import READING
from vitae_ledger.cli.discord.commands.recording import RECORDING
from vitae_ledger.cli.discord.commands.slash import SlashCommand
from vitae_ledger.cli.discord.messages import Message
from vitae_ledger.cli.given_links import given_links
from vitae_ledger.wording.lines import Line

LINK = SlashCommand("link", "Get a new personal link to the web page, in private. It ends your older one.", ())
COMMANDS = RECORDING | READING | {"link": LINK, "channel": CHANNEL}


def with_defaults(caller: DiscordCaller, command: SlashCommand, given: dict[str, Any]) -> dict[str, Any]:
    """Return a command's values with suggestions resolved.

    A player's only character and the channel's side scene are filled in where they were left out.
    """
    given, defaults = resolve_suggestions(caller, command, given), dict[str, Any]()
    if command.own_character:
        defaults[command.fields[0].name] = caller.only_character
    if command.name == "initiative" and caller.only_character:
        defaults["names"] = [caller.only_character]
    for field in command.fields:
        if field.kind == "scene" and caller.scene and _is_for_the_scene(command, field, given, caller.scene):
            defaults[field.name] = caller.scene.title
    return {name: value for name, value in defaults.items() if value} | given


def _is_for_the_scene(command: SlashCommand, field: Field, given: dict[str, Any], scene: SceneView) -> bool:
    """Whether `field` should default to the channel's scene, which it does not if another option places the command."""
    if command.name in READING:
        overriding = {"at", "as-seen", "sessions", *(() if scene.past else ("name", "player"))}
    elif field.name == "end":
        overriding = {"title", "with"}
    else:
        overriding = {"replace", "after", "on"} if field in CATALOGUE[command.name].options else set()
    return not any(given.get(name) for name in overriding)


def personal_link(caller: DiscordCaller, page: str) -> BotResponse:
    """Run /link: make the caller a new link to the web page at `page`, which ends their older link."""
    seat = caller.require_seat()
    if not page:
        raise Refusal("The bot does not know the page's address. It must be started with --public-url.", "no_page")
    token = caller.chronicle.link(seat.name)
    with given_links(caller.chronicle.id) as given:
        given.add(seat.name, token, given.address)
    link = Line(f"{page}/{token}/", "link")
    warning = Line(f"Whoever has this link acts as {seat.name}. Your older link has stopped working.")
    return BotResponse(Message([link, warning]))
