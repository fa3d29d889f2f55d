"""What the handler of a command or a button is given (`DiscordCaller`), and what it returns (`BotResponse`)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import discord

from vitae_ledger import Chronicle, Handle, Refusal, SceneView, SeatView
from vitae_ledger.cli.discord.memos import ChannelMemos
from vitae_ledger.cli.discord.messages import Message
from vitae_ledger.text import fold


@dataclass
class BotResponse:
    """The bot's response to one interaction: a private reply, and perhaps a post for the table."""

    # The reply that only the user sees.
    private: Message
    # Builds the message to post in `channel`. It gets the table's handle, and so can show only what the table may see.
    public: Callable[[Handle], Message | None] | None = None
    channel: int = 0
    recorded: bool = False


class DiscordCaller:
    """The user behind one interaction, with their seat, their handle and their channel.

    It is made anew for each interaction, so a change of seat takes effect at once. A user with no seat gets the table's
    handle.
    """

    def __init__(self, chronicle: Chronicle, interaction: discord.Interaction) -> None:
        self.chronicle = chronicle
        self.interaction = interaction
        self.user = str(interaction.user.id)
        self.channel = interaction.channel_id or 0
        self.memos = ChannelMemos(chronicle, interaction.guild_id or 0)
        self.seat = next((seat for seat in chronicle.seats() if seat.discord == self.user), None)
        self.handle = chronicle.as_seat(self.seat.name) if self.seat else chronicle.as_table()

    @property
    def is_storyteller(self) -> bool:
        return self.handle.sees_everything

    @property
    def only_character(self) -> str | None:
        """The name of the player's character, if they have exactly one.

        None for a Storyteller, who acts for everyone.
        """
        characters = self.seat.characters if self.seat and not self.is_storyteller else []
        return characters[0] if len(characters) == 1 else None

    @cached_property
    def scene(self) -> SceneView | None:
        """The side scene that this channel is tied to, if that scene is still open, in the present or the past."""
        if tie := self.memos.ties().get(self.channel):
            return next((side for side in self.handle.status().scenes if side.id == tie.scene), None)
        if title := self.memos.legacy_tie(self.channel):
            return next((side for side in self.handle.status().scenes if fold(side.title) == fold(title)), None)
        return None

    def require_seat(self) -> SeatView:
        """Return the user's seat. Raises `Refusal` if they have none."""
        if self.seat:
            return self.seat
        if self.any_storyteller():
            raise Refusal("You have no seat in this chronicle.", "no_seat", "A Storyteller can give you one: `seat`.")
        raise Refusal(
            "This chronicle has no Storyteller on Discord yet.",
            "no_seat",
            "Someone who manages the server seats the first, with `seat` and {storyteller}.",
        )

    def any_storyteller(self) -> bool:
        """Whether any Storyteller's seat belongs to a Discord account."""
        return any(seat.role == "storyteller" and seat.discord for seat in self.chronicle.seats())
