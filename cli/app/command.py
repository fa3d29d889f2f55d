"""The `vitae app` command. The server is imported only when the command runs."""

import click

from vitae_ledger import BadInput
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.output import Reply, text_reply
from vitae_ledger.cli.terminal.subcommand import command
from vitae_ledger.cli.web.command import PORTS


@command("app", ("terminal",))
@click.option("--backups", metavar="FOLDER", help="Where backups go from now on.")
@click.option("--host", help="The address to listen on for players. Without it, you choose on the page.")
@click.option("--port", type=PORTS, metavar="N", help="The players' port from now on.")
@click.option("--public-url", metavar="URL", help="The address at which a reverse proxy offers the page.")
@click.option("--share", is_flag=True, help="Offer the page on the internet, through Tailscale Funnel.")
@click.option("--no-browser", is_flag=True, help="Do not open the page in a browser.")
@click.option("--quit", "quitting", is_flag=True, help="Have the app that is running back up and quit.")
def app(
    invocation: Invocation,
    backups: str | None,
    host: str | None,
    port: int | None,
    public_url: str | None,
    share: bool,
    no_browser: bool,
    quitting: bool,
) -> Reply:
    """Open your chronicles in the browser, and keep them backed up."""
    from vitae_ledger.cli.app.instance import RunOptions
    from vitae_ledger.cli.app.start import quit_app, start_app
    from vitae_ledger.cli.app.start_failure import reporting_failure

    if quitting:
        if share or (backups, host, port, public_url) != (None,) * 4:
            raise BadInput("--quit takes none of the options that are for a start.")
        was_running, troubles = quit_app(invocation)
        lines = ["Vitae has quit." if was_running else "Vitae was not running.", *troubles]
        return text_reply("\n".join(lines), was_running=was_running, troubles=troubles)
    open_browser = not invocation.as_json and not no_browser
    with reporting_failure(in_a_browser=open_browser and not invocation.can_ask):
        options = RunOptions(host, port, public_url, invocation.author, share)
        start_app(invocation, options, backups, open_browser=open_browser)
    return Reply(None)
