"""/channel: setting what the channel that it is typed in is used for."""

from typing import Any

import discord

from vitae_ledger import BadInput, Field, Refusal, SceneView, choose
from vitae_ledger.cli.discord.caller import Answer, Caller
from vitae_ledger.cli.discord.channels import FEEDS, Cursor, FeedName, Tie
from vitae_ledger.cli.discord.commands.slash import SlashCommand
from vitae_ledger.cli.discord.failures import needed, obstacle, where_to_grant
from vitae_ledger.cli.discord.messages import said
from vitae_ledger.text import fold, suggestion

_USES = ("scene", *FEEDS, "nothing")
CHANNEL = SlashCommand(
    "channel",
    "Use this channel for a side scene, for requests and disputes, or as the log.",
    (
        Field("use", "choice", "What this channel is for.", required=True, choices=_USES),
        Field("scene", "scene", "The side scene."),
    ),
)
_FEED_NEWS = {
    "storytellers": "Requests and disputes come to this channel, starting with those that are waiting.",
    "log": "What the table may see of each new entry comes to this channel.",
}


def chosen_use(caller: Caller, given: dict[str, Any]) -> str:
    """Refuses what cannot be done, as far as that is known without asking Discord."""
    caller.seated()
    if not caller.is_storyteller:
        raise Refusal("Only a Storyteller sets what a channel is for.", "not_allowed")
    CHANNEL.check_complete(given)
    use = choose(given["use"], _USES)
    if (use == "scene") != ("scene" in given):
        raise BadInput("", "conflicting_fields", "Give {scene} when {use} is scene, and only then.")
    return use


async def check_reach(interaction: discord.Interaction) -> None:
    """Refuses a channel where the bot could not keep a feed."""
    found, channel = await obstacle(interaction.client, interaction.guild_id or 0, interaction.channel_id or 0)
    granted = interaction.app_permissions
    lacking = [label for name, label in needed(channel, as_a_feed=True).items() if not getattr(granted, name)]
    if found or lacking:
        cause = found or f"The bot needs more permissions {where_to_grant(channel)}: {', '.join(lacking)}."
        raise Refusal(cause, "missing_permission")


def set_use(caller: Caller, given: dict[str, Any]) -> Answer:
    use, channels = chosen_use(caller, given), caller.channels
    scene = _side_scene(caller, given["scene"]) if use == "scene" else None
    channels.tie(caller.channel, Tie(scene.id, caller.interaction.id) if scene else None)
    former = channels.feed_in(caller.channel)
    if former and former != use:
        channels.keep_cursor(former, None)
    for feed in FEEDS:
        if feed == use:
            if feed != former:
                channels.keep_cursor(feed, Cursor(caller.channel, _start_of(feed, caller), caller.interaction.id))
            return Answer(said(_FEED_NEWS[feed]))
    if not scene:
        return Answer(said("This channel has no special use."))
    return Answer(said(f"Commands in this channel are for the side scene {scene.title}, until it ends."))


def _start_of(feed: FeedName, caller: Caller) -> int:
    """A log that moves to another channel goes on from where it was."""
    if feed == "storytellers":
        return 0
    former = caller.channels.cursor(feed)
    return former.entry if former else caller.chronicle.entries


def _side_scene(caller: Caller, typed: str) -> SceneView:
    scenes = caller.handle.status().scenes
    if scene := next((scene for scene in scenes if fold(scene.title) == fold(typed)), None):
        return scene
    cause = f"There is no side scene called '{typed[:200]}'.{suggestion(typed, [scene.title for scene in scenes])}"
    raise Refusal(cause, "unknown_name", "`scene` opens one, given {with}.")
