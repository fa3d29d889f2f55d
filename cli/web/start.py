"""Starting `vitae serve`: finding its chronicle and links, printing them, and serving."""

from contextlib import closing

from vitae_ledger import DEFAULT_LEDGER
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.web.listener import Listener
from vitae_ledger.cli.web.reach.state import ReachChoice
from vitae_ledger.cli.web.reach_controller import ReachController
from vitae_ledger.cli.web.server import serve, until_stopped
from vitae_ledger.cli.web.shelf import ChronicleRef, Shelf
from vitae_ledger.cli.web.show_links import (
    describe_reach,
    note_shared_link,
    open_in_a_browser,
    print_links,
    wait_until_shared,
)
from vitae_ledger.cli.web.transport.site import Site


def run_server(
    invocation: Invocation, fixed: ReachChoice | None, port: int, *, open_browser: bool, new_links: bool
) -> None:
    """Serve until Ctrl-C or SIGTERM. `fixed` is the reach, if the options say what it is."""
    ref, refs = _find_chronicles(invocation)
    author, choice = invocation.seat or invocation.author, fixed or ReachChoice()
    site = Site(Shelf(invocation.location), author, invocation.title is not None, printed_ref=ref)
    with (
        until_stopped(),
        closing(Listener(choice.host, port)) as listener,
        closing(ReachController(site, listener, choice, "options" if fixed else "default")) as controller,
    ):
        if choice.kind == "internet":
            wait_until_shared(controller, at_a_terminal=invocation.asks)
        site.load_links(refs, anew=new_links)
        lasting = "--new-links ends both." if ref else "Both lead to the chronicle's own."
        heading = f"{ref.title} is on the table." if ref else "Open the first link to begin."
        advice = f"{lasting} {describe_reach(site.reach)}{note_shared_link(site)} Ctrl-C stops the page."
        print_links(site.links(), heading, advice, as_json=invocation.as_json)
        if open_browser:
            open_in_a_browser(f"{listener.local}{site.printed.storyteller_token}/")
        serve(site, controller)


def _find_chronicles(invocation: Invocation) -> tuple[ChronicleRef | None, dict[str, ChronicleRef]]:
    """Return the chronicle to open, and all the chronicles to serve, by id.

    The chronicle to open has its projections brought up to date. It is None if the start page is to offer a choice.
    """
    with closing(invocation):
        ledger, location = invocation.caller.ledger, invocation.location
        nothing_yet = not ledger.titles and location == DEFAULT_LEDGER
        if invocation.title is None and (nothing_yet or len(ledger.titles) > 1):
            return None, {ledger.chronicle(title).id: ChronicleRef(location, title) for title in ledger.titles}
        chronicle = invocation.chronicle
        chronicle.catch_up()
        ref = ChronicleRef(location, chronicle.title)
        return ref, {chronicle.id: ref}
