"""Who can read the Storytellers' channel. Discord is asked each time, since its settings can change at any moment."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import discord

from vitae_ledger import Refusal, SeatView


async def _members(guild: discord.Guild, users: Iterable[int]) -> list[discord.Member]:
    members = []
    for user in users:
        # They may have left the server.
        with suppress(discord.NotFound):
            members.append(await guild.fetch_member(user))
    return members


def _users(seats: list[SeatView], role: str) -> dict[int, str]:
    return {int(seat.discord): seat.name for seat in seats if seat.role == role and seat.discord.isdecimal()}


async def _not_theirs_alone(guild: discord.Guild, roles: list[discord.Role], users: set[int]) -> list[discord.Role]:
    """A Storyteller has the members' roles too, so a role is theirs only if Discord counts no other holder."""
    if not roles:
        return []
    try:
        holders = {role.id: count for role, count in (await guild.role_member_counts()).items()}
    except discord.Forbidden:
        return roles
    theirs = Counter(role.id for member in await _members(guild, users) for role in member.roles)
    return [role for role in roles if not theirs[role.id] or holders.get(role.id) != theirs[role.id]]


async def check_private(client: discord.Client, guild_id: int, channel_id: int, seats: list[SeatView]) -> None:
    """Refuses a channel that anyone can read but the Storytellers, the bot and the server's administrators."""
    guild = await client.fetch_guild(guild_id, with_counts=False)
    channel, place = await guild.fetch_channel(channel_id), "the channel"
    if isinstance(channel, discord.Thread):
        # Even a private one is open to whomever someone in it mentions.
        channel, place = await guild.fetch_channel(channel.parent_id), "the channel that this thread or post is in"
    if channel.permissions_for(guild.default_role).view_channel:
        raise Refusal(f"Everyone can read {place}.", "not_private", "Make it a private channel in its settings.")
    assert client.user and not isinstance(channel, discord.Thread)
    allowed = {client.user.id, *_users(seats, "storyteller")}

    def lets_in(reader: discord.Role | discord.Member) -> bool:
        permissions = channel.permissions_for(reader)
        return permissions.view_channel and not permissions.administrator

    roles = [role for role in guild.roles if lets_in(role) and not (role.tags and role.tags.bot_id in allowed)]
    readers = [f"the role {role.name}" for role in await _not_theirs_alone(guild, roles, allowed)]
    by_name = {target.id for target, overwrite in channel.overwrites.items() if overwrite.view_channel}
    others = await _members(guild, sorted(by_name - allowed - {role.id for role in guild.roles}))
    readers += [_users(seats, "player").get(member.id, member.name) for member in others if lets_in(member)]
    if readers:
        raise Refusal(
            f"Others than the seated Storytellers may be able to read {place}: {', '.join(readers)}.",
            "not_private",
            "Take them out of its permissions, and add each Storyteller by name.",
        )


async def players_who_administer(client: discord.Client, guild_id: int, seats: list[SeatView]) -> list[str]:
    """No channel can be closed to them."""
    players = _users(seats, "player")
    members = await _members(await client.fetch_guild(guild_id, with_counts=False), players)
    return [players[member.id] for member in members if member.guild_permissions.administrator]
