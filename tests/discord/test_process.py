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
from tests.discord.stand_in import APP, GUILD, TOKEN

AGAINST_THE_STAND_IN = """
import sys, discord, yarl
discord.http.Route.BASE = sys.argv.pop(1)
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
        server.until(server.discord.connected.is_set)
        seating = server.send(server.typed(SAM, "seat", {"name": "Sam", "storyteller": True}, manager=True))
        server.until(lambda: seating.reply)
        assert "Sam" in Said(seating.reply)
        process.send_signal(stop)
        assert (process.communicate(timeout=60)[0], process.returncode) == ("", 0)
    assert not any(TOKEN.encode() in file.read_bytes() for file in Path().rglob("*") if file.is_file())
    # Only the servers' own events: no members, presences or messages.
    assert server.discord.intents == 1


def test_a_wrong_token_is_named(server, table):
    assert failure(server, table, "not.the.token")["code"] == "bad_token"


def test_a_bot_that_is_not_in_the_server_gives_its_invitation(server, table):
    server.discord.invited = False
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
