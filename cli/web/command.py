"""The `vitae serve` command. The server is imported only when the command runs."""

import click

from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.output import Reply
from vitae_ledger.cli.terminal.subcommand import command

PORTS, USUAL_PORT = click.IntRange(0, 65535), 8013


@command("serve --port 8013", ("terminal",))
@click.option("--host", help="The address to listen on. Without it, you choose on the page.")
@click.option("--port", type=PORTS, default=USUAL_PORT, metavar="N", help=f"{USUAL_PORT}. 0 picks a free one.")
@click.option("--public-url", metavar="URL", help="The address at which a reverse proxy offers the page.")
@click.option("--share", is_flag=True, help="Offer the page on the internet, through Tailscale Funnel.")
@click.option("--no-browser", is_flag=True, help="Do not open the page in a browser.")
@click.option("--new-links", is_flag=True, help="End the two links that were printed before, and make new ones.")
def serve(
    invocation: Invocation,
    host: str | None,
    port: int,
    public_url: str | None,
    share: bool,
    no_browser: bool,
    new_links: bool,
) -> Reply:
    """Run the chronicle from a live web page, with your players."""
    from vitae_ledger.cli.web.reach.state import fixed_choice
    from vitae_ledger.cli.web.start import run_server

    open_browser = invocation.can_ask and not invocation.as_json and not no_browser
    run_server(invocation, fixed_choice(host, public_url, share), port, open_browser=open_browser, new_links=new_links)
    return Reply(None)
