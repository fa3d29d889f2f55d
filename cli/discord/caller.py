"""Who has used a command or a button, and what they are answered with."""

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
    private: Message
    # What to post, and where. It is given the table's handle, so it cannot show more than the table may see.
    public: Callable[[Handle], Message | None] | None = None
    channel: int = 0
    recorded: bool = False


class DiscordCaller:
    """Made anew for each interaction, so a seat that has ended or changed counts at once."""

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
        """A Storyteller has none, since they act for everyone."""
        characters = self.seat.characters if self.seat and not self.is_storyteller else []
        return characters[0] if len(characters) == 1 else None

    @cached_property
    def scene(self) -> SceneView | None:
        """The side scene that this channel is tied to, while it is open in the present or the past."""
        if tie := self.memos.ties().get(self.channel):
            return next((side for side in self.handle.status().scenes if side.id == tie.scene), None)
        if title := self.memos.legacy_tie(self.channel):
            return next((side for side in self.handle.status().scenes if fold(side.title) == fold(title)), None)
        return None

    def require_seat(self) -> SeatView:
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
        return any(seat.role == "storyteller" and seat.discord for seat in self.chronicle.seats())
