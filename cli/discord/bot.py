"""The Discord client, which receives interactions and routes them to the commands."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

import discord
from discord import InteractionType

from vitae_ledger import BadInput, Chronicle, Refusal, StorageError, VitaeError
from vitae_ledger.cli.discord.caller import BotResponse, DiscordCaller
from vitae_ledger.cli.discord.commands import recording
from vitae_ledger.cli.discord.commands.channel import CHANNEL, check_feed_permissions, chosen_use, set_use
from vitae_ledger.cli.discord.commands.completion import resolve_suggestions, suggestions
from vitae_ledger.cli.discord.commands.reading import READING, read
from vitae_ledger.cli.discord.commands.registry import COMMANDS, LINK, personal_link, with_defaults
from vitae_ledger.cli.discord.failures import FAILURES, OUTAGES, error_text, with_retries
from vitae_ledger.cli.discord.feeds import LogFeed, StorytellersFeed
from vitae_ledger.cli.discord.memos import FEEDS
from vitae_ledger.cli.discord.messages import TERMS, Message, text_message
from vitae_ledger.cli.discord.notices import NoticeDispatcher
from vitae_ledger.cli.discord.permissions import check_private, players_who_administer, why_not_posted
from vitae_ledger.cli.discord.workers import Workers
from vitae_ledger.cli.rates import WriteRates
from vitae_ledger.wording.lines import Line, TextCell

T = TypeVar("T")

# The time allowed for the ledger's part in suggestions and forms, which Discord needs within 3 seconds.
QUICK_SECONDS = 1.5
RECONNECT_SECONDS = 5.0
CLOSING_SECONDS = 10.0
_log = logging.getLogger(__name__)


class Bot(discord.Client):
    """The bot of one chronicle in one server.

    It acknowledges each interaction, runs the ledger's work on a thread, replies in private, and then posts what the
    table may see.
    """

    def __init__(self, location: str, title: str, guild: int, page: str = "") -> None:
        """Prepare to serve the chronicle `title` in the ledger at `location`.

        `guild` is the Discord server's id, and `page` is the web page's URL, for /link.
        """
        super().__init__(
            intents=discord.Intents(guilds=True), allowed_mentions=discord.AllowedMentions.none(), max_messages=None
        )
        self._guild, self._page = guild, page
        # Separate pools, so that slow work of one kind holds up no other kind.
        self._writers = Workers(location, title, 2)
        self._readers = Workers(location, title, 4)
        self._quick = Workers(location, title, 2)
        self._background = Workers(location, title, 1)
        self.notices = NoticeDispatcher(self, guild, self._background)
        self.feeds = [*(feed(self, guild, self._background) for feed in (StorytellersFeed, LogFeed)), self.notices]
        # One job at a time for each user in each pool, so that commands stay in order and nobody takes every thread.
        self._user_locks: defaultdict[tuple[Workers, int], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._rates = WriteRates()
        # The ids of recent interactions, so that one that is delivered twice is handled once.
        self._seen: deque[int] = deque(maxlen=1_000)
        self._connected = asyncio.Event()
        self._in_flight: set[asyncio.Task[None]] = set()

    async def serve(self, announce: Callable[[], object]) -> None:
        """Connect, and run the feeds until the bot is closed, reconnecting after an outage.

        Call `login` first. `announce` is called once, when the bot can first answer commands.
        """

        async def announce_when_connected() -> None:
            await self._connected.wait()
            announce()

        # Import the read side and update the projections now, so that the first command does not wait for that.
        await self._readers.run(Chronicle.catch_up)
        tasks = [asyncio.create_task(job) for job in (announce_when_connected(), *(f.follow() for f in self.feeds))]
        try:
            await self._stay_connected()
        finally:
            for task in tasks:
                task.cancel()

    async def _stay_connected(self) -> None:
        while not self.is_closed():
            try:
                await self.connect()
            except AttributeError as error:
                # When its first connection fails, discord.py 2.7 trips over the session that it means to resume.
                if not isinstance(error.__context__, FAILURES):
                    raise
                await asyncio.sleep(RECONNECT_SECONDS)

    async def on_connect(self) -> None:
        """Note that Discord has sent READY, after which interactions arrive."""
        self._connected.set()

    async def close(self) -> None:
        # Let the running commands finish, so that what they have recorded is still answered and posted.
        if self._in_flight and (await asyncio.wait(self._in_flight, timeout=CLOSING_SECONDS))[1]:
            _log.warning("Some commands were cut off. `log` shows what was recorded.")
        await super().close()
        for workers in (self._writers, self._readers, self._quick, self._background):
            await asyncio.to_thread(workers.close)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.id in self._seen:
            return
        self._seen.append(interaction.id)
        handling = asyncio.create_task(self._handle(interaction, cast(dict[str, Any], interaction.data)))
        self._in_flight.add(handling)
        handling.add_done_callback(self._in_flight.discard)
        try:
            await handling
        except FAILURES as error:
            # Nothing is recorded before the acknowledgement, which Discord refuses if it is late or a second one.
            _log.warning("Discord did not take an answer: %s", error_text(error))

    async def _handle(self, interaction: discord.Interaction, data: dict[str, Any]) -> None:
        """Answer one interaction: an autocomplete request, a slash command, a button press or a submitted form."""
        if interaction.type is InteractionType.autocomplete:
            await self._suggest(interaction, data)
            return
        verb, _, number = data.get("custom_id", "").partition(":")
        verb = recording.FORMER_VERBS.get(verb, verb)
        if verb in recording.FORMS and interaction.type is InteractionType.component:
            await self._open_form(interaction, verb, int(number))
            return
        await interaction.response.defer(ephemeral=True, thinking=verb not in recording.ON_A_PREVIEW)
        try:
            if interaction.type is InteractionType.application_command:
                response = await self._run_command(interaction, data)
            elif interaction.type is InteractionType.modal_submit:
                given = {"entry": number, "text": data["components"][0]["component"]["value"]}
                response = await self._write(interaction, lambda caller: recording.record(caller, verb, given))
            else:
                response = await self._press(interaction, verb, int(number))
        except VitaeError as error:
            response = BotResponse(_error_message(error))
        except FAILURES as error:
            response = BotResponse(text_message(f"Nothing was done, since Discord has failed: {error_text(error)}"))
        except Exception:
            _log.exception("A command has failed.")
            response = BotResponse(text_message("Something has gone wrong in the bot. /log shows what was recorded."))
        try:
            await _reply_privately(interaction, response.private)
        finally:
            # The post and the buttons are handled concurrently, since either one's channel can be slow.
            settled = interaction.message if verb in recording.SETTLING and response.recorded else None
            await asyncio.gather(self._post_to_table(interaction, response), _remove_buttons(settled))

    async def _run_command(self, interaction: discord.Interaction, data: dict[str, Any]) -> BotResponse:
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
        return await self._write(
            interaction, lambda c: recording.record(c, command.name, with_defaults(c, command, given))
        )

    async def _press(self, interaction: discord.Interaction, verb: str, number: int) -> BotResponse:
        """Handle the press of a button, whose id holds a `verb` and the `number` of an entry or a preview."""
        if verb in recording.ON_A_DISPUTE:
            number = await self._as_caller(self._readers, interaction, lambda c: recording.disputed_entry(c, number))
        return await self._write(interaction, lambda caller: recording.press(caller, verb, number))

    async def _set_channel(self, interaction: discord.Interaction, given: dict[str, Any]) -> BotResponse:
        """Run /channel, after asking Discord whether the channel's permissions suit the chosen use."""
        use = await self._as_caller(self._readers, interaction, lambda caller: chosen_use(caller, given))
        administrators = []
        if use in FEEDS:
            await check_feed_permissions(interaction)
        if use == "storytellers":
            seats = await self._readers.run(Chronicle.seats)
            await check_private(self, self._guild, interaction.channel_id or 0, seats)
            administrators = await players_who_administer(self, self._guild, seats)
        response = await self._write(
            interaction, lambda caller: set_use(caller, resolve_suggestions(caller, CHANNEL, given))
        )
        if administrators:
            names = ", ".join(administrators)
            response.private.lines.append(
                Line(f"Administrators can read every channel, and these are players: {names}.")
            )
        return response

    async def _as_caller(
        self,
        workers: Workers,
        interaction: discord.Interaction,
        job: Callable[[DiscordCaller], T],
        *,
        atomic: bool = False,
    ) -> T:
        """Run `job` on one of `workers` for the interaction's user, and return its result.

        With `atomic`, the job runs in one transaction, and is rate-limited unless the user is a Storyteller.
        """
        if interaction.guild_id != self._guild:
            raise Refusal("This bot keeps the chronicle of another server.", "other_server")

        def run(chronicle: Chronicle) -> T:
            def work() -> T:
                return job(DiscordCaller(chronicle, interaction))

            if not atomic:
                return work()
            if DiscordCaller(chronicle, interaction).is_storyteller:
                return chronicle.atomically(work)
            return self._rates.within(interaction.user.id, chronicle, work)

        async with self._user_locks[workers, interaction.user.id]:
            return await workers.run(run)

    async def _write(
        self, interaction: discord.Interaction, job: Callable[[DiscordCaller], BotResponse]
    ) -> BotResponse:
        """Run a job that may record, wake the feeds, and add their warnings to a Storyteller's response.

        The seat is looked up in the job's transaction, so it cannot change hands before the entry is saved.
        """
        response, by_a_storyteller = await self._as_caller(
            self._writers, interaction, lambda caller: (job(caller), caller.is_storyteller), atomic=True
        )
        for feed in self.feeds:
            if by_a_storyteller:
                response.private.lines += [Line(warning, "quiet") for warning in feed.warnings()]
            feed.wake()
        return response

    async def _post_to_table(self, interaction: discord.Interaction, response: BotResponse) -> None:
        """Post the response's public message, if it has one. If that fails, say why in the private reply."""
        # The post is an ordinary message. A follow-up to the interaction would show everyone which command was used.
        if (public := response.public) is None:
            return
        channel, warning = self.get_partial_messageable(response.channel), "The table has not seen this."
        try:
            if message := await self._readers.run(lambda chronicle: public(chronicle.as_table())):
                await with_retries(partial(message.post, channel, str(interaction.id)))
        except VitaeError as error:
            cause = _error_for_discord(error)
        except FAILURES as error:
            warning = "The table may not have seen this." if isinstance(error, OUTAGES) else warning
            cause = await why_not_posted(error, self, self._guild, channel.id)
            # The private answer may be lost too.
            _log.warning("A post to the table has failed. %s", cause)
        except Exception:
            _log.exception("A post has failed.")
            cause = "Something has gone wrong in the bot."
        else:
            return
        response.private.lines.insert(0, Line(f"{warning} {cause}", "strong"))
        await _reply_privately(interaction, response.private)

    async def _suggest(self, interaction: discord.Interaction, data: dict[str, Any]) -> None:
        """Answer an autocomplete request. An error or a timeout gives no suggestions."""
        command, choices = COMMANDS[data["name"]], []
        focused = next(option for option in data["options"] if option.get("focused"))
        field = next(field for field in command.options if field.name == focused["name"])
        sent = {option["name"]: option["value"] for option in data["options"]}
        with suppress(VitaeError, TimeoutError):
            choices = await self._run_quick(interaction, lambda caller: suggestions(caller, command, field, sent))
        await interaction.response.autocomplete(choices)

    async def _open_form(self, interaction: discord.Interaction, verb: str, entry: int) -> None:
        try:
            # This check only saves the user from writing in vain. The seat is checked again when the form is sent.
            with suppress(TimeoutError):
                await self._run_quick(interaction, DiscordCaller.require_seat)
        except VitaeError as error:
            await interaction.response.send_message(_error_message(error).content(), ephemeral=True)
        else:
            await interaction.response.send_modal(recording.form(verb, entry))

    async def _run_quick(self, interaction: discord.Interaction, job: Callable[[DiscordCaller], T]) -> T:
        """Run `job` for an interaction that cannot be deferred. Raises `TimeoutError` after `QUICK_SECONDS`."""
        return await asyncio.wait_for(self._as_caller(self._quick, interaction, job), QUICK_SECONDS)


def _error_for_discord(error: VitaeError) -> str:
    """Return an error's message in Discord's terms. A storage error is logged, and its details are withheld."""
    if not isinstance(error, StorageError):
        return error.worded(TERMS)
    # A storage error can name the ledger's file or server, which players should not learn.
    _log.warning("%s", error)
    return "The ledger cannot be used just now. The terminal where the bot runs says why."


def _error_message(error: VitaeError) -> Message:
    return Message(
        [
            Line(
                _error_for_discord(error),
                cells=[TextCell("Refused:" if error.kind == "refused" else "Error:", "strong")],
            )
        ]
    )


async def _remove_buttons(message: discord.Message | None) -> None:
    try:
        if message:
            await message.edit(view=None)
    except FAILURES as error:
        _log.warning("The buttons of a settled matter could not be removed: %s", error_text(error))


async def _reply_privately(interaction: discord.Interaction, message: Message) -> None:
    """Put `message` in place of the interaction's deferred response, which only its user sees."""
    edit = interaction.edit_original_response
    await with_retries(lambda: edit(content=message.content(), attachments=message.files(), view=message.view()))
