"""`vitae discord` itself, in a process of its own."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.discord.server import SAM, Said
from tests.discord.stand_in import APP, GUILD, TABLE, TOKEN

AGAINST_THE_STAND_IN = """
import sys, discord, yarl
from vitae_ledger.cli.discord import bot, startup
bot.RECONNECT_SECONDS = 0
startup.API = discord.http.Route.BASE = sys.argv.pop(1)
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(sys.argv.pop(1))
from vitae_ledger.cli.terminal.main import main
sys.exit(main())
"""


@contextmanager
def bot_process(server, table, token):
    addresses = (server.discord.rest_url, server.discord.gateway_url)
    words = ("discord", "--guild", GUILD, "--ledger", table.location, "--json")
    with subprocess.Popen(
        [sys.executable, "-c", AGAINST_THE_STAND_IN, *addresses, *words],
        env=os.environ | {"VITAE_DISCORD_TOKEN": token},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def failure(server, table, token):
    with bot_process(server, table, token) as process:
        output = process.communicate(timeout=60)[0]
    assert token not in output
    return json.loads(output)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_runs_until_it_is_stopped_and_keeps_the_token_to_itself(server, table, stop):
    with bot_process(server, table, TOKEN) as process:
        assert json.loads(process.stdout.readline()) == {"ok": True, "guild": GUILD}
        assert server.discord.connected.is_set()
        # The post is still on its way when the signal comes.
        server.discord.mishaps = {("post", "messages"): ["dropped"]}
        seating = server.send(server.typed(SAM, "seat", {"name": "Sam", "storyteller": True}, manager=True))
        server.until(lambda: seating.reply)
        assert "Sam" in Said(seating.reply)
        process.send_signal(stop)
        assert (process.communicate(timeout=60)[0], process.returncode) == ("", 0)
    assert len(server.discord.messages[TABLE]) == 1
    assert not any(TOKEN.encode() in file.read_bytes() for file in Path().rglob("*") if file.is_file())
    # Only the servers' own events: no members, presences or messages.
    assert server.discord.intents == 1


def test_a_wrong_token_is_named(server, table):
    assert failure(server, table, "not.the.token")["code"] == "bad_token"


def test_it_tells_of_an_outage_and_announces_itself_only_once_it_answers(server, table):
    server.discord.gateway_is_down = True
    with bot_process(server, table, TOKEN) as process:
        warning = process.stdout.readline()
        assert "Attempting a reconnect" in warning and "503" in warning
        server.discord.gateway_is_down = False
        assert json.loads(next(line for line in process.stdout if "reconnect" not in line))["ok"]
        asked = server.send(server.typed(SAM, "status"))
        server.until(lambda: asked.reply)


def test_it_tells_of_a_rate_limit_and_waits(server, table):
    server.discord.mishaps = {("get", "{guild_id}"): [429], ("put", "commands"): [429]}
    with bot_process(server, table, TOKEN) as process:
        assert "rate limited" in process.stdout.readline()
        assert "Trying again" in process.stdout.readline()
        assert json.loads(process.stdout.readline())["ok"]


@pytest.mark.parametrize("request_", [("get", "@me"), ("put", "commands")])
def test_an_outage_at_the_start_is_named(server, table, request_):
    server.discord.mishaps = {request_: [503]}
    assert failure(server, table, TOKEN)["code"] == "discord_unreachable"


@pytest.mark.parametrize("lacking", ["invited", "has_the_bot"])
def test_a_bot_that_is_not_in_the_server_gives_its_invitation(server, table, lacking):
    setattr(server.discord, lacking, False)
    assert f"client_id={APP}&scope=bot+applications.commands" in failure(server, table, TOKEN)["message"]


def test_discord_being_out_of_reach_is_named(server, table):
    server.run(server.discord.runner.cleanup())
    assert failure(server, table, TOKEN)["code"] == "discord_unreachable"


def test_what_is_missing_is_named_before_anything_connects(table, monkeypatch):
    assert "VITAE_DISCORD_TOKEN" in table.fails("discord --guild 200", "usage")
    assert "--guild" in table.fails("discord --guild Chicago", "usage")
    monkeypatch.setenv("VITAE_DISCORD_TOKEN", TOKEN)
    assert "--public-url" in table.fails("discord --guild 200 --public-url example.org", "usage")
    monkeypatch.setitem(sys.modules, "discord", None)
    assert 'uv tool install ".[discord]"' in table.fails("discord --guild 200", "usage")
