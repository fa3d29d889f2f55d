"""The real bot against the stand-in, on a thread of their own, so that a test reads like an evening of play."""

import asyncio
import re
import socket
import threading
from collections import defaultdict
from contextlib import ExitStack, suppress
from unittest.mock import patch

import discord
from discord.gateway import DiscordWebSocket
from yarl import URL

from tests.discord.stand_in import BACK_ROOM, GUILD, STORYTELLERS_ROLE, TABLE, TOKEN, Discord
from vitae_ledger.cli.discord import failures, startup
from vitae_ledger.cli.discord.bot import Bot

SAM, ANA, BEN, STRANGER = "1", "2", "3", "4"
PAGE = "https://vitae.example.org"
_PATIENCE = 60


class Said:
    """One of the bot's messages."""

    def __init__(self, message):
        self.message = message
        self.markdown = message["content"]
        self.file = message.get("file", "")
        # Roughly as a reader sees it.
        self.text = re.sub(r"\\(.)|`([^`]*)`|\*|~~|^-# ", r"\1\2", self.markdown, flags=re.MULTILINE)

    @property
    def buttons(self):
        rows = self.message.get("components") or ()
        return {button["label"]: button["custom_id"] for row in rows for button in row["components"]}

    @property
    def entry(self):
        return int(re.search(r"#(\d+)", self.text)[1])

    def __contains__(self, text):
        return text in self.text

    def __repr__(self):
        return repr(self.text)


class WatchedBot(Bot):
    """It tells when it has finished with an interaction, and lets no exception pass unseen."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.finished = defaultdict(asyncio.Queue)
        self.errors = []

    async def on_interaction(self, interaction):
        try:
            await super().on_interaction(interaction)
        except Exception as error:
            self.errors.append(error)
        self.finished[str(interaction.id)].put_nowait(None)


def _only_loopback(host, *arguments, resolve=socket.getaddrinfo, **options):
    assert host == "127.0.0.1", host
    return resolve(host, *arguments, **options)


class Server:
    def __init__(self):
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._thread = threading.Thread(target=self._run_until_stopped, daemon=True)
        self._thread.start()
        self.discord, self.bot = Discord(), None
        self.discord.roles_of[SAM] = [STORYTELLERS_ROLE]
        self._patches = ExitStack()
        self._patches.enter_context(patch("socket.getaddrinfo", _only_loopback))
        self.run(self.discord.start())
        self._patches.enter_context(patch.object(discord.http.Route, "BASE", self.discord.rest_url))
        self._patches.enter_context(patch.object(startup, "API", self.discord.rest_url))
        self._patches.enter_context(patch.object(failures, "RETRY_PAUSES", (0, 0)))
        self._patches.enter_context(patch.object(DiscordWebSocket, "DEFAULT_GATEWAY", URL(self.discord.gateway_url)))

    def _run_until_stopped(self):
        with self._runner:
            self._loop.run_forever()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(_PATIENCE)

    def until(self, condition):
        async def wait():
            while not condition():
                await asyncio.sleep(0.01)

        self.run(wait())

    def close(self):
        self.stop()
        self.run(self.discord.runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._patches.close()

    def start(self, location, page=PAGE, title="Test"):
        async def start():
            announced = asyncio.Event()
            self.bot = WatchedBot(str(location), title, int(GUILD), page)
            await startup.log_in(self.bot, TOKEN, int(GUILD))
            self._serving = asyncio.create_task(self.bot.serve(announced.set))
            await announced.wait()

        self.run(start())

    def stop(self):
        async def stop():
            self._serving.cancel()
            with suppress(asyncio.CancelledError):
                await self._serving
            await self.bot.close()

        if self.bot:
            self.run(stop())
            self.discord.faults += self.bot.errors
            self.bot = None

    def begin_game(self, table):
        table("add Lucian --generation 10 --blood 8 --player Ana\nadd Mara --player Ben")
        self.start(table.location)
        self.slash(SAM, "seat", {"name": "Sam", "storyteller": True}, manager=True)
        self.slash(SAM, "seat", {"name": "Ana", "user": ANA})
        self.slash(SAM, "seat", {"name": "Ben", "user": BEN})

    def send(self, exchange, **how):
        self.run(self.discord.dispatch("INTERACTION_CREATE", exchange.event, **how))
        return exchange

    def wait(self, exchange):
        async def finished():
            await self.bot.finished[exchange.event["id"]].get()

        self.run(finished())
        return Said(exchange.reply) if exchange.reply else None

    def typed(self, user, name, options=None, **where):
        """An interaction that is not sent yet."""
        return self.discord.interaction(2, self.discord.slash(name, options or {}), user, **where)

    def slash(self, user, name, options=None, **where):
        """The private answer, once the bot has done all that it will."""
        return self.wait(self.send(self.typed(user, name, options, **where)))

    def suggested(self, user, name, option, typed="", others=None, **where):
        """Each suggestion's value, by its name."""
        data = self.discord.slash(name, {option: typed, **(others or {})}, option)
        exchange = self.discord.interaction(4, data, user, **where)
        self.wait(self.send(exchange))
        choices = exchange.callback["data"]["choices"]
        assert len({choice["name"] for choice in choices}) == len(choices)
        return {choice["name"]: choice["value"] for choice in choices}

    def complete(self, *arguments, **where):
        return list(self.suggested(*arguments, **where).values())

    def press(self, user, said, label, text=None):
        """`text` is for the form that the button opens."""
        where = {"channel": said.message["channel_id"], "message": said.message}
        exchange = self.discord.interaction(3, {"component_type": 2, "custom_id": said.buttons[label]}, user, **where)
        answer = self.wait(self.send(exchange))
        if exchange.callback["type"] != 9:
            return answer
        form = exchange.callback["data"]
        field = {"type": 4, "id": 2, "custom_id": form["components"][0]["component"]["custom_id"], "value": text}
        data = {"custom_id": form["custom_id"], "components": [{"type": 18, "id": 1, "component": field}]}
        return self.wait(self.send(self.discord.interaction(5, data, user, **where)))

    def posts(self, channel=TABLE):
        """All that is in a channel, once the feeds are level."""
        for feed in self.bot.feeds if self.bot else ():
            self.run(feed.catch_up())
        for outbox in list(self.bot.notices.outboxes.values()) if self.bot else ():
            self.run(outbox.catch_up())
        return [Said(message) for message in self.discord.messages[channel]]

    def public_text(self):
        """Everything that the players can read."""
        channels = self.discord.messages.keys() - {BACK_ROOM}
        return "\n".join(said.text + said.file for channel in channels for said in self.posts(channel))
