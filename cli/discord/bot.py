"""The Discord client: it acknowledges each interaction, has the ledger's work done on a thread, and answers."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import discord
from discord import InteractionType

from vitae_ledger import BadInput, Chronicle, Refusal, StorageError, VitaeError
from vitae_ledger.cli.discord.caller import Answer, Caller
from vitae_ledger.cli.discord.commands import buttons
from vitae_ledger.cli.discord.commands.channel import CHANNEL, chosen_use, set_use
from vitae_ledger.cli.discord.commands.completion import suggestions
from vitae_ledger.cli.discord.commands.listing import COMMANDS, LINK, personal_link, with_defaults
from vitae_ledger.cli.discord.commands.reading import READING, read
from vitae_ledger.cli.discord.commands.recording import record
from vitae_ledger.cli.discord.feeds import LogFeed, StorytellersFeed
from vitae_ledger.cli.discord.messages import TERMS, Message, said
from vitae_ledger.cli.discord.privacy import check_private, players_on_discord
from vitae_ledger.cli.discord.workers import Workers
from vitae_ledger.cli.rates import WriteRates
from vitae_ledger.wording.lines import Line, Text

T = TypeVar("T")

# Discord waits 3 seconds for what cannot be deferred: suggestions, and a form.
QUICK_SECONDS = 1.5
_log = logging.getLogger(__name__)


class Bot(discord.Client):
    def __init__(self, location: str, title: str, guild: int, page: str = "") -> None:
        """`page` is the address of the web page, for personal links."""
        super().__init__(
            intents=discord.Intents(guilds=True), allowed_mentions=discord.AllowedMentions.none(), max_messages=None
        )
        self._guild, self._page = guild, page
        # Kept apart, so that slow work of one kind holds up no other kind.
        self._writers = Workers(location, title, 2)
        self._readers = Workers(location, title, 4)
        self._quick = Workers(location, title, 2)
        self._background = Workers(location, title, 1)
        self.feeds = (StorytellersFeed(self, guild, self._background), LogFeed(self, guild, self._background))
        # One job of a kind for each user at a time: their commands stay in order, and nobody takes every thread.
        self._turns: defaultdict[tuple[Workers, int], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._rates = WriteRates()
        self._seen: deque[int] = deque(maxlen=1_000)

    async def declare_commands(self) -> None:
        declared = [command.declaration() for command in COMMANDS.values()]
        await self.http.bulk_upsert_guild_commands(self.application_id or 0, self._guild, declared)

    async def serve(self) -> None:
        """After `login`. It stays connected, and comes back after an outage."""
        # Loads the readers' libraries and brings the projections level, before anyone has to wait for that.
        await self._readers.run(Chronicle.catch_up)
        following = [asyncio.create_task(feed.follow()) for feed in self.feeds]
        try:
            await self.connect()
        finally:
            for task in following:
                task.cancel()

    async def close(self) -> None:
        await super().close()
        for workers in (self._writers, self._readers, self._quick, self._background):
            await asyncio.to_thread(workers.close)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.id in self._seen:
            return
        self._seen.append(interaction.id)
        try:
            await self._handle(interaction, cast(dict[str, Any], interaction.data))
        except discord.HTTPException as error:
            # Nothing is recorded before the acknowledgement, which Discord refuses if it is late or a second one.
            _log.warning("Discord did not take an answer: %s", error)

    async def _handle(self, interaction: discord.Interaction, data: dict[str, Any]) -> None:
        if interaction.type is InteractionType.autocomplete:
            await self._suggest(interaction, data)
            return
        verb, _, number = data.get("custom_id", "").partition(":")
        if verb == "dispute" and interaction.type is InteractionType.component:
            await self._open_dispute_form(interaction, int(number))
            return
        await interaction.response.defer(ephemeral=True, thinking=verb not in buttons.ON_A_PREVIEW)
        try:
            if interaction.type is InteractionType.application_command:
                answer = await self._run_command(interaction, data)
            elif interaction.type is InteractionType.modal_submit:
                given = {"entry": number, "text": data["components"][0]["component"]["value"]}
                answer = await self._write(interaction, lambda caller: record(caller, "dispute", given))
            else:
                answer = await self._press(interaction, verb, int(number))
        except VitaeError as error:
            answer = Answer(_refusal(error))
        except Exception:
            _log.exception("A command has failed.")
            answer = Answer(said("Something has gone wrong in the bot. /log shows what was recorded."))
        try:
            await _reply(interaction, answer.private)
        finally:
            await self._post(interaction, answer)
        if verb in buttons.SETTLING and answer.recorded and interaction.message:
            await interaction.message.edit(view=None)

    async def _run_command(self, interaction: discord.Interaction, data: dict[str, Any]) -> Answer:
        if not (command := COMMANDS.get(data["name"])):
            raise BadInput("The bot has no such command. Restart Discord.", "unknown_command")
        given = command.values({option["name"]: option["value"] for option in data.get("options", ())})
        if command is CHANNEL:
            return await self._set_channel(interaction, given)
        if command is LINK:
            return await self._write(interaction, lambda caller: personal_link(caller, self._page))
        if command.name in READING:
            return await self._as_caller(
                self._readers, interaction, lambda c: read(c, command.name, with_defaults(c, command, given))
            )
        return await self._write(interaction, lambda c: record(c, command.name, with_defaults(c, command, given)))

    async def _press(self, interaction: discord.Interaction, verb: str, number: int) -> Answer:
        if verb in buttons.ON_A_DISPUTE:
            number = await self._as_caller(self._readers, interaction, lambda c: buttons.disputed_entry(c, number))
        return await self._write(interaction, lambda caller: buttons.press(caller, verb, number))

    async def _set_channel(self, interaction: discord.Interaction, given: dict[str, Any]) -> Answer:
        administrators = []
        if await self._as_caller(self._readers, interaction, lambda c: chosen_use(c, given)) == "storytellers":
            players = await self._readers.run(players_on_discord)
            administrators = await check_private(self, self._guild, interaction.channel_id or 0, players)
        answer = await self._write(interaction, lambda caller: set_use(caller, given))
        if administrators:
            names = ", ".join(administrators)
            answer.private.lines.append(Line(f"Administrators can read every channel, and these are players: {names}."))
        return answer

    async def _as_caller(
        self, workers: Workers, interaction: discord.Interaction, job: Callable[[Caller], T], *, atomic: bool = False
    ) -> T:
        if interaction.guild_id != self._guild:
            raise Refusal("This bot keeps the chronicle of another server.", "other_server")

        def run(chronicle: Chronicle) -> T:
            def work() -> T:
                return job(Caller(chronicle, interaction))

            if not atomic:
                return work()
            if Caller(chronicle, interaction).is_storyteller:
                return chronicle.atomically(work)
            return self._rates.within(interaction.user.id, chronicle, work)

        async with self._turns[workers, interaction.user.id]:
            return await workers.run(run)

    async def _write(self, interaction: discord.Interaction, job: Callable[[Caller], Answer]) -> Answer:
        """The seat is looked up in the same transaction, so it cannot change hands before the entry is saved."""
        answer, by_a_storyteller = await self._as_caller(
            self._writers, interaction, lambda caller: (job(caller), caller.is_storyteller), atomic=True
        )
        for feed in self.feeds:
            if feed.trouble and by_a_storyteller:
                answer.private.lines.append(Line(feed.trouble, "quiet"))
            feed.wake()
        return answer

    async def _post(self, interaction: discord.Interaction, answer: Answer) -> None:
        # Not a follow-up to the interaction, which would show everyone which command was used.
        if (public := answer.public) is None:
            return
        try:
            if message := await self._readers.run(lambda chronicle: public(chronicle.as_table())):
                await message.post(self.get_partial_messageable(answer.channel), str(interaction.id))
        except VitaeError as error:
            cause = _worded(error)
        except discord.Forbidden:
            cause = "The bot may not post in the channel. It needs View Channel, Send Messages and Attach Files there."
        except discord.HTTPException as error:
            cause = f"Discord has failed: {error}"
        else:
            return
        answer.private.lines.insert(0, Line(f"The table has not seen this. {cause}", "strong"))
        await _reply(interaction, answer.private)

    async def _suggest(self, interaction: discord.Interaction, data: dict[str, Any]) -> None:
        command, choices = COMMANDS[data["name"]], []
        focused = next(option for option in data["options"] if option.get("focused"))
        field = next(field for field in command.options if field.name == focused["name"])
        with suppress(VitaeError, TimeoutError):
            choices = await self._quickly(interaction, lambda c: suggestions(c, command, field, str(focused["value"])))
        await interaction.response.autocomplete(choices)

    async def _open_dispute_form(self, interaction: discord.Interaction, entry: int) -> None:
        try:
            # This only saves someone from writing in vain. The seat is checked again when the form is sent.
            with suppress(TimeoutError):
                await self._quickly(interaction, Caller.seated)
        except VitaeError as error:
            await interaction.response.send_message(_refusal(error).content(), ephemeral=True)
        else:
            await interaction.response.send_modal(buttons.dispute_form(entry))

    async def _quickly(self, interaction: discord.Interaction, job: Callable[[Caller], T]) -> T:
        return await asyncio.wait_for(self._as_caller(self._quick, interaction, job), QUICK_SECONDS)


def _worded(error: VitaeError) -> str:
    if not isinstance(error, StorageError):
        return error.worded(TERMS)
    # It can name the ledger's file or server, which is not for everyone to know.
    _log.warning("%s", error)
    return "The ledger cannot be used just now. The terminal where the bot runs says why."


def _refusal(error: VitaeError) -> Message:
    return Message([Line(_worded(error), cells=[Text("Refused:" if error.kind == "refused" else "Error:", "strong")])])


async def _reply(interaction: discord.Interaction, message: Message) -> None:
    await interaction.edit_original_response(
        content=message.content(), attachments=message.files(), view=message.view()
    )
