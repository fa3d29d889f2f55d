"""Checking Discord's permissions: whether the bot can post in a channel, and who can read the Storytellers' channel.

Nothing is cached, since a server's settings can change at any moment.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import discord

from vitae_ledger import Refusal, SeatView
from vitae_ledger.cli.discord.failures import FAILURES, error_text

# Discord's labels for the permissions whose label is not their name in title case.
_LABELS = {"send_messages_in_threads": "Send Messages in Threads"}


def invite_url(client: discord.Client) -> str:
    """Return the link that adds the bot to a server, with every permission that it needs."""
    wanted = ("view_channel", "send_messages", "send_messages_in_threads", "attach_files", "read_message_history")
    permissions = discord.Permissions(**dict.fromkeys((*wanted, "connect"), True))
    return discord.utils.oauth_url(client.application_id or 0, permissions=permissions)


async def is_a_member(client: discord.Client, guild: int) -> bool:
    """Whether the bot is a member of the server. An app can be installed, commands and all, without its bot."""
    try:
        await client.fetch_guild(guild, with_counts=False)
    except (discord.Forbidden, discord.NotFound):
        return False
    return True


def required_permissions(channel: object, *, as_a_feed: bool) -> dict[str, str]:
    """Return the permissions needed to post in a channel, each with Discord's label. A forum's post is a thread."""
    names = ["view_channel", "send_messages_in_threads" if isinstance(channel, discord.Thread) else "send_messages"]
    names += ["connect"] if isinstance(channel, discord.VoiceChannel | discord.StageChannel) else []
    names += ["attach_files", "read_message_history"] if as_a_feed else ["attach_files"]
    return {name: _LABELS.get(name, name.replace("_", " ").title()) for name in names}


def where_to_grant(channel: object) -> str:
    """Return the phrase that tells a user where a channel's permissions are set."""
    return "in the channel that this thread or post is in" if isinstance(channel, discord.Thread) else "in the channel"


async def find_obstacle(client: discord.Client, guild: int, channel_id: int) -> tuple[str, object]:
    """Return why the bot cannot reach a channel, or "" if it can, and the channel if it could be fetched.

    The permissions to post are not checked.
    """
    if not await is_a_member(client, guild):
        return f"The app is in this server without its bot. Invite the bot: {invite_url(client)}", None
    try:
        channel = await client.fetch_channel(channel_id)
    except discord.NotFound:
        return "The channel is gone.", None
    except discord.Forbidden:
        return "The bot cannot see the channel. Give it View Channel there, or mention it in a private thread.", None
    locked = isinstance(channel, discord.Thread) and channel.locked
    return "The thread or post is locked. Unlock it." if locked else "", channel


async def why_not_posted(
    error: Exception, client: discord.Client, guild: int, channel_id: int, *, as_a_feed: bool = False
) -> str:
    """Return an explanation of a failed post for the user, asking Discord for the cause if the post was refused."""
    # A locked thread can answer 400, as if the message were at fault.
    if isinstance(error, discord.HTTPException) and error.status in (400, 403, 404):
        with suppress(*FAILURES):
            found, channel = await find_obstacle(client, guild, channel_id)
            if found:
                return found
            if error.status == 403:
                labels = ", ".join(required_permissions(channel, as_a_feed=as_a_feed).values())
                return f"The bot may not post there. It needs these permissions {where_to_grant(channel)}: {labels}."
    return f"Discord has failed: {error_text(error)}"


async def _members(guild: discord.Guild, users: Iterable[int]) -> list[discord.Member]:
    """Fetch those of the `users` who are members of the server."""
    members = []
    for user in users:
        # The user may have left the server.
        with suppress(discord.NotFound):
            members.append(await guild.fetch_member(user))
    return members


def _seat_names_by_user(seats: list[SeatView], role: str) -> dict[int, str]:
    """Return the names of the seats with this `role`, by Discord user id."""
    return {int(seat.discord): seat.name for seat in seats if seat.role == role and seat.discord.isdecimal()}


async def _roles_with_other_holders(
    guild: discord.Guild, roles: list[discord.Role], users: set[int]
) -> list[discord.Role]:
    """Return the `roles` that cannot be shown to belong to `users` alone.

    A Storyteller has ordinary members' roles too, so a role is safe only if Discord counts no other holder.
    """
    if not roles:
        return []
    try:
        holders = {role.id: count for role, count in (await guild.role_member_counts()).items()}
    except discord.Forbidden:
        return roles
    theirs = Counter(role.id for member in await _members(guild, users) for role in member.roles)
    return [role for role in roles if not theirs[role.id] or holders.get(role.id) != theirs[role.id]]


async def check_private(client: discord.Client, guild_id: int, channel_id: int, seats: list[SeatView]) -> None:
    """Raise `Refusal` if anyone may read the channel but the Storytellers, the bot and the server's administrators."""
    guild = await client.fetch_guild(guild_id, with_counts=False)
    channel, place = await guild.fetch_channel(channel_id), "the channel"
    if isinstance(channel, discord.Thread):
        # Even a private thread is open to anyone who is mentioned in it, so its parent channel is checked.
        channel, place = await guild.fetch_channel(channel.parent_id), "the channel that this thread or post is in"
    if channel.permissions_for(guild.default_role).view_channel:
        raise Refusal(f"Everyone can read {place}.", "not_private", "Make it a private channel in its settings.")
    assert client.user and not isinstance(channel, discord.Thread)
    allowed = {client.user.id, *_seat_names_by_user(seats, "storyteller")}

    def can_read(reader: discord.Role | discord.Member) -> bool:
        permissions = channel.permissions_for(reader)
        return permissions.view_channel and not permissions.administrator

    roles = [role for role in guild.roles if can_read(role) and not (role.tags and role.tags.bot_id in allowed)]
    readers = [f"the role {role.name}" for role in await _roles_with_other_holders(guild, roles, allowed)]
    by_name = {target.id for target, overwrite in channel.overwrites.items() if overwrite.view_channel}
    others = await _members(guild, sorted(by_name - allowed - {role.id for role in guild.roles}))
    readers += [
        _seat_names_by_user(seats, "player").get(member.id, member.name) for member in others if can_read(member)
    ]
    if readers:
        raise Refusal(
            f"Others than the seated Storytellers may be able to read {place}: {', '.join(readers)}.",
            "not_private",
            "Take them out of its permissions, and add each Storyteller by name.",
        )


async def players_who_administer(client: discord.Client, guild_id: int, seats: list[SeatView]) -> list[str]:
    """Return the names of the players who are administrators, and who can therefore read every channel."""
    players = _seat_names_by_user(seats, "player")
    members = await _members(await client.fetch_guild(guild_id, with_counts=False), players)
    return [players[member.id] for member in members if member.guild_permissions.administrator]
