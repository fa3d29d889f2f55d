"""/channel, which makes the current channel a side scene's, a feed, or an ordinary channel again."""

from typing import Any

import discord

from vitae_ledger import BadInput, Field, Refusal, SceneView, choose
from vitae_ledger.cli.discord.caller import BotResponse, DiscordCaller
from vitae_ledger.cli.discord.commands.slash import SlashCommand
from vitae_ledger.cli.discord.memos import FEEDS, FeedCursor, FeedName, SceneTie
from vitae_ledger.cli.discord.messages import text_message
from vitae_ledger.cli.discord.permissions import find_obstacle, required_permissions, where_to_grant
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
_FEED_CONFIRMATIONS = {
    "storytellers": "Requests and disputes come to this channel, starting with those that are waiting.",
    "log": "What the table may see of each new entry comes to this channel.",
}


def chosen_use(caller: DiscordCaller, given: dict[str, Any]) -> str:
    """Return the `use` that /channel was given, after the checks that need no request to Discord."""
    caller.require_seat()
    if not caller.is_storyteller:
        raise Refusal("Only a Storyteller sets what a channel is for.", "not_allowed")
    CHANNEL.check_complete(given)
    use = choose(given["use"], _USES)
    if (use == "scene") != ("scene" in given):
        raise BadInput("", "conflicting_fields", "Give {scene} when {use} is scene, and only then.")
    return use


async def check_feed_permissions(interaction: discord.Interaction) -> None:
    """Raise `Refusal` if the bot lacks the permissions to run a feed in the interaction's channel."""
    found, channel = await find_obstacle(interaction.client, interaction.guild_id or 0, interaction.channel_id or 0)
    granted = interaction.app_permissions
    lacking = [
        label for name, label in required_permissions(channel, as_a_feed=True).items() if not getattr(granted, name)
    ]
    if found or lacking:
        cause = found or f"The bot needs more permissions {where_to_grant(channel)}: {', '.join(lacking)}."
        raise Refusal(cause, "missing_permission")


def set_use(caller: DiscordCaller, given: dict[str, Any]) -> BotResponse:
    """Save the channel's new use in place of its former one, and return the confirmation."""
    use, memos = chosen_use(caller, given), caller.memos
    scene = _side_scene(caller, given["scene"]) if use == "scene" else None
    memos.tie(caller.channel, SceneTie(scene.id, caller.interaction.id) if scene else None)
    former = memos.feed_in(caller.channel)
    if former and former != use:
        memos.save_cursor(former, None)
    if feed := next((feed for feed in FEEDS if feed == use), None):
        if feed != former:
            memos.save_cursor(feed, FeedCursor(caller.channel, _starting_entry(feed, caller), caller.interaction.id))
        return BotResponse(text_message(_FEED_CONFIRMATIONS[feed]))
    if not scene:
        return BotResponse(text_message("This channel has no special use."))
    return BotResponse(text_message(f"Commands in this channel are for the side scene {scene.title}, until it ends."))


def _starting_entry(feed: FeedName, caller: DiscordCaller) -> int:
    """Return the number of the entry after which a feed starts in its new channel.

    The Storytellers' feed posts all that is waiting. The log resumes where it was, or else starts with the next entry.
    """
    if feed == "storytellers":
        return 0
    former = caller.memos.cursor(feed)
    return former.entry if former else caller.chronicle.entries


def _side_scene(caller: DiscordCaller, typed: str) -> SceneView:
    scenes = caller.handle.status().scenes
    if scene := next((scene for scene in scenes if fold(scene.title) == fold(typed)), None):
        return scene
    cause = f"There is no side scene called '{typed[:200]}'.{suggestion(typed, [scene.title for scene in scenes])}"
    raise Refusal(cause, "unknown_name", "`scene` opens one, given {with}.")
