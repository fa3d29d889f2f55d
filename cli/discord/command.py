"""The terminal's command `vitae discord`, which imports discord.py only when it is run."""

import os
import sys
from importlib.util import find_spec
from urllib.parse import urlsplit

import click

from vitae_ledger import BadInput
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.output import Reply
from vitae_ledger.cli.terminal.subcommand import command


@command("discord --guild 123456789012345678", ("terminal",))
@click.option("--guild", type=click.IntRange(1, 2**64 - 1), required=True, metavar="ID", help="Your server's id.")
@click.option("--public-url", default="", metavar="URL", help="Where players reach the web page, for /link.")
def discord(invocation: Invocation, guild: int, public_url: str) -> Reply:
    """Run a bot in your Discord server.

    Its token is read from VITAE_DISCORD_TOKEN.
    """
    if find_spec("discord") is None:
        if getattr(sys, "frozen", False):
            raise BadInput(
                "This download of Vitae leaves the bot out. Use the ordinary install, which the README describes: "
                'uv tool install ".[discord]"',
                "missing_extra",
            )
        raise BadInput(
            'The bot needs the discord extra. In Vitae\'s folder, run: uv tool install ".[discord]"', "missing_extra"
        )
    token, page = _token(), _page_address(public_url)

    from vitae_ledger.cli.discord.startup import run_bot

    run_bot(invocation, token, guild, page)
    return Reply(None)


def _token() -> str:
    token = os.environ.get("VITAE_DISCORD_TOKEN", "").strip()
    if not token or not (token.isascii() and token.isprintable()):
        raise BadInput("Put the bot's token, from Discord's developer portal, in VITAE_DISCORD_TOKEN.", "no_token")
    return token


def _page_address(url: str) -> str:
    """Validate `--public-url`, which may be empty, and return it without a trailing slash."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and not set(url) & set("<>?#@ ")
    except ValueError:
        usable = False
    if url and not usable:
        raise BadInput("--public-url takes the address of the web page, like https://vitae.example.org.", "bad_url")
    return url.rstrip("/")
